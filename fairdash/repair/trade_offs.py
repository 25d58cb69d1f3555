"""What accuracy and disparity would be if an existing score were used differently."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.plan import PositiveWhen
from fairdash.stats.inference.counts import Tally, divide
from fairdash.stats.scores.distributions import Distribution
from fairdash.stats.scores.selection import chance_correct, select_same_number, selects_high

MAX_CUTOFFS = 50
RESIDUALISED_SHARES = np.arange(11) / 10


@dataclass(frozen=True)
class Scored:
    """People with a score and a known group. An outcome is 1, 0 or -1 for missing."""

    score: FloatArray
    outcome: IntArray
    groups: IntArray
    weights: IntArray
    group_count: int

    @property
    def sizes(self) -> IntArray:
        return np.bincount(self.groups, self.weights, self.group_count).astype(np.int64)


@dataclass(frozen=True)
class Choices:
    """Ways of deciding, one to a row of each array. Counts are fractions where tied people share places."""

    settings: FloatArray
    selected: FloatArray
    """People given a positive decision, with groups along the last axis."""
    sizes: IntArray
    correct: FloatArray
    judged: int
    """People whose outcome is known."""

    @property
    def accuracy(self) -> FloatArray:
        return divide(self.correct, self.judged)

    @property
    def share_selected(self) -> FloatArray:
        return self.selected.sum(axis=1) / self.sizes.sum()

    def tally(self, choice: int) -> Tally:
        return Tally(np.rint(self.selected[choice]).astype(np.int64), self.sizes)

    def gaps(self, min_group_size: int) -> FloatArray:
        """The highest group's positive rate less the lowest group's."""
        counted = self.tally(0).large_enough(min_group_size)
        return np.ptp(self.selected[:, counted] / self.sizes[counted], axis=1)


def as_decided(people: Scored, decision: IntArray, cutoff: float | None) -> Choices:
    """The one choice that was really made."""
    selected = np.bincount(people.groups, people.weights * decision, people.group_count)
    correct, judged = people.weights[decision == people.outcome].sum(), people.weights[people.outcome >= 0].sum()
    return Choices(
        np.array([cutoff], float), np.array([selected], float), people.sizes, np.array([correct], float), int(judged)
    )


def cutoffs_to_try(score: FloatArray, counts: IntArray) -> FloatArray:
    """Every distinct score, or evenly spaced quantiles of many."""
    scores = Distribution.of(score, None if (counts == 1).all() else counts)
    if len(scores.values) <= MAX_CUTOFFS:
        return scores.values
    shares = np.arange(1, MAX_CUTOFFS) / MAX_CUTOFFS
    return np.unique(np.quantile(scores.values, shares, weights=scores.counts, method="inverted_cdf"))


def cutoffs_passed(score: FloatArray, cutoffs: FloatArray, positive_when: PositiveWhen) -> IntArray:
    """How many of the cutoffs each score is above. One equal to a cutoff is above it for ">=" and for "<"."""
    return np.searchsorted(cutoffs, score, "right" if positive_when in (">=", "<") else "left")


def along_cutoffs(people: Scored, cutoff: float | None, positive_when: PositiveWhen) -> Choices:
    """The cutoffs to try, and the one in use."""
    cutoffs = np.unique(np.append(cutoffs_to_try(people.score, people.weights), [] if cutoff is None else cutoff))
    passed = cutoffs_passed(people.score, cutoffs, positive_when)

    def selected_among(kinds: IntArray, count: int) -> FloatArray:
        table = np.bincount(passed * count + kinds, people.weights, (len(cutoffs) + 1) * count).reshape(-1, count)
        below = table.cumsum(axis=0)[:-1]
        return table.sum(axis=0) - below if selects_high(positive_when) else below

    sizes = people.sizes
    _, wrongly, rightly = selected_among(people.outcome + 1, 3).T
    _, negatives, positives = np.bincount(people.outcome + 1, people.weights, 3)
    selected = selected_among(people.groups, len(sizes))
    return Choices(cutoffs, selected, sizes, rightly + negatives - wrongly, int(negatives + positives))


def along_residualisation(people: Scored, residual: FloatArray, selected: float, *, high: bool) -> Choices:
    """Blend the score with its residual, from none to all, and each time select the same number of rows."""
    known = people.outcome >= 0
    by_group, correct = [], []
    for share in RESIDUALISED_SHARES:
        chance = select_same_number((1 - share) * people.score + share * residual, selected, high=high)
        by_group.append(np.bincount(people.groups, chance, people.group_count))
        correct.append(chance_correct(chance[known], people.outcome[known].astype(float)).sum())
    return Choices(RESIDUALISED_SHARES, np.array(by_group), people.sizes, np.array(correct), int(known.sum()))


def unbeaten(accuracy: FloatArray, disparity: FloatArray) -> BoolArray:
    """The alternatives for which no other is at least as good on both counts and better on one.

    One with an undefined figure neither beats nor is marked.

    >>> unbeaten(np.array([0.8, 0.7, 0.7]), np.array([0.3, 0.1, 0.2])).tolist()
    [True, True, False]
    """
    # Rounding keeps equal fractions equal, however they were summed.
    accuracy, disparity = accuracy.round(12), disparity.round(12)
    no_worse = (accuracy[:, None] >= accuracy) & (disparity[:, None] <= disparity)
    return no_worse.diagonal() & ~(no_worse & ~no_worse.T).any(axis=0)
