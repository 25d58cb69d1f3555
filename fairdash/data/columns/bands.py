"""Numbers in bands, including cells that give a range, such as 25-34 or 65+."""

from __future__ import annotations

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairdash.arrays import BoolArray, FloatArray, IntArray

_NUMBER = r"[$£€]?(\d{1,3}(?:,\d{3})+|\d+(?:\.\d+)?)(?: ?(?:years?|yrs?)(?: old)?)?( ?%)?"
_UPWARDS = "over|above|older|more|up|higher|greater"
_DOWNWARDS = "under|below|younger|less|fewer|lower"
_RANGES = (
    # Each with whether its lower and its upper end are included, or None where it has no such end.
    (rf"{_NUMBER} ?(?:-|–|to) ?(?:<|under) ?{_NUMBER}", True, False),
    (rf"{_NUMBER} ?(?:-|–|—|to) ?{_NUMBER}", True, True),
    (rf"{_NUMBER} ?(?:\+(?: years)?|plus|(?:and|or|&) (?:{_UPWARDS}))", True, None),
    (rf"(?:>=|≥|at least) ?{_NUMBER}", True, None),
    (rf"(?:>|(?:{_UPWARDS})(?: than)?) ?{_NUMBER}", False, None),
    (rf"{_NUMBER} (?:and|or|&) (?:{_DOWNWARDS})", None, True),
    (rf"(?:<=|≤|up to|at most) ?{_NUMBER}", None, True),
    (rf"(?:<|(?:{_DOWNWARDS})(?: than)?) ?{_NUMBER}", None, False),
)


def written_range(text: str, *, whole: bool = True) -> tuple[float, float] | None:
    """The least and the most that a cell allows. Among whole numbers, "under 25" ends at 24.

    >>> [written_range(text) for text in ("25-34", "65+", "<25", "over 74", "many")]
    [(25.0, 34.0), (65.0, inf), (-inf, 24.0), (75.0, inf), None]
    """
    for pattern, low_included, high_included in _RANGES:
        if match := re.fullmatch(pattern, " ".join(text.lower().split())):
            scale = "e-2" if "%" in text else ""
            ends = [float(digits.replace(",", "") + scale) for digits in match.groups()[::2]]
            low = -np.inf if low_included is None else ends[0]
            high = np.inf if high_included is None else ends[-1]
            in_steps = whole and not scale and all(end.is_integer() for end in ends)
            if low_included is False:
                low = low + 1 if in_steps else float(np.nextafter(low, np.inf))
            if high_included is False:
                high = high - 1 if in_steps else float(np.nextafter(high, -np.inf))
            return (low, high) if low <= high else None
    return None


@dataclass(frozen=True)
class Spans:
    """The least and the most that each row's cell allows: the same for a number, NaN where there is neither."""

    low: FloatArray
    high: FloatArray
    is_text: BoolArray
    """Cells that hold something else, and are neither marked as missing nor plainly no answer."""

    @property
    def is_range(self) -> BoolArray:
        return self.low < self.high

    @property
    def typical(self) -> FloatArray:
        """One number for each row: the middle of a range, or the end of one that is open."""
        if self.low is self.high:
            return self.low
        low, high = (
            np.where(np.isinf(self.low), self.high, self.low),
            np.where(np.isinf(self.high), self.low, self.high),
        )
        return np.where(low == high, low, low / 2 + high / 2)

    def take(self, rows: IntArray) -> Spans:
        low = self.low[rows]
        return Spans(low, low if self.low is self.high else self.high[rows], self.is_text[rows])

    def bands(self, edges: Sequence[float]) -> IntArray:
        """Each row's band, or -1 where it has no number or its range lies across an edge."""
        lowest = np.searchsorted(edges, self.low, side="right")
        highest = lowest if self.low is self.high else np.searchsorted(edges, self.high, side="right")
        return np.where(np.isnan(self.low) | (lowest != highest), -1, lowest).astype(np.int32)


def band_labels(edges: Sequence[float]) -> tuple[str, ...]:
    for digits in (6, 17):
        texts = [np.format_float_positional(edge, precision=digits, trim="-") for edge in edges]
        if len(set(texts)) == len(texts):
            break
    middle = (f"{low} to under {high}" for low, high in itertools.pairwise(texts))
    return (f"under {texts[0]}", *middle, f"{texts[-1]} and over")
