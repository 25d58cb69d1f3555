"""What verifying a saved result turns up: what differs, and what could not be checked exactly."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass, field

from fairdash.formatting import UNDEFINED

ABSENT = "absent"
# Processors round differently in the last places, and XGBoost works in single precision.
_RELATIVE_TOLERANCE = 1e-6
_ABSOLUTE_TOLERANCE = 1e-12


@dataclass(frozen=True)
class Difference:
    figure: str
    saved: str
    recomputed: str


@dataclass
class Discrepancies:
    figures: list[Difference] = field(default_factory=list)
    others: list[Difference] = field(default_factory=list)
    """In the counts, sentences, findings, limits and charts' data."""
    fitted: list[float] = field(default_factory=list)
    """How far each fitted figure has moved between versions, within its own uncertainty."""
    corrected: Counter[str] = field(default_factory=Counter)
    """For each correction's reason, the figures that it has moved within their own uncertainty."""
    superseded: Counter[str] = field(default_factory=Counter)
    """The same for corrections that leave nothing to check a figure against."""
    lacking: dict[str, None] = field(default_factory=dict)
    """Titles of what today's version adds to an earlier one's result."""
    unchecked_details: int = 0
    """An earlier version's notes and further keys that have no counterpart."""
    remarks: list[str] = field(default_factory=list)


def agree(saved: object, fresh: object) -> bool:
    if isinstance(saved, int | float) and isinstance(fresh, int | float) and float in (type(saved), type(fresh)):
        return math.isclose(saved, fresh, rel_tol=_RELATIVE_TOLERANCE, abs_tol=_ABSOLUTE_TOLERANCE)
    return saved == fresh


def differing(name: str, saved: object, fresh: object) -> Difference:
    return Difference(name, written(saved), written(fresh))


def written(value: object) -> str:
    if isinstance(value, str):
        return f"“{value}”"
    return UNDEFINED if value is None else f"{value:.9g}" if isinstance(value, float) else str(value)
