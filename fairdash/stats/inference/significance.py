"""Tests of whether two rates differ, and the adjustment for making many of them.

The tests broadcast over arrays of counts, and give NaN where either group is empty.
"""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from fairdash.arrays import FloatArray, IntArray
from fairdash.stats.inference.counts import divide
from fairdash.stats.inference.intervals import critical_z

CHANCE_QUANTILE = 0.95

# Beyond this spread (billions of people) the normal curve is the exact distribution to every digit that we show.
_WIDEST_EXACT_SPREAD = 20_000
# NumPy draws without replacement only from fewer people than this.
_MOST_SHUFFLED = 10**9


def two_sided_p(z: ArrayLike) -> FloatArray:
    return 2 * special.ndtr(-np.abs(z))


def p_from_interval(value: FloatArray, low: FloatArray, high: FloatArray) -> FloatArray:
    """The p-value of no difference that agrees with a 95% interval, by the arm that lies towards 0."""
    arm = np.where(value > 0, value - low, high - value)
    return np.where(arm == 0, (value == 0).astype(float), two_sided_p(divide(value * critical_z(), arm)))


def pooled_z(hits: ArrayLike, sizes: ArrayLike, other_hits: ArrayLike, other_sizes: ArrayLike) -> FloatArray:
    """The first rate minus the other, in standard deviations. NaN where everyone had the same decision."""
    pooled = divide(np.add(hits, other_hits), np.add(sizes, other_sizes))
    variance = pooled * (1 - pooled) * (divide(1, sizes) + divide(1, other_sizes))
    return divide(divide(hits, sizes) - divide(other_hits, other_sizes), np.sqrt(variance))


def fisher_exact(hits: ArrayLike, sizes: ArrayLike, other_hits: ArrayLike, other_sizes: ArrayLike) -> FloatArray:
    """Fisher's two-sided p-value: the chance of a table no more likely than this one, given its margins.

    >>> round(float(fisher_exact(0, 5, 5, 5)), 5)
    0.00794
    """
    tables = np.broadcast(hits, sizes, other_hits, other_sizes)
    return np.array([fisher_p(*map(int, table)) for table in tables], dtype=float).reshape(tables.shape)


def fisher_p(hits: int, size: int, other_hits: int, other_size: int) -> float:
    if not size or not other_size:
        return math.nan
    people, all_hits = size + other_size, hits + other_hits
    spread = math.sqrt(size * other_size * all_hits * (people - all_hits) / (people**2 * (people - 1)))
    if spread > _WIDEST_EXACT_SPREAD:
        return float(two_sided_p(pooled_z(hits, size, other_hits, other_size)))
    # By Bernstein's inequality, tables further than this from the mean are together less likely than the smallest
    # float. So the cost grows with the square root of the counts.
    mean, reach = size * all_hits // people, int(39 * spread) + 500
    first, last = max(0, all_hits - other_size, mean - reach), min(size, all_hits, mean + reach)
    if not first <= hits <= last:
        return 0.0
    k = np.arange(first, last, dtype=float)
    steps = np.log((size - k) * (all_hits - k) / ((k + 1) * (other_size - all_hits + k + 1)))
    centre = mean - first
    log_chance = np.concatenate([-np.cumsum(steps[:centre][::-1])[::-1], [0.0], np.cumsum(steps[centre:])])
    chance = np.exp(log_chance)
    as_unlikely = log_chance <= log_chance[hits - first] + 1e-10
    return min(1.0, float(chance[as_unlikely].sum() / chance.sum()))


def holm(p: ArrayLike, family_size: int = 0) -> FloatArray:
    """Holm's adjusted p-values. A NaN is no test, and stays NaN.

    Give `family_size` where these tests were picked, after seeing the data, from a larger family.

    >>> holm([0.01, 0.04, 0.03]).round(2).tolist()
    [0.03, 0.06, 0.06]
    """
    values = np.asarray(p, dtype=float)
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    remaining = max(family_size, len(order)) - np.arange(len(order))
    adjusted = np.full(values.shape, np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(values[order] * remaining), 1)
    return adjusted


def draws_for(groups: int) -> int:
    """How many shuffles to draw. A maximum over many groups varies little between shuffles, and needs fewer."""
    return 1999 if groups <= 100 else 399


def shuffled_hits(total_hits: int, sizes: IntArray, draws: int, rng: np.random.Generator) -> IntArray:
    """Each group's hits after shuffling the group labels, one row for each draw, without touching a row of data."""
    people = int(sizes.sum())
    if people >= _MOST_SHUFFLED:
        return rng.binomial(sizes, total_hits / people, size=(draws, len(sizes)))
    return rng.multivariate_hypergeometric(sizes, total_hits, size=draws)


def chance_level(shuffled: FloatArray) -> float:
    """The size that a figure stays within in 95% of shuffles."""
    ordered = np.sort(shuffled)
    return math.nan if np.isnan(ordered[-1]) else float(ordered[math.ceil((len(ordered) - 1) * CHANCE_QUANTILE)])


def quantile(draws: FloatArray, share: float) -> float:
    """As NumPy's, whose generality takes ten times as long as sorting a few thousand draws.

    >>> quantile(np.array([3.0, 1.0, 2.0]), 0.75)
    2.5
    """
    return float(np.interp((len(draws) - 1) * share, np.arange(len(draws)), np.sort(draws)))


def shuffle_p(observed: float, shuffled: FloatArray) -> float:
    """The share of shuffles, the real data counted as one, in which a figure is at least as large as observed."""
    return (1 + int(np.count_nonzero(shuffled >= observed - 1e-12))) / (1 + len(shuffled))
