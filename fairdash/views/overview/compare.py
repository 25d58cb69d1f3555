"""Attributes side by side on the headline measures."""

from __future__ import annotations

from collections.abc import Sequence

from fairdash.audit import Audit
from fairdash.charts.spec import Chart, Gauge, Matrix
from fairdash.formatting import (
    UNDEFINED,
    WITHHELD,
    format_estimate,
    format_value,
    join_sentences,
    join_words,
    people,
    plural,
)
from fairdash.metrics import registry
from fairdash.metrics.withholding import is_withheld
from fairdash.views.blocks import Aside, Block, Bullets, Cell, Column, Estimate, Grid, Paragraph, walk
from fairdash.views.contents import SECTIONS
from fairdash.views.figure_table import figure_table
from fairdash.views.group_figures import unknown_words
from fairdash.views.individuals.hfm import excess_reading, is_beyond_chance
from fairdash.views.overview.comparisons import picture
from fairdash.views.overview.headlines import EXCESS, HEADLINES, HeadlineRow, figure_of, qualifications
from fairdash.views.section import TOGETHER, Section, each_reason_once, needs_recorded_groups, unit_of, why_absent
from fairdash.views.tables import continued_tables, estimate

_ATTRIBUTES_PER_TABLE = 5
_NEEDS_RECORDED = "needs recorded groups"
_NONE = "–"


def columns_of(audit: Audit, attributes: Sequence[str]) -> list[str | None]:
    """The attributes, then None for all of them together where any measure has such a figure."""
    has_joint = len(audit.plan.protected) > 1 and any(figure_of(audit, headline, None) for headline in HEADLINES)
    return [*attributes, *([None] if has_joint else [])]


def _column_title(audit: Audit, attribute: str | None) -> str:
    return audit.words.column(attribute) if attribute else TOGETHER


def _computed_rows(audit: Audit) -> list[HeadlineRow]:
    return [headline for headline in HEADLINES if headline.metric in audit.computed]


def rows_of(audit: Audit) -> list[HeadlineRow]:
    """Those still being computed keep their place, so that nothing moves when they arrive."""
    return [headline for headline in HEADLINES if headline.metric in (*audit.computed, *audit.unfinished)]


def _gauge(audit: Audit, headline: HeadlineRow, attribute: str | None) -> Gauge:
    if attribute and needs_recorded_groups(audit, attribute, [headline.metric]):
        return Gauge(_NEEDS_RECORDED)
    row = figure_of(audit, headline, attribute)
    if row is None:
        return Gauge(_NONE if headline.metric in audit.computed else "not yet computed")
    if row.value is None:
        return Gauge(WITHHELD if is_withheld(row) else UNDEFINED, row.note or "")
    unit = unit_of(audit, headline.metric, headline.form)
    text = format_value(row.value, unit)
    if headline.metric == EXCESS and not is_beyond_chance(row):
        text = "as by chance" if row.value <= (row.number("chance") or 0) else "inconclusive"
    elif row.extra.get("poorly_determined"):
        text += ", unsure"
    description = "; ".join(
        [format_estimate(row.value, row.low, row.high, unit), *qualifications(audit, headline, row)]
    )
    return Gauge(text, description, row.value, row.low, row.high, row.number("chance"), unit)


def matrix(audit: Audit, columns: Sequence[str | None]) -> Matrix:
    rows = rows_of(audit)
    ranges = {
        f"a {row.extra['range']} range for “{headline.title}”"
        for headline in rows
        for row in audit.select(headline.metric, headline.form)
        if row.extra.get("range")
    }
    caption = [
        f"Lines are {join_words(['95% intervals', *sorted(ranges)], 'or')}. Bars in points or per cent share a scale. "
        "A bar within the shading could be luck, which clears nothing.",
        _design_caution(audit),
        *(unknown_words(audit, audit.grouping(name)) for name in columns if name),
    ]
    return Matrix(
        title="Protected attributes side by side",
        caption=join_sentences(*caption),
        rows=[headline.title for headline in rows],
        columns=[_column_title(audit, name) for name in columns],
        cells=[[_gauge(audit, headline, name) for name in columns] for headline in rows],
    )


def opened(audit: Audit, headline: HeadlineRow, attribute: str | None) -> list[Block]:
    """One cell: its figure in a sentence, and the groups behind it drawn."""
    gauge, metric = _gauge(audit, headline, attribute), registry.metric(headline.metric)
    whom = f"by {audit.words.column(attribute)}" if attribute else "for all attributes together"
    sentence = f"{headline.title}, {whom}: {(gauge.description or gauge.text).rstrip('.')}."
    if headline.metric == EXCESS and attribute:
        sentence = excess_reading(audit, attribute) or sentence
    words_first: list[Block] = [Paragraph(sentence), Paragraph(headline.meaning, quiet=True)]
    if gauge.value is None:
        return words_first
    for section in SECTIONS:
        if headline.metric in section.metrics:
            own = section.build(audit, [attribute] if attribute else audit.plan.protected)
            further = section.further_charts(audit, attribute, None) if attribute else ()
            if charts := [block for block in walk([*own, *further]) if isinstance(block, Chart)]:
                return [*words_first, charts[0]]
    return [*words_first, figure_table(metric, audit.select(metric.key, attribute=attribute), TOGETHER)]


def _cell(audit: Audit, headline: HeadlineRow, attribute: str | None) -> Cell:
    if attribute and needs_recorded_groups(audit, attribute, [headline.metric]):
        return _NEEDS_RECORDED
    result = figure_of(audit, headline, attribute)
    if result is None:
        return _NONE
    if result.value is None:
        return Estimate(None, note=result.note or "")
    notes = "; ".join(qualifications(audit, headline, result))
    return estimate(result, notes, unit_of(audit, headline.metric, headline.form))


def _table(audit: Audit, columns: Sequence[str | None], title: str) -> Grid:
    rows: list[list[Cell]] = [
        [headline.title, *(_cell(audit, headline, attribute) for attribute in columns)]
        for headline in _computed_rows(audit)
    ]
    unknown = [audit.grouping(name).unknown if name else 0 for name in columns]
    if any(unknown):
        counts = [people(count) if name else _NONE for name, count in zip(columns, unknown, strict=True)]
        rows.append(["Left out, as their group is unknown", *counts])
    caption = [
        "Brackets hold the 95% interval, unless the cell names another range.",
        "The chance level is the gap that luck alone exceeds one time in twenty.",
        "A dash marks a measure that does not apply." if any(_NONE in row for row in rows) else "",
        _design_caution(audit),
    ]
    headings = [Column(_column_title(audit, name), "number") for name in columns]
    return Grid(title, [Column("Measure"), *headings], rows, join_sentences(*caption))


def _design_caution(audit: Audit) -> str:
    cautions = [
        (f"“{row.title}”", registry.metric(row.metric).design_caution(audit.plan)) for row in _computed_rows(audit)
    ]
    return " ".join(each_reason_once(cautions))


def _tables(audit: Audit, columns: Sequence[str | None]) -> list[Grid]:
    parts = continued_tables("Side by side", columns, _ATTRIBUTES_PER_TABLE)
    return [_table(audit, shown, title) for title, shown in parts]


def figures(audit: Audit, attributes: Sequence[str]) -> list[Block]:
    if not _computed_rows(audit):
        return absent_rows(audit, "No table, since this audit has none of its {}")
    return [*_tables(audit, columns_of(audit, attributes)), *absent_rows(audit, "Not in the table: {}")]


def absent_rows(audit: Audit, heading: str) -> list[Block]:
    """The measures that are missing from the table, and what to add."""
    shown = rows_of(audit)
    reasons = [(headline.title, why_absent(audit, headline.metric)) for headline in HEADLINES if headline not in shown]
    paragraphs = [Paragraph(sentence, quiet=True) for sentence in each_reason_once(reasons)]
    return [Aside(heading.format(plural(len(reasons), "measure")), paragraphs)] if reasons else []


def _build(audit: Audit, attributes: Sequence[str]) -> list[Block]:
    """Without what was not computed, which a report lists once, with its methods."""
    if not (rows := _computed_rows(audit)):
        return []
    columns = columns_of(audit, attributes)
    drawn = [matrix(audit, columns)] if columns else []
    meanings = Bullets([row.meaning for row in rows], labels=[f"{row.title}." for row in rows])
    return [*drawn, *_tables(audit, columns), Aside("What each row means", [meanings])]


def _pictures(audit: Audit, name: str, setting: float | None) -> list[Block]:
    return [chart for finding in audit.findings if finding.attribute == name for chart in picture(audit, [finding])]


COMPARE = Section(
    key="compare", title="Attributes side by side", page="compare", metrics=(), build=_build, further_charts=_pictures
)
