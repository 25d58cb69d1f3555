import math

import pytest

from fairdash.charts.spec import (
    NEUTRAL,
    Axis,
    Bars,
    Curve,
    Dots,
    Gauge,
    HeatMap,
    Lines,
    Mark,
    Matrix,
    Point,
    Scatter,
    Series,
)

PLAIN = ["Northern", "Southern", "Eastern", "Western"]
AWKWARD = [
    "=1+1",
    '#panic() <a href="x">y</a>',
    "$5-$9 <b>",
    "Osoby zamieszkujące województwo świętokrzyskie, źródło utrzymania: własna działalność",
]


def one_of_each_kind(names):
    words = {"title": f"Rates by {names[3]}", "caption": f"How to read {names[2]}.", "sample": "1,200 people"}
    words["source"] = "Source: loans.csv"
    rate = Axis(f"Share of {names[2]} approved", "share", 0, 1)
    first = Series(
        names[0], [0.45, 0.2, None, 0.9], [0.4, 0.1, None, 0.5], [0.5, 0.3, None, 1], [0.1] * 4, [False] * 3 + [True]
    )
    second = Series(names[3], [0.3, 0.25, 0.6, 0.0])
    steps = [step / 20 for step in range(21)]
    curves = [
        Curve(name, steps, [x ** (n + 1) for x in steps], step="after" if n % 2 else None, dashed=n == 2)
        for n, name in enumerate(names)
    ]
    curves[0] = Curve(names[0], steps, steps, [x * 0.9 for x in steps], [math.sqrt(x) for x in steps])
    marks = [Mark("Cutoff 0.5", x=0.5), Mark(names[3], x=0.55), Mark("Largest gap", 0.7, 0.49), Mark("Limit", y=0.8)]
    points = [Point(n / 10, 0.8 - n / 50, name, "Systems", highlight=n == 1) for n, name in enumerate(names)]
    cells = [[0.1, 0.5, None, 0.9], [0.3, 0.7, 0.2, 1.0], [0.0, None, 0.4, 0.6], [0.8, 0.2, 0.1, 0.3]]
    gauges = [
        [Gauge("20.0", names[2], 0.2, 0.1, 0.3, 0.05, "points"), Gauge("1.0", "", 0.01, unit="points"), Gauge("none")],
        [Gauge("40.0%", "", 0.4, 0.3, 0.5, unit="share"), Gauge("undefined"), Gauge("needs recorded groups")],
        [Gauge("0.02", "", 0.02, 0.01, 0.03), Gauge("−0.01", "", -0.01), Gauge("–")],
    ]
    return {
        "matrix": Matrix(**words, rows=names[1:], columns=names[1:], cells=gauges),
        "dots": Dots(
            **words, categories=names, series=[first, second], x=rate, category_label="Region", marks=marks[:2]
        ),
        "bars": Bars(**words, categories=names, series=[first, second], x=Axis("Gap", "points")),
        "lines": Lines(**words, curves=curves, x=Axis("Score"), y=rate, marks=marks),
        "scatter": Scatter(
            **words,
            points=points,
            x=Axis("Gap", "points"),
            y=Axis("Accuracy", "share"),
            curves=[Curve("Frontier", [0, 0.3], [0.8, 0.75], dashed=True, style=NEUTRAL)],
        ),
        "heat map": HeatMap(
            **words,
            rows=names,
            columns=names,
            values=cells,
            scale=rate,
            row_label="From",
            column_label="To",
            notes=[["n = 40"] * 4] * 4,
            small=[[False, True, False, False]] * 4,
        ),
    }


@pytest.fixture(params=["dots", "bars", "lines", "scatter", "heat map", "matrix"])
def awkward_chart(request):
    return one_of_each_kind(AWKWARD)[request.param]


@pytest.fixture
def charts():
    return one_of_each_kind(PLAIN)
