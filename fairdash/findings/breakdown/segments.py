"""Gaps within single segments, and how a gap differs between segments."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from fairdash.comparisons import Comparison, comparison_of
from fairdash.data.roles.segments import NO_DATE
from fairdash.figures import Figures
from fairdash.findings.breakdown.parts import evidence_within, same_comparison_in
from fairdash.findings.choosing import strongest_first
from fairdash.findings.evidence import Check, Gathered
from fairdash.findings.finding import Finding
from fairdash.findings.judging import ALLOWANCE, Judged
from fairdash.findings.phrases import part_words, sentence
from fairdash.findings.sentences import both_named, by_estimate, claim, clause, gap_in, gap_words, levels, ratio_words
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


def most_significant(figures: Figures, rows: Iterable[Result | None]) -> Result | None:
    """The row with the least p-value, if that stands after allowing for every group and attribute."""
    most = ALLOWANCE / len(figures.plan.protected)
    passing = [row for row in rows if row and (p := row.number("p_holm")) is not None and p <= most]
    return min(passing, key=lambda row: row.p or 0, default=None)


def significant_test(figures: Figures, comparison: Comparison, test: str, form: str | None = None) -> Result | None:
    """A gap's "spread", "trend" or "change", if that is more than luck."""
    row = comparison.row
    kinds = [kind for kind, names in GAPS.items() if names == (row.metric, row.form)]
    return most_significant(
        figures, (figures.find(f"{kind}_gap_{test}", form, row.attribute, row.group) for kind in kinds)
    )


def whole_gap(figures: Figures, kind: str, row: Result) -> Comparison | None:
    """The gap that a test across parts is of."""
    return comparison_of(figures, figures.find(*GAPS[kind], row.attribute, row.group))


def _in_each(figures: Figures, comparison: Comparison, segments: list[Segment]) -> list[Comparison]:
    """Passing over the segments with few of the group, if that leaves two."""
    found = [one for segment in segments if (one := same_comparison_in(figures, comparison, segment.scope))]
    large = [one for one in found if not one.is_of_few]
    return large if len(large) > 1 else found


def _widest_and_narrowest(in_each: list[Comparison]) -> tuple[Comparison, Comparison]:
    ordered = sorted(in_each, key=lambda one: one.shortfall.value)
    return ordered[-1], ordered[0]


def _range_words(figures: Figures, widest: Comparison, narrowest: Comparison, told: Result | None = None) -> str:
    """Completes "from …". The widest gap has its levels, unless its row has been `told` already."""
    detail = "" if widest.row is told else ", or ".join(filter(None, (levels(widest), ratio_words(widest))))
    return f"{_end_of_range(figures, widest, detail)} to {_end_of_range(figures, narrowest)}"


def _end_of_range(figures: Figures, comparison: Comparison, detail: str = "") -> str:
    aside = ", ".join(filter(None, (detail, "among few people" * comparison.is_of_few)))
    return f"{gap_words(comparison)} {part_words(figures, comparison.scope.part)}" + (f" ({aside})" if aside else "")


def across_segments(story: Story, column: str, segments: list[Segment]) -> Iterator[Remark]:
    """How the gap differs between one column's segments if it does, and in which of them it is clear."""
    figures, head, name = story.figures, story.head, story.figures.words.column(column)
    followed = story.followed_across(column)
    in_each = _in_each(figures, followed, segments) if followed else []
    spread = significant_test(figures, followed, "spread", column) if followed and len(in_each) > 1 else None
    the_gap, already_named = gap_in(followed or story.comparison), []
    if spread:
        widest, narrowest = _widest_and_narrowest(in_each)
        already_named.append(widest.scope)
        ends, p = _range_words(figures, widest, narrowest, head.row), p_words(spread.number("p_holm"))
        yield Remark(sentence(f"{the_gap} differs by {name} ({p})", f"from {ends}"), (widest, narrowest), (spread,))
    if not head.verdict:
        return
    clear = _clear_in_segments(story, column)
    alike = [judged.comparison for judged in clear if followed and judged.row.key[:4] == followed.row.key[:4]]
    holds_in_all = len(in_each) == len(segments) > 1 and all(one.harm.value > 0 for one in in_each)
    # With no test of whether it differs, one direction throughout must not hide the segments in which it is clear.
    is_tested = followed is not None and (followed.row.metric, followed.row.form) in GAPS.values()
    may_be_uneven = spread if is_tested else 0 < len(alike) < len(segments) - bool(head.row.scope)
    if holds_in_all and not may_be_uneven and not segments[0].is_period:
        named = name_some([f"“{segment.label}”" for segment in segments], "more")
        yield Remark(sentence(f"{the_gap} runs the same way in each {name}: {named}"), tuple(in_each))
    elif alike and [one.scope for one in alike] != already_named:
        named = name_some([f"“{one.scope.part[column]}”" for one in alike], "more")
        is_clear = "is also clear" if head.row.scope else "is clear"
        yield Remark(f"By {name}, {'it' if spread else the_gap} {is_clear} in {named}.", tuple(alike))
        if len(alike) > 1 and not spread and not head.row.scope:
            yield _widest_of(figures, alike)
    if not head.row.scope:
        yield _another_clear_gap(story, clear, alike)


def _clear_in_segments(story: Story, column: str) -> list[Judged]:
    """The other clear gaps against the story's group within a column's segments, the strongest first."""
    head = story.head
    return [
        judged
        for judged in sorted(story.dossier.judged, key=strongest_first)
        if judged.is_clear and judged is not head and judged.worse == head.worse
        if column in judged.comparison.scope.part and head.story in (None, judged.story)
    ]


def _widest_of(figures: Figures, comparisons: list[Comparison]) -> Remark:
    widest = max(comparisons, key=lambda one: one.harm.value)
    if not (ratio := ratio_words(widest)):
        return Remark("")
    return Remark(f"Of those, it is widest {part_words(figures, widest.scope.part)}: {levels(widest)}, or {ratio}.")


def _another_clear_gap(story: Story, clear: list[Judged], told: list[Comparison]) -> Remark:
    head = story.head
    # Once a group clearly fares worse overall, it adds nothing that it also falls behind some third group.
    clear = [one for one in clear if not (head.is_clear and one.story == head.story and one.pair != head.pair)]
    if not clear:
        return Remark("")
    strongest = clear[0].comparison
    if any((one.quantity, one.groups) == (strongest.quantity, strongest.groups) for one in told):
        return Remark("")
    ratio = ratio_words(strongest)
    return Remark(claim(story.figures, strongest) + (f" That is {ratio}." if ratio else ""), (strongest,))


def _remarks(story: Story) -> Iterator[Remark]:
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
            spread = most_significant(figures, (test for test in tests if test.form in columns))
            whole = spread and whole_gap(figures, kind, spread)
            in_each = _in_each(figures, whole, columns[str(spread.form)]) if spread and whole else []
            if not spread or len(in_each) < 2:
                continue
            widest = max(in_each, key=lambda one: abs(one.shortfall.value)).worse_first()
            both = _widest_and_narrowest([one.starting_with(widest.first.group) for one in in_each])
            groups, column = " and ".join(both_named(figures, widest)), figures.words.column(str(spread.form))
            differs = f"the gap in {widest.quantity.noun} between {groups} differs by {column}"
            yield Finding(
                kind="warning",
                metric=spread.metric,
                attribute=name,
                claim=sentence(by_estimate(plan, name), differs),
                figures=f"{sentence(part_words(figures, widest.scope.part), clause(figures, widest))} The gap runs "
                f"from {_range_words(figures, *both)} ({p_words(spread.number('p_holm'))}).",
                section="segments",
                rows=(spread, *(one.row for one in both)),
                comparisons=both,
            )


def _has_undated_segments(plan: Plan) -> bool:
    """Whether some column besides a date divides the file."""
    return plan.segments is not None and len(plan.segments.by) > (1 if plan.segments.period else 0)


CHECKS = (
    Check(
        key="segments",
        section="segments",
        weight=lambda plan: 2 * _has_undated_segments(plan),
        gather=partial(within_segments, dated=False),
        rank=38,
        is_of_parts=True,
    ),
)
REMARKS = (_remarks,)
OBSERVATIONS = (_differences_between_segments,)
