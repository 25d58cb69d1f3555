"""Layout of the charts that list categories down the side: dots, bars and heat maps."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

from fairdash.charts import style
from fairdash.charts.layout_matrix import some_columns
from fairdash.charts.marks import add_marks
from fairdash.charts.scene import Box, Label, LegendEntry, Markers, Place, Scale, Scene, Stroke, extent, numeric_scale
from fairdash.charts.spec import NEUTRAL, Bars, Chart, Dots, HeatMap, Matrix
from fairdash.charts.style import GREY, text_height, text_width, widest_word, wrap
from fairdash.formatting import format_bare, format_digits, format_estimate, format_value, is_undefined

_Item = TypeVar("_Item")

_SMALL = "Too few people to rely on"
_CHANCE = "Chance level"
_SERIES_HEIGHT = 1.25
_MOST_HEAT_COLUMNS = 9
_NARROWEST_GAUGE = 6.5
_MOST_WIDENING = 1.5
"""How far the column of names grows to keep a long word whole."""
_UPRIGHT_LENGTH = 16


def _at(items: Sequence[_Item], index: int) -> _Item | None:
    return items[index] if len(items) else None


def _row_scale(title: str, names: Sequence[str], width: float, least: float) -> tuple[Scale, list[float], float]:
    """An axis counted in ems from the top, with the rows' heights and the width of their names."""
    width = min(max(width, widest_word(names)), width * _MOST_WIDENING)
    labels = [wrap(name, width) for name in names]
    heights = [max(least, text_height(label) + 0.5) for label in labels]
    middles, total = [], 0.0
    for height in heights:
        middles.append(total + height / 2)
        total += height
    total = max(total, 2.0)
    title = wrap(title, max(total, 7, widest_word([title])), most_lines=4)
    label_width = max(map(text_width, labels), default=0) + 0.8 + (text_height(title) + 0.5 if title else 0)
    return Scale(title, total, 0, middles, labels, grid=False), heights, label_width


def values_of(chart: Dots | Bars) -> list[float | None]:
    values = [value for one in chart.series for part in (one.values, one.low, one.high, one.chance) for value in part]
    for one in chart.series:
        values += [end for start, by in zip(one.starts, one.values, strict=False) for end in (start, start + (by or 0))]
    return [*values, *(mark.x for mark in chart.marks), *([0.0] if isinstance(chart, Bars) else [])]


def _written(value: float | None, chart: Dots | Bars) -> str:
    """The axis names a unit that is in words."""
    return "" if is_undefined(value) else format_bare(value, chart.x.unit)


def lay_out_rows(chart: Dots | Bars, width: float) -> Scene:
    least = _SERIES_HEIGHT * len(chart.series) + 0.75
    y, heights, left = _row_scale(chart.category_label, chart.categories, width * 0.34, least)
    right = 1.0 + max((text_width(_written(value, chart)) for one in chart.series for value in one.values), default=0)
    right = max(right, 2.5)
    x = numeric_scale(chart.x, values_of(chart), width - left - right)
    scene = Scene(x, y, width - left - right, y.start, left, right)
    for middle, height in zip(y.ticks[1:], heights[1:], strict=True):
        scene.strokes.append(Stroke([x.start, x.end], [middle - height / 2] * 2, style.FAINT, thin=True))
    for position, series in enumerate(chart.series):
        own = position if series.style is None else series.style
        offset = (position - (len(chart.series) - 1) / 2) * _SERIES_HEIGHT
        for row, middle in enumerate(y.ticks):
            by_category = _at(chart.category_styles, row) if len(chart.series) == 1 else None
            _add_value(scene, chart, (row, position), middle + offset, own if by_category is None else by_category)
        is_a_group = series.style not in (None, NEUTRAL) and series.name != chart.x.label
        if len(chart.series) > 1 or (is_a_group and not chart.category_styles):
            hatch = style.hatch(own) if len(chart.series) > 1 else ""
            entry = LegendEntry(series.name, style.colour(own), style.symbol(own))
            scene.legend.append(replace(entry, symbol=None, hatch=hatch) if isinstance(chart, Bars) else entry)
    if any(not is_undefined(value) for series in chart.series for value in series.chance):
        scene.legend.append(LegendEntry(_CHANCE, GREY, "tick"))
    if any(shape.hollow for shape in scene.markers) or any(box.hollow for box in scene.boxes):
        entry = LegendEntry(_SMALL, GREY, "circle", hollow=True)
        scene.legend.append(replace(entry, symbol=None, hatch="") if isinstance(chart, Bars) else entry)
    add_marks(scene, chart.marks)
    return scene


def _add_value(scene: Scene, chart: Dots | Bars, place: Place, y: float, look: int) -> None:
    row, series = place[0], chart.series[place[1]]
    value, low, high, chance = (_at(part, row) for part in (series.values, series.low, series.high, series.chance))
    several, small, colour = len(chart.series) > 1, bool(_at(series.small, row)), style.colour(look)
    if is_undefined(value):
        text = wrap(series.name, scene.width / 2, most_lines=1) + f": {chart.absent}" if several else chart.absent
        scene.labels.append(Label(scene.x.start, y, text, "left", (0.9, 0), GREY))
        return
    lines = [chart.categories[row], series.name if several else "", format_estimate(value, low, high, chart.x.unit)]
    hover = "\n".join(filter(None, [*lines, _SMALL if small else ""]))
    x = scene.x.place(value)
    if isinstance(chart, Bars):
        hatch = style.hatch(look) if several else ""
        start = _at(series.starts, row) or 0.0
        left, right = scene.x.place(start), scene.x.place(start + (value or 0.0))
        scene.boxes.append(Box(left, right, y, _SERIES_HEIGHT * 0.84, colour, hatch, small, hover, place))
    else:
        scene.markers.append(Markers([x], [y], colour, style.symbol(look), small, [hover], [place]))
    if not (is_undefined(low) and is_undefined(high)):
        ends = [scene.x.place(value if is_undefined(end) else end) for end in (low, high)]
        on_bar = isinstance(chart, Bars)
        scene.strokes.append(Stroke(ends, [y, y], style.WHISKER if on_bar else colour, thin=small and not on_bar))
    if not is_undefined(chance):
        hint = f"{_CHANCE}: {format_value(chance, chart.x.unit)}"
        scene.markers.insert(0, Markers([scene.x.place(chance)], [y], GREY, "tick", hover=[hint]))
    scene.labels.append(Label(scene.x.end, y, _written(value, chart), "right", (scene.right - 0.2, 0)))


def lay_out_heat_map(chart: HeatMap, width: float) -> Scene:
    y, _, left = _row_scale(chart.row_label, chart.rows, width * 0.28, 0)
    columns = max(len(chart.columns), 1)
    cell = min((width - left - 0.5) / columns, 12)
    texts = [
        [_cell_text(chart, row, column, cell) for column in range(len(chart.columns))] for row in range(len(chart.rows))
    ]
    tallest = max((text_height(text) for row in texts for text in row), default=0)
    y, heights, _ = _row_scale(chart.row_label, chart.rows, width * 0.28, max(tallest, 1.25) + 0.9)
    x = _column_scale(chart, cell)
    scene = Scene(x, y, cell * columns, y.start, left, width - left - cell * columns)
    shaded = _shaded(chart)
    low, high = extent(chart.scale, shaded)
    origin = low if chart.centre is None else chart.centre
    reach = max(high - origin, origin - low) or 1.0
    for row, middle in enumerate(y.ticks):
        for column, value in enumerate(chart.values[row]):
            plain = value is None or math.isnan(value) or _is_small(chart, row, column)
            strength = 0.0 if value is None or plain else min(max((value - origin) / reach, -1), 1)
            hover = f"{chart.rows[row]}\n{chart.columns[column]}\n{_cell_text(chart, row, column, 40)}"
            fill, edge = style.FAINT if plain else style.shade(strength), 0.1 / cell
            box = Box(column + edge, column + 1 - edge, middle, heights[row] - 0.2, fill, hollow=plain, hover=hover)
            scene.boxes.append(replace(box, place=(row, column)))
            if texts[row][column]:
                ink = None if plain else "#ffffff" if abs(strength) > 0.62 else "#111111"
                scene.labels.append(Label(column + 0.5, middle, texts[row][column], colour=ink))
    for value in dict.fromkeys([low, origin, high] if shaded else []):
        text = ("" if scene.legend else f"{chart.scale.label}: ") + format_value(value, chart.scale.unit)
        scene.legend.append(LegendEntry(text, style.shade((value - origin) / reach), hatch=""))
    if any(_is_small(chart, row, column) for row, column, _ in _defined_cells(chart)):
        scene.legend.append(LegendEntry(f"* {_SMALL}", GREY, hatch="", hollow=True))
    return scene


def _column_scale(chart: HeatMap, cell: float) -> Scale:
    """Names lie beneath their columns, or stand upright where a word is wider than its column."""
    upright = widest_word(chart.columns) > cell - 0.4
    if upright:
        names = [wrap(name, _UPRIGHT_LENGTH, max(1, int(cell / style.LINE_HEIGHT))) for name in chart.columns]
    else:
        names = [wrap(name, cell - 0.4, most_lines=12) for name in chart.columns]
    middles = [index + 0.5 for index in range(len(names))]
    return Scale(chart.column_label, 0, max(len(names), 1), middles, names, grid=False, upright=upright)


def _is_small(chart: HeatMap, row: int, column: int) -> bool:
    return bool(len(chart.small) and chart.small[row][column])


def _defined_cells(chart: HeatMap) -> list[tuple[int, int, float | None]]:
    """Each with its row, its column and its value."""
    return [
        (row, column, value)
        for row, values in enumerate(chart.values)
        for column, value in enumerate(values)
        if not is_undefined(value)
    ]


def _shaded(chart: HeatMap) -> list[float | None]:
    return [value for row, column, value in _defined_cells(chart) if not _is_small(chart, row, column)]


def _cell_text(chart: HeatMap, row: int, column: int, width: float) -> str:
    """What is written in a cell, which is nothing where it would spill into the next."""
    value, note = chart.values[row][column], chart.notes[row][column] if len(chart.notes) else ""
    note = wrap(note, width - 0.4, most_lines=3) if widest_word([note]) <= width - 0.4 and width > 3.5 else ""
    if value is None or math.isnan(value):
        return note or "–"
    star = "*" if _is_small(chart, row, column) else ""
    for figure in (format_value(value, chart.scale.unit), format_digits(value, chart.scale.unit)):
        if text_width(figure + star) <= width:
            return f"{figure}{star}\n{note}".strip()
    return star


def split_to_fit(chart: Chart, width: float, height: float) -> list[Chart]:
    """The chart, or parts of it on one scale, with no plot more than `height` ems tall nor too wide to read."""
    parts: list[Chart] = [chart]
    if isinstance(chart, Dots | Bars):
        low, high = extent(chart.x, values_of(chart))
        runs = _runs(len(chart.categories), lay_out_rows(chart, width).height / height)
        parts = [some_rows(replace(chart, x=replace(chart.x, low=low, high=high)), rows) for rows in runs]
    elif isinstance(chart, HeatMap):
        low, high = extent(chart.scale, _shaded(chart))
        fixed, parts = replace(chart, scale=replace(chart.scale, low=low, high=high)), []
        for columns in _runs(len(chart.columns), len(chart.columns) / _MOST_HEAT_COLUMNS):
            tall = lay_out_heat_map(_some_cells(fixed, slice(None), columns), width).height
            parts += [_some_cells(fixed, rows, columns) for rows in _runs(len(chart.rows), tall / height)]
    elif isinstance(chart, Matrix):
        across = _runs(len(chart.columns), len(chart.columns) * _NARROWEST_GAUGE / (width * 0.7))
        parts = [some_columns(chart, columns) for columns in across]
    if len(parts) < 2:
        return [chart]
    return [replace(part, title=f"{chart.title} (part {n} of {len(parts)})") for n, part in enumerate(parts, 1)]


def _runs(length: int, least_parts: float) -> list[slice]:
    size = max(1, math.ceil(length / max(1, math.ceil(least_parts))))
    return [slice(start, start + size) for start in range(0, length, size)]


def some_rows(chart: Dots | Bars, rows: slice | Sequence[int]) -> Dots | Bars:
    kept = range(len(chart.categories))[rows] if isinstance(rows, slice) else rows

    def of(items: Sequence[_Item]) -> list[_Item]:
        return [items[row] for row in kept] if len(items) else []

    by_row = ("values", "low", "high", "chance", "small", "starts")
    changes: list[dict[str, Any]] = [{part: of(getattr(one, part)) for part in by_row} for one in chart.series]
    series = [replace(one, **changed) for one, changed in zip(chart.series, changes, strict=True)]
    return replace(chart, categories=of(chart.categories), category_styles=of(chart.category_styles), series=series)


def _some_cells(chart: HeatMap, rows: slice, columns: slice) -> HeatMap:
    return replace(
        chart,
        rows=chart.rows[rows],
        columns=chart.columns[columns],
        values=[row[columns] for row in chart.values[rows]],
        notes=[row[columns] for row in chart.notes[rows]],
        small=[row[columns] for row in chart.small[rows]],
    )
