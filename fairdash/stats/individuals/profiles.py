"""Rows that agree in every column."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairdash.arrays import IntArray
from fairdash.stats.inference.folds import content_ranks, one_of_each


def distinct_rows(columns: Iterable[NDArray[Any]]) -> tuple[IntArray, IntArray]:
    """Each row's rank among the distinct rows, and one example of each. Ranks follow values, not the rows' order.

    >>> distinct_rows([np.array([7, 2, 7, 7]), np.array([0.5, 0.9, 0.5, 0.1])])[0].tolist()
    [2, 0, 2, 1]
    """
    ranks = content_ranks(columns)
    return ranks, one_of_each(ranks)


def crossed_cells(attributes: Sequence[IntArray]) -> tuple[IntArray, IntArray]:
    """Each row's cell, -1 if any of its attributes is, and for each cell that occurs its code in each attribute."""
    ranks, examples = distinct_rows(attributes)
    cells = np.column_stack([codes[examples] for codes in attributes])
    known = (cells >= 0).all(axis=1)
    return np.where(known, np.cumsum(known) - 1, -1)[ranks], cells[known]
