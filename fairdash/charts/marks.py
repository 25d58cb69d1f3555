"""Reference marks and the names of points."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from fairdash.charts.scene import Align, Label, LegendEntry, Markers, Scene, Stroke
from fairdash.charts.spec import Mark, Point
from fairdash.charts.style import GREY, LINE_HEIGHT, text_height, text_width, wrap

_MOST_NUMBERED = 60
_NUMBER_WIDTH = 4


def add_marks(scene: Scene, marks: Sequence[Mark]) -> None:
    verticals = []
    for mark in marks:
        x, y = scene.x.place(mark.x), scene.y.place(mark.y)
        if not math.isnan(x + y):
            scene.markers.append(Markers([x], [y], GREY, "ring", hollow=True, hover=[mark.label]))
            scene.legend.append(LegendEntry(mark.label, GREY, "ring", hollow=True))
        elif not math.isnan(x):
            scene.strokes.insert(0, Stroke([x, x], [scene.y.start, scene.y.end], GREY, dashed=True, thin=True))
            verticals.append((x, mark.label))
        elif not math.isnan(y):
            scene.strokes.insert(0, Stroke([scene.x.start, scene.x.end], [y, y], GREY, dashed=True, thin=True))
            rise = -0.8 if scene.y.fraction(y) > 0.9 else 0.8
            scene.labels.append(Label(scene.x.end, y, wrap(mark.label, scene.width, 1), "right", (-0.3, rise)))
    _name_verticals(scene, sorted(verticals))


def _name_verticals(scene: Scene, verticals: list[tuple[float, str]]) -> None:
    """Name vertical lines above the plot, stacking the names that would collide."""
    placed: list[tuple[float, float]] = []
    for x, name in verticals:
        text = wrap(name, scene.width * 0.7, most_lines=3)
        half, across = text_width(text) / 2, scene.x.fraction(x) * scene.width
        middle = min(max(across, half - scene.left), scene.width + scene.right - half)
        floor = max((top for right, top in placed if right + 0.6 > middle - half), default=0.1)
        scene.labels.append(Label(x, scene.y.end, text, shift=(middle - across, floor + text_height(text) / 2)))
        placed.append((middle + half, floor + text_height(text)))
        scene.top = max(scene.top, floor + text_height(text) + 0.2)


def name_points(scene: Scene, points: Sequence[Point]) -> None:
    """Beside each point where every name has a line to itself. Otherwise by number, with the names in the legend."""
    placed = [(scene.x.place(point.x), scene.y.place(point.y), point) for point in points if point.label]
    named = sorted((each for each in placed if not math.isnan(each[0] + each[1])), key=lambda at: not at[2].highlight)
    heights = sorted(scene.y.fraction(y) * scene.height for _, y, _ in named)
    are_short = all(text_width(point.label) < scene.width / 2 - 1 for _, _, point in named)
    if are_short and all(above - below > LINE_HEIGHT for below, above in pairwise(heights)):
        scene.labels += [_beside(scene, x, y, point.label) for x, y, point in named]
        return
    crowds: dict[tuple[int, int], list[tuple[float, float, Point]]] = defaultdict(list)
    for x, y, point in named[:_MOST_NUMBERED]:
        across, up = scene.x.fraction(x) * scene.width, scene.y.fraction(y) * scene.height
        crowds[int(across / _NUMBER_WIDTH), int(up / LINE_HEIGHT)].append((x, y, point))
    number = 0
    for crowd in crowds.values():
        scene.legend += [
            LegendEntry(f"{at}. {point.label}", GREY) for at, (_, _, point) in enumerate(crowd, number + 1)
        ]
        numbers = f"{number + 1}–{number + len(crowd)}" if crowd[1:] else str(number + 1)
        scene.labels.append(_beside(scene, *crowd[0][:2], numbers))
        number += len(crowd)
    if unnamed := len(named) - number:
        scene.legend.append(LegendEntry(f"{unnamed:,} more are not named", GREY))


def _beside(scene: Scene, x: float, y: float, text: str) -> Label:
    side: Align = "left" if scene.x.fraction(x) < 0.5 else "right"
    return Label(x, y, text, side, (0.9 if side == "left" else -0.9, 0))
