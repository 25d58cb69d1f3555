"""A table's columns in the types that a model expects."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fairdash.arrays import FloatArray
from fairdash.data.columns.values import quote_some
from fairdash.data.table import Table
from fairdash.errors import InputError
from fairdash.plan import Plan

_TRUTH = {"true": 1.0, "false": 0.0}


def as_numbers(table: Table, column: str) -> FloatArray:
    """For an input that the model takes as a number. True and false count as 1 and 0."""
    numbers = table.numbers(column)
    if not numbers.is_text.any() or table.is_numeric(column):
        return numbers.values
    levels = table.levels(column)
    if all(label.casefold() in _TRUTH for label in levels.labels if label):
        return np.array([_TRUTH.get(label.casefold(), np.nan) for label in levels.labels])[levels.codes]
    row = int(numbers.is_text.argmax())
    raise InputError(
        f"The model takes “{column}” as a number, but {table.place(row)} holds “{table.text(column, row)}”. "
        "Give the file with the codes that the model was trained on, or use a probe file."
    )


def as_categories(table: Table, column: str) -> pd.Categorical:
    levels = table.levels(column)
    return pd.Categorical.from_codes(levels.codes, pd.Index(levels.labels, dtype="str"))


def as_typed(table: Table, column: str) -> pd.Series:
    """The caller's own column for a DataFrame; for a file, whole numbers, numbers, truth values or text."""
    if table.lines is None:
        return table.frame[column].reset_index(drop=True)
    if table.is_numeric(column):
        values = table.numbers(column).values
        whole = bool((np.abs(values) < 2**53).all() and (values == np.round(values)).all())
        return pd.Series(values.astype(np.int64) if whole else values)
    text = pd.Series(as_categories(table, column))
    if all(label.casefold() in _TRUTH for label in text.cat.categories):
        return pd.Series(as_numbers(table, column).astype(bool))
    return text.astype("str").where(text != "")


def find_column(table: Table, name: str) -> str | None:
    """The column that a model calls `name`. Exporters replace spaces and signs, and people change capitals."""
    if name in table.columns:
        return name
    alike = [column for column in table.columns if _letters(column) == _letters(name)]
    return alike[0] if len(alike) == 1 else None


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def refuse_missing(description: str, missing: Sequence[str]) -> None:
    if missing:
        raise InputError(
            f"The {description} needs {quote_some(missing)}, which the file does not have. Check that the model "
            "belongs to this file, and that the file holds every input."
        )


def columns_by_name(table: Table, names: Sequence[str], description: str) -> list[str]:
    found = [find_column(table, name) for name in names]
    refuse_missing(description, [name for name, column in zip(names, found, strict=True) if column is None])
    return [column for column in found if column is not None]


def columns_by_count(table: Table, plan: Plan, width: int, description: str) -> list[str]:
    """For a model that names no inputs: the first natural choice that has as many columns, in the file's order."""
    results = {*plan.result_columns, *(role.column for role in plan.other_scores)}
    for chosen in ({*plan.features, *plan.protected}, set(plan.features), set(table.columns) - results):
        if len(chosen) == width:
            return [column for column in table.columns if column in chosen]
    raise InputError(
        f"The {description} takes {width} unnamed inputs, but the set-up has {len(plan.features)} features and "
        f"{len(plan.protected)} protected attributes. Mark exactly its inputs, with the file's columns in its order."
    )
