"""The one way from people's values to their groups' figures, whatever the rows stand for."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from fairdash.arrays import FloatArray, IntArray
from fairdash.data.estimated.membership import Membership
from fairdash.data.roles.design import Design
from fairdash.stats.inference.counts import count_people, divide
from fairdash.stats.inference.estimated_groups import without_unknowable
from fairdash.stats.inference.estimates import Estimates, ExactRates
from fairdash.stats.inference.robust import Covariance, RobustEstimates


def estimate_rates(
    hit: IntArray, groups: IntArray, group_count: int, design: Design, membership: Membership | None = None
) -> Estimates:
    """Each group's share of 1s. -1 marks a row that has no value, or no known group.

    >>> design = Design(weights=np.array([3, 1, 1, 1]))
    >>> rates = estimate_rates(np.array([1, 0, 1, 1]), np.array([0, 0, 1, 1]), 2, design)
    >>> rates.values.tolist(), rates.sizes.tolist()
    ([0.75, 1.0], [2, 2])
    """
    if design.is_simple and membership is None:
        return ExactRates(count_people(groups, group_count, hit, weights=design.counts).tally("positive_rate"))
    return estimate_means(np.where(hit < 0, np.nan, hit), groups, group_count, design, membership, is_rate=True)


def estimate_means(
    values: FloatArray,
    groups: IntArray,
    group_count: int,
    design: Design,
    membership: Membership | None = None,
    *,
    is_rate: bool = False,
    centres: FloatArray | None = None,
) -> RobustEstimates:
    """Each group's mean, leaving out rows whose value is NaN or whose group is -1.

    With `membership`, the groups are estimated, and a mean that falls beyond every value is put at that boundary.
    `centres` gives each group's mean if group made no difference, where that is not simply everyone's mean.
    """
    used = (groups >= 0) & np.isfinite(values)
    rows = _Rows.of(values, design) if used.all() else _Rows.of(values[used], design.take(used))
    if membership is not None:
        return _regressed(rows, membership if used.all() else membership[used], is_rate)
    return _averaged(rows, groups[used].astype(np.intp), group_count, is_rate, centres)


@dataclass(frozen=True, eq=False)
class _Rows:
    values: FloatArray
    counts: FloatArray
    weights: FloatArray
    clusters: IntArray | None
    """Numbered from 0, with no gaps."""

    @classmethod
    def of(cls, values: FloatArray, design: Design) -> _Rows:
        clusters = design.clusters
        if clusters is not None:
            clusters = (np.cumsum(np.bincount(clusters) > 0) - 1)[clusters]
        ones = np.ones(len(values))
        counts = ones if design.counts is None else design.counts.astype(float)
        return cls(
            values.astype(float, copy=False), counts, ones if design.weights is None else design.weights, clusters
        )

    @cached_property
    def masses(self) -> FloatArray:
        return self.counts * self.weights

    @property
    def independent(self) -> float:
        """How many clusters there are or, with none, people."""
        return float(self.counts.sum() if self.clusters is None else self.clusters.max(initial=-1) + 1)

    def correlation(self, centres: FloatArray | None = None) -> float:
        """Between two values of one cluster. It is never taken to be negative, which would narrow intervals."""
        if self.clusters is None or not len(self.values):
            return 0.0
        errors = self.values - (np.average(self.values, weights=self.counts) if centres is None else centres)
        sums, squares, sizes = (np.bincount(self.clusters, self.counts * errors**power) for power in (1, 2, 0))
        # Each cluster counts by its size, and not by its number of pairs, so that one large one cannot decide.
        shared = sizes > 1
        products = ((sums**2 - squares)[shared] / (sizes[shared] - 1)).sum()
        spread = squares[shared].sum()
        return float(np.clip(products / spread, 0, 1)) if spread > 0 else float(shared.any())


def _averaged(
    rows: _Rows, groups: IntArray, group_count: int, is_rate: bool, centres: FloatArray | None
) -> RobustEstimates:
    def by_group(amounts: FloatArray) -> FloatArray:
        return np.bincount(groups, amounts, group_count).astype(float)

    masses, sizes = by_group(rows.masses), by_group(rows.counts)
    # Measured from one of them, values that are all alike have exactly that mean, and no spread.
    origin = 0.0 if is_rate or not len(groups) else rows.values[0]
    means = origin + divide(by_group(rows.masses * (rows.values - origin)), masses)
    errors, shares = rows.values - means[groups], rows.weights / masses[groups]
    apart = sparse.diags_array(by_group(rows.counts * shares**2))
    if rows.clusters is None:
        clusters, pooled = sizes, apart
        robust = sparse.diags_array(by_group(rows.counts * (shares * errors) ** 2))
    else:
        shape = (int(rows.independent), group_count)
        loads, scores = (
            sparse.csr_array((rows.counts * amounts, (rows.clusters, groups)), shape=shape)
            for amounts in (shares, shares * errors)
        )
        clusters = np.bincount(loads.indices, minlength=group_count).astype(float)
        correlation = rows.correlation(None if centres is None else centres[groups])
        robust, pooled = scores.T @ scores, (1 - correlation) * apart + correlation * (loads.T @ loads)
    unbiased = sparse.csr_array(sparse.diags_array(np.sqrt(clusters / np.maximum(clusters - 1, 1))))
    return RobustEstimates(
        values=means.clip(0, 1) if is_rate else means,
        sizes=sizes.astype(np.int64),
        hits=by_group(rows.counts * (rows.values == 1)).astype(np.int64),
        masses=masses,
        spreads=divide(by_group(rows.masses * errors**2), masses),
        robust=Covariance(sparse.csr_array(robust)).of_sums(unbiased),
        pooled=Covariance(sparse.csr_array(pooled)),
        clusters=clusters,
        all_clusters=rows.independent,
        is_rate=is_rate,
    )


def _regressed(rows: _Rows, membership: Membership, is_rate: bool) -> RobustEstimates:
    sizes = np.round((rows.counts @ membership.probabilities).round(6)).astype(np.int64)
    weights = rows.weights * divide(rows.counts.sum(), rows.masses.sum())
    regression, is_known = without_unknowable(membership, rows.counts * weights)
    means, influence = regression.influence(rows.values)
    per_mass = np.where(is_known, divide(1, regression.group_masses), 0)

    def covariance(scores: FloatArray, clusters: IntArray | None) -> FloatArray:
        if clusters is None:
            products = (scores.T * (rows.counts * weights**2)) @ scores
        else:
            sums = np.stack([np.bincount(clusters, column * rows.counts * weights) for column in scores.T]).astype(
                float
            )
            products = sums @ sums.T
        return products * np.outer(per_mass, per_mass)

    robust = covariance(influence, rows.clusters) * rows.independent / max(rows.independent - 1, 1)
    pooled = covariance(regression.instruments, None)
    if correlation := rows.correlation():
        pooled = (1 - correlation) * pooled + correlation * covariance(regression.instruments, rows.clusters)
    probabilities = regression.membership.probabilities
    errors = rows.values - probabilities @ np.nan_to_num(means)
    lowest, highest = (0, 1) if is_rate or not len(errors) else (rows.values.min(), rows.values.max())
    means = np.where(is_known, means, np.nan)
    values = means.clip(lowest, highest)
    return RobustEstimates(
        values=values,
        sizes=sizes,
        hits=np.round(np.nan_to_num(values) * sizes * is_rate).astype(np.int64),
        masses=regression.group_masses * np.nan_to_num(divide(rows.masses.sum(), rows.counts.sum())),
        spreads=divide((regression.masses * errors**2) @ probabilities, regression.group_masses),
        robust=Covariance(sparse.csr_array(robust)),
        pooled=Covariance(sparse.csr_array(pooled)),
        clusters=np.minimum(np.nan_to_num(divide(1, pooled.diagonal())), rows.independent),
        all_clusters=rows.independent,
        is_rate=is_rate,
        is_estimated=not regression.is_certain.all(),
        overshoots=means - values,
    )
