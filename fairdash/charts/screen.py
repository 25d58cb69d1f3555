"""Drawing a chart for the screen, with Plotly. Text takes the page's colour, so one figure suits light and dark."""

import math
from collections import defaultdict
from collections.abc import Sequence
from html import escape
from typing import Any

import plotly.graph_objects as go

from fairdash.charts.layout import lay_out
from fairdash.charts.scene import Box, Label, LegendEntry, Markers, Place, Scale, Scene, Stroke
from fairdash.charts.spec import Chart
from fairdash.charts.style import FAINT, Symbol, text_height, text_width, wrap

# Plotly's toolbar includes a button that uploads the chart.
CONFIG = {"displayModeBar": False, "showSendToCloud": False, "scrollZoom": False, "showTips": False}

_EM = 13
FULL_WIDTH = 64
"""In ems, of a page's whole width."""
_SYMBOLS = {"tick": "line-ns", "ring": "circle"}

_Trace = dict[str, Any]


def screen_figure(chart: Chart, width: float = FULL_WIDTH) -> go.Figure:
    """The plot and its legend. The page sets the title, caption and source line, which it can wrap."""
    scene = lay_out(chart, width)
    names = [wrap(entry.text, width / 2) for entry in scene.legend]
    below = scene.x.label_depth + text_height(wrap(scene.x.label, scene.width)) + 1.6
    # Plotly lays the legend out and takes its room from the plot, so the figure only allows for about that much.
    legend = _legend_height(names, scene.width)
    above_names = 1 + scene.top / scene.height
    margins = {"l": scene.left * 0.9 + 1, "r": min(scene.right, 8), "t": scene.top, "b": below}
    layout = {
        "height": round((legend + scene.top + scene.height + below) * _EM),
        "margin": {side: ems * _EM for side, ems in margins.items()},
        "font": {"size": _EM},
        "xaxis": _axis(scene.x, wrap(scene.x.label, scene.width)) | {"tickangle": -90 if scene.x.upright else 0},
        "yaxis": _axis(scene.y, scene.y.label),
        "annotations": [_annotation(label) for label in scene.labels],
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": above_names,
            "yanchor": "bottom",
            "itemclick": False,
            "itemdoubleclick": False,
            "font": {"size": _EM},
            "maxheight": 1,
        },
        "showlegend": bool(names),
        "barmode": "overlay",
        "hovermode": "closest",
        "hoverlabel": {"align": "left"},
        "dragmode": False,
    }
    entries = [_legend_trace(entry, name) for entry, name in zip(scene.legend, names, strict=True)]
    traces = [{"showlegend": False, "hoverinfo": "skip"} | trace for trace in _traces(scene)]
    # Validation is most of Plotly's cost, and these few shapes are validated in the tests instead.
    return go.Figure({"data": [*traces, *entries], "layout": layout}, _validate=False)


def _legend_height(names: Sequence[str], width: float) -> float:
    """It has one line or else columns of equal width. The page may be narrower than it was laid out for."""
    widths, available = [text_width(name) * 0.9 + 4 for name in names], width * 0.8
    if sum(widths) <= available:
        return 2.5 * bool(names)
    return 1 + math.ceil(len(names) / max(available // max(widths), 1)) * (max(map(text_height, names)) + 0.3)


def _text(text: str) -> str:
    """Plotly reads HTML tags in its text, and maths between dollar signs."""
    return escape(text, quote=False).replace("$", "&#36;").replace("%{", "%&#123;").replace("\n", "<br>")


def _axis(scale: Scale, title: str) -> dict[str, Any]:
    return {
        "type": "linear",
        "title": {"text": _text(title), "font": {"size": _EM}, "standoff": 16},
        "range": [scale.start, scale.end],
        "tickvals": list(scale.ticks),
        "ticktext": [_text(label) for label in scale.tick_labels],
        "tickfont": {"size": _EM},
        "showgrid": scale.grid,
        "gridcolor": _colour(FAINT),
        "zeroline": False,
        "fixedrange": True,
        "automargin": True,
    }


def _colour(colour: str, opacity: float = 1.0) -> str:
    red, green, blue, alpha = bytes.fromhex(colour[1:].ljust(8, "f"))
    return f"rgba({red},{green},{blue},{opacity * alpha / 255:.2f})"


def _annotation(label: Label) -> dict[str, Any]:
    return {
        "x": label.x,
        "y": label.y,
        "text": _text(label.text),
        "showarrow": False,
        "borderpad": 0,
        "xanchor": label.align,
        "align": label.align,
        "yanchor": "middle",
        "xshift": label.shift[0] * _EM,
        "yshift": label.shift[1] * _EM,
        "font": {"size": _EM} | ({"color": label.colour} if label.colour else {}),
    }


def _traces(scene: Scene) -> list[_Trace]:
    """Shapes that look alike share a trace, since the browser's work grows with the number of traces."""
    strokes: dict[tuple[str, bool, bool], list[Stroke]] = defaultdict(list)
    for stroke in scene.strokes:
        strokes[stroke.colour, stroke.dashed, stroke.thin].append(stroke)
    markers: dict[tuple[str, Symbol | None, bool, bool], list[Markers]] = defaultdict(list)
    for some in scene.markers:
        markers[some.colour, some.symbol, some.hollow, bool(some.hover)].append(some)
    traces: list[_Trace] = [_boxes(scene.boxes)] if scene.boxes else []
    for band in scene.bands:
        fill = {"fill": "toself", "fillcolor": _colour(band.colour, 0.16)}
        traces.append({"type": "scatter", "mode": "none", "x": list(band.x), "y": list(band.y), **fill})
    for (colour, dashed, thin), lines in strokes.items():
        x = [None if math.isnan(value) else value for line in lines for value in (*line.x, math.nan)]
        y = [None if math.isnan(value) else value for line in lines for value in (*line.y, math.nan)]
        traces.append({"type": "scatter", "mode": "lines", "x": x, "y": y, "line": _line(colour, dashed, thin)})
    for (colour, symbol, hollow, _), sets in markers.items():
        points = {"x": [x for some in sets for x in some.x], "y": [y for some in sets for y in some.y]}
        look = {"marker": _marker(colour, symbol, hollow), "cliponaxis": False}
        hover = _hover([text for some in sets for text in some.hover])
        places = [some.places[at] if some.places else None for some in sets for at in range(len(some.x))]
        traces.append({"type": "scatter", "mode": "markers", **points, **look, **hover, **_clickable(places)})
    return traces


def _hover(texts: list[str]) -> _Trace:
    wrapped = ["\n".join(wrap(line, 40) if len(line) > 60 else line for line in text.split("\n")) for text in texts]
    return {"hoverinfo": "text", "hovertext": [_text(text) for text in wrapped]} if texts else {}


def _clickable(places: Sequence[Place | None]) -> _Trace:
    """A click tells the page which value it was on, and dims nothing."""
    return {"customdata": [list(place or ()) for place in places], "unselected": {"marker": {"opacity": 1}}}


def _line(colour: str, dashed: bool, thin: bool = False) -> dict[str, Any]:
    return {"color": _colour(colour), "dash": "5px,4px" if dashed else "solid", "width": 1.2 if thin else 2}


def _marker(colour: str, symbol: Symbol | None, hollow: bool) -> dict[str, Any]:
    if symbol is None:
        return {"color": _colour(colour, 0)}
    return {
        "symbol": _SYMBOLS.get(symbol, symbol) + ("-open" if hollow else ""),
        "color": colour,
        "size": {"ring": 18, "tick": 16}.get(symbol, 9),
        "line": {"color": colour, "width": 2 if symbol == "tick" else 1.5 if hollow else 0},
    }


def _boxes(boxes: list[Box]) -> _Trace:
    fills = [_colour(box.colour, 0 if box.hollow else 1) for box in boxes]
    return {
        "type": "bar",
        "orientation": "h",
        "base": [box.left for box in boxes],
        "x": [box.right - box.left for box in boxes],
        "y": [box.middle for box in boxes],
        "width": [box.height for box in boxes],
        "marker": {
            "color": fills,
            "line": {"color": [_colour(box.colour) for box in boxes], "width": 1},
            "pattern": _pattern(["" if box.hollow else box.hatch for box in boxes]),
        },
        **_hover([box.hover for box in boxes]),
        **_clickable([box.place for box in boxes]),
    }


def _pattern(shape: str | list[str]) -> dict[str, Any]:
    return {"shape": shape, "fillmode": "overlay", "fgcolor": "white", "size": 6, "solidity": 0.25}


def _legend_trace(entry: LegendEntry, name: str) -> _Trace:
    trace = {"name": _text(name), "x": [None], "y": [None], "showlegend": True, "hoverinfo": "skip"}
    if entry.hatch is not None:
        fill = _colour(entry.colour, 0 if entry.hollow else 1)
        look = {"color": fill, "line": {"color": _colour(entry.colour), "width": 1}, "pattern": _pattern(entry.hatch)}
        return trace | {"type": "bar", "orientation": "h", "marker": look}
    mode = "+".join(part for part, wanted in (("lines", entry.line), ("markers", entry.symbol)) if wanted)
    look = {
        "line": _line(entry.colour, entry.line == "dashed"),
        "marker": _marker(entry.colour, entry.symbol, entry.hollow),
    }
    return trace | {"type": "scatter", "mode": mode or "markers", **look}
