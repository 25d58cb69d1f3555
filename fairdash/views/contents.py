"""The sections of evidence, in the order of the report."""

from collections.abc import Sequence
from dataclasses import replace

from fairdash.audit import Audit
from fairdash.metrics import registry
from fairdash.plan import Plan
from fairdash.topics import declared
from fairdash.views.blocks import Aside, Block
from fairdash.views.catalogue import published as catalogue
from fairdash.views.figure_table import figure_table
from fairdash.views.overview.set_up import SET_UP
from fairdash.views.section import TOGETHER, Section


def _further_measures(audit: Audit, names: Sequence[str]) -> list[Block]:
    """The catalogue's summary, then in full whatever neither it nor any other section shows."""
    blocks = list(catalogue.FURTHER.build(audit, names))
    shown = {key for section in (SET_UP, *SECTIONS) for key in section.metrics}
    for metric in registry.METRICS:
        rows = [row for row in audit.select(metric.key) if row.attribute in (None, *names)]
        is_in_summary = metric.key in catalogue.FURTHER.metrics
        # The summary has no room for a figure of each group.
        if metric.key in shown and not (is_in_summary and all(row.group for row in rows)):
            continue
        for name in dict.fromkeys(row.attribute for row in rows):
            table = figure_table(metric, [row for row in rows if row.attribute == name], TOGETHER)
            title = f"{metric.title}, by {name}" if name else metric.title
            table = replace(table, title=title, caption=f"{metric.explanation} {table.caption}")
            blocks.append(Aside(title, [table]) if metric.key in shown else table)
    return blocks


SECTIONS: list[Section] = [
    replace(section, build=_further_measures) if section is catalogue.FURTHER else section
    for section in declared("views", "SECTIONS")
]


def reported_sections(plan: Plan) -> list[Section]:
    """The sections that the plan names or, where it names none, those that suit its subject."""
    if plan.report.sections is not None:
        return [section for section in SECTIONS if section.key in plan.report.sections]
    return [section for section in SECTIONS if section.suits(plan)]


def page_of(key: str) -> str:
    """The page that shows a section or a measure."""
    pages = (section.page for section in SECTIONS if key == section.key or key in section.metrics)
    return next(pages, "all_measures")
