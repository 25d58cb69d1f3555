import numpy as np
import pytest
from scipy import stats
from statsmodels.stats import multitest, proportion

from fairdash.errors import InputError
from fairdash.stats.inference.counts import Tally, as_groups, as_labels, count_people
from fairdash.stats.inference.intervals import clopper_pearson, difference_interval, magnitude, ratio_interval, wilson
from fairdash.stats.inference.significance import fisher_exact, holm, pooled_z, shuffled_hits, two_sided_p


def random_tables(count, largest, edges=True):
    rng = np.random.default_rng(largest)
    n, m = rng.integers(2, largest, (2, count))
    margin = 0 if edges else 1
    return rng.integers(margin, n + 1 - margin), n, rng.integers(margin, m + 1 - margin), m


def test_counts_match_a_row_by_row_count():
    rng = np.random.default_rng(0)
    groups = rng.integers(-1, 100, 5000).astype(np.int8)
    decision, outcome = rng.integers(-1, 2, (2, 5000)).astype(np.int8)
    weights = rng.integers(0, 9, 5000)
    counts = count_people(groups, 101, decision, outcome, weights)
    definitions = {
        "positive_rate": (decision == 1, decision >= 0),
        "negative_rate": (decision == 0, decision >= 0),
        "true_positive_rate": (decision == 1, (decision >= 0) & (outcome == 1)),
        "false_positive_rate": (decision == 1, (decision >= 0) & (outcome == 0)),
        "false_negative_rate": (decision == 0, (decision >= 0) & (outcome == 1)),
        "precision": (outcome == 1, (decision == 1) & (outcome >= 0)),
    }
    for rate, (hit, counted) in definitions.items():
        hits, sizes = counts.tally(rate)
        assert hits.tolist() == [weights[hit & counted & (groups == group)].sum() for group in range(101)]
        assert sizes.tolist() == [weights[counted & (groups == group)].sum() for group in range(101)]
    assert counts.unknown == weights[groups == -1].sum()
    assert counts.sizes.sum() + counts.unknown == weights.sum()


def test_small_groups_count_only_when_fewer_than_two_are_large():
    tally = Tally(np.zeros(4, int), np.array([40, 30, 29, 0]))
    assert tally.large_enough(30).tolist() == [True, True, False, False]
    assert tally.large_enough(31).tolist() == [True, True, True, False]
    assert tally.large_enough(0).tolist() == [True, True, True, False]


def test_callers_arrays_are_checked():
    codes, labels, reference = as_groups(["b", None, "a", "b"])
    assert (codes.tolist(), labels, reference) == ([1, -1, 0, 1], ["a", "b"], 1)
    assert as_labels([True, None, 0, 1.0], "decision", 4).tolist() == [1, -1, 0, 1]
    with pytest.raises(InputError, match="only 0 and 1"):
        as_labels(["yes", "no"], "decision", 2)
    with pytest.raises(InputError, match="3 people"):
        as_labels([0, 1], "decision", 3)
    with pytest.raises(InputError, match="not one of the groups"):
        as_groups(["a", "b"], "c")


@pytest.mark.parametrize(("ours", "method"), [(wilson, "wilson"), (clopper_pearson, "beta")])
@pytest.mark.parametrize("largest", [8, 500, 25_000_000])
def test_rate_intervals_match_statsmodels(ours, method, largest):
    hits, sizes, _, _ = random_tables(50, largest)
    np.testing.assert_allclose(
        ours(hits, sizes)[1:], proportion.proportion_confint(hits, sizes, method=method), atol=1e-9
    )


def test_difference_and_ratio_intervals_match_statsmodels():
    for table in zip(*random_tables(30, 400, edges=False), strict=True):
        expected = proportion.confint_proportions_2indep(*table, method="newcomb")
        np.testing.assert_allclose(difference_interval(*table)[1:], expected, atol=1e-12)
        expected = proportion.confint_proportions_2indep(*table, method="score", compare="ratio", correction=False)
        np.testing.assert_allclose(ratio_interval(*table)[1:], expected, rtol=1e-6)


def test_ratio_interval_at_the_edges():
    z_squared = stats.norm.isf(0.025) ** 2
    assert ratio_interval(10, 10, 20, 20) == pytest.approx((1, 10 / (10 + z_squared), (20 + z_squared) / 20))
    assert ratio_interval(0, 5, 5, 5) == pytest.approx((0, 0, z_squared / (5 + z_squared)))
    assert np.isnan(ratio_interval([1, 0, 0], [2, 2, 0], [0, 0, 1], [2, 2, 2])).all()


@pytest.mark.parametrize("people", [10**3, 10**6, 10**9])
def test_ratio_interval_keeps_its_digits_where_a_large_group_is_nearly_all_hits(people):
    z_squared = stats.norm.isf(0.025) ** 2
    assert ratio_interval(1, 1, people, people).high == pytest.approx(1 + z_squared / people, rel=1e-8)
    # Against a few people who are all hits, the likeliest rate for them stays 1, which leaves Wilson's limit.
    assert ratio_interval(people - 2, people, 5, 5).low == pytest.approx(wilson(people - 2, people).low, rel=1e-8)


def test_magnitude_folds_an_interval_at_zero():
    folded = magnitude(difference_interval([10, 48], 100, 50, 100))
    signed = difference_interval([10, 48], 100, 50, 100)
    assert folded.low.tolist() == [-signed.high[0], 0]
    assert folded.high.tolist() == (-signed.low).tolist()


@pytest.mark.parametrize("largest", [6, 40, 3000])
def test_fisher_matches_scipy(largest):
    tables = random_tables(60, largest)
    expected = [stats.fisher_exact([[x, n - x], [y, m - y]]).pvalue for x, n, y, m in zip(*tables, strict=True)]
    np.testing.assert_allclose(fisher_exact(*tables), expected, rtol=1e-8, atol=1e-290)


@pytest.mark.parametrize(
    ("x", "n", "y", "m"),
    [(5_003_000, 10_000_000, 7_500_000, 15_000_000), (3, 40, 9_000_000, 25_000_000), (10, 10**7, 30, 10**7)],
)
def test_fisher_with_millions(x, n, y, m):
    assert fisher_exact(x, n, y, m) == pytest.approx(stats.fisher_exact([[x, n - x], [y, m - y]]).pvalue, rel=1e-6)


def test_billions_of_people_still_get_an_answer():
    n = 10**10
    assert fisher_exact(n // 2 + 138_590, n, n // 2, n) == pytest.approx(0.05, abs=1e-4)
    draws = shuffled_hits(n, np.array([n, n]), 50, np.random.default_rng(0))
    np.testing.assert_allclose(draws / n, 0.5, atol=1e-4)


def test_pooled_z_matches_statsmodels():
    for x, n, y, m in zip(*random_tables(20, 300, edges=False), strict=True):
        z = pooled_z(x, n, y, m)
        assert (z, two_sided_p(z)) == pytest.approx(proportion.proportions_ztest([x, y], [n, m]))


def test_an_empty_group_has_no_figure():
    assert np.isnan([*wilson(0, 0), *clopper_pearson(0, 0), *difference_interval(0, 0, 1, 2)]).all()
    assert np.isnan([fisher_exact(0, 0, 1, 2), pooled_z(0, 0, 1, 2), pooled_z(0, 2, 0, 2)]).all()


def test_holm_matches_statsmodels_and_passes_over_missing_tests():
    p = np.random.default_rng(1).random(12) ** 4
    adjusted = holm(np.insert(p, 3, np.nan))
    assert np.isnan(adjusted[3])
    np.testing.assert_allclose(np.delete(adjusted, 3), multitest.multipletests(p, method="holm")[1])
    padded = multitest.multipletests([*p, *[1] * 8], method="holm")[1]
    np.testing.assert_allclose(holm(p, family_size=20), padded[:12])
