"""The audit as a workbook: one tidy sheet for each family of measures, with numbers as numbers."""

import io
import re
from collections.abc import Iterable, Sequence

import xlsxwriter

from fairdash.audit import Audit
from fairdash.export.columns import BASIC, further_heading
from fairdash.export.documents.appendices import measures_absent, plan_text, provenance
from fairdash.export.documents.document import title_facts
from fairdash.export.documents.first_page import unfinished_warning
from fairdash.export.documents.selection import Selection, select
from fairdash.formatting import WITHHELD, unit_label
from fairdash.metrics.base import Metric, Result
from fairdash.metrics.registry import METRICS
from fairdash.views.contents import SECTIONS
from fairdash.views.overview.readings import scope_words
from fairdash.views.section import unit_of
from fairdash.views.withholding import withheld_conclusions, withheld_groups

_LONGEST_SHEET_NAME = 31
_WIDEST_COLUMN = 60
_UNITS = {"share": "share of 1", "points": "difference in shares of 1", "fine ratio": "ratio"}
_HOW_TO_READ = "Each row of a family's sheet is one figure, unrounded. The Columns sheet explains their headings."
_FURTHER_COLUMNS = "Further figures of some measures, each headed in words and then by its key in the saved result."
_FINDING_COLUMNS = ["Kind", "Attribute", "Group that fares worse", "Part of the audit", "Finding"]


def workbook(audit: Audit) -> bytes:
    """The sections and attributes chosen for the report, with small cells withheld if the plan asks."""
    chosen = select(audit)
    published, families = chosen.audit, _families(chosen)
    groups = [
        (
            grouping.name,
            group,
            WITHHELD if group in withheld_groups(published, grouping.name) else size,
            group == grouping.reference,
        )
        for grouping in map(published.grouping, chosen.attributes)
        for group, size in zip(grouping.groups, grouping.sizes, strict=True)
    ]
    left_out = [(entry.reason, entry.people, entry.missing_from) for entry in published.input.left_out]
    measures = [(m.title, m.explanation, m.source, m.key) for metrics in families.values() for m in metrics]
    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed, {"in_memory": True}) as book:
        add_sheet(book, "About", ["Item", "Value"], _about(chosen), prose=True)
        add_sheet(book, "Findings", _FINDING_COLUMNS, _findings(chosen), prose=True)
        add_sheet(book, "Groups", ["Attribute", "Group", "People", "Is the reference"], groups)
        add_sheet(book, "Left out", ["Reason", "People", "Left out of"], left_out)
        for title, metrics in families.items():
            add_sheet(book, title, *_figures(chosen, metrics))
        add_sheet(book, "Columns", ["Heading", "Meaning"], [*BASIC.items(), ("The rest", _FURTHER_COLUMNS)], prose=True)
        add_sheet(book, "Measures", ["Measure", "Meaning", "Source", "Measure's key (metric)"], measures, prose=True)
        add_sheet(book, "Not computed", ["Measures", "Why"], measures_absent(published).rows, prose=True)
    return packed.getvalue()


def _about(chosen: Selection) -> list[tuple[str, str]]:
    audit = chosen.audit
    about = [("Title", audit.plan.report.title), *title_facts(audit), ("Set-up", " ".join(audit.input.set_up))]
    about += [("Warning", warning) for warning in audit.input.warnings]
    about += [
        ("Withheld", chosen.withheld),
        ("Left out", chosen.left_out),
        ("Unfinished", unfinished_warning(audit) or ""),
    ]
    about += [("How to read", _HOW_TO_READ), *provenance(audit), ("Plan", plan_text(audit))]
    return [fact for fact in about if fact[1]]


def _findings(chosen: Selection) -> list[tuple[str | None, ...]]:
    """Whatever qualifies them all comes first."""
    audit = chosen.audit
    cautions = [("Withheld", withheld_conclusions(audit)), ("Left out", chosen.left_out)]
    cautions += [("Open question", question.text) for question in audit.input.questions]
    findings = [
        (finding.kind.capitalize(), finding.attribute, finding.group, scope_words(finding.scope), finding.text)
        for finding in audit.findings
    ]
    return [*((kind, None, None, "", text) for kind, text in cautions if text), *findings]


def _families(chosen: Selection) -> dict[str, list[Metric]]:
    """Each computed measure under the first chosen section that shows it, unless all of its sections are left out."""
    families: dict[str, list[Metric]] = {section.title: [] for section in chosen.sections} | {"Other measures": []}
    for metric in METRICS:
        homes = [section for section in SECTIONS if metric.key in section.metrics]
        titles = [section.title for section in homes if section in chosen.sections] if homes else ["Other measures"]
        if titles and chosen.audit.select(metric.key, scope=...):
            families[titles[0]].append(metric)
    return {title: metrics for title, metrics in families.items() if metrics}


def _figures(chosen: Selection, metrics: list[Metric]) -> tuple[list[str], list[list[object]]]:
    figures = [
        (metric, result)
        for metric in metrics
        for result in chosen.audit.select(metric.key, scope=...)
        if result.attribute is None or result.attribute in chosen.attributes
    ]
    further = list(dict.fromkeys(key for _, result in figures for key in result.extra))
    rows: list[list[object]] = [
        [
            *(metric.title, metric.forms.get(result.form or "", result.form)),
            *(result.attribute, result.group, scope_words(result.scope) or None),
            *(result.value, result.low, result.high, result.p, result.n),
            *(_unit(chosen.audit, result), result.note, result.metric, result.form),
            *map(result.extra.get, further),
        ]
        for metric, result in figures
    ]
    return [*BASIC, *map(further_heading, further)], rows


def _unit(audit: Audit, result: Result) -> str:
    unit = unit_of(audit, result.metric, result.form)
    return _UNITS.get(unit, unit) if isinstance(unit, str) else unit_label(unit)


def _sheet_name(title: str, taken: Iterable[str]) -> str:
    """Excel allows 31 characters, forbids some signs and ignores case."""
    plain = " ".join(re.sub(r"[\[\]:*?/\\']", " ", title).split())
    name = plain if len(plain) <= _LONGEST_SHEET_NAME else plain[: _LONGEST_SHEET_NAME - 1].rsplit(" ", 1)[0] + "…"
    used = [other.lower() for other in taken]
    return f"{name[: _LONGEST_SHEET_NAME - 3]} {len(used) + 1}" if name.lower() in used else name


def add_sheet(
    book: xlsxwriter.Workbook, title: str, header: list[str], rows: Sequence[Sequence[object]], *, prose: bool = False
) -> None:
    sheet = book.add_worksheet(_sheet_name(title, book.sheetnames))
    look = book.add_format({"text_wrap": prose, "valign": "top"})
    sheet.set_row(0, None, book.add_format({"bold": True, "bottom": 1}))
    for column, cells in enumerate(zip(header, *rows, strict=True)):
        width = max(len(cell) if isinstance(cell, str) else 9 for cell in cells) + 3
        sheet.set_column(column, column, min(width, _WIDEST_COLUMN * (1.5 if prose else 1)), look)
        for row, cell in enumerate(cells):
            # Left to choose, XlsxWriter would make formulas and links of some text, and pass <r>…</r> on as XML.
            if isinstance(cell, str) and cell.startswith("<r>") and cell.endswith("</r>"):
                sheet.write_rich_string(row, column, cell[:1], cell[1:2], cell[2:])
            elif isinstance(cell, str):
                sheet.write_string(row, column, cell)
            elif cell is not None:
                sheet.write(row, column, cell)
    sheet.freeze_panes(1, 0)
    if not prose:
        sheet.autofilter(0, 0, len(rows), len(header) - 1)
