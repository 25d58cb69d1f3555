"""The files that `fairdash audit` can write. Each format's library is imported only when it is asked for."""

from argparse import Namespace
from collections.abc import Callable

from fairdash.audit import Audit
from fairdash.cli import outputs
from fairdash.errors import InputError
from fairdash.export.csv import csv_bytes
from fairdash.metrics.context import Context
from fairdash.metrics.scores import residuals

Made = tuple[bytes, list[str]]
"""A file's content, and any warnings about it."""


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
        for flag, make in _MAKERS.items():
            if name := getattr(self._options, flag):
                content, its_warnings = make(self, audit, context)
                outputs.write(name, content)
                warnings += its_warnings
        if self._options.pdf or self._options.docx:
            from fairdash.export.documents.selection import unprinted_notes

            warnings += filter(None, [unprinted_notes(audit)])
        return list(dict.fromkeys(warnings))

    def _json(self, audit: Audit, context: Context) -> Made:
        return audit.to_json().encode(), []

    def _public_json(self, audit: Audit, context: Context) -> Made:
        from fairdash.export.publication.publishing import publishable_result

        return publishable_result(audit).to_json().encode(), []

    def _workbook(self, audit: Audit, context: Context) -> Made:
        from fairdash.export.workbook import workbook

        return workbook(audit), []

    def _charts(self, audit: Audit, context: Context) -> Made:
        from fairdash.charts.fonts import font_warning, read_font
        from fairdash.charts.style import PAGE_WIDTH_MM
        from fairdash.export.archive import charts_zip
        from fairdash.export.documents.report import wording

        options, fonts = self._options, [read_font(self._font)] if self._font else []
        width = PAGE_WIDTH_MM if options.chart_width is None else options.chart_width
        warning = font_warning(wording(audit), fonts)
        return charts_zip(audit, options.chart_format, width, fonts), [warning] if warning else []

    def _report(self, audit: Audit, context: Context) -> Made:
        from fairdash.export.documents.pdf import report_pdf

        return report_pdf(audit, context, self._font)

    def _brief(self, audit: Audit, context: Context) -> Made:
        from fairdash.export.documents.pdf import brief_pdf

        return brief_pdf(audit, self._font)

    def _report_in_word(self, audit: Audit, context: Context) -> Made:
        from fairdash.export.documents.word import report_docx

        return report_docx(audit, context, self._font)

    def _brief_in_word(self, audit: Audit, context: Context) -> Made:
        from fairdash.export.documents.word import brief_docx

        return brief_docx(audit, self._font)

    def _residuals(self, audit: Audit, context: Context) -> Made:
        return csv_bytes(residuals.residual_table(context)), []

    def _file_review(self, audit: Audit, context: Context) -> Made:
        from fairdash.export.file_review import file_review_workbook, questions_for_review

        return file_review_workbook(context.data), questions_for_review(context.data)


_MAKERS: dict[str, Callable[[Exports, Audit, Context], Made]] = {
    "json": Exports._json,
    "public_json": Exports._public_json,
    "xlsx": Exports._workbook,
    "charts": Exports._charts,
    "pdf": Exports._report,
    "brief": Exports._brief,
    "docx": Exports._report_in_word,
    "brief_docx": Exports._brief_in_word,
    "residuals": Exports._residuals,
    "file_review": Exports._file_review,
}
OUTPUT_FLAGS = tuple(_MAKERS)
PUBLISHED_FLAGS = tuple(flag for flag in _MAKERS if flag not in ("json", "residuals", "file_review"))
"""The files from which small cells are withheld."""
