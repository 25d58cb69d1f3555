"""Ridge and multinomial logistic regression on one sparse design, fitted many times over subsets of its rows.

The curvature is factorised once and preconditions every later fit, which then needs only a few passes over the rows
where a general-purpose solver starts again from nothing.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from fairdash.arrays import FloatArray, IntArray
from fairdash.stats.scores.protected_share.design import TREE_LEVELS, Column, EncodedRows

_COUPLED_COLUMNS = 300
"""Curvature between columns is kept for the busiest ones; rare levels hardly overlap, so theirs is left out."""
_CONVERGED = 1e-3
"""The squared distance from the optimum, in standard errors, at which a fit stops."""
_LOG_ODDS_PENALTY = 4.0
"""On a category's levels: a prior that they move the log-odds by about a half."""


@dataclass(frozen=True)
class Target:
    """What a learner predicts: a standardised number, or one of several classes.

    A prediction is an array of margins, one row per margin and one column per person. A number has one margin, itself.
    Classes have one fewer than their count: the log-odds of each against class 0.
    """

    values: Column
    classes: int = 0

    @property
    def width(self) -> int:
        return max(self.classes - 1, 1)

    def take(self, rows: IntArray | slice) -> Target:
        return Target(self.values[rows], self.classes)

    def observed(self) -> FloatArray:
        return (self.values == np.arange(1, self.classes)[:, None]).astype(float) if self.classes else self.values[None]

    def outcomes(self) -> FloatArray:
        """For each person, the number, or a 0 or 1 for every class."""
        return np.eye(self.classes)[self.values] if self.classes else self.values[:, None]

    def class_shares(self) -> FloatArray:
        counts = np.bincount(self.values, minlength=self.classes) + 0.5
        return counts / counts.sum()

    def prior(self) -> FloatArray:
        """The margins of someone about whom nothing is known."""
        if not self.classes:
            return np.full((1, 1), self.values.mean())
        shares = self.class_shares()
        return np.log(shares[1:] / shares[0])[:, None]

    def evaluate(self, margins: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Each person's loss, and the expected value of `observed`."""
        if not self.classes:
            return 0.5 * (self.values - margins[0]) ** 2, margins
        top = np.maximum(margins.max(axis=0), 0)
        odds = np.exp(margins - top)
        total = odds.sum(axis=0) + np.exp(-top)
        own = np.take_along_axis(margins, np.maximum(self.values - 1, 0)[None], axis=0)[0] * (self.values > 0)
        return np.log(total) + top - own, odds / total

    def loss(self, margins: FloatArray) -> FloatArray:
        return self.evaluate(np.broadcast_to(margins, (self.width, len(self.values))))[0]

    def curvature(self, margins: FloatArray) -> FloatArray:
        expected = self.evaluate(np.broadcast_to(margins, (self.width, len(self.values))))[1]
        return expected * (1 - expected) if self.classes else np.ones_like(expected)


def linear_margins(matrix: sparse.csr_array, coefficients: FloatArray) -> FloatArray:
    return np.ascontiguousarray((matrix @ coefficients.T).T)


def _penalties(design: EncodedRows, target: Target) -> FloatArray:
    """A ridge penalty, raised for a category of many levels to match how little those levels really differ.

    The variance of the levels' effects is read from how much pairs of people in one level agree, less two standard
    errors. Without this, a column such as a postcode can add more noise than signal and hide the real proxies.
    """
    penalties = np.ones((target.width, design.linear.shape[1]))
    penalties[:, 0] = 1e-3
    observed = target.observed()
    surprise = observed - observed.mean(axis=1, keepdims=True)
    variance = np.maximum(surprise.var(axis=1), 1e-12)
    for levels, is_category in zip(design.spans, design.is_category, strict=True):
        if is_category and target.classes:
            penalties[:, levels] = _LOG_ODDS_PENALTY
        if levels.stop - levels.start > TREE_LEVELS:
            members = design.linear[:, levels]
            sizes = members.sum(axis=0)
            pairs = max((sizes * (sizes - 1)).sum(), 1)
            agreement = ((members.T @ surprise.T) ** 2).sum(axis=0) - (surprise**2).sum(axis=1)
            beyond_chance = agreement - 2 * variance * np.sqrt(2 * pairs)
            penalties[:, levels] = 1 / np.clip(beyond_chance / (variance**2 * pairs), 1e-4, 1)[:, None]
    return penalties


class LinearSolver:
    """Fits a design's rows, and then any subset of them starting from that fit."""

    def __init__(self, design: EncodedRows, target: Target) -> None:
        matrix = design.linear
        self._penalties = _penalties(design, target)
        self._rows = len(design)
        busiest = np.argsort(-np.bincount(matrix.indices, minlength=matrix.shape[1]), kind="stable")
        self._coupled = np.sort(busiest[:_COUPLED_COLUMNS])
        self.coefficients: FloatArray = np.zeros_like(self._penalties)
        self.coefficients[:, :1] = target.prior()
        # The curvature of log-odds changes as the fit improves, so it is taken again after a rough fit.
        for steps in (8, 200) if target.classes else (200,):
            self._factorise(matrix, target.curvature(linear_margins(matrix, self.coefficients)))
            self.coefficients = self.refit(matrix, target, steps)

    def _factorise(self, matrix: sparse.csr_array, curvature: FloatArray) -> None:
        self._inverse_diagonal = 1 / ((matrix.power(2).T @ curvature.T).T + self._penalties)
        coupled = matrix[:, self._coupled]
        transposed = coupled.T.tocsr()
        hessians = []
        for weights, penalties in zip(curvature, self._penalties[:, self._coupled], strict=True):
            weighted = transposed.copy()
            weighted.data *= weights[weighted.indices]
            hessians.append((weighted @ coupled).toarray() + np.diag(penalties))
        self._inverse_blocks = np.linalg.inv(hessians)

    def refit(self, matrix: sparse.csr_array, target: Target, steps: int = 200) -> FloatArray:
        """Coefficients for these rows. The fit runs to convergence, so its start tells it nothing about other rows."""
        observed, transposed = target.observed(), matrix.T

        def objective(coefficients: FloatArray) -> tuple[float, FloatArray]:
            loss, expected = target.evaluate(linear_margins(matrix, coefficients))
            shrinkage = self._penalties * coefficients
            return loss.sum() + _inner(shrinkage, coefficients) / 2, (
                transposed @ (expected - observed).T
            ).T + shrinkage

        def newton_step(gradient: FloatArray) -> FloatArray:
            step = gradient * self._inverse_diagonal
            step[:, self._coupled] = np.einsum("kij,kj->ki", self._inverse_blocks, gradient[:, self._coupled])
            return step * self._rows / matrix.shape[0]

        return _minimise(objective, newton_step, self.coefficients, steps)


def _inner(first: FloatArray, second: FloatArray) -> float:
    return float((first * second).sum())


def _minimise(
    objective: Callable[[FloatArray], tuple[float, FloatArray]],
    newton_step: Callable[[FloatArray], FloatArray],
    point: FloatArray,
    steps: int,
) -> FloatArray:
    """L-BFGS, by the two-loop recursion and Armijo's rule, from a known Hessian, which SciPy's cannot be given."""
    value, gradient = objective(point)
    history: deque[tuple[FloatArray, FloatArray, float]] = deque(maxlen=10)
    for _ in range(steps):
        step, alphas = gradient, []
        for displacement, gradient_change, curvature in reversed(history):
            alphas.append(_inner(displacement, step) / curvature)
            step = step - alphas[-1] * gradient_change
        step = newton_step(step)
        for (displacement, gradient_change, curvature), alpha in zip(history, reversed(alphas), strict=True):
            beta = _inner(gradient_change, step) / curvature
            step = step + (alpha - beta) * displacement
        while (expected_decrease := _inner(step, gradient)) > _CONVERGED:
            next_value, next_gradient = objective(point - step)
            if next_value < value - 1e-4 * expected_decrease:
                break
            step = step / 2
        else:
            break
        history.append((-step, next_gradient - gradient, _inner(step, gradient - next_gradient)))
        point, value, gradient = point - step, next_value, next_gradient
    return point
