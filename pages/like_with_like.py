"""Gaps among people who are alike: after controls, within strata and at the same score; and hidden subgroups."""

import streamlit as st

from fairdash.audit import Audit
from fairdash.data.roles.amounts import outcome_roles, score_is_the_result
from fairdash.views.gaps.amounts import AMOUNTS, AMOUNTS_IN_STRATA, amount_blocks, strata_amount_blocks
from fairdash.views.gaps.subgroups import SUBGROUPS
from fairdash.views.like_with_like import controls, outcomes, strata
from fairdash.views.section import Section, absences
from pages._ui.evidence import (
    choose_attribute,
    link_to_set_up,
    linked_finding,
    live_context,
    open_page,
    show_blocks,
    show_section,
)
from pages._ui.panels.like_with_like import show_file_review, show_settings
from pages._ui.set_up.form import field_key
from pages._ui.shell.session import workspace

SECTIONS = (AMOUNTS, controls.CONTROLS, strata.STRATA, AMOUNTS_IN_STRATA, outcomes.OUTCOMES, SUBGROUPS)


def _has_figures(audit: Audit, section: Section) -> bool:
    return bool(set(section.metrics) & set(audit.computed))


def _say_why_absent(audit: Audit, section: Section) -> None:
    show_blocks(audit, absences(audit, section.metrics[:1]), f"no {section.key}")


def _show_amounts(audit: Audit, attribute: str) -> None:
    if _has_figures(audit, AMOUNTS):
        st.subheader(AMOUNTS.title)
        show_blocks(audit, amount_blocks(audit, attribute), AMOUNTS.key)


def _show_controls(audit: Audit, attribute: str) -> None:
    st.subheader(controls.CONTROLS.title)
    if _has_figures(audit, controls.CONTROLS):
        show_blocks(audit, controls.control_blocks(audit, attribute), controls.CONTROLS.key)
        st.caption(controls.CAVEAT)
    elif audit.plan.controls or workspace().saved:
        _say_why_absent(audit, controls.CONTROLS)
    else:
        st.caption("Choose controls above, such as income or experience.")


def _show_strata(audit: Audit, attribute: str) -> None:
    st.subheader("Within strata")
    if _has_figures(audit, strata.STRATA) or _has_figures(audit, AMOUNTS_IN_STRATA):
        decisions = (
            strata.strata_blocks(audit, attribute, with_counts=True) if _has_figures(audit, strata.STRATA) else []
        )
        show_blocks(audit, [*decisions, *strata_amount_blocks(audit, attribute)], strata.STRATA.key)
        st.caption(strata.CAVEAT)
    elif audit.plan.strata:
        _say_why_absent(audit, strata.STRATA)
    else:
        st.caption("To compare within each job, site or purpose, set “Compare like with like within”.")
        link_to_set_up()


def _show_outcomes(audit: Audit, attribute: str) -> None:
    if _has_figures(audit, outcomes.OUTCOMES):
        st.subheader(outcomes.OUTCOMES.title)
        show_blocks(audit, outcomes.outcome_blocks(audit, attribute), outcomes.OUTCOMES.key)
        st.caption(outcomes.CAVEAT)


def _show_subgroups(audit: Audit, attribute: str) -> None:
    st.subheader(SUBGROUPS.title)
    if _has_figures(audit, SUBGROUPS):
        show_section(SUBGROUPS, audit)
    else:
        _say_why_absent(audit, SUBGROUPS)


def _show_file_review(audit: Audit, attribute: str) -> None:
    if audit.plan.controls and (context := live_context()):
        st.subheader("File review")
        show_file_review(context.data, attribute)


audit = open_page(
    "Like with like",
    "Does a gap remain among people in the same situation?",
    [metric for section in SECTIONS for metric in section.metrics],
)
if not workspace().saved:
    # It starts open where nothing is held equal yet, and must not close at the first choice.
    is_unset = not (audit.plan.controls or audit.plan.strata)
    with st.expander("What to hold equal", workspace().kept.setdefault(field_key("controls start open"), is_unset)):
        show_settings()
attribute = choose_attribute(audit)
plan = audit.plan
linked = finding.section if (finding := linked_finding()) else None
# A linked finding's figures come first, then what the plan asks about, and invitations to set up more come last.
precedence = {
    _show_outcomes: (linked == outcomes.OUTCOMES.key, any(role.kind == "numeric" for role in outcome_roles(plan))),
    _show_controls: (linked == controls.CONTROLS.key, bool(plan.controls)),
    _show_strata: (linked in (strata.STRATA.key, AMOUNTS_IN_STRATA.key), bool(plan.strata)),
    _show_amounts: (linked == AMOUNTS.key, score_is_the_result(plan)),
    _show_file_review: (False, False),
    _show_subgroups: (linked == SUBGROUPS.key, False),
}
for show in sorted(precedence, key=precedence.__getitem__, reverse=True):
    show(audit, attribute)
