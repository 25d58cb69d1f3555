import io
import itertools
import math
import random
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from xml.etree import ElementTree

import plotly.graph_objects as go
import pytest
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.text import Text
from matplotlib.textpath import TextPath
from PIL import Image
from pypdf import PdfReader

from fairdash.charts import style
from fairdash.charts.files import chart_file, chart_svg, file_figure
from fairdash.charts.layout import lay_out
from fairdash.charts.layout_matrix import fractions
from fairdash.charts.layout_rows import split_to_fit
from fairdash.charts.scene import numeric_scale
from fairdash.charts.screen import CONFIG, screen_figure
from fairdash.charts.spec import Axis, Bars, Curve, Dots, HeatMap, Lines, Mark, Point, Scatter, Series
from fairdash.formatting import Amount

WORDS = {"title": "Title", "caption": "Caption"}


def svg_text(svg):
    return [node.text for node in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def test_pdf_is_vector_and_carries_its_own_explanation(charts):
    page = PdfReader(io.BytesIO(chart_file(charts["dots"], "pdf"))).pages[0]
    for words in ("Rates by Western", "Share of Eastern approved", "1,200 people", "loans.csv", "45.0%", "undefined"):
        assert words in page.extract_text()
    assert not page.images
    assert float(page.mediabox.width) == pytest.approx(166 / 25.4 * 72, abs=0.1)


def test_png_has_the_chosen_width_at_print_resolution(charts):
    image = Image.open(io.BytesIO(chart_file(charts["lines"], "png", width_mm=127)))
    assert image.width == pytest.approx(1500, abs=1)


def test_names_stay_text_in_files(awkward_chart):
    assert any("$5-$9 <b>" in line for line in svg_text(chart_file(awkward_chart, "svg")))


def test_names_stay_text_on_screen(awkward_chart):
    figure = go.Figure(screen_figure(awkward_chart).to_dict())
    figure.layout.template = None
    described = str(figure.to_dict())
    assert "&#36;5-&#36;9 &lt;b&gt;" in described
    assert set(re.findall("<[^>]*>", described)) == {"<br>"}
    assert "$" not in described


def test_the_screen_offers_no_upload_button():
    assert not CONFIG["displayModeBar"] and not CONFIG["showSendToCloud"]


@pytest.mark.parametrize("width_mm", [100, 166])
def test_long_names_neither_leave_the_figure_nor_collide(awkward_chart, width_mm):
    assert_texts_are_apart(file_figure(awkward_chart, width_mm))


@pytest.mark.parametrize("spread", [0, 0.02, 1])
def test_every_point_of_a_crowded_scatter_is_named_under_a_number_that_stands_beside_it(spread):
    generator = random.Random(1)
    points = [Point(generator.gauss(0, spread), generator.gauss(0, spread), f"Remedy {n}") for n in range(45)]
    axis = Axis("x", low=-3, high=3)
    scene = lay_out(Scatter(**WORDS, points=points, x=axis, y=axis), 60)
    numbers = {name: int(number) for number, name in (key.text.split(". ") for key in scene.legend)}
    for point in points:
        ranges = ((label, [*map(int, label.text.split("–"))]) for label in scene.labels)
        (label,) = (label for label, ends in ranges if ends[0] <= numbers[point.label] <= ends[-1])
        assert abs(label.x - point.x) < 0.5 and abs(label.y - point.y) < 0.3


def test_a_scatter_counts_the_names_that_a_page_cannot_hold():
    points = [Point(n % 20, n // 20, f"A system with the long name {n}") for n in range(160)]
    scene = lay_out(Scatter(**WORDS, points=points, x=Axis("x"), y=Axis("y")), 60)
    assert scene.legend[-1].text == f"{161 - len(scene.legend)} more are not named"


def test_greyscale_leaves_no_colour_and_keeps_groups_apart(awkward_chart):
    inks = set(re.findall(r": #(\w{6})", chart_svg(replace(awkward_chart, greyscale=True), 166)))
    assert inks and all(len(set(parts)) == 1 for parts in map(bytes.fromhex, inks))
    assert len({(style.in_grey(style.colour(group)), style.symbol(group)) for group in range(12)}) == 12


@pytest.mark.parametrize(("size", "width_mm"), [("column", 85), ("slide", 300)])
def test_a_size_sets_the_width_of_the_file(charts, size, width_mm):
    chart = replace(charts["matrix"], size=size)
    page = PdfReader(io.BytesIO(chart_file(chart, "pdf"))).pages[0]
    assert float(page.mediabox.width) == pytest.approx(width_mm / 25.4 * 72, abs=0.1)
    assert ElementTree.fromstring(chart_file(chart, "svg")).get("width") == f"{width_mm}mm"


def test_cells_of_one_unit_share_a_scale_whatever_their_row(charts):
    (gap, _, absent), (share, _, _), (distance, _, _) = fractions(charts["matrix"])
    assert gap == pytest.approx((0, 0.4, 0.2, 0.6, 0.1)) and share.value == pytest.approx(0.8)
    assert absent is None and distance.high == 1


def test_a_lone_group_is_named_and_an_area_has_no_line():
    lone = Dots(**WORDS, categories=["Interview"], series=[Series("Women", [0.5], style=1)], x=Axis("Ratio"))
    assert [key.text for key in lay_out(lone, 60).legend] == ["Women"]
    area = Lines(**WORDS, curves=[Curve("TV", [0, 1], [None] * 2, [0, 0], [1, 2])], x=Axis("x"), y=Axis("y"))
    scene = lay_out(area, 60)
    assert (len(scene.bands), [key.text for key in scene.legend], scene.labels) == (1, ["TV"], [])


@pytest.mark.parametrize("width_mm", [100, 166])
def test_no_name_is_broken_inside_a_word(width_mm):
    names = ["Caucasian", "Native American", "Hispanic", "Unemployed", "Świętokrzyskie", "Other", "Administration"]
    heat = HeatMap(**WORDS, rows=names, columns=names, values=[[0.5] * 7] * 7, scale=Axis("x"), row_label="Own group")
    rows = Dots(**WORDS, categories=["Arbeitsunfähigkeitsbescheinigung"], series=[Series("a", [1])], x=Axis("x"))
    for chart, wanted in ((heat, names * 2), (rows, rows.categories)):
        figure = file_figure(chart, width_mm)
        assert Counter(" ".join(wanted).split()) <= Counter(
            " ".join(t.get_text() for t in figure.findobj(Text) if t.get_visible()).split()
        )
        assert_texts_are_apart(figure)


def test_lines_end_between_words_and_a_code_wider_than_the_line_loses_nothing():
    assert style.wrap("African-American or Black", 6) == "African-\nAmerican\nor Black"
    assert style.wrap("aged 25-45", 4) == "aged\n25-45"
    assert style.wrap("0123456789" * 3, 6.5).split() == ["0123456789"] * 3


def test_widths_are_those_that_matplotlib_measures():
    for text in ("Illinois", "WOMEN 45–64", "Łódź (n = 1,200)"):
        measured = TextPath((0, 0), text, size=100, prop="DejaVu Sans").get_extents().x1 / 100
        assert style.text_width(text) == pytest.approx(measured, rel=0.05)


def assert_texts_are_apart(figure):
    renderer = RendererSVG(figure.bbox.width, figure.bbox.height, io.StringIO())
    figure.draw(renderer)
    texts = [text for text in figure.findobj(Text) if text.get_text() and text.get_visible()]
    boxes = [(text.get_text(), text.get_window_extent(renderer)) for text in texts]
    for text, box in boxes:
        assert all(figure.bbox.padded(0.5).contains(*corner) for corner in box.corners()), text
    for (first, one), (second, other) in itertools.combinations(boxes, 2):
        assert not one.padded(-1).overlaps(other.padded(-1)), (first, second)


def test_a_dot_and_its_interval_lie_at_their_values(charts):
    figure = screen_figure(charts["dots"])
    northern = dict(zip(figure.layout.yaxis.ticktext, figure.layout.yaxis.tickvals, strict=True))["Northern"]
    dots = next(trace for trace in figure.data if "45.0% (40.0% to 50.0%)" in str(trace.hovertext))
    assert dots.x[0] == 0.45 and abs(dots.y[0] - northern) < 1
    assert any(trace.x[:2] == (0.4, 0.5) and trace.y[0] == dots.y[0] for trace in figure.data)
    assert dict(zip(figure.layout.xaxis.ticktext, figure.layout.xaxis.tickvals, strict=True))["40%"] == 0.4


@pytest.mark.parametrize(("unit", "written"), [(Amount("points of interest"), "0.28"), (Amount("$"), "$0.28")])
def test_a_unit_in_words_is_on_the_axis_and_not_beside_each_value(unit, written):
    scene = lay_out(Dots(**WORDS, categories=["a"], series=[Series("gap", [0.28])], x=Axis("Gap", unit)), 60)
    assert [label.text for label in scene.labels] == [written] and scene.x.label == f"Gap ({unit.name})"


def test_an_undefined_value_draws_no_bar(charts):
    scene = lay_out(charts["bars"], 60)
    assert len(scene.boxes) == 7
    assert "Northern: undefined" in [label.text for label in scene.labels]


@pytest.mark.parametrize(("step", "edges"), [("after", [0, 2, 2, 4, 4, 4]), ("middle", [-1, 1, 1, 3, 3, 5])])
def test_steps_hold_each_value_on_the_stated_side(step, edges):
    chart = Lines(**WORDS, curves=[Curve("a", [0, 2, 4], [1, 2, 3], step=step)], x=Axis("x"), y=Axis("y"))
    (line,) = lay_out(chart, 60).strokes
    assert (line.x, line.y) == (edges, [1, 1, 2, 2, 3, 3])


def test_groups_differ_without_colour():
    assert len({style.symbol(group) for group in range(7)}) == len({style.hatch(group) for group in range(7)}) == 7
    assert len({(style.colour(group), style.symbol(group)) for group in range(56)}) == 56


def test_ticks_are_labelled_with_their_own_values():
    generator = random.Random(0)
    for _ in range(300):
        size, log = 10.0 ** generator.randint(-5, 9), generator.random() < 0.3
        values = [size * (10 ** generator.uniform(-3, 3) if log else generator.uniform(-1, 1)) for _ in range(2)]
        scale = numeric_scale(Axis("x", log=log), values, 45)
        assert scale.ticks and all(scale.start < scale.place(value) < scale.end for value in values)
        read = [float(label.replace(",", "").replace("−", "-")) for label in scale.tick_labels]
        assert [scale.place(value) for value in read] == pytest.approx(scale.ticks)


@pytest.mark.parametrize("values", [[], [None], [0.0, 0.0], [math.inf, -math.inf, math.nan, 1.0], [1e300, 1e-300]])
@pytest.mark.parametrize("log", [False, True])
def test_odd_values_still_draw(values, log):
    names, axis = [f"g{index}" for index in range(len(values))], Axis("Gap", "ratio", log=log)
    common = {**WORDS, "marks": [Mark("Limit", x=math.inf)]}
    rows = {**common, "categories": names, "series": [Series("a", values, values, values, values)], "x": axis}
    curve = Curve("a", range(len(values)), values, values, values, step="middle")
    for chart in (
        Dots(**rows),
        Bars(**rows),
        Lines(**common, curves=[curve], x=axis, y=axis),
        Scatter(**common, points=[Point(value, value, "p") for value in values], x=axis, y=axis),
        HeatMap(**WORDS, rows=["r"], columns=names, values=[values], scale=axis),
    ):
        assert "Title" in svg_text(chart_svg(chart, 166))
        assert screen_figure(chart).layout.height > 0


def test_a_tall_chart_is_split_without_losing_a_group_or_changing_scale():
    names = [f"Group {index}" for index in range(100)]
    chart = Dots(**WORDS, categories=names, series=[Series("a", range(100))], x=Axis("x"))
    parts = split_to_fit(chart, 60, 50)
    assert [name for part in parts for name in part.categories] == names
    assert [value for part in parts for value in part.series[0].values] == list(range(100))
    assert all(lay_out(part, 60).height <= 50 and (part.x.low, part.x.high) == (0, 99) for part in parts)


def test_visitors_drawing_at_once_get_their_own_charts(charts):
    wanted = [replace(charts["dots"], title=f"Visitor {number}") for number in range(4)]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda chart: chart_file(chart, "pdf"), wanted))
    assert together == [chart_file(chart, "pdf") for chart in wanted]


def test_a_period_between_two_empty_ones_keeps_its_interval():
    curve = Curve("a", [0, 1, 2], [None, 5, None], [None, 4, None], [None, 7, None], points=True)
    scene = lay_out(Lines(**WORDS, curves=[curve], x=Axis("x"), y=Axis("y")), 60)
    assert ([1, 1], [4, 7]) in [(stroke.x, stroke.y) for stroke in scene.strokes]
