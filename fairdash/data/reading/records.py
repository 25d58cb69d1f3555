"""Lines of delimited text as cells. Arrow does all the parsing; this keeps each record's line and width."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from fairdash.arrays import IntArray
from fairdash.data.capacity import check_shape
from fairdash.data.columns.cells import trimmed
from fairdash.data.reading.body import Body
from fairdash.data.reading.layout import Row
from fairdash.errors import InputError

_QUOTED = rb'"[^"]*(?:""[^"]*)*"'


@dataclass(frozen=True)
class Records:
    by_width: list[tuple[IntArray, pa.Table]]
    """The records that have one number of cells, with their places among all."""
    starts: IntArray
    """The position of each record's first line among those parsed."""

    def rows(self, first_line: int) -> list[Row]:
        rows = []
        for places, cells in self.by_width:
            values = zip(*(column.to_pylist() for column in cells.columns), strict=True)
            rows += [
                Row(int(line), list(row)) for line, row in zip(self.starts[places] + first_line, values, strict=True)
            ]
        return sorted(rows)

    def body(self, names: list[str], first_line: int) -> Body:
        """Every record cut or padded to these columns. Empty cells beyond the last do not count towards its width."""
        widths, fitted = np.empty(len(self.starts), np.int32), []
        for places, cells in self.by_width:
            widths[places] = min(cells.num_columns, len(names))
            for beyond in cells.columns[len(names) :]:
                widths[places[pc.not_equal(trimmed(beyond), "").to_numpy()]] = cells.num_columns
            padding = [pa.repeat(pa.scalar("", pa.large_string()), len(cells))] * (len(names) - cells.num_columns)
            fitted.append(pa.table([*cells.columns[: len(names)], *padding], names))
        cells = pa.concat_tables(fitted)
        if len(fitted) > 1:
            cells = cells.take(np.argsort(np.concatenate([places for places, _ in self.by_width])))
        return Body(cells, self.starts + first_line, widths)


def parse(text: bytes, lines: int, delimiter: str, usual_width: int) -> Records:
    """`lines` is how many the text has."""
    check_shape(lines, usual_width)
    try:
        cells = _read(text, delimiter, usual_width)
        by_width = [(np.arange(len(cells)), cells)]
    except pa.ArrowInvalid:
        by_width = _read_ragged(text, delimiter, usual_width)
    spans = np.ones(sum(len(places) for places, _ in by_width), np.int64)
    if len(spans) != lines:
        for places, cells in by_width:
            spans[places] += sum(pc.count_substring_regex(column, r"\r\n|\r|\n").to_numpy() for column in cells.columns)
    return Records(by_width, np.cumsum(spans) - spans)


def _read(text: bytes, delimiter: str, width: int, misfits: list[pyarrow.csv.InvalidRow] | None = None) -> pa.Table:
    """Arrow numbers the rows that do not fit only on one thread, so it is asked to only where there are some."""

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        if misfits is not None:
            misfits.append(row)
        return "skip"

    names = [str(position) for position in range(width)]
    reading = pyarrow.csv.ReadOptions(column_names=names)
    parsing = pyarrow.csv.ParseOptions(delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False)
    if misfits is not None:
        reading.use_threads, reading.block_size, parsing.invalid_row_handler = False, len(text) + 1, set_aside
    as_text = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False)
    return pyarrow.csv.read_csv(pa.BufferReader(text), reading, parsing, as_text)


def _read_ragged(text: bytes, delimiter: str, usual_width: int) -> list[tuple[IntArray, pa.Table]]:
    misfits: list[pyarrow.csv.InvalidRow] = []
    cells = _read(text, delimiter, usual_width, misfits)
    by_width = [(np.delete(np.arange(len(cells) + len(misfits)), [row.number - 1 for row in misfits]), cells)]
    of_width = defaultdict(list)
    for row in misfits:
        of_width[row.actual_columns].append(row)
    for width, rows in of_width.items():
        check_shape(len(rows), width)
        again = "".join(row.text + "\n" for row in rows).encode()
        by_width.append((np.array([row.number - 1 for row in rows]), _read(again, delimiter, width, [])))
    return by_width


def without_padding_before_quotes(text: bytes, delimiter: str) -> bytes:
    """Arrow takes a quotation mark as such only straight after the separator."""
    return re.sub(rb"(?m)(^|%b) *(%b)" % (re.escape(delimiter.encode()), _QUOTED), rb"\1\2", text)


def check_quotes(lines: Sequence[bytes], starts: IntArray, delimiter: str, first_line: int) -> None:
    """Tell a stray quotation mark, which swallows the rows after it, from a cell that really holds line breaks."""
    separator = delimiter.encode()
    cell = rb'(?:%b|[^"\r\n%b][^\r\n%b]*|)' % (_QUOTED, re.escape(separator), re.escape(separator))
    well_formed = re.compile(rb"%b(?:%b%b)*\s*" % (cell, re.escape(separator), cell))
    ends = np.append(starts[1:], len(lines))
    for record in np.flatnonzero(ends - starts > 1).tolist():
        spanned = lines[starts[record] : ends[record]]
        text = b"".join(spanned)
        between_cells = re.sub(_QUOTED, b"", text).count(separator)
        each_is_a_row = between_cells > 0 and all(line.count(separator) == between_cells for line in spanned)
        if each_is_a_row or not well_formed.fullmatch(text):
            raise InputError(
                f'Line {starts[record] + first_line} opens a quotation mark (") that is not closed on that line, so '
                "the rows after it would be read as one cell. Close or remove it."
            )
