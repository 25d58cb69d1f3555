"""Bayesian Improved Surname Geocoding, and its extension to first names.

P(group | surname) × P(first name | group) × P(place | group), scaled to sum to 1. After Elliott and others, “Using the
Census Bureau's surname list to improve estimates of race/ethnicity and associated disparities”, and Voicu, “Using first
name information to improve race and ethnicity classification”.
"""

from __future__ import annotations

import numpy as np
import pyarrow.compute as pc

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.data.columns.values import match_key, quote_some
from fairdash.data.estimated.census import Kind, Lookup, census_table, own_table, plain_keys, unaccented
from fairdash.data.estimated.probabilities import Probabilities
from fairdash.data.table import Table
from fairdash.errors import InputError
from fairdash.formatting import join_words
from fairdash.plan import Plan
from fairdash.plan.estimated import EstimateFrom

_SUFFIX = r"([\s,]+(JR|SR|II|III|IV|ESQ|MD|PHD)\.?)+$"
_PARTICLES = r"^((DE|DEL|DELLA|DA|DI|DOS|LA|LAS|LOS|VAN|VON|DER|DEN|AL|EL|BIN|ST|\p{L})[\s.-]+)+"
_OTHER_SURNAMES = "ALLOTHERNAMES"
_FEW_MATCHED = 0.5
_FIRST_PART, _AFTER_FIRST_PART = r"^[^\s-]+[\s-]+", r"[\s-].*"
_NAME_READINGS = (
    (_SUFFIX,),
    (_SUFFIX, _PARTICLES, _AFTER_FIRST_PART),
    (_SUFFIX, _PARTICLES, _FIRST_PART, _PARTICLES, _AFTER_FIRST_PART),
)
_DECIMAL_ZERO, _PLUS_FOUR = r"\.0+$", r"[\s-]?\d{4}$"
_READINGS: dict[Kind, tuple[tuple[str, ...], ...]] = {
    "surname": _NAME_READINGS,
    "first name": _NAME_READINGS,
    "ZIP code": ((_DECIMAL_ZERO,), (_DECIMAL_ZERO, _PLUS_FOUR)),
    "census tract": ((_DECIMAL_ZERO,), ()),
}
"""Ways to read a cell, tried in turn, each as the patterns to delete: a name whole, then its first or second part."""


def estimate_from_names(table: Table, plan: Plan, settings: EstimateFrom) -> Probabilities:
    place: Kind = "census tract" if settings.tract else "ZIP code"
    clues: dict[Kind, tuple[str | None, str | None]] = {
        "surname": (settings.surname, settings.surname_table),
        "first name": (settings.first_name, settings.first_name_table),
        place: (settings.tract or settings.zip, settings.place_table),
    }
    lookups = {
        kind: (column, own_table(plan, file, kind, settings.source) if file else census_table(kind))
        for kind, (column, file) in clues.items()
        if column
    }
    column, surnames = lookups.pop("surname")
    values, is_listed, is_informed = _by_surname(table, column, surnames)
    sources = [f"“{column}” (the surname, by {surnames.source})"]
    outcomes: list[tuple[Kind, BoolArray, str]] = [
        ("surname", is_listed, "were given the mix of all unlisted surnames")
    ]
    for kind, (column, lookup) in lookups.items():
        found = _rows_in(table, column, lookup, kind)
        # A last row of ones leaves those who were not found as they are.
        updated = values * np.vstack([_in_order_of(surnames, lookup), np.ones(len(surnames.groups))])[found]
        is_used = (found >= 0) & (updated.sum(axis=1) > 0)
        np.copyto(values, updated, where=is_used[:, None])
        is_informed = is_informed | is_used
        sources.append(f"“{column}” (the {kind}, by {lookup.source})")
        outcomes.append((kind, is_used, "were estimated without it"))
    values *= (is_informed / values.sum(axis=1))[:, None]
    tallies, faults = [], [("have no name or place to go by, and count as of unknown group", ~is_informed)]
    for kind, is_matched, instead in outcomes:
        tallies.append((f"have a {kind} that was matched", is_matched))
        unmatched = (f"have a {kind} that is blank or not in the table, and {instead}", ~is_matched & is_informed)
        (faults if is_matched.mean() < _FEW_MATCHED else tallies).append(unmatched)
    return Probabilities(surnames.groups, values, join_words(sources), tuple(tallies), tuple(faults))


def _by_surname(table: Table, column: str, surnames: Lookup) -> tuple[FloatArray, BoolArray, BoolArray]:
    """The probabilities, who has a listed surname, and who has any."""
    found = _rows_in(table, column, surnames, "surname")
    others = pc.index(surnames.keys, _OTHER_SURNAMES).as_py()
    unlisted = surnames.values[others] if others >= 0 else surnames.values.mean(axis=0)
    codes, texts = table.distinct_texts(column)
    has_name = (pc.utf8_length(plain_keys(texts)).to_numpy() > 0)[codes]
    return np.vstack([surnames.values, unlisted])[found], found >= 0, has_name


def _in_order_of(surnames: Lookup, other: Lookup) -> FloatArray:
    places = {match_key(group): place for place, group in enumerate(other.groups)}
    if set(places) != set(map(match_key, surnames.groups)):
        raise InputError(
            f"The tables must have the same groups, but that of surnames has {quote_some(surnames.groups)} and "
            f"{other.source} has {quote_some(other.groups)}."
        )
    return other.values[:, [places[match_key(group)] for group in surnames.groups]]


def _rows_in(table: Table, column: str, lookup: Lookup, kind: Kind) -> IntArray:
    """Each row's place in the lookup, by the first way of reading it that finds one, or -1."""
    codes, texts = table.distinct_texts(column)
    found, is_usable = np.full(len(texts), -1), np.append(lookup.values.any(axis=1), False)
    for deletions in _READINGS[kind]:
        missing = np.flatnonzero(found < 0)
        read = unaccented(texts.take(missing))
        for pattern in deletions:
            read = pc.replace_substring_regex(read, pattern, "")
        keys = plain_keys(read)
        places = pc.index_in(keys, lookup.keys).fill_null(-1).to_numpy()
        found[missing] = np.where(is_usable[places] & (pc.utf8_length(keys).to_numpy() > 0), places, -1)
    return found[codes]
