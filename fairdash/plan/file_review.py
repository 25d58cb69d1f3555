"""How people are matched for a comparative file review."""

from __future__ import annotations

from typing import Literal

from pydantic import Field, NonNegativeFloat

from fairdash.plan.section import PlanSection, Text

Direction = Literal["higher", "lower"]


class FileReview(PlanSection):
    """A setting for a column that is not a control has no effect, so that controls can be changed freely."""

    tolerances: dict[Text, NonNegativeFloat] = {}
    """How much better a comparator may be on a numeric control; for an amount, how much better they must have done."""
    better: dict[Text, Direction] = {}
    """Which end of a numeric control is the stronger case. A review waits until each is given."""
    comparators: int = Field(default=3, ge=1, le=20)
