"""What is known of each group's mean or rate, in a form that can compare any two groups."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.stats.inference.counts import Tally, divide, large_enough
from fairdash.stats.inference.intervals import ALPHA, Interval, clopper_pearson, ratio_interval, subtract, wilson
from fairdash.stats.inference.significance import fisher_p, pooled_z, shuffled_hits

Groups = int | IntArray
"""Positions of groups. The two sides of a comparison broadcast against each other."""


class Estimates(ABC):
    """One figure for each group. Whatever is undefined, such as the mean of nobody, is NaN."""

    values: FloatArray
    sizes: IntArray
    """Head counts, never sums of weights."""
    hits: IntArray
    """For a rate, the head count of its numerator."""
    masses: FloatArray
    """What each group weighs when groups are pooled."""

    @abstractmethod
    def interval(self, alpha: float = ALPHA, *, far_tail: bool = False) -> Interval:
        """Each group's own interval. `far_tail` asks for one that still holds at a very small `alpha`."""

    @abstractmethod
    def difference(self, first: Groups, second: Groups, alpha: float = ALPHA, *, far_tail: bool = False) -> Interval:
        """The first groups' figures less the second's."""

    @abstractmethod
    def ratio(self, first: Groups, second: Groups, alpha: float = ALPHA) -> Interval:
        """The first groups' figures over the second's."""

    @abstractmethod
    def p(self, first: Groups, second: Groups) -> FloatArray:
        """The two-sided p-value of no difference."""

    @abstractmethod
    def z(self, first: Groups, second: Groups) -> FloatArray:
        """The difference, in the standard deviations that it would have if group made none."""

    @abstractmethod
    def standard_error(self, first: Groups, second: Groups) -> FloatArray:
        """The difference's own standard error. Alone, it is too small for small groups."""

    @abstractmethod
    def null_draws(self, draws: int, rng: np.random.Generator) -> FloatArray:
        """The figures as they might have been if group made no difference, with a row for each draw."""

    @abstractmethod
    def merged(self, codes: IntArray, count: int) -> Self:
        """Pooled by their codes into `count` groups. Those coded -1 are dropped."""

    @abstractmethod
    def with_rests(self) -> Self:
        """These groups and then, for each, everyone else. A group can be compared only with its own rest."""

    @abstractmethod
    def flipped(self) -> Self:
        """For a rate, the share on the other side."""

    def __len__(self) -> int:
        return len(self.sizes)

    @property
    def groups(self) -> IntArray:
        return np.arange(len(self))

    @cached_property
    def is_defined(self) -> BoolArray:
        return ~np.isnan(self.values)

    def each_against(self, best: int) -> IntArray:
        """Whom each group is compared with: the best or, for the best itself, another with the very same figures.

        Such twins share the first place, which would otherwise go by their names.
        """
        is_twin = (self.values == self.values[best]) & (self.sizes == self.sizes[best]) & (self.groups != best)
        return np.where(self.groups == best, is_twin.argmax() if is_twin.any() else best, best)

    def p_against(self, other: Groups) -> FloatArray:
        """Every group's p-value, which is NaN against itself."""
        return np.where(self.groups == other, np.nan, self.p(self.groups, other))

    def ratios_of_both_sides(self, other: Groups) -> tuple[Interval, Interval]:
        """For rates, every group's over another's; and the same for the share on the other side."""
        return self.ratio(self.groups, other), self.flipped().ratio(self.groups, other)

    def take(self, groups: IntArray | BoolArray) -> Self:
        chosen = self.groups[groups]
        codes = np.full(len(self), -1)
        codes[chosen] = np.arange(len(chosen))
        return self.merged(codes, len(chosen))

    def large_enough(self, min_group_size: int) -> BoolArray:
        return large_enough(np.where(self.is_defined, self.sizes, 0), min_group_size)

    def highest(self, candidates: BoolArray) -> int:
        """The candidate with the highest figure. Of equal ones, the largest group's is the best known."""
        return int(np.lexsort((self.sizes, np.where(candidates, self.values, -np.inf)))[-1])


@dataclass(eq=False)
class ExactRates(Estimates):
    """Rates among independent people who count equally, for which there are exact tests."""

    tally: Tally
    _intervals: dict[tuple[float, bool], Interval] = field(default_factory=dict, repr=False)
    _p_values: dict[tuple[int, int], float] = field(default_factory=dict, repr=False, init=False)

    def __post_init__(self) -> None:
        self.hits, self.sizes = self.tally
        self.values, self.masses = self.tally.rates, self.sizes.astype(float)

    def _table(self, first: Groups, second: Groups) -> tuple[IntArray, IntArray, IntArray, IntArray]:
        return self.hits[first], self.sizes[first], self.hits[second], self.sizes[second]

    def interval(self, alpha: float = ALPHA, *, far_tail: bool = False) -> Interval:
        if (alpha, far_tail) not in self._intervals:
            self._intervals[alpha, far_tail] = (clopper_pearson if far_tail else wilson)(*self.tally, alpha)
        return self._intervals[alpha, far_tail]

    def difference(self, first: Groups, second: Groups, alpha: float = ALPHA, *, far_tail: bool = False) -> Interval:
        each = self.interval(alpha, far_tail=far_tail)
        return subtract(each.take(first), each.take(second))

    def ratio(self, first: Groups, second: Groups, alpha: float = ALPHA) -> Interval:
        return ratio_interval(*self._table(first, second), alpha)

    def p(self, first: Groups, second: Groups) -> FloatArray:
        """Each pair's is kept, since a difference, a ratio and a gap to the best all give the same test."""
        pairs = np.broadcast(first, second)
        return np.array([self._p_of_pair(*pair) for pair in pairs]).reshape(pairs.shape)

    def _p_of_pair(self, first: int, second: int) -> float:
        if (first, second) not in self._p_values:
            self._p_values[first, second] = fisher_p(*map(int, self._table(first, second)))
        return self._p_values[first, second]

    def z(self, first: Groups, second: Groups) -> FloatArray:
        return pooled_z(*self._table(first, second))

    def standard_error(self, first: Groups, second: Groups) -> FloatArray:
        variances = divide(self.values * (1 - self.values), self.sizes)
        return np.sqrt(variances[first] + variances[second])

    def null_draws(self, draws: int, rng: np.random.Generator) -> FloatArray:
        return divide(shuffled_hits(int(self.hits.sum()), self.sizes, draws, rng), self.sizes)

    def merged(self, codes: IntArray, count: int) -> Self:
        kept = codes >= 0
        return type(self)(Tally(*(np.bincount(codes[kept], part[kept], count).astype(np.int64) for part in self.tally)))

    def with_rests(self) -> Self:
        return type(self)(Tally(*np.concatenate([self.tally, self.tally.rest()], axis=1)))

    def flipped(self) -> Self:
        return type(self)(Tally(self.sizes - self.hits, self.sizes))
