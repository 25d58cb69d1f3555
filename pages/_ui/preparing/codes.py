"""Count tables, and what a column's codes and empty cells mean."""

import streamlit as st

from fairdash.data.preparing.trying import rates_in_count_table, seeming_non_answers
from fairdash.data.roles.counts import MOST_PEOPLE
from fairdash.data.suggesting.choices import distinct_values
from fairdash.data.suggesting.layouts import marks_in
from fairdash.data.table import Table
from fairdash.errors import InputError
from fairdash.plan.tables import CountColumns
from pages._ui.preparing.steps import list_step, take_step
from pages._ui.set_up.form import (
    Draft,
    field_key,
    filled,
    keeping,
    name_values,
    panel,
    pick_many,
    pick_one,
    pick_values,
)
from pages._ui.shell.session import pressed, workspace
from pages._ui.text import literal

_SAME_TOTAL = "The same number in every row"
_BLANKS = {None: "Not known", "negative": "No", "positive": "Yes"}


def show_counts_and_codes(table: Table) -> None:
    _show_count_table(table)
    with panel("codes") as keys:
        for role in ("decision", "outcome"):
            if (column := keys.get(role, {}).get("column")) in table.columns and not keys[role].get("kind"):
                st.markdown(f"**{literal(f'Names for the codes in {column}')}**, the {role}")
                names = name_values(distinct_values(table, column), keys[role].get("names", {}), f"{role} {column}")
                keys[role] = keeping(keys[role], names=names)


def _show_count_table(table: Table) -> None:
    draft = workspace().draft
    if counts := draft.get("decision", {}).get("counts"):
        read = CountColumns(**counts)
        list_step(
            f"Each row stands for {read.total_words}, of whom “{read.column}” got the decision.",
            "counts",
            decision=None,
        )
        return
    st.markdown("**A table with one row for each group**, such as applicants and selected")
    if not (counts := count_fields(table, {}, "counts")):
        return
    try:
        st.dataframe(rates_in_count_table(table, read := CountColumns(**counts)))
    except InputError as error:
        st.error(literal(error))
        return
    marks = {name: marks_in(table, name) for name, _ in read.columns_used()}
    offered = list(dict.fromkeys(mark for own in marks.values() for mark in own))
    about = "Rates are then given with bounds, and a gap is reported only if it holds whatever these stand for."
    hidden = pick_many("Marks that hide a count", offered, offered, f"marks {offered}", help=about) if offered else []
    if pressed("Use these counts", type="primary"):
        missing = filled(**{name: [mark for mark in own if mark in hidden] for name, own in marks.items()})
        # Such a table has no person's score, outcome or features.
        cleared = dict.fromkeys(("count", "score", "outcome", "features", "categorical"))
        keys = {"decision": {"counts": counts}, "missing": draft.get("missing", {}) | missing}
        take_step("The counts are not used.", **keys, **cleared)


def count_fields(table: Table, current: Draft, key: str) -> Draft | None:
    """None until they are filled in."""
    left, right = st.columns(2)
    with left:
        total: str | int | None = current.get("total")
        is_fixed = isinstance(total, int)
        shown = _SAME_TOTAL if is_fixed else current.get("total")
        total = pick_one(
            "Number of people", [*table.columns, _SAME_TOTAL], shown, f"{key} total", placeholder="Choose a column"
        )
        if total == _SAME_TOTAL:
            number = current["total"] if is_fixed else None
            total = st.number_input("People in every row", 1, MOST_PEOPLE, number, key=field_key(f"{key} fixed"))
    with right:
        was_rate = "rate" in current and "positive" not in current
        shown = current.get("positive") or current.get("rate")
        column = pick_one(
            "Number who got the decision", table.columns, shown, f"{key} positive", placeholder="Choose a column"
        )
        is_rate = st.checkbox("That column is a rate, not a number of people", was_rate, key=field_key(f"{key} rate"))
    if not total or not column:
        return None
    checked = {} if was_rate else filled(rate=current.get("rate"))
    return {"rate": column, "total": total} if is_rate else checked | {"positive": column, "total": total}


def blank_field(table: Table, role: str, column: str, current: str | None) -> str | None:
    """What an empty cell of a decision or outcome means. It is asked only where there is one."""
    has_blanks = column in table.columns and table.distinct_texts(column)[1].index("").as_py() >= 0
    if not has_blanks and not current:
        return None
    return st.radio(
        f"An empty {role} means",
        list(_BLANKS),
        list(_BLANKS).index(current),
        format_func=_BLANKS.__getitem__,
        horizontal=True,
        key=field_key(f"blank {role} {column}"),
        help="Choose No where only those who got it have a mark or a date. People whose result is not known are "
        "counted, and left out of the figures that need it.",
    )


def real_groups_field(table: Table, name: str, current: list[str], unknown: list[str]) -> list[str]:
    offered = [value for value in seeming_non_answers(table, name) if value not in unknown]
    if not offered and not current:
        return []
    return pick_values(
        "Real groups, though they look like no answer",
        offered,
        current,
        f"answers {name}",
        help="Unless you choose it here, such a group is never the benchmark or the leading finding.",
    )
