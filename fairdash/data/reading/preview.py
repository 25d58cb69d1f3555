"""What a person needs in order to see that a file was read rightly."""

import io

import pandas as pd

from fairdash.data.reading.kinds import kind_of
from fairdash.data.reading.text import START_SIZE, in_parts, whole_characters, with_encoding
from fairdash.data.table import Table
from fairdash.errors import InputError
from fairdash.formatting import join_words, plural
from fairdash.plan import FileSettings

DELIMITERS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Pipe"}
DECIMALS = {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}
DATE_ORDERS = {"day_first": "The day: 03/04 is 3 April", "month_first": "The month: 03/04 is 4 March"}
VALUE_LABELS = {True: "Their labels", False: "Their codes"}
ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "utf_16_le": "UTF-16, unmarked",
    "cp1252": "Windows, Western",
    "cp1250": "Windows, Central European",
    "cp1251": "Windows, Cyrillic",
    "cp1253": "Windows, Greek",
    "cp1254": "Windows, Turkish",
    "cp1255": "Windows, Hebrew",
    "cp1256": "Windows, Arabic",
    "cp1257": "Windows, Baltic",
    "cp932": "Windows, Japanese",
    "cp949": "Windows, Korean",
    "gb18030": "Chinese, simplified",
    "cp950": "Chinese, traditional",
    "mac_roman": "Macintosh, Western",
}

_ROWS_SHOWN = 8
_CHARACTERS_SHOWN = 200


def describe(table: Table) -> str:
    """The table's size, how it was read and what was set aside."""
    read, how = table.detected, []
    if read.sheet is not None:
        how.append(f"the sheet “{read.sheet}”")
    if read.encoding and read.delimiter:
        separator = DELIMITERS.get(read.delimiter, f"“{read.delimiter}”").lower()
        how.append(f"{separator}-separated text ({ENCODINGS.get(read.encoding, read.encoding)})")
    if read.decimal == ",":
        how.append("decimal commas")
    summary = f"{plural(len(table), 'row')} and {plural(len(table.columns), 'column')}"
    summary += f", read from {' with '.join(how)}." if how else "."
    if table.set_aside:
        reasons = join_words(f"{reason} ({lines:,})" for reason, lines in table.set_aside.items())
        summary += f" Lines set aside: {reasons}."
    return summary


def first_rows(table: Table) -> pd.DataFrame:
    """The first rows as the audit sees them, each under its place in the file."""
    start = Table(table.frame.head(_ROWS_SHOWN), table.name)
    rows = range(len(start))
    cells = {name: [start.text(name, row)[:_CHARACTERS_SHOWN] for row in rows] for name in start.columns}
    return pd.DataFrame(cells, index=[table.place(row) for row in rows])


def first_lines(content: bytes, settings: FileSettings) -> str:
    """The numbered first lines of a text file, untouched; nothing for any other file."""
    if kind_of(content) != "text":
        return ""
    try:
        start = whole_characters(content)
        text = next(in_parts(io.BytesIO(start), with_encoding(settings, start).encoding, START_SIZE), b"")
    except InputError:
        return ""
    lines = enumerate(text.splitlines()[:_ROWS_SHOWN], 1)
    return "\n".join(f"{number}  {line.decode()[:_CHARACTERS_SHOWN]}" for number, line in lines)
