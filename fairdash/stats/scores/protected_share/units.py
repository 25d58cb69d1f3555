"""What is independent among the rows: each row, or each cluster of them."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import special

from fairdash.arrays import FloatArray, IntArray
from fairdash.stats.inference.intervals import ALPHA

FOLDS = 5


@dataclass(frozen=True)
class Units:
    """Each row's unit, counted from 0. The units are in random order, and the rows of each are together."""

    of_row: IntArray

    @classmethod
    def single_rows(cls, rows: int) -> Units:
        return cls(np.arange(rows))

    @property
    def count(self) -> int:
        return int(self.of_row[-1]) + 1

    def take(self, rows: IntArray) -> Units:
        """Of some rows, given in order."""
        return Units(np.unique(self.of_row[rows], return_inverse=True)[1])

    def spread(self, most: int) -> IntArray:
        """At most that many rows, evenly spaced, so that every fold has some."""
        return np.arange(0, len(self.of_row), 1 + (len(self.of_row) - 1) // most)

    def folds(self, folds: int = FOLDS) -> list[slice]:
        """Runs of rows that split no unit."""
        edges = self.of_row.searchsorted(np.arange(folds + 1) * self.count // folds).tolist()
        return [slice(start, stop) for start, stop in pairwise(edges)]

    def standard_error(self, values: FloatArray) -> float:
        """Of the values' mean."""
        sums = np.bincount(self.of_row, values - values.mean())
        return float(np.sqrt((sums**2).sum() * self.count / (self.count - 1)) / len(values))

    def margin(self, values: FloatArray) -> float:
        """Half the width of a 95% interval for the values' mean."""
        return float(-special.stdtrit(self.count - 1, ALPHA / 2)) * self.standard_error(values)

    def gain_z(self, loss_before: FloatArray, loss_after: FloatArray) -> float:
        """How sure it is that people's losses fall on average, as a normal deviate."""
        gain = loss_before - loss_after
        t = gain.mean() / max(self.standard_error(gain), 1e-9)
        tail = special.stdtr(self.count - 1, -abs(t))
        return float(np.copysign(special.ndtri(tail), t) if tail else t)
