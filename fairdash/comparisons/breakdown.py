"""Groups compared with an outside population, or on one side of a date."""

from __future__ import annotations

from dataclasses import replace

from fairdash.comparisons.reading import Readers, beside, of_two_rates, size_in_amount, started
from fairdash.comparisons.record import Comparison, Measured
from fairdash.figures import Figures
from fairdash.metrics.base import Result
from fairdash.metrics.sizes import ratio_scale
from fairdash.plan.quantities import decision_quantity, presence_quantity, rate_quantity, score_quantity


def _representation(figures: Figures, row: Result, ratio: Measured) -> Comparison:
    """Neither group's own chance is known, so there is a ratio and no gap."""
    shares = [beside(figures, row, key) for key in ("selected_share", "excess_selected")]
    quantity = (decision_quantity if row.metric == "decision_representation" else presence_quantity)(figures.plan)
    if row.form:
        quantity, shares = replace(quantity, among=rate_quantity(figures.plan, row.form).among), []
    return started(figures, row, quantity)(
        gap=None,
        size=Measured(*map(ratio_scale, ratio)),
        ratio=ratio,
        where=f"for their share of the {'random sample' if figures.plan.sample else 'population'}",
        quoted=tuple(share for share in shares if share and share.value is not None),
    )


def _side_of_date(figures: Figures, row: Result) -> str:
    day = figures.plan.segments.change_on if figures.plan.segments else None
    return f"before {day}" if row.form == "before" else f"from {day} on"


def _rates_around_date(figures: Figures, row: Result, gap: Measured) -> Comparison | None:
    if row.form == "change":
        return None
    found = of_two_rates(figures, row, decision_quantity(figures.plan), gap, row.number("reference_value") or 0)
    return replace(found, where=_side_of_date(figures, row))


def _means_around_date(figures: Figures, row: Result, gap: Measured) -> Comparison | None:
    if row.form == "change" or not (large := row.number("large")):
        return None
    start = started(figures, row, score_quantity(figures.plan))
    return start(gap=gap, size=size_in_amount(gap, large), where=_side_of_date(figures, row))


READERS: Readers = {
    "representation_ratio": _representation,
    "decision_representation": _representation,
    "rate_gap_change": _rates_around_date,
    "score_gap_change": _means_around_date,
}
