"""The opening that every page of evidence shares."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NoReturn

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from fairdash.audit import Audit
from fairdash.engine.jobs import RunsOnShow
from fairdash.findings import Finding
from fairdash.metrics.base import NEEDS_RECORDED
from fairdash.metrics.context import Context
from fairdash.metrics.recorded import recorded_only
from fairdash.plan.wording import words
from fairdash.views.applicability import takes_estimated_groups
from fairdash.views.blocks import Block, Claim, Notice
from fairdash.views.contents import SECTIONS, page_of
from fairdash.views.overview.answer import claim_of
from fairdash.views.section import Section, never_pooled, source_line, sourced, why_absent
from pages._ui.blocks import claim_markdown, show
from pages._ui.exploring.side_by_side import show_page_twice
from pages._ui.exploring.slice_bar import choose_groups, choose_slices, chosen_groups, finish_rows
from pages._ui.questions import show_questions
from pages._ui.shell.case_controls import say_where_figures_come_from
from pages._ui.shell.session import Awaited, end_page, visit, workspace
from pages._ui.text import literal

_MOST_CAUTIONS_UNFOLDED = 2
_LINKS, _FOLLOWED = "findings with links", "finding followed"


def open_page(
    title: str, introduction: str, metrics: Sequence[str] | None = None, *, whole_file: bool = False
) -> Audit:
    """Head the page and return the audit so far, or point the way and end the page if there is none.

    The measures named (by default all) are computed first, and shown as they arrive. The audit is of the open slice,
    unless the page asks for the whole file. With two slices, the page's sections are shown for both and it ends.
    """
    audit, *second = audits = open_slices(title, introduction, metrics, whole_file=whole_file)
    if second:
        show_page_twice(visit().page, audits, choose_attribute(audit))
        end_page()
    return audit


def open_slices(
    title: str, introduction: str, metrics: Sequence[str] | None = None, *, whole_file: bool = False
) -> list[Audit]:
    """As `open_page`, for a page that sets two slices side by side itself."""
    with st.container(horizontal=True, vertical_alignment="bottom", key="heading"):
        st.title(title, anchor=False, width="content")
        st.caption(introduction, width="stretch")
    space = workspace()
    if space.saved:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info("This is a saved result, opened without its data. It can be read and exported, but not changed.")
            choose_groups(space.saved)
        _show_cautions(space.saved.input.warnings)
        _name_linked_finding(space.saved)
        return [space.saved]
    if space.table is None:
        point_to_data()
    bar, notices = st.container(), st.container()
    with notices, st.spinner("Counting…"):
        is_set_up = space.job_for(whole_file=True) is not None
    if not is_set_up or (whole := space.context) is None:
        st.warning(literal(f"The set-up is not complete. {space.plan_error}"))
        link_to_set_up()
        end_page()
    with bar:
        rows = [] if whole_file else choose_slices(whole.data)
    jobs = [space.jobs.whole] if whole_file else space.jobs.of_slices()
    with notices, st.spinner("Counting…"):
        runs = [job.begin() for job in jobs if job]
    if metrics is not None:
        metrics = (*metrics, *(limit.metric for limit in whole.plan.limits))
    for run in runs:
        run.start(metrics or ())
    # Noted before the audits are read, so that a step that ends in between counts as news.
    visit().awaited = Awaited(metrics, whole_file, frozenset(RunsOnShow(runs).steps_left(metrics)))
    audits = [run.audit() for run in runs]
    if rows:
        finish_rows(rows, audits, whole.data)
    # One place for whatever there is to say, or all below it would move and be drawn afresh.
    with notices:
        if whole_file and any(space.jobs.slices):
            st.info("This page is of the whole audit, and not of the slice that you are exploring.")
        for key, fault in [fault for run in runs for fault in list(run.faults.items())]:
            if metrics is None or key in metrics:
                st.exception(fault)
        say_where_figures_come_from()
        _show_cautions(audits[0].input.warnings)
        show_questions(audits[0])
        _name_linked_finding(audits[0])
    return audits


def cite_source() -> None:
    """Once, at the foot of a page of figures. Each exported file has the same line."""
    space = workspace()
    job = space.job_for(whole_file=True) if visit().awaited else None
    if audit := space.saved or (job and job.audit()):
        st.caption(literal(source_line(audit)))


def link_to_evidence(finding: Finding, place: DeltaGenerator) -> None:
    """The address holds only a position, since addresses end up in browser histories and proxy logs."""
    if not any(section.key == finding.section for section in SECTIONS):
        return
    linked: list[Finding] = workspace().kept.setdefault(_LINKS, [])
    if finding not in linked:
        linked.append(finding)
    address = {"finding": str(linked.index(finding))}
    place.page_link(f"pages/{page_of(finding.section)}.py", label=":primary[Evidence]", query_params=address)


def _name_linked_finding(audit: Audit) -> None:
    kept, position = workspace().kept, st.query_params.pop("finding", "")
    if finding := {str(at): finding for at, finding in enumerate(kept.get(_LINKS, ()))}.get(position):
        kept[_FOLLOWED] = finding
        kept["attribute"] = finding.attribute or kept.get("attribute")
    finding = kept.get(_FOLLOWED)
    if finding and (page_of(finding.section) != visit().page or finding not in audit.findings):
        del kept[_FOLLOWED]
    elif finding:
        st.container(border=True).markdown(claim_markdown(claim_in(audit, finding)))


def claim_in(audit: Audit, finding: Finding) -> Claim:
    """A slice was picked after looking, so a gap in it cannot be called clear."""
    return replace(claim_of(finding), label="Exploring") if audit.slice else claim_of(finding)


def linked_finding() -> Finding | None:
    """The finding whose link led to this page, which should open on the figures that it quotes."""
    finding: Finding | None = workspace().kept.get(_FOLLOWED)
    return finding


def open_tab(sections: Sequence[Section]) -> Iterator[tuple[DeltaGenerator, Section]]:
    """A tab for each section, of which only the open one is drawn. At first that is a linked finding's."""
    linked = finding.section if (finding := linked_finding()) else None
    first = next((section.title for section in sections if section.key == linked), None)
    tabs = st.tabs([section.title for section in sections], default=first, key=f"{visit().page} tab", on_change="rerun")
    return ((tab, section) for tab, section in zip(tabs, sections, strict=True) if tab.open)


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
    first = kept["attribute"] if kept.get("attribute") in names else names[0]
    labels = {name: literal(words(audit.plan).column(name)) for name in names}
    chosen = st.segmented_control(
        "Protected attribute",
        names,
        default=first,
        required=True,
        format_func=labels.__getitem__,
        label_visibility="collapsed",
        key=f"attribute on {visit().page} among {names}",
    )
    if chosen != first or "attribute" not in kept:
        kept["attribute"] = chosen
    return str(chosen)


def groups_drawn(audit: Audit, name: str) -> list[str]:
    """Those that the auditor chose in the bar, or else all."""
    groups = audit.grouping(name).groups
    return [group for group in groups if group in chosen_groups().get(name, ())] or list(groups)


def link_to_set_up() -> None:
    st.page_link("pages/attributes.py", label="Change the set-up on Attributes", icon=":material/arrow_forward:")


def require(audit: Audit, *metrics: str) -> None:
    """Stop the page, saying what to add or wait for, unless at least one of the measures has figures."""
    if unpooled := never_pooled(audit, metrics):
        show([unpooled], "absent")
        end_page()
    if not set(metrics) & set(audit.computed):
        reasons = dict.fromkeys(filter(None, (why_absent(audit, key) for key in metrics)))
        show([Notice(reason) for reason in reasons], "absent")
        if set(metrics) & set(audit.skipped):
            link_to_set_up()
        end_page()


def show_blocks(audit: Audit, blocks: Sequence[Block], key: str, share: float = 1) -> None:
    """`share` is how much of the page's width they have."""
    show(sourced(audit, blocks), key, audit.input.warnings, audit=audit, share=share)


def show_section(section: Section, audit: Audit, attributes: Sequence[str] | None = None) -> None:
    show(section.blocks(audit, attributes), section.key, audit.input.warnings, audit=audit)
