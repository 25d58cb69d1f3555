"""The largest imbalance of errors in any subgroup, weighted by its size: γ-subgroup fairness and multiaccuracy.

Both work from totals for *cells*, the combinations of attribute values that occur. A subgroup is a union of cells.
"""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from fairdash.arrays import FloatArray, IntArray
from fairdash.errors import UndefinedError
from fairdash.stats.gaps.parity import Gap
from fairdash.stats.individuals.profiles import distinct_rows
from fairdash.stats.inference.counts import Tally
from fairdash.stats.inference.intervals import ALPHA, critical_z, difference_interval, magnitude
from fairdash.stats.inference.significance import chance_level, draws_for, shuffle_p, shuffled_hits

MOST_CONDITIONS = 3
_MOST_MEMBERSHIPS = 100_000

Conditions = tuple[tuple[int, int], ...]
"""Pairs of an attribute's position and a group's code, all of which a member meets."""


class Worst(NamedTuple):
    gap: Gap
    subgroup: Conditions
    is_excess: bool


@dataclass(frozen=True)
class Subgroups:
    membership: sparse.csr_array
    """A row for each subgroup and a column for each cell."""
    conditions: list[Conditions]

    @classmethod
    def of(cls, cells: IntArray) -> Subgroups:
        """Every group, and every combination of groups of up to three attributes; fewer where cells are very many."""
        attributes = range(cells.shape[1])
        members: list[IntArray] = []
        conditions: list[Conditions] = []
        for size in range(1, MOST_CONDITIONS + 1):
            if size > 1 and math.comb(len(attributes), size) * len(cells) > _MOST_MEMBERSHIPS:
                break
            for chosen in itertools.combinations(attributes, size):
                subgroup, examples = distinct_rows(cells.T[list(chosen)])
                members.append(len(conditions) + subgroup)
                conditions += [tuple(zip(chosen, codes, strict=True)) for codes in cells[examples][:, chosen].tolist()]
        places = np.concatenate(members), np.tile(np.arange(len(cells)), len(members))
        shape = len(conditions), len(cells)
        return cls(sparse.csr_array((np.ones(len(places[0])), places), shape=shape), conditions)


def gamma_violation(errors: Tally, people: int, subgroups: Subgroups, seed: int) -> Worst:
    """The largest P(in the subgroup and at risk of the error) × |its error rate − everyone's|, and where it lies."""
    at_risk, mistakes = int(errors.sizes.sum()), int(errors.hits.sum())
    sizes, hits = subgroups.membership @ errors.sizes, subgroups.membership @ errors.hits
    proper = (sizes > 0) & (sizes < at_risk)
    if not proper.any():
        raise UndefinedError("Fewer than two groups hold anyone on whom this kind of mistake could be made.")
    expected = sizes * mistakes / at_risk
    excess = (hits * at_risk - sizes * mistakes) / at_risk / people
    # A subgroup is part of everyone but independent of the rest, so its interval comes from that comparison.
    table = hits[proper], sizes[proper], mistakes - hits[proper], at_risk - sizes[proper]
    scale = sizes[proper] * (at_risk - sizes[proper]) / at_risk / people
    comparisons = 1 if proper.sum() == 2 else proper.sum()
    low = (scale * magnitude(difference_interval(*table, ALPHA / comparisons)).low).max()
    high = (scale * magnitude(difference_interval(*table)).high).max()

    order = np.lexsort(errors)
    drawn = shuffled_hits(mistakes, errors.sizes[order], draws_for(len(order)), np.random.default_rng(seed))
    shuffled = np.abs(subgroups.membership[:, order] @ drawn.T - expected[:, None]).max(axis=0) / people
    return _worst(excess, low, high, shuffled, subgroups)


def multiaccuracy_violation(
    totals: FloatArray, squares: FloatArray, people: int, subgroups: Subgroups, seed: int
) -> Worst:
    """The largest |E[in the subgroup × (prediction − outcome)]|, from each cell's summed errors and squares."""
    if not people:
        raise UndefinedError("Nobody of a known group has both a prediction and an outcome.")
    order = np.lexsort((totals, squares))
    membership, totals, squares = subgroups.membership[:, order].sorted_indices(), totals[order], squares[order]
    bias = membership @ totals / people
    # One imagined error in each direction keeps the interval from vanishing where there are none.
    error = np.sqrt(np.maximum(membership @ squares - people * bias**2, 0) + 2) / people
    low = (np.abs(bias) - critical_z(ALPHA / len(bias)) * error).max(initial=0)
    high = min(1.0, (np.abs(bias) + critical_z() * error).max())
    unbiased = np.random.default_rng(seed).standard_normal((len(order), draws_for(len(order))))
    by_chance = np.abs(membership @ (unbiased * np.sqrt(squares)[:, None])).max(axis=0) / people
    return _worst(bias, low, high, by_chance, subgroups)


def _worst(signed: FloatArray, low: float, high: float, by_chance: FloatArray, subgroups: Subgroups) -> Worst:
    # Of two groups, one's excess is the other's shortfall: name the one with the excess.
    worst = int(np.lexsort((-signed, -np.abs(signed)))[0])
    value = abs(float(signed[worst]))
    gap = Gap(value, min(float(low), value), float(high), shuffle_p(value, by_chance), chance_level(by_chance))
    return Worst(gap, subgroups.conditions[worst], bool(signed[worst] > 0))
