"""Impact ratios and their tests, and New York City's Local Law 144 tables."""

import streamlit as st

from fairdash.audit import Audit
from fairdash.views.gaps.impact import IMPACT, convention, impact_blocks
from fairdash.views.gaps.local_law_144 import LOCAL_LAW_144
from pages._ui.evidence import choose_attribute, link_to_set_up, open_page, require, show_blocks, show_section
from pages._ui.set_up.local_law_144 import local_law_144_form
from pages._ui.shell.session import workspace


def _show_tables(audit: Audit) -> None:
    st.caption("The tables that New York City asks a bias audit of a hiring tool to publish, for each job.")
    if audit.plan.local_law_144 and not audit.plan.segments and not workspace().saved:
        st.page_link(
            "pages/breakdown.py",
            label="Used for several jobs? Get tables for each job on Breakdown",
            icon=":material/arrow_forward:",
        )
    if len(audit.plan.protected) < 2:
        st.info("These tables need both sex and race/ethnicity as protected attributes.")
        link_to_set_up()
    elif not workspace().saved:
        with st.expander("Categories, exclusions and statements", expanded=audit.plan.local_law_144 is None):
            local_law_144_form(audit.plan.protected)
    elif audit.plan.local_law_144 is None:
        st.info("This result was saved without these tables.")
    show_section(LOCAL_LAW_144, audit)


audit = open_page(
    "Adverse impact",
    "Does any group get the favourable result much less often than another?",
    IMPACT.metrics + LOCAL_LAW_144.metrics,
)
require(audit, "impact_ratio", "scoring_ratio", "local_law_144")
ratios, tables = st.tabs(["Impact ratios", "Local Law 144 tables"], key="adverse impact tab", on_change="rerun")
with ratios:
    show_blocks(audit, impact_blocks(audit, choose_attribute(audit)), IMPACT.key)
    st.caption(convention(audit))
if tables.open:
    with tables:
        _show_tables(audit)
