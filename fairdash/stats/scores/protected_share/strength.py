"""How well an attribute can be told from other columns, always for people whom the guess was not fitted to."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.errors import UndefinedError
from fairdash.progress import Progress
from fairdash.stats.inference.intervals import critical_z
from fairdash.stats.scores.protected_share.design import Column, is_category
from fairdash.stats.scores.protected_share.estimate import ShareEstimate, explained
from fairdash.stats.scores.protected_share.linear import Target
from fairdash.stats.scores.protected_share.people import People
from fairdash.stats.scores.protected_share.proxies import POOL_GROUPS_UNDER, attribute_target
from fairdash.stats.scores.protected_share.search import ProxySearch
from fairdash.stats.scores.protected_share.units import FOLDS, Units

WEAK_BELOW = {"auc": 0.65, "r2": 0.1}
_RESOLUTIONS = (4, 16, 64, 256, 1024, 4096)
_LEAST_RELIANCE = 0.02
_PRIOR_PEOPLE = 10
"""A bin's estimate is pulled towards that of the wider bin around it as if by this many people."""


@dataclass(frozen=True)
class Strength:
    """An AUC for groups, where guessing gets 0.5, or an R² for a number, where it gets 0; with a 95% interval."""

    kind: Literal["auc", "r2"]
    value: float
    low: float | None
    high: float | None

    @property
    def is_weak(self) -> bool:
        return self.value < WEAK_BELOW[self.kind]


def _auc_influence(members: BoolArray, guess: FloatArray) -> tuple[float, FloatArray]:
    """The AUC, and each person's contribution to its error as in DeLong's method."""
    level = np.unique(guess, return_inverse=True)[1]
    inside, outside = (np.bincount(level, side) / side.sum() for side in (members, ~members))
    beats = np.where(members, (outside.cumsum() - outside / 2)[level], 1 - (inside.cumsum() - inside / 2)[level])
    auc = float(beats[members].mean())
    return auc, (beats - auc) / np.where(members, members.sum(), (~members).sum())


def strength(target: Target, expected: FloatArray, units: Units) -> Strength:
    """Over several groups, the AUC of each against the rest, averaged by group size."""
    if not target.classes:
        share = explained(target.values, expected[0], units)
        return Strength("r2", share.value, share.low, share.high)
    auc, influence = 0.0, np.zeros(len(target.values))
    for group, guess in enumerate([1 - expected.sum(axis=0), *expected]):
        members = target.values == group
        own_auc, own_influence = _auc_influence(members, guess)
        auc, influence = auc + members.mean() * own_auc, influence + members.mean() * own_influence
    margin = units.margin(influence) * len(influence)
    return Strength("auc", *np.clip([auc, auc - margin, auc + margin], 0, 1).tolist())


def _binnings(column: Column) -> list[IntArray]:
    if is_category(column):
        return [column]
    _, level, counts = np.unique(column, return_inverse=True, return_counts=True)
    below = (counts.cumsum() - counts)[level]
    return [np.where(np.isnan(column), bins, below * bins // len(column)) for bins in _RESOLUTIONS]


def told_from(column: Column, target: Target, units: Units) -> Strength:
    """How well one column tells the target, by looking each person up among the others with a value near theirs.

    The bins run from quartiles down to single values, and the best resolution counts: a residualised score often gives
    the group away only by its exact value.
    """
    observed = target.observed()
    fold = units.of_row * FOLDS // units.count
    guess = best = np.broadcast_to(observed.mean(axis=1, keepdims=True), observed.shape)
    least_error = np.inf
    for bins in _binnings(column):
        cell, cells = bins * FOLDS + fold, (int(bins.max()) + 1) * FOLDS
        totals = np.array([np.bincount(cell, row, cells) for row in (None, *observed)]).reshape(
            -1, cells // FOLDS, FOLDS
        )
        in_other_folds = (totals.sum(axis=2, keepdims=True) - totals)[:, bins, fold]
        guess = (in_other_folds[1:] + _PRIOR_PEOPLE * guess) / (in_other_folds[0] + _PRIOR_PEOPLE)
        if (error := ((observed - guess) ** 2).sum()) < least_error:
            best, least_error = guess, error
    return strength(target, best, units)


def recoverability(
    score: FloatArray, groups: IntArray, seed: int, clusters: IntArray | None = None
) -> tuple[Strength, People]:
    """How well the groups can be told from a score alone, and the people on whom that was measured."""
    people = People(score, [groups], [], seed, clusters)
    target = attribute_target(people.attributes[0])
    if target is None:
        raise UndefinedError(f"No two groups can be told apart: this needs a group of {POOL_GROUPS_UNDER} or more.")
    return told_from(people.all_scores[people.sample], target, people.units), people


def proxy_strength(search: ProxySearch, units: Units) -> Strength:
    """How well all the features together tell the one attribute that was searched for."""
    target = search.best.target
    return strength(target, target.evaluate(search.best.fit.held_out)[1], units)


def is_poorly_determined(estimate: ShareEstimate) -> bool:
    """With a weak proxy, or one that can be neither found nor ruled out, the share jumps with tiny changes in h."""
    found = [search for search in estimate.searches if search.found]
    return estimate.may_hide_proxies or any(proxy_strength(search, estimate.people.units).is_weak for search in found)


@dataclass(frozen=True)
class FeatureEvidence:
    """The two links that make a feature a proxy: to the attribute, and to the score."""

    reliance: float
    """Its share of what the proxy model loses when each feature in turn is shuffled."""
    relied_on: bool
    alone: Strength
    score_follows: Strength

    @property
    def acts_as_proxy(self) -> bool:
        return self.relied_on and bool(self.score_follows.low)


def feature_evidence(people: People, search: ProxySearch, progress: Progress) -> list[FeatureEvidence]:
    rise, z = search.reliance(people, progress)
    reliance = np.maximum(rise, 0) / max(np.maximum(rise, 0).sum(), 1e-12)
    return [
        FeatureEvidence(
            float(reliance[index]),
            bool(z[index] > critical_z() and reliance[index] >= _LEAST_RELIANCE),
            told_from(feature, search.best.target, people.units),
            told_from(feature, Target(people.score), people.units),
        )
        for index, feature in enumerate(people.features)
    ]
