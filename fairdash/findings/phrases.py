"""What sentences call a part of the file and a figure."""

from __future__ import annotations

import math

from fairdash.comparisons import Measured
from fairdash.data.roles.segments import NO_DATE
from fairdash.figures import Figures
from fairdash.formatting import Unit, capitalised, format_bare_interval, format_value
from fairdash.metrics.base import ScopeNames
from fairdash.plan.breakdown import STAGE


def part_words(figures: Figures, part: ScopeNames) -> str:
    """Such as: at the stage “Interview”, in 2024 Q1, or where job is “Nurse”."""
    return ", ".join(_one_part(figures, name, label) for name, label in part.items())


def _one_part(figures: Figures, name: str, label: str) -> str:
    if name == STAGE:
        return f"at the stage “{label}”"
    size = figures.with_supporting().find("segment_size", scope={name: label})
    if size and label != NO_DATE and (is_incomplete := size.extra.get("incomplete")) is not None:
        return f"in {label} (incomplete)" if is_incomplete else f"in {label}"
    return f"where {figures.words.column(name)} is “{label}”"


def interval_words(figure: Measured, unit: Unit) -> str:
    """Its ends, without a unit that follows in words."""
    return format_bare_interval(figure.low, None if figure.high == math.inf else figure.high, unit)


def size_words(gap: Measured, unit: Unit, way: str = "") -> str:
    """The size of a gap whose direction has been said.

    >>> size_words(Measured(-0.24, -0.264, -0.215), "points")
    '24.0 points (95% interval 21.5 to 26.4)'
    """
    gap = gap if gap.value >= 0 else gap.negated()
    return f"{format_value(gap.value, unit)}{way} (95% interval {interval_words(gap, unit)})"


def sentence(*clauses: str) -> str:
    """Clauses joined by commas, from a capital letter to a full stop."""
    return capitalised(", ".join(filter(None, clauses))) + "."
