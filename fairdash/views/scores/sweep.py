"""Each group's rate and its gap from the reference at every cutoff."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from fairdash.audit import Audit
from fairdash.charts.spec import Axis, Curve, Lines, Mark
from fairdash.data.summary import cutoff_words
from fairdash.formatting import format_value, people
from fairdash.metrics.context import Context
from fairdash.metrics.scores.cutoffs import RatesByCutoff
from fairdash.metrics.scores.forms import cutoff_rule
from fairdash.metrics.scores.sweep import DECIDED_DETAIL, SWEEP_DETAILS, sweep
from fairdash.views.blocks import Block, Cell, Column, Estimate, Grid
from fairdash.views.charting import groups_drawn_note
from fairdash.views.group_figures import noting_unknown, with_reference

_MARK_POINTS_UP_TO = 20
_SIDES = {">=": "at or above", ">": "above", "<=": "at or below", "<": "below"}

Tables = dict[str, pd.DataFrame]
"""A summary table's rows, by group."""


def by_group(table: pd.DataFrame | None) -> Tables:
    """Leaves out any group whose figures were withheld."""
    if table is None or table.empty:
        return {}
    published = table.dropna(subset=table.columns.intersection(["n", "selected", "share"]))
    return {str(group): rows for group, rows in published.groupby("group", sort=False)}


def audited_cutoff(audit: Audit) -> float | None:
    """None where a column of decisions is audited, since no cutoff need have made them."""
    plan = audit.plan
    return plan.score.cutoff if plan.score and not plan.decision else None


def decided_share(audit: Audit) -> float | None:
    """Where a column of decisions is audited, the share of them that are positive."""
    table = audit.detail(DECIDED_DETAIL)
    return None if table is None else float(table["share"].iloc[0])


def rule_words(audit: Audit, cutoff: float | None) -> str:
    """For instance "a score of 5 or more"."""
    assert audit.plan.score
    rule = audit.plan.score.model_copy(update={"cutoff": cutoff, "positive_when": cutoff_rule(audit.plan)})
    return f"a score {cutoff_words(rule)}"


def _selected(audit: Audit) -> str:
    """The word for the decision is used only where a cutoff makes it."""
    if audited_cutoff(audit) is None:
        return f"{_SIDES[cutoff_rule(audit.plan)]} the cutoff"
    return audit.words.positive


def share_words(audit: Audit, cutoff: float, share: float) -> str:
    """How many meet a cutoff, said so that it cannot be taken for what happened unless it is."""
    meeting, verb, rule = format_value(share, "share"), audit.words.positive, rule_words(audit, cutoff)
    if (audited := audited_cutoff(audit)) is not None:
        return f"With {rule}, {meeting} {'were' if cutoff == audited else 'would be'} {verb}."
    decided = decided_share(audit)
    return f"{meeting} have {rule}" + ("." if decided is None else f"; {format_value(decided, 'share')} were {verb}.")


def _rate(rows: pd.DataFrame) -> np.ndarray:
    """A result of format 1 holds counts alone."""
    return (rows["rate"] if "rate" in rows else rows["selected"] / rows["n"]).to_numpy(float)


def saved_rates(audit: Audit, name: str, detail: str = SWEEP_DETAILS["score"]) -> RatesByCutoff | None:
    tables = by_group(audit.detail(detail, name))
    if (reference := tables.get(audit.grouping(name).reference)) is None:
        return None
    sizes = np.array([int(rows["n"].iloc[0]) for rows in tables.values()])
    selected = np.array([rows["selected"] for rows in tables.values()])
    return RatesByCutoff(
        groups=list(tables),
        sizes=sizes,
        cutoffs=reference["cutoff"].to_numpy(float),
        selected=selected,
        rates=np.array([_rate(rows) for rows in tables.values()]),
        everyone=np.asarray(reference.get("everyone", selected.sum(axis=0) / sizes.sum()), float),
    )


def _curves(audit: Audit, name: str, table: RatesByCutoff, heights: np.ndarray, drawn: Sequence[str]) -> list[Curve]:
    grouping, cutoffs = audit.grouping(name), table.cutoffs.tolist()
    return [
        Curve(
            with_reference(grouping, group),
            cutoffs,
            own.tolist(),
            points=len(cutoffs) <= _MARK_POINTS_UP_TO,
            style=grouping.groups.index(group),
        )
        for group, own in zip(table.groups, heights, strict=True)
        if group in drawn
    ]


def rates_lines(audit: Audit, name: str, table: RatesByCutoff, drawn: Sequence[str]) -> Lines:
    assert audit.plan.score
    said, audited = audit.words, audited_cutoff(audit)
    left_out = groups_drawn_note(audit.grouping(name), len(table.groups))
    return Lines(
        title=f"Share {_selected(audit)}{'' if audited is None else ' at every cutoff'}, by {said.column(name)}",
        caption=f"The further apart the lines, the wider the gap.{left_out}",
        sample=people(table.sizes.sum()),
        curves=_curves(audit, name, table, table.rates, drawn),
        x=Axis(f"Cutoff on {said.column(audit.plan.score.column)}"),
        y=Axis(f"Share {_selected(audit)}", "share", 0, 1),
        marks=[] if audited is None else [Mark("Audited cutoff", x=audited)],
        attribute=name,
    )


def _gaps_lines(audit: Audit, name: str, table: RatesByCutoff, rates: Lines, title: str, caption: str) -> Lines:
    reference = audit.grouping(name).reference
    gaps = table.rates - table.rates[table.groups.index(reference)]
    return replace(
        rates,
        title=f"{title} from {reference} at every cutoff, by {audit.words.column(name)}",
        caption=f"Above zero, more of the group are {_selected(audit)} than of “{reference}”.{caption}",
        curves=_curves(audit, name, table, gaps, [group for group in table.groups if group != reference]),
        y=Axis("Gap", "points"),
        marks=[*rates.marks, Mark("", y=0)],
    )


def sweep_charts(audit: Audit, name: str, tried: float | None = None) -> list[Block]:
    """The rates, then the gaps on the score and on its residual."""
    if (table := saved_rates(audit, name)) is None:
        return []
    rates = rates_lines(audit, name, table, table.groups)
    if tried not in (None, audited_cutoff(audit)):
        rates = replace(rates, marks=[*rates.marks, Mark(f"Tried: {tried:.15g}", x=tried)], setting=tried)
    charts = [rates, _gaps_lines(audit, name, table, rates, "Gap", "")]
    if residual := saved_rates(audit, name, SWEEP_DETAILS["residual"]):
        caption = " The residualised score selects as many in all as each cutoff does."
        charts.append(_gaps_lines(audit, name, residual, rates, "Residualised gap", caption))
    return noting_unknown(audit, audit.grouping(name), charts)


def cutoff_table(audit: Audit, context: Context | None, name: str, cutoff: float) -> list[Block]:
    """The figures at one cutoff with their intervals, worked out from the rows if it is not a saved one."""
    grouping, plain, at = audit.grouping(name), audit.words.column(name), {}
    for form, detail in SWEEP_DETAILS.items():
        if (table := audit.detail(detail, name)) is None:
            continue
        table = table[table["cutoff"] == cutoff]
        if table.empty and context:
            table = pd.DataFrame(sweep(context, context.data.attribute(name), form, np.array([cutoff]), {}).columns)
        at[form] = by_group(table)
    if not at.get("score"):
        return []
    rows = [
        [
            with_reference(grouping, group),
            _rate_cell(audit, own),
            *(_gap_cell(groups, group, grouping.reference) for groups in at.values()),
        ]
        for group, own in at["score"].items()
    ]
    gaps = [Column(text, "points") for text in (f"Gap from “{grouping.reference}”", "Gap once residualised")]
    columns = [Column("Group"), Column(f"Share {_selected(audit)}", "share"), *gaps[: len(at)]]
    grid = Grid(
        f"By {plain}, at {rule_words(audit, cutoff)}", columns, rows, "Brackets hold the 95% interval.", attribute=name
    )
    return noting_unknown(audit, grouping, [grid])


def _rate_cell(audit: Audit, row: pd.DataFrame) -> Cell:
    own = row.iloc[0]
    counted = f"from {people(own['n'])}" if audit.plan.weight else f"{own['selected']:,.0f} of {own['n']:,.0f}"
    small = ", small group" if own["n"] < audit.plan.min_group_size else ""
    return Estimate(_rate(row)[0], own.get("low"), own.get("high"), counted + small)


def _gap_cell(groups: Tables, group: str, reference: str) -> Cell:
    if group == reference or group not in groups or reference not in groups:
        return ""
    own = groups[group].iloc[0]
    return Estimate(_rate(groups[group])[0] - _rate(groups[reference])[0], own.get("gap_low"), own.get("gap_high"))
