"""Each group's rate and its gap from the reference at every cutoff, on the original and the residualised score."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from fairdash.audit import Audit
from fairdash.charts.spec import Axis, Curve, Lines, Mark
from fairdash.data.summary import Grouping, cutoff_words
from fairdash.formatting import format_digits, format_value
from fairdash.metrics import registry
from fairdash.metrics.base import Result
from fairdash.metrics.context import Context
from fairdash.metrics.scores.forms import Form
from fairdash.metrics.scores.residuals import FORMS
from fairdash.metrics.scores.sweep import SWEEP_DETAILS, sweep
from fairdash.plan.wording import words
from fairdash.views.blocks import Aside, Block, Cell, Column, Estimate, Grid, Paragraph
from fairdash.views.group_figures import (
    beyond_chance,
    by_attribute,
    cell,
    gap_words,
    is_small,
    name_of,
    noting_unknown,
    number,
    p_cell,
    people,
    peopled,
    rows_by_group,
    with_reference,
)
from fairdash.views.section import Section

DISTANCES = ("ks", "tv", "tv_bound", "mutual_information")
_MOST_RATE_CURVES = 6
_MOST_GAP_CURVES = 2
_MARK_POINTS_UP_TO = 20

Tables = dict[str, pd.DataFrame]
"""A summary table's rows, by group."""


def tables_by_group(audit: Audit, detail: str, name: str) -> Tables:
    """Leaves out any group whose figures were suppressed."""
    table = audit.detail(detail, name)
    if table is None:
        return {}
    published = table.dropna(subset=table.columns.difference(["widest_for"]))
    return {str(group): rows for group, rows in published.groupby("group", sort=False)}


def drawn_groups(audit: Audit, grouping: Grouping, tables: Tables, most: int) -> tuple[list[str], str]:
    """The groups worth a line, in the attribute's order, and a sentence on those that get none."""
    sizes = {group: int(rows["n"].iloc[0]) for group, rows in tables.items()}
    large = [group for group, size in sizes.items() if size >= audit.plan.min_group_size or group == grouping.reference]
    ranked = sorted(large if len(large) > 1 else sizes, key=lambda group: (group != grouping.reference, -sizes[group]))
    drawn = [group for group in sizes if group in ranked[:most]]
    in_all = sum(size > 0 for size in grouping.sizes)
    return drawn, f" Only {len(drawn)} of {in_all:,} groups are drawn, the largest." if len(drawn) < in_all else ""


def cutoffs_to_try(audit: Audit, name: str) -> list[float]:
    return next((rows["cutoff"].tolist() for rows in tables_by_group(audit, SWEEP_DETAILS["score"], name).values()), [])


def ranked_gaps(audit: Audit, name: str, form: str = "score") -> list[Result]:
    """KS of each group from the widest down, without the small groups unless there are no others."""
    rows = [row for row in audit.select("ks", form, name) if row.value is not None]
    return sorted([row for row in rows if not is_small(row)] or rows, key=lambda row: -(row.value or 0))


def _clearest_gap(audit: Audit, name: str) -> Result | None:
    """The gap that is surest to be wide, which a larger one in a much smaller group may not be."""
    return max(ranked_gaps(audit, name), key=lambda row: row.low or 0, default=None)


def audited_cutoff(audit: Audit) -> float | None:
    """None where a column of decisions is audited, since no cutoff need have made them."""
    plan = audit.plan
    return plan.score.cutoff if plan.score and not plan.decision else None


def starting_cutoff(audit: Audit, name: str) -> float | None:
    """The audited cutoff or, without one, the cutoff of the clearest gap."""
    options = cutoffs_to_try(audit, name)
    wanted = (audited_cutoff(audit), number(_clearest_gap(audit, name), "cutoff"), *options[len(options) // 2 :])
    return next((cutoff for cutoff in wanted if cutoff in options), None)


def _rule(audit: Audit, cutoff: float | None) -> str:
    assert audit.plan.score
    return f"a score {cutoff_words(audit.plan.score.model_copy(update={'cutoff': cutoff}))}"


def _verb(audit: Audit) -> str:
    return words(audit.plan).positive


def _rate(rows: pd.DataFrame) -> np.ndarray:
    """A result of format 1 holds counts alone."""
    return (rows["rate"] if "rate" in rows else rows["selected"] / rows["n"]).to_numpy(float)


def summary_blocks(audit: Audit, name: str) -> list[Block]:
    row, reference = _clearest_gap(audit, name), audit.grouping(name).reference
    if row is None or row.value is None:
        reasons = [row.note for row in audit.select("ks", "score", name)]
        return [Paragraph(f"There is no gap to report. {reasons[0]}")] if reasons else []
    if not any(other.value for other in audit.select("ks", "score", name)):
        return [Paragraph(f"“{row.group}” and “{reference}” have the same rate at every cutoff.")]
    text = (
        f"The gap between “{row.group}” and “{reference}” is widest at {_rule(audit, number(row, 'cutoff'))}: "
        f"{gap_words(row)}, allowing for having tried every cutoff. "
    )
    text += beyond_chance(row)
    sweep, cutoff = tables_by_group(audit, SWEEP_DETAILS["score"], name), audited_cutoff(audit)
    if row.group in sweep and reference in sweep and cutoff in cutoffs_to_try(audit, name):
        gap = np.abs(_rate(sweep[row.group]) - _rate(sweep[reference]))[sweep[reference]["cutoff"] == cutoff][0]
        text += (
            f" At the audited cutoff it is {'as wide' if np.isclose(gap, row.value) else format_value(gap, 'points')}."
        )
    if (widest := ranked_gaps(audit, name)[0]) is not row:
        text += f" “{widest.group}” reaches {format_value(widest.value, 'points')}, with less certainty."
    return [Paragraph(text)]


def _curve(grouping: Grouping, group: str, rows: pd.DataFrame, y: np.ndarray, form: str) -> Curve:
    return Curve(
        with_reference(grouping, group) + (", residualised" if form == "residual" else ""),
        rows["cutoff"].tolist(),
        y.tolist(),
        points=len(rows) <= _MARK_POINTS_UP_TO,
        dashed=form == "residual",
        style=grouping.groups.index(group),
    )


def _cutoff_axis(audit: Audit) -> Axis:
    assert audit.plan.score
    return Axis(f"Cutoff on {words(audit.plan).column(audit.plan.score.column)}")


def _cutoff_marks(audit: Audit, tried: float | None) -> list[Mark]:
    audited = audited_cutoff(audit)
    marks = [] if audited is None else [Mark("Audited cutoff", x=audited)]
    return marks if tried in (None, audited) else [*marks, Mark("Tried", x=tried)]


def _rates_chart(audit: Audit, grouping: Grouping, sweep: Tables, tried: float | None) -> Lines:
    drawn, left_out = drawn_groups(audit, grouping, sweep, _MOST_RATE_CURVES)
    return Lines(
        title=f"Share {_verb(audit)} at every cutoff, by {name_of(audit, grouping)}",
        caption=f"Each line is a group. The further apart they lie, the wider the gap at that cutoff.{left_out}",
        sample=people(sum(sweep[group]["n"].iloc[0] for group in drawn)),
        curves=[_curve(grouping, group, sweep[group], _rate(sweep[group]), "score") for group in drawn],
        x=_cutoff_axis(audit),
        y=Axis(f"Share {_verb(audit)}", "share", 0, 1),
        marks=_cutoff_marks(audit, tried),
    )


def _gap_chart(audit: Audit, grouping: Grouping, sweeps: dict[Form, Tables], tried: float | None) -> list[Block]:
    swept = [row for row in ranked_gaps(audit, grouping.name) if row.group in sweeps["score"]]
    drawn = sorted(swept, key=lambda row: -(row.low or 0))[:_MOST_GAP_CURVES]
    if not drawn or grouping.reference not in sweeps["score"]:
        return []
    curves = [
        _curve(grouping, group, sweep[group], _rate(sweep[group]) - _rate(sweep[grouping.reference]), form)
        for group in (str(row.group) for row in drawn)
        for form, sweep in sweeps.items()
        if group in sweep and grouping.reference in sweep
    ]
    peak = int(np.abs(np.array(curves[0].y)).argmax())
    caption = f"Above zero, the group is {_verb(audit)} more often than “{grouping.reference}”."
    if sweeps["residual"]:
        caption += (
            f" Dashed lines use the score with what {name_of(audit, grouping)} explains taken out "
            f"(residualised), with as many people {_verb(audit)} in all as at that cutoff."
        )
    if len(drawn) < len(audit.select("ks", "score", grouping.name)):
        caption += " Only the clearest gaps are drawn."
    chart = Lines(
        title=f"Gap from {grouping.reference} at every cutoff, by {name_of(audit, grouping)}",
        caption=caption,
        sample=people(sum(row.n or 0 for row in drawn) + sweeps["score"][grouping.reference]["n"].iloc[0]),
        curves=curves,
        x=_cutoff_axis(audit),
        y=Axis("Gap", "points"),
        marks=[*_cutoff_marks(audit, tried), Mark("Widest (KS)", curves[0].x[peak], curves[0].y[peak]), Mark("", y=0)],
    )
    return [chart]


def _at_cutoff(audit: Audit, grouping: Grouping, sweeps: dict[Form, Tables], cutoff: float) -> Grid:
    at = {
        form: {group: rows[rows["cutoff"] == cutoff] for group, rows in sweep.items()}
        for form, sweep in sweeps.items()
        if sweep
    }
    table = [
        [
            with_reference(grouping, group),
            _rate_cell(own, audit.plan.min_group_size),
            *(_gap_cell(groups, group, grouping.reference) for groups in at.values()),
        ]
        for group, own in at["score"].items()
    ]
    caption = f"{_share_of_all(audit, grouping, next(iter(at['score'].values())))} Brackets hold the 95% interval."
    if len(table) < sum(size > 0 for size in grouping.sizes):
        caption += f" {len(table)} groups are listed, the largest."
    labels = (f"Gap from “{grouping.reference}”", "Gap once residualised")[: len(at)]
    columns = [Column("Group"), Column(f"Share {_verb(audit)}", "share"), *(Column(text, "points") for text in labels)]
    return Grid(f"By {name_of(audit, grouping)}, at {_rule(audit, cutoff)}", columns, table, caption)


def _rate_cell(row: pd.DataFrame, min_group_size: int) -> Cell:
    own = row.iloc[0]
    counted = f"{own['selected']:,.0f} of {own['n']:,.0f}" + (", small group" if own["n"] < min_group_size else "")
    return Estimate(_rate(row)[0], own.get("low"), own.get("high"), counted)


def _gap_cell(groups: Tables, group: str, reference: str) -> Cell:
    if group == reference or group not in groups or reference not in groups:
        return ""
    own = groups[group].iloc[0]
    return Estimate(_rate(groups[group])[0] - _rate(groups[reference])[0], own.get("gap_low"), own.get("gap_high"))


def _share_of_all(audit: Audit, grouping: Grouping, row: pd.DataFrame) -> str:
    shares = row.iloc[0]
    if "everyone" in shares:
        who, share = "everyone with a score", shares["everyone"]
    else:
        who, share = f"those whose {name_of(audit, grouping)} is known", shares["overall"]
    return f"Of {who}, {format_value(share, 'share')} are {_verb(audit)} at this cutoff."


def with_cutoff(audit: Audit, context: Context, name: str, cutoff: float) -> Audit:
    """The audit with one more cutoff in an attribute's sweeps, worked out from the rows."""
    if cutoff in cutoffs_to_try(audit, name):
        return audit
    details = {detail.key: detail for detail in audit.details}
    for form, detail in SWEEP_DETAILS.items():
        if (table := audit.detail(detail, name)) is not None:
            added = sweep(context, context.data.attribute(name), form, np.array([cutoff]), {})
            whole = pd.concat([table, pd.DataFrame(added.columns)]).sort_values("cutoff", kind="stable")
            details[added.key] = replace(added, columns={column: whole[column] for column in whole})
    return replace(audit, details=tuple(details.values()))


def distance_cell(row: Result | None) -> Cell:
    """A distance with the level that chance alone reaches."""
    if row is None or row.value is None:
        return cell(row)
    chance = format_digits(number(row, "chance") or 0, "number" if row.metric == "mutual_information" else "points")
    return cell(row, f"chance level {chance}")


def _distance_grid(audit: Audit, grouping: Grouping, form: str) -> list[Grid]:
    rows = {key: rows_by_group(audit, key, grouping.name, form) for key in DISTANCES}
    keys = [key for key in DISTANCES if rows[key]]
    table = [
        [
            group + (" (small group)" if is_small(first) else ""),
            *(distance_cell(rows[key].get(group)) for key in keys),
            p_cell(first.p),
            p_cell(number(first, "p_holm")),
        ]
        for group, first in (rows[keys[0]] if keys else {}).items()
        if first.value is not None
    ]
    labels = {"ks": "Any cutoff (KS)", "tv": "Any bands (TV)", "tv_bound": "Upper bound"}
    columns = [
        Column(labels[key], "points") if key in labels else Column("Information (nats)", "number") for key in keys
    ]
    caption = (
        "KS is the widest gap that any cutoff gives, TV the widest that any choice of score bands gives, and the bound "
        "follows from how much the score reveals of the group (mutual information). The chance level is what luck "
        "alone stays within 19 times in 20. The p-value is the first figure's; the adjusted one allows for comparing "
        "several groups."
    )
    if audit.plan.weight or audit.plan.cluster:
        caption += " Only KS allows for weights and clusters."
    title = f"{FORMS[form]}: the widest gaps from {grouping.reference}, by {name_of(audit, grouping)}"
    tests = [Column("p-value", "p"), Column("Adjusted p", "p")]
    return (
        [Grid(title, [Column("Group"), *columns, *tests], table, caption if form == "score" else "")] if table else []
    )


def sweep_blocks(audit: Audit, name: str, tried: float | None) -> list[Block]:
    """The charts, with a table at the cutoff tried where there is one."""
    grouping = audit.grouping(name)
    sweeps = {form: tables_by_group(audit, detail, name) for form, detail in SWEEP_DETAILS.items()}
    if not sweeps["score"]:
        return []
    table = [] if tried is None else [_at_cutoff(audit, grouping, sweeps, tried)]
    blocks = [
        _rates_chart(audit, grouping, sweeps["score"], tried),
        *table,
        *_gap_chart(audit, grouping, sweeps, tried),
    ]
    return noting_unknown(blocks, grouping, name_of(audit, grouping))


def rates_chart(audit: Audit, name: str) -> list[Block]:
    return sweep_blocks(audit, name, None)[:1]


def distance_blocks(audit: Audit, name: str) -> list[Block]:
    grouping = audit.grouping(name)
    original, residual = (_distance_grid(audit, grouping, form) for form in FORMS)
    folded = [Aside("The same figures for the residualised score", residual)] if residual else []
    return noting_unknown([*original, *folded], grouping, name_of(audit, grouping))


def tail_blocks(audit: Audit, name: str) -> list[Block]:
    """Gaps among the very best and the very worst scores, which no one cutoff shows."""
    grouping, metric = audit.grouping(name), registry.metric("tail_difference")
    by_form = {form: rows for form in metric.forms if (rows := rows_by_group(audit, metric.key, name, form))}
    if not by_form:
        return []
    groups = peopled(grouping, next(iter(by_form.values())))
    table = [[group, *(cell(rows.get(group)) for rows in by_form.values())] for group in groups]
    columns = [Column("Group"), *(Column(metric.forms[form], "points") for form in by_form)]
    title = f"The ends of the range: each group of {name_of(audit, grouping)} against “{grouping.reference}”"
    grid = Grid(title, columns, table, f"{metric.explanation} Brackets hold the 95% interval.")
    return noting_unknown([grid], grouping, name_of(audit, grouping))


def _report_blocks(audit: Audit, name: str) -> list[Block]:
    """Without the chart of gaps, which repeats that of rates."""
    charts = [] if audit.grouping(name).parts else sweep_blocks(audit, name, None)[:1]
    is_found = any(found.metric == "tail_difference" and found.attribute == name for found in audit.findings)
    tails = tail_blocks(audit, name) if is_found else []
    return [*summary_blocks(audit, name), *charts, *distance_blocks(audit, name), *tails]


THRESHOLDS = Section(
    key="thresholds",
    title="The gap at every cutoff",
    page="thresholds",
    metrics=(*DISTANCES, "tail_difference"),
    build=partial(by_attribute, build=_report_blocks),
)
SECTIONS = (THRESHOLDS,)
