"""The answer, then the protected attributes side by side."""

from collections.abc import Sequence

import streamlit as st

from fairdash.findings import Finding
from fairdash.formatting import plural
from fairdash.views.contents import page_of
from fairdash.views.overview import compare, set_up
from fairdash.views.overview.answer import CAVEAT, claim_of, leading, why_no_findings
from fairdash.views.overview.comparisons import picture
from fairdash.views.overview.readings import LIMITS
from fairdash.views.overview.summary import SUMMARY_METRICS
from pages._ui.blocks import claim_markdown
from pages._ui.evidence import open_page, show_blocks, show_section
from pages._ui.text import literal

MOST_FURTHER_FINDINGS = 50


def show_findings(findings: Sequence[Finding]) -> None:
    for finding in findings:
        words, link = st.columns([8, 1])
        words.markdown(claim_markdown(claim_of(finding)))
        link.page_link(f"pages/{page_of(finding.section)}.py", label=":primary[Evidence]", query_params=_about(finding))


def _about(finding: Finding) -> dict[str, str]:
    # A position rather than a name, since addresses end up in browser histories and proxy logs.
    return {"attribute": str(names.index(finding.attribute))} if finding.attribute in names else {}


audit = open_page("Compare", "What the audit shows, then each protected attribute side by side.", SUMMARY_METRICS)
names = [grouping.name for grouping in audit.input.groupings]
shown = leading(audit.findings)
rest = [finding for finding in audit.findings if finding not in shown]

with st.container():
    show_blocks(audit, picture(audit, shown), "picture")
st.subheader("Findings", anchor=False)
with st.container():
    show_findings(shown)
    if rest:
        with st.expander(plural(len(rest), "more finding")):
            show_findings(rest[:MOST_FURTHER_FINDINGS])
            if rest[MOST_FURTHER_FINDINGS:]:
                st.caption("The full report has the rest.")
    if shown:
        st.caption(CAVEAT)
    else:
        st.info(why_no_findings(audit))

if audit.plan.limits:
    st.subheader(LIMITS.title, anchor=False)
    show_section(LIMITS, audit)

st.subheader(compare.COMPARE.title, anchor=False)
show_blocks(audit, [*compare.figures(audit, names), *compare.chart(audit, names)], "compare")
with st.expander("What each row means"):
    for headline in compare.HEADLINES:
        link, words = st.columns([1, 2], vertical_alignment="center")
        link.page_link(f"pages/{page_of(headline.metric)}.py", label=f":primary[{headline.title}]")
        words.markdown(literal(headline.meaning))

st.subheader("What was audited", anchor=False)
show_blocks(audit, [set_up.headline(audit.input), *set_up.left_out(audit.input, set_up.unmatched(audit))], "audited")
