"""Every model that the search tried, beside the remedies and the audited system."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd

from fairdash.audit import Audit
from fairdash.charts.spec import Axis, Mark, Point, Scatter
from fairdash.findings.alternatives.search import better_models
from fairdash.findings.finding import heads
from fairdash.formatting import plural
from fairdash.metrics.alternatives.search import AUDITED, CANDIDATE, CANDIDATES, KEY, REMEDY_POINTS, WINNER
from fairdash.metrics.base import Result
from fairdash.views.alternatives.gains import answer, gains_table, sought
from fairdash.views.blocks import Aside, Block, Column, Grid
from fairdash.views.section import Section


def _chart(audit: Audit, row: Result, points: pd.DataFrame) -> Scatter:
    name, benchmark = str(row.attribute), row.extra["compared_with"]
    groups = audit.grouping(name).groups
    winner = "Confirmed alternative" if row.extra["confirmed"] else "Best candidate"
    points = points.assign(label=points.system.mask(points.kind == WINNER, winner).mask(points.kind == CANDIDATE, ""))
    # A name goes beside its model's leftmost point, where the other models' points are fewest.
    points["label"] = points.label.where(
        points.index.isin(points.groupby(["kind", "system"]).impact_ratio.idxmin()), ""
    )
    floor = (row.number("accuracy_before") or 0) - audit.plan.repair.accuracy_tolerance
    return Scatter(
        title=f"Accuracy and impact ratio by {audit.words.column(name)}, for every model tried",
        caption="Higher, and nearer to parity, is better. Each model has a point for each group, at the height of its "
        "accuracy. The audited system and the winner, which was chosen on other people, are ringed.",
        sample=f"{heads(audit.plan, row.number('held_out') or 0)} held out",
        points=[
            Point(
                point["impact_ratio"],
                point["accuracy"],
                point["label"],
                series=point["group"],
                highlight=point["kind"] in (AUDITED, WINNER),
                style=groups.index(point["group"]),
            )
            for point in points.to_dict("records")
        ],
        marks=[Mark("Parity", x=1), Mark("Least accuracy allowed", y=floor)],
        x=Axis(f"Impact ratio to “{benchmark}”", "ratio"),
        y=Axis("Accuracy", "share"),
    )


def _models_table(audit: Audit, row: Result, points: pd.DataFrame) -> Grid:
    own = points[points.group == row.group]
    return Grid(
        f"Every model tried, by {audit.words.column(str(row.attribute))}",
        [Column("Model"), Column(f"Impact ratio of “{row.group}”", "ratio"), Column("Accuracy", "share")],
        own[["system", "impact_ratio", "accuracy"]].to_numpy(object).tolist(),
        "The winner follows the audited system. Another split of the file may drop other features, so none is shown "
        "to be the cause. The remedies cannot win, as most of them use a person's group when deciding.",
    )


def _build(audit: Audit, attributes: Sequence[str]) -> list[Block]:
    blocks: list[Block] = []
    for name in attributes:
        if not (rows := audit.select(KEY, attribute=name)):
            continue
        row, tables = sought(rows), [audit.detail(table, name) for table in (CANDIDATES, REMEDY_POINTS)]
        best = f" of {plural((row and row.number('candidates')) or 0, 'model')}"
        blocks.append(answer(audit, rows, better_models(audit), kind="model", best=best))
        if row and tables[0] is not None:
            points = pd.concat(tables, ignore_index=True).dropna()
            by_group = gains_table(audit, f"The winner for each group of {audit.words.column(name)}", rows)
            figures = Aside("Every group and every model", [by_group, _models_table(audit, row, points)])
            blocks += [_chart(audit, row, points), figures]
    return blocks


SEARCH = Section(key="search", title="A less discriminatory model", page="alternatives", metrics=(KEY,), build=_build)
SECTIONS = (SEARCH,)
