"""Where and when a gap arises: segments, time, stages and outside populations."""

import streamlit as st

from fairdash.audit import Audit
from fairdash.findings.breakdown.segments import segments_by_column
from fairdash.plan.breakdown import STAGE
from fairdash.plan.wording import words
from fairdash.views.breakdown.part_figures import SHOWN_IN_PARTS
from fairdash.views.breakdown.periods import PERIODS, period_blocks
from fairdash.views.breakdown.populations import POPULATIONS, population_blocks
from fairdash.views.breakdown.segments import SEGMENTS, segment_blocks
from fairdash.views.breakdown.stages import STAGES, stage_blocks
from fairdash.views.section import Section
from pages._ui.evidence import choose_attribute, open_page, open_tab, show_blocks
from pages._ui.set_up.breakdown import population_panel, segment_fields, stage_fields
from pages._ui.set_up.form import field_key, panel
from pages._ui.shell.session import workspace
from pages._ui.text import literal

_VIEWS = {
    SEGMENTS: (segment_blocks, "Choose a column above."),
    PERIODS: (period_blocks, "Choose a date column above to see the gap by month, quarter or year."),
    STAGES: (stage_blocks, "Describe the stages above, in order, to see at which of them a gap arises."),
    POPULATIONS: (population_blocks, "Give this attribute's population above to compare the file with it."),
}


def _show_settings(audit: Audit, name: str, section: Section) -> None:
    table, plan = workspace().columns_table(), workspace().draft
    if section is POPULATIONS:
        if name in audit.plan.protected:
            with st.expander(literal(f"The population by {name}"), not population_blocks(audit, name)):
                population_panel(table, name)
        return
    title, key, fields = (
        ("The stages", "stages", stage_fields) if section is STAGES else ("The columns", "segments", segment_fields)
    )
    # It starts open where there is nothing yet, and must not close when the first entry is complete.
    starts_open = workspace().kept.setdefault(field_key(f"{key} start open"), not plan.get(key))
    with st.expander(title, starts_open), panel(key) as keys:
        keys.update(fields(table, keys))


def _offer_to_drill(audit: Audit, section: Section) -> None:
    if section is STAGES:
        columns = {STAGE: [stage.name for stage in audit.plan.stages]}
    else:
        segments = segments_by_column(audit, dated=section is PERIODS) if section is not POPULATIONS else {}
        columns = {column: [part.label for part in parts] for column, parts in segments.items()}
    jobs = workspace().jobs
    for column, labels in columns.items():
        period = audit.plan.segments.period if section is PERIODS and audit.plan.segments else None
        title = literal(f"Drill into one {period or words(audit.plan).column(column)}")
        key = f"drill {column} {jobs.revision}"
        if len(labels) > 1 and (label := st.selectbox(title, labels, None, key=key, placeholder="Choose", width=320)):
            jobs.drill_into({column: label})
            st.rerun()


def _why_empty(audit: Audit, section: Section) -> str:
    if workspace().saved:
        return "This result was saved without these figures."
    if section is POPULATIONS and audit.slice:
        return "An outside population is no benchmark for a slice. Clear the slice to compare with it."
    if section is STAGES and STAGE in audit.slice and workspace().draft.get("stages"):
        return "This slice is of one stage. See it by segment or over time, or clear the slice."
    if section in (SEGMENTS, PERIODS) and not (audit.plan.decision or audit.plan.score):
        return "A gap within segments or periods needs a decision or a score. Choose one on Attributes."
    return _VIEWS[section][1]


audit = open_page(
    "Breakdown",
    "Where and when does a gap arise?",
    (*SHOWN_IN_PARTS, *(key for section in _VIEWS for key in section.metrics)),
)
name = choose_attribute(audit)
for tab, section in open_tab(list(_VIEWS)):
    with tab:
        if not workspace().saved:
            _show_settings(audit, name, section)
            _offer_to_drill(audit, section)
        build, _ = _VIEWS[section]
        if blocks := build(audit, name):
            show_blocks(audit, blocks, section.key)
        else:
            st.info(_why_empty(audit, section))
