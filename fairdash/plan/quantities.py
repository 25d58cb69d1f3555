"""Each thing on which groups are compared, with its own words, unit and direction of harm."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from fairdash.formatting import Amount, Unit, format_value, in_own_unit
from fairdash.plan.model import Plan
from fairdash.plan.roles import LabelRole
from fairdash.plan.wording import by_outcome, what_they_did, words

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
    harm_is_known: bool = True
    """False where nothing says which way it harms, as with applying or being stopped. No group then fares worse."""

    @property
    def is_share(self) -> bool:
        return self.unit == "share"

    @property
    def gap_unit(self) -> Unit:
        if self.unit == Amount("%"):
            return Amount("percentage points")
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


def outcome_quantity(plan: Plan, outcome: LabelRole, rises_with_score: bool | None = None) -> Quantity:
    """An outcome among people of one score. A group is harmed where it has more of what a better score stands for.

    Unless told how it goes with the score, the outcome is taken to be what the positive decision predicts.
    """
    if rises_with_score is None:
        higher_is = _OPPOSITE[plan.positive_is]
    else:
        higher_is = "adverse" if rises_with_score == plan.high_score_is_favourable else "favourable"
    if outcome.kind == "numeric":
        return Quantity(noun=f"average {words(plan).column(outcome.column)}", unit="amount", higher_is=higher_is)
    return Quantity(noun=f"the share {by_outcome(plan, outcome)[0]}", unit="share", higher_is=higher_is)


def presence_quantity(plan: Plan) -> Quantity:
    """Being in the file, against an outside population. It is the decision only in a file that records none."""
    if not (plan.decision or plan.stages or (plan.score and (plan.score.cutoff is not None or not plan.sample))):
        return decision_quantity(plan)
    happens = f"were among the {plan.wording.people}" if plan.wording.people else "were in the file"
    happens = "were among the selected" if plan.sample else happens
    return Quantity(
        noun="the share in the file", unit="share", higher_is="adverse", happens=happens, harm_is_known=False
    )


def tail_quantity(plan: Plan, tail: str, edge: float) -> Quantity:
    """Getting one of the "worst" or "best" scores, which begin at the edge."""
    assert plan.score is not None
    beyond = "less" if plan.high_score_is_favourable == (tail == "worst") else "more"
    stated = format_value(edge, score_quantity(plan).unit)
    happens = f"got one of the {tail} {'amounts' if plan.score.unit else 'scores'} ({stated} or {beyond})"
    higher_is: Direction = "adverse" if tail == "worst" else "favourable"
    return Quantity(noun=f"the share who {happens}", unit="share", higher_is=higher_is, happens=happens)


def cutoff_quantity(cutoff: float) -> Quantity:
    """Being on the better side of a cutoff that is not in use."""
    happens = f"would be on the better side of a cutoff at {format_value(cutoff)}"
    return Quantity(noun=f"the share who {happens}", unit="share", higher_is="favourable", happens=happens)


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
            happens=(what_they_did(plan, plan.outcome)[0] if plan.outcome else "") or "had the predicted outcome",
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
