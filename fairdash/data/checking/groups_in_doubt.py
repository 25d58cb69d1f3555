"""Questions about who the rows are: groups that may be one or may be codes, totals, and people who recur."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from fairdash.data.checking.questions import Answer, OpenQuestion, Use, ask, in_a_plan
from fairdash.data.checking.repeats import find_repeats
from fairdash.data.checking.totals import TOTAL_WORDS
from fairdash.data.columns.column import unknown_marks
from fairdash.data.columns.filters import is_filtered_by_list
from fairdash.data.columns.values import match_key, quote_some, quoted, rows_holding
from fairdash.data.dataset import Dataset
from fairdash.data.roles.attributes import Attribute
from fairdash.plan import Plan
from fairdash.plan.keys import WHOLE_ROW
from fairdash.plan.preparation import Condition

_NAME_OF_CODES = re.compile(r"(?i)countr|nation|citizen|code|zip|ethnic|race|religio|language|region|origin|birthplace")


def questions_about_groups(data: Dataset) -> Iterator[OpenQuestion]:
    yield from _totals(data)
    yield from _repeats(data)
    for attribute in data.recorded_attributes:
        yield from (_lookalike_groups if attribute.numbers is None else _codes_in_quartiles)(data, attribute)


def without_values(plan: Plan, column: str, values: list[str]) -> dict[str, object]:
    """The keys that leave some values out, on top of any filter that the column has."""
    condition = plan.filter.get(column)
    if isinstance(condition, tuple):
        unwanted = set(map(match_key, values))
        return {"filter": {column: [value for value in condition if match_key(value) not in unwanted]}}
    excluded = condition.exclude if isinstance(condition, Condition) else ()
    return {"filter": {column: {"exclude": [*excluded, *values]}}}


def _totals(data: Dataset) -> Iterator[OpenQuestion]:
    """Those that the arithmetic did not prove: round numbers that add up, or a name among rows of single people."""
    plan, table = data.plan, data.table
    doubtful = {total.column: [total.value] for total in data.possible_totals}
    is_of_counts = data.counts is not None and table.repeats is None
    for name in table.columns:
        could_hold_totals = is_of_counts or name in plan.grouping_columns
        if could_hold_totals and not is_filtered_by_list(plan, name) and not table.is_numeric(name):
            levels = table.levels(name)
            audited = sorted(levels.labels[code] for code in np.flatnonzero(np.bincount(levels.codes[data.rows])))
            unknown = set(map(match_key, unknown_marks(plan, name)))
            if len(audited) > 1 and (totals := [text for text in audited if match_key(text) in TOTAL_WORDS - unknown]):
                doubtful.setdefault(name, totals)
    for name, values in doubtful.items():
        adds_up = any(total.column == name for total in data.possible_totals)
        answers = [Answer(f"Leave out {quote_some(values)} as totals", without_values(plan, name, values))]
        if name in plan.protected and len(plan.protected) > 1:
            unknown_groups = {"unknown": [*plan.attribute_settings(name).unknown, *values]}
            answers.append(Answer("Use them for the other attributes only", {"attributes": {name: unknown_groups}}))
        yield from ask(
            plan,
            name,
            f"Are some rows totals of the others under “{name}”?",
            f"It holds {data.tally(name, rows_holding(table, name, values)[data.rows])}"
            + (", which equals the sum of its other values." if adds_up else ".")
            + " If so, people are counted twice.",
            setting=f"To leave them out, write {in_a_plan('exclude', values)} for the column under [filter].",
            answers=answers,
            as_read="They are people of their own",
            points=values,
            stops_figures=is_of_counts and not adds_up,
        )


def _repeats(data: Dataset) -> list[OpenQuestion]:
    if (repeats := find_repeats(data)) is None:
        return []
    plan, name = data.plan, repeats.cluster
    alike = "rows that are exact copies" if name == WHOLE_ROW else f"rows that share a value of “{name}”"
    others = {key: [column for column in getattr(plan, key) if column != name] for key in ("features", "categorical")}
    return ask(
        plan,
        name,
        f"Do {alike} belong to one person, pair or place?",
        f"{repeats.evidence} Each row now counts as a separate person, so a gap can look surer than it is.",
        setting=f'If so, write cluster = "{name}" at the top of the plan, or keep one row for each with a [filter].',
        answers=[Answer("They belong together", {"cluster": name} | others)],
        as_read="Each row is a separate person",
        points=["separate people"],
    )


def _lookalike_groups(data: Dataset, attribute: Attribute) -> list[OpenQuestion]:
    by_letters: dict[str, list[str]] = {}
    for label in attribute.labels:
        letters = _letters(label)
        if letters and not any(map(str.isdigit, letters)):
            by_letters.setdefault(letters, []).append(label)
    for word, initial in (("female", "f"), ("male", "m")):
        if word in by_letters:
            by_letters[word] += by_letters.pop(initial, [])
    if not (alike := [labels for labels in by_letters.values() if len(labels) > 1]):
        return []
    name, sizes = attribute.name, dict(zip(attribute.labels, attribute.sizes.tolist(), strict=True))
    spellings = dict(zip(attribute.labels, attribute.spellings, strict=True))
    names = {text: labels[0] for labels in alike for label in labels[1:] for text in spellings[label]}
    shown = "; ".join(" and ".join(f"{quoted(label)} ({sizes[label]:,})" for label in labels) for labels in alike)
    return ask(
        data.plan,
        name,
        f"Is one group of “{name}” spelt in two ways?",
        f"These now count as different groups: {shown}.",
        setting="If so, give them one name under the attribute's “names”.",
        answers=[Answer("Merge them", {"attributes": {name: {"names": names}}})],
        as_read="They are different groups",
        points=list(names),
        uses=[Use("attribute", name)],
    )


def _letters(label: str) -> str:
    """Without punctuation and accents, and with any UTF-8 that was read as Windows-1252 put right."""
    with suppress(UnicodeError):
        label = label.encode("cp1252").decode()
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", match_key(label)))
    return re.sub(r"[\s._,;'\"/]|(?<=\w)-(?=\w)", "", plain)


def _codes_in_quartiles(data: Dataset, attribute: Attribute) -> list[OpenQuestion]:
    name, settings = attribute.name, data.plan.attribute_settings(attribute.name)
    if attribute.numbers is None or settings.kind or settings.bands or name in data.table.coarsened:
        return []
    numbers = attribute.numbers[~np.isnan(attribute.numbers)]
    if (numbers != np.floor(numbers)).any():
        return []
    distinct = np.unique(numbers)
    # Ages and years run without gaps. Codes are scattered, and each is still shared by many.
    is_scattered = np.median(np.diff(distinct)) > 1 and data.people >= 5 * len(distinct)
    if not is_scattered and not _NAME_OF_CODES.search(name):
        return []
    return ask(
        data.plan,
        name,
        f"Are the numbers in “{name}” codes for groups?",
        f"It is cut into quartiles, but its {len(distinct):,} whole numbers look like codes: "
        f"{data.tally(name, attribute.codes >= 0)}. A band of codes is not a group of people.",
        setting='If so, write kind = "categorical" under the attribute.',
        answers=[Answer("Each code is a group", {"attributes": {name: {"kind": "categorical"}}})],
        as_read="They are amounts",
        points=["amounts"],
        uses=[Use("attribute", name)],
    )
