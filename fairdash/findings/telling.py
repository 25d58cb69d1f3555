"""Choosing which judged gaps to tell, so that one fact is one finding, and putting them in order."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import groupby
from typing import get_args

from fairdash.data.suggesting import hmda
from fairdash.data.summary import Grouping
from fairdash.figures import Figures
from fairdash.findings.finding import Finding, Kind, name_some
from fairdash.findings.judging import Case, Judged, judge
from fairdash.findings.no_gap import open_question, small_groups, summary_without_gap
from fairdash.findings.sentences import as_finding, by_attribute, with_sentence
from fairdash.topics import declared

_MOST_GROUPS_TOLD = 3
_MOST_ASIDES = 1
_RANK_OF_OBSERVATIONS = 50
_ORDER_OF_KINDS: tuple[Kind, ...] = get_args(Kind)


@dataclass(eq=False)
class _Told:
    finding: Finding
    judged: Judged | None = None
    follows: bool = False
    """Whether the same check has a weightier finding about the same attribute."""
    leads: bool = False
    asides: int = 0
    """Sentences added from other checks, not counting those on the same gap like for like."""
    afterword: str = ""
    """About other groups or places, and so kept until everything has been said of this one."""

    def place(self) -> tuple[object, ...]:
        judged = self.judged
        # A gap that fades is still the main thing to say, and keeps the place that it had.
        kind = judged.verdict if judged and judged.verdict else self.finding.kind
        is_of_non_answer = bool(judged and judged.is_of_non_answer)
        rank, strength = (judged.rank, judged.evidence.size.low) if judged else (_RANK_OF_OBSERVATIONS, 0.0)
        is_of_couples = bool(judged and any(map(hmda.is_joint, judged.pair)))
        comes_last = is_of_non_answer or (is_of_couples and not self.leads)
        return comes_last, not self.leads, _ORDER_OF_KINDS.index(kind), self.follows, rank, -strength


def findings(figures: Figures) -> list[Finding]:
    """Primary comparisons first; then clear gaps, possible ones, warnings, open questions and gaps ruled out."""
    figures = figures.with_supporting()
    cases = judge(figures)
    observed = [finding for observe in declared("findings", "OBSERVATIONS") for finding in observe(figures)]
    told = [_Told(finding) for finding in observed]
    # Attributes come before their intersections, which are told only where they add to them.
    for grouping in figures.input.groupings:
        told += _gaps(figures, grouping, cases[grouping.name], told)
    for grouping in figures.input.groupings:
        if not grouping.parts:
            told += _what_is_left(figures, grouping, cases[grouping.name], told)
    return [with_sentence(entry.finding, entry.afterword) for entry in sorted(told, key=_Told.place)]


def _gaps(figures: Figures, grouping: Grouping, case: Case, earlier: list[_Told]) -> list[_Told]:
    candidates = [judged for judged in case.judged if judged.verdict and not judged.is_of_non_answer]
    if grouping.parts:
        parts_have_gaps = any(t.finding.attribute in grouping.parts and t.finding.kind == "clear gap" for t in earlier)
        candidates = [
            judged
            for judged in candidates
            if judged.verdict == "clear gap" and (judged.evidence.beyond_its_parts or not parts_have_gaps)
        ]
    told: list[_Told] = []
    candidates.sort(key=lambda judged: (judged.check.rank, judged.check.key))
    for _, of_check in groupby(candidates, key=lambda judged: judged.check):
        told += _of_one_check(figures, case, list(of_check), told)
    if grouping.parts:
        return [replace(entry, follows=True) for entry in told[:1]]
    return told


def _of_one_check(figures: Figures, case: Case, gaps: list[Judged], earlier: list[_Told]) -> list[_Told]:
    chosen = _worth_telling(gaps)
    told: list[_Told] = []
    for judged in chosen:
        # A gap in the whole file is bound to leave signs of itself in some of the parts.
        may_be_an_echo = judged.verdict == "possible gap" and bool(judged.row.scope)
        same_fact = _same_fact(judged, earlier) if judged.check.only_if_new or may_be_an_echo else None
        if same_fact is None:
            finding = _after_adjustment(figures, case, judged)
            told.append(_Told(finding, judged, follows=bool(told), leads=judged.is_primary))
        elif _adds_to(judged, same_fact) and (wording := judged.evidence.wording()).aside:
            same_fact.finding = with_sentence(same_fact.finding, f"{wording.aside} {wording.caution}", judged)
            same_fact.asides += judged.check.adjusts is None
    if told:
        told[0].afterword = _untold(gaps, chosen)
    return told


def _worth_telling(gaps: list[Judged]) -> list[Judged]:
    """A finding for each group that fares worse than the reference, and one for any other gap that says more."""
    gaps = sorted(gaps, key=_weightiest_first)
    any_is_clear = gaps[0].verdict == "clear gap"
    check = gaps[0].check
    if not (check.is_main or check.adjusts):
        gaps = [judged for judged in gaps if judged.verdict == "clear gap"] or gaps[:1]
    behind_reference = [j for j in gaps if j.is_with_reference and j.evidence.better == j.reference]
    by_group: dict[str, Judged] = {}
    for judged in behind_reference:
        if not (any_is_clear and judged.is_of_few and judged.verdict == "possible gap"):
            by_group.setdefault(judged.evidence.worse, judged)
    chosen = list(by_group.values())[:_MOST_GROUPS_TOLD]
    if not chosen or chosen[0].verdict != gaps[0].verdict:
        # Of the gaps against the worst-off group, the surest is told, which is the one with a large group.
        same_group = [j for j in gaps if (j.evidence.worse, j.verdict) == (gaps[0].evidence.worse, gaps[0].verdict)]
        chosen.insert(0, min(same_group, key=lambda judged: (judged.rank, judged.p, -(judged.row.n or 0))))
    # Gaps that run both ways, as in two strata, are two facts.
    chosen += [j for j in gaps if j.pair == chosen[0].pair[::-1] and j.verdict == "clear gap" and j not in chosen][:1]
    return chosen + [judged for judged in gaps if judged.is_primary and judged not in chosen]


def _weightiest_first(judged: Judged) -> tuple[bool, int, float]:
    return judged.verdict != "clear gap", judged.rank, -judged.evidence.size.low


def _same_fact(judged: Judged, earlier: list[_Told]) -> _Told | None:
    """A finding that already says, no less surely, that this group fares worse over the whole file."""
    for entry in earlier:
        if entry.judged is None or entry.finding.scope or entry.finding.group != judged.evidence.worse:
            continue
        if entry.judged.verdict == "clear gap" or judged.verdict == "possible gap":
            return entry
    return None


def _adds_to(judged: Judged, entry: _Told) -> bool:
    is_same_pair = entry.finding.compared_with == judged.evidence.better
    has_room = judged.check.adjusts is not None or entry.asides < _MOST_ASIDES
    return is_same_pair and has_room and judged.verdict == "clear gap" and entry.finding.kind == "clear gap"


def _untold(gaps: list[Judged], chosen: list[Judged]) -> str:
    """The groups and parts of the file whose clear gaps have no finding of their own."""
    clear = [judged for judged in gaps if judged.verdict == "clear gap" and judged not in chosen]
    first = chosen[0]
    if first.row.scope:
        elsewhere = [j.row.scope for j in clear if j.pair == first.pair and j.row.scope != first.row.scope]
        places = [" × ".join(scope.values()) for scope in elsewhere if scope]
        named = [f"“{place}”" for place in dict.fromkeys(places)]
        return f"The gap is also clear in {name_some(named, 'more')}." if named else ""
    told = {group for judged in chosen for group in judged.pair}
    named = [f"“{group}”" for group in dict.fromkeys(g for judged in clear for g in judged.pair) if group not in told]
    return f"Other clear gaps involve {name_some(named)}." if named else ""


def _after_adjustment(figures: Figures, case: Case, raw: Judged) -> Finding:
    """A gap's finding, with what becomes of it like for like wherever that has no finding of its own."""
    assert raw.verdict is not None
    finding = as_finding(figures, raw, raw.verdict)
    adjustments = [
        judged
        for judged in case.judged
        if judged.check.adjusts == raw.check.key and set(judged.pair) == set(raw.pair) and not judged.row.scope
    ]
    survives = [judged for judged in adjustments if judged.verdict == "clear gap" and judged.pair == raw.pair]
    for adjusted in adjustments if not raw.row.scope else ():
        if adjusted in survives:
            continue
        wording = adjusted.evidence.wording()
        change = None if survives else _change(raw, adjusted)
        if change:
            claim = f"{raw.evidence.wording().claim} overall, but the gap {change} {wording.setting}"
            finding = replace(finding, kind="warning", section=adjusted.check.section)
            finding = replace(finding, claim=by_attribute(figures, raw, claim))
            finding = with_sentence(finding, f"{wording.aside} {wording.caution}", adjusted)
        elif adjusted.verdict is None or adjusted.check.only_if_new:
            finding = with_sentence(finding, f"{wording.aside} {_unresolved(adjusted)}", adjusted)
            finding = with_sentence(finding, wording.caution)
    return finding


def _change(raw: Judged, adjusted: Judged) -> str | None:
    """A gap fades only where what remains is itself small or reversed, and surely less than it was."""
    size = adjusted.evidence.size if adjusted.pair == raw.pair else adjusted.evidence.size.turned()
    if not adjusted.evidence.speaks_for_group or size.high > 1 or size.high >= raw.evidence.size.value:
        return None
    return "reverses" if adjusted.verdict == "clear gap" else "fades"


def _unresolved(adjusted: Judged) -> str:
    if adjusted.verdict == "possible gap":
        return "That is a possible gap, not a clear one."
    if adjusted.evidence.size.is_small and adjusted.evidence.speaks_for_group:
        return ""
    return "That is unresolved: it neither shows a gap nor rules one out."


def _what_is_left(figures: Figures, grouping: Grouping, case: Case, told: list[_Told]) -> list[_Told]:
    """What can be said of an attribute beyond its gaps."""
    names = {grouping.name, *(other.name for other in figures.input.groupings if grouping.name in other.parts)}
    gaps = [entry for entry in told if entry.finding.attribute in names and _reports_a_gap(entry)]
    has_own_gap = any(entry.finding.attribute == grouping.name and entry.judged for entry in gaps)
    left = []
    if not has_own_gap and (summary := summary_without_gap(figures, grouping, case, may_reassure=not gaps)):
        finding, about = summary
        left.append(_Told(finding, about, leads=any(judged.is_primary for judged in case.judged)))
    else:
        answered = {frozenset(entry.judged.pair) for entry in gaps if entry.judged}
        unanswered = [j for j in case.judged if j.is_primary and j.check.is_main and frozenset(j.pair) not in answered]
        left += [
            _Told(open_question(figures, case, judged), judged, leads=True)
            for judged in unanswered
            if not judged.evidence.size.is_small
        ]
    if small := small_groups(figures, grouping, case, [entry.finding for entry in left]):
        left.append(_Told(small, follows=True))
    of_non_answers = [judged for judged in case.judged if judged.is_of_non_answer and judged.verdict == "clear gap"]
    if of_non_answers:
        strongest = min(of_non_answers, key=_weightiest_first)
        caution = "One of the two looks like a lack of an answer, not a group: consider marking it as unknown."
        left.append(_Told(with_sentence(as_finding(figures, strongest, "warning"), caution), strongest))
    return left


def _reports_a_gap(entry: _Told) -> bool:
    return entry.finding.kind in ("clear gap", "possible gap") or bool(entry.judged and entry.judged.verdict)
