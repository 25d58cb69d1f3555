"""A gap by one attribute that depends on another, told by the combination that stands out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from fairdash.data.roles.amounts import score_is_the_result
from fairdash.figures import Figures
from fairdash.findings.evidence import Check, Gathered, weigh
from fairdash.findings.judging import ALLOWANCE
from fairdash.findings.phrases import p_words
from fairdash.findings.story import Remark, Story
from fairdash.metrics.base import Result, ScopeNames
from fairdash.plan import Plan
from fairdash.plan.wording import words

_METRIC = "interaction"
_RANK, _RANK_IF_IT_EXPLAINS_ALL = 39, 15


def is_an_interaction(row: Result) -> bool:
    """Otherwise a combination stands out only by adding up its two attributes' own gaps."""
    return (p := row.number("interaction_p")) is not None and p < ALLOWANCE


def _explains_all(row: Result) -> bool:
    """Whether the other combinations are alike, so that each attribute's own gap is only this one's shadow."""
    return (row.number("rest_p") or 0) >= ALLOWANCE


def _gather(figures: Figures, part: ScopeNames | None) -> Gathered:
    plan = figures.plan
    rows = [
        row for row in figures.select(_METRIC, scope=part) if row.form == "positive_rate" or score_is_the_result(plan)
    ]
    tests, listed = Counter(row.attribute for row in rows), [set(parts) for parts in plan.intersections]
    unlisted = [row for row in rows if {row.attribute, row.extra.get("second_attribute")} not in listed]
    # Large gaps by two attributes seldom add up exactly, so only the surest of the lesser interactions is told.
    surest = min(filter(is_an_interaction, unlisted), key=lambda row: row.number("interaction_p") or 0, default=None)
    for row in rows:
        if is_an_interaction(row) and _explains_all(row):
            yield weigh(figures, row, picked_from=tests[row.attribute], rank=_RANK_IF_IT_EXPLAINS_ALL - _RANK)
        elif row is surest and (row.number("interaction_p") or 0) * len(rows) < ALLOWANCE:
            yield weigh(figures, row, picked_from=tests[row.attribute])
        else:
            yield row


def _how(story: Story) -> Iterator[Remark]:
    row = story.head.row
    if row.metric == _METRIC:
        first, second = (
            words(story.figures.plan).column(str(name)) for name in (row.attribute, row.extra["second_attribute"])
        )
        rest = ", and the other combinations do not clearly differ from each other" if _explains_all(row) else ""
        yield Remark(f"The gap by {first} depends on {second} ({p_words(row.number('interaction_p'))}){rest}.")


def weight_of_interactions(plan: Plan) -> float:
    return 0.5 * (sum(not plan.is_estimated(name) for name in plan.protected) > 1)


CHECKS = (
    Check(
        key="interactions",
        section="subgroups",
        weight=weight_of_interactions,
        gather=_gather,
        rank=_RANK,
        is_of_parts=True,
    ),
)
REMARKS = (_how,)
