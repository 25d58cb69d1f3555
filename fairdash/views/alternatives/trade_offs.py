"""The audited score's accuracy against its disparity, as the cutoff moves and as it is residualised."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from fairdash.arrays import FloatArray
from fairdash.audit import Audit
from fairdash.charts.spec import NEUTRAL, Axis, Curve, Mark, Point, Scatter
from fairdash.findings.alternatives.trade_offs import better_cutoffs
from fairdash.formatting import format_estimate, format_value, people
from fairdash.metrics.alternatives.trade_offs import CUTOFF_FORMS, RESIDUAL_FORMS
from fairdash.metrics.base import Result
from fairdash.repair.trade_offs import unbeaten
from fairdash.views.alternatives.gains import answer, gains_table, sought
from fairdash.views.blocks import Aside, Block, Cell, Column, Grid, Heading, Notice, Paragraph
from fairdash.views.section import Section
from fairdash.views.tables import estimate, extra_estimate

WIDEST_GAP = "Widest gap between groups"
_LEAST_ACCURACY_SPAN = 0.05


def frontier_chart(
    title: str,
    caption: str,
    labels: Sequence[str],
    accuracy: FloatArray,
    gaps: FloatArray,
    gap_label: str,
    sample: str = "",
    *,
    path: str = "",
    marks: Sequence[Mark] = (),
) -> Scatter:
    """Alternatives by accuracy and gap, with the unbeaten ones marked. `path` names a line that joins them in order."""
    points = []
    are_best = unbeaten(accuracy, gaps).tolist()
    for label, gap, height, is_best in zip(labels, gaps.tolist(), accuracy.tolist(), are_best, strict=True):
        series, style = ("Not beaten on both counts", 0) if is_best else ("Beaten by another", NEUTRAL)
        if not math.isnan(gap + height):
            points.append(Point(gap, height, label, series, highlight=is_best, style=style))
    # Fitted tightly, the axis would make a tenth of a point of accuracy look like a gulf.
    lowest, highest = np.nanmin(accuracy), np.nanmax(accuracy)
    margin = (_LEAST_ACCURACY_SPAN - (highest - lowest)) / 2
    limits = (max(lowest - margin, 0), min(highest + margin, 1)) if margin > 0.005 and not marks else (None, None)
    return Scatter(
        title=title,
        caption=f"Up and to the left is better. {caption}",
        sample=sample,
        points=points,
        curves=[Curve(path, gaps.tolist(), accuracy.tolist(), style=NEUTRAL)] if path else [],
        marks=marks,
        x=Axis(gap_label, "points"),
        y=Axis("Accuracy", "share", *limits),
    )


def _figures(result: Result) -> str:
    gap = format_estimate(result.value, result.low, result.high, "points")
    return f"a widest gap of {gap} at {format_value(result.number('accuracy'), 'share')} accuracy"


def _cutoff(value: float) -> str:
    return f"{value:.6g}"


def _grid(title: str, results: Sequence[Result], forms: dict[str, str]) -> Grid:
    columns = [Column("Choice"), Column("Positive decisions", "share"), Column("Accuracy", "share")]
    rows: list[list[Cell]] = []
    for result in results:
        setting, label = result.number("setting"), forms[str(result.form)]
        if forms is CUTOFF_FORMS and setting is not None:
            label += f" (cutoff {_cutoff(setting)})"
        rows.append([label, result.number("share_selected"), extra_estimate(result, "accuracy"), estimate(result)])
    caption = "With 95% intervals. The gap is the highest group's rate of positive decisions less the lowest's."
    return Grid(title, [*columns, Column(WIDEST_GAP, "points")], rows, f"{caption} {results[0].note or ''}".strip())


def _by_cutoff(audit: Audit, name: str, curve: pd.DataFrame, results: dict[str | None, Result]) -> list[Block]:
    in_use = results.get("in_use")
    settings = curve.setting.to_numpy(float)
    tested = audit.select("cutoff_gain", attribute=name)
    # Neighbouring cutoffs lie too close together for more names than these.
    named = {*settings[:1], *settings[-1:], *(row.number("setting") for row in tested)}
    chart = frontier_chart(
        f"Accuracy and gap by {name} as the cutoff moves",
        "Each point is one cutoff, measured on everyone. One that treats almost everyone alike always has a small gap.",
        [_cutoff(setting) if setting in named else "" for setting in settings],
        curve.accuracy.to_numpy(float),
        curve.gap.to_numpy(float),
        WIDEST_GAP,
        people(results["most_accurate"].n or 0),
        path="Cutoffs in order",
        marks=[Mark("Decisions made", in_use.value, in_use.number("accuracy"))] if in_use else [],
    )
    defined = [result for result in results.values() if result.value is not None]
    tables = [_grid(f"Cutoffs picked and measured on everyone, by {name}", defined, CUTOFF_FORMS)]
    if best := sought(tested):
        tables.insert(0, gains_table(audit, f"The cutoff tested on held-out people, by {name}", tested))
    which = f", {_cutoff(best.number('setting') or 0)}," if best else ""
    answered = [answer(audit, tested, better_cutoffs(audit), kind="cutoff", best=which)] if tested else []
    return [*answered, chart, Aside("The cutoffs in figures", tables)]


def _by_residualisation(audit: Audit, name: str, curve: pd.DataFrame, results: dict[str | None, Result]) -> list[Block]:
    before, after = results["none"], results["full"]
    selected = format_value(before.number("share_selected"), "share")
    blocks: list[Block] = [
        Paragraph(
            f"With the same {selected} of people given a positive decision, the score as it is has {_figures(before)}. "
            f"With all that {name} and its proxies explain taken out (residualised), it would have {_figures(after)}."
        )
    ]
    if curve.gap.iloc[-1] > curve.gap.iloc[0]:
        blocks.append(Notice(f"Residualising in full widens the gap by {name} here.", "warning"))
    chart = frontier_chart(
        f"Accuracy and gap by {name} as the score is residualised",
        "Each point is labelled with how much of the attribute's share is taken out of the score. Residualising "
        "uses each person's group, which may be unlawful in real decisions.",
        [f"{share:.0%}" for share in curve.setting],
        curve.accuracy.to_numpy(float),
        curve.gap.to_numpy(float),
        WIDEST_GAP,
        people(before.n or 0),
        path="From none to full",
    )
    table = _grid(f"Residualisation compared, by {name}", list(results.values()), RESIDUAL_FORMS)
    return [*blocks, chart, Aside("Residualisation in figures", [table])]


def _build(audit: Audit, attributes: Sequence[str]) -> list[Block]:
    blocks: list[Block] = []
    for name in attributes:
        for key, heading, build in (
            ("cutoff_trade_off", f"Another cutoff, by {name}", _by_cutoff),
            ("residual_trade_off", f"A residualised score, by {name}", _by_residualisation),
        ):
            if results := audit.select(key, attribute=name):
                curve = audit.detail(key, name)
                blocks.append(Heading(heading))
                if curve is None or all(result.value is None for result in results):
                    blocks.append(Notice(str(results[0].note)))
                else:
                    blocks += build(audit, name, curve, {result.form: result for result in results})
    return blocks


TRADE_OFFS = Section(
    key="trade_offs",
    title="Other ways to use the audited score",
    page="alternatives",
    metrics=("cutoff_gain", "cutoff_trade_off", "residual_trade_off"),
    build=_build,
)
SECTIONS = (TRADE_OFFS,)
