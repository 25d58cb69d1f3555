"""Layout of the charts with two numeric axes: lines and scatter plots."""

import math
from dataclasses import replace
from itertools import groupby, pairwise

from fairdash.charts import style
from fairdash.charts.marks import add_marks, name_points
from fairdash.charts.scene import Band, Label, LegendEntry, Markers, Scene, Stroke, numeric_scale
from fairdash.charts.spec import NEUTRAL, Curve, Lines, Mark, Point, Scatter, Values
from fairdash.charts.style import GREY, text_height, text_width, wrap
from fairdash.formatting import format_estimate, format_value

_MARKERS_PER_CURVE = 6


def _placed(chart: Lines | Scatter) -> list[Point | Mark]:
    return [*(chart.points if isinstance(chart, Scatter) else ()), *chart.marks]


def values_across(chart: Lines | Scatter) -> Values:
    drawn = [x for curve in chart.curves for x in (*curve.x, *_stepped(curve, list(curve.x), list(curve.x))[0])]
    return [*drawn, *(item.x for item in _placed(chart))]


def values_up(chart: Lines | Scatter) -> Values:
    drawn = [y for curve in chart.curves for part in (curve.y, curve.low, curve.high) for y in part]
    return [*drawn, *(item.y for item in _placed(chart))]


def lay_out_plane(chart: Lines | Scatter, width: float) -> Scene:
    points = chart.points if isinstance(chart, Scatter) else ()
    height = min(max(width * 0.29, 14, len(points) * 1.5), 28)
    y = numeric_scale(chart.y, values_up(chart), height, vertical=True)
    y = replace(y, label=wrap(y.label, height, most_lines=6))
    left = max(map(text_width, y.tick_labels), default=0) + text_height(y.label) + 1.3
    x = numeric_scale(chart.x, values_across(chart), width - left - 2)
    right = max(1.0, text_width(x.tick_labels[-1]) / 2) if x.tick_labels else 1.0
    scene = Scene(x, y, width - left - right, height, left, right)
    for position, curve in enumerate(chart.curves):
        _add_curve(scene, chart, curve, position)
    _add_points(scene, chart, list(points))
    if not scene.bands and not any(len(shape.x) for shape in scene.markers):
        scene.labels.append(Label((x.start + x.end) / 2, (y.start + y.end) / 2, chart.absent, colour=GREY))
    add_marks(scene, chart.marks)
    name_points(scene, points)
    return scene


def _stepped(curve: Curve, x: list[float], y: list[float]) -> tuple[list[float], list[float]]:
    """The corners of the line as it is drawn."""
    if curve.step is None or len(x) < 2:
        return x, y
    if curve.step == "middle":
        edges = [1.5 * x[0] - x[1] / 2, *((a + b) / 2 for a, b in pairwise(x)), 1.5 * x[-1] - x[-2] / 2]
    else:
        edges = [*x, x[-1]]
    return [edge for pair in pairwise(edges) for edge in pair], [level for level in y for _ in range(2)]


def _corners(scene: Scene, curve: Curve, values: Values) -> list[tuple[float, float]]:
    x, y = _stepped(curve, list(curve.x), [scene.y.place(value) for value in values])
    return list(zip(map(scene.x.place, x), y, strict=True))


def _add_band(scene: Scene, curve: Curve, colour: str) -> None:
    """It is broken where an end is undefined, and a point left alone is drawn as a line."""
    edges = zip(_corners(scene, curve, curve.low), _corners(scene, curve, curve.high), strict=True)
    for is_broken, run in groupby(edges, key=lambda pair: math.isnan(pair[0][1] + pair[1][1])):
        if is_broken:
            continue
        lower, upper = zip(*run, strict=True)
        outline = [*lower, *reversed(upper)]
        xs, ys = [x for x, _ in outline], [y for _, y in outline]
        if len(lower) == 1:
            scene.strokes.append(Stroke(xs, ys, colour, thin=True))
        else:
            scene.bands.append(Band(xs, ys, colour))


def _add_curve(scene: Scene, chart: Lines | Scatter, curve: Curve, position: int) -> None:
    look = position if curve.style is None else curve.style
    colour, line = style.colour(look), _corners(scene, curve, curve.y)
    scene.strokes.append(Stroke([x for x, _ in line], [y for _, y in line], colour, curve.dashed))
    banded = bool(len(curve.low) and len(curve.high))
    if banded:
        _add_band(scene, curve, colour)
    if banded and all(y is None for y in curve.y) and any(low is not None for low in curve.low):
        scene.legend += [LegendEntry(curve.name, colour + "40", hatch="")] if curve.name else []
        return
    across, up, hover, places = [], [], [], []
    for index, (x, y) in enumerate(zip(curve.x, curve.y, strict=True)):
        if not math.isnan(scene.x.place(x) + scene.y.place(y)):
            low, high = (curve.low[index], curve.high[index]) if banded else (None, None)
            across.append(scene.x.place(x))
            up.append(scene.y.place(y))
            places.append((index, position))
            at = f"{chart.x.label}: {chart.x.names.get(x) or format_value(x, chart.x.unit)}"
            hover.append(f"{curve.name}\n{at}\n{format_estimate(y, low, high, chart.y.unit)}".strip())
    scene.markers.append(Markers(across, up, colour, None, hover=hover, places=places))
    # A few markers along each line tell the groups apart where colour cannot. Each line's fall in different places.
    marked = (
        curve.points or len(across) == 1 or (look != NEUTRAL and isinstance(chart, Lines) and len(chart.curves) > 1)
    )
    if marked and across:
        phase = (position + 0.5) / len(chart.curves)
        shown = list(range(len(across))) if curve.points else _spaced(across, phase)
        scene.markers.append(Markers([across[i] for i in shown], [up[i] for i in shown], colour, style.symbol(look)))
    if curve.name:
        name = curve.name if across else f"{curve.name} ({chart.absent})"
        entry = LegendEntry(name, colour, style.symbol(look) if marked else None, "dashed" if curve.dashed else "solid")
        if entry not in scene.legend:
            scene.legend.append(entry)


def _spaced(x: list[float], phase: float) -> list[int]:
    low, high = min(x), max(x)
    targets = [low + (high - low) * (n + phase) / _MARKERS_PER_CURVE for n in range(_MARKERS_PER_CURVE)]
    return sorted({min(range(len(x)), key=lambda index: abs(x[index] - target)) for target in targets})


def _add_points(scene: Scene, chart: Lines | Scatter, points: list[Point]) -> None:
    names = list(dict.fromkeys(point.series for point in points))
    for point in points:
        x, y = scene.x.place(point.x), scene.y.place(point.y)
        if math.isnan(x + y):
            continue
        look = names.index(point.series) if point.style is None else point.style
        figures = [f"{a.label}: {format_value(v, a.unit)}" for a, v in ((chart.x, point.x), (chart.y, point.y))]
        hover = "\n".join(filter(None, [point.label or point.series, *figures]))
        scene.markers.append(Markers([x], [y], style.colour(look), style.symbol(look), hover=[hover]))
        if point.highlight:
            scene.markers.append(Markers([x], [y], style.colour(look), "ring", hollow=True))
        if point.series and all(entry.text != point.series for entry in scene.legend):
            scene.legend.append(LegendEntry(point.series, style.colour(look), style.symbol(look)))
