"""The bar that narrows the pages of evidence to a slice, or two side by side, and chooses the groups drawn."""

from __future__ import annotations

import datetime
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from fairdash.audit import Audit
from fairdash.data.columns.dates import holds_dates
from fairdash.data.columns.values import match_key
from fairdash.data.dataset import Dataset
from fairdash.data.suggesting.choices import as_offered, distinct_values, holds_numbers
from fairdash.engine.slices import as_plan_keys, on_columns, stage_of
from fairdash.errors import InputError
from fairdash.plan.breakdown import STAGE
from fairdash.plan.preparation import Condition, RowFilter
from fairdash.plan.wording import words
from fairdash.scope import Conditions
from fairdash.views.chart_groups import GroupsDrawn
from pages._ui.shell.session import pressed, workspace
from pages._ui.text import literal

_GROUPS_DRAWN = "groups drawn"
_MOST_NUMBERS_LISTED = 20
_EARLIEST, _LATEST = datetime.date(1900, 1, 1), datetime.date(2199, 12, 31)


def slice_title(audit: Audit) -> str:
    scope = audit.scope_of()
    return scope.slice_name or ("Everyone audited" if scope.filter else "Everyone")


def _row() -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="center", gap="small")


def choose_slices(data: Dataset) -> list[DeltaGenerator]:
    """Draw each slice's fields and take what they hold. Its row is finished once its figures are in."""
    jobs, rows, wanted = workspace().jobs, [], []
    with st.container(key="slices", gap="xxsmall"):
        try:
            for at, current in enumerate(jobs.slices):
                rows.append(_row())
                label = "Second slice" if at else "Slice"
                with rows[-1].popover(label, icon=":material/filter_list:", key=f"slice {at}"):
                    wanted.append(_fields(data, current, f"slice {at} of {jobs.revision}"))
            if tuple(wanted) != jobs.slices:
                jobs.narrow_to(wanted)
        except InputError as error:
            rows += [_row() for _ in jobs.slices[len(rows) :]]
            st.error(literal(f"{error} The slice is unchanged."))
    return rows


def _fields(data: Dataset, current: Conditions, key: str) -> Conditions:
    plan, by_column = data.plan, on_columns(data.plan, current)
    offered = [name for name in data.table.columns if name in on_columns(plan, {name: ()})]
    columns = st.multiselect("Narrow by", offered, list(by_column), key=key, placeholder="Any columns", width=380)
    chosen = {name: _condition(data, name, by_column.get(name), f"{key} {name}") for name in columns}
    if names := [stage.name for stage in plan.stages]:
        at = names.index(stage) if (stage := stage_of(plan, current)) else None
        stage = st.selectbox("Stage", names, at, key=f"{key}: stage", placeholder="All stages together")
        chosen[STAGE] = (stage,) if stage else None
    return {name: condition for name, condition in chosen.items() if condition}


def _condition(data: Dataset, column: str, current: RowFilter | None, key: str) -> RowFilter | None:
    table, values = data.table, distinct_values(data.table, column)
    is_dated = holds_dates(table, column)
    is_measured = holds_numbers(table, column) and not 0 < len(values) <= _MOST_NUMBERS_LISTED
    if isinstance(current, tuple) or not (is_dated or is_measured):
        return _values(data, column, values, current if isinstance(current, tuple) else (), key)
    ends: dict[str, Any] = {"from": current and current.low, "to": current and current.high}
    for place, (end, value) in zip(st.columns(2), ends.items(), strict=True):
        label, own = literal(f"{column} {end}"), f"{key} {end}"
        if is_dated:
            ends[end] = place.date_input(label, value, _EARLIEST, _LATEST, key=own, format="YYYY-MM-DD")
        else:
            ends[end] = place.number_input(label, value=value, format="%g", key=own, placeholder="Any")
    given = [end for end in ends.values() if end is not None]
    if given != sorted(given):
        raise InputError(f"The range of “{column}” runs backwards.")
    return Condition(**ends) if given else None


def _values(data: Dataset, column: str, values: list[str], current: tuple[str, ...], key: str) -> RowFilter:
    settings = data.plan.attributes.get(column)
    named = {**data.plan.stratum_names.get(column, {}), **(settings.names if settings else {})}
    names = {match_key(code): f"{name} ({code})" for code, name in named.items()} | {"": "(blank)"}
    has_blanks = bool(values) and "" in data.table.levels(column).labels
    chosen = as_offered(current, values)
    label = literal(f"{column} is")
    if not values:
        return tuple(st.multiselect(label, chosen, chosen, key=key, accept_new_options=True, placeholder="Type values"))
    by_name = {names.get(match_key(value), value): value for value in (*values, *[""] * has_blanks, *chosen)}
    start = [names.get(match_key(value), value) for value in chosen]
    return tuple(by_name[name] for name in st.multiselect(label, list(by_name), start, key=key, placeholder="Any"))


def finish_rows(rows: list[DeltaGenerator], audits: list[Audit], data: Dataset) -> None:
    jobs = workspace().jobs
    for at, (row, audit) in enumerate(zip(rows, audits, strict=True)):
        with row:
            size = f"{audit.input.people:,} {audit.scope_of().people}"
            badge = ":violet-badge[Exploring] " if audit.slice else ""
            st.markdown(f"{badge}**{literal(slice_title(audit))}** · {literal(size)}", width="stretch")
            if on_columns(data.plan, audit.slice):
                _offer_to_adopt(data, audit.slice, at)
            if audit.slice or len(audits) > 1:
                others = jobs.slices[:at] + jobs.slices[at + 1 :] or ({},)
                if pressed("Remove" if len(audits) > 1 else "Clear", key=f"clear slice {at}", type="tertiary"):
                    _open_on(*others)
            if len(audits) == 1 and pressed("Add a second slice", type="tertiary", icon=":material/add:"):
                _open_on(*jobs.slices, {})
            if at == 0:
                choose_groups(audit)


def _open_on(*slices: Conditions) -> None:
    workspace().jobs.open_on(*slices)
    st.rerun()


def _offer_to_adopt(data: Dataset, conditions: Conditions, at: int) -> None:
    explanation = "Makes it the plan's filter, so that the findings and the report are of these rows."
    if data.plan.has_population:
        explanation += " Check then that your outside population still suits them."
    if pressed("Audit this slice", key=f"adopt slice {at}", type="tertiary", help=explanation):
        workspace().adopt(**as_plan_keys(data, conditions))
        stage = stage_of(data.plan, conditions)
        _open_on({STAGE: (stage,)} if stage else {})


def chosen_groups() -> GroupsDrawn:
    chosen: GroupsDrawn = workspace().kept.get(_GROUPS_DRAWN, {})
    return chosen


def choose_groups(audit: Audit) -> None:
    groupings = [grouping for grouping in audit.input.groupings if len(grouping.groups) > 2 and not grouping.parts]
    before, chosen = chosen_groups(), {}
    if groupings:
        with st.popover("Groups drawn", type="tertiary", key=_GROUPS_DRAWN):
            for grouping in groupings:
                chosen[grouping.name] = st.multiselect(
                    literal(f"Groups of {words(audit.plan).column(grouping.name)}"),
                    grouping.groups,
                    [group for group in before.get(grouping.name, ()) if group in grouping.groups],
                    key=f"{_GROUPS_DRAWN} of {grouping.name} among {grouping.groups}",
                    placeholder="All",
                    width=380,
                )
    workspace().kept[_GROUPS_DRAWN] = {name: groups for name, groups in chosen.items() if groups}
