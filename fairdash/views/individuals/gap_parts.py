"""Each gap in mean score as a waterfall of its inputs, beside how strongly each stands in for the group."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from fairdash.audit import Audit
from fairdash.charts.spec import NEUTRAL, Axis, Bars, Dots, Series
from fairdash.findings.finding import heads
from fairdash.formatting import capitalised, format_value, join_words
from fairdash.metrics.base import Result
from fairdash.metrics.individuals.gap_parts import ATTRIBUTE, KEY, REMAINDER
from fairdash.plan.groups import people_in
from fairdash.plan.quantities import score_quantity
from fairdash.views.blocks import Aside, Block, Column, Grid, Notice, Paragraph
from fairdash.views.group_figures import is_small
from fairdash.views.section import Section

_MOST_BARS = 10
_MOST_GROUPS_DRAWN = 12


class _Step(NamedTuple):
    label: str
    part: float
    proxy_auc: float | None = None


def _rows(audit: Audit, name: str) -> dict[str, list[Result]]:
    """By group: those that fare worst first, and small groups last."""
    by_group: dict[str, list[Result]] = {}
    for row in audit.select(KEY, attribute=name):
        by_group.setdefault(str(row.group), []).append(row)
    sign = 1 if audit.plan.high_score_is_favourable else -1
    order = sorted(by_group, key=lambda group: (is_small(by_group[group][0]), sign * _gap(by_group[group])))
    return {group: by_group[group] for group in order}


def groups_split(audit: Audit, name: str) -> list[str]:
    return list(_rows(audit, name))


def _gap(rows: Sequence[Result]) -> float:
    return sum(row.value or 0 for row in rows)


def _label(audit: Audit, row: Result) -> str:
    said = audit.words
    if row.form == ATTRIBUTE:
        name = said.column(str(row.attribute))
        return f"{name}, or inputs not in the file" if "stand_in_r2" in row.extra else f"{name} itself"
    return "Remainder" if row.form == REMAINDER else said.column(str(row.form))


def _steps(audit: Audit, rows: Sequence[Result]) -> list[_Step]:
    """The inputs, largest part first. Those that overlap are one step."""
    sets: dict[object, list[Result]] = {}
    for row in rows:
        if row.form != REMAINDER:
            sets.setdefault(row.extra.get("overlaps", row.form), []).append(row)
    steps = [
        _Step(
            " with ".join(_label(audit, row) for row in together),
            _gap(together),
            max(filter(None, (row.number("proxy_auc") for row in together)), default=None),
        )
        for together in sets.values()
    ]
    return sorted(steps, key=lambda step: -abs(step.part))


def _sentence(audit: Audit, rows: Sequence[Result], reference: str) -> str:
    row, quantity, gap = rows[0], score_quantity(audit.plan), _gap(rows)
    who, other = (people_in(audit.plan, str(row.attribute), group) for group in (str(row.group), reference))
    told = (
        f"{capitalised(quantity.noun)} is {format_value(abs(gap), quantity.unit)} {'lower' if gap < 0 else 'higher'} "
        f"for {who} than for {other}{' (a small group)' if row.extra.get('small') else ''}."
    )
    carrying = [step for step in _steps(audit, rows) if step.part * gap > gap**2 / 10][:2]
    sized = [(format_value(abs(step.part), quantity.unit), step.label) for step in carrying]
    if parts := join_words(f"{size} comes through {label}" for size, label in sized):
        told += f" Of that, {parts}."
    if (fit := row.number("stand_in_r2")) is not None:
        told += f" This is by a stand-in for the system, which reproduces {format_value(max(fit, 0), 'share')} of the "
        told += "variation in held-out scores (R²)."
    return told


def group_blocks(audit: Audit, name: str, group: str) -> list[Block]:
    """A sentence, the waterfall and its companion; or why there are none."""
    rows, grouping = _rows(audit, name)[group], audit.grouping(name)
    if all(row.value is None for row in rows):
        return [Notice(f"{group}: {rows[0].note}")]
    sentence = Paragraph(_sentence(audit, rows, grouping.reference))
    if rows[0].value is None:
        return [sentence, Notice(str(rows[0].note))]
    steps, style = _steps(audit, rows), grouping.groups.index(group)
    if len(steps) > _MOST_BARS + 1:
        rest = steps[_MOST_BARS:]
        steps = [*steps[:_MOST_BARS], _Step(f"{len(rest)} other inputs", sum(step.part for step in rest))]
    gap, quantity = _gap(rows), score_quantity(audit.plan)
    parts = [*(step.part for step in steps), gap - sum(step.part for step in steps)]
    whose, sample = f"{audit.words.column(name)} “{group}”", f"{heads(audit.plan, rows[0].n or 0)} in “{group}”"
    categories = [*(step.label for step in steps), "Remainder", "The whole gap"]
    styles = [*[style] * len(steps), NEUTRAL, NEUTRAL]
    by_stand_in = " By a stand-in, and not by the audited system." if "stand_in_r2" in rows[0].extra else ""
    waterfall = Bars(
        title=f"Parts of the gap: {whose}",
        caption=f"Laid end to end, the bars sum to the gap from “{grouping.reference}”.{by_stand_in}",
        sample=sample,
        categories=categories,
        series=[Series("Part", [*parts, gap], starts=[*accumulate(parts[:-1], initial=0.0), 0.0])],
        category_styles=styles,
        x=Axis(f"Gap in {quantity.noun}", quantity.unit),
    )
    strengths = Dots(
        title=f"Strength as a proxy: {whose}",
        caption=f"How well each input alone tells the group from “{grouping.reference}”: 0.5 is not at all.",
        sample=sample,
        categories=categories,
        series=[Series("AUC", [*(step.proxy_auc for step in steps), None, None])],
        category_styles=styles,
        x=Axis("Stands in for the group (AUC)", "ratio", 0.5, 1),
        absent="",
    )
    return [sentence, waterfall, *([strengths] if any(step.proxy_auc for step in steps) else [])]


def parts_table(audit: Audit, name: str) -> Grid:
    return Grid(
        f"Each input's part of the gap, by {audit.words.column(name)}",
        [Column("Group"), Column("Input"), Column("Part", score_quantity(audit.plan).unit), Column("AUC", "ratio")],
        [
            [group, step.label, step.part, step.proxy_auc or ""]
            for group, rows in _rows(audit, name).items()
            if rows[0].value is not None
            for step in (*_steps(audit, rows), _Step("Remainder", rows[-1].value or 0))
        ],
        f"Each group's parts sum to its gap from “{audit.grouping(name).reference}”. A stand-in cannot tell apart "
        "inputs that say much the same, so they share a line.",
        attribute=name,
    )


def _build(audit: Audit, attributes: Sequence[str]) -> list[Block]:
    blocks: list[Block] = []
    for name in attributes:
        if groups := groups_split(audit, name):
            first, *others = (group_blocks(audit, name, group) for group in groups[:_MOST_GROUPS_DRAWN])
            blocks += first
            if (table := parts_table(audit, name)).rows:
                rest = [*(block for each in others for block in each), table]
                blocks.append(Aside(f"Every group of {audit.words.column(name)}", rest))
    return blocks


GAP_PARTS = Section(
    key="gap_parts", title="Which inputs carry the gap", page="individuals", metrics=(KEY,), build=_build
)
SECTIONS = (GAP_PARTS,)
