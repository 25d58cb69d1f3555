"""Five parity measures, each in five forms."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from fairdash.arrays import BoolArray
from fairdash.data.columns.values import quote_some
from fairdash.data.roles.attributes import Attribute
from fairdash.errors import UndefinedError
from fairdash.metrics.base import Headline, Metric, Need, Question, Result
from fairdash.metrics.context import Context
from fairdash.metrics.further_keys import FurtherKey
from fairdash.metrics.gaps.group_rates import rates_of, why_no_rates
from fairdash.metrics.gaps.rates import FOR_FINDINGS
from fairdash.stats.gaps.parity import FORMS, RATES_OF, Gap, Measure, binarised_gap, multi_valued_gaps
from fairdash.stats.inference.counts import Tally
from fairdash.stats.inference.estimates import Estimates
from fairdash.stats.inference.significance import holm

FORM_TITLES = {
    "binarised": "Reference against the rest",
    "max_vs_overall": "Furthest from overall",
    "mean_vs_overall": "Average from overall",
    "max_pairwise": "Widest between two groups",
    "mean_pairwise": "Average between two groups",
}
_AMONG = {
    "equal_opportunity": " (among positive outcomes)",
    "predictive_equality": " (among negative outcomes)",
    "predictive_parity": " (among positive decisions)",
}


def gap_result(metric: str, form: str | None, attribute: str, gap: Gap, people: int, note: str | None) -> Result:
    return Result(
        metric,
        form,
        attribute,
        value=gap.value,
        low=gap.low,
        high=gap.high,
        p=gap.p,
        n=people,
        note=note,
        extra={"chance": gap.chance},
    )


def with_holm(results: Sequence[Result]) -> list[Result]:
    """The rows, each with its p-value adjusted for all of them."""
    adjusted = holm([np.nan if result.p is None else result.p for result in results])
    return [replace(row, extra={"p_holm": p, **row.extra}) for row, p in zip(results, adjusted, strict=True)]


def small_groups_note(
    grouping: Attribute, tally: Estimates | Tally, counted: BoolArray, min_group_size: int
) -> str | None:
    """Which groups a maximum or mean leaves out, or that it had to count small ones."""
    labels, notes = np.array(grouping.labels, dtype=object), []
    if (tally.sizes[counted] < min_group_size).any():
        notes.append(f"Too few groups have {min_group_size} people in this rate, so smaller ones count too.")
    if len(small := labels[~counted & (tally.sizes > 0)]):
        notes.append(f"Left out, with fewer than {min_group_size} people in this rate: {quote_some(list(small))}.")
    if len(undefined := labels[(tally.sizes == 0) & (grouping.sizes > 0)]):
        notes.append(f"Left out, as the rate is undefined: {quote_some(list(undefined))}.")
    return " ".join(notes) or None


def _forms_of(measure: Measure, context: Context, grouping: Attribute) -> Iterator[Result]:
    plan, name = context.plan, grouping.name
    by_rate = {rate: rates_of(context, grouping, rate) for rate in RATES_OF[measure]}
    estimates = list(by_rate.values())
    people = sum(int(rates.sizes.sum()) for rates in estimates)
    cause = why_no_rates(context, RATES_OF[measure][0])
    try:
        yield gap_result(
            measure, "binarised", name, binarised_gap(estimates, grouping.reference, plan.seed), people, None
        )
    except UndefinedError as reason:
        yield Result(measure, "binarised", name, n=people, note=cause or str(reason))
    try:
        gaps = multi_valued_gaps(estimates, plan.min_group_size, plan.seed)
    except UndefinedError as reason:
        yield from (Result(measure, form, name, n=people, note=cause or str(reason)) for form in FORMS[1:])
        return
    notes = {
        rate: small_groups_note(grouping, rates, rates.large_enough(plan.min_group_size), plan.min_group_size)
        for rate, rates in by_rate.items()
    }
    named = (f"{rate.replace('_', ' ').capitalize()}s. {note}" for rate, note in notes.items() if note)
    note = next(iter(notes.values())) if len(set(notes.values())) == 1 else " ".join(named)
    between = _groups_compared(grouping, estimates[0], plan.min_group_size) if len(estimates) == 1 else {}
    for form, gap in gaps.items():
        row = gap_result(measure, form, name, gap, people, note)
        yield replace(row, extra={**row.extra, **between.get(form, {})})


def _groups_compared(grouping: Attribute, rates: Estimates, min_group_size: int) -> dict[str, dict[str, str | int]]:
    """For the forms that are a maximum, the groups at which it lies, and how many were too small to count."""
    counted = rates.large_enough(min_group_size)
    highest, lowest = rates.highest(counted), rates.flipped().highest(counted)
    if highest == lowest:
        lowest = rates.highest(counted & (rates.groups != highest))
    overall = np.average(rates.values[rates.is_defined], weights=rates.masses[rates.is_defined])
    widest = max(highest, lowest, key=lambda group: abs(rates.values[group] - overall))
    left_out = int(np.count_nonzero(rates.is_defined & ~counted))
    return {
        "max_pairwise": {"highest": grouping.labels[highest], "lowest": grouping.labels[lowest], "left_out": left_out},
        "max_vs_overall": {"widest": grouping.labels[widest], "left_out": left_out},
    }


def _compute(measure: Measure, context: Context) -> list[Result]:
    by_grouping = [list(_forms_of(measure, context, grouping)) for grouping in context.data.groupings]
    by_form = [with_holm(rows) for rows in zip(*by_grouping, strict=True)]
    return [row for rows in zip(*by_form, strict=True) for row in rows]


def _measure(key: Measure, explanation: str, source: str, question: Question, *headlines: Headline) -> Metric:
    return Metric(
        key=key,
        title=key.replace("_", " ").capitalize() + _AMONG.get(key, ""),
        explanation=explanation,
        source=source,
        question=question,
        needs=(Need.DECISION,) if key == "demographic_parity" else (Need.DECISION, Need.OUTCOME),
        better="lower",
        unit="points",
        compute=partial(_compute, key),
        forms=FORM_TITLES,
        headlines=headlines,
        honours=("cluster", "weight", "estimated"),
        repeated_for=("segment",),
        findings_need=FOR_FINDINGS,
    )


_HARDT = "Hardt, Price and Srebro, “Equality of opportunity in supervised learning”"

FURTHER_KEYS = (
    FurtherKey("highest", "The group with the highest rate, in a widest gap"),
    FurtherKey("lowest", "The group with the lowest"),
    FurtherKey("widest", "The group furthest from the overall rate"),
    FurtherKey("left_out", "How many groups were too small to count"),
)
METRICS: tuple[Metric, ...] = (
    _measure(
        "demographic_parity",
        "The gap between groups in how often they get the positive decision.",
        "Dwork, Hardt, Pitassi, Reingold and Zemel, “Fairness through awareness”",
        Question.SELECTION,
        Headline(
            "binarised",
            "Gap in decisions, binarised",
            "How far the reference group's rate of positive decisions lies from that of everyone else lumped together.",
        ),
        Headline(
            "max_pairwise",
            "Gap in decisions, multi-valued",
            "The widest gap between any two groups' rates of positive decisions, leaving out small groups.",
        ),
    ),
    _measure(
        "equal_opportunity",
        "The gap in how often people whose outcome was positive got the positive decision (true positive rate).",
        _HARDT,
        Question.ERRORS,
    ),
    _measure(
        "predictive_equality",
        "The gap in how often people whose outcome was negative still got the positive decision (false positive rate).",
        "Corbett-Davies, Pierson, Feller, Goel and Huq, “Algorithmic decision making and the cost of fairness”",
        Question.ERRORS,
    ),
    _measure(
        "predictive_parity",
        "The gap in how often a positive decision turned out to be right (precision).",
        "Chouldechova, “Fair prediction with disparate impact”",
        Question.MEANING,
    ),
    _measure(
        "equalised_odds",
        "The larger of the gaps in true positive and in false positive rates.",
        _HARDT,
        Question.ERRORS,
    ),
)
