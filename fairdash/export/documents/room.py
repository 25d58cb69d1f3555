"""How much of a page some blocks take, in lines of ordinary text, erring on the long side.

It is worked out rather than measured, so that the PDF and the Word file hold the same things.
"""

import math
from collections.abc import Callable, Iterable
from itertools import accumulate
from typing import TypeVar

from fairdash.charts.style import text_width
from fairdash.views.blocks import Block, Bullets, Claim, Claims, Grid, Heading, Notice, Paragraph

T = TypeVar("T")

# In ems as `text_width` counts them.
LINE_WIDTH = 56
TITLE_WIDTH = 26
_LIST_WIDTH = 53
_SMALL_PRINT_WIDTH = 65
_FIGURE_WIDTH = 7
_GAP = 0.45


def lines_of_text(text: str, width: float = LINE_WIDTH) -> float:
    """A paragraph, with the space after it."""
    return math.ceil(text_width(text) / width) + _GAP


def lines_of_claim(claim: Claim) -> float:
    bold = lines_of_text(f"{claim.label}. {claim.text}", _LIST_WIDTH * 0.92)
    return bold + lines_of_text(claim.figures, _LIST_WIDTH) - _GAP


def lines_of(block: Block) -> float:
    match block:
        case Paragraph(text, quiet):
            return lines_of_text(text, _SMALL_PRINT_WIDTH if quiet else LINE_WIDTH)
        case Notice(text) | Heading(text):
            return lines_of_text(text, _LIST_WIDTH) + 1
        case Bullets(items):
            return sum(lines_of_text(item, _LIST_WIDTH) for item in items)
        case Claims(items):
            return sum(map(lines_of_claim, items))
        case Grid():
            return _lines_of_grid(block)
    raise TypeError(f"The height of a {type(block).__name__} is not known.")


def _lines_of_grid(grid: Grid) -> float:
    """Figures take a line and their intervals another, and the columns of words share what width is left."""
    worded = [position for position, column in enumerate(grid.columns) if column.unit == "text"]
    width = (_SMALL_PRINT_WIDTH - _FIGURE_WIDTH * (len(grid.columns) - len(worded))) / len(worded) - 2
    depths = [max(2, *(math.ceil(text_width(row[at]) / width) for at in worded)) for row in grid.text()]
    return sum(depth * 0.8 + 0.3 for depth in depths) + 4 + lines_of_text(grid.caption, _SMALL_PRINT_WIDTH)


def those_that_fit(items: Iterable[T], lines: Callable[[T], float], room: float) -> list[T]:
    """The first few."""
    listed = list(items)
    return listed[: sum(used <= room for used in accumulate(map(lines, listed)))]
