"""What each figure says of the counts that a published table hides, and where its rates and counts disagree."""

from __future__ import annotations

from dataclasses import replace

from fairdash.data.checking.rates_beside_counts import disagreements
from fairdash.data.dataset import Dataset
from fairdash.metrics.base import Result
from fairdash.metrics.further_keys import FurtherKey
from fairdash.metrics.reproducing import Correction
from fairdash.stats.inference.bounded import BoundedRates
from fairdash.stats.inference.estimates import Estimates

_BOUNDED = "Hidden counts are taken at likely values. The interval covers every value that they could have."
_GUESSED = "Hidden counts are taken at likely values, and other values could change this. No finding rests on it."


def bounds_of(rates: Estimates, group: int, other: int | None = None) -> dict[str, float]:
    """The further keys of a group's rate or, with another group, of their gap."""
    if not isinstance(rates, BoundedRates):
        return {}
    least, most = rates.ends
    if other is None:
        return {"least": least[group], "most": most[group]}
    return {"least": least[group] - most[other], "most": most[group] - least[other]}


def with_hidden_counts_noted(data: Dataset, row: Result) -> Result:
    """Whatever does not say that it allows for them is a guess."""
    if data.count_bounds is None or row.value is None:
        return row
    is_bounded = bool(row.extra.get("bounded"))
    note = " ".join(filter(None, (row.note, _BOUNDED if is_bounded else _GUESSED)))
    return replace(row, note=note, extra=row.extra if is_bounded else {**row.extra, "guessed": True})


FURTHER_KEYS = (
    FurtherKey("bounded", "Whether the interval and p-value hold whatever the hidden counts are"),
    FurtherKey("guessed", "Whether the figure rests on likely values of hidden counts, and does not allow for others"),
    FurtherKey("least", "The least that a rate or a gap can be, whatever the hidden counts are"),
    FurtherKey("most", "The most that it can be"),
)
DATA_CHECKS = (disagreements,)
CORRECTIONS = (
    Correction(
        format=3,
        why="Rows with a hidden count were left out.",
        applies=lambda context: context.data.count_bounds is not None,
    ),
)
