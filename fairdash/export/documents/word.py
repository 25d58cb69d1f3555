"""The report and the brief as Word files, in Word's own styles, so that they can be edited like any other."""

import datetime
import io
import itertools
from collections.abc import Sequence

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT
from docx.shared import Mm
from docx.table import _Cell, _Row
from docx.text.paragraph import Paragraph

from fairdash.audit import Audit
from fairdash.charts.fonts import Font, printable
from fairdash.charts.style import PAGE_WIDTH_MM
from fairdash.charts.typeset import typeset
from fairdash.export.documents import word_styles as styles
from fairdash.export.documents.brief import brief_document
from fairdash.export.documents.document import Document, file_and_warnings
from fairdash.export.documents.layout import Piece, laid_out
from fairdash.export.documents.report import report_document
from fairdash.export.documents.word_styles import add_field, element
from fairdash.metrics.context import Context

_PAPER_MM = {"a4": (210, 297), "letter": (215.9, 279.4)}
_TALLEST_PICTURE = Mm(195)
_MOST_ROWS_KEPT_TOGETHER = 12
_DOTS_AN_INCH = 220
_PICTURE = b"""
#let chart = json(bytes(sys.inputs.content))
#set page(width: auto, height: auto, margin: 0mm, fill: white)
#image(bytes(chart.svg), format: "svg", width: chart.width * 1mm)
"""


def report_docx(audit: Audit, context: Context | None = None, font: bytes | None = None) -> tuple[bytes, list[str]]:
    """The report that the plan's [report] settings describe, and anything its maker should be warned of."""
    return file_and_warnings(docx_bytes, report_document(audit, context), audit, font)


def brief_docx(audit: Audit, font: bytes | None = None) -> tuple[bytes, list[str]]:
    """The brief, and anything its maker should be warned of."""
    return file_and_warnings(docx_bytes, brief_document(audit), audit, font)


def docx_bytes(document: Document, fonts: Sequence[Font] = (), day: datetime.date | None = None) -> bytes:
    """Write the document. `day` is recorded as its date of creation."""
    document = printable(document, fonts)
    writer = _Writer(document, fonts, day or datetime.date.today())
    chapters = laid_out(document)
    front = [chapter for chapter in chapters if chapter["front"]]
    body = [chapter for chapter in chapters if not chapter["front"]]
    for chapter in front:
        writer.add_chapter(chapter)
    if document.has_contents:
        writer.add_contents([chapter["title"] for chapter in body])
    for chapter in body:
        writer.add_chapter(chapter)
    packed = io.BytesIO()
    writer.file.save(packed)
    return packed.getvalue()


class _Writer:
    def __init__(self, document: Document, fonts: Sequence[Font], day: datetime.date) -> None:
        self.file, self.fonts = docx.Document(), fonts
        self.counters = {"Table": itertools.count(1), "Figure": itertools.count(1)}
        styles.define(self.file, numbered_headings=document.has_contents)
        self._describe(document, day)
        self._set_page(document)
        self.file.add_paragraph(document.title, "Title")
        facts = self.file.add_paragraph(style=styles.FACTS)
        for label, value in document.facts:
            facts.add_run(f"{label}:\N{NO-BREAK SPACE}", styles.QUIET)
            facts.add_run(f"{value}\N{EM SPACE} ")

    def _describe(self, document: Document, day: datetime.date) -> None:
        about = self.file.core_properties
        # Word allows a property 255 characters.
        about.title, about.author = document.title[:255], document.author[:255]
        about.last_modified_by = about.comments = ""
        about.language = "en-GB"
        about.created = about.modified = datetime.datetime.combine(day, datetime.time())

    def _set_page(self, document: Document) -> None:
        page, (width, height) = self.file.sections[0], _PAPER_MM[document.paper]
        page.page_width, page.page_height = Mm(width), Mm(height)
        page.left_margin = page.right_margin = Mm((width - PAGE_WIDTH_MM) / 2)
        page.top_margin, page.bottom_margin, page.footer_distance = Mm(18), Mm(20), Mm(10)
        page.different_first_page_header_footer = True
        footer = page.footer.paragraphs[0]
        footer.style = self.file.styles[styles.SMALL_PRINT]
        footer.paragraph_format.tab_stops.add_tab_stop(Mm(PAGE_WIDTH_MM), WD_TAB_ALIGNMENT.RIGHT)
        footer.add_run(f"{document.footer}\tPage ")
        add_field(footer, "PAGE", "1")
        footer.add_run(" of ")
        add_field(footer, "NUMPAGES", "1")

    def add_contents(self, titles: Sequence[str]) -> None:
        """A table of contents that Word can update. Until it does, the chapters are listed without their pages."""
        heading = self.file.add_paragraph("Contents", "TOC Heading")
        heading.paragraph_format.page_break_before = True
        styles.set_list(heading, styles.NO_LIST)
        lines = [self.file.add_paragraph(style=styles.CONTENTS) for _ in titles]
        if lines:
            styles.begin_field(lines[0], r'TOC \o "1-1" \h')
            for number, (line, title) in enumerate(zip(lines, titles, strict=True), 1):
                line.add_run(f"{number}\t{title}")
            styles.end_field(lines[-1])

    def add_chapter(self, chapter: Piece) -> None:
        heading = self.file.add_heading(chapter["title"], 1)
        if chapter["front"]:
            styles.set_list(heading, styles.NO_LIST)
        for position, line in enumerate(chapter["note"]):
            self._add_call_out(styles.NOTE, "" if position else "Auditor’s note.", line)
        for piece in chapter["blocks"]:
            self._add(piece)
        for line in chapter["listing"].strip().splitlines():
            self.file.add_paragraph(line, styles.LISTING)

    def _add(self, piece: Piece) -> None:
        match piece["kind"]:
            case "heading":
                self.file.add_heading(piece["text"], piece["level"])
            case "aside":
                self.file.add_heading(piece["text"], 4)
            case "paragraph":
                self.file.add_paragraph(piece["text"], styles.SMALL_PRINT if piece["quiet"] else None)
            case "notice" if piece["warning"]:
                self._add_call_out(styles.CAUTION, "Caution.", piece["text"])
            case "notice":
                self._add_call_out(styles.NOTE, "", piece["text"])
            case "list":
                items = self._add_list(len(piece["items"]), 1 if piece["numbered"] else None)
                for item, (label, rest) in zip(items, piece["items"], strict=True):
                    _write_labelled(item, label, rest)
            case "claims":
                self._add_claims(piece)
            case "table":
                self._add_table(piece)
            case "figure":
                self._add_figure(piece)

    def _add_call_out(self, style: str, label: str, text: str) -> None:
        _write_labelled(self.file.add_paragraph(style=style), label, text)

    def _add_list(self, length: int, first_number: int | None) -> list[Paragraph]:
        if first_number is None:
            return [self.file.add_paragraph(style="List Bullet") for _ in range(length)]
        numbering = styles.restarted_numbering(self.file, first_number)
        items = [self.file.add_paragraph(style="List Number") for _ in range(length)]
        for item in items:
            styles.set_list(item, numbering)
        return items

    def _add_claims(self, piece: Piece) -> None:
        items = self._add_list(len(piece["items"]), piece["start"])
        for item, (label, claim, figures) in zip(items, piece["items"], strict=True):
            item.paragraph_format.keep_together = True
            item.add_run(f"{label}. ", styles.LABEL)
            item.add_run(claim, "Strong")
            if figures:
                item.add_run(f"\n{figures}")

    def _add_caption(self, kind: str, title: str) -> None:
        caption = self.file.add_paragraph(f"{kind} ", "Caption")
        add_field(caption, rf"SEQ {kind} \* ARABIC", str(next(self.counters[kind])))
        caption.add_run(f". {title}")

    def _add_table(self, piece: Piece) -> None:
        self._add_caption("Table", piece["title"])
        columns, rows = piece["columns"], piece["rows"]
        table = self.file.add_table(0, len(columns), styles.TABLE)
        table.autofit = False
        whole_width = sum(column["width"] for column in columns)
        for column, laid in zip(table.columns, columns, strict=True):
            column.width = Mm(PAGE_WIDTH_MM * laid["width"] / whole_width)
        # By id, since python-docx searches every style to find one by its name.
        text_style, detail_style = (self.file.styles[name].style_id for name in (styles.CELL, styles.DETAIL))
        is_short = len(rows) <= _MOST_ROWS_KEPT_TOGETHER
        for position, cells in enumerate([[(column["label"], "", "") for column in columns], *rows]):
            row = table.add_row()
            _keep_whole(row, repeats=position == 0)
            for cell, column, parts in zip(row.cells, columns, cells, strict=True):
                paragraph = _write_cell(cell, parts, text_style, detail_style, beside=piece["intervals_beside"])
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if column["right"] else WD_ALIGN_PARAGRAPH.LEFT
                paragraph.paragraph_format.keep_with_next = is_short or position in (0, len(rows)) or None
        self.file.add_paragraph(piece["caption"], styles.SMALL_PRINT)

    def _add_figure(self, piece: Piece) -> None:
        self._add_caption("Figure", piece["title"])
        content = {"svg": piece["svg"], "width": piece["width"]}
        image = typeset(_PICTURE, content, self.fonts, format="png", ppi=_DOTS_AN_INCH)
        holder = self.file.add_paragraph(style=styles.CELL)
        holder.paragraph_format.keep_with_next = True
        picture = holder.add_run().add_picture(io.BytesIO(image), width=Mm(piece["width"]))
        if picture.height > _TALLEST_PICTURE:
            picture.width, picture.height = picture.width * _TALLEST_PICTURE // picture.height, _TALLEST_PICTURE
        picture._inline.attrib.update({"distL": "0", "distR": "0"})
        picture._inline.docPr.set("descr", f"{piece['title']}. {piece['caption']}".strip())
        self.file.add_paragraph(f"{piece['caption']} {piece['source']}".strip(), styles.SMALL_PRINT)


def _write_labelled(paragraph: Paragraph, label: str, text: str) -> None:
    if label:
        paragraph.add_run(f"{label} ", "Strong")
    paragraph.add_run(text)


def _keep_whole(row: _Row, *, repeats: bool) -> None:
    settings = row._tr.get_or_add_trPr()
    settings.append(element("cantSplit"))
    if repeats:
        settings.append(element("tblHeader"))


def _write_cell(cell: _Cell, parts: Sequence[str], text_style: str, detail_style: str, *, beside: bool) -> Paragraph:
    figure, interval, note = parts
    paragraph = cell.paragraphs[0]
    paragraph._p.style = text_style
    paragraph.add_run(figure)
    for separator, detail in ((" " if beside else "\n", interval), ("\n", note)):
        if detail:
            paragraph.add_run(separator + detail)._r.style = detail_style
    return paragraph
