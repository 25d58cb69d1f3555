"""Attributes side by side on the headline measures."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from fairdash.audit import Audit
from fairdash.charts.spec import Axis, Dots
from fairdash.formatting import Unit, format_digits, join_words, plural
from fairdash.metrics import registry
from fairdash.metrics.base import Result
from fairdash.metrics.privacy import is_withheld
from fairdash.plan.wording import words
from fairdash.views.blocks import Aside, Block, Bullets, Cell, Column, Estimate, Grid, Paragraph
from fairdash.views.group_figures import groups_compared, is_small, number, people, series_of, unknown_words
from fairdash.views.section import TOGETHER, Section, needs_recorded_groups, unit_of, why_absent

_ATTRIBUTES_PER_TABLE = 5


@dataclass(frozen=True)
class HeadlineRow:
    title: str
    metric: str
    form: str | None
    unit: Unit
    meaning: str


HEADLINES = tuple(
    HeadlineRow(headline.title, metric.key, headline.form, metric.unit_of(headline.form), headline.meaning)
    for metric in registry.METRICS
    for headline in metric.headlines
)


def _figure(audit: Audit, headline: HeadlineRow, attribute: str | None) -> Result | None:
    """The attribute's own figure or, for a measure taken group by group, that of its widest group."""
    rows = audit.select(headline.metric, headline.form, attribute)
    if not rows or rows[0].group is None or attribute is None:
        return rows[0] if rows else None
    grouping = audit.grouping(attribute)
    rows = [row for row in rows if row.group != grouping.reference] or rows
    defined = [row for row in rows if row.value is not None]
    large = [row for row in defined if not is_small(row)]
    answers = [row for row in large if row.group not in grouping.non_answers]
    return max(answers or large or defined or rows, key=lambda row: _distance_from_parity(headline, row))


def _distance_from_parity(headline: HeadlineRow, row: Result) -> float:
    if row.value is None:
        return 0.0
    if headline.unit == "ratio":
        return max(row.value, 1 / row.value) if row.value else math.inf
    return abs(row.value)


def _passed_over(audit: Audit, headline: HeadlineRow, result: Result) -> list[str]:
    """The groups that were not in the running for a widest gap."""
    others = [
        row for row in audit.select(headline.metric, headline.form, result.attribute) if row.group != result.group
    ]
    defined = [row for row in others if row.value is not None]
    small = number(result, "left_out") or (0 if is_small(result) else sum(map(is_small, defined)))
    unanswered = audit.grouping(result.attribute).non_answers if result.attribute else ()
    return [
        *([plural(small, "small group")] if small else []),
        *(str(row.group) for row in defined if row.group in unanswered and not is_small(row)),
        *(["withheld groups"] if any(map(is_withheld, others)) else []),
    ]


def _cell(audit: Audit, headline: HeadlineRow, attribute: str | None) -> Cell:
    if attribute and needs_recorded_groups(audit, attribute, [headline.metric]):
        return "needs recorded groups"
    result = _figure(audit, headline, attribute)
    if result is None:
        return "–"
    if result.value is None:
        return Estimate(None, note=result.note or "")
    unit = unit_of(audit, headline.metric, headline.form)
    chance, passed_over = number(result, "chance"), _passed_over(audit, headline, result)
    notes = [
        groups_compared(audit, result),
        "the interval allows for trying every cutoff" if "cutoff" in result.extra else "",
        f"leaves out {join_words(passed_over)}" if passed_over else "",
        "" if chance is None else f"chance level {format_digits(chance, unit)}",
        f"a {result.extra['range']} range" if result.extra.get("range") else "",
        "poorly determined" if result.extra.get("poorly_determined") else "",
        "a lower bound" if result.extra.get("proxy_found") is False else "",
        "range to follow" if result.low is None and headline.metric in audit.unfinished else "",
    ]
    return Estimate(result.value, result.low, result.high, "; ".join(filter(None, notes)), unit)


def _table(audit: Audit, columns: Sequence[str | None], title: str) -> Grid:
    rows: list[list[Cell]] = [
        [headline.title, *(_cell(audit, headline, attribute) for attribute in columns)]
        for headline in HEADLINES
        if headline.metric in audit.computed
    ]
    unknown = [audit.grouping(name).unknown if name else 0 for name in columns]
    if any(unknown):
        counts = [people(count) if name else "–" for name, count in zip(columns, unknown, strict=True)]
        rows.append(["Left out, as their group is unknown", *counts])
    caption = [
        "Brackets hold the 95% interval, unless the cell names another range.",
        "The chance level is the gap that luck alone exceeds one time in twenty.",
        "A dash marks a measure that does not apply." if any("–" in row for row in rows) else "",
        _design_caution(audit),
    ]
    plain = words(audit.plan).column
    headings = [Column(plain(name) if name else TOGETHER, "number") for name in columns]
    return Grid(title, [Column("Measure"), *headings], rows, " ".join(filter(None, caption)))


def _design_caution(audit: Audit) -> str:
    titles: dict[str, list[str]] = {}
    for headline in HEADLINES:
        if headline.metric in audit.computed and (
            caution := registry.metric(headline.metric).design_caution(audit.plan)
        ):
            titles.setdefault(caution, []).append(f"“{headline.title}”")
    return " ".join(f"{join_words(names)}: {caution}" for caution, names in titles.items())


def _is_defined(audit: Audit, headline: HeadlineRow, attributes: Sequence[str]) -> bool:
    results = (_figure(audit, headline, attribute) for attribute in attributes)
    return any(result and result.value is not None for result in results)


def chart(audit: Audit, attributes: Sequence[str]) -> list[Block]:
    """The table's gaps and shares as a picture, where there are several attributes to set side by side."""
    single = [name for name in attributes if not audit.grouping(name).parts]
    computed = [headline for headline in HEADLINES if _is_defined(audit, headline, single)]
    drawn = [headline for headline in computed if headline.unit in ("share", "points")]
    if not drawn or len(single) < 2:
        return []
    plain, series = words(audit.plan).column, []
    for attribute in single:
        figures = [_figure(audit, headline, attribute) for headline in drawn]
        series.append(replace(series_of(plain(attribute), figures), small=()))
    undrawn = [f"“{headline.title}”" for headline in computed if headline not in drawn]
    caption = [
        "Further from zero means a wider gap or a larger share, and lines are the table's ranges. Each row measures "
        "its own thing.",
        f"On another scale, and in the table only: {join_words(undrawn)}." if undrawn else "",
        *(unknown_words(audit.grouping(attribute), plain(attribute)) for attribute in single),
    ]
    return [
        Dots(
            title="Protected attributes side by side",
            caption=" ".join(filter(None, caption)),
            categories=[headline.title for headline in drawn],
            series=series,
            x=Axis("Gap in percentage points, or share", "share"),
        )
    ]


def figures(audit: Audit, attributes: Sequence[str]) -> list[Block]:
    if not any(headline.metric in audit.computed for headline in HEADLINES):
        return _absent_rows(audit, "No table, since this audit has none of its {}")
    columns: list[str | None] = list(attributes)
    if len(audit.plan.protected) > 1 and any(_figure(audit, headline, None) for headline in HEADLINES):
        columns.append(None)
    tables = [
        _table(audit, columns[start : start + _ATTRIBUTES_PER_TABLE], "Side by side" + (", continued" if start else ""))
        for start in range(0, len(columns), _ATTRIBUTES_PER_TABLE)
    ]
    return [*tables, *_absent_rows(audit, "Not in the table: {}")]


def _absent_rows(audit: Audit, heading: str) -> list[Block]:
    """The measures that are missing from the table, and what to add."""
    titles: dict[str, list[str]] = {}
    for headline in HEADLINES:
        if reason := why_absent(audit, headline.metric):
            titles.setdefault(reason, []).append(headline.title)
    sentences = [f"{join_words(names)}: {reason}" for reason, names in titles.items()]
    missing = plural(sum(map(len, titles.values())), "measure")
    return [Aside(heading.format(missing), [Paragraph(text, quiet=True) for text in sentences])] if sentences else []


def _build(audit: Audit, attributes: Sequence[str]) -> list[Block]:
    meanings = [f"{headline.title}. {headline.meaning}" for headline in HEADLINES if headline.metric in audit.computed]
    explained = [Aside("What each row means", [Bullets(meanings, headed=True)])] if meanings else []
    # A report lists what was not computed once, with its methods.
    tables = [block for block in figures(audit, attributes) if isinstance(block, Grid)]
    return [*tables, *explained]


COMPARE = Section(key="compare", title="Attributes side by side", page="compare", metrics=(), build=_build)
