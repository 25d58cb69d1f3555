"""What the last file or plan did to the set-up, and what it still needs."""

from functools import partial

import streamlit as st

from fairdash.data.columns.values import quote_some
from fairdash.engine.drafts import case_in_words, columns_lacking
from fairdash.engine.workspace import Workspace
from fairdash.plan import Plan
from fairdash.plan.model import held_as, upload_name
from pages._ui.shell.session import uploader, workspace
from pages._ui.text import literal


def show_notice() -> None:
    space = workspace()
    with st.container():
        if space.waiting_plan:
            _show_waiting_plan(space, space.waiting_plan)
        elif space.notice:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.info(literal(space.notice))
                st.button("Dismiss", on_click=space.dismiss_notice, type="tertiary")
        _ask_for_missing_files(space)
        ask_about_earlier_report()


def _show_waiting_plan(space: Workspace, plan: Plan) -> None:
    if space.table is None:
        st.success("The plan is loaded. Now add its data file.")
        return
    lacking = columns_lacking(plan, space.table, space.files)
    reason = f"has no {quote_some(lacking, 'or')}" if lacking else "cannot be read as the plan says"
    st.warning(
        literal(
            f"This plan is for another file: {space.table.name} {reason}. Your set-up is unchanged. "
            "Add the plan's own data file, and it will be used for that."
        )
    )
    with st.container(horizontal=True):
        st.button("Discard the plan", on_click=space.drop_waiting_plan)
        st.button("Use it here, and mend its columns", on_click=space.use_waiting_plan)


def _ask_for_missing_files(space: Workspace) -> None:
    for name in [] if space.saved else space.missing_files():
        st.warning(literal(f"The plan names “{name}”, which has not been uploaded. Your set-up waits for it."))
        uploader(literal(f"Add {name}"), f"missing {name}", partial(_take_as, name))
        if held_as(name, space.earlier_files):
            label = literal(f"Use the earlier {upload_name(name)} for this file too")
            explanation = "Only if it belongs with this file, as when this is a corrected copy of the last."
            st.button(label, key=f"earlier {name}", on_click=space.use_earlier_file, args=(name,), help=explanation)


def _take_as(named: str, content: bytes, name: str) -> None:
    workspace().take_named_file(named, content, name)


def ask_about_earlier_report() -> None:
    space = workspace()
    if not space.earlier_report or space.saved:
        return
    held = case_in_words(space.earlier_report)
    st.warning(literal(f"The last file's report had its own {held}. Should this file's report have them?"))
    with st.container(horizontal=True):
        st.button("No, leave them out", on_click=space.settle_earlier_report, args=(False,), type="primary")
        st.button("Yes, carry them over", on_click=space.settle_earlier_report, args=(True,))
