"""What surrounds every page: the case in hand, and work in progress."""

from pathlib import Path

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from fairdash.errors import InputError
from pages._ui.download import make_downloads
from pages._ui.evidence import cite_source
from pages._ui.menu import mark_pages
from pages._ui.shell.case_controls import offer_cases_left_behind, show_case_controls
from pages._ui.shell.keeper import keep_page
from pages._ui.shell.server import OPEN_SERVER_WARNING, is_open_to_others
from pages._ui.shell.session import PageEndError, stop_at_refused_value, visit
from pages._ui.shell.tab import guard_tab
from pages._ui.text import literal

_STYLE = f"<style>{(Path(__file__).parents[1] / 'frame.css').read_text(encoding='utf-8')}</style>"


def run_page(page: StreamlitPage) -> None:
    st.html(_STYLE)
    current = visit()
    current.turn_to(page.url_path)
    if is_open_to_others():
        st.sidebar.warning(OPEN_SERVER_WARNING)
    try:
        # In one container, so that the keeper always has the same place after it.
        with st.container():
            _draw(page)
            cite_source()
            make_downloads()
    except Exception:
        # A fault in one page must not leave the browser waiting for its answer. A redraw is no `Exception`.
        _finish()
        raise
    else:
        _finish()
    finally:
        current.drawing = False
        current.downloads_to_make.clear()


def _finish() -> None:
    show_case_controls()
    visit().presses.clear()
    guard_tab()
    keep_page()
    mark_pages()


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
