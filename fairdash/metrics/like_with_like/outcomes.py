"""Whether a score means the same for every group, and who would be selected by the outcomes themselves."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from fairdash.arrays import FloatArray, IntArray
from fairdash.data.columns.odd_numbers import driving_values
from fairdash.data.dataset import Dataset
from fairdash.data.roles.amounts import Outcome, large_gap_in, outcome_roles, read_outcome
from fairdash.data.roles.attributes import Attribute
from fairdash.data.roles.controls import Control
from fairdash.data.roles.design import Design
from fairdash.errors import UndefinedError
from fairdash.formatting import plural
from fairdash.metrics.base import Detail, Metric, Need, Question, Result, has_many_rows
from fairdash.metrics.context import Context, once
from fairdash.metrics.further_keys import FurtherKey
from fairdash.metrics.gaps.group_rates import means_by_group
from fairdash.metrics.gaps.parity import with_holm
from fairdash.metrics.like_with_like.regressions import (
    Comparable,
    comparable,
    group_row,
)
from fairdash.plan.quantities import score_quantity
from fairdash.stats.gaps.amounts import rank_bands, top_share
from fairdash.stats.inference.by_group import estimate_means
from fairdash.stats.inference.counts import divide
from fairdash.stats.like_with_like.regression.curves import affordable_knots
from fairdash.stats.like_with_like.regression.fit import Fit, RegressionSample, fit
from fairdash.stats.like_with_like.regression.gaps import group_gap
from fairdash.stats.like_with_like.regression.matrix import build_matrix

SHARE_WITHOUT_A_DECISION = 0.1
"""How many are taken to be selected where the plan has only a score."""
_KEY = "outcome_at_equal_score"
_LARGE_GAP_IN_RATES = 0.1
# Narrower at the top, where a skewed score varies so much within a tenth that equal groups would seem to differ.
_BAND_EDGES = np.array([*np.arange(1, 10) / 10, 0.95, 0.98])
_MOST_ROWS_FITTED_SINGLY = 100_000
_FINE_BANDS = 2000
_SURE_OF_DIRECTION = 0.01


@once("outcome", "other_outcomes")
def _outcomes(context: Context) -> list[Outcome]:
    if not (roles := outcome_roles(context.plan)):
        raise UndefinedError("Needs an outcome that is a number, or yes or no.")
    return [read_outcome(context.data, role) for role in roles]


@once("score")
def _ranks(context: Context) -> FloatArray:
    """Each row's rank by its score, as a share."""
    data = context.data
    assert data.score is not None
    ranks, scored = np.full(len(data), np.nan), ~np.isnan(data.score)
    ranks[scored] = rank_bands(data.score[scored], data.row_masses[scored], _BAND_EDGES)[1]
    return ranks


def _banded(ranks: FloatArray, edges: FloatArray) -> IntArray:
    """Each row's band of the score, or -1."""
    return np.where(np.isnan(ranks), -1, np.searchsorted(edges, ranks, side="right"))


@once("score")
def _fine_bands(context: Context) -> IntArray:
    return _banded(_ranks(context), np.arange(1, _FINE_BANDS) / _FINE_BANDS)


def _counted(sample: RegressionSample, scores: FloatArray, bands: IntArray) -> tuple[RegressionSample, FloatArray]:
    """People of one group and outcome in one narrow band of the score, as a single row at their mean score."""
    cells = (bands * sample.groups.count + sample.groups.codes) * 2 + sample.response.astype(np.intp)
    people = np.bincount(cells, sample.counts)
    held = np.flatnonzero(people)
    groups = replace(sample.groups, codes=held // 2 % sample.groups.count)
    counted = RegressionSample(
        (held % 2).astype(float), groups, Design(counts=people[held].astype(np.int64)), is_logit=True
    )
    of_cell = held // 2 // sample.groups.count
    return counted, np.bincount(bands, sample.counts * scores)[of_cell] / np.bincount(bands, sample.counts)[of_cell]


def _at_equal_score(context: Context, people: Comparable) -> Fit:
    assert context.data.score is not None
    people.require_reference("both a score and this outcome")
    sample, scores = people.sample, context.data.score[people.rows]
    if sample.is_logit and sample.design.is_simple and len(scores) > _MOST_ROWS_FITTED_SINGLY:
        sample, scores = _counted(sample, scores, _fine_bands(context)[people.rows])
    knots = {"score": affordable_knots(sample, curves=1, other_terms=2)}
    return fit(sample, build_matrix(sample.groups, [Control("score", scores)], sample.masses, knots))


def _direction(data: Dataset, people: Comparable) -> dict[str, bool]:
    """Whether the outcome rises with the score within groups, where that is clear."""
    assert data.score is not None
    sample, groups = people.sample, people.grouping.codes[people.rows]
    totals = np.bincount(groups, sample.masses)
    score, outcome = (
        values - divide(np.bincount(groups, sample.masses * values), totals)[groups]
        for values in (data.score[people.rows], sample.response)
    )
    covariance = estimate_means(score * outcome, np.zeros(len(groups), np.intp), 1, sample.design)
    value, low, high = covariance.interval(_SURE_OF_DIRECTION).take(0)
    return {"rises_with_score": bool(value > 0)} if low > 0 or high < 0 else {}


def _gaps(context: Context, people: Comparable, outcome: Outcome) -> Iterator[Result]:
    rows = {group: group_row(context.data, people, group) for group in people.others}
    try:
        model = _at_equal_score(context, people)
    except UndefinedError as reason:
        yield from (row.undefined(_KEY, outcome.column, str(reason)) for row in rows.values())
        return
    large = large_gap_in(outcome.values, context.data.design) if outcome.is_numeric else _LARGE_GAP_IN_RATES
    further = {"large": large} | _direction(context.data, people)
    for group, row in rows.items():
        context.progress(0)
        if why := people.why_no_figure(group, "both a score and this outcome"):
            yield row.undefined(_KEY, outcome.column, why)
        elif gap := group_gap(model, group):
            notes = people.notes(is_penalised=gap.is_penalised)
            yield row.result(_KEY, outcome.column, gap.difference, notes, further)
        else:
            yield row.undefined(_KEY, outcome.column, "This group and the reference have no score in common.")


def _outcomes_at_equal_score(context: Context) -> Iterator[Result | Detail]:
    data = context.data
    assert data.score is not None
    ranks = _ranks(context)
    bands = _banded(ranks, _BAND_EDGES)
    for grouping in data.groupings:
        points: list[tuple[object, ...]] = []
        for outcome in _outcomes(context):
            values = np.where(bands < 0, np.nan, outcome.values)
            people = comparable(data, grouping, values, is_yes_or_no=not outcome.is_numeric)
            yield from with_holm(list(_gaps(context, people, outcome)))
            points += _curves(people, outcome, bands[people.rows], ranks[people.rows])
        names = ("outcome", "group", "rank", "value", "low", "high", "n")
        columns = {name: [point[place] for point in points] for place, name in enumerate(names)}
        yield Detail("outcome_curves", grouping.name, columns)


def _curves(people: Comparable, outcome: Outcome, bands: IntArray, ranks: FloatArray) -> Iterator[tuple[object, ...]]:
    """Each group's mean outcome in each band of the scores."""
    for band in np.flatnonzero(np.bincount(bands)):
        chosen = np.flatnonzero(bands == band)
        means = people.means_among(chosen, is_rate=not outcome.is_numeric)
        rank, figures = np.average(ranks[chosen], weights=people.sample.masses[chosen]), np.array(means.interval())
        for group in people.groups_drawn:
            if means.sizes[group]:
                yield outcome.column, people.grouping.labels[group], rank, *figures[:, group], means.sizes[group]


def _selections(data: Dataset, outcome: Outcome) -> tuple[FloatArray, FloatArray, float]:
    """Each row's chance of the positive decision as it is, and if ranked by the outcome; and the share who get it."""
    as_it_is, by_outcome, masses = np.full(len(data), np.nan), np.full(len(data), np.nan), data.row_masses
    if data.decision is not None:
        known = (data.decision >= 0) & ~np.isnan(outcome.values)
        as_it_is[known] = data.decision[known]
    else:
        assert data.score is not None and data.plan.score is not None
        known = ~np.isnan(data.score) & ~np.isnan(outcome.values)
        turn = 1 if score_quantity(data.plan).higher_is == data.plan.positive_is else -1
        as_it_is[known] = top_share(turn * data.score[known], masses[known], SHARE_WITHOUT_A_DECISION)
    share = float(np.average(as_it_is[known], weights=masses[known])) if known.any() else 0.0
    by_outcome[known] = top_share(outcome.values[known], masses[known], share)
    return as_it_is, by_outcome, share


def _selected_in(data: Dataset, grouping: Attribute, column: str, chances: list[FloatArray]) -> Iterator[Result]:
    as_it_is, by_outcome = (means_by_group(data, grouping, each, is_rate=True) for each in chances)
    make_up = [np.nan_to_num(rates.values) * rates.masses for rates in (as_it_is, by_outcome)]
    now, then = (selected / selected.sum() if selected.any() else selected * np.nan for selected in make_up)
    for group, (value, low, high) in enumerate(zip(*by_outcome.interval(), strict=True)):
        size = by_outcome.sizes[group]
        further = {"as_it_is": as_it_is.values[group], "make_up": then[group], "make_up_as_it_is": now[group]}
        yield Result(
            metric="selected_by_outcome",
            form=column,
            attribute=grouping.name,
            group=grouping.labels[group],
            value=value,
            low=low,
            high=high,
            n=size,
            note="Too few in this group have this outcome recorded." if np.isnan(value) else None,
            extra={"small": size < data.plan.min_group_size, **further},
        )


def _selected_by_outcome(context: Context) -> Iterator[Result]:
    data, ranked = context.data, False
    if data.decision is None and data.exact_score is None:
        raise UndefinedError("Needs a decision, or each person's own score.")
    for outcome in _outcomes(context):
        as_it_is, by_outcome, share = _selections(data, outcome)
        for grouping in data.groupings if 0 < share < 1 else ():
            ranked = True
            yield from _selected_in(data, grouping, outcome.column, [as_it_is, by_outcome])
    if not ranked:
        raise UndefinedError("Everyone whose outcome is recorded had the same decision, so no ranking could differ.")


def _further_outcomes(data: Dataset) -> list[Outcome]:
    """Those that no other part of the audit reads."""
    roles = [role for role in outcome_roles(data.plan) if role.kind == "numeric" or role is not data.plan.outcome]
    return [read_outcome(data, role) for role in roles]


def _check(data: Dataset) -> Iterable[str]:
    for outcome in _further_outcomes(data):
        if outcome.is_numeric:
            yield from driving_values(data, outcome.column, outcome.values)
        if lacking := data.people_in(np.isnan(outcome.values)):
            who = plural(lacking, "person", "people")
            yield f"The outcome “{outcome.column}” has no value for {who}, who leave only its own figures."


def _read_back(data: Dataset) -> Iterable[str]:
    side = f"A result on the {data.plan.positive_is} side"
    for role in outcome_roles(data.plan):
        if role.kind == "numeric":
            yield f"{side} predicts a higher “{role.column}”."
        elif role is not data.plan.outcome:
            yield f"{side} predicts that “{role.column}” will be “{'” or “'.join(role.positive or ('1',))}”."


FURTHER_KEYS = (
    FurtherKey("rises_with_score", "Whether the outcome rises with the score within groups, where that is clear"),
    FurtherKey("as_it_is", "The group's positive rate, among people with this outcome recorded"),
    FurtherKey("make_up", "Its share of those who would be selected by the outcome"),
    FurtherKey("make_up_as_it_is", "Its share of those who were selected"),
)
DATA_CHECKS = (_check,)
READ_BACK = (_read_back,)
METRICS: tuple[Metric, ...] = (
    Metric(
        key=_KEY,
        title="Outcome at equal score",
        explanation="A group's outcome minus the reference group's, among people with the same score. Above 0, the "
        "score understates the group's outcome.",
        source="Obermeyer, Powers, Vogeli and Mullainathan, “Dissecting racial bias in an algorithm used to manage "
        "the health of populations”",
        question=Question.MEANING,
        needs=(Need.SCORE, Need.SOME_OUTCOME),
        better="nearer 0",
        unit="number",
        compute=_outcomes_at_equal_score,
        is_large=has_many_rows,
        honours=("cluster", "weight", "estimated"),
    ),
    Metric(
        key="selected_by_outcome",
        title="Positive rate if ranked by the outcome",
        explanation="The share of a group who would get the positive decision if as many people got it in all, but "
        "were ranked by what really happened.",
        source="Obermeyer, Powers, Vogeli and Mullainathan, “Dissecting racial bias in an algorithm used to manage "
        "the health of populations”",
        question=Question.MEANING,
        needs=(Need.DECISION_OR_SCORE, Need.SOME_OUTCOME),
        better=None,
        unit="share",
        compute=_selected_by_outcome,
        is_large=has_many_rows,
        honours=("cluster", "weight", "estimated"),
    ),
)
