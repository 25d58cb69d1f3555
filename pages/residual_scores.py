"""The score before and after a protected attribute's share is taken out."""

import streamlit as st

from fairdash.export.csv import csv_bytes
from fairdash.metrics.scores.residuals import residual_table
from fairdash.views.scores.residuals import RESIDUALS, has_residuals, preface, residual_blocks
from fairdash.views.section import absences
from pages._ui.download import download
from pages._ui.evidence import choose_attribute, live_context, open_page, require, show_blocks

audit = open_page(
    "Residual scores",
    "What would change if the part of the score that a protected attribute explains were taken out?",
    (*RESIDUALS.metrics, "ks", "tv"),
)
require(audit, "recoverability")
show_blocks(audit, preface(audit), "preface")
name = choose_attribute(audit, intersections=False)
blocks = [*residual_blocks(audit, name, cumulative=True), *absences(audit, RESIDUALS.metrics)]
show_blocks(audit, blocks, "residuals")

if (context := live_context()) and has_residuals(audit):
    rows = context
    download(
        "Download every row's residual scores",
        lambda: csv_bytes(residual_table(rows)),
        "residual-scores.csv",
        "text/csv",
    )
    st.caption(
        "One line for each audited row, with its number in your file, its residual for each attribute and for all "
        "together, and the decision that each would give. It holds personal data."
    )
