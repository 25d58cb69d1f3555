"""Delimited text, read a part at a time whether it lies in memory or on disk."""

import io
import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import IO

import charset_normalizer
import numpy as np
import pyarrow as pa

from fairdash.data.capacity import MEGABYTE, check_shape
from fairdash.data.reading.body import Body, Sifter, check_cell_lengths, to_table
from fairdash.data.reading.layout import SAMPLE_ROWS, Layout, find_layout
from fairdash.data.reading.records import check_quotes, parse, without_padding_before_quotes
from fairdash.data.table import Table
from fairdash.errors import InputError
from fairdash.plan import FileSettings

START_SIZE = MEGABYTE
PART_SIZE = 8 * MEGABYTE

_DELIMITERS = ",;\t|"
_ENCODINGS = ("utf_8", "utf_16", "cp1252")
_SEP_LINE = re.compile(rb'(?i)"?sep=([\t -~])"?[,;\t]*(?:\r\n|\r|\n)')


@dataclass
class Head:
    """All that the first lines say about how to read the rest."""

    layout: Layout
    settings: FileSettings
    delimiter: str
    usual_width: int
    has_padded_quotes: bool


def read_text(content: bytes, name: str, settings: FileSettings) -> Table:
    settings = with_encoding(settings, content)
    head = read_head(io.BytesIO(content), settings)
    check_shape(content.count(b"\n") or content.count(b"\r"), len(head.layout.names))
    sifter = Sifter(head.layout)
    parts = list(read_parts(io.BytesIO(content), head, sifter, PART_SIZE))
    data = Body(pa.concat_tables(part.cells for part in parts), np.concatenate([part.lines for part in parts]))
    return to_table(data, sifter, name, head.settings)


def with_encoding(settings: FileSettings, content: bytes) -> FileSettings:
    encodings = [settings.encoding.removesuffix("-sig")] if settings.encoding else list(_ENCODINGS)
    # Tables look like noise to a detector tuned on prose, so it is given next to nothing to judge by style.
    match = charset_normalizer.from_bytes(
        content, steps=1, chunk_size=4, threshold=math.inf, cp_isolation=encodings, preemptive_behaviour=False
    ).best()
    if match is None:
        raise _not_text(settings.encoding or "UTF-8, UTF-16 or the Western Windows encoding")
    return settings.model_copy(update={"encoding": match.encoding})


def whole_characters(start: bytes) -> bytes:
    """A file's start, cut where neither UTF-8 nor UTF-16 is in the middle of a character."""
    if len(start) < START_SIZE:
        return start
    return start[: next((end for end in range(START_SIZE - 2, 0, -2) if start[end] < 0x80), START_SIZE)]


def _not_text(encoding: str | None) -> InputError:
    return InputError(
        f"The file is not text in {encoding}. Save it as CSV in UTF-8, or name its encoding with the file setting "
        "“encoding”."
    )


def in_parts(file: IO[bytes], encoding: str | None, size: int) -> Iterator[bytes]:
    """The file as UTF-8, in parts that end with a line."""
    text = io.TextIOWrapper(file, encoding, newline="")
    try:
        part = text.read(size).removeprefix("\ufeff")
        while part:
            yield (part + text.readline()).encode()
            part = text.read(size)
    except UnicodeError:
        raise _not_text(f"{encoding} throughout") from None
    finally:
        # Left attached, it would close the caller's file.
        if not text.closed:
            text.detach()


def read_head(file: IO[bytes], settings: FileSettings) -> Head:
    wanted = 2 * SAMPLE_ROWS + (settings.header_row or 0)
    every_line = (line for part in in_parts(file, settings.encoding, 2**16) for line in part.splitlines(keepends=True))
    lines = list(islice(every_line, wanted))
    if not (start := b"".join(lines)).strip():
        raise InputError("The file is empty.")
    declared = _SEP_LINE.match(start)
    delimiter = settings.delimiter or (declared[1].decode() if declared else _detect_delimiter(start))
    if not delimiter.isascii() or delimiter in '"\r\n\0':
        raise InputError(f"The file setting “delimiter” cannot be {delimiter!r}. Use a comma, semicolon, tab or pipe.")
    unpadded = without_padding_before_quotes(start, delimiter)
    records = parse(unpadded, len(lines), delimiter, lines[0].count(delimiter.encode()) + 1)
    # Where the file goes on, the last record may have been cut short.
    whole = max(len(records.starts) - (len(lines) == wanted), 1)
    sample = records.rows(first_line=1)[bool(declared) : min(whole, wanted - SAMPLE_ROWS)]
    layout = find_layout(sample, settings.header_row, settings.header_rows)
    if any("\0" in name for name in layout.names):
        raise _not_text(settings.encoding)
    if declared:
        layout.set_aside["separator line"] = 1
    found = {"delimiter": delimiter, "header_row": layout.header_row, "decimal": settings.decimal or layout.decimal}
    usual_width = Counter(len(row.cells) for row in sample if any(row.cells)).most_common(1)[0][0]
    return Head(layout, settings.model_copy(update=found | {"sheet": None}), delimiter, usual_width, unpadded != start)


def read_parts(file: IO[bytes], head: Head, sifter: Sifter, size: int) -> Iterator[Body]:
    """The rows of data. A part may end inside a quoted cell, so its last record is read again with the next."""
    parts = in_parts(file, head.settings.encoding, size)
    text, first_line = next(parts, b""), 1
    while text:
        following = next(parts, b"")
        if len(following) < size // 2:  # The last part must be long enough to hold the whole footer.
            text, following = text + following, b""
        if head.has_padded_quotes:
            text = without_padding_before_quotes(text, head.delimiter)
        lines = text.splitlines(keepends=True)
        records = parse(text, len(lines), head.delimiter, head.usual_width)
        body = records.body(head.layout.names, first_line)
        check_cell_lengths(body)
        whole = len(records.starts) - bool(following)
        end = int(records.starts[-1]) if following else len(lines)
        check_quotes(lines[:end], records.starts[:whole], head.delimiter, first_line)
        headings = int(np.searchsorted(body.lines, head.layout.first_line))
        if headings < whole or not following:
            yield sifter.keep_data(body.between(headings, whole), is_last_part=not following)
        text, first_line = b"".join([*lines[end:], following]), first_line + end


def _detect_delimiter(start: bytes) -> str:
    """The separator that cuts the most lines into the same number of cells."""
    sample = re.sub(rb'"[^"]*"', b"", start[: MEGABYTE // 4]).splitlines()[:SAMPLE_ROWS]
    lines = [line for line in sample if line.strip()] or [b""]

    def regularity(delimiter: str) -> tuple[int, bool, int]:
        counts = Counter(line.count(delimiter.encode()) for line in lines)
        times, usual = max(((times, count) for count, times in counts.items() if count), default=(0, 0))
        # Commas also occur inside numbers and names, so any other separator wins a tie.
        return times, usual > 0 and delimiter != ",", usual

    return max(_DELIMITERS, key=regularity)
