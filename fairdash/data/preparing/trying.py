"""What a form needs in order to offer a step of preparation, and to show its effect before it is taken."""

from __future__ import annotations

import datetime
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from fairdash.data.columns.dates import DateOrderError, dates_in
from fairdash.data.columns.non_answers import non_answers_among, not_genders_among
from fairdash.data.preparing.further_files import further_table
from fairdash.data.preparing.steps import preparing_plan, with_columns
from fairdash.data.reading.preview import first_rows
from fairdash.data.roles.counts import shares_in
from fairdash.data.suggesting.choices import distinct_values
from fairdash.data.table import Table
from fairdash.errors import InputError
from fairdash.formatting import format_value
from fairdash.plan import FileSettings
from fairdash.plan.preparation import ISO_DATE, Stack
from fairdash.plan.tables import CountColumns

_COMBINATIONS_SHOWN = 10
_ROWS_EXAMINED = 5_000


def tried(table: Table, draft: Mapping[str, Any], uploads: Mapping[str, bytes]) -> Table:
    """The table that a draft's files and derived columns make. Raises `InputError` where they cannot."""
    return with_columns(table, preparing_plan(draft, uploads))


def read_further(table: Table, uploads: Mapping[str, bytes], name: str, settings: FileSettings) -> Table:
    return further_table(table, preparing_plan({}, uploads), Stack(file=name, read=settings))


def has_same_columns(table: Table, other: Table) -> bool:
    return len(table.columns) == len(other.columns) and all(map(other.column_like, table.columns))


def likely_identifier(table: Table, other: Table) -> list[str]:
    """Of the columns that two tables share, the one that best tells the second's rows apart."""
    shared = {name: own for name in table.columns if (own := other.column_like(name))}
    variety = {name: other.frame[own].head(_ROWS_EXAMINED).astype("str").nunique() for name, own in shared.items()}
    return [max(variety, key=variety.__getitem__)] if variety else []


def what_becomes_what(before: Table, after: Table, sources: Sequence[str], name: str) -> pd.DataFrame:
    """The commonest combinations of a derived column's sources, each with its result. Every result comes first."""
    columns = [(before, before.column_like(source) or source) for source in dict.fromkeys(sources)] + [(after, name)]
    codes = pd.DataFrame(
        {position: table.distinct_texts(column)[0] for position, (table, column) in enumerate(columns)}
    )
    counted = codes.value_counts().reset_index()
    rank_within_result = counted.groupby(len(columns) - 1).cumcount()
    counted = counted.iloc[np.sort(np.argsort(rank_within_result, kind="stable")[:_COMBINATIONS_SHOWN])]
    headings = [*(column for _, column in columns[:-1]), f"→ {name}"]
    shown = {
        heading: table.distinct_texts(column)[1].take(counted[position].to_numpy()).to_pylist()
        for position, (heading, (table, column)) in enumerate(zip(headings, columns, strict=True))
    }
    return pd.DataFrame(shown | {"Rows like this": counted["count"].to_list()})


def rates_in_count_table(table: Table, counts: CountColumns) -> pd.DataFrame:
    """The first rows, each with its rate or, where that is given, with the people whom it comes to."""
    if counts.column == counts.total:
        raise InputError("Choose two different columns.")
    for name, use in counts.columns_used():
        if np.isnan(table.numbers(name, counts=use != "rate").values).all():
            raise InputError(f"“{name}” holds no numbers, so it cannot be a {use}.")
    shown, plan = first_rows(table), preparing_plan({}, {})
    is_fixed = isinstance(counts.total, int)
    totals = np.full(len(table), counts.total) if is_fixed else table.numbers(str(counts.total), counts=True).values
    if not counts.positive:
        people = (shares_in(table, plan, counts.column)[0] * totals)[: len(shown)]
        return shown.assign(**{"→ people": np.floor(people + 0.5)})
    parts = zip(
        table.numbers(counts.positive, counts=True).values[: len(shown)].tolist(), totals.tolist(), strict=False
    )
    return shown.assign(**{"→ rate": [format_value(part / whole if whole else None, "share") for part, whole in parts]})


def people_by_value(table: Table, column: str, count: str | None) -> pd.DataFrame:
    """A column's first values, each with its people in the whole file."""
    levels = table.levels(column)
    counts = np.nan_to_num(table.numbers(count, counts=True).values) if count in table.columns and count else None
    people = np.bincount(levels.codes, counts, len(levels.labels)).astype(np.int64)
    return pd.DataFrame({f"“{column}”": levels.labels, "People": people}).head(_COMBINATIONS_SHOWN)


def seeming_non_answers(table: Table, column: str) -> list[str]:
    values = distinct_values(table, column)
    return [values[index] for index in sorted({*non_answers_among(values), *not_genders_among(values)})]


def doubt_about_dates(table: Table, columns: Sequence[str]) -> str | None:
    """Why the auditor must say whether day or month comes first in one of these columns, if they must."""
    try:
        for column in columns:
            dates_in(table, column, marks=(), date_order=None)
    except DateOrderError as error:
        return error.doubt
    return None


def parse_bound(text: str, *, is_date: bool) -> str | float | None:
    """One end of a range, as a person types it; None if it is left open."""
    if not (text := text.strip()):
        return None
    try:
        if is_date and ISO_DATE.fullmatch(text):
            return datetime.date.fromisoformat(text).isoformat()
        if not is_date and np.isfinite(number := float(text.replace("−", "-"))):
            return number
    except ValueError:
        pass
    wanted = "a date as year, month and day, such as 2024-06-30" if is_date else "a number with a point and no commas"
    raise InputError(f"“{text}” cannot be used. Type {wanted}.")
