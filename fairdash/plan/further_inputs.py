"""Inputs that single measures need beyond the data file."""

from typing import Annotated

from pydantic import Field, FiniteFloat

from fairdash.plan.section import PlanSection, Text


class Strategic(PlanSection):
    reach: dict[Text, dict[Text, Annotated[FiniteFloat, Field(ge=0)]]] = {}
    """For each attribute, how far each group could move its score. A group that is not listed cannot."""


class Survey(PlanSection):
    file: Annotated[Text, Field(min_length=1)]
    """People's answers about the features, on the form that fairdash writes."""
