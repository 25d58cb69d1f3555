"""Open questions about the data, each with a button for every answer."""

import streamlit as st

from fairdash.audit import Audit
from fairdash.data.checking.questions import Answer, OpenQuestion
from fairdash.data.suggesting import hmda
from fairdash.data.summary import InputSummary
from fairdash.errors import InputError
from pages._ui.shell.session import pressed, workspace
from pages._ui.text import literal


def show_questions(audit: Audit) -> None:
    """Goes before any finding."""
    ask_about(audit.input)


def ask_about(summary: InputSummary) -> None:
    with st.container():
        for question in summary.questions:
            with st.container(border=True):
                _show_question(question)


def _show_question(question: OpenQuestion) -> None:
    if workspace().saved:
        st.warning(literal(question.text), icon=":material/help:")
        return
    st.warning(f"**{literal(question.question)}** {literal(question.evidence)}", icon=":material/help:")
    with st.container(horizontal=True):
        chosen = [
            answer
            for answer in question.answers
            if pressed(literal(answer.label), key=f"answer {question.question} {answer.label}")
        ]
    if chosen:
        give(chosen[0])


def show_offers() -> None:
    """Set-ups that are usual for a file of this layout."""
    space = workspace()
    keys = hmda.against_non_hispanic_white(space.table, space.draft) if space.table is not None else {}
    if keys and pressed("Compare with non-Hispanic White applicants", help="Adds race and ethnicity as one attribute."):
        give(Answer("", keys))


def give(answer: Answer) -> None:
    space = workspace()
    try:
        space.adopt(**answer.given_to(space.draft))
    except InputError as error:
        st.error(literal(f"Not applied. {error}"))
    else:
        st.rerun()
