from itertools import combinations
from operator import ge, gt, le, lt

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import mutual_info_score

from fairdash.errors import UndefinedError
from fairdash.stats.scores.distances import compare, score_distances
from fairdash.stats.scores.distributions import Distribution, representative_cutoffs, selected_among_first
from fairdash.stats.scores.grids import shared_bins
from fairdash.stats.scores.selection import select_same_number


def two_samples(seed):
    random = np.random.default_rng(seed)
    sizes, decimals = random.integers(1, 500, size=2), random.integers(0, 4)
    return random.normal(random.random(), 1.5, sizes[0]).round(decimals), random.normal(size=sizes[1]).round(decimals)


@pytest.mark.parametrize("seed", range(25))
def test_the_distances_match_a_table_made_by_hand(seed):
    group, reference = two_samples(seed)
    ours = compare(Distribution.of(group), Distribution.of(reference), seed, draws=9)
    threshold, pooled = ours.ks_between[0], np.r_[group, reference]
    assert ours.ks.value == pytest.approx(stats.ks_2samp(group, reference, method="asymp").statistic)
    assert ours.ks.value == pytest.approx(abs((group > threshold).mean() - (reference > threshold).mean()))

    bins = min(max(round(min(len(group), len(reference)) ** (1 / 3)), 2), 20)
    edges = np.unique(pooled)
    if len(edges) > 20:
        edges = np.union1d([np.sort(pooled)[-(-len(pooled) * k // bins) - 1] for k in range(1, bins + 1)], threshold)
    table = np.array([np.bincount(np.searchsorted(edges, s), minlength=len(edges)) for s in (group, reference)])
    information, share = mutual_info_score(None, None, contingency=table), len(group) / len(pooled)
    assert ours.tv.value == pytest.approx(np.abs(table[0] / len(group) - table[1] / len(reference)).sum() / 2)
    assert ours.mutual_information.value == pytest.approx(information)
    assert ours.tv_bound.value == pytest.approx(min(np.sqrt(information / (2 * share * (1 - share))), 1))
    assert ours.ks_low <= ours.ks.value <= ours.tv.value <= ours.tv_bound.value <= 1


def test_counts_give_the_same_answer_as_the_people_they_stand_for():
    random = np.random.default_rng(0)
    scores, weights = random.integers(40, size=(2, 60)).astype(float), random.integers(0, 9, size=(2, 60))
    counted = compare(*map(Distribution.of, scores, weights), 0, 99)
    assert counted == compare(*(Distribution.of(np.repeat(s, w)) for s, w in zip(scores, weights, strict=True)), 0, 99)


def test_billions_of_people_do_not_overflow():
    values = np.array([0.0, 1.0])
    ours = compare(*(Distribution(values, np.array(counts) * 10**9) for counts in ([6, 4], [5, 5])), 0, 99)
    assert (ours.ks.value, ours.ks.p) == (pytest.approx(0.1), 0)
    assert 0 < ours.ks.chance < 1e-4


def test_the_p_value_with_ties_matches_every_possible_shuffle():
    pooled = np.array([1, 1, 1, 2, 2, 4, 2, 3, 3, 4, 4, 4, 4])

    def ks(rows):
        own, rest = pooled[list(rows)], np.delete(pooled, rows)
        return max(abs((own <= value).mean() - (rest <= value).mean()) for value in range(5))

    exact = np.mean([ks(rows) >= ks(tuple(range(6))) - 1e-12 for rows in combinations(range(13), 6)])
    assert score_distances(pooled[:6], pooled[6:]).ks.p == pytest.approx(exact, abs=0.02)


def test_the_p_value_without_ties_matches_scipy():
    random = np.random.default_rng(1)
    group, reference = random.normal(0.15, size=300), random.normal(size=900)
    assert score_distances(group, reference).ks.p == pytest.approx(stats.ks_2samp(group, reference).pvalue, rel=0.1)


@pytest.mark.parametrize("decimals", [0, 6])
def test_one_system_in_twenty_without_disparity_passes_the_chance_level(decimals):
    random = np.random.default_rng(decimals)
    pairs = [np.split(random.normal(size=1_000).round(decimals), [30]) for _ in range(400)]
    runs = [compare(*map(Distribution.of, pair), 0, 99) for pair in pairs]
    for key in ("ks", "tv", "mutual_information", "tv_bound"):
        distances = [getattr(run, key) for run in runs]
        assert 0.01 < np.mean([distance.value > distance.chance for distance in distances]) < 0.09


def test_identical_groups_are_no_distance_apart():
    ours = score_distances([3, 3, np.nan], [3])
    assert [ours.ks.value, ours.tv.value, ours.mutual_information.value, ours.tv_bound.value] == [0] * 4
    assert ours.ks.p == 1
    with pytest.raises(UndefinedError, match="reference"):
        score_distances([3], [np.nan])


@pytest.mark.parametrize(("when", "rule"), [(">=", ge), (">", gt), ("<=", le), ("<", lt)])
def test_counts_at_a_cutoff_follow_the_rule(when, rule):
    scores, cutoffs = two_samples(3)[0].round(), np.arange(-6, 6, 0.5)
    assert Distribution.of(scores).selected(cutoffs, when).tolist() == [rule(scores, c).sum() for c in cutoffs]


@pytest.mark.parametrize("high", [True, False])
def test_a_groups_share_of_the_places_matches_selecting_row_by_row(high):
    scores = np.random.default_rng(0).integers(5, size=40).astype(float)
    ours = selected_among_first(Distribution.of(scores[:15]), Distribution.of(scores), np.arange(41), high)
    assert ours == pytest.approx([select_same_number(scores, places, high=high)[:15].sum() for places in range(41)])


@pytest.mark.parametrize("outlier", [5.0, 1.7e308])
def test_summaries_stay_small_and_follow_the_crowd(outlier):
    scores = Distribution.of(np.r_[np.random.default_rng(0).normal(size=100_000), -outlier, outlier])
    cutoffs, edges = representative_cutoffs(scores), shared_bins(scores, [])
    assert len(cutoffs) < 130
    assert np.diff(scores.selected(cutoffs, "<=")).max() < 0.03 * scores.size
    assert len(edges) < 45 and -3 < edges[0] < -2.5 and 2.5 < edges[-1] < 3
