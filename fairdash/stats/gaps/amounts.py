"""Quantiles, ratios and bins of amounts, where a row may stand for many people."""

from __future__ import annotations

import numpy as np
from scipy import special

from fairdash.arrays import FloatArray, IntArray
from fairdash.stats.inference.counts import divide, rows_by_group
from fairdash.stats.inference.intervals import ALPHA, Interval, quotient, subtract
from fairdash.stats.inference.robust import RobustEstimates

MOST_SINGLE_VALUES = 20
_BINS = 24
_TAIL = 0.005
_ROUNDING = 1e-12


def group_quantiles(ordered: FloatArray, groups: IntArray, masses: FloatArray, levels: FloatArray) -> FloatArray:
    """Each group's quantile at a level of its own, from values in rising order. -1 marks an unknown group.

    It lies midway between two values where the level is met exactly, and is NaN for a level outside 0 to 1.

    >>> values, groups, masses = np.array([1.0, 2, 4, 9]), np.array([0, 1, 0, 1]), np.array([1.0, 3, 1, 1])
    >>> group_quantiles(values, groups, masses, np.full(3, 0.5)).tolist()
    [2.5, 2.0, nan]
    """
    quantiles = np.full(len(levels), np.nan)
    for group, own in enumerate(rows_by_group(groups, len(levels))):
        if not (len(own) and abs(levels[group] - 0.5) < 0.5 - _ROUNDING):
            continue
        so_far = np.cumsum(masses[own])
        either_side = so_far[-1] * levels[group] * np.array([1 - _ROUNDING, 1 + _ROUNDING])
        quantiles[group] = ordered[own[np.searchsorted(so_far, either_side)]].mean()
    return quantiles


def median_levels(below: RobustEstimates) -> tuple[FloatArray, FloatArray]:
    """The two levels whose quantiles bound each group's median, given its share of people below that median.

    From Woodruff, “Confidence intervals for medians and other position measures”.
    """
    variances = np.maximum(below.robust.variances, below.pooled.variances / 4)
    reach = special.stdtrit(np.maximum(below.clusters - 1, 1), 1 - ALPHA / 2) * np.sqrt(variances)
    return 0.5 - reach, 0.5 + reach


def ratio_of_means(means: RobustEstimates, reference: int) -> Interval:
    """Fieller's interval, scaled so that it holds 1 exactly when the interval of the difference holds 0."""
    own, correlation = means.interval(), means.robust.correlation(means.groups, reference)
    difference, unscaled = means.difference(means.groups, reference), subtract(own, own.take(reference), correlation)
    scale = np.nan_to_num(divide(difference.high - difference.low, unscaled.high - unscaled.low), nan=1.0)
    first, second = (
        Interval(*(each.value + scale * (end - each.value) for end in each)) for each in (own, own.take(reference))
    )
    return quotient(first, second, correlation)


def tail_edge(ordered: FloatArray, masses: FloatArray, edge: float, share: float) -> tuple[float, float] | None:
    """The last value of a low tail and the share that it holds, if that can be within a factor of two of `share`.

    Ties are never split. Where those at `edge` swell the tail beyond that, it ends before them.

    >>> tail_edge(np.array([1.0, 2, 3]), np.array([8.0, 30, 62]), 2.0, 0.1)
    (1.0, 0.08)
    >>> tail_edge(np.array([1.0, 2]), np.array([38.0, 62]), 1.0, 0.1) is None
    True
    """
    for end in (np.searchsorted(ordered, edge, side="right"), np.searchsorted(ordered, edge, side="left")):
        held = float(masses[:end].sum() / masses.sum())
        if share / 2 - _ROUNDING <= held <= share * 2 + _ROUNDING:
            return float(ordered[end - 1]), held
    return None


def histogram_bins(ordered: FloatArray, masses: FloatArray) -> tuple[FloatArray, IntArray]:
    """Each bin's middle, and the bin of each of some values in rising order.

    A few values each get a bin. Otherwise bins have a round width, and those at the ends take in the far tails.

    >>> middles, bins = histogram_bins(np.arange(100.0), np.ones(100))
    >>> middles[:2].tolist(), bins[[0, 4, 5, 99]].tolist()
    ([2.5, 7.5], [0, 0, 1, 19])
    """
    is_new = np.append(True, np.diff(ordered) > 0)
    if is_new.sum() <= MOST_SINGLE_VALUES:
        return ordered[is_new], np.cumsum(is_new) - 1
    so_far = np.cumsum(masses)
    low, high = ordered[np.searchsorted(so_far, so_far[-1] * np.array([_TAIL, 1 - _TAIL]))]
    if low == high:
        low, high = ordered[0], ordered[-1]
    widths = 10 ** np.floor(np.log10((high - low) / _BINS)) * np.array([1, 2, 2.5, 5, 10, 20])
    width = widths[widths >= (high - low) / _BINS][0]
    start = np.floor(low / width) * width
    count = int((high - start) // width) + 1
    return start + width * (np.arange(count) + 0.5), np.clip((ordered - start) // width, 0, count - 1).astype(np.intp)


def top_share(values: FloatArray, masses: FloatArray, share: float) -> FloatArray:
    """Each row's chance of being among the highest. People tied at the edge share the places that are left.

    >>> top_share(np.array([1.0, 2, 2, 3]), np.ones(4), 0.5).tolist()
    [0.0, 0.5, 0.5, 1.0]
    """
    _, places = np.unique(-values, return_inverse=True)
    at_value = np.bincount(places, masses)
    above = np.cumsum(at_value) - at_value
    return np.clip((share * at_value.sum() - above) / at_value, 0, 1)[places]


def rank_bands(values: FloatArray, masses: FloatArray, edges: FloatArray) -> tuple[IntArray, FloatArray]:
    """Each row's band among shares of the people, from the lowest up, and its own mid-rank as a share. Ties stay whole.

    >>> [part.tolist() for part in rank_bands(np.array([7.0, 1, 7, 9]), np.ones(4), np.array([0.25, 0.75]))]
    [[1, 0, 1, 2], [0.5, 0.125, 0.5, 0.875]]
    """
    _, places = np.unique(values, return_inverse=True)
    at_value = np.bincount(places, masses)
    ranks = (np.cumsum(at_value) - at_value / 2) / at_value.sum()
    return np.searchsorted(edges, ranks, side="right")[places], ranks[places]
