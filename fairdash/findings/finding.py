"""One finding, and the phrases that findings and views share."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from fairdash.formatting import format_interval, format_value, join_words, plural
from fairdash.metrics.base import Result, ScopeNames
from fairdash.plan import Plan
from fairdash.plan.wording import words

Kind = Literal["clear gap", "possible gap", "warning", "too few people to tell", "no large gap"]
MOST_NAMED = 3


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

    @property
    def text(self) -> str:
        return f"{self.claim} {self.figures}".strip()


def people(count: float) -> str:
    return plural(count, "person", "people")


def heads(plan: Plan, count: float) -> str:
    """A head count, which is of rows where one person may have several."""
    return plural(count, "row") if plan.cluster else people(count)


def gap_words(value: float, low: float, high: float) -> str:
    """For instance "24.0 points (95% interval 21.5 to 26.4)"."""
    interval = format_interval(low, high, "points").removesuffix(" points")
    return f"{format_value(value, 'points')} (95% interval {interval})"


def name_some(phrases: list[str], rest: str = "more groups") -> str:
    unnamed = len(phrases) - MOST_NAMED
    return join_words(phrases if unnamed <= 1 else [*phrases[:MOST_NAMED], f"{unnamed:,} {rest}"])


def gets_the_decision(plan: Plan, *, positive: bool = True) -> str:
    """Sentences speak of the positive decision, as the auditor does: of denials where it is a denial."""
    said = words(plan)
    return f"is {said.positive if positive else said.negative}"


def attribute_words(plan: Plan, attribute: str) -> str:
    """An attribute's plain name, which says so where its groups were estimated."""
    return words(plan).column(attribute)
