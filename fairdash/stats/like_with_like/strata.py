"""Like with like: each group against the reference within strata, pooled by Mantel and Haenszel's weights.

Tallies here have a row for each stratum and a column for each group.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import special

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.errors import UndefinedError
from fairdash.stats.gaps.parity import Gap
from fairdash.stats.inference.counts import Tally, count_people, divide
from fairdash.stats.inference.intervals import ALPHA, Interval, critical_z, difference_interval, magnitude
from fairdash.stats.inference.significance import chance_level, draws_for, shuffle_p, two_sided_p

NO_SHARED_STRATUM = "This group shares no stratum with the reference group."


@dataclass(frozen=True)
class Stratified:
    """One figure for each group, against the reference. NaN where it is undefined, as for the reference itself."""

    odds_ratio: Interval
    difference: Interval
    p: FloatArray
    """From the Cochran-Mantel-Haenszel test that the group makes no difference in any stratum."""
    homogeneity_p: FloatArray
    """From the Breslow-Day test that the odds ratio is the same in every stratum."""
    standard_error: FloatArray
    other_rate: FloatArray
    """The reference group's rate, with the strata weighted as they are in the difference."""
    is_sparse: BoolArray
    """Whether there are too few people for the tests' large-sample p-values, by Mantel and Fleiss's criterion."""
    compared: IntArray
    """The group's people who share a stratum with someone of the reference group."""


class Tables(NamedTuple):
    """Two-by-two tables: x of n in the group and y of m in the reference. All zero where either side is empty."""

    x: FloatArray
    n: FloatArray
    y: FloatArray
    m: FloatArray

    def per_person(self, amount: FloatArray) -> FloatArray:
        return amount / np.where(self.n + self.m > 0, self.n + self.m, 1)

    def weights(self) -> FloatArray:
        return self.per_person(self.n * self.m)

    def expected(self) -> FloatArray:
        """What x would be if group made no difference."""
        return self.per_person(self.n * (self.x + self.y))

    def averaged_rates(self) -> tuple[FloatArray, FloatArray]:
        """The group's rate and the reference's, each averaged over strata by the same weights."""
        total = self.weights().sum(axis=0)
        rate, other_rate = (
            divide(self.per_person(part).sum(axis=0), total) for part in (self.x * self.m, self.y * self.n)
        )
        return rate.clip(0, 1), other_rate.clip(0, 1)


def tally_by_stratum(
    groups: IntArray, group_count: int, strata: IntArray, stratum_count: int, hit: IntArray, weights: IntArray | None
) -> Tally:
    """Count the people whose group, stratum and `hit` are all known, that is, not -1."""
    cells = np.where((groups < 0) | (strata < 0), -1, strata.astype(np.intp) * group_count + groups)
    tally = count_people(cells, stratum_count * group_count, hit, weights=weights).tally("positive_rate")
    return Tally(*(counts.reshape(stratum_count, group_count) for counts in tally))


def compare_within_strata(tally: Tally, reference: int) -> Stratified:
    tables = pair_with_reference(tally, reference)
    x, n, y, m = tables
    expected = tables.expected()
    variance = tables.per_person(expected * m * (n + m - x - y)) / np.maximum(n + m - 1, 1)
    odds_ratio = common_odds_ratio(tables)
    return Stratified(
        odds_ratio,
        _difference(tables, ALPHA),
        p=two_sided_p(divide((x - expected).sum(axis=0), np.sqrt(variance.sum(axis=0)))),
        homogeneity_p=breslow_day(tables, odds_ratio.value),
        standard_error=np.sqrt(np.maximum(_sato_variance(tables), 0)),
        other_rate=tables.averaged_rates()[1],
        is_sparse=_is_sparse(tables),
        compared=n.sum(axis=0).astype(np.int64),
    )


def conditional_gap(tally: Tally, reference: int, min_group_size: int, seed: int) -> tuple[Gap, BoolArray]:
    """The largest like-with-like difference from the reference, and the groups that it was taken over."""
    tables = pair_with_reference(tally, reference)
    counted = groups_to_count(tables.n.sum(axis=0), min_group_size)
    shuffled = _shuffled_differences(tally, Tables(*(part[:, counted] for part in tables)), seed)
    return largest_difference(partial(_difference, tables), counted, shuffled), counted


def largest_difference(difference: Callable[[float], Interval], counted: BoolArray, null_draws: FloatArray) -> Gap:
    """The counted groups' largest difference, either way. Its lower limit is Bonferroni's, as it was picked from many.

    `difference` gives every group's interval at a level. `null_draws` has a column for each counted group.
    """
    sizes = magnitude(difference(ALPHA))
    value, high = float(sizes.value[counted].max()), float(sizes.high[counted].max())
    low = float(magnitude(difference(ALPHA / counted.sum())).low[counted].max())
    by_chance = np.abs(null_draws).max(axis=1)
    return Gap(value, low, high, shuffle_p(value, by_chance), min(chance_level(by_chance), 1.0))


def groups_to_count(compared: FloatArray | IntArray, min_group_size: int) -> BoolArray:
    large = compared >= max(min_group_size, 1)
    counted = large if large.any() else compared > 0
    if not counted.any():
        raise UndefinedError(
            "No stratum holds both the reference group and another, so like cannot be set beside like."
        )
    return counted


def pair_with_reference(tally: Tally, reference: int) -> Tables:
    other = tally.take(np.array([reference]))
    paired = (tally.sizes > 0) & (other.sizes > 0)
    paired[:, reference] = False
    return Tables(*(np.where(paired, counts, 0.0) for counts in (*tally, *other)))


def _is_sparse(tables: Tables) -> BoolArray:
    x, n, y, m = tables
    expected = tables.expected().sum(axis=0)
    fewest, most = np.maximum(x + y - m, 0).sum(axis=0), np.minimum(n, x + y).sum(axis=0)
    return np.minimum(expected - fewest, most - expected) < 5 - 1e-9


def common_odds_ratio(tables: Tables) -> Interval:
    """With the interval of Robins, Breslow and Greenland, which also holds for many small strata.

    Their R, S and P are `for_group`, `for_reference` and `agreeing`.
    """
    x, n, y, m = tables
    for_group, for_reference = tables.per_person(x * (m - y)), tables.per_person((n - x) * y)
    agreeing = tables.per_person(x + m - y)
    above, below = for_group.sum(axis=0), for_reference.sum(axis=0)
    variance = (
        divide((agreeing * for_group).sum(axis=0), above**2)
        + divide((agreeing * for_reference + (1 - agreeing) * for_group).sum(axis=0), above * below)
        + divide(((1 - agreeing) * for_reference).sum(axis=0), below**2)
    ) / 2
    value, factor = divide(above, below), np.exp(critical_z() * np.sqrt(variance))
    return Interval(value, value / factor, value * factor)


def _sato_variance(tables: Tables) -> FloatArray:
    x, n, y, m = tables
    slope = tables.per_person(tables.per_person(n**2 * y - m**2 * x + n * m * (m - n) / 2)).sum(axis=0)
    discordant = tables.per_person(x * (m - y) + y * (n - x)).sum(axis=0) / 2
    return divide(np.subtract(*tables.averaged_rates()) * slope + discordant, tables.weights().sum(axis=0) ** 2)


def _difference(tables: Tables, alpha: float) -> Interval:
    """With Sato's interval, or where that would be too short, Newcombe's for samples of the same precision."""
    x, n, y, m = tables
    weights = tables.weights()
    total = weights.sum(axis=0)
    rate, other_rate = tables.averaged_rates()
    value = rate - other_rate
    margin = critical_z(alpha) * np.sqrt(np.maximum(_sato_variance(tables), 0))
    size, other_size = (divide(total**2, (weights**2 / np.maximum(side, 1)).sum(axis=0)) for side in (n, m))
    score = difference_interval(rate * size, size, other_rate * other_size, other_size, alpha)
    fewest_of_a_kind = np.min([part.sum(axis=0) for part in (x, n - x, y, m - y)], axis=0)
    use_score = _is_sparse(tables) | (fewest_of_a_kind < 10)
    low, high = np.where(use_score, [score.low, score.high], [value - margin, value + margin]).clip(-1, 1)
    return Interval(value, low, high)


def breslow_day(tables: Tables, odds_ratio: FloatArray, design_effect: FloatArray | float = 1.0) -> FloatArray:
    x, n, y, m = tables
    hits, odds = x + y, np.where(odds_ratio > 0, odds_ratio, np.nan)
    # A stratum in which everyone had the same decision fits any odds ratio, and adds no degree of freedom.
    informative = (hits > 0) & (hits < n + m)
    linear = odds * (n + hits) + m - hits
    root = np.sqrt(np.maximum(linear**2 + 4 * (1 - odds) * odds * n * hits, 0))
    fitted = divide(2 * odds * n * hits, linear + root)
    precision = sum(divide(1, cell) for cell in (fitted, n - fitted, hits - fitted, m - hits + fitted))
    statistic = np.where(informative, (x - fitted) ** 2 * precision, 0).sum(axis=0) / design_effect
    freedom = informative.sum(axis=0) - 1
    return np.where(freedom > 0, special.chdtrc(np.maximum(freedom, 1), np.maximum(statistic, 0)), np.nan)


def _shuffled_differences(tally: Tally, tables: Tables, seed: int) -> FloatArray:
    """Normal draws with the covariance that the differences have when labels are shuffled within each stratum."""
    people = tally.sizes.sum(axis=1, keepdims=True)
    hits = tally.hits.sum(axis=1, keepdims=True).astype(float)
    person_variance = hits * (people - hits) / np.maximum(people * (people - 1.0), 1)
    weights = tables.weights()
    weights /= weights.sum(axis=0)
    own = (person_variance * weights**2 / np.maximum(tables.n, 1)).sum(axis=0)
    through_reference = weights * np.sqrt(person_variance / np.maximum(tables.m, 1))
    covariance = through_reference.T @ through_reference + np.diag(own + 1e-30)
    order = np.argsort(covariance.diagonal())
    normal = np.random.default_rng(seed).standard_normal((draws_for(len(order)), len(order)))
    return normal @ np.linalg.cholesky(covariance[np.ix_(order, order)]).T
