"""Whether matched people from two groups get their scores for the same reasons."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from fairdash.errors import InputError, UndefinedError

SHUFFLES = 1999


@dataclass(frozen=True)
class ExplanationGap:
    mmd: float
    p: float
    chance: float
    """The `mmd` that shuffled groups stay under 19 times in 20."""


def explanation_gap(first: ArrayLike, second: ArrayLike, *, seed: int = 0) -> ExplanationGap:
    """How far apart two groups' explanations lie, as the maximum mean discrepancy (MMD), with a permutation test.

    MMD² = mean k(a, a′) + mean k(b, b′) − 2 mean k(a, b), where k(a, b) = exp(−‖a − b‖² / m²) and m is the median
    distance between unequal explanations. It is 0 when both groups get the same explanations, and at most √2.

    Parameters
    ----------
    first, second : array-like of shape (pairs, inputs)
        Attributions, such as Shapley values, for people of one group and for their matches in the other.
    seed : int
        Seeds the shuffles.

    Returns
    -------
    ExplanationGap

    References
    ----------
    Wang, Huang and Yao, "Procedural Fairness in Machine Learning".

    Examples
    --------
    >>> round(explanation_gap([[0.0], [0.0]], [[1.0], [1.0]]).mmd, 4)  # √(2 − 2/e)
    1.1244
    """
    from scipy.spatial.distance import pdist, squareform

    a, b = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    if a.ndim != 2 or a.shape != b.shape:
        raise InputError("Give two tables of attributions of the same shape, with one row for each matched pair.")
    if len(a) < 2:
        raise UndefinedError("It takes at least two matched pairs to compare explanations.")
    if not (np.isfinite(a).all() and np.isfinite(b).all()):
        raise UndefinedError("Some scores are infinite or missing, so cannot be shared out among the inputs.")
    distances = pdist(np.vstack([a, b]))
    # Rounding leaves equal explanations a hair apart, and the median would magnify that into a difference.
    unequal = distances[distances > 1e-9 * max(np.abs(a).max(), np.abs(b).max())]
    if not unequal.size:
        return ExplanationGap(0.0, 1.0, 0.0)
    kernel = np.exp(-squareform((distances / np.median(unequal)) ** 2))
    sides = np.tile(np.repeat([1.0, -1.0], len(a)) / len(a), (SHUFFLES + 1, 1))
    sides[1:] = np.random.default_rng(seed).permuted(sides[1:], axis=1)
    mmd = np.sqrt(((sides @ kernel) * sides).sum(axis=1).round(12).clip(min=0))
    return ExplanationGap(float(mmd[0]), float((mmd >= mmd[0]).mean()), float(np.quantile(mmd[1:], 0.95)))
