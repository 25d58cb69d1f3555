"""Letting a number act through any smooth curve."""

from __future__ import annotations

import numpy as np
from scipy import special

from fairdash.arrays import FloatArray


def curve_basis(values: FloatArray, masses: FloatArray, knots: int) -> FloatArray:
    """A natural cubic spline in the normal scores of some numbers, with a row for each term and no constant.

    Normal scores spread out the tails of a skewed number, where a straight line or deciles fit worst. Knots are
    evenly spaced among the distinct values; with no more of those than knots, each gets a level of its own.

    >>> curve_basis(np.array([1.0, 5.0, 9.0, 5.0]), np.ones(4), knots=8).round(6).tolist()
    [[0.0, 1.0, 0.0, 1.0], [0.0, 0.0, 1.0, 0.0]]
    """
    from scipy.interpolate import CubicSpline

    distinct, places = np.unique(values, return_inverse=True)
    if len(distinct) <= knots:
        return np.eye(len(distinct))[1:, places]
    at_value = np.bincount(places, masses)
    scores = special.ndtri((np.cumsum(at_value) - at_value / 2) / at_value.sum())
    spline = CubicSpline(np.quantile(scores, np.linspace(0, 1, knots)), np.eye(knots)[:, 1:], bc_type="natural")
    return spline(scores).T[:, places]
