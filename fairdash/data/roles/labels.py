"""Decisions and outcomes as 1 (positive), 0 (negative) or -1 (none)."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.data.capacity import LARGEST_NUMBER
from fairdash.data.columns.column import read_column
from fairdash.data.columns.non_answers import is_mark
from fairdash.data.columns.values import TextColumn, quote_some, truth_key
from fairdash.data.table import Table
from fairdash.errors import InputError
from fairdash.plan import LabelRole, Plan, ScoreRole

_COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    ">=": operator.ge,
    ">": operator.gt,
    "<=": operator.le,
    "<": operator.lt,
}
# Words such as "None" or "Exempt" can be real decisions, so only marks that never are count as no value.
NO_VALUE_MARKS = ("", "NA", "N/A", "#N/A", "NaN", "NULL", "?")
MOST_CLASSES = 100
_ROUNDING_ERROR = 1e-12
_DECIMALS_IN_PER_CENT = 12
_BLANK_HINT = ' If an empty cell means no, say so beside the column on Attributes (blank = "negative" in a plan file).'


def apply_cutoff(scores: FloatArray, role: ScoreRole) -> IntArray:
    """The decisions that a score's cutoff makes."""
    positive = _COMPARISONS[role.positive_when](scores, role.cutoff)
    return np.where(np.isnan(scores), -1, positive).astype(np.int8)


@dataclass(frozen=True, eq=False)
class Labels:
    """A decision or outcome column, read over the whole file."""

    binary: IntArray | None
    """None for a column of several classes of which none is named as positive."""
    other: BoolArray
    """Rows that hold a value that is neither positive nor negative."""
    positive: tuple[str, ...]
    negative: tuple[str, ...]
    empty: BoolArray
    other_values: tuple[str, ...] = ()
    unlisted: int | None = None
    """The side, 1 or 0, to which every value that the plan does not list was put; None where it lists both."""
    absent: tuple[str, ...] = ()
    """Values that the plan lists and no cell holds."""


class _Values:
    """A column's distinct values, matched with a plan's in any spelling, and by code or by name."""

    def __init__(self, table: Table, role: LabelRole) -> None:
        self.column = TextColumn.read(table, role.column)
        self.keys = np.array([truth_key(key) for key in self.column.keys], dtype=object)
        self._names = {self._key(code): name for code, name in role.names.items()}

    def _key(self, text: str) -> str:
        return truth_key(self.column.key(text))

    def among(self, values: Sequence[str]) -> BoolArray:
        wanted = set(map(self._key, values))
        wanted |= {code for code, name in self._names.items() if self._key(name) in wanted}
        return np.array([key in wanted for key in self.keys], dtype=bool)

    def texts(self, chosen: BoolArray) -> tuple[str, ...]:
        labels = self.column.labels
        return tuple(sorted({self._names.get(self.keys[index], labels[index]) for index in np.flatnonzero(chosen)}))


def read_labels(table: Table, plan: Plan, role: LabelRole, what: str) -> Labels:
    values = _Values(table, role)
    if both := values.texts(values.among(role.positive) & values.among(role.negative)):
        raise InputError(f"{quote_some(both)} cannot be both a positive and a negative {what}.")
    blank = role.blank or ("negative" if role.negative == ("",) and not role.positive else None)
    listed = values.among(role.positive + role.negative + (("",) if blank else ()))
    empty = values.among(NO_VALUE_MARKS + plan.missing.get(role.column, ())) & ~listed
    if not role.multiclass and not role.negative:
        empty |= _marks_beside_two_values(values, ~empty & ~listed, ~empty)
    held = set(values.keys[~empty])
    if not held:
        raise InputError(f"The {what} column “{role.column}” is empty.")
    if role.multiclass and len(held) > MOST_CLASSES:
        raise InputError(f"“{role.column}” has {len(held):,} different values; {MOST_CLASSES} classes is the most.")
    rows = values.column.codes
    if blank:
        positive, negative, unlisted = _sides_given_blank(values, role, blank, ~empty)
    elif role.positive or held <= {"0", "1"}:
        positive = values.among(role.positive or ("yes",))
        negative = values.among(role.negative) if role.negative else ~positive & ~empty
        unlisted = None if role.negative or held <= {"0", "1"} else 0
    elif role.multiclass:
        return Labels(None, np.zeros(len(table), dtype=bool), (), (), empty[rows])
    else:
        hint = _BLANK_HINT if "" in values.column.labels else ""
        if plan.count and table.is_numeric(role.column):
            hint = (
                " If it counts the people selected in each row, set the file up as a count table "
                f'(counts = {{ positive = "{role.column}", total = "{plan.count}" }} under [decision]).'
            )
        raise InputError(
            f"Say which {what} is the positive one: “{role.column}” holds {quote_some(values.texts(~empty))}.{hint}"
        )
    _require_listed_values(values, role, what, positive, negative, empty)
    other = ~positive & ~negative & ~empty
    return Labels(
        binary=np.select([positive, negative], [1, 0], -1).astype(np.int8)[rows],
        other=other[rows],
        positive=values.texts(positive),
        negative=values.texts(negative),
        empty=empty[rows],
        other_values=values.texts(other),
        unlisted=unlisted,
        absent=tuple(value for value in role.positive + role.negative if not values.among([value]).any()),
    )


def _marks_beside_two_values(values: _Values, unlisted: BoolArray, filled: BoolArray) -> BoolArray:
    """In a column of two values and some marks, such as 1, 0 and -1, the marks are not a second way to say no."""
    marks = unlisted & np.array([is_mark(label) for label in values.column.labels], dtype=bool)
    rest = set(values.keys[filled & ~marks])
    if rest != {"0", "1"}:
        # Beside words, a dash may be the usual way to say no.
        marks &= ~values.among(("-", "--", "–", "—"))
    return marks & (len(rest) == 2)


def _sides_given_blank(
    values: _Values, role: LabelRole, blank: str, usable: BoolArray
) -> tuple[BoolArray, BoolArray, int | None]:
    """The positive values, the negative ones, and the side that takes those which the plan does not list."""
    side = int(blank == "positive")
    own_list, other_list = (role.positive, role.negative) if side else (role.negative, role.positive)
    own, unlisted = values.among(("", *own_list)), None
    if not other_list:
        # Among marks and dates, a written "no" is still a no.
        own |= values.among(["yes" if side else "no"])
        other, unlisted = usable & ~own, 1 - side
    else:
        other = values.among(other_list)
        if not own_list:
            own, unlisted = usable & ~other, side
    return (own, other, unlisted) if side else (other, own, unlisted)


def _require_listed_values(
    values: _Values, role: LabelRole, what: str, positive: BoolArray, negative: BoolArray, empty: BoolArray
) -> None:
    # With a single value, everyone may really have been refused; with more, the plan names a value that is not there.
    has_several_values = len(set(values.keys[~empty])) > 1
    all_are_listed_as_negative = bool(role.negative) and (negative | empty).all()
    if role.positive and not positive.any() and has_several_values and not all_are_listed_as_negative:
        side, wanted = "positive", role.positive
    elif role.negative and not negative.any() and (~positive & ~empty).any():
        side, wanted = "negative", role.negative
    else:
        return
    raise InputError(
        f"No row of “{role.column}” holds the {side} {what} {quote_some(wanted)}. "
        f"It holds {quote_some(values.texts(~empty))}."
    )


def read_scores(table: Table, plan: Plan, role: ScoreRole, rows: IntArray) -> FloatArray:
    """A score column, NaN where a row has none. Text in it is an error, since it may hide a number."""
    column = read_column(table, plan, role.column)
    scores = column.plain_numbers()[rows]
    if (is_text := (column.spans.is_text | column.spans.is_range)[rows]).any():
        row = int(rows[is_text.argmax()])
        raise InputError(
            f"The score column “{role.column}” holds text: “{table.frame[role.column].iloc[row]}” on "
            f"{table.place(row)} ({int(is_text.sum()):,} in all). Correct the file, list that text under "
            "missing values, or use the column as a decision."
        )
    if np.isnan(scores).all():
        raise InputError(f"The score column “{role.column}” holds no numbers.")
    if role.cutoff is not None:
        if column.takes_as_per_cent([role.cutoff]):
            scores = np.round(scores * 100, _DECIMALS_IN_PER_CENT)
        if role.column not in table.coarsened:
            # A spreadsheet stores 0.7 + 0.1 as 0.7999999999999999, and shows and compares it as 0.8.
            scores[np.abs(scores - role.cutoff) <= _ROUNDING_ERROR * abs(role.cutoff)] = role.cutoff
    return np.where(np.abs(scores) > LARGEST_NUMBER, np.copysign(np.inf, scores), scores)
