from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from fairdash.errors import InputError
from fairdash.progress import CancelledError
from fairdash.stats.individuals.neighbours import exact, nearest_in_other_group


@pytest.fixture(params=["tree", "products"])
def either_method(request, monkeypatch):
    monkeypatch.setattr(exact, "_products_are_quicker", lambda *_: request.param == "products")


def check_against_brute_force(numeric, codes, groups, weights=None):
    squared = cdist(numeric, numeric, "sqeuclidean")
    for column, weight in zip(codes.T, [2] * codes.shape[1] if weights is None else weights, strict=True):
        squared += weight * (column[:, None] != column)
    squared[(groups[:, None] == groups) | (groups[:, None] < 0) | (groups < 0)] = np.inf
    distances, indices = nearest_in_other_group(numeric, codes, groups, code_weights=weights)
    np.testing.assert_allclose(distances, np.sqrt(squared.min(axis=1)), rtol=1e-13)
    found = np.isfinite(distances)
    np.testing.assert_allclose(np.sqrt(squared[found, indices[found]]), distances[found], rtol=1e-13)
    assert (indices[~found] == -1).all()


@pytest.mark.parametrize("seed", range(40))
def test_random_tables_match_brute_force(either_method, seed):
    random = np.random.default_rng(seed)
    size = random.choice([1, 2, 17, 300, 1200])
    numeric = random.exponential(size=(size, random.integers(6))).round(random.choice([0, 1, 9]))
    levels = random.choice([1, 2, 5, 70, 700, 5000], random.integers(5))
    codes = (random.random((size, len(levels))) ** 3 * levels).astype(int)
    groups = random.integers(-(seed % 2), random.choice([2, 3, 200]), size)
    check_against_brute_force(numeric, codes, groups, random.choice([0, 0.3, 1, 2], len(levels)) if seed % 3 else None)


def test_blocks_of_copies_in_one_or_many_groups(either_method):
    random = np.random.default_rng(0)
    kinds = random.integers(8, size=1500)
    groups = np.where(kinds < 5, kinds % 3 - 1, random.integers(-1, 3, 1500))
    check_against_brute_force(random.random((8, 2))[kinds], kinds[:, None] % 2, groups)


def test_levels_that_share_a_bit_are_still_told_apart(either_method):
    random = np.random.default_rng(0)
    codes = 512 * random.integers(300, size=(600, 1))
    check_against_brute_force(np.zeros((600, 0)), codes, random.integers(2, size=600))


@pytest.mark.parametrize("scale", [1e-60, 1, 1e60])
def test_differences_too_fine_for_single_precision(either_method, scale):
    random = np.random.default_rng(0)
    numeric = scale * (1000 * random.integers(2, size=(600, 1)) + 1e-7 * random.random((600, 12)))
    check_against_brute_force(numeric, np.zeros((600, 0), int), random.integers(2, size=600))


def test_values_that_make_a_very_deep_tree(either_method):
    check_against_brute_force(0.5 ** np.arange(400.0)[:, None], np.zeros((400, 0), int), np.arange(400) % 2)


def test_no_rows_and_one_group():
    assert nearest_in_other_group(np.zeros((0, 2)), np.zeros((0, 1)), [])[0].size == 0
    distances, indices = nearest_in_other_group([[1], [2]], [[0], [1]], [3, 3])
    assert distances.tolist() == [np.inf, np.inf]
    assert indices.tolist() == [-1, -1]


@pytest.mark.parametrize(("columns", "by_products"), [(3, False), (30, True)])
def test_the_method_is_chosen_by_the_data(monkeypatch, columns, by_products):
    calls, original = [], exact.search_by_products
    monkeypatch.setattr(exact, "search_by_products", lambda *arguments: calls.append(1) or original(*arguments))
    random = np.random.default_rng(0)
    check_against_brute_force(random.random((2000, columns)), np.zeros((2000, 0), int), random.integers(2, size=2000))
    assert bool(calls) == by_products


def test_callers_at_once_get_their_own_answers_and_keep_their_arrays(either_method):
    random = np.random.default_rng(0)
    tables = [(random.random((5000, 4)), random.integers(4, size=(5000, 2)), np.arange(5000) % 3) for _ in range(4)]
    before = tables[0][0].copy()
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda table: nearest_in_other_group(*table), tables))
    np.testing.assert_equal(together, [nearest_in_other_group(*table) for table in tables])
    np.testing.assert_equal(tables[0][0], before)


def test_progress_rises_to_one_and_can_cancel(either_method):
    random = np.random.default_rng(0)
    table = random.random((10_000, 3)), np.zeros((10_000, 0)), np.arange(10_000) % 2
    reports = []
    nearest_in_other_group(*table, progress=reports.append)
    assert len(reports) > 2
    assert reports == sorted(reports)
    assert reports[-1] == 1

    def cancel(share_done):
        raise CancelledError

    with pytest.raises(CancelledError):
        nearest_in_other_group(*table, progress=cancel)


@pytest.mark.parametrize(
    ("numeric", "codes", "groups", "weights", "message"),
    [
        ([[np.nan], [1]], [[0], [0]], [0, 1], None, "finite numbers"),
        ([[np.inf], [1]], [[0], [0]], [0, 1], None, "finite numbers"),
        ([[0], [1]], [[-1], [0]], [0, 1], None, "start at 0"),
        ([[0], [1]], [[0]], [0, 1], None, "same number of rows"),
        ([[0], [1]], [[0], [0]], [0], None, "one group for each row"),
        ([[0], [1]], [[0], [0]], [0, 1], [1, 1], "one finite weight"),
    ],
)
def test_bad_arrays_are_refused(numeric, codes, groups, weights, message):
    with pytest.raises(InputError, match=message):
        nearest_in_other_group(numeric, codes, groups, code_weights=weights)
