"""The report's exhibits, to put in order, edit or remove."""

import streamlit as st

from fairdash.audit import Audit
from fairdash.views.exhibits import blocks_of
from pages._ui.blocks import show
from pages._ui.exploring.chart_menus import keep_exhibits, look_fields
from pages._ui.shell.session import pressed, workspace

_REVISION = "exhibits moved"


def show_exhibits(audit: Audit) -> None:
    space, exhibits = workspace(), list(audit.plan.report.exhibits)
    if not exhibits:
        st.info("There are no exhibits yet. Press “Add to report” above any chart.")
    arranged = None
    for at, exhibit in enumerate(exhibits):
        key = f"exhibit {at} of {space.generation}.{space.kept.get(_REVISION, 0)}"
        picture, fields = st.container(border=True).columns([3, 2], gap="medium")
        with fields:
            edited = look_fields(exhibit, "", key)
            exhibits[at] = edited.model_copy(update={"note": st.text_area("Note", exhibit.note, key=f"{key} note")})
            others = [other for other in range(len(exhibits)) if other != at]
            with st.container(horizontal=True):
                for label, place in (("Move up", at - 1), ("Move down", at + 1)):
                    if pressed(label, key=f"{key} {label}", disabled=place not in range(len(exhibits))):
                        arranged = [*others[:place], at, *others[place:]]
                if pressed("Remove", key=f"{key} remove"):
                    arranged = others
        with picture:
            show(blocks_of(audit, exhibits[at], at + 1), key, audit.input.warnings, share=0.6)
    wanted = tuple(exhibits if arranged is None else (exhibits[at] for at in arranged))
    if wanted != audit.plan.report.exhibits:
        keep_exhibits(audit, wanted)
        space.kept[_REVISION] = space.kept.get(_REVISION, 0) + (arranged is not None)
        st.rerun()
