"""Turning a chart into a scene, once for both renderers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from fairdash.charts.layout_matrix import lay_out_matrix
from fairdash.charts.layout_plane import lay_out_plane, values_across, values_up
from fairdash.charts.layout_rows import lay_out_heat_map, lay_out_rows, values_of
from fairdash.charts.scene import Scene, extent
from fairdash.charts.spec import Axis, Bars, Chart, Dots, HeatMap, Matrix, Values
from fairdash.charts.style import in_grey


def lay_out(chart: Chart, width: float) -> Scene:
    """Lay the chart out `width` ems wide, labels included."""
    match chart:
        case Dots() | Bars():
            scene = lay_out_rows(chart, width)
        case HeatMap():
            scene = lay_out_heat_map(chart, width)
        case Matrix():
            scene = lay_out_matrix(chart, width)
        case _:
            scene = lay_out_plane(chart, width)
    return _in_greyscale(scene) if chart.greyscale else scene


def _in_greyscale(scene: Scene) -> Scene:
    greyed: dict[str, Any] = {
        kind: [replace(shape, colour=shape.colour and in_grey(shape.colour)) for shape in getattr(scene, kind)]
        for kind in ("bands", "boxes", "strokes", "markers", "labels", "legend")
    }
    return replace(scene, **greyed)


def on_the_scale_of(chart: Chart, other: Chart) -> Chart:
    """The chart with axes wide enough for another of its kind, so that the two can be read side by side."""

    def holding(axis: Axis, values: Values) -> Axis:
        low, high = extent(axis, values)
        return replace(axis, low=low, high=high)

    if isinstance(chart, Dots | Bars) and isinstance(other, Dots | Bars):
        return replace(chart, x=holding(chart.x, [*values_of(chart), *values_of(other)]))
    if isinstance(chart, HeatMap) and isinstance(other, HeatMap):
        return replace(chart, scale=holding(chart.scale, [v for row in (*chart.values, *other.values) for v in row]))
    if isinstance(chart, Dots | Bars | HeatMap | Matrix) or isinstance(other, Dots | Bars | HeatMap | Matrix):
        return chart
    across, up = [*values_across(chart), *values_across(other)], [*values_up(chart), *values_up(other)]
    return replace(chart, x=holding(chart.x, across), y=holding(chart.y, up))


def footnote(chart: Chart) -> str:
    """The sample size, scope and source, as one line."""
    parts: Sequence[str] = (chart.sample and f"Sample: {chart.sample}", chart.scope, chart.source)
    return " ".join(part.rstrip(".") + "." for part in parts if part)
