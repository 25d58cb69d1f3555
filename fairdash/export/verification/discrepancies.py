"""What verifying a saved result turns up: what differs, what cannot be confirmed, and what is lacking."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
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


@dataclass(frozen=True)
class Excuse:
    """Why an honest figure could differ. It never confirms the figure."""

    why: str
    is_slight: bool = False
    """Whether it is a fitted figure that a correction has moved no further than its own uncertainty."""


@dataclass
class Discrepancies:
    differences: list[Difference] = field(default_factory=list)
    unconfirmed: dict[Excuse, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    """For each excuse, how many of each measure's figures differ."""
    lacking: dict[str, None] = field(default_factory=dict)
    """Titles of the measures to which today's format adds something."""

    def record(self, differences: list[Difference], title: str, excuse: Excuse | None) -> None:
        """The differences in one figure or table."""
        if differences and excuse:
            self.unconfirmed[excuse][title] += 1
        else:
            self.differences += differences


def agree(saved: object, fresh: object) -> bool:
    if isinstance(saved, int | float) and isinstance(fresh, int | float) and float in (type(saved), type(fresh)):
        return math.isclose(saved, fresh, rel_tol=_RELATIVE_TOLERANCE, abs_tol=_ABSOLUTE_TOLERANCE)
    return saved == fresh


def differing(name: str, saved: object, fresh: object) -> Difference:
    return Difference(name, _written(saved), _written(fresh))


def _written(value: object) -> str:
    if isinstance(value, str):
        return value if value is ABSENT else f"“{value}”"
    if isinstance(value, float):
        return f"{value:.9g}"
    return UNDEFINED if value is None else str(value)
