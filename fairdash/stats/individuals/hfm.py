"""Harmonic fairness via manifolds (HFM): do decisions set groups further apart than outcomes do?"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from fairdash.arrays import FloatArray, IntArray
from fairdash.plan import HfmSettings
from fairdash.progress import Progress, ignore_progress, part_of
from fairdash.stats.inference.counts import divide, rows_by_group
from fairdash.stats.runtime.threads import map_on_all_cores

if TYPE_CHECKING:
    from fairdash.stats.individuals.neighbours.points import Points

Variant = Literal["previous", "maximal", "average"]

LABEL_WEIGHT = 1.0
"""A differing label adds this to the squared distance, however many classes there are."""


@dataclass(frozen=True)
class Separation:
    """How far people are from their nearest neighbours in other groups, under one label."""

    largest: float
    mean: float
    largest_binarised: float
    """With the reference as one group and everyone else as the other. NaN where the reference has no rows."""
    furthest_row: int
    """The first row at the largest distance."""
    furthest_count: int
    group_sizes: IntArray
    group_largest: FloatArray
    group_means: FloatArray


@dataclass(frozen=True)
class Separations:
    """One attribute's separation with the outcome as the label, and with the decision."""

    outcome: Separation
    decision: Separation


def unit_scaled(numeric: FloatArray) -> FloatArray:
    """Each column on a scale from 0 to 1. A missing or infinite number takes the column's median.

    >>> unit_scaled(np.array([[10.0, 7.0], [np.nan, 7.0], [30.0, 7.0]])).tolist()
    [[0.0, 0.0], [0.5, 0.0], [1.0, 0.0]]
    """
    scaled = np.zeros(numeric.shape)
    for position in range(numeric.shape[1]):
        column = np.divide(numeric[:, position], 2, dtype=float)  # Halved, so that no range overflows.
        present = np.isfinite(column)
        if present.any() and not present.all():
            column[~present] = np.median(column[present])
        if present.any() and (low := column.min()) < (high := column.max()):
            scaled[:, position] = (column - low) / (high - low)
    return scaled


def compare_separations(
    numeric: FloatArray,
    codes: IntArray,
    attributes: Sequence[tuple[IntArray, int]],
    outcome: IntArray,
    decision: IntArray,
    settings: HfmSettings,
    seed: int = 0,
    progress: Progress = ignore_progress,
) -> list[Separations | None]:
    """Compare each attribute, given as its group codes and its reference. None where fewer than two groups have rows.

    A row with -1 for its outcome, decision or group is left out, of the scaling too.
    """
    from fairdash.stats.individuals.neighbours.points import ONE_HOT_WEIGHT, Points

    labelled = (outcome >= 0) & (decision >= 0)
    # Attributes that are known for the same rows share their points, and so their search trees.
    batches: dict[bytes, list[int]] = {}
    for position, (groups, _) in enumerate(attributes):
        used = labelled & (groups >= 0)
        if np.count_nonzero(np.bincount(groups[used])) >= 2:
            batches.setdefault(used.tobytes(), []).append(position)

    separations: list[Separations | None] = [None] * len(attributes)
    weights = [ONE_HOT_WEIGHT] * codes.shape[1] + [LABEL_WEIGHT]
    for batch, (mask, positions) in enumerate(batches.items()):
        rows = np.flatnonzero(np.frombuffer(mask, bool))
        scaled, categories = unit_scaled(numeric.take(rows, axis=0)), codes.take(rows, axis=0)
        spaces = [Points.of(scaled, np.column_stack([categories, y[rows]]), weights) for y in (outcome, decision)]
        groupings = [(attributes[position][0][rows], attributes[position][1]) for position in positions]
        step = part_of(progress, batch, len(batches))
        if settings.method == "exact":
            found = list(_exact(spaces, groupings, rows, step))
        else:
            found = list(_approximate(spaces, groupings, rows, settings, seed, step))
        for index, position in enumerate(positions):
            separations[position] = Separations(found[index], found[len(positions) + index])
    return separations


def _exact(
    spaces: list[Points], groupings: list[tuple[IntArray, int]], rows: IntArray, progress: Progress
) -> Iterator[Separation]:
    from fairdash.stats.individuals.neighbours.exact import search
    from fairdash.stats.individuals.neighbours.tree import SearchTree

    # Only this thread reports progress: a page can be drawn on from no other.
    for label, tree in enumerate(map_on_all_cores(SearchTree, spaces, ignore_progress)):
        for index, (groups, reference) in enumerate(groupings):
            step = part_of(progress, label * len(groupings) + index, 2 * len(groupings))
            distances, nearest = search(tree, groups, part_of(step, 0, 2))
            # Binarising changes the answer only where neither a person nor their neighbour is in the reference.
            is_reference = groups == reference
            binarised = distances
            if (changed := ~is_reference & ~is_reference[nearest]).any():
                # No distance gets shorter, and only the largest is wanted, so one under the largest so far is enough.
                longer, _ = search(tree, is_reference, part_of(step, 1, 2), changed, near_enough=distances.max())
                binarised = np.where(changed, np.maximum(longer, distances), distances)
            yield _summarise(distances, distances, binarised, groups, rows)
            step(1)


def _approximate(
    spaces: list[Points],
    groupings: list[tuple[IntArray, int]],
    rows: IntArray,
    settings: HfmSettings,
    seed: int,
    progress: Progress,
) -> Iterator[Separation]:
    from fairdash.stats.individuals.neighbours.approximate import approx_dist

    effort = settings.repetitions, settings.comparisons, seed
    for label, points in enumerate(spaces):
        for index, (groups, reference) in enumerate(groupings):
            step = part_of(progress, label * len(groupings) + index, 2 * len(groupings))
            for_max, for_mean = approx_dist(points, groups, *effort, part_of(step, 0, 2))
            binarised = for_max
            if len(np.unique(groups[groups != reference])) > 1:
                binarised, _ = approx_dist(points, (groups == reference).astype(int), *effort, part_of(step, 1, 2))
            yield _summarise(for_max, for_mean, binarised, groups, rows)
            step(1)


def _summarise(
    for_max: FloatArray, for_mean: FloatArray, binarised: FloatArray, groups: IntArray, rows: IntArray
) -> Separation:
    sizes = np.bincount(groups)
    largest = np.where(sizes > 0, 0.0, np.nan)
    np.maximum.at(largest, groups, for_max)
    # Summed in rising order, so that the order of the rows cannot move even the last digit.
    sums = [np.sort(for_mean[members]).sum() for members in rows_by_group(groups, len(sizes))]
    furthest = np.flatnonzero(for_max == for_max.max())
    return Separation(
        largest=float(for_max.max()),
        mean=math.fsum(sums) / len(groups),
        largest_binarised=float(binarised.max()) if np.isfinite(binarised).all() else math.nan,
        furthest_row=int(rows[furthest[0]]),
        furthest_count=len(furthest),
        group_sizes=sizes,
        group_largest=largest,
        group_means=divide(sums, sizes),
    )


def overall_distances(separations: Sequence[Separations]) -> dict[str, float]:
    """The largest of the attributes' maxima and the mean of their means. On approximations, this is ExtendDist."""
    return {
        "max_outcome": max(each.outcome.largest for each in separations),
        "max_decision": max(each.decision.largest for each in separations),
        "mean_outcome": math.fsum(each.outcome.mean for each in separations) / len(separations),
        "mean_decision": math.fsum(each.decision.mean for each in separations) / len(separations),
    }


def _compared_distances(variant: Variant, separations: Sequence[Separations]) -> tuple[float, float]:
    if variant == "previous":
        (only,) = separations
        return only.decision.largest_binarised, only.outcome.largest_binarised
    distances, kind = overall_distances(separations), "max" if variant == "maximal" else "mean"
    return distances[f"{kind}_decision"], distances[f"{kind}_outcome"]


def hfm_value(variant: Variant, separations: Sequence[Separations]) -> float | None:
    """One variant of HFM, or None where it is undefined. The previous variant takes a single attribute."""
    decision, outcome = _compared_distances(variant, separations)
    if decision == outcome:
        return 0.0
    if not outcome > 0:
        return None
    if variant == "previous":
        return decision / outcome - 1
    return math.log10(decision / outcome) if decision > 0 else None


def why_undefined(variant: Variant, separations: Sequence[Separations]) -> str:
    _, outcome = _compared_distances(variant, separations)
    if math.isnan(outcome):
        return "Nobody in the reference group has both a decision and an outcome."
    label, failure = ("outcome", "nothing to divide by") if outcome == 0 else ("decision", "no logarithm")
    return f"Everyone has a twin in another group with the same {label}. That distance is 0, so there is {failure}."
