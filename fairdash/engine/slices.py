"""A slice: some of an audit's rows, chosen while exploring. It changes nothing in the audit or its plan."""

from __future__ import annotations

import datetime
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fairdash.data.columns.filters import condition_words, rows_meeting
from fairdash.data.columns.values import rows_holding
from fairdash.data.dataset import Dataset
from fairdash.data.narrowing import narrow
from fairdash.data.roles.attributes import Attribute
from fairdash.data.roles.features import MISSING_LEVEL
from fairdash.data.roles.segments import read_segments
from fairdash.data.roles.stages import read_funnel
from fairdash.data.summary import InputSummary
from fairdash.errors import InputError
from fairdash.formatting import join_words
from fairdash.metrics.base import ScopeNames
from fairdash.metrics.context import Context
from fairdash.plan import Plan
from fairdash.plan.breakdown import STAGE
from fairdash.plan.preparation import Condition, RowFilter
from fairdash.plan.wording import at_stage
from fairdash.scope import Conditions


@dataclass(frozen=True)
class Slice:
    conditions: Conditions
    """On columns, as in the plan's filter. Where the plan has stages, one of them may be named under `STAGE`."""
    whole: Context

    def describe(self, whole: InputSummary, data: Dataset) -> InputSummary:
        """The whole audit's description, with the slice's head counts. Doubts about a file hold for its parts."""
        groupings = [
            replace(
                grouping,
                sizes=tuple(attribute.sizes.tolist()),
                reference=attribute.labels[attribute.reference],
                unknown=data.people - int(attribute.sizes.sum()),
            )
            for grouping, attribute in zip(whole.groupings, data.groupings, strict=True)
        ]
        return replace(whole, people=data.people, groupings=tuple(groupings), left_out=data.left_out)


def stage_of(plan: Plan, conditions: Conditions) -> str | None:
    named = conditions.get(STAGE) if plan.stages else None
    return named[0] if isinstance(named, tuple) else None


def on_columns(plan: Plan, conditions: Conditions) -> dict[str, RowFilter]:
    return {name: wanted for name, wanted in conditions.items() if not (name == STAGE and plan.stages)}


def sliced(whole: Dataset, conditions: Conditions) -> Dataset:
    """The rows that meet every condition, in the whole audit's groups."""
    kept = np.ones(len(whole), dtype=bool)
    for column, condition in on_columns(whole.plan, conditions).items():
        whole.table.require(column, "column of the slice")
        if column in whole.table.coarsened:
            raise InputError(f"“{column}” was counted in bands, as the file was too large to load. Use a filter.")
        kept &= rows_meeting(whole.table, whole.plan, column, condition).rows[whole.rows]
    # Limits are set on the audit, and not on what is explored.
    plan = whole.plan.without_populations().model_copy(update={"limits": ()})
    data = narrow(whole, np.flatnonzero(kept), plan, "Outside the slice")
    if data.people and (stage := stage_of(whole.plan, conditions)):
        data = _at_stage(data, stage)
    if not data.people:
        wanted = join_words(condition_words(*condition) for condition in conditions.items())
        raise InputError(f"The audit has no row where {wanted}.")
    attributes, intersections = (tuple(map(_with_a_reference, some)) for some in (data.attributes, data.intersections))
    return replace(data, attributes=attributes, intersections=intersections)


def _at_stage(data: Dataset, name: str) -> Dataset:
    """Those who reached a stage, with passing it as the decision. It can still be broken down by segment."""
    for reached in read_funnel(data).stages:
        if reached.stage.name == name:
            keys = {"segments": data.plan.segments, "wording": at_stage(data.plan, name).wording, "other_scores": ()}
            return replace(reached.data, plan=reached.data.plan.model_copy(update=keys))
    raise InputError(f"The audit has no stage “{name}”.")


def _with_a_reference(attribute: Attribute) -> Attribute:
    """Where a slice holds nobody of the reference group, its largest group stands in."""
    if attribute.sizes[attribute.reference]:
        return attribute
    sizes = np.where(np.isin(np.arange(len(attribute.sizes)), attribute.non_answers), 0, attribute.sizes)
    return replace(attribute, reference=int(sizes.argmax())) if sizes.any() else attribute


def conditions_of(data: Dataset, part: ScopeNames) -> dict[str, RowFilter]:
    """The slice that holds one segment, period or stage."""
    conditions: dict[str, RowFilter] = {name: (label,) for name, label in part.items()}
    for segments in read_segments(data):
        label = part.get(segments.column)
        if label not in segments.labels:
            continue
        at, calendar = segments.labels.index(label), segments.calendar
        if calendar and at < len(calendar.starts):
            days = calendar.days[segments.codes == at]
            conditions[segments.column] = Condition(**{"from": days.min().item(), "to": days.max().item()})
        elif calendar or label == MISSING_LEVEL:
            levels = data.table.levels(segments.column)
            held = np.unique(levels.codes[data.rows[segments.codes == at]])
            conditions[segments.column] = tuple(levels.labels[code] for code in held)
    return conditions


def as_plan_keys(whole: Dataset, conditions: Conditions) -> dict[str, Any]:
    """The plan's keys for an audit of the slice alone, with the references and bands that it was explored under."""
    plan, data = whole.plan, sliced(whole, on_columns(whole.plan, conditions))
    filters = dict(plan.filter)
    for column, condition in on_columns(plan, conditions).items():
        filters[column] = _both(data, column, condition, filters.get(column))
    attributes = plan.to_dict().get("attributes", {})
    for attribute in data.attributes:
        bands = {"bands": list(attribute.edges)} if attribute.edges else {}
        reference = {"reference": attribute.labels[attribute.reference]}
        attributes[attribute.name] = attributes.get(attribute.name, {}) | bands | reference
    return {"filter": plan.model_copy(update={"filter": filters}).to_dict().get("filter"), "attributes": attributes}


def _both(data: Dataset, column: str, first: RowFilter, second: RowFilter | None) -> RowFilter:
    """One condition for two on the same column, given the rows that meet both."""
    if second is None:
        return first
    if isinstance(first, Condition) and isinstance(second, Condition):
        lows: list[Any] = [end for end in (first.low, second.low) if end is not None]
        highs: list[Any] = [end for end in (first.high, second.high) if end is not None]
        ends: dict[str, datetime.date | None] = {"from": max(lows, default=None), "to": min(highs, default=None)}
        return Condition(**ends, exclude=(*first.exclude, *second.exclude))
    listed = second if isinstance(first, Condition) else first
    return tuple(value for value in map(str, listed) if rows_holding(data.table, column, [value])[data.rows].any())
