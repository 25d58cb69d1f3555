"""Count tables, and what a column's codes and empty cells mean."""

import streamlit as st

from fairdash.data.preparing.trying import rates_in_count_table, seeming_non_answers
from fairdash.data.suggesting.choices import distinct_values
from fairdash.data.table import Table
from fairdash.errors import InputError
from pages._ui.preparing.steps import list_step, take_step
from pages._ui.set_up.form import field_key, keeping, name_values, panel, pick_one, pick_values
from pages._ui.shell.session import pressed, workspace
from pages._ui.text import literal

COUNTS = {"total": "Number of people", "positive": "Number who got the decision"}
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
    if counts := workspace().draft.get("decision", {}).get("counts"):
        words = (
            f"Each row stands for the people in “{counts['total']}”, of whom “{counts['positive']}” got the decision."
        )
        list_step(words, "counts", decision=None)
        return
    st.markdown("**A table with one row for each group**, such as applicants and selected")
    chosen = {}
    for box, (part, label) in zip(st.columns(2), COUNTS.items(), strict=True):
        with box:
            chosen[part] = pick_one(label, table.columns, None, f"counts {part}", placeholder="Choose a column")
    total, positive = chosen["total"], chosen["positive"]
    if not total or not positive:
        return
    try:
        st.dataframe(rates_in_count_table(table, positive, total))
    except InputError as error:
        st.error(literal(error))
        return
    if pressed("Use these counts", type="primary"):
        # Such a table has no person's score, outcome or features.
        cleared = dict.fromkeys(("count", "score", "outcome", "features", "categorical"))
        take_step("The counts are not used.", decision={"counts": {"positive": positive, "total": total}}, **cleared)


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
