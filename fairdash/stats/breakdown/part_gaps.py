"""What one gap, estimated in several parts of a file, says as a whole: whether it differs, and how it moves."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from fairdash.arrays import FloatArray, IntArray
from fairdash.stats.inference.counts import divide
from fairdash.stats.inference.estimates import Estimates
from fairdash.stats.inference.intervals import critical_z
from fairdash.stats.inference.robust import RobustEstimates
from fairdash.stats.inference.significance import chance_level, two_sided_p

_DRAWS = 999
_RIDGE = 1e-9


class Contrast(NamedTuple):
    value: float
    low: float
    high: float
    p: float


class Heterogeneity(NamedTuple):
    widest: float
    chance: float
    p: float


def cautious_variances(estimates: Estimates, reference: int, is_rate: bool) -> FloatArray:
    """The variance of each group's gap, by the most cautious of the ways to tell it.

    A rate near 0 in a small group has next to no standard error, and would otherwise outweigh every other part.
    """
    groups, sizes = estimates.groups, estimates.sizes
    gaps = estimates.difference(groups, reference)
    variances = (
        np.maximum((gaps.high - gaps.low) / (2 * critical_z()), estimates.standard_error(groups, reference)) ** 2
    )
    if not is_rate:
        return variances
    people = sizes + sizes[reference]
    pooled = divide(sizes * estimates.values + sizes[reference] * estimates.values[reference], people)
    shuffled = pooled * (1 - pooled) * divide(people, people - 1) * (divide(1, sizes) + divide(1, sizes[reference]))
    return np.maximum(variances, shuffled)


def gap_correlations(cells: RobustEstimates, firsts: IntArray, seconds: IntArray | None = None) -> list[FloatArray]:
    """How these cells, or the gaps between pairs of them, move together where clusters span them, by two estimates."""
    identity = sparse.eye_array(len(cells), format="csr")
    contrasts = sparse.csr_array(identity[firsts] if seconds is None else identity[firsts] - identity[seconds])
    found = []
    for covariance in (cells.pooled, cells.robust):
        matrix = covariance.of_sums(contrasts).matrix.toarray()
        deviations = np.sqrt(np.maximum(matrix.diagonal(), 0))
        correlation = np.nan_to_num(divide(matrix, np.outer(deviations, deviations)))
        np.fill_diagonal(correlation, 1 + _RIDGE)
        found.append(correlation)
    return found


@dataclass(frozen=True, eq=False)
class CorrelatedEstimates:
    """One figure in each of several parts. Every test is made under each correlation, and the weakest stands."""

    values: FloatArray
    variances: FloatArray
    correlations: Sequence[FloatArray] = ()
    """None are needed for parts that share no cluster."""

    def _covariances(self) -> list[FloatArray]:
        scale = np.sqrt(np.outer(self.variances, self.variances))
        return [scale * correlation for correlation in self.correlations or [np.eye(len(self.values))]]

    def heterogeneity(self, seed: int) -> Heterogeneity:
        """Wald's test that the gaps are all one. For independent gaps it is Cochran's Q.

        >>> gaps = CorrelatedEstimates(np.array([0.0, 0.2]), np.array([0.005, 0.005]))
        >>> round(gaps.heterogeneity(seed=0).p, 4)
        0.0455
        """
        normal = np.random.default_rng(seed).standard_normal((_DRAWS, len(self.values)))
        chance = chance_level(np.ptp(normal @ np.linalg.cholesky(self._covariances()[0]).T, axis=1))
        return Heterogeneity(float(np.ptp(self.values)), chance, self.lack_of_fit(np.ones((len(self.values), 1))))

    def lack_of_fit(self, terms: FloatArray) -> float:
        """Wald's p-value that the true values are a linear function of the terms, or NaN if any values would be."""
        freedom, statistics = len(self.values) - np.linalg.matrix_rank(terms), []
        for covariance in self._covariances():
            whitened = np.linalg.solve(np.linalg.cholesky(covariance), np.column_stack([self.values, terms]))
            values, predictors = whitened[:, 0], whitened[:, 1:]
            statistics.append(np.sum((values - predictors @ np.linalg.lstsq(predictors, values, rcond=1e-10)[0]) ** 2))
        return float(special.chdtrc(freedom, min(statistics))) if freedom else np.nan

    def combined(self, weights: FloatArray) -> Contrast:
        """A weighted sum of the gaps, such as a slope or a change."""
        value = float(weights @ self.values)
        error = max(float(weights @ covariance @ weights) for covariance in self._covariances()) ** 0.5
        margin = critical_z() * error
        return Contrast(value, value - margin, value + margin, float(two_sided_p(divide(value, error))))


def slope_weights(times: FloatArray, importance: FloatArray) -> FloatArray:
    """The weights that turn values into the slope of their weighted least-squares line.

    >>> slope_weights(np.array([0.0, 1.0, 2.0]), np.ones(3)).tolist()
    [-0.5, 0.0, 0.5]
    """
    centred = times - np.average(times, weights=importance)
    return centred * importance / (centred**2 * importance).sum()


def shares_of_ratio(ratios: FloatArray, lows: FloatArray, highs: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Each stage's share of the logarithm of the ratios' product, and how far its interval reaches on each side.

    Each stage's rates are among those who reached it, so their errors are taken to be uncorrelated.

    >>> shares_of_ratio(*np.array([[2.0, 8.0]] * 3))[0].round(2).tolist()
    [0.25, 0.75]
    """
    logs, squared_margins = np.log(ratios), (np.log(highs / lows) / 2) ** 2
    total = logs.sum()
    others, others_squared = total - logs, squared_margins.sum() - squared_margins
    return logs / total, np.sqrt(others**2 * squared_margins + logs**2 * others_squared) / total**2
