"""Like with like under clusters and weights: Mantel and Haenszel's difference, as a contrast of the cells' rates."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from fairdash.arrays import BoolArray, FloatArray
from fairdash.stats.gaps.parity import Gap
from fairdash.stats.inference.counts import Tally, divide
from fairdash.stats.inference.intervals import ALPHA, Interval, critical_z, difference_interval, envelope, magnitude
from fairdash.stats.inference.robust import RobustEstimates, cautious_margin, cautious_p
from fairdash.stats.inference.significance import draws_for
from fairdash.stats.like_with_like.strata import (
    Stratified,
    breslow_day,
    common_odds_ratio,
    groups_to_count,
    largest_difference,
    pair_with_reference,
)

# The normal curve is trusted only where each side could expect this many independent people of either decision.
_FEWEST_EXPECTED = 5


def expects_too_few(effective_size: FloatArray, rate: FloatArray) -> BoolArray:
    """True also where either is undefined."""
    return ~(effective_size * np.minimum(rate, 1 - rate) >= _FEWEST_EXPECTED)


class RobustStrata:
    """`cells` runs through every group of the first stratum, then of the second, and so on."""

    def __init__(self, cells: RobustEstimates, group_count: int, reference: int) -> None:
        shape = (len(cells) // group_count, group_count)
        masses: NDArray = cells.masses.reshape(shape)
        self._cells, self._own = cells, cells.groups.reshape(shape)
        self._other = np.broadcast_to(self._own[:, [reference]], shape)
        self._tables = pair_with_reference(
            Tally(np.nan_to_num(cells.values).reshape(shape) * masses, masses), reference
        )
        self._is_paired = self._tables.n > 0
        self._weights = np.nan_to_num(divide(self._tables.weights(), self._tables.weights().sum(axis=0)))
        self._rate, self._other_rate = self._tables.averaged_rates()
        self._person_variances = self._null_variances()
        scaled = self._weights * np.sqrt(self._person_variances)
        self._null = cells.pooled.of_sums(self._sums(scaled, -scaled))
        self._error = np.sqrt(cells.robust.of_sums(self._sums(self._weights, -self._weights)).variances)
        zeros = np.zeros(shape)
        own_rate, other_rate = self._sums(self._weights, zeros), self._sums(zeros, self._weights)
        self._effective_sizes = [divide(1, cells.pooled.of_sums(rate).variances) for rate in (own_rate, other_rate)]
        in_group = (cells.clusters[self._own] * self._is_paired).sum(axis=0)
        freedom = np.maximum(np.minimum(in_group, cells.all_clusters) - 1, 1)
        self._both_errors = (self._error, freedom), (np.sqrt(self._null.variances), np.inf)
        self._compared = (cells.sizes[self._own] * self._is_paired).sum(axis=0)

    def _sums(self, own: FloatArray, other: FloatArray) -> sparse.csr_array:
        """For each group, a weighted sum of its own cells and the reference's."""
        paired = self._is_paired
        groups = np.tile(np.nonzero(paired)[1], 2)
        cells = np.append(self._own[paired], self._other[paired])
        shape = (paired.shape[1], len(self._cells))
        return sparse.csr_array((np.append(own[paired], other[paired]), (groups, cells)), shape=shape)

    def _null_variances(self) -> FloatArray:
        """One person's variance in each table if group made no difference, corrected for the table's small size."""
        x, n, y, _ = self._tables
        rate, share, pooled = self._tables.per_person(x + y), self._tables.per_person(n), self._cells.pooled
        of_mean = (
            share**2 * pooled.variances[self._own]
            + (1 - share) ** 2 * pooled.variances[self._other]
            + 2 * share * (1 - share) * pooled.between(self._own, self._other)
        )
        return np.nan_to_num(divide(rate * (1 - rate), np.where(of_mean < 1 - 1e-9, 1 - of_mean, 0))).clip(0)

    def _is_sparse(self) -> BoolArray:
        return expects_too_few(np.minimum(*self._effective_sizes), (self._rate + self._other_rate) / 2)

    def _difference(self, alpha: float) -> Interval:
        value, margin = self._rate - self._other_rate, cautious_margin(*self._both_errors, alpha)
        size, other_size = self._effective_sizes
        normal = Interval(value, value - margin, value + margin)
        score = difference_interval(self._rate * size, size, self._other_rate * other_size, other_size, alpha)
        _, low, high = np.where(self._is_sparse() | (margin == 0), envelope(normal, score), normal).clip(-1, 1)
        return Interval(value, low, high)

    def compare(self) -> Stratified:
        _, n, _, m = self._tables
        value = self._rate - self._other_rate
        # The odds ratio's interval and Breslow and Day's test are widened by the difference's own design factor.
        if_simple = np.nansum(self._weights**2 * self._person_variances * (divide(1, n) + divide(1, m)), axis=0)
        design_factor = divide(cautious_margin(*self._both_errors), critical_z() * np.sqrt(if_simple))
        odds = common_odds_ratio(self._tables)
        with np.errstate(over="ignore"):
            factor = divide(odds.high, odds.value) ** design_factor
        return Stratified(
            odds_ratio=Interval(odds.value, odds.value / factor, odds.value * factor),
            difference=self._difference(ALPHA),
            p=np.where(self._null.variances > 0, cautious_p(value, *self._both_errors), np.nan),
            homogeneity_p=breslow_day(self._tables, odds.value, np.maximum(design_factor, 1) ** 2),
            standard_error=np.where(np.isnan(value), np.nan, self._error),
            other_rate=self._other_rate,
            is_sparse=self._is_sparse(),
            compared=self._compared,
        )

    def conditional_gap(self, min_group_size: int, seed: int) -> tuple[Gap, BoolArray]:
        counted = groups_to_count(self._compared, min_group_size)
        drawn = self._null.draws(draws_for(len(counted)), np.random.default_rng(seed))
        return largest_difference(self._difference, counted, drawn[:, counted]), counted


def widest_by_bonferroni(stratified: Stratified, min_group_size: int) -> tuple[Gap, BoolArray]:
    """The largest difference and the groups that it was taken over, where their covariance is not known."""
    counted = groups_to_count(stratified.compared, min_group_size)
    value, low, high = (part[counted] for part in stratified.difference)
    margin = np.maximum(high - value, value - low) * critical_z(ALPHA / len(value)) / critical_z()
    widest, _, highest = (float(part.max()) for part in magnitude(Interval(value, low, high)))
    lowest = float((np.abs(value) - margin).clip(0).max())
    p = min(float(stratified.p[counted].min()) * len(value), 1.0)
    return Gap(widest, lowest, highest, p, min(float(margin.max()), 1.0)), counted
