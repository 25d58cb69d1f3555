"""What the set-up form can offer for a column, before the plan as a whole is valid."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fairdash.data.capacity import MAX_GROUPS
from fairdash.data.columns.values import TextColumn, categorise, match_key
from fairdash.data.estimated.groups import estimation_of
from fairdash.data.preparing.steps import columns_by_role
from fairdash.data.roles.attributes import is_numeric_attribute, read_attribute
from fairdash.data.table import Table
from fairdash.errors import InputError
from fairdash.plan import Plan
from fairdash.plan.model import with_uploads


def distinct_values(table: Table, column: str) -> list[str]:
    """A column's values with spellings merged, commonest first; none if there are too many to choose from."""
    if column not in table.columns or len(table.levels(column).labels) > 2 * MAX_GROUPS:
        return []
    return list(table.remembered(column, "values", lambda: categorise(TextColumn.read(table, column)).labels))


def as_offered(values: Sequence[str], options: Sequence[str]) -> list[str]:
    """Values from a plan in the spelling of the options, so that "1" is found among "1.0" and "2.0"."""
    by_key = {match_key(option): option for option in options}
    return list(dict.fromkeys(by_key.get(match_key(value), value) for value in values))


def holds_numbers(table: Table, column: str) -> bool:
    return column in table.columns and table.is_numeric(column)


def _plan_for(name: str, settings: Mapping[str, Any]) -> Plan:
    return Plan(protected=[name], positive_is="adverse", attributes={name: dict(settings) | {"reference": None}})


def is_banded(table: Table, name: str, settings: Mapping[str, Any]) -> bool:
    try:
        return holds_numbers(table, name) and is_numeric_attribute(table, _plan_for(name, settings), name)
    except InputError:
        return True


def groups_of(
    table: Table, name: str, settings: Mapping[str, Any], uploads: Mapping[str, bytes] | None = None
) -> list[str]:
    """The groups that an attribute would have; none where its settings have a fault, which the plan then reports."""
    try:
        plan = with_uploads(_plan_for(name, settings), uploads or {})
        for column, role in columns_by_role(plan):
            table.require(column, role)
        if plan.is_estimated(name):
            return list(estimation_of(table, plan, name).probabilities.groups)
        return list(read_attribute(table, plan, name, np.arange(len(table)), None).labels)
    except InputError:
        return []


def parse_bands(text: str) -> list[float]:
    """Band edges as a person types them.

    >>> parse_bands("45, 25")
    [25.0, 45.0]
    """
    if ambiguous := re.search(r"\d+,\d{3}\b", text):
        raise InputError(f"“{ambiguous[0]}” could be one number or two. Leave out the comma, or put a space after it.")
    try:
        return sorted({float(edge) for edge in re.split(r"[,;\s]+", text) if edge})
    except ValueError:
        raise InputError(f"Bands are numbers separated by commas, such as 25, 45, not “{text}”.") from None
