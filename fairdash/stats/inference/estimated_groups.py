"""Groups' means from probabilities of group, allowing for an effect of place.

Let p be the probabilities, and β their coefficients in a regression of the values on p and on place. β gives the gaps
within places, and what it leaves is shared out by the probabilities: group r's mean is

    β_r + Σ p_ir (y_i − p_i·β) / Σ p_ir

With no place, the second term is 0. The mean is linear in y, so it is also Σ z_ir y_i / Σ p_ir for an instrument z that
depends on the probabilities and places alone, and that serves regressions on controls too.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fairdash.arrays import BoolArray, FloatArray
from fairdash.data.estimated.membership import Membership
from fairdash.stats.inference.counts import divide

FEWEST_EFFECTIVE = 5
"""A group is set aside where the probabilities tell less of it than this many people of known group would."""
_MOST_INHERITED = 0.2
"""A group has no figure where more than this share of it is made of groups that were set aside."""
_RIDGE = 1e-12


@dataclass(frozen=True, eq=False)
class ProbabilityRegression:
    """All of the regression that does not depend on the values. A row's probabilities sum to 1, or are all 0."""

    membership: Membership
    masses: FloatArray

    @cached_property
    def _row_masses(self) -> FloatArray:
        return self.masses * (self.membership.probabilities @ np.ones(self.membership.probabilities.shape[1]))

    @cached_property
    def group_masses(self) -> FloatArray:
        return self.masses @ self.membership.probabilities

    @cached_property
    def _gram(self) -> FloatArray:
        return (self.membership.probabilities.T * self.masses) @ self.membership.probabilities

    @cached_property
    def _uncertainty(self) -> FloatArray:
        """The covariance of people's true groups about their probabilities, summed over the people."""
        return np.diag(self.group_masses) - self._gram

    @property
    def is_certain(self) -> BoolArray:
        """The groups whose probability is only ever 0 or 1."""
        return self._uncertainty.diagonal() <= 1e-9 * self.group_masses

    def _beyond_place(self, columns: FloatArray) -> FloatArray:
        """The residuals of each column's regression on place."""
        masses, places, from_place = self._row_masses, self.membership.places, self.membership.from_place
        if places is not None:
            totals = np.column_stack([np.bincount(places, masses * column) for column in columns.T])
            return columns - np.nan_to_num(divide(totals, np.bincount(places, masses)[:, None]))[places]
        shares = np.nan_to_num(divide(masses, masses.sum()))
        centred = columns - shares @ columns
        if from_place is None:
            return centred
        terms = from_place - shares @ from_place
        weighted = terms.T * masses
        return centred - terms @ np.linalg.solve(self._ridged(weighted @ terms), weighted @ centred)

    @cached_property
    def _within_places(self) -> FloatArray:
        """The part of the probabilities that comes from names."""
        return self._beyond_place(self.membership.probabilities)

    @cached_property
    def _within_gram(self) -> FloatArray:
        return self._ridged((self._within_places.T * self._row_masses) @ self._within_places)

    def _ridged(self, gram: FloatArray) -> FloatArray:
        """Probabilities sum to 1, so their centred products are singular."""
        return gram + _RIDGE * max(float(self.masses.sum()), 1) * np.eye(len(gram))

    @cached_property
    def _loadings(self) -> FloatArray:
        return np.linalg.solve(self._within_gram, self._uncertainty)

    @cached_property
    def instruments(self) -> FloatArray:
        """For each row and group, what takes the place of a 0 or 1. It may lie outside them."""
        instruments = self.membership.probabilities + self._within_places @ self._loadings
        instruments[self._row_masses == 0] = 0
        return instruments

    @property
    def effective_sizes(self) -> FloatArray:
        """How many people of known group would tell as much of each group's mean."""
        squares = (self._gram + 2 * self._uncertainty + self._uncertainty @ self._loadings).diagonal()
        return np.where(self.is_certain, np.inf, divide(self.group_masses**2, squares))

    def influence(self, values: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Each group's mean, and how far a unit of each row's mass moves it, times the group's mass."""
        probabilities, within, masses = self.membership.probabilities, self._within_places, self._row_masses
        # Measured from one of them, values that are all alike have exactly that mean.
        origin = values[0] if len(values) else 0.0
        values = values - origin
        means = divide((masses * values) @ self.instruments, self.group_masses)
        slopes = np.linalg.solve(self._within_gram, (masses * values) @ within)
        left = (values - probabilities @ slopes)[:, None]
        shared_out = probabilities * (left - np.nan_to_num(means - slopes))
        return origin + means, shared_out + (self.instruments - probabilities) * self._beyond_place(left)


def without_unknowable(membership: Membership, masses: FloatArray) -> tuple[ProbabilityRegression, BoolArray]:
    """The regression once groups that it tells too little of are set aside, and which groups then have a figure.

    Left in, a group whose probability hardly varies would make every other group's figure as unsure as its own. Its
    probability is shared among the others.
    """
    whole = regression = ProbabilityRegression(membership, masses)
    while (effective := regression.effective_sizes).min() < FEWEST_EFFECTIVE:
        kept = regression.membership.probabilities * (np.arange(len(effective)) != effective.argmin())
        kept *= np.nan_to_num(divide(1, kept.sum(axis=1, keepdims=True)))
        regression = ProbabilityRegression(replace(membership, probabilities=kept), masses)
    own_share = divide(whole.group_masses, regression.group_masses)
    return regression, (regression.group_masses > 0) & (own_share >= 1 - _MOST_INHERITED)
