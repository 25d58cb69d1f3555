"""Comparisons of two groups: the one record, and the one place where it is read from the figures."""

from fairdash.comparisons import breakdown, gaps, like_with_like, scores
from fairdash.comparisons.reading import measured
from fairdash.comparisons.record import Comparison, Measured, Side
from fairdash.figures import Figures
from fairdash.metrics.base import Result

__all__ = ["Comparison", "Measured", "Side", "comparison_of"]

_READERS = gaps.READERS | like_with_like.READERS | breakdown.READERS | scores.READERS


def comparison_of(figures: Figures, row: Result | None) -> Comparison | None:
    """What a figure says of two groups, with its own group first. None if it is missing, undefined or no such gap."""
    if row is None or not (row.attribute and row.group):
        return None
    read, gap = _READERS.get(row.metric), measured(row)
    return read(figures.with_supporting(), row, gap) if read and gap else None
