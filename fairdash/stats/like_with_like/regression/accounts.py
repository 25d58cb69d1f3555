"""What each control accounts for, and how far a comparison can be trusted."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from fairdash.arrays import FloatArray, IntArray
from fairdash.stats.inference.intervals import ALPHA
from fairdash.stats.like_with_like.regression.fit import Fit
from fairdash.stats.like_with_like.regression.gaps import index_as_reference
from fairdash.stats.like_with_like.regression.matrix import invert

REFERENCE_TAIL = 0.01
"""A person has few to be compared with where, by the controls, under this share of the reference group lie beyond."""
# The usual mark of imbalance between matched groups, in standard deviations.
_NOTABLE_SEPARATION = 0.25


class Account(NamedTuple):
    """One control's part in one group's gap."""

    control: str
    accounts_for: float
    separation: float
    """How far apart the two groups are on the control, in standard deviations."""
    predicts_group: bool
    strength: float
    """On the scale of the robustness value."""


class Accounts(NamedTuple):
    controls: list[Account]
    unmatched: float
    """The share of the group who have few of the reference group to be compared with."""
    robustness: float
    """Cinelli and Hazlett's: the share of what is left of both group and result that would explain the gap away."""


@dataclass(frozen=True, eq=False)
class Accountant:
    fit: Fit

    def accounts(self, group: int) -> Accounts:
        fit, matrix = self.fit, self.fit.matrix
        term = matrix.group_terms[group]
        # The weights that take any column's raw gap: its coefficient in a regression on the groups alone.
        on_groups = self._inverse_among_groups[term]
        raw_weights = fit.instruments.times(on_groups) * fit.sample.masses
        differences = on_groups @ fit.moments
        parts = self._parts(raw_weights, differences)
        controls = []
        for name in dict.fromkeys(each.control for each in matrix.terms if each.control is not None):
            own = np.flatnonzero(matrix.of_control(name) & fit.rank.kept)
            if len(own):
                squared = differences[own] @ np.linalg.solve(self._covariance[np.ix_(own, own)], differences[own])
                by_chance = raw_weights @ (raw_weights / fit.sample.counts)
                is_real = special.chdtrc(len(own), squared / by_chance) < ALPHA
                separation = float(np.sqrt(squared))
                predicts = bool(is_real and separation >= _NOTABLE_SEPARATION)
                controls.append(Account(name, float(parts[own].sum()), separation, predicts, self._strength(term, own)))
        coefficients, inverse, unexplained = self._least_squares
        return Accounts(
            controls=controls,
            unmatched=self._unmatched(group, differences),
            robustness=_robustness(coefficients[term] ** 2 / inverse[term, term] / unexplained),
        )

    @cached_property
    def _inverse_among_groups(self) -> FloatArray:
        chosen = self.fit.matrix.is_group & self.fit.rank.kept
        chosen[0] = True
        return invert(self.fit.moments, chosen)

    @cached_property
    def _means(self) -> FloatArray:
        return self.fit.gram[0] / self.fit.gram[0, 0]

    @cached_property
    def _covariance(self) -> FloatArray:
        return self.fit.gram / self.fit.gram[0, 0] - np.outer(self._means, self._means)

    def _parts(self, raw_weights: FloatArray, differences: FloatArray) -> FloatArray:
        """Gelbach's decomposition: each term's raw gap times its coefficient."""
        if not self.fit.sample.is_logit:
            return differences * self.fit.coefficients
        weights = raw_weights * self._slopes
        return (self.fit.matrix.totals(weights) - self._means * weights.sum()) * self.fit.coefficients

    @cached_property
    def _slopes(self) -> FloatArray:
        """Probability gained for each unit of log odds, on the straight path from the average person to each row.

        Weighting by these turns the parts from log odds into points, and they still add up exactly.
        """
        index = index_as_reference(self.fit)
        centre = np.average(index, weights=self.fit.sample.masses)
        chance, distance = special.expit(centre), index - centre
        at_centre = np.full(len(index), chance * (1 - chance))
        return np.divide(special.expit(index) - chance, distance, out=at_centre, where=np.abs(distance) > 1e-8)

    @cached_property
    def _inverse_among_controls(self) -> FloatArray:
        return invert(self.fit.gram, self.fit.rank.kept & ~self.fit.matrix.is_group)

    def _unmatched(self, group: int, differences: FloatArray) -> float:
        """Judged along the linear discriminant: the mix of controls that best tells the two groups apart."""
        sample = self.fit.sample
        direction = self._inverse_among_controls @ np.where(self.fit.matrix.is_group, 0, differences)
        likeness = self.fit.matrix.times(direction * self.fit.gram[0, 0]).round(6)
        reference, own = (sample.masses * sample.groups.share(each) for each in (sample.groups.reference, group))
        held = reference > 0
        # Equal weights need no sorting.
        weights = reference[held] if np.ptp(reference[held]) else None
        edge = np.quantile(likeness[held], 1 - REFERENCE_TAIL, weights=weights, method="inverted_cdf")
        return float(own @ (likeness > edge) / own.sum())

    @cached_property
    def _least_squares(self) -> tuple[FloatArray, FloatArray, float]:
        """Coefficients, inverse and residual sum of squares. The theory of omitted factors is for this fit alone."""
        fit, sample = self.fit, self.fit.sample
        if not sample.is_logit:
            return fit.coefficients, fit.inverse, float(fit.variances[0] * fit.freedom)
        inverse, totals = invert(fit.gram, fit.rank.kept), fit.matrix.totals(sample.masses * sample.response)
        coefficients = inverse @ totals
        return coefficients, inverse, max(float(totals[0] - coefficients @ totals), fit.rounding)

    def _strength(self, term: int, own: IntArray) -> float:
        """The robustness value of the largest gap that leaving these terms out could have made."""
        coefficients, inverse, unexplained = self._least_squares
        block, across = inverse[np.ix_(own, own)], inverse[own, term]
        of_result = float(coefficients[own] @ np.linalg.solve(block, coefficients[own]))
        of_group = min(float(across @ np.linalg.solve(block, across) / inverse[term, term]), 1 - 1e-12)
        return _robustness(of_result / (of_result + unexplained) * of_group / (1 - of_group))


def _robustness(squared_effect: float) -> float:
    """From Cohen's partial f², written so as to keep its digits when that is large."""
    return float(2 / (1 + np.sqrt(1 + 4 / squared_effect))) if squared_effect > 0 else 0.0
