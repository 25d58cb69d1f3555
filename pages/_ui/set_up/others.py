"""The part of the set-up form that can remove settings made on other pages, which a fault in them would close."""

import streamlit as st

from fairdash.data.table import Table
from pages._ui.set_up.form import Draft, field_key
from pages._ui.shell.session import pressed

_MADE_ELSEWHERE = {
    "other_outcomes": "The further outcomes",
    "file_review": "The tolerances of the file review",
    "segments": "The segments",
    "stages": "The stages",
    "local_law_144": "The Local Law 144 tables",
    "strategic": "How far each group can move its score",
    "survey": "The survey",
    "repair": "The settings of the remedies",
}


def removal_fields(table: Table, draft: Draft) -> Draft:
    removed: Draft = {}
    for key, words in _MADE_ELSEWHERE.items():
        if key in draft:
            with st.container(horizontal=True, vertical_alignment="center"):
                if pressed("Remove", key=field_key(f"remove {key}")):
                    removed[key] = None
                st.text(f"{words}: removed" if key in removed else f"{words}, set on another page")
    return removed
