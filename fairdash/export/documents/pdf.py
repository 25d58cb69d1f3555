"""The report and the brief as archival, tagged PDFs (PDF/A-2a and PDF/UA-1)."""

import datetime
from collections.abc import Sequence
from importlib.resources import files

from fairdash.audit import Audit
from fairdash.charts.fonts import Font, printable
from fairdash.charts.style import PAGE_WIDTH_MM
from fairdash.charts.typeset import typeset
from fairdash.export.documents.brief import brief_document
from fairdash.export.documents.document import Document, file_and_warnings
from fairdash.export.documents.layout import laid_out
from fairdash.export.documents.report import report_document
from fairdash.metrics.context import Context


def report_pdf(audit: Audit, context: Context | None = None, font: bytes | None = None) -> tuple[bytes, list[str]]:
    """The report that the plan's [report] settings describe, and anything its maker should be warned of."""
    return file_and_warnings(pdf_bytes, report_document(audit, context), audit, font)


def brief_pdf(audit: Audit, font: bytes | None = None) -> tuple[bytes, list[str]]:
    """The brief, and anything its maker should be warned of."""
    return file_and_warnings(pdf_bytes, brief_document(audit), audit, font)


def check_font(font: Font) -> Font:
    """Refuse a font now, rather than when a report is made, if it cannot be embedded in an archival PDF."""
    letters = [chr(code) for code in sorted(font.characters) if chr(code).isalpha()]
    pdf_bytes(Document("".join(letters[:: len(letters) // 20 + 1]), []), [font])
    return font


def pdf_bytes(document: Document, fonts: Sequence[Font] = (), day: datetime.date | None = None) -> bytes:
    """Typeset the document. `day` is recorded as its date of creation, and the same day gives the same bytes."""
    document = printable(document, fonts)
    day = day or datetime.date.today()
    content = {
        "title": document.title.strip() or "Audit",
        "author": document.author,
        "facts": document.facts,
        "footer": document.footer,
        "has_contents": document.has_contents,
        "width": PAGE_WIDTH_MM,
        "day": [day.year, day.month, day.day],
        "paper": {"a4": "a4", "letter": "us-letter"}[document.paper],
        "chapters": laid_out(document),
    }
    template = files("fairdash.export.documents").joinpath("report.typ").read_bytes()
    return typeset(template, content, fonts, format="pdf", pdf_standards=["a-2a", "ua-1"])
