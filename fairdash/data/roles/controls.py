"""The legitimate factors that a comparison holds equal."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairdash.arrays import BoolArray, IntArray
from fairdash.data.dataset import Dataset
from fairdash.data.roles.attributes import read_numbers
from fairdash.data.roles.features import MISSING_LEVEL, read_categories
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
    return name not in data.plan.categorical and data.table.is_numeric(name)


def read_control(data: Dataset, name: str) -> Control:
    """For the rows audited."""
    table, plan = data.table, data.plan
    if name in table.coarsened:
        raise UndefinedError(f"Needs each person's own “{name}”, and this file was too large to load.")
    if is_numeric_control(data, name):
        values, marks = table.numbers(name).values, plan.missing.get(name, ())
        needs_no_copy = len(data) == len(table) and not marks and not np.isinf(values).any()
        return Control(name, values if needs_no_copy else read_numbers(table, name, data.rows, marks))
    return Control(name, *read_categories(table, plan, name, data.rows))
