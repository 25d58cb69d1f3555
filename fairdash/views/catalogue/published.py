"""The catalogue's figures and pictures, for the All measures page and the report."""

from __future__ import annotations

import math
from collections.abc import Sequence

import pandas as pd

from fairdash.audit import Audit
from fairdash.charts.spec import NEUTRAL, Axis, Curve, Lines
from fairdash.formatting import format_value, mid_sentence, people, plural
from fairdash.metrics import registry
from fairdash.metrics.base import Metric, Result
from fairdash.metrics.catalogue import published as catalogue
from fairdash.views.blocks import Aside, Block, Cell, Column, Grid, Paragraph
from fairdash.views.charting import group_chart
from fairdash.views.group_figures import count_groups, noting_unknown, rows_by_group
from fairdash.views.section import TOGETHER, Section
from fairdash.views.tables import cell, continued_tables, estimate, grid_of_groups, small_note

_ATTRIBUTES_PER_TABLE = 4
_PICTURED = ("auc", "calibration_gap")


def _curves(audit: Audit, detail: str, name: str) -> tuple[list[tuple[str, int, pd.DataFrame]], str]:
    """Each drawn group's label, style and points, and a sentence on the groups that have no curve."""
    table, grouping = audit.detail(detail, name), audit.grouping(name)
    if table is None:
        return [], ""
    drawn = [
        (str(group), grouping.groups.index(str(group)), points)
        for group, points in table.dropna().groupby("group", sort=False)
    ]
    hidden = count_groups(grouping) - len(drawn)
    return drawn, f" Not drawn: {plural(hidden, 'smaller group')}." if hidden else ""


def _per_group(audit: Audit, key: str, name: str, heading: str) -> Grid:
    metric, results = registry.metric(key), audit.select(key, attribute=name)
    columns: dict[Column, list[Cell]] = {
        Column("Group"): [result.group for result in results],
        Column(heading, metric.unit): [cell(result, small_note(result)) for result in results],
        Column("People", "people"): [result.n for result in results],
    }
    if any(result.p is not None for result in results):
        columns[Column("Adjusted p", "p")] = [result.number("p_holm") for result in results]
    return grid_of_groups(
        name, f"{heading} by {name}", columns, f"{metric.explanation} In brackets is the 95% interval."
    )


def _pictured(audit: Audit, key: str, names: Sequence[str]) -> list[str]:
    """Intersections get pictures only when asked for alone, which keeps a report short."""
    return [
        name
        for name in names
        if audit.select(key, attribute=name) and (len(names) == 1 or not audit.grouping(name).parts)
    ]


def _roc(audit: Audit, names: Sequence[str]) -> list[Block]:
    blocks: list[Block] = []
    for name in _pictured(audit, "auc", names):
        drawn, hidden = _curves(audit, "roc_curve", name)
        own: list[Block] = []
        if drawn:
            curves = [
                Curve(group, at["false"].tolist(), at["true"].tolist(), style=style) for group, style, at in drawn
            ]
            own.append(
                Lines(
                    title=f"Separation: right and wrong positives at every cutoff (ROC curves), by {name}",
                    caption="Nearer the top left corner, the score ranks a group better. Even where curves coincide, "
                    f"one cutoff can put groups at different points on them, with different error rates.{hidden}",
                    sample=people(sum(int(at["n"].iloc[0]) for _, _, at in drawn)),
                    curves=[*curves, Curve("Coin toss", [0, 1], [0, 1], dashed=True, style=NEUTRAL)],
                    x=Axis("False positive rate", "share", 0, 1),
                    y=Axis("True positive rate", "share", 0, 1),
                    attribute=name,
                )
            )
        own.append(Aside(f"Area under each curve: {name}", [_per_group(audit, "auc", name, "Area under the curve")]))
        blocks += noting_unknown(audit, audit.grouping(name), own)
    return blocks


def _calibration(audit: Audit, names: Sequence[str]) -> list[Block]:
    blocks: list[Block] = []
    least = min(10, audit.plan.min_group_size)
    for name in _pictured(audit, "calibration_gap", names):
        drawn, hidden = _curves(audit, "calibration_curve", name)
        enough = [(group, style, at[at["n"] >= least]) for group, style, at in drawn]
        curves = [
            Curve(
                group, list(at["score"]), list(at["rate"]), list(at["low"]), list(at["high"]), points=True, style=style
            )
            for group, style, at in enough
            if len(at)
        ]
        own: list[Block] = []
        if curves:
            own.append(
                Lines(
                    title=f"Sufficiency: what happened at each score (calibration), by {name}",
                    caption="Where the lines lie together, a score means the same in every group. Shading is the 95% "
                    f"interval. A point needs at least {people(max(least, 1))}.{hidden}",
                    sample=people(sum(int(at["n"].sum()) for _, _, at in enough)),
                    curves=curves,
                    x=Axis("Score"),
                    y=Axis("Outcome was positive", "share", 0, 1),
                    attribute=name,
                )
            )
        heading = f"Gap from {audit.grouping(name).reference}"
        own.append(Aside(f"Gaps at the same score: {name}", [_per_group(audit, "calibration_gap", name, heading)]))
        blocks += noting_unknown(audit, audit.grouping(name), own)
    return blocks


def _summary_cell(metric: Metric, result: Result | None) -> Cell:
    if result is None:
        return ""
    chance = result.extra.get("chance")
    note = f"chance {format_value(chance, metric.unit)}" if isinstance(chance, float) else ""
    return estimate(result, note, metric.unit)


def _summary(audit: Audit, names: Sequence[str]) -> list[Block]:
    metrics = [each for each in catalogue.METRICS if each.key in audit.computed and each.key not in _PICTURED]
    attributes: list[str | None] = list(names)
    if any(audit.select(each.key, attribute=None) for each in metrics):
        attributes.append(None)
    blocks: list[Block] = []
    tables = math.ceil(len(attributes) / _ATTRIBUTES_PER_TABLE)
    for title, shown in continued_tables("Further measures", attributes, math.ceil(len(attributes) / tables)):
        rows: list[list[Cell]] = []
        for metric in metrics:
            for form in metric.forms or [None]:
                found = [audit.find(metric.key, form, name) for name in shown]
                if any(result and result.value is not None for result in found):
                    label = f"{metric.title}: {mid_sentence(metric.forms[form])}" if form else metric.title
                    rows.append([label, *(_summary_cell(metric, result) for result in found)])
        if rows:
            columns = [Column("Measure"), *(Column(name or TOGETHER, "number") for name in shown)]
            caption = (
                "In brackets is the 95% interval. “Chance” is as far as luck alone takes the figure, 19 times in 20. "
                "A figure with neither is exact for these rows."
            )
            blocks.append(Grid(title, columns, rows, caption))
    if not blocks:
        return []
    # As a table, it stays out of a report, whose methods say the same.
    explained = [[metric.title, metric.explanation] for metric in metrics]
    meanings = Grid("The further measures", [Column("Measure"), Column("What it means")], explained)
    opening = Paragraph("Further published measures, many of which put the same evidence on another scale.")
    return [opening, *blocks, Aside("What each measure means", [meanings])]


def independence(audit: Audit, name: str, setting: float | None = None) -> list[Block]:
    rates = rows_by_group(audit, "positive_rate", name)
    title = f"Independence: who gets the positive decision, by {name}"
    return [group_chart(audit, audit.grouping(name), rates, title, Axis("Positive rate", "share", 0))] if rates else []


ROC = Section(key="roc", title="How well the score ranks", page="all_measures", metrics=("auc",), build=_roc)
CALIBRATION = Section(
    key="calibration", title="What a score means", page="all_measures", metrics=("calibration_gap",), build=_calibration
)
FURTHER = Section(
    key="catalogue",
    title="Further measures",
    page="all_measures",
    metrics=tuple(metric.key for metric in catalogue.METRICS if metric.key not in _PICTURED),
    build=_summary,
    further_charts=independence,
)
SECTIONS = (ROC, CALIBRATION, FURTHER)
