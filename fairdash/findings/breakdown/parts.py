"""Every check taken again within a segment, a period or a stage."""

from __future__ import annotations

from dataclasses import replace
from functools import cache

from fairdash.comparisons import Comparison, comparison_of
from fairdash.figures import Figures
from fairdash.findings.evidence import Check, Gathered
from fairdash.metrics.base import Result, ScopeNames
from fairdash.topics import declared

_OWN_SECTIONS = ("segments", "periods", "stages", "populations")


@cache
def _checks_of_other_topics() -> list[Check]:
    return [check for check in declared("findings", "CHECKS") if check.section not in _OWN_SECTIONS]


def evidence_within(figures: Figures, part: ScopeNames) -> Gathered:
    """What the other topics' checks gather from this part."""
    plan = figures.plan_of(part)
    for check in _checks_of_other_topics():
        if not (weight := check.weight(plan)):
            continue
        for found in check.gather(figures, part):
            if isinstance(found, Result):
                yield found
                continue
            # The audit's own question comes first, and the rest in their usual order.
            rank = found.rank + (0 if check.is_main else check.rank // 10)
            yield replace(found, share=found.share * weight, rank=rank, repeats=check)


def same_comparison_in(figures: Figures, comparison: Comparison, part: ScopeNames | None) -> Comparison | None:
    """The same two groups on the same measure, in another part."""
    row = comparison.row
    other = comparison_of(figures, figures.find(row.metric, row.form, row.attribute, row.group, part))
    if other is None or set(other.groups) != set(comparison.groups):
        return None
    return other.starting_with(comparison.first.group)
