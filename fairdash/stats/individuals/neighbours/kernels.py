"""The compiled loops of the neighbour search."""

from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.stats.runtime.compiled import inlined, kernel

LEAF_SIZE = 16
ROWS_TO_CHOOSE_A_SPLIT = 48

# Columns of the table of nodes. A node's second child follows its first; a leaf has 0 for its child.
START, STOP, CHILD, PARENT = range(4)

# A node's owner is the one group that it holds, or one of these.
NOBODY, SEVERAL = -1, -2


@intrinsic
def _count_bits(typing_context: Any, word: Any) -> Any:
    return numba.int64(numba.int64), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@inlined
def _squared_distance(numeric: FloatArray, codes: IntArray, weights: FloatArray, a: int, b: int) -> float:
    total = 0.0
    for column in range(codes.shape[1]):
        total += weights[column] * (codes[a, column] != codes[b, column])
    for column in range(numeric.shape[1]):
        gap = numeric[a, column] - numeric[b, column]
        total += gap * gap
    return total


@inlined
def _category_bound(bits: IntArray, row: int, others: IntArray, other: int, word_weights: FloatArray) -> float:
    """The cost of the row's categories that the other row, or node, is known to lack."""
    total = 0.0
    for word in range(bits.shape[1]):
        total += word_weights[word] * _count_bits(bits[row, word] & ~others[other, word])  # type: ignore[call-arg]
    return total


@inlined
def _swap(table: Any, a: int, b: int) -> None:
    for column in range(table.shape[1]):
        table[a, column], table[b, column] = table[b, column], table[a, column]


@inlined
def _widest_column(
    numeric: FloatArray, codes: IntArray, weights: FloatArray, tally: IntArray, start: int, stop: int, step: int
) -> tuple[int, float]:
    """The column of largest variance, categories counted after numbers, and where to cut it. -1 if none varies."""
    widest, chosen, cut = -1.0, -1, 0.0
    size = (stop - start + step - 1) // step
    for column in range(numeric.shape[1]):
        first = low = high = numeric[start, column]
        total = squares = 0.0
        for position in range(size):
            value = numeric[start + position * step, column]
            total += value - first
            squares += (value - first) * (value - first)
            low, high = (value if value < low else low), (value if value > high else high)
        variance = abs(squares / size - (total / size) * (total / size))
        if low < high and variance > widest:
            mean = first + total / size
            widest, chosen, cut = variance, column, mean if low <= mean < high else low
    for column in range(codes.shape[1]):
        commonest = 0
        for position in range(size):
            code = codes[start + position * step, column]
            tally[code] += 1
            commonest = tally[code] if tally[code] > commonest else commonest
        for position in range(size):
            tally[codes[start + position * step, column]] = 0
        share = commonest / size if 2 * commonest > size else 0.5
        if commonest < size and weights[column] * share * (1 - share) > widest:
            widest, chosen = weights[column] * share * (1 - share), numeric.shape[1] + column
    return chosen, cut


@kernel
def split_nodes(
    numeric: FloatArray, codes: IntArray, weights: FloatArray, order: IntArray, nodes: IntArray, tally: IntArray,
    sides: IntArray,
) -> int:  # fmt: skip
    """Split the root until every leaf is small or holds copies of one row, moving the rows. Returns the node count."""
    node, count = 0, 1
    while node < count:
        start, stop = np.int64(nodes[node, START]), np.int64(nodes[node, STOP])
        nodes[node, CHILD] = 0
        column, cut = -1, 0.0
        step = 1 + (stop - start) // ROWS_TO_CHOOSE_A_SPLIT if stop - start > LEAF_SIZE else 0
        while step > 0 and column < 0:
            column, cut = _widest_column(numeric, codes, weights, tally, start, stop, step)
            step = 1 if step > 1 else 0
        if column >= 0:
            category = column - numeric.shape[1]
            if category >= 0:
                # Each level joins the lighter side, which keeps the tree shallow however many levels there are.
                for row in range(start, stop):
                    tally[codes[row, category]] += 1
                balance = 0
                for row in range(start, stop):
                    code = codes[row, category]
                    if tally[code]:
                        sides[code] = 1 if balance <= 0 else -1
                        balance += sides[code] * tally[code]
                        tally[code] = 0
            middle = start
            for row in range(start, stop):
                if sides[codes[row, category]] > 0 if category >= 0 else numeric[row, column] <= cut:
                    _swap(numeric, row, middle)
                    _swap(codes, row, middle)
                    order[row], order[middle] = order[middle], order[row]
                    middle += 1
            nodes[node, CHILD] = count
            nodes[count, START], nodes[count, STOP], nodes[count, PARENT] = start, middle, node
            nodes[count + 1, START], nodes[count + 1, STOP], nodes[count + 1, PARENT] = middle, stop, node
            count += 2
        node += 1
    return count


@kernel
def mark_rows(
    codes: IntArray, first_bits: IntArray, widths: IntArray, nodes: IntArray, bits: IntArray, leaves: IntArray
) -> None:  # fmt: skip
    """Fill in each row's category bits and its leaf."""
    for node in range(len(nodes)):
        if nodes[node, CHILD] == 0:
            for row in range(nodes[node, START], nodes[node, STOP]):
                leaves[row] = node
                for column in range(codes.shape[1]):
                    code = codes[row, column]
                    bit = first_bits[column] + (code if code < widths[column] else code % widths[column])
                    bits[row, bit >> 6] |= 1 << (bit & 63)


@kernel
def bound_nodes(
    numeric: FloatArray, bits: IntArray, counted: BoolArray, nodes: IntArray, boxes: FloatArray, node_bits: IntArray
) -> None:  # fmt: skip
    """Fill in each node's box around its counted rows, and the union of their category bits."""
    for node in range(len(nodes) - 1, -1, -1):
        if nodes[node, CHILD] == 0:
            for row in range(nodes[node, START], nodes[node, STOP]):
                if counted[row]:
                    for word in range(bits.shape[1]):
                        node_bits[node, word] |= bits[row, word]
                    for column in range(numeric.shape[1]):
                        boxes[node, column, 0] = min(boxes[node, column, 0], numeric[row, column])
                        boxes[node, column, 1] = max(boxes[node, column, 1], numeric[row, column])
        parent = nodes[node, PARENT]
        for word in range(bits.shape[1]):
            node_bits[parent, word] |= node_bits[node, word]
        for column in range(numeric.shape[1]):
            if boxes[node, column, 0] < boxes[parent, column, 0]:
                boxes[parent, column, 0] = boxes[node, column, 0]
            if boxes[node, column, 1] > boxes[parent, column, 1]:
                boxes[parent, column, 1] = boxes[node, column, 1]


@kernel
def find_owners(nodes: IntArray, groups: IntArray, owners: IntArray, witnesses: IntArray) -> None:
    """Fill in each node's owner, and for each leaf two rows, of different groups if it has them."""
    for node in range(len(nodes) - 1, -1, -1):
        if nodes[node, CHILD] == 0:
            for row in range(nodes[node, START], nodes[node, STOP]):
                if groups[row] >= 0 and owners[node] == NOBODY:
                    owners[node], witnesses[node, 0], witnesses[node, 1] = groups[row], row, row
                elif groups[row] >= 0 and groups[row] != owners[node]:
                    owners[node], witnesses[node, 1] = SEVERAL, row
                    break
        parent = nodes[node, PARENT]
        if owners[node] != NOBODY and owners[node] != owners[parent]:
            owners[parent] = owners[node] if owners[parent] == NOBODY else SEVERAL


@kernel
def search_tree(
    numeric: FloatArray, codes: IntArray, weights: FloatArray, bits: IntArray, word_weights: FloatArray,
    nodes: IntArray, boxes: FloatArray, node_bits: IntArray, leaves: IntArray, groups: IntArray, owners: IntArray,
    witnesses: IntArray, queries: IntArray, near_enough: float, stack: IntArray, squared: FloatArray,
    nearest: IntArray,
) -> int:  # fmt: skip
    """Find each query's nearest row of another group, or any whose squared distance is within `near_enough`.

    Returns how many rows and nodes were examined.
    """
    examined, found = 0, -1
    for query in queries:
        group, best = groups[query], np.inf
        # Queries come in the tree's order, so the last answer is usually a close first guess.
        if found >= 0 and groups[found] != group:
            best = _squared_distance(numeric, codes, weights, query, found)
        # Start at the query's own leaf and climb, taking in the other branch at each step.
        reached = leaves[query]
        stack[0], height = reached, 1
        while best > near_enough and (height > 0 or reached > 0):
            if height > 0:
                height -= 1
                node = stack[height]
            else:
                node, reached = reached + 1 if reached & 1 else reached - 1, nodes[reached, PARENT]
            if owners[node] == group or owners[node] == NOBODY:
                continue
            examined += 1
            bound = _category_bound(bits, query, node_bits, node, word_weights)
            if bound >= best:
                continue
            for column in range(numeric.shape[1]):
                value, low, high = numeric[query, column], boxes[node, column, 0], boxes[node, column, 1]
                closest = low if value < low else value
                gap = value - (high if closest > high else closest)
                bound += gap * gap
            if bound >= best:
                continue
            child = nodes[node, CHILD]
            if child > 0:
                first = _category_bound(bits, query, node_bits, child, word_weights)
                second = _category_bound(bits, query, node_bits, child + 1, word_weights)
                stack[height], stack[height + 1] = child + (first <= second), child + (first > second)
                height += 2
                continue
            start, stop = nodes[node, START], nodes[node, STOP]
            if stop - start > LEAF_SIZE:  # Copies of one row: any one of another group stands for them all.
                start = witnesses[node, 1] if groups[witnesses[node, 0]] == group else witnesses[node, 0]
                stop = start + 1
            examined += stop - start
            for row in range(start, stop):
                if groups[row] != group and groups[row] >= 0:
                    distance = _squared_distance(numeric, codes, weights, query, row)
                    if distance < best:
                        best, found = distance, row
        squared[query], nearest[query] = best, found
    return examined


@kernel
def check_block(
    numeric: FloatArray, codes: IntArray, weights: FloatArray, groups: IntArray, products: FloatArray,
    norms: FloatArray, unit: float, first_query: int, first_row: int, squared: FloatArray, nearest: IntArray,
) -> None:  # fmt: skip
    """Measure exactly each pair whose lower bound, (product + query's norm) × unit, could beat the best so far.

    The products are indexed by tile of rows, query, and row within the tile.
    """
    tiles, queries, width = products.shape
    for position in range(queries):
        query = first_query + position
        limit = np.float32(squared[query] / unit - norms[query])
        for tile in range(tiles if squared[query] > 0 else 0):
            promising = False
            for offset in range(width):  # With no branch, this runs on vector instructions.
                promising |= products[tile, position, offset] <= limit
            for offset in range(width if promising else 0):
                row = first_row + tile * width + offset
                if products[tile, position, offset] <= limit and row < len(groups) and groups[row] != groups[query]:
                    distance = _squared_distance(numeric, codes, weights, query, row)
                    if distance < squared[query]:
                        squared[query], nearest[query] = distance, row
                        limit = np.float32(distance / unit - norms[query])


@kernel
def search_line(
    numeric: FloatArray, codes: IntArray, weights: FloatArray, groups: IntArray, before: IntArray, after: IntArray,
    comparisons: int, squared: FloatArray,
) -> None:  # fmt: skip
    """Compare each row with the next few rows of other groups on either side. Runs of its own group are jumped."""
    for query in range(len(groups)):
        best = np.inf
        for step in range(-1, 2, 2):
            row, left = query + step, comparisons
            while left > 0 and 0 <= row < len(groups):
                if groups[row] == groups[query]:
                    row = before[row] if step < 0 else after[row]
                    continue
                distance = _squared_distance(numeric, codes, weights, query, row)
                best = distance if distance < best else best
                row, left = row + step, left - 1
        squared[query] = best
