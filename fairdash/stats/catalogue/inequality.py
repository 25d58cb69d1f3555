"""Generalised entropy indices of how unevenly a system's mistakes help and harm people.

A person's benefit is 0 for an unfavourable decision that the outcome did not bear out, 1 for a right decision, and 2
for a favourable one that it did not bear out. Tables here count people with each benefit along their last axis.
"""

from __future__ import annotations

import numpy as np
from scipy import special

from fairdash.arrays import FloatArray, IntArray
from fairdash.errors import UndefinedError
from fairdash.stats.gaps.parity import Gap
from fairdash.stats.inference.counts import divide
from fairdash.stats.inference.intervals import ALPHA
from fairdash.stats.inference.significance import chance_level, draws_for, shuffle_p

BENEFITS = np.array([0.0, 1.0, 2.0])
_DRAWS = 20_000


def benefit_counts(confusion: IntArray) -> IntArray:
    """From counts by decision and outcome, each with 1 for its favourable side."""
    return np.stack([confusion[..., 0, 1], confusion[..., 0, 0] + confusion[..., 1, 1], confusion[..., 1, 0]], axis=-1)


def _index(benefits: FloatArray, people: IntArray | FloatArray, alpha: float) -> FloatArray:
    shares = divide(people, people.sum(axis=-1, keepdims=True))
    relative = divide(benefits, (shares * benefits).sum(axis=-1, keepdims=True))
    terms = special.xlogy(relative, relative) if alpha == 1 else (relative**alpha - 1) / (alpha * (alpha - 1))
    return np.maximum((shares * terms).sum(axis=-1), 0)


def entropy_index(people: IntArray, alpha: float, seed: int) -> tuple[float, float, float]:
    """The index, which is Theil's where alpha is 1, and its 95% interval under Jeffreys's prior."""
    value = float(_index(BENEFITS, people, alpha))
    if np.isnan(value):
        raise UndefinedError("The average benefit is zero: nobody has a favourable or a right decision on record.")
    plausible = _index(BENEFITS, np.random.default_rng(seed).dirichlet(people + 0.5, _DRAWS), alpha)
    low, high = np.quantile(plausible, [ALPHA / 2, 1 - ALPHA / 2]).tolist()
    return value, min(low, value), max(high, value)


def between_group_share(people: IntArray, alpha: float, seed: int) -> Gap:
    """The share of the index left when everyone has their group's mean benefit. Noise only raises it: no interval."""
    people = people[np.lexsort(people.T)]
    people = people[people.any(axis=1)]
    sizes, everyone = people.sum(axis=1), people.sum(axis=0)
    if len(people) < 2:
        raise UndefinedError("Fewer than two groups hold anyone with both a decision and an outcome.")
    if np.count_nonzero(everyone) < 2:
        raise UndefinedError("Everyone has the same benefit, so there is no inequality to divide.")

    def share(table: IntArray) -> FloatArray:
        whole = _index(BENEFITS, table.sum(axis=-2), alpha)
        return np.minimum(np.nan_to_num(divide(_index(table @ BENEFITS / sizes, sizes, alpha), whole)), 1)

    random = np.random.default_rng(seed)
    by_chance = share(random.multinomial(sizes, everyone / sizes.sum(), (draws_for(len(sizes)), len(sizes))))
    value = float(share(people))
    return Gap(value, np.nan, np.nan, shuffle_p(value, by_chance), chance_level(by_chance))
