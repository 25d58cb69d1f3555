"""Gaps in pay or price as a share of the reference group's mean or median, which is how regulators state them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fairdash.arrays import FloatArray
from fairdash.data.roles.amounts import score_is_the_result
from fairdash.data.roles.attributes import Attribute
from fairdash.errors import UndefinedError
from fairdash.metrics.base import Metric, Need, Question, Result
from fairdash.metrics.context import Context
from fairdash.metrics.further_keys import FurtherKey
from fairdash.metrics.gaps.amounts import amount_note, has_own_scores, mean_scores, median_scores, ordered_scores
from fairdash.metrics.gaps.group_rates import all_but_reference
from fairdash.metrics.gaps.parity import with_holm
from fairdash.metrics.gaps.rates import group_row
from fairdash.stats.gaps.amounts import group_quantiles, median_levels, ratio_of_means
from fairdash.stats.inference.by_group import estimate_means
from fairdash.stats.inference.intervals import Interval, quotient, subtract
from fairdash.stats.inference.significance import p_from_interval

KEY = "percent_of_reference"


class _Ratios(NamedTuple):
    """Each group's mean or median, that over the reference group's, and the p-value of no difference."""

    levels: FloatArray
    ratio: Interval
    p: FloatArray


def _of_means(context: Context, grouping: Attribute) -> _Ratios:
    means = mean_scores(context, grouping.name)
    return _Ratios(means.values, ratio_of_means(means, grouping.reference), means.p_against(grouping.reference))


def _of_medians(context: Context, grouping: Attribute) -> _Ratios:
    data, medians, reference = context.data, median_scores(context, grouping.name), grouping.reference
    assert data.score is not None
    # Someone at the median counts half on each side of it.
    is_below = (1 + np.sign(medians[grouping.codes] - data.score)) / 2
    below = estimate_means(is_below, grouping.codes, len(medians), data.design)
    rows, scores, masses = ordered_scores(context)
    ends = (group_quantiles(scores, grouping.codes[rows], masses, levels) for levels in median_levels(below))
    own, correlation = Interval(medians, *ends), below.robust.correlation(below.groups, reference)
    pair = (own, own.take(reference), correlation)
    return _Ratios(medians, quotient(*pair), p_from_interval(*subtract(*pair)))


def _rows(context: Context, grouping: Attribute, form: str, found: _Ratios) -> Iterator[Result]:
    means, reference = mean_scores(context, grouping.name), grouping.reference
    gaps = Interval(*(end - 1 for end in found.ratio))
    for group in all_but_reference(grouping):
        note = amount_note(grouping, means, group, gaps.value[group], gaps.low[group])
        if found.levels[reference] <= 0:
            note = f"The {form} of “{grouping.labels[reference]}” is 0, and nothing can be divided by that."
        yield group_row(KEY, form, grouping, group, gaps)(
            p=found.p[group],
            n=means.sizes[group],
            note=note,
            extra={
                "level": found.levels[group],
                "other_level": found.levels[reference],
                "small": means.sizes[group] < context.plan.min_group_size,
            },
        )


def _compute(context: Context) -> Iterator[Result]:
    data = context.data
    assert data.score is not None
    if not score_is_the_result(data.plan):
        raise UndefinedError("Needs a score that is an amount: give it a unit.")
    if (data.score < 0).any():
        raise UndefinedError("A gap in per cent needs amounts of 0 or more, and some are negative.")
    for grouping in data.groupings:
        yield from with_holm(list(_rows(context, grouping, "mean", _of_means(context, grouping))))
        if has_own_scores(data, grouping):
            yield from with_holm(list(_rows(context, grouping, "median", _of_medians(context, grouping))))


FURTHER_KEYS = (
    FurtherKey("level", "The group's own rate, mean or median"),
    FurtherKey("other_level", "The same for those it is compared with"),
)
METRICS = (
    Metric(
        key=KEY,
        title="Per cent gap",
        explanation="How much higher or lower a group's mean or median amount is, as a share of the reference group's. "
        "A pay gap that a regulator states as 7% is −7% here.",
        source="Fieller, “Some problems in interval estimation”; Woodruff, “Confidence intervals for medians and other "
        "position measures”",
        question=Question.SELECTION,
        needs=(Need.MEAN,),
        better="nearer 0",
        unit="share",
        compute=_compute,
        forms={"mean": "Of means", "median": "Of medians"},
        honours=("cluster", "weight", "estimated"),
        repeated_for=("segment",),
        findings_need=("mean_score", "score_difference"),
    ),
)
