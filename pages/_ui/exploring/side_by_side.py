"""Two slices' blocks in two columns, with their charts on the same scales."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from fairdash.audit import Audit
from fairdash.charts.layout import on_the_scale_of
from fairdash.charts.spec import Chart
from fairdash.views.blocks import Aside, Block, Grid, Heading, Notice, walk
from fairdash.views.contents import SECTIONS
from fairdash.views.section import Section, absences, sourced
from pages._ui.blocks import show
from pages._ui.exploring.slice_bar import slice_title
from pages._ui.text import literal


def show_pair(audits: Sequence[Audit], sides: Sequence[Sequence[Block]], key: str) -> None:
    """Block by block where the two have the same kinds, so that like stands beside like."""
    first, second = sides
    are_alike = [*map(type, first)] == [*map(type, second)]
    rows = [([left], [right]) for left, right in zip(first, second, strict=True)] if are_alike else [(first, second)]
    for number, row in enumerate(rows):
        # Half a page is too narrow for a table.
        are_stacked = are_alike and isinstance(row[0][0], Grid | Aside)
        for at, place in enumerate([st.container(), st.container()] if are_stacked else st.columns(2, gap="medium")):
            audit, own = audits[at], f"{key}-{number}-{at}"
            blocks = [_named(block, audit) if are_stacked else _matched(block, row[1 - at]) for block in row[at]]
            with place:
                show(sourced(audit, blocks), own, audit.input.warnings, audit=audit, share=1 if are_stacked else 0.5)


def _named(block: Block, audit: Audit) -> Block:
    return replace(block, title=f"{slice_title(audit)} · {block.title}") if isinstance(block, Grid | Aside) else block


def _matched(block: Block, others: Sequence[Block]) -> Block:
    if not isinstance(block, Chart):
        return block
    twins = [other for other in others if isinstance(other, Chart) and (len(others) == 1 or other.title == block.title)]
    return on_the_scale_of(block, twins[0]) if twins else block


def name_the_pair(audits: Sequence[Audit]) -> None:
    for audit, column in zip(audits, st.columns(2, gap="medium"), strict=True):
        column.markdown(f":violet-background[**{literal(slice_title(audit))}**]")


def _blocks(section: Section, audit: Audit, name: str) -> list[Block]:
    blocks = [block for block in section.blocks(audit, [name]) if not isinstance(block, Heading) or block.level > 1]
    if blocks and not any(isinstance(block, Chart) for block in walk(blocks)):
        return [
            *[block for block in section.further_charts(audit, name, None) if isinstance(block, Chart)][:1],
            *blocks,
        ]
    return blocks


def show_page_twice(page: str, audits: Sequence[Audit], name: str) -> None:
    sections = [section for section in SECTIONS if section.page == page]
    pairs = {section: [_blocks(section, audit, name) for audit in audits] for section in sections}
    for section, sides in pairs.items():
        if any(sides):
            st.subheader(section.title, anchor=False)
            name_the_pair(audits)
            show_pair(audits, [side or [Notice("This slice has no such figures.")] for side in sides], section.key)
    if not any(map(any, pairs.values())):
        firsts = [key for section in sections for key in section.metrics[:1]]
        show(absences(audits[0], firsts) or [Notice("Neither slice has figures for this attribute.")], "absent")
