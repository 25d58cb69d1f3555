"""Blocks as plain text."""

import errno
import os
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import zip_longest
from typing import TextIO

from fairdash.engine.batch import Watcher
from fairdash.errors import InputError
from fairdash.views.blocks import Block, Bullets, Grid, Heading, Notice, Paragraph

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_PLAIN_SIGNS = {"−": "-", "–": "-", "—": "-", "“": '"', "”": '"', "‘": "'", "’": "'", "…": "...", "·": "-", "×": "x"}
_PLAIN_SIGNS |= {"≥": ">=", "≤": "<=", "≠": "!=", "≈": "~", "±": "+/-", "→": "->", "∞": "infinity", "²": "2"}
_PLAIN_SIGNS |= {"γ": "gamma", "ε": "epsilon", "α": "alpha", "Γ": "Gamma", "δ": "delta", "ρ": "rho"}
"""For an output whose encoding lacks them, as a redirected one on Windows does."""


def _printable(text: str) -> str:
    """Users' text with anything that a terminal would obey turned into spaces."""
    return _CONTROL.sub(" ", text)


def print_blocks(blocks: Iterable[Block], *, continuing: bool = False) -> None:
    """Print the words and tables. Charts and asides are for the pages and the report."""
    text = "\n".join(line for block in blocks for line in _lines(block))
    _print(text.rstrip("\n") if continuing else text.strip("\n"), sys.stdout)


def print_problem(text: str) -> None:
    _print(_printable(text), sys.stderr)


def _print(text: str, stream: TextIO) -> None:
    encoding = stream.encoding or "utf-8"
    lacking = {ord(sign): plain for sign, plain in _PLAIN_SIGNS.items() if not sign.encode(encoding, "ignore")}
    try:
        print(text.translate(lacking).encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
    except OSError as error:
        # A reader such as `head` has seen enough, which Windows reports as EINVAL. The files must still be written.
        if error.errno not in (errno.EPIPE, errno.EINVAL):
            raise InputError(f"The output cannot be written: {error.strerror}.") from None
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _width() -> int:
    return min(shutil.get_terminal_size((120, 0)).columns, 120)


def _wrap(text: str, first: str = "") -> list[str]:
    return textwrap.wrap(_printable(text), _width(), initial_indent=first, subsequent_indent=" " * len(first))


def _lines(block: Block) -> list[str]:
    match block:
        case Heading(text):
            return ["", _printable(text), "-" * len(text)]
        case Paragraph(text):
            return _wrap(text)
        case Notice(text, kind):
            return _wrap(text, "Warning: " if kind == "warning" else "")
        case Bullets(items, numbered):
            marks = [f"{number}. " if numbered else "- " for number in range(1, len(items) + 1)]
            return [line for mark, item in zip(marks, block.texts(), strict=True) for line in _wrap(item, mark)]
        case Grid():
            return ["", _printable(block.title), *_table(block), *_wrap(block.caption)]
    return []


def _table(grid: Grid) -> list[str]:
    rows = [[_printable(text) for text in row] for row in ([column.label for column in grid.columns], *grid.text())]
    longest = [max(map(len, column)) for column in zip(*rows, strict=True)]
    fitting = (cap for cap in range(_width(), 12, -1) if sum(min(cap, each) + 2 for each in longest) <= _width())
    widest = next(fitting, 12)
    cells = [[textwrap.wrap(text, widest) or [""] for text in row] for row in rows]
    widths = [max(len(line) for cell in column for line in cell) for column in zip(*cells, strict=True)]
    lines = []
    for row in cells:
        for texts in zip_longest(*row, fillvalue=""):
            padded = (text.ljust(width) for text, width in zip(texts, widths, strict=True))
            lines.append("  " + "  ".join(padded).rstrip())
    return lines


@contextmanager
def progress_line() -> Iterator[Watcher]:
    """Show the work in hand on one line of standard error, if a person is watching it."""

    def write(text: str) -> None:
        if sys.stderr.isatty():
            print(f"\r{text[:79]:79}\r", end="", file=sys.stderr, flush=True)

    try:
        yield lambda title, share_done: write(f"{share_done:4.0%} {title}")
    finally:
        write("")
