"""On whom a system's mistakes fall."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from fairdash.arrays import IntArray
from fairdash.errors import UndefinedError
from fairdash.metrics.base import Metric, Need, Question, Result, has_many_rows
from fairdash.metrics.catalogue.scopes import (
    Combination,
    confusion_in,
    counts_in,
    figures,
    in_every_scope,
    over_large_groups,
)
from fairdash.metrics.catalogue.scores import scored_people
from fairdash.metrics.catalogue.selection import GHOSH
from fairdash.metrics.context import Context
from fairdash.metrics.gaps.group_rates import counts_of, size_keys
from fairdash.stats.catalogue.subgroup_errors import Subgroups, Worst, gamma_violation, multiaccuracy_violation
from fairdash.stats.catalogue.worst_case import benefit_ratio, benefit_tally, confusion_of, error_tally, worst_loss
from fairdash.stats.inference.counts import Rate, Tally
from fairdash.stats.inference.intervals import Interval, wilson

_LABELLED = (Need.DECISION, Need.OUTCOME, Need.BOTH_SIDES)


def _by_group(
    context: Context, metric: str, measure: Callable[[IntArray], tuple[Tally, Interval]], lacking: str
) -> Iterator[Result]:
    for grouping in context.data.groupings:
        tally, interval = measure(
            confusion_of(counts_of(context, grouping.name), context.plan.positive_is == "favourable")
        )
        for group, (value, low, high) in enumerate(zip(*interval, strict=True)):
            size, label = int(tally.sizes[group]), grouping.labels[group]
            note = None if size else f"Nobody in this group has a decision and {lacking}."
            yield Result(
                metric, None, grouping.name, label, value, low, high, None, size, note, size_keys(context, tally, group)
            )


def _bounded_group_loss(context: Context) -> Iterator[Result]:
    def worst(scope: Combination) -> Result:
        errors = error_tally(confusion_in(context, scope))
        gap = worst_loss(errors, context.plan.min_group_size, context.plan.seed)
        return over_large_groups(context, scope, errors, gap)

    def each(confusion: IntArray) -> tuple[Tally, Interval]:
        return error_tally(confusion), wilson(*error_tally(confusion))

    yield from in_every_scope(context, "bounded_group_loss", None, worst)
    yield from _by_group(context, "bounded_group_loss", each, "an outcome")


def _group_benefit_ratio(context: Context) -> Iterator[Result]:
    def each(confusion: IntArray) -> tuple[Tally, Interval]:
        return benefit_tally(confusion), benefit_ratio(confusion)

    return _by_group(context, "group_benefit_ratio", each, "the favourable outcome")


def _located(worst: Worst, scope: Combination, people: int, of_what: str) -> Result:
    note = f"“{scope.describe(worst.subgroup)}”: {'more' if worst.is_excess else 'fewer'} {of_what}."
    return figures(worst.gap, people, note if worst.gap.value else None)


def _subgroup_fairness(context: Context) -> Iterator[Result]:
    def measure(rate: Rate, scope: Combination) -> Result:
        people = int(confusion_in(context, scope).sum())
        errors = counts_in(context, scope).tally(rate)
        worst = gamma_violation(errors, people, Subgroups.of(scope.cells), context.plan.seed)
        return _located(worst, scope, people, "mistakes than at everyone's rate")

    yield from in_every_scope(context, "subgroup_fairness", "false_positive", partial(measure, "false_positive_rate"))
    yield from in_every_scope(context, "subgroup_fairness", "false_negative", partial(measure, "false_negative_rate"))


def _multiaccuracy(context: Context) -> Iterator[Result]:
    data, plan = context.data, context.plan

    def measure(form: str, scope: Combination) -> Result:
        if form == "decision":
            confusion = confusion_of(counts_in(context, scope), True).astype(float)
            over, under = confusion[:, 1, 0], confusion[:, 0, 1]
            totals, squares, people = over - under, over + under, int(confusion.sum())
        else:
            assert plan.score is not None
            high_is_positive = plan.score.positive_when.startswith(">")
            cells = scope.grouping
            totals, squares, people = scored_people(context).errors(cells.codes, len(cells.labels), high_is_positive)
        worst = multiaccuracy_violation(totals, squares, people, Subgroups.of(scope.cells), plan.seed)
        return _located(worst, scope, people, "positives predicted than happened")

    forms = ["decision"] if data.decision is not None else []
    if (score := data.exact_score) is not None and not np.any((score < 0) | (score > 1)):
        forms.append("score")
    if not forms:
        raise UndefinedError(f"Needs {Need.DECISION.value}; or a score that is a probability, from 0 to 1.")
    for form in forms:
        yield from in_every_scope(context, "multiaccuracy", form, partial(measure, form))


METRICS = (
    Metric(
        key="bounded_group_loss",
        title="Worst group's error rate (bounded group loss)",
        explanation="The share of decisions that turned out wrong, in each group and in the group where it is highest. "
        "It asks that no group be served badly, not that all be served alike.",
        source="Agarwal, Dudík and Wu, “Fair regression: quantitative definitions and reduction-based algorithms”",
        question=Question.ERRORS,
        needs=_LABELLED,
        better="lower",
        unit="share",
        compute=_bounded_group_loss,
        pace="slow",
    ),
    Metric(
        key="subgroup_fairness",
        title="Excess mistakes in a subgroup (γ-subgroup fairness)",
        explanation="How many more, or fewer, mistakes a subgroup bears than it would at everyone's rate, as a share "
        "of all people, for the subgroup where that is largest. 1% is one person in every hundred audited.",
        source="Kearns, Neel, Roth and Wu, “Preventing fairness gerrymandering”",
        question=Question.ERRORS,
        needs=_LABELLED,
        better="lower",
        unit="share",
        compute=_subgroup_fairness,
        pace="slow",
        forms={"false_positive": "False positives", "false_negative": "False negatives"},
    ),
    Metric(
        key="group_benefit_ratio",
        title="Group benefit ratio",
        explanation="A group's favourable decisions divided by its favourable outcomes. Under 1, the system favours "
        "the group less often than events bore out; over 1, more often.",
        source=GHOSH,
        question=Question.ERRORS,
        needs=_LABELLED,
        better="nearer 1",
        unit="ratio",
        compute=_group_benefit_ratio,
    ),
    Metric(
        key="multiaccuracy",
        title="Over- or under-prediction in a subgroup (multiaccuracy)",
        explanation="The positive outcomes predicted for a subgroup against those that happened, as a share of all "
        "people, for the subgroup where they differ most.",
        source="Kim, Ghorbani and Zou, “Multiaccuracy: black-box post-processing for fairness in classification”",
        question=Question.MEANING,
        needs=(Need.OUTCOME,),
        better="lower",
        unit="share",
        compute=_multiaccuracy,
        is_large=has_many_rows,
        forms={"decision": "Decisions", "score": "Scores read as probabilities"},
    ),
)
