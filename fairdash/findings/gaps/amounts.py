"""Gaps in mean score, price or pay."""

from __future__ import annotations

from collections.abc import Iterator

from fairdash.data.roles.amounts import score_is_the_result
from fairdash.figures import Figures
from fairdash.findings.evidence import Check, Gathered, as_evidence
from fairdash.findings.gaps.slopes import slopes
from fairdash.findings.story import Remark, Story
from fairdash.formatting import format_bare
from fairdash.metrics.base import ScopeNames
from fairdash.plan import Plan


def score_is_a_step(plan: Plan) -> bool:
    """Whether there is a score that only leads to a decision."""
    return plan.score is not None and not score_is_the_result(plan)


def _means(figures: Figures, part: ScopeNames | None) -> Gathered:
    return (as_evidence(figures, row) for row in figures.select("score_difference", None, scope=part))


def _amounts(figures: Figures, part: ScopeNames | None) -> Gathered:
    return [*_means(figures, part), *slopes(figures, part, "score")]


def _medians(story: Story) -> Iterator[Remark]:
    comparison = story.comparison
    medians = {row.group: row.number("median") for row in comparison.quoted if row.metric == "mean_score"}
    if story.comparison.is_of_everyone and None not in (both := [medians.get(group) for group in comparison.groups]):
        yield Remark(
            f"The medians are {' and '.join(format_bare(median, comparison.quantity.unit) for median in both)}."
        )


CHECKS = (
    Check(
        key="amounts",
        section="amounts",
        weight=lambda plan: 3 * score_is_the_result(plan),
        gather=_amounts,
        rank=18,
        story="amount",
        is_main=True,
    ),
    Check(
        key="scores",
        section="amounts",
        weight=lambda plan: 0.5 * score_is_a_step(plan),
        gather=_means,
        rank=33,
    ),
)
REMARKS = (_medians,)
