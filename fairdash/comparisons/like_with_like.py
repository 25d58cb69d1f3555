"""Groups compared within strata, after controls, or at the same score."""

from __future__ import annotations

from dataclasses import replace

from fairdash.comparisons.reading import (
    Readers,
    beside,
    of_two_rates,
    other_group,
    size_in_amount,
    size_in_points,
    started,
)
from fairdash.comparisons.record import Comparison, Measured
from fairdash.figures import Figures
from fairdash.formatting import join_words
from fairdash.metrics.base import Result
from fairdash.plan.quantities import decision_quantity, outcome_quantity, score_quantity


def _in_positive_decisions(figures: Figures, row: Result, gap: Measured) -> tuple[Measured, float]:
    """Strata are saved by the favourable decision. Gives the gap in the positive one, and the reference's rate."""
    is_favourable = decision_quantity(figures.plan).high_is_good
    gap = gap if is_favourable else gap.negated()
    if (rate := row.number("other_rate")) is not None:
        return gap, rate if is_favourable else 1 - rate
    overall = figures.find("positive_rate", None, row.attribute, other_group(figures, row), row.scope)
    return gap, 0.5 if overall is None or overall.value is None else overall.value


def strata_words(figures: Figures) -> str:
    """The columns within which like is compared with like."""
    return join_words(map(figures.words.column, figures.plan.strata))


def _in_stratum(figures: Figures, row: Result) -> str:
    return f"where {strata_words(figures)} is “{row.extra['stratum']}”"


def _rates_within_strata(figures: Figures, row: Result, gap: Measured) -> Comparison:
    gap, other_rate = _in_positive_decisions(figures, row, gap)
    start = started(figures, row, decision_quantity(figures.plan))
    return start(gap=gap, size=size_in_points(gap, other_rate), held_equal="strata")


def _rates_in_one_stratum(figures: Figures, row: Result, gap: Measured) -> Comparison:
    found = of_two_rates(figures, row, decision_quantity(figures.plan), *_in_positive_decisions(figures, row, gap))
    return replace(found, where=_in_stratum(figures, row))


def _means_within_strata(figures: Figures, row: Result, gap: Measured) -> Comparison:
    start = started(figures, row, score_quantity(figures.plan))
    return start(gap=gap, size=size_in_amount(gap, row.number("large")), held_equal="strata")


def _means_in_one_stratum(figures: Figures, row: Result, gap: Measured) -> Comparison:
    return replace(_means_within_strata(figures, row, gap), held_equal=None, where=_in_stratum(figures, row))


def _after_controls(figures: Figures, row: Result, gap: Measured) -> Comparison:
    if row.form == "score":
        raw = beside(figures, row, "score_difference")
        size = size_in_amount(gap, raw.number("large") if raw else None)
        return started(figures, row, score_quantity(figures.plan))(gap=gap, size=size, held_equal="controls")
    own, odds = beside(figures, row, "positive_rate"), beside(figures, row, "adjusted_odds_ratio")
    otherwise = 0.5 if own is None or own.value is None else min(max(own.value - gap.value, 0), 1)
    return started(figures, row, decision_quantity(figures.plan))(
        gap=gap,
        size=size_in_points(gap, otherwise),
        held_equal="controls",
        quoted=(odds,) if odds and odds.value is not None else (),
    )


def with_curved_controls(figures: Figures, row: Result) -> Comparison | None:
    """An `adjusted_difference` by its second fit, in which numeric controls may act through curves."""
    value, low, high = (row.number(f"curved{end}") for end in ("", "_low", "_high"))
    if value is None or low is None or high is None:
        return None
    found = _after_controls(figures.with_supporting(), row, Measured(value, low, high))
    return replace(found, p=row.number("p_curved"), held_equal="curved controls", quoted=())


def _outcomes_at_equal_score(figures: Figures, row: Result, gap: Measured) -> Comparison | None:
    plan, rises = figures.plan, row.extra.get("rises_with_score")
    for outcome in filter(None, (plan.outcome, *plan.other_outcomes)):
        if outcome.column == row.form:
            start = started(figures, row, outcome_quantity(plan, outcome, None if rises is None else bool(rises)))
            return start(gap=gap, size=size_in_amount(gap, row.number("large")), held_equal="score")
    return None


READERS: Readers = {
    "stratified_difference": _rates_within_strata,
    "stratum_difference": _rates_in_one_stratum,
    "stratified_score_difference": _means_within_strata,
    "stratum_score_difference": _means_in_one_stratum,
    "adjusted_difference": _after_controls,
    "outcome_at_equal_score": _outcomes_at_equal_score,
}
