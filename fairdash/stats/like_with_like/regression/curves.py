"""A second fit, in which numeric controls may act through curves."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from fairdash.arrays import FloatArray, IntArray
from fairdash.data.roles.controls import Control
from fairdash.stats.inference.counts import divide
from fairdash.stats.like_with_like.regression.fit import Fit, RegressionSample

MOST_KNOTS = 8
_FEWEST_KNOTS = 3
_CASES_PER_TERM = 10
_MOST_ROWS_UNSCREENED = 50_000
_HARMLESS_SHIFT = 0.25
_BINS = 100
_GROUPS_SCREENED = 10


def affordable_knots(sample: RegressionSample, curves: int, other_terms: int) -> int:
    """As many for each curve as leave ten cases for every term, but always enough to bend."""
    spare_terms = sample.cases // _CASES_PER_TERM - other_terms
    return int(np.clip(spare_terms // curves + 1, _FEWEST_KNOTS, MOST_KNOTS))


def knots_for(straight: Fit, controls: Sequence[Control]) -> dict[str, int]:
    """The controls to let curve, each with its knots. Empty where none could change the answer."""
    fitted = {term.control for term in straight.matrix.terms if term.kind == "number"}
    numbers = [control for control in controls if control.name in fitted and _has_three_values(control.values)]
    if numbers and len(straight.index) > _MOST_ROWS_UNSCREENED:
        numbers = _screened(straight, numbers)
    if not numbers:
        return {}
    knots = affordable_knots(straight.sample, len(numbers), other_terms=straight.sample.people - straight.freedom)
    return {control.name: knots for control in numbers}


def _has_three_values(values: FloatArray) -> bool:
    """A line already passes through two. The first rows usually tell, which saves a pass over them all."""
    return any(
        len(part) and ((part > np.fmin.reduce(part)) & (part < np.fmax.reduce(part))).any()
        for part in (values[:1000], values)
    )


def _screened(straight: Fit, numbers: list[Control]) -> list[Control]:
    """Those whose curves could matter. The others would together move no gap by much of its standard error.

    A control's curve is read from the mean residual in narrow bins, and its effect from each row's influence on it.
    """
    sample, sizes = straight.sample, np.diag(straight.gram)
    terms = sorted(straight.matrix.group_terms.values(), key=lambda term: -sizes[term])[:_GROUPS_SCREENED]
    information = sample.masses * straight.variances if sample.is_logit else sample.masses
    scale = 1.0 if sample.is_logit else straight.variances[0]
    errors = np.sqrt(scale * np.diag(straight.inverse)[terms])
    influences = [
        information * straight.demeaned.times(straight.inverse[term]) / error
        for term, error in zip(terms, errors, strict=True)
        if error
    ]
    residuals, shifts = sample.masses * straight.residuals, np.zeros((len(numbers), len(influences)))
    for shift, control in zip(shifts, numbers, strict=True):
        bins = _bins(control.values)
        curve = np.nan_to_num(divide(np.bincount(bins, residuals), np.bincount(bins, information)))
        shift[:] = [curve @ np.bincount(bins, influence) for influence in influences]
    each = np.abs(shifts).max(axis=1, initial=0)
    order = np.argsort(each)
    together = np.abs(np.cumsum(shifts[order], axis=0)).max(axis=1, initial=0)
    harmless = np.flatnonzero(np.maximum(each[order], together) < _HARMLESS_SHIFT).max(initial=-1) + 1
    return [numbers[place] for place in np.sort(order[harmless:])]


def _bins(values: FloatArray) -> IntArray:
    """Narrow in the middle and wider in the tails, without the cost of sorting. Missing values share the last."""
    some = values[:: len(values) // 2000]
    some = np.unique(some[~np.isnan(some)])
    low, middle, high = np.quantile(some if len(some) > 1 else np.unique(values)[:2], [0.25, 0.5, 0.75])
    distances = (values - middle).astype(np.float32)
    distances /= np.abs(distances) + np.float32(2 * (high - low))
    return np.fmin((distances + 1) * (_BINS / 2), _BINS).astype(np.intp)
