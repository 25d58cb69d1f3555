"""The compiled loops behind every tree: boosted, pruned or in a forest.

A tree is fitted to `amounts`: for each row a weight, then one or more weighted values. A split is worth the fall in
the values' weighted squared error.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fairdash.arrays import FloatArray, IntArray
from fairdash.stats.runtime.compiled import inlined, kernel

# Columns of the table of nodes. Rows whose bin lies from LOW to HIGH go to the child, and others to the node after it.
# A leaf is its own child and takes every bin, so that a row can be passed down any number of levels.
COLUMN, LOW, HIGH, CHILD = range(4)
LARGEST_MARGIN = 50.0
ANY_CUT = -1
"""In a candidate split, in place of the one level of a category that it sets against the rest."""


class BinnedRows(NamedTuple):
    """What a tree is fitted to."""

    bins: NDArray[np.uint8]
    first_bins: NDArray[np.uint64]
    """Where each column's bins begin in a histogram, and last, how many there are in all."""
    amounts: FloatArray


class SplitRules(NamedTuple):
    candidates: IntArray
    """Each a column, and a level or ANY_CUT."""
    tries: int
    """How many of them a node tries, picked by the random `draws`."""
    draws: IntArray
    most_depth: int
    least_weight: float


class GrowingTree(NamedTuple):
    nodes: IntArray
    totals: FloatArray
    """Each node's amounts."""
    stack: IntArray
    """For each node that waits to be split: its number, the start and stop of its rows, and its depth."""
    histograms: FloatArray
    """For each of those, the amounts in each bin of each column."""
    running_sums: FloatArray


@inlined
def _fill_histogram(data: BinnedRows, rows: IntArray, start: int, stop: int, histogram: FloatArray) -> None:
    bins, first_bins, amounts = data
    for cell in range(len(histogram)):
        histogram[cell] = 0.0
    width = np.uint64(amounts.shape[1])
    for position in range(start, stop):
        row = rows[np.uint64(position)]
        if width == 2:  # By far the commonest case, and twice as quick without the inner loop.
            weight, value = amounts[row, 0], amounts[row, 1]
            for column in range(bins.shape[1]):
                cell = (first_bins[column] + bins[row, column]) * width
                histogram[cell] += weight
                histogram[cell + np.uint64(1)] += value
        else:
            for column in range(bins.shape[1]):
                cell = (first_bins[column] + bins[row, column]) * width
                for part in range(width):
                    histogram[cell + part] += amounts[row, part]


@inlined
def _best_split(
    histogram: FloatArray, first_bins: IntArray, rules: SplitRules, tree: GrowingTree, node: int, child: int
) -> bool:
    """Write the node's best split and its first child's totals, if any split is worth making."""
    candidates, tries, draws, _, least_weight = rules
    nodes, totals, sums = tree.nodes, tree.totals, tree.running_sums
    width, whole = totals.shape[1], totals[node, 0]
    best, any_varies, found = 1e-9, False, False
    for tried in range(len(candidates)):
        if tried >= tries and any_varies:
            break
        if tries < len(candidates):
            other = tried + draws[(child * tries + tried) % len(draws)] % (len(candidates) - tried)
            for part in range(2):
                candidates[tried, part], candidates[other, part] = candidates[other, part], candidates[tried, part]
        column, level = candidates[tried, 0], candidates[tried, 1]
        first = np.int64(first_bins[column])
        low = 0 if level == ANY_CUT else np.int64(level)
        for part in range(width):
            sums[part] = 0.0
        for high in range(low, np.int64(first_bins[column + 1]) - first if level == ANY_CUT else low + 1):
            cell = np.uint64((first + high) * width)
            if histogram[cell] < 1e-9:
                continue
            for part in range(width):
                sums[part] += histogram[cell + np.uint64(part)]
            inside = sums[0]
            any_varies |= inside < whole
            if whole - inside < least_weight:
                break
            if inside < least_weight:
                continue
            gain = 0.0
            for part in range(1, width):
                surplus = sums[part] * whole - totals[node, part] * inside
                gain += surplus * surplus
            denominator = inside * (whole - inside) * whole
            if gain > best * denominator:
                best, found = gain / denominator, True
                nodes[node, COLUMN], nodes[node, LOW], nodes[node, HIGH] = column, low, high
                for part in range(width):
                    totals[child, part] = sums[part]
    return found


@kernel
def grow_tree(data: BinnedRows, rows: IntArray, rules: SplitRules, tree: GrowingTree) -> int:
    """Fill in the nodes and their total amounts, reordering the rows. Returns the number of nodes.

    Only the smaller child's rows are summed, and the larger keeps what remains of its parent's histogram, so the stack
    is no deeper than log₂ of the rows.
    """
    bins, first_bins, amounts = data
    nodes, totals, stack, histograms, _ = tree
    width = amounts.shape[1]
    stack[0, 0], stack[0, 1], stack[0, 2], stack[0, 3] = 0, 0, len(rows), 0
    top, count, needs_histogram = 0, 1, True
    while top >= 0:
        node, start, stop, depth = stack[top, 0], stack[top, 1], stack[top, 2], stack[top, 3]
        histogram = histograms[top]
        if needs_histogram:
            _fill_histogram(data, rows, start, stop, histogram)
            if top > 0:
                sibling = histograms[top - 1]
                for cell in range(len(histogram)):
                    sibling[cell] -= histogram[cell]
            else:
                for part in range(width):
                    totals[0, part] = 0.0
                    for first_column_bin in range(np.int64(first_bins[1])):
                        totals[0, part] += histogram[first_column_bin * width + part]
        nodes[node, COLUMN], nodes[node, LOW], nodes[node, HIGH], nodes[node, CHILD] = 0, 0, 255, node
        top, needs_histogram = top - 1, False
        if totals[node, 0] < 2 * rules.least_weight or not _best_split(histogram, first_bins, rules, tree, node, count):
            continue
        child, count = count, count + 2
        nodes[node, CHILD] = child
        for part in range(width):
            totals[child + 1, part] = totals[node, part] - totals[child, part]
        for leaf in range(child, count):
            nodes[leaf, COLUMN], nodes[leaf, LOW], nodes[leaf, HIGH], nodes[leaf, CHILD] = 0, 0, 255, leaf
        if depth + 1 == rules.most_depth or max(totals[child, 0], totals[child + 1, 0]) < 2 * rules.least_weight:
            continue
        column, low, high, middle = nodes[node, COLUMN], nodes[node, LOW], nodes[node, HIGH], start
        for position in range(start, stop):  # Always swapping is quicker than a branch that cannot be foreseen.
            row = rows[np.uint64(position)]
            rows[np.uint64(position)] = rows[np.uint64(middle)]
            rows[np.uint64(middle)] = row
            middle += (low <= bins[row, column]) & (bins[row, column] <= high)
        first_is_smaller = middle - start < stop - middle
        first, second = top + 1 + first_is_smaller, top + 2 - first_is_smaller
        stack[first, 0], stack[first, 1], stack[first, 2], stack[first, 3] = child, start, middle, depth + 1
        stack[second, 0], stack[second, 1], stack[second, 2], stack[second, 3] = child + 1, middle, stop, depth + 1
        top, needs_histogram = top + 2, True
    return count


@kernel
def add_leaf_means(
    bins: IntArray, nodes: IntArray, totals: FloatArray, rows: IntArray, reached: IntArray, sums: FloatArray
) -> None:  # fmt: skip
    """For a deep tree. Rows go down in blocks, a level at a time, so that the processor can work on several at once."""
    for start in range(0, len(rows), len(reached)):
        block = rows[start : start + len(reached)]
        for place in range(len(block)):
            reached[place] = 0
        moved = True
        while moved:
            moved = False
            for place in range(len(block)):
                node = reached[place]
                own_bin = bins[block[place], nodes[node, COLUMN]]
                reached[place] = nodes[node, CHILD] + ((own_bin < nodes[node, LOW]) | (own_bin > nodes[node, HIGH]))
                moved |= reached[place] != node
        for place in range(len(block)):
            for part in range(totals.shape[1]):
                sums[block[place], part] += totals[reached[place], part] / totals[reached[place], 0]


@kernel
def find_leaves(bins_by_column: IntArray, nodes: IntArray, leaves: IntArray) -> None:
    """For a small tree. One pass over the rows for each split runs on vector instructions."""
    for node in range(len(nodes)):
        child, own = np.uint16(nodes[node, CHILD]), np.uint16(node)
        if child != own:
            places, other = bins_by_column[nodes[node, COLUMN]], np.uint16(child + 1)
            low, high = np.uint8(nodes[node, LOW]), np.uint8(nodes[node, HIGH])
            for row in range(len(leaves)):
                onward = child if (low <= places[row]) & (places[row] <= high) else other
                leaves[row] = onward if leaves[row] == own else leaves[row]


@kernel
def add_leaf_values(leaves: IntArray, values: FloatArray, margins: FloatArray) -> None:
    for margin in range(len(margins)):
        for row in range(len(leaves)):
            margins[margin, row] += values[leaves[row], margin]


@kernel
def boosting_amounts(
    observed: FloatArray, margins: FloatArray, are_odds: bool, scales: FloatArray, rows: IntArray,
    amounts: FloatArray, curvature: FloatArray,
) -> None:  # fmt: skip
    """Each row's errors, scaled to a curvature of about 1 in every margin, and their mean curvature as its weight."""
    width = len(margins)
    for row in rows:
        total = 1.0
        for margin in range(width if are_odds else 0):
            curvature[row, margin] = np.exp(min(margins[margin, row], LARGEST_MARGIN))
            total += curvature[row, margin]
        weight, share = 0.0, 1 / total
        for margin in range(width):
            expected = curvature[row, margin] * share if are_odds else margins[margin, row]
            curvature[row, margin] = expected * (1 - expected) if are_odds else 1.0
            amounts[row, margin + 1] = (observed[margin, row] - expected) * scales[margin]
            weight += curvature[row, margin] * scales[margin] * scales[margin]
        amounts[row, 0] = weight / width


@kernel
def sum_by_leaf(leaves: IntArray, rows: IntArray, values: FloatArray, sums: FloatArray) -> None:
    for part in range(values.shape[1]):
        for row in rows:
            sums[leaves[row], part] += values[row, part]
