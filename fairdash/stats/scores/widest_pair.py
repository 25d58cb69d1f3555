"""The widest gap between any two of several groups, at any threshold."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from fairdash.arrays import FloatArray, IntArray
from fairdash.stats.inference.intervals import ALPHA
from fairdash.stats.scores.distances import Distance, kolmogorov_scale
from fairdash.stats.scores.distributions import Distribution


@dataclass(frozen=True)
class WidestPair:
    ks: Distance
    low: float
    high: float
    between: tuple[float, float]
    """The gap is largest for a threshold between these two neighbouring scores."""
    scoring_lower: int
    scoring_higher: int


def widest_pair(groups: Sequence[Distribution], sizes: FloatArray | IntArray) -> WidestPair:
    """The largest KS of any pair, judged as for so many independent people in each group, allowing for every pair.

    Cumulative shares only rise, so their upper and lower envelopes take one pass however many groups there are.

    >>> groups = [Distribution.of(np.array(scores)) for scores in ([2.0, 3.0], [1.0, 2.0], [3.0, 4.0])]
    >>> found = widest_pair(groups, np.array([2, 2, 2]))
    >>> found.ks.value, found.between, found.scoring_lower, found.scoring_higher
    (1.0, (2.0, 3.0), 1, 2)
    """
    shares = [np.r_[0, group.counts.cumsum()] / group.counts.sum() for group in groups]
    values = np.concatenate([group.values for group in groups])
    order = np.argsort(values, kind="stable")
    values = values[order]
    upper = np.maximum.accumulate(np.concatenate([share[1:] for share in shares])[order])
    lower = np.minimum.accumulate(np.concatenate([share[:-1] for share in shares])[order][::-1])[::-1]
    gaps = np.where(values[:-1] < values[1:], upper[:-1] - lower[1:], 0).clip(0, 1)
    place = int(gaps.round(12).argmax())
    gap, below = float(gaps[place]), np.array([g.selected(values[place], "<=") / g.counts.sum() for g in groups])
    # Of groups that are level, the largest is the best known.
    scoring_lower = int(np.lexsort((sizes, below))[-1])
    scoring_higher = next(int(group) for group in np.lexsort((-sizes, below)) if group != scoring_lower)

    pairs = len(groups) * (len(groups) - 1) / 2
    overstated = special.kolmogi(ALPHA / pairs) / kolmogorov_scale(sizes[scoring_lower], sizes[scoring_higher])
    understated = special.kolmogi(ALPHA) / kolmogorov_scale(*np.sort(sizes)[:2])
    low, high = max(gap - float(overstated), 0.0), min(gap + float(understated), 1.0)
    between = float(values[place]), float(values[place + 1])
    return WidestPair(_against_chance(gap, sizes), low, high, between, scoring_lower, scoring_higher)


def _against_chance(gap: float, sizes: FloatArray | IntArray) -> Distance:
    """By Bonferroni's bound: the chance that any pair is so far apart is at most the sum of every pair's."""
    from scipy import optimize

    distinct, repeats = np.unique(np.maximum(np.round(sizes), 1), return_counts=True)
    pairs = (np.outer(repeats, repeats) - np.diag(repeats)) / 2
    scales = kolmogorov_scale(distinct[:, None], distinct)

    def tail(size: float) -> float:
        return min(float((pairs * special.kolmogorov(scales * size)).sum()), 1.0)

    chance = optimize.brentq(lambda size: tail(size) - ALPHA, 0, 1, xtol=1e-9) if tail(1) < ALPHA else 1.0
    return Distance(gap, chance, tail(gap))
