"""The part of an audit that goes into its exports, as its plan's [report] settings ask."""

from dataclasses import dataclass, replace

from fairdash.audit import Audit
from fairdash.export.extract import extract
from fairdash.export.publication.publishing import published
from fairdash.formatting import join_words
from fairdash.views.blocks import Block
from fairdash.views.contents import SECTIONS, reported_sections
from fairdash.views.section import Section
from fairdash.views.withholding import as_published, explain_withholding

_ROW_OF_A_PERSON = "row"


@dataclass(frozen=True)
class Selection:
    audit: Audit
    """Without what the auditor left out and, if the plan asks, fit to publish."""
    attributes: list[str]
    sections: list[Section]
    withheld: str
    """What was withheld and why."""
    left_out: str
    """How much the auditor left out."""

    def publish(self, block: Block) -> Block:
        return as_published(self.audit, block)

    def note_on(self, section: Section) -> str:
        """The auditor's own words."""
        return self.audit.plan.report.notes.get(section.key, "").strip()


def select(audit: Audit) -> Selection:
    settings, chosen = audit.plan.report, extract(audit)
    figures = published(chosen, settings.suppress_below)
    if not settings.include_people:
        figures = _without_individuals(figures)
    names = [grouping.name for grouping in figures.input.groupings]
    attributes = [name for name in names if settings.attributes is None or name in settings.attributes]
    sections = reported_sections(audit.plan)
    return Selection(figures, attributes, sections, explain_withholding(figures), chosen.explanation)


def unprinted_notes(audit: Audit) -> str | None:
    """For the auditor, whose note on a section goes wherever that section does."""
    printed, notes = reported_sections(audit.plan), audit.plan.report.notes
    titles = [f"“{one.title}”" for one in SECTIONS if one not in printed and notes.get(one.key, "").strip()]
    if not titles:
        return None
    return f"Your note on {join_words(titles)} is not printed, because the report leaves that section out."


def _without_individuals(audit: Audit) -> Audit:
    if not any(_ROW_OF_A_PERSON in row.extra for row in audit.results):
        return audit
    results = [
        replace(row, extra={key: value for key, value in row.extra.items() if key != _ROW_OF_A_PERSON})
        for row in audit.results
    ]
    return replace(audit, results=tuple(results))
