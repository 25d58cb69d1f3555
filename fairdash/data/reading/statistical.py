"""Stata, SPSS and SAS files: their value labels, their codes for no answer, and their ways of counting dates."""

import codecs
import json
import re
import subprocess
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from fairdash.data import capacity
from fairdash.data.columns.cells import cell_text
from fairdash.data.columns.non_answers import looks_like_no_answer
from fairdash.data.columns.values import match_key, quote_some
from fairdash.data.reading import readstat_child
from fairdash.data.reading.kinds import Kind
from fairdash.data.reading.typed import table_from_frame
from fairdash.data.table import Table
from fairdash.errors import InputError
from fairdash.formatting import join_words
from fairdash.plan import FileSettings

STATISTICAL: dict[Kind, tuple[str, str]] = {
    "stata": ("Stata", "read_dta"),
    "spss": ("SPSS", "read_sav"),
    "sas": ("SAS", "read_sas7bdat"),
    "sas transport": ("SAS", "read_xport"),
}
_SECONDS_IN_A_DAY = 86_400
_CALENDARS: dict[str, tuple[tuple[str, str, float], ...]] = {
    # A format, the day or month from which it counts, and the days or months in each of its units.
    "Stata": (
        (r"%-?t?d", "1960-01-01", 1),
        (r"%-?t[cC]", "1960-01-01", 1 / (1000 * _SECONDS_IN_A_DAY)),
        (r"%-?tm", "1960-01", 1),
        (r"%-?tq", "1960-01", 3),
        (r"%-?th", "1960-01", 6),
    ),
    "SPSS": ((r"MOYR|QYR|WKYR|[AEJS]?DATE|YMDHMS", "1582-10-14", 1 / _SECONDS_IN_A_DAY),),
    "SAS": (
        (r"DATETIME|DATEAMPM|DT|[BE]8601DT|NLDATM", "1960-01-01", 1 / _SECONDS_IN_A_DAY),
        (r"DATE|DDMMYY|MMDDYY|YY|MMYY|MONYY|WORDDAT|WEEKDAT|[BE]8601DA|NLDATE|EURDF|JULIAN", "1960-01-01", 1),
    ),
}
_MOST_STEPS = 10**7


def read_statistical(content: bytes, kind: Kind, name: str, settings: FileSettings) -> Table:
    program = STATISTICAL[kind][0]
    frame, described = _read_in_child(content, kind, settings)
    for column, written_as in described["formats"].items():
        if column in frame and frame[column].dtype.kind in "fi" and written_as:
            frame[column] = _as_dates(frame[column], program, written_as)
    labels = {column: dict(pairs) for column, pairs in described["labels"].items() if column in frame}
    labels = {} if settings.value_labels is False else labels
    used = [column for column in labels if _mostly_labelled(frame[column], labels[column])]
    notes = [f"Values that the {program} file declares missing are read as empty cells."]
    if used:
        notes.append(f"The file's value labels stand in place of the codes in {quote_some(used)}.")
    if unused := [column for column in labels if column not in used]:
        notes.append(f"Few values have labels in {quote_some(unused)}, so the numbers are kept.")
    for column in used:
        texts = {code: labels[column].get(code) or cell_text(code) for code in frame[column].dropna().unique().tolist()}
        frame[column] = frame[column].map(texts).astype("str")
    for column in unused:
        if codes := _codes_for_no_answer(frame[column], labels[column]):
            cells = [f"{cell_text(c)}, “{labels[column][c]}” ({(frame[column] == c).sum():,})" for c in codes]
            notes.append(f"In “{column}”, these labelled codes are read as no value: {join_words(cells)}.")
            frame[column] = frame[column].mask(frame[column].isin(codes))
    table = table_from_frame(frame, settings, name)
    table.detected = table.detected.model_copy(update={"value_labels": bool(used)})
    table.notes += tuple(notes)
    for column in used:
        table.label_values(column, {match_key(cell_text(code)): text for code, text in labels[column].items() if text})
    return table


def _read_in_child(content: bytes, kind: Kind, settings: FileSettings) -> tuple[pd.DataFrame, dict[str, Any]]:
    program, reader = STATISTICAL[kind]
    encoding = _as_iconv_names(settings.encoding) if settings.encoding else ""
    command = [sys.executable, "-P", readstat_child.__file__, reader, encoding, str(capacity.MAX_CELLS)]
    child = subprocess.run(command, input=content, capture_output=True, check=False)
    if child.returncode:
        cause = child.stdout.decode() if child.returncode == readstat_child.FAULT_IN_FILE else "it seems to be damaged"
        advice = f"Ask for it again, or export it from {program} as CSV."
        if re.search("encoding|character set|decode", cause):
            advice = "Choose its encoding with the file setting “encoding”, such as utf-8, latin-1 or cp1252."
        raise InputError(f"The {program} file cannot be read ({cause}). {advice}")
    cells = pa.ipc.open_stream(child.stdout).read_all()
    capacity.check_shape(cells.num_rows, cells.num_columns)
    return cells.to_pandas(), json.loads(cells.schema.metadata[readstat_child.DESCRIBED.encode()])


def _as_iconv_names(encoding: str) -> str:
    """ReadStat knows "iso8859-1", and not Python's "latin-1"."""
    try:
        return codecs.lookup(encoding).name.replace("mac-roman", "macintosh").replace("_", "-")
    except LookupError:
        return encoding


def _as_dates(numbers: pd.Series, program: str, written_as: str) -> pd.Series:
    """Where the format is one of dates that the library left as numbers: days as 2024-06-30, months as 2024-06."""
    for pattern, first, length in _CALENDARS[program]:
        if re.match(pattern, written_as):
            steps = np.floor(np.round(numbers.to_numpy(np.float64) * length, 9))
            is_date = np.abs(steps) < _MOST_STEPS
            dates = np.datetime64(first) + np.where(is_date, steps, 0).astype(np.int64)
            return pd.Series(np.where(is_date, dates.astype(str), ""), dtype="str")
    return numbers


def _codes_for_no_answer(numbers: pd.Series, labels: Mapping[Any, str]) -> list[Any]:
    """Labelled codes among real amounts: negative where no amount is, or labelled as "Don't know" is."""
    if numbers.dtype.kind not in "fi":
        return []
    amounts = numbers[~numbers.isin(list(labels))].dropna()
    if amounts.nunique() <= 2:
        # Beside a bare 0, "Refused" is a decision.
        return []
    apart = [code for code in labels if (numbers == code).any() and not amounts.min() <= code <= amounts.max()]
    return [code for code in apart if looks_like_no_answer(labels[code]) or code < 0 <= amounts.min()]


def _mostly_labelled(codes: pd.Series, labels: Mapping[Any, str]) -> bool:
    """A scale with labels only at its ends, or an age with one for "refused", is still a column of numbers."""
    held = codes.dropna().unique().tolist()
    held = [code for code in held if not looks_like_no_answer(labels.get(code, "an answer"))] or held
    return 2 * sum(code in labels for code in held) > len(held)
