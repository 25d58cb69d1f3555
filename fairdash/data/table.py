"""A file's cells, read on demand as distinct texts or as numbers."""

from __future__ import annotations

import difflib
import threading
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.data.columns.cells import cell_texts, is_typed_number, trimmed
from fairdash.data.columns.numbers import Numbers, WrittenNumbers
from fairdash.data.history import FileUsed, FurtherFile, History, PlanEntry
from fairdash.errors import InputError
from fairdash.plan import FileSettings
from fairdash.plan.preparation import Join

_STRAY_SHARE = 0.05
T = TypeVar("T")


@dataclass(frozen=True)
class Levels:
    """A column as its distinct trimmed texts, an empty cell being "", and each row's position among them."""

    codes: IntArray
    labels: tuple[str, ...]


class Source(NamedTuple):
    """A column of another table, whose cells are a run of this one's."""

    table: Table
    column: str
    rows: IntArray | None = None
    """Those that are taken, if not all. The position -1 gives an empty cell."""


@dataclass
class _Reading:
    """What has been worked out about one column. Tables that share the column share this."""

    settings: FileSettings | None = None
    """Those of the column's own file, if it was joined."""
    sources: tuple[Source, ...] = ()
    """Where its numbers and dates are read, each under the settings of its own file."""
    value_labels: Mapping[str, str] = field(default_factory=dict)
    """The label that stands in place of each code of a Stata or SPSS file."""
    worked_out: dict[Hashable, Any] = field(default_factory=dict)
    locks: dict[Hashable, threading.Lock] = field(default_factory=dict)


@dataclass(eq=False)
class Table:
    """Rows under unique column names. A file's cells are all text; a caller's DataFrame keeps its types.

    Each column is read once. The arrays handed out are shared between callers, and so are read-only.
    """

    frame: pd.DataFrame
    name: str
    sha256: str | None = None
    lines: IntArray | None = None
    """Each row's line in the file."""
    detected: FileSettings = field(default_factory=FileSettings)
    """The settings with which the file was read, whether detected or given."""
    notes: tuple[str, ...] = ()
    set_aside: dict[str, int] = field(default_factory=dict)
    """Lines of the file that are not rows of data, such as titles and totals, by reason."""
    repeats: IntArray | None = None
    """For a table grouped by the data's own engine, how many of the file's rows each row stands for."""
    coarsened: frozenset[str] = frozenset()
    """Columns of a grouped table whose numbers are true only as to their side of each cut-off, median and band edge."""
    moments: Mapping[str, tuple[FloatArray, FloatArray]] = field(default_factory=dict, repr=False)
    """For each coarsened column, the mean and the variance of the numbers behind each row."""
    history: History = field(default_factory=History, repr=False)
    further_files: dict[tuple[str, FileSettings], FurtherFile] = field(default_factory=dict, init=False, repr=False)
    """Those that were read to go with this one, by name and settings."""
    _readings: dict[str | None, _Reading] = field(default_factory=dict, init=False, repr=False)
    _made: WeakValueDictionary[Hashable, Table] = field(default_factory=WeakValueDictionary, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def columns(self) -> list[str]:
        return list(self.frame.columns)

    @property
    def as_read(self) -> Table:
        """The first file's table, before any preparation."""
        return self if self.history.made_from is None else self.history.made_from.as_read

    @property
    def before_last_step(self) -> Table:
        """For a count table, whose rows are unfolded last, the table with one row for each group."""
        assert self.history.made_from is not None
        return self.history.made_from

    def made(self, key: Hashable, make: Callable[[], Table]) -> Table:
        """The table that a step makes of this one, made once for as long as anything holds it."""
        table = self._made.get(key)
        if table is None:
            table = self._made[key] = make()
        return table

    def followed_by(
        self,
        frame: pd.DataFrame,
        *,
        steps: Mapping[PlanEntry, str] | None = None,
        notes: Sequence[str] = (),
        warnings: Sequence[str] = (),
        further: Sequence[tuple[Table, FileUsed]] = (),
        unmatched: Mapping[Join, BoolArray] | None = None,
        rows: IntArray | None = None,
    ) -> Table:
        """A table with other cells, and one more step in its history. A step that repeats rows gives them as `rows`."""
        set_aside = Counter(self.set_aside)
        for table, _ in further:
            set_aside.update({f"{reason}, in {table.name}": lines for reason, lines in table.set_aside.items()})
            notes = [*notes, *(f"In “{table.name}”: {note}" for note in table.notes)]
            warnings = [*warnings, *(f"In “{table.name}”: {warning}" for warning in table.history.warnings)]
        before, lines, origins = self.history, self.lines, self.history.origins
        if rows is not None:
            lines = None if lines is None else lines[rows]
            origins = rows if origins is None else origins[rows]
        history = replace(
            before,
            made_from=self,
            steps=before.steps | dict(steps or {}),
            warnings=(*before.warnings, *warnings),
            used=(*before.used, *(used for _, used in further)),
            unmatched=before.unmatched | dict(unmatched or {}),
            origins=origins,
        )
        notes = (*self.notes, *notes)
        return replace(self, frame=frame, lines=lines, notes=notes, set_aside=dict(set_aside), history=history)

    def share_readings(self, table: Table, renamed: Mapping[str, str] | None = None) -> None:
        """Take over what has been worked out about the columns of a table that has the same rows."""
        for name in table.columns:
            self._readings[(renamed or {}).get(name, name)] = table._reading(name)

    def read_afresh(self, column: str, sources: Sequence[Source] = (), settings: FileSettings | None = None) -> None:
        """Say where a new column's cells came from, and under which file's settings if not this table's."""
        labels = {code: label for table, name, _ in sources for code, label in table.value_labels(name).items()}
        self._readings[column] = _Reading(settings, tuple(sources), labels)

    def sources(self, column: str) -> tuple[Source, ...]:
        """None for a column whose own cells are read."""
        return self._reading(column).sources

    def label_values(self, column: str, labels: Mapping[str, str]) -> None:
        self._reading(column).value_labels = labels

    def value_labels(self, column: str) -> Mapping[str, str]:
        return self._reading(column).value_labels

    def remembered(self, column: str | None, key: Hashable, work_out: Callable[[], T]) -> T:
        """Something about a column's cells, worked out once, even if two threads ask.

        What rests on several columns goes under None, and is never shared with another table.
        """
        reading = self._reading(column)
        with reading.locks.setdefault(key, threading.Lock()):
            if key not in reading.worked_out:
                reading.worked_out[key] = work_out()
        found: T = reading.worked_out[key]
        return found

    def settings_of(self, column: str) -> FileSettings:
        """The settings of the file from which a column came."""
        return self._reading(column).settings or self.detected

    def column_like(self, name: str) -> str | None:
        """The column of this name, or else the only one that differs from it in letter case alone."""
        if name in self.frame.columns:
            return name
        alike = [column for column in self.columns if column.casefold() == name.casefold()]
        return alike[0] if len(alike) == 1 else None

    def require(self, column: str, role: str) -> None:
        if column in self.frame.columns:
            return
        by_lower_case = {name.lower(): name for name in reversed(self.columns)}
        if close := difflib.get_close_matches(column.lower(), by_lower_case, n=1):
            hint = f"Did you mean “{by_lower_case[close[0]]}”?"
        else:
            hint = "Its columns are " + ", ".join(f"“{name[:60]}”" for name in self.columns[:6])
            hint += f" and {len(self.columns) - 6:,} more." if len(self.columns) > 6 else "."
            if self.detected.header_row is not None:
                hint += " If those are not its column names, choose the line of the column names in the file settings."
        raise InputError(f"The file has no column “{column}” (the {role}). {hint}")

    def place(self, row: int) -> str:
        """Where a row is, in words that lead a person to it."""
        if self.repeats is not None:
            return "one of the rows"
        if self.history.origins is not None:
            before = self
            while before.history.origins is not None and before.history.made_from is not None:
                before = before.history.made_from
            return before.place(int(self.history.origins[row]))
        for part in self.history.stacked:
            if row < len(part):
                return f"{part.place(row)} of “{part.name}”"
            row -= len(part)
        if self.lines is None:
            return f"row {row + 1}"
        return f"{'line' if self.detected.sheet is None else 'row'} {self.lines[row]}"

    def text(self, column: str, row: int) -> str:
        codes, texts = self.distinct_texts(column)
        return str(texts[int(codes[row])].as_py())

    def texts(self, column: str) -> pd.Series:
        """The column as a CSV file would hold it."""
        cells = self.frame[column]
        if cells.dtype == "str":
            return cells.fillna("")
        codes, texts = self.distinct_texts(column)
        return pd.Series(pd.array(texts.take(codes), dtype="str"), index=cells.index)

    def trimmed_texts(self, column: str) -> pa.Array:
        return trimmed(cell_texts(self.texts(column)))

    def levels(self, column: str) -> Levels:
        codes, texts = self.distinct_texts(column)
        return self.remembered(column, "levels", lambda: Levels(codes, tuple(texts.to_numpy(zero_copy_only=False))))

    def numbers(self, column: str, *, counts: bool = False) -> Numbers:
        """Raises `InputError` for a cell, such as 1,234, that nothing settles. Among `counts` it is thousands."""
        return self.remembered(column, ("numbers", counts), lambda: self._numbers(column, counts))

    def numbers_or_nan(self, column: str) -> FloatArray:
        """For a column that has no role yet: all NaN where `numbers` would have to ask about a cell."""
        try:
            return self.numbers(column).values
        except InputError:
            return np.full(len(self), np.nan)

    def is_numeric(self, column: str) -> bool:
        """Whether the column is one of numbers, give or take a few stray cells. Never raises."""
        if is_typed_number(self.frame[column]):
            return bool(self.frame[column].notna().any())
        written = self.written_numbers(column)
        return self.holds_mostly(column, written.is_number, strays=written.is_text)

    def holds_mostly(self, column: str, wanted: BoolArray, strays: BoolArray) -> bool:
        """Whether the stray cells are few beside the wanted ones. Both are choices among `distinct_texts`."""
        rows = self.remembered(column, "rows", lambda: np.bincount(self.distinct_texts(column)[0], self.repeats))
        return bool(rows[strays].sum() < _STRAY_SHARE * rows[wanted].sum())

    def count_distinct_numbers(self, column: str) -> int:
        """How many of the column's different texts are numbers. Never raises."""
        return int(self.written_numbers(column).is_number.sum())

    def has_percentages(self, column: str) -> bool:
        return not is_typed_number(self.frame[column]) and bool(self.written_numbers(column).is_percentage.any())

    def distinct_texts(self, column: str) -> tuple[IntArray, pa.Array]:
        """As `levels`, without the cost of a Python string for each."""
        return self.remembered(column, "distinct", lambda: _distinct_texts(self.frame[column]))

    def read_together(self, columns: Iterable[str]) -> None:
        """Find these columns' distinct texts two at a time, which is most of the work of reading a large file's."""
        untyped = [column for column in dict.fromkeys(columns) if self.frame[column].dtype == "str"]
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(self.distinct_texts, untyped))

    def written_numbers(self, column: str) -> WrittenNumbers:
        """Of `distinct_texts`."""
        return self.remembered(column, "written", lambda: WrittenNumbers(self.distinct_texts(column)[1]))

    def _reading(self, column: str | None) -> _Reading:
        return self._readings.setdefault(column, _Reading())

    def _numbers(self, column: str, counts: bool) -> Numbers:
        if is_typed_number(self.frame[column]):
            numbers = Numbers(_typed_values(self.frame[column]), np.zeros(len(self), bool))
        else:
            numbers = self._parse(column, counts)
        numbers.values.flags.writeable = numbers.is_text.flags.writeable = False
        return numbers

    def _parse(self, column: str, counts: bool) -> Numbers:
        codes, texts = self.distinct_texts(column)
        written = self.written_numbers(column)

        def describe(level: int) -> str:
            return f"“{texts[level].as_py()}” in “{column}”, {self.place(int(np.argmax(codes == level)))},"

        if self.sources(column):
            values = np.concatenate(self.in_each_file(column, lambda t, name: t.numbers(name, counts=counts).values))
        else:
            values = written.values(self.settings_of(column), describe, counts=counts)[codes]
        if written.is_percentage.any() and (unsigned := ~written.is_percentage[codes] & (np.abs(values) > 1)).any():
            raise InputError(
                f"{describe(int(codes[unsigned.argmax()]))} has no percent sign, while other cells of that column have "
                "one. Write the whole column in one way."
            )
        return Numbers(values, written.is_text[codes])

    def in_each_file(self, column: str, read: Callable[[Table, str], NDArray[Any]]) -> list[NDArray[Any]]:
        """Something of each row, read in each of the column's sources. A fault names its file."""
        parts, sources = [], self.sources(column)
        for table, name, rows in sources:
            try:
                part = read(table, name)
            except InputError as error:
                if len(sources) > 1 or table.name != self.name:
                    error.args = (f"In the file “{table.name}”: {error}",)
                raise
            empty = np.array([False if part.dtype == bool else None], part.dtype)
            parts.append(part if rows is None else np.concatenate([part, empty])[rows])
        return parts


def _distinct_texts(cells: pd.Series) -> tuple[IntArray, pa.Array]:
    codes, texts = _factorise(cells)
    tidy = trimmed(texts)
    if not tidy.equals(texts) or cells.dtype != "str" or cells.hasnans:
        merged = pc.dictionary_encode(tidy)
        codes, texts = merged.indices.to_numpy()[codes], merged.dictionary
    codes = codes.astype(np.int32, copy=False)
    codes.flags.writeable = False
    return codes, texts


def _factorise(column: pd.Series) -> tuple[IntArray, pa.Array]:
    try:
        codes, values = pd.factorize(column)
    except (TypeError, NotImplementedError):  # Lists and records cannot be hashed.
        codes, values = pd.factorize(column.map(str, na_action="ignore"))
    texts = cell_texts(pd.Series(np.asarray(values) if isinstance(values, pd.CategoricalIndex) else values))
    if len(codes) and codes.min() < 0:
        return np.where(codes < 0, len(texts), codes), pa.concat_arrays([texts, pa.array([""], texts.type)])
    return codes, texts


def _typed_values(column: pd.Series) -> FloatArray:
    if column.dtype.kind == "f" and column.dtype.itemsize == 4:
        # Widened in binary, a single-precision 0.7 would fall short of a cut-off of 0.7.
        decimals = pa.array(column.to_numpy(np.float32, na_value=np.nan)).cast(pa.string())
        return decimals.cast(pa.float64()).to_numpy()
    return column.to_numpy(np.float64, na_value=np.nan, copy=True)
