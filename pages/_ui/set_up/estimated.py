"""The part of the set-up form for an attribute that was never recorded."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from fairdash.data.columns.values import match_key
from fairdash.data.estimated.suggestions import group_named_by, suggest_names, suggest_place, suggest_probabilities
from fairdash.data.suggesting.choices import distinct_values, groups_of
from fairdash.data.table import Table
from pages._ui.set_up.form import Draft, field_key, filled, further_file, keeping, name_values, pick_many, pick_one
from pages._ui.shell.session import workspace
from pages._ui.text import literal

_NONE, _PROBABILITIES, _NAMES = "Do not estimate", "From probabilities in the file", "From names and places"
_TABLES = {"surname_table": "Surnames", "first_name_table": "First names", "place_table": "Places"}


def estimated_in(draft: Draft) -> list[str]:
    return [name for name, keys in draft.get("attributes", {}).items() if {"probabilities", "estimate"} & set(keys)]


def estimate_fields(table: Table, draft: Draft) -> Draft:
    """Edits the first estimated attribute. A plan may hold others, which stay as they are."""
    before = next(iter(estimated_in(draft)), None)
    attributes, protected = dict(draft.get("attributes", {})), list(draft.get("protected", []))
    current = attributes.get(before, {})
    with st.expander("Race was never recorded? Estimate it", expanded=before is not None):
        ways = [_NONE, _PROBABILITIES, _NAMES]
        was = _NAMES if "estimate" in current else _PROBABILITIES if before else _NONE
        way = st.radio("How", ways, ways.index(was), horizontal=True, key=field_key("estimate how"))
        name, chosen = before, {}
        if way != _NONE:
            name = st.text_input(
                "Call it",
                before or "race",
                key=field_key("estimate name"),
                help="If a column of this name holds some people's group, theirs is used in place of the estimate.",
            ).strip()
            chosen = _from_names(table, current) if way == _NAMES else _from_probabilities(table, current)
        if name and chosen:
            chosen["names"] = _new_names(table, name, chosen | {"names": current.get("names", {})})
    if before:
        attributes[before] = keeping(current, probabilities=None, place=None, estimate=None)
        if before not in table.columns and not (chosen and name == before):
            del attributes[before]
            protected = [other for other in protected if other != before]
    if name and chosen:
        attributes[name] = keeping(attributes.get(name, {}), **chosen)
        protected = list(dict.fromkeys([*protected, name]))
    return {"protected": protected, "attributes": attributes}


def _from_probabilities(table: Table, current: Draft) -> Draft:
    known = current.get("probabilities") or suggest_probabilities(table)
    named = {column: group for group, column in known.items()}
    columns = pick_many("A column for each group", table.columns, list(named), "estimate columns")
    groups = [
        st.text_input(
            literal(f"The group in {column}"),
            named.get(column) or group_named_by(column),
            key=field_key(f"of {column}"),
        )
        for column in columns
    ]
    place = pick_one(
        "The place that they drew on",
        table.columns,
        current.get("place") if current.get("probabilities") else suggest_place(table),
        "estimate place",
        help="A ZIP code, tract or other area. Without it, an effect of where people live is charged to their group.",
    )
    probabilities = {group.strip() or column: column for group, column in zip(groups, columns, strict=True)}
    return filled(probabilities=probabilities, place=place) if probabilities else {}


def _new_names(table: Table, name: str, current: Draft) -> dict[str, str]:
    """For recorded and estimated groups alike, so that a recorded “Asian” can take the estimate's name for it."""
    estimated = groups_of(table, name, keeping(current, names=None), workspace().files)
    recorded = distinct_values(table, name) if name in table.columns else []
    offered = {match_key(group): group for group in (*estimated, *recorded)}
    return name_values(list(offered.values()), current.get("names", {}), f"estimated {name}")


def _from_names(table: Table, current: Draft) -> Draft:
    known = current.get("estimate") or suggest_names(table)
    labels = {"surname": "Surname", "first_name": "First name", "zip": "ZIP code", "tract": "Census tract"}
    keys = {
        key: _picked(place, label, table, known.get(key), key)
        for place, (key, label) in zip([*st.columns(2)] * 2, labels.items(), strict=True)
    }
    has_own = any(known.get(key) for key in _TABLES)
    st.caption("The tables are those of the 2010 United States census. Nothing leaves this machine.")
    if st.toggle("Use my own tables, for another year or country", has_own, key=field_key("estimate own")):
        st.caption("Each has the name or place first, then a column for each group, with its number of people.")
        keys |= {key: further_file(label, known.get(key), key) for key, label in _TABLES.items()}
        keys["source"] = st.text_input(
            "Their source and year", known.get("source", ""), key=field_key("estimate source")
        )
    return {"estimate": filled(**keys)} if keys["surname"] else {}


def _picked(place: DeltaGenerator, label: str, table: Table, current: str | None, key: str) -> str | None:
    with place:
        return pick_one(label, table.columns, current, f"estimate {key}")
