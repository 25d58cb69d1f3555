"""What a count can be where a published table hides it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.data.columns.bands import written_range
from fairdash.data.table import Table

_USUAL_THRESHOLDS = range(3, 12)
_FEWEST_TO_SHOW_A_THRESHOLD = 20


class HiddenCounts(NamedTuple):
    hidden: BoolArray
    fewest: FloatArray
    most: FloatArray
    assumed: tuple[str, ...]


def bounds_of_hidden(table: Table, name: str, shown: IntArray, marked: BoolArray, *, is_part: bool) -> HiddenCounts:
    """A range such as "<10" is its own bound. A mark such as "*" is bounded by the counts that are shown.

    Where many are shown and none is under a usual threshold, the commonest mark hides what is under it. Any other
    guards such a cell against subtraction, and is among the smaller counts. With no sign of a threshold, a mark
    could be as much as its row's total or, lacking one, the largest count shown.
    """
    fewest, most, assumed = shown.astype(float), shown.astype(float), []
    is_text = table.numbers(name, counts=True).is_text
    if not (is_text | marked).any():
        return HiddenCounts(marked, fewest, most, ())
    levels, seen = table.levels(name), shown[shown > 0]
    has_threshold = len(seen) >= _FEWEST_TO_SHOW_A_THRESHOLD and seen.min() in _USUAL_THRESHOLDS
    codes, rows = np.unique(levels.codes[is_text | marked], return_counts=True)
    ends = np.full((len(levels.labels), 2), np.nan)
    is_marked = np.bincount(levels.codes, marked) > 0
    # Marks that are as common as each other cannot be told apart, so neither is taken for the threshold's.
    marks = rows[is_marked[codes]]
    commonest = marks.max() if len(marks) and np.count_nonzero(marks == marks.max()) == 1 else None
    for code, times in zip(codes.tolist(), rows.tolist(), strict=True):
        if span := written_range(levels.labels[code]):
            ends[code] = max(span[0], 0), span[1]
        elif is_marked[code] and not has_threshold and (is_part or not len(seen)):
            ends[code] = 0, np.inf
        elif is_marked[code]:
            if not has_threshold:
                cap = seen.max()
            elif times == commonest:
                cap = seen.min() - 1
            else:
                cap = int(np.median(seen))
            ends[code] = 0, cap
            assumed.append(f"“{levels.labels[code]}” as at most {cap:,}")
    hidden = ~np.isnan(ends[levels.codes, 0])
    fewest[hidden], most[hidden] = ends[levels.codes[hidden]].T
    return HiddenCounts(hidden, fewest, most, tuple(assumed))
