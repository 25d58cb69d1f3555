"""What a report needs to know about the data, without the data."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from pydantic import Field

from fairdash.arrays import IntArray
from fairdash.data.checking.asking import confirmations, open_questions
from fairdash.data.checking.assumptions import assumed_of
from fairdash.data.checking.questions import OpenQuestion
from fairdash.data.checking.rates_beside_counts import rounding_of_rates
from fairdash.data.checking.uses import columns_in_use
from fairdash.data.columns.filters import condition_words
from fairdash.data.columns.values import quote_some
from fairdash.data.dataset import Dataset
from fairdash.data.history import FileUsed
from fairdash.data.roles.attributes import Attribute
from fairdash.data.roles.labels import Labels
from fairdash.data.roles.segments import pools_systems
from fairdash.data.roles.survey import surveys_used
from fairdash.data.rows import LeftOut
from fairdash.data.suggesting import hmda
from fairdash.formatting import format_value
from fairdash.plan import LabelRole, ScoreRole
from fairdash.plan.wording import words

_UNLESS_EMPTY = Field(exclude_if=lambda value: not value)
"""Left out of a saved result where it says nothing, so that an earlier format is saved again unchanged."""
_MOST_VALUES_READ_BACK = 6
_CUTOFF_WORDS = {">=": "of {} or more", ">": "above {}", "<=": "of {} or less", "<": "under {}"}


@dataclass(frozen=True)
class Grouping:
    """An attribute's groups, in the order that fixes their colours."""

    name: str
    groups: tuple[str, ...]
    sizes: tuple[int, ...]
    reference: str
    unknown: int
    numeric: bool = False
    parts: tuple[str, ...] = ()
    non_answers: Annotated[tuple[str, ...], _UNLESS_EMPTY] = ()
    """Groups that look like no answer, such as "Declined". They lead no finding and are no benchmark."""


@dataclass(frozen=True, kw_only=True)
class InputSummary:
    sha256: str | None
    """None for a DataFrame, which has no bytes to fingerprint."""
    rows: int
    name: str = ""
    people: int = 0
    """People audited, after exclusions."""
    grouped: bool = False
    """Whether the data's own engine grouped the rows, so that they were never in memory."""
    set_up: tuple[str, ...] = ()
    groupings: tuple[Grouping, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    set_aside: dict[str, int] = field(default_factory=dict)
    """Lines of the file that were not rows of data."""
    notes: tuple[str, ...] = ()
    """How the file was read: what was detected, merged or filled in."""
    warnings: tuple[str, ...] = ()
    questions: Annotated[tuple[OpenQuestion, ...], _UNLESS_EMPTY] = ()
    system: str | None = None
    system_sha256: str | None = None
    further_files: Annotated[tuple[FileUsed, ...], _UNLESS_EMPTY] = ()


def summarise(data: Dataset, warnings: list[str]) -> InputSummary:
    table, first = data.table, data.table.as_read
    return InputSummary(
        sha256=table.sha256,
        rows=len(first) if first.repeats is None else int(first.repeats.sum()),
        name=table.name,
        people=data.people,
        grouped=table.repeats is not None,
        set_up=tuple(read_back(data)),
        groupings=tuple(_grouping(data, attribute) for attribute in data.groupings),
        left_out=data.left_out,
        set_aside=dict(table.set_aside),
        notes=(*table.notes, *_merges(data), *_assumed(data), *_missing_features(data)),
        warnings=tuple(warnings),
        questions=open_questions(data),
        further_files=(*table.history.used, *surveys_used(data.plan)),
    )


def _grouping(data: Dataset, attribute: Attribute) -> Grouping:
    non_answers = [attribute.labels[code] for code in attribute.non_answers]
    non_answers += hmda.groups_of_couples(data.table, attribute.parts or (attribute.name,), attribute.labels)
    return Grouping(
        name=attribute.name,
        groups=attribute.labels,
        sizes=tuple(attribute.sizes.tolist()),
        reference=attribute.labels[attribute.reference],
        unknown=data.people - int(attribute.sizes.sum()),
        numeric=attribute.numbers is not None,
        parts=attribute.parts,
        non_answers=tuple(dict.fromkeys(non_answers)),
    )


def cutoff_words(score: ScoreRole) -> str:
    """For instance "of 5 or more"."""
    return _CUTOFF_WORDS[score.positive_when].format(f"{score.cutoff:.15g}")


def read_back(data: Dataset) -> list[str]:
    """The set-up in sentences, so that a mistake in it is seen before any figure is."""
    plan = data.plan
    sentences = [*data.table.history.steps.values(), *_results_read_back(data)]
    sentences += [f"Only rows where {condition_words(*entry)} are audited." for entry in plan.filter.items()]
    if plan.file.date_order:
        first = "day" if plan.file.date_order == "day_first" else "month"
        sentences.append(f"Dates that could be read either way have the {first} first.")
    if plan.count:
        sentences.append(f"Each row stands for the number of people in “{plan.count}”.")
    sentences += [
        f"“{attribute.name}” is treated as a number, and cut at its quartiles because no bands are set."
        for attribute in data.attributes
        if attribute.numbers is not None and not plan.attribute_settings(attribute.name).bands
    ]
    if plan.strata:
        sentences.append(_strata_read_back(data))
    return [*sentences, *confirmations(data)]


def _results_read_back(data: Dataset) -> Iterator[str]:
    plan = data.plan
    done = words(plan).positive
    effect = f"is {done}, which is {plan.positive_is}"
    if counts := plan.decision_counts:
        some = f"{'Those' if counts.positive else 'The share'} in “{counts.column}”"
        yield f"Each row stands for {counts.total_words}. {some} are {done}, which is {plan.positive_is}."
        yield from rounding_of_rates(data)
    elif plan.decision and data.decision is None:
        yield f"Each value of “{plan.decision.column}” is a decision of its own."
    elif plan.decision:
        positive, negative = _sides(data.labels["decision"], plan.decision)
        rest = f"; one with {negative} is not" if negative else ""
        yield f"A person with {positive} in “{plan.decision.column}” {effect}{rest}."
    if plan.score and plan.score.cutoff is not None and not plan.decision:
        yield f"A person with a score {cutoff_words(plan.score)} in “{plan.score.column}” {effect}."
    elif plan.score:
        direction = "favourable" if plan.high_score_is_favourable else "adverse"
        uncut = "" if plan.decision else " There is no cutoff, so no decision is audited."
        yield f"A higher score in “{plan.score.column}” is {direction} for the person.{uncut}"
    if data.decision is not None and not pools_systems(data) and (decided := data.people_in(data.decision >= 0)):
        yield f"{_positives_words(data, data.decision, decided)} are {done}: the “positive” decision."
    if plan.outcome and data.outcome is not None:
        positive, _ = _sides(data.labels["outcome"], plan.outcome)
        cause = f"A score on the {plan.positive_is} side" if data.decision is None else f"Being {done}"
        yield f"{cause} predicts that “{plan.outcome.column}” will be {positive}."


def _sides(labels: Labels, role: LabelRole) -> tuple[str, str]:
    """The positive and the negative values, in words."""

    def listed(values: Sequence[str], other_side: Sequence[str], side: int) -> str:
        if labels.unlisted == side and "" in other_side and len(values) > _MOST_VALUES_READ_BACK:
            return f"anything but {quote_some(other_side, 'or')}"
        return quote_some(values, "or", most=_MOST_VALUES_READ_BACK)

    positive = labels.positive or role.positive or ("1",)
    return listed(positive, labels.negative, 1), listed(labels.negative, positive, 0)


def _positives_words(data: Dataset, decision: IntArray, decided: int) -> str:
    """Rows that share a cluster may be one person, and weighted rows stand for others besides themselves."""
    positives = data.people_in(decision == 1)
    share = format_value(positives / decided, "share")
    if data.design.weights is not None and (masses := data.design.masses) is not None:
        weighted = masses[decision == 1].sum() / masses[decision >= 0].sum()
        share += f", or {format_value(weighted, 'share')} once weighted"
    if not data.plan.cluster and not data.plan.weight:
        return f"{positives:,} of {decided:,} people ({share})"
    return f"{positives:,} of {decided:,} {'rows' if data.counts is None else 'records'} ({share})"


def _strata_read_back(data: Dataset) -> str:
    names, strata = quote_some(data.plan.strata), data.strata
    assert strata is not None

    def shares_a_stratum(attribute: Attribute) -> bool:
        known = attribute.codes >= 0
        codes, places = attribute.codes[known], strata.codes[known]
        one_of_each = np.zeros(len(strata.labels), codes.dtype)
        one_of_each[places] = codes
        return bool((one_of_each[places] != codes).any())

    if data.decision is None:
        return f"Strata are set ({names}), but there is no yes-or-no decision to compare within them."
    if not any(map(shares_a_stratum, data.attributes)):
        return f"Strata are set ({names}), but none holds two groups, so nobody can be compared within them."
    return f"Like is compared with like within {names}."


def _merges(data: Dataset) -> list[str]:
    return [
        f"In “{attribute.name}”, {quote_some(spellings)} are merged as “{label}”."
        for attribute in data.attributes
        for label, spellings in zip(attribute.labels, attribute.spellings, strict=False)
        if len(spellings) > 1
    ]


def _assumed(data: Dataset) -> list[str]:
    return [f"In “{used.column.name}”: {note}" for used in columns_in_use(data) for note in assumed_of(data, used)]


def _missing_features(data: Dataset) -> list[str]:
    if data.table.repeats is not None:
        return []
    return [
        f"The feature “{name}” has no usable value for {data.people_in(rows):,} people, who are kept: "
        + ("distances use the median." if name in data.features.numeric_names else "missing is a category of its own.")
        for name, rows in data.features.missing().items()
    ]
