"""The swaps that an audit asks of a system, and a live model's answers to them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from fairdash.arrays import FloatArray, IntArray
from fairdash.data.dataset import Dataset
from fairdash.data.roles.attributes import Attribute
from fairdash.errors import InputError
from fairdash.formatting import join_words
from fairdash.models.answers import Reader, answered_people, fit_reader, tidy_output
from fairdash.models.base import Model, Output, Scorer
from fairdash.models.restatements import restatements
from fairdash.progress import Progress, part_of
from fairdash.stats.individuals.swaps import Answers, Swaps

_ROWS_PER_BATCH = 100_000
_STRAY_SHARE = 0.001
"""Of rows that a model may fail to reproduce: converting trees to single precision sends a few down other branches."""


@dataclass(frozen=True)
class Destinations:
    """The groups of one attribute that a person can be moved to, and the cell that puts them in each."""

    attribute: Attribute
    groups: IntArray
    """Positions in the attribute's labels."""
    donors: IntArray
    """For each, a row of the table that holds its commonest spelling, or the lower of its middle numbers."""
    medians: FloatArray | None

    @classmethod
    def of(cls, data: Dataset, attribute: Attribute) -> Destinations:
        groups = np.flatnonzero(attribute.sizes)
        if attribute.numbers is not None:
            members = [np.flatnonzero(attribute.codes == group) for group in groups]
            ranked = [rows[np.argsort(attribute.numbers[rows])] for rows in members]
            donors = data.rows[[rows[(len(rows) - 1) // 2] for rows in ranked]]
            return cls(attribute, groups, donors, np.array([np.median(attribute.numbers[rows]) for rows in members]))
        # In the order of the file's own texts, so that renaming a group does not spoil a probe that is already out.
        groups = np.array(sorted(groups, key=lambda group: attribute.spellings[group][0]))
        levels = data.table.levels(attribute.name)
        first_rows = np.unique(levels.codes, return_index=True)[1]
        donors = first_rows[[levels.labels.index(attribute.spellings[group][0]) for group in groups]]
        return cls(attribute, groups, donors, None)

    @property
    def labels(self) -> list[str]:
        return [self.attribute.labels[group] for group in self.groups]

    def number(self, codes: IntArray) -> IntArray:
        """The attribute's codes as positions in `groups`; unknown stays −1."""
        positions = np.full(len(self.attribute.labels) + 1, -1)
        positions[self.groups] = np.arange(len(self.groups))
        return positions[codes]

    def cells(self, column: pd.Series) -> Any:
        """One value for each destination, of the column's own type wherever that can hold it."""
        held = column.array.take(self.donors)
        if self.medians is None or column.dtype.kind not in "iuf" or np.allclose(np.asarray(held), self.medians, 1e-7):
            return held
        return pd.array(self.medians, dtype=column.dtype if column.dtype.kind == "f" else np.dtype(float))


@dataclass(frozen=True, eq=False)
class Trial:
    """One attribute swapped, or all at once."""

    name: str | None
    destinations: tuple[Destinations, ...]
    members: IntArray
    """Who takes part, as positions among the people examined: those whose groups are known."""
    swaps: Swaps


def in_step_note(attribute_of: Mapping[str, str]) -> str:
    """Names the columns that change along with an attribute, if there are any."""
    pairs = join_words(f"“{column}” with “{attribute}”" for column, attribute in attribute_of.items())
    return f"A column that restates an attribute changes along with it: {pairs}." if pairs else ""


def plan_trials(data: Dataset, people: IntArray) -> list[Trial]:
    each = [Destinations.of(data, attribute) for attribute in data.attributes]
    trials = [_trial(data, people, one.attribute.name, [one]) for one in each]
    if len(each) > 1:
        trials.append(_trial(data, people, None, sorted(each, key=lambda one: one.attribute.name)))
    return trials


def _trial(data: Dataset, people: IntArray, name: str | None, destinations: Sequence[Destinations]) -> Trial:
    groups = np.column_stack([one.number(one.attribute.codes[people]) for one in destinations])
    members = np.flatnonzero((groups >= 0).all(axis=1))
    sizes = tuple(len(one.groups) for one in destinations)
    references = tuple(int(one.number(np.array(one.attribute.reference))) for one in destinations)
    return Trial(name, tuple(destinations), members, Swaps(groups[members], sizes, references, data.plan.seed))


@dataclass(frozen=True, eq=False)
class Examination:
    """A system that is ready to answer for a dataset's trials."""

    people: IntArray
    """Positions in the dataset."""
    trials: Sequence[Trial]
    before: Answers
    answer: Callable[[Trial, int, IntArray, Progress], Answers]
    """For a trial's members under its numbered swap, which has the given targets."""
    notes: Sequence[str] = ()
    sampled_from: int | None = None
    """How many people there were, if these are a sample."""
    is_probe: bool = False


@dataclass(frozen=True, eq=False)
class CheckedModel:
    """A live model that has reproduced the file's own scores or decisions."""

    data: Dataset
    description: str
    scorer: Scorer
    reader: Reader
    people: IntArray
    before: Answers

    @classmethod
    def check(cls, model: Model, data: Dataset, progress: Progress) -> CheckedModel:
        """The model run in the first way that gives back the file. Raises `InputError` if none does."""
        usual, people, refusals = model.scorer(data.table, data.plan), answered_people(data), []
        rows, allowed, description = data.rows[people], int(_STRAY_SHARE * len(people)), model.description
        for scorer in chain([usual], model.other_ways(usual, data.table, data.plan)):
            output = _predict(scorer, scorer.inputs.take(rows), description, progress)
            try:
                reader = fit_reader(data, people, output, description, lambda row: data.table.place(rows[row]), allowed)
            except InputError as refusal:
                refusals.append(str(refusal))
                continue
            if scorer.note:
                reader = replace(reader, notes=(*reader.notes, scorer.note))
            return cls(data, description, scorer, reader, people, reader(output))
        raise InputError(f"{refusals[0]} {model.likely_causes}".strip())

    @cached_property
    def restated(self) -> dict[str, dict[str, IntArray]]:
        """For each attribute, the inputs that restate it."""
        each = [Destinations.of(self.data, attribute) for attribute in self.data.attributes]
        inputs = list(self.scorer.inputs.columns)
        return {one.attribute.name: restatements(self.data, one.attribute, one.donors, inputs) for one in each}

    def rows(self, members: IntArray) -> pd.DataFrame:
        """The model's inputs for some of its people."""
        return self.scorer.inputs.take(self.data.rows[self.people[members]])

    def answer(self, rows: pd.DataFrame, progress: Progress) -> Answers:
        return self.reader(_predict(self.scorer, rows, self.description, progress))

    def swapped_cells(self, trial: Trial, targets: IntArray) -> dict[str, Any]:
        """The new values of those attributes that the model reads, and of the inputs that restate them."""
        inputs, cells = self.scorer.inputs, {}
        for one, moves in zip(trial.destinations, targets.T, strict=True):
            name = one.attribute.name
            if name in inputs.columns:
                cells[name] = one.cells(inputs[name]).take(moves)
            for column, donors in self.restated[name].items():
                cells[column] = inputs[column].array.take(donors[moves])
        return cells

    def answer_with(self, trial: Trial, changed: dict[str, Any], progress: Progress) -> Answers:
        if not changed:
            return self.before.take(trial.members)
        rows = self.rows(trial.members)
        for column, values in changed.items():
            rows[column] = pd.Series(values, index=rows.index, dtype=values.dtype)
        return self.answer(rows, progress)

    def examination(self) -> Examination:
        def answer(trial: Trial, number: int, targets: IntArray, progress: Progress) -> Answers:
            return self.answer_with(trial, self.swapped_cells(trial, targets), progress)

        in_step = in_step_note({column: name for name, columns in self.restated.items() for column in columns})
        notes = [*self.reader.notes, *filter(None, [in_step])]
        return Examination(self.people, plan_trials(self.data, self.people), self.before, answer, notes)


def _predict(scorer: Scorer, rows: pd.DataFrame, description: str, progress: Progress) -> Output:
    starts = range(0, len(rows), _ROWS_PER_BATCH)
    outputs = []
    for number, start in enumerate(starts):
        batch = rows.iloc[start : start + _ROWS_PER_BATCH].reset_index(drop=True)
        output = scorer.predict(batch, part_of(progress, number, len(starts)))
        outputs.append(tidy_output(output, len(batch), description))
        progress((number + 1) / len(starts))
    return np.concatenate(outputs)
