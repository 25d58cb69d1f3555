"""What the panels that prepare the data share: listing a step, previewing it, and taking it."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from fairdash.data.columns.dates import holds_dates
from fairdash.data.preparing.trying import doubt_about_dates, parse_bound
from fairdash.data.reading.preview import DATE_ORDERS
from fairdash.data.suggesting.choices import distinct_values, holds_numbers
from fairdash.data.table import Table
from fairdash.errors import InputError
from pages._ui.set_up.form import Draft, field_key, filled, pick_many
from pages._ui.shell.session import pressed, workspace
from pages._ui.text import literal

_KEEP, _EXCLUDE, _RANGE = "is one of", "is none of", "lies in a range"


def take_step(failure: str, **keys: Any) -> None:
    """Change the plan and start the fields afresh, or say why not and leave them as they are."""
    space = workspace()
    try:
        space.adopt(**keys)
    except InputError as error:
        st.error(literal(f"{failure} {error}"))
        return
    st.rerun()


def list_step(words: str, key: str, **keys_without_it: Any) -> None:
    with st.container(horizontal=True, wrap=False, vertical_alignment="center", border=True):
        st.text(words, width="stretch")
        is_removed = pressed("Remove", key=field_key(f"remove {key}"))
    if is_removed:
        take_step("It stays, because the set-up needs it.", **keys_without_it)


def show_effect(before: Table, after: Table) -> None:
    """What one more step says of itself."""
    for step in after.history.steps.values():
        if step not in before.history.steps.values():
            st.markdown(literal(step))
    for warning in after.history.warnings:
        if warning not in before.history.warnings:
            st.warning(literal(warning))
    for note in after.notes:
        if note not in before.notes:
            st.caption(literal(note))


def ask_date_order(table: Table, columns: Sequence[str], key: str) -> Draft | None:
    """The plan's file settings under which these columns can be read as dates; None until the auditor has chosen."""
    settings: Draft = workspace().draft.get("file", {})
    if settings.get("date_order") or (doubt := doubt_about_dates(table, columns)) is None:
        return settings
    st.info(literal(doubt))
    order = st.radio(
        "Which comes first?",
        list(DATE_ORDERS),
        index=None,
        format_func=DATE_ORDERS.__getitem__,
        horizontal=True,
        key=field_key(f"date order {key}"),
    )
    return settings | {"date_order": order} if order else None


def condition_fields(table: Table, column: str, key: str, suffix: str = "") -> Draft | list[str]:
    """A condition on a column, empty until it is filled in. Raises `InputError` for an end that cannot be read."""
    is_date = holds_dates(table, column)
    can_range = is_date or holds_numbers(table, column)
    values = distinct_values(table, column)
    kinds = [_KEEP, _EXCLUDE, *([_RANGE] if can_range else [])]
    suits_a_range = can_range and (is_date or not 0 < len(values) <= 12)
    kind = st.radio(
        literal(f"{column}{suffix}"),
        kinds,
        kinds.index(_RANGE if suits_a_range else _KEEP),
        horizontal=True,
        key=field_key(f"{key} kind {column}"),
    )
    if kind != _RANGE:
        chosen = pick_many(
            literal(f"Values of {column}{suffix}"),
            values,
            [],
            f"{key} values {column}",
            placeholder="Choose or type values",
            accept_new_options=True,
        )
        return chosen if kind == _KEEP else filled(exclude=chosen)
    example = "Such as 2024-06-30; empty for no limit" if is_date else "Empty for no limit"
    typed = {
        end: place.text_input(f"{label}{suffix}", placeholder=example, key=field_key(f"{key} {end} {column}"))
        for place, end, label in zip(st.columns(2), ("from", "to"), ("From", "Up to and including"), strict=True)
    }
    return filled(**{end: parse_bound(text, is_date=is_date) for end, text in typed.items()})


def is_range_of_dates(condition: Draft | list[str]) -> bool:
    return isinstance(condition, dict) and any(isinstance(condition.get(end), str) for end in ("from", "to"))
