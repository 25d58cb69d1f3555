"""The rows that an unfinished set-up keeps, so that a form offers and previews only what will be audited."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from fairdash.arrays import BoolArray
from fairdash.data.columns.filters import condition_words, kind_of_range, rows_meeting
from fairdash.data.columns.values import rows_holding, tally
from fairdash.data.preparing.steps import preparing_plan
from fairdash.data.roles.attributes import read_attribute
from fairdash.data.rows import audited_rows
from fairdash.data.table import Table
from fairdash.engine.drafts import Draft
from fairdash.errors import InputError
from fairdash.formatting import plural
from fairdash.plan import Plan
from fairdash.plan.preparation import Condition

Filter = Draft | list[str]
"""One column's entry under the plan's [filter], as entered."""


def filter_words(column: str, entry: Filter) -> str:
    return condition_words(column, Condition(**entry) if isinstance(entry, dict) else tuple(entry))


def _filtering(draft: Mapping[str, Any], filters: Mapping[str, Filter]) -> Plan:
    return preparing_plan(draft, {}, steps=()).replace(filter=filters)


def _rows_within(table: Table, plan: Plan) -> BoolArray:
    within = np.ones(len(table), dtype=bool)
    for column, condition in plan.filter.items():
        if column in table.columns:
            within &= rows_meeting(table, plan, column, condition).rows
    return within


def with_filter(table: Table, draft: Draft, column: str, entry: Filter) -> tuple[Draft, str]:
    """The plan's filters once rows must meet this one as well, and what that does."""
    filters, added = draft.get("filter", {}), _filtering(draft, {column: entry})
    before = _rows_within(table, _filtering(draft, filters))
    meeting = rows_meeting(table, added, column, added.filter[column])
    after = before & meeting.rows
    if not after.any():
        among = " among those that the filters above keep" * bool(filters)
        raise InputError(f"No row of “{column}” meets this{among}, so nothing would be left to audit.")
    effect = f"This keeps {after.sum():,} of {plural(len(table), 'row')}."
    if filters:
        effect = f"This keeps {after.sum():,} of the {plural(int(before.sum()), 'row')} that the filters above keep."
    if (unreadable := before & meeting.unreadable).any():
        effect += f" Left out for holding no {kind_of_range(added.filter[column])}: {tally(table, column, unreadable)}."
    if column in filters:
        entry = _both(table, draft, column, filters[column], entry)
    return filters | {column: entry}, effect


def _both(table: Table, draft: Draft, column: str, first: Filter, second: Filter) -> Filter:
    if isinstance(first, dict) and isinstance(second, dict):
        both = first | second
        if len({isinstance(each[end], str) for each in (first, second) for end in ("from", "to") if end in each}) > 1:
            raise InputError(f"“{column}” cannot have a range of dates and a range of numbers.")
        for end, narrower in (("from", max), ("to", min)):
            if end in first and end in second:
                both[end] = narrower(first[end], second[end])
        excluded = list(dict.fromkeys([*first.get("exclude", ()), *second.get("exclude", ())]))
        return both | ({"exclude": excluded} if excluded else {})
    listed, other = (first, second) if isinstance(first, list) else (second, first)
    meets_other = _rows_within(table, _filtering(draft, {column: other}))
    return [value for value in listed if (rows_holding(table, column, [value]) & meets_other).any()]


def groups_in_audit(table: Table, draft: Draft, name: str, settings: Draft) -> list[str]:
    """A recorded attribute's groups under these settings; none where they have a fault, which the plan reports."""
    of_rows: Draft = {key: draft[key] for key in ("filter", "decision", "outcome", "count") if key in draft}
    attribute: Draft = {"protected": [name], "attributes": {name: settings | {"reference": None, "influences": ()}}}
    # The roles may be half entered, and the filter may be faulty. Each then narrows nothing.
    for keys in (of_rows, {"filter": draft.get("filter", {})}, {}):
        with suppress(InputError):
            plan = preparing_plan(draft, {}, steps=()).replace(**attribute, **keys)
            roles = [role.column for role in (plan.decision, plan.outcome) if role]
            for column in (name, *plan.filter, *roles, *filter(None, [plan.count])):
                table.require(column, "column")
            return list(table.remembered(None, ("groups", repr(plan)), partial(_groups, table, plan, name)))
    return []


def _groups(table: Table, plan: Plan, name: str) -> tuple[str, ...]:
    audited = audited_rows(table, plan)
    return read_attribute(table, plan, name, audited.rows, audited.counts).labels
