"""Sums over sets of people, from which no result of a few people can be worked out.

Whatever follows from published sums is a weighted sum x·v of one result over people, where x holds a person's
memberships. If h = x(X'X)⁻¹x' is a person's leverage, then (x·v)² ≤ h |Xv|² by Cauchy and Schwarz. Adding up over the
people for whom x·v is not 0, their leverages come to at least 1. So while the k − 1 highest leverages come to less than
1, every such sum rests on k people or more, however the sums are combined.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from fairdash.arrays import BoolArray, FloatArray, IntArray

_ROUNDING = 1e-8


@dataclass(frozen=True, eq=False)
class Sums:
    """The sums of one result that are published so far. Arrays have an entry for each kind of person.

    >>> groups = Sums.of_none(np.array([40, 25, 1])).with_sum(np.array([True, True, True]))
    >>> groups.with_sum(np.array([True, False, False])).rest_on_at_least(10)
    True
    >>> groups.with_sum(np.array([True, True, False])).rest_on_at_least(10)
    False
    """

    people: IntArray
    basis: FloatArray
    """Orthonormal over people, with a row for each independent sum."""
    leverage: FloatArray

    @classmethod
    def of_none(cls, people: IntArray) -> Sums:
        return cls(people, np.empty((0, len(people))), np.zeros(len(people)))

    def with_sum(self, members: BoolArray) -> Sums:
        residual = members.astype(float)
        # Gram and Schmidt's method keeps its accuracy when it is taken twice.
        for _ in range(2):
            residual -= (self.basis @ (residual * self.people)) @ self.basis
        if (square := residual**2 @ self.people) < _ROUNDING:
            return self
        direction = residual / np.sqrt(square)
        return replace(self, basis=np.vstack([self.basis, direction]), leverage=self.leverage + direction**2)

    def rest_on_at_least(self, threshold: int) -> bool:
        highest = np.argsort(-self.leverage)[: threshold - 1]
        counted = np.diff(np.minimum(np.cumsum(self.people[highest]), threshold - 1), prepend=0)
        return bool(self.leverage[highest] @ counted < 1 - _ROUNDING)
