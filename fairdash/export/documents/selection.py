"""The part of an audit that goes into its exports, as its plan's [report] settings ask."""

from dataclasses import dataclass, replace

from fairdash.audit import Audit
from fairdash.errors import InputError
from fairdash.export.publication.suppression import suppress
from fairdash.formatting import join_words
from fairdash.metrics.privacy import RestsOn
from fairdash.metrics.registry import METRICS
from fairdash.views.blocks import Block
from fairdash.views.contents import SECTIONS, reported_sections
from fairdash.views.overview.compare import COMPARE
from fairdash.views.overview.readings import LIMITS
from fairdash.views.overview.set_up import SET_UP
from fairdash.views.overview.summary import FINDINGS
from fairdash.views.section import Section
from fairdash.views.withholding import as_published

FRONT = (FINDINGS, SET_UP, COMPARE, LIMITS)
"""In every report, ahead of the chosen sections."""


@dataclass(frozen=True)
class Selection:
    """The part of an audit that goes into its exports."""

    audit: Audit
    """With small cells withheld, if the plan asks."""
    attributes: list[str]
    sections: list[Section]
    withheld: str
    """What was withheld and why."""

    def publish(self, block: Block) -> Block:
        return as_published(self.audit, block)


def select(audit: Audit) -> Selection:
    settings = audit.plan.report
    names, keys = [grouping.name for grouping in audit.input.groupings], [section.key for section in SECTIONS]
    every_key = [*(section.key for section in FRONT), *keys]
    for kind, given, known in (
        ("section", [*(settings.sections or ()), *settings.notes], every_key),
        ("attribute", settings.attributes or (), names),
    ):
        if unknown := [name for name in given if name not in known]:
            raise InputError(
                f"The plan asks the report for an unknown {kind}, “{unknown[0]}”. Choose from {join_words(known)}."
            )
    named_rows = settings.include_people and settings.suppress_below < 2
    published = suppress(audit if named_rows else _without_individuals(audit), settings.suppress_below)
    wanted = names if settings.attributes is None else settings.attributes
    attributes = [grouping.name for grouping in published.audit.input.groupings if grouping.name in wanted]
    if not attributes:
        fix = "Lower the size under which cells are withheld." if wanted else "Choose at least one."
        raise InputError(f"No attribute is left to report on. {fix}")
    return Selection(published.audit, attributes, reported_sections(audit.plan), published.explanation)


def _without_individuals(audit: Audit) -> Audit:
    """Without the further keys that point to one person, such as the number of their row."""
    individual = {
        (metric.key, key)
        for metric in METRICS
        for key, rests_on in (metric.privacy.further if metric.privacy else {}).items()
        if rests_on is RestsOn.ONE_PERSON
    }
    measures = {metric for metric, _ in individual}
    results = [
        replace(row, extra={key: value for key, value in row.extra.items() if (row.metric, key) not in individual})
        if row.metric in measures
        else row
        for row in audit.results
    ]
    return replace(audit, results=tuple(results)) if audit.results != tuple(results) else audit
