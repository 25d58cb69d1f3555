"""R²_prot by the recipe of Ahmadi, Ascarza and Israeli: out-of-bag random forests for both models, and no gate."""

from __future__ import annotations

import numpy as np

from fairdash.arrays import FloatArray
from fairdash.progress import Progress, ignore_progress, part_of
from fairdash.stats.runtime.threads import map_on_all_cores
from fairdash.stats.scores.protected_share import kernels
from fairdash.stats.scores.protected_share.design import Column, EncodedRows, encode, is_category
from fairdash.stats.scores.protected_share.estimate import explained
from fairdash.stats.scores.protected_share.linear import Target
from fairdash.stats.scores.protected_share.people import People
from fairdash.stats.scores.protected_share.proxies import MAX_CLASSES, attribute_target
from fairdash.stats.scores.protected_share.trees import ANY_DEPTH, Grower
from fairdash.stats.scores.protected_share.units import Units

TREES = 100
_TREES_PER_BATCH = 10
_LEAST_DRAWS_IN_LEAF = 6
"""Half-size samples drawn with replacement repeat people, so this is about five different ones."""
_MOST_ROWS_IN_BAG = 10_000
_RANDOM_NUMBERS = 4_093


def _out_of_bag(design: EncodedRows, target: Target, units: Units, seed: list[int], progress: Progress) -> list[Column]:
    """Each person's mean prediction from the trees that were grown without them, or their cluster."""
    outcomes = target.outcomes()[:, 1 if target.classes == 2 else 0 :]
    one_each = np.column_stack([np.ones(len(design)), outcomes])
    bag_size = max(1, int(units.count * min(0.5, _MOST_ROWS_IN_BAG / len(design))))

    def grow(batch: int) -> FloatArray:
        random = np.random.default_rng([*seed, batch])
        grower = Grower(design, outcomes.shape[1], ANY_DEPTH, _LEAST_DRAWS_IN_LEAF)
        tries = int(np.sqrt(len(grower.candidates))) if target.classes else None
        sums = np.zeros_like(one_each)
        for _ in range(_TREES_PER_BATCH):
            drawn = np.bincount(random.integers(units.count, size=bag_size), minlength=units.count)
            times = drawn[units.of_row]
            draws = random.integers(2**31, size=_RANDOM_NUMBERS)
            nodes, totals = grower.grow(one_each * times[:, None], np.flatnonzero(times > 0), tries, draws)
            left_out = np.flatnonzero(times == 0).astype(np.uint32)
            kernels.add_leaf_means(design.bins, nodes, totals, left_out, np.empty(8, np.uint32), sums)
        return sums

    sums = np.sum(map_on_all_cores(grow, range(TREES // _TREES_PER_BATCH), progress), axis=0)
    return list((sums[:, 1:] / sums[:, :1]).T)


def forest_share(
    people: People, progress: Progress = ignore_progress, grown: dict[bytes, list[Column]] | None = None
) -> float:
    """`grown` holds the first forests of earlier calls, which are used again where they would come out the same."""
    grown, parts = {} if grown is None else grown, len(people.attributes) + 1
    columns = [np.minimum(column, MAX_CLASSES) if is_category(column) else column for column in people.attributes]
    for index, attribute in enumerate(people.attributes if people.features else []):
        if target := attribute_target(attribute):
            if (digest := people.digest(attribute)) not in grown:
                part = part_of(progress, index, parts)
                grown[digest] = _out_of_bag(people.design, target, people.units, [people.seed, 0], part)
            columns += grown[digest]
    # Another seed, or each person would be out of the bag for the same trees in both forests.
    last_part = part_of(progress, parts - 1, parts)
    (prediction,) = _out_of_bag(encode(columns), Target(people.score), people.units, [people.seed, 1], last_part)
    return explained(people.score, prediction, people.units).value
