"""Questions about a column's cells. Each is asked of every column that is read in that way, whatever its role."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow.compute as pc

from fairdash.arrays import BoolArray, FloatArray
from fairdash.data.checking.questions import Answer, OpenQuestion, ask, in_a_plan
from fairdash.data.checking.uses import ColumnInUse
from fairdash.data.columns.cells import is_typed_number
from fairdash.data.columns.dates import dates_in, swapped_by_a_spreadsheet
from fairdash.data.columns.odd_numbers import outlying_codes, placeholder_days, start_of_larger_scale
from fairdash.data.columns.values import quote_some, quoted, rows_holding, tally
from fairdash.data.dataset import Dataset
from fairdash.formatting import format_value, join_words, plural

_STRAY_SHARE = 0.01
"""Fewer cells than this that cannot be read are shown as missing, and raise no question."""
_MOST_CELLS_LISTED = 10
_FEWEST_SWAPPED_DAYS = 8
_TIMES_APART = 10
_ROUNDED = r"^\d(?:[.,]\d{1,14})?[eE]\+?[1-9]\d$"
_CUT_TO_FIFTEEN_DIGITS = r"^\d{15}0+$"


def questions_about_cells(data: Dataset, used: ColumnInUse) -> Iterator[OpenQuestion]:
    checks = {
        "number": (_currencies, _codes_for_no_value, _words_among_values, _two_scales, _scales_of_files),
        "date": (_swapped_dates, _placeholder_dates, _words_among_values),
        "identifier": (_rounded_identifiers,),
    }
    for check in checks.get(used.read_as, ()):
        yield from check(data, used)


def _texts_of(data: Dataset, name: str, chosen: BoolArray) -> list[str]:
    codes, texts = data.table.distinct_texts(name)
    return sorted(texts.take(np.unique(codes[data.rows[chosen]])).to_pylist())


def _as_missing(data: Dataset, name: str, texts: Sequence[str], label: str) -> tuple[Answer, str]:
    """The answer that these cells hold no value, and how a plan file says so."""
    marks = list(dict.fromkeys([*data.plan.missing.get(name, ()), *texts]))
    return Answer(label, {"missing": {name: marks}}), f"If so, write {in_a_plan(name, marks)} under [missing]."


def _codes_for_no_value(data: Dataset, used: ColumnInUse) -> list[OpenQuestion]:
    name, numbers = used.column.name, used.column.numbers(data.rows)
    if not (codes := outlying_codes(numbers)):
        return []
    odd = np.isin(numbers, codes)
    texts = _texts_of(data, name, odd)
    answer, setting = _as_missing(data, name, texts, f"{quote_some(texts, 'or')} means no value")
    return ask(
        data.plan,
        name,
        f"Does “{name}” use a code for no value?",
        f"It holds {data.tally(name, odd)}, and its other numbers lie {_range_of(numbers[~odd])}.",
        setting=setting,
        answers=[answer],
        as_read="It is a real number",
        points=texts,
        uses=used.uses,
    )


def _range_of(numbers: FloatArray) -> str:
    return f"from {format_value(float(np.nanmin(numbers)))} to {format_value(float(np.nanmax(numbers)))}"


def _words_among_values(data: Dataset, used: ColumnInUse) -> list[OpenQuestion]:
    column, name, kind = used.column, used.column.name, used.read_as
    if kind == "date" and _is_read_as_yes_or_no(data, name):
        return []
    words = (column.dates if kind == "date" else column.spans).is_text[data.rows]
    if data.people_in(words) < _STRAY_SHARE * data.people:
        return []
    texts = _texts_of(data, name, words)
    answers, setting = [], "Correct them in the file, or give them values in a derived column."
    if name in (*data.plan.controls, *data.plan.features):
        answers = [Answer("Treat the column as categories", {"categorical": [*data.plan.categorical, name]})]
        setting += " Or list the column under “categorical”."
    return ask(
        data.plan,
        name,
        f"What do the cells of “{name}” that are not {kind}s mean?",
        f"It holds {data.tally(name, words)}. They are now read as no value.",
        setting=setting,
        answers=answers,
        as_read="They mean no value",
        points=texts if len(texts) <= _MOST_CELLS_LISTED else ["words"],
        uses=used.uses,
    )


def _is_read_as_yes_or_no(data: Dataset, name: str) -> bool:
    """Whether its dates only say that something happened."""
    plan = data.plan
    roles = (plan.decision, plan.outcome, *plan.other_outcomes, *plan.stages)
    return any(role and role.column == name for role in roles)


def _currencies(data: Dataset, used: ColumnInUse) -> list[OpenQuestion]:
    name, table = used.column.name, data.table
    if is_typed_number(table.frame[name]) or len(currencies := table.written_numbers(name).currencies()) < 2:
        return []
    codes = table.distinct_texts(name)[0][data.rows]
    found = {sign: rows for sign, texts in sorted(currencies.items()) if (rows := texts[codes]).any()}
    if len(found) < 2:
        return []
    examples = [
        f"{sign} in {plural(data.people_in(rows), 'row')}, such as {quoted(_texts_of(data, name, rows)[0])}"
        for sign, rows in found.items()
    ]
    return ask(
        data.plan,
        name,
        f"Is “{name}” in more than one currency?",
        f"It has {'; and '.join(examples)}.",
        setting="If so, convert them to one currency in the file, or keep one with a [filter] on another column.",
        as_read="They are all one currency",
        points=list(found),
        uses=used.uses,
        stops_figures=_is_the_audited_amount(data, name),
    )


def _is_the_audited_amount(data: Dataset, name: str) -> bool:
    return bool(data.plan.score and data.plan.score.column == name and not data.plan.decision)


def _two_scales(data: Dataset, used: ColumnInUse) -> list[OpenQuestion]:
    """Weights may well be far apart, as where one group was oversampled."""
    name, plan = used.column.name, data.plan
    if name == plan.weight:
        return []
    numbers = used.column.numbers(data.rows)
    if (boundary := start_of_larger_scale(numbers)) is None:
        return []
    small, large = (numbers > 0) & (numbers < boundary), numbers >= boundary
    evidence = (
        f"For {plural(data.people_in(small), 'row')} it lies {_range_of(numbers[small])}, and for "
        f"{data.people_in(large):,} {_range_of(numbers[large])}, with nothing between."
    )
    answers, setting = [], "If so, put them on one scale in the file, or keep one with a [filter]."
    if unit_column := _column_that_tells_apart(data, name, small, large):
        sides = [_texts_of(data, unit_column, side) for side in (large, small)]
        evidence += f" “{unit_column}” tells the two apart."
        answers = [Answer(f"Audit only {quote_some(side)}", {"filter": {unit_column: side}}) for side in sides]
        setting = (
            f"If so, put them on one scale in the file, or write {in_a_plan(unit_column, sides[0])} under [filter]."
        )
    return ask(
        plan,
        name,
        f"Does “{name}” mix two units, such as amounts by the hour and by the year?",
        evidence,
        setting=setting,
        answers=answers,
        as_read="It is all in one unit",
        points=["one unit"],
        uses=used.uses,
    )


def _column_that_tells_apart(data: Dataset, name: str, small: BoolArray, large: BoolArray) -> str | None:
    for other in data.table.columns:
        if other != name and other not in data.plan.protected:
            codes, texts = data.table.distinct_texts(other)
            if len(texts) <= _MOST_CELLS_LISTED and not np.isin(codes[data.rows[small]], codes[data.rows[large]]).any():
                return other
    return None


def _scales_of_files(data: Dataset, used: ColumnInUse) -> list[OpenQuestion]:
    """One file in thousands, or in per cent, and another not."""
    name, files = used.column.name, data.table.history.stacked
    if not files:
        return []
    sizes = np.abs(used.column.numbers(data.rows))
    file_of_row = np.searchsorted(np.cumsum([len(file) for file in files]), data.row_numbers - 1, side="right")
    parts = [(file.name, sizes[(file_of_row == index) & (sizes > 0)]) for index, file in enumerate(files)]
    medians = [(file, float(np.median(part))) for file, part in parts if len(part) >= _MOST_CELLS_LISTED]
    if not medians or max(size for _, size in medians) < _TIMES_APART * min(size for _, size in medians):
        return []
    return ask(
        data.plan,
        name,
        f"Is “{name}” in the same unit in every stacked file?",
        f"Its median is {join_words(f'{format_value(size)} in “{file}”' for file, size in medians)}.",
        setting="If not, correct the file, or the “decimal” mark in its “read” settings under [[stack]].",
        as_read="It is all in one unit",
        points=["one unit"],
        uses=used.uses,
    )


def _placeholder_dates(data: Dataset, used: ColumnInUse) -> list[OpenQuestion]:
    name, plan = used.column.name, data.plan
    section = next((key for key in ("decision", "outcome") if (own := getattr(plan, key)) and own.column == name), "")
    role = getattr(plan, section) if section else None
    if _is_read_as_yes_or_no(data, name):
        # Here nothing has asked which of day and month comes first, and it does not matter.
        days = dates_in(data.table, name, used.column.marks, plan.file.date_order or "day_first").values[data.rows]
    else:
        days = used.column.dates.values[data.rows]
    odd = np.isin(days, placeholder_days(days))
    if role:
        odd &= ~rows_holding(data.table, name, role.positive + role.negative)[data.rows]
    if not odd.any():
        return []
    texts, rest = _texts_of(data, name, odd), days[~odd & ~np.isnat(days)]
    answer, setting = _as_missing(data, name, texts, f"{quote_some(texts, 'or')} means that the date is not known")
    answers = [answer]
    if role and (side := role.blank):
        listed = [*getattr(role, side), *texts]
        answers.insert(0, Answer("It means never, as a blank does", {section: {side: listed}}))
        setting += f" If it means never, write {in_a_plan(side, listed)} under [{section}]."
    return ask(
        plan,
        name,
        f"Does “{name}” use a date that stands for no date?",
        f"It holds {data.tally(name, odd)}, and its other dates lie from {rest.min()} to {rest.max()}.",
        setting=setting,
        answers=answers,
        as_read="It is a real date",
        points=texts,
        uses=used.uses,
    )


def _swapped_dates(data: Dataset, used: ColumnInUse) -> list[OpenQuestion]:
    name, table = used.column.name, data.table
    swapped = swapped_by_a_spreadsheet(table, name)
    if len(np.unique(table.distinct_texts(name)[0][swapped])) < _FEWEST_SWAPPED_DAYS or _is_read_as_yes_or_no(
        data, name
    ):
        return []
    as_text = ~swapped & ~used.column.no_value
    return ask(
        data.plan,
        name,
        f"Has a spreadsheet swapped the day and the month in “{name}”?",
        f"{plural(int(swapped.sum()), 'cell')} are true dates, none later than the 12th of its month: "
        f"{tally(table, name, swapped, most=2)}. The other {int(as_text.sum()):,} were left as text, and all are "
        f"later than the 12th: {tally(table, name, as_text, most=2)}.",
        setting="If so, ask for the file again as the system wrote it, or with dates such as 2024-06-30.",
        as_read="The dates are right",
        points=["order of dates"],
        uses=used.uses,
    )


def _rounded_identifiers(data: Dataset, used: ColumnInUse) -> list[OpenQuestion]:
    name = used.column.name
    cells = data.table.trimmed_texts(name).take(data.rows)
    rounded = pc.match_substring_regex(cells, _ROUNDED).to_numpy(zero_copy_only=False)
    cut = pc.match_substring_regex(cells, _CUT_TO_FIFTEEN_DIGITS).to_numpy(zero_copy_only=False)
    # One long identifier in ten ends in 0 by chance, and a few in letters and digits look like 12e45.
    rounded = (rounded | cut) if cut.mean() > 0.9 else rounded
    if rounded.mean() < _STRAY_SHARE or len(_texts_of(data, name, rounded)) == rounded.sum():
        return []
    return ask(
        data.plan,
        name,
        f"Has a spreadsheet rounded the identifiers in “{name}”?",
        f"It holds {data.tally(name, rounded)}. Different people would then share one.",
        setting="If so, ask for the file again as the system wrote it: the lost digits cannot be restored.",
        as_read="They are whole identifiers",
        points=["identifiers"],
        uses=used.uses,
        stops_figures=True,
    )
