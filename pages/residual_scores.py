"""The score before and after a protected attribute's share is taken out."""

from functools import partial

import streamlit as st

from fairdash.metrics.scores.dial import TARGETS
from fairdash.metrics.scores.residuals import residual_table
from fairdash.views.blocks import Aside, Paragraph
from fairdash.views.scores.dial import SHAPES, Dial
from fairdash.views.scores.residuals import (
    RESIDUALS,
    WHAT_IF,
    cautions,
    residual_blocks,
    residual_tables,
    what_gets_worse,
)
from fairdash.views.section import absences
from pages._ui.download import download_table
from pages._ui.evidence import choose_attribute, groups_drawn, live_context, open_page, require, show_blocks
from pages._ui.explorer import position_of, show_explorer

DIAL = "residual dial"

audit = open_page(
    "Residual scores", "What if the attribute's part of the score were taken out?", (*RESIDUALS.metrics, "ks", "tv")
)
require(audit, "recoverability")
name = choose_attribute(audit, intersections=False)
what_if = Paragraph(WHAT_IF, quiet=True)

if dial := Dial.of(audit, name, groups_drawn(audit, name)):
    left_at = position_of(DIAL)
    explorer = dial.explorer(left_at.value, left_at.choices)
    # One place however many there are, or the dial would move and lose the keyboard as figures arrive.
    with st.container():
        show_blocks(audit, cautions(audit, name), "cautions")
    show_explorer(explorer, DIAL)
    target, shape = explorer.choices
    charts = dial.charts(TARGETS[target], int(explorer.start), SHAPES[shape])
    tables = [*residual_tables(audit, name), *absences(audit, RESIDUALS.metrics)]
    folded = [Aside("These charts, to export", charts), Aside("Figures at 100%, with intervals", tables)]
    show_blocks(audit, [*what_gets_worse(audit, name), what_if, *folded], "residuals")
    if context := live_context():
        download_table(
            "Download every row's residual scores",
            partial(residual_table, context),
            "residual-scores.csv",
            help="Each person's adjusted scores, and the decision that each residual gives. It holds personal data.",
        )
else:
    show_blocks(audit, [*residual_blocks(audit, name), what_if, *absences(audit, RESIDUALS.metrics)], "residuals")
