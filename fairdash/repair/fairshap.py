"""FairSHAP: edit the training cells that make a model's score depend on the protected attribute.

After Zhu, Bian and You, "FairSHAP: Preprocessing for fairness through attribution-based data augmentation".
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.progress import Progress, ignore_progress, part_of
from fairdash.repair.learner import Learner, Predict
from fairdash.repair.rows import Encoding, Rows
from fairdash.stats.individuals.neighbours import nearest_in_other_group
from fairdash.stats.individuals.shapley import shapley_values

EXACT_UP_TO = 10
ORDERINGS = 32
FOREIGN_RATIO = 100
"""A category this many times commoner in one group than in the other is taken to belong to that group alone."""
_ROWS_PER_PREDICTION = 20_000


@dataclass(frozen=True)
class Attribution:
    """Each row's look-alike, and each cell's part in the row's score shift less the look-alike's."""

    donors: IntArray
    """A row with no look-alike is its own donor, and so is never edited."""
    shapley: FloatArray
    allowed: BoolArray
    """False where the donor's cell is empty, or its category does not occur in the row's own group."""

    def edits(self, threshold: float, share: float = 1.0) -> BoolArray:
        """The cells whose Shapley value exceeds the threshold, or that share of them with the largest values."""
        above = np.flatnonzero((self.shapley > threshold) & self.allowed)
        largest_first = above[np.argsort(-self.shapley.flat[above], kind="stable")]
        edited = np.zeros(self.shapley.shape, bool)
        edited.flat[largest_first[: round(share * len(above))]] = True
        return edited

    def apply(self, values: FloatArray, edited: BoolArray) -> FloatArray:
        """Copy the donors' original values. A category is one cell, so it can only become another real one."""
        return np.where(edited, values[self.donors], values)


def attribute_all(rows: Rows, learn: Learner, seed: int = 0, progress: Progress = ignore_progress) -> Attribution:
    """Train on every row and attribute, with a result that does not depend on the order of the rows."""
    rows.require_enough()
    order = rows.content_order()
    ordered, back = rows.take(order), np.argsort(order)
    encoding = Encoding(ordered)
    predict = learn(encoding.encode(ordered.values, ordered.is_reference), ordered.outcome)
    found = attribute(ordered, encoding, predict, seed, progress)
    return Attribution(order[found.donors][back], found.shapley[back], found.allowed[back])


def copy_cells(
    frame: pd.DataFrame, columns: Sequence[Hashable], rows: IntArray, donors: IntArray, edited: BoolArray
) -> pd.DataFrame:
    """A copy of the frame in which each edited cell is its donor's, exactly as written.

    `rows` are the positions in the frame of the rows that were attributed, and `columns` name `edited`'s columns.
    """
    repaired = frame.copy()
    for name, chosen in zip(columns, edited.T, strict=True):
        sources = np.arange(len(frame))
        sources[rows[chosen]] = rows[donors[chosen]]
        repaired[name] = frame[name].take(sources).set_axis(frame.index)
    return repaired


def attribute(
    rows: Rows, encoding: Encoding, predict: Predict, seed: int = 0, progress: Progress = ignore_progress
) -> Attribution:
    """Match the rows, and explain by Shapley values why each one's score shift differs from its match's."""
    donors = look_alikes(rows, encoding, lambda done: progress(0.1 * done))
    own, other = rows.values, rows.values[donors]
    differs = (own != other) & ~(np.isnan(own) & np.isnan(other))

    def shift_of_mixture(pairs: IntArray, members: BoolArray) -> FloatArray:
        return score_shifts(np.where(members, own[pairs], other[pairs]), encoding, predict)

    shapley = shapley_values(
        differs,
        shift_of_mixture,
        seed=seed,
        exact_up_to=EXACT_UP_TO,
        orderings=ORDERINGS,
        progress=lambda done: progress(0.1 + 0.9 * done),
    )
    return Attribution(donors, shapley, _occurs_in_own_group(rows, other) & ~rows.is_empty[donors])


def look_alikes(rows: Rows, encoding: Encoding, progress: Progress = ignore_progress) -> IntArray:
    """Each row's nearest row with the same outcome in the other group, or itself where there is none."""
    numeric = encoding.standardised(rows.values)
    codes = rows.values[:, rows.is_category].astype(np.int32)
    donors = np.arange(len(rows))
    for outcome in (False, True):
        alike = np.flatnonzero(rows.outcome == outcome)
        groups = rows.is_reference[alike]
        if groups.any() and not groups.all():
            report = part_of(progress, outcome, 2)
            donors[alike] = alike[nearest_in_other_group(numeric[alike], codes[alike], groups, progress=report)[1]]
    return donors


def score_shifts(values: FloatArray, encoding: Encoding, predict: Predict) -> FloatArray:
    """How far each row's predicted probability moves when only its group changes."""
    shifts = []
    for start in range(0, len(values), _ROWS_PER_PREDICTION):
        piece = values[start : start + _ROWS_PER_PREDICTION]
        encoded = encoding.encode(piece, np.ones(len(piece), bool))
        as_reference = predict(encoded)
        encoded[:, -1] = 0
        shifts.append(np.abs(as_reference - predict(encoded)))
    return np.concatenate(shifts)


def _occurs_in_own_group(rows: Rows, offered: FloatArray) -> BoolArray:
    """Keeps a woman from becoming a "Husband", even where a slip in the file shows one who is."""
    allowed = np.ones(offered.shape, bool)
    side = rows.is_reference.astype(int)
    for column in np.flatnonzero(rows.is_category):
        codes, levels = rows.values[:, column].astype(int), offered[:, column].astype(int)
        counts = np.zeros((2, codes.max() + 1))
        np.add.at(counts, (side, codes), 1)
        shares = counts / counts.sum(axis=1, keepdims=True).clip(min=1)
        allowed[:, column] = shares[side, levels] * FOREIGN_RATIO > shares[1 - side, levels]
    return allowed
