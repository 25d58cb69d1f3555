"""Recognising the columns from which groups could be estimated."""

import re

import numpy as np

from fairdash.arrays import FloatArray
from fairdash.data.estimated.census import GROUPS
from fairdash.data.estimated.probabilities import ROUNDING
from fairdash.data.table import Table

_ROWS_EXAMINED = 2000
_MOST = 0.75
_MARK = r"(bisg|bifsg|prob|probability|pr|p|pct)"
_NAMED_AS_PROBABILITY = re.compile(rf"^({_MARK}[\W_]+)+|([\W_]+{_MARK})+$", re.IGNORECASE)
_GROUPS = GROUPS | {"asian": "Asian", "aian": GROUPS["native"], "other": "Other"}
_CLUES = {
    "surname": r"surname|(last|family)_?name|^last$|^lname$",
    "first_name": r"(first|given)_?name|forename|^first$|^fname$",
    "zip": r"(^|_)(zip|zcta|postal)",
    "tract": r"tract$",
}


def suggest_names(table: Table) -> dict[str, str]:
    """The columns of names and of places, by their keys in the plan."""
    plain = {re.sub(r"\W+", "_", column.lower()): column for column in table.columns}
    found = {key: [plain[name] for name in plain if re.search(pattern, name)] for key, pattern in _CLUES.items()}
    return {key: columns[0] for key, columns in found.items() if columns}


def suggest_place(table: Table) -> str | None:
    """The column of the places that supplied probabilities are likeliest to have drawn on."""
    found = suggest_names(table)
    return found.get("tract") or found.get("zip")


def group_named_by(column: str) -> str:
    """The group of which a column holds the probability.

    >>> group_named_by("bisg_pr_api"), group_named_by("prob_middle_eastern")
    ('Asian or Pacific Islander', 'Middle eastern')
    """
    stem = _NAMED_AS_PROBABILITY.sub("", column)
    return _GROUPS.get(stem.lower()) or stem.replace("_", " ").capitalize()


def suggest_probabilities(table: Table) -> dict[str, str]:
    """Columns that look like each person's probabilities of group, by the group that each is named after."""
    found = {}
    for column in table.columns:
        group, is_named_so = group_named_by(column), column.lower() in _GROUPS or _NAMED_AS_PROBABILITY.search(column)
        if is_named_so and group not in found and _holds_probabilities(table, column):
            found[group] = column
    known = {group: column for group, column in found.items() if group in _GROUPS.values()}
    if len(known) < 2:
        return {}
    if np.mean(np.abs(_totals(table, found) - 1) <= ROUNDING) > _MOST:
        return found
    return known if np.mean(_totals(table, known) <= 1 + ROUNDING) > _MOST else {}


def _totals(table: Table, columns: dict[str, str]) -> FloatArray:
    return np.sum([table.numbers(column).values[:_ROWS_EXAMINED] for column in columns.values()], axis=0)


def _holds_probabilities(table: Table, column: str) -> bool:
    values = table.numbers_or_nan(column)[:_ROWS_EXAMINED]
    known = values[~np.isnan(values)]
    return bool(((known > 0) & (known < 1)).any() and np.mean((known >= 0) & (known <= 1)) > 0.95)
