"""Charts and cells for figures that have one row per group."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from fairdash.audit import Audit
from fairdash.charts.spec import Axis, Chart, Dots, HeatMap, Mark, Series
from fairdash.comparisons import Measured
from fairdash.data.roles.attributes import CROSS
from fairdash.data.summary import Grouping
from fairdash.findings.finding import heads
from fairdash.formatting import SIGNIFICANCE_LEVEL, Unit, format_interval, format_value, people
from fairdash.metrics.base import Result
from fairdash.views.blocks import MOST_ROWS_PRINTED, Aside, Block, Cell, Estimate, Grid, Heading

MOST_CHARTED = 40
_MOST_COLUMNS = 8
_MOST_EXTREME = 12

Rows = Mapping[str, Result]
"""One measure's figures for one attribute, by group."""


def gap_words(gap: Result | Measured, unit: Unit = "points") -> str:
    """For instance "24.0 points (95% interval 21.5 to 26.4)"."""
    interval = format_interval(gap.low, gap.high, unit).removesuffix(" points")
    return format_value(gap.value, unit) + (f" (95% interval {interval})" if interval else "")


def beyond_chance(row: Result) -> str:
    """How a gap in points stands to its chance level."""
    opening = f"Luck alone gives gaps of up to {format_value(row.number('chance'), 'points')}"
    adjusted = number(row, "p_holm")
    if adjusted is not None and adjusted <= SIGNIFICANCE_LEVEL:
        return f"{opening}, so this is more than chance."
    if row.p is not None and row.p <= SIGNIFICANCE_LEVEL:
        return f"{opening}. Taken alone this is more than chance, though among several comparisons it could be luck."
    return f"{opening}, so this test cannot tell it from chance."


def rows_by_group(audit: Audit, metric: str, name: str, form: str | None = None) -> dict[str, Result]:
    return {row.group: row for row in audit.select(metric, form, name) if row.group is not None}


def number(row: Result | None, key: str) -> float | None:
    return row.number(key) if row else None


def is_small(row: Result | None) -> bool:
    return bool(row and row.extra.get("small"))


def cell(row: Result | None, note: str = "") -> Cell:
    """A figure with its interval and a note, or the reason why there is none."""
    if row is None:
        return ""
    return Estimate(row.value, row.low, row.high, note if row.value is not None else row.note or "")


def rate_cell(row: Result | None) -> Cell:
    count = number(row, "count")
    if row is None or count is None or not row.n:
        return cell(row)
    # A weighted or estimated share is not the one count over the other, and must not look as if it were.
    is_quotient = row.value is None or math.isclose(count / row.n, row.value)
    return cell(
        row,
        (f"{count:,} of {row.n:,}" if is_quotient else f"from {people(row.n)}")
        + (", small group" if is_small(row) else ""),
    )


def p_cell(p: float | None) -> Cell:
    return "" if p is None else p


def groups_compared(audit: Audit, row: Result) -> str:
    """Whom a gap is between, where its row says so."""
    if row.attribute is None:
        return ""
    reference, named = audit.grouping(row.attribute).reference, row.extra
    if "highest" in named and "lowest" in named:
        return f"{named['highest']} against {named['lowest']}"
    if "widest" in named:
        return f"{named['widest']} against everyone"
    if row.form == "binarised":
        others = [group for group in audit.grouping(row.attribute).groups if group != reference]
        return f"{reference} against {others[0] if len(others) == 1 else 'the rest'}"
    return f"{row.group} against {named.get('compared_with', reference)}" if row.group else ""


def peopled(grouping: Grouping, rows: Rows) -> list[str]:
    """The groups that have a row, less the empty cells of an intersection, which its heat map shows.

    Where a report would cut the list short, it opens with the reference, the lowest and highest figures of groups that
    are not small, and then the largest groups.
    """
    sizes = dict(zip(grouping.groups, grouping.sizes, strict=True))
    listed = [
        group for group, size in sizes.items() if group in rows and (size or not grouping.parts or rows[group].n != 0)
    ]
    if len(listed) <= MOST_ROWS_PRINTED:
        return listed
    figures = {
        group: value for group in listed if (value := rows[group].value) is not None and not is_small(rows[group])
    }
    ranked = sorted(figures, key=figures.__getitem__)
    reference = [group for group in listed if group == grouping.reference]
    by_size = sorted(listed, key=sizes.__getitem__, reverse=True)
    return list(dict.fromkeys([*reference, *ranked[:_MOST_EXTREME], *ranked[-_MOST_EXTREME:], *by_size]))


def with_reference(grouping: Grouping, group: str) -> str:
    return f"{group} (reference)" if group == grouping.reference else group


def series_of(name: str, rows: Sequence[Result | None], style: int | None = None) -> Series:
    values, low, high = ([getattr(row, part, None) for row in rows] for part in ("value", "low", "high"))
    return Series(name, values, low, high, small=[is_small(row) for row in rows], style=style)


def largest_groups(grouping: Grouping, most: int) -> list[str]:
    """The reference and the largest of the others, in the attribute's own order."""
    ranked = sorted(
        zip(grouping.groups, grouping.sizes, strict=True), key=lambda g: (g[0] != grouping.reference, -g[1])
    )
    kept = {group for group, _ in ranked[:most]}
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
    shown = [[rows.get(grouping.groups[index]) for index in line] for line in cells[np.ix_(kept_rows, kept_columns)]]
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
        notes=[
            ["" if row is None or row.n is None else people(row.n) if row.n else "nobody" for row in line]
            for line in shown
        ],
        small=[[is_small(row) and bool(row and row.n) for row in line] for line in shown],
        centre=centre,
    )


def unknown_words(grouping: Grouping, plain_name: str = "") -> str:
    if not grouping.unknown:
        return ""
    return f"Left out because {plain_name or grouping.name} is unknown: {people(grouping.unknown)}."


def noting_unknown(blocks: Sequence[Block], grouping: Grouping, plain_name: str = "") -> list[Block]:
    """The same blocks, each table and chart saying who is missing from it, since any may be copied out alone."""

    def note(block: Block) -> Block:
        if isinstance(block, Aside):
            return replace(block, blocks=[note(inner) for inner in block.blocks])
        if isinstance(block, Grid | Chart):
            return replace(block, caption=f"{block.caption.strip()} {unknown_words(grouping, plain_name)}".strip())
        return block

    return [note(block) for block in blocks]


def by_attribute(audit: Audit, names: Sequence[str], build: Callable[[Audit, str], list[Block]]) -> list[Block]:
    """Each attribute's blocks under a heading, leaving out those that have none."""
    plain = audit.words.column
    return [block for name in names if (own := build(audit, name)) for block in (Heading(f"By {plain(name)}"), *own)]
