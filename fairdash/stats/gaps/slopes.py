"""The least-squares slope on one number, with others held equal."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from fairdash.arrays import FloatArray
from fairdash.data.roles.controls import Control
from fairdash.data.roles.design import Design
from fairdash.errors import UndefinedError
from fairdash.stats.like_with_like.regression.fit import Figure, RegressionSample, fit
from fairdash.stats.like_with_like.regression.matrix import Groups, build_matrix
from fairdash.stats.like_with_like.regression.solving import find_rank


def fit_slope(response: FloatArray, along: Control, controls: Sequence[Control], design: Design) -> Figure:
    """Of the robust and the classical interval, the wider is given."""
    sample = RegressionSample(response, Groups(np.zeros(len(response), np.int64), 1, 0), design, is_logit=False)
    matrix = build_matrix(sample.groups, [along, *controls], sample.masses, knots={})
    is_own, model = matrix.of_control(along.name), fit(sample, matrix)
    others = np.ix_(~is_own, ~is_own)
    without = find_rank(model.demeaned.gram(model.gram)[others], np.diag(model.gram[others]))
    if without.kept.sum() == model.rank.kept.sum():
        raise UndefinedError(f"“{along.name}” does not vary, or does so only with the controls.")
    term = int(is_own.argmax())
    coefficient, spread = float(model.coefficients[term]), matrix.terms[term].spread
    stored = model.errors_of_term(term).around(coefficient if abs(coefficient) > model.rounding else 0.0)
    return Figure(stored.value / spread, stored.low / spread, stored.high / spread, stored.p, stored.se / spread)
