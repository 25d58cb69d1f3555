"""Which rows are audited, with everyone else counted under a reason."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.data.checking.totals import Total, find_margins, find_totals
from fairdash.data.columns.filters import RowsMeeting, kind_of_range, rows_meeting, values_named
from fairdash.data.columns.values import absent_values, quote_some, quoted, rows_holding, tally, values_held
from fairdash.data.preparing.funnel import with_earlier_failures
from fairdash.data.roles.counts import read_counts
from fairdash.data.roles.labels import Labels, read_labels
from fairdash.data.table import Table
from fairdash.errors import InputError
from fairdash.formatting import mid_sentence
from fairdash.plan import Plan
from fairdash.plan.tables import RandomSample

EVERY_FIGURE = "every figure"


@dataclass(frozen=True)
class LeftOut:
    """People who are missing from some figures, and why."""

    reason: str
    people: int
    missing_from: str


class AuditedRows(NamedTuple):
    rows: IntArray
    counts: IntArray | None
    labels: dict[str, Labels]
    excluded: tuple[LeftOut, ...]
    warnings: tuple[str, ...]
    possible_totals: tuple[Total, ...]
    count_bounds: FloatArray | None


@dataclass
class _Unwanted:
    reasons: list[tuple[str, BoolArray]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    possible_totals: list[Total] = field(default_factory=list)


def audited_rows(table: Table, plan: Plan) -> AuditedRows:
    """The rows that the filter, the counts and the decision and outcome values keep."""
    roles = {role: spec for role in ("decision", "outcome") if (spec := getattr(plan, role)) and spec.kind != "numeric"}
    labels = {role: read_labels(table, plan, spec, role) for role, spec in roles.items()}
    if "decision" in labels:
        labels["decision"] = with_earlier_failures(labels["decision"], table, plan)
    meetings = {name: _filter_rows(table, plan, name) for name in plan.filter}
    within = np.logical_and.reduce([np.ones(len(table), dtype=bool), *(meeting.rows for meeting in meetings.values())])
    counts = read_counts(table, plan, within)
    unwanted = _Unwanted()
    _outside_the_filter(table, plan, meetings, counts.people, unwanted)
    if counts.people is not None and (plan.count or table.repeats is None):
        _totals(table, plan, counts.people, within, unwanted)
    if counts.warning:
        unwanted.warnings.append(counts.warning)
    if plan.sample:
        unwanted.reasons += _not_selected(table, plan, plan.sample)
    if plan.weight and plan.weight in table.columns:
        unwanted.reasons.append(("The weight is 0", table.numbers(plan.weight).values == 0))
    unwanted.reasons += [
        (f"The {role} is {quote_some(read.other_values, 'or')}, which is neither positive nor negative", read.other)
        for role, read in labels.items()
    ]
    rows, excluded = _leave_out(unwanted.reasons, counts.people, len(table))
    people = None if counts.people is None else counts.people[rows]
    warnings, totals = tuple(unwanted.warnings), tuple(unwanted.possible_totals)
    return AuditedRows(rows, people, labels, excluded, warnings, totals, counts.bounds)


def count_people(chosen: BoolArray, counts: IntArray | None) -> int:
    return int(np.count_nonzero(chosen) if counts is None else counts[chosen].sum())


def _filter_rows(table: Table, plan: Plan, name: str) -> RowsMeeting:
    if absent := absent_values(table, name, values_named(plan.filter[name])):
        raise InputError(
            f"The row filter asks for {quote_some(absent)} in “{name}”, which holds {values_held(table, name)}."
        )
    return rows_meeting(table, plan, name, plan.filter[name])


def _outside_the_filter(
    table: Table, plan: Plan, meetings: dict[str, RowsMeeting], people: IntArray | None, unwanted: _Unwanted
) -> None:
    may_be_within = np.logical_and.reduce([meeting.rows | meeting.unreadable for meeting in meetings.values()])
    for name, meeting in meetings.items():
        kind = kind_of_range(plan.filter[name])
        unwanted.reasons.append((f"No {kind} in {name} for the filter to test", meeting.unreadable))
        unwanted.reasons.append((f"Outside the filter on {name}", ~meeting.rows))
        unplaced = meeting.unreadable & may_be_within & ~rows_holding(table, name, plan.missing.get(name, ()))
        if count_people(unplaced, people):
            texts = tally(table, name, unplaced, None if people is None else people[unplaced])
            unwanted.warnings.append(f"The filter leaves out rows where “{name}” is not a {kind}: {texts}.")


def _not_selected(table: Table, plan: Plan, sample: RandomSample) -> list[tuple[str, BoolArray]]:
    if absent := absent_values(table, sample.column, sample.random):
        raise InputError(
            f"The random sample is marked by {quote_some(absent)} in “{sample.column}”, which holds "
            f"{values_held(table, sample.column)}."
        )
    unmarked = ("", *plan.missing.get(sample.column, ()))
    return [
        ("In the random sample, which serves as the population", rows_holding(table, sample.column, sample.random)),
        (f"No value in {sample.column} to say how they were chosen", rows_holding(table, sample.column, unmarked)),
    ]


def _totals(table: Table, plan: Plan, people: IntArray, within: BoolArray, unwanted: _Unwanted) -> None:
    counted = people * within
    for total in find_totals(table, plan, people, within):
        if not total.is_certain:
            unwanted.possible_totals.append(total)
            continue
        counted = counted * ~total.rows
        unwanted.reasons.append((f"Counted again in the totals under {total.column}", total.rows))
        unwanted.warnings.append(
            f"The rows where “{total.column}” is {quoted(total.value)} add up the others exactly, so they are left "
            f"out as totals. If they are people of their own, list every value of “{total.column}” in a filter."
        )
    if (margins := find_margins(table, plan, counted)).any():
        unwanted.reasons.append(("Counted again in the table's margins", margins))
        unwanted.warnings.append(
            f"Some rows, the first on {table.place(int(margins.argmax()))}, add up the others, so they are left out "
            "as totals. If they are people of their own, list every group in a filter."
        )
    unwanted.possible_totals[:] = [total for total in unwanted.possible_totals if (total.rows & ~margins).any()]


def _leave_out(
    reasons: Sequence[tuple[str, BoolArray]], counts: IntArray | None, length: int
) -> tuple[IntArray, tuple[LeftOut, ...]]:
    """The rows that remain, with each of the others counted under the first reason that applies."""
    kept = np.ones(length, dtype=bool) if counts is None else counts > 0
    excluded = []
    for reason, rows in reasons:
        if people := count_people(rows & kept, counts):
            excluded.append(LeftOut(reason, people, EVERY_FIGURE))
            kept &= ~rows
    if not kept.any():
        counted = "; ".join(f"{mid_sentence(entry.reason)}: {entry.people:,}" for entry in excluded)
        raise InputError(f"No rows are left to audit ({counted or 'every count is 0'}).")
    return np.flatnonzero(kept), tuple(excluded)
