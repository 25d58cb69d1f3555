"""A laid-out chart: a few shapes on linear axes, which is all that a renderer has to know."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from fairdash.charts.spec import Axis
from fairdash.charts.style import Symbol, text_height, text_width
from fairdash.formatting import MINUS, display_scale, unit_label

Align = Literal["left", "center", "right"]
Place = tuple[int, int]
"""Which of a chart's values a shape draws: its category and series, its point and curve, or its row and column."""


@dataclass(frozen=True)
class Scale:
    """An axis as drawn. `start` lies at the left or bottom, and may be the greater end."""

    label: str
    start: float
    end: float
    ticks: Sequence[float]
    tick_labels: Sequence[str]
    grid: bool = True
    log: bool = False
    upright: bool = False
    """Whether the tick labels are turned to read upwards."""

    def place(self, value: float | None) -> float:
        """Where a value is drawn: NaN if it is undefined, and at the edge if it lies beyond."""
        if value is None or math.isnan(value):
            return math.nan
        if self.log:
            value = math.log10(value) if value > 0 else -math.inf
        return float(min(max(value, min(self.start, self.end)), max(self.start, self.end)))

    @property
    def label_depth(self) -> float:
        """How far the tick labels of a horizontal axis reach below it."""
        return max(map(text_width if self.upright else text_height, self.tick_labels), default=0)

    def fraction(self, position: float) -> float:
        return (position - self.start) / (self.end - self.start)


@dataclass(frozen=True)
class Stroke:
    """A line, broken at NaN."""

    x: Sequence[float]
    y: Sequence[float]
    colour: str
    dashed: bool = False
    thin: bool = False


@dataclass(frozen=True)
class Band:
    x: Sequence[float]
    y: Sequence[float]
    colour: str


@dataclass(frozen=True)
class Markers:
    """With no symbol they are invisible, and only carry the hover text."""

    x: Sequence[float]
    y: Sequence[float]
    colour: str
    symbol: Symbol | None
    hollow: bool = False
    hover: Sequence[str] = ()
    places: Sequence[Place] = ()


@dataclass(frozen=True)
class Box:
    left: float
    right: float
    middle: float
    height: float
    colour: str
    hatch: str = ""
    hollow: bool = False
    hover: str = ""
    place: Place | None = None


@dataclass(frozen=True)
class Label:
    """Text centred vertically on a position, then moved right and up by `shift` ems."""

    x: float
    y: float
    text: str
    align: Align = "center"
    shift: tuple[float, float] = (0.0, 0.0)
    colour: str | None = None


@dataclass(frozen=True)
class LegendEntry:
    """An entry in the legend."""

    text: str
    colour: str
    symbol: Symbol | None = None
    line: Literal["solid", "dashed"] | None = None
    hatch: str | None = None
    """Given, even if empty, the entry is a swatch."""
    hollow: bool = False


@dataclass
class Scene:
    """Shapes, with the plot's size and the room that labels need around it, in ems."""

    x: Scale
    y: Scale
    width: float
    height: float
    left: float
    right: float
    top: float = 0.4
    bands: list[Band] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    strokes: list[Stroke] = field(default_factory=list)
    markers: list[Markers] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    legend: list[LegendEntry] = field(default_factory=list)


def extent(axis: Axis, values: Iterable[float | None]) -> tuple[float, float]:
    """The least and greatest value to be shown. An end that the axis sets gives way to data beyond it."""
    floor = 0 if axis.log else -math.inf
    shown = [value for value in (*values, axis.low, axis.high) if value is not None and floor < value < math.inf]
    if not shown:
        return (1.0, 1.0) if axis.log else (0.0, 1.0)
    return float(min(shown)), float(max(shown))


def numeric_scale(axis: Axis, values: Iterable[float | None], length: float, *, vertical: bool = False) -> Scale:
    """An axis `length` ems long that holds all the values, with round ticks that do not collide."""
    low, high = extent(axis, values)
    if axis.log:
        low, high = math.log10(low), math.log10(high)
    if math.isclose(low, high, abs_tol=1e-12):
        low, high = _around_one_value(axis, low, high)
    margin = (high - low) * 0.6 / length
    if axis.names:
        every = math.ceil(len(axis.names) * (max(map(text_width, axis.names.values())) + 1.2) / length)
        return Scale(axis.label, low - margin, high + margin, [*axis.names][::every], [*axis.names.values()][::every])
    for count in range(max(2, min(8, int(length / 2.5))), 0, -1):
        ticks = _ticks(low, high, count, log=axis.log)
        labels = _tick_labels(ticks, axis)
        if vertical or sum(text_width(label) + 1.2 for label in labels) <= length:
            break
    label = axis.label + unit_label(axis.unit) + (" (log scale)" if axis.log else "")
    positions = [math.log10(tick) for tick in ticks] if axis.log else ticks
    return Scale(label, low - margin, high + margin, positions, labels, log=axis.log)


def _around_one_value(axis: Axis, low: float, high: float) -> tuple[float, float]:
    """Ends for an axis whose values are all alike. One that is at 0 begins there."""
    if axis.log:
        return low - 0.3, high + 0.3
    if low == 0:
        return low, high + 1 / display_scale(axis.unit)
    spread = max(abs(low) / 10, 1e-3)
    return low - spread, high + spread


def _ticks(low: float, high: float, count: int, *, log: bool) -> list[float]:
    """About `count` round values between two ends, which on a log axis are given as powers of ten."""
    from matplotlib.ticker import Locator, LogLocator, MaxNLocator

    locator: Locator = MaxNLocator(count, steps=[1, 2, 5, 10], min_n_ticks=1)
    if log and high - low >= 0.8:
        locator = LogLocator(subs=(1, 2, 5) if (high - low) * 3 <= count else (1,), numticks=count + 1)
    ends = (10**low, 10**high) if log else (low, high)
    # A locator also offers a tick beyond each end, which may be too large for a number.
    with np.errstate(over="ignore"):
        offered = [float(tick) for tick in locator.tick_values(*ends)]
    return [tick for tick in offered if ends[0] <= tick <= ends[1] or any(math.isclose(tick, end) for end in ends)]


def _tick_labels(ticks: list[float], axis: Axis) -> list[str]:
    suffix = "%" if axis.unit == "share" else ""
    return [f"{tick * display_scale(axis.unit):,.12g}".replace("-", MINUS) + suffix for tick in ticks]
