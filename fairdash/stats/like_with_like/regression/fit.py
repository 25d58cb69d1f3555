"""Least squares and the logit, with counts, sampling weights and clusters.

Estimated groups are fitted by instrumental variables, so that with no controls a gap is the one given everywhere else.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from fairdash.arrays import BoolArray, FloatArray
from fairdash.data.roles.design import Design
from fairdash.errors import UndefinedError
from fairdash.formatting import plural
from fairdash.stats.inference.estimated_groups import ProbabilityRegression
from fairdash.stats.like_with_like.regression.logit import fit_logit, penalty_information
from fairdash.stats.like_with_like.regression.matrix import Groups, Matrix, Rank, find_rank, invert

FEWEST_CASES_PER_TERM = 3
"""A logit with fewer of the rarer result for each term exaggerates its coefficients too much to be tested."""
_FEWEST_SPARE_PEOPLE = 3
# An exact fit leaves only rounding, which must not be tested as if it were data.
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Sample:
    """The rows of one regression. Each has a response and a known group."""

    response: FloatArray
    groups: Groups
    design: Design
    is_logit: bool
    absorbed: int = 0
    """Terms already taken out of the response and the matrix, such as strata."""

    @cached_property
    def counts(self) -> FloatArray:
        return np.ones(len(self.response)) if self.design.counts is None else self.design.counts.astype(float)

    @cached_property
    def weights(self) -> FloatArray:
        """With a mean of 1 over these people, so that information is on the scale of head counts."""
        given = self.design.weights
        return np.ones(len(self.response)) if given is None else given / np.average(given, weights=self.counts)

    @cached_property
    def masses(self) -> FloatArray:
        return self.counts * self.weights

    @cached_property
    def people(self) -> int:
        return int(self.counts.sum())

    @cached_property
    def group_instruments(self) -> dict[int, FloatArray]:
        assert self.groups.membership is not None
        return dict(enumerate(ProbabilityRegression(self.groups.membership, self.masses).instruments.T))

    def take(self, rows: BoolArray) -> Sample:
        return Sample(self.response[rows], self.groups.take(rows), self.design.take(rows), self.is_logit)

    @cached_property
    def cases(self) -> int:
        """How many people the fit can learn from: for a logit, those with the rarer result."""
        positives = int(self.counts @ self.response) if self.is_logit else 0
        return min(positives, self.people - positives) if self.is_logit else self.people


class StandardErrors(NamedTuple):
    """Two standard errors of one estimate. Each fails where the other holds, so both are heeded."""

    robust: float
    robust_freedom: float
    pooled: float
    pooled_freedom: float


@dataclass(frozen=True, eq=False)
class Fit:
    sample: Sample
    matrix: Matrix
    instruments: Matrix
    """The matrix itself, unless groups are estimated."""
    gram: FloatArray
    moments: FloatArray
    """The weighted sum of each instrument times each term: `gram`, unless groups are estimated."""
    rank: Rank
    coefficients: FloatArray
    inverse: FloatArray
    """Of the information; for least squares, of `moments`."""
    index: FloatArray
    """Each row's fitted amount, or fitted log odds."""
    penalised: BoolArray
    runaway: BoolArray
    """Terms that settle some people's result outright, and so have no finite coefficient."""

    @cached_property
    def fitted(self) -> FloatArray:
        return special.expit(self.index) if self.sample.is_logit else self.index

    @cached_property
    def residuals(self) -> FloatArray:
        return self.sample.response - self.fitted

    @property
    def freedom(self) -> int:
        return self.sample.people - self.sample.absorbed - int(self.rank.kept.sum())

    @cached_property
    def rounding(self) -> float:
        """The size under which a residual or a gap is an artefact of arithmetic."""
        return _ROUNDING * float(np.ptp(self.sample.response) or 1.0)

    @cached_property
    def variances(self) -> FloatArray:
        """Each row's variance, if the model is right."""
        if self.sample.is_logit:
            return self.fitted * (1 - self.fitted)
        common = self.sample.masses @ self.residuals**2 / self.freedom
        return np.full(len(self.index), max(common, self.rounding**2))

    @cached_property
    def penalty_information(self) -> FloatArray:
        return penalty_information(self.coefficients, self.penalised)

    @cached_property
    def _cluster_count(self) -> int:
        clusters = self.sample.design.clusters
        return self.sample.people if clusters is None else int(np.count_nonzero(np.bincount(clusters)))

    @property
    def _small_sample_factor(self) -> float:
        """That of HC1 errors, and its usual counterpart for clusters."""
        clusters = self._cluster_count
        return clusters / max(clusters - 1, 1) * (self.sample.people - 1) / self.freedom

    def _squares(self, values: FloatArray) -> tuple[FloatArray, FloatArray]:
        """For each cluster, the sum of its people's squares, and the square of their sum."""
        counts, clusters = self.sample.counts, self.sample.design.clusters
        squares = counts * values**2
        if clusters is None:
            return squares, squares
        return np.bincount(clusters, squares).astype(float), np.bincount(clusters, counts * values) ** 2.0

    @cached_property
    def _correlation(self) -> float:
        """Between the residuals of two people in one cluster."""
        if self.sample.design.clusters is None:
            return 0.0
        seen, most = (
            float(np.sum(together - apart))
            for apart, together in map(self._squares, (self.residuals, np.sqrt(self.variances)))
        )
        return float(np.clip(seen / most, 0, 1)) if most > 0 else 0.0

    def standard_errors(self, gradient: FloatArray) -> StandardErrors:
        """Of a function of the coefficients that has this gradient."""
        direction = gradient @ self.inverse
        influence = self.instruments.times(direction) * self.sample.weights
        robust = self._squares(influence * self.residuals)[1].sum() * self._small_sample_factor
        apart, together = self._squares(influence * np.sqrt(self.variances))
        parts = (1 - self._correlation) * apart + self._correlation * together
        # An estimate on which a few people or clusters have most leverage has only their degrees of freedom.
        shares = parts / parts.sum()
        each = shares / self.sample.counts if self.sample.design.clusters is None else shares
        effective_units = 1 / (shares @ each)
        return StandardErrors(
            robust=float(np.sqrt(robust)),
            robust_freedom=max(float(effective_units) - 1, 1),
            pooled=float(np.sqrt(parts.sum() + self.penalty_information @ direction**2)),
            pooled_freedom=np.inf if self.sample.is_logit else self.freedom,
        )

    def covariances(self) -> tuple[FloatArray, FloatArray]:
        """Of the coefficients: as the textbook model has it, and robust to unequal variances, weights and clusters."""
        sample, scores = self.sample, self.sample.weights * self.residuals
        if sample.design.clusters is None:
            middle = self.instruments.gram(sample.counts * scores**2)
        else:
            sums = self.instruments.summed_within(sample.design.clusters, sample.counts * scores)
            middle = sums.gram(np.ones(len(sums)))
        classical = self.inverse
        if self.instruments is not self.matrix:
            classical = self.inverse @ self.instruments.gram(sample.masses) @ self.inverse.T
        classical = classical if sample.is_logit else classical * self.variances[0]
        return classical, self.inverse @ middle @ self.inverse.T * self._small_sample_factor


def fit(sample: Sample, matrix: Matrix, instruments: Matrix | None = None) -> Fit:
    """Raises `UndefinedError` where the data cannot bear the terms."""
    moments = gram = matrix.gram(sample.masses)
    rank = find_rank(gram)
    _require_enough(sample, matrix, rank.kept)
    if sample.is_logit:
        found = fit_logit(matrix, sample.response, sample.masses, gram, rank.kept)
        return Fit(sample, matrix, matrix, gram, gram, rank, *found)
    if sample.groups.membership is None:
        instruments = matrix
    else:
        instruments, moments = instruments or matrix.with_groups(sample.group_instruments), gram.copy()
        for term in matrix.group_terms.values():
            moments[term] = matrix.totals(sample.masses * instruments.dense[term])
    inverse, nothing = invert(moments, rank.kept), np.zeros(len(gram), dtype=bool)
    coefficients = np.zeros(len(gram))
    coefficients[0] = np.average(sample.response, weights=sample.masses)
    # Solving for the residuals a second time recovers the digits that cross-products lose.
    for _ in range(2):
        coefficients += inverse @ instruments.totals(sample.masses * (sample.response - matrix.times(coefficients)))
    index = matrix.times(coefficients)
    return Fit(sample, matrix, instruments, gram, moments, rank, coefficients, inverse, index, nothing, nothing)


def _require_enough(sample: Sample, matrix: Matrix, kept: BoolArray) -> None:
    terms = int(np.count_nonzero(kept & ~matrix.is_group))
    if sample.is_logit and not sample.cases:
        raise UndefinedError("Everyone had the same result, so there is no gap to measure.")
    if sample.is_logit and sample.cases < FEWEST_CASES_PER_TERM * terms:
        raise UndefinedError(
            f"Only {plural(sample.cases, 'person', 'people')} had the rarer result, which is too few to estimate "
            f"{plural(terms, 'term')}: each needs at least {FEWEST_CASES_PER_TERM}."
        )
    if sample.people - sample.absorbed - kept.sum() < _FEWEST_SPARE_PEOPLE:
        raise UndefinedError(
            f"There are too few people ({sample.people:,}) to estimate {plural(len(kept) + sample.absorbed, 'term')}."
        )
