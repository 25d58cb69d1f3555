"""Each group's rates, and how they compare with the reference group's and the best-treated group's."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from fairdash.data.roles.attributes import Attribute
from fairdash.errors import UndefinedError
from fairdash.metrics.base import Metric, Need, Question, Result
from fairdash.metrics.context import Context
from fairdash.metrics.further_keys import FurtherKey, with_interval
from fairdash.metrics.gaps.group_rates import (
    GroupRate,
    all_but_reference,
    benchmarks_among,
    median_split,
    rates_of,
    size_keys,
    why_not_compared,
)
from fairdash.metrics.gaps.hidden import bounds_of
from fairdash.metrics.reproducing import Correction
from fairdash.plan import Plan
from fairdash.stats.inference.intervals import Interval
from fairdash.stats.inference.significance import holm

_WILSON = "Wilson, “Probable inference, the law of succession, and statistical inference”"
_NEWCOMBE = "Newcombe, “Interval estimation for the difference between independent proportions”"
_TITLES: dict[GroupRate, str] = {
    "positive_rate": "Positive rate",
    "true_positive_rate": "True positive rate",
    "false_positive_rate": "False positive rate",
    "precision": "Precision",
    "false_negative_rate": "False negative rate",
    "scoring_rate": "Scoring rate",
}
ERROR_RATES: tuple[GroupRate, ...] = ("true_positive_rate", "false_positive_rate", "precision")
_DIFFERENCES: tuple[GroupRate, ...] = ("positive_rate", *ERROR_RATES)
_RATIOS: tuple[GroupRate, ...] = (*_DIFFERENCES, "false_negative_rate")
BESIDE_FINDINGS = ("interaction", "tipping_gap", "slope")
"""What findings about any quantity add to a gap."""
FOR_FINDINGS = (*_DIFFERENCES, "scoring_rate", "rate_difference", "rate_ratio", "gap_to_best", *BESIDE_FINDINGS)
"""The measures from which findings about rates are drawn."""


def high_is_good(plan: Plan, rate: GroupRate) -> bool:
    """Where those selected do better afterwards than other groups' do, they were held to a higher bar."""
    return rate == "scoring_rate" or (plan.positive_is == "favourable") != (rate == "precision")


def _available(context: Context, rates: tuple[GroupRate, ...]) -> tuple[GroupRate, ...]:
    return rates[:1] if context.data.outcome is None else rates


def _keys(name: str, interval: Interval, place: int) -> dict[str, float]:
    return {name: interval.value[place], f"{name}_low": interval.low[place], f"{name}_high": interval.high[place]}


def group_row(metric: str, form: str | None, grouping: Attribute, group: int, figure: Interval) -> partial[Result]:
    """The start of a row for one group, from an interval that has an entry for each."""
    return partial(
        Result,
        metric=metric,
        form=form,
        attribute=grouping.name,
        group=grouping.labels[group],
        value=figure.value[group],
        low=figure.low[group],
        high=figure.high[group],
    )


def _unknown(context: Context) -> Iterator[Result]:
    people = context.data.people
    for grouping in context.data.groupings:
        yield Result("unknown", attribute=grouping.name, value=people - int(grouping.sizes.sum()), n=people)


def _rates(rate: GroupRate, context: Context) -> Iterator[Result]:
    further = {"median": median_split(context)[1]} if rate == "scoring_rate" else {}
    for grouping in context.data.groupings:
        rates = rates_of(context, grouping, rate)
        interval = rates.interval()
        for group in range(len(rates)):
            yield group_row(rate, None, grouping, group, interval)(
                n=rates.sizes[group],
                note=why_not_compared(context, grouping, rate, rates, group, group),
                extra=size_keys(context, rates, group) | bounds_of(rates, group) | further,
            )


def _differences(context: Context) -> Iterator[Result]:
    for grouping in context.data.groupings:
        for rate in _available(context, _DIFFERENCES):
            rates, reference = rates_of(context, grouping, rate), grouping.reference
            difference, errors = (
                rates.difference(rates.groups, reference),
                rates.standard_error(rates.groups, reference),
            )
            p = rates.p_against(reference)
            adjusted = holm(p)
            for group in all_but_reference(grouping):
                yield group_row("rate_difference", rate, grouping, group, difference)(
                    p=p[group],
                    n=rates.sizes[group],
                    note=why_not_compared(context, grouping, rate, rates, group, reference),
                    extra={"p_holm": adjusted[group], **size_keys(context, rates, group), "se": errors[group]}
                    | bounds_of(rates, group, reference),
                )


def _ratios(context: Context) -> Iterator[Result]:
    for grouping in context.data.groupings:
        for rate in _available(context, _RATIOS):
            rates, reference = rates_of(context, grouping, rate), grouping.reference
            (ratio, other_side), p = rates.ratios_of_both_sides(reference), rates.p_against(reference)
            nothing = f"The rate of “{grouping.labels[reference]}” is 0, and nothing can be divided by that."
            for group in all_but_reference(grouping):
                note = why_not_compared(context, grouping, rate, rates, group, reference)
                yield group_row("rate_ratio", rate, grouping, group, ratio)(
                    p=p[group],
                    n=rates.sizes[group],
                    note=note or (nothing if np.isnan(ratio.value[group]) else None),
                    extra=size_keys(context, rates, group) | _keys("other_side", other_side, group),
                )


def _gaps_to_best(context: Context) -> Iterator[Result]:
    data = context.data
    if data.decision is None and data.score is None:
        raise UndefinedError(f"Needs {Need.DECISION.value}.")
    compared: tuple[GroupRate, ...] = ("scoring_rate",) if data.decision is None else _available(context, _DIFFERENCES)
    for grouping in data.groupings:
        for rate in compared:
            yield from _against_best(context, grouping, rate)


def _against_best(context: Context, grouping: Attribute, rate: GroupRate) -> Iterator[Result]:
    rates = rates_of(context, grouping, rate)
    candidates = benchmarks_among(grouping, rates.large_enough(context.plan.min_group_size))
    best = (rates if high_is_good(context.plan, rate) else rates.flipped()).highest(candidates)
    others = rates.each_against(best)
    difference, p = rates.difference(rates.groups, others), rates.p_against(others)
    ratio, other_side = rates.ratios_of_both_sides(others)
    for group, other in enumerate(others):
        row = partial(
            group_row("gap_to_best", rate, grouping, group, difference),
            n=rates.sizes[group],
            note=why_not_compared(context, grouping, rate, rates, group, other),
        )
        keys = size_keys(context, rates, group) | {"compared_with": grouping.labels[other]}
        if group == other:
            yield row(low=None, high=None, extra=keys)
        else:
            yield row(p=p[group], extra=keys | _keys("ratio", ratio, group) | _keys("other_side", other_side, group))


def _rate(key: GroupRate, title: str, explanation: str, question: Question, *needs: Need) -> Metric:
    return Metric(
        key=key,
        title=title,
        explanation=explanation,
        source=_WILSON,
        question=question,
        needs=needs,
        better=None,
        unit="share",
        compute=partial(_rates, key),
        honours=("cluster", "weight", "estimated"),
        repeated_for=("segment", "stage") if needs == (Need.DECISION,) else ("segment",),
        findings_need=FOR_FINDINGS,
    )


FURTHER_KEYS = (
    FurtherKey("median", "The median score"),
    *with_interval("ratio", "The group's rate over the other's"),
    *with_interval("other_side", "The same ratio, of those who are not in the rate's numerator"),
)


def _counts_people_who_stand_alone(context: Context) -> bool:
    data = context.data
    if not data.plan.cluster or data.counts is None:
        return False
    return data.design.clusters is None or bool((np.diff(data.rows) == 0).any())


CORRECTIONS = (
    Correction(
        format=3,
        why="Counted people with no cluster in common were treated otherwise than the same people in rows.",
        applies=_counts_people_who_stand_alone,
    ),
)
METRICS: tuple[Metric, ...] = (
    Metric(
        key="unknown",
        title="People of unknown group",
        explanation="People whose attribute is not known. They leave that attribute's figures, and no others.",
        source="A count",
        question=Question.DATA,
        needs=(),
        better="lower",
        unit="people",
        compute=_unknown,
        honours=("cluster", "weight", "estimated"),
        repeated_for=("segment",),
    ),
    _rate(
        "positive_rate",
        "Positive rate",
        "The share of a group who get the positive decision.",
        Question.SELECTION,
        Need.DECISION,
    ),
    _rate(
        "favourable_rate",
        "Favourable rate",
        "The share of a group who get the decision that is good for them, also called the selection rate.",
        Question.SELECTION,
        Need.DECISION,
    ),
    _rate(
        "scoring_rate",
        "Scoring rate",
        "The share of a group whose score is strictly on the favourable side of everyone's median.",
        Question.SELECTION,
        Need.MEDIAN,
    ),
    _rate(
        "true_positive_rate",
        "True positive rate",
        "Of a group's people whose outcome was positive, the share who got the positive decision.",
        Question.ERRORS,
        Need.DECISION,
        Need.OUTCOME,
    ),
    _rate(
        "false_positive_rate",
        "False positive rate",
        "Of a group's people whose outcome was negative, the share who still got the positive decision.",
        Question.ERRORS,
        Need.DECISION,
        Need.OUTCOME,
    ),
    _rate(
        "false_negative_rate",
        "False negative rate",
        "Of a group's people whose outcome was positive, the share who did not get the positive decision.",
        Question.ERRORS,
        Need.DECISION,
        Need.OUTCOME,
    ),
    _rate(
        "precision",
        "Precision",
        "Of a group's people who got the positive decision, the share whose outcome was positive.",
        Question.MEANING,
        Need.DECISION,
        Need.OUTCOME,
    ),
    Metric(
        key="rate_difference",
        title="Difference from the reference group",
        explanation="A group's rate minus the reference group's.",
        source=_NEWCOMBE,
        question=Question.SELECTION,
        needs=(Need.DECISION,),
        better="nearer 0",
        unit="points",
        compute=_differences,
        forms={rate: _TITLES[rate] for rate in _DIFFERENCES},
        honours=("cluster", "weight", "estimated"),
        repeated_for=("segment", "stage"),
        findings_need=FOR_FINDINGS,
    ),
    Metric(
        key="rate_ratio",
        title="Ratio to the reference group",
        explanation="A group's rate divided by the reference group's: how many times as likely it is.",
        source="Koopman, “Confidence intervals for the ratio of two binomial proportions”",
        question=Question.SELECTION,
        needs=(Need.DECISION,),
        better="nearer 1",
        unit="ratio",
        compute=_ratios,
        forms={rate: _TITLES[rate] for rate in _RATIOS},
        honours=("cluster", "weight", "estimated"),
        repeated_for=("segment", "stage"),
        findings_need=FOR_FINDINGS,
    ),
    Metric(
        key="gap_to_best",
        title="Difference from the best-treated group",
        explanation="A group's rate minus that of the group that fares best, leaving out small groups. "
        "The best is picked after seeing the data, so luck alone makes some such gap.",
        source=_NEWCOMBE,
        question=Question.SELECTION,
        needs=(),
        better="nearer 0",
        unit="points",
        compute=_gaps_to_best,
        forms={rate: _TITLES[rate] for rate in (*_DIFFERENCES, "scoring_rate")},
        honours=("cluster", "weight", "estimated"),
        repeated_for=("segment", "stage"),
        findings_need=FOR_FINDINGS,
    ),
)
