"""The files that `fairdash audit` can write. Each format's library is imported only when it is asked for."""

from argparse import Namespace

from fairdash.audit import Audit
from fairdash.cli import outputs
from fairdash.data.checking.asking import open_questions
from fairdash.errors import InputError
from fairdash.export.csv import csv_bytes
from fairdash.export.publication.publishing import publishable_result
from fairdash.metrics.context import Context
from fairdash.metrics.scores import residuals

PUBLISHED_FLAGS = ("public_json", "xlsx", "charts", "pdf", "brief", "docx", "brief_docx")
"""The files from which small cells are withheld."""
OUTPUT_FLAGS = ("json", *PUBLISHED_FLAGS, "residuals", "file_review")


class Exports:
    """Making one checks whatever can be checked before the audit."""

    def __init__(self, options: Namespace) -> None:
        self._options = options
        self._font = outputs.read(options.font, "font") if options.font else None
        if self._font is not None:
            from fairdash.charts.fonts import read_font
            from fairdash.export.documents.pdf import check_font

            check_font(read_font(self._font))
        if options.chart_width is not None:
            from fairdash.charts.style import NARROWEST_MM, WIDEST_MM

            if not NARROWEST_MM <= options.chart_width <= WIDEST_MM:
                raise InputError(f"--chart-width can be from {NARROWEST_MM} to {WIDEST_MM} mm.")

    def write(self, audit: Audit, context: Context) -> list[str]:
        """Returns the warnings, each once."""
        warnings = []
        for flag in OUTPUT_FLAGS:
            if name := getattr(self._options, flag):
                content, its_warnings = self._make(flag, audit, context)
                outputs.write(name, content)
                warnings += its_warnings
        if self._options.pdf or self._options.docx:
            from fairdash.export.documents.selection import unprinted_notes

            warnings += filter(None, [unprinted_notes(audit)])
        return list(dict.fromkeys(warnings))

    def _make(self, flag: str, audit: Audit, context: Context) -> tuple[bytes, list[str]]:
        """A file's content, and any warnings about it."""
        match flag:
            case "json":
                return audit.to_json().encode(), []
            case "public_json":
                return publishable_result(audit).to_json().encode(), []
            case "residuals":
                return csv_bytes(residuals.residual_table(context)), []
            case "xlsx":
                from fairdash.export.workbook import workbook

                return workbook(audit), []
            case "charts":
                return self._charts(audit)
            case "pdf" | "brief":
                from fairdash.export.documents.pdf import brief_pdf, report_pdf

                return report_pdf(audit, context, self._font) if flag == "pdf" else brief_pdf(audit, self._font)
            case "docx" | "brief_docx":
                from fairdash.export.documents.word import brief_docx, report_docx

                return report_docx(audit, context, self._font) if flag == "docx" else brief_docx(audit, self._font)
            case "file_review":
                from fairdash.export.file_review import file_review_workbook

                return file_review_workbook(context.data), [question.text for question in open_questions(context.data)]
        raise ValueError(f"no file is written for {flag}")

    def _charts(self, audit: Audit) -> tuple[bytes, list[str]]:
        from fairdash.charts.fonts import font_warning, read_font
        from fairdash.charts.style import PAGE_WIDTH_MM
        from fairdash.export.archive import charts_zip
        from fairdash.export.documents.report import wording

        options, fonts = self._options, [read_font(self._font)] if self._font else []
        width = PAGE_WIDTH_MM if options.chart_width is None else options.chart_width
        warning = font_warning(wording(audit), fonts)
        return charts_zip(audit, options.chart_format, width, fonts), [warning] if warning else []
