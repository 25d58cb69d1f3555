"""Columns of numbers and categories, in the forms that the learners take."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from fairdash.arrays import BoolArray, FloatArray, IntArray

Column = NDArray[Any]
"""Floats are numbers, with NaN for missing. Integers are the codes of a category, from 0."""

TREE_LEVELS = 64
"""Trees see a category's commonest levels only; the linear model under them sees every level."""
_MAX_DEVIATIONS = 10.0


def is_category(column: Column) -> bool:
    return column.dtype.kind != "f"


@dataclass(frozen=True)
class Standardiser:
    """Standardises numbers, without overflow however large they are."""

    unit: float
    mean: float
    deviation: float

    @classmethod
    def of(cls, values: FloatArray) -> Standardiser:
        known = values[np.isfinite(values)]
        if not known.size or known.min() == known.max():
            return cls(np.inf, 0.0, 1.0)
        unit = float(np.abs(known).max())
        return cls(unit, float((known / unit).mean()), float((known / unit).std()))

    def __call__(self, values: FloatArray) -> FloatArray:
        return (np.where(np.isfinite(values), values, np.nan) / self.unit - self.mean) / self.deviation


@dataclass(frozen=True)
class EncodedRows:
    """The same rows twice: one-hot and sparse for linear models, and in bins for trees."""

    linear: sparse.csr_array
    spans: tuple[slice, ...]
    """For each column given, where it lies among the linear ones."""
    bins: NDArray[np.uint8]
    bin_counts: IntArray
    is_category: BoolArray

    def __len__(self) -> int:
        return len(self.bins)

    @cached_property
    def bins_by_column(self) -> NDArray[np.uint8]:
        return np.ascontiguousarray(self.bins.T)

    def take(self, rows: IntArray | slice) -> EncodedRows:
        return replace(self, linear=self.linear[rows], bins=self.bins[rows])


def _edges(column: FloatArray, most_bins: int) -> FloatArray:
    """The least value of each bin. Half follow the people and half the distinct values, for a skewed column's sake."""
    known = np.sort(column[np.isfinite(column)])
    distinct = np.unique(known)
    if len(distinct) < most_bins:
        return distinct
    steps = np.arange(most_bins // 2) / (most_bins // 2)
    return np.union1d(*(values[(steps * len(values)).astype(int)] for values in (known, distinct)))


class Encoder:
    """Learns scales, bins and levels from some rows, then encodes any rows alike."""

    def __init__(self, columns: Sequence[Column], most_bins: int = 255) -> None:
        self._levels = {index: int(column.max()) + 1 for index, column in enumerate(columns) if is_category(column)}
        numbers = {index: column for index, column in enumerate(columns) if not is_category(column)}
        self._scales = {index: Standardiser.of(column) for index, column in numbers.items()}
        self._edges = {index: _edges(column, most_bins) for index, column in numbers.items()}
        self._has_gaps = {index for index, column in numbers.items() if not np.isfinite(column).all()}

    def __call__(self, columns: Sequence[Column]) -> EncodedRows:
        rows = len(columns[0])
        bins, bin_counts = np.empty((rows, len(columns)), np.uint8), np.empty(len(columns), np.int64)
        entries: list[tuple[Any, Any]] = [(0, 1.0)]
        spans = []
        width = 1
        for index, column in enumerate(columns):
            start = width
            if levels := self._levels.get(index):
                bin_counts[index] = min(levels, TREE_LEVELS)
                bins[:, index] = np.minimum(column, bin_counts[index] - 1)
                entries.append((width + np.minimum(column, levels - 1), column < levels))
                width += levels
            else:
                standard = self._scales[index](column)
                is_missing = np.isnan(standard)
                # The first bin is for missing values.
                bin_counts[index] = len(self._edges[index][1:]) + 2
                bins[:, index] = np.where(is_missing, 0, 1 + self._edges[index][1:].searchsorted(column, "right"))
                # One wild value in a held-out row would otherwise swamp every other row's error.
                entries.append((width, np.where(is_missing, 0, standard.clip(-_MAX_DEVIATIONS, _MAX_DEVIATIONS))))
                width += 1
                if index in self._has_gaps:
                    entries.append((width, is_missing))
                    width += 1
            spans.append(slice(start, width))
        places, values = np.empty((rows, len(entries)), np.int32), np.empty((rows, len(entries)))
        for slot, (place, value) in enumerate(entries):
            places[:, slot], values[:, slot] = place, value
        starts = np.arange(rows + 1, dtype=np.int32) * len(entries)
        linear = sparse.csr_array((values.ravel(), places.ravel(), starts), shape=(rows, width))
        return EncodedRows(linear, tuple(spans), bins, bin_counts, np.array([is_category(each) for each in columns]))


def encode(columns: Sequence[Column]) -> EncodedRows:
    return Encoder(columns)(columns)


def take(columns: Sequence[Column], rows: IntArray | slice) -> list[Column]:
    return [column[rows] for column in columns]
