"""A score that understates or overstates what really happens to a group."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from fairdash.data.roles.amounts import outcome_roles
from fairdash.figures import Figures
from fairdash.findings.amount_words import ends_of, further, gap_with_interval, in_multiples, signed_gap
from fairdash.findings.evidence import Check, Evidence, Wording, is_usable, sides
from fairdash.findings.finding import heads
from fairdash.findings.gaps.rates import has_decision
from fairdash.formatting import Unit, format_value
from fairdash.metrics.base import Result
from fairdash.metrics.like_with_like.outcomes import SHARE_WITHOUT_A_DECISION
from fairdash.plan import LabelRole, Plan
from fairdash.plan.wording import by_outcome, words

_METRIC = "outcome_at_equal_score"
_MOST_OUTCOMES_BESIDE = 2


def outcome_unit(role: LabelRole) -> Unit:
    return "amount" if role.kind == "numeric" else "points"


def outcome_words(plan: Plan, role: LabelRole) -> str:
    """What is averaged: “cost”, or share who repaid."""
    if role.kind == "numeric":
        return f"“{words(plan).column(role.column)}”"
    return f"share {by_outcome(plan, role)[0]}"


def _average(plan: Plan, role: LabelRole) -> str:
    return f"{'average' if role.kind == 'numeric' else 'the'} {outcome_words(plan, role)}"


def chosen_words(plan: Plan) -> str:
    """Who is counted as selected when people are ranked by an outcome instead."""
    if has_decision(plan):
        return f"those {words(plan).positive}"
    return f"the {SHARE_WITHOUT_A_DECISION:.0%} with the most {plan.positive_is} scores"


def _roles(plan: Plan, *, numeric: bool) -> list[LabelRole]:
    return [role for role in outcome_roles(plan) if plan.score and (role.kind == "numeric") == numeric]


def _gather(figures: Figures, *, numeric: bool) -> Iterator[Evidence | Result]:
    plan = figures.plan
    for place, role in enumerate(_roles(plan, numeric=numeric)):
        for row in figures.select(_METRIC, role.column):
            if not is_usable(row):
                yield row
                continue
            # A group whose outcome is higher than its score says gets the positive decision too seldom.
            size = in_multiples(ends_of(row), further(row, "large"))
            reference = figures.grouping(str(row.attribute)).reference
            worse, better, size = sides(row, reference, size if plan.positive_is == "favourable" else size.turned())
            beside = [(other, found) for other, found in _beside(figures, row) if is_usable(found)]
            yield Evidence(
                row=row,
                worse=worse,
                better=better,
                size=size,
                wording=partial(_wording, figures, role, row, worse, better, beside),
                quoted=tuple(found for _, found in beside),
                rank=min(place, 1),
            )


def _beside(figures: Figures, row: Result) -> list[tuple[LabelRole, Result]]:
    """The same comparison on other outcomes."""
    others = [role for role in outcome_roles(figures.plan) if role.column != row.form][:_MOST_OUTCOMES_BESIDE]
    return [(role, found) for role in others if (found := figures.find(_METRIC, role.column, row.attribute, row.group))]


def _wording(
    figures: Figures, role: LabelRole, row: Result, worse: str, better: str, beside: list[tuple[LabelRole, Result]]
) -> Wording:
    plan, unit = figures.plan, outcome_unit(role)
    what, average = outcome_words(plan, role), _average(plan, role)
    side, misstates = ("higher", "understates") if plan.positive_is == "favourable" else ("lower", "overstates")
    said = [f"The gap is {gap_with_interval(ends_of(row), unit)}, over {heads(plan, row.n or 0)} in “{row.group}”."]
    for other, found in beside:
        gap = signed_gap(ends_of(found), outcome_unit(other))
        if (found.low or 0) * (found.high or 0) > 0:
            said.append(f"In {_average(plan, other)} it is {gap}.")
        else:
            said.append(f"In {_average(plan, other)} there is no clear difference: {gap}.")
    if unit == "amount":
        said.append(_if_ranked(figures, row, worse, what))
    return Wording(
        claim=f"at the same score, {average} is {side} for “{worse}” than for “{better}”, so the score {misstates} it",
        subject=f"{average} for “{worse}” compared with “{better}” at the same score",
        figures=" ".join(filter(None, said)),
        aside=f"For “{row.group}” at the same score, {average} is {signed_gap(ends_of(row), unit)}.",
    )


def _if_ranked(figures: Figures, row: Result, group: str, what: str) -> str:
    ranked = figures.find("selected_by_outcome", row.form, row.attribute, group)
    then, now = further(ranked, "make_up"), further(ranked, "make_up_as_it_is")
    if then is None or now is None:
        return ""
    return (
        f"“{group}” makes up {format_value(now, 'share')} of {chosen_words(figures.plan)}; ranked by {what} "
        f"instead, it would make up {format_value(then, 'share')}."
    )


CHECKS = (
    Check(
        key="numeric_outcomes",
        section="outcomes",
        weight=lambda figures: 3 * bool(_roles(figures.plan, numeric=True)),
        gather=partial(_gather, numeric=True),
        rank=10,
    ),
    Check(
        key="outcomes",
        section="outcomes",
        weight=lambda figures: bool(_roles(figures.plan, numeric=False)),
        gather=partial(_gather, numeric=False),
        rank=32,
        only_if_new=True,
    ),
)
