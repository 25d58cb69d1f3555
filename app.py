"""The dashboard's entry point: navigation only."""

import streamlit as st

from pages._ui.menu import navigate
from pages._ui.shell.frame import run_page
from pages._ui.shell.server import MIDDLEWARE, lifespan
from pages._ui.shell.tab import case_of_this_tab

PAGES = {
    "Set up": {"data": "Data", "attributes": "Attributes"},
    "Overview": {"compare": "Compare", "report": "Report"},
    "Gaps": {"parity": "Parity", "adverse_impact": "Adverse impact", "estimated_groups": "Estimated groups"},
    "Like with like": {"like_with_like": "Like with like"},
    "Breakdown": {"breakdown": "Breakdown"},
    "Individuals": {"individuals": "Individuals"},
    "Scores": {"protected_share": "Protected share", "thresholds": "Thresholds", "residual_scores": "Residual scores"},
    "Alternatives": {"alternatives": "Alternatives"},
    "Catalogue": {"all_measures": "All measures"},
}


def main() -> None:
    st.set_page_config(page_title="fairdash", layout="wide")
    with case_of_this_tab() as is_ready:
        page = navigate(PAGES)
        if is_ready:
            run_page(page)


# Without this, a first visit by deep link would run the script under pages/ and skip the navigation.
app = st.App(main, lifespan=lifespan, middleware=MIDDLEWARE)
