"""Two groups set against each other on one quantity. Findings, charts and tables only read it."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from fairdash.metrics.base import Result
from fairdash.plan.quantities import Quantity
from fairdash.scope import Scope

HeldEqual = Literal["strata", "controls", "curved controls", "score"]


class Measured(NamedTuple):
    """A figure with its 95% interval. An end may be infinite."""

    value: float
    low: float
    high: float

    def negated(self) -> Measured:
        return Measured(-self.value, -self.high, -self.low)

    def inverted(self) -> Measured:
        return Measured(*(1 / end if end else math.inf for end in (self.value, self.high, self.low)))

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0

    @property
    def is_within_one(self) -> bool:
        """For a size, whether a large gap is ruled out in both directions."""
        return self.low >= -1 and self.high <= 1


@dataclass(frozen=True)
class Side:
    group: str
    level: float | None = None
    """The group's rate or mean. There is none where something is held equal."""
    n: int | None = None
    count: int | None = None
    """For a share of plain head counts, how many of the `n`."""
    phrase: str = ""
    """What sentences call it, where it is none of the attribute's groups."""


@dataclass(frozen=True, kw_only=True)
class Comparison:
    quantity: Quantity
    attribute: str
    first: Side
    second: Side
    gap: Measured | None
    """The first less the second, in the quantity's `gap_unit`. None where only their ratio can be known."""
    size: Measured
    """The same in multiples of a large gap, which for a share goes by points or by ratio, whichever makes more."""
    ratio: Measured | None = None
    """The first over the second."""
    other_side_ratio: Measured | None = None
    """For a share, the ratio of those to whom it does not happen."""
    p: float | None = None
    held_equal: HeldEqual | None = None
    scope: Scope
    where: str = ""
    """What narrows it further, such as one stratum or the days before a date: where Dept is “A”."""
    is_of_few: bool = False
    """Whether the group that it was computed for is small."""
    row: Result
    """The figure that states the gap, as it was computed."""
    quoted: tuple[Result, ...] = ()
    """The other figures that it was read from."""

    def turned(self) -> Comparison:
        """The same comparison, told from the other group."""
        return replace(
            self,
            first=self.second,
            second=self.first,
            gap=self.gap and self.gap.negated(),
            size=self.size.negated(),
            ratio=self.ratio and self.ratio.inverted(),
            other_side_ratio=self.other_side_ratio and self.other_side_ratio.inverted(),
        )

    @property
    def groups(self) -> tuple[str, str]:
        return self.first.group, self.second.group

    def starting_with(self, group: str) -> Comparison:
        return self.turned() if self.second.group == group else self

    @property
    def harm(self) -> Measured:
        """Its size, positive where the first group fares worse."""
        return self.size.negated() if self.quantity.high_is_good else self.size

    @property
    def shortfall(self) -> Measured:
        """Its gap, positive where the first group fares worse."""
        assert self.gap is not None
        return self.gap.negated() if self.quantity.high_is_good else self.gap

    @property
    def is_of_everyone(self) -> bool:
        """Whether it compares the whole of both groups, with nothing held equal."""
        return not (self.scope.part or self.where or self.held_equal or self.quantity.among)

    def worse_first(self) -> Comparison:
        return self if self.harm.value >= 0 else self.turned()
