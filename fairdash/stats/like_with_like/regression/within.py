"""Gaps by least squares within strata, of which there may be any number."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from fairdash.arrays import FloatArray, IntArray
from fairdash.errors import UndefinedError
from fairdash.stats.inference.estimates import Estimates
from fairdash.stats.like_with_like.regression.fit import Figure, RegressionSample, fit
from fairdash.stats.like_with_like.regression.gaps import group_gap
from fairdash.stats.like_with_like.regression.matrix import ModelMatrix, Term
from fairdash.stats.like_with_like.strata import NO_SHARED_STRATUM

_FEWEST_TO_TEST_APART = 5


def gap_within_strata(sample: RegressionSample, strata: IntArray, group: int) -> tuple[Figure, int]:
    """The gap, by least squares with a level for each stratum, and how many of the group it rests on.

    A recorded group is compared with the reference alone, in the strata that hold both.
    """
    groups = sample.groups
    if not groups.is_estimated:
        own, reference = groups.codes == group, groups.codes == groups.reference
        holds_both = np.logical_and(*(np.bincount(strata, side) > 0 for side in (own, reference)))
        compared = (own | reference) & holds_both[strata]
        if not compared.any():
            raise UndefinedError(NO_SHARED_STRATUM)
        sample, strata = sample.take(compared), strata[compared]
    others = sample.groups.others_present(sample.masses)
    present, strata = np.unique(strata, return_inverse=True)

    def within(values: FloatArray) -> FloatArray:
        return values - (np.bincount(strata, sample.masses * values) / np.bincount(strata, sample.masses))[strata]

    terms = (Term("constant"), *(Term("group", level=each) for each in others))
    columns = np.array([np.ones(len(strata)), *(within(sample.groups.share(each)) for each in others)])
    # Measured from one of its own amounts, a stratum that pays everyone alike is left with exactly nothing.
    origins = np.zeros(len(present))
    origins[strata] = sample.response
    centred = replace(sample, response=within(sample.response - origins[strata]), absorbed=len(present) - 1)
    matrix, instruments = ModelMatrix(terms, columns, sparse.csr_array((len(strata), 0))), None
    if groups.is_estimated:
        instruments = matrix.with_groups({each: within(sample.group_instruments[each]) for each in others})
    gap = group_gap(fit(centred, matrix, instruments), group)
    if gap is None:
        raise UndefinedError(NO_SHARED_STRATUM)
    has_company = np.bincount(strata, sample.counts)[strata] > 1
    return gap.difference, round(float((sample.counts * has_company) @ sample.groups.share(group)))


class StratumGap(NamedTuple):
    stratum: int
    means: Estimates
    gap: float
    error: float
    fewest: int


def gaps_by_stratum(by_stratum: Mapping[int, Estimates], group: int, reference: int) -> list[StratumGap]:
    """A group's gap in each stratum that has enough of both groups to be tested alone."""
    found = []
    for stratum, means in by_stratum.items():
        gap, fewest = means.values[group] - means.values[reference], min(means.sizes[[group, reference]])
        if fewest >= _FEWEST_TO_TEST_APART and np.isfinite(means.standard_error(group, reference)):
            # The z of a comparison is by the more cautious of its two standard errors.
            z = float(means.z(group, reference))
            error = abs(gap / z) if z and np.isfinite(z) else float(means.standard_error(group, reference))
            found.append(StratumGap(stratum, means, gap, error, fewest))
    return found


def homogeneity_p(by_stratum: Sequence[StratumGap]) -> float:
    """Cochran's test that the strata's gaps are one. NaN under two strata.

    >>> gaps = [StratumGap(0, None, gap, error=0.5, fewest=10**9) for gap in (1.0, -1.0)]
    >>> round(homogeneity_p(gaps), 4)
    0.0047
    """
    gaps = np.array([each.gap for each in by_stratum])
    if len(gaps) < 2:
        return np.nan
    errors = np.maximum([each.error for each in by_stratum], 1e-9 * np.abs(gaps).max())
    if not errors.all():
        return 1.0
    departures = np.abs(gaps - np.average(gaps, weights=errors**-2.0)) / errors
    # Each departure has Student's distribution, so it is put on the normal scale before it is squared.
    normal_scores = special.ndtri(special.stdtr([each.fewest - 1.0 for each in by_stratum], -departures))
    return float(special.chdtrc(len(gaps) - 1, np.sum(normal_scores**2)))
