"""The people behind the distances: any row beside its nearest look-alike in another group.

These are individuals' rows, so they are looked up on demand and never enter an audit.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fairdash.arrays import BoolArray, IntArray
from fairdash.data.dataset import Dataset
from fairdash.data.narrowing import row_names
from fairdash.errors import InputError
from fairdash.metrics.context import Context, once
from fairdash.stats.individuals.look_alikes import LookAlikes, Profiles, differently_decided, require_two_groups

MOST_LISTED = 10


@dataclass(frozen=True)
class Person:
    row: int
    """Its number among the file's rows of data."""
    group: str
    decision: str | None
    cells: dict[str, str]
    identifier: str = ""


@dataclass(frozen=True)
class Pair:
    person: Person
    look_alike: Person
    distance: float
    equally_alike: int
    """People of other groups with exactly the look-alike's features, the look-alike included."""
    decided_otherwise: int
    """How many of them had a decision other than the person's."""


def look_alikes_among(context: Context, attribute: str, rows: BoolArray) -> LookAlikes:
    return _search(context, attribute, np.packbits(rows).tobytes())


def _unpacked(rows: bytes) -> IntArray:
    return np.flatnonzero(np.unpackbits(np.frombuffer(rows, np.uint8)))


@once("features")
def _profiles(context: Context, packed_rows: bytes) -> Profiles:
    """Attributes that are known for the same rows share their search tree."""
    features = context.data.features.take(_unpacked(packed_rows))
    return Profiles(features.numeric, features.codes)


@once("features")
def _search(context: Context, attribute: str, packed_rows: bytes) -> LookAlikes:
    groups = context.data.attribute(attribute).codes[_unpacked(packed_rows)]
    require_two_groups(groups)
    return _profiles(context, packed_rows).look_alikes(groups, context.progress)


@once("decision")
def _decisions(context: Context) -> tuple[IntArray, tuple[str, ...]]:
    data = context.data
    if classes := data.classes("decision"):
        return classes.codes, classes.labels
    sides = ("Adverse", "Favourable") if context.plan.positive_is == "favourable" else ("Favourable", "Adverse")
    return np.full(len(data), -1) if data.decision is None else data.decision, sides


def _columns(data: Dataset) -> list[str]:
    plan = data.plan
    roles = [role.column for role in (plan.score, plan.decision, plan.outcome) if role]
    return list(dict.fromkeys([*roles, *plan.protected, *plan.features]))


def look_up(context: Context, attribute: str, row: int) -> Pair:
    """A row, by its number among the file's rows of data, and the first of its nearest look-alikes."""
    data, grouping = context.data, context.data.attribute(attribute)
    position = int(np.searchsorted(data.rows, row - 1))
    if not 1 <= row <= len(data.table):
        raise InputError(f"The file's rows are numbered from 1 to {len(data.table):,}.")
    if position == len(data) or data.rows[position] != row - 1:
        raise InputError(f"Row {row:,} is left out of this audit, by the row filter or by its decision or outcome.")
    known = grouping.codes >= 0
    if not known[position]:
        raise InputError(f"Row {row:,} has no known “{attribute}”, so there is no other group to look in.")
    found, among = look_alikes_among(context, attribute, known), int(np.count_nonzero(known[:position]))
    others = np.flatnonzero(known)[found.of(among)]
    decisions, names = _decisions(context)

    def person(at: int) -> Person:
        cells = data.table.frame.iloc[data.rows[at]][_columns(data)].astype("str").fillna("").str.strip()
        decision = names[decisions[at]] if decisions[at] >= 0 else None
        names_of_row = row_names(data, np.array([at])).iloc[0, :-1].dropna()
        group, identifier = grouping.labels[grouping.codes[at]], "".join(map(str, names_of_row))
        return Person(int(data.rows[at]) + 1, group, decision, cells.to_dict(), identifier)

    otherwise = (decisions[others] >= 0) & (decisions[others] != decisions[position]) & (decisions[position] >= 0)
    return Pair(person(position), person(others[0]), float(found.distances[among]), len(others), int(otherwise.sum()))


@once("decision", "score", "outcome", "features")
def closest_pairs_decided_differently(context: Context, attribute: str) -> list[Pair]:
    """The people nearest to look-alikes who all had another decision; those with more look-alikes first."""
    known = context.data.attribute(attribute).codes >= 0
    people = differently_decided(look_alikes_among(context, attribute, known), _decisions(context)[0][known])
    return [look_up(context, attribute, int(row)) for row in context.data.row_numbers[known][people[:MOST_LISTED]]]
