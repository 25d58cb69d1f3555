"""The sets of people that the catalogue's measures compare: each attribute's groups, and all attributes crossed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from fairdash.arrays import IntArray
from fairdash.data.capacity import MAX_INTERSECTION_CELLS
from fairdash.data.columns.values import people_by_code
from fairdash.data.roles.attributes import Attribute
from fairdash.errors import UndefinedError
from fairdash.formatting import CROSS
from fairdash.metrics.base import Result
from fairdash.metrics.context import Context, once
from fairdash.metrics.gaps.group_rates import counts_of
from fairdash.metrics.gaps.parity import gap_result, small_groups_note, with_holm
from fairdash.stats.catalogue.subgroup_errors import Conditions
from fairdash.stats.catalogue.worst_case import confusion_of
from fairdash.stats.gaps.parity import Gap
from fairdash.stats.individuals.profiles import crossed_cells
from fairdash.stats.inference.counts import Counts, Tally, count_people


@dataclass(frozen=True, eq=False)
class Combination:
    """People sorted into cells: the groups of one attribute or intersection, or every combination that occurs."""

    name: str | None
    grouping: Attribute
    parts: tuple[Attribute, ...]
    cells: IntArray
    """A row for each of the grouping's groups, holding its code in each of the parts."""

    def describe(self, conditions: Conditions) -> str:
        return CROSS.join(self.parts[part].labels[code] for part, code in conditions)


@once("intersections")
def _together(context: Context) -> Combination:
    parts = context.data.attributes
    codes, cells = crossed_cells([attribute.codes for attribute in parts])
    if len(cells) > MAX_INTERSECTION_CELLS:
        raise UndefinedError(
            f"Together the attributes make {len(cells):,} combinations, and {MAX_INTERSECTION_CELLS:,} is the most "
            "that can be compared. Choose an intersection of fewer attributes."
        )
    labels = tuple(CROSS.join(part.labels[code] for part, code in zip(parts, cell, strict=True)) for cell in cells)
    sizes = people_by_code(codes, len(cells), context.data.counts)
    return Combination(None, Attribute("", labels, codes, sizes, 0), parts, cells)


@once("decision", "outcome")
def _counts_together(context: Context) -> Counts:
    data, grouping = context.data, _together(context).grouping
    assert data.decision is not None
    return count_people(grouping.codes, len(grouping.labels), data.decision, data.outcome, data.counts)


def counts_in(context: Context, scope: Combination) -> Counts:
    return _counts_together(context) if scope.name is None else counts_of(context, scope.name)


def confusion_in(context: Context, scope: Combination) -> IntArray:
    return confusion_of(counts_in(context, scope), context.plan.positive_is == "favourable")


def in_every_scope(
    context: Context, metric: str, form: str | None, measure: Callable[[Combination], Result], *, together: bool = True
) -> list[Result]:
    """One row for each attribute and intersection and, where there are several attributes, for all together.

    `measure` gives the figures or raises `UndefinedError`; the row's names are filled in here.
    """
    groupings: list[Attribute | None] = list(context.data.groupings)
    if together and len(context.data.attributes) > 1:
        groupings.append(None)
    rows = []
    for grouping in groupings:
        name = None if grouping is None else grouping.name
        try:
            if grouping is None:
                scope = _together(context)
            else:
                scope = Combination(name, grouping, (grouping,), np.arange(len(grouping.labels))[:, None])
            rows.append(replace(measure(scope), metric=metric, form=form, attribute=name))
        except UndefinedError as reason:
            rows.append(Result(metric, form, name, note=str(reason)))
    return with_holm(rows)


def figures(gap: Gap, people: int, note: str | None = None) -> Result:
    return gap_result("", None, "", gap, people, note)


def over_large_groups(context: Context, scope: Combination, tally: Tally, gap: Gap) -> Result:
    """A figure taken over the groups that are large enough, with a note of those that are not."""
    least = context.plan.min_group_size
    counted = tally.large_enough(least)
    return figures(gap, int(tally.sizes[counted].sum()), small_groups_note(scope.grouping, tally, counted, least))
