"""The logit by Newton's method, kept finite under separation: where a term settles some people's results."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from fairdash.arrays import BoolArray, FloatArray
from fairdash.errors import UndefinedError
from fairdash.stats.like_with_like.regression.absorbing import Demeaned
from fairdash.stats.like_with_like.regression.matrix import ModelMatrix
from fairdash.stats.like_with_like.regression.solving import invert, solve

_ROWS_TO_START_FROM = 30_000
_MOST_STEPS = 100
# Keeps the information invertible where a coefficient runs off to infinity.
_DAMPING = 1e-12
# A variance this many times that of least squares marks such a coefficient.
_SEPARATION_VARIANCE_RATIO = 1e7
# Keeps an absorbed level's information above 0 while its intercept runs off.
_LEAST_VARIANCE = 1e-15
_LEAST_STARTING_RATE = 1e-13


@dataclass(frozen=True, eq=False)
class Logit:
    """The fields of a `Fit` that maximising gives."""

    coefficients: FloatArray
    inverse: FloatArray
    index: FloatArray
    """Each row's log odds."""
    penalised: BoolArray
    has_separation: BoolArray
    demeaned: Demeaned


def fit_logit(
    matrix: ModelMatrix, response: FloatArray, masses: FloatArray, gram: FloatArray, kept: BoolArray
) -> Logit:
    """By maximum likelihood, with a penalty only where a group's coefficient would otherwise be infinite.

    A category in which everyone had one result needs none: its coefficient runs away, and its people drop out.
    Absorbed levels are concentrated out of each Newton step, so the answer is the one that indicators would give.
    """
    problem = _Problem(matrix, response, masses, np.diag(gram), np.diag(invert(gram, kept)), gram)
    positives, negatives = (matrix.totals(masses * side) for side in (response, 1 - response))
    penalised = matrix.is_group & kept & ((positives == 0) | (negatives == 0))
    start = problem.starting_point(kept)
    found = problem.maximise(start, kept, penalised)
    if found and not (found.has_separation & matrix.is_group).any():
        return found
    if problem.maximise(start, kept & ~matrix.is_group, penalised=np.zeros_like(kept)) is None:
        raise UndefinedError("What is held equal settles everyone's result exactly, so no gap is left to measure.")
    penalised |= found.has_separation if found else kept
    penalised[0] = False
    if found := problem.maximise(start, kept, penalised):
        return found
    raise UndefinedError("The logit did not settle on an answer: what is held equal all but decides the result.")


def log_likelihood(response: FloatArray, masses: FloatArray, log_odds: FloatArray) -> float:
    return -float(masses @ np.logaddexp(0, (1 - 2 * response) * log_odds))


def penalty_information(coefficients: FloatArray, penalised: BoolArray) -> FloatArray:
    return penalised * special.expit(coefficients) * special.expit(-coefficients)


@dataclass(frozen=True, eq=False)
class _Problem:
    matrix: ModelMatrix
    response: FloatArray
    masses: FloatArray
    sums_of_squares: FloatArray
    least_squares_variances: FloatArray
    gram: FloatArray | None
    """Under the masses alone, where it is at hand."""

    def starting_point(self, kept: BoolArray) -> FloatArray:
        """Equal odds for everyone or, in a large file, a fit to some of its rows, which saves half of the steps."""
        start = np.zeros(len(kept))
        start[0] = special.logit(np.average(self.response, weights=self.masses))
        if len(self.matrix) < 4 * _ROWS_TO_START_FROM or self.matrix.absorbed:
            return start
        rows = np.arange(0, len(self.matrix), len(self.matrix) // _ROWS_TO_START_FROM)
        some_rows = replace(
            self, matrix=self.matrix.take(rows), response=self.response[rows], masses=self.masses[rows], gram=None
        )
        found = some_rows.maximise(start, kept, penalised=kept)
        return found.coefficients if found else start

    def _starting_intercepts(self) -> FloatArray | float:
        """Each absorbed level's own log odds. One with a single result starts far out, and saves the steps there."""
        if not self.matrix.absorbed:
            return 0.0
        codes = self.matrix.absorbed.codes
        rates = np.bincount(codes, self.masses * self.response) / np.bincount(codes, self.masses)
        return special.logit(rates.clip(_LEAST_STARTING_RATE, 1 - _LEAST_STARTING_RATE))[codes]

    def maximise(self, start: FloatArray, kept: BoolArray, penalised: BoolArray) -> Logit | None:
        """None where there is no maximum. The penalty is a log-F(1, 1) prior: half a person with each result."""
        matrix, response, masses = self.matrix, self.response, self.masses

        def objective(trial: FloatArray, log_odds: FloatArray) -> float:
            penalty = penalised @ (trial / 2 - np.logaddexp(0, trial))
            return log_likelihood(response, masses, log_odds) + float(penalty)

        coefficients = start * kept
        is_bounded = (penalised | ~kept)[1:].all() and penalised.any() and not matrix.absorbed
        index = matrix.times(coefficients) + self._starting_intercepts()
        tolerance = 1e-10 * max(1, masses.sum() / 1000)
        for _ in range(_MOST_STEPS):
            if not is_bounded and np.array_equal(index > 0, response):
                return None
            chances = special.expit(index)
            variances = chances * (1 - chances)
            demeaned = Demeaned(matrix, masses * (variances.clip(_LEAST_VARIANCE) if matrix.absorbed else variances))
            scores = masses * (response - chances)
            gradient = demeaned.totals(scores) + penalised * (0.5 - special.expit(coefficients))
            if self.gram is not None and not np.ptp(variances):
                information = self.gram * variances[0]
            else:
                information = demeaned.gram(matrix.gram(demeaned.weights))
            information += np.diag(penalty_information(coefficients, penalised) + _DAMPING * self.sums_of_squares)
            step, by_levels = solve(information, kept, gradient), demeaned.by_levels(scores)
            decrement = gradient @ step + (np.sum(scores * by_levels) if matrix.absorbed else 0)
            change = demeaned.times(step) + by_levels
            # A step that moves nobody's log odds by more than 1 always climbs, so only longer ones are checked.
            if np.abs(change).max() > 1:
                before = objective(coefficients, index)
                while np.abs(change).max() > 1 and objective(coefficients + step, index + change) < before:
                    step, change = step / 2, change / 2
            coefficients, index = coefficients + step, index + change
            if decrement < tolerance:
                inverse = invert(information, kept)
                has_separation = np.diag(inverse) > _SEPARATION_VARIANCE_RATIO * self.least_squares_variances
                return Logit(coefficients, inverse, index, penalised, has_separation, demeaned)
        return None
