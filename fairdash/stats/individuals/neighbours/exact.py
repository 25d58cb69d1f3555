"""Each row's nearest row in any other group, by whichever exact method suits the data."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.errors import InputError
from fairdash.progress import Progress, ignore_progress
from fairdash.stats.individuals.neighbours.dense import product_width, search_by_products
from fairdash.stats.individuals.neighbours.points import Points
from fairdash.stats.individuals.neighbours.tree import Bounds, SearchTree, TreeSearch
from fairdash.stats.runtime.threads import map_on_all_cores

TRIAL_QUERIES = 64
_SHARE_FOR_OWN_BOUNDS = 0.2
STEPS_PER_PIECE = 2_000_000
"""Rows and nodes examined between two reports of progress: some tens of milliseconds."""


def nearest_in_other_group(
    numeric: ArrayLike,
    codes: ArrayLike,
    groups: ArrayLike,
    *,
    code_weights: ArrayLike | None = None,
    progress: Progress = ignore_progress,
) -> tuple[FloatArray, IntArray]:
    """Find, exactly, each row's nearest row in any other group.

    Parameters
    ----------
    numeric : (n, p) finite numbers, already scaled. p may be 0.
    codes : (n, q) category codes from 0. q may be 0.
    groups : (n,) group codes. A row with a negative code is left out on both sides.
    code_weights : (q,) what a differing category adds to the squared distance; by default 2, as one-hot columns do.

    Returns
    -------
    Euclidean distances and row indices: infinity and -1 for a row that is left out or has no other group. Of rows
    equally near, the same input always gives the same one, but another order of the rows may give another.

    >>> nearest_in_other_group([[0.0], [1.0], [4.0]], [[0], [0], [0]], [0, 0, 1])
    (array([4., 3., 3.]), array([2, 2, 1]))
    """
    return search(SearchTree(Points.of(numeric, codes, code_weights)), groups, progress)


def search(
    tree: SearchTree, groups: ArrayLike, progress: Progress, wanted: BoolArray | None = None, near_enough: float = 0.0
) -> tuple[FloatArray, IntArray]:
    """`nearest_in_other_group` on a tree that is already built.

    Rows that are not `wanted` may go unanswered, and any row within `near_enough` may stand in for the nearest.
    """
    size = len(tree.order)
    if np.shape(groups) != (size,):
        raise InputError("Give one group for each row.")
    ordered = np.asarray(groups, np.int32)[tree.order]
    distances, indices = np.full(size, np.inf), np.full(size, -1)
    known = np.flatnonzero(ordered >= 0)
    queries = known if wanted is None else known[wanted[tree.order[known]]]
    sizes = np.unique_counts(ordered[known]).counts
    if len(sizes) < 2 or not len(queries):
        return distances, indices

    # The trial counts steps and not seconds, so that the same input always takes the same route.
    walk = TreeSearch(tree, ordered, near_enough)
    trial = queries[:: 1 + len(queries) // TRIAL_QUERIES].copy()
    steps_per_query = 1 + walk.answer(trial, tree.bounds) / len(trial)
    if _products_are_quicker(tree.points, steps_per_query * len(queries) / len(known), sizes):
        queries = known[np.argsort(ordered[known], kind="stable")]
        squared, nearest = search_by_products(tree.points.take(queries), ordered[queries], progress)
        nearest = queries[nearest]
    else:
        per_piece = int(np.clip(STEPS_PER_PIECE / steps_per_query, 1, 4096))
        pieces = [
            (piece, bounds)
            for alike, bounds in _with_bounds(tree, ordered, queries)
            for piece in np.split(alike, range(per_piece, len(alike), per_piece))
        ]
        map_on_all_cores(lambda piece: walk.answer(*piece), pieces, progress)
        squared, nearest = walk.squared[queries], walk.nearest[queries]
    distances[tree.order[queries]], indices[tree.order[queries]] = np.sqrt(squared), tree.order[nearest]
    return distances, indices


def _with_bounds(tree: SearchTree, groups: IntArray, queries: IntArray) -> Iterator[tuple[IntArray, Bounds]]:
    """The queries in sets. A large group gets bounds around the other groups alone, which rule out far more."""
    asking = groups[queries]
    codes, sizes = np.unique_counts(asking)
    large = codes[sizes >= _SHARE_FOR_OWN_BOUNDS * len(groups)]
    for group in large:
        yield queries[asking == group], tree.bounds_around((groups != group) & (groups >= 0))
    yield queries[~np.isin(asking, large)], tree.bounds


def _products_are_quicker(points: Points, steps_per_query: float, group_sizes: IntArray) -> bool:
    """Compare rough costs per query, in nanoseconds. Near the balance either choice is as good."""
    rivals_per_query = group_sizes.sum() - np.square(group_sizes, dtype=float).sum() / group_sizes.sum()
    tree_cost = steps_per_query * (10 + 0.8 * (points.numeric.shape[1] + points.codes.shape[1]))
    return bool(tree_cost > 2000 + rivals_per_query * (0.5 + 0.04 * product_width(points)))
