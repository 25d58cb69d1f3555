"""How far apart two groups' scores lie at any threshold."""

from __future__ import annotations

from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from fairdash.arrays import FloatArray, IntArray
from fairdash.errors import UndefinedError
from fairdash.stats.inference.counts import divide
from fairdash.stats.inference.intervals import ALPHA
from fairdash.stats.inference.significance import chance_level, draws_for, shuffle_p, shuffled_hits
from fairdash.stats.scores.distributions import Distribution, as_scores

MAX_BINS = 20
_SHUFFLE_EACH_VALUE_UP_TO = 500
_SHUFFLED_CELLS = 128
"""Beyond that many distinct scores, shuffles are drawn over this many pooled quantiles."""


@dataclass(frozen=True)
class Distance:
    """A distance, the level that it stays within in 95% of shuffles of the groups, and its p-value."""

    value: float
    chance: float
    p: float


@dataclass(frozen=True)
class ScoreDistances:
    """Three distances that always satisfy ``ks ≤ tv ≤ tv_bound``, and the mutual information behind the last."""

    ks: Distance
    tv: Distance
    mutual_information: Distance
    tv_bound: Distance
    ks_low: float
    ks_high: float
    ks_between: tuple[float, float]
    """The gap is largest for a threshold between these two neighbouring scores."""
    band_ends: tuple[float, ...]
    """The highest score in each of the bands on which the other three are taken."""
    distinct: int
    """How many different scores the two groups hold."""

    @property
    def bins(self) -> int:
        return len(self.band_ends)


class _Distances(NamedTuple):
    ks: FloatArray
    tv: FloatArray
    mutual_information: FloatArray
    tv_bound: FloatArray


@dataclass(frozen=True)
class _Shuffles:
    """The four distances when two groups' people are dealt out afresh."""

    group_size: int
    people_up_to: tuple[int, ...]
    """Of both groups, to the end of each cell of scores."""
    band_ends: tuple[int, ...]
    seed: int
    draws: int

    @cached_property
    def distances(self) -> _Distances:
        everyone, rng = np.array(self.people_up_to), np.random.default_rng(self.seed)
        dealt = shuffled_hits(self.group_size, np.diff(everyone, prepend=0), self.draws, rng)
        return _distances(dealt.cumsum(axis=1), everyone, np.array(self.band_ends))[1]


def _against_chance(observed: FloatArray, shuffled: FloatArray) -> Distance:
    return Distance(observed.item(), chance_level(shuffled), shuffle_p(observed.item(), shuffled))


@dataclass(frozen=True)
class ComparedScores:
    """As `ScoreDistances`, but the shuffles wait until a distance needs them, as KS on many scores never does."""

    ks: Distance
    ks_low: float
    ks_high: float
    ks_between: tuple[float, float]
    band_ends: tuple[float, ...]
    distinct: int
    _observed: _Distances = field(repr=False)
    _shuffles: _Shuffles = field(repr=False)

    @property
    def tv(self) -> Distance:
        return _against_chance(self._observed.tv, self._shuffles.distances.tv)

    @property
    def mutual_information(self) -> Distance:
        return _against_chance(self._observed.mutual_information, self._shuffles.distances.mutual_information)

    @property
    def tv_bound(self) -> Distance:
        return _against_chance(self._observed.tv_bound, self._shuffles.distances.tv_bound)

    @property
    def bins(self) -> int:
        return len(self.band_ends)


def compare(group: Distribution, reference: Distribution, seed: int, draws: int) -> ComparedScores:
    if not group.size or not reference.size:
        raise UndefinedError(f"Nobody in {'the reference' if group.size else 'this'} group has a score.")
    pooled = Distribution.pooled([group, reference])
    everyone, distinct = pooled.counts.cumsum(), len(pooled.values)
    own = np.bincount(pooled.values.searchsorted(group.values), group.counts, distinct).cumsum().astype(np.int64)
    bins = int(np.clip(round(min(group.size, reference.size) ** (1 / 3)), 2, MAX_BINS))
    ends = np.arange(distinct) if distinct <= MAX_BINS else pooled.quantile_places(bins)
    (widest,), observed = _distances(own[None], everyone, ends)

    exact = distinct <= _SHUFFLE_EACH_VALUE_UP_TO
    cells = np.arange(distinct) if exact else np.union1d(ends, pooled.quantile_places(_SHUFFLED_CELLS))
    shuffles = _Shuffles(group.size, tuple(everyone[cells]), tuple(np.searchsorted(cells, ends)), seed, draws)
    gap = observed.ks.item()
    reach, tail = _kolmogorov(gap, group.size, reference.size)
    ks = _against_chance(observed.ks, shuffles.distances.ks) if exact else Distance(gap, reach, tail)
    if exact and shuffles.distances.ks.max() < gap:
        # Shuffles cannot show a p-value below one in their number, which an adjustment for many tests needs.
        ks = replace(ks, p=min(ks.p, tail))
    between = float(pooled.values[widest]), float(pooled.values[min(widest + 1, distinct - 1)])
    low, high = max(gap - reach, 0.0), min(gap + reach, 1.0)
    band_ends = tuple(pooled.values[np.union1d(ends, [widest])].tolist())
    return ComparedScores(ks, low, high, between, band_ends, distinct, observed, shuffles)


def kolmogorov_scale(size: ArrayLike, other_size: ArrayLike) -> FloatArray:
    """What turns two groups' KS into a draw from Kolmogorov's distribution, with Stephens's correction.

    That is right for scores without ties, and cautious with them.
    """
    root = np.sqrt(np.multiply(size, other_size, dtype=float) / np.add(size, other_size))
    return root + 0.12 + 0.11 / root


def _kolmogorov(gap: float, size: float, other_size: float) -> tuple[float, float]:
    """How far chance takes KS 19 times in 20, and the p-value of a gap."""
    scale = kolmogorov_scale(size, other_size)
    return min(float(special.kolmogi(ALPHA) / scale), 1.0), float(special.kolmogorov(scale * gap))


def with_weighted_ks(
    distances: ComparedScores, group: Distribution, reference: Distribution, effective_sizes: tuple[float, float]
) -> ComparedScores:
    """With the KS of two weighted distributions, judged as for so many independent people."""
    values = np.union1d(group.values, reference.values)
    own, other = (side.selected(values, "<=") / side.counts.sum() for side in (group, reference))
    gaps = np.abs(own - other)
    widest = int(gaps.argmax())
    gap = float(gaps[widest])
    reach, tail = _kolmogorov(gap, *effective_sizes)
    return replace(
        distances,
        ks=Distance(gap, reach, tail),
        ks_low=max(gap - reach, 0.0),
        ks_high=min(gap + reach, 1.0),
        ks_between=(float(values[widest]), float(values[min(widest + 1, len(values) - 1)])),
    )


def _distances(own: IntArray, everyone: IntArray, ends: IntArray) -> tuple[IntArray, _Distances]:
    """Where the gap is widest, and KS, TV, mutual information and the bound, for each row of cumulative counts."""
    size, people = float(own[0, -1]), float(everyone[-1])
    # One division, of whole numbers, so that equal gaps are equal to the last digit.
    gaps = (own * people - everyone * size) / (size * (people - size))
    widest = np.abs(gaps).argmax(axis=1)
    edges = np.sort(np.column_stack([np.broadcast_to(ends, (len(own), len(ends))), widest]), axis=1)
    ks = np.abs(gaps[np.arange(len(own)), widest])
    tv = np.clip(np.abs(np.diff(np.take_along_axis(gaps, edges, axis=1), prepend=0)).sum(axis=1) / 2, ks, 1)
    in_bin, own_in_bin = np.diff(everyone[edges], prepend=0), np.diff(np.take_along_axis(own, edges, axis=1), prepend=0)
    share = size / people
    terms = special.rel_entr(own_in_bin, in_bin * share) + special.rel_entr(in_bin - own_in_bin, in_bin * (1 - share))
    information = np.where(tv > 0, np.maximum(terms.sum(axis=1) / people, 0), 0)
    bound = np.clip(np.sqrt(divide(information, 2 * share * (1 - share))), tv, 1)
    return widest, _Distances(ks, tv, information, bound)


def score_distances(scores: ArrayLike, reference_scores: ArrayLike, *, seed: int = 0) -> ScoreDistances:
    """How far a group's scores lie from a reference group's, whatever the threshold.

    KS = max over q of |P(score > q | group) − P(score > q | reference)|, exactly. Total variation (TV) and the mutual
    information I, in nats, come from one table of pooled-quantile bins that has the KS threshold as an edge. Pinsker's
    inequality bounds TV by √(I / (2π(1 − π))), where π is the group's share of the pair.

    Parameters
    ----------
    scores, reference_scores : array-like of numbers
        Missing values are left out.
    seed : int
        For the shuffles behind the chance levels and p-values.

    References
    ----------
    Ahmadi, Ascarza and Israeli, "Protected Heterogeneity: A Variance-Based Framework for Fair Algorithmic
    Personalization".

    Examples
    --------
    >>> distances = score_distances([1, 1, 4, 4], [2, 2, 3, 3])
    >>> distances.ks.value, distances.tv.value, distances.tv_bound.value
    (0.5, 1.0, 1.0)
    """
    group, reference = (Distribution.of(s[~np.isnan(s)]) for s in map(as_scores, (scores, reference_scores)))
    compared = compare(group, reference, seed, draws_for(2))
    return ScoreDistances(**{each.name: getattr(compared, each.name) for each in fields(ScoreDistances)})
