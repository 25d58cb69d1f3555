"""One finding, and how it counts people."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from fairdash.comparisons import Comparison
from fairdash.formatting import CROSS, plural
from fairdash.metrics.base import Result, ScopeNames
from fairdash.plan import Plan
from fairdash.plan.wording import words

Kind = Literal["clear gap", "possible gap", "warning", "too few people to tell", "no large gap"]
_ONE = {"people": "person", "children": "child", "searches": "search", "businesses": "business"}


@dataclass(frozen=True, kw_only=True)
class Finding:
    kind: Kind
    metric: str
    attribute: str | None
    group: str | None = None
    """The group that fares worse."""
    scope: ScopeNames | None = None
    claim: str
    """One sentence, in literal text."""
    figures: str = ""
    """The sentences that bear the claim out."""
    section: str
    """The key of the section that holds the evidence."""
    compared_with: str | None = None
    rows: tuple[Result, ...] = field(default=(), hash=False)
    """The figure that the claim states, then any others that it quotes."""
    comparisons: tuple[Comparison, ...] = field(default=(), compare=False, repr=False)
    """The one that the claim states, then any others that it tells, all with the same group first."""

    @property
    def columns(self) -> set[str]:
        """Those that mark out the people whom it names: its attribute, or all of an intersection's or subgroup's."""
        further = [row.extra.get(key) for row in self.rows[:1] for key in ("columns", "second_attribute")]
        names = [str(name) for name in (self.attribute, *further) if name]
        return {*names, *(part for name in names for part in name.split(CROSS))}

    @property
    def is_gap(self) -> bool:
        return self.kind in ("clear gap", "possible gap")

    @property
    def text(self) -> str:
        return f"{self.claim} {self.figures}".strip()


def heads(plan: Plan, count: float) -> str:
    """A head count, which is of rows where one person may have several."""
    counted = words(plan).people
    return plural(count, _ONE.get(counted) or counted.removesuffix("s"), counted)
