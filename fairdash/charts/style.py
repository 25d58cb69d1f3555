"""Colours, markers and the fitting of text. Lengths are in ems, so that one layout serves screen and paper."""

import re
from collections.abc import Iterable
from typing import Literal

from fairdash.charts.fonts import character_widths
from fairdash.charts.spec import NEUTRAL, Chart, Size

Symbol = Literal["circle", "square", "triangle-up", "diamond", "triangle-down", "cross", "x", "tick", "ring"]

GREY = "#7e7e7e"
FAINT = "#80808030"
WHISKER = "#5a5a5a"
BAR = "#56b4e9"
LINE_HEIGHT = 1.25
PAGE_WIDTH_MM = 166
NARROWEST_MM, WIDEST_MM = 100, 300
SIZES_MM: dict[Size, tuple[float, float]] = {"column": (100, 85), "page": (166, 166), "slide": (166, 300)}
"""The width at which each size is laid out, and that at which it is printed: a slide has the same chart, enlarged."""

# Six of Okabe and Ito's colours and two of Paul Tol's, all visible on both white and near-black.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#aa4499", "#999933")
# Seven against eight colours, so that no pairing recurs before the fifty-seventh group.
_SYMBOLS: tuple[Symbol, ...] = ("circle", "square", "triangle-up", "diamond", "triangle-down", "cross", "x")
_GREYS = ("#111111", "#8c8c8c", "#555555")
_HATCHES = ("", "/", ".", "\\", "x", "|", "+")
# A line may end after a space, after a sign that joins two words, or after any character of Chinese or Japanese.
_BREAK = re.compile(r"(?<= )|(?<=\w[-–_/\]])(?=[^\d ])|(?<=[\u3000-\u9fff])(?! )")


def colour(style: int) -> str:
    return GREY if style == NEUTRAL else _COLOURS[style % len(_COLOURS)]


def in_grey(ink: str) -> str:
    """Groups take three tones in turn, besides their markers and hatching. All else keeps its lightness."""
    if ink in _COLOURS and ink != BAR:
        return _GREYS[_COLOURS.index(ink) % len(_GREYS)]
    red, green, blue = bytes.fromhex(ink[1:7])
    return "#" + f"{round(0.3 * red + 0.59 * green + 0.11 * blue):02x}" * 3 + ink[7:]


def printed_width(chart: Chart, available_mm: float) -> float:
    """How wide to draw a chart in a document."""
    return min(SIZES_MM[chart.size][0], available_mm)


def symbol(style: int) -> Symbol:
    return _SYMBOLS[max(style, 0) % len(_SYMBOLS)]


def hatch(style: int) -> str:
    return _HATCHES[max(style, 0) % len(_HATCHES)]


def shade(strength: float) -> str:
    """From near-white at 0 to deep blue at 1, or to deep orange at −1. Darker always means further from 0."""
    pale, deep = (242, 245, 248), (8, 69, 126) if strength >= 0 else (150, 58, 0)
    return "#" + "".join(f"{round(a + (b - a) * abs(strength)):02x}" for a, b in zip(pale, deep, strict=True))


def text_width(text: str) -> float:
    """Of the widest line in DejaVu Sans, which is wider than the dashboard's font. Other scripts take an em each."""
    widths = character_widths()
    return max(sum(widths.get(character, 1.0) for character in line) for line in text.split("\n"))


def text_height(text: str) -> float:
    return LINE_HEIGHT * (text.count("\n") + 1) if text else 0.0


def _words(text: str) -> list[str]:
    """The pieces that stay whole, each with the space that follows it."""
    return _BREAK.split(" ".join(text.split()))


def widest_word(texts: Iterable[str]) -> float:
    """The least width to which all of these can be wrapped with every word whole."""
    return max((text_width(word.rstrip()) for text in texts for word in _words(text)), default=0.0)


def wrap(text: str, width: float, most_lines: int = 8) -> str:
    """Break text between words into lines no wider than `width`."""
    lines = [""]
    for word in (piece for whole in _words(text) for piece in _fitting(whole, width)):
        if lines[-1] and text_width((lines[-1] + word).rstrip()) > width:
            lines.append("")
        lines[-1] += word
    lines = [line.rstrip() for line in lines]
    if len(lines) > most_lines:
        kept = _words(lines[most_lines - 1])
        lines[most_lines - 1 :] = ["".join(kept[:-1] or kept) + "…"]
    return "\n".join(lines)


def _fitting(word: str, width: float) -> list[str]:
    """A string wider than a whole line, such as a hash, runs on to the next, since no name may be cut short."""
    return list(word) if text_width(word.rstrip()) > width else [word]
