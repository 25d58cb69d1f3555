"""Orders and folds that depend on what the rows hold, and never on where they stand in the file."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fairdash.arrays import FloatArray, IntArray
from fairdash.data.roles.design import Design

_SAMPLED = 4096


def content_ranks(columns: Iterable[NDArray[Any]]) -> IntArray:
    """Each row's place among the distinct rows, sorted by the first column, then the next. NaN comes last.

    >>> content_ranks([np.array([2.5, 1.0, 2.5, 2.5]), np.array([7, 9, 3, 7])]).tolist()
    [2, 0, 1, 2]
    """
    key: Any = 0
    possible = 1
    for column in columns:
        ranks, distinct = _ranks(column)
        if possible * distinct >= 2**62:
            key, possible = _ranks(key)
        key, possible = key * distinct + ranks, possible * distinct
    return _ranks(key)[0]


def _ranks(column: NDArray[Any]) -> tuple[IntArray, int]:
    """Each value's place among the distinct values, and how many those are."""
    some = column[:: len(column) // _SAMPLED + 1]
    # Hashing is far quicker than sorting where values repeat, and far slower where they do not.
    if len(pd.unique(some)) < 0.99 * len(some):
        ranks, values = pd.factorize(column, sort=True, use_na_sentinel=False)
    else:
        values, ranks = np.unique(column, return_inverse=True)
    return ranks, len(values)


def one_of_each(ranks: IntArray) -> IntArray:
    """For each rank, a row that has it."""
    rows = np.empty(ranks.max(initial=-1) + 1, np.intp)
    rows[ranks] = np.arange(len(ranks))
    return rows


def design_keys(content: Sequence[FloatArray | IntArray], design: Design) -> list[IntArray]:
    """What tells apart rows of the same content: the rank of their weight, then that of their cluster.

    Clusters are ranked by a hash of their people, so those that tie can be exchanged without changing anything.
    """
    keys = [] if design.weights is None else [np.unique(design.weights, return_inverse=True)[1]]
    if design.clusters is None:
        return keys
    hashes = pd.util.hash_pandas_object(pd.DataFrame(dict(enumerate([*content, *keys]))), index=False).to_numpy()
    sums = np.zeros(design.clusters.max(initial=0) + 1, np.uint64)
    np.add.at(sums, design.clusters, hashes if design.counts is None else hashes * design.counts.astype(np.uint64))
    return [*keys, np.argsort(np.argsort(sums, kind="stable"))[design.clusters]]


def content_order(content: Sequence[FloatArray | IntArray], design: Design) -> IntArray:
    """The rows sorted as by `np.lexsort`, with ties settled by their weights and clusters.

    >>> content_order([np.array([1, 0, 0])], Design(weights=np.array([1.0, 3.0, 2.0]))).tolist()
    [2, 1, 0]
    """
    return np.lexsort((*design_keys(content, design), *content))


def deal_folds(people: IntArray, clusters: IntArray | None, folds: int) -> IntArray:
    """Deal people out in the order given. A cluster follows its first member, so no model is tried on a near copy.

    >>> deal_folds(np.arange(5), np.array([7, 3, 7, 5, 3]), 2).tolist()
    [0, 1, 0, 0, 1]
    """
    return (np.arange(len(people)) if clusters is None else pd.factorize(clusters[people])[0]) % folds
