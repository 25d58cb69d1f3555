"""What the report says of itself, and what it holds."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, FiniteFloat

from fairdash.plan.section import PlanSection, Text, Texts


class Exhibit(PlanSection):
    """A chart that the auditor chose for the report. It holds no figure, and is redrawn from the audit."""

    section: Text
    chart: Text
    """Its own title, in the default wording."""
    attribute: Text | None = None
    setting: FiniteFloat | None = None
    """What was tried on the page, such as a cutoff."""
    groups: dict[Text, Texts] = {}
    """Those to draw, for each attribute that is not drawn whole."""
    title: str = ""
    note: str = ""
    size: Literal["column", "page", "slide"] = "page"
    greyscale: bool = False


class ReportSettings(PlanSection):
    title: str = "Algorithm audit"
    auditor: str = ""
    system: str = ""
    date: Annotated[str, BeforeValidator(str)] = ""
    paper: Literal["a4", "letter"] = "a4"
    sections: Texts | None = None
    attributes: Texts | None = None
    notes: dict[str, str] = {}
    exhibits: tuple[Exhibit, ...] = ()
    suppress_below: int = Field(default=0, ge=0)
    include_people: bool = False
