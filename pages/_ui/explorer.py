"""A slider whose charts and table answer in the browser (explorer.js). The server hears only where it was left."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from fairdash.charts.spec import Axis, Lines
from fairdash.charts.style import colour
from fairdash.views.scores.explorer import Explorer, Stop
from pages._ui.components import browser_half, carry_on
from pages._ui.shell.session import workspace

_in_browser = browser_half(__file__)


@dataclass(frozen=True)
class Position:
    value: float | None = None
    """None until the slider has been moved."""
    choices: tuple[int, ...] = ()
    """The option chosen on each switch."""


def position_of(key: str) -> Position:
    """Where the auditor left an explorer, on this page or on an earlier visit to it."""
    kept = workspace().kept
    if sent := (st.session_state.get(key) or {}).get("position"):
        kept[key] = Position(float(sent["value"]), tuple(map(int, sent["choices"])))
    return kept.get(key, Position())


def show_explorer(explorer: Explorer, key: str) -> None:
    data = {
        "label": explorer.label,
        "start": explorer.start,
        "isCutoff": explorer.is_cutoff,
        "shortcuts": list(explorer.shortcuts.items()),
        "switches": [[label, list(options)] for label, options in explorer.switches.items()],
        "choices": list(explorer.choices),
        "columns": list(explorer.columns),
        "groups": [{"name": name, **_look(style)} for name, style in explorer.groups.items()],
        "caption": explorer.caption,
        "tracks": [
            {"charts": [_chart(chart) for chart in track.charts], "stops": [_stop(stop) for stop in track.stops]}
            for track in explorer.tracks
        ],
    }
    _in_browser(key=key, data=data, on_position_change=carry_on)


def _look(style: int, dashed: bool = False) -> dict[str, Any]:
    """Colours come round again among many groups, and are then told apart by a dash."""
    repeats = any(colour(earlier) == colour(style) for earlier in range(min(style, 50)))
    return {"colour": colour(style), "dashed": dashed or repeats}


def _numbers(values: Iterable[float | None], decimals: int | None = None) -> list[float | None]:
    finite = (value if value is not None and math.isfinite(value) else None for value in values)
    return [value if value is None or decimals is None else round(value, decimals) for value in finite]


def _axis(axis: Axis) -> dict[str, Any]:
    return {"label": axis.label, "unit": str(axis.unit), "low": axis.low, "high": axis.high}


def _moving_parts(chart: Lines) -> dict[str, Any]:
    return {
        "title": chart.title,
        "heights": [_numbers(curve.y, 4) for curve in chart.curves],
        "marks": [[mark.label, *_numbers([mark.x, mark.y])] for mark in chart.marks],
    }


def _chart(chart: Lines) -> dict[str, Any]:
    curves = [
        {"name": curve.name, "x": _numbers(curve.x), "points": curve.points, **_look(curve.style or 0, curve.dashed)}
        for curve in chart.curves
    ]
    return _moving_parts(chart) | {"caption": chart.caption, "x": _axis(chart.x), "y": _axis(chart.y), "curves": curves}


def _stop(stop: Stop) -> dict[str, Any]:
    charts = {place: _moving_parts(chart) for place, chart in stop.charts.items()}
    return vars(stop) | {"charts": charts}
