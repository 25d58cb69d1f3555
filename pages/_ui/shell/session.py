"""One visitor's workspace, and what the pages remember of their visit.

Streamlit keeps every function that a widget was ever given. So a widget gets only a method of the workspace or the
visit, or a function of a module in this package: never a closure over data, nor a function defined in a page's script,
which holds all that page's variables. Emptying these two objects then drops everything.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NoReturn

import streamlit as st

from fairdash.engine.drafts import Draft
from fairdash.engine.held_cases import HeldCase
from fairdash.engine.memory import require_memory_for
from fairdash.engine.workspace import Workspace
from fairdash.errors import InputError
from pages._ui.shell.server import drop_upload
from pages._ui.text import literal


@dataclass(frozen=True)
class Awaited:
    """The measures that the page shows (None for all), and the steps of theirs that it was drawn without."""

    metrics: Sequence[str] | None
    whole_file: bool
    steps: frozenset[object]


@dataclass(frozen=True)
class RefusedValue:
    page: str
    reason: str


@dataclass
class Visit:
    """Any use of `st.session_state` can be cut short by the next click. A change to this object cannot."""

    case: HeldCase | None = None
    tab: str = ""
    claim: tuple[str, str] = ("", "")
    """A name for the last taking of the case, and the tab that had it before."""
    page: str = ""
    """The name of its script, or nothing for the first page."""
    destination: str = ""
    """The page that the browser is to open next."""
    drawing: bool = False
    """Whether the whole page is being drawn, rather than the keeper alone."""
    awaited: Awaited | None = None
    uploads_taken: Counter[str] = field(default_factory=Counter)
    refusals: dict[str, tuple[int, str]] = field(default_factory=dict)
    """For each picker, the workspace's generation when it refused a file, and why."""
    presses: set[str] = field(default_factory=set)
    """Buttons that were pressed, and that no drawing has yet reached."""
    downloads_to_make: list[Callable[[], None]] = field(default_factory=list)
    files_to_send: list[dict[str, str]] = field(default_factory=list)
    owes_memory: bool = False

    is_asked_to_save: bool = False
    forms: dict[str, Draft] = field(default_factory=dict)
    """What each of this page's forms last showed."""
    opened_tabs: set[tuple[str, str]] = field(default_factory=set)
    refused_values: list[RefusedValue] = field(default_factory=list)

    def turn_to(self, page: str) -> None:
        """Begin to draw a page. Its fields say again whether they are refused."""
        if page != self.page:
            for held in (self.refusals, self.presses, self.forms, self.opened_tabs):
                held.clear()
            self.destination, self.is_asked_to_save = "", False
        self.refused_values = [refused for refused in self.refused_values if refused.page != page]
        self.page, self.awaited, self.drawing = page, None, True

    def forget(self) -> None:
        self.awaited, self.owes_memory, self.is_asked_to_save = None, True, False
        of_pages = (self.refusals, self.presses, self.forms, self.refused_values)
        for held in (*of_pages, self.downloads_to_make, self.files_to_send):
            held.clear()


class PageEndError(Exception):
    """Ends a page early, and unlike `st.stop` lets the frame finish."""


def end_page() -> NoReturn:
    if not visit().drawing:
        # The page's script is being run by itself, as Streamlit's test runner does, and has no frame to finish.
        st.stop()
    raise PageEndError


def go_to(page: str) -> None:
    """Has the browser follow the page's link. With `st.switch_page`, a question on its way would blank the new page."""
    if not visit().refused_values:
        visit().destination = page


def refuse_value(reason: str) -> None:
    """Say why an entry is not in the plan. Until it is mended, no file is made and no other page is drawn."""
    if visit().drawing:
        visit().refused_values.append(RefusedValue(visit().page, reason))
    st.error(literal(reason))


def require_accepted_values() -> None:
    if refused := visit().refused_values:
        raise InputError(f"Correct this first. {refused[0].reason}")


def stop_at_refused_value() -> None:
    if not (refused := visit().refused_values):
        return
    st.warning(literal(f"What you last entered is not in the set-up. {refused[0].reason}"))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.page_link(f"pages/{refused[0].page or 'data'}.py", label="Go back to it", icon=":material/arrow_back:")
        st.button("Go on with the earlier value", on_click=refused.clear)
    end_page()


def workspace() -> Workspace:
    if "workspace" not in st.session_state:
        st.session_state["workspace"] = Workspace()
    space: Workspace = st.session_state["workspace"]
    return space


def visit() -> Visit:
    if "visit" not in st.session_state:
        st.session_state["visit"] = Visit()
    current: Visit = st.session_state["visit"]
    return current


def pressed(label: str, *, key: str | None = None, submits_form: bool = False, **look: Any) -> bool:
    """Draws a button. Streamlit's own answer is lost if the next click cuts the drawing short before it gets here."""
    presses, name = visit().presses, key or label
    button = st.form_submit_button if submits_form else st.button
    button(label, key=key, on_click=presses.add, args=(name,), **look)
    was_pressed = name in presses
    presses.discard(name)
    return was_pressed and not look.get("disabled")


def uploader(label: str, key: str, receive: Callable[[bytes, str], object], **options: Any) -> None:
    """A file picker that hands over the bytes and name and then keeps no copy. An `InputError` is shown below it."""
    space, current = workspace(), visit()
    file = st.file_uploader(label, key=f"{key} {current.uploads_taken[key]}", **options)
    if file is not None:
        with st.spinner("Reading the file…"):
            current.uploads_taken[key] += 1
            current.refusals.clear()
            try:
                require_memory_for(file.size)
                receive(file.getvalue(), file.name)
            except InputError as error:
                current.refusals[key] = (space.generation, str(error))
            finally:
                drop_upload(file.file_id)
        st.rerun()
    generation, refusal = current.refusals.get(key, (None, ""))
    if generation == space.generation:
        st.error(literal(refusal))
