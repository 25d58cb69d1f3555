"""Parts of the file that are audited apart: segments, periods and stages."""

from __future__ import annotations

import datetime
from collections.abc import Iterable
from typing import Literal

from fairdash.plan.roles import LabelRole
from fairdash.plan.section import PlanSection, Text, Texts

Period = Literal["month", "quarter", "year"]

STAGE = "stage"
"""The name of a stage in a result's scope."""


class Segments(PlanSection):
    """Columns within whose values the audit is repeated. Each column is taken by itself."""

    by: Texts
    period: Period | None = None
    change_on: datetime.date | None = None
    """The first day of something new, such as a model, for a comparison of before with after."""
    also: Texts = ()
    """Measures to repeat besides those that always are."""
    same_people: bool = False
    """Whether each segment is another system on the same people, so that no figure may pool them."""

    def columns_used(self) -> Iterable[tuple[str, str]]:
        return [(column, "segment") for column in self.by]


class Stage(LabelRole):
    """A decision among those who passed the stage before. To pass is to get its positive value."""

    name: Text

    def columns_used(self) -> Iterable[tuple[str, str]]:
        return [] if self.counts else [(self.column, f"decision at the stage “{self.name}”")]
