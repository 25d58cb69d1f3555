"""Contradictions between a plan's top-level keys."""

from __future__ import annotations

from collections import Counter

from fairdash.errors import InputError
from fairdash.plan.keys import PlanKeys
from fairdash.plan.messages import UNANSWERED

# A decision may be compared among people of one outcome.
_MAY_BE_HELD_FIXED = {("outcome", "strata"), ("outcome", "controls")}


def check_top_level(plan: PlanKeys) -> None:
    _check_roles(plan)
    _check_references_to_attributes(plan)
    _check_settings(plan)


def _check_roles(plan: PlanKeys) -> None:
    if not plan.protected:
        raise InputError(UNANSWERED["protected"])
    for key in ("protected", "features", "strata", "controls"):
        for column, times in Counter(getattr(plan, key)).items():
            if times > 1:
                raise InputError(f"“{column}” is listed twice under {key}.")
    measured = {role: spec.column for role in ("score", "decision", "outcome") if (spec := getattr(plan, role))}
    measured |= {role: column for role in ("count", "weight") if (column := getattr(plan, role))}
    for role, column in measured.items():
        if column in plan.protected:
            raise InputError(
                f"“{column}” is the {role}, so it cannot also be a protected attribute: "
                "its groups would differ by definition."
            )
        for key, use in (("features", "a feature"), ("strata", "a stratum"), ("controls", "a control")):
            if column in getattr(plan, key) and (role, key) not in _MAY_BE_HELD_FIXED:
                raise InputError(f"“{column}” is the {role}, so it cannot also be {use}.")
    if plan.decision and plan.outcome and plan.decision.column == plan.outcome.column and not _are_crossed(plan):
        raise InputError(f"“{plan.decision.column}” cannot be both the decision and the outcome that it predicts.")
    for column in plan.protected:
        if column in plan.features:
            raise InputError(f"“{column}” is protected, so it cannot also be a feature: those are the other inputs.")
        if column in plan.controls:
            raise InputError(f"“{column}” is protected, so it cannot also be a control: it would explain its own gap.")
    for column in plan.categorical:
        if column not in plan.features + plan.protected + plan.strata + plan.controls:
            raise InputError(f"“{column}” is marked categorical, but is not listed under features or controls.")
    if plan.cluster and plan.cluster in (*plan.protected, *measured.values()):
        raise InputError(
            f"“{plan.cluster}” has another role, so it cannot be the cluster. "
            "Choose the column that rows share when they belong to one person, pair or place."
        )


def _are_crossed(plan: PlanKeys) -> bool:
    """Whether one column tells decision and outcome apart, as the four cells of a confusion table do."""
    decided, happened = (set(role.positive) if role else set() for role in (plan.decision, plan.outcome))
    return bool(decided - happened and happened - decided)


def _check_references_to_attributes(plan: PlanKeys) -> None:
    for name in plan.attributes:
        plan.require_protected(name, "the attributes' settings")
    for parts in plan.intersections:
        for name in parts:
            plan.require_protected(name, "intersections")
        if len(parts) < 2 or len(set(parts)) < len(parts):
            raise InputError("An intersection needs two or more different protected attributes.")
    if len({frozenset(parts) for parts in plan.intersections}) < len(plan.intersections):
        raise InputError("The same intersection is listed twice.")


def _check_settings(plan: PlanKeys) -> None:
    for name, settings in plan.attributes.items():
        if list(settings.bands) != sorted(set(settings.bands)):
            raise InputError(f"The bands of “{name}” must rise, as in [25, 45].")
        if settings.bands and settings.kind == "categorical":
            raise InputError(f"“{name}” has bands, so it cannot be categorical.")
        for feature in settings.influences:
            if feature not in plan.features:
                raise InputError(f"“{name}” is said to influence “{feature}”, which is not listed under features.")
    for name in plan.stratum_names:
        if name not in plan.strata:
            raise InputError(f"“{name}” has names for its strata, but is not one of the strata columns.")
