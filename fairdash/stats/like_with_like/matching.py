"""For each of some cases, the nearest other people who were no better on every factor."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fairdash.arrays import FloatArray, IntArray


class Matches(NamedTuple):
    nearest: IntArray
    """Rows, the most alike first."""
    people: int
    """How many qualified in all."""


def no_better(
    merits: FloatArray,
    tolerances: FloatArray,
    scales: FloatArray,
    cells: IntArray,
    counts: IntArray,
    cases: IntArray,
    pool: IntArray,
    most: int,
) -> Iterator[Matches]:
    """Matches from the pool for each case in turn, within its own cell.

    `merits` is indexed by factor, then row, and higher is better. A match exceeds the case on no factor by more than
    its tolerance. Likeness is the distance with each factor multiplied by its scale.

    >>> income, ones = np.array([[50.0, 40, 52, 60]]), np.ones(4, int)
    >>> found = no_better(income, np.array([5.0]), np.ones(1), ones, ones, np.array([0]), np.array([1, 2, 3]), 3)
    >>> next(found).nearest.tolist()
    [2, 1]
    """
    pool = pool[np.lexsort((*merits[:1, pool], cells[pool]))]
    pool_cells, pool_merits = cells[pool], np.ascontiguousarray(merits[:, pool])
    starts, ends = (np.searchsorted(pool_cells, cells[cases], side) for side in ("left", "right"))
    for case, start, end in zip(cases, starts, ends, strict=True):
        ceilings = merits[:, case] + tolerances
        # A difference of exactly the tolerance must pass, however its decimals were stored.
        ceilings += 1e-12 * (np.abs(merits[:, case]) + np.abs(tolerances))
        if len(merits):
            end = start + np.searchsorted(pool_merits[0, start:end], ceilings[0], "right")
        left = np.arange(start, end)
        for factor, ceiling in zip(pool_merits[1:], ceilings[1:], strict=True):
            left = left[factor[left] <= ceiling]
        distances = (((pool_merits[:, left] - merits[:, [case]]) * scales[:, None]) ** 2).sum(axis=0)
        near = distances <= (np.partition(distances, most - 1)[most - 1] if len(left) > most else np.inf)
        rows = pool[left[near]]
        yield Matches(rows[np.lexsort((rows, distances[near]))[:most]], int(counts[pool[left]].sum()))
