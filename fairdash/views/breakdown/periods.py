"""The gap over time, and before and after a change."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from fairdash.audit import Audit
from fairdash.charts.spec import Axis, Curve, Lines, Mark
from fairdash.data.summary import Grouping
from fairdash.findings.breakdown.segments import Segment, p_words, segments_by_column
from fairdash.formatting import join_words
from fairdash.metrics.base import Result
from fairdash.plan.wording import words
from fairdash.views.blocks import Aside, Block, Cell, Column, Grid
from fairdash.views.breakdown.part_figures import (
    Gap,
    compared_groups,
    gap_grids,
    gap_row,
    gaps_shown,
    holm_p,
)
from fairdash.views.breakdown.segments import for_each_attribute
from fairdash.views.group_figures import cell, largest_groups, noting_unknown
from fairdash.views.section import Section, absences

_MOST_CURVES = 4


def _middle(label: str) -> float:
    """The middle of a period, in years.

    >>> _middle("2024"), _middle("2024-Q1"), round(_middle("2024-12"), 3)
    (2024.5, 2024.125, 2024.958)
    """
    year, _, part = label.partition("-")
    parts_in_a_year = 4 if part.startswith("Q") else 12 if part else 1
    return int(year) + (int(part.removeprefix("Q") or 1) - 0.5) / parts_in_a_year


def _chart(audit: Audit, gap: Gap, grouping: Grouping, periods: Sequence[Segment]) -> Lines:
    names, settings = words(audit.plan), audit.plan.segments
    assert settings is not None
    groups = [group for group in largest_groups(grouping, _MOST_CURVES + 1) if group in compared_groups(grouping)]
    times, curves = [_middle(period.label) for period in periods], []
    for group in groups:
        rows = [gap_row(audit, gap, grouping, group, period.scope) for period in periods]
        values, low, high = ([getattr(row, part, None) for row in rows] for part in ("value", "low", "high"))
        curves.append(Curve(group, times, values, low, high, points=True, style=grouping.groups.index(group)))
    marks = [Mark(f"Same as {grouping.reference}", y=0)]
    if change := settings.change_on:
        marks.append(Mark(str(change), x=change.year + (change.timetuple().tm_yday - 1) / 365.25))
    caption = f"Each line is a group's figure less that of “{grouping.reference}”, and its band the 95% interval."
    if incomplete := [period.label for period in periods if period.is_incomplete]:
        caption += f" Starred: the file covers only part of {join_words(incomplete)}."
    if len(groups) < len(compared_groups(grouping)):
        caption += " Only the largest groups are drawn; the table has them all."
    labels = [period.label + "*" * (period.label in incomplete) for period in periods]
    return Lines(
        title=f"Gap in {gap.of}, by {settings.period} and {names.column(grouping.name)}",
        caption=caption,
        curves=curves,
        x=Axis(names.column(periods[0].column), names=dict(zip(times, labels, strict=True))),
        y=Axis("Gap", gap.unit),
        marks=marks,
    )


def _tested(row: Result | None) -> Cell:
    return cell(row, p_words(holm_p(row)) if row and holm_p(row) is not None else "")


def _movement(audit: Audit, gap: Gap, grouping: Grouping) -> list[Block]:
    def by_group(kind: str, form: str | None = None) -> dict[str | None, Result]:
        return {row.group: row for row in gap.test(audit, kind, form, grouping.name)}

    trends, changes = by_group("trend"), by_group("change", "change")
    if not trends:
        return []
    name, groups = words(audit.plan).column(grouping.name), compared_groups(grouping)
    columns = [Column(name), Column("Trend in a year", gap.unit)]
    rows: list[list[Cell]] = [[group, _tested(trends.get(group))] for group in groups]
    caption = (
        f"Each gap is the group's figure less that of “{grouping.reference}”, with its 95% interval. The trend is a "
        "straight line through the periods, so one sudden change shows in it too. The p-values allow for the number "
        "of groups."
    )
    if changes and audit.plan.segments:
        day, sides = audit.plan.segments.change_on, (by_group("change", "before"), by_group("change", "after"))
        columns += [Column(label, gap.unit) for label in (f"Gap before {day}", "Gap from then on", "Change")]
        for line, group in zip(rows, groups, strict=True):
            line += [*(cell(side.get(group)) for side in sides), _tested(changes.get(group))]
        caption += " A change at that date need not be caused by what happened on it."
    return [Grid(f"How the gap in {gap.of} moves, by {name}", columns, rows, caption)]


def period_blocks(audit: Audit, name: str) -> list[Block]:
    grouping, settings, blocks = audit.grouping(name), audit.plan.segments, list[Block]()
    for segments in segments_by_column(audit, dated=True).values():
        for gap in gaps_shown(audit):
            blocks.append(_chart(audit, gap, grouping, [segment for segment in segments if segment.is_period]))
            blocks += _movement(audit, gap, grouping)
            if gap.followed_as and settings and settings.change_on:
                blocks += absences(audit, [f"{gap.followed_as}_gap_change"])
            grids = gap_grids(audit, gap, grouping, segments, "Earliest first.")
            blocks.append(Aside(f"Each period's gap in {gap.of}", grids))
    return noting_unknown(blocks, grouping)


PERIODS = Section(
    key="periods",
    title="Over time",
    page="breakdown",
    metrics=("rate_gap_trend", "rate_gap_change", "score_gap_trend", "score_gap_change"),
    build=partial(for_each_attribute, build=period_blocks),
)
SECTIONS = (PERIODS,)
