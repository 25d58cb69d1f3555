"""A fit's coefficients in the controls' own units, as another statistician would want to check them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from fairdash.arrays import FloatArray, IntArray
from fairdash.stats.like_with_like.regression.fit import Fit


class Coefficients(NamedTuple):
    """An entry for each term, NaN where it is redundant or has no finite coefficient."""

    values: FloatArray
    classical_se: FloatArray
    robust_se: FloatArray
    people: IntArray
    """Those in the term's group or category; for a number, everyone."""


def coefficients(fit: Fit) -> Coefficients:
    terms = fit.matrix.terms
    spreads = np.array([term.spread for term in terms])
    to_constant = -np.array([term.centre for term in terms]) / spreads
    to_constant[0] = 1

    def errors(covariance: FloatArray) -> FloatArray:
        variances = np.diag(covariance) / spreads**2
        variances[0] = to_constant @ covariance @ to_constant
        return np.sqrt(variances.clip(0))

    values = fit.coefficients / spreads
    values[0] = to_constant @ fit.coefficients
    figures = np.where(fit.rank.kept & ~fit.has_separation, [values, *map(errors, fit.covariances())], np.nan)
    is_count = [term.kind in ("group", "level", "missing") for term in terms]
    people = np.where(is_count, fit.matrix.totals(fit.sample.counts), fit.sample.people)
    return Coefficients(figures[0], figures[1], figures[2], people.round().astype(np.int64))
