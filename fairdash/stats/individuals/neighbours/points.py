"""Rows as points with numeric and categorical coordinates."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from fairdash.arrays import FloatArray, IntArray
from fairdash.errors import InputError

ONE_HOT_WEIGHT = 2.0
"""Two one-hot rows of different categories differ in two places."""

LARGEST_COORDINATE = 1e100


@dataclass(frozen=True)
class Points:
    """The squared distance of two rows is that of their numbers, plus the weight of each category that differs."""

    numeric: FloatArray
    codes: IntArray
    weights: FloatArray

    @classmethod
    def of(cls, numeric: ArrayLike, codes: ArrayLike, code_weights: ArrayLike | None = None) -> Points:
        """Check the arrays, since compiled code checks nothing, and give them the one layout it is compiled for."""
        numbers, levels = np.require(numeric, np.float64, ["C", "W"]), np.require(codes, np.int32, ["C", "W"])
        if numbers.ndim != 2 or levels.ndim != 2 or len(numbers) != len(levels):
            raise InputError("The numbers and the category codes must be two tables with the same number of rows.")
        if numbers.size and not -LARGEST_COORDINATE < numbers.min() <= numbers.max() < LARGEST_COORDINATE:
            raise InputError("Distances need finite numbers: fill in missing ones, and scale the columns, first.")
        if levels.size and levels.min() < 0:
            raise InputError("Category codes start at 0: give a missing category a code of its own.")
        weights = np.array([ONE_HOT_WEIGHT] * levels.shape[1] if code_weights is None else code_weights, np.float64)
        if weights.shape != (levels.shape[1],) or not np.all(np.isfinite(weights) & (weights >= 0)):
            raise InputError("Give one finite weight, 0 or more, for each column of category codes.")
        return cls(numbers, levels, weights)

    def __len__(self) -> int:
        return len(self.numeric)

    @property
    def level_counts(self) -> IntArray:
        return np.array([column.max(initial=0) + 1 for column in self.codes.T], np.int64)

    def take(self, rows: IntArray) -> Points:
        return Points(self.numeric.take(rows, axis=0), self.codes.take(rows, axis=0), self.weights)
