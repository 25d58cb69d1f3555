"""Showing a view's blocks on a page."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from html import escape

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from fairdash.audit import Audit
from fairdash.charts.fonts import Font
from fairdash.charts.screen import CONFIG, FULL_WIDTH, screen_figure
from fairdash.charts.spec import Axis, Bars, Chart, Dots, Matrix, Series
from fairdash.export.columns import OF_A_TABLE
from fairdash.export.csv import csv_bytes, grid_frame, stating
from fairdash.export.names import file_stem
from fairdash.scope import Scope
from fairdash.views.blocks import Aside, Block, Bullets, Claim, Claims, Grid, Heading, Notice, Paragraph, walk
from fairdash.views.chart_groups import Who, who_is_at, with_groups_drawn
from pages._ui.download import download, named_for
from pages._ui.exploring.chart_menus import download_menu, exhibit_menu
from pages._ui.exploring.matrix import choose_cell
from pages._ui.exploring.people import show_people
from pages._ui.exploring.slice_bar import chosen_groups
from pages._ui.shell.session import workspace
from pages._ui.text import literal

FONTS_KEY = "supplied_fonts"

_BADGE_COLOURS = {"Clear gap": "orange", "Possible gap": "yellow", "Warning": "violet", "Exploring": "violet"}
_ANY_CHART = Dots(
    title="",
    caption="",
    categories=["", " "],
    series=[Series(name, [0, 1], [0, 0], [1, 1]) for name in ("", " ")],
    x=Axis(""),
)
_MOST_ROWS_SHOWN = 500
_ROWS_BEFORE_SCROLLING = 25
_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z“])")
# Greys are translucent and text inherits its colour, so that one style suits light and dark.
_TABLE_STYLE = """<style>
.fd-table {overflow: auto}
.fd-table.fd-long {max-height: 36rem}
.fd-table table {width: 100%; border-collapse: collapse; font-size: .875rem; line-height: 1.3}
.fd-table th, .fd-table td {padding: .4rem .6rem; text-align: left; vertical-align: top; font-weight: 400;
  border-bottom: 1px solid #80808033; overflow-wrap: break-word}
.fd-table thead th {font-weight: 600; vertical-align: bottom; border-bottom: 1.5px solid #80808099}
.fd-long thead th {position: sticky; top: 0; backdrop-filter: blur(40px); background: #80808022}
.fd-table .fd-figure {text-align: right; font-variant-numeric: tabular-nums}
.fd-table .fd-unbroken {overflow-wrap: anywhere; min-width: 9rem}
.fd-table .fd-whole {white-space: nowrap}
.fd-table small:not(.fd-whole) {white-space: normal}
.fd-table small {display: block; opacity: .75; font-size: .78rem}
</style>"""


def supplied_fonts() -> list[Font]:
    """The fonts that this visitor has added on the Report page."""
    fonts: list[Font] = workspace().kept.get(FONTS_KEY, [])
    return fonts


@dataclass(frozen=True)
class _Setting:
    """What a run of blocks has in common."""

    cautions: Sequence[str]
    audit: Audit | None
    share: float
    said: set[str] = field(default_factory=set)

    @property
    def scope(self) -> Scope:
        return self.audit.scope_of() if self.audit else Scope()

    def caption(self, text: str) -> None:
        """A file needs its whole caption. On a page, a sentence that stands just above is not said again."""
        fresh = [sentence for sentence in _SENTENCE_END.split(text.strip()) if sentence and sentence not in self.said]
        self.said.update(fresh)
        if fresh:
            st.caption(literal(" ".join(fresh)))


def show(
    blocks: Sequence[Block], key: str, cautions: Sequence[str] = (), *, audit: Audit | None = None, share: float = 1
) -> None:
    """Show the blocks in order, in a share of the page's width. `key` must be unique on the page.

    `cautions` go into every download. Given their `audit`, blocks lead to their people and charts can be exhibits.
    """
    _show(blocks, key, _Setting(cautions, audit, share))


def show_matrix(matrix: Matrix, key: str, audit: Audit) -> tuple[str, int] | None:
    """Returns the cell that the auditor has opened, if any."""
    return _show_matrix(matrix, key, _Setting(audit.input.warnings, audit, 1))


def load_charts_early() -> None:
    """The browser takes seconds to load its charts and tables, which it can do while the auditor chooses a file."""
    with st.container(key="unseen"):
        st.plotly_chart(screen_figure(_ANY_CHART), config=CONFIG)
        st.dataframe({"": ["0"]})


def _show(blocks: Sequence[Block], key: str, setting: _Setting) -> None:
    for position, block in enumerate(blocks):
        match block:
            case Heading(text, level):
                st.markdown(f"{'#' * (level + 2)} {literal(text)}", anchors=False)
            case Paragraph(text, quiet):
                (st.caption if quiet else st.markdown)(literal(text))
            case Notice(text, kind):
                (st.warning if kind == "warning" else st.info)(literal(text))
            case Bullets(numbered=numbered):
                items = [(f"**{literal(label)}** " if label else "") + literal(rest) for label, rest in block.parts()]
                st.markdown("\n".join(f"{'1.' if numbered else '-'} {item}" for item in items))
            case Claims(items):
                for claim in items:
                    st.markdown(claim_markdown(claim))
            case Aside(title, inner):
                _show_aside(title, inner, f"{key}-{position}", setting)
            case Grid():
                _show_grid(block, f"{key}-{position}", setting)
            case Matrix():
                _show_matrix(block, f"{key}-{position}", setting)
            case _:
                _show_chart(block, f"{key}-{position}", setting)


def _show_aside(title: str, blocks: Sequence[Block], key: str, setting: _Setting) -> None:
    """Charts are slow to draw, and wait until they are asked for."""
    has_charts = any(isinstance(block, Chart) for block in walk(blocks))
    fold = st.expander(literal(title), key=key, on_change="rerun") if has_charts else st.expander(literal(title))
    if fold.open or not has_charts:
        with fold:
            _show(blocks, key, replace(setting, said=set(setting.said)))


def claim_markdown(claim: Claim) -> str:
    badge = f":{_BADGE_COLOURS.get(claim.label, 'gray')}-badge[{claim.label}]"
    return f"{badge} **{literal(claim.text)}**  \n{literal(claim.figures)}"


def _title_row(title: str, setting: _Setting) -> DeltaGenerator:
    """Returns the place for its buttons, which go beneath the title in a narrow column."""
    row = st.container(horizontal=True, wrap=setting.share < 1, vertical_alignment="center", gap="xxsmall")
    row.markdown(f"**{literal(title)}**" if title.strip() else "", width="stretch")
    return row.container(horizontal=True, width="content")


def _people_menu(block: Chart | Grid, key: str, audit: Audit | None) -> None:
    if audit and block.attribute:
        menu = st.popover("People", type="tertiary", key=f"{key} people", on_change="rerun")
        if menu.open:
            with menu, st.container(width=640):
                show_people(audit, block.attribute, Who(), f"{key} listed")


def _show_grid(grid: Grid, key: str, setting: _Setting) -> None:
    with st.container(gap="xsmall"):
        with _title_row(grid.title, setting):
            _people_menu(grid, key, setting.audit)
            name, make = named_for(setting.scope, f"{file_stem(grid.title)}.csv"), partial(_csv_file, grid, setting)
            download("CSV", make, name, "text/csv", key=f"{key}-csv", type="tertiary", help=OF_A_TABLE, wrap=False)
        st.html(_TABLE_STYLE + _table_html(replace(grid, rows=grid.rows[:_MOST_ROWS_SHOWN])))
        if len(grid.rows) > _MOST_ROWS_SHOWN:
            st.caption(f"The first {_MOST_ROWS_SHOWN} of {len(grid.rows):,} rows are shown. The CSV holds them all.")
        setting.caption(grid.caption)


def _csv_file(grid: Grid, setting: _Setting) -> bytes:
    return csv_bytes(stating(grid_frame(grid), grid.scope, setting.cautions))


def _table_html(grid: Grid) -> str:
    def cell(tag: str, position: int, text: str, *details: str) -> str:
        classes = [] if grid.columns[position].unit == "text" else ["fd-figure"]
        if any(len(word) > 24 for word in " ".join([text, *details]).split()):
            classes.append("fd-unbroken")
        elif classes and len(text) < 14 and any(map(str.isdigit, text)) and tag == "td":
            classes.append("fd-whole")
        kinds = zip(["fd-whole" if len(grid.columns) < 8 else "", ""], details, strict=False)
        below = "".join(f' <small class="{kind}">{escape(part)}</small>' for kind, part in kinds if part)
        return f'<{tag} class="{" ".join(classes)}">{escape(text)}{below}</{tag.split()[0]}>'

    head = "".join(cell('th scope="col"', position, column.label) for position, column in enumerate(grid.columns))
    rows = [
        "".join(cell("td" if position else 'th scope="row"', position, *parts) for position, parts in enumerate(row))
        for row in grid.parts()
    ]
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    length = " fd-long" if len(rows) > _ROWS_BEFORE_SCROLLING else ""
    return (
        f'<div class="fd-table{length}" tabindex="0"><table aria-label="{escape(grid.title)}">'
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )


def _chart_heading(chart: Chart, drawn: Chart, key: str, setting: _Setting) -> None:
    with _title_row(chart.title, setting):
        _people_menu(drawn, key, setting.audit)
        if setting.audit:
            exhibit_menu(setting.audit, chart, key)
        download_menu(drawn, key, setting.cautions, setting.scope, supplied_fonts())


def _show_matrix(matrix: Matrix, key: str, setting: _Setting) -> tuple[str, int] | None:
    with st.container(gap="xxsmall"):
        _chart_heading(matrix, matrix, key, setting)
        cell = choose_cell(matrix, f"{key}-matrix")
        setting.caption(matrix.caption)
    return cell


def _width(setting: _Setting) -> float:
    """A column is laid out for a small screen, where it has least to spare."""
    return FULL_WIDTH * setting.share * (1 if setting.share == 1 else 0.8)


def _fitted(chart: Chart, setting: _Setting) -> Chart:
    return replace(chart, category_label="") if isinstance(chart, Dots | Bars) and setting.share < 1 else chart


def _show_chart(chart: Chart, key: str, setting: _Setting) -> None:
    audit = setting.audit
    drawn = with_groups_drawn(audit, chart, chosen_groups()) if audit else chart
    with st.container(gap="xsmall"):
        _chart_heading(chart, drawn, key, setting)
        figure, alt = screen_figure(_fitted(drawn, setting), _width(setting)), drawn.caption or drawn.title
        if audit is None or chart.attribute is None:
            st.plotly_chart(figure, key=f"{key}-chart", config=CONFIG, alt=alt)
            setting.caption(drawn.caption)
            return
        # A click is remembered by its position, which means nothing in another drawing.
        own = f"{key}-chart {zlib.crc32(repr(drawn).encode())}"
        clicks = st.plotly_chart(figure, key=own, config=CONFIG, alt=alt, on_select="rerun", selection_mode="points")
        setting.caption(drawn.caption)
        for first, second in [point["customdata"] for point in clicks.selection.points if point.get("customdata")][:1]:
            who = who_is_at(audit, drawn, (first, second))
            if who.group:
                with st.container(border=True):
                    show_people(audit, chart.attribute, who, f"{key} clicked")
