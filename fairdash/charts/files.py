"""Drawing a chart for a file, with no browser.

Matplotlib draws it as SVG with its text kept as text. Typst turns that into PDF or PNG, so that a chart on its own
has the same fonts, including any supplied, as it has in the report.
"""

import io
import re
import threading
import warnings
from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle
from matplotlib.transforms import Affine2D, Transform

from fairdash.charts.fonts import Font, printable
from fairdash.charts.layout import footnote, lay_out
from fairdash.charts.scene import LegendEntry, Scene
from fairdash.charts.spec import Chart, FileFormat
from fairdash.charts.style import FAINT, GREY, SIZES_MM, Symbol, text_height, text_width, wrap
from fairdash.charts.typeset import typeset

_FONT_POINTS = 8

_INK, _QUIET_INK = "#1a1a1a", "#585858"
_MARKERS = {
    "circle": "o",
    "square": "s",
    "triangle-up": "^",
    "diamond": "D",
    "triangle-down": "v",
    "cross": "P",
    "x": "X",
    "tick": "|",
    "ring": "o",
}
_SETTINGS: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "fairdash",
    "text.usetex": False,
    "text.parse_math": False,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans"],
    "font.size": _FONT_POINTS,
    "text.color": _INK,
    "xtick.color": _INK,
    "ytick.color": _INK,
    "axes.labelcolor": _QUIET_INK,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "axes.labelpad": 3,
    "grid.color": FAINT[:7],
    "grid.alpha": 0.2,
    "grid.linewidth": 0.6,
    "lines.solid_capstyle": "butt",
}
# Matplotlib keeps its settings for the whole process, and visitors export from several threads.
_DRAWING = threading.Lock()
_ONE_IMAGE = b"""
#let chart = json(bytes(sys.inputs.content))
#set document(title: chart.title, date: none)
#set page(width: auto, height: auto, margin: 3mm, fill: white)
#image(bytes(chart.svg), format: "svg", width: chart.width * 1mm - 6mm, alt: chart.alt)
"""

# Matplotlib only measures the text, and its warning would put a user's characters in the server's log.
warnings.filterwarnings("ignore", message="Glyph .* missing from font")


def width_in_ems(width_mm: float) -> float:
    return width_mm / 25.4 * 72 / _FONT_POINTS


def chart_file(
    chart: Chart, file_format: FileFormat, width_mm: float | None = None, fonts: Sequence[Font] = ()
) -> bytes:
    """The chart with its title, caption, sample size and source: vector PDF or SVG, or PNG at 300 dots an inch.

    Unless a width is given, it has that of the chart's size.
    """
    chart = printable(chart, fonts)
    laid_out, printed = (width_mm, width_mm) if width_mm else SIZES_MM[chart.size]
    if file_format == "svg":
        sized = f'width="{printed:g}mm"'
        return re.sub(r'width="\S+" height="\S+"', sized, chart_svg(chart, laid_out), count=1).encode()
    svg = chart_svg(chart, laid_out - 6)
    content = {"svg": svg, "title": chart.title, "alt": chart.caption or chart.title, "width": printed}
    return typeset(_ONE_IMAGE, content, fonts, format=file_format, ppi=300)


def chart_svg(chart: Chart, width_mm: float, *, framed: bool = True) -> str:
    """Unframed, it leaves out the title, caption and source, for a document that sets them itself."""
    text = io.StringIO()
    with _DRAWING, mpl.rc_context(_SETTINGS):
        figure = _figure(chart, width_mm, framed)
        figure.savefig(text, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
    return text.getvalue()


def file_figure(chart: Chart, width_mm: float, *, framed: bool = True) -> Figure:
    with _DRAWING, mpl.rc_context(_SETTINGS):
        return _figure(chart, width_mm, framed)


def _figure(chart: Chart, width_mm: float, framed: bool) -> Figure:
    """Its parts are stacked in ems from the top left corner, and its height is known only after the last."""
    figure, ems, width = Figure(dpi=72, facecolor="white"), Affine2D(), width_in_ems(width_mm)

    def paragraph(top: float, text: str, size: float, **look: Any) -> float:
        text = wrap(text, (width - 0.4) / size / (1.16 if "weight" in look else 1), most_lines=40)
        figure.text(0.2, top, text, transform=ems, va="top", size=size * _FONT_POINTS, **look)
        return top + size * text_height(text)

    scene = lay_out(chart, width)
    top = paragraph(0.3, chart.title, 1.25, weight="bold") + 0.5 if framed else 0.0
    top = _draw_legend(figure, ems, scene.legend, top, width) + scene.top
    # A short plot makes room for an axis title that is longer than it is tall.
    overhang = max(0, text_width(scene.y.label) - scene.height) / 2
    top, middle = max(top, overhang), scene.left + scene.width / 2
    x_title = wrap(scene.x.label, 2 * min(middle, width - middle) - 0.5)
    bottom = top + scene.height + max(overhang, 0.8 + scene.x.label_depth + text_height(x_title))
    if framed:
        bottom = paragraph(bottom + 0.6, chart.caption, 0.92)
        bottom = paragraph(bottom + 0.3, footnote(chart), 0.85, color=_QUIET_INK)
    height = bottom + 0.3
    figure.set_size_inches(width * _FONT_POINTS / 72, height * _FONT_POINTS / 72)
    ems.scale(_FONT_POINTS, -_FONT_POINTS).translate(0, height * _FONT_POINTS)
    place = (scene.left / width, 1 - (top + scene.height) / height, scene.width / width, scene.height / height)
    axes = figure.add_axes(place, xlabel=x_title, ylabel=scene.y.label)
    _set_scales(axes, scene)
    _draw_shapes(axes, scene)
    return figure


def _set_scales(axes: Axes, scene: Scene) -> None:
    for axis, scale in ((axes.xaxis, scene.x), (axes.yaxis, scene.y)):
        axis.set_ticks(scale.ticks, scale.tick_labels, rotation=90 if scale.upright else 0)
        axis.set_tick_params(length=0, pad=_FONT_POINTS * 0.4)
        axis.grid(scale.grid)
    axes.set(xlim=(scene.x.start, scene.x.end), ylim=(scene.y.start, scene.y.end))
    axes.spines[:].set_visible(False)
    axes.spines["bottom"].set_visible(scene.x.grid)


def _draw_shapes(axes: Axes, scene: Scene) -> None:
    for band in scene.bands:
        axes.fill(band.x, band.y, facecolor=band.colour, alpha=0.16, linewidth=0)
    for box in scene.boxes:
        corner, look = (box.left, box.middle - box.height / 2), _box_look(box.colour, box.hatch, box.hollow)
        axes.add_artist(Rectangle(corner, box.right - box.left, box.height, **look))
    for stroke in scene.strokes:
        axes.plot(stroke.x, stroke.y, color=stroke.colour, **_line_look(stroke.dashed, stroke.thin))
    for some in scene.markers:
        if some.symbol:
            look = _marker_look(some.symbol, some.hollow)
            axes.plot(some.x, some.y, color=some.colour, linestyle="none", zorder=2.5, clip_on=False, **look)
    for label in scene.labels:
        shift = (label.shift[0] * _FONT_POINTS, label.shift[1] * _FONT_POINTS)
        ink = _QUIET_INK if label.colour == GREY else label.colour or _INK
        look = {"ha": label.align, "va": "center_baseline" if "\n" not in label.text else "center", "color": ink}
        axes.annotate(label.text, (label.x, label.y), shift, textcoords="offset points", annotation_clip=False, **look)


def _draw_legend(figure: Figure, ems: Transform, entries: list[LegendEntry], top: float, width: float) -> float:
    """In as many columns as fit. Returns where it ends."""
    if not entries:
        return top
    names = [wrap(entry.text, width - 4) for entry in entries]
    handle = 2.6 if any(entry.line for entry in entries) else 1.2
    columns = int((width + 0.8) / (max(map(text_width, names)) + handle + 1.6))
    legend = figure.legend(
        [_legend_sample(entry) for entry in entries],
        names,
        ncols=min(max(columns, 1), len(entries)),
        loc="upper left",
        bbox_to_anchor=(0.2, top),
        bbox_transform=ems,
        frameon=False,
        borderpad=0,
        borderaxespad=0,
        columnspacing=1.2,
        handlelength=handle,
        handletextpad=0.4,
    )
    return top + legend.get_window_extent(RendererSVG(0, 0, io.StringIO())).height / _FONT_POINTS + 0.7


def _legend_sample(entry: LegendEntry) -> Artist:
    if entry.hatch is not None:
        return Patch(**_box_look(entry.colour, entry.hatch, entry.hollow))
    line = _line_look(entry.line == "dashed") if entry.line else {"linestyle": "none"}
    marker = _marker_look(entry.symbol, entry.hollow) if entry.symbol else {}
    return Line2D([], [], color=entry.colour, **line, **marker)


def _line_look(dashed: bool, thin: bool = False) -> dict[str, Any]:
    return {"linewidth": 0.7 if thin else 1.2, "linestyle": (0, (3.5, 2.5)) if dashed else "solid"}


def _marker_look(symbol: Symbol, hollow: bool) -> dict[str, Any]:
    size = {"ring": 10, "tick": 11, "diamond": 4, "square": 4.4}.get(symbol, 5)
    edge = 1.3 if symbol == "tick" else 0.9 if hollow else 0.3
    face = {"markerfacecolor": "none" if symbol == "ring" else "white"} if hollow else {}
    return {"marker": _MARKERS[symbol], "markersize": size, "markeredgewidth": edge, **face}


def _box_look(colour: str, hatch: str, hollow: bool) -> dict[str, Any]:
    fill = {"facecolor": "white" if hollow else colour, "hatchcolor": colour if hollow else "white"}
    return {"edgecolor": colour, "linewidth": 0.6, "hatch": hatch * 4, "hatch_linewidth": 0.6, **fill}
