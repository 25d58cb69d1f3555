"""The comparisons that the auditor set out to make."""

from __future__ import annotations

from fairdash.plan.section import PlanSection, Text


class Primary(PlanSection):
    """A group against its attribute's reference group. With no group named, each of the attribute's."""

    attribute: Text
    group: Text | None = None
