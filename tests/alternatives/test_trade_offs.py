import operator

import numpy as np
import pytest

from fairdash.repair.trade_offs import MAX_CUTOFFS, Scored, along_cutoffs, along_residualisation, unbeaten

COMPARE = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}


@pytest.mark.parametrize("positive_when", COMPARE)
@pytest.mark.parametrize("distinct", [1, 8, 1000])
def test_each_cutoff_matches_deciding_person_by_person(positive_when, distinct):
    random = np.random.default_rng(distinct)
    score = random.integers(0, distinct, 400).astype(float)
    score[:2] = np.inf, -np.inf
    outcome, weights = random.integers(-1, 2, 400), random.integers(1, 4, 400)
    groups = random.choice(3, 400, p=[0.6, 0.38, 0.02])
    choices = along_cutoffs(Scored(score, outcome, groups, weights, 3), 3.5, positive_when)
    score, outcome, groups = (np.repeat(column, weights) for column in (score, outcome, groups))
    assert 3.5 in choices.settings
    assert len(choices.settings) <= MAX_CUTOFFS + 1
    for index, cutoff in enumerate(choices.settings):
        decision = COMPARE[positive_when](score, cutoff)
        gap = abs(decision[groups == 0].mean() - decision[groups == 1].mean())
        assert choices.accuracy[index] == pytest.approx((decision == outcome)[outcome >= 0].mean())
        assert choices.share_selected[index] == pytest.approx(decision.mean())
        assert choices.gaps(min_group_size=30)[index] == pytest.approx(gap)


@pytest.mark.parametrize("high", [True, False])
def test_residualising_a_pure_group_bonus_closes_the_gap_at_the_same_share_selected(high):
    merit, groups = np.tile(np.arange(100.0), 2), np.repeat([0, 1], 100)
    outcome = (merit >= 50 if high else merit < 50).astype(int)
    people = Scored(merit + 40 * groups, outcome, groups, np.ones(200, int), 2)
    choices = along_residualisation(people, merit + 20, selected=100, high=high)
    assert choices.share_selected == pytest.approx(0.5)
    assert choices.gaps(1) == pytest.approx(0.4 * (1 - choices.settings))
    assert choices.accuracy == pytest.approx(0.8 + 0.2 * choices.settings)


@pytest.mark.parametrize("seed", range(5))
def test_unbeaten_matches_the_definition_with_ties_and_undefined_figures(seed):
    accuracy, disparity = np.random.default_rng(seed).integers(0, 4, (2, 12)) / 4
    accuracy[0] = disparity[1] = np.nan
    points = list(zip(accuracy, disparity, strict=True))
    expected = [
        not np.isnan(own + gap) and not any(a >= own and d <= gap and (a > own or d < gap) for a, d in points)
        for own, gap in points
    ]
    assert unbeaten(accuracy, disparity).tolist() == expected
