"""The opening that every page of evidence shares."""

from collections.abc import Sequence
from typing import NoReturn

import streamlit as st

from fairdash.audit import Audit
from fairdash.metrics.base import NEEDS_RECORDED
from fairdash.metrics.context import Context
from fairdash.metrics.recorded import recorded_only
from fairdash.plan.wording import words
from fairdash.views.applicability import takes_estimated_groups
from fairdash.views.blocks import Block
from fairdash.views.section import Section, absences, sourced
from pages._ui.blocks import show
from pages._ui.questions import show_questions
from pages._ui.shell.news import offer_cluster
from pages._ui.shell.session import Awaited, end_page, visit, workspace
from pages._ui.text import literal

_MOST_CAUTIONS_UNFOLDED = 2


def open_page(
    title: str, introduction: str, metrics: Sequence[str] | None = None, *, whole_file: bool = False
) -> Audit:
    """Head the page and return the audit so far, or point the way and end the page if there is none.

    The measures named (by default all) are computed first, and shown as they arrive. The audit is of the open
    segment, if there is one, unless the page asks for the whole file.
    """
    st.title(title)
    st.caption(introduction)
    space = workspace()
    if space.saved:
        st.info("This is a saved result, opened without its data. It can be read and exported, but not changed.")
        _show_cautions(space.saved.input.warnings)
        return space.saved
    if space.table is None:
        point_to_data()
    with st.spinner("Counting…"):
        job = space.job_for(whole_file=whole_file)
    if job is None or space.context is None:
        st.warning(literal(f"The set-up is not complete. {space.plan_error}"))
        link_to_set_up()
        end_page()
    if metrics is not None:
        metrics = (*metrics, *(limit.metric for limit in space.context.plan.limits))
    job.start(metrics or ())
    # Noted before the audit is read, so that a step that ends in between counts as news.
    visit().awaited = Awaited(metrics, whole_file, frozenset(job.steps_left(metrics)))
    audit = job.run.audit()
    # One place for whatever there is to say, or all below it would move and be drawn afresh.
    with st.container():
        for key, fault in list(job.faults.items()):
            if metrics is None or key in metrics:
                st.exception(fault)
        _show_cautions(audit.input.warnings)
        offer_cluster()
        show_questions(audit)
    return audit


def _show_cautions(cautions: Sequence[str]) -> None:
    if not cautions:
        return
    listed = "\n".join(f"{'- ' * (len(cautions) > 1)}{literal(caution)}" for caution in cautions)
    if len(cautions) <= _MOST_CAUTIONS_UNFOLDED:
        st.warning(listed)
    else:
        st.expander(f"{len(cautions)} cautions about the data", icon=":material/warning:").markdown(listed)


def point_to_data() -> NoReturn:
    st.info("There is nothing to audit yet. Upload a file or open a sample first.")
    st.page_link("pages/data.py", label="Go to Data", icon=":material/arrow_forward:")
    end_page()


def _shows_whole_file() -> bool:
    awaited = visit().awaited
    return awaited is not None and awaited.whole_file


def live_context() -> Context | None:
    """The rows behind the page's audit, for downloads and look-ups; None while a saved result is open."""
    space = workspace()
    context = None if space.saved else space.context_for(whole_file=_shows_whole_file())
    # A person's likeliest group is not their group, and must not reach a download.
    return recorded_only(context) if context else None


def offer_to_compute(label: str, metrics: Sequence[str], audit: Audit) -> None:
    """A button for measures that are computed only on request, shown until they have been asked for."""
    unasked = [key for key in metrics if key not in (*audit.computed, *audit.unfinished, *audit.skipped)]
    if unasked and not workspace().saved:
        st.button(label, on_click=workspace().request, args=(metrics,), kwargs={"whole_file": _shows_whole_file()})


def choose_attribute(audit: Audit, *, intersections: bool = True) -> str:
    """Pick one attribute, and end the page if it can say nothing of it. The choice follows from page to page."""
    name = _pick_attribute(audit, intersections)
    if audit.plan.is_estimated(name) and not takes_estimated_groups(visit().page):
        st.info(NEEDS_RECORDED)
        end_page()
    return name


def _pick_attribute(audit: Audit, intersections: bool) -> str:
    names = [grouping.name for grouping in audit.input.groupings if intersections or not grouping.parts]
    if len(names) == 1:
        return names[0]
    kept = workspace().kept
    by_position = {str(index): grouping.name for index, grouping in enumerate(audit.input.groupings)}
    if linked := by_position.get(st.query_params.pop("attribute", "")):
        kept["attribute"] = linked
    first = kept["attribute"] if kept.get("attribute") in names else names[0]
    labels = {name: literal(words(audit.plan).column(name)) for name in names}
    chosen = st.segmented_control(
        "Protected attribute",
        names,
        default=first,
        required=True,
        format_func=labels.__getitem__,
        key=f"attribute on {visit().page} among {names}",
    )
    if chosen != first:
        kept["attribute"] = chosen
    return str(chosen)


def link_to_set_up() -> None:
    st.page_link("pages/attributes.py", label="Change the set-up on Attributes", icon=":material/arrow_forward:")


def require(audit: Audit, *metrics: str) -> None:
    """Stop the page, saying what to add or wait for, unless at least one of the measures has figures."""
    if not set(metrics) & set(audit.computed):
        show(absences(audit, metrics), "absent")
        if set(metrics) & set(audit.skipped):
            link_to_set_up()
        end_page()


def show_blocks(audit: Audit, blocks: Sequence[Block], key: str) -> None:
    show(sourced(audit, blocks), key, audit.input.warnings)


def show_section(section: Section, audit: Audit, attributes: Sequence[str] | None = None) -> None:
    show(section.blocks(audit, attributes), section.key, audit.input.warnings)
