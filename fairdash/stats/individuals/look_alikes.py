"""People of different groups whose features are the same, or nearly so, and how each was treated.

Rows are first merged into *profiles*, the distinct combinations of features, in an order fixed by their values. So
neither the order of the rows nor the names of the groups decides between look-alikes that are equally near.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairdash.arrays import FloatArray, IntArray
from fairdash.errors import UndefinedError
from fairdash.progress import Progress, ignore_progress
from fairdash.stats.individuals.hfm import unit_scaled
from fairdash.stats.individuals.profiles import distinct_rows

NEAR = 1.0
"""A near pair is closer than this: it shares every category, and its numbers differ by less than one full range."""

_TOLERANCE = 1e-9


@dataclass(frozen=True)
class LookAlikes:
    """Each person's look-alikes are everyone of another group in the profile `matched`, `distances` away."""

    groups: IntArray
    profiles: IntArray
    matched: IntArray
    distances: FloatArray

    def take(self, people: IntArray) -> LookAlikes:
        return LookAlikes(self.groups[people], self.profiles[people], self.matched[people], self.distances[people])

    def of(self, person: int) -> IntArray:
        return np.flatnonzero((self.profiles == self.matched[person]) & (self.groups != self.groups[person]))


class Profiles:
    """People's features, scaled as for HFM and ready to be searched for any attribute."""

    def __init__(self, numeric: FloatArray, codes: IntArray) -> None:
        from fairdash.stats.individuals.neighbours.points import Points
        from fairdash.stats.individuals.neighbours.tree import SearchTree

        scaled = unit_scaled(numeric)
        self._of_person, self._examples = distinct_rows([*scaled.T, *codes.T])
        self._tree = SearchTree(Points.of(scaled[self._examples], codes[self._examples]))

    def look_alikes(self, groups: IntArray, progress: Progress = ignore_progress) -> LookAlikes:
        from fairdash.stats.individuals.neighbours.exact import search

        progress(0)
        profiles = self._of_person
        owners = groups[self._examples].astype(np.int64)
        is_mixed = np.bincount(profiles, groups != owners[profiles]) > 0
        owners = pd.factorize(np.where(is_mixed, -1, owners))[0]
        distances, nearest = search(self._tree, owners, progress)
        matched = np.where(is_mixed, np.arange(len(owners)), nearest)
        return LookAlikes(groups, profiles, matched[profiles], np.where(is_mixed, 0, distances)[profiles])


def require_two_groups(groups: IntArray) -> None:
    if not len(groups) or (groups == groups[0]).all():
        raise UndefinedError("Fewer than two groups hold anyone to compare.")


def find_look_alikes(
    numeric: FloatArray, codes: IntArray, groups: IntArray, progress: Progress = ignore_progress
) -> LookAlikes:
    """Match people, all of known group, on their features alone."""
    require_two_groups(groups)
    return Profiles(numeric, codes).look_alikes(groups, progress)


class _Counter:
    """Counts each person's look-alikes whose value ranks within a range, for people taken in `order`."""

    def __init__(self, pairs: LookAlikes, ranks: IntArray) -> None:
        span, group_count = int(ranks.max()) + 1, int(pairs.groups.max()) + 1
        # Asking in the order of the keys keeps every binary search within the processor's cache.
        self.order = np.argsort(pairs.matched * span + ranks)
        matched, groups = pairs.matched[self.order], pairs.groups[self.order]
        self._in_profile = np.sort(pairs.profiles * span + ranks), matched * span
        self._in_own_group = (
            np.sort((pairs.profiles * group_count + pairs.groups) * span + ranks),
            (matched * group_count + groups) * span,
        )

    def between(self, first: IntArray | int, beyond: IntArray | int) -> IntArray:
        in_profile, in_own_group = (
            np.searchsorted(keys, starts + beyond) - np.searchsorted(keys, starts + first)
            for keys, starts in (self._in_profile, self._in_own_group)
        )
        return in_profile - in_own_group


def lipschitz_shares(pairs: LookAlikes, treatment: FloatArray, slopes: Sequence[float]) -> tuple[list[float], int]:
    """For each slope, the share of near pairs whose treatments differ by more than slope × distance.

    Each person counts once, however many look-alikes they have. Also returns how many people have near ones.
    """
    near = pairs.distances < NEAR - _TOLERANCE
    if not near.any():
        raise UndefinedError("Nobody has a near look-alike in another group, so there are no pairs to test.")
    # Most people in a large file have just one look-alike, and need no counting.
    sizes = np.bincount(pairs.profiles)
    has_several = sizes[pairs.matched] > 1
    of_profile = np.empty(len(sizes))
    of_profile[pairs.profiles] = treatment
    difference = np.abs(of_profile[pairs.matched] - treatment)
    has_one = near & ~has_several
    exceeds = (difference > slope * pairs.distances + _TOLERANCE for slope in slopes)
    beyond = np.array([np.count_nonzero(has_one & each) for each in exceeds], float)
    if len(counted := np.flatnonzero(has_several | (sizes[pairs.profiles] > 1))):
        allowed = np.multiply.outer(slopes, pairs.distances[counted]) + _TOLERANCE
        shares = _shares_beyond(pairs.take(counted), treatment[counted], allowed)[:, (near & has_several)[counted]]
        # Summed in rising order, so that the order of the rows cannot move even the last digit.
        beyond += np.sort(shares).sum(axis=1)
    return (beyond / near.sum()).tolist(), int(near.sum())


def _shares_beyond(pairs: LookAlikes, treatment: FloatArray, allowed: FloatArray) -> FloatArray:
    """For each row of `allowed`, the share of each person's look-alikes whose treatment differs by more than that."""
    values, ranks = np.unique(treatment, return_inverse=True)
    counter = _Counter(pairs, ranks)
    own, reach = treatment[counter.order], allowed[:, counter.order]
    within = counter.between(values.searchsorted(own - reach), values.searchsorted(own + reach, "right"))
    shares = np.empty(allowed.shape)
    shares[:, counter.order] = 1 - within / np.maximum(counter.between(0, len(values)), 1)
    return shares


def differently_decided(pairs: LookAlikes, decision: IntArray) -> IntArray:
    """People whose look-alikes all had another decision: nearest first, then by how many; one for each profile."""
    ranks = decision.astype(np.int64) + 1
    counter = _Counter(pairs, ranks)
    people, own = counter.order, ranks[counter.order]
    everyone = counter.between(0, int(ranks.max()) + 1)
    chosen = (own > 0) & (counter.between(own, own + 1) == 0) & (counter.between(0, 1) == 0)
    people = people[chosen]
    people = people[np.lexsort((people, -everyone[chosen], pairs.distances[people]))]
    either_way = np.sort([pairs.profiles[people], pairs.matched[people]], axis=0)
    return people[~pd.DataFrame(either_way.T).duplicated().to_numpy()]
