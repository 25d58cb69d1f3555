"""How many people share each combination of groups, parts and results.

A publication needs this to know how its figures overlap. It stays in memory: with several attributes a combination
can be one person, so it is never saved.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from fairdash.arrays import BoolArray, IntArray
from fairdash.data.dataset import Dataset
from fairdash.data.roles.design import combinations
from fairdash.data.roles.segments import read_segments
from fairdash.data.roles.stages import read_funnel
from fairdash.metrics.context import Context, once
from fairdash.stats.inference.folds import one_of_each

MOST_CELLS_PUBLISHED = 600
"""Of groups by segments or strata. A column that makes more is not published."""


@dataclass(frozen=True, eq=False)
class Coded:
    labels: tuple[str, ...]
    codes: IntArray
    """Positions among the labels, with -1 for unknown."""

    def holds(self, label: str) -> BoolArray:
        return np.asarray(self.codes == self.labels.index(label))

    def take(self, positions: IntArray) -> Coded:
        return Coded(self.labels, self.codes[positions])


@dataclass(frozen=True, eq=False, kw_only=True)
class HeadCounts:
    """Every array has an entry for each combination that occurs."""

    people: IntArray
    groupings: Mapping[str, Coded]
    decision: IntArray
    """1, 0, or -1 for none."""
    outcome: IntArray
    has_score: BoolArray
    segments: Mapping[str, Coded] = field(default_factory=dict)
    strata: Coded | None = None
    stages: Mapping[str, HeadCounts] = field(default_factory=dict)
    """The same, of those who reached each stage."""


@once()
def head_counts(context: Context) -> HeadCounts:
    data = context.data
    most_parts = MOST_CELLS_PUBLISHED // sum(len(grouping.labels) for grouping in data.groupings)
    segments = {one.column: Coded(one.labels, one.codes) for one in read_segments(data)}
    strata = Coded(data.strata.labels, data.strata.codes) if data.strata else None
    stages = read_funnel(data).stages if data.plan.stages else ()
    return _counted(
        data,
        {column: coded for column, coded in segments.items() if len(coded.labels) <= most_parts},
        strata if strata and len(strata.labels) <= most_parts else None,
        {reached.stage.name: _counted(reached.data, {}, None, {}) for reached in stages},
    )


def _counted(
    data: Dataset, segments: Mapping[str, Coded], strata: Coded | None, stages: Mapping[str, HeadCounts]
) -> HeadCounts:
    recorded = [grouping for grouping in data.groupings if not data.plan.is_estimated(grouping.name)]
    groupings = {grouping.name: Coded(grouping.labels, grouping.codes) for grouping in recorded}
    none = np.full(len(data), -1, np.int8)
    decision, outcome = (none if values is None else values for values in (data.decision, data.outcome))
    has_score = np.zeros(len(data), bool) if data.score is None else ~np.isnan(data.score)
    parts = filter(None, (*groupings.values(), *segments.values(), strata))
    combination = combinations([decision + 1, outcome + 1, has_score, *(part.codes.astype(int) + 1 for part in parts)])
    example = one_of_each(combination)
    return HeadCounts(
        people=np.bincount(combination, data.counts).astype(np.int64),
        groupings={name: coded.take(example) for name, coded in groupings.items()},
        decision=decision[example],
        outcome=outcome[example],
        has_score=has_score[example],
        segments={name: coded.take(example) for name, coded in segments.items()},
        strata=strata.take(example) if strata else None,
        stages=stages,
    )
