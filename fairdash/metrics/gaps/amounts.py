"""Scores in their own unit: each group's mean and median, and its gap from the reference."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from fairdash.arrays import FloatArray, IntArray
from fairdash.data.dataset import Dataset
from fairdash.data.roles.amounts import large_gap_in_scores, require_positive_scores
from fairdash.data.roles.attributes import Attribute
from fairdash.data.roles.moments import with_true_moments
from fairdash.metrics.base import Detail, Metric, Need, Question, Result, has_many_scores_behind_decisions
from fairdash.metrics.context import Context, once
from fairdash.metrics.further_keys import FurtherKey
from fairdash.metrics.gaps.group_rates import means_by_group, too_poorly_predicted
from fairdash.metrics.gaps.parity import with_holm
from fairdash.metrics.gaps.rates import BESIDE_FINDINGS
from fairdash.metrics.like_with_like.amounts_in_strata import FOR_AMOUNT_FINDINGS, WITHIN_STRATA
from fairdash.metrics.like_with_like.regressions import MOST_CURVES
from fairdash.stats.gaps.amounts import group_quantiles, histogram_bins
from fairdash.stats.inference.estimates import Estimates
from fairdash.stats.inference.robust import RobustEstimates

_WELCH = "Welch, “The generalization of ‘Student's’ problem when several different population variances are involved”"


@once("score", "intersections")
def mean_scores(context: Context, name: str) -> RobustEstimates:
    data = with_true_moments(context.data)
    assert data.score is not None
    return means_by_group(data, data.attribute(name), data.score)


class _Ordered(NamedTuple):
    """The rows that have a score, from the lowest up."""

    rows: IntArray
    scores: FloatArray
    masses: FloatArray


@once("score")
def ordered_scores(context: Context) -> _Ordered:
    score = context.data.score
    assert score is not None
    rows = np.argsort(score)[: np.count_nonzero(~np.isnan(score))]
    return _Ordered(rows, score[rows], context.data.row_masses[rows])


def has_own_scores(data: Dataset, grouping: Attribute) -> bool:
    """Whether each person's score and group are both known, as a median or a distribution needs."""
    return data.exact_score is not None and grouping.membership is None


@once("score", "intersections")
def median_scores(context: Context, name: str) -> FloatArray:
    grouping = context.data.attribute(name)
    if not has_own_scores(context.data, grouping):
        return np.full(len(grouping.labels), np.nan)
    rows, scores, masses = ordered_scores(context)
    return group_quantiles(scores, grouping.codes[rows], masses, np.full(len(grouping.labels), 0.5))


def _why_undefined(grouping: Attribute, means: Estimates, group: int) -> str:
    if means.sizes[group]:
        return too_poorly_predicted(grouping, group)
    return f"Nobody in “{grouping.labels[group]}” has a score."


def amount_note(grouping: Attribute, means: Estimates, group: int, value: float, low: float) -> str | None:
    if np.isnan(value):
        return _why_undefined(grouping, means, grouping.reference if means.is_defined[group] else group)
    if np.isnan(low):
        return "One person, or one cluster, gives no interval."
    return None if grouping.membership is None else "Estimated from each person's probabilities of group."


def _means(context: Context) -> Iterator[Result | Detail]:
    for grouping in context.data.groupings:
        means, medians = mean_scores(context, grouping.name), median_scores(context, grouping.name)
        for group, (value, low, high) in enumerate(zip(*means.interval(), strict=True)):
            yield Result(
                metric="mean_score",
                attribute=grouping.name,
                group=grouping.labels[group],
                value=value,
                low=low,
                high=high,
                n=means.sizes[group],
                note=amount_note(grouping, means, group, value, low),
                extra={"median": medians[group], "small": means.sizes[group] < context.plan.min_group_size},
            )
        if has_own_scores(context.data, grouping) and means.sizes.any():
            yield _distribution(context, grouping, means)


@once("score")
def _bins(context: Context) -> tuple[FloatArray, IntArray]:
    _, scores, masses = ordered_scores(context)
    return histogram_bins(scores, masses)


def _distribution(context: Context, grouping: Attribute, means: Estimates) -> Detail:
    rows, _, masses = ordered_scores(context)
    (middles, bins), counts = _bins(context), context.data.counts
    drawn, shape = grouping.largest(means.sizes, MOST_CURVES), (len(grouping.labels) + 1, len(middles))
    cells = (grouping.codes[rows].astype(np.intp) + 1) * len(middles) + bins
    weighed, people = (
        np.bincount(cells, amounts, np.prod(shape)).reshape(shape)[drawn + 1]
        for amounts in (masses, None if counts is None else counts[rows])
    )
    columns = {
        "group": [grouping.labels[group] for group in drawn for _ in middles],
        "score": np.tile(middles, len(drawn)),
        "share": (weighed / weighed.sum(axis=1, keepdims=True)).ravel(),
        "n": people.ravel().astype(np.int64),
    }
    return Detail("score_distribution", grouping.name, columns)


def _comparisons(context: Context, grouping: Attribute, means: Estimates, *, is_log: bool) -> Iterator[Result]:
    reference, medians = grouping.reference, median_scores(context, grouping.name)
    others, large = np.delete(means.groups, reference), large_gap_in_scores(with_true_moments(context.data))
    figures = np.array(means.difference(others, reference))
    tests = zip(means.p(others, reference), means.standard_error(others, reference), strict=True)
    with np.errstate(over="ignore"):
        figures = np.expm1(figures) if is_log else figures
    for group, (value, low, high), (p, se) in zip(others.tolist(), figures.T, tests, strict=True):
        size = means.sizes[group]
        in_unit = {"total": value * size, "median_difference": medians[group] - medians[reference], "large": large}
        yield Result(
            metric="score_percent_difference" if is_log else "score_difference",
            attribute=grouping.name,
            group=grouping.labels[group],
            value=value,
            low=low,
            high=high,
            p=p,
            n=size,
            note=amount_note(grouping, means, group, value, low),
            extra={"se": se, "small": size < context.plan.min_group_size, **({} if is_log else in_unit)},
        )


def _differences(context: Context) -> Iterator[Result]:
    for grouping in context.data.groupings:
        yield from with_holm(list(_comparisons(context, grouping, mean_scores(context, grouping.name), is_log=False)))


def _percent_differences(context: Context) -> Iterator[Result]:
    data = context.data
    require_positive_scores(data)
    assert data.score is not None
    logarithms = np.log(data.score)
    for grouping in data.groupings:
        means = means_by_group(data, grouping, logarithms)
        yield from with_holm(list(_comparisons(context, grouping, means, is_log=True)))


def _read_back(data: Dataset) -> Iterable[str]:
    if data.plan.score and data.plan.score.unit:
        yield f"“{data.plan.score.column}” is an amount, in {data.plan.score.unit}."


READ_BACK = (_read_back,)
FURTHER_KEYS = (
    FurtherKey("median", "A group's median score or, beside a scoring rate, everyone's"),
    FurtherKey("median_difference", "The group's median less the reference group's"),
    FurtherKey("total", "A gap in an amount, times the people in the group"),
)
METRICS: tuple[Metric, ...] = (
    Metric(
        key="mean_score",
        title="Mean score",
        explanation="A group's average score, price or pay, in its own unit.",
        source="Student, “The probable error of a mean”",
        question=Question.SELECTION,
        needs=(Need.MEAN,),
        better=None,
        unit="amount",
        compute=_means,
        is_large=has_many_scores_behind_decisions,
        findings_need=(*FOR_AMOUNT_FINDINGS, "percent_of_reference", *BESIDE_FINDINGS),
        honours=("cluster", "weight", "estimated"),
        repeated_for=("segment",),
    ),
    Metric(
        key="score_difference",
        title="Difference in mean score",
        explanation="A group's average score, price or pay minus the reference group's, in its own unit.",
        source=_WELCH,
        question=Question.SELECTION,
        needs=(Need.MEAN,),
        better="nearer 0",
        unit="amount",
        compute=_differences,
        is_large=has_many_scores_behind_decisions,
        findings_need=(*FOR_AMOUNT_FINDINGS, "percent_of_reference", *BESIDE_FINDINGS),
        honours=("cluster", "weight", "estimated"),
        repeated_for=("segment",),
    ),
    Metric(
        key="score_percent_difference",
        title="Per cent difference in geometric mean",
        explanation="How much higher or lower a group's geometric mean is than the reference group's. A few very large "
        "amounts hardly move it, so it is not the per cent gap that pay regulators ask for.",
        source=_WELCH,
        question=Question.SELECTION,
        needs=(Need.SCORE,),
        better="nearer 0",
        unit="share",
        compute=_percent_differences,
        honours=("cluster", "weight", "estimated"),
    ),
    *WITHIN_STRATA,
)
