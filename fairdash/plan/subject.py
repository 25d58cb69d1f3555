"""What is being audited, and the auditor's own words for it."""

from typing import Literal

from fairdash.plan.section import PlanSection, Text

Subject = Literal["hiring", "lending", "prices", "risk", "other"]


class Wording(PlanSection):
    subject: Subject = "other"
    positive: Text = ""
    """What happens to a person who gets the positive decision, such as "denied"."""
    negative: Text = ""
    outcome: Text = ""
    """What a person with the positive outcome did, such as "reoffended"."""
    no_outcome: Text = ""
    people: Text = ""
    """What a row or a count stands for, in the plural: applicants, stops, tracts."""
    names: dict[Text, Text] = {}
    """Plain names for columns."""
