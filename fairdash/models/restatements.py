"""Columns that say the same thing as another: a copy, a rescaling, or bands such as Low, Medium and High.

Left as they are, those of the answer would give it away in a probe, and those of an attribute would undo a swap.
"""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from fairdash.arrays import FloatArray, IntArray
from fairdash.data.columns.values import wrong_guesses
from fairdash.data.dataset import Dataset
from fairdash.data.roles.attributes import Attribute
from fairdash.data.table import Table

_MOST_ROWS = 50_000
_FEWEST_UNCOMMON_ROWS = 10
"""A column that is nearly always the same can follow any other by luck."""
_ROWS_PER_VALUE = 5
_MOST_BANDS = 20
_STRAY_SHARE = 0.02


def copies_of_the_answer(data: Dataset, people: IntArray) -> list[str]:
    """The columns, features among them, that follow from the score or the decision."""
    plan, rows = data.plan, _evenly_sampled(data.rows[people])
    answers = [role.column for role in (plan.score, plan.decision) if role]
    kept = {*plan.result_columns, *plan.protected, plan.identifier, plan.cluster}
    others = [column for column in data.table.columns if column not in kept]
    return [column for column in others if any(_follows(data.table, answer, column, rows) for answer in answers)]


def restatements(data: Dataset, attribute: Attribute, donors: IntArray, among: Iterable[str]) -> dict[str, IntArray]:
    """The columns that follow from an attribute. Each has, for every donor row, a row with the matching cell."""
    plan, table = data.plan, data.table
    if attribute.name not in table.columns:
        return {}
    results = {*plan.result_columns, *(role.column for role in plan.other_scores)}
    rows, own = _evenly_sampled(data.rows[attribute.codes >= 0]), table.levels(attribute.name).codes

    def usual_row(column: str, donor: int) -> int:
        alike = np.flatnonzero(own == own[donor])
        cells = table.levels(column).codes[alike]
        return int(alike[np.argmax(cells == np.bincount(cells).argmax())])

    return {
        column: np.array([usual_row(column, donor) for donor in donors])
        for column in among
        if column not in results and column not in plan.protected and _follows(table, attribute.name, column, rows)
    }


def _evenly_sampled(rows: IntArray) -> IntArray:
    return rows[:: len(rows) // _MOST_ROWS + 1]


def _follows(table: Table, source: str, column: str, rows: IntArray) -> bool:
    """Whether knowing the source all but settles the column."""
    given, cells = table.levels(source).codes[rows], table.levels(column).codes[rows]
    sizes = np.bincount(cells, minlength=1)
    uncommon = len(rows) - sizes.max()
    if uncommon < _FEWEST_UNCOMMON_ROWS:
        return False
    if len(np.unique(given)) * _ROWS_PER_VALUE <= len(rows):
        return bool(wrong_guesses(given, cells) <= _STRAY_SHARE * uncommon)
    # Values that are nearly all different settle any column, so here only their order counts.
    numbers = _numbers(table, source, rows)
    ranked = np.argsort(numbers)[: np.count_nonzero(~np.isnan(numbers))]
    if (bands := np.count_nonzero(sizes)) <= _MOST_BANDS:
        changes = np.count_nonzero(np.diff(cells[ranked]))
        return bool(bands * _ROWS_PER_VALUE <= len(ranked) and 0 < changes < bands + _STRAY_SHARE * uncommon)
    values = _numbers(table, column, rows[ranked])
    steps = np.diff(values[np.isfinite(values)])
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return bool(rises + falls >= _FEWEST_UNCOMMON_ROWS and min(rises, falls) <= _STRAY_SHARE * (rises + falls))


def _numbers(table: Table, column: str, rows: IntArray) -> FloatArray:
    return table.numbers_or_nan(column)[rows] if table.is_numeric(column) else np.full(len(rows), np.nan)
