"""Layouts that a table's names or values make plain, each as the plan's keys that would read it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fairdash.data.columns.bands import written_range
from fairdash.data.table import Table

Keys = dict[str, Any]

CELLS = {"TP": "true positive", "FP": "false positive", "TN": "true negative", "FN": "false negative"}
_GROUPS = {
    "race": "white|black|asian|hispanic|latino|latinx|native|indigenous|multiracial|other",
    "sex": "women|woman|men|man|female|male|nonbinary",
}
_PRICES = "price|premium|cost|fee|fare|rent"
_MOST_VALUES = 12
_ROWS_EXAMINED = 5_000


def has_two_header_rows(table: Table) -> bool:
    """Names that repeat, under a line that was passed over."""
    repeated = [name for name in table.columns if name.endswith("_2") and name[:-2] in table.columns]
    return len(repeated) >= 2 and not {"title", "second heading or units"}.isdisjoint(table.set_aside)


def _whole_word(pattern: str) -> re.Pattern[str]:
    """An underscore, too, ends a word."""
    return re.compile(rf"(?i)(?<![^\W_])(?:{pattern})(?![^\W_])")


def _without(name: str, word: str) -> str | None:
    """What is left of a name that holds the word once, as "offers" is of "Offers Black"."""
    rest, found = _whole_word(word).subn(" ", name)
    if found != 1:
        return None
    return " ".join(re.findall(r"[^\W_]+|%", rest)).lower() or "people"


def columns_for_groups(columns: Sequence[str], groups: Sequence[str]) -> dict[str, dict[str, str]]:
    """For each group, the columns that bear its name, by the rest of theirs. Only what every group has is given."""
    found = {
        group: {rest: name for name in reversed(columns) if (rest := _without(name, re.escape(group)))}
        for group in groups
    }
    first = list(next(iter(found.values()), {}))[::-1]
    shared = [rest for rest in first if all(rest in own for own in found.values())]
    return {group: {rest: own[rest] for rest in shared} for group, own in found.items()}


def suggest_unpivot(table: Table) -> Keys | None:
    """Columns of numbers whose names differ only in a race or a sex. Columns of 0 and 1 describe one person."""
    for into, vocabulary in _GROUPS.items():
        by_rest: dict[str, list[str]] = defaultdict(list)
        for name in table.columns:
            if (rest := _without(name, vocabulary)) and table.count_distinct_numbers(name) > 2:
                (word,) = _whole_word(vocabulary).findall(name)
                by_rest[rest].append(word.capitalize())
        fullest: list[str] = max([[], *by_rest.values()], key=len)
        groups = list(dict.fromkeys(fullest))
        if len(groups) >= 2 and not table.column_like(into):
            return {"into": into, "groups": columns_for_groups(table.columns, groups)}
    return None


def suggest_price(table: Table) -> str | None:
    return next((name for name in table.columns if _without(name, _PRICES) and table.is_numeric(name)), None)


def _cell_named(text: str) -> str | None:
    plain = " ".join(re.findall(r"[a-z]+", text.lower())).removesuffix("s")
    return next((cell for cell, words in CELLS.items() if plain in (cell.lower(), words)), None)


def cells_among(texts: Sequence[str]) -> dict[str, str]:
    """Which of some names or values is each cell of a confusion table."""
    return {cell: text for text in texts if (cell := _cell_named(text))}


def _few_values(table: Table, name: str) -> Sequence[str]:
    values = table.frame[name].head(_ROWS_EXAMINED).astype("str").dropna().unique()
    return [value.strip() for value in values] if len(values) <= _MOST_VALUES else ()


def column_of_cells(table: Table) -> str | None:
    return next((name for name in table.columns if len(cells_among(_few_values(table, name))) == len(CELLS)), None)


def confusion_keys(column: str, values: Mapping[str, str], count: str | None) -> Keys:
    """The roles that a column of cells gives, from its value for each cell."""

    def role(positive: Sequence[str]) -> Keys:
        negative = [values[cell] for cell in CELLS if cell not in positive]
        return {"column": column, "positive": [values[cell] for cell in positive], "negative": negative}

    return {"decision": role(("TP", "FP")), "outcome": role(("TP", "FN")), "count": count, "score": None}


def suggest_sample(table: Table) -> Keys | None:
    for name in table.columns:
        values = _few_values(table, name)
        random = [value for value in values if re.match(r"(?i)random(?:ly)?\b", value)]
        if 0 < len(random) < len(values):
            return {"column": name, "random": random}
    return None


def marks_in(table: Table, name: str) -> list[str]:
    """The texts in a column of counts that are neither numbers nor ranges, if they are few enough to be marks."""
    texts = table.distinct_texts(name)[1].take(np.flatnonzero(table.written_numbers(name).is_text)).to_pylist()
    marks = [text for text in texts if written_range(text) is None]
    return marks if len(marks) <= _MOST_VALUES and table.count_distinct_numbers(name) else []
