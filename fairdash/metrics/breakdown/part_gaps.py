"""Each group's gap from the reference in several parts of the file, ready to be compared between the parts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.data.dataset import Dataset
from fairdash.data.roles.amounts import score_is_the_result
from fairdash.data.roles.design import Design
from fairdash.data.roles.moments import with_true_moments
from fairdash.errors import UndefinedError
from fairdash.metrics.gaps.group_rates import all_but_reference
from fairdash.metrics.like_with_like.responses import Response, response_by_group, response_values
from fairdash.stats.breakdown.part_gaps import CorrelatedEstimates, cautious_variances, gap_correlations
from fairdash.stats.inference.by_group import estimate_means
from fairdash.stats.inference.counts import divide
from fairdash.stats.inference.estimates import Estimates
from fairdash.stats.inference.robust import RobustEstimates

FEWEST_IN_A_PART = 5
"""With fewer of either group, a part's gap is too far from normal to enter a test."""


def ready_for(data: Dataset, response: Response) -> Dataset:
    """The rows from which to estimate it. A score is followed only where it is an amount, or there is no decision."""
    if response == "decision":
        return data
    if not score_is_the_result(data.plan):
        raise UndefinedError("The decision is followed instead. Give the score a unit to follow it as an amount too.")
    return with_true_moments(data)


@dataclass(frozen=True, eq=False)
class PartGaps:
    parts: Sequence[Dataset]
    """Each as `ready_for` gives it."""
    name: str
    response: Response

    @property
    def reference(self) -> int:
        return self.parts[0].attribute(self.name).reference

    @property
    def others(self) -> list[tuple[int, str]]:
        grouping = self.parts[0].attribute(self.name)
        return [(group, grouping.labels[group]) for group in all_but_reference(grouping)]

    @cached_property
    def estimates(self) -> list[Estimates]:
        return [response_by_group(part, self.response, part.attribute(self.name)) for part in self.parts]

    @cached_property
    def sizes(self) -> IntArray:
        """People by part and group."""
        return np.array([estimates.sizes for estimates in self.estimates])

    @cached_property
    def _variances(self) -> FloatArray:
        is_rate = self.response == "decision"
        return np.array([cautious_variances(each, self.reference, is_rate) for each in self.estimates])

    def with_enough(self, group: int, fewest: int = FEWEST_IN_A_PART) -> BoolArray:
        """The parts in which this group and the reference can be compared."""
        smaller = np.minimum(self.sizes[:, group], self.sizes[:, self.reference])
        return (smaller >= max(fewest, FEWEST_IN_A_PART)) & (self._variances[:, group] > 0)

    def is_small(self, part: int, group: int) -> bool:
        return bool(self.sizes[part, group] < self.parts[part].plan.min_group_size)

    def of(self, group: int, chosen: BoolArray) -> CorrelatedEstimates:
        parts = np.flatnonzero(chosen)
        means = np.array([self.estimates[part].values for part in parts])
        starts = parts * self.sizes.shape[1]
        cells = self._clustered_cells
        correlations = gap_correlations(cells, starts + group, starts + self.reference) if cells else ()
        return CorrelatedEstimates(
            means[:, group] - means[:, self.reference], self._variances[parts, group], correlations
        )

    @cached_property
    def _clustered_cells(self) -> RobustEstimates | None:
        """Every group of every part at once, which shows how the clusters that span parts tie them together."""
        designs, groups = [part.design for part in self.parts], self.sizes.shape[1]
        if designs[0].clusters is None:
            return None
        codes = [part.attribute(self.name).codes for part in self.parts]
        cells = np.concatenate([np.where(own < 0, -1, own + at * groups) for at, own in enumerate(codes)])
        means = [divide(np.nansum(each.values * each.masses), each.masses.sum()) for each in self.estimates]
        values = np.concatenate([response_values(part, self.response) for part in self.parts])
        return estimate_means(values, cells, self.sizes.size, _end_to_end(designs), centres=np.repeat(means, groups))


def _end_to_end(designs: Sequence[Design]) -> Design:
    columns = {field.name: [getattr(design, field.name) for design in designs] for field in fields(Design)}
    return Design(**{name: np.concatenate(parts) for name, parts in columns.items() if parts[0] is not None})
