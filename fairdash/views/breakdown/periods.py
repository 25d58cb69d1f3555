"""The gap over time, and before and after a change."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from fairdash.audit import Audit
from fairdash.charts.spec import Axis, Curve, Lines, Mark
from fairdash.data.roles.segments import MONTHS_IN, period_number
from fairdash.data.summary import Grouping
from fairdash.findings.breakdown.segments import Segment, segments_by_column
from fairdash.formatting import join_words, p_words
from fairdash.metrics.base import Result
from fairdash.views.blocks import Aside, Block, Cell, Column, Grid
from fairdash.views.breakdown.part_figures import (
    FollowedGap,
    charted_groups,
    compared_groups,
    for_each_attribute,
    gap_caption,
    gap_grids,
    gap_row,
    gaps_shown,
)
from fairdash.views.charting import values_and_ends
from fairdash.views.group_figures import extra_number, noting_unknown
from fairdash.views.section import Section, absences
from fairdash.views.tables import cell


def _starred(period: Segment) -> str:
    return f"{period.label}*" if period.is_incomplete else period.label


def _chart(audit: Audit, gap: FollowedGap, grouping: Grouping, periods: Sequence[Segment]) -> Lines:
    names, settings = audit.words, audit.plan.segments
    assert settings is not None and settings.period is not None
    in_a_year = 12 // MONTHS_IN[settings.period]
    by_number = {period_number(period.label, settings.period): period for period in periods}
    # A point with no figure breaks the line where a period has no rows.
    numbers = sorted({*by_number, *(at + 1 for at in list(by_number)[:-1])})
    times = [(at + 0.5) / in_a_year for at in numbers]
    groups, left_out = charted_groups(grouping)
    curves = []
    for group in groups:
        rows = [
            gap_row(audit, gap, grouping, group, by_number[at].scope) if at in by_number else None for at in numbers
        ]
        curves.append(Curve(group, times, *values_and_ends(rows), points=True, style=grouping.groups.index(group)))
    marks = [Mark(f"Same as {grouping.reference}", y=0)]
    if change := settings.change_on:
        marks.append(Mark(str(change), x=change.year + (change.timetuple().tm_yday - 1) / 365.25))
    caption = gap_caption(grouping) + left_out
    if incomplete := [period.label for period in periods if period.is_incomplete]:
        caption += f" Starred: the file covers only part of {join_words(incomplete)}."
    labels = {(at + 0.5) / in_a_year: _starred(period) for at, period in by_number.items()}
    return Lines(
        title=f"Gap in {gap.of}, by {settings.period} and {names.column(grouping.name)}",
        caption=caption,
        curves=curves,
        x=Axis(names.column(periods[0].column), names=labels),
        y=Axis("Gap", gap.unit),
        marks=marks,
        attribute=grouping.name,
        parts={_starred(period): period.scope for period in periods},
    )


def _tested(row: Result | None) -> Cell:
    p = extra_number(row, "p_holm")
    return cell(row, "" if p is None else p_words(p))


def _movement(audit: Audit, gap: FollowedGap, grouping: Grouping) -> list[Block]:
    def by_group(kind: str, form: str | None = None) -> dict[str | None, Result]:
        return {row.group: row for row in gap.test(audit, kind, form, grouping.name)}

    trends, changes = by_group("trend"), by_group("change", "change")
    if not trends:
        return []
    name, groups = audit.words.column(grouping.name), compared_groups(grouping)
    columns = [Column(name), Column("Trend in a year", gap.unit)]
    rows: list[list[Cell]] = [[group, _tested(trends.get(group))] for group in groups]
    caption = "The trend is a straight line, so one sudden change shows in it too."
    if changes and audit.plan.segments:
        day, sides = audit.plan.segments.change_on, (by_group("change", "before"), by_group("change", "after"))
        columns += [Column(label, gap.unit) for label in (f"Gap before {day}", "Gap from then on", "Change")]
        for line, group in zip(rows, groups, strict=True):
            line += [*(cell(side.get(group)) for side in sides), _tested(changes.get(group))]
        caption += " A change at that date need not be caused by what happened on it."
    return [Grid(f"How the gap in {gap.of} moves, by {name}", columns, rows, caption, attribute=grouping.name)]


def period_blocks(audit: Audit, name: str) -> list[Block]:
    grouping, settings, blocks = audit.grouping(name), audit.plan.segments, list[Block]()
    for segments in segments_by_column(audit, dated=True).values():
        for gap in gaps_shown(audit):
            chart = _chart(audit, gap, grouping, [segment for segment in segments if segment.is_period])
            grids = gap_grids(audit, gap, grouping, segments, "Earliest first.")
            if not gap.followed_as:
                blocks.append(Aside(f"The gap in {gap.of}", [chart, *grids]))
                continue
            blocks += [chart, *_movement(audit, gap, grouping)]
            if settings and settings.change_on:
                blocks += absences(audit, [f"{gap.followed_as}_gap_change"])
            blocks.append(Aside(f"Each period's gap in {gap.of}", grids))
    return noting_unknown(audit, grouping, blocks)


PERIODS = Section(
    key="periods",
    title="Over time",
    page="breakdown",
    metrics=("rate_gap_trend", "rate_gap_change", "score_gap_trend", "score_gap_change"),
    build=partial(for_each_attribute, build=period_blocks),
)
SECTIONS = (PERIODS,)
