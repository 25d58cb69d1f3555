"""An attribute whose groups are estimated, with a recorded group taking precedence wherever there is one."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from fairdash.arrays import FloatArray, IntArray
from fairdash.data.columns.column import unknown_marks
from fairdash.data.columns.non_answers import non_answers_among
from fairdash.data.columns.values import TextColumn, categorise, match_key
from fairdash.data.estimated.bisg import estimate_from_names, from_place_alone
from fairdash.data.estimated.membership import Membership
from fairdash.data.estimated.probabilities import Probabilities, read_probabilities
from fairdash.data.roles.attributes import Attribute, no_such_reference
from fairdash.data.roles.design import combinations
from fairdash.data.table import Table
from fairdash.errors import InputError
from fairdash.plan import Plan
from fairdash.plan.model import named_file

T = TypeVar("T")

MOST_GROUPS = 60
"""Every row holds a probability for each."""


@dataclass(frozen=True, eq=False)
class Estimation:
    """For every row of a table."""

    probabilities: Probabilities
    """Under the auditor's names, and with no regard to what was recorded."""
    recorded: IntArray
    """A position among the groups, or -1."""
    unestimated: tuple[str, ...]
    """Recorded groups that the estimate does not know."""
    estimated: Probabilities
    """Under the tables' own names."""
    places: IntArray | None

    def membership(self, rows: IntArray, counts: IntArray | None) -> Membership:
        """For the rows audited, with no regard to what was recorded."""
        from_place = None
        if (likelihoods := self.estimated.place_likelihoods) is not None:
            from_place = from_place_alone(likelihoods[rows], self.estimated.values[rows], counts)
        return Membership(
            self.probabilities.values[rows], from_place, None if self.places is None else self.places[rows]
        )


# An entry goes with its table, and so is never seen by another visitor.
_CACHE: WeakKeyDictionary[Table, dict[tuple[str, str], tuple[object, Any]]] = WeakKeyDictionary()


def _cached(table: Table, slot: tuple[str, str], key: object, compute: Callable[[], T]) -> T:
    """The latest value in one of a table's slots, computed afresh when its key changes."""
    slots = _CACHE.setdefault(table, {})
    if slot not in slots or slots[slot][0] != key:
        slots[slot] = key, compute()
    return slots[slot][1]


def estimation_of(table: Table, plan: Plan, name: str) -> Estimation:
    settings = plan.attributes[name]
    sources = settings.estimate
    digests = [hashlib.sha256(named_file(plan, file, "table")).digest() for file in sources.files()] if sources else []
    marks = [plan.missing.get(column) for column, _ in sources.columns_used()] if sources else []
    key = (sources, list(settings.probabilities.items()), digests, marks)

    def estimate() -> Probabilities:
        if sources:
            return estimate_from_names(table, plan, sources)
        return read_probabilities(table, settings.probabilities)

    def with_names() -> Estimation:
        estimated = _cached(table, (name, "probabilities"), key, estimate)
        renamed, recorded, unestimated = _with_recorded(table, plan, name, _renamed(estimated, settings.names))
        places = table.levels(settings.place).codes if settings.place else None
        return Estimation(renamed, recorded, unestimated, estimated, places)

    whole_key = (key, settings.model_dump(exclude={"reference"}), plan.missing.get(name))
    return _cached(table, (name, "estimation"), whole_key, with_names)


def _renamed(probabilities: Probabilities, names: dict[str, str]) -> Probabilities:
    given = {match_key(value): name for value, name in names.items()}
    called = [given.get(match_key(group), group) for group in probabilities.groups]
    groups = tuple(dict.fromkeys(called))
    if len(groups) == len(called):
        return replace(probabilities, groups=groups)
    return replace(probabilities, groups=groups, values=probabilities.values @ np.equal.outer(called, groups))


def _with_recorded(
    table: Table, plan: Plan, name: str, probabilities: Probabilities
) -> tuple[Probabilities, IntArray, tuple[str, ...]]:
    """The probabilities with a column for every recorded group, each row's recorded group, and the groups added."""
    if name not in table.columns:
        return probabilities, np.full(len(table), -1, np.int32), ()
    found = categorise(
        TextColumn.read(table, name), unknown=unknown_marks(plan, name), names=plan.attributes[name].names
    )
    code_of = {match_key(group): code for code, group in enumerate(probabilities.groups)}
    no_answer = {found.labels[code] for code in non_answers_among(found.labels)}
    unestimated = tuple(label for label in found.labels if match_key(label) not in code_of and label not in no_answer)
    if len(code_of) + len(unestimated) > MOST_GROUPS:
        raise InputError(
            f"“{name}” would have {len(code_of) + len(unestimated):,} groups; if estimated, it can have {MOST_GROUPS}."
        )
    code_of |= {match_key(label): code for code, label in enumerate(unestimated, start=len(probabilities.groups))}
    recorded = np.array([*(code_of.get(match_key(label), -1) for label in found.labels), -1], np.int32)[found.codes]
    values = np.pad(probabilities.values, ((0, 0), (0, len(unestimated)))) if unestimated else probabilities.values
    return replace(probabilities, groups=probabilities.groups + unestimated, values=values), recorded, unestimated


def estimate_attribute(table: Table, plan: Plan, name: str, rows: IntArray, counts: IntArray | None) -> Attribute:
    """Its codes are the likeliest groups, which only a shortcut uses, and its sizes are expected numbers."""
    estimation = estimation_of(table, plan, name)
    labels, recorded = estimation.probabilities.groups, estimation.recorded[rows]
    membership, is_recorded = estimation.membership(rows, counts), recorded >= 0
    probabilities = membership.probabilities
    probabilities[is_recorded] = np.eye(len(labels))[recorded[is_recorded]]
    codes = probabilities.argmax(axis=1).astype(np.int32)
    codes[probabilities[np.arange(len(codes)), codes] == 0] = -1
    sizes = expected_sizes(membership, codes, counts)
    if np.count_nonzero(sizes) < 2:
        raise InputError(f"Fewer than two groups of “{name}” can be estimated among the rows audited.")
    reference, keys = plan.attributes[name].reference, [match_key(label) for label in labels]
    if reference is not None and match_key(reference) not in keys:
        raise no_such_reference(name, reference, labels)
    code = int(sizes.argmax()) if reference is None else keys.index(match_key(reference))
    return Attribute(name, labels, codes, sizes, code, membership=membership)


def expected_sizes(membership: Membership, codes: IntArray, counts: IntArray | None) -> IntArray:
    """Rounded so that they add up to the people whose group could be estimated."""
    people = np.where(codes < 0, 0.0, 1 if counts is None else counts)
    return np.diff(np.round(np.cumsum(people @ membership.probabilities).round(6)), prepend=0).astype(np.int64)


def with_membership(crossed: Attribute, parts: Sequence[Attribute], counts: IntArray | None) -> Attribute:
    """An intersection, estimated if any of its parts is. Two estimated parts are taken to be independent."""
    if all(part.membership is None for part in parts):
        return crossed
    if len(crossed.labels) > MOST_GROUPS:
        raise InputError(
            f"“{crossed.name}” would have {len(crossed.labels):,} cells; if estimated, it can have {MOST_GROUPS}."
        )
    own = [part.membership or Membership(np.eye(len(part.labels))[part.codes]) for part in parts]
    places = [each.places for each in own if each.places is not None]
    from_place = None
    if any(each.from_place is not None for each in own):
        factors = [
            each.probabilities if part.membership is None else each.from_place
            for part, each in zip(parts, own, strict=True)
        ]
        from_place = _crossed([factor for factor in factors if factor is not None])
    probabilities = _crossed([each.probabilities for each in own])
    membership = Membership(probabilities, from_place, combinations(places) if places else None)
    return replace(crossed, membership=membership, sizes=expected_sizes(membership, crossed.codes, counts))


def _crossed(factors: Sequence[FloatArray]) -> FloatArray:
    """Each row's products of one column from every factor, the last running fastest."""
    return reduce(lambda left, right: (left[:, :, None] * right[:, None, :]).reshape(len(left), -1), factors)
