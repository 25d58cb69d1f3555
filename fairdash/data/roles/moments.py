"""Exact means and variances of a score that was counted in bands."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fairdash.arrays import IntArray
from fairdash.data.dataset import Dataset
from fairdash.data.narrowing import with_rows


def with_true_moments(data: Dataset) -> Dataset:
    """Rows whose scores have the file's own mean and variance in every group, segment and cluster.

    Each band's rows become two: one of them far above the mean, and the rest a little below it. So nothing else about
    these scores is true, and they give no median or logarithm. Scores that were never banded are returned as they are.
    """
    table, role = data.table, data.plan.score
    if role is None or data.score is None or role.column not in table.moments:
        return data
    assert table.repeats is not None and data.counts is not None
    means, variances = (part[data.rows] for part in table.moments[role.column])
    repeats = table.repeats[data.rows]
    # A cell that is no plain number was never banded, and one that is marked as missing must stay so.
    means = np.where(np.isnan(means) | np.isnan(data.score), data.score, means)
    step = np.sqrt(np.where(variances > 0, variances, 0) / np.maximum(repeats - 1, 1))
    above = np.where((step > 0) & ~np.isnan(means), _people_of_first_repeat(data.rows, data.counts, repeats), 0)
    counts = np.concatenate([data.counts - above, above])
    scores = np.concatenate([means - step, means + step * (repeats - 1)])
    positions = np.tile(np.arange(len(data)), 2)[counts > 0]
    design = replace(data.design.take(positions), counts=counts[counts > 0])
    return replace(with_rows(data, positions, design), score=scores[counts > 0])


def _people_of_first_repeat(rows: IntArray, counts: IntArray, repeats: IntArray) -> IntArray:
    """Of each entry's people, those in one of the file's rows. A band of people with no cluster has many entries."""
    _, first, band = np.unique(rows, return_index=True, return_inverse=True)
    before = np.cumsum(counts) - counts
    in_one_repeat = np.bincount(band, counts).astype(np.int64)[band] // repeats
    return np.clip(in_one_repeat - (before - before[first][band]), 0, counts)
