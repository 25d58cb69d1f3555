"""Orders and folds that depend on what the rows hold, and never on where they stand in the file."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fairdash.arrays import FloatArray, IntArray
from fairdash.data.roles.design import Design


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
