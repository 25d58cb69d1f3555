"""The tables that New York City's Local Law 144 asks a bias audit to publish."""

from __future__ import annotations

import re
from collections.abc import Sequence

from fairdash.audit import Audit
from fairdash.findings.breakdown.segments import segments_by_column
from fairdash.formatting import WITHHELD, join_words, plural
from fairdash.metrics.base import Result, ScopeNames
from fairdash.metrics.gaps.local_law_144 import CLASS_FORM
from fairdash.metrics.withholding import is_withheld
from fairdash.plan.local_law_144 import LocalLaw144
from fairdash.plan.wording import words
from fairdash.views.blocks import Block, Cell, Column, Grid, Heading, Notice, Paragraph
from fairdash.views.section import Section
from fairdash.views.tables import cell

_KEY = "local_law_144"
_CROSSED = "race/ethnicity and sex"
_FORMS = {
    "selection": ("Selection rates", "Selected", "Selection rate"),
    "scoring": ("Scoring rates", "Scored better than the median", "Scoring rate"),
}
_NOT_STATED = "not stated"


def suggest_categories(names: Sequence[str]) -> tuple[str, str]:
    """Which two of the protected attributes look like sex and like race/ethnicity."""
    sex = min(names, key=lambda name: not re.search("sex|gender", name, re.IGNORECASE))
    others = [name for name in names if name != sex]
    return sex, min(others, key=lambda name: not re.search("race|ethnic", name, re.IGNORECASE))


def _statements(law: LocalLaw144) -> list[Block]:
    test_data = {None: "", False: "None was used.", True: f"Used. {law.test_data_reason}"}[law.test_data]
    stated = {
        "Date of this bias audit": str(law.audit_date or ""),
        "Date on which the tool was first used": str(law.first_used or ""),
        "Source of the data": law.data_source.strip(),
        "Explanation of the data": law.data_explanation.strip(),
        "Test data": test_data,
    }
    rows = [[item, text or _NOT_STATED] for item, text in stated.items()]
    grid = Grid("What the published summary states", [Column("Item"), Column("Statement")], rows)
    if all(stated.values()):
        return [grid]
    return [grid, Notice(f"The city's rules ask for each item marked “{_NOT_STATED}” before publication.", "warning")]


def _line(row: Result) -> list[Cell]:
    count, rate = row.number("count"), row.number("rate")
    if rate is None and count is not None and row.n:
        rate = count / row.n  # A result of format 1 holds no rate.
    ratio = cell(row)
    if row.extra.get("excluded"):
        ratio = "excluded"
    elif row.n == 0:
        ratio = "no applicants"
    absent = WITHHELD if is_withheld(row) else ""
    return [row.group, *(absent if figure is None else figure for figure in (row.n, count, rate)), ratio]


def _closing_lines(rows: Sequence[Result], law: LocalLaw144, median: float | None) -> list[list[Cell]]:
    """What the rules ask for besides the categories. As lines of the table, it goes wherever the table does."""
    unknown = next((figure for row in rows if (figure := row.number("unknown")) is not None), WITHHELD)
    lines: list[list[Cell]] = [["Assessed, category unknown", unknown, "", "", ""]]
    if median is not None:
        lines.append([f"Median score of everyone assessed: {median:.15g}", "", "", "", ""])
    if any(row.extra.get("excluded") for row in rows):
        lines.append([f"Excluded as under 2% of the people assessed. The auditor's reason: {law.reason}", *[""] * 4])
    return lines


def _grid(audit: Audit, rows: Sequence[Result], category: str, within: str) -> Grid:
    law, form = audit.plan.local_law_144, str(rows[0].form)
    assert law is not None
    named = form.removeprefix(CLASS_FORM)
    title, hit, rate = _FORMS.get(form, (f"Rates of the class “{named}”", "In this class", "Rate"))
    columns = [Column(category.capitalize()), Column("Applicants", "people"), Column(hit, "people")]
    columns += [Column(rate, "share"), Column("Impact ratio", "fine ratio")]
    scoring = audit.select("scoring_rate", scope=rows[0].scope) if form == "scoring" else []
    median = next((figure for row in (*rows, *scoring) if (figure := row.number("median")) is not None), None)
    scope = audit.scope_of(rows[0])
    lines = [*map(_line, rows), *_closing_lines(rows, law, median)]
    caption = "" if scope.is_whole_file else f"This covers {scope.words}."
    return Grid(
        f"{title} by {category}{within}", columns, lines, caption, scope=scope.statement, attribute=rows[0].attribute
    )


def _categories(audit: Audit, law: LocalLaw144, names: Sequence[str]) -> dict[str, str]:
    """The attributes that may be shown, each with the rules' name for it. A crossing would give away either part."""
    shown = {name: category for name, category in ((law.sex, "sex"), (law.race, "race/ethnicity")) if name in names}
    if len(shown) == 2:
        shown |= {each.name: _CROSSED for each in audit.input.groupings if set(each.parts) == {law.sex, law.race}}
    return shown


def _shortcomings(audit: Audit, categories: dict[str, str], scopes: Sequence[ScopeNames | None]) -> list[Block]:
    notices: list[Block] = []
    if absent := [each for each in ("sex", "race/ethnicity", _CROSSED) if each not in categories.values()]:
        text = (
            f"The tables by {join_words(absent)} are left out, so this does not meet the city's rules, which need all."
        )
        notices.append(Notice(text, "warning"))
    rows = [row for scope in scopes for name in categories for row in audit.select(_KEY, attribute=name, scope=scope)]
    if withheld := sum(map(is_withheld, rows)):
        text = (
            f"Figures are withheld in {plural(withheld, 'line')} to protect small groups, so these tables do not meet "
            "the city's rules, which ask for every category's applicants, rate and ratio. Where the highest category "
            "is withheld, so is every ratio to it: excluding categories under 2% can bring those back."
        )
        notices.append(Notice(text, "warning"))
    return notices


def _how_to_read(audit: Audit, segment_columns: Sequence[str]) -> str:
    sentences = [
        "Each ratio is to the highest category, however small, with its 95% interval. The categories are the file's "
        "own: the rules expect those of the EEO-1 report."
    ]
    if segment_columns:
        by = join_words(f"“{audit.words.column(column)}”" for column in segment_columns)
        sentences.append(f"Pooling jobs can hide a gap in one, so each value of {by} has tables of its own.")
    if audit.plan.weight:
        sentences.append("The rules count people, so sampling weights are not applied.")
    return " ".join(sentences)


def _build(audit: Audit, names: Sequence[str]) -> list[Block]:
    law = audit.plan.local_law_144
    if law is None or _KEY not in audit.computed:
        return []
    categories, plain = _categories(audit, law, names), audit.words.column
    segments = [segment for each in segments_by_column(audit, dated=False).values() for segment in each]
    parts: dict[str, ScopeNames | None] = {"": None} | {
        f"{plain(part.column)}: {part.label}": part.scope for part in segments
    }
    blocks: list[Block] = [
        Paragraph(_how_to_read(audit, list(dict.fromkeys(segment.column for segment in segments)))),
        *_shortcomings(audit, categories, list(parts.values())),
        *_statements(law),
    ]
    for title, scope in parts.items():
        blocks += [Heading(title or "Overall")] if segments else []
        for form in dict.fromkeys(row.form for row in audit.select(_KEY, scope=scope)):
            tables = ((audit.select(_KEY, form, name, scope), category) for name, category in categories.items())
            blocks += [_grid(audit, rows, category, title and f" ({title})") for rows, category in tables if rows]
    return blocks


LOCAL_LAW_144 = Section(
    key=_KEY,
    title="Local Law 144 tables",
    page="adverse_impact",
    metrics=(_KEY,),
    build=_build,
    suits=lambda plan: words(plan).four_fifths or plan.local_law_144 is not None,
)
SECTIONS = (LOCAL_LAW_144,)
