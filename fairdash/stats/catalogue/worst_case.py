"""Measures decided by the extreme groups: the worst loss, differential fairness and min-max ratios.

A *confusion* table counts people by group, decision and outcome, with 1 for the favourable side of each.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from fairdash.arrays import FloatArray, IntArray
from fairdash.errors import UndefinedError
from fairdash.stats.gaps.parity import Gap
from fairdash.stats.inference.counts import Counts, Tally, divide
from fairdash.stats.inference.intervals import ALPHA, Interval, clopper_pearson, critical_z, subtract, wilson
from fairdash.stats.inference.significance import chance_level, draws_for, shuffle_p, shuffled_hits

SMOOTHING = 0.5
"""People added to each side of each group's decisions: a Dirichlet prior of concentration 1."""

_TINY = 1e-300


def confusion_of(counts: Counts, positive_is_favourable: bool) -> IntArray:
    labelled = counts.cells[:, 1:, 1:]
    return labelled if positive_is_favourable else labelled[:, ::-1, ::-1]


def error_tally(confusion: IntArray) -> Tally:
    return Tally(confusion[..., 0, 1] + confusion[..., 1, 0], confusion.sum(axis=(-2, -1)))


def benefit_tally(confusion: IntArray) -> Tally:
    """Favourable decisions over favourable outcomes. Unlike a rate's, its numerator can exceed its denominator."""
    return Tally(confusion[..., 1, :].sum(axis=-1), confusion[..., 1].sum(axis=-1))


def benefit_ratio(confusion: IntArray, alpha: float = ALPHA) -> Interval:
    """With Bonett and Price's interval for a ratio of two shares of the same people."""
    decided, deserving = benefit_tally(confusion)
    either = decided + confusion[..., 0, 1]
    paired = np.sqrt((error_tally(confusion).hits + 2.0) / (decided + 1) / (deserving + 1))
    apart = sum(np.sqrt(1 / (count + 1) - 1 / (either + 2)) for count in (decided, deserving))
    pull = divide((critical_z(alpha) * paired / apart) ** 2, either)

    def limits(count: IntArray) -> tuple[FloatArray, FloatArray]:
        share = divide(count, either)
        reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
        return np.where(count > 0, share + pull / 2 - reach, 0), share + pull / 2 + reach

    (low, high), (deserving_low, deserving_high) = limits(decided), limits(deserving)
    value = divide(decided, deserving)
    return Interval(value, np.minimum(divide(low, deserving_high), value), divide(high, deserving_low))


def worst_loss(errors: Tally, min_group_size: int, seed: int) -> Gap:
    """The highest of the groups' error rates."""
    errors, shuffled = _counted_and_shuffled(errors, min_group_size, seed)
    value, by_chance = float(errors.rates.max()), shuffled.rates.max(axis=-1)
    low, high = clopper_pearson(*errors, ALPHA / len(errors.sizes)).low.max(), wilson(*errors).high.max()
    return Gap(value, float(low), float(high), shuffle_p(value, by_chance), chance_level(by_chance))


def smoothed_epsilon(decisions: Tally, min_group_size: int, seed: int) -> Gap:
    """The largest log ratio of two groups' smoothed chances of either decision."""
    decisions, shuffled = _counted_and_shuffled(decisions, min_group_size, seed)

    def sides(tally: Tally) -> tuple[Tally, Tally]:
        return tally, Tally(tally.sizes - tally.hits, tally.sizes)

    def epsilon(tally: Tally) -> FloatArray:
        return np.max([np.ptp(np.log(_smoothed(side)), axis=-1) for side in sides(tally)], axis=0)

    value, by_chance = float(epsilon(decisions)), epsilon(shuffled)
    lows, highs = zip(*(_rate_spread(side) for side in sides(decisions)), strict=True)
    return Gap(value, min(value, max(lows)), max(value, *highs), shuffle_p(value, by_chance), chance_level(by_chance))


def lowest_over_highest_rate(tally: Tally, min_group_size: int, seed: int) -> Gap:
    """The min-max ratio of a rate. Its chance level is the ratio that 95% of shuffles stay above."""
    tally, shuffled = _counted_and_shuffled(tally, min_group_size, seed)
    return _min_max(tally.rates, shuffled.rates, _rate_spread(tally))


def lowest_over_highest_benefit(confusion: IntArray, min_group_size: int, seed: int) -> Gap:
    """The min-max ratio of the group benefit ratio."""
    cells = confusion.reshape(-1, 4)
    confusion = confusion[np.lexsort(cells.T)]
    counted = benefit_tally(confusion).large_enough(min_group_size)
    if counted.sum() < 2:
        raise UndefinedError("Fewer than two groups hold anyone with the favourable outcome.")
    confusion = confusion[counted]
    tally = benefit_tally(confusion)
    drawn = np.random.default_rng(seed).multinomial(
        confusion.sum(axis=(1, 2)), cells.sum(axis=0) / cells.sum(), (draws_for(len(confusion)), len(confusion))
    )
    by_chance = benefit_tally(drawn.reshape(*drawn.shape[:2], 2, 2))
    spread = _log_spread(_smoothed(tally), lambda alpha: benefit_ratio(confusion, alpha))
    return _min_max(tally.rates, by_chance.hits / np.maximum(by_chance.sizes, 1), spread)


def _counted_and_shuffled(tally: Tally, min_group_size: int, seed: int) -> tuple[Tally, Tally]:
    # Sorted by their counts, the groups give the same draws whatever their names.
    tally = tally.take(np.lexsort(tally))
    counted = tally.large_enough(min_group_size)
    if counted.sum() < 2:
        raise UndefinedError("The rate is defined for fewer than two groups, so there is nothing to compare.")
    sizes = tally.sizes[counted]
    with_the_rest = np.append(sizes, tally.sizes[~counted].sum())
    hits = shuffled_hits(int(tally.hits.sum()), with_the_rest, draws_for(len(sizes)), np.random.default_rng(seed))
    return tally.take(counted), Tally(hits[:, :-1], sizes)


def _smoothed(tally: Tally) -> FloatArray:
    return (tally.hits + SMOOTHING) / (tally.sizes + 2 * SMOOTHING)


def _min_max(values: FloatArray, by_chance: FloatArray, spread: tuple[float, float]) -> Gap:
    if not values.max():
        raise UndefinedError("The figure is zero in every group, so there is no ratio.")
    value = float(values.min() / values.max())
    negated = -np.nan_to_num(divide(by_chance.min(axis=-1), by_chance.max(axis=-1)), nan=1)
    low, high = min(value, math.exp(-spread[1])), max(value, math.exp(-spread[0]))
    return Gap(value, low, high, shuffle_p(-value, negated), abs(chance_level(negated)))


def _rate_spread(tally: Tally) -> tuple[float, float]:
    return _log_spread(_smoothed(tally), lambda alpha: (wilson if alpha == ALPHA else clopper_pearson)(*tally, alpha))


def _log_spread(centres: FloatArray, interval_at: Callable[[float], Interval]) -> tuple[float, float]:
    """Limits for log(largest / smallest). The lower one allows for every pair having been compared."""

    def logarithms(alpha: float) -> Interval:
        _, low, high = interval_at(alpha)
        return Interval(*np.log(np.maximum([np.clip(centres, low, high), low, high], _TINY)))

    groups = len(centres)
    wide, plain = logarithms(ALPHA / math.comb(groups, 2)), logarithms(ALPHA)
    low = high = 0.0
    for group in range(groups):
        others = np.arange(groups) != group
        low = max(low, subtract(Interval(*(part[group] for part in wide)), wide).low[others].max())
        high = max(high, subtract(Interval(*(part[group] for part in plain)), plain).high[others].max())
    return float(low), float(high) if high < -math.log(_TINY) / 2 else math.inf
