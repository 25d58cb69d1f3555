"""The part of the set-up form that says what is being audited, and in what words."""

import streamlit as st

from fairdash.data.table import Table
from fairdash.plan.wording import SUBJECTS, words
from pages._ui.set_up.form import Draft, field_key, keeping, pick_many
from pages._ui.shell.session import workspace
from pages._ui.text import literal

_TITLES = {subject: conventions.title for subject, conventions in SUBJECTS.items()}
_FOR_DECISIONS = {side: f"With a {side} decision, a person is" for side in ("positive", "negative")}
_FOR_OUTCOMES = {"outcome": "With a positive outcome, a person", "no_outcome": "With a negative outcome, a person"}


def subject_fields(table: Table, draft: Draft) -> Draft:
    wording = draft.get("wording", {})
    subject = st.radio(
        "What is being audited?",
        list(_TITLES),
        index=list(_TITLES).index(wording["subject"]) if "subject" in wording else None,
        format_func=_TITLES.__getitem__,
        horizontal=True,
        label_visibility="collapsed",
        key=field_key("subject"),
    )
    return {"wording": keeping(wording, subject=subject)}


def word_fields(table: Table, draft: Draft) -> Draft:
    wording = draft.get("wording", {})
    said = _word_pair(wording, _FOR_DECISIONS, _usual_words())
    if "positive" in draft.get("outcome", {}):
        said |= _word_pair(wording, _FOR_OUTCOMES, ("Such as reoffended", "Such as did not reoffend"))
    said["people"] = st.text_input(
        "What a row or a count stands for",
        wording.get("people", ""),
        placeholder="In the plural, such as applicants, stops or tracts",
        key=field_key("word people"),
    ).strip()
    current = wording.get("names", {})
    columns = pick_many(
        "Columns to give plain names",
        list(dict.fromkeys([*draft.get("protected", []), *table.columns])),
        list(current),
        "plain names",
        help="Findings and reports then say “race” where the file says “derived_race”.",
    )
    names = {
        column: st.text_input(
            literal(f"Plain name for {column}"), current.get(column, ""), key=field_key(f"plain name {column}")
        ).strip()
        for column in columns
    }
    return {"wording": keeping(wording, **said, names={column: name for column, name in names.items() if name})}


def _usual_words() -> tuple[str, str]:
    if (context := workspace().context) is None:
        return "Such as denied", "Such as approved"
    usual = words(context.plan)
    return usual.positive, usual.negative


def _word_pair(wording: Draft, labels: dict[str, str], placeholders: tuple[str, str]) -> Draft:
    return {
        key: box.text_input(label, wording.get(key, ""), placeholder=placeholder, key=field_key(f"word {key}")).strip()
        for box, (key, label), placeholder in zip(st.columns(2), labels.items(), placeholders, strict=True)
    }
