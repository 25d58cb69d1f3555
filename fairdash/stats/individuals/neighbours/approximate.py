"""AcceleDist and ApproxDist: upper bounds on the distances, from random projections.

Bian, Luo and Xu, "Approximating discrimination within models when faced with several non-binary sensitive attributes".
"""

import math

import numpy as np

from fairdash.arrays import FloatArray, IntArray
from fairdash.progress import Progress
from fairdash.stats.individuals.neighbours import kernels
from fairdash.stats.individuals.neighbours.points import Points
from fairdash.stats.runtime.threads import map_on_all_cores


def accele_dist(points: Points, groups: IntArray, direction: FloatArray, comparisons: int) -> FloatArray:
    """Each row's distance to the nearest of the rows of other groups that lie next to it along one direction.

    The direction has a coordinate for each numeric column, and then one for each level of each category.
    """
    offset = points.numeric.shape[1]
    projected = np.einsum("ij,j->i", points.numeric, direction[:offset])
    for codes, weight, levels in zip(points.codes.T, points.weights, points.level_counts, strict=True):
        projected += math.sqrt(weight / 2) * direction[offset + codes]
        offset += levels
    order = np.argsort(projected, kind="stable")
    line, line_groups = points.take(order), groups[order].astype(np.int32)
    run_edges = np.flatnonzero(np.diff(line_groups, prepend=-1, append=-1))
    before, after = np.repeat([run_edges[:-1] - 1, run_edges[1:]], np.diff(run_edges), axis=1)
    squared = np.empty(len(points))
    kernels.search_line(line.numeric, line.codes, line.weights, line_groups, before, after, comparisons, squared)
    distances = np.empty(len(points))
    distances[order] = np.sqrt(squared)
    return distances


def approx_dist(
    points: Points, groups: IntArray, repetitions: int, comparisons: int | None, seed: int, progress: Progress
) -> tuple[FloatArray, FloatArray]:
    """AcceleDist along pairs of orthogonal directions: the run with the least maximum, and that with the least mean."""
    comparisons = comparisons or math.ceil(2 * math.log10(len(points)))
    width = points.numeric.shape[1] + int(points.level_counts.sum())
    random = np.random.default_rng(seed)
    directions = [row for _ in range(repetitions) for row in np.linalg.qr(random.uniform(-1, 1, (width, 2)))[0].T]

    def summarise(direction: FloatArray) -> tuple[float, float]:
        distances = accele_dist(points, groups, direction, comparisons)
        return distances.max(), distances.mean()

    # Running the two winners again takes far less memory than keeping every run's distances.
    for_max, for_mean = np.argmin(map_on_all_cores(summarise, directions, progress), axis=0)
    return (
        accele_dist(points, groups, directions[for_max], comparisons),
        accele_dist(points, groups, directions[for_mean], comparisons),
    )
