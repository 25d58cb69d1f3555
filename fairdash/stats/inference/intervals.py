"""Confidence intervals for rates and for their differences and ratios.

Every function broadcasts over arrays of counts, and gives NaN where the figure is undefined.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from fairdash.arrays import FloatArray, IntArray
from fairdash.stats.inference.counts import divide

ALPHA = 0.05
"""Intervals are at 95%, and tests at 5%."""


class Interval(NamedTuple):
    value: FloatArray
    low: FloatArray
    high: FloatArray

    def take(self, places: int | IntArray) -> Interval:
        return Interval(self.value[places], self.low[places], self.high[places])


def critical_z(alpha: float = ALPHA) -> float:
    """How many standard errors a two-sided interval spans on each side."""
    return float(-special.ndtri(alpha / 2))


def wilson(hits: ArrayLike, sizes: ArrayLike, alpha: float = ALPHA) -> Interval:
    """A rate with Wilson's score interval.

    >>> round(float(wilson(0, 5).high), 3)
    0.434
    """
    rate = divide(hits, sizes)
    pull = divide(critical_z(alpha) ** 2, sizes)
    centre = (rate + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    return Interval(rate, np.where(rate == 0, 0.0, centre - reach), np.where(rate == 1, 1.0, centre + reach))


def clopper_pearson(hits: ArrayLike, sizes: ArrayLike, alpha: float = ALPHA) -> Interval:
    """A rate with its exact interval, which holds far into the tails, where Wilson's is too short for rare events."""
    rate = divide(hits, sizes)
    yes = np.asarray(hits, dtype=float)
    no = np.asarray(sizes) - yes
    low = np.where(yes > 0, special.betaincinv(np.maximum(yes, 1), no + 1, alpha / 2), rate)
    high = np.where(no > 0, special.betainccinv(yes + 1, np.maximum(no, 1), alpha / 2), rate)
    return Interval(rate, low, high)


def subtract(first: Interval, second: Interval, correlation: FloatArray | float = 0.0) -> Interval:
    """The difference of two estimates, by squaring and adding the arms of their intervals."""

    def reach(arm: FloatArray, other_arm: FloatArray) -> FloatArray:
        return np.sqrt(np.maximum(arm**2 + other_arm**2 - 2 * correlation * arm * other_arm, 0))

    value = first.value - second.value
    return Interval(
        value,
        value - reach(first.value - first.low, second.high - second.value),
        value + reach(first.high - first.value, second.value - second.low),
    )


def quotient(first: Interval, second: Interval, correlation: FloatArray | float = 0.0) -> Interval:
    """The ratio of two positive estimates: every r for which `subtract` finds that first − r × second may be 0.

    From Donner and Zou, “Closed-form confidence intervals for functions of the normal mean and standard deviation”.
    """

    def lowest(above: Interval, below: Interval) -> FloatArray:
        arm, other_arm = above.value - np.maximum(above.low, 0), below.high - below.value
        cross = above.value * below.value - correlation * arm * other_arm
        own, other = above.value**2 - arm**2, below.value**2 - other_arm**2
        root = divide(own, cross + np.sqrt(np.maximum(cross**2 - own * other, 0)))
        return np.where(own == 0, 0.0, root)

    value = divide(first.value, np.where(second.value > 0, second.value, np.nan))
    # The upper limit is the reciprocal of the lower limit of the ratio turned over.
    low, high = lowest(first, second), divide(1, lowest(second, first))
    return Interval(value, np.minimum(low, value), np.maximum(high, value))


def envelope(first: Interval, second: Interval) -> Interval:
    """The shortest interval that holds two intervals of one estimate."""
    return Interval(first.value, np.minimum(first.low, second.low), np.maximum(first.high, second.high))


def difference_interval(
    hits: ArrayLike, sizes: ArrayLike, other_hits: ArrayLike, other_sizes: ArrayLike, alpha: float = ALPHA
) -> Interval:
    """The first rate minus the other, with Newcombe's hybrid score interval."""
    return subtract(wilson(hits, sizes, alpha), wilson(other_hits, other_sizes, alpha))


def ratio_interval(
    hits: ArrayLike, sizes: ArrayLike, other_hits: ArrayLike, other_sizes: ArrayLike, alpha: float = ALPHA
) -> Interval:
    """The first rate over the other, with Koopman's score interval. Undefined where the other rate is zero."""
    x, n, y, m = np.array(np.broadcast_arrays(hits, sizes, other_hits, other_sizes), dtype=float)
    value = divide(x * m, y * n)
    # The upper limit is the reciprocal of the lower limit of the ratio turned over.
    both_hits, both_sizes = np.array([x, y]), np.array([n, m])
    with np.errstate(divide="ignore", invalid="ignore"):
        low, turned = _lowest_ratio(both_hits, both_sizes, both_hits[::-1], both_sizes[::-1], critical_z(alpha) ** 2)
    return Interval(value, np.minimum(low, value), np.maximum(divide(1, turned), value))


def _lowest_ratio(x: FloatArray, n: FloatArray, y: FloatArray, m: FloatArray, z_squared: float) -> FloatArray:
    """Koopman's lower limit for (x/n) / (y/m), in closed form.

    Under any lower ratio, the likeliest rates are (x − λ)/(n − λ) and (y + λ)/(m + λ) for some λ from 0 to x. With
    a = 1 − x/n and b = 1 − y/m, the score statistic is λ² (a/(x − λ) + b/(y + λ)). Setting it to z² gives a cubic in
    1/λ, whose largest root is wanted.
    """
    a, b = 1 - x / n, 1 - y / m
    cubic, square, linear, constant = z_squared * x * y, z_squared * (x - y), -(a * y + b * x + z_squared), b - a
    of_quadratic = (np.sqrt(np.maximum(linear**2 - 4 * square * constant, 0)) - linear) / (2 * square)
    shift = np.minimum(1 / np.where(y > 0, _largest_root(cubic, square, linear, constant), of_quadratic), x)
    # Read from the statistic, since (x − λ)/(n − λ) is 0/0 where everyone is a hit.
    rate = 1 / (1 + n * (z_squared / shift**2 - b / (y + shift)))
    return np.where(x > 0, rate * (m + shift) / (y + shift), 0.0)


def _largest_root(cubic: FloatArray, square: FloatArray, linear: FloatArray, constant: FloatArray) -> FloatArray:
    """Of a cubic that has three real roots, by Viète's trigonometric formula."""
    centre = -square / (3 * cubic)
    radius = np.sqrt(centre**2 - linear / (3 * cubic))
    cosine = (centre**3 - (centre * linear + constant) / (2 * cubic)) / radius**3
    return centre + 2 * radius * np.cos(np.arccos(cosine.clip(-1, 1)) / 3)


def magnitude(signed: Interval) -> Interval:
    """The interval of an estimate's absolute value."""
    low = np.maximum(np.maximum(signed.low, -signed.high), 0)
    return Interval(np.abs(signed.value), low, np.maximum(signed.high, -signed.low))
