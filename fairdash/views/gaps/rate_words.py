"""How rates are put to a reader: each titled by whom it is among."""

from fairdash.plan import Plan
from fairdash.plan.wording import words


def rate_title(plan: Plan, rate: str) -> str:
    """By the key of the measure that holds each group's rate.

    >>> plan = Plan(protected=["sex"], positive_is="adverse", outcome={"column": "fraud", "positive": ["yes"]})
    >>> rate_title(plan, "false_positive_rate")
    'Share flagged, among those whose “fraud” is not “yes”'
    """
    among = _who_and_among(plan, rate)[1]
    return rate_label(plan, rate) + ("" if among is None else f", among those {among}")


def rate_label(plan: Plan, rate: str) -> str:
    """Without whom it is among, for an axis."""
    return f"Share {_who_and_among(plan, rate)[0]}"


def _who_and_among(plan: Plan, rate: str) -> tuple[str, str | None]:
    said = words(plan)
    return {
        "positive_rate": (said.positive, None),
        "favourable_rate": (said.favourable, None),
        "scoring_rate": ("scoring better than the median", None),
        "true_positive_rate": (said.positive, said.with_outcome),
        "false_positive_rate": (said.positive, said.without_outcome),
        "false_negative_rate": (said.negative, said.with_outcome),
        "precision": (said.with_outcome, said.positive),
    }[rate]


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
