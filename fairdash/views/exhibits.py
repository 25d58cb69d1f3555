"""Exhibits: charts that the auditor chose for the report. The plan names each, and it is redrawn from the figures."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from fairdash.audit import Audit
from fairdash.charts.spec import Chart
from fairdash.errors import InputError
from fairdash.plan.report import Exhibit
from fairdash.plan.subject import Wording
from fairdash.views.blocks import Block, Notice, Paragraph, walk
from fairdash.views.chart_groups import with_groups_drawn
from fairdash.views.contents import SECTIONS
from fairdash.views.overview.compare import COMPARE
from fairdash.views.section import Section, needs_recorded_groups, sourced
from fairdash.views.withholding import as_published

_SOURCES = {section.key: section for section in (*SECTIONS, COMPARE)}


def _charts(audit: Audit, section: Section, attribute: str | None, setting: float | None) -> list[Chart]:
    names = [grouping.name for grouping in audit.input.groupings if attribute in (None, grouping.name)]
    names = [name for name in names if not needs_recorded_groups(audit, name, section.metrics)]
    if not names:
        return []
    further = section.further_charts(audit, attribute, setting) if attribute else ()
    usual = section.build(audit, names) if setting is None else ()
    return [block for block in walk([*usual, *further]) if isinstance(block, Chart)]


def _by_name(audit: Audit, section: Section, attribute: str | None, setting: float | None) -> dict[str, Chart]:
    """Charts go by their titles in the default wording, so that an exhibit outlasts a change of the audit's words."""
    charts = named = _charts(audit, section, attribute, setting)
    if charts and audit.plan.wording != Wording():
        unworded = replace(audit, plan=audit.plan.model_copy(update={"wording": Wording()}))
        named = _charts(unworded, section, attribute, setting)
    times, by_name = Counter[str](), {}
    for chart, unworded_chart in zip(charts, named if len(named) == len(charts) else charts, strict=True):
        title = unworded_chart.title
        times[title] += 1
        by_name[title if times[title] == 1 else f"{title} ({times[title]})"] = chart
    return by_name


def _drawing(chart: Chart) -> str:
    return repr(replace(chart, caption="", sample="", source="", scope="", absent=""))


def exhibit_of(audit: Audit, chart: Chart, page: str = "", attribute: str | None = None) -> Exhibit:
    """How the plan names a chart. The page and attribute that it was seen under are searched first."""
    if audit.slice:
        raise InputError("The report is of the audit, and this chart is of a slice. Make the slice the audit first.")
    names = dict.fromkeys([attribute, None, *(grouping.name for grouping in audit.input.groupings)])
    wanted = _drawing(chart)
    for section in sorted(_SOURCES.values(), key=lambda section: section.page != page):
        for name in names:
            if wanted in map(_drawing, _charts(audit, section, name, chart.setting)):
                charts = _by_name(audit, section, name, chart.setting)
                title = next(title for title, own in charts.items() if _drawing(own) == wanted)
                return Exhibit(section=section.key, chart=title, attribute=name, setting=chart.setting)
    raise InputError("This chart cannot be redrawn from the audit's figures, so it can only be downloaded.")


def with_look(chart: Chart, exhibit: Exhibit) -> Chart:
    # Under another title, its own must still say what is drawn.
    caption = f"{chart.title}. {chart.caption}" if exhibit.title not in ("", chart.title) else chart.caption
    title = exhibit.title or chart.title
    return replace(chart, title=title, caption=caption, size=exhibit.size, greyscale=exhibit.greyscale)


def blocks_of(audit: Audit, exhibit: Exhibit, number: int) -> Sequence[Block]:
    section = _SOURCES.get(exhibit.section)
    chart = _by_name(audit, section, exhibit.attribute, exhibit.setting).get(exhibit.chart) if section else None
    if chart is None:
        return [Notice(f"Exhibit {number} is not drawn: these figures do not include its chart.", "warning")]
    chart = with_look(with_groups_drawn(audit, chart, exhibit.groups), exhibit)
    notes = [Paragraph(line) for line in exhibit.note.splitlines() if line.strip()]
    numbered = replace(chart, title=f"Exhibit {number}. {chart.title}")
    return [as_published(audit, block) for block in sourced(audit, [numbered, *notes])]


def exhibit_blocks(audit: Audit) -> list[Block]:
    """Each exhibit and its note, in the auditor's order."""
    exhibits = enumerate(audit.plan.report.exhibits, 1)
    return [block for number, exhibit in exhibits for block in blocks_of(audit, exhibit, number)]
