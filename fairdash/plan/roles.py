"""What the columns mean: the score, the decision, the outcome and the protected attributes."""

from __future__ import annotations

from typing import Any, Literal

from pydantic import FiniteFloat, NonNegativeFloat, SerializerFunctionWrapHandler, model_serializer, model_validator

from fairdash.errors import InputError
from fairdash.plan.estimated import EstimateFrom
from fairdash.plan.section import PlanSection, Text, Texts
from fairdash.plan.tables import CountColumns

PositiveWhen = Literal[">=", ">", "<=", "<"]


class ScoreRole(PlanSection):
    column: Text
    cutoff: FiniteFloat | None = None
    positive_when: PositiveWhen = ">="
    unit: Text | None = None
    """Where the score is an amount, such as a price or pay, what it is measured in."""
    higher_is: Literal["favourable", "adverse"] | None = None
    """Which way the score harms. Unless given, it follows from `positive_is` and `positive_when`."""


class LabelRole(PlanSection):
    """A decision or an outcome column."""

    column: Text
    """For a count table, its column of positive decisions, which preparation fills with 1 and 0."""
    positive: Texts = ()
    negative: Texts = ()
    multiclass: bool = False
    kind: Literal["numeric"] | None = None
    counts: CountColumns | None = None
    names: dict[Text, Text] = {}
    """What the column's codes mean."""
    blank: Literal["positive", "negative"] | None = None
    """What an empty cell means. Unless values are listed, every filled cell then means the opposite."""

    @model_validator(mode="before")
    @classmethod
    def _name_column_after_counts(cls, keys: Any) -> Any:
        if not isinstance(keys, dict) or not keys.get("counts"):
            return keys
        counts = CountColumns.model_validate(keys["counts"])
        if not counts.column:
            raise InputError("Beside their “total”, counts need the column of the “positive” decisions or a “rate”.")
        if keys.get("column") not in (None, counts.column):
            raise InputError("A decision is read either from one “column” or from “counts”, not from both.")
        return keys | {"column": counts.column}

    @model_serializer(mode="wrap")
    def _without_implied_column(self, serialise: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {key: value for key, value in serialise(self).items() if not (self.counts and key == "column")}


class AttributeSettings(PlanSection):
    reference: Text | None = None
    unknown: Texts = ()
    answers: Texts = ()
    """Values that are real groups, although they look like no answer."""
    kind: Literal["numeric", "categorical"] | None = None
    bands: tuple[FiniteFloat, ...] = ()
    names: dict[Text, Text] = {}
    influences: Texts = ()
    population: dict[Text, NonNegativeFloat] = {}
    population_is_sample: bool = False
    probabilities: dict[Text, Text] = {}
    place: Text | None = None
    """Beside `probabilities`, the column of the places that they drew on, so that an effect of place is allowed for."""
    estimate: EstimateFrom | None = None
