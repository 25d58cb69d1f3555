"""Random parts of a file, to train, choose and confirm on, which depend only on what its rows hold."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fairdash.arrays import IntArray
from fairdash.data.roles.design import Design
from fairdash.stats.inference.folds import content_ranks, one_of_each


@dataclass(frozen=True, eq=False)
class Split:
    rows: IntArray
    counts: IntArray
    """How many people each row stands for in this part."""

    def design(self, of_the_file: Design) -> Design:
        own = of_the_file.take(self.rows)
        return Design(self.counts, own.weights, own.clusters)

    def joined(self, other: Split) -> Split:
        return Split(np.concatenate([self.rows, other.rows]), np.concatenate([self.counts, other.counts]))


def split_people(
    rows: IntArray, columns: Sequence[NDArray[Any]], design: Design, shares: Sequence[float], seed: int
) -> list[Split]:
    """Send each person in these rows, or each cluster whole, to one part. Shares that sum to under 1 leave some out.

    `columns` must hold everything that will be read of a row, since rows that are equal in them stand for each other.
    A table of counts is then split exactly as its expanded rows would be.
    """
    design, random = design.take(rows), np.random.default_rng(seed)
    weights = [] if design.weights is None else [design.weights]
    ranks = content_ranks([*(column[rows] for column in columns), *weights])
    counts = np.ones(len(rows), np.int64) if design.counts is None else design.counts
    chances = [*shares, max(0.0, 1 - sum(shares))]
    if design.clusters is None:
        people = np.bincount(ranks, counts).astype(np.int64)
        rows, dealt = rows[one_of_each(ranks)], random.multinomial(people, chances)
    else:
        # A cluster is known by the sum of a random tag for each of its people, and so neither by name nor by place.
        tags = random.integers(2**63, size=ranks.max(initial=0) + 1, dtype=np.uint64)
        clusters = pd.factorize(design.clusters)[0]
        sums = np.zeros(clusters.max(initial=0) + 1, np.uint64)
        np.add.at(sums, clusters, tags[ranks] * counts.astype(np.uint64))
        places = np.argsort(np.argsort(sums, kind="stable"))[clusters]
        order = np.lexsort((ranks, places))
        rows, dealt = rows[order], (random.multinomial(1, chances, len(sums))[places] * counts[:, None])[order]
    return [Split(rows[part > 0], part[part > 0]) for part in dealt.T[:-1]]
