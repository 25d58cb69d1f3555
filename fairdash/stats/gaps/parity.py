"""Gaps between groups' rates, in five forms, each with its interval, p-value and chance level."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import numpy as np

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.errors import UndefinedError
from fairdash.stats.inference.counts import Rate, Tally
from fairdash.stats.inference.estimates import Estimates, ExactRates
from fairdash.stats.inference.intervals import ALPHA, critical_z, magnitude
from fairdash.stats.inference.significance import chance_level, draws_for, quantile, shuffle_p

Form = Literal["binarised", "max_vs_overall", "mean_vs_overall", "max_pairwise", "mean_pairwise"]
FORMS: tuple[Form, ...] = get_args(Form)

Measure = Literal[
    "demographic_parity", "equal_opportunity", "predictive_equality", "predictive_parity", "equalised_odds"
]
RATES_OF: dict[Measure, tuple[Rate, ...]] = {
    "demographic_parity": ("positive_rate",),
    "equal_opportunity": ("true_positive_rate",),
    "predictive_equality": ("false_positive_rate",),
    "predictive_parity": ("precision",),
    "equalised_odds": ("true_positive_rate", "false_positive_rate"),
}
_GROUPS_IN_A_BLOCK = 32


@dataclass(frozen=True)
class Gap:
    """A gap between rates, from 0 to 1, with its 95% interval."""

    value: float
    low: float
    high: float
    p: float
    """The chance of a gap this large if group made no difference."""
    chance: float
    """The size that the gap stays within in 95% of shuffles of the group labels."""


class _RateGap(NamedTuple):
    value: float
    low: float
    high: float
    shuffled: FloatArray
    exact_p: float | None


def binarised_gap(rates: Sequence[Estimates | Tally], reference: int, seed: int) -> Gap:
    """The reference group against everyone else pooled; of several rates, the largest such gap."""
    return _largest([_binarised(each, reference, ALPHA / len(rates), seed) for each in _as_estimates(rates)])


def multi_valued_gaps(rates: Sequence[Estimates | Tally], min_group_size: int, seed: int) -> dict[Form, Gap]:
    """The four forms that keep groups apart; of several rates, the largest gap in each form."""
    draws = draws_for(len(rates[0].sizes))
    by_rate = [_multi_valued(each, min_group_size, ALPHA / len(rates), draws, seed) for each in _as_estimates(rates)]
    return {form: _largest([gaps[form] for gaps in by_rate]) for form in by_rate[0]}


def _as_estimates(rates: Sequence[Estimates | Tally]) -> list[Estimates]:
    return [ExactRates(each) if isinstance(each, Tally) else each for each in rates]


def _largest(gaps: list[_RateGap]) -> Gap:
    # Rates drawn from one seed are in step. Rolling them apart makes them independent, as their people are.
    shuffled = gaps[0].shuffled
    for turn, gap in enumerate(gaps[1:], 1):
        shuffled = np.maximum(shuffled, np.roll(gap.shuffled, len(shuffled) // 2 * turn))
    value = max(gap.value for gap in gaps)
    exact_p = gaps[0].exact_p if len(gaps) == 1 else None
    return Gap(
        value,
        low=min(value, max(gap.low for gap in gaps)),
        high=min(1.0, max(value, *(gap.high for gap in gaps))),
        p=shuffle_p(value, shuffled) if exact_p is None else exact_p,
        chance=chance_level(shuffled),
    )


def _binarised(rates: Estimates, reference: int, alpha: float, seed: int) -> _RateGap:
    pair = rates.merged((rates.groups != reference).astype(int), 2)
    if not pair.is_defined.all():
        side = "the other groups" if pair.is_defined[0] else "the reference group"
        raise UndefinedError(f"The rate is undefined for {side}, so there is no gap to measure.")
    drawn = pair.take(np.argsort(pair.sizes)).null_draws(draws_for(2), np.random.default_rng(seed))
    value, low, high = map(float, magnitude(pair.difference(0, 1, alpha)))
    return _RateGap(value, low, high, np.abs(drawn[:, 0] - drawn[:, 1]), float(pair.p(0, 1)))


def _multi_valued(rates: Estimates, min_group_size: int, alpha: float, draws: int, seed: int) -> dict[Form, _RateGap]:
    # Sorted by their counts, the groups give the same draws whatever their names.
    order = np.lexsort((rates.hits, rates.sizes))
    rates = rates.take(order[rates.is_defined[order]])
    if len(rates) < 2:
        raise UndefinedError("The rate is defined for fewer than two groups, so there is no gap to measure.")
    counted = rates.large_enough(min_group_size)
    if not counted.all():
        # Small groups matter only as part of the overall rate. Pooled, their own counts leave no trace in the draws.
        rates = rates.merged(np.where(counted, np.cumsum(counted) - 1, counted.sum()), int(counted.sum()) + 1)
        counted = np.append(counted[counted], False)
    shares = rates.masses / rates.masses.sum()
    rng = np.random.default_rng(seed)
    values = _forms(rates.values, shares, counted)
    shuffled = _forms(rates.null_draws(draws, rng), shares, counted)
    bounds: dict[Form, tuple[float, float]] = {
        "max_vs_overall": _bounds_vs_overall(rates, shares, counted, alpha),
        "max_pairwise": widest_gap_limits(rates.take(counted), alpha),
    }
    two_groups = len(rates) == 2
    if two_groups:
        # Every form is then a fixed multiple of the one difference.
        low, high = bounds["max_pairwise"]
        bounds["mean_vs_overall"] = (low / 2, high / 2)
    if counted.sum() == 2:
        bounds["mean_pairwise"] = bounds["max_pairwise"]
    if not two_groups:
        bounds = _bounds_of_means(rates, values, counted, alpha, rng.standard_normal((draws, len(shares)))) | bounds
    exact_p = float(rates.p(0, 1)) if two_groups else None
    return {form: _RateGap(float(values[form]), *bounds[form], shuffled[form], exact_p) for form in values}


def _forms(rates: FloatArray, shares: FloatArray, counted: BoolArray) -> dict[Form, FloatArray]:
    """The multi-valued forms of rates that have groups along their last axis."""
    # With the groups turned to the first axis, NumPy sums over a handful of them many times faster.
    ordered = np.ascontiguousarray(np.sort(rates if counted.all() else rates[..., counted], axis=-1).T)
    from_overall = np.abs(ordered - rates @ shares)
    groups = len(ordered)
    below = np.arange(1, groups)
    pairs_across_step = below * (groups - below)
    return {
        "max_vs_overall": from_overall.max(axis=0),
        "mean_vs_overall": from_overall.sum(axis=0) / groups,
        "max_pairwise": ordered[-1] - ordered[0],
        "mean_pairwise": pairs_across_step @ (ordered[1:] - ordered[:-1]) / (groups * (groups - 1) / 2),
    }


def _bounds_of_means(
    rates: Estimates, values: dict[Form, FloatArray], counted: BoolArray, alpha: float, normal: FloatArray
) -> dict[Form, tuple[float, float]]:
    rate, low, high = rates.interval(alpha)
    arms, shares, groups = np.maximum(high - rate, rate - low), rates.masses / rates.masses.sum(), int(counted.sum())
    # By the triangle inequality, noise can add no more to a form than the same form of the rates' errors.
    added = _forms(normal * (arms / critical_z(alpha)), shares, counted)
    # It can take away no more than the error of one weighted sum of the rates: the one with the true gaps' signs.
    # Not knowing those, we take the signs that make that sum the least certain.
    rank_weights = np.sort(np.abs(2 * np.arange(groups) - groups + 1)) / (groups * (groups - 1) / 2)
    taken_away: dict[Form, float] = {
        "mean_vs_overall": math.hypot(*(arms * (counted / groups + shares))),
        "mean_pairwise": math.hypot(*(np.sort(arms[counted]) * rank_weights)),
    }
    return {
        form: (max(float(values[form] - quantile(added[form], 1 - alpha)), 0.0), float(values[form]) + reach)
        for form, reach in taken_away.items()
    }


def _limits(
    rates: Estimates, first: int | IntArray, second: IntArray, comparisons: int, alpha: float
) -> tuple[FloatArray, FloatArray]:
    """The limits of absolute differences, of which the largest of several will be reported.

    The lower ones must all hold at once, since a maximum's lower limit fails when any comparison is overstated.
    Its upper limit fails only when that of the truly largest one does.
    """
    simultaneous = rates.difference(first, second, alpha / comparisons, far_tail=comparisons > 1)
    return magnitude(simultaneous).low, magnitude(rates.difference(first, second, alpha)).high


def _bounds_vs_overall(rates: Estimates, shares: FloatArray, counted: BoolArray, alpha: float) -> tuple[float, float]:
    # A group is part of the overall rate, so it is set against the rest: r_j − r = (1 − share_j)(r_j − r_rest).
    groups, scale = np.flatnonzero(counted), 1 - shares[counted]
    comparisons = 1 if len(shares) == 2 else len(scale)
    low, high = _limits(rates.with_rests(), groups, groups + len(rates), comparisons, alpha)
    return float((scale * low).max()), float((scale * high).max())


def widest_gap_limits(rates: Estimates, alpha: float = ALPHA) -> tuple[float, float]:
    """The interval of the largest difference between any two of the groups."""
    groups, pairs = rates.groups, len(rates) * (len(rates) - 1) // 2
    # Going a few groups at a time keeps memory in line with the number of groups, not of pairs.
    blocks = (groups[start : start + _GROUPS_IN_A_BLOCK] for start in range(1, len(rates), _GROUPS_IN_A_BLOCK))
    places = ((block, *np.nonzero(block[:, None] > groups)) for block in blocks)
    limits = (_limits(rates, block[first], second, pairs, alpha) for block, first, second in places)
    low, high = np.max([(low.max(), high.max()) for low, high in limits], axis=0)
    return float(low), float(high)
