"""Questions about which values of a decision, an outcome or a stage mean yes, and which no."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from fairdash.arrays import BoolArray
from fairdash.data.checking.misspellings import ask_if_misspelt, likely_meant
from fairdash.data.checking.questions import Answer, OpenQuestion, Use, ask, in_a_plan, in_list, in_section
from fairdash.data.checking.uses import role_of_stages
from fairdash.data.columns.column import read_column
from fairdash.data.columns.dates import holds_dates
from fairdash.data.columns.values import TextColumn, categorise, match_key, quote_some
from fairdash.data.dataset import Dataset
from fairdash.data.preparing.funnel import EVERY_STAGE
from fairdash.data.roles.labels import Labels, read_labels
from fairdash.formatting import plural
from fairdash.plan import LabelRole

_PLAINLY_SETTLED = re.compile(
    r"\b(?:reject|declin|den[iy]|refus|fail|unsuccessful|ineligible|no\b|not\b|low|medium|moderate|high)", re.IGNORECASE
)
"""A refusal or a grade. Any other word might be a withdrawal, or a case that is still open."""
_MOST_VALUES_LISTED = 10


@dataclass(frozen=True, eq=False)
class _YesOrNo:
    """A decision, an outcome or a stage."""

    what: str
    section: str
    role: LabelRole
    labels: Labels
    applies: BoolArray
    """Among the rows audited, those who reached it."""
    use: Use
    changed: Callable[..., dict[str, Any]]
    """The plan's keys that change these settings of its own."""
    accounted_for: tuple[str, ...] = ()
    """Values that pass another stage, and so are known to be no doubt here."""


def questions_about_results(data: Dataset) -> Iterator[OpenQuestion]:
    for result in _yes_or_no_columns(data):
        yield from _misspelt(data, result) or _unlisted(data, result) or _blank_beside_one_side(data, result)


def _yes_or_no_columns(data: Dataset) -> Iterator[_YesOrNo]:
    plan, everyone = data.plan, np.ones(len(data), bool)

    def passing(role: LabelRole) -> tuple[str, ...]:
        return tuple(value for stage in plan.stages if stage.column == role.column for value in stage.positive)

    for key, labels in data.labels.items():
        role = getattr(plan, key)
        if labels.binary is not None and not role.counts and role.column != EVERY_STAGE:
            use = Use("rows" if key == "decision" else "outcome", role.column)
            yield _YesOrNo(
                f"the {key}", f"[{key}]", role, labels, everyone, use, partial(in_section, key), passing(role)
            )
    for index, role in enumerate(plan.other_outcomes):
        if role.kind != "numeric" and (labels := read_labels(data.table, plan, role, "outcome")).binary is not None:
            changed, use = partial(in_list, plan, "other_outcomes", index), Use("outcome", role.column)
            yield _YesOrNo("the outcome", "[[other_outcomes]]", role, labels, everyone, use, changed)
    reached = everyone
    for index, stage in enumerate(plan.stages):
        if stage.counts:
            return
        labels = read_labels(data.table, plan, stage, f"decision at “{stage.name}”")
        assert labels.binary is not None
        changed, use = partial(in_list, plan, "stages", index), Use(role_of_stages(data), stage.column)
        yield _YesOrNo(f"the stage “{stage.name}”", "that stage", stage, labels, reached, use, changed, passing(stage))
        reached = reached & (labels.binary[data.rows] == 1)


def _misspelt(data: Dataset, result: _YesOrNo) -> list[OpenQuestion]:
    role, name = result.role, result.role.column
    if not result.labels.absent:
        return []
    meant = likely_meant(result.labels.absent, data.table.levels(name).labels, role.positive + role.negative)
    if not meant:
        return []
    sides = {side: [meant.get(value, value) for value in getattr(role, side)] for side in ("positive", "negative")}
    sides = {side: values for side, values in sides.items() if values != list(getattr(role, side))}
    setting = f"{' and '.join(in_a_plan(*side) for side in sides.items())} under {result.section}"
    keys = result.changed(**sides)
    return ask_if_misspelt(data, name, meant, what=result.what, setting=setting, keys=keys, uses=[result.use])


def _unlisted(data: Dataset, result: _YesOrNo) -> list[OpenQuestion]:
    role, labels, name = result.role, result.labels, result.role.column
    if labels.binary is None or role.multiclass or labels.unlisted != 0 or holds_dates(data.table, name):
        return []
    rows = result.applies & (labels.binary[data.rows] == 0)
    cells = TextColumn.read(data.table, name, data.rows[rows])
    values = categorise(cells, None if data.counts is None else data.counts[rows], unknown=result.accounted_for).labels
    names = {match_key(code): plain for code, plain in role.names.items()}
    settled = [value for value in values if _PLAINLY_SETTLED.search(names.get(match_key(value), value))]
    settled = settled or list(values[:1])
    if not (doubtful := [value for value in values if value not in settled]):
        return []
    rows[rows] = cells.rows_among(doubtful)
    negative = [*settled, *(value for value in result.accounted_for if value not in role.positive)]
    negative = list(dict.fromkeys([*negative, *([""] if role.blank == "negative" else [])]))
    return ask(
        data.plan,
        name,
        f"Does every other value of “{name}” count as a no for {result.what}?",
        f"Besides {quote_some(settled)}, it holds {data.tally(name, rows)}. Someone who withdrew, or is still "
        "waiting, has had neither a yes nor a no.",
        setting=f"To leave those out, write {in_a_plan('negative', negative)} under {result.section}.",
        answers=[Answer(f"Leave out {quote_some(doubtful, most=3)}", result.changed(negative=negative))],
        as_read="They all count as a no",
        points=doubtful if len(doubtful) <= _MOST_VALUES_LISTED else ["other values"],
        uses=[result.use],
    )


def _blank_beside_one_side(data: Dataset, result: _YesOrNo) -> list[OpenQuestion]:
    assert result.labels.binary is not None
    name, binary = result.role.column, result.labels.binary[data.rows]
    has_yes, has_no = ((result.applies & (binary == label)).any() for label in (1, 0))
    if has_yes == has_no or result.role.blank:
        return []
    blank = result.applies & (binary < 0) & read_column(data.table, data.plan, name).is_blank[data.rows]
    if not blank.any():
        return []
    side, word = ("negative", "no") if has_yes else ("positive", "yes")
    filled = result.applies & (binary >= 0)
    return ask(
        data.plan,
        name,
        f"Does a blank in “{name}” mean {word}?",
        f"It holds only {data.tally(name, filled)}, and is blank for {plural(data.people_in(blank), 'row')}, "
        "which are now left out.",
        setting=f'If so, write blank = "{side}" under {result.section}.',
        answers=[Answer(f"A blank means {word}", result.changed(blank=side))],
        as_read="A blank means not known",
        points=["blanks"],
        uses=[result.use],
    )
