"""What withholding small cells would take away, the offer to pool them, and the result for publication."""

import streamlit as st

from fairdash.audit import Audit
from fairdash.errors import InputError
from fairdash.export.publication.publishing import (
    BeforePublishing,
    before_publishing,
    publishable_result,
    with_threshold,
)
from fairdash.views.blocks import Bullets
from pages._ui.blocks import show
from pages._ui.download import download
from pages._ui.shell.session import pressed, workspace
from pages._ui.text import literal

_MOST_SHOWN = 5


def show_cost_of_withholding(audit: Audit) -> None:
    try:
        cost = before_publishing(audit)
    except InputError:
        return  # The same fault is shown in place of the downloads.
    if cost is None:
        return
    if cost.lost:
        st.warning(literal(cost.lead_in))
        show([Bullets(cost.lost[:_MOST_SHOWN])], "lost by withholding")
        if rest := cost.lost[_MOST_SHOWN:]:
            with st.expander("The rest"):
                show([Bullets(rest)], "more lost by withholding")
    _offer_pooling(cost)


def _offer_pooling(cost: BeforePublishing) -> None:
    space = workspace()
    if cost.pooling is None or space.saved:
        return
    st.markdown(literal(cost.pooling.offer))
    if pressed("Pool these groups", help="Gives them one name on Attributes, where it can be undone."):
        try:
            space.change_plan(attributes=cost.pooling.plan.to_dict()["attributes"])
        except InputError as error:
            st.error(literal(f"Not pooled. {error}"))
        else:
            st.rerun()


def offer_publishable_result(audit: Audit, stem: str) -> None:
    if audit.withheld:
        return
    threshold = with_threshold(audit.plan).report.suppress_below
    download(
        "Result for publication",
        lambda: publishable_result(audit).to_json(),
        f"{stem}-public.json",
        "application/json",
        width="stretch",
        help=f"Groups' rates and means only, giving away the result of no fewer than {threshold:,} people. It opens "
        "and verifies like the full one.",
    )
