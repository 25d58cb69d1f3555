"""What a chart shows, as plain data. `screen` draws it with Plotly and `files` with Matplotlib.

Values are raw (a share is 0.448, not 44.8) and `None` where undefined; the unit says how they are shown. Strings are
literal text. A *style* is a group's position in its attribute, which gives it one colour and marker in every
chart; left out, a series takes the style of its position in the chart.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from fairdash.formatting import UNDEFINED, Unit

Values = Sequence[float | None]
FileFormat = Literal["pdf", "svg", "png"]
Size = Literal["column", "page", "slide"]

NEUTRAL = -1
"""The style of something that is not a group, such as a chance level or the overall rate: grey."""


@dataclass(frozen=True)
class Axis:
    """A numeric axis. An end left out fits the data. Do not put the unit in the label: it is added."""

    label: str
    unit: Unit = "number"
    low: float | None = None
    high: float | None = None
    log: bool = False
    names: Mapping[float, str] = field(default_factory=dict)
    """Places along it that are named and not numbered, such as periods, from the lowest up."""


@dataclass(frozen=True)
class Mark:
    """A labelled reference: a vertical line (`x` only), a horizontal line (`y` only) or a ringed point (both).

    In `Dots` and `Bars` the values run along `x`.
    """

    label: str
    x: float | None = None
    y: float | None = None


@dataclass(frozen=True, kw_only=True)
class _Chart:
    title: str
    caption: str
    """How to read the chart, in plain words. Also its alternative text."""
    sample: str = ""
    """Such as “7,214 people”. Left empty, it is filled in along with the source."""
    source: str = ""
    scope: str = ""
    """Which rows it covers, as a sentence. Left empty, it is filled in wherever they are not the whole file."""
    attribute: str | None = None
    """Whose groups it shows. Their names cannot tell, since two attributes may both have Yes and No."""
    parts: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """The segment, period or stage that each category, or named place on the axis, stands for."""
    setting: float | None = None
    """What the auditor tried on the page to get this chart, such as a cutoff. An exhibit is redrawn with it."""
    size: Size = "page"
    greyscale: bool = False
    marks: Sequence[Mark] = ()
    absent: str = UNDEFINED
    """What is written where there is no value."""


@dataclass(frozen=True)
class Series:
    """One value for each category of a `Dots` or `Bars` chart. The other sequences are as long, or empty."""

    name: str
    values: Values
    low: Values = ()
    high: Values = ()
    chance: Values = ()
    """What chance alone would give, drawn as a tick."""
    small: Sequence[bool] = ()
    """Where too few people stand behind the value, drawn hollow."""
    style: int | None = None
    starts: Sequence[float] = ()
    """Where each bar begins, if not at 0, as in a waterfall. Such a bar has no interval."""


@dataclass(frozen=True, kw_only=True)
class _ByCategory(_Chart):
    categories: Sequence[str]
    """Listed from the top down."""
    series: Sequence[Series]
    x: Axis
    category_label: str = ""
    category_styles: Sequence[int] = ()
    """With a single series, the style of each category."""


@dataclass(frozen=True, kw_only=True)
class Dots(_ByCategory):
    """A dot with its interval for each category and series. `None` is written out as “undefined”."""


@dataclass(frozen=True, kw_only=True)
class Bars(_ByCategory):
    """Horizontal bars from zero, grouped by category, each labelled with its value."""


@dataclass(frozen=True)
class Curve:
    """A line, broken where `y` is `None`, with an optional band from `low` to `high`. With no `y`, a shaded area."""

    name: str
    x: Sequence[float]
    y: Values
    low: Values = ()
    high: Values = ()
    step: Literal["after", "middle"] | None = None
    """Each `y` holds after its `x` (a cumulative share) or around it (bins)."""
    dashed: bool = False
    """Marks the second of two curves in one style, such as a group before and after a change."""
    points: bool = False
    """Put a marker on every point."""
    style: int | None = None


@dataclass(frozen=True, kw_only=True)
class Lines(_Chart):
    """Curves on shared axes: rates by threshold, histograms, cumulative shares, ROC curves."""

    curves: Sequence[Curve]
    x: Axis
    y: Axis


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    label: str = ""
    """Written beside the point or, where points are crowded, in the legend under its number."""
    series: str = ""
    """Points of one series share a style and an entry in the legend."""
    highlight: bool = False
    style: int | None = None


@dataclass(frozen=True, kw_only=True)
class Scatter(_Chart):
    points: Sequence[Point]
    x: Axis
    y: Axis
    curves: Sequence[Curve] = ()
    """Drawn beneath the points, such as a frontier."""


@dataclass(frozen=True, kw_only=True)
class HeatMap(_Chart):
    """A shaded table, indexed ``[row][column]``, with each value written in its cell."""

    rows: Sequence[str]
    columns: Sequence[str]
    values: Sequence[Values]
    scale: Axis
    """What the shading measures, and its range."""
    row_label: str = ""
    column_label: str = ""
    notes: Sequence[Sequence[str]] = ()
    """A short second line for each cell, such as “n = 18”. In a cell without a value it replaces the dash."""
    small: Sequence[Sequence[bool]] = ()
    """Cells with too few people: left unshaded and starred."""
    groups: Sequence[Sequence[str]] = ()
    """The group behind each cell."""
    centre: float | None = None
    """Shade in two colours, either side of this value."""


@dataclass(frozen=True)
class Gauge:
    """One cell of a matrix: a number and a bar, or else a few words on why there is neither."""

    text: str
    description: str = ""
    """The whole figure in words, with its interval."""
    value: float | None = None
    low: float | None = None
    high: float | None = None
    chance: float | None = None
    unit: Unit = "number"


@dataclass(frozen=True, kw_only=True)
class Matrix(_Chart):
    """Measures down the side and attributes across, indexed ``[row][column]``."""

    rows: Sequence[str]
    columns: Sequence[str]
    cells: Sequence[Sequence[Gauge]]
    scaled_with: Sequence[Gauge] = field(default=(), repr=False)
    """Cells drawn elsewhere, which the scales must hold too."""


Chart = Dots | Bars | Lines | Scatter | HeatMap | Matrix
