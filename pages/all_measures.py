"""Every measure, grouped by the question that it answers."""

import streamlit as st

from fairdash.metrics.base import Metric, Question
from fairdash.views.catalogue import guide, strategic, survey
from fairdash.views.contents import page_of
from pages._ui.evidence import (
    choose_attribute,
    link_to_set_up,
    live_context,
    offer_to_compute,
    open_page,
    show_blocks,
    show_section,
)
from pages._ui.panels.further_inputs import ask_for_reach, ask_for_survey
from pages._ui.text import literal

audit = open_page("All measures", "Every measure, by the question that it answers.")
with st.expander("Which measure should I use?"):
    show_blocks(audit, guide.CHOOSING, "choosing")
name = choose_attribute(audit)


def label(title: str, status: str) -> str:
    return literal(title) + (f" :gray[· {status}]" if status else "")


def show_measure(metric: Metric) -> None:
    key = f"open {metric.key}"
    # A change of status is a new label, which Streamlit would take for a new entry and draw closed.
    st.session_state[key] = st.session_state.get(key, False)
    entry = st.expander(label(metric.title, guide.status(audit, metric)), key=key, on_change="rerun")
    is_strategic = metric.key in strategic.STRATEGIC.metrics
    # Drawing every closed entry would double the page's time. One with fields is kept, with whatever was typed in it.
    if not (entry.open or is_strategic):
        return
    with entry:
        show_blocks(audit, guide.entry(audit, metric, name, figures=not is_strategic), f"measure-{metric.key}")
        if is_strategic and live_context():
            ask_for_reach(audit, name)
        offer_to_compute(f"Compute: {literal(metric.title)}", [metric.key], audit)
        for section in guide.sections_under(metric):
            show_section(section, audit, [name])
        if (page := page_of(metric.key)) != "all_measures":
            st.page_link(f"pages/{page}.py", label="See it in full on its own page", icon=":material/arrow_forward:")
        elif metric.key in audit.skipped:
            link_to_set_up()


for question, tab in zip(
    Question, st.tabs([question.name.title() for question in Question], key="question", on_change="rerun"), strict=True
):
    if not tab.open:
        continue
    with tab:
        st.subheader(question.value, anchor=False)
        st.markdown(literal(guide.ADVICE[question]))
        show_blocks(audit, guide.picture(audit, question, name), f"picture-{question.name}")
        measures = guide.measures_for(question)
        elsewhere = [metric for metric in measures if page_of(metric.key) != "all_measures"]
        with st.container(gap="xsmall"):
            for metric in measures:
                if metric not in elsewhere:
                    show_measure(metric)
        if question is Question.PROCESS:
            st.markdown(f"**{survey.SURVEY.title}**")
            if live_context():
                ask_for_survey(audit)
            show_section(survey.SURVEY, audit, [name])
        if elsewhere:
            st.markdown("**Shown in full on other pages**")
            with st.container(gap="xsmall"):
                # Those above keep their order, since a field in one would be lost if it moved.
                for metric in guide.available_first(audit, elsewhere):
                    show_measure(metric)
