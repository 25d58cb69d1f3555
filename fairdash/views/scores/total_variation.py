"""Total variation (TV) as a picture: two distributions with their difference shaded, and KS ≤ TV ≤ bound."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairdash.arrays import FloatArray
from fairdash.audit import Audit
from fairdash.charts.spec import NEUTRAL, Axis, Bars, Curve, Lines, Series
from fairdash.formatting import format_value, people
from fairdash.metrics.scores.thresholds import BANDS_DETAIL
from fairdash.views.blocks import Block
from fairdash.views.group_figures import with_reference
from fairdash.views.scores.sweep import by_group

DISTANCE_LABELS = {"ks": "Any cutoff (KS)", "tv": "Any bands (TV)", "tv_bound": "Upper bound"}
_STEEPEST = 8
"""A density that peaks at more than this many times its mean hides the rest, so its bands are drawn equally wide."""


@dataclass(frozen=True)
class _Histograms:
    edges: FloatArray
    heights: FloatArray
    """The group's, then the reference's."""
    names: dict[float, str]
    per: str


def _without_slivers(bands: pd.DataFrame) -> pd.DataFrame:
    """A band of very few people joins a neighbour in which the same group is the commoner, which leaves TV as it is."""
    mass, ahead = bands["share"] + bands["reference_share"], bands["share"] > bands["reference_share"]
    is_sliver = mass < mass.median() / 2
    joins_previous = (is_sliver | is_sliver.shift(fill_value=False)) & (ahead == ahead.shift())
    totals = {"first": "min", "last": "max", "share": "sum", "reference_share": "sum"}
    return bands.groupby((~joins_previous).cumsum()).agg(totals)


def _histograms(bands: pd.DataFrame) -> _Histograms:
    is_discrete = bool((bands["first"] == bands["last"]).all())
    bands = bands if is_discrete else _without_slivers(bands)
    first, last = bands["first"].to_numpy(float), bands["last"].to_numpy(float)
    shares = bands[["share", "reference_share"]].to_numpy(float).T
    edges = np.r_[first[0], first[1:] / 2 + last[:-1] / 2, last[-1]]
    widths = np.diff(edges)
    if not is_discrete and (shares * widths.sum() <= _STEEPEST * widths).all():
        unit = float(f"{np.median(widths):.1g}")
        return _Histograms(edges, shares * (unit / widths), {}, f"{unit:g}")
    names = {place + is_discrete / 2: format_value(start) for place, start in enumerate(first)}
    return _Histograms(np.arange(len(first) + 1.0), shares, names, "band")


def shaded_difference(audit: Audit, name: str, group: str) -> list[Block]:
    bands, row = by_group(audit.detail(BANDS_DETAIL, name)).get(group), audit.find("tv", "score", name, group)
    if bands is None or row is None or row.value is None:
        return []
    assert audit.plan.score
    grouping, said, shapes = audit.grouping(name), audit.words, _histograms(bands)
    edges, heights = shapes.edges.tolist(), np.pad(shapes.heights, [(0, 0), (0, 1)], "edge")
    low, high = heights.min(axis=0).tolist(), heights.max(axis=0).tolist()
    curves = [
        Curve(with_reference(grouping, side), edges, own.tolist(), step="after", style=grouping.groups.index(side))
        for side, own in zip((group, grouping.reference), heights, strict=True)
    ]
    chart = Lines(
        title=f"Scores of {group} and {grouping.reference}, by {said.column(name)}",
        caption=f"Half the shaded area is TV: {format_value(row.value, 'points')}."
        + (" Sampling weights are not applied." if audit.plan.weight else ""),
        sample=f"{people(row.n or 0)} in {group}",
        curves=[*curves, Curve("Difference", edges, [None] * len(edges), low, high, step="after", style=NEUTRAL)],
        x=Axis(said.column(audit.plan.score.column), names=shapes.names),
        y=Axis(f"Share per {shapes.per}", "share", low=0),
        attribute=name,
    )
    return [chart]


def distance_bars(audit: Audit, name: str, group: str) -> list[Block]:
    found = {label: audit.find(key, "score", name, group) for key, label in DISTANCE_LABELS.items()}
    rows = {label: row for label, row in found.items() if row and row.value is not None}
    if not rows:
        return []
    grouping = audit.grouping(name)
    values, chance = [row.value for row in rows.values()], [row.number("chance") for row in rows.values()]
    order = "Only KS allows for weights." if audit.plan.weight else "KS ≤ TV ≤ bound."
    chart = Bars(
        title=f"Widest gap between {group} and {grouping.reference}, by {audit.words.column(name)}",
        caption=f"{order} A tick is what luck alone can give.",
        categories=list(rows),
        series=[Series("Widest gap", values, chance=chance, style=grouping.groups.index(group))],
        x=Axis("Gap", "points", low=0),
    )
    return [chart]
