"""What the columns mean, beside a read-back of the set-up."""

import streamlit as st

from fairdash.export.names import file_stem
from fairdash.views.overview.set_up import SET_UP, describe
from pages._ui.blocks import show
from pages._ui.download import download
from pages._ui.evidence import point_to_data
from pages._ui.questions import ask_about, show_offers
from pages._ui.set_up.form import edited
from pages._ui.set_up.parts import show_form
from pages._ui.shell.notices import show_notice
from pages._ui.shell.session import end_page, go_to, pressed, uploader, visit, workspace
from pages._ui.text import literal

space = workspace()

st.title("Attributes")
if space.saved:
    st.info("This is the set-up of a saved result. Close it, in the sidebar, to change anything.")
    show(SET_UP.blocks(space.saved), "set-up")
    end_page()
st.caption("Choices already filled in are guesses: check them against the read-back.")
if space.table is None:
    point_to_data()
show_notice()

form, read_back = st.columns([6, 5], gap="large")
with form:
    generation, before = space.generation, space.draft
    if (entered := edited("attributes", before, lambda: show_form(space.columns_table(), before))) != before:
        space.enter(entered)
# The groups on offer follow the filter, whose fields come after theirs.
if space.generation != generation or space.draft.get("filter") != before.get("filter"):
    st.rerun()

with read_back:
    st.subheader("Read-back", anchor=False)
    summary, context = space.describe(), space.context
    actions, words = st.container(horizontal=True), st.container()
    # Offered even while the set-up has a fault, since the click may follow the typing that mends it.
    with actions:
        if pressed("See the findings", type="primary") and context:
            go_to("compare")
    if summary is None or context is None:
        words.warning(literal(space.plan_error))
    else:
        plan = context.plan
        with actions:
            name = f"{file_stem(space.table.name.rpartition('.')[0])}-plan.toml"
            download("Save the plan", plan.to_toml, name, "application/toml")
        with words:
            for refused in visit().refused_values:
                st.error(literal(f"This is still the set-up before your last entry. {refused.reason}"))
            if not (plan.score or plan.decision or plan.has_population):
                st.warning(
                    "Choose a score or a decision column. If the file holds only those who were selected, compare "
                    "it with a population on Breakdown."
                )
            ask_about(summary)
            show_offers()
            show(describe(summary, plan.min_group_size), "set-up")
    uploader("Load a saved plan", "plan", lambda content, _: space.open_plan(content), type="toml")
