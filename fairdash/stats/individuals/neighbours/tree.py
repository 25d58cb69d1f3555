"""A search tree that keeps categories as codes, where a k-d tree would need a column for every level."""

from typing import NamedTuple

import numpy as np

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.stats.individuals.neighbours import kernels
from fairdash.stats.individuals.neighbours.points import Points

MOST_BITS_PER_COLUMN = 512
"""Levels beyond this share bits. Bits only rule nodes out, so sharing costs time and never exactness."""


class Bounds(NamedTuple):
    """For each node, the box around some of its rows' numbers and the set of their categories."""

    boxes: FloatArray
    bits: IntArray


class SearchTree:
    """The rows, split into nodes that are bounded by their numbers and categories.

    `points` holds the rows in the tree's order, and `order` where each came from. Groups play no part in the tree's
    shape, so one tree serves every attribute.
    """

    def __init__(self, points: Points) -> None:
        size, levels = len(points), points.level_counts
        self.points = Points(points.numeric.copy(), points.codes.copy(), points.weights)
        self.order = np.arange(size)
        numeric, codes = self.points.numeric, self.points.codes
        nodes = np.zeros((2 * size + 1, 4), np.int32)
        nodes[0, kernels.STOP] = size
        tally, sides = np.zeros((2, levels.max(initial=0)), np.int64)
        count = kernels.split_nodes(numeric, codes, points.weights, self.order, nodes, tally, sides)
        self.nodes = nodes[:count].copy()

        widths = np.minimum(levels, MOST_BITS_PER_COLUMN)
        first_bits, self.word_weights = _lay_out_bits(widths, points.weights)
        self.bits = np.zeros((size, len(self.word_weights)), np.int64)
        self.leaves = np.zeros(size, np.int32)
        kernels.mark_rows(codes, first_bits, widths, self.nodes, self.bits, self.leaves)
        self.bounds = self.bounds_around(np.ones(size, bool))

    def bounds_around(self, counted: BoolArray) -> Bounds:
        boxes = np.tile([np.inf, -np.inf], (len(self.nodes), self.points.numeric.shape[1], 1))
        bits = np.zeros((len(self.nodes), len(self.word_weights)), np.int64)
        kernels.bound_nodes(self.points.numeric, self.bits, counted, self.nodes, boxes, bits)
        return Bounds(boxes, bits)


class TreeSearch:
    """One grouping of a tree's rows, and the answers so far. Rows are counted in the tree's order."""

    def __init__(self, tree: SearchTree, groups: IntArray, near_enough: float) -> None:
        self.tree, self.groups, self.near_enough = tree, groups, near_enough
        self.owners = np.full(len(tree.nodes), kernels.NOBODY, np.int32)
        self.witnesses = np.zeros((len(tree.nodes), 2), np.int32)
        kernels.find_owners(tree.nodes, groups, self.owners, self.witnesses)
        self.squared = np.full(len(groups), np.inf)
        self.nearest = np.full(len(groups), -1)

    def answer(self, queries: IntArray, bounds: Bounds) -> int:
        """Search for these rows within bounds that hold all their rivals. Returns how many rows and nodes that took."""
        tree, points = self.tree, self.tree.points
        stack = np.empty(len(tree.nodes) + 1, np.int32)
        return kernels.search_tree(
            points.numeric, points.codes, points.weights, tree.bits, tree.word_weights, tree.nodes, bounds.boxes,
            bounds.bits, tree.leaves, self.groups, self.owners, self.witnesses, queries, self.near_enough**2, stack,
            self.squared, self.nearest,
        )  # fmt: skip


def _lay_out_bits(widths: IntArray, weights: FloatArray) -> tuple[IntArray, FloatArray]:
    """Each column's first bit and each 64-bit word's weight. Columns share a word only if their weights are equal."""
    first_bits = np.zeros(len(widths), np.int64)
    word_weights: list[float] = []
    for weight in np.unique(weights):
        alike = weights == weight
        first_bits[alike] = 64 * len(word_weights) + np.cumsum(widths[alike]) - widths[alike]
        word_weights += [weight] * -(-int(widths[alike].sum()) // 64)
    return first_bits, np.array(word_weights, np.float64)
