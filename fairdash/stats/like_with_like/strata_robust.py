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
from fairdash.stats.inference.significance import chance_level, draws_for, shuffle_p
from fairdash.stats.like_with_like.strata import (
    Stratified,
    breslow_day,
    common_odds_ratio,
    groups_to_count,
    pair_with_reference,
)

# The normal curve is trusted only where each side could expect this many independent people of either decision.
FEWEST_EXPECTED = 5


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
        self._spreads = self._null_spreads()
        scaled = self._weights * np.sqrt(self._spreads)
        self._null = cells.pooled.of_sums(self._sums(scaled, -scaled))
        self._error = np.sqrt(cells.robust.of_sums(self._sums(self._weights, -self._weights)).variances)
        own_only, other_only = (
            self._sums(self._weights, 0 * self._weights),
            self._sums(0 * self._weights, self._weights),
        )
        self._sizes = [divide(1, cells.pooled.of_sums(side).variances) for side in (own_only, other_only)]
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

    def _null_spreads(self) -> FloatArray:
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
        rate = (self._rate + self._other_rate) / 2
        return ~(np.minimum(*self._sizes) * np.minimum(rate, 1 - rate) >= FEWEST_EXPECTED)

    def _margin(self, alpha: float) -> FloatArray:
        return cautious_margin(*self._both_errors, alpha)

    def _difference(self, alpha: float) -> Interval:
        value, margin, (size, other_size) = self._rate - self._other_rate, self._margin(alpha), self._sizes
        normal = Interval(value, value - margin, value + margin)
        score = difference_interval(self._rate * size, size, self._other_rate * other_size, other_size, alpha)
        _, low, high = np.where(self._is_sparse() | (margin == 0), envelope(normal, score), normal).clip(-1, 1)
        return Interval(value, low, high)

    def compare(self) -> Stratified:
        _, n, _, m = self._tables
        value = self._rate - self._other_rate
        # The odds ratio's interval and Breslow and Day's test are stretched as much as the difference's is.
        unaware = np.sqrt(np.nansum(self._weights**2 * self._spreads * (divide(1, n) + divide(1, m)), axis=0))
        stretch = divide(self._margin(ALPHA), critical_z() * unaware)
        odds = common_odds_ratio(self._tables)
        with np.errstate(over="ignore"):
            factor = divide(odds.high, odds.value) ** stretch
        return Stratified(
            odds_ratio=Interval(odds.value, odds.value / factor, odds.value * factor),
            difference=self._difference(ALPHA),
            p=np.where(self._null.variances > 0, cautious_p(value, *self._both_errors), np.nan),
            homogeneity_p=breslow_day(self._tables, odds.value, np.maximum(stretch, 1) ** 2),
            standard_error=np.where(np.isnan(value), np.nan, self._error),
            other_rate=self._other_rate,
            is_sparse=self._is_sparse(),
            compared=self._compared,
        )

    def conditional_gap(self, min_group_size: int, seed: int) -> tuple[Gap, BoolArray]:
        counted = groups_to_count(self._compared, min_group_size)
        value, _, high = (float(part[counted].max()) for part in magnitude(self._difference(ALPHA)))
        low = float(magnitude(self._difference(ALPHA / counted.sum())).low[counted].max())
        drawn = self._null.draws(draws_for(len(counted)), np.random.default_rng(seed))
        widest = np.abs(drawn[:, counted]).max(axis=1)
        return Gap(value, low, high, shuffle_p(value, widest), min(chance_level(widest), 1.0)), counted


def widest_by_bonferroni(stratified: Stratified, min_group_size: int) -> tuple[Gap, BoolArray]:
    """The largest difference and the groups that it was taken over, where their covariance is not known."""
    counted = groups_to_count(stratified.compared, min_group_size)
    value, low, high = (part[counted] for part in stratified.difference)
    margin = np.maximum(high - value, value - low) * critical_z(ALPHA / len(value)) / critical_z()
    widest, _, highest = (float(part.max()) for part in magnitude(Interval(value, low, high)))
    lowest = float((np.abs(value) - margin).clip(0).max())
    p = min(float(stratified.p[counted].min()) * len(value), 1.0)
    return Gap(widest, lowest, highest, p, min(float(margin.max()), 1.0)), counted
