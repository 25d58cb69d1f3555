"""Fields that edit the plan. Each starts from the draft, and keeps a value that the file does not offer."""

import copy
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import streamlit as st

from fairdash.data.suggesting.choices import as_offered
from fairdash.engine.drafts import Draft, filled, with_edits
from fairdash.errors import InputError
from fairdash.plan.model import held_as
from pages._ui.shell.session import refuse_value, uploader, visit, workspace
from pages._ui.text import literal

__all__ = ["Draft", "filled"]


def edited(name: str, before: Draft, draw: Callable[[], Draft]) -> Draft:
    """The keys with whatever the auditor has changed in a form, and with nothing that it does by being drawn."""
    key, shown_before = _begin_form(name, before)
    shown = draw()
    visit().forms[key] = copy.deepcopy(shown)
    return before if shown_before is None else with_edits(before, shown_before, shown)


def _begin_form(name: str, before: Draft) -> tuple[str, Draft | None]:
    """What the form last showed, or None the first time. A first drawing that is cut short has shown the keys."""
    forms, key = visit().forms, field_key(name)
    shown_before = forms.get(key)
    forms.setdefault(key, before)
    return key, shown_before


@contextmanager
def panel(name: str = "panel") -> Iterator[Draft]:
    """A copy of the plan's keys, to be set from fields. What is changed is applied, or refused with the reason.

    Each of a page's panels has a name of its own.

    >>> with panel() as keys:  # doctest: +SKIP
    ...     keys["controls"] = pick_many("Controls", columns, keys.get("controls", []), "controls")
    """
    space, current = workspace(), visit()
    before = filled(**space.draft)
    key, shown_before = _begin_form(name, before)
    keys = copy.deepcopy(before)
    yield keys
    shown = filled(**keys)
    after = before if shown_before is None else with_edits(before, shown_before, shown)
    try:
        if after != before:
            space.change_plan(**dict.fromkeys(before) | after)
    except InputError as error:
        refuse_value(f"Not applied. {error}")
        return
    current.forms[key] = shown
    if after != before:
        st.rerun()


def further_file(label: str, named: str | None, key: str, **options: Any) -> str | None:
    """A picker for a file that the plan names. Returns the name to put in the plan, or None for no file."""
    space, picked = workspace(), field_key(f"file {key}")

    def receive(content: bytes, name: str) -> None:
        space.kept[picked] = space.add_file(content, name)

    name = space.kept.get(picked, named)
    uploader(label, f"further {key}", receive, **options)
    if name:
        with st.container(horizontal=True, vertical_alignment="center"):
            is_here = held_as(name, space.files)
            st.text(f"Using {name}" if is_here else f"The plan names {name}, which has not been uploaded.")
            st.button("Remove", key=f"remove file {key}", on_click=space.kept.__setitem__, args=(picked, None))
    return name


def field_key(name: str) -> str:
    return f"set-up {workspace().generation} {name}"


def keeping(current: Mapping[str, Any], **shown: Any) -> Draft:
    """A section with the keys that have fields set from them, and every other key as it was."""
    return filled(**{**current, **shown})


def pick_one(label: str, options: Sequence[str], current: str | None, key: str, **settings: Any) -> str | None:
    offered = list(dict.fromkeys([*options, *filter(None, [current])]))
    # Only a box that starts empty can be cleared, so its value goes in through the state. That is sent just once for
    # each assignment, and a click can cut the sending short.
    st.session_state[field_key(key)] = st.session_state.get(field_key(key), current)
    settings.setdefault("placeholder", "None")
    return st.selectbox(label, offered, index=None, key=field_key(key), **settings)


def pick_many(label: str, options: Sequence[str], current: Sequence[str], key: str, **settings: Any) -> list[str]:
    settings.setdefault("placeholder", "None")
    offered = list(dict.fromkeys([*options, *current]))
    return st.multiselect(label, offered, default=current, key=field_key(key), select_all=False, wrap=True, **settings)


def pick_values(label: str, options: Sequence[str], current: Sequence[str], key: str, **settings: Any) -> list[str]:
    return pick_many(label, options, as_offered(current, options), key, **settings)


def type_number(label: str, current: float | None, key: str, **settings: Any) -> float | None:
    """A number that may be left empty."""
    settings.setdefault("placeholder", "None")
    text = st.text_input(label, "" if current is None else f"{current:.15g}", key=field_key(key), **settings).strip()
    if current is not None and text == f"{current:.15g}":
        return current
    try:
        number = float(text.replace("−", "-")) if text else None
    except ValueError:
        number = math.nan
    if number is None or math.isfinite(number):
        return number
    refuse_value(f"“{text}” is not applied. Type a plain number, with a point and no commas, such as 0.5 or 1200.")
    return current


def name_values(values: Sequence[str], current: dict[str, str], key: str) -> dict[str, str]:
    named = dict(zip(as_offered(list(current), values), current.values(), strict=False))
    chosen = pick_many(
        "Values to rename or merge",
        values,
        list(named),
        f"rename {key}",
        help="Name a code (1 is Male), or give several values one name to merge them.",
    )
    names = {
        value: st.text_input(literal(f"Name for {value}"), named.get(value, ""), key=field_key(f"name {key} {value}"))
        for value in chosen
    }
    return {value: text for value, text in names.items() if text.strip()}
