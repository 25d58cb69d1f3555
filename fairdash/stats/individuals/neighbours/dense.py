"""Exact search by blocked matrix products, for data with too many independent columns for a tree.

The products are in single precision, and only rule pairs out. Their rounding error is subtracted first, and every
pair that survives is measured in double precision, so the answer is the tree's to the last digit.
"""

import numpy as np

from fairdash.arrays import FloatArray, IntArray
from fairdash.progress import Progress
from fairdash.stats.individuals.neighbours import kernels
from fairdash.stats.individuals.neighbours.points import Points
from fairdash.stats.runtime.threads import map_on_all_cores

ROWS_PER_TILE = 64
PRODUCTS_PER_BLOCK = 2**17
"""Few enough to stay in a core's own cache until they are checked."""
MULTIPLICATIONS_PER_TILE = 2**18
"""OpenBLAS does a product this small on the calling thread. Its own threads would fight ours for the cores."""
MOST_COLUMNS_PER_CATEGORY = 16
"""Levels beyond this share a one-hot column, which can only shorten a distance and so keeps it a lower bound."""


def product_width(points: Points) -> int:
    return points.numeric.shape[1] + int(np.minimum(points.level_counts, MOST_COLUMNS_PER_CATEGORY).sum()) + 1


def search_by_products(points: Points, groups: IntArray, progress: Progress) -> tuple[FloatArray, IntArray]:
    """Squared distances and nearest rows. The rows must be sorted by group."""
    size = len(points)
    table, norms, unit = _single_precision(points)
    tiles = np.pad(table, ((0, -size % ROWS_PER_TILE), (0, 0))).reshape(-1, ROWS_PER_TILE, table.shape[1])
    tiles = np.ascontiguousarray(tiles.transpose(0, 2, 1))
    queries_per_block = int(np.clip(MULTIPLICATIONS_PER_TILE // tiles[0].size, 4, 128))
    tiles_per_block = PRODUCTS_PER_BLOCK // (queries_per_block * ROWS_PER_TILE)
    squared, nearest = np.full(size, np.inf), np.full(size, -1)

    def answer(first: int) -> None:
        queries = -2 * table[first : first + queries_per_block]
        queries[:, -1] = 1
        spans = [(0, len(tiles))]
        if groups[first] == groups[first + len(queries) - 1]:
            own_start, own_stop = (int(np.searchsorted(groups, groups[first], side)) for side in ("left", "right"))
            spans = [(0, -(-own_start // ROWS_PER_TILE)), (own_stop // ROWS_PER_TILE, len(tiles))]
        for start, stop in spans:
            for tile in range(start, stop, tiles_per_block):
                products = queries @ tiles[tile : min(tile + tiles_per_block, stop)]
                kernels.check_block(
                    points.numeric, points.codes, points.weights, groups, products, norms, unit, first,
                    tile * ROWS_PER_TILE, squared, nearest,
                )  # fmt: skip

    map_on_all_cores(answer, range(0, size, queries_per_block), progress)
    return squared, nearest


def _single_precision(points: Points) -> tuple[FloatArray, FloatArray, float]:
    """Coordinates within ±1 with each row's understated squared norm as a last column, those norms, and their unit."""
    centred = points.numeric - points.numeric.mean(axis=0)
    scale = max(np.abs(centred).max(initial=1e-100), np.sqrt(points.weights.max(initial=0)))
    table = np.zeros((len(points), product_width(points)), np.float32)
    offset = centred.shape[1]
    table[:, :offset] = centred / scale
    widths = np.minimum(points.level_counts, MOST_COLUMNS_PER_CATEGORY)
    for codes, weight, width in zip(points.codes.T, points.weights, widths, strict=True):
        table[np.arange(len(points)), offset + codes % width] = np.sqrt(weight / 2) / scale
        offset += width
    # A sum of k products is off by at most about k·ε·(|a|² + |b|²), and by a trace more where terms underflow.
    rounding = 2 * (table.shape[1] + 8) * float(np.finfo(np.float32).eps)
    norms = np.einsum("ij,ij->i", table, table, dtype=np.float64) * (1 - rounding) - 1e-30
    table[:, -1] = norms
    return table, norms, float(scale**2)
