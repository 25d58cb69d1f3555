"""The rows below the header: blanks, totals and footnotes are set aside and counted, and the rest must fit."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairdash.arrays import BoolArray, IntArray
from fairdash.data.capacity import MAX_CELL_LENGTH, cell_too_long
from fairdash.data.columns.cells import trim, trimmed
from fairdash.data.columns.numbers import WrittenNumbers
from fairdash.data.reading.layout import Layout
from fairdash.data.table import Table
from fairdash.errors import InputError
from fairdash.formatting import join_words, plural
from fairdash.plan import FileSettings

_TOTAL = re.compile(
    r"(?i)^(?:(?:grand |sub[- ]?|overall )?totals?|sum|summe|gesamt|insgesamt|totaal|totale)(?: ?[:(].*)?$"
)
_SUMMARY = re.compile(r"(?i)(?:grand )?total |(?:average|mean|median|count):?$")
_REMARK = re.compile(r"^[^\w<>]|:|\.$|\b(?:19|20)\d\d\b|(?i:confidential)")

_FOOTER_ROWS = 30
_LINES_LISTED = 5


@dataclass
class Body:
    cells: pa.Table
    lines: IntArray
    widths: IntArray | None = None
    """How many cells each row had, where they may differ from the header's."""

    def between(self, start: int, end: int) -> "Body":
        return Body(
            self.cells[start:end], self.lines[start:end], None if self.widths is None else self.widths[start:end]
        )


class Sifter:
    """Takes a file's body, whole or in parts, and keeps account of the lines that are not data."""

    def __init__(self, layout: Layout) -> None:
        self.set_aside = Counter(layout.set_aside)
        self.layout = layout
        self._examples: dict[str, list[int]] = {}
        self._rows = 0

    @property
    def notes(self) -> list[str]:
        return self.layout.notes + [
            f"{_listed(lines, self.set_aside[reason])}: read as a {reason}, not as data."
            for reason, lines in self._examples.items()
            if reason != "blank"
        ]

    def keep_data(self, body: Body, is_last_part: bool = True) -> Body:
        keep = np.ones(len(body.lines), bool)
        for reason, rows in _rows_that_are_not_data(body, self.layout, is_last_part).items():
            if (rows := rows & keep).any():
                keep &= ~rows
                self.set_aside[reason] += int(rows.sum())
                self._examples.setdefault(reason, []).extend(body.lines[rows][:_LINES_LISTED].tolist())
        self._rows += int(keep.sum())
        if is_last_part and not self._rows:
            raise InputError("The file has column names but no rows of data.")
        _check_widths(body, self.layout, keep)
        return Body(body.cells if keep.all() else body.cells.filter(keep), body.lines[keep])


def to_table(data: Body, sifter: Sifter, name: str, detected: FileSettings) -> Table:
    """`data` is what the sifter kept."""
    layout = sifter.layout
    # A separator at the end of every line, or a margin in a sheet, makes a column with no name and no content.
    header = layout.header + [""] * len(layout.names)
    margins = [
        name
        for name, written in zip(layout.names, header, strict=False)
        if not written and not pc.any(pc.not_equal(trimmed(data.cells[name]), "")).as_py()
    ]
    notes = [note for note in sifter.notes if not any(f"“{name}”" in note for name in margins)]
    frame = data.cells.drop_columns(margins).to_pandas()
    return Table(frame, name, None, data.lines, detected, tuple(notes), dict(sifter.set_aside))


def _rows_that_are_not_data(body: Body, layout: Layout, is_last_part: bool) -> dict[str, BoolArray]:
    leading = _first_filled_cells(body.cells)
    blank = pc.equal(leading, "").to_numpy()
    if body.widths is not None:
        blank = blank & (body.widths <= len(layout.names))
    total, footnote = _footer(body, blank, _FOOTER_ROWS if is_last_part else 0)
    labelled = np.flatnonzero(pc.match_substring_regex(leading, _TOTAL.pattern).to_numpy())
    if len(labelled):
        total[labelled] |= _are_subtotals(body.cells.take(labelled))
    return {
        "blank": blank,
        "repeated header": _copies_of_header(body.cells, layout.header),
        "total": total,
        "footnote": footnote,
    }


def _first_filled_cells(cells: pa.Table) -> pa.ChunkedArray:
    leading = trimmed(cells.column(0)).combine_chunks()
    for column in cells.columns[1:]:
        empty = pc.equal(leading, "")
        if not empty.true_count:
            break
        leading = pc.replace_with_mask(leading, empty, trimmed(column.filter(empty)).combine_chunks())
    return pa.chunked_array([leading])


def _copies_of_header(cells: pa.Table, header: list[str]) -> BoolArray:
    """Files joined end to end repeat their header."""
    same = np.full(len(cells), sum(map(bool, header)) > 1)
    for column, written in zip(cells.columns, header, strict=False):
        if same.any():
            same[same] = pc.equal(trimmed(column.filter(same)), written).to_numpy()
    if not same.any():
        return same
    # Columns called "white" and "approved" may hold those very words, and such a row is then a person.
    named = [(column, written) for column, written in zip(cells.columns, header, strict=False) if written]
    as_values = sum(pc.equal(trimmed(column), written).to_numpy()[~same].any() for column, written in named)
    return same & (2 * as_values < len(named))


def _are_subtotals(labelled: pa.Table) -> BoolArray:
    """Amid the data, "Total" may be a name, unless its row has gaps and no other words."""
    words, gaps = np.zeros(len(labelled), int), np.zeros(len(labelled), bool)
    for column in labelled.columns:
        texts = trimmed(column).combine_chunks()
        words += WrittenNumbers(texts).is_text
        gaps |= pc.equal(texts, "").to_numpy(zero_copy_only=False)
    return (words == 1) & gaps


def _footer(body: Body, blank: BoolArray, most: int) -> tuple[BoolArray, BoolArray]:
    """The totals and the footnotes at the end."""
    total, footnote = np.zeros(len(blank), bool), np.zeros(len(blank), bool)
    width = body.cells.num_columns
    filled_rows = np.flatnonzero(~blank)
    last_gap = np.flatnonzero(blank[: filled_rows[-1]]).max(initial=-1) if len(filled_rows) else -1
    # From the bottom up. The first row is always data.
    for row in filled_rows[1:][::-1][:most]:
        cells = [trim(column[row].as_py()) for column in body.cells.columns]
        filled = [cell for cell in cells if cell]
        words = [cell for cell, is_text in zip(cells, WrittenNumbers(cells).is_text, strict=True) if is_text]
        if not words or _recurs(body.cells.column(cells.index(words[0])), row):
            break
        is_short = body.widths is not None and body.widths[row] < width
        is_apart = row > last_gap >= max(len(blank) - _FOOTER_ROWS, 0)
        # A last person of whom only a group is known must not be taken for a remark.
        signs_of_remark = [is_short, is_apart, " " in filled[0], bool(_REMARK.search(filled[0]))]
        is_sparse = len(filled) == 1 < width or (is_apart and len(filled) * 2 <= width)
        if all(map(_TOTAL.match, words)) or (len(words) == 1 and len(filled) < width and _SUMMARY.match(words[0])):
            total[row] = True
        elif is_sparse and sum(signs_of_remark) >= 2:
            footnote[row] = True
        else:
            break
    return total, footnote


def _recurs(column: pa.ChunkedArray, row: int) -> bool:
    """Whether a cell is one of its column's usual values. Subtotals may share a label with the total."""
    above = column[:row]
    copies = pc.sum(pc.equal(above, column[row])).as_py() or 0
    return copies > 0 and not _TOTAL.match(trim(column[row].as_py()))


def check_cell_lengths(body: Body) -> None:
    for column in body.cells.columns:
        if len(column) and pc.max(pc.binary_length(column)).as_py() > MAX_CELL_LENGTH:
            too_long = pc.greater(pc.utf8_length(column), MAX_CELL_LENGTH).to_numpy()
            if too_long.any():
                raise cell_too_long(f"line {body.lines[too_long.argmax()]}")


def _check_widths(body: Body, layout: Layout, keep: BoolArray) -> None:
    if body.widths is None:
        return
    width = len(layout.names)
    named = max((position for position, cell in enumerate(layout.header, 1) if cell), default=width)
    misfits = np.flatnonzero(keep & ((body.widths < named) | (body.widths > width)))
    if len(misfits):
        lines, cells = body.lines[misfits], body.widths[misfits[0]]
        cause = "A value that holds the separator needs quotation marks" if cells > width else "A cell may be missing"
        others = f" Also malformed: {_listed(lines[1:6].tolist(), len(lines) - 1).lower()}." if len(lines) > 1 else ""
        raise InputError(
            f"Line {lines[0]} has {plural(cells, 'cell')} where the table has {width}. {cause}. Correct that line "
            f"or, if the file was misread, the separator or the line of the column names in the file settings.{others}"
        )


def _listed(first_lines: list[int], total: int) -> str:
    more = [f"{total - _LINES_LISTED:,} more"] if total > _LINES_LISTED else []
    return f"{'Line' if total == 1 else 'Lines'} {join_words([*map(str, first_lines[:_LINES_LISTED]), *more])}"
