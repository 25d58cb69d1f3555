"""Turning a score into decisions, so that two scores can be compared at the same share selected."""

from __future__ import annotations

import numpy as np

from fairdash.arrays import FloatArray, IntArray
from fairdash.plan import PositiveWhen


def selects_high(positive_when: PositiveWhen) -> bool:
    """Whether it is the high scores that get a positive decision."""
    return positive_when.startswith(">")


def select_same_number(score: FloatArray, selected: float, *, high: bool = True) -> FloatArray:
    """Each row's chance of a positive decision when exactly `selected` rows get one, highest (or lowest) first.

    Rows tied at the boundary share the remaining places equally, as a lottery among them would on average, so the
    result does not depend on the order of the rows. The score must hold no NaN.

    >>> select_same_number(np.array([9.0, 5.0, 5.0, 1.0]), 2).tolist()
    [1.0, 0.5, 0.5, 0.0]
    """
    if selected <= 0 or selected >= len(score):
        return np.full(len(score), float(selected > 0))
    rank_key = -score if high else score
    last_place = int(np.ceil(selected)) - 1
    boundary = np.partition(rank_key, last_place)[last_place]
    chance = (rank_key < boundary).astype(float)
    tied = rank_key == boundary
    chance[tied] = (selected - chance.sum()) / tied.sum()
    return chance


def chance_correct(chance_positive: FloatArray, outcome: FloatArray | IntArray) -> FloatArray:
    """Each row's chance that its decision matches its 0/1 outcome. The mean of these is the accuracy."""
    return np.where(outcome == 1, chance_positive, 1 - chance_positive)
