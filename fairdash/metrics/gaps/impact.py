"""Adverse impact: ratios of favourable rates, shortfalls, the gap in scores, and New York City's tables."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fairdash.arrays import FloatArray, IntArray
from fairdash.data.dataset import Dataset
from fairdash.data.roles.attributes import Attribute
from fairdash.metrics.base import Metric, Need, Question, Result, has_many_scores_behind_decisions
from fairdash.metrics.context import Context
from fairdash.metrics.further_keys import FurtherKey
from fairdash.metrics.gaps.group_rates import (
    GroupRate,
    all_but_reference,
    benchmarks_among,
    means_by_group,
    rates_of,
    size_keys,
    why_no_rate,
    why_not_compared,
)
from fairdash.metrics.gaps.parity import small_groups_note, with_holm
from fairdash.metrics.gaps.rates import FOR_FINDINGS, group_row
from fairdash.plan.quantities import score_quantity
from fairdash.stats.gaps.impact import (
    four_fifths,
    lowest_ratio_by_chance,
    score_moments,
    standardised_difference,
    standardised_estimates,
)
from fairdash.stats.inference.estimates import Estimates, ExactRates
from fairdash.stats.inference.intervals import Interval
from fairdash.stats.inference.significance import holm, two_sided_p

_GUIDELINES = "Uniform Guidelines on Employee Selection Procedures, 29 CFR 1607.4(D)"
NEW_YORK = "New York City Local Law 144 of 2021, and its rules at 6 RCNY 5-301"


def ratios_against(
    context: Context, metric: str, form: str, grouping: Attribute, rate: GroupRate, rates: Estimates, other: int
) -> Iterator[Result]:
    """Every group's rate over that of one other."""
    others = np.full(len(rates), other) if form == "vs_reference" else rates.each_against(other)
    is_itself = rates.groups == others
    ratio = rates.ratio(rates.groups, others)
    p, z = (np.where(is_itself, np.nan, test(rates.groups, others)) for test in (rates.p, rates.z))
    # A highest group is chosen after seeing the data, so any pair of groups might have been the one tested.
    groups = int(np.count_nonzero(rates.sizes))
    adjusted = holm(p, 0 if form == "vs_reference" else groups * (groups - 1) // 2)
    for group, against in enumerate(others):
        note = why_not_compared(context, grouping, rate, rates, group, against)
        if not note and rates.values[against] == 0:
            note = f"The rate of “{grouping.labels[against]}” is 0, and nothing can be divided by that."
        extra = size_keys(context, rates, group) | {
            "compared_with": grouping.labels[against],
            "p_holm": adjusted[group],
            "z": z[group],
            "p_z": float(two_sided_p(z[group])),
        }
        if not note and not is_itself[group]:
            extra |= _against_four_fifths(rates, group, against)
        row = group_row(metric, form, grouping, group, ratio)(p=p[group], n=rates.sizes[group], note=note, extra=extra)
        yield replace(row, low=None, high=None) if is_itself[group] else row


def _against_four_fifths(rates: Estimates, group: int, other: int) -> dict[str, int | bool]:
    if not isinstance(rates, ExactRates):
        return {"under_four_fifths": bool(5 * rates.values[group] < 4 * rates.values[other] * (1 - 1e-12))}
    reading = four_fifths(*map(int, (*rates.tally.take(group), *rates.tally.take(other))))
    return {"under_four_fifths": reading.is_under, "decisions_to_change": reading.decisions_to_change}


def _against_highest(context: Context, metric: str, grouping: Attribute, rate: GroupRate) -> Iterator[Result]:
    plan, rates = context.plan, rates_of(context, grouping, rate)
    counted = rates.large_enough(plan.min_group_size)
    highest = rates.highest(benchmarks_among(grouping, counted))
    chance = lowest_ratio_by_chance(rates, counted, plan.seed) if counted.sum() >= 2 else None
    left_out = small_groups_note(grouping, rates, counted, plan.min_group_size)
    for group, row in enumerate(ratios_against(context, metric, "vs_highest", grouping, rate, rates, highest)):
        note = row.note or (f"The highest rate. {left_out}" if group == highest and left_out else None)
        yield replace(row, note=note, extra={**row.extra, "chance": chance})


def _impact_ratios(context: Context) -> Iterator[Result]:
    for grouping in context.data.groupings:
        yield from _against_highest(context, "impact_ratio", grouping, "favourable_rate")
        rates = rates_of(context, grouping, "favourable_rate")
        yield from ratios_against(
            context, "impact_ratio", "vs_reference", grouping, "favourable_rate", rates, grouping.reference
        )


def _scoring_ratios(context: Context) -> Iterator[Result]:
    for grouping in context.data.groupings:
        yield from _against_highest(context, "scoring_ratio", grouping, "scoring_rate")


def _shortfalls(context: Context) -> Iterator[Result]:
    for grouping in context.data.groupings:
        rates, reference = rates_of(context, grouping, "favourable_rate"), grouping.reference
        people = Interval(*(part * rates.sizes for part in rates.difference(reference, rates.groups)))
        for group in all_but_reference(grouping):
            yield group_row("shortfall", None, grouping, group, people)(
                n=rates.sizes[group],
                note=why_not_compared(context, grouping, "favourable_rate", rates, group, reference),
                extra=size_keys(context, rates, group),
            )


def _standardised(data: Dataset, grouping: Attribute) -> tuple[Interval, FloatArray, IntArray]:
    """Each group's difference from the reference, its p-value and its size."""
    assert data.score is not None
    scores = data.score if score_quantity(data.plan).high_is_good else -data.score
    if data.has_exact_tests(grouping):
        moments = score_moments(grouping.codes, len(grouping.labels), scores, data.counts)
        return *standardised_difference(moments, grouping.reference), moments.sizes
    means = means_by_group(data, grouping, scores)
    return *standardised_estimates(means, grouping.reference), means.sizes


def _score_differences(context: Context) -> Iterator[Result]:
    for grouping in context.data.groupings:
        interval, p, sizes = _standardised(context.data, grouping)
        rows = []
        for group in all_but_reference(grouping):
            note = None
            if not sizes[group] or not sizes[grouping.reference]:
                note = why_no_rate(grouping, grouping.reference if sizes[group] else group, "scoring_rate")
            elif np.isnan(interval.value[group]):
                note = "Scores do not vary within the two groups, so there is no spread to measure by."
            elif np.isnan(interval.low[group]):
                note = "One person's score gives no interval."
            row = group_row("standardised_mean_difference", None, grouping, group, interval)
            is_small = sizes[group] < context.plan.min_group_size
            rows.append(row(p=None if note else p[group], n=sizes[group], note=note, extra={"small": is_small}))
        yield from with_holm(rows)


FURTHER_KEYS = (
    FurtherKey("z", "The gap in standard deviations, if group made no difference"),
    FurtherKey("p_z", "The p-value of `z`"),
    FurtherKey("under_four_fifths", "Whether a ratio is under 0.8"),
    FurtherKey("decisions_to_change", "How many decisions would move a ratio to the other side of 0.8"),
)
METRICS: tuple[Metric, ...] = (
    Metric(
        key="impact_ratio",
        title="Impact ratio",
        explanation="A group's favourable rate divided by another's. Under 0.8 it falls short of the four-fifths "
        "rule of thumb used in United States employment law.",
        source=_GUIDELINES,
        question=Question.SELECTION,
        needs=(Need.DECISION,),
        better="nearer 1",
        unit="ratio",
        compute=_impact_ratios,
        honours=("cluster", "weight", "estimated"),
        repeated_for=("segment", "stage"),
        findings_need=FOR_FINDINGS,
        forms={"vs_highest": "Against the highest group", "vs_reference": "Against the reference group"},
    ),
    Metric(
        key="scoring_ratio",
        title="Scoring ratio",
        explanation="A group's share of scores on the favourable side of the median, divided by the highest group's.",
        source=NEW_YORK,
        question=Question.SELECTION,
        needs=(Need.MEDIAN,),
        better="nearer 1",
        unit="ratio",
        compute=_scoring_ratios,
        honours=("cluster", "weight", "estimated"),
        repeated_for=("segment",),
        findings_need=FOR_FINDINGS,
        forms={"vs_highest": "Against the highest group"},
    ),
    Metric(
        key="shortfall",
        title="Shortfall",
        explanation="How many more of a group would have had the favourable decision at the reference group's rate. "
        "It is negative where the group does better.",
        source="Customary in United States employment cases",
        question=Question.SELECTION,
        needs=(Need.DECISION,),
        better="nearer 0",
        unit="people",
        compute=_shortfalls,
        honours=("cluster", "weight", "estimated"),
        repeated_for=("segment", "stage"),
        findings_need=FOR_FINDINGS,
    ),
    Metric(
        key="standardised_mean_difference",
        title="Standardised difference in scores",
        explanation="How far a group's average score lies from the reference group's, in standard deviations. "
        "It is negative where the group's scores are less favourable.",
        source="Cohen, “Statistical power analysis for the behavioral sciences”",
        question=Question.SELECTION,
        needs=(Need.SCORE,),
        better="nearer 0",
        unit="number",
        compute=_score_differences,
        is_large=has_many_scores_behind_decisions,
        honours=("cluster", "weight", "estimated"),
        repeated_for=("segment",),
    ),
)
