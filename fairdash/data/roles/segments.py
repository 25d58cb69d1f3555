"""Which segment each row is in: its job, product or site, or the period of its date."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fairdash.arrays import BoolArray, IntArray
from fairdash.data.columns.column import read_column
from fairdash.data.columns.dates import DateArray, holds_dates
from fairdash.data.columns.values import TextColumn, categorise, quote_some
from fairdash.data.dataset import Dataset
from fairdash.data.roles.features import MISSING_LEVEL, with_missing_level
from fairdash.errors import InputError
from fairdash.plan.breakdown import Period

MOST_SEGMENTS = 500
NO_DATE = "(no date)"

MONTHS_IN: dict[Period, int] = {"month": 1, "quarter": 3, "year": 12}
# A long weekend at either end of a period does not make it incomplete.
_FEWEST_DAYS_SHORT = 4


@dataclass(frozen=True, eq=False)
class Calendar:
    """The periods that have rows, in order. They are the first of their column's segments."""

    days: DateArray
    """Each row's date, or NaT."""
    starts: DateArray
    is_incomplete: BoolArray


@dataclass(frozen=True, eq=False)
class Segmentation:
    """The segments of one column. Every row is in one: those with no value make a segment of their own."""

    column: str
    labels: tuple[str, ...]
    codes: IntArray
    calendar: Calendar | None = None

    def positions(self) -> list[IntArray]:
        """The rows of each segment, in the file's order."""
        # Sixteen bits let NumPy sort by radix, in one pass.
        order = np.argsort(self.codes.astype(np.int16), kind="stable")
        return np.split(order, np.cumsum(np.bincount(self.codes, minlength=len(self.labels)))[:-1])


def read_segments(data: Dataset) -> tuple[Segmentation, ...]:
    settings = data.plan.segments
    if settings is None:
        return ()
    dated = [column for column in settings.by if holds_dates(data.table, column, or_periods=bool(settings.period))]
    if len(dated) > 1:
        raise InputError(f"{quote_some(dated)} hold dates, and an audit follows one over time. Keep one of them.")
    if dated and not settings.period:
        raise InputError(f"“{dated[0]}” holds dates, so its segments need a period: month, quarter or year.")
    if settings.period and not dated:
        raise InputError(
            f"Segments by {settings.period} need a column of dates, such as 2024-06-30, and too many cells of "
            f"{quote_some(settings.by, 'or')} are not dates. Choose a date column, or remove the period."
        )
    return tuple(
        _by_period(data, column, settings.period) if settings.period and column in dated else _by_value(data, column)
        for column in settings.by
    )


def _by_value(data: Dataset, column: str) -> Segmentation:
    cells = TextColumn.read(data.table, column, data.rows)
    values = categorise(cells, data.counts, unknown=(MISSING_LEVEL, *data.plan.missing.get(column, ())))
    if len(values.labels) > MOST_SEGMENTS:
        raise InputError(
            f"“{column}” has {len(values.labels):,} different values, and an audit can be broken down into "
            f"{MOST_SEGMENTS:,} segments at most. Merge some in a derived column, or choose another column."
        )
    codes, labels = with_missing_level(values.codes, values.labels)
    if data.plan.segments and data.plan.segments.same_people:
        # Systems are all of one size, and a file lists the earlier first.
        order = np.argsort(np.unique(codes, return_index=True)[1])
        labels, codes = tuple(labels[code] for code in order), np.argsort(order)[codes]
    return Segmentation(column, labels, codes)


def pools_systems(data: Dataset) -> bool:
    """Whether the rows hold the same people under several systems, so that a figure of them all would mean nothing."""
    settings = data.plan.segments
    return bool(settings and settings.same_people) and any(len(each.labels) > 1 for each in read_segments(data))


def _by_period(data: Dataset, column: str, period: Period) -> Segmentation:
    days = read_column(data.table, data.plan, column).dates.values[data.rows]
    is_dated = ~np.isnat(days)
    if not is_dated.any():
        raise InputError(f"None of the rows audited has a date in “{column}”.")
    distinct, day_of_row = np.unique(days[is_dated], return_inverse=True)
    length = MONTHS_IN[period]
    months = distinct.astype("datetime64[M]").astype(np.int64) // length * length
    first_months, period_of_day = np.unique(months, return_inverse=True)
    if len(first_months) > MOST_SEGMENTS:
        raise InputError(
            f"“{column}” covers {len(first_months):,} {period}s, and an audit can be broken down into "
            f"{MOST_SEGMENTS:,} at most. Choose a longer period, or filter the dates."
        )
    codes = np.full(len(days), -1)
    codes[is_dated] = period_of_day[day_of_row]
    starts, next_starts = (
        edges.astype("datetime64[M]").astype("datetime64[D]") for edges in (first_months, first_months + length)
    )
    labels = tuple(_period_label(month, period) for month in first_months.tolist())
    calendar = Calendar(days, starts, _incomplete(distinct, starts, next_starts))
    codes, labels = with_missing_level(codes, labels, NO_DATE)
    return Segmentation(column, labels, codes, calendar)


def _period_label(months_since_1970: int, period: Period) -> str:
    years, month = divmod(months_since_1970, 12)
    return f"{1970 + years}" + {"month": f"-{month + 1:02}", "quarter": f"-Q{month // 3 + 1}", "year": ""}[period]


def period_number(label: str, period: Period) -> int:
    """How many periods lie between the start of year 0 and the one with this label.

    >>> period_number("2025-Q1", "quarter") - period_number("2024-Q3", "quarter")
    2
    """
    year, _, part = label.partition("-")
    return int(year) * (12 // MONTHS_IN[period]) + int(part.removeprefix("Q") or 1) - 1


def _incomplete(days: DateArray, starts: DateArray, next_starts: DateArray) -> BoolArray:
    """Periods that begin before the file does, or end after it, by as much as a usual wait between its dates."""
    waits = np.diff(days).astype(np.int64)
    usual = np.quantile(waits, 0.9, method="lower") if len(waits) else 0
    days_short = np.maximum(days[0] - starts, next_starts - days[-1] - np.timedelta64(1, "D")).astype(np.int64)
    return days_short >= max(usual, _FEWEST_DAYS_SHORT)
