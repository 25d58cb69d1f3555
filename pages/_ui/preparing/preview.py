"""The file as it was read, what was detected, and the settings that override it."""

import weakref
from collections.abc import Mapping
from html import escape
from typing import Any

import streamlit as st

from fairdash.data.reading import sheet_names
from fairdash.data.reading.preview import (
    DATE_ORDERS,
    DECIMALS,
    DELIMITERS,
    ENCODINGS,
    VALUE_LABELS,
    describe,
    first_lines,
    first_rows,
)
from fairdash.engine.workspace import Upload
from fairdash.errors import InputError
from fairdash.plan import FileSettings
from pages._ui.shell.session import workspace
from pages._ui.text import literal

_HEADER_ROWS = {0: "There are none"} | {line: f"Line {line}" for line in range(1, 51)}


def show_preview() -> None:
    space = workspace()
    if space.upload is None:
        return
    table = None if space.file_error else space.table
    st.subheader(literal(space.upload.name))
    if table is not None:
        st.markdown(literal(describe(table)))
        st.dataframe(first_rows(table))
        for warning in table.history.warnings:
            st.warning(literal(warning))
        for note in table.notes:
            st.caption(literal(note))
    sheets = _sheets(space.upload)
    is_overridden = bool(space.settings.model_dump(exclude_none=True, exclude={"date_order"}))
    needs_attention = table is None or len(sheets) > 1 or is_overridden
    with st.expander("File settings, if it was misread", expanded=needs_attention):
        _show_overrides(sheets, FileSettings() if table is None else table.detected)
        st.caption("Settings that you choose here are saved in the plan.")
        if lines := first_lines(space.upload.content, space.settings):
            st.markdown("The file begins:")
            # As plain HTML, since the browser would otherwise load a highlighter of code for every file.
            st.html(f'<pre tabindex="0" style="overflow: auto; font: .8rem monospace">{escape(lines)}</pre>')


def _sheets(upload: Upload) -> list[str]:
    """Listed once for each upload, since opening a large workbook is slow."""
    listed_for, sheets = st.session_state.get("sheets", (lambda: None, []))
    if listed_for() is not upload:
        try:
            sheets = sheet_names(upload.content)
        except InputError:  # The page already shows why the file cannot be opened.
            sheets = []
        st.session_state["sheets"] = weakref.ref(upload), sheets
    return list(sheets)


def _show_overrides(sheets: list[str], detected: FileSettings) -> None:
    is_typed = detected.header_row is None and not workspace().file_error
    with st.container(horizontal=True):
        if sheets:
            _override("sheet", "Sheet", {name.strip(): name for name in sheets}, detected)
        if not is_typed:
            _override("header_row", "Column names", _HEADER_ROWS, detected)
            _override("header_rows", "Lines of names", {1: "One", 2: "Two, joined", 3: "Three, joined"}, detected)
        if not sheets and not is_typed:
            _override("delimiter", "Separator", DELIMITERS, detected)
        if (not sheets and not is_typed) or detected.value_labels is not None:
            _override("encoding", "Encoding", ENCODINGS, detected)
        _override("decimal", "Decimal mark", DECIMALS, detected)
        _override("date_order", "First in a date", DATE_ORDERS, detected)
        if detected.value_labels is not None:
            _override("value_labels", "Labelled values show", VALUE_LABELS, detected)


def _override(setting: str, label: str, choices: Mapping[Any, str], detected: FileSettings) -> None:
    space = workspace()
    chosen, found = getattr(space.settings, setting), getattr(detected, setting)
    automatic = "Detect" if chosen is not None or found is None else f"Detected: {choices.get(found, found)}"
    values = dict.fromkeys([*choices, *([] if chosen is None else [chosen])])
    options = {automatic: None} | {str(choices.get(value, value)): value for value in values}
    key = f"file {setting} {space.generation} {chosen}"
    picked = options[st.selectbox(label, list(options), list(options.values()).index(chosen), key=key)]
    if picked != chosen:
        space.read_with(space.settings.model_copy(update={setting: picked}))
        st.rerun()
