"""How far a pair of groups' average HFM lies above what their features alone would give.

HFM mostly measures that decisions are smoother in the features than outcomes are, which is as true of a coin flip as of
race. Shuffling the groups among people who are equally likely to be in them keeps that, and removes any part that the
group itself plays.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairdash.arrays import FloatArray, IntArray
from fairdash.errors import UndefinedError
from fairdash.progress import ignore_progress
from fairdash.stats.individuals.hfm import unit_scaled
from fairdash.stats.individuals.neighbours.points import Points
from fairdash.stats.individuals.neighbours.relabelled import mean_distances
from fairdash.stats.inference.significance import chance_level, shuffle_p
from fairdash.stats.scores.protected_share.design import encode
from fairdash.stats.scores.protected_share.learner import Learner
from fairdash.stats.scores.protected_share.linear import Target
from fairdash.stats.scores.protected_share.trees import Boosting
from fairdash.stats.scores.protected_share.units import Units

FEWEST_IN_GROUP = 10
MOST_PEOPLE = 2_000
_PEOPLE_PER_BAND = 40
_SHUFFLES = 399
_SPLITS, _SHUFFLES_OF_A_HALF = 10, 19
_T_FOR_THE_SPLITS = 2.23


@dataclass(frozen=True)
class Excess:
    value: float
    low: float | None
    high: float | None
    p: float
    """One-sided: the share of shuffles with an HFM as high."""
    chance: float
    """The excess that 95% of shuffles stay under."""
    level: float
    """The no-disparity level: the shuffles' mean HFM."""
    people: int


class LabelledPeople:
    """Features with an outcome and a decision, whose pairs of groups can be tested. The rows' order plays no part."""

    def __init__(self, numeric: FloatArray, codes: IntArray, outcome: IntArray, decision: IntArray) -> None:
        self._numeric, self._codes, self._labels = numeric, codes, np.array([outcome, decision])
        rows = np.flatnonzero((outcome >= 0) & (decision >= 0))
        # Each label goes by how common it is, so that stating it the other way round draws the same people.
        commonness = [np.bincount(label)[label] for label in self._labels[:, rows]]
        hashes = pd.util.hash_pandas_object(pd.DataFrame(numeric[rows] + 0.0).assign(code=0), index=False).to_numpy()
        for column in (*codes[rows].T, *commonness):
            hashes = pd.util.hash_array(hashes + column.astype(np.uint64))
        self._rows = rows[np.lexsort((*self._labels[:, rows], hashes))]

    def members(self, groups: IntArray, group: int) -> IntArray:
        return self._rows[groups[self._rows] == group]

    def excess(self, members: IntArray, reference_members: IntArray, seed: int) -> Excess:
        if min(len(members), len(reference_members)) < FEWEST_IN_GROUP:
            raise UndefinedError(
                f"Needs {FEWEST_IN_GROUP} people with a decision and an outcome, in this group and in the reference."
            )
        random = np.random.default_rng(seed)
        rows, groups = _sample(members, reference_members, random)
        points = Points.of(unit_scaled(self._numeric[rows]), self._codes[rows])
        by_propensity = np.argsort(_log_odds(points, groups), kind="stable")
        halves = [half for _ in range(_SPLITS) for half in _split(by_propensity, groups, random)]
        groupings = [
            _real_then_shuffled(by_propensity, groups, _SHUFFLES, random),
            *(_real_then_shuffled(half, groups, _SHUFFLES_OF_A_HALF, random) for half in halves),
        ]
        with_outcome, with_decision = mean_distances(points, self._labels[:, rows], np.vstack(groupings)).T
        with np.errstate(divide="ignore", invalid="ignore"):
            hfm = np.log10(with_decision / with_outcome)
            observed, shuffled = hfm[0], hfm[1 : 1 + _SHUFFLES]
            of_halves = hfm[1 + _SHUFFLES :].reshape(_SPLITS, 2, -1)
            first, second = (of_halves[..., 0] - of_halves[..., 1:].mean(axis=-1)).T
            margin = _T_FOR_THE_SPLITS * np.sqrt(np.mean((first - second) ** 2)) / 2
        if not np.isfinite(hfm[: 1 + _SHUFFLES]).all():
            raise UndefinedError("The features take so few values that everyone can have a twin in the other group.")
        level = float(shuffled.mean())
        value = float(observed - level)
        low, high = (value - margin, value + margin) if 0 < margin < np.inf else (None, None)
        return Excess(value, low, high, shuffle_p(observed, shuffled), chance_level(shuffled) - level, level, len(rows))


def _sample(first: IntArray, second: IntArray, random: np.random.Generator) -> tuple[IntArray, IntArray]:
    """Rows in random order, and the group of each. The smaller group is kept whole, up to half of the sample."""
    kept = [
        random.choice(own, min(len(own), max(MOST_PEOPLE // 2, MOST_PEOPLE - len(other))), replace=False)
        for own, other in ((first, second), (second, first))
    ]
    order = random.permutation(sum(map(len, kept)))
    return np.concatenate(kept)[order], (order >= len(kept[0])).astype(np.int64)


def _log_odds(points: Points, groups: IntArray) -> FloatArray:
    """Of each person's group given their features, from models that did not see them."""
    design = encode([*points.numeric.T, *points.codes.T])
    learner = Learner(design, Target(groups, 2), Units.single_rows(len(groups)), and_everybody=False)
    return learner.boosted(learner.linear(), Boosting(), ignore_progress).held_out[0]


def _split(people: IntArray, groups: IntArray, random: np.random.Generator) -> tuple[IntArray, IntArray]:
    """Two random halves, each with half of either group, in the order given."""
    dealt = np.lexsort((random.random(len(people)), groups[people]))
    return people[np.sort(dealt[::2])], people[np.sort(dealt[1::2])]


def _real_then_shuffled(people: IntArray, groups: IntArray, shuffles: int, random: np.random.Generator) -> IntArray:
    """These people's real groups, then shuffles within bands of them in the order given. Everyone else has -1."""
    groupings = np.full((1 + shuffles, len(groups)), -1, np.int8)
    groupings[:, people] = groups[people]
    for band in np.array_split(people, max(1, round(len(people) / _PEOPLE_PER_BAND))):
        groupings[1:, band] = random.permuted(groupings[1:, band], axis=1)
    return groupings
