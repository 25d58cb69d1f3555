"""Adverse impact: one group's favourable rate set against another's, and the same for scores."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.stats.inference.counts import divide
from fairdash.stats.inference.estimates import Estimates
from fairdash.stats.inference.intervals import ALPHA, Interval
from fairdash.stats.inference.robust import RobustEstimates
from fairdash.stats.inference.significance import chance_level, draws_for


@dataclass(frozen=True)
class FourFifths:
    """Which side of four-fifths a ratio lies on, and how easily that could have been otherwise."""

    is_under: bool
    decisions_to_change: int
    """The fewest decisions, all in one of the two groups, that would put the ratio on the other side."""


def four_fifths(hits: int, size: int, other_hits: int, other_size: int) -> FourFifths:
    """Read a defined ratio against four-fifths in whole numbers, because (2/3)/(5/6) < 0.8 in floating point.

    >>> four_fifths(2, 3, 5, 6)
    FourFifths(is_under=False, decisions_to_change=1)
    """
    surplus = 5 * hits * other_size - 4 * other_hits * size
    per_own, per_other = 5 * other_size, 4 * size
    if surplus < 0:
        own, other = -(surplus // per_own), -(surplus // per_other)
        # Taking away the other group's last favourable decision would leave no ratio at all.
        return FourFifths(True, min(own, other) if other < other_hits else own)
    own, other = surplus // per_own + 1, surplus // per_other + 1
    return FourFifths(False, min(own, other) if other_hits + other <= other_size else own)


def lowest_ratio_by_chance(rates: Estimates, counted: BoolArray, seed: int) -> float:
    """The ratio of the lowest rate to the highest that the counted groups stay above in 95% of shuffles."""
    groups = int(counted.sum())
    by_size = np.flatnonzero(counted)[np.argsort(rates.sizes[counted])]
    codes = np.full(len(rates), groups)
    codes[by_size] = np.arange(groups)
    pooled = rates.merged(codes, groups + 1)
    drawn = pooled.null_draws(draws_for(groups), np.random.default_rng(seed))
    by_group = np.ascontiguousarray(drawn[:, :groups].T)
    return -chance_level(-np.nan_to_num(divide(by_group.min(axis=0), by_group.max(axis=0)), nan=1.0))


def above_median(
    scores: FloatArray, weights: IntArray | FloatArray | None, higher_is_better: bool
) -> tuple[IntArray, float]:
    """Who is strictly on the favourable side of the median (1, 0, or -1 with no score), and that median."""
    present = ~np.isnan(scores)
    known, people = scores[present], None if weights is None else weights[present]
    lower, upper = _middle_values(known, people)
    # No score lies between the two middle ones, so comparing with them is exact, even when they are infinite.
    favoured = scores > lower if higher_is_better else scores < upper
    return np.where(present, favoured, -1).astype(np.int8), lower if lower == upper else lower / 2 + upper / 2


def _middle_values(values: FloatArray, weights: IntArray | FloatArray | None) -> tuple[float, float]:
    if weights is not None and weights.dtype.kind == "f":
        middle = float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))
        return middle, middle
    people = len(values) if weights is None else int(weights.sum())
    places = [(people - 1) // 2, people // 2]
    if weights is None:
        lower, upper = np.partition(values, places)[places]
    else:
        order = np.argsort(values)
        lower, upper = values[order[np.searchsorted(np.cumsum(weights[order]), places, side="right")]]
    return float(lower), float(upper)


class Moments(NamedTuple):
    """Each group's size, mean score and sum of squared deviations."""

    sizes: IntArray
    means: FloatArray
    squares: FloatArray


def score_moments(groups: IntArray, group_count: int, scores: FloatArray, weights: IntArray | None) -> Moments:
    """The moments of the finite scores, rescaled to run from 0 to 1 so that constant scores are exactly constant."""
    used = (groups >= 0) & np.isfinite(scores)
    people = np.ones(used.sum()) if weights is None else weights[used]
    groups, scores = groups[used], scores[used] / 2
    if len(scores):
        scores = (scores - scores.min()) / (np.ptp(scores) or 1)
    sizes = np.bincount(groups, people, group_count).astype(np.int64)
    means = divide(np.bincount(groups, people * scores, group_count), sizes)
    squares = np.bincount(groups, people * np.nan_to_num(scores - means[groups]) ** 2, group_count)
    return Moments(sizes, means, np.where(squares > 1e-24 * sizes, squares, 0.0))


def standardised_difference(moments: Moments, reference: int) -> tuple[Interval, FloatArray]:
    """Each group's mean less the reference's in pooled standard deviations (Cohen's d), and Welch's p-value.

    The interval, like the test, does not assume that the two groups' scores are equally spread.
    """
    sizes, means, squares = moments
    freedom = np.maximum(sizes - 1, 0)
    difference = means - means[reference]
    pooled_squares = squares + squares[reference]
    spread = np.sqrt(divide(pooled_squares, freedom + freedom[reference]))
    value = divide(difference, spread)
    mean_variance = divide(squares, freedom * sizes.astype(float))
    variance = mean_variance + mean_variance[reference]
    welch_terms = divide(mean_variance**2, freedom)
    welch_freedom = divide(variance**2, welch_terms + welch_terms[reference])
    p = 2 * special.stdtr(welch_freedom, -np.abs(divide(difference, np.sqrt(variance))))
    squares_variance = divide(squares**2, freedom)
    spread_term = value**2 * divide(squares_variance + squares_variance[reference], 2 * pooled_squares**2)
    reach = special.stdtrit(welch_freedom, 1 - ALPHA / 2) * np.sqrt(divide(variance, spread**2) + spread_term)
    return Interval(value, value - reach, value + reach), p


def standardised_estimates(means: RobustEstimates, reference: int) -> tuple[Interval, FloatArray]:
    """The same under any design. The interval takes the standard deviation as known."""
    squares = means.masses * means.spreads
    spread = np.sqrt(divide(squares + squares[reference], means.masses + means.masses[reference]))
    difference = means.difference(means.groups, reference)
    return Interval(*(divide(part, spread) for part in difference)), means.p(means.groups, reference)
