"""Each group's rates under the audit's design, from which every group measure is drawn."""

from __future__ import annotations

from typing import Literal

import numpy as np

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.data.dataset import Dataset
from fairdash.data.roles.attributes import Attribute
from fairdash.errors import UndefinedError
from fairdash.metrics.context import Context, once
from fairdash.metrics.one_sided import one_sided_outcomes
from fairdash.stats.gaps.impact import above_median
from fairdash.stats.inference.bounded import BoundedRates
from fairdash.stats.inference.by_group import estimate_means, estimate_rates
from fairdash.stats.inference.counts import Counts, Rate, Tally, count_people, rows_in_rate
from fairdash.stats.inference.estimates import Estimates, ExactRates
from fairdash.stats.inference.robust import RobustEstimates

GroupRate = Rate | Literal["favourable_rate", "scoring_rate"]

_DENOMINATORS = {
    "positive_rate": "a decision",
    "favourable_rate": "a decision",
    "true_positive_rate": "a decision and a positive outcome",
    "false_negative_rate": "a decision and a positive outcome",
    "false_positive_rate": "a decision and a negative outcome",
    "precision": "a positive decision and a known outcome",
    "scoring_rate": "a score",
}
_NEED_BOTH_SIDES = ("true_positive_rate", "false_negative_rate", "false_positive_rate")


@once("decision", "outcome", "intersections")
def counts_of(context: Context, name: str) -> Counts:
    data = context.data
    assert data.decision is not None
    grouping = data.attribute(name)
    return count_people(grouping.codes, len(grouping.labels), data.decision, data.outcome, data.counts)


@once("score")
def median_split(context: Context) -> tuple[IntArray, float]:
    data = context.data
    assert data.score is not None
    if np.isnan(data.score).all():
        raise UndefinedError("Nobody has a finite score, so there is no median.")
    if not data.has_median:
        raise UndefinedError("Needs each person's own score for this median, and they were counted in bands.")
    return above_median(data.score, data.design.masses, data.plan.high_score_is_favourable)


def rates_of(context: Context, grouping: Attribute, rate: GroupRate) -> Estimates:
    if rate == "scoring_rate":
        return _scoring_rates(context, grouping.name)
    if rate == "favourable_rate":
        rates = _decision_rates(context, grouping.name, "positive_rate")
        return rates if context.plan.positive_is == "favourable" else rates.flipped()
    if why_no_rates(context, rate):
        return ExactRates(Tally(*np.zeros((2, len(grouping.labels)), np.int64)))
    return _decision_rates(context, grouping.name, rate)


@once("decision", "outcome", "intersections")
def _decision_rates(context: Context, name: str, rate: Rate) -> Estimates:
    data, grouping = context.data, context.data.attribute(name)
    assert data.decision is not None
    if data.has_exact_tests(grouping):
        # One pass over the rows then serves every rate.
        tally = counts_of(context, name).tally(rate)
        if data.count_bounds is None:
            return ExactRates(tally)
        return BoundedRates.of(
            tally, rows_in_rate(rate, data.decision, data.outcome), grouping.codes, data.count_bounds
        )
    return estimate_for(context, grouping, rows_in_rate(rate, data.decision, data.outcome))


@once("score", "intersections")
def _scoring_rates(context: Context, name: str) -> Estimates:
    return estimate_for(context, context.data.attribute(name), median_split(context)[0])


def estimate_for(context: Context, grouping: Attribute, hit: IntArray) -> Estimates:
    """Each group's share of 1s among rows marked 1 or 0."""
    return estimate_rates(hit, grouping.codes, len(grouping.labels), context.data.design, grouping.membership)


def means_by_group(data: Dataset, grouping: Attribute, values: FloatArray, *, is_rate: bool = False) -> RobustEstimates:
    """Each group's mean among the rows whose value is not NaN."""
    groups = grouping.codes, len(grouping.labels)
    return estimate_means(values, *groups, data.design, grouping.membership, is_rate=is_rate)


def favourable_rows(context: Context) -> IntArray:
    """For each row, 1 for the favourable decision, 0 for the other and -1 for none."""
    decision = context.data.decision
    assert decision is not None
    return decision if context.plan.positive_is == "favourable" else np.where(decision < 0, decision, 1 - decision)


def benchmarks_among(grouping: Attribute, counted: BoolArray) -> BoolArray:
    """The counted groups that may be called the best treated. People who gave no answer are not a group to match."""
    answered = counted & ~np.isin(np.arange(len(counted)), grouping.non_answers)
    return answered if answered.any() else counted


def all_but_reference(grouping: Attribute) -> list[int]:
    return [group for group in range(len(grouping.labels)) if group != grouping.reference]


def why_no_rates(context: Context, rate: GroupRate) -> str | None:
    """Why this rate is undefined for every group alike, if it is."""
    return one_sided_outcomes(context) if rate in _NEED_BOTH_SIDES else None


def too_poorly_predicted(grouping: Attribute, group: int) -> str:
    return f"“{grouping.labels[group]}” is too rare, or too poorly predicted, for a figure to be estimated."


def why_no_rate(grouping: Attribute, group: int, rate: GroupRate) -> str:
    if not grouping.sizes[group]:
        return "Nobody is in this group."
    if grouping.membership is not None:
        return too_poorly_predicted(grouping, group)
    return f"Nobody in “{grouping.labels[group]}” has {_DENOMINATORS[rate]}."


def why_not_compared(
    context: Context, grouping: Attribute, rate: GroupRate, rates: Estimates, group: int, other: int
) -> str | None:
    undefined = next((side for side in (group, other) if not rates.is_defined[side]), None)
    return None if undefined is None else why_no_rates(context, rate) or why_no_rate(grouping, undefined, rate)


def size_keys(context: Context, rates: Estimates | Tally, group: int) -> dict[str, int | bool]:
    """The further keys of a row about one group: its numerator, and whether its denominator is small."""
    keys = {"count": int(rates.hits[group]), "small": bool(rates.sizes[group] < context.plan.min_group_size)}
    if context.plan.cluster and isinstance(rates, RobustEstimates):
        keys["clusters"] = int(rates.clusters[group])
    if isinstance(rates, BoundedRates):
        keys["bounded"] = True
    return keys
