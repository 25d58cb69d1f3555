"""Which gaps are clear and which possible, with the risk of a false alarm held over the whole audit."""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Literal

from fairdash.comparisons import Comparison, Measured
from fairdash.data.columns.values import match_key
from fairdash.figures import Figures
from fairdash.findings.evidence import Check, Evidence
from fairdash.metrics.base import Result
from fairdash.metrics.withholding import is_withheld
from fairdash.topics import declared

ALLOWANCE = 0.05
PRIMARY_SHARE = 0.8
"""What is left keeps an overwhelming gap elsewhere from going unsaid."""

Verdict = Literal["clear gap", "possible gap"]


@dataclass(eq=False)
class Judged:
    check: Check
    evidence: Evidence
    share: float
    """Of the whole allowance."""
    reference: str
    is_primary: bool
    is_of_non_answer: bool
    verdict: Verdict | None = None

    @property
    def comparison(self) -> Comparison:
        return self.evidence.comparison

    @property
    def row(self) -> Result:
        return self.comparison.row

    @property
    def harm(self) -> Measured:
        return self.evidence.harm

    @property
    def worse(self) -> str:
        return self.comparison.first.group

    @property
    def is_clear(self) -> bool:
        return self.verdict == "clear gap"

    @property
    def story(self) -> str | None:
        return (self.evidence.repeats or self.check).story

    @property
    def p(self) -> float:
        return 1.0 if self.evidence.p is None else self.evidence.p

    @property
    def rank(self) -> int:
        return self.check.rank + self.evidence.rank

    @property
    def pair(self) -> tuple[str, str]:
        return self.comparison.groups

    @property
    def is_of_few(self) -> bool:
        return self.comparison.is_of_few

    @property
    def is_with_reference(self) -> bool:
        return self.reference in self.pair and self.evidence.picked_from == 1

    @property
    def is_behind_reference(self) -> bool:
        return self.is_with_reference and self.worse != self.reference

    @property
    def shows_a_gap(self) -> bool:
        """Whether "no large gap" could not be said over it."""
        looks_large = self.harm.value > 1 and not self.is_of_few
        return self.verdict is not None or looks_large or (self.p < ALLOWANCE and not self.harm.is_within_one)

    @property
    def leaves_a_large_gap_open(self) -> bool:
        return not (self.harm.is_within_one or self.is_of_few or self.check.is_of_parts)


@dataclass
class Dossier:
    """Everything gathered about one attribute."""

    judged: list[Judged] = field(default_factory=list)
    not_compared: list[tuple[Check, Result]] = field(default_factory=list)


def judge(figures: Figures) -> dict[str, Dossier]:
    weights = {check: check.weight(figures.plan) for check in declared("findings", "CHECKS")}
    dossiers = {grouping.name: Dossier() for grouping in figures.input.groupings}
    for check, weight in weights.items():
        if weight:
            _gather(figures, check, weight / sum(weights.values()), dossiers)
    everything = [judged for dossier in dossiers.values() for judged in dossier.judged]
    if primary := [judged for judged in everything if judged.is_primary]:
        for judged in everything:
            judged.share *= 1 - PRIMARY_SHARE
        for judged in primary:
            judged.share += PRIMARY_SHARE / len(primary)
    _find_clear_gaps(everything)
    _find_possible_gaps(everything)
    return dossiers


def _gather(figures: Figures, check: Check, share: float, dossiers: dict[str, Dossier]) -> None:
    """Divide a check's share equally among the attributes, and then among their comparisons."""
    found: dict[str, list[Evidence]] = defaultdict(list)
    parts: dict[str, float] = defaultdict(float)
    for item in check.gather(figures, None):
        attribute = (item if isinstance(item, Result) else item.comparison).attribute
        if attribute not in dossiers:
            continue
        if isinstance(item, Evidence):
            found[attribute].append(_unless_guessed(item))
            parts[attribute] += item.share
        else:
            dossiers[attribute].not_compared.append((check, item))
            # A withheld test keeps its part, or withholding it would make another gap look clearer.
            parts[attribute] += is_withheld(item)
    for attribute, comparisons in found.items():
        grouping = figures.grouping(attribute)
        dossiers[attribute].judged += [
            Judged(
                check,
                evidence,
                share=share / len(parts) * evidence.share / parts[attribute] / evidence.picked_from,
                reference=grouping.reference,
                is_primary=_is_primary(figures, check, evidence, grouping.reference),
                is_of_non_answer=not set(evidence.comparison.groups).isdisjoint(grouping.non_answers),
            )
            for evidence in comparisons
        ]


def _unless_guessed(evidence: Evidence) -> Evidence:
    """A figure that other values of the hidden counts could change neither shows a gap nor rules one out."""
    if not evidence.comparison.row.extra.get("guessed"):
        return evidence
    return replace(evidence, p=None, harm=Measured(evidence.harm.value, -math.inf, math.inf))


def _is_primary(figures: Figures, check: Check, evidence: Evidence, reference: str) -> bool:
    row = evidence.comparison.row
    asks_the_question = check.is_main or check.adjusts is not None
    if not asks_the_question or row.scope or evidence.picked_from != 1:
        return False
    return reference in evidence.comparison.groups and any(
        named.attribute == row.attribute
        and (named.group is None or match_key(named.group) == match_key(row.group or ""))
        for named in figures.plan.primary
    )


def _find_clear_gaps(everything: list[Judged]) -> None:
    """Holm's method with weights: the share of each test that passes is spread over those that are left."""
    unspent = 1.0
    testable = [judged for judged in everything if judged.evidence.can_be_clear]
    for judged in sorted(testable, key=lambda judged: judged.p / judged.share):
        if judged.p * unspent > ALLOWANCE * judged.share:
            break
        judged.verdict = "clear gap"
        unspent -= judged.share


def _find_possible_gaps(everything: list[Judged]) -> None:
    """Each kind of comparison has 5% of its own, however many groups, strata, segments or periods it is made for."""
    families: dict[tuple[Check, str | None], list[Judged]] = defaultdict(list)
    for judged in everything:
        families[judged.check, None if judged.evidence.repeats else judged.row.form].append(judged)
    for family in families.values():
        for judged in _discoveries(family):
            is_significant_alone = judged.p * judged.evidence.picked_from < ALLOWANCE
            if not judged.verdict and is_significant_alone and not judged.harm.is_within_one:
                judged.verdict = "possible gap"


def _discoveries(family: list[Judged]) -> list[Judged]:
    """Benjamini and Hochberg's rule, with the same weights."""
    ordered = sorted(family, key=lambda judged: judged.p / judged.share)
    total = sum(judged.share * judged.evidence.picked_from for judged in family)
    passing = [rank for rank, judged in enumerate(ordered, 1) if judged.p <= ALLOWANCE * rank * judged.share / total]
    return ordered[: max(passing, default=0)]
