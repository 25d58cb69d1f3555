"""The legitimate factors that a comparison holds equal."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairdash.arrays import BoolArray, IntArray
from fairdash.data.columns.column import read_column
from fairdash.data.dataset import Dataset
from fairdash.data.roles.features import MISSING_LEVEL, is_read_as_numbers, read_categories
from fairdash.errors import UndefinedError


@dataclass(frozen=True, eq=False)
class Control:
    name: str
    values: NDArray[Any]
    """Numbers, NaN where a row has none; or each row's position in `levels`."""
    levels: tuple[str, ...] | None = None

    @property
    def missing(self) -> BoolArray:
        if self.levels is None:
            return np.isnan(self.values)
        return self.values == (len(self.levels) - 1 if self.levels[-1] == MISSING_LEVEL else -1)

    def take(self, rows: IntArray | BoolArray | slice) -> Control:
        return replace(self, values=self.values[rows])


def is_numeric_control(data: Dataset, name: str) -> bool:
    return is_read_as_numbers(data.table, data.plan, name)


def read_control(data: Dataset, name: str) -> Control:
    """For the rows audited."""
    table, plan = data.table, data.plan
    if name in table.coarsened:
        raise UndefinedError(f"Needs each person's own “{name}”, and this file was too large to load.")
    if is_numeric_control(data, name):
        return Control(name, read_column(table, plan, name).numbers(data.rows))
    return Control(name, *read_categories(table, plan, name, data.rows))
