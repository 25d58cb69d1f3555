"""Each column in use as it was read, so that a misread is seen before any figure."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.data.checking.assumptions import assumed_of
from fairdash.data.checking.uses import ColumnInUse, columns_in_use
from fairdash.data.columns.cells import is_typed_number
from fairdash.data.columns.values import TextColumn, categorise, quote_some, quoted
from fairdash.data.dataset import Dataset, prepare
from fairdash.data.table import Table
from fairdash.errors import InputError
from fairdash.formatting import format_value, join_words, plural
from fairdash.plan import Plan
from fairdash.plan.model import with_uploads

_BARS = 16
_VALUES_NAMED = 3
_GROUPS_NAMED = 4
_KINDS = {
    "number": "Numbers",
    "date": "Dates",
    "category": "Categories",
    "count": "Counts",
    "identifier": "Identifiers",
}


@dataclass(frozen=True, kw_only=True)
class Profile:
    name: str
    purpose: str
    kind: str
    bars: tuple[int, ...]
    """A histogram, or the sizes of the commonest values."""
    values: str
    """The range, or the commonest values."""
    missing: str
    missing_by_group: tuple[str, ...]
    assumed: tuple[str, ...]


def profiles_under(table: Table, draft: Mapping[str, Any], uploads: Mapping[str, bytes]) -> list[Profile]:
    """For a set-up that need not yet say which decision is favourable; none if it has another fault."""
    try:
        return profiles(prepare(table, with_uploads(Plan(**{"positive_is": "favourable", **draft}), uploads)))
    except InputError:
        return []


def profiles(data: Dataset) -> list[Profile]:
    return [_profile(data, used) for used in columns_in_use(data)]


def _profile(data: Dataset, used: ColumnInUse) -> Profile:
    describe = {"number": _numbers, "count": _counts, "date": _dates, "identifier": _identifiers}
    bars, values, lacking = describe.get(used.read_as, _categories)(data, used)
    people = data.people_in(lacking)
    return Profile(
        name=used.column.name,
        purpose=join_words(used.purposes),
        kind=_KINDS[used.read_as] + _unit(used),
        bars=tuple(bars),
        values=values,
        missing=f"{people:,} ({format_value(people / data.people, 'share')})" if people else "None",
        missing_by_group=tuple(_missing_by_group(data, used.column.name, lacking) if people else ()),
        assumed=tuple(assumed_of(data, used)),
    )


_Described = tuple[list[int], str, BoolArray]
"""The bars, the values in words, and the rows audited that have none."""


def _unit(used: ColumnInUse) -> str:
    table, name = used.column.table, used.column.name
    if used.read_as != "number" or is_typed_number(table.frame[name]):
        return ""
    units = ["%"] if used.column.is_in_per_cent else list(table.written_numbers(name).currencies())
    return f", in {join_words(units)}" if units else ""


def _histogram(numbers: FloatArray, counts: IntArray | None = None) -> list[int]:
    is_known = ~np.isnan(numbers)
    known, weights = numbers[is_known], None if counts is None else counts[is_known]
    if not len(known) or not np.isfinite(width := np.ptp(known)):
        return []
    places = (known - known.min()) / (width or 1)
    bars = min(_BARS, len(np.unique(places[:10_000])))
    return np.bincount(np.minimum((places * bars).astype(np.intp), bars - 1), weights, bars).astype(int).tolist()


def _range_and_median(numbers: FloatArray, scale: float = 1, sign: str = "") -> str:
    known = numbers[~np.isnan(numbers)]
    if not len(known):
        return "No numbers"
    middle = (len(known) - 1) // 2
    figures = known.min(), np.partition(known, middle)[middle], known.max()
    low, median, high = (f"{value * scale:,.10g}{sign}" for value in figures)
    return f"{low} to {high}; median {median}"


def _numbers(data: Dataset, used: ColumnInUse) -> _Described:
    numbers = used.column.numbers(data.rows)
    words = _range_and_median(numbers, 100, "%") if used.column.is_in_per_cent else _range_and_median(numbers)
    return _histogram(numbers, data.counts), words, np.isnan(numbers)


def _counts(data: Dataset, used: ColumnInUse) -> _Described:
    """As in the file, since a count table's rows are unfolded."""
    table = data.table.before_last_step if data.plan.decision_counts else data.table
    numbers = table.numbers(used.column.name, counts=True).values
    return _histogram(numbers), _range_and_median(numbers), np.zeros(len(data), bool)


def _dates(data: Dataset, used: ColumnInUse) -> _Described:
    try:
        days = used.column.dates.values[data.rows]
    except InputError:
        # Dates that only say that something happened are never asked for their order.
        return _categories(data, used)
    if (lacking := np.isnat(days)).all():
        return [], "No dates", lacking
    numbers = np.where(lacking, np.nan, days.astype(np.int64))
    return _histogram(numbers, data.counts), f"{days[~lacking].min()} to {days[~lacking].max()}", lacking


def _identifiers(data: Dataset, used: ColumnInUse) -> _Described:
    lacking = used.column.no_value[data.rows]
    codes, texts = data.table.distinct_texts(used.column.name)
    held = np.unique(codes[data.rows[~lacking]])
    examples = quote_some(texts.take(held[:2]).to_pylist())
    return [], f"{plural(len(held), 'different value')}, such as {examples}", lacking


def _categories(data: Dataset, used: ColumnInUse) -> _Described:
    name = used.column.name
    plan, cells = data.plan, TextColumn.read(data.table, name, data.rows)
    names = {**plan.stratum_names.get(name, {}), **plan.attribute_settings(name).names}
    names |= next((role.names for role in (plan.decision, plan.outcome) if role and role.column == name), {})
    values = categorise(cells, data.counts, unknown=used.column.marks, names=names)
    named = [
        f"{quoted(label)} ({size:,})" for label, size in zip(values.labels[:_VALUES_NAMED], values.sizes, strict=False)
    ]
    if (rest := len(values.labels) - len(named)) > 0:
        named.append(plural(rest, "other value"))
    return values.sizes[:_BARS].tolist(), join_words(named) if named else "No values", values.codes < 0


def _missing_by_group(data: Dataset, name: str, lacking: BoolArray) -> Iterator[str]:
    for attribute in data.recorded_attributes:
        if attribute.name != name:
            hits = data.people_by_group(attribute, lacking)
            largest = [code for code in np.argsort(-attribute.sizes)[:_GROUPS_NAMED] if attribute.sizes[code]]
            shares = [f"{attribute.labels[c]} {format_value(hits[c] / attribute.sizes[c], 'share')}" for c in largest]
            yield f"{attribute.name}: {', '.join(shares)}"
