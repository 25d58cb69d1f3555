"""A document as the pieces that go on paper, the same for the PDF and for Word.

The pieces are plain JSON, since that is how Typst receives them.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from fairdash.charts.files import chart_svg, width_in_ems
from fairdash.charts.layout import footnote
from fairdash.charts.layout_rows import split_to_fit
from fairdash.charts.style import PAGE_WIDTH_MM, printed_width, text_width
from fairdash.export.documents.document import Document
from fairdash.views.blocks import MOST_ROWS_PRINTED, Aside, Block, Bullets, Claims, Grid, Heading, Notice, Paragraph

# In ems of the table's font. Libertinus sets about a fifth narrower than the font that `text_width` measures.
_TABLE_WIDTH = PAGE_WIDTH_MM / 25.4 * 72 / 9
_NARROWER = 0.8
_CELL_PADDING = 1.0
_WIDEST_WORD = 13
_TALLEST_PLOT = 52
_SHORT_CAPTION = 120

Piece = dict[str, Any]


class _Width(NamedTuple):
    """What a table's column needs, in ems."""

    least: float
    """Under this, its words or intervals would break."""
    most: float
    """At this, nothing wraps."""


def laid_out(document: Document) -> list[Piece]:
    """Each chapter, with its blocks as headings, words, tables that fit the page and drawn figures."""
    table_numbers = itertools.count(1)
    return [
        {
            "title": chapter.title,
            "front": chapter.front,
            "note": [line for line in chapter.note.splitlines() if line.strip()],
            "blocks": _explained_once(_with_headings_in_order(list(_blocks(chapter.blocks))), table_numbers),
            "listing": chapter.listing,
        }
        for chapter in document.chapters
    ]


def _blocks(blocks: Sequence[Block]) -> Iterator[Piece]:
    for block in blocks:
        match block:
            case Heading(text, level):
                yield {"kind": "heading", "text": text.strip() or "Untitled", "level": level + 1}
            case Paragraph(text, quiet):
                yield {"kind": "paragraph", "text": text, "quiet": quiet}
            case Notice(text, kind):
                yield {"kind": "notice", "text": text, "warning": kind == "warning"}
            case Bullets(numbered=numbered):
                yield {"kind": "list", "items": block.parts(), "numbered": numbered}
            case Claims(items, first_number):
                entries = [(claim.label, claim.text, claim.figures) for claim in items]
                yield {"kind": "claims", "items": entries, "start": first_number}
            case Aside(title, inner):
                # A lone table or chart has a title of its own.
                if len(inner) > 1 or (inner and isinstance(inner[0], Paragraph | Bullets | Notice)):
                    yield {"kind": "aside", "text": title}
                yield from _blocks(inner)
            case Grid():
                yield from _tables(block)
            case _:
                width = printed_width(block, PAGE_WIDTH_MM)
                for part in split_to_fit(block, width_in_ems(width), _TALLEST_PLOT):
                    words = {"title": part.title, "caption": part.caption, "source": footnote(part)}
                    yield {"kind": "figure", "svg": chart_svg(part, width, framed=False), "width": width, **words}


def _with_headings_in_order(blocks: list[Piece]) -> list[Piece]:
    """PDF/UA forbids skipping a level of heading."""
    for block in blocks:
        if block["kind"] == "heading":
            if block["level"] == 2:
                break
            block["level"] = 2
    return blocks


def _explained_once(blocks: list[Piece], table_numbers: Iterator[int]) -> list[Piece]:
    """A table whose long caption has already been printed in its chapter refers back to it."""
    first_with: dict[str, int] = {}
    for table in (block for block in blocks if block["kind"] == "table"):
        number = next(table_numbers)
        if len(table["caption"]) > _SHORT_CAPTION and first_with.setdefault(table["caption"], number) != number:
            table["caption"] = f"See the note under Table {first_with[table['caption']]}."
    return blocks


def _tables(grid: Grid) -> Iterator[Piece]:
    """One table, or several that repeat the first column where the page is too narrow for them all."""
    rows = replace(grid, rows=grid.rows[:MOST_ROWS_PRINTED]).parts()
    columns = [(column.label, [row[position] for row in rows]) for position, column in enumerate(grid.columns)]
    # Where there is room, an interval sits beside its figure, which makes the table a third shorter.
    needs = [_width_needed(label, cells, beside=True) for label, cells in columns]
    intervals_beside = sum(max(least, min(most, _WIDEST_WORD)) for least, most in needs) <= _TABLE_WIDTH
    if not intervals_beside:
        needs = [_width_needed(label, cells, beside=False) for label, cells in columns]
    runs = [[0]]
    for position in range(1, len(needs)):
        if len(runs[-1]) > 1 and sum(needs[kept].least for kept in [*runs[-1], position]) > _TABLE_WIDTH:
            runs.append([0])
        runs[-1].append(position)
    left = len(grid.rows) - len(rows)
    cut = f" The first {len(rows)} rows are printed; the workbook has the other {left:,}." if left else ""
    for number, run in enumerate(runs, 1):
        widths = _share_out([needs[position] for position in run])
        yield {
            "kind": "table",
            "intervals_beside": intervals_beside,
            "title": grid.title + (f" (part {number} of {len(runs)})" if len(runs) > 1 else ""),
            "caption": (grid.caption + cut).strip() if number == len(runs) else "",
            "columns": [
                {"label": grid.columns[position].label, "width": width, "right": grid.columns[position].unit != "text"}
                for position, width in zip(run, widths, strict=True)
            ],
            "rows": [[row[position] for position in run] for row in rows],
        }


def _width_needed(label: str, cells: list[tuple[str, str, str]], *, beside: bool) -> _Width:
    def widest(texts: list[str]) -> float:
        return max(map(text_width, texts), default=0) * _NARROWER + _CELL_PADDING

    words = [word for cell in cells for word in f"{cell[0]} {cell[2]}".split()]
    words += [figure for figure, interval, _ in cells if interval]
    intervals = widest([f"{figure} {interval}" if beside and interval else interval for figure, interval, _ in cells])
    intervals *= 0.97 if beside else 0.9
    whole = max(widest([part for cell in cells for part in cell]), widest([label]) * 0.6)
    # Prose in a column one word wide is unreadable, however well it fits.
    least = min(max(widest(words), widest(label.split()) * 1.1, whole / 5), _WIDEST_WORD)
    return _Width(max(least, intervals), max(least, intervals, whole))


def _share_out(needs: list[_Width]) -> list[float]:
    """Give each column what it must have. The rest goes first to short columns, then by length to those of prose."""
    widths = [least for least, _ in needs]
    spare = _TABLE_WIDTH - sum(widths)
    order = sorted(range(len(needs)), key=lambda position: needs[position].most - needs[position].least)
    for served, position in enumerate(order):
        fair = spare * needs[position].most ** 0.5 / sum(needs[other].most ** 0.5 for other in order[served:])
        extra = max(0, min(needs[position].most - widths[position], fair))
        widths[position] += extra
        spare -= extra
    return [width + spare / len(widths) for width in widths]
