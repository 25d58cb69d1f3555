"""How rates are put to a reader: each titled by whom it is among."""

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
