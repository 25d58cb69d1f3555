"""Decision trees on binned columns: grown alone and pruned, or boosted on top of a linear model."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from fairdash.arrays import FloatArray, IntArray
from fairdash.stats.scores.protected_share import kernels
from fairdash.stats.scores.protected_share.design import EncodedRows
from fairdash.stats.scores.protected_share.linear import Target

ANY_DEPTH = 10_000
_DEEPEST_STACK = 34
_NO_DRAWS = np.zeros(1, np.int64)
_PRUNED_DEPTH = 8
_PRUNED_LEAF = 20
_SPLIT_STAYS_AT_P = 1e-4
"""Small, because each split is the best of some hundreds."""
_PRIOR_PEOPLE = 5

Indices = NDArray[np.integer[Any]]


@dataclass(frozen=True)
class Tree:
    nodes: Indices
    values: FloatArray
    """For each node, what it adds to each margin."""

    def add_to(self, margins: FloatArray, design: EncodedRows) -> None:
        kernels.add_leaf_values(leaves_of(design, self.nodes), self.values, margins)


def leaves_of(design: EncodedRows, nodes: Indices) -> Indices:
    leaves = np.zeros(len(design), np.uint16)
    kernels.find_leaves(design.bins_by_column, nodes, leaves)
    return leaves


class Grower:
    """Working space for growing trees on one design, for one thread at a time."""

    def __init__(self, design: EncodedRows, values: int, most_depth: int, least_weight: float) -> None:
        self._design, self._most_depth, self._least_weight = design, most_depth, float(least_weight)
        self._first_bins = np.concatenate([[0], design.bin_counts.cumsum()]).astype(np.uint64)
        # A split sets one level against the rest, as it would on one-hot columns.
        self.candidates = np.array([
            (column, level)
            for column, count in enumerate(design.bin_counts)
            for level in (range(count) if design.is_category[column] else [kernels.ANY_CUT])
        ])  # fmt: skip
        most_nodes = 2 * min(2 ** min(most_depth, 30), len(design)) + 2
        self._tree = kernels.GrowingTree(
            nodes=np.empty((most_nodes, 4), np.uint32),
            totals=np.empty((most_nodes, values + 1)),
            stack=np.empty((_DEEPEST_STACK, 4), np.int64),
            histograms=np.empty((_DEEPEST_STACK, design.bin_counts.sum() * (values + 1))),
            running_sums=np.empty(values + 1),
        )

    def grow(
        self, amounts: FloatArray, rows: Indices, tries: int | None = None, draws: IntArray = _NO_DRAWS
    ) -> tuple[Indices, FloatArray]:
        """The nodes, and the total of each amount in each. Every node tries all the candidates, or `tries` of them."""
        data = kernels.BinnedRows(self._design.bins, self._first_bins, amounts)
        tries = len(self.candidates) if tries is None else tries
        rules = kernels.SplitRules(self.candidates, tries, draws, self._most_depth, self._least_weight)
        count = kernels.grow_tree(data, rows.astype(np.uint32), rules, self._tree)
        return self._tree.nodes[:count].copy(), self._tree.totals[:count].copy()


def _fit_and_margins(target: Target, sizes: FloatArray, sums: FloatArray) -> tuple[FloatArray, FloatArray]:
    """For cells of people, from the sums of their outcomes: twice the log-likelihood, and margins slightly shrunk."""
    sizes = sizes[:, None]
    if not target.classes:
        return (sums**2 / np.maximum(sizes, 1))[:, 0], sums / (sizes + _PRIOR_PEOPLE)
    counts = sums.round()
    odds = counts + _PRIOR_PEOPLE * target.class_shares()
    return 2 * special.xlogy(counts, counts / np.maximum(sizes, 1)).sum(axis=1), np.log(odds[:, 1:] / odds[:, :1])


def pruned_tree(design: EncodedRows, target: Target, rows: IntArray) -> Tree:
    """One tree that keeps only the splits that are beyond chance, so that people who are alike get one value."""
    scales = 1 / np.sqrt(target.class_shares()) if target.classes else np.ones(1)
    amounts = np.column_stack([np.ones(len(design)), target.outcomes() * scales])
    nodes, totals = Grower(design, len(scales), _PRUNED_DEPTH, _PRUNED_LEAF).grow(amounts, rows)
    fit, margins = _fit_and_margins(target, totals[:, 0], totals[:, 1:] / scales)
    price = special.chdtri(target.width, _SPLIT_STAYS_AT_P)
    for node in reversed(np.flatnonzero(nodes[:, kernels.CHILD] != np.arange(len(nodes)))):
        child = nodes[node, kernels.CHILD]
        with_split = fit[child] + fit[child + 1] - price
        if with_split > fit[node]:
            fit[node] = with_split
        else:
            nodes[node] = 0, 0, 255, node
    return Tree(nodes, margins)


def best_category(design: EncodedRows, target: Target, rows: IntArray) -> Tree:
    """A tree with a leaf for each level of the one category that tells the most, by Akaike's criterion."""
    outcomes = target.take(rows).outcomes().T

    def fitted(column: int) -> tuple[float, int, FloatArray]:
        levels, count = design.bins[rows, column], design.bin_counts[column]
        sums = np.column_stack([np.bincount(levels, outcome, count) for outcome in outcomes]).astype(float)
        fit, margins = _fit_and_margins(target, np.bincount(levels, minlength=count).astype(float), sums)
        return fit.sum() - 2 * count * target.width, column, margins

    _, column, margins = max(map(fitted, np.flatnonzero(design.is_category).tolist()))
    # Each level in turn is split from the rest, into the odd node after it. Nobody reaches the last node.
    nodes = np.array([(0, 0, 255, node) for node in range(2 * len(margins) + 1)], np.uint32)
    nodes[:-1:2] = [(column, level, level, 2 * level + 1) for level in range(len(margins))]
    return Tree(nodes, np.pad(np.repeat(margins, 2, axis=0), [(0, 1), (0, 0)]))


@dataclass(frozen=True)
class Boosting:
    depth: int = 3
    rate: float = 0.25
    most_rounds: int = 200


class Booster:
    """Grows trees on some rows, each tree for all the margins at once, and keeps every row's margins up to date."""

    def __init__(
        self, design: EncodedRows, target: Target, rows: IntArray, margins: FloatArray, settings: Boosting
    ) -> None:
        self.margins, self.trees = margins.copy(), list[Tree]()
        self._design, self._rows, self._rate = design, rows.astype(np.uint32), settings.rate
        self._observed, self._are_classes = np.ascontiguousarray(target.observed()), target.classes > 0
        self._scales = 1 / np.sqrt(target.curvature(target.prior())[:, 0])
        self._grower = Grower(design, target.width, settings.depth, least_weight=5)
        self._amounts = np.empty((len(design), target.width + 1))
        self._curvature = np.empty((len(design), target.width))

    def grow(self, rounds: int) -> None:
        for _ in range(rounds):
            kernels.boosting_amounts(
                self._observed, self.margins, self._are_classes, self._scales, self._rows, self._amounts,
                self._curvature,
            )  # fmt: skip
            nodes, totals = self._grower.grow(self._amounts, self._rows)
            leaves = leaves_of(self._design, nodes)
            if len(self._scales) == 1:
                curvature = totals[:, :1] / self._scales**2
            else:
                curvature = np.zeros((len(nodes), len(self._scales)))
                kernels.sum_by_leaf(leaves, self._rows, self._curvature, curvature)
            # Newton's step, with a unit ridge penalty.
            values = self._rate * totals[:, 1:] / self._scales / (curvature + 1)
            kernels.add_leaf_values(leaves, values, self.margins)
            self.trees.append(Tree(nodes, values))
