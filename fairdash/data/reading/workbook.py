"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import dropwhile, islice

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from fairdash.data.capacity import MEGABYTE, check_shape, check_sheet
from fairdash.data.columns.cells import cell_text, trim
from fairdash.data.reading.body import Body, Sifter, check_cell_lengths, to_table
from fairdash.data.reading.layout import SAMPLE_ROWS, Row, find_layout
from fairdash.data.reading.unseen import unseen_in_sheet
from fairdash.data.table import Table
from fairdash.errors import InputError
from fairdash.plan import FileSettings

_SIDE_SHEET_RATIO = 3
"""A sheet this many times smaller than the largest is taken for notes or a key."""
_CELLS_AT_ONCE = 500_000
_FILLED_CELL = re.compile(rb'\br="([A-Z]{1,9})(\d{1,12})"[^>/]*>')


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return bool({"[Content_Types].xml", "mimetype"} & set(archive.namelist()))


def check_extent(archive: zipfile.ZipFile) -> None:
    """A sheet is loaded as a full rectangle, so one cell in its far corner would exhaust the memory."""
    for name in archive.namelist():
        if name in ("word/document.xml", "ppt/presentation.xml"):
            raise InputError("The file is a Word or PowerPoint document. Save its table as CSV or .xlsx.")
        if name.endswith("workbook.bin"):
            raise InputError("Excel's binary format (.xlsb) cannot be read. Save the workbook as .xlsx or CSV.")
        last_row, last_column, overlap = 0, 0, b""
        with archive.open(name) as member:
            while chunk := member.read(MEGABYTE):
                if cells := _FILLED_CELL.findall(overlap + chunk):
                    last_column = max(last_column, *map(_column_number, {letters for letters, _ in cells}))
                    last_row = max(last_row, *map(int, {digits for _, digits in cells}))
                    check_sheet(last_row, last_column)
                overlap = chunk[-200:]


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def list_sheets(content: bytes) -> list[str]:
    with _opened(content) as workbook:
        return _worksheets(workbook)


def read_workbook(content: bytes, name: str, settings: FileSettings) -> Table:
    with _opened(content) as workbook:
        names = _worksheets(workbook)
        sheet = _choose_sheet(workbook, names, settings.sheet)
    check_shape(sheet.height, sheet.width)
    sample = list(islice(_rows(sheet), SAMPLE_ROWS + (settings.header_row or 0)))
    layout = find_layout(sample, settings.header_row, settings.header_rows)
    if len(names) > 1 and settings.sheet is None:
        layout.notes.insert(0, f"The workbook has {len(names)} sheets. “{sheet.name}”, the largest, was read.")
    detected = FileSettings(header_row=layout.header_row, decimal=settings.decimal or layout.decimal, sheet=sheet.name)
    merged = _merged_downwards(sheet, layout.first_line)
    if merged:
        layout.notes.append(f"Cells merged over several rows ({len(merged):,}) give their value to each of those rows.")
    rows = dropwhile(lambda row: row.line < layout.first_line, _rows(sheet, detected.decimal or "."))
    body, sifter = _collect(_filled_in(rows, merged), layout.names), Sifter(layout)
    check_cell_lengths(body)
    table = to_table(sifter.keep_data(body), sifter, name, detected)
    assert table.lines is not None
    unseen = unseen_in_sheet(content, sheet.name, set(table.lines.tolist()))
    table.history = replace(table.history, warnings=(*table.history.warnings, *unseen))
    return table


def _merged_downwards(sheet: CalamineSheet, first_line: int) -> list[tuple[int, int, int]]:
    """The first line, last line and position in `_rows` of each cell of data that is merged with those below it."""
    margin = sheet.start[1] if sheet.start else 0
    return [
        (top + 1, bottom + 1, left - margin)
        for (top, left), (bottom, right) in sheet.merged_cell_ranges or ()
        if bottom > top >= first_line - 1 and left == right and 0 <= left - margin < sheet.width
    ]


def _filled_in(rows: Iterable[Row], merged: list[tuple[int, int, int]]) -> Iterator[Row]:
    starting = defaultdict(list)
    for top, bottom, position in merged:
        starting[top].append((position, bottom))
    running: dict[int, tuple[int, str]] = {}
    for row in rows:
        running |= {position: (bottom, row.cells[position]) for position, bottom in starting.get(row.line, ())}
        if running and any(row.cells):
            for position, (bottom, text) in running.items():
                if row.line <= bottom:
                    row.cells[position] = text
        yield row


def _collect(rows: Iterator[Row], names: list[str]) -> Body:
    """Gather rows into columns, a batch at a time."""
    width = len(names)
    schema = pa.schema([(name, pa.large_string()) for name in names])
    batches, lines, widths = [], list[int](), list[int]()
    while batch := list(islice(rows, max(1, _CELLS_AT_ONCE // width))):
        flat: list[str] = []
        for line, cells in batch:
            lines.append(line)
            widths.append(width if len(cells) > width and not trim("".join(cells[width:])) else len(cells))
            flat += cells if len(cells) == width else (cells + [""] * width)[:width]
        batches.append(pa.record_batch([flat[position::width] for position in range(width)], schema=schema))
    return Body(pa.Table.from_batches(batches, schema), np.array(lines, np.int64), np.array(widths, np.int32))


@contextmanager
def _opened(content: bytes) -> Iterator[CalamineWorkbook]:
    try:
        yield CalamineWorkbook.from_filelike(io.BytesIO(content))
    except CalamineError:
        raise InputError(
            "The workbook is damaged or protected by a password. Save it again without one, as .xlsx or CSV."
        ) from None


def _worksheets(workbook: CalamineWorkbook) -> list[str]:
    return [sheet.name for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]


def _choose_sheet(workbook: CalamineWorkbook, names: list[str], wanted: str | None) -> CalamineSheet:
    if wanted is None:
        hidden = {sheet.name for sheet in workbook.sheets_metadata if sheet.visible != SheetVisibleEnum.Visible}
        candidates = [name for name in names if name not in hidden] or names
    else:
        candidates = [name for name in names if name.strip() == wanted]
    if not candidates:
        listed = ", ".join(f"“{name}”" for name in names)
        raise InputError(f"The workbook has no sheet “{wanted}”. Set the file setting “sheet” to one of {listed}.")
    sizes = {}
    for name in candidates:
        sheet = workbook.get_sheet_by_name(name)
        sizes[name] = sheet.height * sheet.width if sheet.width > 1 else 0
    tables = [name for name in candidates if sizes[name] * _SIDE_SHEET_RATIO >= max(sizes.values())]
    if len(tables) > 1 and any(sizes.values()):
        listed = ", ".join(f"“{name}”" for name in tables)
        raise InputError(f"Several sheets hold a table: {listed}. Choose one with the file setting “sheet”.")
    return sheet if sheet.name == tables[0] else workbook.get_sheet_by_name(tables[0])


def _rows(sheet: CalamineSheet, decimal: str = ".") -> Iterator[Row]:
    """Stored numbers take the decimal mark of those typed as text, so that 1.125 is never read as thousands."""

    def text(value: object) -> str:
        return cell_text(value).replace(".", decimal) if type(value) is float else cell_text(value)

    line = 0
    try:
        for line, values in enumerate(sheet.iter_rows() if sheet.height else (), 1):
            yield Row(line, [value if type(value) is str else text(value) for value in values])
    except BaseException as error:
        # A panic in Rust is no `Exception`, and its class cannot be imported.
        if not isinstance(error, OverflowError | ValueError) and type(error).__name__ != "PanicException":
            raise
        raise InputError(
            f"Row {line + 1} has a number that is formatted as a date or time, but lies outside the calendar. "
            "Correct it, or format its column as numbers."
        ) from None
