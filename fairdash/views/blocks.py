"""The pieces of a view, which pages, PDFs and Word files all show. Every string is literal text, never markup."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from fairdash.charts.spec import Chart
from fairdash.formatting import UNDEFINED, WITHHELD, Unit, format_bare_interval, format_p, format_value, is_undefined

MOST_ROWS_PRINTED = 50
"""A report cuts a longer table short, and points to the workbook."""


@dataclass(frozen=True)
class Heading:
    text: str
    level: Literal[1, 2] = 1
    """Counted from the title of the page or section that holds it."""


@dataclass(frozen=True)
class Paragraph:
    text: str
    quiet: bool = False
    """Small print."""


@dataclass(frozen=True)
class Notice:
    text: str
    kind: Literal["info", "warning"] = "info"


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]
    numbered: bool = False
    labels: Sequence[str] = ()
    """One for each item, if any: a few words that are set in bold before it."""

    def parts(self) -> list[tuple[str, str]]:
        """Each item after its label, which may be empty."""
        return list(zip(self.labels or [""] * len(self.items), self.items, strict=True))

    def texts(self) -> list[str]:
        return [f"{label} {item}" if label else item for label, item in self.parts()]


@dataclass(frozen=True)
class Claim:
    """A finding as it is shown: its kind, a short claim in bold, and the figures beneath."""

    label: str
    text: str
    figures: str


@dataclass(frozen=True)
class Claims:
    items: Sequence[Claim]
    first_number: int | None = 1
    """None for a list without numbers."""


@dataclass(frozen=True)
class Column:
    label: str
    unit: Unit | Literal["text", "p"] = "text"


@dataclass(frozen=True)
class Estimate:
    """A cell holding a figure with its interval, a few words about it, or a unit other than its column's."""

    value: float | None
    low: float | None = None
    high: float | None = None
    note: str = ""
    """Shown under the figure: “small group”, or why it is undefined."""
    unit: Unit | None = None


Cell = str | float | Estimate | None
"""In a column of figures, `None` reads “undefined”; pass ``""`` to leave the cell blank, or any text to show it."""


@dataclass(frozen=True)
class Grid:
    """A table of raw values. Its first column names the rows. About seven columns fit a page.

    >>> grid = Grid("Rates", [Column("Group"), Column("Rate", "share")], [["Asian", Estimate(0.25, 0.13, 0.42)]])
    >>> grid.text()
    [['Asian', '25.0% (13.0% to 42.0%)']]
    """

    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    caption: str = ""
    """How to read the table, in plain words."""
    absent: str = UNDEFINED
    """What is written where there is no figure and no reason."""
    scope: str = ""
    """Which rows it covers, as a sentence for its download. Left empty, it is filled in with the audit's."""
    attribute: str | None = None
    """Whose groups it shows."""

    def text(self) -> list[list[str]]:
        """Each cell as it is shown."""
        return [[" ".join(filter(None, parts)) for parts in row] for row in self.parts()]

    def parts(self) -> list[list[tuple[str, str, str]]]:
        """Each cell as its figure, its interval and its note, for a layout that sets them apart."""
        return [
            [_parts(cell, column, self.absent) for cell, column in zip(row, self.columns, strict=True)]
            for row in self.rows
        ]


def _parts(cell: Cell, column: Column, absent: str) -> tuple[str, str, str]:
    if isinstance(cell, str):
        return cell, "", ""
    if not isinstance(cell, Estimate):
        if column.unit == "text" and is_undefined(cell):
            return "", "", ""
        cell = Estimate(cell)
    if cell.note == WITHHELD:
        return WITHHELD, "", ""
    if is_undefined(cell.value) and not cell.note:
        return absent, "", ""
    unit = cell.unit or column.unit
    if unit == "p":
        return format_p(cell.value), "", cell.note
    unit = "number" if unit == "text" else unit
    interval = "" if is_undefined(cell.value) else format_bare_interval(cell.low, cell.high, unit)
    return format_value(cell.value, unit), interval and f"({interval})", cell.note


@dataclass(frozen=True)
class Aside:
    """Detail that most readers skip, collapsed on a page."""

    title: str
    blocks: Sequence[Block]
    essential: bool = False
    """A report prints an aside of words alone, but one with tables or charts only if it is essential."""

    @property
    def is_printed(self) -> bool:
        return self.essential or not any(isinstance(block, Grid | Chart) for block in walk(self.blocks))


Block = Heading | Paragraph | Notice | Bullets | Claims | Grid | Aside | Chart


def cautioned(chart: Chart, warnings: Sequence[str]) -> Chart:
    """A chart that leaves as a file of its own takes the warnings about the data with it."""
    return replace(chart, caption=f"{chart.caption} Caution: {' '.join(warnings)}") if warnings else chart


def walk(blocks: Sequence[Block]) -> Iterator[Block]:
    """Every block in reading order, including those inside asides."""
    for block in blocks:
        yield block
        if isinstance(block, Aside):
            yield from walk(block.blocks)


def map_charts_and_tables(blocks: Iterable[Block], change: Callable[[Chart | Grid], Block]) -> list[Block]:
    """The same blocks with each chart and table changed, including those inside asides."""

    def changed(block: Block) -> Block:
        if isinstance(block, Aside):
            return replace(block, blocks=map_charts_and_tables(block.blocks, change))
        return change(block) if isinstance(block, Chart | Grid) else block

    return [changed(block) for block in blocks]
