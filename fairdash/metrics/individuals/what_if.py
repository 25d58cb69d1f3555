"""One person's score with some of their inputs changed. It names an individual, and so is never part of an audit."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairdash.data.narrowing import row_names
from fairdash.errors import InputError
from fairdash.metrics.context import Context, once
from fairdash.metrics.individuals.gap_parts import model_inputs
from fairdash.metrics.individuals.risk import SYSTEM_PARTS, checked_model
from fairdash.progress import ignore_progress
from fairdash.stats.individuals.swaps import Answers

Value = float | str | bool | None


@dataclass(frozen=True)
class ModelInput:
    name: str
    value: Value
    """The person's own; None where it is missing."""
    options: tuple[Value, ...] = ()
    """For a category, the values that the file has."""
    is_whole_number: bool = False


@once(*SYSTEM_PARTS)
def _names(context: Context) -> pd.Series:
    """Each scored person's identifier or, with none, the number of their row."""
    return row_names(context.data, checked_model(context).people).iloc[:, 0].astype("str").str.strip()


def first_person(context: Context) -> str:
    return str(_names(context).dropna().iloc[0])


def _inputs_of(context: Context, person: str) -> pd.DataFrame:
    found = np.flatnonzero(_names(context) == person.strip())
    if not found.size:
        raise InputError(f"Nobody with a score here has “{person}” as their {context.plan.identifier or 'row number'}.")
    return checked_model(context).rows(found[:1]).reset_index(drop=True)


@once(*SYSTEM_PARTS)
def _options(context: Context, name: str) -> tuple[Value, ...]:
    column = checked_model(context).scorer.inputs[name]
    return () if column.dtype.kind in "iuf" else tuple(sorted(column.dropna().unique().tolist(), key=str))


def inputs_of(context: Context, person: str) -> list[ModelInput]:
    """What the model reads of a person, or of their first row if they have several."""
    row = _inputs_of(context, person)
    return [
        ModelInput(name, None if pd.isna(value) else value, _options(context, name), row[name].dtype.kind in "iu")
        for name in model_inputs(context)
        for value in row[name].tolist()
    ]


def what_if(context: Context, person: str, changes: Mapping[str, Value]) -> Answers:
    """The model's answer for the person as they are, then with the changes."""
    own = _inputs_of(context, person)
    changed = own.copy()
    for name, value in changes.items():
        is_number = own[name].dtype.kind in "iuf"
        changed[name] = pd.Series([np.nan if value is None else value], dtype=None if is_number else own[name].dtype)
    return checked_model(context).answer(pd.concat([own, changed], ignore_index=True), ignore_progress)
