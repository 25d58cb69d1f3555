"""The gap within each job, product or site."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from fairdash.audit import Audit
from fairdash.charts.spec import Axis, Dots, Mark
from fairdash.data.summary import Grouping
from fairdash.findings.breakdown.segments import Segment, segments_by_column
from fairdash.formatting import join_words, p_words
from fairdash.metrics.base import Result
from fairdash.views.blocks import Aside, Block, Paragraph
from fairdash.views.breakdown.part_figures import (
    FollowedGap,
    Parts,
    charted_groups,
    compared_groups,
    for_each_attribute,
    gap_caption,
    gap_grids,
    gap_row,
    gaps_shown,
    per_cent_gaps,
    rests_on_few,
    series_across_parts,
)
from fairdash.views.charting import MOST_CHARTED
from fairdash.views.group_figures import is_significant, noting_unknown
from fairdash.views.section import Section

_MOST_DOTS = 120


def _worst_first(audit: Audit, gap: FollowedGap, grouping: Grouping, segments: Sequence[Segment]) -> list[Segment]:
    """By the widest gap in either direction. Small cells order only the segments that have no other."""

    def widest(segment: Segment) -> tuple[bool, float]:
        rows = (gap_row(audit, gap, grouping, group, segment.scope) for group in compared_groups(grouping))
        sized = [
            (not rests_on_few(audit, gap, grouping, row), abs(row.value))
            for row in rows
            if row and row.value is not None
        ]
        return max(sized, default=(False, -1))

    return sorted(segments, key=widest, reverse=True)


def _with_p(rows: Sequence[Result]) -> str:
    return join_words(f"“{row.group}” ({p_words(row.number('p_holm'))})" for row in rows)


def _whether_it_differs(audit: Audit, gap: FollowedGap, grouping: Grouping, column: str, segments: int) -> list[Block]:
    rows = [row for row in gap.test(audit, "spread", column, grouping.name) if row.n != 0]
    tested = [row for row in rows if row.number("p_holm") is not None]
    differing = [row for row in tested if is_significant(row.number("p_holm"))]
    alike, by = [row for row in tested if row not in differing], audit.words.column(column)
    sentences = []
    if differing:
        sentences.append(f"The gap differs by {by} for {_with_p(differing)}, so the overall figure can mislead.")
    if alike:
        named = _with_p(alike)
        sentences.append(f"The gap does not clearly differ by {by} for {named}; that is no proof that it is the same.")
    if any((row.number("segments") or 0) < segments for row in tested):
        sentences.append("Segments with too few people are left out of the test.")
    if untested := [f"“{row.group}”" for row in rows if row not in tested]:
        sentences.append(f"No test of whether the gap differs by {by} can be given for {join_words(untested)}.")
    return [Paragraph(" ".join(sentences))] if sentences else []


def _chart(audit: Audit, gap: FollowedGap, grouping: Grouping, segments: Sequence[Segment]) -> Dots:
    groups, left_out = charted_groups(grouping)
    by = audit.words.column(segments[0].column)
    drawn = segments[: min(_MOST_DOTS // max(len(groups), 1), MOST_CHARTED)]
    if len(drawn) < len(segments):
        left_out += f" The {len(drawn)} segments with the widest gaps are drawn, of {len(segments):,}."
    lines: Parts = [(segment.title, segment.scope) for segment in drawn]
    if not (audit.plan.segments and audit.plan.segments.same_people):
        lines.append(("Overall", None))
    return Dots(
        title=f"Gap in {gap.of} in each {by}, by {audit.words.column(grouping.name)}",
        caption=gap_caption(grouping) + left_out,
        categories=[title for title, _ in lines],
        category_label=by,
        series=series_across_parts(grouping, groups, lines, partial(gap_row, audit, gap, grouping)),
        x=Axis("Gap", gap.unit),
        marks=[Mark(f"Same as {grouping.reference}", x=0)],
        absent="no figure",
        attribute=grouping.name,
        parts={segment.title: segment.scope for segment in drawn},
    )


def segment_blocks(audit: Audit, name: str) -> list[Block]:
    grouping, blocks = audit.grouping(name), list[Block]()
    for column, segments in segments_by_column(audit, dated=False).items():
        for gap in (*gaps_shown(audit), *per_cent_gaps(audit)):
            ordered = _worst_first(audit, gap, grouping, segments)
            grids = gap_grids(audit, gap, grouping, ordered, "Widest gap first.")
            if gap.followed_as:
                blocks += [] if grouping.parts else [_chart(audit, gap, grouping, ordered)]
                blocks += [*_whether_it_differs(audit, gap, grouping, column, len(segments)), *grids]
            else:
                blocks.append(Aside(f"The gap in {gap.of}", grids, essential=True))
    return noting_unknown(audit, grouping, blocks)


SEGMENTS = Section(
    key="segments",
    title="Segments",
    page="breakdown",
    metrics=("segment_size", "rate_gap_spread", "score_gap_spread"),
    build=partial(for_each_attribute, build=segment_blocks),
)
SECTIONS = (SEGMENTS,)
