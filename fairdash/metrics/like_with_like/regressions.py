"""From an audit's rows to a regression's sample, and from its gaps to results."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.data.dataset import Dataset
from fairdash.data.roles.attributes import Attribute
from fairdash.errors import UndefinedError
from fairdash.metrics.base import Result
from fairdash.metrics.gaps.group_rates import all_but_reference, too_poorly_predicted
from fairdash.stats.inference.by_group import estimate_means, estimate_rates
from fairdash.stats.inference.estimated_groups import without_unknowable
from fairdash.stats.inference.estimates import Estimates
from fairdash.stats.like_with_like.regression.fit import Figure, RegressionSample
from fairdash.stats.like_with_like.regression.matrix import Groups

MOST_CURVES = 5
MOST_STRATA_KEPT = 50
ESTIMATED = "Groups are estimated, so this is a linear fit on each person's probabilities."
PENALISED = "The result is all but settled for this group or the reference, so the fit is penalised to stay finite."


@dataclass(frozen=True, eq=False)
class Comparable:
    """The people of one attribute who have a known group and a response."""

    grouping: Attribute
    rows: BoolArray | slice
    sample: RegressionSample
    sizes: IntArray
    has_figure: BoolArray
    """False for a group of nobody, and for an estimated one of which too little can be told."""

    @property
    def others(self) -> list[int]:
        return all_but_reference(self.grouping)

    def means_by_stratum(self, strata: IntArray, *, is_rate: bool = False) -> dict[int, Estimates]:
        """Each group's mean in each of the largest strata."""
        largest = largest_strata(np.bincount(strata, self.sample.counts))
        return {stratum: self.means_among(strata == stratum, is_rate=is_rate) for stratum in largest.tolist()}

    def rates_or_means(self, *, is_rate: bool) -> FloatArray:
        """Each group's, with nothing held equal."""
        return self.means_among(np.ones(len(self.sample.response), bool), is_rate=is_rate).values

    @property
    def groups_drawn(self) -> IntArray:
        return self.grouping.largest(self.sizes, MOST_CURVES)

    def means_among(self, chosen: BoolArray | IntArray, *, is_rate: bool = False) -> Estimates:
        part = self.sample.take(chosen)
        who = (part.groups.codes, part.groups.count, part.design, part.groups.membership)
        return estimate_rates(part.response.astype(np.int8), *who) if is_rate else estimate_means(part.response, *who)

    def require_reference(self, what: str) -> None:
        if not self.sizes[self.grouping.reference]:
            raise UndefinedError(f"Nobody in the reference group has {what}.")
        if not self.has_figure[self.grouping.reference]:
            raise UndefinedError(too_poorly_predicted(self.grouping, self.grouping.reference))

    def why_no_figure(self, group: int, what: str) -> str | None:
        if not self.sizes[group]:
            return f"Nobody in this group has {what}."
        return None if self.has_figure[group] else too_poorly_predicted(self.grouping, group)

    def require_figures(self, group: int, what: str) -> None:
        """For this group and for the reference."""
        if reason := self.why_no_figure(group, what):
            raise UndefinedError(reason)
        self.require_reference(what)

    def notes(self, *, is_penalised: bool = False) -> list[str]:
        """How the fit differs from the usual one."""
        if self.sample.groups.is_estimated:
            return [ESTIMATED]
        return [PENALISED] if is_penalised else []


def comparable(data: Dataset, grouping: Attribute, response: FloatArray, *, is_yes_or_no: bool) -> Comparable:
    """A logit on probabilities of group would not estimate the groups' rates, so those get least squares."""
    used = (grouping.codes >= 0) & ~np.isnan(response)
    groups = Groups(grouping.codes, len(grouping.labels), grouping.reference, grouping.membership).take(used)
    sample = RegressionSample(response[used], groups, data.design.take(used), is_yes_or_no and not groups.is_estimated)
    sizes = groups.totals(sample.counts).round().astype(np.int64)
    has_figure = sizes > 0
    if groups.membership is not None and used.any():
        regression, has_figure = without_unknowable(groups.membership, sample.masses)
        kept = regression.membership.probabilities.sum(axis=1) > 0
        sample = replace(sample, groups=replace(groups, membership=regression.membership)).take(kept)
        used[used] = kept
    return Comparable(grouping, slice(None) if used.all() else used, sample, sizes, has_figure)


def largest_strata(sizes: FloatArray | IntArray) -> IntArray:
    """Those whose own figures are kept, in their order. None of them is empty."""
    return np.sort(np.argsort(-sizes, kind="stable")[: min(MOST_STRATA_KEPT, int(np.count_nonzero(sizes)))])


def left_out_of_strata(left_out: int, people: int) -> str:
    return f"Left out, in strata with nobody of the reference group: {left_out:,} of {people:,}."


@dataclass(frozen=True)
class GroupRow:
    """What is known of a group's result before its figure."""

    attribute: str
    group: str
    people: int
    is_small: bool

    def undefined(self, metric: str, form: str | None, reason: str) -> Result:
        return Result(metric=metric, form=form, attribute=self.attribute, group=self.group, n=self.people, note=reason)

    def result(
        self, metric: str, form: str | None, figure: Figure, notes: list[str], extra: Mapping[str, Any]
    ) -> Result:
        return Result(
            metric=metric,
            form=form,
            attribute=self.attribute,
            group=self.group,
            value=figure.value,
            low=figure.low,
            high=figure.high,
            p=figure.p,
            n=self.people,
            note=" ".join(notes) or None,
            extra={"se": figure.se, "small": self.is_small, **extra},
        )


def group_row(data: Dataset, people: Comparable, group: int) -> GroupRow:
    size = int(people.sizes[group])
    return GroupRow(people.grouping.name, people.grouping.labels[group], size, size < data.plan.min_group_size)
