"""A control of very many levels, absorbed as fixed effects are.

By the Frisch–Waugh–Lovell theorem, measuring every other term from its mean in each level gives the coefficients and
errors that an indicator for each level would. The means are kept apart from the terms, so that sparse ones stay sparse.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fairdash.arrays import FloatArray
from fairdash.stats.like_with_like.regression.matrix import ModelMatrix


@dataclass(frozen=True, eq=False)
class Demeaned:
    """A matrix less its weighted means in each absorbed level. Where nothing is absorbed, it is the matrix itself."""

    matrix: ModelMatrix
    weights: FloatArray

    @cached_property
    def _level_weights(self) -> FloatArray:
        assert self.matrix.absorbed
        return np.bincount(self.matrix.absorbed.codes, self.weights).astype(float)

    @cached_property
    def _means(self) -> FloatArray:
        """Indexed by level, then term."""
        assert self.matrix.absorbed
        sums = self.matrix.summed_within(self.matrix.absorbed.codes, self.weights)
        return np.hstack([sums.dense.T, sums.indicators.toarray()]) / self._level_weights[:, None]

    def times(self, coefficients: FloatArray) -> FloatArray:
        product, absorbed = self.matrix.times(coefficients), self.matrix.absorbed
        return product - (self._means @ coefficients)[absorbed.codes] if absorbed else product

    def totals(self, values: FloatArray) -> FloatArray:
        totals, absorbed = self.matrix.totals(values), self.matrix.absorbed
        return totals - np.bincount(absorbed.codes, values) @ self._means if absorbed else totals

    def gram(self, of_matrix: FloatArray) -> FloatArray:
        """From the matrix's own, under the same weights."""
        return of_matrix - (self._means.T * self._level_weights) @ self._means if self.matrix.absorbed else of_matrix

    def by_levels(self, weighted: FloatArray) -> FloatArray | float:
        """What the levels alone fit to each row, given values that are already multiplied by the weights."""
        absorbed = self.matrix.absorbed
        return (np.bincount(absorbed.codes, weighted) / self._level_weights)[absorbed.codes] if absorbed else 0.0
