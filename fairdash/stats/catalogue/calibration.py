"""How a score relates to the outcome within each group: calibration and ROC curves."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from fairdash.arrays import FloatArray, IntArray
from fairdash.errors import UndefinedError
from fairdash.stats.inference.counts import Tally, divide
from fairdash.stats.inference.intervals import wilson
from fairdash.stats.like_with_like.strata import tally_by_stratum

MOST_ROC_POINTS = 120


@dataclass(frozen=True)
class ScoredPeople:
    """People who have a score and an outcome, in rising order of score."""

    values: FloatArray
    """The distinct scores."""
    ranks: IntArray
    outcome: IntArray
    weights: IntArray
    rows: IntArray

    @classmethod
    def of(cls, score: FloatArray, outcome: IntArray, weights: IntArray | None = None) -> ScoredPeople:
        rows = np.flatnonzero(np.isfinite(score) & (outcome >= 0))
        if not len(rows):
            raise UndefinedError("Nobody has both a score and an outcome.")
        rows = rows[np.argsort(score[rows])]
        ordered = score[rows]
        is_new = np.append(True, ordered[1:] != ordered[:-1])
        people = np.ones(len(rows), np.int64) if weights is None else weights[rows]
        return cls(ordered[is_new], np.cumsum(is_new) - 1, outcome[rows], people, rows)

    def bands(self, most: int) -> IntArray:
        """Each distinct score's band: one each if they are few enough, else bands of about equally many people."""
        if len(self.values) <= most:
            return np.arange(len(self.values))
        people = np.bincount(self.ranks, self.weights)
        middles = (np.cumsum(people) - people / 2) / people.sum()
        return np.unique((middles * most).astype(int), return_inverse=True)[1]

    def tally(self, bands: IntArray, groups: IntArray, group_count: int) -> Tally:
        """Positive outcomes, with a row for each band and a column for each group."""
        strata = bands[self.ranks]
        return tally_by_stratum(groups[self.rows], group_count, strata, bands[-1] + 1, self.outcome, self.weights)

    def mean_scores(self, bands: IntArray) -> FloatArray:
        people = np.bincount(self.ranks, self.weights)
        return np.bincount(bands, self.values * (people / np.bincount(bands, people)[bands])).astype(float)

    def fine_bands(self) -> IntArray:
        """Bands so narrow that differences of score within one cannot pass for differences between groups."""
        return self.bands(int(np.clip(math.sqrt(self.weights.sum()), 20, 200)))

    def errors(self, groups: IntArray, group_count: int, high_is_positive: bool) -> tuple[FloatArray, FloatArray, int]:
        """With the score as a probability: each group's sum of errors and of their squares, and the people in all."""
        codes = groups[self.rows] + 1
        chance = (self.values if high_is_positive else 1 - self.values)[self.ranks]
        totals, squares = np.zeros((2, group_count))
        # Taking one outcome at a time fixes the order of the sums, which the order of tied rows would otherwise sway.
        for outcome in (0, 1):
            error = (chance - outcome) * (self.outcome == outcome)
            totals += np.bincount(codes, self.weights * error, group_count + 1)[1:]
            squares += np.bincount(codes, self.weights * error**2, group_count + 1)[1:]
        return totals, squares, int(self.weights[codes > 0].sum())

    def by_group(self, groups: IntArray, group_count: int) -> list[Tally]:
        """For each group, its positive outcomes at each of its distinct scores, from the lowest up."""
        codes = groups[self.rows]
        order = np.argsort(codes, kind="stable")
        tallies = []
        for members in np.split(order, np.searchsorted(codes[order], np.arange(group_count)))[1:]:
            levels = np.cumsum(np.diff(self.ranks[members], prepend=-1) > 0) - 1
            weights = self.weights[members]
            hits, sizes = (np.bincount(levels, part) for part in (weights * self.outcome[members], weights))
            tallies.append(Tally(hits.astype(np.int64), sizes.astype(np.int64)))
        return tallies


def area_under_curve(tally: Tally) -> tuple[float, float, float]:
    """The chance that a positive outranks a negative, ties counting half, from one group's tally by rising score.

    The interval is Wilson's for a sample with DeLong's variance, which keeps it within 0 and 1.
    """
    positives, negatives = tally.hits.astype(float), (tally.sizes - tally.hits).astype(float)
    positive_count, negative_count = positives.sum(), negatives.sum()
    if not positive_count or not negative_count:
        raise UndefinedError("It needs people with each outcome, and this group lacks one of them.")
    negatives_beaten = (np.cumsum(negatives) - negatives / 2) / negative_count
    beaten_by = 1 - (np.cumsum(positives) - positives / 2) / positive_count
    area = float((positives * negatives_beaten).sum() / positive_count)
    variance = sum(
        divide((people * (placement - area) ** 2).sum(), people.sum() * (people.sum() - 1))
        for people, placement in ((positives, negatives_beaten), (negatives, beaten_by))
    )
    # With no spread to go on, fall back on the largest variance that an area can have.
    size = area * (1 - area) / variance if variance > 1e-30 else min(positive_count, negative_count)
    _, low, high = wilson(area * size, size)
    return area, float(low), float(high)


def roc_points(tally: Tally) -> tuple[FloatArray, FloatArray]:
    """False and true positive rates as the threshold falls, thinned to points evenly spaced along the curve."""
    false, true = (np.append(0, np.cumsum(part[::-1])) / part.sum() for part in (tally.sizes - tally.hits, tally.hits))
    if len(true) > MOST_ROC_POINTS:
        reached = np.searchsorted(false + true, np.linspace(0, 2, MOST_ROC_POINTS // 2))
        # The point before each keeps both ends of a long straight stretch of tied scores.
        kept = np.unique(np.maximum([reached - 1, reached], 0))
        false, true = false[kept], true[kept]
    return false, true
