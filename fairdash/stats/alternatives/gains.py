"""Another way of deciding, set against the audited one on the same people: its impact ratios and its accuracy."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.data.roles.design import Design
from fairdash.stats.inference.counts import divide
from fairdash.stats.inference.intervals import ALPHA

FEWEST_IN_A_GROUP = 10
"""Of people or clusters in one part of the file. With fewer, a standard error cannot be trusted."""
LEAST_GAIN = 0.01
_SAFE_Z = 2.5
"""A candidate this many standard errors inside both tests is likely to pass them again on other people."""


@dataclass(frozen=True)
class PairedChange:
    """A figure under the audited decisions and under others, with the standard error of the difference."""

    before: float
    after: float
    standard_error: float
    degrees_of_freedom: float

    @property
    def value(self) -> float:
        return self.after - self.before

    def bound(self, level: float) -> float:
        """The change lies below this with the given confidence."""
        return self.value + float(special.stdtrit(self.degrees_of_freedom, level)) * self.standard_error

    @property
    def interval(self) -> tuple[float, float]:
        return self.bound(ALPHA / 2), self.bound(1 - ALPHA / 2)

    def z(self, above: float = 0.0) -> float:
        excess = self.value - above
        if math.isnan(excess + self.standard_error):
            return -math.inf
        return (
            excess / self.standard_error if self.standard_error > 1e-12 else math.inf if excess > 1e-12 else -math.inf
        )

    @property
    def p(self) -> float:
        """One-sided, for a rise."""
        return float(special.stdtr(self.degrees_of_freedom, -self.z()))


class Disparity(NamedTuple):
    """The gap to be narrowed: a group, and the better-treated one whose rate its own is divided by."""

    group: int
    benchmark: int


@dataclass(frozen=True, eq=False)
class DecidedPeople:
    """Another way of deciding is given to the methods as `chance`: each row's chance of the favourable decision."""

    groups: IntArray
    """−1 where unknown. Such people are selected and count in accuracy, but are in no ratio."""
    group_count: int
    favourable: FloatArray
    """1 where the audited decision was the favourable one, and otherwise 0."""
    merited: IntArray
    """1 where the outcome shows the favourable decision to be right, 0 where wrong, −1 where it is unknown."""
    design: Design

    @cached_property
    def counts(self) -> IntArray:
        return np.ones(len(self.groups), np.int64) if self.design.counts is None else self.design.counts

    @cached_property
    def masses(self) -> FloatArray:
        return self.counts * (1.0 if self.design.weights is None else self.design.weights)

    def share_favoured(self, chance: FloatArray) -> float:
        return float(np.average(chance, weights=self.masses))

    def _by_group(self, amounts: FloatArray | IntArray) -> FloatArray:
        return np.bincount(self.groups + 1, amounts, self.group_count + 1)[1:].astype(float)

    @cached_property
    def sizes(self) -> IntArray:
        return self._by_group(self.counts).astype(np.int64)

    @cached_property
    def units(self) -> IntArray:
        """How many independent people or clusters each group has."""
        return np.array([self._units_among(self.groups == group) for group in range(self.group_count)])

    def _units_among(self, rows: BoolArray) -> int:
        clusters = self.design.clusters
        return int(self.counts[rows].sum() if clusters is None else np.count_nonzero(np.bincount(clusters[rows])))

    def rates(self, chance: FloatArray) -> FloatArray:
        return divide(self._by_group(self.masses * chance), self._by_group(self.masses))

    def ratios(self, chance: FloatArray, benchmark: int) -> FloatArray:
        rates = self.rates(chance)
        return divide(rates, rates[benchmark])

    def select_as_many(self, score: FloatArray) -> FloatArray:
        """Favour as many as were favoured, highest score first. People tied at the cutoff share the last places."""
        ranks = np.unique(-score, return_inverse=True)[1]
        at_rank = np.bincount(ranks, self.masses)
        places_left = self.masses @ self.favourable - (at_rank.cumsum() - at_rank)
        return np.clip(places_left / at_rank, 0, 1)[ranks]

    def _mean(self, values: FloatArray, among: BoolArray) -> tuple[float, FloatArray]:
        """With each row's influence on it."""
        shares = np.where(among, self.masses, 0) / (self.masses[among].sum() or math.nan)
        mean = float(shares @ values)
        return mean, shares * (values - mean)

    def _ratio(self, chance: FloatArray, disparity: Disparity) -> tuple[float, FloatArray]:
        (top, on_top), (bottom, on_bottom) = (self._mean(chance, self.groups == group) for group in disparity)
        bottom = bottom or math.nan
        return top / bottom, (on_top - top / bottom * on_bottom) / bottom

    def _standard_error(self, influence: FloatArray, units: int) -> float:
        clusters = self.design.clusters
        squares = influence**2 / self.counts if clusters is None else np.bincount(clusters, influence) ** 2
        return math.sqrt(squares.sum() * units / (units - 1)) if units > 1 else math.nan

    def gain(self, chance: FloatArray, disparity: Disparity) -> PairedChange:
        """The change in one group's impact ratio, with its error by the delta method."""
        (before, on_before), (after, on_after) = (self._ratio(each, disparity) for each in (self.favourable, chance))
        units = int(self.units[list(disparity)].min())
        return PairedChange(before, after, self._standard_error(on_after - on_before, units), max(units - 1, 1))

    def accuracy(self, chance: FloatArray) -> PairedChange:
        is_known = self.merited >= 0
        (before, on_before), (after, on_after) = (
            self._mean(np.where(self.merited == 1, each, 1 - each), is_known) for each in (self.favourable, chance)
        )
        units = self._units_among(is_known)
        return PairedChange(before, after, self._standard_error(on_after - on_before, units), max(units - 1, 1))

    def clearest_disparity(self, reference: int, among: Sequence[int]) -> Disparity | None:
        """The group most surely below the reference or, with none, the reference against the largest above it."""
        others = [
            group for group in among if group != reference and self.units[[group, reference]].min() >= FEWEST_IN_A_GROUP
        ]

        def at_most(disparity: Disparity) -> float:
            (ratio, influence), units = self._ratio(self.favourable, disparity), int(self.units[list(disparity)].min())
            return PairedChange(0, ratio, self._standard_error(influence, units), units - 1).interval[1]

        bounds = {pair: at_most(pair) for pair in (Disparity(group, reference) for group in others)}
        if below := [pair for pair, bound in bounds.items() if bound < 1]:
            return min(below, key=bounds.__getitem__)
        above = [pair for pair in (Disparity(reference, group) for group in others) if at_most(pair) < 1]
        return max(above, key=lambda pair: self.sizes[pair.benchmark], default=None)


def narrowing(gain: PairedChange) -> float:
    """How much nearer to 1 a ratio comes. Going past 1 only turns the gap round."""
    return min(gain.after, 1 / gain.after) - gain.before if gain.after > 0 else -gain.before


def promise(people: DecidedPeople, chance: FloatArray, disparity: Disparity, tolerance: float) -> tuple[float, float]:
    """What a winner is chosen by: how surely it would be confirmed and, among those that surely would, its gain."""
    gain = people.gain(chance, disparity)
    if not narrowing(gain) >= LEAST_GAIN:
        return -math.inf, narrowing(gain)
    return min(gain.z(), people.accuracy(chance).z(above=-tolerance), _SAFE_Z), narrowing(gain)


@dataclass(frozen=True, eq=False)
class HeldOutTest:
    """One alternative, on people who had no part in making or choosing it."""

    people: DecidedPeople
    chance: FloatArray
    disparity: Disparity

    @cached_property
    def gains(self) -> dict[int, PairedChange]:
        benchmark = self.disparity.benchmark
        groups = [group for group in range(self.people.group_count) if group != benchmark]
        return {group: self.people.gain(self.chance, Disparity(group, benchmark)) for group in groups}

    @cached_property
    def accuracy(self) -> PairedChange:
        return self.people.accuracy(self.chance)

    @cached_property
    def rises(self) -> FloatArray:
        """The change in each group's rate of favourable decisions."""
        return self.people.rates(self.chance) - self.people.rates(self.people.favourable)

    def can_judge(self, group: int) -> bool:
        is_enough = self.people.units[[group, self.disparity.benchmark]].min() >= FEWEST_IN_A_GROUP
        return bool(is_enough) and math.isfinite(self.gains[group].value)

    def confirms(self, adjusted_p: float, tolerance: float) -> bool:
        """A clear gain, a loss of accuracy shown to be within the tolerance, and no group put in the first's place."""
        gain = self.gains[self.disparity.group]
        displaced = any(
            self.can_judge(group) and other.interval[1] < 0 and other.after <= gain.before
            for group, other in self.gains.items()
        )
        is_clear = self.can_judge(self.disparity.group) and adjusted_p < ALPHA / 2 and narrowing(gain) >= LEAST_GAIN
        helps = bool(self.rises[self.disparity.group] > 0)
        return is_clear and helps and self.accuracy.bound(ALPHA) >= -tolerance and not displaced
