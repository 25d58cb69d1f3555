"""The widest gaps that any cutoff, or any rule on the score, could give."""

from __future__ import annotations

from functools import partial

import numpy as np

from fairdash.audit import Audit
from fairdash.formatting import format_digits, format_value
from fairdash.metrics import registry
from fairdash.metrics.base import Result
from fairdash.metrics.scores.forms import FORMS, Form
from fairdash.views.blocks import Aside, Block, Cell, Column, Grid, Paragraph
from fairdash.views.group_figures import (
    beyond_chance,
    estimate_words,
    is_small,
    listed_groups,
    noting_unknown,
    rows_by_group,
    with_small_noted,
)
from fairdash.views.scores.sweep import audited_cutoff, rule_words, saved_rates, sweep_charts
from fairdash.views.scores.total_variation import DISTANCE_LABELS, distance_bars, shaded_difference
from fairdash.views.section import Section, by_attribute
from fairdash.views.tables import cell, extra_cell, or_blank

DISTANCES = (*DISTANCE_LABELS, "mutual_information")


def ranked_gaps(audit: Audit, name: str) -> list[Result]:
    """Each group's KS, from the surest to be wide, which a larger one in a much smaller group may not be."""
    rows = [row for row in audit.select("ks", "score", name) if row.value is not None]
    return sorted(rows, key=lambda row: (is_small(row), -(row.low or 0), -(row.value or 0)))


def summary_blocks(audit: Audit, name: str, group: str | None = None) -> list[Block]:
    """Of one group against the reference: by default, the one with the clearest gap."""
    ranked, reference = ranked_gaps(audit, name), audit.grouping(name).reference
    row = next((row for row in ranked if group in (None, row.group)), None)
    if row is None or row.value is None:
        reasons = [row.note for row in audit.select("ks", "score", name)]
        return [Paragraph(f"There is no gap to report. {reasons[0]}")] if reasons else []
    if not any(other.value for other in ranked):
        return [Paragraph(f"“{row.group}” and “{reference}” have the same rate at every cutoff.")]
    text = (
        f"The gap between “{row.group}” and “{reference}” is widest at {rule_words(audit, row.number('cutoff'))}: "
        f"{estimate_words(row)}. {beyond_chance(row)}"
    )
    table, cutoff = saved_rates(audit, name), audited_cutoff(audit)
    if table and row.group in table.groups and cutoff in table.cutoffs:
        own, other = (table.rates[table.groups.index(side), table.cutoffs == cutoff] for side in (row.group, reference))
        gap = abs(own[0] - other[0])
        size = "as wide" if np.isclose(gap, row.value) else format_value(gap, "points")
        text += f" At the audited cutoff it is {size}."
    widest = max((other for other in ranked if not is_small(other)), key=lambda other: other.value or 0, default=row)
    if group is None and (widest.value or 0) > row.value:
        text += f" “{widest.group}” reaches {format_value(widest.value, 'points')}, with less certainty."
    return [Paragraph(text)]


def _distance_cell(row: Result | None) -> Cell:
    if row is None or row.value is None:
        return cell(row)
    chance = format_digits(row.number("chance") or 0, "number" if row.metric == "mutual_information" else "points")
    return cell(row, f"chance level {chance}")


def _distance_grid(audit: Audit, name: str, form: Form) -> list[Block]:
    rows = {key: found for key in DISTANCES if (found := rows_by_group(audit, key, name, form))}
    table = [
        [
            with_small_noted(group, first),
            *(_distance_cell(found.get(group)) for found in rows.values()),
            or_blank(first.p),
            extra_cell(first, "p_holm"),
        ]
        for group, first in next(iter(rows.values()), {}).items()
        if first.value is not None
    ]
    figures = [
        Column(DISTANCE_LABELS[key], "points") if key in DISTANCE_LABELS else Column("Information (nats)", "number")
        for key in rows
    ]
    caption = (
        "KS is the widest gap at any cutoff, and TV the widest over any bands of the score. The bound follows from how "
        "much the score reveals of the group. Luck stays within the chance level 19 times in 20. The p-value is the "
        "first figure's, and is then adjusted for the number of groups."
    )
    if audit.plan.weight or audit.plan.cluster:
        caption += " Only KS allows for weights and clusters."
    title = f"{FORMS[form]}: the widest gaps from {audit.grouping(name).reference}, by {audit.words.column(name)}"
    columns = [Column("Group"), *figures, Column("p-value", "p"), Column("Adjusted p", "p")]
    return [Grid(title, columns, table, caption if form == "score" else "", attribute=name)] if table else []


def distance_blocks(audit: Audit, name: str) -> list[Block]:
    """A table for the score, and one for each of its adjusted forms."""
    grids = [grid for form in FORMS for grid in _distance_grid(audit, name, form)]
    return noting_unknown(audit, audit.grouping(name), grids)


def tail_blocks(audit: Audit, name: str) -> list[Block]:
    """Gaps among the very best and the very worst scores, which no one cutoff shows."""
    grouping, metric, plain = audit.grouping(name), registry.metric("tail_difference"), audit.words.column(name)
    by_form = {form: rows for form in metric.forms if (rows := rows_by_group(audit, metric.key, name, form))}
    if not by_form:
        return []
    groups = listed_groups(grouping, next(iter(by_form.values())))
    table = [[group, *(cell(rows.get(group)) for rows in by_form.values())] for group in groups]
    columns = [Column("Group"), *(Column(metric.forms[form], "points") for form in by_form)]
    title = f"The ends of the range: each group of {plain} against “{grouping.reference}”"
    grid = Grid(title, columns, table, f"{metric.explanation} Brackets hold the 95% interval.", attribute=name)
    return noting_unknown(audit, grouping, [grid])


def has_tail_finding(audit: Audit, name: str) -> bool:
    return any(found.metric == "tail_difference" and found.attribute == name for found in audit.findings)


def _report_blocks(audit: Audit, name: str) -> list[Block]:
    charts = []
    if not audit.grouping(name).parts:
        charts = sweep_charts(audit, name)[:1]
        if ranked := ranked_gaps(audit, name):
            charts += shaded_difference(audit, name, str(ranked[0].group))
    grids = distance_blocks(audit, name)
    folded = [Aside("The same figures for the adjusted scores", grids[1:])] if grids[1:] else []
    tails = tail_blocks(audit, name) if has_tail_finding(audit, name) else []
    return [*summary_blocks(audit, name), *charts, *grids[:1], *folded, *tails]


def _page_charts(audit: Audit, name: str, tried: float | None) -> list[Block]:
    charts = sweep_charts(audit, name, tried)
    for row in ranked_gaps(audit, name):
        charts += [*shaded_difference(audit, name, str(row.group)), *distance_bars(audit, name, str(row.group))]
    return charts


THRESHOLDS = Section(
    key="thresholds",
    title="The gap at every cutoff",
    page="thresholds",
    metrics=(*DISTANCES, "tail_difference"),
    build=partial(by_attribute, build=_report_blocks),
    further_charts=_page_charts,
)
SECTIONS = (THRESHOLDS,)
