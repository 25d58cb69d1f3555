"""How rates are put to a reader: each titled by whom it is among."""

import math
from dataclasses import replace

from fairdash.audit import Audit
from fairdash.formatting import join_words, mid_sentence
from fairdash.metrics import registry
from fairdash.metrics.base import Result
from fairdash.metrics.gaps.parity import RATES_OF
from fairdash.plan import Plan
from fairdash.plan.wording import words

_OF_THE_FAVOURABLE_RATE = ("stratified_difference", "stratum_difference", "stratified_odds_ratio")


def rate_title(plan: Plan, rate: str) -> str | None:
    """None for the key of anything but a rate.

    >>> plan = Plan(protected=["sex"], positive_is="adverse", outcome={"column": "fraud", "positive": ["yes"]})
    >>> rate_title(plan, "false_positive_rate")
    'Share flagged, among those whose “fraud” is not “yes”'
    """
    said = words(plan)
    match rate:
        case "positive_rate":
            return f"Share {said.positive}"
        case "favourable_rate":
            return f"Share {said.favourable}"
        case "scoring_rate":
            return "Share scoring better than the median"
        case "true_positive_rate":
            return f"Share {said.positive}, among those {said.with_outcome}"
        case "false_positive_rate":
            return f"Share {said.positive}, among those {said.without_outcome}"
        case "false_negative_rate":
            return f"Share {said.negative}, among those {said.with_outcome}"
        case "precision":
            return f"Share {said.with_outcome}, among those {said.positive}"
    return None


def figure_title(plan: Plan, row: Result) -> str:
    """What a figure measures, in the audit's own words where there are any, and otherwise in the measure's."""
    metric, plain = registry.metric(row.metric), words(plan).column
    if title := rate_title(plan, row.metric) or rate_title(plan, row.form or ""):
        return title
    share, average = f"Share {words(plan).positive}", f"Average {plain(plan.score.column) if plan.score else 'score'}"
    within = f"within {join_words(map(plain, plan.strata))}"
    in_own_words = {
        "mean_score": average,
        "score_difference": average,
        "stratified_score_difference": f"{average}, {within}",
        "stratified_difference": f"{share}, {within}",
        "stratum_difference": share,
        "adjusted_difference": f"{average if row.form == 'score' else share}, after controls",
        "outcome_at_equal_score": f"“{plain(row.form or '')}” at the same score",
        "tail_difference": f"Share {mid_sentence(metric.forms.get(row.form or '', ''))}",
    }
    is_the_usual_form = row.form in (None, "score")
    general = (
        metric.title if is_the_usual_form else f"{metric.title}: {mid_sentence(metric.forms.get(str(row.form), ''))}"
    )
    return in_own_words.get(row.metric, general)


def hardts_measure(plan: Plan) -> str:
    """Equal opportunity is about those who merit the favourable decision, whichever outcome marks them."""
    return "equal_opportunity" if plan.positive_is == "favourable" else "predictive_equality"


def hardts_words(plan: Plan) -> str:
    said, is_favourable = words(plan), plan.positive_is == "favourable"
    return (
        "Hardt, Price and Srebro's equal opportunity compares those who merited the favourable decision: here, those "
        f"{said.with_outcome if is_favourable else said.without_outcome} "
        f"(the {'true' if is_favourable else 'false'} positive rate)."
    )


def turned_round(row: Result, *, is_ratio: bool = False) -> Result:
    """A comparison with its two sides exchanged."""

    def turn(figure: float | None) -> float | None:
        if figure is None or (is_ratio and figure == 0):
            return None
        return 1 / figure if is_ratio else -figure

    note = row.note or ("Nothing can be divided by a rate of 0." if turn(row.value) is None else None)
    return replace(row, value=turn(row.value), low=turn(row.high), high=turn(row.low), note=note)


def as_positive(plan: Plan, row: Result) -> Result:
    """A comparison of favourable rates as one of the positive decision, of which every page speaks."""
    if plan.positive_is == "favourable" or row.metric not in _OF_THE_FAVOURABLE_RATE:
        return row
    return turned_round(row, is_ratio=row.metric == "stratified_odds_ratio")


def as_its_pair(audit: Audit, gap: Result) -> Result:
    """A widest gap with the interval that its two groups' comparison has everywhere else.

    The gap's own interval is wider, to allow for picking the pair. Beside it, the chance level says that.
    """
    # Of two groups, one against the rest is the widest pair.
    if gap.form == "binarised" and gap.attribute and len(audit.grouping(gap.attribute).groups) == 2:
        widest = audit.find(gap.metric, "max_pairwise", gap.attribute, scope=gap.scope)
        if widest and widest.value is not None and gap.value is not None and math.isclose(widest.value, gap.value):
            widest = as_its_pair(audit, widest)
            return replace(gap, low=widest.low, high=widest.high)
    pair = {gap.extra.get("highest"), gap.extra.get("lowest")}
    rates = next((rates for measure, rates in RATES_OF.items() if measure == gap.metric), ())
    # A gap that is the larger of two others is one of those comparisons again.
    for measure in (measure for measure, own in RATES_OF.items() if set(own) < set(rates)):
        part = audit.find(measure, gap.form, gap.attribute, scope=gap.scope)
        if part and part.value is not None and part.value == gap.value:
            part = as_its_pair(audit, part)
            return replace(gap, low=part.low, high=part.high, extra={**part.extra, **gap.extra})
    if None in pair or len(rates) != 1 or gap.attribute is None:
        return gap
    reference = audit.grouping(gap.attribute).reference
    for metric in ("rate_difference", "gap_to_best"):
        for row in audit.select(metric, rates[0], gap.attribute, gap.scope):
            if {row.group, row.extra.get("compared_with", reference)} != pair or row.low is None or row.high is None:
                continue
            low, high = (row.low, row.high) if row.group == gap.extra["highest"] else (-row.high, -row.low)
            return replace(gap, low=low, high=high)
    return gap
