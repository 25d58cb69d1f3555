"""Contradictions among a plan's outcomes."""

from __future__ import annotations

from fairdash.errors import InputError
from fairdash.plan.keys import PlanKeys


def check_outcomes(plan: PlanKeys) -> None:
    if plan.decision and plan.decision.kind == "numeric":
        raise InputError(
            f"A decision cannot be numeric. If “{plan.decision.column}” is an amount, use it as the score."
        )
    outcomes = ((plan.outcome,) if plan.outcome else ()) + plan.other_outcomes
    columns = [outcome.column for outcome in outcomes]
    for outcome in outcomes:
        if columns.count(outcome.column) > 1:
            raise InputError(f"“{outcome.column}” is listed twice as an outcome.")
        if outcome.kind == "numeric" and (outcome.positive or outcome.negative or outcome.multiclass or outcome.blank):
            raise InputError(f"The outcome “{outcome.column}” is numeric, so it has no positive or negative values.")
    taken = {*plan.protected, *(role.column for role in (plan.score, plan.decision) if role)}
    for outcome in plan.other_outcomes:
        if outcome.column in taken:
            raise InputError(f"“{outcome.column}” has another role, so it cannot also be an outcome.")
        if outcome.multiclass and not outcome.positive:
            raise InputError(f"Say which values of “{outcome.column}” are positive: a further outcome is yes or no.")
