"""Tables that are not one row for each person: a column for each group, confusion counts, areas and samples."""

from collections.abc import Callable

import streamlit as st

from fairdash.data.preparing.trying import people_by_value, tried
from fairdash.data.suggesting import layouts
from fairdash.data.suggesting.choices import distinct_values
from fairdash.data.table import Table
from fairdash.engine.drafts import without_columns
from fairdash.errors import InputError
from fairdash.plan.tables import SOURCE_ROW, Unpivot
from pages._ui.preparing.steps import list_step, show_effect, take_step
from pages._ui.set_up.form import Draft, field_key, filled, pick_many, pick_one
from pages._ui.shell.session import pressed, workspace
from pages._ui.text import literal

_TRIED = "preparing tried layout"
_GROUPS = "A column for each group"
_CONFUSION = "Counts of true and false positives and negatives"
_AREAS = "Areas, each with a price and its residents by group"
_SAMPLE = "The selected beside a random sample"
_SYSTEMS = "Several systems on the same people"
_NO_INPUTS = {"features": None, "categorical": None}


def suggested_layout(table: Table) -> str | None:
    draft = workspace().draft
    has_cells = layouts.column_of_cells(table) or len(layouts.cells_among(table.columns)) == len(layouts.CELLS)
    if has_cells and not (draft.get("decision") and draft.get("outcome")):
        return _CONFUSION
    if "unpivot" not in draft and not draft.get("decision") and layouts.suggest_unpivot(table):
        return _AREAS if layouts.suggest_price(table) else _GROUPS
    return _SAMPLE if "sample" not in draft and layouts.suggest_sample(table) else None


def offer_two_header_rows() -> None:
    space = workspace()
    if space.table is not None and not space.settings.header_rows and layouts.has_two_header_rows(space.table):
        st.info("Some column names repeat, under a line that seems to say what each run of them is.")
        if pressed("Join the two lines of names", type="primary"):
            space.read_with(space.settings.model_copy(update={"header_rows": 2}))
            st.rerun()


def show_layouts(table: Table, suggested: str | None) -> None:
    space = workspace()
    _list_layouts(space.draft)
    space.kept.pop(_TRIED, None)
    kind = pick_one("The table holds", list(_FORMS), suggested, "layout", placeholder="Choose")
    if kind is None:
        return
    if kind == suggested:
        st.caption("This is a guess from the table's names and values. Check the preview before you use it.")
    keys = None
    try:
        keys = _FORMS[kind](table)
    except InputError as error:
        st.error(literal(error))
    if pressed("Use this layout", type="primary"):
        if keys:
            take_step("The layout is not used.", **keys)
        else:
            st.error("Finish the fields above first.")


def _list_layouts(draft: Draft) -> None:
    if unpivot := draft.get("unpivot"):
        without = without_columns(draft, Unpivot(**unpivot).made)
        list_step(f"Each row becomes one for each “{unpivot['into']}”.", "unpivot", **without, unpivot=None)
    if sample := draft.get("sample"):
        list_step(f"“{sample['column']}” marks a random sample.", "sample", sample=None)
    if (segments := draft.get("segments", {})).get("same_people"):
        list_step(f"Each “{segments['by'][0]}” is another system on the same people.", "systems", segments=None)


def _listed(label: str, suggested: list[str], key: str, about: str) -> list[str]:
    typed = st.text_input(label, ", ".join(suggested), key=field_key(f"{key} {suggested}"), help=about)
    return list(dict.fromkeys(filter(None, map(str.strip, typed.split(",")))))


def _unpivoted(table: Table, unpivot: Draft) -> Draft:
    """Previews the step, and gives its keys with those of the roles whose columns it takes away."""
    space = workspace()
    assert space.table is not None
    if "unpivot" in space.draft:
        raise InputError("The table is already unpivoted. Remove that step first.")
    after = space.kept[_TRIED] = tried(space.table, space.draft | {"unpivot": unpivot}, space.files)
    show_effect(table, after)
    rows = len(after) // len(unpivot["groups"])
    st.dataframe(after.frame.iloc[::rows].astype("str"), hide_index=True)
    st.caption("This is what the file's first row becomes.")
    return without_columns(space.draft, Unpivot(**unpivot).sources) | {"unpivot": unpivot}


def _group_fields(table: Table, measures: list[str] | None = None) -> Draft | None:
    guess = layouts.suggest_unpivot(table) or {"into": "group", "groups": {}}
    left, middle, right = st.columns([1, 2, 2])
    into = left.text_input("The groups are of", guess["into"], key=field_key("unpivot into")).strip()
    with middle:
        groups = _listed("Groups", list(guess["groups"]), "unpivot groups", "With commas between them.")
    found = layouts.columns_for_groups(table.columns, groups)
    with right:
        about = "What each group has a column of, such as applicants and offers. Put commas between them."
        named = measures or _listed("Each has", list(next(iter(found.values()), ())), "unpivot measures", about)
    chosen: dict[str, dict[str, str | None]] = {group: {} for group in groups}
    for group in groups if named else ():
        # Of several columns for a group, the residents are the one that counts the most.
        largest = max(found[group].values(), key=table.count_distinct_numbers, default=None) if measures else None
        for box, measure in zip(st.columns(len(named)), named, strict=True):
            with box:
                label, column = f"{group}: {measure}", found[group].get(measure, largest)
                chosen[group][measure] = pick_one(literal(label), table.columns, column, label, placeholder="Choose")
    is_complete = into and groups and named and all(all(own.values()) for own in chosen.values())
    return {"into": into, "groups": chosen} if is_complete else None


def _protecting(keys: Draft) -> Draft:
    """Whatever else was guessed to be protected described the whole row."""
    return keys | _NO_INPUTS | {"protected": [keys["unpivot"]["into"]], "attributes": None, "intersections": None}


def _groups(table: Table) -> Draft | None:
    unpivot = _group_fields(table)
    st.caption("Next, say under “Counts and codes” which column counts the people. Matched pairs need nothing more.")
    return unpivot and _protecting(_unpivoted(table, unpivot))


def _effect(label: str) -> str | None:
    return st.radio(
        label, ["favourable", "adverse"], None, format_func=str.capitalize, horizontal=True, key=field_key(label)
    )


def _areas(table: Table) -> Draft | None:
    unpivot = _group_fields(table, ["residents"])
    price = pick_one(
        "Price or score of the area", table.columns, layouts.suggest_price(table), "area price", placeholder="Choose"
    )
    effect = _effect("For a resident, a higher one is")
    if not unpivot:
        return None
    keys = _protecting(_unpivoted(table, unpivot))
    is_counted = not any((table.numbers(name, counts=True).values % 1 > 0).any() for name in Unpivot(**unpivot).sources)
    roles: Draft = {"count": None, "weight": None} | {"count" if is_counted else "weight": "residents"}
    wording = (
        {"subject": "prices"} | workspace().draft.get("wording", {}) | ({"people": "residents"} if is_counted else {})
    )
    roles |= {"score": {"column": price}, "decision": None, "outcome": None, "cluster": SOURCE_ROW}
    return keys | roles | {"positive_is": effect, "wording": wording} if price and effect else None


def _confusion(table: Table) -> Draft | None:
    in_columns = len(layouts.cells_among(table.columns)) == len(layouts.CELLS)
    column = pick_one(
        "Column that says which of the four a row counts",
        table.columns,
        None if in_columns else layouts.column_of_cells(table),
        "cells",
        placeholder="None: each has a column of its own",
    )
    offered = distinct_values(table, column) if column else table.columns
    guess, chosen = layouts.cells_among(offered), {}
    for box, (cell, words) in zip(st.columns(4), layouts.CELLS.items(), strict=True):
        with box:
            chosen[cell] = pick_one(f"{words.capitalize()}s", offered, guess.get(cell), f"{cell} {column}")
    numeric = [name for name in table.columns if table.is_numeric(name)] if column else []
    count = (
        pick_one("Column of counts", table.columns, next(reversed(numeric), None), "cell count") if column else "people"
    )
    effect = _effect("For the person, a positive decision is")
    if len(cells := filled(**chosen)) < len(layouts.CELLS) or len(set(cells.values())) < len(cells):
        return None
    if column:
        st.dataframe(people_by_value(table, column, count), hide_index=True)
        keys = without_columns(workspace().draft, [column, str(count)]) | layouts.confusion_keys(column, cells, count)
    else:
        keys = _unpivoted(table, {"into": "result", "groups": {cell: {count: name} for cell, name in cells.items()}})
        keys |= layouts.confusion_keys("result", {cell: cell for cell in cells}, count)
    return keys | _NO_INPUTS | {"positive_is": effect} if effect else None


def _sample(table: Table) -> Draft | None:
    guess, draft = layouts.suggest_sample(table) or {}, workspace().draft
    column = pick_one("Column that says how each was chosen", table.columns, guess.get("column"), "sample column")
    if column is None:
        return None
    guessed = guess["random"] if column == guess.get("column") else []
    random = pick_many("Values for the random sample", distinct_values(table, column), guessed, f"sample {column}")
    effect = _effect("For the person, being selected is")
    st.dataframe(people_by_value(table, column, draft.get("count")), hide_index=True)
    st.caption("This gives ratios between groups and no group's own rate, since the sample's size is arbitrary.")
    keys = without_columns(draft, [column]) | {"sample": {"column": column, "random": random}, "positive_is": effect}
    return keys if random and effect else None


def _systems(table: Table) -> Draft | None:
    column = pick_one("Column that names the system", table.columns, None, "systems column", placeholder="Choose")
    if column is None:
        return None
    draft = workspace().draft
    st.dataframe(people_by_value(table, column, draft.get("count")), hide_index=True)
    st.caption("Each system is audited by itself, and the findings say how the gap changes. No figure pools them.")
    return without_columns(draft, [column]) | {"segments": {"by": [column], "same_people": True}}


_FORMS: dict[str, Callable[[Table], Draft | None]] = {
    _GROUPS: _groups,
    _CONFUSION: _confusion,
    _AREAS: _areas,
    _SAMPLE: _sample,
    _SYSTEMS: _systems,
}
