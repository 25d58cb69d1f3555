"""How many people each row stands for, and what to do where a published table hides the number."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.data.columns.bands import written_range
from fairdash.data.columns.values import quote_some, rows_holding
from fairdash.data.table import Table
from fairdash.errors import InputError
from fairdash.formatting import format_interval, plural
from fairdash.plan import Plan
from fairdash.plan.tables import CountColumns

MOST_PEOPLE = 10**10
_MOST_ROWS_DESCRIBED = 3


@dataclass(frozen=True, eq=False)
class CountColumn:
    """Read over the whole table. A fault matters only in a row that is audited."""

    table: Table
    name: str
    people: IntArray
    """0 where the cell is hidden or wrong."""
    hidden: BoolArray
    """Cells such as "<10", and those that the plan marks as missing."""
    wrong: BoolArray

    @classmethod
    def read(cls, table: Table, plan: Plan, name: str) -> CountColumn:
        numbers = table.numbers(name, counts=True)
        values: FloatArray = numbers.values
        hidden = rows_holding(table, name, plan.missing.get(name, ()))
        if numbers.is_text.any():
            levels = table.levels(name)
            hidden |= np.array([written_range(label) is not None for label in levels.labels])[levels.codes]
        whole = (values >= 0) & (values <= MOST_PEOPLE) & (values == np.floor(values))
        return cls(table, name, np.where(whole & ~hidden, values, 0).astype(np.int64), hidden, ~whole & ~hidden)

    def check(self, kept: BoolArray) -> None:
        if (wrong := self.wrong & kept).any():
            row = int(wrong.argmax())
            raise InputError(
                f"The count column “{self.name}” must hold whole numbers of people, from 0 to {MOST_PEOPLE:,}, but "
                f"{self.table.place(row)} has “{self.table.text(self.name, row)}”. If that hides a small number, "
                "list it under the column's missing values."
            )


@dataclass(frozen=True, eq=False)
class Counts:
    people: IntArray | None
    """None where each row is one person."""
    withheld: BoolArray
    """Rows that cannot be used, because their count or that of their counterpart is hidden."""
    warning: str | None = None


def read_counts(table: Table, plan: Plan, kept: BoolArray) -> Counts:
    """Every row's people. Only the rows that the filter has kept must have a usable count."""
    if plan.decision and plan.decision.counts:
        return _from_count_table(table, plan, plan.decision.counts, kept)
    if not plan.count:
        return Counts(table.repeats, np.zeros(len(table), dtype=bool))
    column = CountColumn.read(table, plan, plan.count)
    column.check(kept)
    people = column.people if table.repeats is None else column.people * table.repeats
    if not (hidden := column.hidden & kept).any():
        return Counts(people, hidden)
    withheld = _with_counterparts(table, plan, hidden) & kept
    texts = dict.fromkeys(table.text(plan.count, row) for row in np.flatnonzero(hidden).tolist())
    warning = (
        f"The count in “{plan.count}” is hidden as {quote_some(texts)} in {plural(int(hidden.sum()), 'row')}, first "
        f"on {table.place(int(hidden.argmax()))}. Each is left out, along with the rows for the same people's other "
        f"results ({plural(int(people[withheld].sum()), 'person', 'people')}), since those alone would give a false "
        "rate. Small counts are the ones hidden, so a gap may be hidden with them."
    )
    return Counts(people, withheld, warning)


def _with_counterparts(table: Table, plan: Plan, hidden: BoolArray) -> BoolArray:
    """The hidden rows, and those that differ from one only in the result and the count."""
    results = {plan.count, *(role.column for role in (plan.score, plan.decision, plan.outcome) if role)}

    def sets_by(columns: list[str]) -> IntArray:
        codes = pd.DataFrame({name: table.levels(name).codes for name in columns})
        return codes.groupby(list(codes.columns)).ngroup().to_numpy()

    sets = sets_by([name for name in table.columns if name not in results])
    if (np.bincount(sets)[sets[hidden]] == 1).all():
        # Some further column, such as a percentage, tells every row apart.
        sets = sets_by([*plan.protected, *plan.strata, *(plan.segments.by if plan.segments else ())])
    return np.isin(sets, sets[hidden])


def _from_count_table(table: Table, plan: Plan, columns: CountColumns, kept: BoolArray) -> Counts:
    """The table has two rows for each of the file's: those with the positive decision, then the rest."""
    wide, kept = table.history.made_from, kept[::2]
    assert wide is not None
    positive, total = (CountColumn.read(wide, plan, name) for name in (columns.positive, columns.total))
    positive.check(kept)
    total.check(kept)
    hidden = (positive.hidden | total.hidden) & kept
    if (too_many := (positive.people > total.people) & kept & ~hidden).any():
        row = int(too_many.argmax())
        raise InputError(
            f"On {wide.place(row)}, “{columns.positive}” ({positive.people[row]:,}) is more than “{columns.total}” "
            f"({total.people[row]:,}), of which it should be a part. Check that the two are not swapped."
        )
    rest = np.maximum(total.people - positive.people, 0)
    people = np.column_stack([positive.people, rest]).ravel()
    if not hidden.any():
        return Counts(people, np.repeat(hidden, 2))
    rows = np.flatnonzero(hidden).tolist()
    described = " ".join(_describe_hidden(plan, positive, total, row) for row in rows[:_MOST_ROWS_DESCRIBED])
    warning = (
        f"A count is hidden in {plural(len(rows), 'row')}, left out of every figure. {described} "
        "Small counts are the ones hidden, so a gap may be hidden with them."
    )
    return Counts(people, np.repeat(hidden, 2), warning)


def _describe_hidden(plan: Plan, positive: CountColumn, total: CountColumn, row: int) -> str:
    table = total.table
    who = quote_some(table.text(name, row) for name in plan.protected if name in table.columns)
    part, whole = table.text(positive.name, row), table.text(total.name, row)
    span, everyone = written_range(part), int(total.people[row])
    rate = ""
    if span and everyone:
        low, high = np.clip(np.array(span) / everyone, 0, 1)
        rate = f", a rate of {format_interval(low, high, 'share')}"
    return f"On {table.place(row)}, {who} has “{part}” of “{whole}”{rate}."
