"""Settings of single measures, and the auditor's own limits."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field, FiniteFloat

from fairdash.plan.section import PlanSection, Text


class ModelSource(PlanSection):
    file: str | None = None
    probe: str | None = None
    stand_in: bool = False


class Limit(PlanSection):
    """A bound that the auditor sets on a measure. A key left out matches every row of the audited system."""

    metric: str
    form: str | None = None
    attribute: Text | None = None
    group: Text | None = None
    min: FiniteFloat | None = None
    max: FiniteFloat | None = None
    scope: dict[Text, Text] | None = None
    """One part of the file, or another system. An empty one means the whole file only."""


class HfmSettings(PlanSection):
    method: Literal["exact", "approximate"] = "exact"
    repetitions: int = Field(default=20, ge=1, le=1000)
    comparisons: int | None = Field(default=None, ge=1, le=10_000)


class RepairSettings(PlanSection):
    attribute: Text | None = None
    threshold: float = Field(default=0.05, ge=0, le=1)
    folds: int = Field(default=5, ge=2, le=20)
    accuracy_tolerance: float = Field(default=0.01, ge=0, le=0.2)
    """How much accuracy an alternative may give up: 0.01 is one point."""


class Strategic(PlanSection):
    reach: dict[Text, dict[Text, Annotated[FiniteFloat, Field(ge=0)]]] = {}
    """For each attribute, how far each group could move its score. A group that is not listed cannot."""


class Survey(PlanSection):
    file: Annotated[Text, Field(min_length=1)]
    """People's answers about the features, on the form that fairdash writes."""
