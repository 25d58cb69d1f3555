"""A subgroup that fares worse than its whole group does."""

from __future__ import annotations

from collections.abc import Iterator

from fairdash.figures import Figures
from fairdash.findings.evidence import Check, Gathered, as_evidence
from fairdash.findings.finding import heads
from fairdash.findings.gaps.interactions import is_an_interaction, weight_of_interactions
from fairdash.findings.gaps.rates import has_decision
from fairdash.findings.story import Remark, Story
from fairdash.metrics.base import Result, ScopeNames
from fairdash.plan import Plan

# A subgroup's gap must pass that of the whole group by this much to be a new fact.
_BEYOND_THE_GROUP = 0.02


def _goes_beyond_its_group(row: Result) -> bool:
    return row.low is not None and row.low > (row.number("whole_group_gap") or 0) + _BEYOND_THE_GROUP


def _gather(figures: Figures, part: ScopeNames | None) -> Gathered:
    rows = figures.select("hidden_subgroup", scope=part)
    new_facts = [row for row in rows if _goes_beyond_its_group(row)]
    if figures.plan.intersections or any(map(is_an_interaction, figures.select("interaction"))):
        new_facts = [row for row in new_facts if row.extra["setting"]]
    # Searches that begin from different attributes often end at the same people, so only the strongest is told.
    strongest = max(new_facts, key=lambda row: row.low or 0, default=None)
    return (as_evidence(figures, row) if row is strongest else row for row in rows)


def _how_found(story: Story) -> Iterator[Remark]:
    if story.head.row.metric == "hidden_subgroup":
        people = heads(story.figures.plan, story.head.row.number("people") or 0)
        yield Remark(f"This subgroup of {people} was found on half of the data and measured on the other half.")


def _weight(plan: Plan) -> float:
    """One weight between this search and that among pairs of attributes."""
    return 1 - weight_of_interactions(plan) if has_decision(plan) and len(plan.protected + plan.features) > 1 else 0


CHECKS = (Check(key="subgroups", section="subgroups", weight=_weight, gather=_gather, rank=45, is_of_parts=True),)
REMARKS = (_how_found,)
