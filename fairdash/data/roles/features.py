"""The non-protected inputs, as numbers and category codes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.data.columns.column import MOST_NUMBERS_READ_AS_CODES, read_column
from fairdash.data.columns.values import TextColumn, categorise
from fairdash.data.table import Table
from fairdash.plan import Plan

MISSING_LEVEL = "(missing)"


@dataclass(frozen=True, eq=False)
class Features:
    numeric: FloatArray
    """One column per numeric feature, NaN where a row has no finite number."""
    codes: IntArray
    """One column per categorical feature, counted from 0, commonest first; a missing category is the last level."""
    numeric_names: tuple[str, ...]
    categorical_names: tuple[str, ...]
    levels: tuple[tuple[str, ...], ...]

    def __len__(self) -> int:
        return len(self.numeric)

    @property
    def names(self) -> tuple[str, ...]:
        return self.numeric_names + self.categorical_names

    def take(self, rows: IntArray | BoolArray) -> Features:
        return replace(self, numeric=self.numeric[rows], codes=self.codes[rows])

    def missing(self) -> dict[str, BoolArray]:
        """The rows that lack a value, for each feature that has any."""
        absent = {name: np.isnan(self.numeric[:, index]) for index, name in enumerate(self.numeric_names)}
        for index, (name, levels) in enumerate(zip(self.categorical_names, self.levels, strict=True)):
            if levels[-1] == MISSING_LEVEL:
                absent[name] = self.codes[:, index] == len(levels) - 1
        return {name: rows for name, rows in absent.items() if rows.any()}


def read_categories(
    table: Table, plan: Plan, name: str, rows: IntArray, names: Mapping[str, str] | None = None
) -> tuple[IntArray, tuple[str, ...]]:
    """A column's codes and levels, a missing value being a level of its own."""
    column = categorise(TextColumn.read(table, name, rows), unknown=plan.missing.get(name, ()), names=names)
    return with_missing_level(column.codes, column.labels)


def with_missing_level(
    codes: IntArray, labels: tuple[str, ...], name: str = MISSING_LEVEL
) -> tuple[IntArray, tuple[str, ...]]:
    """The rows whose code is -1, if there are any, as a last level."""
    if (codes >= 0).all():
        return codes, labels
    return np.where(codes < 0, len(labels), codes), (*labels, name)


def is_read_as_numbers(table: Table, plan: Plan, name: str) -> bool:
    """For a feature or a control. A few dates, such as those of some intakes, serve better as categories."""
    if name in plan.categorical:
        return False
    kind = read_column(table, plan, name).kind
    return kind == "number" or (kind == "date" and len(table.distinct_texts(name)[1]) > MOST_NUMBERS_READ_AS_CODES)


def read_features(table: Table, plan: Plan, rows: IntArray) -> Features:
    numeric_names = tuple(name for name in plan.features if is_read_as_numbers(table, plan, name))
    categorical_names = tuple(name for name in plan.features if name not in numeric_names)
    numeric = np.empty((len(rows), len(numeric_names)))
    for index, name in enumerate(numeric_names):
        numeric[:, index] = read_column(table, plan, name).numbers(rows)
    codes = np.empty((len(rows), len(categorical_names)), dtype=np.int32)
    levels = []
    for index, name in enumerate(categorical_names):
        codes[:, index], labels = read_categories(table, plan, name, rows)
        levels.append(labels)
    return Features(numeric, codes, numeric_names, categorical_names, tuple(levels))
