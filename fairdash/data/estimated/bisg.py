"""Bayesian Improved Surname Geocoding, and its extension to first names.

P(group | surname) × P(first name | group) × P(place | group), scaled to sum to 1. After Elliott and others, “Using the
Census Bureau's surname list to improve estimates of race/ethnicity and associated disparities”, and Voicu, “Using first
name information to improve race and ethnicity classification”.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.data.columns.values import match_key, quote_some
from fairdash.data.estimated.census import Kind, Lookup, census_table, own_table
from fairdash.data.estimated.matching import READINGS, SURNAME_IN_FULL_NAME, holds_full_names, is_filled, rows_in
from fairdash.data.estimated.probabilities import Probabilities
from fairdash.data.table import Table
from fairdash.errors import InputError
from fairdash.formatting import join_words
from fairdash.plan import Plan
from fairdash.plan.estimated import EstimateFrom

_OTHER_SURNAMES = "ALLOTHERNAMES"
_FEW_MATCHED = 0.5
_SMOOTHING = 0.02
"""The share of P(first name | group) that is everyone's, since a zero in a short list would erase a group."""
_ROUNDS = 20

Tally = tuple[str, BoolArray]
"""Words that follow a count of people, and the rows that they are true of."""


def estimate_from_names(table: Table, plan: Plan, settings: EstimateFrom) -> Probabilities:
    def lookup_for(kind: Kind, file: str | None) -> Lookup:
        return own_table(plan, file, kind, settings.source) if file else census_table(kind)

    surnames, is_full = lookup_for("surname", settings.surname_table), holds_full_names(table, settings.surname)
    found = rows_in(table, plan, settings.surname, surnames, SURNAME_IN_FULL_NAME if is_full else READINGS["surname"])
    others = surnames.positions.get(_OTHER_SURNAMES, -1)
    unlisted = surnames.values[others] if others >= 0 else surnames.values.mean(axis=0)
    values, is_informed = np.vstack([surnames.values, unlisted])[found], is_filled(table, plan, settings.surname)
    part_read = "the surname at the end of each full name" if is_full else "the surname"
    sources = [f"“{settings.surname}” ({part_read}, by {surnames.source})"]
    matches = [("surname", found >= 0, "were given the mix of all unlisted surnames")]

    def update(kind: Kind, column: str, lookup: Lookup, among: BoolArray | bool) -> tuple[BoolArray, FloatArray]:
        """Bayes's rule on one clue, for the rows where it is found. Gives those rows and their likelihoods."""
        rows = rows_in(table, plan, column, lookup, READINGS[kind])
        likelihoods = _in_order_of(surnames, _smoothed(lookup) if kind == "first name" else lookup)[rows]
        updated = values * likelihoods
        is_used = among & (rows >= 0) & (updated.sum(axis=1) > 0)
        np.copyto(values, updated, where=is_used[:, None])
        is_informed[is_used] = True
        return is_used, likelihoods

    if column := settings.first_name:
        lookup = lookup_for("first name", settings.first_name_table)
        sources.append(f"“{column}” (the first name, by {lookup.source})")
        matches.append(("first name", update("first name", column, lookup, True)[0], "were estimated without it"))
    places, is_placed, fallbacks = _places(settings), np.zeros(len(values), bool), list[Tally]()
    place_likelihoods = np.ones_like(values)
    for kind, column in places:
        if is_placed.all():
            break
        lookup = lookup_for(kind, settings.place_table)
        is_used, likelihoods = update(kind, column, lookup, ~is_placed)
        np.copyto(place_likelihoods, likelihoods, where=is_used[:, None])
        is_placed |= is_used
        if kind == places[0][0]:
            sources.append(f"“{column}” (the {kind}, by {lookup.source})")
            matches.append((kind, is_used, "were estimated without it"))
        else:
            fallbacks.append((f"have a tract that is not in the table, and were placed by their {kind}", is_used))
    values *= (is_informed / values.sum(axis=1))[:, None]
    tallies, faults = _tallies_and_faults(matches, fallbacks, is_informed)
    return Probabilities(
        surnames.groups, values, join_words(sources), tallies, faults, place_likelihoods if places else None
    )


def _places(settings: EstimateFrom) -> list[tuple[Kind, str]]:
    """The finest first. Tracts are redrawn at each census, so many of today's are not in the table."""
    county = None if settings.place_table else settings.tract
    named: dict[Kind, str | None] = {"census tract": settings.tract, "ZIP code": settings.zip, "county": county}
    return [(kind, column) for kind, column in named.items() if column]


def _smoothed(first_names: Lookup) -> Lookup:
    everyone = first_names.values @ first_names.shares
    return replace(first_names, values=(1 - _SMOOTHING) * first_names.values + _SMOOTHING * everyone[:, None])


def _tallies_and_faults(
    matches: list[tuple[str, BoolArray, str]], fallbacks: list[Tally], is_informed: BoolArray
) -> tuple[tuple[Tally, ...], tuple[Tally, ...]]:
    """How the rows were treated, and then what calls for a warning."""
    tallies, faults = [], [("have no name or place to go by, and count as of unknown group", ~is_informed)]
    for kind, is_matched, instead in matches:
        tallies.append((f"have a {kind} that was matched", is_matched))
        if kind == "census tract":
            tallies += fallbacks
            is_matched = np.any([is_matched, *(rows for _, rows in fallbacks)], axis=0)
        unmatched = (f"have a {kind} that is blank or not in the table, and {instead}", ~is_matched & is_informed)
        (faults if is_matched.mean() < _FEW_MATCHED else tallies).append(unmatched)
    return tuple(tallies), tuple(faults)


def from_place_alone(likelihoods: FloatArray, probabilities: FloatArray, counts: IntArray | None) -> FloatArray:
    """P(group | place): P(place | group) × a mix of groups, scaled to sum to 1.

    The mix starts as the file's, and is rescaled until these probabilities have the same mean as the full ones. A file
    from one city would otherwise count that city's mix twice.
    """
    people = probabilities.sum(axis=1) * (1 if counts is None else counts)
    mix = wanted = people @ probabilities + 1e-9
    for _ in range(_ROUNDS):
        found = (people / (likelihoods @ mix)) @ likelihoods
        mix = np.divide(wanted, found, out=np.ones_like(mix), where=found > 0)
        mix = np.maximum(mix / mix.max(), 1e-12)
    return likelihoods * mix / (likelihoods @ mix)[:, None]


def _in_order_of(surnames: Lookup, other: Lookup) -> FloatArray:
    column_of = {match_key(group): column for column, group in enumerate(other.groups)}
    if set(column_of) != set(map(match_key, surnames.groups)):
        raise InputError(
            f"The tables must have the same groups, but that of surnames has {quote_some(surnames.groups)} and "
            f"{other.source} has {quote_some(other.groups)}."
        )
    return other.values[:, [column_of[match_key(group)] for group in surnames.groups]]
