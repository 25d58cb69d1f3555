"""Finding names and places in a table, however they were typed."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairdash.arrays import BoolArray, IntArray
from fairdash.data.columns.values import rows_holding
from fairdash.data.estimated.census import TRACT_DIGITS, Kind, Lookup, census_table, plain_keys, unaccented
from fairdash.data.table import Table
from fairdash.plan import Plan

Readings = tuple[tuple[str, ...], ...]
"""Ways to read a cell, tried in turn, each as the patterns to delete."""

_SUFFIX = r"([\s,]+(JR|SR|II|III|IV|ESQ|MD|PHD)\.?)+\s*$"
_TITLE = r"^\s*((MR|MRS|MS|MISS|MX|DR)\.?\s+)?"
_PARTICLES = r"^((DE|DEL|DELLA|DA|DI|DOS|LA|LAS|LOS|VAN|VON|DER|DEN|AL|EL|BIN|ST|\p{L})[\s.-]+)+"
_FIRST_PART, _AFTER_FIRST_PART = r"^[^\s-]+[\s-]+", r"[\s-].*"
_FIRST_WORD, _BEFORE_LAST_WORD, _AFTER_COMMA = r"^[^\s,]+\s+", r"^.*\s", r",.*|\s+$"
_DECIMAL_ZERO, _PLUS_FOUR = r"\.0+$", r"[\s-]?\d{4}$"
_NAME: Readings = (
    (_SUFFIX,),
    (_SUFFIX, _PARTICLES, _AFTER_FIRST_PART),
    (_SUFFIX, _PARTICLES, _FIRST_PART, _PARTICLES, _AFTER_FIRST_PART),
)
"""Whole, then its first part, then its second."""
SURNAME_IN_FULL_NAME: Readings = (
    (_SUFFIX, _TITLE, _AFTER_COMMA, _FIRST_WORD),
    *((_SUFFIX, _AFTER_COMMA, _BEFORE_LAST_WORD, *deletions) for deletions in _NAME),
)
READINGS: dict[Kind, Readings] = {
    "surname": _NAME,
    "first name": _NAME,
    "ZIP code": ((_DECIMAL_ZERO,), (_DECIMAL_ZERO, _PLUS_FOUR)),
    "census tract": ((_DECIMAL_ZERO,), ()),
    "county": ((_DECIMAL_ZERO, r"\D", rf"\d{{{TRACT_DIGITS}}}$"), (r"\D", rf"\d{{{TRACT_DIGITS}}}$")),
}
# Na and Null are real surnames, so they are placeholders only when they are not written as names.
_PLACEHOLDER = (
    r"^[^\pL\pN]*(NA|na|NULL|null|NaN|nan|(?i:n[/.] ?a|none|unk|unknown|missing|redacted|withheld|declined|refused"
    r"|anonymous|[fl]nu|tbd|xx+|not .+|no (last ?|sur|first ?)?name))?[^\pL\pN]*$"
)
_ENOUGH_TO_TELL = 0.25


def rows_in(table: Table, plan: Plan, column: str, lookup: Lookup, readings: Readings) -> IntArray:
    """Each row's place in the lookup, by the first way of reading it that finds one, or -1."""
    codes, texts = table.distinct_texts(column)
    found = np.full(len(texts), -1)
    for deletions in readings:
        missing = np.flatnonzero(found < 0)
        found[missing] = [lookup.positions.get(key, -1) for key in _keys(texts.take(missing), *deletions).to_pylist()]
    return np.where(is_filled(table, plan, column), found[codes], -1)


def is_filled(table: Table, plan: Plan, column: str) -> BoolArray:
    """The rows that hold something other than a blank, a placeholder or a value marked as missing."""
    codes, texts = table.distinct_texts(column)
    is_placeholder = pc.match_substring_regex(texts, _PLACEHOLDER)
    filled = ~is_placeholder.fill_null(True).to_numpy(zero_copy_only=False)[codes]
    return filled & ~rows_holding(table, column, plan.missing.get(column, ()))


def holds_full_names(table: Table, column: str) -> bool:
    """Whether many cells have two words or more, of which the first is far more often a first name than the last."""
    texts = table.distinct_texts(column)[1]
    bare = pc.replace_substring_regex(unaccented(texts), _PARTICLES, "")
    several = bare.filter(pc.match_substring_regex(bare, r"^\s*[^\s,]+\s+[^\s,]"))
    if len(several) <= _ENOUGH_TO_TELL * len(texts):
        return False
    first, last = (
        pc.mean(pc.is_in(_keys(several, *deletions), census_table("first name").keys)).as_py()
        for deletions in ((_TITLE, _AFTER_FIRST_PART), (_SUFFIX, _AFTER_COMMA, _BEFORE_LAST_WORD))
    )
    return bool(first - last > _ENOUGH_TO_TELL)


def _keys(texts: pa.Array, *deletions: str) -> pa.Array:
    read = unaccented(texts)
    for pattern in deletions:
        read = pc.replace_substring_regex(read, pattern, "")
    return plain_keys(read)
