"""Dates as people write them. Where a column does not show whether day or month comes first, the auditor is asked."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fairdash.arrays import BoolArray, IntArray
from fairdash.data.columns.numbers import is_missing_mark
from fairdash.data.columns.values import quote_some
from fairdash.data.table import Table
from fairdash.errors import InputError

DateArray = NDArray[np.datetime64]

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_TIME = r"(?:[t ,:]+\d\d?[:.]\d\d.*)?$"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_YEAR, _DAY = r"(?P<year>\d{4}|\d\d)", r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_MONTH_NAME = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_UNAMBIGUOUS = (
    rf"^(?P<year>\d{{4}})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?){_TIME}",
    rf"^(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d){_TIME}",
    rf"^{_WEEKDAY}{_DAY}[-/ ]?{_MONTH_NAME}[-/, ]*{_YEAR}{_TIME}",
    rf"^{_WEEKDAY}{_MONTH_NAME}[-/ ]{_DAY}[-/, ]+{_YEAR}{_TIME}",
)
_EITHER_ORDER = rf"^(?P<day>\d\d?)[-/.] ?(?P<month>\d\d?)[-/.] ?{_YEAR}{_TIME}"
_PERIODS = (
    r"^(?P<year>(?:19|20)\d\d)[-/m](?P<month>\d\d?)$",
    r"^(?P<month>\d\d?)[-/](?P<year>(?:19|20)\d\d)$",
    rf"^{_MONTH_NAME}[-/, ]*(?P<year>\d{{4}})$",
    r"^(?P<year>\d{4})[-/ ]?q(?P<quarter>[1-4])$",
    r"^q(?P<quarter>[1-4])[-/ ]?(?P<year>\d{4})$",
)
"""Whole months and quarters, each of which is read as its first day."""
_TEXTS_EXAMINED = 200
_CENTURY_PIVOT = 69
"""As in POSIX: 68 is 2068, and 69 is 1969."""


class DateOrderError(InputError):
    def __init__(self, doubt: str) -> None:
        super().__init__(
            f'{doubt} Choose the order of dates in the file settings (in a plan file, date_order = "day_first" or '
            '"month_first" under [file]).'
        )
        self.doubt = doubt


@dataclass(frozen=True)
class Dates:
    values: DateArray
    """Whole days, NaT where a row has no date."""
    is_text: BoolArray
    """Cells that are neither a date, nor empty, nor marked as missing."""
    century_assumed: BoolArray
    """Dates whose year has two digits."""


def dates_in(table: Table, column: str, marks: Sequence[str], date_order: str | None) -> Dates:
    """Every row's date. Raises `InputError` where nothing settles the order of day and month."""
    codes, texts = table.distinct_texts(column)
    marked = pc.is_in(pc.utf8_lower(texts), pa.array([mark.lower() for mark in marks], texts.type))
    marked = marked.to_numpy(zero_copy_only=False)
    days = np.where(marked[codes], np.datetime64("NaT", "D"), _days(table, column, date_order))
    no_value = (marked | is_missing_mark(texts))[codes]
    return Dates(days, np.isnat(days) & ~no_value, _written(table, column).short_year[codes])


def _days(table: Table, column: str, date_order: str | None) -> DateArray:
    if table.sources(column):
        return np.concatenate(table.in_each_file(column, lambda own, name: _days(own, name, date_order)))
    written = _written(table, column)
    month_first = _is_month_first(written, table, column, table.settings_of(column).date_order or date_order)
    return (written.month_first if month_first else written.day_first)[table.distinct_texts(column)[0]]


def _written(table: Table, column: str) -> _WrittenDates:
    return table.remembered(column, "dates", lambda: _WrittenDates(table.distinct_texts(column)[1]))


def holds_dates(table: Table, column: str, *, or_periods: bool = False) -> bool:
    """Whether the column is one of dates, give or take a few stray cells. Never raises.

    Months such as 2024-01 serve as well as categories, so they count only where they are asked for.
    """
    texts = table.distinct_texts(column)[1]
    if len(texts) > _TEXTS_EXAMINED and not _WrittenDates(texts[:_TEXTS_EXAMINED]).is_date.any():
        return False
    written = _written(table, column)
    is_date = written.is_date & (or_periods | ~written.is_period)
    return table.holds_mostly(column, is_date, strays=~is_date & ~is_missing_mark(texts))


def swapped_by_a_spreadsheet(table: Table, column: str) -> BoolArray:
    """The rows whose day and month seem to have changed places.

    A spreadsheet that expects the other order turns every text that it can into a date, wrongly, and leaves those
    with a day past the 12th as text. So no true date has such a day, and every text has.
    """
    if table.sources(column):
        return np.concatenate(table.in_each_file(column, swapped_by_a_spreadsheet))
    written = _written(table, column)
    as_text, as_date = written.is_date & written.either_order, written.is_date & ~written.either_order
    day_of_month = (written.day_first - written.day_first.astype("datetime64[M]")).astype(np.int64) + 1
    reads_both_ways = ~np.isnat(written.day_first) & ~np.isnat(written.month_first)
    is_damaged = as_text.any() and not reads_both_ways[as_text].any() and (day_of_month[as_date] <= 12).all()
    return (as_date & ~written.is_period & is_damaged)[table.distinct_texts(column)[0]]


def held_instead_of_dates(table: Table, column: str) -> str:
    """For a message about a column that has no dates."""
    held = f"It holds {quote_some(table.levels(column).labels, most=3)}."
    if table.is_numeric(column):
        held += " If those are a spreadsheet's numbers for days, format the column as dates and save it again."
    return held


def whole_years(earlier: DateArray, later: DateArray) -> NDArray[np.float64]:
    """Completed years, as an age is counted; NaN without both dates. A leap-day birthday passes on 1 March."""

    def as_number(days: DateArray) -> IntArray:
        months = days.astype("datetime64[M]")
        years, month = np.divmod(months.astype(np.int64), 12)
        return years * 10_000 + month * 100 + (days - months).astype(np.int64)

    return np.where(np.isnat(earlier) | np.isnat(later), np.nan, (as_number(later) - as_number(earlier)) // 10_000)


class _WrittenDates:
    """Distinct texts, read with the day first and with the month first wherever they allow both."""

    def __init__(self, texts: pa.Array) -> None:
        year, month, day = np.zeros((3, len(texts)), np.int64)
        self.short_year, self.either_order, self.is_period = np.zeros((3, len(texts)), bool)
        unread, lowered = np.arange(len(texts)), pc.utf8_lower(texts)
        for pattern in (*_UNAMBIGUOUS, _EITHER_ORDER, *_PERIODS):
            parts = pc.extract_regex(lowered.take(unread), pattern)
            matched = parts.is_valid().to_numpy(zero_copy_only=False)
            found, unread, parts = unread[matched], unread[~matched], parts.drop_null()
            year[found], month[found] = _whole_numbers(parts.field("year")), _months(parts, pattern)
            day[found] = 1 if pattern in _PERIODS else _whole_numbers(parts.field("day"))
            self.short_year[found] = pc.utf8_length(parts.field("year")).to_numpy() == 2
            self.either_order[found], self.is_period[found] = pattern == _EITHER_ORDER, pattern in _PERIODS
        year += self.short_year * np.where(year < _CENTURY_PIVOT, 2000, 1900)
        self.day_first = _calendar_days(year, month, day)
        self.month_first = np.where(self.either_order, _calendar_days(year, day, month), self.day_first)
        self.is_date = ~np.isnat(self.day_first) | ~np.isnat(self.month_first)


def _whole_numbers(digits: pa.Array) -> IntArray:
    return digits.cast(pa.int64()).to_numpy()


def _months(parts: pa.StructArray, pattern: str) -> IntArray:
    if "<quarter>" in pattern:
        return 3 * _whole_numbers(parts.field("quarter")) - 2
    months = parts.field("month")
    if _MONTH_NAME in pattern:
        return _whole_numbers(pc.index_in(months, pa.array(_MONTHS, months.type))) + 1
    return _whole_numbers(months)


def _calendar_days(year: IntArray, month: IntArray, day: IntArray) -> DateArray:
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    exists = (year >= 1) & (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    return np.where(exists, days, np.datetime64("NaT", "D"))


def _is_month_first(written: _WrittenDates, table: Table, column: str, stated: str | None) -> bool:
    codes, texts = table.distinct_texts(column)
    by_day, by_month = ~np.isnat(written.day_first), ~np.isnat(written.month_first)
    proves_day, proves_month = by_day & ~by_month, by_month & ~by_day

    def cell(levels: BoolArray) -> str:
        row = int(levels[codes].argmax())
        return f"“{texts[int(codes[row])].as_py()}” on {table.place(row)}"

    if proves_day.any() and proves_month.any():
        if stated:
            return stated == "month_first"
        raise DateOrderError(
            f"The dates in “{column}” are written in two ways: {cell(proves_day)} has the day first, and "
            f"{cell(proves_month)} the month. Those in the order that you do not choose cannot be read."
        )
    if proves_day.any() or proves_month.any():
        return bool(proves_month.any())
    doubtful = by_day & (written.day_first != written.month_first)
    if doubtful.any() and not stated:
        raise DateOrderError(
            f"In “{column}”, {cell(doubtful)} could have the day or the month first, and no other date settles it."
        )
    return stated == "month_first"
