"""Estimated groups: the gap by each method, at every cutoff, and beside the recorded groups."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from fairdash.audit import Audit
from fairdash.charts.spec import NEUTRAL, Axis, Curve, Lines
from fairdash.formatting import WITHHELD
from fairdash.metrics.base import Result
from fairdash.metrics.gaps.estimated import CALIBRATION, METHODS, SWEEP
from fairdash.views.blocks import Aside, Block, Cell, Column, Grid
from fairdash.views.section import Section, unit_of
from fairdash.views.tables import estimate

_EACH_WAY = (
    "With 95% intervals. The regression is the estimate used everywhere else. The weighted figure and the two "
    "shortcuts mix the groups, and so usually hide much of a gap."
)
_IGNORING_PLACE = (
    " Ignoring place charges any effect of where people live to their group, but is misled less where a surname "
    "itself bears on the result. Where those two differ, check the estimate against recorded groups."
)


def _table(audit: Audit, metric: str, forms: Mapping[str, str], name: str, title: str, caption: str) -> list[Block]:
    rows: list[list[Cell]] = []
    forms = {form: label for form, label in forms.items() if audit.select(metric, form, name)}
    if not forms:
        return []
    caption += _IGNORING_PLACE if "without_place" in forms else ""
    for first in audit.select(metric, next(iter(forms)), name):
        found = [audit.find(metric, form, name, first.group) for form in forms]
        cells = [estimate(row, _why_undefined(row)) if row else "" for row in found]
        rows.append([str(first.group), *cells])
    columns = [Column("Group"), *(Column(label, unit_of(audit, metric, form)) for form, label in forms.items())]
    return (
        [Grid(f"{title}, against “{audit.grouping(name).reference}”", columns, rows, caption, attribute=name)]
        if rows
        else []
    )


def _why_undefined(row: Result) -> str:
    if row.value is not None:
        return ""
    return WITHHELD if row.note == WITHHELD else "too rare or too poorly predicted"


def _curves(audit: Audit, detail: str, name: str, x: str, y: str, *, points: bool) -> list[Curve]:
    table, groups = audit.detail(detail, name), audit.grouping(name).groups
    if table is None or table.empty:
        return []
    if "n" in table:
        table = table[table["n"] >= audit.plan.min_group_size]
    return [
        Curve(
            str(group), rows[x].tolist(), rows[y].astype(float).tolist(), points=points, style=groups.index(str(group))
        )
        for group, rows in table.groupby("group", sort=False)
        if len(rows) > 1
    ]


def sweep_blocks(audit: Audit, name: str) -> list[Block]:
    curves, said = _curves(audit, SWEEP, name, "cutoff", "rate", points=False), audit.words
    chart = Lines(
        title=f"Estimated share {said.positive} at each cutoff, by {said.column(name)}",
        caption="Each line is a regression estimate, and is less sure for a group that is small or hard to predict.",
        curves=curves,
        x=Axis("Cutoff"),
        y=Axis(f"Estimated share {said.positive}", "share", 0, 1),
        attribute=name,
    )
    return [chart] if curves else []


def _recorded(audit: Audit, name: str) -> int:
    bands = audit.detail(CALIBRATION, name)
    return 0 if bands is None else int(bands.groupby("group")["n"].sum().max())


def _checked(audit: Audit, name: str) -> list[Block]:
    blocks: list[Block] = []
    for of, what in (("decision", "the positive rate"), ("score", "the average score")):
        forms = {f"{of}_recorded": "By recorded group", f"{of}_estimated": "As estimated"}
        caption = (
            "Only people whose group was recorded, with 95% intervals. Where the two differ by more than their "
            "intervals allow, the estimate is biased, and is likely to be so for everyone else too."
        )
        blocks += _table(audit, "estimate_check", forms, name, f"True and estimated gaps in {what}", caption)
    if curves := _curves(audit, CALIBRATION, name, "predicted", "actual", points=True):
        blocks.append(
            Lines(
                title=f"How well the probabilities of {audit.words.column(name)} match the recorded groups",
                sample=f"{_recorded(audit, name):,} people whose group was recorded",
                caption="People whose group was recorded, in bands of probability. On the dashed line, a probability "
                "is right on average.",
                curves=[*curves, Curve("Right on average", [0, 1], [0, 1], dashed=True, style=NEUTRAL)],
                x=Axis("Estimated probability of the group", "share", 0, 1),
                y=Axis("Share recorded in it", "share", 0, 1),
                attribute=name,
            )
        )
    return blocks


def _build(audit: Audit, attributes: Sequence[str]) -> list[Block]:
    blocks: list[Block] = []
    for name in attributes:
        if not (name in audit.plan.protected and audit.plan.is_estimated(name)):
            continue
        gaps = {"estimated_gap": f"the share {audit.words.positive}", "estimated_score_gap": "the average score"}
        for metric, what in gaps.items():
            title = f"Estimated gap in {what} by {audit.words.column(name)}"
            blocks += _table(audit, metric, METHODS, name, title, _EACH_WAY)
        blocks += _checked(audit, name)
        if sweep := sweep_blocks(audit, name):
            blocks.append(Aside("At every cutoff", sweep))
    return blocks


ESTIMATED = Section(
    key="estimated",
    title="Estimated groups",
    page="estimated_groups",
    metrics=("estimated_gap", "estimated_score_gap", "estimate_check"),
    build=_build,
    suits=lambda plan: any(map(plan.is_estimated, plan.protected)),
)
SECTIONS = (ESTIMATED,)
