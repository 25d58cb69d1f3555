"""Layout of a matrix: a table in which each cell is a number and a bar."""

from dataclasses import replace
from typing import NamedTuple

from fairdash.charts import style
from fairdash.charts.scene import Box, Label, LegendEntry, Scale, Scene, Stroke
from fairdash.charts.spec import Gauge, Matrix
from fairdash.charts.style import GREY, text_height, text_width, wrap
from fairdash.formatting import Unit

_CHANCE_SHADE = "#80808055"


class Fractions(NamedTuple):
    """Where a gauge's parts lie along its cell, from 0 to 1."""

    zero: float
    value: float
    low: float
    high: float
    chance: float


def _scale_of(gauge: Gauge) -> Unit:
    """Gaps in points and shares are both parts of a hundred."""
    return "share" if gauge.unit == "points" else gauge.unit


def _gauges_on_the_scales(matrix: Matrix) -> list[Gauge]:
    return [*(gauge for row in matrix.cells for gauge in row), *matrix.scaled_with]


def fractions(matrix: Matrix) -> list[list[Fractions | None]]:
    """Cells of one unit share a scale, so that their bars can be compared down a column as well as along a row."""
    ends: dict[Unit, tuple[float, float]] = {}
    for gauge in _gauges_on_the_scales(matrix):
        least, most = ends.get(_scale_of(gauge), (0.0, 0.0))
        reached = [figure for figure in (gauge.value, gauge.high, gauge.chance) if figure is not None]
        ends[_scale_of(gauge)] = min(least, gauge.value or 0), max([most, *reached])

    def along(gauge: Gauge) -> Fractions | None:
        if gauge.value is None:
            return None
        least, most = ends[_scale_of(gauge)]
        low, high = (gauge.value if end is None else end for end in (gauge.low, gauge.high))
        figures = (0, gauge.value, low, high, gauge.chance or 0)
        return Fractions(*(min(max((figure - least) / (most - least or 1), 0), 1) for figure in figures))

    return [[along(gauge) for gauge in row] for row in matrix.cells]


def lay_out_matrix(matrix: Matrix, width: float) -> Scene:
    names = [wrap(name, min(width * 0.3, 16)) for name in matrix.rows]
    left, count = max(map(text_width, names), default=0) + 0.8, max(len(matrix.columns), 1)
    cell = (width - left - 0.5) / count
    texts = [[wrap(gauge.text, cell - 0.8, most_lines=3) for gauge in row] for row in matrix.cells]
    pitch = max(max((text_height(text) for row in texts for text in row), default=0) + 1.9, *map(text_height, names))
    middles = [(row + 0.5) * pitch for row in range(len(names))]
    x = Scale("", -0.5 / cell, count, [], [], grid=False)
    y = Scale("", pitch * len(names), 0, middles, names, grid=False)
    headings = [wrap(name, (cell - 0.8)) for name in matrix.columns]
    scene = Scene(x, y, cell * count, y.start, left, 0.5, top=max(map(text_height, headings), default=0) + 0.6)
    scene.labels += [Label(at, 0, text, "left", (0, 0.3 + text_height(text) / 2)) for at, text in enumerate(headings)]
    for row, (middle, placed) in enumerate(zip(middles, fractions(matrix), strict=True)):
        scene.strokes.append(Stroke([0, count], [middle - pitch / 2] * 2, style.FAINT, thin=True))
        for column, parts in enumerate(placed):
            rise, ink = (0.6, None) if parts else (0, GREY)
            scene.labels.append(Label(column, middle, texts[row][column], "left", (0, rise), ink))
            if parts:
                _add_gauge(scene, matrix.cells[row][column], parts, column, middle + pitch / 2 - 0.9)
    scene.legend.append(LegendEntry("Interval", style.WHISKER, line="solid"))
    if any(gauge.chance for row in matrix.cells for gauge in row):
        scene.legend.append(LegendEntry("Range of chance", _CHANCE_SHADE, hatch=""))
    return scene


def _add_gauge(scene: Scene, gauge: Gauge, parts: Fractions, column: int, y: float) -> None:
    zero, value, low, high, chance = (column + 0.9 * fraction for fraction in parts)
    if gauge.chance:
        scene.boxes.append(Box(zero, chance, y, 1.1, _CHANCE_SHADE))
    scene.boxes.append(Box(zero, value, y, 0.6, style.BAR, hover=gauge.description))
    scene.strokes.append(Stroke([low, high], [y, y], style.WHISKER))


def some_columns(matrix: Matrix, columns: slice) -> Matrix:
    """A part that keeps the scales of the whole."""
    cells = [row[columns] for row in matrix.cells]
    return replace(matrix, columns=matrix.columns[columns], cells=cells, scaled_with=_gauges_on_the_scales(matrix))
