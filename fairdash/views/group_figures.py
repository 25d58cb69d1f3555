"""Figures that have one row per group: looking them up, and saying whom they are of."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from fairdash.audit import Audit
from fairdash.comparisons import Measured
from fairdash.data.summary import Grouping
from fairdash.formatting import SIGNIFICANCE_LEVEL, Unit, format_bare_interval, format_value, people
from fairdash.metrics.base import Result
from fairdash.views.blocks import MOST_ROWS_PRINTED, Block, map_charts_and_tables

_MOST_EXTREME = 12

Rows = Mapping[str, Result]
"""One measure's figures for one attribute, by group."""


def estimate_words(figure: Result | Measured, unit: Unit = "points") -> str:
    """For instance "24.0 points (95% interval 21.5 to 26.4)"."""
    interval = format_bare_interval(figure.low, figure.high, unit)
    return format_value(figure.value, unit) + (f" (95% interval {interval})" if interval else "")


def is_significant(p: float | None) -> bool:
    return p is not None and p <= SIGNIFICANCE_LEVEL


def beyond_chance(row: Result) -> str:
    """How a gap in points stands to its chance level."""
    opening = f"Luck alone gives gaps of up to {format_value(row.number('chance'), 'points')}"
    if is_significant(row.number("p_holm")):
        return f"{opening}, so this is more than chance."
    if is_significant(row.p):
        return f"{opening}. Taken alone this is more than chance, though among several comparisons it could be luck."
    return f"{opening}, so this test cannot tell it from chance."


def rows_by_group(audit: Audit, metric: str, name: str, form: str | None = None) -> dict[str, Result]:
    return {row.group: row for row in audit.select(metric, form, name) if row.group is not None}


def extra_number(row: Result | None, key: str) -> float | None:
    """`Result.number`, of a row that may be missing."""
    return row.number(key) if row else None


def is_small(row: Result | None) -> bool:
    return bool(row and row.extra.get("small"))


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


def listed_groups(grouping: Grouping, rows: Rows) -> list[str]:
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


def count_groups(grouping: Grouping) -> int:
    """Those that have anyone in them."""
    return sum(size > 0 for size in grouping.sizes)


def with_small_noted(group: str, row: Result) -> str:
    return f"{group} (small group)" if is_small(row) else group


def with_reference(grouping: Grouping, group: str) -> str:
    return f"{group} (reference)" if group == grouping.reference else group


def unknown_words(audit: Audit, grouping: Grouping) -> str:
    if not grouping.unknown:
        return ""
    return f"Left out because {audit.words.column(grouping.name)} is unknown: {people(grouping.unknown)}."


def noting_unknown(audit: Audit, grouping: Grouping, blocks: Sequence[Block]) -> list[Block]:
    """The same blocks, each table and chart saying who is missing from it, since any may be copied out alone."""
    note = unknown_words(audit, grouping)
    return map_charts_and_tables(
        blocks, lambda block: replace(block, caption=f"{block.caption.strip()} {note}".strip())
    )
