import streamlit as st

from fairdash.audit import Audit
from fairdash.formatting import plural
from fairdash.metrics.base import NEEDS_RECORDED
from fairdash.metrics.context import Context
from fairdash.metrics.individuals.risk import flipped_people
from fairdash.views.individuals.gap_parts import GAP_PARTS
from fairdash.views.individuals.hfm import HFM
from fairdash.views.individuals.risk import DR, RISK, STAND_IN, STAND_IN_RISK
from fairdash.views.section import TOGETHER, why_absent
from pages._ui.download import download_table
from pages._ui.evidence import link_to_set_up, live_context, open_page, open_tab, show_section
from pages._ui.panels.inputs import show_gap_parts, show_what_if
from pages._ui.panels.look_alikes import show_distances
from pages._ui.panels.system import show_system_controls
from pages._ui.text import literal

MOST_ROWS_SHOWN = 1000


def show_flipped_people(audit: Audit, context: Context) -> None:
    names = [result.attribute for result in audit.select(DR, "all_groups") if result.value]
    if not names:
        return
    with st.expander("The people whose decision changes"):
        by_label = {name or TOGETHER: name for name in names}
        name = by_label[st.selectbox("Attribute changed", list(by_label))]
        people = flipped_people(context, name)
        st.dataframe(people.head(MOST_ROWS_SHOWN), hide_index=True)
        shown = f" The first {MOST_ROWS_SHOWN:,} are shown." if len(people) > MOST_ROWS_SHOWN else ""
        st.caption(f"{plural(len(people), 'person', 'people')}, largest change in score first.{shown}")
        download_table("Download these people", lambda: people, "decisions-that-change.csv")


def show_risk(audit: Audit, context: Context | None) -> None:
    wanted = STAND_IN if audit.plan.model.stand_in and not audit.input.system else DR
    if context is None:
        if reason := why_absent(audit, wanted):
            st.info(literal(reason))
    elif not context.data.attributes:
        st.info(NEEDS_RECORDED)
    elif context.data.counts is not None:
        st.info("This needs one row for each person, and the file holds counts.")
    else:
        show_system_controls(in_use=wanted in audit.computed)
        if wanted in audit.skipped and (context.system or wanted == STAND_IN):
            if context.data.is_part:
                st.info(literal(audit.skipped[wanted]))
            else:
                st.error(literal(audit.skipped[wanted]))
                link_to_set_up()
    show_section(RISK, audit)
    show_section(STAND_IN_RISK, audit)
    if context and DR in audit.computed:
        show_flipped_people(audit, context)


def show_inputs(audit: Audit, context: Context | None) -> None:
    show_gap_parts(audit)
    if context and DR in audit.computed:
        show_what_if(context)


audit = open_page(
    "Individuals",
    "Would the same person fare differently in another group?",
    [DR, STAND_IN, *GAP_PARTS.metrics, *HFM.metrics],
)
views = {RISK: show_risk, GAP_PARTS: show_inputs, HFM: show_distances}
for tab, section in open_tab(list(views)):
    with tab:
        views[section](audit, live_context())
