"""Rows to keep: by a range of numbers or dates, or by values."""

import streamlit as st

from fairdash.data.table import Table
from fairdash.engine.kept_rows import filter_words, with_filter
from fairdash.errors import InputError
from pages._ui.preparing.steps import ask_date_order, condition_fields, is_range_of_dates, list_step, take_step
from pages._ui.set_up.form import Draft, pick_one
from pages._ui.shell.session import pressed, workspace
from pages._ui.text import literal


def show_filters(table: Table) -> None:
    filters = workspace().draft.get("filter", {})
    for name, condition in filters.items():
        words = filter_words(name, condition)
        others = {other: filters[other] for other in filters if other != name}
        list_step(f"Only rows where {words} are audited.", f"filter {name}", filter=others)
    column = pick_one("Keep rows by", table.columns, None, "new filter", placeholder="Choose a column")
    if column is None:
        return
    keys = None
    try:
        keys = _try_filter(table, column)
    except InputError as error:
        st.error(literal(error))
    if pressed("Add this filter", type="primary"):
        if keys:
            take_step("The filter is not added.", **keys)
        else:
            st.error("Finish the fields above first.")


def _try_filter(table: Table, column: str) -> Draft | None:
    if not (condition := condition_fields(table, column, "filter")):
        return None
    if (file := ask_date_order(table, [column] if is_range_of_dates(condition) else [], "filter")) is None:
        return None
    filters, effect = with_filter(table, workspace().draft | {"file": file}, column, condition)
    st.markdown(literal(effect))
    return {"filter": filters, "file": file}
