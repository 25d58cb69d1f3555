"""A column read once: its kind, its numbers or dates, and the cells that hold no value. Every role uses it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pyarrow.compute as pc

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.data.capacity import LARGEST_NUMBER
from fairdash.data.columns.bands import Spans, written_range
from fairdash.data.columns.cells import is_typed_number
from fairdash.data.columns.dates import Dates, dates_in, holds_dates
from fairdash.data.columns.non_answers import looks_like_no_answer
from fairdash.data.columns.numbers import is_missing_mark
from fairdash.data.columns.values import rows_holding
from fairdash.data.table import Table
from fairdash.plan import Plan

Kind = Literal["number", "date", "code", "category"]

MOST_NUMBERS_READ_AS_CODES = 20
_MOST_WORDS_AMONG_NUMBERS = 10
_MOST_TEXTS_EXAMINED = 1_000
_DAYS_IN_A_YEAR = 365.25


@dataclass(frozen=True, eq=False)
class TypedColumn:
    """Arrays have an entry for every row of the table, which keeps whatever is slow to work out."""

    table: Table
    name: str
    marks: tuple[str, ...] = ()
    """What the plan lists as no value."""
    date_order: str | None = None

    @property
    def kind(self) -> Kind:
        """What it is taken for where its role leaves that open. Never raises."""
        return self.table.remembered(self.name, "kind", self._kind)

    @cached_property
    def marked(self) -> BoolArray:
        return rows_holding(self.table, self.name, self.marks)

    @property
    def is_blank(self) -> BoolArray:
        if is_typed_number(cells := self.table.frame[self.name]):
            return cells.isna().to_numpy()
        codes, texts = self.table.distinct_texts(self.name)
        return codes == texts.index("").as_py()

    @property
    def is_blank_or_marked(self) -> BoolArray:
        return self.is_blank | self.marked

    @property
    def no_value(self) -> BoolArray:
        """Blank, listed as missing, or a usual mark such as NA. Not for groups, among which NA may be Namibia."""
        codes, texts = self.table.distinct_texts(self.name)
        return is_missing_mark(texts)[codes] | self.marked

    @property
    def spans(self) -> Spans:
        """As numbers and ranges. Raises `InputError` for a cell, such as 1,234, that nothing settles."""
        return self.table.remembered(self.name, ("spans", self.marks), self._spans)

    @property
    def dates(self) -> Dates:
        """Raises `InputError` where nothing settles the order of day and month."""
        return dates_in(self.table, self.name, self.marks, self.date_order)

    def numbers(self, rows: IntArray | None = None) -> FloatArray:
        """One finite number for each row, or NaN. A date is a year with its fraction, such as 2024.5."""
        if self.kind == "date":
            days = self.dates.values
            values = np.where(np.isnat(days), np.nan, 1970 + days.astype(np.int64) / _DAYS_IN_A_YEAR)
        else:
            values = self.spans.typical
        return values if rows is None else values[rows]

    def plain_numbers(self, *, counts: bool = False) -> FloatArray:
        """Each cell that is itself a number, even an infinite one; NaN for a range, a date, text or a mark."""
        return np.where(self.marked, np.nan, self.table.numbers(self.name, counts=counts).values)

    @property
    def is_in_per_cent(self) -> bool:
        """Whether its numbers are fractions that the file writes with a per cent sign."""
        return self.table.has_percentages(self.name) or (self._has_per_cent_ranges and self._ranges_are_fractions)

    def takes_as_per_cent(self, limits: Sequence[float]) -> bool:
        """Whether a plan's cutoff, band edges or range mean 80% by 80, and not by 0.8.

        They do if, as fractions, they would lie far above nearly every cell.
        """
        if not limits or not self.is_in_per_cent:
            return False
        sizes = np.abs(self.spans.typical)
        top = float(np.nanquantile(sizes, 0.95)) if not np.isnan(sizes).all() else 1.0
        return max(map(abs, limits)) >= min(10 * top, max(2.0, 2 * top))

    def on_its_scale(self, limits: Sequence[float]) -> list[float]:
        """A plan's numbers, to be compared with this column's."""
        # Moving the point in the text keeps 7.1 exactly equal to a cell of 7.1%.
        return [float(f"{limit:.12f}e-2") for limit in limits] if self.takes_as_per_cent(limits) else list(limits)

    def _kind(self) -> Kind:
        table, name = self.table, self.name
        if is_typed_number(table.frame[name]):
            return "number" if table.is_numeric(name) else "category"
        has_many_numbers = table.count_distinct_numbers(name) > MOST_NUMBERS_READ_AS_CODES
        if table.is_numeric(name) or (has_many_numbers and self._has_few_words()):
            return "code" if self._is_padded_with_zeros() else "number"
        return "date" if holds_dates(table, name) else "category"

    def _has_few_words(self) -> bool:
        """So many different numbers are no categories, however many people share a range or a word among them."""
        texts = self._texts_among_numbers()
        words = [text for text in texts.values() if written_range(text) is None]
        return len(texts) < _MOST_TEXTS_EXAMINED and len(words) <= _MOST_WORDS_AMONG_NUMBERS

    def _is_padded_with_zeros(self) -> bool:
        """As postcodes and county codes are: whole numbers of one width, which many people share."""
        texts = self.table.distinct_texts(self.name)[1]
        if 2 * len(texts) > len(self.table) and self.table.repeats is None:
            return False
        digits = texts.filter(self.table.written_numbers(self.name).is_number)
        if not pc.any(pc.starts_with(digits, "0")).as_py() or not pc.all(pc.utf8_is_digit(digits)).as_py():
            return False
        widths = pc.unique(pc.utf8_length(digits)).to_pylist()
        return len(widths) == 1 and widths[0] > 1

    def _texts_among_numbers(self) -> dict[int, str]:
        """By their position among the column's distinct texts."""
        if is_typed_number(self.table.frame[self.name]):
            return {}
        positions = np.flatnonzero(self.table.written_numbers(self.name).is_text)[:_MOST_TEXTS_EXAMINED]
        texts = self.table.distinct_texts(self.name)[1].take(positions)
        return dict(zip(positions.tolist(), texts.to_pylist(), strict=True))

    @property
    def _has_per_cent_ranges(self) -> bool:
        return any("%" in text and written_range(text) for text in self._texts_among_numbers().values())

    @property
    def _ranges_are_fractions(self) -> bool:
        """Beside bare numbers such as 36 and 49, "50%-60%" runs from 50 to 60."""
        values = self.table.numbers(self.name).values
        return self.table.has_percentages(self.name) or not (np.abs(values[~self.marked]) > 1).any()

    def _spans(self) -> Spans:
        numbers = self.table.numbers(self.name)
        values, is_text = numbers.values, numbers.is_text & ~self.marked
        if (absent := self.marked | (values > LARGEST_NUMBER) | (values < -LARGEST_NUMBER)).any():
            values = np.where(absent, np.nan, values)
        if not is_text.any():
            return Spans(values, values, is_text)
        codes, texts = self.table.distinct_texts(self.name)
        ends, says_nothing = np.full((len(texts), 2), np.nan), np.zeros(len(texts), bool)
        whole = bool(np.all(np.isnan(values) | (values == np.floor(values))))
        as_fractions = self._ranges_are_fractions
        for code, text in self._texts_among_numbers().items():
            ends[code] = written_range(text if as_fractions else text.replace("%", ""), whole=whole) or np.nan
            says_nothing[code] = looks_like_no_answer(text)
        low, high = (np.where(is_text, ends[codes, side], values) for side in (0, 1))
        return Spans(low, high, is_text & np.isnan(low) & ~says_nothing[codes])


def read_column(table: Table, plan: Plan, name: str) -> TypedColumn:
    return TypedColumn(table, name, unknown_marks(plan, name), plan.file.date_order)


def unknown_marks(plan: Plan, name: str) -> tuple[str, ...]:
    return plan.attribute_settings(name).unknown + plan.missing.get(name, ())
