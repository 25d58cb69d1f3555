"""Gaps in how often groups get the decision, and in how often it is wrong."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fairdash.comparisons import Comparison
from fairdash.data.summary import Grouping
from fairdash.figures import Figures
from fairdash.findings.evidence import Check, Evidence, Gathered, as_evidence
from fairdash.findings.gaps.slopes import slopes
from fairdash.metrics.base import Result, ScopeNames
from fairdash.metrics.withholding import is_withheld
from fairdash.plan import Plan
from fairdash.plan.quantities import decision_quantity

# An intersection's gap must pass the sum of its attributes' own gaps by this much to be a new fact.
_BEYOND_THE_PARTS = 0.05
# With the comparisons against the reference at 1 each, those against the best take a third of the whole.
_SHARE_AGAINST_BEST = 0.5


def has_decision(plan: Plan) -> bool:
    return plan.decision is not None or (plan.score is not None and plan.score.cutoff is not None)


def _has_error_rates(plan: Plan) -> bool:
    return has_decision(plan) and plan.outcome is not None and plan.outcome.kind != "numeric"


def _comparisons(
    figures: Figures, part: ScopeNames | None, grouping: Grouping, rate: str, rank: int = 0
) -> Iterator[Evidence | Result]:
    """Each group against the reference, and against the best-treated group."""
    against_reference = figures.select("rate_difference", rate, grouping.name, part)
    for row in against_reference:
        yield as_evidence(figures, row, rank=rank)
    groups = sum(size > 0 for size in grouping.sizes)
    if against_reference and groups <= 2:
        return
    for row in figures.select("gap_to_best", rate, grouping.name, part):
        if row.low is not None or is_withheld(row):
            # The best is known only afterwards, so these answer for every pair that there is.
            yield as_evidence(figures, row, rank=rank, share=_SHARE_AGAINST_BEST, picked_from=max(groups / 2, 1))


def _decisions(figures: Figures, part: ScopeNames | None) -> Gathered:
    for grouping in figures.input.groupings:
        for found in _comparisons(figures, part, grouping, "positive_rate"):
            if grouping.parts and isinstance(found, Evidence) and found.picked_from == 1:
                found = replace(found, beyond_its_parts=_is_beyond_its_parts(figures, grouping, found.comparison))
            yield found
    yield from slopes(figures, part, "decision")


def _is_beyond_its_parts(figures: Figures, grouping: Grouping, comparison: Comparison) -> bool:
    parts = [figures.grouping(name) for name in grouping.parts]
    shape = [len(part.groups) for part in parts]
    own, other = (np.unravel_index(grouping.groups.index(group), shape) for group in comparison.groups)
    expected = 0.0
    for part, *places in zip(parts, own, other, strict=True):
        first, second = (
            figures.find("positive_rate", None, part.name, part.groups[place], comparison.row.scope) for place in places
        )
        if first is None or second is None or first.value is None or second.value is None:
            return False
        expected += first.value - second.value
    gap = comparison.gap
    assert gap is not None
    return gap.low > expected + _BEYOND_THE_PARTS if gap.value > 0 else gap.high < expected - _BEYOND_THE_PARTS


def _above_median(figures: Figures, part: ScopeNames | None) -> Gathered:
    for grouping in figures.input.groupings:
        yield from _comparisons(figures, part, grouping, "scoring_rate")


def _errors(figures: Figures, part: ScopeNames | None) -> Gathered:
    """Beginning with the mistake that harms a person."""
    rates = ["false_positive_rate", "true_positive_rate"]
    if decision_quantity(figures.plan).high_is_good:
        rates.reverse()
    for grouping in figures.input.groupings:
        if not grouping.parts:
            for rank, rate in enumerate([*rates, "precision"]):
                yield from _comparisons(figures, part, grouping, rate, rank)


CHECKS = (
    Check(
        key="decisions",
        section="parity",
        weight=lambda plan: 3 * has_decision(plan),
        gather=_decisions,
        rank=20,
        story="decision",
        is_main=True,
    ),
    Check(
        key="median",
        section="adverse_impact",
        weight=lambda plan: 2 * (plan.score is not None and not has_decision(plan)),
        gather=_above_median,
        rank=24,
        is_main=True,
    ),
    Check(key="errors", section="parity", weight=_has_error_rates, gather=_errors, rank=30),
)
