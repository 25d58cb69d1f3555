"""The part of the Individuals page that compares look-alikes."""

import streamlit as st

from fairdash.audit import Audit
from fairdash.errors import InputError
from fairdash.metrics.base import Need
from fairdash.metrics.context import Context
from fairdash.metrics.individuals.look_alikes import closest_pairs_decided_differently, look_up
from fairdash.views.blocks import Aside
from fairdash.views.individuals.hfm import closest_pairs_blocks, group_blocks, overview_blocks, pair_blocks
from fairdash.views.section import absences
from pages._ui.evidence import choose_attribute, link_to_set_up, show_blocks
from pages._ui.set_up.form import field_key, keeping, panel
from pages._ui.shell.session import workspace
from pages._ui.text import literal

MOST_ROWS_SEARCHED_UNASKED = 100_000


def show_distances(audit: Audit, context: Context | None) -> None:
    show_blocks(audit, absences(audit, ["hfm"]), "hfm-absent")
    if "hfm" in audit.skipped:
        link_to_set_up()
    show_blocks(audit, overview_blocks(audit, audit.plan.protected), "hfm")
    can_look_up = context is not None and Need.FEATURES.is_met(context) and Need.ROWS.is_met(context)
    if can_look_up or "hfm" in audit.computed:
        name = choose_attribute(audit, intersections=False)
        if by_group := group_blocks(audit, name):
            show_blocks(audit, [Aside("Each group's distances", by_group)], "hfm-groups")
        if context and can_look_up:
            _show_look_alikes(audit, context, name)
    if can_look_up:
        _choose_method()


def _choose_method() -> None:
    with panel() as keys:
        settings = keys.get("hfm", {})
        approximate = st.checkbox(
            "Approximate HFM's distances, as its authors do",
            settings.get("method") == "approximate",
            key=field_key("hfm"),
            help="Only for comparison with published work: the approximation overstates the distances.",
        )
        keys["hfm"] = keeping(settings, method="approximate" if approximate else None)


def _show_look_alikes(audit: Audit, context: Context, name: str) -> None:
    st.subheader("Look-alikes", anchor=False)
    if len(context.data) > MOST_ROWS_SEARCHED_UNASKED and not st.toggle("Find look-alikes (this takes some seconds)"):
        return
    with st.spinner("Finding look-alikes…"):
        pairs = closest_pairs_decided_differently(context, name)
    row = st.number_input(
        "Row to look up",
        min_value=1,
        max_value=len(context.data.table),
        value=pairs[0].person.row if pairs else int(context.data.row_numbers[0]),
        help="1 is the first row of data. The row first shown is the most striking case, not a typical one.",
        key=f"look-alike row {workspace().generation} {name}",
        width=220,
    )
    try:
        show_blocks(audit, pair_blocks(look_up(context, name, row)), "look-alike")
    except InputError as reason:
        st.info(literal(reason))
    if Need.DECISION_CLASSES.is_met(context):
        show_blocks(
            audit, [Aside("Closest pairs with different decisions", closest_pairs_blocks(pairs, name))], "pairs"
        )
