"""Doubts about the data that only the auditor can settle."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from fairdash.plan import Plan

Role = Literal[
    "rows", "attribute", "score", "outcome", "stratum", "control", "feature", "segment", "stage", "other score"
]
"""What a column is used for. Every figure rests on one that picks, decides or weighs the "rows"."""


@dataclass(frozen=True)
class Use:
    role: Role
    name: str
    """The column that has the role, which may be derived from the one in doubt."""


@dataclass(frozen=True)
class Answer:
    label: str
    """What its button says."""
    keys: dict[str, Any]
    """The keys that it adds to the plan, nested as in the plan's file. A list replaces the plan's own."""

    def given_to(self, draft: Mapping[str, Any]) -> dict[str, Any]:
        """A plan's keys with this answer in them.

        >>> Answer("No value", {"missing": {"age": ["999"]}}).given_to({"missing": {"pay": ["0"]}, "seed": 1})
        {'missing': {'pay': ['0'], 'age': ['999']}, 'seed': 1}
        """
        return _merged(draft, self.keys)


@dataclass(frozen=True, kw_only=True)
class OpenQuestion:
    """A column with two plausible readings. Until it is answered, nothing that it could change is concluded."""

    column: str
    question: str
    """One sentence, which opens any finding that rests on it. It names columns, and never quotes a cell."""
    text: str
    """The question in full: it quotes the cells with their count, and names the setting that answers it."""
    evidence: str = ""
    """The part of the text that quotes the cells, to be shown beside buttons."""
    answers: tuple[Answer, ...] = ()
    uses: tuple[Use, ...] = ()
    """Where the answer could change a figure. With none, it could change any."""
    stops_figures: bool = False
    """Whether no figure would mean anything meanwhile, as with amounts in two currencies."""

    def without_cells(self) -> OpenQuestion:
        """For publication, since a few cells and their count can describe a few people."""
        return replace(self, text=self.question, evidence="", answers=())


def ask(
    plan: Plan,
    column: str,
    question: str,
    evidence: str,
    *,
    setting: str,
    answers: Sequence[Answer] = (),
    as_read: str,
    points: Sequence[str],
    uses: Sequence[Use] = (),
    stops_figures: bool = False,
) -> list[OpenQuestion]:
    """The question, or nothing if the auditor has confirmed the present reading.

    `setting` says how a plan file gives the `answers`. One more answer, labelled `as_read`, keeps the present reading,
    by listing the `points` under the plan's [confirmed]: the cells in doubt, or a word for the doubt.
    """
    confirmed = plan.confirmed.get(column, ())
    if set(points) <= set(confirmed):
        return []
    listed = list(dict.fromkeys([*confirmed, *points]))
    confirming = f"To keep it as it is read, write {in_a_plan(column, listed)} under [confirmed]."
    return [
        OpenQuestion(
            column=column,
            question=question,
            text=f"{question} {evidence} {setting} {confirming}",
            evidence=evidence,
            answers=(*answers, Answer(as_read, {"confirmed": {column: listed}})),
            uses=tuple(uses),
            stops_figures=stops_figures,
        )
    ]


def in_a_plan(key: str, values: Sequence[str]) -> str:
    """A line of a plan file.

    >>> print(in_a_plan("years served", ["999", "-1"]))
    "years served" = ["999", "-1"]
    """
    name = key if key.isascii() and key.isidentifier() else json.dumps(key, ensure_ascii=False)
    return f"{name} = {json.dumps(list(values), ensure_ascii=False)}"


def in_list(plan: Plan, key: str, index: int, **settings: Any) -> dict[str, Any]:
    """The keys that change some settings of one entry in a list, such as a stage."""
    entries = plan.to_dict()[key]
    return {key: [entry | settings if place == index else entry for place, entry in enumerate(entries)]}


def in_section(key: str, **settings: Any) -> dict[str, Any]:
    return {key: settings}


def why_no_figures(questions: Sequence[OpenQuestion]) -> str | None:
    stopping = next((each for each in questions if each.stops_figures), None)
    return f"No figure would mean anything until this is answered: {stopping.question}" if stopping else None


def _merged(keys: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(keys)
    for key, value in changes.items():
        is_section = isinstance(value, Mapping) and isinstance(keys.get(key), Mapping)
        merged[key] = _merged(keys[key], value) if is_section else value
    return merged
