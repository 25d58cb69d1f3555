"""What every reader of a comparison shares."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial

from fairdash.comparisons.record import Comparison, Measured, Side
from fairdash.figures import Figures
from fairdash.metrics.base import Result
from fairdash.metrics.sizes import rate_scale
from fairdash.plan import Plan
from fairdash.plan.quantities import Quantity, decision_quantity, score_quantity

Readers = dict[str, Callable[[Figures, Result, Measured], Comparison | None]]
"""By measure. Each is given a row of it, and that row's value with its interval."""


def measured(row: Result) -> Measured | None:
    if row.value is None or row.low is None or row.high is None:
        return None
    return Measured(row.value, row.low, row.high)


def ratio_from(value: float | None, low: float | None, high: float | None) -> Measured | None:
    """A ratio has no upper end where the rate beneath it could be 0."""
    return None if value is None or low is None else Measured(value, low, math.inf if high is None else high)


def as_count(number: float | None) -> int | None:
    return None if number is None else int(number)


def other_group(figures: Figures, row: Result) -> str:
    return str(row.extra.get("compared_with") or figures.grouping(str(row.attribute)).reference)


def beside(figures: Figures, row: Result, metric: str, form: str | None = None) -> Result | None:
    """Another measure's figure for the same group and scope."""
    return figures.find(metric, form, row.attribute, row.group, row.scope)


def quantity_of_form(plan: Plan, form: str | None) -> Quantity:
    """For a measure that has one form for the decision and another for the score."""
    return decision_quantity(plan) if form in ("decision", "positive_rate") else score_quantity(plan)


def size_in_points(gap: Measured, other_rate: float) -> Measured:
    """A gap from another rate in multiples of a large one."""
    return Measured(*(rate_scale(end, other_rate) for end in gap))


def size_in_amount(gap: Measured, large: float | None) -> Measured:
    """Where nothing varies there is no yardstick, and no gap either."""
    return Measured(*(end / large if large else 0.0 for end in gap))


def started(figures: Figures, row: Result, quantity: Quantity) -> partial[Comparison]:
    """What any row says by itself. Its reader adds the gap and the size, and whatever else it knows."""
    return partial(
        Comparison,
        quantity=quantity,
        attribute=str(row.attribute),
        first=Side(str(row.group), n=row.n),
        second=Side(other_group(figures, row)),
        p=row.p,
        scope=figures.scope_of(row),
        is_of_few=bool(row.extra.get("small")),
        row=row,
    )


def of_two_rates(figures: Figures, row: Result, quantity: Quantity, gap: Measured, other_rate: float) -> Comparison:
    """For a row that gives the other group's rate and size among its further keys."""
    return started(figures, row, quantity)(
        first=Side(str(row.group), other_rate + gap.value, row.n),
        second=Side(other_group(figures, row), other_rate, as_count(row.number("other_n"))),
        gap=gap,
        size=size_in_points(gap, other_rate),
    )
