"""The least-squares slope on one number, with others held equal."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fairdash.arrays import FloatArray
from fairdash.data.roles.controls import Control
from fairdash.data.roles.design import Design
from fairdash.errors import UndefinedError
from fairdash.stats.inference.robust import cautious_margin, cautious_p
from fairdash.stats.like_with_like.regression.fit import Sample, fit
from fairdash.stats.like_with_like.regression.matrix import Groups, build_matrix, find_rank


class Slope(NamedTuple):
    value: float
    low: float
    high: float
    p: float
    se: float


def fit_slope(response: FloatArray, along: Control, controls: Sequence[Control], design: Design) -> Slope:
    """Of the robust and the classical interval, the wider is given."""
    sample = Sample(response, Groups(np.zeros(len(response), np.int64), 1, 0), design, is_logit=False)
    matrix = build_matrix(sample.groups, [along, *controls], sample.masses, knots={})
    is_own, model = matrix.of_control(along.name), fit(sample, matrix)
    without = find_rank(model.gram[np.ix_(~is_own, ~is_own)])
    if without.kept.sum() == model.rank.kept.sum():
        raise UndefinedError(f"“{along.name}” does not vary, or does so only with the controls.")
    gradient = is_own / matrix.terms[int(is_own.argmax())].spread
    value, errors = float(gradient @ model.coefficients), model.standard_errors(gradient)
    value = value if abs(model.coefficients[is_own][0]) > model.rounding else 0.0
    both = (errors.robust, errors.robust_freedom), (errors.pooled, errors.pooled_freedom)
    margin = float(cautious_margin(*both))
    return Slope(
        value, value - margin, value + margin, float(cautious_p(value, *both)), max(errors.robust, errors.pooled)
    )
