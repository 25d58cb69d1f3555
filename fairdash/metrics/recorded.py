"""Keeping estimated groups from the measures that would take a likely group for a known one."""

from dataclasses import replace

from fairdash.metrics.base import NEEDS_RECORDED, Metric
from fairdash.metrics.context import Context, once
from fairdash.plan import Plan


def why_refused(metric: Metric, plan: Plan, attribute: str) -> str | None:
    """Why a measure gives this attribute no figure, although it may give the others theirs."""
    return NEEDS_RECORDED if plan.is_estimated(attribute) and "estimated" not in metric.honours else None


def as_seen_by(metric: Metric, context: Context) -> Context:
    if "estimated" in metric.honours:
        return context
    return recorded_only(context).reporting_to(context.progress)


def recorded_only(context: Context) -> Context:
    return _without_estimated(context) if context.plan.estimated_attributes else context


@once()
def _without_estimated(context: Context) -> Context:
    data, plan = context.data, context.plan
    kept = tuple(name for name in plan.protected if not plan.is_estimated(name))
    keys = {
        "protected": kept,
        "attributes": {name: settings for name, settings in plan.attributes.items() if name in kept},
        "intersections": tuple(parts for parts in plan.intersections if set(parts) <= set(kept)),
        "repair": plan.repair if plan.repair.attribute in kept else plan.repair.model_copy(update={"attribute": None}),
    }
    recorded = replace(
        data,
        plan=plan.model_copy(update=keys),
        attributes=tuple(data.recorded_attributes),
        intersections=tuple(crossed for crossed in data.intersections if crossed.membership is None),
    )
    return Context(recorded, context.system)
