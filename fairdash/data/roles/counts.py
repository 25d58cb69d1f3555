"""How many people each row stands for, and between what bounds where a published table hides the number."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.data.columns.column import read_column
from fairdash.data.columns.values import quote_some
from fairdash.data.roles.hidden import bounds_of_hidden
from fairdash.data.table import Table
from fairdash.errors import InputError
from fairdash.formatting import join_words, plural
from fairdash.plan import Plan
from fairdash.plan.tables import CountColumns

MOST_PEOPLE = 10**10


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
    fewest: FloatArray
    most: FloatArray
    assumed: tuple[str, ...] = ()
    """What was taken of each mark that gives no range, such as: “s” as at most 5."""

    @classmethod
    def read(cls, table: Table, plan: Plan, name: str | int, *, is_part: bool = False) -> CountColumn:
        """A number stands for a column that holds it in every row. `is_part` says that a total bounds it."""
        if isinstance(name, int):
            none, same = np.zeros(len(table), bool), np.full(len(table), name)
            return cls(table, f"{name:,}", same, none, none, same.astype(float), same.astype(float))
        values: FloatArray = table.numbers(name, counts=True).values
        marked = read_column(table, plan, name).marked
        whole = (values >= 0) & (values <= MOST_PEOPLE) & (values == np.floor(values)) & ~marked
        people = np.where(whole, values, 0).astype(np.int64)
        hidden, fewest, most, assumed = bounds_of_hidden(table, name, people, marked, is_part=is_part)
        return cls(table, name, people, hidden, ~whole & ~hidden, fewest, most, assumed)

    def check(self, kept: BoolArray) -> None:
        if (wrong := self.wrong & kept).any():
            row = int(wrong.argmax())
            is_fraction = self.table.numbers(self.name, counts=True).values[row] % 1 > 0
            advice = "If that hides a small number, list it under the column's missing values."
            raise InputError(
                f"The count column “{self.name}” must hold whole numbers of people, from 0 to {MOST_PEOPLE:,}, but "
                f"{self.table.place(row)} has “{self.table.text(self.name, row)}”. "
                + ("If it holds shares, use it as the weight or the rate instead." if is_fraction else advice)
            )

    def middle(self, kept: BoolArray) -> IntArray:
        """Each count, or the middle of its range. Raises `InputError` for a range that has no end."""
        if (endless := np.isinf(self.most) & kept).any():
            row = int(endless.argmax())
            raise InputError(
                f"“{self.name}” has “{self.table.text(self.name, row)}” on {self.table.place(row)}, which could be any "
                "number of people. Name it as a range, such as 100-500, in a new column, or filter the row out."
            )
        return np.ceil((self.fewest + np.where(np.isinf(self.most), self.fewest, self.most)) / 2).astype(np.int64)


@dataclass(frozen=True, eq=False)
class RowCounts:
    people: IntArray | None
    """None where each row is one person. A hidden count has a likely value."""
    bounds: FloatArray | None = None
    """Where any count is hidden, the fewest and the most people of each row."""
    warning: str | None = None


def read_counts(table: Table, plan: Plan, kept: BoolArray) -> RowCounts:
    """Every row's people. Only the rows that the filter has kept must have a usable count."""
    if plan.decision_counts:
        return _from_count_table(table, plan, plan.decision_counts, kept)
    if not plan.count:
        return RowCounts(table.repeats)
    column = CountColumn.read(table, plan, plan.count)
    column.check(kept)
    copies = np.ones(len(table), np.int64) if table.repeats is None else table.repeats
    if not (column.hidden & kept).any():
        return RowCounts(column.people * copies)
    bounds = np.column_stack([column.fewest * copies, column.most * copies])
    return RowCounts(column.middle(kept) * copies, bounds, _warning_of_hidden(kept, column))


def _from_count_table(table: Table, plan: Plan, columns: CountColumns, kept: BoolArray) -> RowCounts:
    """The table has two rows for each of the file's: those with the positive decision, then the rest."""
    wide, kept = table.before_last_step, kept[::2]
    total = CountColumn.read(wide, plan, columns.total)
    total.check(kept)
    if columns.positive:
        positive = CountColumn.read(wide, plan, columns.positive, is_part=True)
        positive.check(kept)
    else:
        positive = _from_rates(plan, columns.column, total, kept)
    if (too_many := (positive.fewest > total.most) & kept & ~total.hidden).any():
        row = int(too_many.argmax())
        raise InputError(
            f"On {wide.place(row)}, “{positive.name}” ({wide.text(positive.name, row)}) is more than “{total.name}” "
            f"({total.people[row]:,}), of which it should be a part. Check that the two are not swapped."
        )
    if not ((positive.hidden | total.hidden) & kept).any():
        return RowCounts(_alternating(positive.people, np.maximum(total.people - positive.people, 0)))
    total = _at_least_its_part(total, positive)
    everyone, fewest, most = total.middle(kept), positive.fewest, np.minimum(positive.most, total.most)
    # A wide range has its middle far from any real count, so the rate of the rows shown is the better guess.
    shown = kept & ~positive.hidden & ~total.hidden
    usual = positive.people[shown].sum() / max(total.people[shown].sum(), 1) if shown.any() else 0.5
    likely = np.ceil(np.clip(np.minimum((fewest + most) / 2, usual * everyone), np.maximum(fewest, 1), most))
    likely = np.where(positive.hidden, np.minimum(likely, everyone), positive.people).astype(np.int64)
    people = _alternating(likely, np.maximum(everyone - likely, 0))
    fewest_of_rest, most_of_rest = np.maximum(total.fewest - most, 0), total.most - fewest
    bounds = np.column_stack([_alternating(fewest, fewest_of_rest), _alternating(most, most_of_rest)])
    return RowCounts(people, bounds, _warning_of_hidden(kept, positive, total))


def _alternating(positive: NDArray[Any], rest: NDArray[Any]) -> NDArray[Any]:
    """In the order of the unfolded table's rows."""
    return np.column_stack([positive, rest]).ravel()


def _at_least_its_part(total: CountColumn, part: CountColumn) -> CountColumn:
    """The total with narrower bounds where it is hidden."""
    fewest, most = (np.where(total.hidden, np.maximum(end, part.fewest), end) for end in (total.fewest, total.most))
    return replace(total, fewest=fewest, most=most)


def shares_in(table: Table, plan: Plan, name: str) -> tuple[FloatArray, bool]:
    """A column of rates as shares of 1, and whether it was in per cent without saying so, as any rate over 1 shows."""
    rates = read_column(table, plan, name).plain_numbers()
    is_per_cent = not table.has_percentages(name) and bool((rates > 1).any())
    return rates / 100 if is_per_cent else rates, is_per_cent


def _from_rates(plan: Plan, name: str, total: CountColumn, kept: BoolArray) -> CountColumn:
    """To the nearest person. A rate that is hidden could be any."""
    table = total.table
    shares, marked = shares_in(table, plan, name)[0], read_column(table, plan, name).marked
    is_rate = (shares >= 0) & (shares <= 1)
    if (wrong := ~is_rate & ~marked & kept & (total.most > 0)).any():
        row = int(wrong.argmax())
        raise InputError(
            f"“{name}” must hold rates, from 0 to 1 or in per cent, but {table.place(row)} has "
            f"“{table.text(name, row)}”. If that hides a rate, list it under the column's missing values."
        )
    fewest = np.floor(np.where(is_rate, shares, 0) * total.fewest + 0.5)
    most = np.floor(np.where(is_rate, shares, 1) * np.minimum(total.most, MOST_PEOPLE) + 0.5)
    hidden = marked | total.hidden
    return CountColumn(table, name, np.where(hidden, 0, fewest).astype(np.int64), hidden, wrong, fewest, most)


def _warning_of_hidden(kept: BoolArray, *columns: CountColumn) -> str:
    table, rows = columns[0].table, np.any([column.hidden for column in columns], axis=0) & kept
    texts = [table.text(one.name, row) for one in columns for row in np.flatnonzero(one.hidden & kept)[:1000].tolist()]
    assumed = [f"{words} in “{column.name}”" for column in columns for words in column.assumed]
    return (
        f"A count is hidden in {plural(int(rows.sum()), 'row')}, as {quote_some(dict.fromkeys(texts))}, first on "
        f"{table.place(int(rows.argmax()))}. Figures take each at a likely value, the intervals of rates cover every "
        "value that it could have, and a gap is reported only if it holds for them all."
        + (f" Going by the counts that are shown, that takes {join_words(assumed)}." if assumed else "")
    )
