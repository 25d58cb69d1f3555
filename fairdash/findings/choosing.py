"""Choosing whose stories to tell about one attribute, so that one fact is one finding."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import groupby

from fairdash.comparisons import Comparison
from fairdash.data.summary import Grouping
from fairdash.figures import Figures
from fairdash.findings.judging import Dossier, Judged
from fairdash.findings.phrases import sentence
from fairdash.findings.sentences import fared, named, setting
from fairdash.findings.story import Remark
from fairdash.formatting import name_some
from fairdash.plan.groups import people_in

_MOST_GROUPS_TOLD = 3


@dataclass(eq=False)
class Chosen:
    head: Judged
    follows: bool
    """Whether the same check has a weightier finding about the same attribute."""
    untold: list[Judged] = field(default_factory=list)
    """That check's other clear gaps, which are named at the end of this story."""


def choose(grouping: Grouping, dossier: Dossier, *, parts_have_gaps: bool) -> list[Chosen]:
    """Clear gaps before possible ones, and each check's in turn."""
    gaps = [judged for judged in dossier.judged if judged.verdict and not judged.is_of_non_answer]
    if grouping.parts:
        gaps = [
            judged for judged in gaps if judged.is_clear and (judged.evidence.beyond_its_parts or not parts_have_gaps)
        ]
    gaps.sort(key=lambda judged: (judged.check.rank, judged.check.key))
    by_check = [sorted(of_check, key=strongest_first) for _, of_check in groupby(gaps, key=lambda one: one.check)]
    chosen: list[Chosen] = []
    for verdict in ("clear gap", "possible gap"):
        for of_check in by_check:
            heads = [judged for judged in _worth_a_finding(of_check) if judged.verdict == verdict]
            new = [judged for judged in heads if not _is_told(judged, chosen)]
            has_led = any(one.head.check is of_check[0].check for one in chosen)
            chosen += [Chosen(head, follows=has_led or place > 0) for place, head in enumerate(new)]
            if new and verdict == "clear gap":
                chosen[-len(new)].untold = _untold(of_check, heads)
    return [Chosen(one.head, follows=True) for one in chosen[:1]] if grouping.parts else chosen


def strongest_first(judged: Judged) -> tuple[bool, int, float]:
    return not judged.is_clear, judged.rank, -judged.harm.low


def _worth_a_finding(gaps: list[Judged]) -> list[Judged]:
    """A gap for each group that fares worse than the reference, and one for any other that says more."""
    first, check = gaps[0], gaps[0].check
    if not (check.is_main or check.adjusts):
        gaps = [judged for judged in gaps if judged.is_clear] or [first]
    by_group: dict[tuple[str, str | None], Judged] = {}
    for judged in gaps:
        if judged.is_behind_reference and (judged.is_clear or not (first.is_clear and judged.is_of_few)):
            by_group.setdefault((judged.worse, judged.story), judged)
    heads = list(by_group.values())[:_MOST_GROUPS_TOLD]
    if not heads or heads[0].verdict != first.verdict:
        # Of the gaps against the worst-off group, the surest is told, which is the one with a large group.
        same_group = [judged for judged in gaps if (judged.worse, judged.verdict) == (first.worse, first.verdict)]
        heads.insert(0, min(same_group, key=lambda judged: (judged.rank, not judged.is_with_reference, judged.p)))
    # Gaps that run both ways, as in two strata, are two facts.
    reversals = [judged for judged in gaps if judged.is_clear and judged.pair == heads[0].pair[::-1]]
    return list(dict.fromkeys([*heads, *reversals[:1], *(judged for judged in gaps if judged.is_primary)]))


def _is_told(judged: Judged, chosen: list[Chosen]) -> bool:
    """Whether it belongs in a story that has begun."""
    for one in chosen:
        if any(judged.pair == other.pair and judged.story in (None, other.story) for other in one.untold):
            return True
        if _belongs_to(judged, one.head):
            return True
    return False


def _belongs_to(judged: Judged, head: Judged) -> bool:
    if judged.is_primary and judged.pair != head.pair:
        return False
    if judged.story is None or judged.check.is_main or judged.evidence.repeats:
        return judged.worse == head.worse and (judged.story is None or head.story in (None, judged.story))
    return (judged.pair, judged.story) == (head.pair, head.story)


def _untold(gaps: list[Judged], heads: list[Judged]) -> list[Judged]:
    """Clear gaps of the same kind as the first that involve a group which no story names."""
    first, told = heads[0].comparison, {group for head in heads for group in head.pair}
    alike = (first.quantity, first.scope, first.where)
    untold = []
    for judged in sorted(gaps, key=lambda judged: not judged.is_with_reference):
        other = judged.comparison
        is_new = not told >= set(judged.pair) if judged.is_with_reference else judged.worse not in told
        if judged.is_clear and is_new and (other.quantity, other.scope, other.where) == alike:
            untold.append(judged)
            told |= set(judged.pair)
    return untold


def other_groups(figures: Figures, untold: list[Judged]) -> Remark:
    """Each named with its direction, against the group that it was compared with."""
    by_direction: dict[tuple[str, bool], list[Comparison]] = {}
    for judged in untold:
        comparison = judged.comparison.starting_with(str(judged.row.group))
        by_direction.setdefault((comparison.second.group, comparison.size.value > 0), []).append(comparison)
    sentences = []
    for alike in by_direction.values():
        who = name_some([people_in(figures.plan, one.attribute, one.first.group) for one in alike])
        said = fared(alike[0], who, named(figures, alike[0], alike[0].second))
        sentences.append(sentence(setting(figures, alike[0]), said))
    return Remark(" ".join(sentences), rows=tuple(judged.row for judged in untold))
