"""The rows that a remedy works on, and their encoding as numbers for a classifier."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.data.roles.features import MISSING_LEVEL, Features
from fairdash.errors import UndefinedError

FEWEST_PEOPLE = 5
MAX_LEVELS = 50
"""Only a category's commonest levels get a column, so that a postcode cannot exhaust the memory."""


@dataclass(frozen=True)
class Rows:
    """People with a known group and outcome.

    `values` has one column for each column of the file: a number (NaN when missing) or a category's code.
    """

    values: FloatArray
    is_category: BoolArray
    is_reference: BoolArray
    outcome: BoolArray
    empty_codes: FloatArray | float = np.nan
    """For each column, the code of the category that stands for an empty cell, if there is one."""

    @classmethod
    def of(cls, features: Features, is_reference: BoolArray, outcome: BoolArray) -> Rows:
        numbers = len(features.numeric_names)
        empty = [len(levels) - 1 if levels[-1] == MISSING_LEVEL else np.nan for levels in features.levels]
        values, is_category = (
            np.column_stack([features.numeric, features.codes]),
            np.arange(len(features.names)) >= numbers,
        )
        return cls(values, is_category, is_reference, outcome, np.array([np.nan] * numbers + empty))

    def __len__(self) -> int:
        return len(self.outcome)

    def take(self, rows: IntArray | BoolArray) -> Rows:
        return replace(self, values=self.values[rows], is_reference=self.is_reference[rows], outcome=self.outcome[rows])

    @property
    def is_empty(self) -> BoolArray:
        return ~np.isfinite(self.values) | (self.values == self.empty_codes)

    def content_order(self) -> IntArray:
        """An order that depends on what the rows hold, and not on where they stood in the file."""
        return np.lexsort((*self.values.T, self.is_reference, self.outcome))

    def require_enough(self, folds: int = 0) -> None:
        least = max(folds, FEWEST_PEOPLE)
        for members, who in (
            (self.outcome, "with a positive outcome"),
            (~self.outcome, "with a negative outcome"),
            (self.is_reference, "in the reference group"),
            (~self.is_reference, "outside the reference group"),
        ):
            if (found := members.sum()) < least:
                raise UndefinedError(f"Training models needs at least {least} people {who}, and the file has {found}.")


class Encoding:
    """Standardised numbers, then one column for each level of each category, as learnt from training rows."""

    def __init__(self, train: Rows) -> None:
        self._is_category = train.is_category
        numbers = train.values[:, ~train.is_category]
        known = [column[np.isfinite(column)] for column in numbers.T]
        self._median = np.array([np.median(column) if len(column) else 0.0 for column in known])
        filled = np.where(np.isfinite(numbers), numbers, self._median)
        # Dividing by the largest size first keeps the variance of huge numbers from overflowing.
        self._unit = np.abs(filled).max(axis=0, initial=np.finfo(float).tiny)
        self._mean = (filled / self._unit).mean(axis=0)
        spread = (filled / self._unit).std(axis=0)
        self._spread = np.where(spread > 1e-12, spread, np.inf)
        self._levels = [_commonest(column) for column in train.values[:, train.is_category].T]
        self.numeric_width = numbers.shape[1]
        self.source: IntArray = np.concatenate(
            [
                np.flatnonzero(~train.is_category),
                np.repeat(np.flatnonzero(train.is_category), [len(levels) for levels in self._levels]),
            ]
        )
        """The column of the file behind each encoded column."""

    def standardised(self, values: FloatArray) -> FloatArray:
        """The numeric columns in standard deviations, a missing number taking the median."""
        numbers = values[:, ~self._is_category]
        filled = np.where(np.isfinite(numbers), numbers, self._median)
        return np.clip((filled / self._unit - self._mean) / self._spread, -1e9, 1e9)

    def encode(self, values: FloatArray, is_reference: BoolArray | None = None) -> FloatArray:
        """The classifier's input. The group, when given, is the last column."""
        encoded = np.zeros((len(values), len(self.source) + (is_reference is not None)), np.float32)
        start = self.numeric_width
        encoded[:, :start] = self.standardised(values)
        for codes, levels in zip(values[:, self._is_category].T, self._levels, strict=True):
            slots = np.searchsorted(levels, codes).clip(max=len(levels) - 1)
            encoded[np.arange(len(values)), start + slots] = levels[slots] == codes
            start += len(levels)
        if is_reference is not None:
            encoded[:, -1] = is_reference
        return encoded


def _commonest(codes: FloatArray) -> FloatArray:
    levels, counts = np.unique(codes, return_counts=True)
    return np.sort(levels[np.argsort(-counts, kind="stable")[:MAX_LEVELS]])
