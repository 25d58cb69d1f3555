"""Shapley values for many pairs of rows at once, over the columns in which each pair differs."""

from collections.abc import Callable
from math import comb

import numpy as np

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.progress import Progress, ignore_progress

EXACT_UP_TO = 12
"""The most differing columns for which every coalition is evaluated."""

_COALITIONS_PER_CALL = 100_000

CoalitionValue = Callable[[IntArray, BoolArray], FloatArray]
"""Given pair numbers (m,) and coalitions (m, columns), True for a member, the value of each (m,)."""


def shapley_values(
    differs: BoolArray,
    value: CoalitionValue,
    *,
    seed: int = 0,
    exact_up_to: int = EXACT_UP_TO,
    orderings: int = 64,
    progress: Progress = ignore_progress,
) -> FloatArray:
    """Split value(all differing columns) − value(no column) among the columns, for each pair.

    `differs` is (pairs, columns), and so is the result. A column in which a pair agrees is never a member of its
    coalitions and gets 0. A pair that differs in more than `exact_up_to` columns is averaged over `orderings` seeded
    orders of arrival; its values still sum exactly to the difference, and do not depend on the other pairs.

    >>> worth = np.array([1.0, 2.0, 4.0])
    >>> shapley_values(np.array([[True, False, True]]), lambda pairs, members: members @ worth).tolist()
    [[1.0, 0.0, 4.0]]
    """
    result = np.zeros(differs.shape)
    sizes = differs.sum(axis=1)
    total = np.where(sizes <= exact_up_to, 2.0 ** np.minimum(sizes, exact_up_to), sizes * orderings)[sizes > 0].sum()
    done = 0.0
    for size in np.unique(sizes[sizes > 0]).tolist():
        exact = size <= exact_up_to
        coalitions, weights = _every_coalition(size) if exact else _sampled_coalitions(size, orderings, seed)
        alike = np.flatnonzero(sizes == size)
        step = max(1, _COALITIONS_PER_CALL // len(coalitions))
        for start in range(0, len(alike), step):
            pairs = alike[start : start + step]
            players = np.nonzero(differs[pairs])[1].reshape(len(pairs), size)
            members = np.zeros((len(pairs), len(coalitions), differs.shape[1]), dtype=bool)
            members[np.arange(len(pairs))[:, None], :, players] = coalitions.T
            values = value(np.repeat(pairs, len(coalitions)), members.reshape(-1, differs.shape[1]))
            by_pair = np.asarray(values, dtype=float).reshape(len(pairs), -1)
            # Each player's weights sum to 0, so centring changes nothing but makes a constant game exactly 0.
            result[pairs[:, None], players] = (by_pair - by_pair[:, :1]) @ weights
            done += len(pairs) * (2**size if exact else size * orderings)
            progress(done / total)
    return result


def _every_coalition(size: int) -> tuple[BoolArray, FloatArray]:
    """All coalitions, and the weight of each one's value in each player's Shapley value."""
    coalitions = ((np.arange(2**size)[:, None] >> np.arange(size)) & 1).astype(bool)
    joining = np.array([1 / (size * comb(size - 1, others)) for others in range(size)] + [0.0])
    members = coalitions.sum(axis=1, keepdims=True)
    return coalitions, np.where(coalitions, joining[members - 1], -joining[members])


def _sampled_coalitions(size: int, orderings: int, seed: int) -> tuple[BoolArray, FloatArray]:
    """The same for random orders of arrival. Each comes with its reverse, which makes pairwise interactions exact."""
    arrival = np.random.default_rng([seed, size]).permuted(np.tile(np.arange(size), ((orderings + 1) // 2, 1)), axis=1)
    arrival = np.concatenate([arrival, size - 1 - arrival])[:, None, :]
    arrived = np.arange(size + 1)[None, :, None]
    signs = (arrival == arrived - 1).astype(float) - (arrival == arrived)
    coalitions, position = np.unique((arrival < arrived).reshape(-1, size), axis=0, return_inverse=True)
    weights = np.zeros(coalitions.shape)
    np.add.at(weights, position.ravel(), signs.reshape(-1, size) / len(arrival))
    return coalitions, weights
