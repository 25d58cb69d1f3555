"""Rates of which some counts are hidden. Every interval and test holds whatever those counts are."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from fairdash.arrays import FloatArray, IntArray
from fairdash.stats.inference.counts import Tally
from fairdash.stats.inference.estimates import ExactRates, Groups
from fairdash.stats.inference.intervals import ALPHA, Interval, ratio_interval
from fairdash.stats.inference.significance import fisher_exact, pooled_z


@dataclass(eq=False)
class BoundedRates(ExactRates):
    """Its values are those of `tally`, which takes each hidden count at a likely value."""

    floor: ExactRates = field(kw_only=True)
    ceiling: ExactRates = field(kw_only=True)

    @classmethod
    def of(cls, tally: Tally, hit: IntArray, groups: IntArray, bounds: FloatArray) -> BoundedRates:
        """`hit` is 1, 0 or -1 for a row outside the rate, and `bounds` holds each row's fewest and most people."""

        def people(side: int, end: int) -> IntArray:
            rows = (hit == side) & (groups >= 0)
            return np.bincount(groups[rows], bounds[rows, end], len(tally.sizes)).astype(np.int64)

        lowest, highest = (ExactRates(Tally(people(1, end), people(1, end) + people(0, 1 - end))) for end in (0, 1))
        return cls(tally, floor=lowest, ceiling=highest)

    @property
    def ends(self) -> tuple[FloatArray, FloatArray]:
        """The least and the most that each rate can be."""
        known = self.is_defined
        lowest, highest = np.nan_to_num(self.floor.values), np.nan_to_num(self.ceiling.values, nan=1)
        return np.where(known, lowest, np.nan), np.where(known, highest, np.nan)

    def _extremes(self, first: Groups, second: Groups) -> list[tuple[IntArray, IntArray, IntArray, IntArray]]:
        """The table that is least in the first group's favour, then the one that is most."""
        pairs = (self.floor, self.ceiling), (self.ceiling, self.floor)
        return [(one.hits[first], one.sizes[first], other.hits[second], other.sizes[second]) for one, other in pairs]

    def interval(self, alpha: float = ALPHA, *, far_tail: bool = False) -> Interval:
        low, high = (rates.interval(alpha, far_tail=far_tail) for rates in (self.floor, self.ceiling))
        least, most = self.ends
        return Interval(self.values, np.fmin(low.low, least), np.fmax(high.high, most))

    def difference(self, first: Groups, second: Groups, alpha: float = ALPHA, *, far_tail: bool = False) -> Interval:
        # Newcombe's interval at each extreme. Adding the bounds themselves in quadrature would not cover them.
        (least, most), each = self.ends, self.interval(alpha, far_tail=far_tail)
        below, above = least - each.low, each.high - most
        return Interval(
            self.values[first] - self.values[second],
            least[first] - most[second] - np.hypot(below[first], above[second]),
            most[first] - least[second] + np.hypot(above[first], below[second]),
        )

    def ratio(self, first: Groups, second: Groups, alpha: float = ALPHA) -> Interval:
        least, most = (ratio_interval(*table, alpha) for table in self._extremes(first, second))
        value = super().ratio(first, second, alpha).value
        return Interval(value, np.where(np.isnan(least.low), value * 0, least.low), most.high)

    def z(self, first: Groups, second: Groups) -> FloatArray:
        least, most = (pooled_z(*table) for table in self._extremes(first, second))
        return np.where(least > 0, least, np.where(most < 0, most, super().z(first, second) * 0))

    def p(self, first: Groups, second: Groups) -> FloatArray:
        least, most = self.ends
        at_least, at_most = (fisher_exact(*table) for table in self._extremes(first, second))
        p = np.where(least[first] > most[second], at_least, np.where(most[first] < least[second], at_most, 1.0))
        return np.where(self.is_defined[first] & self.is_defined[second], p, np.nan)

    def merged(self, codes: IntArray, count: int) -> Self:
        likely, low, high = (one.merged(codes, count) for one in self._three())
        return type(self)(likely.tally, floor=low, ceiling=high)

    def with_rests(self) -> Self:
        likely, low, high = (one.with_rests() for one in self._three())
        return type(self)(likely.tally, floor=low, ceiling=high)

    def flipped(self) -> Self:
        likely, low, high = (one.flipped() for one in self._three())
        return type(self)(likely.tally, floor=high, ceiling=low)

    def _three(self) -> tuple[ExactRates, ExactRates, ExactRates]:
        return ExactRates(self.tally), self.floor, self.ceiling
