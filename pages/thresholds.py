"""Group rates and gaps at every cutoff."""

import streamlit as st

from fairdash.views.gaps import estimated
from fairdash.views.scores.thresholds import (
    DISTANCES,
    THRESHOLDS,
    cutoffs_to_try,
    distance_blocks,
    starting_cutoff,
    summary_blocks,
    sweep_blocks,
    tail_blocks,
    with_cutoff,
)
from pages._ui.evidence import choose_attribute, live_context, open_page, require, show_blocks
from pages._ui.shell.session import end_page, workspace

FOR_ESTIMATED_GROUPS = ("estimated_score_gap",)

audit = open_page(
    "Thresholds",
    "Would the gap between groups be different at another cutoff?",
    (*THRESHOLDS.metrics, *FOR_ESTIMATED_GROUPS),
)
require(audit, *DISTANCES, *FOR_ESTIMATED_GROUPS)
name = choose_attribute(audit)
if audit.plan.is_estimated(name):
    show_blocks(audit, estimated.sweep_blocks(audit, name), "estimated")
    end_page()
show_blocks(audit, summary_blocks(audit, name), "summary")
# A cutoff suits every attribute, but only the score that it was tried on.
TRIED = f"cutoff tried on {audit.plan.score and audit.plan.score.column}"


def try_cutoffs() -> None:
    kept, context = workspace().kept, live_context()
    if (start := starting_cutoff(audit, name)) is None:
        return
    wanted = kept.get(TRIED, start)
    shown = with_cutoff(audit, context, name, wanted) if context else audit
    cutoffs = cutoffs_to_try(shown, name)
    tried = min(cutoffs, key=lambda cutoff: abs(cutoff - wanted))
    slider, box = st.columns([4, 1], gap="large")
    # Each key names the cutoff shown, so that a change to either control resets the other.
    slid = tried
    if len(cutoffs) > 1:
        slid = slider.select_slider(
            "Try another cutoff",
            cutoffs,
            tried,
            key=f"cutoff slid from {tried} for {name}",
            format_func="{:.15g}".format,
            help="This changes nothing in the audit or the report. The audited cutoff is set on Attributes.",
        )
    typed = box.number_input(
        "Or type one", value=float(wanted), step=1.0, format="%g", key=f"cutoff typed from {wanted}"
    )
    if typed != wanted or slid != tried:
        kept[TRIED] = typed if typed != wanted else slid
        st.rerun()
    if tried != wanted:
        st.caption(f"A saved result holds only some cutoffs. The nearest is {tried:.15g}.")
    show_blocks(shown, sweep_blocks(shown, name, tried), "sweep")


try_cutoffs()
show_blocks(audit, [*distance_blocks(audit, name), *tail_blocks(audit, name)], "distances")
