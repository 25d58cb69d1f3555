"""The probe file: swapped rows, and the unchanged ones as controls, for the audited party to score.

Nothing is kept when a probe goes out. The same file and plan lay out the same probe again, and the one that comes back
is held against that.
"""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from fairdash.arrays import IntArray
from fairdash.data.columns.cells import cell_text
from fairdash.data.columns.values import quote_some
from fairdash.data.dataset import Dataset
from fairdash.errors import InputError
from fairdash.formatting import join_words, plural
from fairdash.models.answers import answered_people
from fairdash.models.restatements import copies_of_the_answer, restatements
from fairdash.models.trials import Destinations, Trial, in_step_note, plan_trials

KEY_COLUMN = "probe_row"
MOST_ROWS = 1_000_000
"""A spreadsheet holds 1,048,576."""
MOST_CELLS = 20_000_000


@dataclass(frozen=True, eq=False)
class Probe:
    """Its rows are numbered controls first, then trial by trial and swap by swap. The file shows them shuffled."""

    data: Dataset
    people: IntArray
    trials: list[Trial]
    sampled_from: int | None

    def __len__(self) -> int:
        return len(self.people) + sum(len(trial.members) * len(trial.swaps) for trial in self.trials)

    @property
    def blank_columns(self) -> list[str]:
        return [role.column for role in (self.data.plan.score, self.data.plan.decision) if role]

    @cached_property
    def copies(self) -> list[str]:
        """Columns that follow from the score or decision."""
        return [name for name in copies_of_the_answer(self.data, self.people) if name not in self.restated]

    @property
    def emptied_copies(self) -> list[str]:
        """A feature is an input, which the system cannot do without, however closely the score follows it."""
        return [name for name in self.copies if name not in self.data.plan.features]

    @cached_property
    def restated(self) -> dict[str, tuple[str, IntArray]]:
        """Columns that change along with an attribute: its name, and a row to copy from for each destination."""
        restated: dict[str, tuple[str, IntArray]] = {}
        for name in self._targets:
            one = self._destinations(name)
            found = restatements(self.data, one.attribute, one.donors, self.data.table.columns)
            restated |= {column: (name, donors) for column, donors in found.items()}
        return restated

    def _destinations(self, attribute: str) -> Destinations:
        return next(trial.destinations[0] for trial in self.trials if trial.name == attribute)

    @property
    def key_column(self) -> str:
        name = KEY_COLUMN
        while name in self.data.table.columns:
            name += "_"
        return name

    @property
    def summary(self) -> str:
        """What the file holds and what to ask of the audited party, in plain words."""
        who = plural(len(self.people), "person", "people")
        who = f"a random sample of {who} out of {self.sampled_from:,}" if self.sampled_from else f"all {who}"
        request = (
            f"The probe has {plural(len(self), 'row')}: {who}, as they are and with their protected attributes "
            f"changed. Ask the audited party to run every row through the system, fill in "
            f"{join_words(f'“{name}”' for name in self.blank_columns)}, and change nothing else."
        )
        sentences = [request, in_step_note({column: name for column, (name, _) in self.restated.items()})]
        if self.emptied_copies:
            sentences.append(
                f"Also left empty, for giving the answer away: {quote_some(self.emptied_copies)}. To keep a column "
                "that the system reads, mark it as a feature."
            )
        return " ".join(filter(None, sentences))

    @cached_property
    def _in_order(self) -> list[Trial]:
        """The order in which the plan lists its attributes must not matter."""
        return sorted(self.trials, key=lambda trial: (trial.name is None, trial.name))

    def rows_of(self, trial: Trial, swap: int) -> IntArray:
        earlier = self._in_order[: self._in_order.index(trial)]
        start = len(self.people) + sum(len(other.members) * len(other.swaps) for other in earlier)
        return start + swap * len(trial.members) + np.arange(len(trial.members))

    @cached_property
    def controls(self) -> IntArray:
        """For each row, the row of the same person unchanged."""
        members = [np.tile(trial.members, len(trial.swaps)) for trial in self._in_order]
        return np.concatenate([np.arange(len(self.people)), *members])

    @cached_property
    def sources(self) -> IntArray:
        """The row of the table that each is made from."""
        return self.data.rows[self.people[self.controls]]

    @cached_property
    def _targets(self) -> dict[str, IntArray]:
        """For each attribute, every row's destination, or −1 where it keeps its own value."""
        targets = {name: np.full(len(self), -1, np.int32) for name in sorted(self.data.plan.protected)}
        for trial in self.trials:
            for number, swap in enumerate(trial.swaps):
                for one, column in zip(trial.destinations, swap.targets.T, strict=True):
                    targets[one.attribute.name][self.rows_of(trial, number)] = column
        return targets

    @cached_property
    def places(self) -> IntArray:
        """Where each row stands in the file: shuffled, so that neither its key nor its place gives a control away."""
        # Unlike a generator's methods, a bit generator's raw stream is the same in every version of NumPy.
        return np.argsort(np.random.PCG64(self.data.plan.seed).random_raw(len(self)), kind="stable")

    @cached_property
    def stamp(self) -> str:
        """Opens every key, and differs for a probe of other rows or groups. A spreadsheet leaves it as text."""
        digest = hashlib.sha256(repr((self.data.plan.seed, list(self._targets))).encode())
        for part in (self.sources, *self._targets.values()):
            digest.update(part.astype("<i4").tobytes())
        return f"fd{digest.hexdigest()[:6]}_"

    def key(self, row: int) -> str:
        return f"{self.stamp}{self.places[row] + 1}"

    def column(self, name: str) -> pd.Series:
        """One of the table's columns, for every row."""
        own = self.data.table.frame[name]
        attribute, donors = self.restated.get(name, (name, None))
        if attribute not in self._targets:
            return self.unswapped(name)
        is_copy = donors is None or own.equals(self.data.table.frame[attribute])
        cells = self._destination_cells(attribute) if is_copy else own.take(donors)
        targets = self._targets[attribute]
        chosen = np.where(targets < 0, self.sources, len(own) + targets)
        return pd.concat([own, cells]).take(chosen).reset_index(drop=True)

    def unswapped(self, name: str) -> pd.Series:
        """Each row's cell as the person has it."""
        return self.data.table.frame[name].take(self.sources).reset_index(drop=True)

    def _destination_cells(self, attribute: str) -> pd.Series:
        table, one = self.data.table, self._destinations(attribute)
        own = table.frame[attribute]
        if one.medians is None:
            return own.take(one.donors)
        if own.dtype.kind in "iuf":
            return pd.Series(one.cells(own))
        written = [cell_text(median).replace(".", table.detected.decimal or ".") for median in one.medians.tolist()]
        is_in_file = table.numbers(attribute).values[one.donors] == one.medians
        return own.take(one.donors).astype("str").where(is_in_file, written)

    def frame(self) -> pd.DataFrame:
        """The file to send: the original columns, the score or decision left empty, and a key for each row."""
        order, empty = np.argsort(self.places), {*self.blank_columns, *self.emptied_copies}
        columns = {
            name: "" if name in empty else self.column(name).array.take(order) for name in self.data.table.columns
        }
        keys = self.stamp + pd.Series(np.arange(1, len(self) + 1)).astype("str")
        return pd.DataFrame(columns | {self.key_column: keys})


def lay_out_probe(data: Dataset) -> Probe:
    """Everyone where that fits a spreadsheet, and otherwise as large a seeded sample of people as does."""
    if data.counts is not None:
        raise InputError("A probe needs one row for each person, and this file holds counts.")
    if not data.attributes:
        raise InputError("A probe changes each person's recorded group, and every attribute here is estimated.")
    people = answered_people(data)
    whole = Probe(data, people, plan_trials(data, people), None)
    most = min(MOST_ROWS, MOST_CELLS // (len(data.table.columns) + 1))
    if len(whole) <= most:
        return whole
    size = max(2, most // (1 + sum(len(trial.swaps) for trial in whole.trials)))
    draws = np.random.PCG64([data.plan.seed, 1]).random_raw(len(people))
    sample = people[np.sort(np.argsort(draws, kind="stable")[:size])]
    return Probe(data, sample, plan_trials(data, sample), len(people))
