"""What surrounds every page: the case in hand, and work in progress."""

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from fairdash.engine.workspace import Workspace
from fairdash.errors import InputError
from fairdash.views.applicability import pages_that_cannot_apply
from pages._ui.download import make_downloads
from pages._ui.shell.case_controls import offer_cases_left_behind, show_case_controls
from pages._ui.shell.keeper import keep_page
from pages._ui.shell.server import OPEN_SERVER_WARNING, is_open_to_others
from pages._ui.shell.session import PageEndError, stop_at_refused_value, visit, workspace
from pages._ui.shell.tab import guard_tab
from pages._ui.text import literal

# Captions carry the explanation of each figure, and Streamlit's are too faint to meet WCAG's contrast.
# Progress sits in the strip above the page, so that nothing moves under the pointer when it comes or goes.
_STYLE = """<style>
[data-testid=stCaptionContainer] {opacity: .8}
[data-testid=stMainBlockContainer] {padding-top: 2rem}
.st-key-progress {position: fixed; top: .6rem; right: 9rem; width: min(34rem, 55vw); z-index: 999991}
</style>"""
_MARK = """[data-testid=stSidebarNavLink][href$="/PAGE"]::after {
  content: "WANT" / ""; margin-left: auto; font-size: .72rem; font-style: italic; opacity: .75; white-space: nowrap}"""


def run_page(page: StreamlitPage) -> None:
    st.html(_STYLE)
    space, current = workspace(), visit()
    current.turn_to(page.url_path)
    if is_open_to_others():
        st.sidebar.warning(OPEN_SERVER_WARNING)
    try:
        # In one container, so that the keeper always has the same place after it.
        with st.container():
            _draw(page)
            make_downloads()
    except Exception:
        # A fault in one page must not leave the browser waiting for its answer. A redraw is no `Exception`.
        _finish(space)
        raise
    else:
        _finish(space)
    finally:
        current.drawing = False
        current.downloads_to_make.clear()


def _finish(space: Workspace) -> None:
    show_case_controls()
    visit().presses.clear()
    guard_tab()
    keep_page()
    _mark_pages(space)


def _draw(page: StreamlitPage) -> None:
    try:
        with st.container():
            offer_cases_left_behind()
            stop_at_refused_value()
        page.run()
    except PageEndError:
        pass
    except InputError as error:
        st.error(literal(error))


def _mark_pages(space: Workspace) -> None:
    """By style alone, so that no link moves, and last, as the page may have changed the set-up."""
    context = None if space.saved else space.context
    rules = [
        _MARK.replace("PAGE", page).replace("WANT", want)
        for page, want in (pages_that_cannot_apply(context) if context else {}).items()
    ]
    st.html(f"<style>/* Pages that cannot apply */ {' '.join(rules)}</style>")
