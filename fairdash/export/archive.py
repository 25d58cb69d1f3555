"""Every chart of a report in one zip."""

import io
import zipfile
from collections.abc import Sequence

from fairdash.audit import Audit
from fairdash.charts.files import chart_file
from fairdash.charts.fonts import Font
from fairdash.charts.spec import Chart, FileFormat
from fairdash.charts.style import NARROWEST_MM, PAGE_WIDTH_MM, WIDEST_MM
from fairdash.errors import InputError
from fairdash.export.documents.report import report_document
from fairdash.export.documents.selection import select
from fairdash.export.names import file_stem
from fairdash.views.blocks import cautioned, walk


def charts_zip(
    audit: Audit,
    file_format: FileFormat = "pdf",
    width_mm: float = PAGE_WIDTH_MM,
    fonts: Sequence[Font] = (),
    other: Audit | None = None,
    *,
    other_is_later: bool = False,
) -> bytes:
    """One file for each chart, numbered in the report's order."""
    if not NARROWEST_MM <= width_mm <= WIDEST_MM:
        raise InputError(f"Charts can be from {NARROWEST_MM} to {WIDEST_MM} mm wide.")
    chapters = report_document(audit, other=other, other_is_later=other_is_later).chapters
    charts = [block for chapter in chapters for block in walk(chapter.blocks) if isinstance(block, Chart)]
    if not charts:
        raise InputError("The chosen sections hold no charts. Add a section, or wait until its measures are computed.")
    source = select(audit).audit.input
    cautions = [*(question.question for question in source.questions), *source.warnings]
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, chart in enumerate(charts, 1):
            name = f"{number:03}-{file_stem(chart.title)}.{file_format}"
            archive.writestr(name, chart_file(cautioned(chart, cautions), file_format, width_mm, fonts))
    return packed.getvalue()
