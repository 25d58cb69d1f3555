"""New columns: arithmetic, bands, an age, groups by rules, several answers, and names for codes."""

import streamlit as st

from fairdash.data.preparing.trying import parse_bound, tried, what_becomes_what
from fairdash.data.suggesting.choices import distinct_values, parse_bands
from fairdash.data.table import Table
from fairdash.errors import InputError
from fairdash.plan.preparation import OPERATIONS, DerivedColumn
from pages._ui.preparing.steps import (
    ask_date_order,
    condition_fields,
    is_range_of_dates,
    list_step,
    show_effect,
    take_step,
)
from pages._ui.set_up.form import Draft, field_key, filled, name_values, pick_many, pick_one
from pages._ui.shell.session import pressed, workspace
from pages._ui.text import literal

_TRIED = "preparing tried column"
_FIXED_DATE = "One date for everyone"
_MOST_RULES = 20


def show_new_columns(table: Table) -> None:
    space = workspace()
    made = space.draft.get("columns", {})
    for name in made:
        words = table.history.steps.get(("columns", name), f"“{name}” cannot be made yet.")
        list_step(words, f"column {name}", columns={other: made[other] for other in made if other != name})
    if made:
        st.caption("A new column can take any role on Attributes.")
    space.kept.pop(_TRIED, None)
    kind = pick_one("Make a column of", list(_KINDS), None, "new column", placeholder="Choose")
    if kind is None:
        return
    keys = None
    try:
        column, suggested_name = _KINDS[kind](table)
        if column:
            name = st.text_input("Call it", suggested_name, key=field_key(f"call it {suggested_name}")).strip()
            keys = _try_column(table, name, column) if name else None
    except InputError as error:
        st.error(literal(error))
    # Never disabled, since the click that follows typing comes before the page knows what was typed.
    if pressed("Add this column", type="primary"):
        if keys:
            take_step("The column is not added.", **keys)
        else:
            st.error("Finish the fields above first.")


def _try_column(table: Table, name: str, column: Draft) -> Draft | None:
    space = workspace()
    assert space.table is not None
    if name in table.columns:
        raise InputError(f"There is already a column “{name}”. Choose another name.")
    dates = [source for source in column.get("years_between", ()) if source in table.columns]
    conditions = [entry for rule in column.get("rules", ()) for entry in rule["when"].items()]
    dates += [source for source, condition in conditions if is_range_of_dates(condition)]
    if (file := ask_date_order(table, dates, "column")) is None:
        return None
    keys = {"columns": space.draft.get("columns", {}) | {name: column}, "file": file}
    after = space.kept[_TRIED] = tried(space.table, space.draft | keys, space.files)
    show_effect(table, after)
    st.dataframe(what_becomes_what(table, after, list(DerivedColumn(**column).sources()), name), hide_index=True)
    return keys


def _source(table: Table, label: str, key: str, placeholder: str = "Choose a column") -> str | None:
    return pick_one(label, table.columns, None, f"new column {key}", placeholder=placeholder)


def _band_edges(placeholder: str) -> list[float]:
    explanation = "25, 45 makes three bands: under 25, 25 to under 45, and 45 and over."
    key = field_key(f"new bands {placeholder}")
    return parse_bands(st.text_input("Bands start at", placeholder=placeholder, help=explanation, key=key))


def _bands(table: Table) -> tuple[Draft, str]:
    left, right = st.columns(2)
    with left:
        source = _source(table, "Numbers in", "numbers")
    with right:
        edges = _band_edges("Such as 25, 45")
    return {"from": source, "bands": edges} if source and edges else {}, f"{source} band"


def _age(table: Table) -> tuple[Draft, str]:
    left, middle, right = st.columns(3)
    with left:
        earlier = _source(table, "Years from", "earlier", "Such as the date of birth")
    with middle:
        later = pick_one("Years to", [_FIXED_DATE, *table.columns], None, "new column later", placeholder="Choose")
        if later == _FIXED_DATE:
            typed = st.text_input("That date", placeholder="Such as 2024-06-30", key=field_key("fixed date"))
            later = str(parse_bound(typed, is_date=True) or "")
    with right:
        edges = _band_edges("No bands")
    return filled(years_between=[earlier, later], bands=edges) if earlier and later else {}, "age"


def _rules(table: Table) -> tuple[Draft, str]:
    st.caption("The first rule that a row meets decides. For instance: Hispanic of any race, otherwise the race given.")
    rules: list[Draft] = []
    for number in range(1, _MOST_RULES + 1):
        with st.container(border=True):
            placeholder = "Choose columns" if number == 1 else "Choose columns, if you need another rule"
            sources = pick_many(f"Rule {number} looks at", table.columns, [], f"rule {number}", placeholder=placeholder)
            if not sources:
                break
            when = {
                source: condition_fields(table, source, f"rule {number}", f" (rule {number})") for source in sources
            }
            then = st.text_input(
                f"Rule {number} gives", placeholder="Empty for unknown", key=field_key(f"then {number}")
            )
            rules.append({"when": when, "then": then.strip()})
    left, right = st.columns(2)
    with left:
        source = _source(table, "Everyone else keeps their value of", "otherwise", "No column")
    otherwise = (
        None
        if source
        else right.text_input("Or else is called", placeholder="Empty for unknown", key=field_key("else"))
    )
    is_complete = rules and all(condition for rule in rules for condition in rule["when"].values())
    return filled(**{"from": source}, rules=rules, otherwise=otherwise) if is_complete else {}, "group"


def _several_answers(table: Table) -> tuple[Draft, str]:
    left, middle, right = st.columns(3)
    with left:
        source = _source(table, "Answers in", "answers")
    separator = middle.text_input("Separated by", ";", key=field_key("separator"))
    several = right.text_input(
        "More than one is called", placeholder="Each combination by itself", key=field_key("several")
    )
    column = filled(**{"from": source}, separator=separator, several=several.strip())
    return column if source and separator else {}, f"{source} combined"


def _names(table: Table) -> tuple[Draft, str]:
    source = _source(table, "Codes in", "codes")
    names = name_values(distinct_values(table, source), {}, f"new column {source}") if source else {}
    return {"from": source, "names": names} if names else {}, f"{source} named"


def _arithmetic(table: Table) -> tuple[Draft, str]:
    operation = st.radio("Work out the", OPERATIONS, horizontal=True, key=field_key("operation"))
    terms = pick_many(
        "Of these, in order",
        table.columns,
        [],
        "terms",
        placeholder="Choose columns, or type a number",
        accept_new_options=True,
    )
    read = [term if term in table.columns else parse_bound(term, is_date=False) for term in terms]
    return {operation: read} if len(read) > 1 else {}, "total" if operation == "sum" else operation


_KINDS = {
    "Sum, difference, product or ratio": _arithmetic,
    "Bands of a number": _bands,
    "Age at a date": _age,
    "Groups from several columns": _rules,
    "Answers where people could tick several": _several_answers,
    "Names for codes": _names,
}
