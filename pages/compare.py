"""The leading finding, then the protected attributes side by side."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from fairdash.audit import Audit
from fairdash.charts.spec import Matrix
from fairdash.findings import Finding
from fairdash.formatting import plural
from fairdash.views.blocks import Aside, Block
from fairdash.views.contents import page_of
from fairdash.views.overview import compare, set_up
from fairdash.views.overview.answer import CAVEAT, leading, why_no_findings
from fairdash.views.overview.comparisons import picture
from fairdash.views.overview.headlines import HeadlineRow
from fairdash.views.overview.readings import LIMITS
from fairdash.views.overview.summary import SUMMARY_METRICS
from fairdash.views.section import sourced
from pages._ui.blocks import claim_markdown, show_matrix
from pages._ui.evidence import claim_in, link_to_evidence, open_slices, show_blocks, show_section
from pages._ui.exploring.side_by_side import name_the_pair, show_pair
from pages._ui.shell.session import workspace
from pages._ui.text import literal

MOST_FURTHER_FINDINGS = 50
LONGEST_STORY_ABOVE_THE_GRID = 480
Cell = tuple[HeadlineRow, str | None]


def show_findings(audit: Audit, findings: Sequence[Finding], more: int = 0, *, brief: bool = False) -> None:
    for finding in findings:
        with st.container(horizontal=True, wrap=False):
            claim = claim_in(audit, finding)
            st.markdown(claim_markdown(replace(claim, figures="") if brief else claim), width="stretch")
            links = st.container(width=96, gap=None, horizontal_alignment="right")
            if len(audits) == 1:
                link_to_evidence(finding, links)
            if more:
                links.markdown(f"[and {more} more](#further-findings)", width="content")


def long_story(audit: Audit) -> str:
    """The leading finding's figures, where they would push the grid off the first screen. They then follow it."""
    figures = "".join(finding.figures for finding in leading(audit.findings)[:1])
    return figures if len(figures) > LONGEST_STORY_ABOVE_THE_GRID / len(audits) else ""


def show_answer(audit: Audit) -> None:
    if shown := leading(audit.findings):
        show_findings(
            audit, shown[:1], more=len(audit.findings) - 1 if len(audits) == 1 else 0, brief=bool(long_story(audit))
        )
    else:
        st.info(why_no_findings(audit))


def choose_cell(at: int) -> Cell | None:
    """Show one slice's matrix, on the scales of the other if there are two."""
    audit, columns = audits[at], compare.columns_of(audits[at], names)
    if not (rows := {headline.title: headline for headline in compare.rows_of(audit)}):
        return None
    other = [gauge for row in compare.matrix(audits[1 - at], columns).cells for gauge in row] if audits[1:] else []
    (matrix,) = sourced(audit, [replace(compare.matrix(audit, columns), scaled_with=other)])
    assert isinstance(matrix, Matrix)
    cell = show_matrix(matrix, f"compare {at}", audit)
    return (rows[cell[0]], columns[cell[1]]) if cell else None


def beneath_the_matrix(audit: Audit, cell: Cell | None) -> list[Block]:
    return compare.opened(audit, *cell) if cell else picture(audit, leading(audit.findings))


def show_the_rest(audit: Audit) -> None:
    shown = leading(audit.findings)
    rest = [finding for finding in audit.findings if finding not in shown]
    if audit.findings[1:]:
        st.subheader("Further findings", anchor="further-findings")
        show_findings(audit, shown[1:])
    if rest:
        with st.expander(plural(len(rest), "more finding")):
            show_findings(audit, rest[:MOST_FURTHER_FINDINGS])
            if rest[MOST_FURTHER_FINDINGS:]:
                st.caption("The full report has the rest.")
    if shown:
        st.caption("What a slice shows is a lead to follow, and no finding of the audit." if audit.slice else CAVEAT)
    if audit.plan.limits:
        st.subheader(LIMITS.title, anchor=False)
        show_section(LIMITS, audit)
    left_out = set_up.left_out(audit.input, set_up.unmatched(audit))
    tables = [block for block in compare.figures(audit, names) if not isinstance(block, Aside)]
    folded: list[Block] = [Aside("Every cell in figures", tables)] if tables else []
    folded += [*compare.absent_rows(audit, "Not side by side: {}"), Aside("Who is left out", left_out)]
    show_blocks(audit, [set_up.headline(audit.input), *folded], "audited")


audits = open_slices("Compare", "Choose a cell to see its groups.", SUMMARY_METRICS)
names = [grouping.name for grouping in audits[0].input.groupings]
if len(audits) > 1:
    name_the_pair(audits)
for audit, column in zip(audits, st.columns(len(audits), gap="medium"), strict=True):
    with column:
        show_answer(audit)
cell = None
for at, column in enumerate(st.columns(len(audits), gap="medium")):
    with column:
        cell = choose_cell(at) or cell
        if story := long_story(audits[at]):
            st.markdown(f"**The finding in full.** {literal(story)}")

with st.container(border=cell is not None):
    if cell and cell[1]:
        workspace().kept["attribute"] = cell[1]
    if len(audits) > 1:
        show_pair(audits, [beneath_the_matrix(audit, cell) for audit in audits], "cell")
    else:
        show_blocks(audits[0], beneath_the_matrix(audits[0], cell), "cell")
    if cell:
        st.page_link(f"pages/{page_of(cell[0].metric)}.py", label=":primary[Open its own page]")
if len(audits) == 1:
    show_the_rest(audits[0])
