"""Preparing the data: further files, layout, new columns, rows to keep, and counts and codes."""

import streamlit as st

from pages._ui.preparing.codes import show_counts_and_codes
from pages._ui.preparing.columns import show_new_columns
from pages._ui.preparing.files import show_further_files
from pages._ui.preparing.layouts import offer_two_header_rows, show_layouts, suggested_layout
from pages._ui.preparing.rows import show_filters
from pages._ui.shell.session import workspace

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
    suggested, titles = (
        suggested_layout(table),
        ["Further files", "Layout", "New columns", "Rows to keep", "Counts and codes"],
    )
    files, layout, columns, rows, codes = st.tabs(titles, default="Layout" if suggested else None)
    with files:
        show_further_files(table)
    with layout:
        show_layouts(table, suggested)
    with columns:
        show_new_columns(table)
    with rows:
        show_filters(table)
    with codes:
        show_counts_and_codes(table)
