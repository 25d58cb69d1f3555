"""The one part of the screen that changes unasked. It shows progress, and hands finished files to the browser.

Streamlit's timers redraw at any moment, which loses clicks. Here the browser asks instead (keeper.js), and says whether
the auditor is at rest. Only then, and only if figures that the page shows have arrived, is the page drawn again.
"""

import uuid

import streamlit as st

from fairdash.engine.memory import return_memory
from pages._ui.components import browser_half, carry_on
from pages._ui.shell.session import Awaited, visit, workspace
from pages._ui.text import literal

KEEPER_KEY = "keeper"
_in_browser = browser_half(__file__)


def keep_page() -> None:
    """Comes last, so that an answer tells the browser that everything entered before its question has been taken.

    Call it in no container. Streamlit would draw the next page inside that one if it came straight after an answer, and
    the browser would go blank.
    """
    st.fragment(_answer)(uuid.uuid4().hex)


def _answer(drawing: str) -> None:
    current = visit()
    question = (st.session_state.get(KEEPER_KEY) or {}).get("question") or {}
    current.files_to_send[:] = [file for file in current.files_to_send if file["id"] not in question.get("saved", ())]
    if not current.drawing:
        if current.owes_memory:
            current.owes_memory = False
            return_memory()
        if question.get("atRest") and _has_new_figures(current.awaited):
            st.rerun()
    progress = st.container()
    with progress:
        working = current.awaited is not None and _show_progress(current.awaited)
    answer = {
        "drawing": drawing,
        "answered": question.get("number", 0),
        "polling": working or current.owes_memory or bool(current.files_to_send),
        "files": current.files_to_send,
        "destination": current.destination,
    }
    _in_browser(key=KEEPER_KEY, data=answer, on_question_change=carry_on, on_draw_page_change=_draw_page)


def _draw_page() -> None:
    """For a click or value that came in one message with a question, and that the keeper alone would not show."""
    st.rerun()


def _has_new_figures(awaited: Awaited | None) -> bool:
    job = workspace().jobs.on_show(whole_file=awaited.whole_file) if awaited else None
    return bool(awaited and job and frozenset(job.steps_left(awaited.metrics)) != awaited.steps)


def _show_progress(awaited: Awaited) -> bool:
    """Returns whether there is anything to wait for."""
    job = workspace().jobs.on_show(whole_file=awaited.whole_file)
    if job is None or not (awaited.steps or _has_new_figures(awaited)):
        return False
    with st.container(horizontal=True, wrap=False, vertical_alignment="center", key="progress"):
        if activity := job.activity(awaited.metrics):
            more = f", then {activity.steps_left - 1} more" if activity.steps_left > 1 else ""
            st.progress(activity.share_done, literal(f"Computing: {activity.title}{more}"))
            st.button("Cancel", key="cancel measures", on_click=_cancel, help="Stops this page's measures only.")
            return True
        if job.steps_left(awaited.metrics):
            st.text("Stopped. Some figures on this page are not computed.")
            st.button("Resume", key="resume measures", on_click=_resume)
        else:
            st.progress(1.0, "Done. The figures will appear in a moment.")
    return _has_new_figures(awaited)


def _cancel() -> None:
    if (awaited := visit().awaited) and (job := workspace().jobs.on_show(whole_file=awaited.whole_file)):
        job.cancel(awaited.metrics)
    if workspace().restore_displaced_figures():
        st.rerun()


def _resume() -> None:
    if (awaited := visit().awaited) and (job := workspace().jobs.on_show(whole_file=awaited.whole_file)):
        job.resume(awaited.metrics)
