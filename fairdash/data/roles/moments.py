"""Exact means and variances of a score that was counted in bands."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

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
    split = np.flatnonzero((variances > 0) & ~np.isnan(means))
    step = np.sqrt(variances[split] / (repeats[split] - 1))
    people_in_one = data.counts[split] // repeats[split]
    scores, counts = means.copy(), data.counts.copy()
    scores[split] -= step
    counts[split] -= people_in_one
    positions = np.concatenate([np.arange(len(data)), split])
    design = replace(data.design.take(positions), counts=np.concatenate([counts, people_in_one]))
    far_above = means[split] + step * (repeats[split] - 1)
    return replace(with_rows(data, positions, design), score=np.concatenate([scores, far_above]))
