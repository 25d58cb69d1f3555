"""How much of the score the protected attributes and their proxies explain."""

import streamlit as st

from fairdash.views.scores.protected_share import PROTECTED_SHARE, overview_blocks, proxy_blocks, without_proxies
from pages._ui.evidence import choose_attribute, link_to_set_up, open_page, require, show_blocks

audit = open_page(
    "Protected share",
    "How much of the score comes from a protected attribute, directly or through proxies?",
    PROTECTED_SHARE.metrics,
)
require(audit, *PROTECTED_SHARE.metrics)
show_blocks(audit, overview_blocks(audit, audit.plan.protected), "overview")

if audit.plan.features:
    st.subheader("Which features act as proxies?")
    name = choose_attribute(audit, intersections=False)
    show_blocks(audit, proxy_blocks(audit, name) or [without_proxies(audit, name)], "proxies")
else:
    link_to_set_up()
