"""The fields of New York City's bias audit."""

from collections.abc import Sequence

import streamlit as st

from fairdash.errors import InputError
from fairdash.views.gaps.local_law_144 import suggest_categories
from pages._ui.set_up.breakdown import pick_date
from pages._ui.set_up.form import field_key, filled
from pages._ui.shell.session import pressed, workspace
from pages._ui.text import literal

_TEST_DATA = {False: "Historical data", True: "Test data"}


def local_law_144_form(names: Sequence[str]) -> None:
    law = workspace().draft.get("local_law_144", {})
    sex, race = (law["sex"], law["race"]) if law else suggest_categories(names)

    def text(label: str, key: str) -> str:
        return st.text_input(label, law.get(key, ""), key=field_key(f"law {key}"))

    with st.form(field_key("local law 144"), border=False):
        left, right = st.columns(2)
        chosen: dict[str, object] = {
            "sex": left.selectbox("Which attribute is sex?", names, names.index(sex)),
            "race": right.selectbox("Which is race/ethnicity?", names, names.index(race)),
            "exclude_under_2_percent": st.checkbox(
                "Exclude categories under 2% of the data from the ratios", law.get("exclude_under_2_percent", False)
            ),
            "reason": text("Your reason for excluding them, to be published", "reason"),
        }
        left, right = st.columns(2)
        with left:
            chosen["audit_date"] = pick_date("Date of this audit", law.get("audit_date"), "law audit_date")
        with right:
            chosen["first_used"] = pick_date("Date on which the tool was first used", law.get("first_used"), "law used")
        chosen["data_source"] = text("Source of the data", "data_source")
        chosen["data_explanation"] = text("Explanation of the data: whom it covers, and when", "data_explanation")
        chosen["test_data"] = st.radio(
            "The audit used",
            list(_TEST_DATA),
            int(law["test_data"]) if "test_data" in law else None,
            format_func=_TEST_DATA.__getitem__,
            horizontal=True,
        )
        label = "With test data: why historical data was not used, and how the test data was obtained"
        chosen["test_data_reason"] = text(label, "test_data_reason")
        submitted = pressed("Update the tables" if law else "Make the tables", submits_form=True, type="primary")
    if submitted:
        try:
            workspace().change_plan(local_law_144=filled(**chosen))
        except InputError as error:
            st.error(literal(error))
        else:
            st.rerun()
