"""A matrix on screen, as a table of buttons: it takes the page's font and theme, and works by keyboard."""

from html import escape

import streamlit as st

from fairdash.charts.layout_matrix import Fractions, fractions
from fairdash.charts.spec import Gauge, Matrix
from pages._ui.components import browser_half, carry_on

_in_browser = browser_half(__file__)


def choose_cell(matrix: Matrix, key: str) -> tuple[str, int] | None:
    """Show the matrix, and return the row's name and the column's position of the cell that is open."""
    heads = "".join(f'<th scope="col">{escape(name)}</th>' for name in matrix.columns)
    body = "".join(
        f'<tr><th scope="row">{escape(name)}</th>'
        + "".join(_cell(name, column, *cell) for column, cell in enumerate(zip(gauges, placed, strict=True)))
        + "</tr>"
        for name, gauges, placed in zip(matrix.rows, matrix.cells, fractions(matrix), strict=True)
    )
    head = f"<thead><tr><td></td>{heads}</tr></thead>"
    table = f'<table aria-label="{escape(matrix.title)}">{head}<tbody>{body}</tbody></table>'
    cell = (st.session_state.get(key) or {}).get("cell")
    _in_browser(key=key, data={"table": table, "cell": cell}, on_cell_change=carry_on)
    is_there = cell and cell["row"] in matrix.rows and int(cell["column"]) < len(matrix.columns)
    return (cell["row"], int(cell["column"])) if cell and is_there else None


def _cell(row: str, column: int, gauge: Gauge, parts: Fractions | None) -> str:
    def span(kind: str, *ends: float) -> str:
        return f'<i class="fd-{kind}" style="left:{min(ends):.2%};width:{max(ends) - min(ends):.2%}"></i>'

    if parts is None and not gauge.description:
        return f'<td class="fd-absent">{escape(gauge.text)}</td>'
    marks = ""
    if parts:
        marks = span("chance", parts.zero, parts.chance) if gauge.chance else ""
        marks += span("bar", parts.zero, parts.value) + span("interval", parts.low, parts.high)
    return (
        f'<td><button data-row="{escape(row)}" data-column="{column}" title="{escape(gauge.description)}">'
        f'<span class="fd-number">{escape(gauge.text)}</span><span class="fd-track">{marks}</span></button></td>'
    )
