"""How rates are put to a reader: each titled by whom it is among."""

from fairdash.formatting import join_words, mid_sentence
from fairdash.metrics import registry
from fairdash.metrics.base import Result
from fairdash.plan import Plan
from fairdash.plan.wording import words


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
