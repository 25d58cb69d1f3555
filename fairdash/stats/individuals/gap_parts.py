"""Sharing the gap between two groups' mean scores among a system's inputs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.errors import UndefinedError

_BANDS = 10
_SHARED_NATS = 0.5
"""The mutual information of two normal columns whose correlation is 0.8."""
_SHARED_OF_ENTROPY = 0.75


def draw_evenly(masses: FloatArray, draws: int) -> IntArray:
    """A systematic sample. Of people in order of their score, its mean score is very nearly theirs.

    >>> draw_evenly(np.array([1.0, 2.0, 1.0]), 4).tolist()
    [0, 1, 1, 2]
    """
    return np.searchsorted(masses.cumsum(), (np.arange(draws) + 0.5) * masses.sum() / draws)


def gap_parts(
    score: Callable[[IntArray], FloatArray], group: IntArray, reference: IntArray, inputs: int, seed: int
) -> FloatArray:
    """Each input's Shapley value in the gap between the mean scores of two equally long lists of rows.

    The rows are paired at random. Each reference person takes their partner's inputs one at a time, in a random order,
    and an input's part is the mean change in score when its turn comes. So the parts sum to the gap. `score` is given,
    for each pair and each input, the row to take it from.

    >>> table = np.array([[1.0, 10.0], [3.0, 15.0]])
    >>> gap_parts(lambda rows: table[rows, [0, 1]].sum(axis=1), np.array([0, 0]), np.array([1, 1]), 2, 0).tolist()
    [-2.0, -5.0]
    """
    random = np.random.default_rng(seed)
    partners = random.permutation(group)
    turns = random.permuted(np.tile(np.arange(inputs), (len(group), 1)), axis=1)
    scores = [score(np.where(turns < turn, partners[:, None], reference[:, None])) for turn in range(inputs + 1)]
    return np.take_along_axis(np.diff(scores, axis=0).T, turns, axis=1).mean(axis=0)


def proxy_auc(column: FloatArray, is_member: BoolArray, seed: int = 0) -> float:
    """How well one input alone tells two groups apart, out of sample: 0.5 is not at all. NaN with too few people."""
    from fairdash.stats.scores.protected_share.strength import recoverability

    ranks = pd.factorize(column, sort=True)[0].astype(float)
    if ranks.min() == ranks.max():
        return 0.5
    try:
        return max(recoverability(ranks, is_member.astype(np.int64), seed)[0].value, 0.5)
    except UndefinedError:
        return np.nan


def overlapping(columns: FloatArray, is_category: Sequence[bool]) -> IntArray:
    """For each column, the first of those that say much the same, among which a fitted model can trade effects."""
    from scipy.sparse.csgraph import connected_components
    from sklearn.metrics import mutual_info_score

    banded = [_bands(column, category) for column, category in zip(columns.T, is_category, strict=True)]
    entropies = [mutual_info_score(each, each) for each in banded]
    linked = np.eye(len(banded), dtype=bool)
    for first, second in combinations(range(len(banded)), 2):
        # Miller and Madow's correction, without which any two columns overlap in a small file.
        by_chance = banded[first].max() * banded[second].max() / (2 * len(columns))
        shared = mutual_info_score(banded[first], banded[second]) - by_chance
        linked[first, second] = shared > min(
            _SHARED_NATS, _SHARED_OF_ENTROPY * max(entropies[first], entropies[second])
        )
    sets = connected_components(linked, directed=False)[1]
    return np.unique(sets, return_index=True)[1][sets]


def _bands(column: FloatArray, is_category: bool) -> IntArray:
    _, ranks, counts = np.unique(column, return_inverse=True, return_counts=True)
    if is_category or len(counts) <= _BANDS:
        return np.minimum(np.argsort(np.argsort(-counts, kind="stable"))[ranks], 2 * _BANDS)
    return np.unique((counts.cumsum() - counts)[ranks] * _BANDS // len(column), return_inverse=True)[1]
