"""Warnings of what would mislead, given before any figure. None of them changes a figure."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.data.checking.assumptions import assumptions
from fairdash.data.checking.statements import about
from fairdash.data.checking.totals import TOTAL_WORDS
from fairdash.data.columns.odd_numbers import odd_numbers
from fairdash.data.columns.values import match_key, people_by_code, quote_some, rows_holding
from fairdash.data.dataset import Dataset
from fairdash.data.roles.attributes import MANY_GROUPS, Attribute
from fairdash.data.roles.labels import BLANK_HINT
from fairdash.formatting import format_value, plural

MANY_MISSING = 0.1
UNEVEN_GAP = 0.05
COPY_CORRELATION = 0.99
STANDARD_ERRORS = 3.0
"""A difference within this many is put down to chance, so that sound files draw no warning."""

_FEWEST_FOR_A_COPY = 30


def check_data(data: Dataset) -> list[str]:
    """Plain sentences, the gravest kinds first."""
    warnings = [*data.table.history.warnings, *data.warnings, *_wrong_directions(data), *_one_sided_decision(data)]
    warnings += [*assumptions(data), *odd_numbers(data), *_lookalike_labels(data), *_named_totals(data)]
    warnings += [*_blank_strata(data), *_unmatched(data)]
    for attribute in data.attributes:
        warnings += [*_odd_groups(data, attribute), *_unknown_attribute(data, attribute)]
    warnings += _missing_results(data)
    if data.table.repeats is None:
        warnings += [*_copying_features(data), *_odd_features(data)]
    return warnings


def _share(value: float) -> str:
    return format_value(value, "share")


def _people(count: int) -> str:
    return plural(count, "person", "people")


def _clearly_differ(hits: int, people: int, other_hits: int, others: int) -> bool:
    if not people or not others:
        return False
    gap, pooled = abs(hits / people - other_hits / others), (hits + other_hits) / (people + others)
    return gap >= UNEVEN_GAP and gap > STANDARD_ERRORS * math.sqrt(pooled * (1 - pooled) * (1 / people + 1 / others))


def _means_by_label(data: Dataset, values: FloatArray, labels: IntArray) -> tuple[float, float] | None:
    """The mean among negatives and among positives, if they clearly differ."""
    codes, values = np.where(np.isnan(values), -1, labels) + 1, np.nan_to_num(values)
    scale = float(np.abs(values).max()) or 1.0
    weighted = values / scale if data.counts is None else values / scale * data.counts
    people = people_by_code(codes - 1, 2, data.counts)
    if not people.all():
        return None
    sums, squares = (np.bincount(codes, terms, 3)[1:] for terms in (weighted, weighted * (values / scale)))
    means, variance = sums / people, squares.sum() / people.sum() - (sums.sum() / people.sum()) ** 2
    if variance < 1e-12 or (means[1] - means[0]) ** 2 <= STANDARD_ERRORS**2 * variance * (1 / people).sum():
        return None
    return float(means[0] * scale), float(means[1] * scale)


def _wrong_directions(data: Dataset) -> Iterator[str]:
    plan, score = data.plan, data.exact_score
    if plan.score and score is not None:
        high_is_positive = plan.score.positive_when in (">=", ">")
        for role, labels in (("outcome", data.outcome), ("decision", data.decision if plan.decision else None)):
            means = None if labels is None else _means_by_label(data, score, labels)
            if means and (means[1] > means[0]) != high_is_positive:
                yield about(
                    f"The score runs against the {role}: “{plan.score.column}” averages {format_value(means[1])} for "
                    f"people with a positive {role} and {format_value(means[0])} for the others, yet a "
                    f"{'high' if high_is_positive else 'low'} score is set as positive. Check the score's direction "
                    f"and which {role} is positive."
                )
    if (plan.decision or score is None) and data.decision is not None and data.outcome is not None:
        means = _means_by_label(data, np.where(data.outcome < 0, np.nan, data.outcome), data.decision)
        if means and means[1] < means[0]:
            yield about(
                f"The decision runs against the outcome: {_share(means[1])} of people with a positive decision have "
                f"the positive outcome, and {_share(means[0])} of the others. Check which values are positive."
            )


def _one_sided_decision(data: Dataset) -> Iterator[str]:
    if data.decision is None or ((data.decision == 0).any() and (data.decision == 1).any()):
        return
    advice = "Check which values are positive." + (BLANK_HINT if (data.decision < 0).any() else "")
    if data.plan.score and not data.plan.decision:
        percentages = data.table.has_percentages(data.plan.score.column)
        advice = "Check the cutoff" + (": a score written as 45% is read as 0.45." if percentages else ".")
    yield about(f"{'Everyone' if (data.decision == 1).any() else 'Nobody'} has a positive decision. {advice}")


def _lookalike_labels(data: Dataset) -> Iterator[str]:
    columns = {attribute.name: attribute.labels for attribute in data.attributes if attribute.numbers is None}
    columns |= {getattr(data.plan, role).column: read.positive + read.negative for role, read in data.labels.items()}
    for name, labels in columns.items():
        by_letters: dict[str, dict[str, str]] = {}
        for label in labels:
            if not any(map(str.isdigit, letters := _letters(label))):
                by_letters.setdefault(letters, {})[match_key(label)] = label
        for word, initial in (("female", "f"), ("male", "m")):
            if word in by_letters:
                by_letters[word] |= by_letters.pop(initial, {})
        if alike := next((list(spellings.values()) for spellings in by_letters.values() if len(spellings) > 1), None):
            yield about(
                f"In “{name}”, {quote_some(alike)} count as different values. If they are one, merge or correct them.",
                name,
            )


def _letters(label: str) -> str:
    """Without punctuation and accents, and with any UTF-8 that was read as Windows-1252 put right."""
    with suppress(UnicodeError):
        label = label.encode("cp1252").decode()
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", match_key(label)))
    return re.sub(r"[\s._,;'\"/]|(?<=\w)-(?=\w)", "", plain)


def _odd_groups(data: Dataset, attribute: Attribute) -> Iterator[str]:
    name, labels = attribute.name, attribute.labels
    if len(labels) >= MANY_GROUPS:
        small = int((attribute.sizes < data.plan.min_group_size).sum())
        yield about(
            f"“{name}” has {len(labels):,} groups"
            + (f", {small:,} of them with fewer than {data.plan.min_group_size:,} people" if small else "")
            + ". Among so many, chance alone makes the widest gap large. Consider merging them."
        )


def _named_totals(data: Dataset) -> Iterator[str]:
    """Those that the arithmetic did not prove: rounded, partial, or among rows of single people."""
    plan, table = data.plan, data.table
    named = [*plan.protected, *plan.strata, *(plan.segments.by if plan.segments else ())]
    is_of_counts = data.counts is not None and table.repeats is None
    for name in table.columns:
        if (name not in named and not is_of_counts) or table.is_numeric(name):
            continue
        levels = table.levels(name)
        audited = [levels.labels[code] for code in np.flatnonzero(np.bincount(levels.codes[data.rows]))]
        if len(audited) > 1 and (totals := [label for label in audited if label.casefold() in TOTAL_WORDS]):
            yield about(
                f"“{name}” has the value {quote_some(totals)}. If its rows add up the others, people are counted "
                "twice: leave them out with a filter.",
                name,
            )


def _blank_strata(data: Dataset) -> Iterator[str]:
    for name in data.plan.strata:
        people = data.people_in(rows_holding(data.table, name, [""])[data.rows])
        if people >= MANY_MISSING * data.people:
            yield about(
                f"“{name}” is blank for {_people(people)} ({_share(people / data.people)}), who are compared with one "
                "another as one stratum. If a blank means “as above”, fill those cells in.",
                people=people,
            )


def _unmatched(data: Dataset) -> Iterator[str]:
    for file, unmatched in data.table.history.unmatched.items():
        rows = unmatched[data.row_numbers - 1]
        if people := data.people_in(rows):
            rates, differ = _decisions_against_the_rest(data, rows)
            by_chance = " That is not a clear difference." if rates and not differ else ""
            yield about(
                f"“{file}” has no row for {_people(people)} ({_share(people / data.people)}).{rates}{by_chance}",
                people=people,
            )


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
        yield about(
            f"“{attribute.name}” is unknown for {_people(people)} ({_share(people / data.people)}).{uneven} "
            "They are left out of its figures, which may therefore not hold for everyone.",
            *(data.plan.protected if uneven else ()),
            people=people,
        )


def _missing_results(data: Dataset) -> Iterator[str]:
    absent = {} if data.score is None else {"score": np.isnan(data.score)}
    absent |= {role: values < 0 for role in data.labels if (values := getattr(data, role)) is not None}
    for role, rows in absent.items():
        if people := data.people_in(rows):
            uneven = _uneven_between_groups(data, rows)
            if uneven or people >= MANY_MISSING * data.people:
                yield about(
                    f"The {role} is missing for {_people(people)} ({_share(people / data.people)}).{uneven} "
                    "Figures that need it may not hold for everyone.",
                    *(data.plan.protected if uneven else ()),
                    people=people,
                )


def _uneven_between_groups(data: Dataset, lacking: BoolArray, but: Attribute | None = None) -> str:
    for attribute in data.attributes:
        if attribute is but or len(attribute.labels) >= MANY_GROUPS:
            continue
        hits = people_by_code(np.where(lacking, attribute.codes, -1), len(attribute.labels), data.counts).tolist()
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
        elif data.decision is not None and _splits(numbers, data.decision):
            copies[name] = "decision"
    for name, codes, levels in zip(features.categorical_names, features.codes.T, features.levels, strict=True):
        if data.decision is not None and len(levels) * 10 <= len(data) and _fixes(codes, len(levels), data.decision):
            copies[name] = "decision"
    for name, role in copies.items():
        yield about(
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
        correlation = (first * second).sum() / np.sqrt((first**2).sum() * (second**2).sum())
    return float(correlation) if np.isfinite(correlation) else 0.0


def _splits(numbers: FloatArray, decision: IntArray) -> bool:
    known = ~np.isnan(numbers)
    negative, positive = (numbers[known & (decision == label)] for label in (0, 1))
    if min(len(negative), len(positive)) < _FEWEST_FOR_A_COPY / 3:
        return False
    return bool(negative.max() < positive.min() or positive.max() < negative.min())


def _fixes(codes: IntArray, levels: int, decision: IntArray) -> bool:
    counts = people_by_code(np.where(decision < 0, -1, 2 * codes + decision), 2 * levels, None).reshape(levels, 2)
    rarer = counts.sum(axis=0).min()
    return bool(rarer >= _FEWEST_FOR_A_COPY / 3 and counts.min(axis=1).sum() <= (1 - COPY_CORRELATION) * rarer)


def _odd_features(data: Dataset) -> Iterator[str]:
    for name in data.features.numeric_names:
        if (is_text := data.table.numbers(name).is_text).any() and name not in data.plan.missing:
            row = int(is_text.argmax())
            yield (
                f"The feature “{name}” holds text in {plural(int(is_text.sum()), 'row')}, such as "
                f"“{data.table.frame[name].iloc[row]}” on {data.table.place(row)}. Text counts as a missing number."
            )
    for name, levels in zip(data.features.categorical_names, data.features.levels, strict=True):
        if len(levels) > max(MANY_GROUPS, len(data) / 2):
            yield about(
                f"The feature “{name}” is read as {len(levels):,} categories, nearly one for each person. "
                "If it is a name or an identifier, remove it."
            )
