"""Which rows meet a condition on a column: for the row filter, and for the rules of a derived column."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from fairdash.arrays import BoolArray
from fairdash.data.columns.column import read_column
from fairdash.data.columns.dates import held_instead_of_dates
from fairdash.data.columns.values import quote_some, rows_holding
from fairdash.data.table import Table
from fairdash.errors import InputError
from fairdash.plan import Plan
from fairdash.plan.preparation import Condition, RowFilter


@dataclass(frozen=True)
class RowsMeeting:
    rows: BoolArray
    unreadable: BoolArray
    """Rows with no number or date, or with a range of their own that lies across an end. They do not meet it."""


def rows_meeting(table: Table, plan: Plan, column: str, condition: RowFilter) -> RowsMeeting:
    nobody = np.zeros(len(table), dtype=bool)
    if not isinstance(condition, Condition):
        return RowsMeeting(rows_holding(table, column, condition), nobody)
    allowed = ~rows_holding(table, column, condition.exclude)
    if not condition.bounds:
        return RowsMeeting(allowed, nobody)
    cells = read_column(table, plan, column)
    # Dates or numbers, which NumPy's types cannot compare as one.
    least: Any
    most: Any
    bounds: list[Any]
    if condition.is_of_dates:
        least = most = cells.dates.values
        bounds = [np.datetime64(bound) for bound in condition.bounds]
    else:
        # An infinite number has no place in a mean, but lies on a definite side of a bound.
        numbers = cells.plain_numbers()
        least, most = (np.where(np.isnan(end), numbers, end) for end in (cells.spans.low, cells.spans.high))
        bounds = cells.on_its_scale(cast("list[float]", condition.bounds))
    if np.isnan(least).all():
        fault = f"“{column}” is given a range of {kind_of_range(condition)}s, but has none."
        raise InputError(f"{fault} {held_instead_of_dates(table, column)}")
    inside, outside = ~np.isnan(least), nobody
    if condition.low is not None:
        inside, outside = inside & (least >= bounds[0]), outside | (most < bounds[0])
    if condition.high is not None:
        inside, outside = inside & (most <= bounds[-1]), outside | (least > bounds[-1])
    return RowsMeeting(allowed & inside, allowed & ~inside & ~outside)


def rows_in_filter(table: Table, plan: Plan) -> BoolArray:
    within = np.ones(len(table), dtype=bool)
    for column, condition in plan.filter.items():
        within &= rows_meeting(table, plan, column, condition).rows
    return within


def is_filtered_by_list(plan: Plan, column: str) -> bool:
    """Whether the filter lists every value to keep, so that none of them is there by oversight."""
    return isinstance(plan.filter.get(column), tuple)


def kind_of_range(condition: RowFilter) -> str:
    return "date" if isinstance(condition, Condition) and condition.is_of_dates else "number"


def values_named(condition: RowFilter) -> tuple[str, ...]:
    return condition.exclude if isinstance(condition, Condition) else condition


def condition_words(column: str, condition: RowFilter) -> str:
    """A condition as it is read back.

    >>> condition_words("age", Condition(**{"from": 18, "exclude": [999]}))
    '“age” is 18 or more and is not “999”'
    """
    if not isinstance(condition, Condition):
        return f"“{column}” is {quote_some(condition, 'or', most=len(condition))}"
    ends = [str(bound) if condition.is_of_dates else f"{bound:.15g}" for bound in condition.bounds]
    clauses = []
    if len(ends) == 2:
        clauses.append(f"is from {ends[0]} to {ends[1]} inclusive")
    elif ends:
        downwards, upwards = ("earlier", "later") if condition.is_of_dates else ("less", "more")
        clauses.append(f"is {ends[0]} or {downwards if condition.low is None else upwards}")
    if condition.exclude:
        clauses.append(f"is not {quote_some(condition.exclude, 'or', most=len(condition.exclude))}")
    return f"“{column}” {' and '.join(clauses)}"
