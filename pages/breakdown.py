"""Where and when a gap arises: segments, time, stages and outside populations."""

import streamlit as st

from fairdash.audit import Audit
from fairdash.views.breakdown.part_figures import SHOWN_IN_PARTS
from fairdash.views.breakdown.periods import PERIODS, period_blocks
from fairdash.views.breakdown.populations import POPULATIONS, population_blocks
from fairdash.views.breakdown.segments import SEGMENTS, segment_blocks
from fairdash.views.breakdown.stages import STAGES, stage_blocks
from pages._ui.evidence import choose_attribute, open_page, show_blocks
from pages._ui.set_up.breakdown import population_panel, segment_fields, stage_fields
from pages._ui.set_up.form import field_key, panel
from pages._ui.shell.session import workspace
from pages._ui.text import literal

_VIEWS = {
    SEGMENTS: (segment_blocks, "Choose a column above, such as the job or product, to see the gap within each."),
    PERIODS: (period_blocks, "Choose a date column above to see the gap by month, quarter or year."),
    STAGES: (stage_blocks, "Describe the stages above, in order, to see at which of them a gap arises."),
    POPULATIONS: (population_blocks, "Give this attribute's population above to compare the file with it."),
}


def _show_settings(audit: Audit, name: str, title: str) -> None:
    table = workspace().columns_table()
    if title == POPULATIONS.title:
        if name in audit.plan.protected:
            with st.expander(literal(f"The population by {name}"), not population_blocks(audit, name)):
                population_panel(table, name)
    elif title == STAGES.title:
        # It starts open where there are no stages, and must not close when the first one is complete.
        starts_open = workspace().kept.setdefault(field_key("stages start open"), not audit.plan.stages)
        with st.expander("The stages", starts_open), panel() as keys:
            keys.update(stage_fields(table, keys))
    else:
        with panel() as keys:
            keys.update(segment_fields(table, keys))


audit = open_page(
    "Breakdown",
    "Where and when does a gap arise: in which job or product, in which period, at which stage?",
    (*SHOWN_IN_PARTS, *(key for section in _VIEWS for key in section.metrics)),
)
name = choose_attribute(audit)
tabs = st.tabs([section.title for section in _VIEWS], key="breakdown tab", on_change="rerun")
for tab, (section, (build, hint)) in zip(tabs, _VIEWS.items(), strict=True):
    if not tab.open:
        continue
    with tab:
        if not workspace().saved:
            _show_settings(audit, name, section.title)
        if blocks := build(audit, name):
            show_blocks(audit, blocks, section.key)
        elif workspace().saved:
            st.info("This result was saved without these figures.")
        elif section in (SEGMENTS, PERIODS) and not (audit.plan.decision or audit.plan.score):
            st.info("A gap within segments or periods needs a decision or a score. Choose one on Attributes.")
        else:
            st.info(hint)
