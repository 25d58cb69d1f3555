"""Dates as people write them. Where a column does not show whether day or month comes first, the auditor is asked."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fairdash.arrays import BoolArray, IntArray
from fairdash.data.columns.numbers import MISSING_MARKS
from fairdash.data.columns.values import quote_some
from fairdash.data.table import Table
from fairdash.errors import InputError
from fairdash.plan import Plan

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
_CENTURY_PIVOT = 69
"""As in POSIX: 68 is 2068, and 69 is 1969."""
_STRAY_SHARE = 0.05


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


def read_dates(table: Table, plan: Plan, column: str) -> Dates:
    """Every row's date. Raises `InputError` where nothing settles the order of day and month."""
    codes, texts = table.distinct_texts(column)
    written = _WrittenDates(texts)
    month_first = _is_month_first(written, table, plan, column)
    days = written.month_first if month_first else written.day_first
    marks = pa.array([mark.lower() for mark in plan.missing.get(column, ())], texts.type)
    marked = _among(pc.utf8_lower(texts), marks)
    no_value = marked | _among(pc.utf8_lower(texts), pa.array(sorted(MISSING_MARKS), texts.type))
    days = np.where(marked, np.datetime64("NaT", "D"), days)
    return Dates(days[codes], (np.isnat(days) & ~no_value)[codes], written.short_year[codes])


def holds_dates(table: Table, column: str) -> bool:
    """Whether the column is one of dates, give or take a few stray cells. Never raises."""
    codes, texts = table.distinct_texts(column)
    written = _WrittenDates(texts)
    is_date = ~np.isnat(written.day_first) | ~np.isnat(written.month_first)
    is_stray = ~is_date & ~_among(pc.utf8_lower(texts), pa.array(sorted(MISSING_MARKS), texts.type))
    rows = np.bincount(codes, table.repeats, len(texts))
    return bool(rows[is_stray].sum() < _STRAY_SHARE * rows[is_date].sum())


def held_instead(table: Table, column: str) -> str:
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
        self.short_year, either_order = np.zeros((2, len(texts)), bool)
        unread, lowered = np.arange(len(texts)), pc.utf8_lower(texts)
        for pattern in (*_UNAMBIGUOUS, _EITHER_ORDER):
            parts = pc.extract_regex(lowered.take(unread), pattern)
            matched = parts.is_valid().to_numpy(zero_copy_only=False)
            found, unread, parts = unread[matched], unread[~matched], parts.drop_null()
            months = parts.field("month")
            if _MONTH_NAME in pattern:
                months = pc.add(pc.index_in(months, pa.array(_MONTHS, months.type)), 1)
            for numbers, part in ((year, parts.field("year")), (month, months), (day, parts.field("day"))):
                numbers[found] = part.cast(pa.int64()).to_numpy()
            self.short_year[found] = pc.utf8_length(parts.field("year")).to_numpy() == 2
            either_order[found] = pattern == _EITHER_ORDER
        year += self.short_year * np.where(year < _CENTURY_PIVOT, 2000, 1900)
        self.day_first = _calendar_days(year, month, day)
        self.month_first = np.where(either_order, _calendar_days(year, day, month), self.day_first)


def _calendar_days(year: IntArray, month: IntArray, day: IntArray) -> DateArray:
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    exists = (year >= 1) & (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    return np.where(exists, days, np.datetime64("NaT", "D"))


def _is_month_first(written: _WrittenDates, table: Table, plan: Plan, column: str) -> bool:
    codes, texts = table.distinct_texts(column)
    by_day, by_month = ~np.isnat(written.day_first), ~np.isnat(written.month_first)
    proves_day, proves_month = by_day & ~by_month, by_month & ~by_day

    def cell(levels: BoolArray) -> str:
        row = int(levels[codes].argmax())
        return f"“{texts[int(codes[row])].as_py()}” on {table.place(row)}"

    stated = table.settings_of(column).date_order or plan.file.date_order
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


def _among(texts: pa.Array, wanted: pa.Array) -> BoolArray:
    return pc.is_in(texts, wanted).to_numpy(zero_copy_only=False)
