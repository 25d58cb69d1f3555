"""The people behind a figure."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from fairdash.audit import Audit
from fairdash.engine.slice_people import DECISION, HEAD_COUNT, OUTCOME, people_of
from fairdash.errors import InputError
from fairdash.export.names import file_stem
from fairdash.plan.wording import words
from fairdash.views.chart_groups import Who, parts_of
from pages._ui.download import download_table
from pages._ui.shell.session import workspace
from pages._ui.text import literal

_MOST_ROWS_SHOWN = 1000
_NO_ROWS = "A saved result holds no individual's row. Open its data file, or its case file, to see the people."


def show_people(audit: Audit, attribute: str, who: Who, key: str) -> None:
    """Any group of the attribute, starting with the people of the mark that was clicked."""
    space = workspace()
    job = next(
        (job for job in space.jobs.of_slices() if (job.within.conditions if job.within else {}) == audit.slice), None
    )
    if space.saved or not (job := job or space.jobs.whole):
        st.info(_NO_ROWS)
        return
    plain, key = words(audit.plan).column, f"{key} {who}"
    fields, groups = st.container(horizontal=True), audit.grouping(attribute).groups
    first = groups.index(who.group) if who.group in groups else 0
    group, part = fields.selectbox("Group", groups, first, key=f"{key} group"), who.part
    if parts := {f"{plain(name)}: {label}": scope for scope in parts_of(audit) for name, label in scope.items()}:
        start = list(parts.values()).index(part) if part else None
        chosen = fields.selectbox("Part", list(parts), start, key=f"{key} part", placeholder="All")
        part = parts[chosen] if chosen else {}
    try:
        people = people_of(job.context.data, attribute, group, part)
    except InputError as error:
        st.info(literal(error))
        return
    conditions = {**part, attribute: group}
    for column in (DECISION, OUTCOME):
        values = sorted(set(people[column]) - {""}) if column in people else []
        if values and (only := fields.selectbox(column, values, None, key=f"{key} {column}", placeholder="Any")):
            people, conditions[column] = people[people[column] == only], only
    scope = replace(audit.scope_of(), part=conditions)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{_head_count(people):,}** {literal(scope.words)}", width="stretch")
        name = f"people-{file_stem(' '.join(conditions.values()))}.csv"
        download_table("Download these people", people.copy, name, scope=scope, key=f"{key} download")
    st.dataframe(people.head(_MOST_ROWS_SHOWN), hide_index=True, height=250)
    shown = f"The first {_MOST_ROWS_SHOWN:,} rows are shown. " if len(people) > _MOST_ROWS_SHOWN else ""
    unnamed = "" if audit.plan.identifier else " To name them, choose an identifier on Attributes."
    st.caption(f"{shown}This is personal data.{unnamed}")


def _head_count(people: pd.DataFrame) -> int:
    return int(people[HEAD_COUNT].sum()) if HEAD_COUNT in people else len(people)
