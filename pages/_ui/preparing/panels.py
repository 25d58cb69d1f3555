"""Preparing the data: further files, layout, new columns, rows to keep, and counts and codes."""

from functools import partial

import streamlit as st

from pages._ui.preparing.codes import show_counts_and_codes
from pages._ui.preparing.columns import show_new_columns
from pages._ui.preparing.files import show_further_files
from pages._ui.preparing.layouts import offer_two_header_rows, show_layouts, suggested_layout
from pages._ui.preparing.rows import show_filters
from pages._ui.shell.session import workspace
from pages._ui.tabs import show_tabs

_HELD = "preparing table"


def show_preparation() -> None:
    space = workspace()
    if space.table is None or space.file_error or space.saved:
        return
    st.subheader("Prepare it, if it needs it", anchor=False)
    st.caption("Each step is saved in the plan, printed in the report, and repeated when the result is verified.")
    # Held between runs, so that a join is not made again while the rest of the set-up is unfinished.
    table = space.kept[_HELD] = space.columns_table()
    offer_two_header_rows()
    suggested = suggested_layout(table)
    first = "Layout" if suggested else "Further files"
    steps = {
        "Further files": partial(show_further_files, table),
        "Layout": partial(show_layouts, table, suggested),
        "New columns": partial(show_new_columns, table),
        "Rows to keep": partial(show_filters, table),
        "Counts and codes": partial(show_counts_and_codes, table),
    }
    show_tabs(steps, f"preparing, from {first}", first)
