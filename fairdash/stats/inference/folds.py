"""Folds for cross-fitting."""

import numpy as np
import pandas as pd

from fairdash.arrays import IntArray


def deal_folds(people: IntArray, clusters: IntArray | None, folds: int) -> IntArray:
    """Deal people out in the order given. A cluster follows its first member, so no model is tried on a near copy.

    >>> deal_folds(np.arange(5), np.array([7, 3, 7, 5, 3]), 2).tolist()
    [0, 1, 0, 0, 1]
    """
    return (np.arange(len(people)) if clusters is None else pd.factorize(clusters[people])[0]) % folds
