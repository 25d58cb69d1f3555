"""Further files: joined by an identifier, or stacked beneath the first."""

from contextlib import suppress
from typing import Any

import streamlit as st

from fairdash.data.preparing.trying import has_same_columns, likely_identifier, read_further, tried
from fairdash.data.reading import sheet_names
from fairdash.data.reading.preview import DECIMALS, DELIMITERS, ENCODINGS, describe, first_rows
from fairdash.data.suggesting.suggestions import suggest_plan
from fairdash.data.table import Table
from fairdash.engine.drafts import files_in
from fairdash.errors import InputError
from fairdash.plan import FileSettings
from fairdash.plan.model import held_as
from fairdash.plan.preparation import Join, Stack, file_and_sheet
from pages._ui.preparing.steps import list_step, show_effect, take_step
from pages._ui.set_up.form import Draft, field_key, filled, pick_many
from pages._ui.shell.session import pressed, uploader, workspace
from pages._ui.text import literal

_WAITING, _TRIED = "preparing file", "preparing tried file"
_USES = {"join": "More columns for the same people (join)", "stack": "More rows with the same columns (stack)"}


def show_further_files(table: Table) -> None:
    space = workspace()
    for use in ("stack", "join"):
        entries = space.draft.get(use, [])
        for index, entry in enumerate(entries):
            list_step(_words(table, use, entry), f"{use} {index}", **{use: entries[:index] + entries[index + 1 :]})
    uploader("A further file, such as people's demographics or another year's decisions", "further data", _receive)
    if space.upload and table.as_read.detected.sheet and pressed("Use another sheet of this workbook"):
        _receive(space.upload.content, space.upload.name)
    name, sheets, uploaded_as = space.kept.get(_WAITING, (None, [], None))
    if name in space.files:
        if name != uploaded_as:
            _offer_to_replace(uploaded_as, name)
        _set_up(table, name, sheets)
    else:
        space.kept.pop(_TRIED, None)


def _words(table: Table, use: str, entry: Draft) -> str:
    if held_as(entry["file"], workspace().files) is None:
        return f"“{entry['file']}” is still to be uploaded."
    if use == "stack":
        return f"“{file_and_sheet(Stack(**entry))}” is stacked beneath the first file."
    join = Join(**entry)
    return table.history.steps.get(("join", join), f"“{file_and_sheet(join)}” is joined to the first file.")


def _receive(content: bytes, name: str) -> None:
    space = workspace()
    missing = space.missing_files()
    held = space.add_file(content, name)
    sheets: list[str] = []
    with suppress(InputError):  # Reading it gives the reason.
        sheets = sheet_names(content)
    space.kept[_WAITING] = (held if space.missing_files() == missing else None, sheets, name)


def _offer_to_replace(earlier: str, name: str) -> None:
    space = workspace()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info(literal(f"Another file is called {earlier}, so this one is called {name}. Both can be used."))
        if pressed("Replace the other with it"):
            space.replace_file(space.files.pop(name), earlier)
            st.rerun()


def _set_up(table: Table, name: str, sheets: list[str]) -> None:
    space = workspace()
    assert space.table is not None
    st.markdown(f"**{literal(name)}**")
    with st.expander("Its file settings, if it was misread", expanded=len(sheets) > 1):
        read = _file_settings(name, sheets)
    keys = None
    try:
        other = read_further(space.table, space.files, name, FileSettings(**read))
        st.caption(literal(describe(other)))
        keys = _try_use(table, other, filled(file=name, read=read))
    except InputError as error:
        st.error(literal(error))
    with st.container(horizontal=True):
        is_added = pressed("Add this file", type="primary", disabled=keys is None)
        if pressed("Cancel", key="cancel further file"):
            del space.kept[_WAITING]
            if name not in (held_as(named, space.files) for named in files_in(space.draft)):
                del space.files[name]
            st.rerun()
    if is_added and keys:
        waiting = space.kept.pop(_WAITING)
        take_step("The file is not added.", **keys)
        space.kept[_WAITING] = waiting


def _try_use(table: Table, other: Table, entry: Draft) -> Draft | None:
    """Show what the file would do, and give the plan's keys for it."""
    space, name = workspace(), entry["file"]
    assert space.table is not None
    default = int(has_same_columns(space.table, other))
    use = st.radio("It holds", list(_USES), default, format_func=_USES.__getitem__, key=field_key(f"use {name}"))
    if use == "join":
        left, right = st.columns(2)
        with left:
            on = pick_many(
                "Match rows on",
                table.columns,
                likely_identifier(table, other),
                f"on {name} {entry}",
                placeholder="Choose the identifier",
            )
        same = [own for column in on if (own := other.column_like(column))]
        with right:
            theirs = pick_many(
                literal(f"Which {name} calls"), other.columns, same, f"their {entry} {on}", placeholder="Choose"
            )
        if not on or not theirs:
            return None
        entry = entry | filled(on=on, on_in_file=None if theirs == on else theirs)
    if entry in space.draft.get(use, []):
        raise InputError(f"“{name}” has been added already. Choose another of its sheets, or cancel.")
    keys = {use: [*space.draft.get(use, []), entry]}
    after = space.kept[_TRIED] = tried(space.table, space.draft | keys, space.files)
    show_effect(table, after)
    if use == "join":
        st.dataframe(first_rows(after))
    return keys | _first_attributes(after)


def _first_attributes(table: Table) -> Draft:
    """Protected attributes are often all that a joined file is for."""
    draft = workspace().draft
    if draft.get("protected"):
        return {}
    suggested = suggest_plan(table)
    features = [name for name in draft.get("features", []) if name not in suggested["protected"]]
    return {"protected": suggested["protected"], "attributes": suggested.get("attributes"), "features": features}


def _file_settings(name: str, sheets: list[str]) -> Draft:
    lines = {0: "There are none"} | {line: f"Line {line}" for line in range(1, 51)}
    fields: dict[str, tuple[str, dict[Any, str]]] = {"header_row": ("Its column names", lines)}
    if sheets:
        fields["sheet"] = ("Its sheet", {sheet.strip(): sheet for sheet in sheets})
    else:
        fields |= {"delimiter": ("Its separator", DELIMITERS), "encoding": ("Its encoding", ENCODINGS)}
    fields["decimal"] = ("Its decimal mark", DECIMALS)
    with st.container(horizontal=True):
        chosen = {
            setting: st.selectbox(
                label,
                list(choices),
                None,
                choices.__getitem__,
                key=field_key(f"{setting} of {name}"),
                placeholder="Detect",
            )
            for setting, (label, choices) in fields.items()
        }
    return filled(**chosen)
