"""Order statistics of amounts, where a row may stand for many people."""

from __future__ import annotations

import numpy as np

from fairdash.arrays import FloatArray, IntArray

MOST_SINGLE_VALUES = 20
_BINS = 24
_TAIL = 0.005


def group_medians(ordered: FloatArray, groups: IntArray, group_count: int, masses: FloatArray) -> FloatArray:
    """From values in rising order; midway between two where the halves meet exactly. -1 marks an unknown group.

    >>> group_medians(np.array([1.0, 2, 4, 9]), np.array([0, 1, 0, 1]), 3, np.array([1.0, 3, 1, 1])).tolist()
    [2.5, 2.0, nan]
    """
    by_group = np.argsort(groups, kind="stable")
    starts = np.searchsorted(groups[by_group], np.arange(group_count + 1))
    medians = np.full(group_count, np.nan)
    for group in np.flatnonzero(np.diff(starts)):
        own = by_group[starts[group] : starts[group + 1]]
        so_far = np.cumsum(masses[own])
        halves = so_far[-1] / 2 * np.array([1 - 1e-12, 1 + 1e-12])
        medians[group] = ordered[own[np.searchsorted(so_far, halves)]].mean()
    return medians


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
