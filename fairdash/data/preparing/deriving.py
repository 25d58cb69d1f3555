"""Columns made from others: bands, ages, groups by ordered rules, multi-select answers and named codes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.data.columns.bands import Spans, band_labels
from fairdash.data.columns.column import read_column
from fairdash.data.columns.dates import Dates, held_instead_of_dates, whole_years
from fairdash.data.columns.filters import condition_words, kind_of_range, rows_meeting, values_named
from fairdash.data.columns.values import (
    TextColumn,
    absent_values,
    match_key,
    quote_some,
    tally,
    values_held,
)
from fairdash.data.preparing.arithmetic import calculate
from fairdash.data.table import Table
from fairdash.errors import InputError
from fairdash.formatting import join_words
from fairdash.plan import Plan
from fairdash.plan.preparation import ISO_DATE, DerivedColumn

_LONGEST_LIFE = 120


def derive(table: Table, plan: Plan, name: str, column: DerivedColumn) -> Table:
    for source in column.sources():
        table.require(source, f"source of “{name}”")
    if name in table.columns and name not in column.sources():
        raise InputError(f"The file already has a column “{name}”. Give the derived column another name.")
    derivation = _Derivation(table, plan, name)
    if column.arithmetic:
        cells, how, derivation.warnings = calculate(table, plan, name, column)
    elif column.years_between:
        cells, how = derivation.years(column)
    elif column.bands:
        cells, how = derivation.bands(column)
    else:
        cells, how = derivation.texts(column)
    derived = table.followed_by(
        table.frame.assign(**{name: cells.set_axis(table.frame.index)}),
        steps={("columns", name): f"“{name}” is {how}."},
        notes=derivation.notes,
        warnings=derivation.warnings,
    )
    derived.share_readings(table)
    derived.read_afresh(name, settings=table.settings_of(column.source) if column.source else None)
    return derived


@dataclass
class _Derivation:
    """Each way of making a column gives its cells and the words for them, and notes what it could not use."""

    table: Table
    plan: Plan
    name: str
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def bands(self, column: DerivedColumn) -> tuple[pd.Series, str]:
        assert column.source is not None
        source = read_column(self.table, self.plan, column.source)
        spans = source.spans
        if np.isnan(spans.low).all():
            raise InputError(f"“{column.source}” holds no numbers, so “{self.name}” cannot put it in bands.")
        codes = spans.bands(source.on_its_scale(column.bands))
        self._left_empty(column.source, np.isnan(spans.low) & ~source.is_blank_or_marked, "is not a number")
        self._left_empty(column.source, spans.is_range & (codes < 0), "lies across the edge of a band")
        return _labelled(codes, band_labels(column.bands)), f"“{column.source}” {_in_bands(column)}"

    def years(self, column: DerivedColumn) -> tuple[pd.Series, str]:
        first, second = column.years_between
        earlier, later = self._dates(first), self._dates(second)
        years: FloatArray = whole_years(earlier.values, later.values)
        if earlier.century_assumed.any():
            years = np.where(earlier.century_assumed, years % 100, years)
            self.notes.append(f"A year of two digits in “{first}” is taken to lie in the century before “{second}”.")
        backwards = years < 0
        if backwards.sum() > (years >= 0).sum():
            raise InputError(f"For “{self.name}”, “{first}” is mostly later than “{second}”. Name the earlier first.")
        varying = second if ISO_DATE.fullmatch(first) else first
        self._left_empty(varying, backwards, "puts the two dates in the wrong order")
        self._left_empty(varying, years > _LONGEST_LIFE, f"gives more than {_LONGEST_LIFE} years")
        years = np.where(backwards | (years > _LONGEST_LIFE), np.nan, years)
        how = f"the whole years from “{first}” to “{second}”"
        if column.bands:
            codes = Spans(years, years, np.zeros(len(years), bool)).bands(column.bands)
            return _labelled(codes, band_labels(column.bands)), f"{how}, {_in_bands(column)}"
        return _labelled(np.nan_to_num(years, nan=-1).astype(int), [str(n) for n in range(_LONGEST_LIFE + 1)]), how

    def texts(self, column: DerivedColumn) -> tuple[pd.Series, str]:
        if column.source:
            codes, labels, how = self._answers(column.source, column)
        else:
            codes, labels = np.zeros(len(self.table), int), [column.otherwise or ""]
            how = _value_words(column.otherwise)
        for rule in reversed(column.rules):
            meets = np.ones(len(self.table), bool)
            for source, condition in rule.when.items():
                meeting = rows_meeting(self.table, self.plan, source, condition)
                meets &= meeting.rows
                self._warn_if_absent(source, values_named(condition))
                if meeting.unreadable.any():
                    self.warnings.append(
                        f"A rule of “{self.name}” passes over rows where “{source}” is not a "
                        f"{kind_of_range(condition)}: {tally(self.table, source, meeting.unreadable)}."
                    )
            codes, labels = np.where(meets, len(labels), codes), [*labels, rule.then]
            conditions = " and ".join(condition_words(source, condition) for source, condition in rule.when.items())
            how = f"{_value_words(rule.then)} where {conditions}; otherwise {how}"
        return _labelled(codes, labels), how

    def _answers(self, source: str, column: DerivedColumn) -> tuple[IntArray, list[str], str]:
        cells, marks = TextColumn.read(self.table, source), self.plan.missing.get(source, ())
        decimal = cells.decimal
        names = {cells.key(code): name for code, name in column.names.items()}
        no_answer = {"", *(match_key(mark, decimal) for mark in marks)}
        split = [label.split(column.separator) if column.separator else [label] for label in cells.labels]
        spelling: dict[str, str] = {}
        # Sorted, so that the order of the rows does not choose the spelling.
        for answer in sorted({part.strip() for parts in split for part in parts}, key=lambda t: (t.isupper(), t)):
            spelling.setdefault(match_key(answer, decimal), answer)
        labels = []
        for parts in split:
            keys = {match_key(part, decimal) for part in parts} - no_answer
            answers = sorted({names.get(key, spelling[key]) for key in keys} - {""}, key=str.casefold)
            has_several = len(answers) > 1 and column.several is not None
            labels.append(str(column.several) if has_several else " + ".join(answers))
        if unused := [code for code in column.names if cells.key(code) not in spelling]:
            self.notes.append(f"“{self.name}” names {quote_some(unused)}, which no row of “{source}” holds.")
        how = f"the value of “{source}”"
        if column.separator:
            together = "in any order" if column.several is None else f"more than one being “{column.several}”"
            how = f"the answers in “{source}”, separated by “{column.separator}”, {together}"
        if column.names:
            how += ", with " + join_words(f"“{code}” as {_value_words(name)}" for code, name in column.names.items())
        return np.where(cells.rows_among(marks), -1, cells.codes), labels, how

    def _dates(self, source: str) -> Dates:
        if ISO_DATE.fullmatch(source):
            nobody = np.zeros(len(self.table), bool)
            try:
                return Dates(np.full(len(self.table), np.datetime64(source, "D")), nobody, nobody)
            except ValueError:
                raise InputError(f"“{self.name}” is counted to {source}, which is not a day of the calendar.") from None
        column = read_column(self.table, self.plan, source)
        dates = column.dates
        if np.isnat(dates.values).all():
            raise InputError(f"“{self.name}” needs dates in “{source}”. {held_instead_of_dates(self.table, source)}")
        self._left_empty(source, np.isnat(dates.values) & ~column.is_blank_or_marked, "is not a date")
        return dates

    def _left_empty(self, source: str, rows: BoolArray, why: str) -> None:
        if rows.any():
            self.warnings.append(
                f"“{self.name}” is left empty where “{source}” {why}: {tally(self.table, source, rows)}."
            )

    def _warn_if_absent(self, source: str, values: Sequence[str]) -> None:
        if absent := absent_values(self.table, source, values):
            self.warnings.append(
                f"A rule of “{self.name}” names {quote_some(absent)}, which no row of “{source}” holds. It holds "
                f"{values_held(self.table, source)}."
            )


def _labelled(codes: IntArray, labels: Sequence[str]) -> pd.Series:
    """The code -1 gives an empty cell."""
    return pd.Series(pd.array([*labels, ""], dtype="str").take(codes))


def _in_bands(column: DerivedColumn) -> str:
    return f"in the bands {quote_some(band_labels(column.bands), most=len(column.bands) + 1)}"


def _value_words(value: str | None) -> str:
    return f"“{value}”" if value else "unknown"
