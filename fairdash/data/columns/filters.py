"""Which rows meet a condition on a column: for the row filter, and for the rules of a derived column."""

from __future__ import annotations

import datetime
from dataclasses import dataclass

import numpy as np

from fairdash.arrays import BoolArray
from fairdash.data.columns.dates import held_instead, read_dates
from fairdash.data.columns.values import quote_some, rows_holding
from fairdash.data.table import Table
from fairdash.errors import InputError
from fairdash.plan import Plan
from fairdash.plan.preparation import Condition, RowFilter


@dataclass(frozen=True)
class Meeting:
    rows: BoolArray
    unreadable: BoolArray
    """Rows that a range cannot place, because they hold no number or no date. They do not meet it."""


def rows_meeting(table: Table, plan: Plan, column: str, condition: RowFilter) -> Meeting:
    nobody = np.zeros(len(table), dtype=bool)
    if not isinstance(condition, Condition):
        return Meeting(rows_holding(table, column, condition), nobody)
    allowed = ~rows_holding(table, column, condition.exclude)
    if not condition.bounds:
        return Meeting(allowed, nobody)
    values = read_dates(table, plan, column).values if condition.is_of_dates else table.numbers(column).values
    if np.isnan(values).all():
        fault = f"“{column}” is given a range of {kind_of_range(condition)}s, but has none."
        raise InputError(f"{fault} {held_instead(table, column)}")
    unreadable = np.isnan(values) | rows_holding(table, column, plan.missing.get(column, ()))
    inside = ~unreadable
    for bound, compare in ((condition.low, np.greater_equal), (condition.high, np.less_equal)):
        if bound is not None:
            inside &= compare(values, np.datetime64(bound) if isinstance(bound, datetime.date) else bound)
    return Meeting(allowed & inside, allowed & unreadable)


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
