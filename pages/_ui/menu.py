"""The sidebar: pages under their families, with those that cannot apply to this file folded away."""

from collections.abc import Mapping

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from fairdash.views.applicability import pages_that_cannot_apply
from pages._ui.components import browser_half
from pages._ui.shell.session import workspace

_SET_ASIDE = "Not for this file"
_MARK = """[data-testid=stSidebarNavLink][href$="/PAGE"]::after {
  content: "WANT" / ""; margin-left: auto; font-size: .72rem; font-style: italic; white-space: nowrap}"""
_mend_roles = browser_half(__file__)


def _wants() -> dict[str, str]:
    space = workspace()
    context = None if space.saved else space.context
    return pages_that_cannot_apply(context) if context else {}


def navigate(families: Mapping[str, Mapping[str, str]]) -> StreamlitPage:
    """Every page keeps its address, wherever it is listed."""
    wants, menu = _wants(), dict[str, list[StreamlitPage]]()
    listed = [(family, script, title) for family, pages in families.items() for script, title in pages.items()]
    for family, script, title in sorted(listed, key=lambda entry: entry[1] in wants):
        menu.setdefault(_SET_ASIDE if script in wants else family, []).append(
            st.Page(f"pages/{script}.py", title=title)
        )
    return st.navigation(menu, expanded=len(listed) - len(wants))


def mark_pages() -> None:
    """Says what each page lacks. It comes last, as the page may have changed the set-up."""
    rules = [_MARK.replace("PAGE", page).replace("WANT", want) for page, want in _wants().items()]
    _mend_roles(key="menu")
    st.html(f"<style>/* Pages that cannot apply */ {' '.join(rules)}</style>")
