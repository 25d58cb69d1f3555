"""Distances between two groups when the same few people are dealt into groups again and again."""

import numpy as np
from scipy.spatial.distance import cdist

from fairdash.arrays import FloatArray, IntArray
from fairdash.stats.individuals.neighbours.points import Points
from fairdash.stats.runtime.compiled import kernel


@kernel
def sum_distances(
    squared: FloatArray, nearest_first: IntArray, labels: IntArray, groups: IntArray, sums: FloatArray
) -> None:
    """Add each person's distance to the other group, for each grouping and label. A differing label adds 1."""
    for person in range(len(squared)):
        for grouping in range(len(groups)):
            if groups[grouping, person] < 0:
                continue
            for label in range(len(labels)):
                best = np.inf
                for other in nearest_first[person]:
                    if groups[grouping, other] == 1 - groups[grouping, person]:
                        is_alike = labels[label, other] == labels[label, person]
                        best = min(best, squared[person, other] + (0.0 if is_alike else 1.0))
                        if is_alike or squared[person, other] >= best:
                            break
                sums[grouping, label] += np.sqrt(best)


def mean_distances(points: Points, labels: IntArray, groupings: IntArray) -> FloatArray:
    """The mean distance to the nearest person of the other group, with a row for each grouping and a column per label.

    A grouping gives each person 0, 1, or -1 to leave them out. Everyone's neighbours are sorted once, so time and
    memory grow with the square of the people, and each further grouping costs very little.

    >>> points = Points.of([[0.0], [3.0], [4.0]], np.zeros((3, 0)))
    >>> mean_distances(points, np.zeros((1, 3)), np.array([[0, 1, -1], [0, 0, 1]])).tolist()
    [[3.0], [2.0]]
    """
    squared = cdist(points.numeric, points.numeric, "sqeuclidean")
    for codes, weight in zip(points.codes.T, points.weights, strict=True):
        np.add(squared, weight, out=squared, where=codes[:, None] != codes)
    sums = np.zeros((len(groupings), len(labels)))
    labels, groupings = np.ascontiguousarray(labels, np.int32), np.ascontiguousarray(groupings, np.int8)
    sum_distances(squared, np.argsort(squared, axis=1), labels, groupings, sums)
    return sums / (groupings >= 0).sum(axis=1, keepdims=True)
