"""Charts with a mark or a series for each group."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fairdash.audit import Audit
from fairdash.charts.spec import Axis, Dots, HeatMap, Mark, Series, Values
from fairdash.data.summary import Grouping
from fairdash.findings.finding import heads
from fairdash.formatting import CROSS, people
from fairdash.metrics.base import Result
from fairdash.views.blocks import Estimate
from fairdash.views.group_figures import Rows, count_groups, is_small, with_reference

MOST_CHARTED = 40
_MOST_COLUMNS = 8


def values_and_ends(rows: Sequence[Result | Estimate | None]) -> tuple[Values, Values, Values]:
    """The figures, the low ends of their intervals, and the high ends."""
    values, low, high = ([getattr(row, part, None) for row in rows] for part in ("value", "low", "high"))
    return values, low, high


def series_of(name: str, rows: Sequence[Result | None], style: int | None = None) -> Series:
    return Series(name, *values_and_ends(rows), small=[is_small(row) for row in rows], style=style)


def figures_of(column: pd.Series) -> list[float | None]:
    return [None if pd.isna(value) else float(value) for value in column]


def series_by_group(
    grouping: Grouping,
    cells: pd.DataFrame,
    along: str,
    categories: Sequence[str],
    *,
    groups: Sequence[str] | None = None,
    small_under: int | None = None,
) -> list[Series]:
    """From a table with a `value` and its interval for each group and each category of the column `along`.

    Unless the groups are named, they are those that the table holds.
    """
    present, series = set(cells["group"]), []
    for group in groups or [group for group in grouping.groups if group in present]:
        own = cells[cells["group"] == group].set_index(along).reindex(categories)
        values, low, high = (figures_of(own[part]) for part in ("value", "low", "high"))
        small = () if small_under is None else (own["n"] < small_under).tolist()
        series.append(Series(group, values, low, high, small=small, style=grouping.groups.index(group)))
    return series


def keep_largest(sizes: pd.Series, most: int) -> pd.Series:
    """In the order that they had."""
    return sizes[sizes.index.isin(sizes.nlargest(most).index)]


def groups_drawn_note(grouping: Grouping, drawn: int) -> str:
    """What a caption adds where the smaller groups are left out."""
    in_all = count_groups(grouping)
    return f" {drawn} of {in_all:,} groups are drawn, the largest." if drawn < in_all else ""


def largest_groups(grouping: Grouping, most: int) -> list[str]:
    """The reference and the largest of the others, in the attribute's own order."""
    sizes = dict(zip(grouping.groups, grouping.sizes, strict=True))
    kept = set(sorted(sizes, key=lambda group: (group != grouping.reference, -sizes[group]))[:most])
    return [group for group in grouping.groups if group in kept]


def group_chart(
    audit: Audit,
    grouping: Grouping,
    rows: Rows,
    title: str,
    axis: Axis,
    marks: Sequence[Mark] = (),
    centre: float | None = None,
) -> Dots | HeatMap:
    """A dot and interval for each group or, for an intersection, a heat map."""
    sample = heads(audit.plan, sum(row.n or 0 for row in rows.values()))
    if grouping.parts:
        return _heat_map(audit, grouping, rows, title, axis, sample, centre)
    groups = largest_groups(grouping, MOST_CHARTED)
    caption = "Lines are 95% intervals."
    if any(is_small(rows.get(group)) for group in groups):
        caption += f" Hollow dots rest on fewer than {audit.plan.min_group_size} people."
    if len(groups) < len(grouping.groups):
        caption += f" The {len(groups)} largest of {len(grouping.groups):,} groups are drawn."
    return Dots(
        title=title,
        caption=caption,
        sample=sample,
        categories=[with_reference(grouping, group) for group in groups],
        series=[series_of(axis.label, [rows.get(group) for group in groups])],
        x=axis,
        category_label=audit.words.column(grouping.name),
        category_styles=[grouping.groups.index(group) for group in groups],
        marks=marks,
        attribute=grouping.name,
    )


def _heat_map(
    audit: Audit, grouping: Grouping, rows: Rows, title: str, axis: Axis, sample: str, centre: float | None
) -> HeatMap:
    parts = [audit.grouping(part) for part in grouping.parts]
    across = min(reversed(range(len(parts))), key=lambda part: len(parts[part].groups))
    down = [part for index, part in enumerate(parts) if index != across]
    cells = np.arange(len(grouping.groups)).reshape([len(part.groups) for part in parts])
    cells = np.moveaxis(cells, across, -1).reshape(-1, len(parts[across].groups))
    sizes = np.array(grouping.sizes)[cells]
    kept_rows = np.sort(np.argsort(-sizes.sum(axis=1), kind="stable")[:MOST_CHARTED])
    kept_columns = np.sort(np.argsort(-sizes.sum(axis=0), kind="stable")[:_MOST_COLUMNS])
    groups = [[grouping.groups[index] for index in line] for line in cells[np.ix_(kept_rows, kept_columns)]]
    shown = [[rows.get(group) for group in line] for line in groups]
    places = np.transpose(np.unravel_index(kept_rows, [len(part.groups) for part in down]))
    caption = f"Starred cells hold fewer than {audit.plan.min_group_size} people, and can swing widely by chance."
    if len(kept_rows) * len(kept_columns) < cells.size:
        caption += " Only the largest rows and columns are drawn."
    return HeatMap(
        title=title,
        caption=caption,
        sample=sample,
        rows=[CROSS.join(part.groups[at] for part, at in zip(down, place, strict=True)) for place in places],
        columns=[parts[across].groups[column] for column in kept_columns],
        values=[[row.value if row else None for row in line] for line in shown],
        scale=axis,
        row_label=CROSS.join(part.name for part in down),
        column_label=parts[across].name,
        notes=[[_size_note(row) for row in line] for line in shown],
        small=[[is_small(row) and bool(row and row.n) for row in line] for line in shown],
        groups=groups,
        centre=centre,
        attribute=grouping.name,
    )


def _size_note(row: Result | None) -> str:
    if row is None or row.n is None:
        return ""
    return people(row.n) if row.n else "nobody"
