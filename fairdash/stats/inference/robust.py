"""Comparisons that allow for clusters and weights, and those of amounts.

A robust standard error is too small where a small group happens to vary little, and a pooled one where it happens
to hold a few extreme values. So every comparison is made both ways, and takes the larger p-value and the wider
interval.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from scipy import sparse, special

from fairdash.arrays import FloatArray, IntArray
from fairdash.stats.inference.counts import divide
from fairdash.stats.inference.estimates import Estimates, Groups
from fairdash.stats.inference.intervals import (
    ALPHA,
    Interval,
    clopper_pearson,
    critical_z,
    envelope,
    quotient,
    subtract,
    wilson,
)
from fairdash.stats.inference.significance import fisher_exact

# Perfectly matched sets would otherwise be worth infinitely many people.
_MOST_GAIN_FROM_MATCHING = 1e4
_NORMAL_FREEDOM = 1e12

StandardError = tuple[FloatArray | float, FloatArray | float]
"""With its degrees of freedom, which are infinite for the normal curve."""


@dataclass(frozen=True, eq=False)
class Covariance:
    """That of the groups' figures. It is sparse, as groups that share no cluster are independent."""

    matrix: sparse.csr_array

    @property
    def variances(self) -> FloatArray:
        return np.maximum(self.matrix.diagonal(), 0)

    def between(self, first: Groups, second: Groups) -> FloatArray:
        rows, columns = np.broadcast_arrays(first, second)
        if not rows.size:
            return np.zeros(rows.shape)
        return np.asarray(self.matrix[rows.flatten(), columns.flatten()]).reshape(rows.shape)

    def of_difference(self, first: Groups, second: Groups) -> FloatArray:
        variances = self.variances
        return np.maximum(variances[first] + variances[second] - 2 * self.between(first, second), 0)

    def correlation(self, first: Groups, second: Groups) -> FloatArray:
        spreads = np.sqrt(self.variances)
        return np.nan_to_num(divide(self.between(first, second), spreads[first] * spreads[second])).clip(-1, 1)

    def of_sums(self, weights: sparse.csr_array) -> Covariance:
        """The covariance of weighted sums of the figures, one for each row of `weights`."""
        return Covariance(sparse.csr_array(weights @ self.matrix @ weights.T))

    def with_rests(self, masses: FloatArray) -> Covariance:
        own, with_all, others = self.variances, self.matrix @ masses, masses.sum() - masses
        shared = np.nan_to_num(divide(with_all - masses * own, others))
        rest = np.nan_to_num(divide(masses @ with_all - 2 * masses * with_all + masses**2 * own, others**2))
        diagonals, groups = [np.append(own, rest), shared, shared], len(masses)
        return Covariance(sparse.csr_array(sparse.diags_array(diagonals, offsets=[0, groups, -groups])))

    def draws(self, count: int, rng: np.random.Generator) -> FloatArray:
        normal = rng.standard_normal((count, self.matrix.shape[0]))
        if self.matrix.count_nonzero() <= np.count_nonzero(self.variances):
            return normal * np.sqrt(self.variances)
        variances, directions = np.linalg.eigh(self.matrix.toarray())
        # The symmetric root does not depend on which signs the directions were given.
        return normal @ (directions * np.sqrt(np.maximum(variances, 0))) @ directions.T


@dataclass(eq=False, kw_only=True)
class RobustEstimates(Estimates):
    values: FloatArray
    sizes: IntArray
    hits: IntArray
    masses: FloatArray
    spreads: FloatArray
    """The variance of one person's value, within each group."""
    robust: Covariance
    """From each cluster's own departures from its groups' figures."""
    pooled: Covariance
    """What it would be if every value had variance 1, with one correlation within all clusters."""
    clusters: FloatArray
    """How many independent clusters, or people, each group has."""
    all_clusters: float
    is_rate: bool
    is_estimated: bool = False
    """Whether the groups are. A rate is then unsure even at 0 or 1, as it rests on other groups' people too."""
    overshoots: FloatArray | None = None
    """For estimated groups as first given, how far each mean lay beyond every value before it was put back."""
    _margins: dict[tuple[float, bool], tuple[Interval, Interval]] = field(default_factory=dict, repr=False, init=False)

    @property
    def effective_sizes(self) -> FloatArray:
        """How many independent, equally weighted people would tell as much."""
        return divide(1, self.pooled.variances)

    def _both_intervals(self, alpha: float, far_tail: bool) -> tuple[Interval, Interval]:
        """Each group's interval by the robust variance, then by the pooled one."""
        if (alpha, far_tail) not in self._margins:
            critical = special.stdtrit(np.maximum(self.clusters - 1, 1), 1 - alpha / 2)
            margin = critical * np.sqrt(self.robust.variances)
            if self.is_rate:
                method = clopper_pearson if far_tail else wilson
                seen = divide(self.values * (1 - self.values), self.robust.variances)
                # Korn and Graubard's allowance for few clusters.
                seen *= (critical_z(alpha) / critical) ** 2
                sizes = (np.where(seen > 0, seen, self.effective_sizes), self.effective_sizes)
                robust, pooled = (method(self.values * size, size, alpha)._replace(value=self.values) for size in sizes)
                if self.is_estimated:
                    robust = Interval(self.values, (self.values - margin).clip(0), (self.values + margin).clip(0, 1))
            else:
                margin = np.where(self.clusters >= 2, margin, np.nan)
                robust = pooled = Interval(self.values, self.values - margin, self.values + margin)
            self._margins[alpha, far_tail] = robust, pooled
        return self._margins[alpha, far_tail]

    def interval(self, alpha: float = ALPHA, *, far_tail: bool = False) -> Interval:
        return envelope(*self._both_intervals(alpha, far_tail))

    def difference(self, first: Groups, second: Groups, alpha: float = ALPHA, *, far_tail: bool = False) -> Interval:
        if self.is_rate:
            robust, pooled = self._both_intervals(alpha, far_tail)
            return envelope(
                subtract(robust.take(first), robust.take(second), self.robust.correlation(first, second)),
                subtract(pooled.take(first), pooled.take(second), self.pooled.correlation(first, second)),
            )
        value = self.values[first] - self.values[second]
        margin = cautious_margin(self._robust_error(first, second), self._pooled_error(first, second), alpha)
        return Interval(value, value - margin, value + margin)

    def ratio(self, first: Groups, second: Groups, alpha: float = ALPHA) -> Interval:
        robust, pooled = self._both_intervals(alpha, far_tail=False)
        found = quotient(robust.take(first), robust.take(second), self.robust.correlation(first, second))
        if not self.is_rate:
            return found
        return envelope(
            found, quotient(pooled.take(first), pooled.take(second), self.pooled.correlation(first, second))
        )

    def standard_error(self, first: Groups, second: Groups) -> FloatArray:
        is_defined = self.is_defined[first] & self.is_defined[second]
        return np.where(is_defined, np.sqrt(self.robust.of_difference(first, second)), np.nan)

    def _robust_error(self, first: Groups, second: Groups) -> tuple[FloatArray, FloatArray]:
        """The standard error, with Welch's degrees of freedom."""
        variances, freedom = self.robust.variances, np.maximum(self.clusters - 1, 1)
        satterthwaite = variances**2 / freedom
        welch = divide((variances[first] + variances[second]) ** 2, satterthwaite[first] + satterthwaite[second])
        error = self.standard_error(first, second)
        if not self.is_rate:
            error = np.where(np.minimum(self.clusters[first], self.clusters[second]) >= 2, error, np.nan)
        return error, np.fmin(welch, max(self.all_clusters - 1, 1))

    def _pooled_error(self, first: Groups, second: Groups) -> tuple[FloatArray, FloatArray]:
        size, other_size = self.effective_sizes[first], self.effective_sizes[second]
        freedom = np.maximum(size + other_size - 2, 1)
        if self.is_rate:
            rate = (size * self.values[first] + other_size * self.values[second]) / (size + other_size)
            spread = np.maximum(rate * (1 - rate), 0)
        else:
            spread = (size * self.spreads[first] + other_size * self.spreads[second]) / freedom
        return np.sqrt(spread * self.pooled.of_difference(first, second)), freedom

    def z(self, first: Groups, second: Groups) -> FloatArray:
        error = np.maximum(self.standard_error(first, second), self._pooled_error(first, second)[0])
        return divide(self.values[first] - self.values[second], error)

    def p(self, first: Groups, second: Groups) -> FloatArray:
        gap = self.values[first] - self.values[second]
        if self.is_rate:
            return np.maximum(t_test(gap, *self._robust_error(first, second)), self._fisher(first, second))
        return cautious_p(gap, self._robust_error(first, second), self._pooled_error(first, second))

    def _fisher(self, first: Groups, second: Groups) -> FloatArray:
        """Fisher's test on as many independent people as would give the difference its pooled variance."""
        variances = self.pooled.variances
        apart = variances[first] + variances[second]
        gain = divide(apart, np.maximum(self.pooled.of_difference(first, second), apart / _MOST_GAIN_FROM_MATCHING))
        table = []
        for side in (first, second):
            size = np.where(self.is_defined[side], np.maximum(np.round(gain * self.effective_sizes[side]), 1), 0)
            table += [np.round(np.nan_to_num(size * self.values[side])), np.nan_to_num(size)]
        return fisher_exact(*table)

    def null_draws(self, draws: int, rng: np.random.Generator) -> FloatArray:
        masses = np.where(self.is_defined, self.masses, 0)
        mean = np.average(np.nan_to_num(self.values), weights=masses)
        spread = mean * (1 - mean) if self.is_rate else np.average(np.nan_to_num(self.spreads), weights=masses)
        drawn = mean + np.sqrt(max(float(spread), 0.0)) * self.pooled.draws(draws, rng)
        return np.where(self.is_defined, drawn.clip(0, 1) if self.is_rate else drawn, np.nan)

    def merged(self, codes: IntArray, count: int) -> Self:
        members = np.flatnonzero((codes >= 0) & self.is_defined)
        into = codes[members]

        def total(parts: FloatArray | IntArray) -> FloatArray:
            return np.bincount(into, parts[members], count).astype(float)

        masses = total(self.masses)
        shares = sparse.csr_array((self.masses[members] / masses[into], (into, members)), shape=(count, len(self)))
        values = divide(total(self.masses * self.values), masses)
        squares = divide(total(self.masses * (self.spreads + self.values**2)), masses)
        return replace(
            self,
            values=values,
            sizes=total(self.sizes).astype(np.int64),
            hits=total(self.hits).astype(np.int64),
            masses=masses,
            spreads=np.maximum(squares - values**2, 0),
            robust=self.robust.of_sums(shares),
            pooled=self.pooled.of_sums(shares),
            clusters=np.minimum(total(self.clusters), self.all_clusters),
        )

    def with_rests(self) -> Self:
        def and_rest(parts: FloatArray | IntArray) -> FloatArray:
            known = np.where(self.is_defined, parts, 0)
            return np.append(parts, known.sum() - known)

        masses, known_masses = and_rest(self.masses), np.where(self.is_defined, self.masses, 0)
        values = divide(and_rest(self.masses * self.values), masses)
        squares = divide(and_rest(self.masses * (self.spreads + self.values**2)), masses)
        return replace(
            self,
            values=values.clip(0, 1) if self.is_rate else values,
            sizes=and_rest(self.sizes).astype(np.int64),
            hits=and_rest(self.hits).astype(np.int64),
            masses=masses,
            spreads=np.maximum(squares - values**2, 0),
            robust=self.robust.with_rests(known_masses),
            pooled=self.pooled.with_rests(known_masses),
            clusters=np.minimum(and_rest(self.clusters), self.all_clusters),
        )

    def flipped(self) -> Self:
        return replace(self, values=1 - self.values, hits=self.sizes - self.hits)


def end_to_end(parts: Sequence[RobustEstimates]) -> RobustEstimates:
    """The groups of each part in turn. No two parts may be compared, as their covariance is not kept."""
    arrays = ("values", "sizes", "hits", "masses", "spreads", "clusters")
    joined: dict[str, Any] = {name: np.concatenate([getattr(part, name) for part in parts]) for name in arrays}
    for name in ("robust", "pooled"):
        joined[name] = Covariance(sparse.csr_array(sparse.block_diag([getattr(part, name).matrix for part in parts])))
    return replace(parts[0], all_clusters=max(part.all_clusters for part in parts), **joined)


def cautious_margin(robust: StandardError, pooled: StandardError, alpha: float = ALPHA) -> FloatArray:
    """Half the width of the wider interval."""
    margins = (special.stdtrit(np.minimum(df, _NORMAL_FREEDOM), 1 - alpha / 2) * se for se, df in (robust, pooled))
    return np.maximum(*margins)


def cautious_p(gap: FloatArray | float, robust: StandardError, pooled: StandardError) -> FloatArray:
    return np.maximum(t_test(gap, *robust), t_test(gap, *pooled))


def t_test(gap: FloatArray | float, error: FloatArray | float, freedom: FloatArray | float) -> FloatArray:
    """The two-sided p-value. Where nothing varies, any gap at all is certain and the lack of one says nothing."""
    p = 2 * special.stdtr(np.minimum(freedom, _NORMAL_FREEDOM), -np.abs(divide(gap, error)))
    return np.where(error == 0, np.where(gap == 0, 1.0, 0.0), p)
