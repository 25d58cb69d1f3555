"""Several systems on the same people: how a gap changes from each to the next."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from fairdash.comparisons import Comparison, comparison_of
from fairdash.figures import Figures
from fairdash.findings.breakdown.parts import same_comparison_in
from fairdash.findings.breakdown.segments import GAPS, Segment, segments_by_column
from fairdash.findings.finding import Finding
from fairdash.findings.phrases import sentence
from fairdash.findings.sentences import claim, gap_in, gap_words
from fairdash.findings.story import Remark, Story


def _systems(figures: Figures) -> list[Segment]:
    settings = figures.plan.segments
    if not (settings and settings.same_people):
        return []
    found = segments_by_column(figures, dated=False).get(settings.by[0], [])
    return found if len(found) > 1 else []


def _verb_of_change(before: Comparison, after: Comparison) -> str:
    old, new = before.shortfall.value, after.shortfall.value
    if gap_words(before) == gap_words(after) or old * new < 0:
        return "went"
    return "fell" if abs(new) < abs(old) else "rose"


def _change(figures: Figures, comparison: Comparison) -> Remark:
    """No test of it is given, since the file does not say which row under one system is which under another."""
    under = [
        (system.label, one)
        for system in _systems(figures)
        if (one := same_comparison_in(figures, comparison, system.scope))
    ]
    said: list[str] = []
    for (earlier, before), (later, after) in pairwise(under):
        verb = _verb_of_change(before, after)
        ends = f"from {gap_words(before)} under “{earlier}” to {gap_words(after)} under “{later}”"
        said.append(sentence(f"{'it' if said else gap_in(before)} {verb} {ends}"))
    return Remark(" ".join(said), tuple(one for _, one in under))


def _between_systems(story: Story) -> Iterator[Remark]:
    if story.comparison.gap:
        yield _change(story.figures, story.comparison)


def _where_no_story_tells_it(figures: Figures) -> Iterator[Finding]:
    """Of the widest gap. It is dropped if a story quotes that."""
    systems = _systems(figures)
    for name in figures.plan.protected if systems else ():
        rows = [row for gap in GAPS.values() for one in systems for row in figures.select(*gap, name, one.scope)]
        gaps = [found.worse_first() for row in rows if (found := comparison_of(figures, row))]
        if widest := max(gaps, key=lambda one: one.harm.low, default=None):
            change = _change(figures, widest)
            yield Finding(
                kind="warning",
                metric=widest.row.metric,
                attribute=name,
                scope=widest.row.scope,
                claim=f"By {figures.words.column(name)}, each system is judged apart.",
                figures=f"{claim(figures, widest, 'on these figures alone, ')} {change.text}",
                section="segments",
                rows=(widest.row,),
            )


REMARKS = (_between_systems,)
OBSERVATIONS = (_where_no_story_tells_it,)
