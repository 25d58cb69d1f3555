from itertools import combinations

import numpy as np
import pytest
from scipy.stats import norm
from sklearn.metrics import pairwise_distances
from sklearn.metrics.pairwise import rbf_kernel

from fairdash.errors import UndefinedError
from fairdash.stats.individuals.additive import GroupEffect, counterfactual_change
from fairdash.stats.individuals.explanations import explanation_gap


@pytest.fixture(scope="module")
def people():
    random = np.random.default_rng(0)
    group = np.arange(40_000) % 2
    return group, group + random.normal(size=len(group))


def test_a_blind_rule_changes_by_the_normal_closed_form(people):
    change = counterfactual_change(*people, lambda group, x: x > 0.5)
    expected = norm.cdf(0.5) - norm.cdf(-0.5)
    assert (change.counterfactual, change.through_proxies) == pytest.approx((expected, expected), abs=0.01)


def test_a_rule_on_the_personal_part_is_counterfactually_unchanged_yet_uses_the_proxy(people):
    change = counterfactual_change(*people, lambda group, x: x - group > 0)
    assert change.counterfactual < 0.01
    assert change.through_proxies == pytest.approx(norm.cdf(1) - 0.5, abs=0.01)


def test_whole_numbers_stay_whole_and_missing_ones_missing():
    values, groups = np.array([1, 2, 2, 3, 4, np.nan, np.nan]), np.array([0, 0, 0, 1, 1, 1, 2])
    moved = GroupEffect.fit(values, groups, 3).move(values, groups, np.array([1, 1, 2, 0, 0, 0, 0]))
    np.testing.assert_array_equal(moved, [3, 4, 2, 1, 2, np.nan, np.nan])


def test_mmd_and_its_p_value_match_a_direct_calculation():
    pooled = np.random.default_rng(1).normal(size=(10, 3)) + np.repeat([[0], [0.8]], 5, axis=0)
    kernel = rbf_kernel(pooled, gamma=np.median(pairwise_distances(pooled)[np.triu_indices(10, 1)]) ** -2)

    def mmd(a):
        b = [row for row in range(10) if row not in a]
        return np.sqrt(kernel[np.ix_(a, a)].mean() + kernel[np.ix_(b, b)].mean() - 2 * kernel[np.ix_(a, b)].mean())

    every_split = np.array([mmd(split) for split in combinations(range(10), 5)])
    gap = explanation_gap(pooled[:5], pooled[5:])
    assert gap.mmd == pytest.approx(every_split[0])
    assert gap.p == pytest.approx((every_split >= every_split[0] - 1e-9).mean(), abs=0.03)


def test_equal_explanations_have_no_gap():
    explanations = np.random.default_rng(0).normal(size=(20, 4))
    for same in (explanations, np.zeros((20, 4))):
        gap = explanation_gap(same, same)
        assert (gap.mmd, gap.p) == (0, 1)
    with pytest.raises(UndefinedError):
        explanation_gap([[1.0]], [[2.0]])
