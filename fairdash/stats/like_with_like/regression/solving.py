"""Rank and inverse of a matrix of cross-products."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import linalg
from threadpoolctl import ThreadpoolController

from fairdash.arrays import BoolArray, FloatArray

# A term is redundant when the earlier ones leave less than this share of it.
_LEAST_NEW_SHARE = 1e-10
on_one_thread = partial(ThreadpoolController().limit, limits=1, user_api="blas")
"""These products gain little from threads, and on a busy machine their waiting for each other costs 20 times over."""


class Rank(NamedTuple):
    kept: BoolArray
    """Terms that add something to those before them."""
    aliased: BoolArray
    """Terms whose coefficients cannot be told from others': those not kept, and those that they repeat."""


def find_rank(gram: FloatArray, sums_of_squares: FloatArray) -> Rank:
    """A Cholesky factorisation that passes over each term that the earlier ones already determine.

    What is left of a term is judged against its sum of squares before anything was absorbed.
    """
    lengths = np.sqrt(sums_of_squares)
    lengths[lengths == 0] = 1
    scaled = gram / np.outer(lengths, lengths)
    factor, kept = np.zeros_like(scaled), np.zeros(len(scaled), dtype=bool)
    with on_one_thread():
        for term in range(len(scaled)):
            left = scaled[term:, term] - factor[term:, :term] @ factor[term, :term]
            if left[0] > _LEAST_NEW_SHARE:
                kept[term], factor[term:, term] = True, left / np.sqrt(left[0])
    aliased = ~kept
    if aliased.any() and kept.any():
        combinations = linalg.cho_solve((factor[np.ix_(kept, kept)], True), scaled[np.ix_(kept, ~kept)])
        aliased[kept] = (np.abs(combinations) > np.sqrt(_LEAST_NEW_SHARE)).any(axis=1)
    return Rank(kept, aliased)


def invert(gram: FloatArray, kept: BoolArray) -> FloatArray:
    """The inverse among the terms kept, and zero for the others."""
    inverse, among = np.zeros_like(gram), np.ix_(kept, kept)
    with on_one_thread():
        inverse[among] = np.linalg.inv(gram[among])
    return inverse


def solve(gram: FloatArray, kept: BoolArray, totals: FloatArray) -> FloatArray:
    """That inverse times the totals, for a quarter of the work."""
    solution = np.zeros(len(totals))
    with on_one_thread():
        solution[kept] = np.linalg.solve(gram[np.ix_(kept, kept)], totals[kept])
    return solution
