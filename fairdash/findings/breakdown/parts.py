"""Every check taken again within a segment, a period or a stage."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from types import EllipsisType

from fairdash.figures import Figures
from fairdash.findings.evidence import Check, Evidence, Wording
from fairdash.metrics.base import Result, ScopeKey, ScopeNames
from fairdash.plan import Plan
from fairdash.topics import declared

_OWN_SECTIONS = ("segments", "periods", "stages", "populations")


@dataclass(frozen=True, kw_only=True)
class _Part(Figures):
    """One part's figures, looked up as if they were a whole audit's. They keep their scope."""

    whole: Figures
    scope: ScopeNames

    def find(
        self,
        metric: str,
        form: str | None = None,
        attribute: str | None = None,
        group: str | None = None,
        scope: ScopeNames | ScopeKey | None = None,
    ) -> Result | None:
        return self.whole.find(metric, form, attribute, group, self.scope)

    def select(
        self,
        metric: str,
        form: str | EllipsisType | None = ...,
        attribute: str | EllipsisType | None = ...,
        scope: ScopeNames | ScopeKey | EllipsisType | None = None,
    ) -> list[Result]:
        return self.whole.select(metric, form, attribute, self.scope)


@cache
def _checks_of_other_topics() -> list[Check]:
    return [check for check in declared("findings", "CHECKS") if check.section not in _OWN_SECTIONS]


def evidence_within(figures: Figures, scope: ScopeNames, where: str, plan: Plan) -> Iterator[Evidence | Result]:
    """What the other topics' checks gather from this part, under `plan`, each saying `where` it is."""
    part = _Part(input=figures.input, plan=plan, versions=figures.versions, results=(), whole=figures, scope=scope)
    for check in _checks_of_other_topics():
        if not (weight := check.weight(part)):
            continue
        for found in check.gather(part):
            if isinstance(found, Result):
                yield found
                continue
            # The audit's own question comes first, and the rest in their usual order.
            rank = found.rank + (0 if check.is_main else check.rank // 10)
            yield replace(found, wording=partial(_placed, found, where), share=found.share * weight, rank=rank)


def _placed(evidence: Evidence, where: str) -> Wording:
    wording = evidence.wording()
    return replace(wording, claim=f"{where}, {wording.claim}", subject=f"{wording.subject} {where}", aside="")


def followed_by(evidence: Evidence, sentence: str, *quoted: Result) -> Evidence:
    """The same evidence, with one more sentence after its figures."""

    def wording() -> Wording:
        said = evidence.wording()
        return replace(said, figures=f"{said.figures} {sentence}")

    return replace(evidence, wording=wording, quoted=(*evidence.quoted, *quoted))
