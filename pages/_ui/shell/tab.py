"""Finding a tab's case again after a refresh. A cookie names the browser, and the tab's own storage names the tab."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from fairdash.engine.held_cases import HeldCase
from pages._ui.components import browser_half, carry_on
from pages._ui.shell.keeper import keep_page
from pages._ui.shell.server import CASES, browser_name, connection_name, is_serving, watch_connection
from pages._ui.shell.session import pressed, visit, workspace

_in_browser = browser_half(__file__)


@contextmanager
def case_of_this_tab() -> Iterator[bool]:
    """Whether a page can be drawn. Until it can, `workspace()` is an empty one."""
    current, connection = visit(), connection_name()
    if not is_serving():
        yield True
        return
    watch_connection(current.forget)
    if current.case is None:
        # Asked after the navigation is drawn: an answer that came before it would open the first page, not this one.
        yield False
        told = _in_browser(key="tab name", data={"asking": connection}, on_name_change=carry_on)
        if tab := told.get("name"):
            current.tab = str(tab)
            _hold(CASES.claim(browser_name() or connection, current.tab, connection), current.tab)
            st.rerun()
    elif current.case.connection != connection or not CASES.is_held_by(connection):
        st.session_state.pop("workspace", None)
        _say_it_is_elsewhere(current.case)
        yield False
    else:
        with current.case.in_use:
            yield True


def continue_here(case: HeldCase) -> None:
    taken_from = case.tab
    _hold(CASES.move(case, visit().tab, connection_name()), taken_from)


def _hold(case: HeldCase, taken_from: str) -> None:
    current = visit()
    # Every field starts afresh from the workspace, which another tab may have changed.
    case.space.generation += 1
    current.case, current.claim = case, (f"{case.connection} {case.space.generation}", taken_from)
    st.session_state["workspace"] = case.space


def _say_it_is_elsewhere(case: HeldCase) -> None:
    current = visit()
    current.awaited, current.claim = None, ("", "")
    current.files_to_send.clear()
    st.info("This tab's case is now open in another tab. A case is in one tab at a time, so that no edit is lost.")
    if pressed("Use it here", type="primary"):
        continue_here(case)
        st.rerun()
    guard_tab()
    keep_page()


def guard_tab() -> None:
    claim, taken_from = visit().claim
    state = {"unsaved": workspace().has_unsaved_changes, "claim": claim, "takenFrom": taken_from}
    _in_browser(key="tab state", data=state, on_lost_change=carry_on)
