"""Round numbers along a score, for a slider to stop at and for histograms to share."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from fairdash.arrays import FloatArray
from fairdash.stats.scores.distributions import Distribution

MOST_STOPS = 200
MOST_BINS = 40


def _round_step(low: float, high: float, most: int) -> float:
    """The least of 1, 2, 5, 10, 20 and so on that covers a range in so many steps."""
    least = (high / most - low / most) or 1.0
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * digit for digit in (1, 2, 5, 10) if power * digit >= least * (1 - 1e-9))


def _as_typed(numbers: FloatArray) -> FloatArray:
    """0.3, and not 0.30000000000000004, which a score of 0.3 would fail to meet."""
    return np.array([float(f"{number:.15g}") for number in numbers]) + 0.0


def slider_stops(scores: Distribution) -> FloatArray:
    """Every distinct score if they are few, and otherwise evenly spaced round numbers.

    >>> slider_stops(Distribution.of(np.linspace(0, 1, 5000)))[:4].tolist()
    [0.0, 0.005, 0.01, 0.015]
    """
    if len(scores.values) <= MOST_STOPS:
        return scores.values
    low, high = scores.usual_range
    step = _round_step(low, high, MOST_STOPS)
    return np.unique(_as_typed(np.arange(math.floor(low / step), math.ceil(high / step) + 1) * step))


def shared_bins(original: Distribution, others: Sequence[Distribution]) -> FloatArray:
    """The edges of equal bins that suit a score and its adjusted forms. The outermost bins also take any outliers.

    A score in whole steps gets bins no narrower than a step and centred on its values, or it would be drawn as a comb.

    >>> shared_bins(Distribution.of(np.array([1.0, 2, 3])), [Distribution.of(np.array([0.2, 2.9]))]).tolist()
    [-0.5, 0.5, 1.5, 2.5, 3.5]
    """
    lows, highs = zip(*(scores.usual_range for scores in (original, *others)), strict=True)
    low, high = min(lows), max(highs)
    bins = int(np.clip(math.sqrt(original.size) / 1.5, 10, MOST_BINS))
    width, origin = _round_step(low, high, bins), 0.0
    spacing = float(np.diff(original.values).min(initial=np.inf))
    if width / 10 <= spacing < np.inf:
        width = spacing * math.ceil(width / spacing - 1e-9) if spacing <= width * 5 else width
        origin = float(original.values[0]) - min(spacing, width) / 2
    first, last = math.floor((low - origin) / width), math.floor((high - origin) / width) + 1
    return _as_typed(origin + np.arange(first, last + 1) * width)
