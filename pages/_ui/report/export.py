"""The files of a case, each made from the audit and settings on the screen."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from fairdash.audit import Audit
from fairdash.charts.fonts import Font, font_warning, read_font
from fairdash.charts.spec import FileFormat
from fairdash.charts.style import NARROWEST_MM, PAGE_WIDTH_MM, WIDEST_MM
from fairdash.errors import InputError
from fairdash.export.documents.brief import brief_document
from fairdash.export.documents.document import Document, report_day
from fairdash.export.documents.report import report_document, wording
from fairdash.export.documents.selection import select, unprinted_notes
from fairdash.export.names import file_stem
from fairdash.formatting import plural
from pages._ui.blocks import FONTS_KEY, supplied_fonts
from pages._ui.download import download
from pages._ui.evidence import live_context
from pages._ui.report.privacy import offer_publishable_result
from pages._ui.report.saved import comparison_for_report
from pages._ui.shell.session import uploader
from pages._ui.text import literal

_PDF = "application/pdf"
_WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
_WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_offer = partial(download, width="stretch")


def show_downloads(audit: Audit) -> None:
    st.subheader("Download", anchor=False)
    # Whatever there is to say goes below the buttons, so that they do not move between a press and its release.
    buttons, notices = st.container(), st.container()
    stem = file_stem(audit.plan.report.title)
    try:
        withheld = select(audit).withheld
    except InputError as error:
        notices.error(literal(error))
    else:
        with buttons:
            _offer_reports(audit, stem)
        with notices:
            _show_notices(audit, withheld)
    with buttons:
        meaning = "Lets anyone reopen and verify this audit. It holds no individual's row, but withholds no figure."
        _offer("Saved result", audit.to_json, f"{stem}.json", "application/json", help=meaning)
        if audit.plan.report.suppress_below > 1 and not audit.withheld:
            st.caption("The saved result holds every figure. Publish this one instead:")
        offer_publishable_result(audit, stem)


def _offer_reports(audit: Audit, stem: str) -> None:
    fonts, (other, is_later) = supplied_fonts(), comparison_for_report()
    brief = partial(brief_document, audit)
    report = partial(report_document, audit, live_context(), other, other_is_later=is_later)
    st.caption("The brief has the answer; the report adds the evidence.")
    pdf, word = st.columns(2)
    with pdf:
        _offer("PDF brief", partial(_pdf, brief, audit, fonts), f"{stem}-brief.pdf", _PDF, type="primary")
    with word:
        _offer("Word brief", partial(_word, brief, audit, fonts), f"{stem}-brief.docx", _WORD)
    pdf, word = st.columns(2)
    with pdf:
        _offer("PDF report", partial(_pdf, report, audit, fonts), f"{stem}.pdf", _PDF)
    with word:
        _offer("Word report", partial(_word, report, audit, fonts), f"{stem}.docx", _WORD)
    _offer("Workbook", partial(_workbook, audit), f"{stem}.xlsx", _WORKBOOK)
    kind, width = st.columns(2)
    formats: list[FileFormat] = ["pdf", "svg", "png"]
    file_format = kind.selectbox("Chart format", formats, format_func=str.upper, key="report chart format")
    width_mm = width.number_input("Width in mm", NARROWEST_MM, WIDEST_MM, PAGE_WIDTH_MM, key="report chart width")
    charts = partial(_charts, audit, file_format, width_mm, fonts, other, is_later)
    _offer("All charts", charts, f"{stem}-charts.zip", "application/zip")


def _show_notices(audit: Audit, withheld: str | None) -> None:
    fonts = supplied_fonts()
    with st.container():
        if audit.unfinished:
            count = plural(len(audit.unfinished), "measure")
            st.warning(f"Still unfinished: {count}. A report made now says so, and leaves out what is missing.")
        if withheld:
            st.info(literal(withheld))
        if unprinted := unprinted_notes(audit):
            st.warning(literal(unprinted))
    if warning := font_warning(wording(audit), fonts):
        st.warning(literal(warning))
    if warning or fonts:
        uploader("Add a font", "font", _add_font, type=["ttf", "otf", "ttc"])
    if fonts:
        st.button(f"Remove {plural(len(fonts), 'added font')}", on_click=fonts.clear)


def _add_font(content: bytes, name: str) -> None:
    from fairdash.export.documents.pdf import check_font

    st.session_state[FONTS_KEY] = [*supplied_fonts(), check_font(read_font(content))]


# The libraries that write files are imported on the first download, not on the first visit.
def _pdf(document: Callable[[], Document], audit: Audit, fonts: list[Font]) -> bytes:
    from fairdash.export.documents.pdf import pdf_bytes

    return pdf_bytes(document(), fonts, report_day(audit))


def _word(document: Callable[[], Document], audit: Audit, fonts: list[Font]) -> bytes:
    from fairdash.export.documents.word import docx_bytes

    return docx_bytes(document(), fonts, report_day(audit))


def _workbook(audit: Audit) -> bytes:
    from fairdash.export.workbook import workbook

    return workbook(audit)


def _charts(
    audit: Audit, file_format: FileFormat, width_mm: int, fonts: list[Font], other: Audit | None, is_later: bool
) -> bytes:
    from fairdash.export.archive import charts_zip

    return charts_zip(audit, file_format, width_mm, fonts, other, other_is_later=is_later)
