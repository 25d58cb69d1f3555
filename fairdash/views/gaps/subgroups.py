"""The worst-treated subgroups that a search found, and whether they held up."""

from __future__ import annotations

from collections.abc import Sequence

from fairdash.audit import Audit
from fairdash.comparisons import comparison_of
from fairdash.formatting import CROSS, format_value, people, plural
from fairdash.metrics.base import Result
from fairdash.views.blocks import Block, Cell, Column, Estimate, Grid, Paragraph
from fairdash.views.gaps.interactions import interaction_blocks
from fairdash.views.group_figures import is_significant
from fairdash.views.section import Section
from fairdash.views.tables import cell, extra_cell


def _held_up(row: Result) -> bool:
    return is_significant(row.number("p_holm")) and row.value is not None and row.value > 0


def _reading(row: Result) -> str:
    whole = row.number("whole_group_gap")
    if not _held_up(row):
        return "Not confirmed"
    if not whole or row.value is None or row.low is None:
        return "Held up"
    than = f"the whole group's gap of {format_value(whole, 'points')}"
    if row.low > whole:
        return f"Held up, and wider than {than}"
    return f"Held up, and may be wider than {than}" if row.value > whole else f"Held up, within {than}"


def _line(audit: Audit, row: Result) -> list[Cell]:
    found = comparison_of(audit, row)
    inside, others = (found.first.level, found.second.level) if found else (None, None)
    return [
        f"{row.group} ({people(row.number('people') or 0)})",
        Estimate(inside, note=f"of {row.n or 0:,}"),
        Estimate(others, note=f"of {row.number('others_n') or 0:,}"),
        cell(row),
        extra_cell(row, "p_holm"),
        _reading(row),
    ]


def _each_once(rows: Sequence[Result]) -> list[Result]:
    """Searches that begin from different attributes can end at the same people, described in another order."""
    by_people = {(row.value, row.n, row.number("people"), row.number("others_n")): row for row in reversed(rows)}
    return sorted(by_people.values(), key=lambda row: -(row.low or 0))


def _names_only(audit: Audit, row: Result, names: Sequence[str]) -> bool:
    """Whether its rule keeps to the attributes shown. One that does not list its columns may name any."""
    columns = str(row.extra.get("columns") or CROSS.join(audit.plan.protected)).split(CROSS)
    return all(column in names for column in columns if column in audit.plan.protected)


def _searched(audit: Audit, names: Sequence[str]) -> list[Block]:
    rows = [row for row in audit.select("hidden_subgroup") if row.attribute in names]
    rows = [row for row in rows if row.group is None or _names_only(audit, row, names)]
    found = _each_once([row for row in rows if row.value is not None])
    if not found:
        return [Paragraph(str(rows[0].note))] if rows else []
    held = sum(map(_held_up, found))
    lead = (
        f"The search picked out {plural(len(found), 'subgroup')} on half of the data, and "
        f"{held or 'none'} held up on the other half."
    )
    columns = [
        Column("Subgroup"),
        Column(f"Share {audit.words.positive} in it", "share"),
        Column("Among the rest", "share"),
        Column("How much worse", "points"),
        Column("Adjusted p", "p"),
        Column("Reading"),
    ]
    caption = (
        "The figures come from the half that was not searched, so the search cannot have flattered them. “The rest” "
        "have the same features but are outside the protected group. A search can miss a gap."
    )
    table = [_line(audit, row) for row in found]
    return [Paragraph(lead), Grid("The worst-treated subgroups", columns, table, caption)]


SUBGROUPS = Section(
    key="subgroups",
    title="Hidden subgroups",
    page="like_with_like",
    metrics=("hidden_subgroup", "interaction"),
    build=lambda audit, names: [*interaction_blocks(audit, names), *_searched(audit, names)],
)
SECTIONS = (SUBGROUPS,)
