"""Gaps between estimated groups by four methods, and a check of the estimate where some groups were recorded."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Literal

import numpy as np

from fairdash.arrays import FloatArray, IntArray
from fairdash.data.checking.statements import about
from fairdash.data.columns.values import quote_some
from fairdash.data.dataset import Dataset
from fairdash.data.estimated.groups import estimation_of
from fairdash.data.estimated.suggestions import suggest_probabilities
from fairdash.data.roles.attributes import Attribute
from fairdash.errors import UndefinedError
from fairdash.formatting import format_value
from fairdash.metrics.base import Detail, Metric, Need, Question, Result
from fairdash.metrics.context import Context
from fairdash.metrics.gaps.group_rates import all_but_reference, rates_of
from fairdash.metrics.gaps.rates import FOR_FINDINGS, group_row
from fairdash.metrics.privacy import BY_GROUP, Privacy, RestsOn, TableRestsOn
from fairdash.stats.inference.by_group import estimate_means, estimate_rates
from fairdash.stats.inference.estimates import Estimates
from fairdash.stats.inference.intervals import Interval
from fairdash.stats.inference.robust import RobustEstimates

Of = Literal["decision", "score"]

METHODS = {
    "regression": "Regression on the probabilities",
    "weighted": "Weighted by the probabilities",
    "most_likely": "Most likely group",
    "over_80": "Probability over 80%",
}
CHECKED = {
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


def _estimated(data: Dataset) -> list[Attribute]:
    if found := [attribute for attribute in data.attributes if attribute.membership is not None]:
        return found
    raise UndefinedError("Needs an attribute that is estimated, from probabilities or from names.")


def _figures(data: Dataset, of: Of, codes: IntArray, groups: int, membership: FloatArray | None = None) -> Estimates:
    if of == "decision":
        assert data.decision is not None
        return estimate_rates(data.decision, codes, groups, data.design, membership)
    assert data.score is not None
    return estimate_means(data.score, codes, groups, data.design, membership)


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


def _by_each_method(metric: str, of: Of, context: Context) -> Iterator[Result | Detail]:
    data = context.data
    for attribute in _estimated(data):
        membership, codes, groups = attribute.membership, attribute.codes, len(attribute.labels)
        assert membership is not None
        if of == "decision":
            regressed = rates_of(context, attribute, "positive_rate")
        else:
            regressed = _figures(data, of, codes, groups, membership)
            yield _sweep(data, attribute, regressed)
        assert isinstance(regressed, RobustEstimates) and regressed.weighted_means is not None
        # Its bias towards no gap is far larger than its sampling error, so an interval would only mislead.
        weighted = Interval(
            regressed.weighted_means - regressed.weighted_means[attribute.reference], *np.full((2, groups), np.nan)
        )
        sure = np.where(membership[np.arange(len(codes)), codes] > _SURE, codes, -1)
        yield from _gap_rows(context, metric, "regression", attribute, regressed)
        yield from _gap_rows(context, metric, "weighted", attribute, regressed, weighted)
        yield from _gap_rows(context, metric, "most_likely", attribute, _figures(data, of, codes, groups))
        yield from _gap_rows(context, metric, "over_80", attribute, _figures(data, of, sure, groups))


def _sweep(data: Dataset, attribute: Attribute, means: Estimates) -> Detail:
    """The regression estimate of each group's positive rate, at cutoffs spread over the scores."""
    assert data.score is not None and data.plan.score is not None and attribute.membership is not None
    used = (attribute.codes >= 0) & ~np.isnan(data.score)
    scores, membership, masses = data.score[used], attribute.membership[used], data.design.take(used).masses
    if not len(scores):
        raise UndefinedError("Nobody whose group could be estimated has a score.")
    weighted = membership if masses is None else membership * masses[:, None]
    cutoffs = np.unique(np.quantile(scores, np.arange(1, _CUTOFFS + 1) / (_CUTOFFS + 1), method="inverted_cdf"))
    rule = data.plan.score.positive_when
    bands = np.searchsorted(cutoffs, scores, side="right" if rule in (">=", "<") else "left")
    below = np.stack([np.bincount(bands, column, len(cutoffs) + 1) for column in weighted.T]).cumsum(axis=1)
    positive = below[:, :-1] if rule in ("<", "<=") else below[:, -1:] - below[:, :-1]
    rates = np.linalg.pinv(weighted.T @ membership, hermitian=True, rtol=1e-12) @ positive
    drawn = np.flatnonzero(means.is_defined & (means.sizes >= data.plan.min_group_size))
    columns = {
        "group": [attribute.labels[group] for group in drawn for _ in cutoffs],
        "cutoff": np.tile(cutoffs, len(drawn)),
        "rate": np.where(np.abs(rates - 0.5) <= 0.5 + 1e-9, rates.clip(0, 1), np.nan)[drawn].ravel(),
    }
    return Detail(SWEEP, attribute.name, columns)


def _check(context: Context) -> Iterator[Result | Detail]:
    """Among the people whose group was recorded, what the estimate alone would have said."""
    data, checked = context.data, False
    for attribute in _estimated(data):
        estimation, groups = estimation_of(data.table, data.plan, attribute.name), len(attribute.labels)
        if not (estimation.recorded[data.rows] >= 0).any():
            continue
        probabilities, checked = estimation.probabilities.values[data.rows], True
        recorded = np.where(probabilities.any(axis=1), estimation.recorded[data.rows], -1)
        for of in ("decision", "score"):
            if getattr(data, of) is not None:
                true, estimated = (_figures(data, of, recorded, groups, by) for by in (None, probabilities))
                yield from _gap_rows(context, "estimate_check", f"{of}_recorded", attribute, true)
                yield from _gap_rows(context, "estimate_check", f"{of}_estimated", attribute, estimated)
        yield _calibration(data, attribute, probabilities, recorded)
    if not checked:
        raise UndefinedError("Needs some people's recorded group, in a column with the attribute's name.")


def _calibration(data: Dataset, attribute: Attribute, probabilities: FloatArray, recorded: IntArray) -> Detail:
    people = np.where(recorded < 0, 0.0, 1 if data.counts is None else data.counts)
    columns: dict[str, list[object]] = {"group": [], "predicted": [], "actual": [], "n": []}
    for group, (label, chances) in enumerate(zip(attribute.labels, probabilities.T, strict=True)):
        bands = np.minimum(chances * _PROBABILITY_BANDS, _PROBABILITY_BANDS - 1).astype(int)
        sizes, predicted, actual = (np.bincount(bands, people * part) for part in (1, chances, recorded == group))
        for band in np.flatnonzero(sizes):
            row = (label, predicted[band] / sizes[band], actual[band] / sizes[band], int(sizes[band]))
            for values, value in zip(columns.values(), row, strict=True):
                values.append(value)
    return Detail(CALIBRATION, attribute.name, columns)


def _tallied(data: Dataset, name: str, *, faults: bool) -> list[str]:
    estimation = estimation_of(data.table, data.plan, name)
    probabilities, unrecorded = estimation.probabilities, estimation.recorded[data.rows] < 0
    everyone = data.people_in(unrecorded)
    counted = [
        (words, data.people_in(rows[data.rows] & unrecorded))
        for words, rows in (probabilities.faults if faults else probabilities.tallies)
    ]
    return [f"{people:,} ({format_value(people / everyone, 'share')}) {words}" for words, people in counted if people]


def _read_back(data: Dataset) -> Iterator[str]:
    for name in filter(data.plan.is_estimated, data.plan.protected):
        estimation = estimation_of(data.table, data.plan, name)
        yield f"The groups of “{name}” are estimated from {estimation.probabilities.source}."
        if recorded := data.people_in(estimation.recorded[data.rows] >= 0):
            yield f"For {recorded:,} people the group is recorded, and is used in place of the estimate."
        if tallies := _tallied(data, name, faults=False):
            yield f"Of those estimated, {'; '.join(tallies)}."


def _warnings(data: Dataset) -> Iterator[str]:
    plan = data.plan
    for name in filter(plan.is_estimated, plan.protected):
        yield about(
            f"Every figure for “{name}” is estimated, head counts included. That assumes that names and places "
            "bear on the result only through the group. Intervals do not allow for it being otherwise."
        )
        if faults := _tallied(data, name, faults=True):
            yield about(f"Of the people whose “{name}” is to be estimated, {'; '.join(faults)}.")
        if unestimated := estimation_of(data.table, plan, name).unestimated:
            yield about(
                f"The estimate of “{name}” does not know the recorded {quote_some(unestimated)}, which therefore hold "
                "only the people so recorded. If one is an estimated group by another name, rename it.",
                name,
            )
    banded = [attribute.name for attribute in data.attributes if attribute.numbers is not None]
    if banded and (probabilities := set(suggest_probabilities(data.table).values()).intersection(banded)):
        yield about(
            f"{quote_some(sorted(probabilities))} looks like a probability of group, and is cut into bands, which "
            "hides most of any gap. Estimate the groups from the probabilities instead."
        )


def _four_ways(key: str, of: Of, title: str, need: Need) -> Metric:
    return Metric(
        key=key,
        title=title,
        explanation="A group's figure minus the reference group's, by four ways of using the probabilities. Only "
        "the regression aims at the whole gap: the others hide part of it.",
        source=_SOURCE,
        question=Question.SELECTION,
        needs=(need,),
        better="nearer 0",
        unit="points" if of == "decision" else "amount",
        compute=partial(_by_each_method, key, of),
        forms=METHODS,
        honours=("cluster", "weight", "estimated"),
        findings_need=FOR_FINDINGS,
        privacy=Privacy(RestsOn.GROUP, own_notes=True, tables={SWEEP: BY_GROUP}),
    )


METRICS = (
    _four_ways("estimated_gap", "decision", "Estimated gap in decisions, four ways", Need.DECISION),
    _four_ways("estimated_score_gap", "score", "Estimated gap in scores, four ways", Need.SCORE),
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
        forms=CHECKED,
        form_units={"score_recorded": "amount", "score_estimated": "amount"},
        honours=("cluster", "weight", "estimated"),
        privacy=Privacy(
            RestsOn.GROUP, own_notes=True, tables={CALIBRATION: TableRestsOn(RestsOn.GROUP, ("group",), "n")}
        ),
    ),
)
READ_BACK = (_read_back,)
DATA_CHECKS = (_warnings,)
