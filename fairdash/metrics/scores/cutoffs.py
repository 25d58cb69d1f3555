"""Each group's rates and errors at every cutoff that a slider can stop at. They are never saved."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from fairdash.arrays import FloatArray, IntArray
from fairdash.metrics.context import Context, once
from fairdash.metrics.one_sided import one_sided_outcomes
from fairdash.metrics.scores.forms import (
    cutoff_rule,
    distributions,
    drawn_groups,
    overall_distribution,
    weighted_distributions,
)
from fairdash.plan import PositiveWhen
from fairdash.stats.inference.counts import divide
from fairdash.stats.scores.distributions import Distribution, by_group
from fairdash.stats.scores.grids import slider_stops


@dataclass(frozen=True)
class RatesByCutoff:
    """Each table has a row for each group and a column for each cutoff. Rates follow any sampling weights."""

    groups: list[str]
    sizes: IntArray
    cutoffs: FloatArray
    selected: IntArray
    rates: FloatArray
    everyone: FloatArray
    """The rate among everyone with a score, whether or not their group is known."""
    false_positive_rates: FloatArray | None = None
    false_negative_rates: FloatArray | None = None


@once("score", "outcome", "intersections")
def _with_outcome(context: Context, name: str, outcome: int) -> list[Distribution]:
    data, grouping = context.data, context.data.attribute(name)
    assert data.score is not None
    codes = np.where(data.outcome == outcome, grouping.codes, -1)
    return by_group(data.score, codes, len(grouping.labels), data.design.masses)


def _rates(groups: Iterable[Distribution], cutoffs: FloatArray, rule: PositiveWhen) -> FloatArray:
    return np.array([divide(group.selected(cutoffs, rule), group.counts.sum()) for group in groups])


def cutoffs_to_slide(context: Context, also: Iterable[float]) -> FloatArray:
    return np.union1d(slider_stops(overall_distribution(context)), list(also))


def rates_by_cutoff(context: Context, name: str, cutoffs: FloatArray, *, errors: bool = False) -> RatesByCutoff:
    """`errors` adds the error rates, where there are outcomes on both sides of the decision to take them from."""
    grouping, heads, rule = context.data.attribute(name), distributions(context, name), cutoff_rule(context.plan)
    codes = drawn_groups(grouping, heads)

    def rates(groups: list[Distribution]) -> FloatArray:
        return _rates((groups[code] for code in codes), cutoffs, rule)

    has_errors = errors and context.data.outcome is not None and not one_sided_outcomes(context)
    return RatesByCutoff(
        groups=[grouping.labels[code] for code in codes],
        sizes=np.array([heads[code].size for code in codes]),
        cutoffs=cutoffs,
        selected=np.array([heads[code].selected(cutoffs, rule) for code in codes]),
        rates=rates(weighted_distributions(context, name)),
        everyone=_rates([overall_distribution(context)], cutoffs, rule)[0],
        false_positive_rates=rates(_with_outcome(context, name, 0)) if has_errors else None,
        false_negative_rates=1 - rates(_with_outcome(context, name, 1)) if has_errors else None,
    )
