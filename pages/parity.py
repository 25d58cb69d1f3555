"""Each group's rates, and the gaps between them."""

import streamlit as st

from fairdash.metrics.gaps.parity import RATES_OF
from fairdash.metrics.registry import metric
from fairdash.views.blocks import Aside
from fairdash.views.gaps.parity import PARITY, measure_blocks, overview_blocks, tests_of_gaps, what_it_compares
from fairdash.views.section import absences
from pages._ui.evidence import choose_attribute, linked_finding, open_page, require, show_blocks
from pages._ui.text import literal

audit = open_page("Parity", "Do groups get the same decisions, and suffer the same mistakes?", PARITY.metrics)
require(audit, *RATES_OF)
name = choose_attribute(audit)

measures = [measure for measure in RATES_OF if measure in audit.computed]
quoted = {(row.form,) for row in finding.rows[:1]} if (finding := linked_finding()) else set()
measure = next((measure for measure in measures if RATES_OF[measure] in quoted), measures[0])
if len(measures) > 1:
    titles = {key: metric(key).title.partition(" (")[0] for key in measures}
    measure = st.segmented_control(
        "Measure",
        measures,
        default=measure,
        required=True,
        format_func=titles.__getitem__,
        label_visibility="collapsed",
    )
st.caption(literal(what_it_compares(audit, measure)))
show_blocks(audit, measure_blocks(audit, name, measure), "measure")

further = [*overview_blocks(audit, name), *absences(audit, RATES_OF)]
if len(measures) > 1:
    tests = Aside("Tests of the gap in each form", tests_of_gaps(audit, name, measure))
    show_blocks(audit, [tests, Aside("All five measures", further)], "overview")
else:
    show_blocks(audit, [Aside("Tests of the gap in each form", further)], "overview")
