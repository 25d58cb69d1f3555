"""Group rates and gaps at every cutoff."""

from functools import partial

import streamlit as st

from fairdash.views.blocks import Aside
from fairdash.views.gaps import estimated
from fairdash.views.scores.cutoff_explorer import cutoff_explorer
from fairdash.views.scores.sweep import cutoff_table, sweep_charts
from fairdash.views.scores.thresholds import (
    DISTANCES,
    THRESHOLDS,
    distance_blocks,
    has_tail_finding,
    ranked_gaps,
    summary_blocks,
    tail_blocks,
)
from fairdash.views.scores.total_variation import distance_bars, shaded_difference
from pages._ui.evidence import choose_attribute, groups_drawn, live_context, open_page, require, show_blocks
from pages._ui.explorer import position_of, show_explorer
from pages._ui.shell.session import end_page

FOR_ESTIMATED_GROUPS = ("estimated_score_gap",)

audit = open_page("Thresholds", "Would another cutoff change the gap?", (*THRESHOLDS.metrics, *FOR_ESTIMATED_GROUPS))
require(audit, *DISTANCES, *FOR_ESTIMATED_GROUPS)
name = choose_attribute(audit)
if audit.plan.is_estimated(name):
    show_blocks(audit, estimated.sweep_blocks(audit, name), "estimated")
    end_page()

# A cutoff suits every attribute, but only the score that it was tried on. A component's key cannot hold every name.
key = f"cutoff tried on {audit.plan.score and audit.plan.score.column.encode().hex()}"
context = live_context()
explorer = cutoff_explorer(audit, context, name, position_of(key).value, partial(groups_drawn, audit))
if explorer:
    show_explorer(explorer, key)
    others = [sweep_charts(audit, other, explorer.start)[:1] for other in audit.plan.protected if other != name]
    exports = [*cutoff_table(audit, context, name, explorer.start), *sweep_charts(audit, name, explorer.start)]
    exports += [chart for charts in others for chart in charts]
    show_blocks(audit, [Aside("Intervals and charts at this cutoff, to export", exports)], "sweep")

st.subheader("Under any rule", anchor=False)
groups = [str(row.group) for row in ranked_gaps(audit, name) if row.group in groups_drawn(audit, name)]
group = groups[0] if groups else None
if len(groups) > 1:
    group = st.selectbox("Group", groups, key=f"group among {groups}", width=320)
show_blocks(audit, summary_blocks(audit, name, group), "summary")
if group:
    shapes, bars = st.columns([3, 2], gap="large")
    with shapes:
        show_blocks(audit, shaded_difference(audit, name, group), "shaded", share=0.6)
    with bars:
        show_blocks(audit, distance_bars(audit, name, group), "bars", share=0.4)
tables, tails = distance_blocks(audit, name), tail_blocks(audit, name)
shown, folded = (tails, tables) if has_tail_finding(audit, name) else ([], tables + tails)
show_blocks(audit, [*shown, Aside("Every group's figures", folded)] if folded else shown, "distances")
