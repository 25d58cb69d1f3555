"""The columns that an audit reads, each with what it is read as and what rests on it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from fairdash.data.checking.questions import Role, Use
from fairdash.data.columns.column import TypedColumn, read_column
from fairdash.data.columns.dates import holds_dates
from fairdash.data.dataset import Dataset
from fairdash.data.preparing.arithmetic import is_head_count
from fairdash.data.preparing.funnel import EVERY_STAGE
from fairdash.data.roles.features import is_read_as_numbers
from fairdash.plan import LabelRole
from fairdash.plan.keys import WHOLE_ROW
from fairdash.plan.preparation import Condition, RowFilter

ReadAs = Literal["number", "date", "category", "count", "identifier"]
_Found = tuple[str, str, Role, ReadAs]
"""A column, its purpose in plain words, its role and what it is read as."""


@dataclass(frozen=True, eq=False)
class ColumnInUse:
    column: TypedColumn
    read_as: ReadAs
    purposes: tuple[str, ...]
    """In plain words, such as "control" or "source of “age band”"."""
    uses: tuple[Use, ...]


def columns_in_use(data: Dataset) -> list[ColumnInUse]:
    """A column that is read in two ways comes twice."""
    found: dict[tuple[str, ReadAs], ColumnInUse] = {}

    def add(name: str, purpose: str, read_as: ReadAs, uses: tuple[Use, ...]) -> None:
        if name in data.table.columns and name != EVERY_STAGE:
            known = found.get((name, read_as)) or ColumnInUse(read_column(data.table, data.plan, name), read_as, (), ())
            purposes, uses = (*known.purposes, purpose), (*known.uses, *uses)
            found[name, read_as] = replace(
                known, purposes=tuple(dict.fromkeys(purposes)), uses=tuple(dict.fromkeys(uses))
            )

    for name, purpose, role, read_as in (*_results(data), *_groups_and_factors(data), *_of_rows(data)):
        add(name, purpose, read_as, (Use(role, name),))
    # Backwards, so that what rests on a derived column is known before its own sources are reached.
    for name, derived in reversed(data.plan.columns.items()):
        uses = tuple(use for (column, _), entry in found.items() if column == name for use in entry.uses)
        sources: list[tuple[str, ReadAs]] = [(source, "date") for source in derived.years_between]
        sources += [(derived.source, "number" if derived.bands else "category")] if derived.source else []
        sources += [(source, _tested_as(test)) for rule in derived.rules for source, test in rule.when.items()]
        sources += [(source, "count" if is_head_count(data.plan, name) else "number") for source in derived.operands]
        for source, read_as in sources:
            if uses and source != name:
                add(source, f"source of “{name}”", read_as, uses)
    return list(found.values())


def _results(data: Dataset) -> Iterator[_Found]:
    plan = data.plan

    def read_as(role: LabelRole) -> ReadAs:
        return "number" if role.kind == "numeric" else "date" if holds_dates(data.table, role.column) else "category"

    if plan.decision_counts:
        for name, purpose in plan.decision_counts.columns_used():
            if purpose != "rate":
                yield name, purpose, "rows", "count"
    elif plan.decision:
        yield plan.decision.column, "decision", "rows", read_as(plan.decision)
    if plan.score:
        yield plan.score.column, "score", role_of_score(data), "number"
    for outcome in filter(None, (plan.outcome, *plan.other_outcomes)):
        yield outcome.column, "outcome", "outcome", read_as(outcome)
    for stage in plan.stages:
        if not stage.counts:
            yield stage.column, f"stage “{stage.name}”", role_of_stages(data), read_as(stage)
    yield from ((other.column, "score of another system", "other score", "number") for other in plan.other_scores)


def role_of_score(data: Dataset) -> Role:
    return "score" if data.plan.decision else "rows"


def role_of_stages(data: Dataset) -> Role:
    """A decision may be made of the stages, or be completed from them."""
    return "rows" if data.plan.decision else "stage"


def _groups_and_factors(data: Dataset) -> Iterator[_Found]:
    plan, table = data.plan, data.table

    def read_as(name: str) -> ReadAs:
        if not is_read_as_numbers(table, plan, name):
            return "category"
        return "date" if read_column(table, plan, name).kind == "date" else "number"

    for attribute in data.attributes:
        yield attribute.name, "protected attribute", "attribute", "category" if attribute.numbers is None else "number"
    yield from ((name, "stratum", "stratum", "category") for name in plan.strata)
    yield from ((name, "control", "control", read_as(name)) for name in plan.controls)
    for name in plan.segment_columns:
        is_dated = bool(plan.segments and plan.segments.period) and holds_dates(table, name, or_periods=True)
        yield name, "segment", "segment", "date" if is_dated else "category"
    if table.repeats is None:
        yield from ((name, "feature", "feature", read_as(name)) for name in plan.features)


def _of_rows(data: Dataset) -> Iterator[_Found]:
    plan = data.plan
    yield from ((name, "row filter", "rows", _tested_as(test)) for name, test in plan.filter.items())
    if plan.count:
        yield plan.count, "count", "rows", "count"
    if plan.sample:
        yield plan.sample.column, "marks the random sample", "rows", "category"
    if plan.weight:
        yield plan.weight, "weight", "rows", "number"
    if plan.cluster and plan.cluster != WHOLE_ROW:
        yield plan.cluster, "cluster", "rows", "identifier"
    for join in plan.join:
        for name in join.on:
            yield data.table.column_like(name) or name, f"joins “{join.file}”", "rows", "identifier"


def _tested_as(condition: RowFilter) -> ReadAs:
    if not isinstance(condition, Condition) or not condition.bounds:
        return "category"
    return "date" if condition.is_of_dates else "number"
