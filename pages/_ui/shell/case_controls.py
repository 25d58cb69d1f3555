"""What can be done with the case as a whole: undoing, saving, opening and forgetting."""

import streamlit as st

from fairdash.data.capacity import MEGABYTE
from fairdash.engine.case_file import CASE_SUFFIX
from fairdash.engine.held_cases import idle_hours
from fairdash.engine.workspace import Workspace
from fairdash.errors import InputError
from fairdash.export.names import file_stem
from pages._ui.download import download, make_downloads
from pages._ui.shell.keeper import KEEPER_KEY
from pages._ui.shell.server import CASES, browser_name, is_serving
from pages._ui.shell.session import pressed, uploader, visit, workspace
from pages._ui.shell.tab import continue_here
from pages._ui.text import literal

_LARGEST_DOWNLOAD = 350 * MEGABYTE
"""A file reaches the browser as one string, and Chromium's longest holds little more than this."""


def holding_words() -> str:
    private = "Files stay in this computer's memory"
    if is_serving() and not browser_name():
        return f"{private}. This browser refuses cookies, so a refresh loses an unsaved case."
    hours = f"{idle_hours():g} hour{'s' * (idle_hours() != 1)}"
    return f"{private}, for this browser alone, until you forget them or the tab has been gone for {hours}."


def show_case_controls() -> None:
    """Comes after the page, whose fields may have changed the set-up."""
    space = workspace()
    with st.sidebar:
        if space.saved:
            st.caption(literal(f"Saved result for {space.saved.input.name}"))
            st.button("Close the saved result", on_click=space.close_result)
        elif space.table is not None:
            name, status = space.table.name + " (synthetic data)" * space.is_sample, st.empty()
            with st.container(horizontal=True, gap="xsmall"):
                _offer_undo(space)
                _offer_saving("sidebar")
            # A tooltip would stay open over Undo after the download.
            st.caption("A saved case holds personal data.")
            make_downloads()
            status.caption(literal(name + " · unsaved changes" * space.has_unsaved_changes))
        if not space.is_empty:
            _offer_forgetting(space)


def _offer_undo(space: Workspace) -> None:
    history = space.history
    for label, steps, step in (("Undo", history.past, space.undo), ("Redo", history.future, space.redo)):
        change = steps[-1].changes_from(history.present) if steps and history.present else ""
        explanation = literal(f"{label} the change to {change}") if change else None
        if pressed(label, icon=f":material/{label.lower()}:", help=explanation, disabled=not steps):
            step()
            st.rerun()


def _offer_saving(place: str) -> None:
    if (table := workspace().table) is not None:
        name = file_stem(table.name.rpartition(".")[0] or table.name) + CASE_SUFFIX
        download("Save the case", _case_bytes, name, "application/octet-stream", key=place)


def _case_bytes() -> bytes:
    space = workspace()
    content = space.case().to_bytes()
    if len(content) > _LARGEST_DOWNLOAD:
        raise InputError(
            f"This case file has {len(content) // MEGABYTE:,} MB, and a browser can take "
            f"{_LARGEST_DOWNLOAD // MEGABYTE} MB. Save the plan on Attributes, and run “fairdash audit” with --case."
        )
    space.mark_saved()
    return content


def _offer_forgetting(space: Workspace) -> None:
    current = visit()
    current.is_asked_to_save &= space.has_unsaved_changes
    if not current.is_asked_to_save:
        st.button("Forget this data", on_click=_forget_unless_unsaved, help="Stops all work, and drops the case.")
        return
    st.warning("The case has unsaved changes, and forgetting cannot be undone.")
    st.button("Forget without saving", on_click=_forget)
    st.button("Keep it", on_click=setattr, args=(current, "is_asked_to_save", False))


def _forget_unless_unsaved() -> None:
    if workspace().has_unsaved_changes:
        visit().is_asked_to_save = True
    else:
        _forget()


def _forget() -> None:
    workspace().forget()
    visit().forget()
    for key in set(st.session_state) - {"workspace", "visit", KEEPER_KEY}:
        del st.session_state[key]


def show_case_file() -> None:
    space = workspace()
    st.subheader("The case file", anchor=False)
    st.caption("All that is needed to resume or to verify. It holds personal data.")
    if not space.saved:
        _offer_saving("report")
    uploader("Open a case file", "case", lambda content, _: space.open_case(content), type=CASE_SUFFIX)


def say_where_figures_come_from() -> None:
    """Call it straight after the page has taken its audit."""
    space, awaited = workspace(), visit().awaited
    if space.saved or not space.case_file:
        return
    on_show = space.jobs.on_show(whole_file=awaited is None or awaited.whole_file)
    if on_show and any(run.saved for run in on_show.runs):
        st.info("These are the figures saved in the case file, as yet unchecked. Recomputed ones will replace them.")
    else:
        st.caption("These figures are recomputed from the case's own files.")


def offer_cases_left_behind() -> None:
    """Closing a tab loses its name, and its case could otherwise be neither used nor forgotten."""
    own = visit().case
    for case in CASES.left_behind(own.browser) if own and own.space.is_empty else ():
        held = case.space.saved.input if case.space.saved else case.space.upload
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info(literal(f"A case from a closed tab is still held: {held.name if held else 'a plan'}."))
            if pressed("Continue it", key=f"continue {case.tab}", type="primary"):
                continue_here(case)
                st.rerun()
            if pressed("Forget it", key=f"forget {case.tab}"):
                CASES.forget(case)
                visit().owes_memory = True
                st.rerun()
