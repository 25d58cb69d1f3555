"""Was the gap avoidable? Another model, other uses of the score, remedies, and other systems in the file."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from fairdash.audit import Audit
from fairdash.export.csv import csv_bytes
from fairdash.metrics.alternatives.remedies import REPAIR_METRICS, repaired_attribute, repaired_table
from fairdash.metrics.alternatives.search import KEY as SEARCH_KEY
from fairdash.metrics.alternatives.search import winning_model
from fairdash.metrics.registry import metric
from fairdash.views.alternatives.gains import sought
from fairdash.views.alternatives.remedies import REMEDIES_SECTION
from fairdash.views.alternatives.search import SEARCH
from fairdash.views.alternatives.systems import SYSTEMS, group_by_group
from fairdash.views.alternatives.trade_offs import TRADE_OFFS
from fairdash.views.section import Section
from pages._ui.download import download, named_for
from pages._ui.evidence import (
    choose_attribute,
    link_to_set_up,
    linked_finding,
    live_context,
    open_page,
    show_blocks,
    show_section,
)
from pages._ui.shell.session import pressed, workspace
from pages._ui.tabs import show_tabs
from pages._ui.text import literal


def say_what_is_missing(audit: Audit, section: Section) -> None:
    for reason in dict.fromkeys(audit.skipped[key] for key in section.metrics if key in audit.skipped):
        st.info(literal(reason))
    if set(section.metrics) & set(audit.skipped) and live_context():
        link_to_set_up()


def show_or_say_why_not(audit: Audit, section: Section, attribute: str) -> None:
    show_section(section, audit, [attribute])
    say_what_is_missing(audit, section)


def show_systems(audit: Audit, attribute: str) -> None:
    show_or_say_why_not(audit, SYSTEMS, attribute)
    show_blocks(audit, group_by_group(audit, attribute), "systems by group")


def train(audit: Audit, metrics: Sequence[str], **settings: object) -> None:
    workspace().request_under(metrics, repair=audit.plan.repair.model_dump(exclude_defaults=True) | settings)
    st.rerun()


def offer_to_search(audit: Audit) -> None:
    with st.form("search", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        points = st.number_input(
            "Accuracy it may give up, in points",
            0.0,
            20.0,
            round(100 * audit.plan.repair.accuracy_tolerance, 6),
            step=0.5,
            format="%g",
            key=f"accuracy tolerance {workspace().generation}",
            help="Settle this before you search. It holds for other cutoffs too.",
            width=240,
        )
        if pressed("Search for an alternative", submits_form=True, type="primary"):
            train(audit, SEARCH.metrics, accuracy_tolerance=round(points / 100, 8))


def show_search(audit: Audit, attribute: str) -> None:
    context = live_context()
    show_or_say_why_not(audit, SEARCH, attribute)
    if context and (row := sought(audit.select(SEARCH_KEY, attribute=attribute))) and row.extra["confirmed"]:
        download(
            "Download the alternative model",
            lambda: winning_model(context, attribute),
            named_for(audit.scope_of(), "alternative-model.json"),
            "application/json",
            help="An XGBoost JSON file. Its attributes hold its cutoff and its categories.",
        )
    if context and not metric(SEARCH_KEY).lacking(context):
        if SEARCH_KEY not in audit.computed:
            st.write("Try simpler models, and test the best on unseen people.")
        offer_to_search(audit)
    elif SEARCH_KEY not in (*audit.computed, *audit.skipped):
        st.info("No search was made for this result.")


def offer_to_train(audit: Audit, attribute: str) -> None:
    settings, generation = audit.plan.repair, workspace().generation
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
            train(audit, REPAIR_METRICS, attribute=attribute, threshold=threshold, folds=folds)


def show_remedies(audit: Audit, attribute: str) -> None:
    context, trained_for = live_context(), repaired_attribute(audit.plan)
    if "accuracy" not in audit.computed:
        st.write("Train models with and without FairSHAP and three other remedies.")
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
            named_for(audit.scope_of(), "repaired.csv"),
            "text/csv",
            help="The file's own rows and columns, with only features edited. It holds individuals' data.",
        )


audit = open_page(
    "Alternatives",
    "Was a smaller gap within reach, and at what cost?",
    (SEARCH_KEY, *REPAIR_METRICS, *TRADE_OFFS.metrics, *SYSTEMS.metrics),
)
attribute = choose_attribute(audit, intersections=False)
tabs = {
    "Another model": partial(show_search, audit, attribute),
    "The audited score": partial(show_or_say_why_not, audit, TRADE_OFFS, attribute),
    "Remedies": partial(show_remedies, audit, attribute),
    "Several systems": partial(show_systems, audit, attribute),
}
linked = finding.section if (finding := linked_finding()) else ""
show_tabs(tabs, "alternatives tab", {TRADE_OFFS.key: "The audited score", SYSTEMS.key: "Several systems"}.get(linked))
