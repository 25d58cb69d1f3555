"""How much of a page some blocks take, in lines of ordinary text, erring on the long side.

It is worked out rather than measured, so that the PDF and the Word file hold the same things.
"""

import math
from collections.abc import Callable, Iterable
from itertools import accumulate
from typing import TypeVar

from fairdash.charts.files import file_figure
from fairdash.charts.layout import footnote
from fairdash.charts.spec import Chart
from fairdash.charts.style import PAGE_WIDTH_MM, printed_width, text_width
from fairdash.views.blocks import Block, Bullets, Claim, Claims, Heading, Notice, Paragraph

T = TypeVar("T")

# In ems as `text_width` counts them.
LINE_WIDTH = 56
TITLE_WIDTH = 26
_LIST_WIDTH = 53
_SMALL_PRINT_WIDTH = 65
_LINES_AN_INCH = 72 / 13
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
        case Bullets():
            return sum(lines_of_text(item, _LIST_WIDTH) for item in block.texts())
        case Claims(items):
            return sum(map(lines_of_claim, items))
    if not isinstance(block, Chart):
        raise TypeError(f"The height of a {type(block).__name__} is not known.")
    drawing = file_figure(block, printed_width(block, PAGE_WIDTH_MM), framed=False).get_figheight() * _LINES_AN_INCH
    beneath = sum(lines_of_text(text, _SMALL_PRINT_WIDTH) - _GAP for text in (block.caption, footnote(block)))
    return drawing + lines_of_text(block.title, _LIST_WIDTH) + 0.8 * beneath + 2


def those_that_fit(items: Iterable[T], lines: Callable[[T], float], lines_left: float) -> list[T]:
    """The first few."""
    listed = list(items)
    return listed[: sum(used <= lines_left for used in accumulate(map(lines, listed)))]
