import itertools
import json

import numpy as np
import pandas as pd
import pytest
from fairlearn import metrics as fairlearn
from scipy import stats
from sklearn.metrics import precision_score
from statsmodels.stats.proportion import confint_proportions_2indep

from fairdash.errors import InputError, UndefinedError
from fairdash.stats.gaps.group_measures import group_rates, impact_ratio, parity_gap
from fairdash.stats.gaps.impact import above_median, four_fifths, score_moments, standardised_difference
from fairdash.stats.gaps.parity import FORMS, binarised_gap, multi_valued_gaps
from fairdash.stats.inference.counts import Tally
from fairdash.stats.inference.estimates import ExactRates


def tally(hits, sizes):
    return Tally(np.array(hits), np.array(sizes))


def by_definition(rates, sizes, counted):
    overall = np.average(rates, weights=sizes)
    from_overall = [abs(rate - overall) for rate in rates[counted]]
    pairs = [abs(first - second) for first, second in itertools.combinations(rates[counted], 2)]
    return dict(zip(FORMS[1:], [max(from_overall), np.mean(from_overall), max(pairs), np.mean(pairs)], strict=True))


def test_rates_and_gaps_match_fairlearn():
    rng = np.random.default_rng(0)
    groups, outcome = rng.choice(list("abcd"), 900), rng.integers(0, 2, 900)
    decision = (rng.random(900) < 0.2 + 0.4 * outcome + 0.2 * (groups == "a")).astype(int)
    peers = {
        "positive_rate": fairlearn.selection_rate,
        "true_positive_rate": fairlearn.true_positive_rate,
        "false_positive_rate": fairlearn.false_positive_rate,
        "false_negative_rate": fairlearn.false_negative_rate,
        "precision": precision_score,
    }
    frame = fairlearn.MetricFrame(metrics=peers, y_true=outcome, y_pred=decision, sensitive_features=groups)
    for rate in peers:
        ours = {group: found.value for group, found in group_rates(decision, groups, outcome, rate=rate).items()}
        assert ours == pytest.approx(frame.by_group[rate].to_dict())
    for form, method in (("max_pairwise", "between_groups"), ("max_vs_overall", "to_overall")):
        expected = fairlearn.equalized_odds_difference(outcome, decision, sensitive_features=groups, method=method)
        assert parity_gap(decision, groups, outcome, measure="equalised_odds", form=form).value == pytest.approx(
            expected
        )


def test_small_cases(shared):
    for case in json.loads((shared / "small-cases.json").read_text())["parity"]:
        for measure in ("demographic_parity", "equal_opportunity", "predictive_parity"):
            for form, expected in case["expected"][measure].items():
                options = {"measure": measure, "form": form, "reference": case["reference"], "min_group_size": 1}
                gap = parity_gap(case["decision"], case["group"], case["outcome"], **options)
                assert gap.value == pytest.approx(expected, abs=1e-12), (case["name"], measure, form)


@pytest.mark.parametrize("seed", range(12))
def test_forms_follow_their_definitions_in_any_order_of_groups(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(1, 90, rng.integers(2, 9))
    counts = Tally(rng.integers(0, sizes + 1), sizes)
    gaps = multi_valued_gaps([counts], 30, 0)
    for form, expected in by_definition(counts.rates, sizes, counts.large_enough(30)).items():
        assert gaps[form].value == pytest.approx(expected)
        assert 0 <= gaps[form].low <= gaps[form].value <= gaps[form].high <= 1
    assert multi_valued_gaps([counts.take(rng.permutation(len(sizes)))], 30, 0) == gaps


def test_with_two_groups_every_form_rests_on_the_one_difference():
    counts = tally([30, 90], [100, 200])
    low, high = confint_proportions_2indep(90, 200, 30, 100, method="newcomb")
    p = stats.fisher_exact([[30, 70], [90, 110]]).pvalue
    gaps = multi_valued_gaps([counts], 30, 0) | {"binarised": binarised_gap([counts], 0, 0)}
    for form, scale in zip(FORMS, [1, 2 / 3, 1 / 2, 1, 1], strict=True):
        gap = gaps[form]
        assert (gap.value, gap.low, gap.high, gap.p) == pytest.approx((0.15 * scale, low * scale, high * scale, p))


def test_chance_level_matches_shuffling_the_rows():
    sizes, rng = np.array([400, 120, 43, 9]), np.random.default_rng(1)
    counts = Tally(np.array([170, 45, 11, 6]), sizes)
    groups, decision = np.repeat(range(4), sizes), np.arange(sizes.sum()) < counts.hits.sum()
    shuffles = pd.DataFrame(
        by_definition(np.bincount(groups, rng.permutation(decision)) / sizes, sizes, sizes >= 30) for _ in range(3000)
    )
    for form, gap in multi_valued_gaps([counts], 30, 0).items():
        assert gap.chance == pytest.approx(shuffles[form].quantile(0.95), rel=0.12)
        assert gap.p == pytest.approx((shuffles[form] >= gap.value).mean(), abs=0.04)


@pytest.mark.parametrize("rates", [[0.4] * 5, [0.3, 0.5, 0.5, 0.45, 0.1], [0.01] * 5])
def test_intervals_cover_the_true_gap(rates):
    rates, sizes, rng = np.array(rates), np.array([3000, 600, 200, 35, 30]), np.random.default_rng(2)
    truth = by_definition(rates, sizes, sizes > 0)
    runs = [multi_valued_gaps([Tally(rng.binomial(sizes, rates), sizes)], 30, 0) for _ in range(120)]
    for form, true_gap in truth.items():
        assert np.mean([run[form].low - 1e-12 <= true_gap <= run[form].high for run in runs]) >= 0.9


def test_a_gap_with_one_side_missing_is_undefined():
    with pytest.raises(UndefinedError, match="fewer than two groups"):
        parity_gap([1, 0, 0, 0], list("AABB"), [1, 0, 0, 0], measure="equalised_odds")
    with pytest.raises(UndefinedError, match="reference group"):
        parity_gap(
            [1, 0, 0, 0], list("AABB"), [1, 0, 0, 0], measure="equal_opportunity", form="binarised", reference="B"
        )
    with pytest.raises(UndefinedError, match="favourable one"):
        impact_ratio([0, 0, 1, 0], list("AABB"), group="B", reference="A")
    with pytest.raises(InputError, match="needs the outcome"):
        group_rates([0, 1], ["A", "B"], rate="precision")


def test_four_fifths_is_met_at_exactly_four_fifths():
    assert [four_fifths(hits, 100, 60, 100).is_under for hits in (45, 48, 51)] == [True, False, False]


def test_decisions_to_change_matches_brute_force():
    for n, m in itertools.product([1, 3, 7, 12], repeat=2):
        for x, y in itertools.product(range(n + 1), range(1, m + 1)):
            reading = four_fifths(x, n, y, m)
            changed = [(other, y) for other in range(n + 1)] + [(x, other) for other in range(1, m + 1)]
            flips = [abs(a - x) + abs(b - y) for a, b in changed if (5 * a * m < 4 * b * n) != reading.is_under]
            assert reading.decisions_to_change == min(flips)


def test_the_highest_group_is_the_largest_of_equals_and_never_a_small_one():
    counts = tally([20, 40, 3, 0], [40, 80, 3, 0])
    assert ExactRates(counts).highest(counts.large_enough(30)) == 1


@pytest.mark.parametrize("seed", range(6))
def test_scoring_is_strictly_beyond_the_median_of_the_expanded_rows(seed):
    rng = np.random.default_rng(seed)
    scores, weights = rng.integers(0, 8, 9).astype(float), rng.integers(0, 4, 9)
    expanded = np.repeat(scores, weights)
    median = np.median(expanded)
    for higher_is_better, expected in ((True, expanded > median), (False, expanded < median)):
        favoured, found = above_median(scores, weights, higher_is_better)
        assert (np.repeat(favoured, weights).tolist(), found) == (expected.tolist(), median)
        assert above_median(np.append(expanded, np.nan), None, higher_is_better)[0].tolist() == [*expected, -1]


def test_standardised_difference_matches_scipy():
    rng = np.random.default_rng(3)
    first, second = rng.normal(5, 2, 80), rng.normal(6, 3, 50)
    moments = score_moments(np.repeat([0, 1], [80, 50]), 3, np.concatenate([first, second]), None)
    found, p = standardised_difference(moments, 0)
    assert found.value[1] == pytest.approx(stats.ttest_ind(second, first).statistic * np.sqrt(1 / 80 + 1 / 50))
    assert p[1] == pytest.approx(stats.ttest_ind(second, first, equal_var=False).pvalue)
    assert np.isnan(found.value[2])


def test_constant_scores_have_no_standardised_difference():
    groups = np.repeat([0, 1, 2], 7)
    for scores in (np.full(21, 0.1), np.repeat([0.1, 0.3, 0.8], 7), np.full(21, np.inf)):
        assert np.isnan(standardised_difference(score_moments(groups, 3, scores, None), 0)[0].value).all()
