"""Warnings of what would mislead, given before any figure. None of them changes a figure."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.data.checking.assumptions import assumptions
from fairdash.data.checking.directions_in_doubt import STANDARD_ERRORS
from fairdash.data.columns.odd_numbers import odd_numbers
from fairdash.data.columns.values import people_by_code, rows_holding
from fairdash.data.dataset import Dataset
from fairdash.data.roles.attributes import MANY_GROUPS, Attribute
from fairdash.formatting import format_value, plural
from fairdash.plan.preparation import file_and_sheet

MANY_MISSING = 0.1
UNEVEN_GAP = 0.05
COPY_CORRELATION = 0.99
_FEWEST_FOR_A_COPY = 30


def check_data(data: Dataset) -> list[str]:
    """Plain sentences, the gravest kinds first."""
    warnings = [*data.table.history.warnings, *data.warnings, *_one_sided_decision(data)]
    warnings += [*assumptions(data), *odd_numbers(data)]
    warnings += [*_blank_strata(data), *_unmatched(data)]
    for attribute in data.attributes:
        warnings += [*_many_groups(data, attribute), *_unknown_attribute(data, attribute)]
    warnings += _missing_results(data)
    if data.table.repeats is None:
        warnings += [*_copying_features(data), *_identifying_features(data)]
    return warnings


def _share(value: float) -> str:
    return format_value(value, "share")


def _people_and_share(data: Dataset, people: int) -> str:
    return f"{plural(people, 'person', 'people')} ({_share(people / data.people)})"


def _clearly_differ(hits: int, people: int, other_hits: int, others: int) -> bool:
    if not people or not others:
        return False
    gap, pooled = abs(hits / people - other_hits / others), (hits + other_hits) / (people + others)
    return gap >= UNEVEN_GAP and gap > STANDARD_ERRORS * math.sqrt(pooled * (1 - pooled) * (1 / people + 1 / others))


def _one_sided_decision(data: Dataset) -> Iterator[str]:
    if data.decision is None or ((data.decision == 0).any() and (data.decision == 1).any()):
        return
    advice = "Check which values are positive." if data.plan.decision else "Check the cutoff."
    yield f"{'Everyone' if (data.decision == 1).any() else 'Nobody'} has a positive decision. {advice}"


def _many_groups(data: Dataset, attribute: Attribute) -> Iterator[str]:
    name, labels = attribute.name, attribute.labels
    if len(labels) >= MANY_GROUPS:
        small = int((attribute.sizes < data.plan.min_group_size).sum())
        yield (
            f"“{name}” has {len(labels):,} groups"
            + (f", {small:,} of them with fewer than {data.plan.min_group_size:,} people" if small else "")
            + ". Among so many, chance alone makes the widest gap large. Consider merging them."
        )


def _blank_strata(data: Dataset) -> Iterator[str]:
    for name in data.plan.strata:
        people = data.people_in(rows_holding(data.table, name, [""])[data.rows])
        if people >= MANY_MISSING * data.people:
            yield (
                f"“{name}” is blank for {_people_and_share(data, people)}, who are compared with one "
                "another as one stratum. If a blank means “as above”, fill those cells in."
            )


def _unmatched(data: Dataset) -> Iterator[str]:
    for join, unmatched in data.table.history.unmatched.items():
        rows = unmatched[data.row_numbers - 1]
        if people := data.people_in(rows):
            rates, differ = _decisions_against_the_rest(data, rows)
            by_chance = " That is not a clear difference." if rates and not differ else ""
            yield f"“{file_and_sheet(join)}” has no row for {_people_and_share(data, people)}.{rates}{by_chance}"


def _decisions_against_the_rest(data: Dataset, rows: BoolArray) -> tuple[str, bool]:
    """The two rates in words, where there are two, and whether they clearly differ."""
    if data.decision is None:
        return "", False
    counts = people_by_code(np.where(data.decision < 0, -1, 2 * rows + data.decision), 4, data.counts).tolist()
    rest, these = counts[0] + counts[1], counts[2] + counts[3]
    if not rest or not these:
        return "", False
    theirs, others = _share(counts[3] / these), _share(counts[1] / rest)
    words = f" Of them, {theirs} have a positive decision, against {others} of the rest."
    return words, _clearly_differ(counts[1], rest, counts[3], these)


def _unknown_attribute(data: Dataset, attribute: Attribute) -> Iterator[str]:
    unknown = attribute.codes < 0
    if not (people := data.people_in(unknown)):
        return
    rates, differ = _decisions_against_the_rest(data, unknown)
    uneven = rates if differ else _uneven_between_groups(data, unknown, but=attribute)
    if uneven or people >= MANY_MISSING * data.people:
        yield (
            f"“{attribute.name}” is unknown for {_people_and_share(data, people)}.{uneven} "
            "They are left out of its figures, which may therefore not hold for everyone."
        )


def _missing_results(data: Dataset) -> Iterator[str]:
    absent = {} if data.score is None else {"score": np.isnan(data.score)}
    absent |= {role: values < 0 for role in data.labels if (values := getattr(data, role)) is not None}
    for role, rows in absent.items():
        if people := data.people_in(rows):
            uneven = _uneven_between_groups(data, rows)
            if uneven or people >= MANY_MISSING * data.people:
                yield (
                    f"The {role} is missing for {_people_and_share(data, people)}.{uneven} "
                    "Figures that need it may not hold for everyone."
                )


def _uneven_between_groups(data: Dataset, lacking: BoolArray, but: Attribute | None = None) -> str:
    for attribute in data.attributes:
        if attribute is but or len(attribute.labels) >= MANY_GROUPS:
            continue
        hits = data.people_by_group(attribute, lacking).tolist()
        sizes = attribute.sizes.tolist()
        for label, hit, size in zip(attribute.labels, hits, sizes, strict=True):
            other_hits, others = sum(hits) - hit, sum(sizes) - size
            if hit >= 5 and _clearly_differ(hit, size, other_hits, others) and hit / size > other_hits / others:
                return (
                    f" It is so for {_share(hit / size)} of “{label}” in “{attribute.name}”, against "
                    f"{_share(other_hits / others)} of the other groups."
                )
    return ""


def _copying_features(data: Dataset) -> Iterator[str]:
    features = data.features
    if len(data) < _FEWEST_FOR_A_COPY:
        return
    copies = {}
    for name, column in zip(features.numeric_names, features.numeric.T, strict=True):
        numbers = np.ascontiguousarray(column)
        if data.score is not None and abs(_correlation(numbers, data.score)) >= COPY_CORRELATION:
            copies[name] = "score"
        elif data.decision is not None and _separates(numbers, data.decision):
            copies[name] = "decision"
    for name, codes, levels in zip(features.categorical_names, features.codes.T, features.levels, strict=True):
        if (
            data.decision is not None
            and len(levels) * 10 <= len(data)
            and _determines(codes, len(levels), data.decision)
        ):
            copies[name] = "decision"
    for name, role in copies.items():
        yield (
            f"The feature “{name}” alone gives the {role}. If it is a copy of it and not an input, remove it: "
            "it would seem to explain everything, and hide the part played by protected attributes."
        )


def _correlation(first: FloatArray, second: FloatArray) -> float:
    if not (known := ~np.isnan(first) & ~np.isnan(second)).all():
        first, second = first[known], second[known]
    if len(first) < _FEWEST_FOR_A_COPY:
        return 0.0
    with np.errstate(all="ignore"):
        first, second = first - first.mean(), second - second.mean()
        product = partial(np.einsum, "i,i")
        correlation = product(first, second) / np.sqrt(product(first, first) * product(second, second))
    return float(correlation) if np.isfinite(correlation) else 0.0


def _separates(numbers: FloatArray, decision: IntArray) -> bool:
    """Whether some cutoff gives every decision."""
    known = ~np.isnan(numbers)
    negative, positive = (numbers.compress(known & (decision == label)) for label in (0, 1))
    if min(len(negative), len(positive)) < _FEWEST_FOR_A_COPY / 3:
        return False
    return bool(negative.max() < positive.min() or positive.max() < negative.min())


def _determines(codes: IntArray, levels: int, decision: IntArray) -> bool:
    """Whether nearly everyone in each category has the same decision."""
    counts = people_by_code(np.where(decision < 0, -1, 2 * codes + decision), 2 * levels, None).reshape(levels, 2)
    rarer = counts.sum(axis=0).min()
    return bool(rarer >= _FEWEST_FOR_A_COPY / 3 and counts.min(axis=1).sum() <= (1 - COPY_CORRELATION) * rarer)


def _identifying_features(data: Dataset) -> Iterator[str]:
    for name, levels in zip(data.features.categorical_names, data.features.levels, strict=True):
        if len(levels) > max(MANY_GROUPS, len(data) / 2):
            yield (
                f"The feature “{name}” is read as {len(levels):,} categories, nearly one for each person. "
                "If it is a name or an identifier, remove it."
            )
