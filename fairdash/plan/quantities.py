"""Each thing on which groups are compared, with its own words, unit and direction of harm."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from fairdash.formatting import Unit, in_own_unit
from fairdash.plan.model import Plan
from fairdash.plan.roles import LabelRole
from fairdash.plan.wording import at_stage, by_outcome, words

Direction = Literal["favourable", "adverse"]
_OPPOSITE: dict[Direction, Direction] = {"favourable": "adverse", "adverse": "favourable"}


@dataclass(frozen=True, kw_only=True)
class Quantity:
    noun: str
    """Completes "the gap in …": the share hired, average salary."""
    unit: Unit
    """Of a group's level: a share, or an amount."""
    higher_is: Direction
    happens: str = ""
    """For a share, completes "Women … more often": were hired."""
    happens_not: str = ""
    """The same for the other side of the share, where that can be said as plainly."""
    among: str = ""
    """Whom it is taken among, if not everyone: among those who did not reoffend."""

    @property
    def is_share(self) -> bool:
        return self.unit == "share"

    @property
    def gap_unit(self) -> Unit:
        return "points" if self.is_share else self.unit

    @property
    def high_is_good(self) -> bool:
        return self.higher_is == "favourable"


def decision_quantity(plan: Plan) -> Quantity:
    said = words(plan)
    return Quantity(
        noun=f"the share {said.positive}",
        unit="share",
        higher_is=plan.positive_is,
        happens=f"were {said.positive}",
        happens_not=f"were {said.negative}",
    )


def stage_quantity(plan: Plan, stage: str) -> Quantity:
    return decision_quantity(at_stage(plan, stage))


def score_quantity(plan: Plan) -> Quantity:
    """The score, price or pay.

    >>> plan = Plan(protected=["race"], positive_is="favourable", score={"column": "rate", "higher_is": "adverse"})
    >>> score_quantity(plan).noun, score_quantity(plan).high_is_good
    ('average rate', False)
    """
    assert plan.score is not None
    return Quantity(
        noun=f"average {words(plan).column(plan.score.column)}",
        unit=in_own_unit("amount", plan.score.unit),
        higher_is="favourable" if plan.high_score_is_favourable else "adverse",
    )


def outcome_quantity(plan: Plan, outcome: LabelRole) -> Quantity:
    """An outcome among people of one score. A group with more of it than its score says is passed over too often."""
    higher_is = _OPPOSITE[plan.positive_is]
    if outcome.kind == "numeric":
        return Quantity(noun=f"average {words(plan).column(outcome.column)}", unit="amount", higher_is=higher_is)
    return Quantity(noun=f"the share {by_outcome(plan, outcome)[0]}", unit="share", higher_is=higher_is)


def rate_quantity(plan: Plan, rate: str) -> Quantity:
    """By the key of the measure that holds each group's rate, such as `false_positive_rate`."""
    decision, said = decision_quantity(plan), words(plan)
    other_side = Quantity(
        noun=f"the share {said.negative}",
        unit="share",
        higher_is=_OPPOSITE[plan.positive_is],
        happens=decision.happens_not,
        happens_not=decision.happens,
    )
    return {
        "positive_rate": decision,
        "favourable_rate": decision if decision.high_is_good else other_side,
        "true_positive_rate": replace(decision, among=f"among those {said.with_outcome}"),
        "false_negative_rate": replace(other_side, among=f"among those {said.with_outcome}"),
        "false_positive_rate": replace(decision, among=f"among those {said.without_outcome}"),
        "precision": Quantity(
            noun=f"the share {said.with_outcome}",
            unit="share",
            # Where those selected do better afterwards than other groups' do, they were held to a higher bar.
            higher_is=_OPPOSITE[plan.positive_is],
            happens="had the predicted outcome",
            among=f"among those {said.positive}",
        ),
        "scoring_rate": Quantity(
            noun="the share who scored better than the median",
            unit="share",
            higher_is="favourable",
            happens="scored better than the median",
            happens_not="scored no better than the median",
        ),
    }[rate]
