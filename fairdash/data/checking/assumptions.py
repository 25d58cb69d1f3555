"""Every value that was given a meaning which the auditor did not state, shown by its text and count."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from fairdash.arrays import BoolArray
from fairdash.data.checking.misspellings import likely_meant
from fairdash.data.checking.uses import ColumnInUse, columns_in_use
from fairdash.data.columns.column import TypedColumn, unknown_marks
from fairdash.data.columns.dates import holds_dates
from fairdash.data.columns.non_answers import non_answers_among, not_genders_among
from fairdash.data.columns.values import absent_values, quote_some, rows_holding
from fairdash.data.dataset import Dataset
from fairdash.data.roles.attributes import MANY_GROUPS, Attribute
from fairdash.data.roles.labels import Labels
from fairdash.data.suggesting import hmda
from fairdash.plan import LabelRole

_HOW_TO_VOUCH = "say so where its groups are edited (“answers” in a plan file)"
_HOW_TO_CONFIRM = "If that is right, list it under the column's missing values."


def assumptions(data: Dataset) -> Iterator[str]:
    for role, labels in data.labels.items():
        spec = getattr(data.plan, role)
        if not spec.counts:
            yield from _of_labels(data, role, spec, labels)
    if data.plan.score and data.score is not None:
        column = data.plan.score.column
        if (unusable := _unstated(data, column, np.isnan(data.score), data.plan.missing.get(column, ()))).any():
            yield _reading_of(data, column, unusable, "is taken as no usable score", _HOW_TO_CONFIRM)
    for attribute in data.recorded_attributes:
        yield from _of_groups(data, attribute)
    for used in columns_in_use(data):
        if used.read_as in ("number", "date") and {"control", "feature", "segment"} & set(used.purposes):
            yield from _of_values(data, used)
    yield from _misspelt_names(data)


def assumed_of(data: Dataset, used: ColumnInUse) -> Iterator[str]:
    """How cells that have only one plausible reading were read."""
    column, name, table = used.column, used.column.name, data.table
    if used.read_as == "category" and column.kind == "code":
        yield "Numbers that are padded with zeros are codes, and each is a category."
    if used.read_as == "date" and {"control", "feature"} & set(used.purposes):
        yield "A date counts as a number of years."
    if used.read_as != "number" or name in table.coarsened:
        return
    spans = column.spans
    if (ranges := spans.is_range[data.rows]).any():
        cells = data.tally(name, ranges, most=3)
        yield (
            f"A range goes in the band that holds all of it: {cells}. Where one number is needed, its middle is used, "
            "or its only end."
        )
    # Text that gives no range and raises no doubt says that there is no value, as "Declined" does.
    non_answers = table.numbers(name).is_text & np.isnan(spans.low) & ~spans.is_text & ~column.marked
    if (rows := non_answers[data.rows]).any():
        yield f"These are read as no value: {data.tally(name, rows, most=3)}."
    if column.is_in_per_cent:
        yield "45% is read as 0.45, and so is a cutoff, band edge or range written as 45."
    if unit := hmda.unit_of(table, name):
        yield f"Amounts are in {unit}."


def _reading_of(data: Dataset, column: str, rows: BoolArray, meaning: str, advice: str) -> str:
    return f"In “{column}”, this {meaning}: {data.tally(column, rows)}. {advice}"


def _unstated(data: Dataset, column: str, rows: BoolArray, marks: tuple[str, ...]) -> BoolArray:
    """Those of some rows that are neither blank nor marked by the auditor."""
    if not rows.any():
        return rows
    return rows & ~TypedColumn(data.table, column, marks).is_blank_or_marked[data.rows]


def _of_labels(data: Dataset, role: str, spec: LabelRole, labels: Labels) -> Iterator[str]:
    column = spec.column
    if labels.absent:
        yield f"The {role} lists {quote_some(labels.absent)}, which no row of “{column}” holds."
    if (unstated := _unstated(data, column, labels.empty[data.rows], data.plan.missing.get(column, ()))).any():
        advice = f"If it is a real {role}, list it as positive or negative."
        yield _reading_of(data, column, unstated, f"is taken as no {role}", advice)
    if labels.binary is None or spec.multiclass or labels.unlisted != 1:
        return
    rows = _unstated(data, column, labels.binary[data.rows] == 1, ())
    # A single such value is named in the read-back, and dates all say the same thing.
    are_several = len(set(map(str.casefold, labels.positive)) - {""}) > 1
    if are_several and rows.any() and not holds_dates(data.table, column):
        advice = "List the positive values to confirm it; any that you leave off the list are left out of the audit."
        yield _reading_of(data, column, rows, f"counts as a positive {role} without being listed", advice)


def _of_values(data: Dataset, used: ColumnInUse) -> Iterator[str]:
    column = used.column
    words = (column.dates if used.read_as == "date" else column.spans).is_text[data.rows]
    if (words := _unstated(data, column.name, words, data.plan.confirmed.get(column.name, ()))).any():
        yield _reading_of(
            data, column.name, words, f"is not a {used.read_as}, and is taken as no value", _HOW_TO_CONFIRM
        )


def _of_groups(data: Dataset, attribute: Attribute) -> Iterator[str]:
    name = attribute.name
    if (unstated := _unstated(data, name, attribute.codes < 0, unknown_marks(data.plan, name))).any():
        advice = f"If it is a real group, {_HOW_TO_VOUCH}."
        if attribute.numbers is not None:
            advice = "It is not a number, or is a range that lies across the edge of a band."
        yield _reading_of(data, name, unstated, "is taken as unknown", advice)
    if attribute.numbers is not None:
        return
    answers = rows_holding(data.table, name, data.plan.attribute_settings(name).answers)[data.rows]
    doubtful = {*non_answers_among(attribute.labels), *not_genders_among(attribute.labels)} - set(attribute.non_answers)
    if len(attribute.labels) >= MANY_GROUPS:
        doubtful = set()
    for codes, treatment in (
        (attribute.non_answers, "who are shown as a group, but are never the benchmark or the leading finding"),
        (sorted(doubtful), "who are compared like any other group"),
    ):
        if codes and (rows := np.isin(attribute.codes, codes) & ~answers).any():
            sizes = ", ".join(
                f"“{attribute.labels[c]}” ({attribute.sizes[c]:,})" for c in np.unique(attribute.codes[rows])
            )
            yield (
                f"“{name}” may hold no real answer for some people, {treatment}: {sizes}. Mark each as unknown or, "
                f"if it is a real group, {_HOW_TO_VOUCH}."
            )


def _misspelt_names(data: Dataset) -> Iterator[str]:
    """A value that is given a name and that no cell holds does no harm, unless a cell holds something very like it."""
    for name, settings in data.plan.attributes.items():
        words = [value for value in settings.names if any(map(str.isalpha, value))]
        if name in data.table.columns and (absent := absent_values(data.table, name, words)):
            suspect = [value for value in absent if value not in settings.names.values()]
            listed = (*unknown_marks(data.plan, name), *settings.names)
            if meant := likely_meant(suspect, data.table.levels(name).labels, listed):
                hint = f"Did you mean {quote_some(meant.values())}?"
                yield f"The plan lists {quote_some(absent)} for “{name}”, which no row holds. {hint}"
