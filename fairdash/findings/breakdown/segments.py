"""Gaps within single segments, and how a gap differs between segments."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from fairdash.comparisons import Comparison, comparison_of
from fairdash.data.roles.segments import NO_DATE
from fairdash.figures import Figures
from fairdash.findings.breakdown.parts import evidence_within, taken_in
from fairdash.findings.choosing import weightiest_first
from fairdash.findings.evidence import Check, Gathered
from fairdash.findings.finding import Finding
from fairdash.findings.judging import ALLOWANCE
from fairdash.findings.phrases import part_words, sentence
from fairdash.findings.sentences import both_named, by_estimate, claim, clause, gap_words, levels, shortfall, times
from fairdash.findings.story import Remark, Story
from fairdash.formatting import name_some, p_words
from fairdash.metrics.base import Result, ScopeNames
from fairdash.plan import Plan

GAPS = {"rate": ("rate_difference", "positive_rate"), "score": ("score_difference", None)}
"""The measure and form of each gap that is followed across parts, by the word that starts those measures' keys."""


@dataclass(frozen=True)
class Segment:
    column: str
    label: str
    is_period: bool
    is_incomplete: bool

    @property
    def scope(self) -> ScopeNames:
        return {self.column: self.label}

    @property
    def title(self) -> str:
        return f"{self.label} (incomplete)" if self.is_incomplete else self.label


def segments_by_column(figures: Figures, *, dated: bool) -> dict[str, list[Segment]]:
    """The segments of the date column, in order of time; or those of every other column, largest first."""
    sizes = [(*pair, row) for row in figures.select("segment_size", scope=...) for pair in row.key.scope]
    dates = {column for column, _, row in sizes if row.extra.get("incomplete") is not None}
    found: dict[str, list[Segment]] = {}
    for column, label, row in sizes:
        if (column in dates) == dated:
            segment = Segment(column, label, dated and label != NO_DATE, bool(row.extra.get("incomplete")))
            found.setdefault(column, []).append(segment)
    return found


def within_segments(figures: Figures, _: ScopeNames | None, *, dated: bool) -> Gathered:
    for segments in segments_by_column(figures, dated=dated).values():
        for segment in segments:
            yield from evidence_within(figures, segment.scope)


def surest(figures: Figures, rows: Iterable[Result | None]) -> Result | None:
    """The row with the least p-value, if that stands after allowing for every group and attribute."""
    most = ALLOWANCE / len(figures.plan.protected)
    passing = [row for row in rows if row and (p := row.number("p_holm")) is not None and p <= most]
    return min(passing, key=lambda row: row.p or 0, default=None)


def follow_up(figures: Figures, comparison: Comparison, test: str, form: str | None = None) -> Result | None:
    """A gap's "spread", "trend" or "change", if that is more than luck."""
    row = comparison.row
    kinds = [kind for kind, names in GAPS.items() if names == (row.metric, row.form)]
    return surest(figures, (figures.find(f"{kind}_gap_{test}", form, row.attribute, row.group) for kind in kinds))


def whole_gap(figures: Figures, kind: str, row: Result) -> Comparison | None:
    """The gap that a test across parts is of."""
    found = figures.find(*GAPS[kind], row.attribute, row.group)
    return comparison_of(figures, found) if found else None


def _in_each(figures: Figures, comparison: Comparison, segments: list[Segment]) -> list[Comparison]:
    """Passing over the segments with few of the group, if that leaves two."""
    found = [one for segment in segments if (one := taken_in(figures, comparison, segment.scope))]
    large = [one for one in found if not one.is_of_few]
    return large if len(large) > 1 else found


def _ends(
    figures: Figures, in_each: list[Comparison], told: Result | None = None
) -> tuple[str, Comparison, Comparison]:
    """The gap where it is widest and where it is narrowest."""
    narrowest, *_, widest = sorted(in_each, key=lambda one: shortfall(one).value)
    ratio = times(widest.ratio) if widest.quantity.is_share else ""
    detail = "" if widest.row is told else ", or ".join(filter(None, (levels(widest), ratio)))
    first = f"{gap_words(widest)} {part_words(figures, widest.scope.part)}" + (f" ({detail})" if detail else "")
    return f"{first} to {gap_words(narrowest)} {part_words(figures, narrowest.scope.part)}", widest, narrowest


def across_segments(story: Story, column: str, segments: list[Segment]) -> Iterator[Remark]:
    """How the gap differs between one column's segments if it does, and in which of them it is clear."""
    figures, head, name = story.figures, story.head, story.figures.words.column(column)
    followed = story.comparison if column in story.comparison.scope.part else story.overall()
    in_each = _in_each(figures, followed, segments) if followed else []
    spread = follow_up(figures, followed, "spread", column) if followed and len(in_each) > 1 else None
    if spread:
        ends, *both = _ends(figures, in_each, head.row)
        yield Remark(
            f"The gap differs by {name} ({p_words(spread.number('p_holm'))}), from {ends}.", (*both,), (spread,)
        )
    if not head.verdict:
        return
    clear = [
        judged
        for judged in sorted(story.dossier.judged, key=weightiest_first)
        if judged.is_clear
        and judged is not head
        and judged.worse == head.worse
        and column in judged.comparison.scope.part
        if head.story in (None, judged.story)
    ]
    holds_in_all = len(in_each) == len(segments) > 1 and all(one.harm.value > 0 for one in in_each)
    alike = [judged.comparison for judged in clear if followed and judged.row.key[:4] == followed.row.key[:4]]
    if holds_in_all and not spread and not segments[0].is_period:
        named = name_some([f"“{segment.label}”" for segment in segments], "more")
        yield Remark(f"It runs the same way in each {name}: {named}.", tuple(in_each))
    elif alike and not (spread and len(alike) == 1 and alike[0].scope == both[0].scope):
        named = name_some([f"“{one.scope.part[column]}”" for one in alike], "more")
        yield Remark(f"By {name}, it is {'also ' * bool(head.row.scope)}clear in {named}.", tuple(alike))
        widest = max(alike, key=lambda one: one.harm.value)
        if (
            followed
            and not spread
            and not head.row.scope
            and len(alike) > 1
            and widest.quantity.is_share
            and (ratio := times(widest.ratio))
        ):
            yield Remark(
                f"Of those, it is widest {part_words(figures, widest.scope.part)}: {levels(widest)}, or {ratio}."
            )
    # Once a group clearly fares worse overall, it is no news that it also falls behind some third group.
    clear = [one for one in clear if not (head.is_clear and one.story == head.story and one.pair != head.pair)]
    if clear and clear[0].comparison not in alike and not head.row.scope:
        strongest = clear[0].comparison
        ratio = times(strongest.ratio) if strongest.quantity.is_share else ""
        yield Remark(claim(figures, strongest) + (f" That is {ratio}." if ratio else ""), (strongest,))


def _where(story: Story) -> Iterator[Remark]:
    if (settings := story.figures.plan.segments) and settings.same_people:
        return
    for column, segments in segments_by_column(story.figures, dated=False).items():
        yield from across_segments(story, column, segments)


def _differences_between_segments(figures: Figures) -> Iterator[Finding]:
    """For a gap that differs although it is clear nowhere, and so has no story."""
    plan, columns = figures.plan, segments_by_column(figures, dated=False)
    for name in plan.protected if columns else ():
        for kind in GAPS:
            tests = figures.select(f"{kind}_gap_spread", attribute=name)
            spread = surest(figures, (test for test in tests if test.form in columns))
            whole = spread and whole_gap(figures, kind, spread)
            in_each = _in_each(figures, whole, columns[str(spread.form)]) if spread and whole else []
            if not spread or len(in_each) < 2:
                continue
            widest = max(in_each, key=lambda one: abs(shortfall(one).value)).worse_first()
            ends, *both = _ends(figures, [one.starting_with(widest.first.group) for one in in_each])
            groups, column = " and ".join(both_named(figures, widest)), figures.words.column(str(spread.form))
            differs = f"the gap in {widest.quantity.noun} between {groups} differs by {column}"
            yield Finding(
                kind="warning",
                metric=spread.metric,
                attribute=name,
                claim=sentence(by_estimate(plan, name), differs),
                figures=f"{sentence(part_words(figures, widest.scope.part), clause(figures, widest))} The gap runs "
                f"from {ends} ({p_words(spread.number('p_holm'))}).",
                section="segments",
                rows=(spread, *(one.row for one in both)),
                comparisons=(*both,),
            )


def _has_values(plan: Plan) -> bool:
    """Whether some column besides a date divides the file."""
    return plan.segments is not None and len(plan.segments.by) > bool(plan.segments.period)


CHECKS = (
    Check(
        key="segments",
        section="segments",
        weight=lambda plan: 2 * _has_values(plan),
        gather=partial(within_segments, dated=False),
        rank=38,
        is_of_parts=True,
    ),
)
REMARKS = (_where,)
OBSERVATIONS = (_differences_between_segments,)
