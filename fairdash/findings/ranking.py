"""Every finding of an audit, in order."""

from __future__ import annotations

from dataclasses import dataclass
from typing import get_args

from fairdash.data.summary import Grouping
from fairdash.figures import Figures
from fairdash.findings.choosing import choose, other_groups, strongest_first
from fairdash.findings.finding import Finding, Kind
from fairdash.findings.judging import Dossier, Judged, judge
from fairdash.findings.no_gap import groups_without_a_figure, small_groups, summary_without_gap
from fairdash.findings.questions import under_open_questions
from fairdash.findings.story import Remark, Story, as_finding, tell, with_remark
from fairdash.metrics.base import Key
from fairdash.topics import declared

_RANK_OF_OBSERVATIONS = 50
_ORDER_OF_KINDS: tuple[Kind, ...] = get_args(Kind)
_NON_ANSWER = "One of the two looks like a lack of an answer, not a group: consider marking it as unknown."


@dataclass(eq=False)
class _Entry:
    finding: Finding
    judged: Judged | None = None
    follows: bool = False
    is_primary: bool = False

    @property
    def reports_a_gap(self) -> bool:
        return self.finding.is_gap or bool(self.judged and self.judged.verdict)

    def sort_key(self) -> tuple[object, ...]:
        judged = self.judged
        # A gap that fades is still the main thing to say, and keeps the place that it had.
        kind = judged.verdict if judged and judged.verdict else self.finding.kind
        is_of_non_answer = bool(judged and judged.is_of_non_answer)
        rank, strength = (judged.rank, judged.harm.low) if judged else (_RANK_OF_OBSERVATIONS, 0.0)
        return is_of_non_answer, not self.is_primary, _ORDER_OF_KINDS.index(kind), self.follows, rank, -strength


def findings(figures: Figures) -> list[Finding]:
    """Primary comparisons first; then clear gaps, possible ones, warnings, doubts and gaps ruled out."""
    figures = figures.with_supporting()
    dossiers = judge(figures)
    observed = [_Entry(finding) for observe in declared("findings", "OBSERVATIONS") for finding in observe(figures)]
    stories: list[_Entry] = []
    # Attributes come before their intersections, which are told only where they add to them.
    for grouping in figures.input.groupings:
        stories += _stories(figures, grouping, dossiers[grouping.name], observed + stories)
    quoted = {row.key for entry in stories for row in entry.finding.rows}
    entries = [entry for entry in observed if not _is_among(entry.finding, quoted)] + stories
    for grouping in figures.input.groupings:
        if not grouping.parts:
            entries += _what_is_left(figures, grouping, dossiers[grouping.name], entries)
    return under_open_questions(figures, [entry.finding for entry in sorted(entries, key=_Entry.sort_key)])


def _is_among(finding: Finding, quoted: set[Key]) -> bool:
    """An observation that a story has already told."""
    return bool(finding.rows) and finding.rows[0].key in quoted


def _stories(figures: Figures, grouping: Grouping, dossier: Dossier, earlier: list[_Entry]) -> list[_Entry]:
    of_parts = [entry.finding for entry in earlier if entry.finding.attribute in grouping.parts]
    entries = []
    for chosen in choose(grouping, dossier, parts_have_gaps=any(one.kind == "clear gap" for one in of_parts)):
        head = chosen.head
        assert head.verdict is not None
        finding = with_remark(tell(Story(figures, dossier, head), head.verdict), other_groups(figures, chosen.untold))
        entries.append(_Entry(finding, head, chosen.follows, head.is_primary))
    return entries


def _awaits_a_large_measure(figures: Figures) -> bool:
    """One that is usually in before any finding is drawn, such as a regression, and may yet show a gap."""
    return any(
        metric.is_large and metric.key in figures.unfinished and not figures.select(metric.key, scope=...)
        for metric in declared("metrics", "METRICS")
    )


def _what_is_left(figures: Figures, grouping: Grouping, dossier: Dossier, entries: list[_Entry]) -> list[_Entry]:
    """What can be said of an attribute beyond its gaps."""
    gaps = [entry for entry in entries if entry.reports_a_gap and grouping.name in entry.finding.columns]
    has_own_gap = any(entry.finding.attribute == grouping.name and entry.judged for entry in gaps)
    unmeasured = groups_without_a_figure(figures, grouping, dossier)
    left = [_Entry(unmeasured)] if unmeasured else []
    may_reassure = not gaps and not unmeasured and not _awaits_a_large_measure(figures)
    if not has_own_gap and (summary := summary_without_gap(figures, grouping, dossier, may_reassure=may_reassure)):
        left.append(_Entry(*summary, is_primary=any(judged.is_primary for judged in dossier.judged)))
    else:
        answered = {frozenset(entry.judged.pair) for entry in gaps if entry.judged}
        left += [
            _Entry(tell(Story(figures, dossier, judged), "too few people to tell"), judged, is_primary=True)
            for judged in dossier.judged
            if judged.is_primary and judged.check.is_main and not judged.is_of_non_answer
            if frozenset(judged.pair) not in answered and not judged.harm.is_within_one
        ]
    if small := small_groups(figures, grouping, dossier, [entry.finding for entry in left]):
        left.append(_Entry(small, follows=True))
    if of_non_answers := [judged for judged in dossier.judged if judged.is_of_non_answer and judged.is_clear]:
        strongest = min(of_non_answers, key=strongest_first)
        left.append(_Entry(with_remark(as_finding(figures, strongest, "warning"), Remark(_NON_ANSWER)), strongest))
    return left
