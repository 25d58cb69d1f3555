"""Least squares and the logit, with counts, sampling weights and clusters.

Estimated groups are fitted by instrumental variables, so that with no controls a gap is the one given everywhere else.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.data.roles.design import Design
from fairdash.errors import UndefinedError
from fairdash.formatting import plural
from fairdash.stats.inference.estimated_groups import ProbabilityRegression
from fairdash.stats.inference.robust import cautious_margin, cautious_p
from fairdash.stats.like_with_like.regression.absorbing import Demeaned
from fairdash.stats.like_with_like.regression.logit import fit_logit, penalty_information
from fairdash.stats.like_with_like.regression.matrix import Groups, ModelMatrix
from fairdash.stats.like_with_like.regression.solving import Rank, find_rank, invert

FEWEST_CASES_PER_TERM = 3
"""A logit with fewer of the rarer result for each term exaggerates its coefficients too much to be tested."""
_FEWEST_SPARE_PEOPLE = 3
# An exact fit leaves only rounding, which must not be tested as if it were data.
_ROUNDING = 1e-9
_MOST_LOG_ODDS = 300
_AS_STRATUM = "Merge them, or use it as a stratum, which can have any number."


@dataclass(frozen=True, eq=False)
class RegressionSample:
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

    def take(self, rows: BoolArray | IntArray) -> RegressionSample:
        return RegressionSample(self.response[rows], self.groups.take(rows), self.design.take(rows), self.is_logit)

    @cached_property
    def cases(self) -> int:
        """How many people the fit can learn from: for a logit, those with the rarer result."""
        if not self.is_logit:
            return self.people
        positives = int(self.counts @ self.response)
        return min(positives, self.people - positives)


@dataclass(frozen=True)
class Figure:
    value: float
    low: float
    high: float
    p: float
    se: float


class StandardErrors(NamedTuple):
    """Two standard errors of one estimate. Each fails where the other holds, so both are heeded."""

    robust: float
    robust_freedom: float
    pooled: float
    pooled_freedom: float

    def around(self, value: float) -> Figure:
        """The wider interval and the larger p-value."""
        both = (self.robust, self.robust_freedom), (self.pooled, self.pooled_freedom)
        margin, p = float(cautious_margin(*both)), float(cautious_p(value, *both))
        return Figure(value=value, low=value - margin, high=value + margin, p=p, se=max(self.robust, self.pooled))


@dataclass(frozen=True, eq=False)
class Fit:
    sample: RegressionSample
    matrix: ModelMatrix
    instruments: ModelMatrix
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
    has_separation: BoolArray
    """Terms that settle some people's result outright, and so have no finite coefficient."""
    demeaned: Demeaned
    """The instruments, as `inverse` saw them."""

    @cached_property
    def fitted(self) -> FloatArray:
        return special.expit(self.index) if self.sample.is_logit else self.index

    @cached_property
    def residuals(self) -> FloatArray:
        return self.sample.response - self.fitted

    @cached_property
    def freedom(self) -> int:
        return self.sample.people - _absorbed_terms(self.sample, self.matrix) - int(self.rank.kept.sum())

    @property
    def terms_held_equal(self) -> int:
        return _terms_held_equal(self.matrix, self.rank.kept)

    @cached_property
    def level_effects(self) -> FloatArray:
        """The intercept of each row's absorbed level."""
        return self.index - self.matrix.times(self.coefficients)

    @cached_property
    def index_as_reference(self) -> FloatArray:
        """Each row's index, had the person been in the reference group."""
        index = self.matrix.times(np.where(self.matrix.is_group, 0, self.coefficients))
        return index + self.level_effects if self.matrix.absorbed else index

    @cached_property
    def odds_against_as_reference(self) -> FloatArray:
        return np.exp(-self.index_as_reference.clip(-_MOST_LOG_ODDS, _MOST_LOG_ODDS))

    @cached_property
    def group_information(self) -> FloatArray:
        return self.sample.groups.totals(self.sample.masses * self.variances)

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

    def _cluster_squares(self, values: FloatArray) -> tuple[FloatArray, FloatArray]:
        """For each cluster, the sum of its people's squares, and the square of their sum."""
        counts, clusters = self.sample.counts, self.sample.design.clusters
        squares = counts * values**2
        if clusters is None:
            return squares, squares
        return np.bincount(clusters, squares).astype(float), np.bincount(clusters, counts * values) ** 2.0

    @cached_property
    def _intracluster_correlation(self) -> float:
        """Between the residuals of two people in one cluster, by the method of moments.

        Every pair of people counts equally, whereas for a group's mean each cluster counts by its size.
        """
        if self.sample.design.clusters is None:
            return 0.0

        def sum_over_pairs(values: FloatArray) -> float:
            sums_of_squares, squared_sums = self._cluster_squares(values)
            return float(np.sum(squared_sums - sums_of_squares))

        observed, if_perfect = sum_over_pairs(self.residuals), sum_over_pairs(np.sqrt(self.variances))
        return float(np.clip(observed / if_perfect, 0, 1)) if if_perfect > 0 else 0.0

    def errors_of_term(self, term: int) -> StandardErrors:
        return self._errors(self.inverse[term], self.demeaned.times(self.inverse[term]))

    def errors_of_mean(self, slopes: FloatArray, term: int, extra_slope: float) -> StandardErrors:
        """By the delta method, of a function with these slopes in each row's index, and a further one in one term."""
        gradient = self.demeaned.totals(slopes)
        gradient[term] += extra_slope
        used = np.flatnonzero(gradient)
        direction = gradient[used] @ self.inverse[used]
        return self._errors(direction, self.demeaned.times(direction) + self.demeaned.by_levels(slopes))

    @cached_property
    def _row_variances(self) -> tuple[FloatArray, FloatArray]:
        """Of each row's score: as seen, and if the model is right."""
        scale = self.sample.masses * self.sample.weights
        return scale * self.residuals**2, scale * self.variances

    def _errors(self, direction: FloatArray, influence: FloatArray) -> StandardErrors:
        """The sandwich error, and the model's own with one correlation within all clusters.

        `influence` is how far the estimate moves for a unit of each row's score.
        """
        sample = self.sample
        if sample.design.clusters is None:
            squares, (observed, expected) = influence * influence, self._row_variances
            robust, parts = squares @ observed, squares * expected
            per_unit = parts if sample.design.counts is None else parts / sample.counts
        else:
            influence, correlation = influence * sample.weights, self._intracluster_correlation
            _, squared_scores = self._cluster_squares(influence * self.residuals)
            robust = squared_scores.sum()
            if_independent, if_identical = self._cluster_squares(influence * np.sqrt(self.variances))
            per_unit = parts = (1 - correlation) * if_independent + correlation * if_identical
        pooled = parts.sum()
        # Satterthwaite's rule: where a few people or clusters have most leverage, the degrees of freedom are theirs.
        effective_units = pooled**2 / (parts @ per_unit)
        return StandardErrors(
            robust=float(np.sqrt(robust * self._small_sample_factor)),
            robust_freedom=max(float(effective_units) - 1, 1),
            pooled=float(np.sqrt(pooled + self.penalty_information @ direction**2)),
            pooled_freedom=np.inf if sample.is_logit else self.freedom,
        )

    def covariances(self) -> tuple[FloatArray, FloatArray]:
        """Of the coefficients: as the textbook model has it, and robust to unequal variances, weights and clusters.

        Where levels are absorbed, only their diagonals are filled.
        """
        sample, scores = self.sample, self.sample.weights * self.residuals
        classical = self.inverse
        if sample.groups.is_estimated:
            classical = self.inverse @ self.demeaned.gram(self.instruments.gram(sample.masses)) @ self.inverse.T
        classical = classical if sample.is_logit else classical * self.variances[0]
        if self.matrix.absorbed:
            variances = [self._cluster_squares(self.demeaned.times(row) * scores)[1].sum() for row in self.inverse]
            return classical, np.diag(variances) * self._small_sample_factor
        if sample.design.clusters is None:
            meat = self.instruments.gram(sample.counts * scores**2)
        else:
            sums = self.instruments.summed_within(sample.design.clusters, sample.counts * scores)
            meat = sums.gram(np.ones(len(sums)))
        return classical, self.inverse @ meat @ self.inverse.T * self._small_sample_factor


def fit(sample: RegressionSample, matrix: ModelMatrix, instruments: ModelMatrix | None = None) -> Fit:
    """Raises `UndefinedError` where the data cannot bear the terms."""
    terms, gram = Demeaned(matrix, sample.masses), matrix.gram(sample.masses)
    within = terms.gram(gram)
    rank = find_rank(within, np.diag(gram))
    _require_enough(sample, matrix, rank.kept)
    if sample.is_logit:
        logit = fit_logit(matrix, sample.response, sample.masses, within, rank.kept)
        return Fit(sample, matrix, instruments=matrix, gram=gram, moments=gram, rank=rank, **vars(logit))
    moments, demeaned = gram, terms
    if sample.groups.is_estimated:
        demeaned = Demeaned(instruments or matrix.with_groups(sample.group_instruments), sample.masses)
        moments, within = gram.copy(), within.copy()
        for term in matrix.group_terms.values():
            weighted = sample.masses * demeaned.matrix.dense[term]
            moments[term], within[term] = matrix.totals(weighted), terms.totals(weighted)
    inverse, no_terms = invert(within, rank.kept), np.zeros(len(gram), dtype=bool)
    coefficients = np.zeros(len(gram))
    coefficients[0] = np.average(sample.response, weights=sample.masses) * rank.kept[0]
    by_levels = terms.by_levels(sample.masses * sample.response)
    # Solving for the residuals a second time recovers the digits that cross-products lose.
    for _ in range(2):
        index = terms.times(coefficients) + by_levels
        coefficients += inverse @ demeaned.totals(sample.masses * (sample.response - index))
    index = terms.times(coefficients) + by_levels
    return Fit(
        sample,
        matrix,
        instruments=demeaned.matrix,
        gram=gram,
        moments=moments,
        rank=rank,
        coefficients=coefficients,
        inverse=inverse,
        index=index,
        penalised=no_terms,
        has_separation=no_terms,
        demeaned=demeaned,
    )


def _absorbed_terms(sample: RegressionSample, matrix: ModelMatrix) -> int:
    return sample.absorbed + (matrix.absorbed.levels if matrix.absorbed else 0)


def _terms_held_equal(matrix: ModelMatrix, kept: BoolArray) -> int:
    """With the constant, and every absorbed level."""
    return int(np.count_nonzero(kept & ~matrix.is_group)) + (matrix.absorbed.levels if matrix.absorbed else 0)


def _require_enough(sample: RegressionSample, matrix: ModelMatrix, kept: BoolArray) -> None:
    terms, absorbed = _terms_held_equal(matrix, kept), _absorbed_terms(sample, matrix)
    widest = matrix.absorbed
    advice = f" “{widest.control}” has {widest.levels:,} different values. {_AS_STRATUM}" if widest else ""
    if sample.is_logit and not sample.cases:
        raise UndefinedError("Everyone had the same result, so there is no gap to measure.")
    if sample.is_logit and sample.cases < FEWEST_CASES_PER_TERM * terms:
        raise UndefinedError(
            f"Only {plural(sample.cases, 'person', 'people')} had the rarer result, which is too few to estimate "
            f"{plural(terms, 'term')}: each needs at least {FEWEST_CASES_PER_TERM}.{advice}"
        )
    if sample.people - absorbed - kept.sum() < _FEWEST_SPARE_PEOPLE:
        raise UndefinedError(
            f"There are too few people ({sample.people:,}) to estimate {plural(len(kept) + absorbed, 'term')}.{advice}"
        )
