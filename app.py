"""The dashboard's entry point: navigation only."""

import streamlit as st

from pages._ui.shell.frame import run_page
from pages._ui.shell.server import MIDDLEWARE, lifespan
from pages._ui.shell.tab import case_of_this_tab

PAGES = {
    "Set up": {"data": "Data", "attributes": "Attributes"},
    "Evidence": {
        "compare": "Compare",
        "parity": "Parity",
        "adverse_impact": "Adverse impact",
        "like_with_like": "Like with like",
        "breakdown": "Breakdown",
        "estimated_groups": "Estimated groups",
        "individuals": "Individuals",
        "protected_share": "Protected share",
        "thresholds": "Thresholds",
        "all_measures": "All measures",
    },
    "What if": {"residual_scores": "Residual scores", "alternatives": "Alternatives"},
    "Case file": {"report": "Report"},
}


def main() -> None:
    st.set_page_config(page_title="fairdash", layout="wide")
    with case_of_this_tab() as is_ready:
        menu = {
            heading: [st.Page(f"pages/{script}.py", title=title) for script, title in pages.items()]
            for heading, pages in PAGES.items()
        }
        page = st.navigation(menu, expanded=True)
        if is_ready:
            run_page(page)


# Without this, a first visit by deep link would run the script under pages/ and skip the navigation.
app = st.App(main, lifespan=lifespan, middleware=MIDDLEWARE)
