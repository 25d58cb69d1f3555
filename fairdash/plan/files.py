"""How the data file is read."""

from typing import Literal

from pydantic import Field

from fairdash.plan.section import PlanSection, Text


class FileSettings(PlanSection):
    header_row: int | None = Field(default=None, ge=0)
    header_rows: int | None = Field(default=None, ge=1, le=5)
    """How many lines the column names take up. A name over several columns is carried across them."""
    delimiter: str | None = Field(default=None, min_length=1, max_length=1)
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    sheet: Text | None = None
    value_labels: bool | None = None
    """False keeps the codes of a Stata or SPSS file in place of their labels."""
    date_order: Literal["day_first", "month_first"] | None = None
    """For a column of dates such as 03/04/2024 that does not itself show the order."""
