"""When two cells, or a cell and a value in the plan, mean the same thing."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from fairdash.arrays import BoolArray, IntArray
from fairdash.data.table import Table
from fairdash.formatting import join_words, plural

_NUMBER = re.compile(r"[+-]?(\d{1,25}(\.\d{0,25})?|\.\d{1,25})", re.ASCII)
_TRUTH = dict.fromkeys(("yes", "y", "true"), "1") | dict.fromkeys(("no", "n", "false"), "0")


def match_key(text: str, decimal: str | None = None) -> str:
    """A form of a value that ignores case, spacing and how a number is written.

    >>> match_key(" FEMALE") == match_key("Female"), match_key("1.0") == match_key("1")
    (True, True)
    """
    key = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    number = key.replace(",", ".") if decimal == "," else key
    return format(Decimal(number).normalize() + 0, "f") if _NUMBER.fullmatch(number) else key


def truth_key(key: str) -> str:
    """Read yes and true as 1, and no and false as 0."""
    return _TRUTH.get(key, key)


def cell_key(text: str) -> str:
    """What two spellings of one answer share: "1", "1.0" and "yes", or "Female" and "FEMALE "."""
    return truth_key(match_key(text))


@dataclass(frozen=True)
class TextColumn:
    """Some rows of a column, as positions among its distinct texts."""

    codes: IntArray
    labels: tuple[str, ...]
    keys: tuple[str, ...]
    decimal: str | None
    value_labels: Mapping[str, str]

    @classmethod
    def read(cls, table: Table, name: str, rows: IntArray | None = None) -> TextColumn:
        levels, decimal = table.levels(name), table.settings_of(name).decimal
        keys = tuple(match_key(label, decimal) for label in levels.labels)
        codes = levels.codes if rows is None or len(rows) == len(table) else levels.codes[rows]
        return cls(codes, levels.labels, keys, decimal, table.value_labels(name))

    def key(self, value: str) -> str:
        """Of a value in the plan. Where labels stand in place of a file's codes, a code means its label."""
        key = match_key(value, self.decimal)
        return match_key(self.value_labels[key], self.decimal) if key in self.value_labels else key

    def labels_among(self, values: Iterable[str]) -> BoolArray:
        wanted = set(map(self.key, values))
        return np.array([key in wanted for key in self.keys], dtype=bool)

    def rows_among(self, values: Iterable[str]) -> BoolArray:
        return self.labels_among(values)[self.codes]


@dataclass(frozen=True)
class Categories:
    """A column with spellings merged, largest category first; the code -1 is unknown."""

    codes: IntArray
    labels: tuple[str, ...]
    spellings: tuple[tuple[str, ...], ...]
    """The cell texts behind each label, commonest first."""
    sizes: IntArray


def people_by_code(codes: IntArray, length: int, counts: IntArray | None) -> IntArray:
    """How many people hold each code from 0 up. The code -1 is not counted."""
    return np.bincount(codes + 1, counts, minlength=length + 1)[1:].astype(np.int64)


def wrong_guesses(known: IntArray, guessed: IntArray) -> int:
    """How many rows are guessed wrongly by taking, for each known code, the commonest of the other column's."""
    pairs = pd.DataFrame({"known": known, "guessed": guessed}).value_counts()
    return len(known) - int(pairs.groupby(level="known").max().sum())


def categorise(
    column: TextColumn,
    counts: IntArray | None = None,
    *,
    unknown: Iterable[str] = (),
    names: Mapping[str, str] | None = None,
) -> Categories:
    """Merge the spellings of each value, and give values the auditor's names; two with one name become one."""
    renamed = {column.key(value): name for value, name in (names or {}).items()}
    unknown_keys = {"", *map(column.key, unknown)}
    sizes = people_by_code(column.codes, len(column.labels), counts)
    members: dict[str, list[int]] = {}

    def commonest_first(index: int) -> tuple[int, bool, str]:
        """Ties go by the text, capitals last, so that row order decides nothing."""
        return -sizes[index], column.labels[index].isupper(), column.labels[index]

    for index in sorted(np.flatnonzero(sizes).tolist(), key=commonest_first):
        key = column.keys[index]
        merged_key = match_key(renamed[key], column.decimal) if key in renamed else key
        if not {key, merged_key} & unknown_keys:
            members.setdefault(merged_key, []).append(index)

    def label(indices: list[int]) -> str:
        given = (renamed[column.keys[index]] for index in indices if column.keys[index] in renamed)
        return next(given, column.labels[indices[0]])

    ordered = sorted(members.values(), key=lambda indices: (-sizes[indices].sum(), label(indices)))
    code_of_label = np.full(len(column.labels), -1, dtype=np.int32)
    for code, indices in enumerate(ordered):
        code_of_label[indices] = code
    return Categories(
        codes=code_of_label[column.codes],
        labels=tuple(label(indices) for indices in ordered),
        spellings=tuple(tuple(column.labels[index] for index in indices) for indices in ordered),
        sizes=np.array([sizes[indices].sum() for indices in ordered], dtype=np.int64),
    )


def rows_holding(table: Table, name: str, values: Sequence[str]) -> BoolArray:
    """The rows whose cell is one of some values, however it is spelt."""
    return TextColumn.read(table, name).rows_among(values) if values else np.zeros(len(table), dtype=bool)


def absent_values(table: Table, name: str, values: Sequence[str]) -> list[str]:
    """Those of a plan's values that no cell of the column holds."""
    if not values:
        return []
    column = TextColumn.read(table, name)
    return [value for value in values if not column.labels_among([value]).any()]


def values_held(table: Table, name: str) -> str:
    """A few of a column's values, for a message about one that it lacks."""
    return quote_some(sorted(table.levels(name).labels))


def tally(table: Table, name: str, rows: BoolArray | IntArray, counts: IntArray | None = None, most: int = 6) -> str:
    """Some rows' texts, commonest first, each with its number of rows; or of people, given those rows' counts."""
    codes, texts = table.distinct_texts(name)
    if counts is None and table.repeats is not None:
        counts = table.repeats[rows]
    sizes = np.bincount(codes[rows], counts).astype(np.int64)
    present = np.flatnonzero(sizes)
    present = present[pc.sort_indices(texts.take(present)).to_numpy()]
    present = present[np.argsort(-sizes[present], kind="stable")]
    shown = [f"{quoted(texts[code].as_py())} ({sizes[code]:,})" for code in present[:most].tolist()]
    if len(rest := present[most:]):
        shown.append(f"{plural(len(rest), 'other value')} ({sizes[rest].sum():,})")
    return join_words(shown)


def quoted(text: str) -> str:
    return f"“{text}”" if text else "blank"


def quote_some(values: Iterable[str], conjunction: str = "and", most: int = 6) -> str:
    """A few values in quotation marks, for a message."""
    listed = list(values)
    shown = [quoted(value) for value in listed[:most]]
    return join_words(shown if len(listed) <= most else [*shown, f"{len(listed) - most:,} more"], conjunction)
