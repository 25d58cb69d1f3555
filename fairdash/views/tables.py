"""Cells and tables of figures."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from fairdash.formatting import Unit, people
from fairdash.metrics.base import Result
from fairdash.views.blocks import Cell, Column, Estimate, Grid
from fairdash.views.group_figures import extra_number, is_small

_Item = TypeVar("_Item")


def or_blank(value: float | None) -> Cell:
    """For a figure that a row need not have, which would otherwise read “undefined”."""
    return "" if value is None else value


def estimate(row: Result, note: str = "", unit: Unit | None = None) -> Estimate:
    return Estimate(row.value, row.low, row.high, note, unit)


def cell(row: Result | None, note: str = "", unit: Unit | None = None) -> Cell:
    """A figure with its interval and a note, or the reason why there is none."""
    if row is None:
        return ""
    return estimate(row, note if row.value is not None else row.note or "", unit)


def extra_cell(row: Result | None, key: str) -> Cell:
    """One of a row's further figures, if it has it."""
    return or_blank(extra_number(row, key))


def extra_estimate(row: Result, key: str) -> Estimate:
    """One of a row's further figures, with the interval that it has beside it."""
    return Estimate(row.number(key), row.number(f"{key}_low"), row.number(f"{key}_high"))


def small_note(row: Result) -> str:
    return "small group" if is_small(row) else ""


def _sized_cell(row: Result, size: str) -> Cell:
    return cell(row, f"{size}, small group" if is_small(row) else size)


def counted_cell(row: Result | None) -> Cell:
    """A figure with the number of people behind it."""
    return _sized_cell(row, people(row.n)) if row and row.n else cell(row)


def rate_cell(row: Result | None) -> Cell:
    count = extra_number(row, "count")
    if row is None or count is None or not row.n:
        return cell(row)
    # A weighted or estimated share is not the one count over the other, and must not look as if it were.
    is_quotient = row.value is None or math.isclose(count / row.n, row.value)
    return _sized_cell(row, f"{count:,} of {row.n:,}" if is_quotient else f"from {people(row.n)}")


def grid_of_groups(attribute: str, title: str, columns: Mapping[Column, Sequence[Cell]], caption: str) -> Grid:
    return Grid(title, list(columns), list(zip(*columns.values(), strict=True)), caption, attribute=attribute)


def without_empty_columns(grid: Grid) -> Grid:
    kept = [place for place in range(len(grid.columns)) if any(row[place] != "" for row in grid.rows)]
    rows = [[row[place] for place in kept] for row in grid.rows]
    return replace(grid, columns=[grid.columns[place] for place in kept], rows=rows)


def continued_tables(title: str, items: Sequence[_Item], across: int) -> list[tuple[str, Sequence[_Item]]]:
    """The title and the items of each table that it takes, with so many items to a table."""
    starts = range(0, len(items), across)
    return [(f"{title}, continued" if start else title, items[start : start + across]) for start in starts]
