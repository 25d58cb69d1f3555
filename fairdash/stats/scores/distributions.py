"""Distributions of a score, and the cutoffs that can be put on it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from fairdash.arrays import FloatArray, IntArray
from fairdash.errors import InputError
from fairdash.plan import PositiveWhen
from fairdash.stats.inference.counts import rows_by_group

MAX_EXACT_CUTOFFS = 120


@dataclass(frozen=True)
class Distribution:
    """Distinct scores in rising order, and how many people have each or, with sampling weights, what they weigh."""

    values: FloatArray
    counts: IntArray

    @classmethod
    def of(cls, scores: FloatArray, weights: IntArray | FloatArray | None = None) -> Distribution:
        if weights is None:
            return cls(*np.unique(scores, return_counts=True))
        scores, weights = scores[weights > 0], weights[weights > 0]
        # Stable sorting merges runs that are sorted already, which makes pooling cheap.
        order = np.argsort(scores, kind="stable")
        ordered = scores[order]
        starts = np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1]][: len(ordered)])
        widest_type = np.promote_types(weights.dtype, np.int64)
        return cls(ordered[starts], np.add.reduceat(weights[order].astype(widest_type), starts))

    @classmethod
    def pooled(cls, parts: Sequence[Distribution]) -> Distribution:
        return cls.of(np.concatenate([p.values for p in parts]), np.concatenate([p.counts for p in parts]))

    @property
    def size(self) -> int:
        return int(self.counts.sum())

    def selected(self, cutoffs: ArrayLike, when: PositiveWhen) -> IntArray:
        """How many people have a score that is, for instance, ``>=`` each cutoff."""
        places = np.searchsorted(self.values, cutoffs, side="right" if when in (">", "<=") else "left")
        below = np.r_[0, self.counts.cumsum()][places]
        return below if when.startswith("<") else self.counts.sum() - below

    def quantile_places(self, parts: int) -> IntArray:
        """Where among the values each of so many equal parts ends. Ties are never split, so there may be fewer."""
        return np.unique(np.searchsorted(self.counts.cumsum() * parts, self.size * np.arange(1, parts + 1)))

    @property
    def usual_range(self) -> tuple[float, float]:
        """Without the outermost half per cent at each end, so that a few outliers do not flatten a picture."""
        low, high = self.values[np.searchsorted(self.counts.cumsum(), np.array([0.005, 0.995]) * self.counts.sum())]
        return (float(low), float(high)) if low < high else (float(self.values[0]), float(self.values[-1]))

    def bands_ending_at(self, ends: Sequence[float]) -> list[tuple[float, float]]:
        """The lowest and highest score in each band."""
        starts = self.values[np.r_[0, self.values.searchsorted(ends[:-1], "right")].astype(int)]
        return list(zip(starts.tolist(), ends, strict=True))


def by_group(
    scores: FloatArray, groups: IntArray, group_count: int, weights: IntArray | FloatArray | None
) -> list[Distribution]:
    """Each group's distribution, leaving out rows with no score or a group code of -1."""
    members = rows_by_group(np.where(np.isnan(scores), -1, groups), group_count)
    return [Distribution.of(scores[part], None if weights is None else weights[part]) for part in members]


def selected_among_first(group: Distribution, everyone: Distribution, places: ArrayLike, high: bool) -> FloatArray:
    """How many of a group are selected when so many of everyone are. People tied at the boundary share the places."""
    when: PositiveWhen = ">=" if high else "<="
    values = everyone.values[::-1] if high else everyone.values
    filled = np.r_[0, (everyone.counts[::-1] if high else everyone.counts).cumsum()]
    last = np.clip(np.searchsorted(filled, places) - 1, 0, len(values) - 1)
    with_tied, without = group.selected(values[last], when), group.selected(values[last], ">" if high else "<")
    return without + (with_tied - without) * (places - filled[last]) / (filled[last + 1] - filled[last])


def simplest_between(low: float, high: float) -> float:
    """The number with the fewest digits strictly between two others, or `high` if there is none.

    >>> simplest_between(0.4312, 0.4587), simplest_between(-3.2, 0.7)
    (0.44, -1.0)
    """
    rounded = (float(f"{low / 2 + high / 2:.{digits}g}") for digits in range(1, 18))
    return next((number for number in rounded if low < number < high), high)


def _spread(low: float, high: float, count: int) -> FloatArray:
    """Evenly spaced numbers, even between ends whose difference would overflow."""
    return np.linspace(low / 2, high / 2, count) * 2


def representative_cutoffs(scores: Distribution) -> FloatArray:
    """Every distinct score if they are few; otherwise round numbers that cover both their range and their crowds."""
    values = scores.values
    if len(values) <= MAX_EXACT_CUTOFFS:
        return values
    grids = values[scores.quantile_places(80)], _spread(values[0], values[-1], 40)
    return np.unique([values[0], values[-1], *(simplest_between(*pair) for grid in grids for pair in pairwise(grid))])


def as_scores(values: ArrayLike) -> FloatArray:
    """A caller's scores as numbers, NaN where missing."""
    try:
        scores = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"Scores must be numbers: {error}.") from None
    if scores.ndim != 1:
        raise InputError("Scores must be one number for each person.")
    return scores
