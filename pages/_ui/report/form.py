"""Choosing what goes into the report."""

import datetime

import streamlit as st

from fairdash.audit import Audit
from fairdash.export.documents.appendices import measures_absent
from fairdash.export.extract import FRONT
from fairdash.plan.report import ReportSettings
from fairdash.views.blocks import Aside
from fairdash.views.contents import SECTIONS, reported_sections
from pages._ui.blocks import show
from pages._ui.evidence import live_context, offer_to_compute
from pages._ui.set_up.form import Draft, edited, field_key
from pages._ui.shell.session import workspace
from pages._ui.text import literal

_FILLED = "report sections with content"
_PAPERS = {"a4": "A4", "letter": "Letter"}


def show_report_form(audit: Audit) -> Audit:
    """Returns the audit with the settings that are on the screen. Each part keeps its place as figures arrive."""

    def draw() -> Draft:
        settings: Draft = {}
        for fields in (_title_page_fields, _content_fields, _note_fields, _privacy_fields):
            with st.container():
                settings |= fields(audit)
        return settings

    before = audit.plan.report.model_dump(mode="json")
    settings = edited("report form", before, lambda: before | draw())
    return workspace().change_report(audit, **ReportSettings(**settings).model_dump())


def _key(name: str) -> str:
    return field_key(f"report {name}")


def _title_page_fields(audit: Audit) -> Draft:
    report, today = audit.plan.report, f"Today, {datetime.date.today()}"
    st.subheader("Title page", anchor=False)
    title = st.text_input("Title", report.title, key=_key("title"))
    left, right = st.columns(2)
    return {
        "title": title,
        "system": left.text_input("System audited", report.system, key=_key("system")),
        "auditor": right.text_input("Auditor", report.auditor, key=_key("auditor")),
        "date": left.text_input("Date", report.date, placeholder=today, key=_key("date")),
        "paper": right.radio(
            "Paper",
            list(_PAPERS),
            list(_PAPERS).index(report.paper),
            format_func=_PAPERS.__getitem__,
            horizontal=True,
            key=_key("paper"),
        ),
    }


def _unless_usual(chosen: list[str], usual: list[str]) -> list[str] | None:
    """The usual choice is stored as no choice, so that whatever is added later is included too."""
    return None if set(chosen) == set(usual) else chosen


def _sections_with_content(audit: Audit) -> set[str]:
    """Finding out builds every section, so it is done once for each set of figures."""
    kept, names = workspace().kept, [grouping.name for grouping in audit.input.groupings]
    if kept.get(_FILLED, (None,))[0] is not audit.results:
        computed = (section for section in SECTIONS if set(section.metrics) & set(audit.computed))
        kept[_FILLED] = audit.results, {section.key for section in computed if section.build(audit, names)}
    filled: set[str] = kept[_FILLED][1]
    return filled


def _content_fields(audit: Audit) -> Draft:
    report, names = audit.plan.report, [grouping.name for grouping in audit.input.groupings]
    st.subheader("Contents", anchor=False)
    current = [name for name in names if report.attributes is None or name in report.attributes]
    picked = st.multiselect("Attributes", names, current, key=_key("attributes"))
    st.caption("Besides the answer, the data and the methods:")
    usual = [section.key for section in reported_sections(audit.plan.replace(report={}))]
    ticked = {
        section.key: section.key in (usual if report.sections is None else report.sections) for section in SECTIONS
    }
    expected, filled, unasked = {*audit.computed, *audit.unfinished}, _sections_with_content(audit), []
    with st.container(gap="xxsmall"):
        for section in SECTIONS:
            waiting = bool(set(section.metrics) & set(audit.unfinished))
            if waiting or section.key in filled:
                label = literal(section.title) + (" :orange-badge[not finished]" if waiting else "")
                ticked[section.key] = st.checkbox(label, ticked[section.key], key=_key(f"section {section.key}"))
            elif set(section.metrics) - expected - set(audit.skipped):
                unasked.append(section)
    if unasked and not workspace().saved:
        st.caption("These take longer:")
        with st.container(horizontal=True):
            for section in unasked:
                offer_to_compute(literal(f"Compute: {section.title}"), section.metrics, audit)
    if (absent := measures_absent(audit)).rows:
        show([Aside("Measures that are not computed, and why", [absent])], "report-absent")
    return {
        "attributes": _unless_usual([name for name in names if name in picked], names),
        "sections": _unless_usual([key for key, is_ticked in ticked.items() if is_ticked], usual),
    }


def _note_fields(audit: Audit) -> Draft:
    notes, expected = dict(audit.plan.report.notes), {*audit.computed, *audit.unfinished}
    printed = [section for section in SECTIONS if section.key in notes or set(section.metrics) & expected]
    titles = {section.key: section.title for section in (*FRONT, *printed)}
    st.subheader("Your notes", anchor=False)
    # Typing a note and choosing another section can arrive together, when the note's own box is not drawn again.
    notes |= {key: st.session_state[_key(f"note {key}")] for key in titles if _key(f"note {key}") in st.session_state}
    key = st.selectbox("Section", list(titles), format_func=titles.__getitem__, key=_key("noted section"))
    notes[key] = st.text_area(
        "Note", notes.get(key, ""), placeholder="Printed at the head of the section.", key=_key(f"note {key}")
    )
    notes = {name: note for name, note in notes.items() if note.strip()}
    if notes:
        st.caption(literal(f"Sections with a note: {'; '.join(titles.get(name, name) for name in notes)}."))
    return {"notes": notes}


def _privacy_fields(audit: Audit) -> Draft:
    report = audit.plan.report
    st.subheader("Privacy", anchor=False)
    smallest = st.number_input(
        "Withhold cells of fewer than this many people",
        min_value=0,
        value=report.suppress_below,
        help="For publication: the documents, workbook and charts then hold only groups' rates and means. 0 withholds "
        "nothing.",
        key=_key("suppress_below"),
    )
    include_people = st.checkbox(
        "Include individuals' rows in the PDF",
        report.include_people,
        disabled=live_context() is None or smallest > 1,
        help="The people listed on the Individuals page. Not possible with withheld cells or a saved result.",
        key=_key("include_people"),
    )
    return {"suppress_below": smallest, "include_people": include_people}
