"""The gap within each job, product or site."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from fairdash.audit import Audit
from fairdash.data.summary import Grouping
from fairdash.findings.breakdown.segments import Segment, p_words, segments_by_column
from fairdash.findings.judging import ALLOWANCE
from fairdash.formatting import join_words
from fairdash.plan.wording import words
from fairdash.views.blocks import Aside, Block, Paragraph
from fairdash.views.breakdown.part_figures import (
    Gap,
    compared_groups,
    gap_grids,
    gap_row,
    gaps_shown,
    holm_p,
    rests_on_few,
)
from fairdash.views.group_figures import by_attribute, noting_unknown, number
from fairdash.views.section import Section


def _worst_first(audit: Audit, gap: Gap, grouping: Grouping, segments: Sequence[Segment]) -> list[Segment]:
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


def _whether_it_differs(audit: Audit, gap: Gap, grouping: Grouping, column: str, segments: int) -> list[Block]:
    rows = [row for row in gap.test(audit, "spread", column, grouping.name) if row.n != 0]
    tested = [row for row in rows if holm_p(row) is not None]
    differing = [row for row in tested if (p := holm_p(row)) is not None and p <= ALLOWANCE]
    alike, by = [row for row in tested if row not in differing], words(audit.plan).column(column)
    sentences = []
    if differing:
        named = join_words(f"“{row.group}” ({p_words(holm_p(row))})" for row in differing)
        sentences.append(f"The gap differs by {by} for {named}, so the figure for the whole file can mislead.")
    if alike:
        named = join_words(f"“{row.group}” ({p_words(holm_p(row))})" for row in alike)
        sentences.append(f"The gap does not clearly differ by {by} for {named}; that is no proof that it is the same.")
    if any((number(row, "segments") or 0) < segments for row in tested):
        sentences.append("Segments with too few people are left out of the test.")
    if untested := [f"“{row.group}”" for row in rows if row not in tested]:
        sentences.append(f"No test of whether the gap differs by {by} can be given for {join_words(untested)}.")
    return [Paragraph(" ".join(sentences))] if sentences else []


def segment_blocks(audit: Audit, name: str) -> list[Block]:
    grouping, blocks = audit.grouping(name), []
    for column, segments in segments_by_column(audit, dated=False).items():
        for gap in gaps_shown(audit):
            blocks += _whether_it_differs(audit, gap, grouping, column, len(segments))
            blocks += gap_grids(audit, gap, grouping, _worst_first(audit, gap, grouping, segments), "Widest gap first.")
    return noting_unknown(blocks, grouping)


def for_each_attribute(audit: Audit, names: Sequence[str], build: Callable[[Audit, str], list[Block]]) -> list[Block]:
    """Under a heading each. Intersections are too finely divided to print within parts as well."""
    plain = [name for name in names if not audit.grouping(name).parts]
    crossed = [(name, build(audit, name)) for name in names if name not in plain]
    asides = [Aside(f"By {words(audit.plan).column(name)}", blocks) for name, blocks in crossed if blocks]
    return [*by_attribute(audit, plain, build), *asides]


SEGMENTS = Section(
    key="segments",
    title="Segments",
    page="breakdown",
    metrics=("segment_size", "rate_gap_spread", "score_gap_spread"),
    build=partial(for_each_attribute, build=segment_blocks),
)
SECTIONS = (SEGMENTS,)
