"""The one small table from which every group measure is computed."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.errors import InputError

Rate = Literal[
    "positive_rate", "negative_rate", "true_positive_rate", "false_positive_rate", "false_negative_rate", "precision"
]

_MISSING, _NO, _YES = 0, 1, 2


class Tally(NamedTuple):
    """The numerator and denominator of a rate, with groups along the last axis."""

    hits: IntArray
    sizes: IntArray

    @property
    def rates(self) -> FloatArray:
        """NaN where nobody is in the denominator."""
        return divide(self.hits, self.sizes)

    def take(self, groups: int | IntArray | BoolArray) -> Tally:
        return Tally(self.hits[..., groups], self.sizes[..., groups])

    def rest(self) -> Tally:
        """For each group, everyone in the other groups."""
        return Tally(*(counts.sum(axis=-1, keepdims=True) - counts for counts in self))

    def large_enough(self, min_group_size: int) -> BoolArray:
        return large_enough(self.sizes, min_group_size)


def large_enough(sizes: IntArray, min_group_size: int) -> BoolArray:
    """The groups that enter maxima and means: all that have anyone when fewer than two reach the minimum."""
    large = sizes >= max(min_group_size, 1)
    return large if large.sum() >= 2 else sizes > 0


@dataclass(frozen=True)
class Counts:
    """People by group, decision and outcome. The last two axes run missing, negative, positive."""

    cells: IntArray
    unknown: int
    """People of no known group, who are in no cell."""

    @property
    def sizes(self) -> IntArray:
        """People in each group, with or without a decision."""
        return self.cells.sum(axis=(-2, -1))

    def share_with_outcome(self) -> FloatArray:
        """Among everyone with the negative decision, and then the positive, the share whose outcome is known."""
        by_decision = self.cells.sum(axis=0)[[_NO, _YES]]
        return divide(by_decision[:, [_NO, _YES]].sum(axis=1), by_decision.sum(axis=1))

    def tally(self, rate: Rate) -> Tally:
        positive, negative = self.cells[..., _YES, :], self.cells[..., _NO, :]
        hits, misses = {
            "positive_rate": (positive.sum(axis=-1), negative.sum(axis=-1)),
            "negative_rate": (negative.sum(axis=-1), positive.sum(axis=-1)),
            "true_positive_rate": (positive[..., _YES], negative[..., _YES]),
            "false_positive_rate": (positive[..., _NO], negative[..., _NO]),
            "false_negative_rate": (negative[..., _YES], positive[..., _YES]),
            "precision": (positive[..., _YES], positive[..., _NO]),
        }[rate]
        return Tally(hits, hits + misses)


def count_people(
    groups: IntArray,
    group_count: int,
    decision: IntArray,
    outcome: IntArray | None = None,
    weights: IntArray | None = None,
) -> Counts:
    """Count in one pass. -1 marks an unknown group and a missing decision or outcome; the rest of those are 0 or 1."""
    cell = groups.astype(np.intp)
    cell *= 9
    cell += 3 * decision + (-1 if outcome is None else outcome) + 13
    cells = np.bincount(cell, weights, minlength=9 * (group_count + 1)).astype(np.int64).reshape(-1, 3, 3)
    return Counts(cells[1:], unknown=int(cells[0].sum()))


def rows_by_group(groups: IntArray, group_count: int) -> list[IntArray]:
    """Each group's rows, in order. Those coded -1 are in none.

    >>> [rows.tolist() for rows in rows_by_group(np.array([1, -1, 0, 1]), 3)]
    [[2], [0, 3], []]
    """
    # NumPy sorts narrow whole numbers by counting them.
    narrow = groups.astype(np.min_scalar_type(-group_count - 1))
    rows = np.argsort(narrow, kind="stable")
    return np.split(rows, np.searchsorted(narrow, np.arange(group_count, dtype=narrow.dtype), sorter=rows))[1:]


def rows_in_rate(rate: Rate, decision: IntArray, outcome: IntArray | None) -> IntArray:
    """For each row, 1 if it is in the rate's numerator, 0 if only in its denominator, and otherwise -1."""
    # With one person of each kind as a group of their own, the tally says what each kind is to this rate.
    hits, sizes = Counts(np.eye(9, dtype=np.int64).reshape(9, 3, 3), unknown=0).tally(rate)
    return (hits + sizes - 1).astype(np.int8)[3 * decision + (-1 if outcome is None else outcome) + 4]


def divide(numerator: ArrayLike, denominator: ArrayLike) -> FloatArray:
    """The quotient, or NaN where the denominator is zero."""
    below = np.asarray(denominator, dtype=float)
    return np.asarray(numerator) / (below if np.count_nonzero(below) == below.size else np.where(below, below, np.nan))


def as_groups(groups: ArrayLike, reference: object = None) -> tuple[IntArray, list[object], int]:
    """A caller's labels as codes (-1 where missing), the distinct labels, and the reference's code.

    The reference is the largest group unless one is named.
    """
    codes, distinct = pd.factorize(pd.Series(groups), sort=True)
    labels = distinct.tolist()
    if len(labels) < 2:
        raise InputError("There must be at least two groups to compare.")
    if reference is None:
        return codes, labels, int(np.bincount(codes[codes >= 0]).argmax())
    if reference not in labels:
        raise InputError(f"The reference “{reference}” is not one of the groups.")
    return codes, labels, labels.index(reference)


def as_labels(values: ArrayLike, name: str, length: int) -> IntArray:
    """A caller's yes-or-no values as 1, 0 and -1 for missing."""
    series = pd.Series(values)
    if len(series) != length:
        raise InputError(f"There are {length} people, but {len(series)} values of “{name}”.")
    yes, no = series.isin([1, True]).to_numpy(), series.isin([0, False]).to_numpy()
    if not (yes | no | series.isna().to_numpy()).all():
        raise InputError(f"“{name}” must hold only 0 and 1, or False and True.")
    return np.select([yes, no], [1, 0], -1).astype(np.int8)
