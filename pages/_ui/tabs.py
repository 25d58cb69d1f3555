"""Tabs that cost nothing until they are opened."""

from collections.abc import Callable, Mapping

import streamlit as st

from pages._ui.shell.session import visit


def show_tabs(contents: Mapping[str, Callable[[], object]], key: str, first: str | None = None) -> None:
    """A tab is drawn from when it is first opened until the page is left, so that its fields keep what was typed."""
    opened = visit().opened_tabs
    tabs = st.tabs(list(contents), default=first, key=key, on_change="rerun")
    for tab, (title, draw) in zip(tabs, contents.items(), strict=True):
        if tab.open:
            opened.add((key, title))
        if (key, title) in opened:
            with tab:
                draw()
