from itertools import permutations

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from fairdash.errors import InputError
from fairdash.repair.fairshap import EXACT_UP_TO, attribute, look_alikes
from fairdash.repair.learner import learner_for
from fairdash.repair.rows import MAX_LEVELS, Encoding, Rows


def people(seed, size=120, numbers=2):
    random = np.random.default_rng(seed)
    is_reference = random.random(size) < 0.6
    numeric = random.normal(size=(size, numbers)) * np.arange(1, numbers + 1) + is_reference[:, None]
    codes = random.integers(0, [3, 4], (size, 2))
    outcome = numeric[:, 0] * is_reference + (codes[:, 0] == 1) + random.normal(size=size) > 0.5
    return Rows(np.column_stack([numeric, codes]), np.arange(numbers + 2) >= numbers, is_reference, outcome)


def explained(rows, classifier=None):
    encoding = Encoding(rows)
    predict = learner_for(classifier)(encoding.encode(rows.values, rows.is_reference), rows.outcome)

    def shift(values):
        inside = np.ones(len(values), bool)
        return np.abs(predict(encoding.encode(values, inside)) - predict(encoding.encode(values, ~inside)))

    return attribute(rows, encoding, predict), shift


@pytest.mark.parametrize("classifier", [None, DecisionTreeClassifier(min_samples_leaf=4)])
def test_shapley_values_match_the_average_over_every_order_of_the_columns(classifier):
    rows = people(0)
    rows.values[::7, 1] = np.nan
    attribution, shift = explained(rows, classifier)
    orders = list(permutations(range(4)))
    expected = np.zeros(rows.values.shape)
    for order in orders:
        mixed = rows.values[attribution.donors]
        for column in order:
            before = shift(mixed)
            mixed[:, column] = rows.values[:, column]
            expected[:, column] += (shift(mixed) - before) / len(orders)
    assert np.abs(expected).max() > 0.05
    np.testing.assert_allclose(attribution.shapley, expected, atol=1e-12)


@pytest.mark.parametrize("numbers", [2, EXACT_UP_TO + 3])
def test_shapley_values_sum_to_the_difference_in_score_shift_whether_exact_or_sampled(numbers):
    rows = people(1, numbers=numbers)
    attribution, shift = explained(rows)
    difference = shift(rows.values) - shift(rows.values[attribution.donors])
    assert np.abs(difference).max() > 0.05
    np.testing.assert_allclose(attribution.shapley.sum(axis=1), difference, atol=1e-12)


@pytest.mark.parametrize("seed", range(3))
def test_a_look_alike_is_the_nearest_row_of_the_other_group_with_the_same_outcome(seed):
    rows = people(seed)
    numeric, codes = rows.values[:, :2] / rows.values[:, :2].std(axis=0), rows.values[:, 2:]
    squared = ((numeric[:, None] - numeric) ** 2).sum(axis=2) + 2 * (codes[:, None] != codes).sum(axis=2)
    squared[(rows.is_reference[:, None] == rows.is_reference) | (rows.outcome[:, None] != rows.outcome)] = np.inf
    assert look_alikes(rows, Encoding(rows)).tolist() == squared.argmin(axis=1).tolist()


def test_rows_whose_outcome_never_occurs_in_the_other_group_are_not_edited():
    rows = people(2)
    rows.outcome[~rows.is_reference] = False
    attribution, _ = explained(rows)
    assert attribution.edits(0).any()
    assert not attribution.edits(0)[rows.outcome].any()


def test_edits_copy_the_donor_largest_value_first_and_shrink_as_the_threshold_rises():
    rows = people(3)
    attribution, _ = explained(rows)
    edited, half = attribution.edits(0.05), attribution.edits(0.05, share=0.5)
    assert (edited == (attribution.shapley > 0.05)).all()
    assert (
        attribution.edits(0.01).sum() > edited.sum() > attribution.edits(0.1).sum() >= attribution.edits(1).sum() == 0
    )
    assert half.sum() == round(edited.sum() / 2)
    assert attribution.shapley[half].min() >= attribution.shapley[edited & ~half].max()
    repaired = attribution.apply(rows.values, edited)
    assert (repaired[edited] == rows.values[attribution.donors][edited]).all()
    assert (repaired[~edited] == rows.values[~edited]).all()


@pytest.mark.parametrize("seed", range(3))
def test_nobody_is_given_a_category_that_belongs_to_the_other_group(seed):
    rows = people(seed, size=300)
    spouse = rows.values[:, 2] == 1
    rows.values[spouse & ~rows.is_reference, 2] = 3
    attribution, _ = explained(rows)
    unguarded = attribution.apply(rows.values, attribution.shapley > 0)
    repaired = attribution.apply(rows.values, attribution.edits(0))
    for side, own_levels in ((rows.is_reference, {0, 1, 2}), (~rows.is_reference, {0, 2, 3})):
        assert set(repaired[side, 2]) == own_levels
    assert 3 in unguarded[rows.is_reference, 2] or 1 in unguarded[~rows.is_reference, 2]


def test_encoding_copes_with_missing_constant_huge_and_many_valued_columns():
    size = 200
    values = np.column_stack(
        [np.full(size, np.nan), np.full(size, 0.1), np.linspace(-1e300, 1e300, size), np.arange(size)]
    )
    values[:2, 1] = np.inf, np.nan
    rows = Rows(values, np.array([False, False, False, True]), np.arange(size) % 2 == 0, np.arange(size) % 3 == 0)
    encoded = Encoding(rows).encode(values)
    assert encoded.shape == (size, 3 + MAX_LEVELS)
    assert not encoded[:, :2].any()
    assert encoded[:, 2].std() == pytest.approx(1)
    assert encoded[:, 3:].sum(axis=0).tolist() == [1] * MAX_LEVELS


@pytest.mark.parametrize("wrong", [LinearRegression(), LogisticRegression, "xgboost", len])
def test_anything_but_a_classifier_is_refused(wrong):
    with pytest.raises(InputError, match="scikit-learn classifier"):
        learner_for(wrong)
