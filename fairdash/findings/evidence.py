"""What a topic supplies so that its figures can become findings.

A module `findings/<family>/<topic>` lists `CHECKS`. Each gathers comparisons of two groups as `Evidence`, and leaves it
to the audit as a whole to decide which are clear, which are told and in what order. It may also list `REMARKS`, which
add a sentence to a group's story, and `OBSERVATIONS`, functions from the figures to findings that rest on no test.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from fairdash.comparisons import Comparison, Measured, comparison_of
from fairdash.figures import Figures
from fairdash.metrics.base import Result, ScopeNames
from fairdash.plan import Plan


@dataclass(frozen=True, kw_only=True, eq=False)
class Evidence:
    """A comparison with its worse-off group first, and how far it may be trusted."""

    comparison: Comparison
    harm: Measured
    """The comparison's own, unless the check is more cautious. So is `p`."""
    p: float | None
    share: float = 1.0
    """Its part of the check's allowance for this attribute, relative to the others' parts."""
    picked_from: float = 1.0
    """How many comparisons it answers for, where it was chosen from them after seeing the data."""
    rank: int = 0
    """Added to the check's."""
    can_be_clear: bool = True
    """False where the test is not to be relied on, so that the gap is at most possible."""
    speaks_for_group: bool = True
    """For an adjusted gap, whether enough of the group had anyone to be compared with for a gap to fade."""
    beyond_its_parts: bool = False
    """For an intersection, whether the gap is more than its attributes' own gaps would make."""
    repeats: Check | None = None
    """For a segment, period or stage, the check that it takes again."""


Gathered = Iterable[Evidence | Result]
"""A bare row stands for a comparison that could not be made."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Check:
    key: str
    section: str
    weight: Callable[[Plan], float]
    """Its part of the audit's one allowance, where decisions have 3; 0 where it does not apply.

    It reads only the plan, so that no clear gap is lost as slower measures finish.
    """
    gather: Callable[[Figures, ScopeNames | None], Gathered]
    """From the figures of one part or, given None, of everyone audited."""
    rank: int
    """Lower comes first, among findings of one kind. Decisions have 20, and findings about part of a group 40."""
    story: str | None = None
    """What a group's story is about, such as the decision. With None, a gap is told only if the group has no story."""
    is_main: bool = False
    """Whether it asks the audit's own question."""
    is_of_parts: bool = False
    """Whether it compares parts of groups, which are too many for a large gap to be ruled out in each."""
    adjusts: str | None = None
    """The key of the check whose gaps it takes again, like for like, and so may show to fade."""


def evidence_of(comparison: Comparison, **keys: Any) -> Evidence:
    comparison = comparison.worse_first()
    keys = {"harm": comparison.harm, "p": comparison.p} | keys
    return Evidence(comparison=comparison, **keys)


def as_evidence(figures: Figures, row: Result, **keys: Any) -> Evidence | Result:
    """A row as evidence, or the row itself where it gives no comparison."""
    comparison = comparison_of(figures, row)
    return evidence_of(comparison, **keys) if comparison else row
