"""Which of a file's first rows are titles, column names and units, and where its data begins."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, count
from typing import Literal, NamedTuple

import numpy as np

from fairdash.data.capacity import check_shape
from fairdash.data.columns.cells import cell_text, trim
from fairdash.data.columns.numbers import WrittenNumbers
from fairdash.errors import InputError

SAMPLE_ROWS = 300

_PLACEHOLDER = re.compile(r"(?i)(?:[a-z]|var|col|column|field|unnamed)[ _:]*\d+")
_UNIT = re.compile(
    r"(?i)%|[$€£]|usd|eur|gbp|years?|yrs?|months?|days?|hours?|points?|pts|count|units?|[01] ?[-–/] ?\d+"
    r"|text|string|number|numeric|integer|float|date"
)
_BRACKETED = re.compile(r"[(\[].*[)\]]")
_YEAR = re.compile(r"(?:19|20)\d\d")
_RULE = re.compile(r"[-–—=+:_ ]+")


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass
class Layout:
    names: list[str]
    header_row: int
    """The line of the column names, or 0."""
    first_line: int
    """No line before this one is data."""
    header: list[str]
    """The names as the file has them."""
    decimal: Literal[".", ","] | None = None
    notes: list[str] = field(default_factory=list)
    set_aside: Counter[str] = field(default_factory=Counter)


def find_layout(sample: Sequence[Row], header_row: int | None, header_rows: int | None = None) -> Layout:
    """Lay out a file from its first rows. `header_row` is the line of the column names, 0 for none, None to detect."""
    check_shape(0, max((len(row.cells) for row in sample), default=0))
    rows = [Row(line, [trim(cell) for cell in cells]) for line, cells in sample]
    rows = [row for row in rows if any(row.cells)]
    if not rows:
        raise InputError("The file is empty.")
    if header_row:
        start = next((index for index, row in enumerate(rows) if row.line == header_row), -1)
        if start < 0:
            raise InputError(f"The file settings put the column names on line {header_row}, which is empty.")
    else:
        start = _count_titles(rows)
    is_tiered = header_row != 0 and (header_rows or 1) > 1
    if is_tiered and not header_row:
        start = _top_of_names(rows, start, header_rows or 1)
    columns = _Columns(rows[start:])
    if header_rows and header_row != 0:
        headings = header_rows
    else:
        headings = columns.count_headings(columns.starts_with_header() if header_row is None else header_row > 0)
    heading_rows = rows[start : start + headings]
    if is_tiered:
        layout = _join_names(heading_rows, columns.width)
    else:
        layout = _name_columns(heading_rows, columns.width, keep_first=bool(header_row))
    layout.decimal = columns.decimal_mark(headings)
    layout.first_line = rows[start + headings].line if start + headings < len(rows) else sample[-1].line + 1
    if start:
        layout.set_aside["title"] = start
        layout.notes.insert(0, f"{_lines(rows[:start])} above the table: read as a title, not as data.")
    if blank := sum(row.line < layout.first_line for row in sample) - start - headings:
        layout.set_aside["blank"] = blank
    return layout


def name_typed_columns(labels: Iterable[object]) -> tuple[list[str], list[str]]:
    return _unique_names([trim(cell_text(label)) for label in labels])


def _unique_names(header: Sequence[str]) -> tuple[list[str], list[str]]:
    """Names that are neither empty nor repeated, and a note of each change. The first of a name keeps it."""
    taken = set(header)
    names: dict[str, None] = {}
    repeated, unnamed = [], []
    for position, written in enumerate(header, 1):
        name = written
        if not written or written in names:
            stem = written or f"column_{position}"
            candidates = chain([stem], (f"{stem}_{number}" for number in count(2)))
            name = next(candidate for candidate in candidates if candidate not in taken)
            taken.add(name)
            if written:
                repeated.append(f"“{written}” is repeated, so column {position} is called “{name}”.")
            else:
                unnamed.append(f"Column {position} has no name, so it is called “{name}”.")
        names[name] = None
    notes = repeated + unnamed
    return list(names), notes if len(notes) <= 5 else [*notes[:4], f"{len(notes) - 4} more columns were so named."]


def _usual(counts: Sequence[int]) -> int:
    """The commonest count; of equally common ones, the first."""
    return Counter(counts).most_common(1)[0][0]


def _fitted(cells: list[str], width: int) -> list[str]:
    """Cut, or padded with empty cells."""
    return (cells + [""] * width)[:width]


def _last_filled(row: Row) -> int:
    """The position of its last cell that holds anything, from 1."""
    return max(position for position, cell in enumerate(row.cells, 1) if cell)


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _count_titles(rows: Sequence[Row]) -> int:
    """A title is a comment, or has fewer cells than the rows of the table."""
    usual = sorted(map(_filled, rows))[len(rows) * 3 // 4]
    width = _usual([len(row.cells) for row in rows if _filled(row) >= usual])

    def is_plainly_title(row: Row) -> bool:
        is_sparse = _filled(row) == 1 < usual or _filled(row) * 2 < usual
        return row.cells[0].startswith("# ") or (is_sparse and bool(row.cells[0]))

    def may_be_title(row: Row) -> bool:
        is_short = len(row.cells) < width or _filled(row) <= 2 or _filled(row) * 2 < usual
        return is_plainly_title(row) or (is_short and _filled(row) < usual)

    def count_leading(is_title: Callable[[Row], bool]) -> int:
        """0 if every row is one, since a file is never all titles."""
        return next((index for index, row in enumerate(rows) if not is_title(row)), 0)

    plain, possible = count_leading(is_plainly_title), count_leading(may_be_title)
    if possible == plain or _Columns(rows[possible:]).starts_with_words():
        return possible
    return plain


class _Columns:
    """What each column of the sample usually holds, against which a row shows itself as heading or data."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.width = _usual([len(row.cells) for row in rows])
        self._cells = np.array([_fitted(row.cells, self.width) for row in rows], dtype=object)
        written = WrittenNumbers(list(self._cells.ravel()))
        self._is_number = written.is_number.reshape(self._cells.shape)
        self._is_text = written.is_text.reshape(self._cells.shape)

    def starts_with_words(self) -> bool:
        return len(self._cells) > 1 and not self._is_number[0].any() and self.starts_with_header()

    def starts_with_header(self) -> bool:
        first = list(self._cells[0])
        if len(self._cells) == 1 or self._counts_up(first):
            return True
        numeric = self._numeric_below(0)
        words_over_numbers = int((self._is_text[0] & numeric).sum())
        like_data = int((self._is_number[0] & numeric).sum()) + self._recurring(0)
        if words_over_numbers:
            return self._recurring(0) <= words_over_numbers or like_data * 2 <= self.width
        has_values = any(not _YEAR.fullmatch(cell) for cell in self._cells[0][self._is_number[0] & numeric])
        return not has_values and like_data * 2 <= sum(map(bool, first))

    def count_headings(self, has_header: bool) -> int:
        headings = int(has_header)
        while has_header and headings < min(3, len(self._cells) - 1) and self._is_further_heading(headings):
            headings += 1
        return headings

    def decimal_mark(self, headings: int) -> Literal[".", ","] | None:
        return WrittenNumbers(list(self._cells[headings:, self._numeric_below(headings - 1)].ravel())).decimal_mark()

    def _counts_up(self, first: list[str]) -> bool:
        """Columns may be named by their positions, or by successive years."""
        if self.width > 2 and first == [str(position) for position in range(self.width)]:
            return True
        numbers = [cell for cell, is_number in zip(first, self._is_number[0], strict=True) if is_number]
        if len(numbers) < 2 or not _YEAR.fullmatch(numbers[0]) or self._recurring(0):
            return False
        return numbers == [str(int(numbers[0]) + step) for step in range(len(numbers))]

    def _numeric_below(self, row: int) -> np.ndarray:
        return self._is_number[row + 1 :].sum(axis=0) > 2 * self._is_text[row + 2 :].sum(axis=0)

    def _recurring(self, row: int) -> int:
        """How many of a row's words come again in their own column, other than in a copy of the header."""
        below = self._cells[row + 1 :] == self._cells[row]
        if self._numeric_below(row).any():
            below = below[~below.all(axis=1)]
        return int((below.any(axis=0) & self._is_text[row]).sum())

    def _is_further_heading(self, row: int) -> bool:
        cells = [cell for cell in self._cells[row] if cell]
        if all(_RULE.fullmatch(cell) or _BRACKETED.fullmatch(cell) for cell in cells):
            return True
        numeric = self._numeric_below(row)
        if self._is_number[row].any() or self._recurring(row):
            return False
        words_over_numbers = self._cells[row][self._is_text[row] & numeric]
        # One word in a column of numbers may be a person's missing value, and that row must stay.
        return (
            len(set(words_over_numbers)) > 1
            or any(_UNIT.fullmatch(cell) for cell in words_over_numbers)
            or (_count_real_names(self._cells[row - 1]) == 0 and self._recurring(row + 1) == self.width)
            or (len(words_over_numbers) > 0 and _count_real_names(self._cells[row - 1]) * 2 <= self.width)
        )


def _count_real_names(cells: Sequence[str]) -> int:
    """The different cells that are no placeholder, unit or rule."""
    not_names = (_PLACEHOLDER, _UNIT, _BRACKETED, _RULE)
    return len({cell for cell in cells if cell and not any(pattern.fullmatch(cell) for pattern in not_names)})


def _name_columns(headings: Sequence[Row], width: int, keep_first: bool) -> Layout:
    if not headings:
        names = [f"column_{position}" for position in range(1, width + 1)]
        return Layout(names, 0, 0, [], notes=["The file has no column names, so its columns are numbered."])
    candidates = headings[:1] if keep_first else headings
    chosen = max(candidates, key=lambda row: _count_real_names(row.cells))
    # The header sets the width, so that rows that are all too short or too long are reported, not shifted.
    width = max(min(width, len(chosen.cells)), _last_filled(chosen))
    header = _fitted(chosen.cells, width)
    # A heading merged over two rows is held by the upper one.
    above = _fitted(headings[0].cells, width)
    names, notes = _unique_names([" ".join((own or upper).split()) for own, upper in zip(header, above, strict=True)])
    layout = Layout(names, chosen.line, 0, chosen.cells, notes=notes)
    if others := [row for row in headings if row is not chosen]:
        layout.set_aside["second heading or units"] = len(others)
        notes.insert(0, f"{_lines(others)}: read as a second heading or units. The names are from line {chosen.line}.")
    return layout


def _top_of_names(rows: Sequence[Row], start: int, header_rows: int) -> int:
    """An upper row of names is sparse, and so was taken for a title. A real title has only its first cell."""
    top = start
    while top > max(start - header_rows + 1, 0) and any(rows[top - 1].cells[1:]):
        top -= 1
    return top


def _join_names(headings: Sequence[Row], width: int) -> Layout:
    """Each column's names from the top down. A name runs on to the right while there are names beneath it."""
    width = max(width, *map(_last_filled, headings))
    header, spanning = [], [""] * len(headings)
    for cells in zip(*(_fitted(row.cells, width) for row in headings), strict=True):
        first = next((tier for tier, cell in enumerate(cells) if cell), 0)
        tiers = [*spanning[:first], *cells[first:]]
        header.append(" ".join(" ".join(tiers).split()))
        spanning = [name if any(tiers[tier + 1 :]) else "" for tier, name in enumerate(tiers)]
    names, notes = _unique_names(header)
    notes.insert(0, f"{_lines(headings)}: joined to name the columns.")
    return Layout(names, headings[0].line, 0, header, notes=notes)


def _lines(rows: Sequence[Row]) -> str:
    return f"Line {rows[0].line}" if len(rows) == 1 else f"Lines {rows[0].line} to {rows[-1].line}"
