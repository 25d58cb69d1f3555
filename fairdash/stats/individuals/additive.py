"""An additive causal model: a feature is its group's average plus something personal, which a change of group keeps."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fairdash.arrays import FloatArray, IntArray
from fairdash.errors import InputError
from fairdash.stats.individuals.swaps import discriminative_risk


@dataclass(frozen=True)
class GroupEffect:
    """How one feature depends on the group."""

    means: FloatArray
    """NaN for a group in which nobody has a value."""
    whole: bool

    @classmethod
    def fit(cls, values: FloatArray, groups: IntArray, size: int, weights: FloatArray | None = None) -> GroupEffect:
        known = np.isfinite(values)
        masses = np.ones(len(values))[known] if weights is None else weights[known]
        counts = np.bincount(groups[known], masses, size)
        means = np.bincount(groups[known], masses * values[known], size) / np.where(counts, counts, np.nan)
        return cls(means, bool((values[known] == np.round(values[known])).all()))

    def move(self, values: FloatArray, groups: IntArray, targets: IntArray) -> FloatArray:
        """The feature as it would be in the target groups.

        Whole numbers stay whole: a tree that asks "13 years of school or more?" would otherwise fail everyone with 13
        over a shift of −0.01.
        """
        step = np.nan_to_num(self.means[targets] - self.means[groups])
        return values + (np.round(step) if self.whole else step)


@dataclass(frozen=True)
class CounterfactualChange:
    counterfactual: float
    through_proxies: float


def counterfactual_change(
    groups: ArrayLike, influenced: ArrayLike, decide: Callable[[NDArray[Any], FloatArray], ArrayLike]
) -> CounterfactualChange:
    """The share of decisions that change in another group, when the features that the group influences follow.

    Each influenced feature is taken to be X = m(A) + U, with m the group's mean, so that a person moved from group a
    to b has x + m(b) − m(a). The step is rounded for a feature of whole numbers.

    Parameters
    ----------
    groups : array-like of shape (people,)
    influenced : array-like of shape (people,) or (people, features)
        The numeric features that the group is assumed to influence.
    decide : callable
        Given everybody's groups and influenced features, their decisions.

    Returns
    -------
    CounterfactualChange
        `counterfactual` moves the group and the features; `through_proxies` moves the features alone. Each is a mean
        over people and over every other group.

    References
    ----------
    Kusner, Loftus, Russell and Silva, "Counterfactual Fairness". Kilbertus and others, "Avoiding Discrimination
    through Causal Reasoning".

    Examples
    --------
    >>> counterfactual_change(["f", "f", "m", "m"], [10, 30, 20, 40], lambda sex, pay: pay >= 35)
    CounterfactualChange(counterfactual=0.5, through_proxies=0.5)
    """
    own, features = np.asarray(groups), np.asarray(influenced, dtype=float)
    if features.shape[:1] != own.shape or not features.size:
        raise InputError("Give one group and one row of features for each person.")
    names, codes = np.unique(own, return_inverse=True)
    columns = features.reshape(len(own), -1).T
    effects = [GroupEffect.fit(column, codes, len(names)) for column in columns]
    both, features_only = {}, {}
    for code in range(len(names)):
        targets = np.full(len(own), code)
        moved = np.column_stack([e.move(column, codes, targets) for e, column in zip(effects, columns, strict=True)])
        both[code] = decide(names[targets], moved.reshape(features.shape))
        features_only[code] = decide(own, moved.reshape(features.shape))
    return CounterfactualChange(*(discriminative_risk(codes, answers).all_groups for answers in (both, features_only)))
