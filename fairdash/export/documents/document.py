"""A report or a brief before it is given a file format."""

import datetime
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from fairdash.audit import Audit
from fairdash.charts.fonts import Font, font_warning, read_font
from fairdash.formatting import plural
from fairdash.views.blocks import Block

_LONGEST_FOOTER = 60


@dataclass(frozen=True)
class Chapter:
    title: str
    blocks: Sequence[Block]
    note: str = ""
    """The auditor's own words, set apart from ours."""
    listing: str = ""
    """Printed last, line for line, in a fixed-width font."""
    front: bool = False
    """On the first page, beneath the title and without a number."""


@dataclass(frozen=True)
class Document:
    title: str
    chapters: Sequence[Chapter]
    facts: Sequence[tuple[str, str]] = ()
    """Label and value, for beneath the title."""
    author: str = ""
    footer: str = ""
    paper: Literal["a4", "letter"] = "a4"
    has_contents: bool = True
    """Whether its chapters are numbered, and listed after the first page."""


def document_of(audit: Audit, chapters: Sequence[Chapter], *, has_contents: bool) -> Document:
    """The chapters under the title, facts and footer that the plan's [report] settings give."""
    settings = audit.plan.report
    title = settings.title.strip() or "Algorithm audit"
    short_title = title if len(title) <= _LONGEST_FOOTER else f"{title[: _LONGEST_FOOTER - 1]}…"
    fingerprint = f" · SHA-256 {audit.input.sha256[:12]}" if audit.input.sha256 else ""
    return Document(
        title=title,
        chapters=chapters,
        facts=title_facts(audit),
        author=settings.auditor,
        footer=short_title + fingerprint,
        paper=settings.paper,
        has_contents=has_contents,
    )


def file_and_warnings(
    write: Callable[[Document, Sequence[Font], datetime.date], bytes],
    document: Document,
    audit: Audit,
    font: bytes | None,
) -> tuple[bytes, list[str]]:
    """The document as one format writes it, and a warning if the fonts lack any of its letters."""
    fonts = [] if font is None else [read_font(font)]
    warning = font_warning(document, fonts)
    return write(document, fonts, report_day(audit)), [warning] if warning else []


def report_day(audit: Audit) -> datetime.date:
    """The report's own date if it is written as 2024-03-01, or else today."""
    try:
        return datetime.date.fromisoformat(audit.plan.report.date)
    except ValueError:
        return datetime.date.today()


def title_facts(audit: Audit) -> list[tuple[str, str]]:
    settings, day = audit.plan.report, report_day(audit)
    date = settings.date if settings.date not in ("", day.isoformat()) else f"{day.day} {day:%B %Y}"
    data = f"{audit.input.name or 'A table in memory'}, {plural(audit.input.rows, 'row')}"
    facts = [("System", settings.system), ("Auditor", settings.auditor), ("Date", date), ("Data", data)]
    return [(label, value.strip() or "Not stated") for label, value in (*facts, ("Covers", audit.scope_of().words))]
