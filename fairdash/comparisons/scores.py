"""Two groups at the cutoff on the score that sets them furthest apart."""

from __future__ import annotations

from fairdash.comparisons.reading import Readers, other_group, size_in_amount, started
from fairdash.comparisons.record import Comparison, Measured
from fairdash.figures import Figures
from fairdash.metrics.base import Result
from fairdash.metrics.sizes import LARGE_GAP
from fairdash.plan.quantities import cutoff_quantity


def _is_behind(figures: Figures, row: Result) -> bool:
    own, other = row.number("favoured"), row.number("reference_favoured")
    if own is None or other is None:
        # A format 1 result does not say who is ahead, but has each group's share beyond the median.
        groups = (row.group, other_group(figures, row))
        rates = (figures.find("scoring_rate", None, row.attribute, group) for group in groups)
        own, other = (rate.value or 0 if rate else 0 for rate in rates)
    return own <= other


def _at_worst_cutoff(figures: Figures, row: Result, distance: Measured) -> Comparison | None:
    if row.form != "score":
        return None
    gap = distance.negated() if _is_behind(figures, row) else distance
    return started(figures, row, cutoff_quantity(row.number("cutoff") or 0))(
        gap=gap, size=size_in_amount(gap, LARGE_GAP)
    )


READERS: Readers = {"ks": _at_worst_cutoff}
