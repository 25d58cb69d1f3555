"""What each control accounts for, and how far a comparison can be trusted."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.stats.inference.intervals import ALPHA
from fairdash.stats.like_with_like.regression.absorbing import Demeaned
from fairdash.stats.like_with_like.regression.fit import Fit
from fairdash.stats.like_with_like.regression.solving import invert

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


class _LeastSquares(NamedTuple):
    coefficients: FloatArray
    inverse: FloatArray
    residual_sum_of_squares: float


@dataclass(frozen=True, eq=False)
class Decomposition:
    """Each group's raw gap in one fit, shared out among the controls."""

    fit: Fit

    def accounts(self, group: int) -> Accounts:
        fit, term = self.fit, self.fit.matrix.group_terms[group]
        # The weights that take any column's raw gap: its coefficient in a regression on the groups alone.
        raw_weights = fit.instruments.times(self._inverse_among_groups[term]) * fit.sample.masses
        null_variance = raw_weights @ (raw_weights / fit.sample.counts)
        differences = self._differences[term]
        part_weights = raw_weights * self._slopes if fit.sample.is_logit else raw_weights
        parts = self._parts(part_weights, differences)

        def account(name: str, part: float, squared_distance: float, terms: int, strength: float) -> Account:
            separation, p = np.sqrt(squared_distance), special.chdtrc(terms, squared_distance / null_variance)
            predicts = bool(p < ALPHA and separation >= _NOTABLE_SEPARATION)
            return Account(name, float(part), float(separation), predicts, strength)

        controls = []
        for name, own in self._terms_of_controls.items():
            squared = differences[own] @ np.linalg.solve(self._covariance[np.ix_(own, own)], differences[own])
            controls.append(account(name, parts[own].sum(), squared, len(own), self._strength(term, own)))
        if absorbed := fit.matrix.absorbed:
            part = float(part_weights @ (fit.level_effects - np.average(fit.level_effects, weights=fit.sample.masses)))
            squared = np.sum(raw_weights * self._demeaned.by_levels(raw_weights)) * fit.gram[0, 0]
            controls.append(account(absorbed.control, part, squared, absorbed.levels - 1, self._levels_strength(term)))
        coefficients, inverse, unexplained = self._least_squares
        return Accounts(
            controls=controls,
            unmatched=self._share_unmatched(group, differences, raw_weights),
            robustness=_robustness(coefficients[term] ** 2 / inverse[term, term] / unexplained),
        )

    @cached_property
    def _terms_of_controls(self) -> dict[str, IntArray]:
        matrix, kept = self.fit.matrix, self.fit.rank.kept
        names = dict.fromkeys(term.control for term in matrix.terms if term.control is not None)
        return {name: own for name in names if len(own := np.flatnonzero(matrix.of_control(name) & kept))}

    @cached_property
    def _demeaned(self) -> Demeaned:
        return Demeaned(self.fit.matrix, self.fit.sample.masses)

    @cached_property
    def _inverse_among_groups(self) -> FloatArray:
        chosen = self.fit.matrix.is_group & self.fit.rank.kept
        chosen[0] = True
        return invert(self.fit.moments, chosen)

    @cached_property
    def _differences(self) -> FloatArray:
        """In each group's row, its raw gap in every term."""
        return self._inverse_among_groups @ self.fit.moments

    @cached_property
    def _means(self) -> FloatArray:
        return self.fit.gram[0] / self.fit.gram[0, 0]

    @cached_property
    def _covariance(self) -> FloatArray:
        return self.fit.gram / self.fit.gram[0, 0] - np.outer(self._means, self._means)

    def _parts(self, weights: FloatArray, differences: FloatArray) -> FloatArray:
        """Gelbach's decomposition: each term's raw gap times its coefficient."""
        if self.fit.sample.is_logit:
            differences = self.fit.matrix.totals(weights) - self._means * weights.sum()
        return differences * self.fit.coefficients

    @cached_property
    def _slopes(self) -> FloatArray:
        """Probability gained for each unit of log odds, on the straight path from the average person to each row.

        Weighting by these turns the parts from log odds into points, and they still add up exactly.
        """
        index = self.fit.index_as_reference
        centre = np.average(index, weights=self.fit.sample.masses)
        chance, distance = special.expit(centre), index - centre
        at_centre = np.full(len(index), chance * (1 - chance))
        return np.divide(special.expit(index) - chance, distance, out=at_centre, where=np.abs(distance) > 1e-8)

    @cached_property
    def _inverse_among_controls(self) -> tuple[BoolArray, FloatArray]:
        chosen = self.fit.rank.kept & ~self.fit.matrix.is_group
        return chosen, invert(self._demeaned.gram(self.fit.gram), chosen)[:, chosen]

    def _people_of(self, group: int) -> tuple[IntArray, FloatArray]:
        """The rows that may be of this group, and what each weighs in it."""
        masses = self.fit.sample.masses * self.fit.sample.groups.share(group)
        rows = np.flatnonzero(masses > 0)
        return rows, masses[rows]

    @cached_property
    def _reference(self) -> tuple[IntArray, FloatArray | None]:
        """Equal weights are left out, as they need no sorting."""
        rows, masses = self._people_of(self.fit.sample.groups.reference)
        return rows, masses if np.ptp(masses) else None

    def _share_unmatched(self, group: int, differences: FloatArray, raw_weights: FloatArray) -> float:
        """Judged along the linear discriminant: the mix of controls that best tells the two groups apart."""
        demeaned, (chosen, inverse) = self._demeaned, self._inverse_among_controls
        direction = inverse @ (demeaned.totals(raw_weights) if self.fit.matrix.absorbed else differences)[chosen]
        discriminant = (demeaned.times(direction) + demeaned.by_levels(raw_weights)) * self.fit.gram[0, 0]
        reference, weights = self._reference
        edge = np.quantile(discriminant[reference].round(6), 1 - REFERENCE_TAIL, weights=weights, method="inverted_cdf")
        rows, masses = self._people_of(group)
        return float(np.average(discriminant[rows].round(6) > edge, weights=masses))

    @cached_property
    def _least_squares(self) -> _LeastSquares:
        """The theory of omitted factors is for this fit alone."""
        fit = self.fit
        if fit.sample.is_logit:
            return self._with_levels
        return _LeastSquares(fit.coefficients, fit.inverse, float(fit.variances[0] * fit.freedom))

    @cached_property
    def _without_levels(self) -> _LeastSquares:
        matrix, with_constant = replace(self.fit.matrix, absorbed=None), np.append(True, self.fit.rank.kept[1:])
        return self._refitted(Demeaned(matrix, self.fit.sample.masses), with_constant)

    @cached_property
    def _with_levels(self) -> _LeastSquares:
        return self._refitted(self._demeaned, self.fit.rank.kept)

    def _refitted(self, terms: Demeaned, kept: BoolArray) -> _LeastSquares:
        sample = self.fit.sample
        response = sample.response - np.average(sample.response, weights=sample.masses)
        response -= terms.by_levels(sample.masses * response)
        inverse, totals = invert(terms.gram(self.fit.gram), kept), terms.totals(sample.masses * response)
        coefficients = inverse @ totals
        unexplained = float(sample.masses @ response**2 - coefficients @ totals)
        return _LeastSquares(coefficients, inverse, max(unexplained, self.fit.rounding))

    def _levels_strength(self, term: int) -> float:
        """As `_strength`, for the absorbed control. It is by least squares even where groups are estimated."""
        full, reduced = self._with_levels, self._without_levels
        of_result = max(1 - full.residual_sum_of_squares / reduced.residual_sum_of_squares, 0)
        return _robustness(of_result * (full.inverse[term, term] / reduced.inverse[term, term] - 1))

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
