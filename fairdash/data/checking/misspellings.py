"""Values that the plan lists and no row holds, where a cell holds something very like them."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from fairdash.data.checking.questions import Answer, OpenQuestion, Use, ask, in_a_plan
from fairdash.data.checking.uses import columns_in_use
from fairdash.data.columns.column import read_column, unknown_marks
from fairdash.data.columns.numbers import MISSING_MARKS
from fairdash.data.columns.values import absent_values, match_key, quote_some, rows_holding, tally
from fairdash.data.dataset import Dataset

_MOST_CELLS_COMPARED = 2000
_LEAST_LIKENESS = 0.8


def likely_meant(absent: Iterable[str], cells: Iterable[str], listed: Iterable[str]) -> dict[str, str]:
    """For each absent value that has one, the cell that is most like it and is not itself listed.

    >>> likely_meant(["Promotd", "Transferred"], ["Hired", "Promoted"], listed=["Hired"])
    {'Promotd': 'Promoted'}
    """
    taken = {"", *map(match_key, listed)}
    by_key = {match_key(cell): cell for cell in sorted(cells)[:_MOST_CELLS_COMPARED]}
    free = [key for key in by_key if key not in taken]
    return {
        value: by_key[close[0]]
        for value in absent
        if (close := difflib.get_close_matches(match_key(value), free, n=1, cutoff=_LEAST_LIKENESS))
    }


def ask_if_misspelt(
    data: Dataset,
    column: str,
    meant: Mapping[str, str],
    *,
    what: str,
    setting: str,
    keys: dict[str, Any],
    uses: Sequence[Use],
) -> list[OpenQuestion]:
    """`what` is the part of the set-up that lists the values, and `keys` correct them there."""
    held = tally(data.table, column, rows_holding(data.table, column, list(meant.values())))
    return ask(
        data.plan,
        column,
        f"Is a value of “{column}” misspelt in the set-up of {what}?",
        f"It lists {quote_some(meant)}, which no row holds. The column has {held}.",
        setting=f"If so, write {setting}.",
        answers=[Answer(f"I meant {quote_some(meant.values())}", keys)],
        as_read="They are different values",
        points=list(meant),
        uses=uses,
    )


def questions_about_marks(data: Dataset) -> Iterator[OpenQuestion]:
    """About the values listed under [missing], and under an attribute's `unknown`."""
    plan = data.plan
    for name, marks in plan.missing.items():
        if meant := _misspelt_marks(data, name, marks):
            corrected = [meant.get(mark, mark) for mark in marks]
            setting = f"{in_a_plan(name, corrected)} under [missing]"
            keys: dict[str, Any] = {"missing": {name: corrected}}
            yield from ask_if_misspelt(
                data, name, meant, what="its missing values", setting=setting, keys=keys, uses=_uses(data, name)
            )
    for name, settings in plan.attributes.items():
        if meant := _misspelt_marks(data, name, settings.unknown):
            corrected = [meant.get(mark, mark) for mark in settings.unknown]
            setting = f"{in_a_plan('unknown', corrected)} under the attribute"
            keys = {"attributes": {name: {"unknown": corrected}}}
            yield from ask_if_misspelt(
                data, name, meant, what="its unknown values", setting=setting, keys=keys, uses=_uses(data, name)
            )


def _misspelt_marks(data: Dataset, name: str, marks: Sequence[str]) -> dict[str, str]:
    """A list of codes often has an unused entry. One that differs from a cell in its digits is another code."""
    table, words = data.table, [mark for mark in marks if any(map(str.isalpha, mark))]
    if name not in table.columns or not (absent := absent_values(table, name, words)):
        return {}
    listed = unknown_marks(data.plan, name)
    if read_column(table, data.plan, name).kind == "number":
        # Among numbers, the usual marks are no value without being listed.
        listed += tuple(MISSING_MARKS)
    meant: dict[str, str] = {}
    for mark in absent:
        cells = [cell for cell in table.levels(name).labels if _digits(cell) == _digits(mark)]
        meant |= likely_meant([mark], cells, listed)
    return meant


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def _uses(data: Dataset, name: str) -> list[Use]:
    return [use for used in columns_in_use(data) if used.column.name == name for use in used.uses]
