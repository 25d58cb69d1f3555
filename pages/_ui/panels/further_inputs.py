"""Fields for the measures that need something beyond the data file."""

import streamlit as st

from fairdash.audit import Audit
from fairdash.data.roles.survey import INSTRUCTIONS, blank_form
from fairdash.export.csv import csv_bytes
from fairdash.metrics.catalogue.survey import APRIORI
from pages._ui.download import download
from pages._ui.set_up.form import filled, further_file, panel, type_number
from pages._ui.text import literal

_FIELDS_IN_A_ROW = 4
_MOST_FIELDS = 40


def ask_for_reach(audit: Audit, name: str) -> None:
    if name not in audit.plan.protected:
        st.caption("Choose a single attribute above to say how far its groups can move.")
        return
    if audit.plan.score is None:
        return
    st.markdown(literal(f"How far could each group move “{audit.plan.score.column}” in its own favour?"))
    st.caption("In the score's own units, by coaching or by changing what is reported. Left empty, a group cannot.")
    groups = audit.grouping(name).groups
    if len(groups) > _MOST_FIELDS:
        st.caption(f"The first {_MOST_FIELDS} groups are shown. The others can be given in the plan file.")
    with panel(f"reach {name}") as keys:
        reach = keys.get("strategic", {}).get("reach", {})
        given = dict(reach.get(name, {}))
        # A group that the plan names and the file lacks keeps its field, so that it can be emptied.
        for position, group in enumerate(dict.fromkeys([*groups[:_MOST_FIELDS], *given])):
            if position % _FIELDS_IN_A_ROW == 0:
                columns = st.columns(_FIELDS_IN_A_ROW)
            with columns[position % _FIELDS_IN_A_ROW]:
                given[group] = type_number(literal(group), given.get(group), f"reach {name} {group}", placeholder="0")
        reach = reach | {name: {group: far for group, far in given.items() if far is not None}}
        keys["strategic"] = filled(
            reach={key: far for key, far in reach.items() if far and key in audit.plan.protected}
        )


def ask_for_survey(audit: Audit) -> None:
    if not audit.plan.features:
        return
    st.markdown(f"The form asks three questions about each feature. {INSTRUCTIONS}")
    download("Download the blank form", lambda: csv_bytes(blank_form(audit.plan)), "survey.csv", "text/csv")
    with panel("survey") as keys:
        keys["survey"] = filled(file=further_file("Completed survey", keys.get("survey", {}).get("file"), "survey"))
    if audit.plan.survey and APRIORI in audit.skipped:
        st.error(literal(audit.skipped[APRIORI]))
