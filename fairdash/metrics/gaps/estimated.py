"""Gaps between estimated groups by several methods, and a check of the estimate where some groups were recorded."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from fairdash.arrays import FloatArray, IntArray
from fairdash.data.dataset import Dataset
from fairdash.data.estimated.groups import estimation_of
from fairdash.data.estimated.membership import Membership
from fairdash.data.roles.attributes import Attribute
from fairdash.errors import UndefinedError
from fairdash.metrics.base import Detail, Metric, Need, Question, Result
from fairdash.metrics.context import Context
from fairdash.metrics.gaps import estimated_input
from fairdash.metrics.gaps.group_rates import all_but_reference, rates_of
from fairdash.metrics.gaps.rates import FOR_FINDINGS, group_row
from fairdash.metrics.like_with_like.responses import (
    Response,
    response_by_group,
    response_values,
    responses_in,
)
from fairdash.metrics.reproducing import Correction
from fairdash.plan import Plan
from fairdash.stats.inference.counts import divide
from fairdash.stats.inference.estimated_groups import without_unknowable
from fairdash.stats.inference.estimates import Estimates
from fairdash.stats.inference.intervals import Interval

METHODS = {
    "regression": "Regression on the probabilities",
    "without_place": "The same, ignoring place",
    "weighted": "Weighted by the probabilities",
    "most_likely": "Most likely group",
    "over_80": "Probability over 80%",
}
_CHECKED = {
    "decision_recorded": "Positive rate, by recorded group",
    "decision_estimated": "Positive rate, by estimated group",
    "score_recorded": "Average score, by recorded group",
    "score_estimated": "Average score, by estimated group",
}
SWEEP, CALIBRATION = "estimated.sweep", "estimated.calibration"
_SURE = 0.8
_CUTOFFS = 39
_PROBABILITY_BANDS = 5
_TOO_LITTLE = "This group or the reference is too rare, or too poorly predicted, for this method."
_SOURCE = "Elliott and others, “Using the Census Bureau's surname list to improve estimates of race/ethnicity”"


def _estimated(data: Dataset) -> list[tuple[Attribute, Membership]]:
    if found := estimated_input.estimated_attributes(data):
        return found
    raise UndefinedError("Needs an attribute that is estimated, from probabilities or from names.")


def _gap_rows(
    context: Context, metric: str, form: str, attribute: Attribute, figures: Estimates, gaps: Interval | None = None
) -> Iterator[Result]:
    gaps = gaps or figures.difference(figures.groups, attribute.reference)
    for group in all_but_reference(attribute):
        yield group_row(metric, form, attribute, group, gaps)(
            n=figures.sizes[group],
            note=_TOO_LITTLE if np.isnan(gaps.value[group]) else None,
            extra={"small": figures.sizes[group] < context.plan.min_group_size},
        )


def _rows_by(context: Context, metric: str, form: str, response: Response, grouping: Attribute) -> Iterator[Result]:
    """The gaps under one way of putting people in the attribute's groups."""
    return _gap_rows(context, metric, form, grouping, response_by_group(context.data, response, grouping))


def _by_each_method(metric: str, response: Response, context: Context) -> Iterator[Result | Detail]:
    data = context.data
    for attribute, membership in _estimated(data):
        probabilities = membership.probabilities
        if response == "decision":
            regressed = rates_of(context, attribute, "positive_rate")
        else:
            regressed = response_by_group(data, response, attribute)
            yield _sweep(data, attribute, membership, regressed)
        yield from _gap_rows(context, metric, "regression", attribute, regressed)
        if membership.knows_place:
            without_place = replace(attribute, membership=Membership(probabilities))
            yield from _rows_by(context, metric, "without_place", response, without_place)
        weighted = _weighted_gaps(data, response, attribute, probabilities)
        yield from _gap_rows(context, metric, "weighted", attribute, regressed, weighted)
        most_likely = replace(attribute, membership=None)
        yield from _rows_by(context, metric, "most_likely", response, most_likely)
        sure = replace(most_likely, codes=np.where(probabilities.max(axis=1) > _SURE, attribute.codes, -1))
        yield from _rows_by(context, metric, "over_80", response, sure)


def _weighted_gaps(data: Dataset, response: Response, attribute: Attribute, probabilities: FloatArray) -> Interval:
    """Their bias towards no gap is far larger than their sampling error, so an interval would only mislead."""
    values = response_values(data, response)
    used = (attribute.codes >= 0) & ~np.isnan(values)
    masses = np.where(used, data.row_masses, 0)
    means = divide((masses * np.where(used, values, 0)) @ probabilities, masses @ probabilities)
    return Interval(means - means[attribute.reference], *np.full((2, len(means)), np.nan))


def _sweep(data: Dataset, attribute: Attribute, membership: Membership, means: Estimates) -> Detail:
    """The regression estimate of each group's positive rate, at cutoffs spread over the scores."""
    assert data.score is not None and data.plan.score is not None
    used = (attribute.codes >= 0) & ~np.isnan(data.score)
    scores, design = data.score[used], data.design.take(used)
    if not len(scores):
        raise UndefinedError("Nobody whose group could be estimated has a score.")
    counts = data.row_counts[used]
    masses = counts if design.masses is None else design.masses * counts.sum() / design.masses.sum()
    regression, _ = without_unknowable(membership[used], masses.astype(float))
    weighted = regression.instruments * masses[:, None]
    shares = np.arange(1, _CUTOFFS + 1) / (_CUTOFFS + 1)
    cutoffs = np.unique(np.quantile(scores, shares, weights=counts, method="inverted_cdf"))
    rule = data.plan.score.positive_when
    bands = np.searchsorted(cutoffs, scores, side="right" if rule in (">=", "<") else "left")
    below = np.stack([np.bincount(bands, column, len(cutoffs) + 1) for column in weighted.T]).cumsum(axis=1)
    positive = below[:, :-1] if rule in ("<", "<=") else below[:, -1:] - below[:, :-1]
    rates = divide(positive, regression.group_masses[:, None])
    drawn = np.flatnonzero(means.is_defined & (means.sizes >= data.plan.min_group_size))
    columns = {
        "group": [attribute.labels[group] for group in drawn for _ in cutoffs],
        "cutoff": np.tile(cutoffs, len(drawn)),
        "rate": rates.clip(0, 1)[drawn].ravel(),
    }
    return Detail(SWEEP, attribute.name, columns)


def _check(context: Context) -> Iterator[Result | Detail]:
    """Among the people whose group was recorded, what the estimate alone would have said."""
    data, checked = context.data, False
    for attribute, _ in _estimated(data):
        estimation = estimation_of(data.table, data.plan, attribute.name)
        if not (estimation.recorded[data.rows] >= 0).any():
            continue
        membership, checked = estimation.membership(data.rows, data.counts), True
        recorded = np.where(membership.probabilities.any(axis=1), estimation.recorded[data.rows], -1)
        as_recorded = replace(attribute, codes=recorded, membership=None)
        as_estimated = replace(attribute, codes=recorded, membership=membership)
        for response in responses_in(data):
            yield from _rows_by(context, "estimate_check", f"{response}_recorded", response, as_recorded)
            yield from _rows_by(context, "estimate_check", f"{response}_estimated", response, as_estimated)
        yield _calibration(data, attribute, membership.probabilities, recorded)
    if not checked:
        raise UndefinedError("Needs some people's recorded group, in a column with the attribute's name.")


def _calibration(data: Dataset, attribute: Attribute, probabilities: FloatArray, recorded: IntArray) -> Detail:
    people = np.where(recorded < 0, 0.0, data.row_counts)
    columns: dict[str, list[object]] = {"group": [], "predicted": [], "actual": [], "n": []}
    for group, (label, chances) in enumerate(zip(attribute.labels, probabilities.T, strict=True)):
        bands = np.minimum(chances * _PROBABILITY_BANDS, _PROBABILITY_BANDS - 1).astype(int)
        sizes, predicted, actual = (np.bincount(bands, people * part) for part in (1, chances, recorded == group))
        for band in np.flatnonzero(sizes):
            columns["group"].append(label)
            columns["predicted"].append(predicted[band] / sizes[band])
            columns["actual"].append(actual[band] / sizes[band])
            columns["n"].append(int(sizes[band]))
    return Detail(CALIBRATION, attribute.name, columns)


def _rests_on_an_estimate(plan: Plan, figure: Result | Detail) -> bool:
    """A whole attribute's p-value is adjusted for the other attributes' too."""
    is_adjusted_with_others = isinstance(figure, Result) and figure.group is None and "p_holm" in figure.extra
    return any(map(plan.is_estimated, plan.protected if is_adjusted_with_others else [figure.attribute or ""]))


def _every_way(key: str, response: Response, title: str, need: Need) -> Metric:
    return Metric(
        key=key,
        title=title,
        explanation="A group's figure minus the reference group's, by each way of using the probabilities. Only "
        "the regression aims at the whole gap. Ignoring place charges its effect to the group, and the rest hide part "
        "of a gap.",
        source=_SOURCE,
        question=Question.SELECTION,
        needs=(need,),
        better="nearer 0",
        unit="points" if response == "decision" else "amount",
        compute=partial(_by_each_method, key, response),
        forms=METHODS,
        honours=("cluster", "weight", "estimated"),
        findings_need=FOR_FINDINGS,
    )


METRICS = (
    _every_way("estimated_gap", "decision", "Estimated gap in decisions, by each method", Need.DECISION),
    _every_way("estimated_score_gap", "score", "Estimated gap in scores, by each method", Need.SCORE),
    Metric(
        key="estimate_check",
        title="The estimate beside recorded groups",
        explanation="Among people whose group was recorded, the gap from the reference group, and the gap that the "
        "estimate alone would have given.",
        source=_SOURCE,
        question=Question.DATA,
        needs=(),
        better=None,
        unit="points",
        compute=_check,
        forms=_CHECKED,
        form_units={"score_recorded": "amount", "score_estimated": "amount"},
        honours=("cluster", "weight", "estimated"),
    ),
)
READ_BACK = (estimated_input.read_back,)
DATA_CHECKS = (estimated_input.check,)
CORRECTIONS = (
    Correction(
        format=3,
        why="Figures for estimated groups charged any effect of place to the group, dropped a rate just outside 0% to "
        "100%, and let a first name rule a group out.",
        covers=_rests_on_an_estimate,
    ),
)
