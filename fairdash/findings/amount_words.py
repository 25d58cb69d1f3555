"""The phrases in which views speak of the score."""

from fairdash.formatting import Unit
from fairdash.plan import Plan
from fairdash.plan.quantities import score_quantity
from fairdash.plan.wording import words


def score_unit(plan: Plan) -> Unit:
    return score_quantity(plan).unit


def score_name(plan: Plan) -> str:
    assert plan.score is not None
    return words(plan).column(plan.score.column)


def has_a_total(plan: Plan) -> bool:
    """Only money is sure to mean something when added up, and a sample's total is not the population's."""
    unit = score_unit(plan)
    return not plan.weight and not isinstance(unit, str) and unit.is_sign


def high_score_is_good(plan: Plan) -> bool:
    return plan.high_score_is_favourable
