"""Which gaps are clear, with the risk of a false alarm held to 5% over the whole audit."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal

from fairdash.data.columns.values import match_key
from fairdash.figures import Figures
from fairdash.findings.evidence import Check, Evidence
from fairdash.metrics.base import Result
from fairdash.metrics.privacy import is_withheld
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
    def row(self) -> Result:
        return self.evidence.row

    @property
    def p(self) -> float:
        return 1.0 if self.row.p is None else self.row.p

    @property
    def rank(self) -> int:
        return self.check.rank + self.evidence.rank

    @property
    def pair(self) -> tuple[str, str]:
        return self.evidence.worse, self.evidence.better

    @property
    def is_of_few(self) -> bool:
        return bool(self.row.extra.get("small"))

    @property
    def is_with_reference(self) -> bool:
        return self.reference in self.pair and self.evidence.picked_from == 1

    @property
    def shows_a_gap(self) -> bool:
        """Whether "no large gap" could not be said over it."""
        size = self.evidence.size
        looks_large = size.value > 1 and not self.is_of_few
        return self.verdict is not None or looks_large or (self.p < ALLOWANCE and not size.is_small)

    @property
    def leaves_a_large_gap_open(self) -> bool:
        return not (self.evidence.size.is_small or self.is_of_few or self.check.is_of_parts)


@dataclass
class Case:
    """Everything gathered about one attribute."""

    judged: list[Judged] = field(default_factory=list)
    not_compared: list[tuple[Check, Result]] = field(default_factory=list)


def judge(figures: Figures) -> dict[str, Case]:
    weights = {check: check.weight(figures) for check in declared("findings", "CHECKS")}
    cases = {grouping.name: Case() for grouping in figures.input.groupings}
    for check, weight in weights.items():
        if weight:
            _gather(figures, check, weight / sum(weights.values()), cases)
    everything = [judged for case in cases.values() for judged in case.judged]
    if primary := [judged for judged in everything if judged.is_primary]:
        for judged in everything:
            judged.share *= 1 - PRIMARY_SHARE
        for judged in primary:
            judged.share += PRIMARY_SHARE / len(primary)
    _give_verdicts(everything)
    return cases


def _gather(figures: Figures, check: Check, share: float, cases: dict[str, Case]) -> None:
    """Divide a check's share equally among the attributes, and then among their comparisons."""
    found: dict[str, list[Evidence]] = defaultdict(list)
    parts: dict[str, float] = defaultdict(float)
    for item in check.gather(figures):
        attribute = (item if isinstance(item, Result) else item.row).attribute
        if attribute not in cases:
            continue
        if isinstance(item, Evidence):
            found[attribute].append(item)
            parts[attribute] += item.share
        else:
            cases[attribute].not_compared.append((check, item))
            # A withheld test keeps its part, or withholding it would make another gap look clearer.
            parts[attribute] += is_withheld(item)
    for attribute, comparisons in found.items():
        grouping = figures.grouping(attribute)
        cases[attribute].judged += [
            Judged(
                check,
                evidence,
                share=share / len(parts) * evidence.share / parts[attribute] / evidence.picked_from,
                reference=grouping.reference,
                is_primary=_is_primary(figures, check, evidence, grouping.reference),
                is_of_non_answer=not {evidence.worse, evidence.better}.isdisjoint(grouping.non_answers),
            )
            for evidence in comparisons
        ]


def _is_primary(figures: Figures, check: Check, evidence: Evidence, reference: str) -> bool:
    asks_the_question = check.is_main or check.adjusts is not None
    if not asks_the_question or evidence.row.scope or evidence.picked_from != 1:
        return False
    return reference in (evidence.worse, evidence.better) and any(
        named.attribute == evidence.row.attribute
        and (named.group is None or match_key(named.group) == match_key(evidence.row.group or ""))
        for named in figures.plan.primary
    )


def _give_verdicts(everything: list[Judged]) -> None:
    """Holm's method with weights: the share of each test that passes is spread over those that are left."""
    unspent = 1.0
    testable = [judged for judged in everything if judged.evidence.can_be_clear]
    for judged in sorted(testable, key=lambda judged: judged.p / judged.share):
        if judged.p * unspent > ALLOWANCE * judged.share:
            break
        judged.verdict = "clear gap"
        unspent -= judged.share
    for judged in everything:
        is_significant_alone = judged.p * judged.evidence.picked_from < ALLOWANCE
        if not judged.verdict and is_significant_alone and not judged.evidence.size.is_small:
            judged.verdict = "possible gap"
