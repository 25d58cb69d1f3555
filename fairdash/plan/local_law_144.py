"""What New York City's bias audit needs to be told."""

from __future__ import annotations

import datetime

from fairdash.plan.section import PlanSection, Text


class LocalLaw144(PlanSection):
    sex: Text
    race: Text
    exclude_under_2_percent: bool = False
    reason: str = ""
    data_source: str = ""
    data_explanation: str = ""
    test_data: bool | None = None
    """Whether test data stood in for historical data. None until the auditor says."""
    test_data_reason: str = ""
    """Why historical data was not used, and how the test data was made or obtained."""
    audit_date: datetime.date | None = None
    first_used: datetime.date | None = None
    """The day on which the employer began to use the tool, which the rules call its distribution date."""
