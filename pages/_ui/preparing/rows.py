"""Rows to keep: by a range of numbers or dates, or by values."""

import streamlit as st

from fairdash.data.columns.filters import condition_words
from fairdash.data.preparing.trying import effect_of_filter
from fairdash.data.table import Table
from fairdash.errors import InputError
from fairdash.plan.preparation import Condition
from pages._ui.preparing.steps import ask_date_order, condition_fields, is_range_of_dates, list_step, take_step
from pages._ui.set_up.form import Draft, pick_one
from pages._ui.shell.session import pressed, workspace
from pages._ui.text import literal


def show_filters(table: Table) -> None:
    filters = workspace().draft.get("filter", {})
    for name, condition in filters.items():
        words = condition_words(name, Condition(**condition) if isinstance(condition, dict) else tuple(condition))
        others = {other: filters[other] for other in filters if other != name}
        list_step(f"Only rows where {words} are audited.", f"filter {name}", filter=others)
    column = pick_one("Keep rows by", table.columns, None, "new filter", placeholder="Choose a column")
    if column is None:
        return
    keys = None
    try:
        keys = _try_filter(table, column, filters)
    except InputError as error:
        st.error(literal(error))
    if pressed("Add this filter", type="primary"):
        if keys:
            take_step("The filter is not added.", **keys)
        else:
            st.error("Finish the fields above first.")


def _try_filter(table: Table, column: str, filters: Draft) -> Draft | None:
    if not (condition := condition_fields(table, column, "filter")):
        return None
    if isinstance(condition, dict) and isinstance(filters.get(column), dict):
        condition = filters[column] | condition
    if (file := ask_date_order(table, [column] if is_range_of_dates(condition) else [], "filter")) is None:
        return None
    st.markdown(literal(effect_of_filter(table, workspace().draft | {"file": file}, column, condition)))
    return {"filter": filters | {column: condition}, "file": file}
