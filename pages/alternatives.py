"""Was the gap avoidable? Other uses of the score, other systems in the file, and remedies on models of our own."""

import streamlit as st

from fairdash.audit import Audit
from fairdash.export.csv import csv_bytes
from fairdash.metrics.alternatives.remedies import REPAIR_METRICS, repaired_attribute, repaired_table
from fairdash.metrics.registry import metric
from fairdash.views.alternatives.remedies import REMEDIES_SECTION
from fairdash.views.alternatives.systems import SYSTEMS, group_by_group
from fairdash.views.alternatives.trade_offs import TRADE_OFFS
from fairdash.views.section import Section
from pages._ui.download import download
from pages._ui.evidence import choose_attribute, link_to_set_up, live_context, open_page, show_blocks, show_section
from pages._ui.shell.session import pressed, workspace
from pages._ui.text import literal


def say_what_is_missing(audit: Audit, section: Section) -> None:
    for reason in dict.fromkeys(audit.skipped[key] for key in section.metrics if key in audit.skipped):
        st.info(literal(reason))
    if set(section.metrics) & set(audit.skipped) and live_context():
        link_to_set_up()


def offer_to_train(audit: Audit, attribute: str) -> None:
    space = workspace()
    settings, generation = audit.plan.repair, space.generation
    with st.form("repair", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        threshold = st.number_input(
            "FairSHAP threshold",
            0.0,
            1.0,
            settings.threshold,
            step=0.01,
            format="%.3f",
            key=f"repair threshold {generation}",
            help="A cell is edited when it adds more than this to a person's score shift. Lower means more edits.",
            width=200,
        )
        folds = st.number_input(
            "Folds",
            2,
            20,
            settings.folds,
            key=f"repair folds {generation}",
            help="The file is cut into this many parts. Each is used in turn to test models trained on the others.",
            width=200,
        )
        if pressed("Train and compare", submits_form=True, type="primary"):
            space.change_plan(repair={"attribute": attribute, "threshold": threshold, "folds": folds})
            space.request(REPAIR_METRICS)
            st.rerun()


def show_remedies(audit: Audit, attribute: str) -> None:
    context, trained_for = live_context(), repaired_attribute(audit.plan)
    st.write(
        "Models are trained on this file with and without four remedies, then tested on people they never saw. "
        "One remedy is FairSHAP, which edits the few values in the training data that most drive unequal treatment."
    )
    if context and not metric("accuracy").lacking(context):
        offer_to_train(audit, attribute)
    elif not set(REPAIR_METRICS) & {*audit.computed, *audit.skipped}:
        st.info("No models were trained for this result.")
    if attribute != trained_for and "accuracy" in audit.computed:
        st.info(literal(f"The models trained so far are for {trained_for}. An audit holds one attribute's remedies."))
        return
    say_what_is_missing(audit, REMEDIES_SECTION)
    show_section(REMEDIES_SECTION, audit, [attribute])
    if context and "fairshap_edits" in audit.computed:
        download(
            "Download the repaired training data",
            lambda: csv_bytes(repaired_table(context)),
            "repaired.csv",
            "text/csv",
        )
        st.caption("The file's own rows and columns. Only features are edited; it holds individuals' data.")


audit = open_page(
    "Alternatives",
    "Was a smaller gap within reach, and what would it have cost in accuracy?",
    (*REPAIR_METRICS, *TRADE_OFFS.metrics, *SYSTEMS.metrics),
)
attribute = choose_attribute(audit, intersections=False)
remedies, same_score, systems = st.tabs(["Remedies", "The audited score", "Several systems"])
with remedies:
    show_remedies(audit, attribute)
for tab, section in ((same_score, TRADE_OFFS), (systems, SYSTEMS)):
    with tab:
        show_section(section, audit, [attribute])
        say_what_is_missing(audit, section)
with systems:
    show_blocks(audit, group_by_group(audit, attribute), "systems by group")
