"""The score as it stands and in its two adjusted forms, and which end of it a cutoff selects."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

from fairdash.arrays import FloatArray
from fairdash.data.roles.attributes import Attribute
from fairdash.errors import UndefinedError
from fairdash.metrics.base import Need
from fairdash.metrics.context import Context, once
from fairdash.metrics.scores.protected_share import residual_score
from fairdash.plan import Plan, PositiveWhen
from fairdash.plan.quantities import decision_quantity, score_quantity
from fairdash.stats.scores.distributions import Distribution, by_group
from fairdash.stats.scores.matching import match_quantiles
from fairdash.stats.scores.selection import selects_high

Form = Literal["score", "residual", "quantile_matched"]
FORMS: dict[Form, str] = {
    "score": "Original score",
    "residual": "Residualised score",
    "quantile_matched": "Score with matched quantiles",
}
MOST_GROUPS_DRAWN = 30


def cutoff_rule(plan: Plan) -> PositiveWhen:
    """The side of a cutoff that goes with the positive decision. Unless one is audited, the score's direction says."""
    assert plan.score
    stated = plan.score.positive_when
    high_is_positive = score_quantity(plan).high_is_good == decision_quantity(plan).high_is_good
    if plan.score.cutoff is not None or selects_high(stated) == high_is_positive:
        return stated
    return ">=" if high_is_positive else "<="


@once("score", "intersections")
def _matched_score(context: Context, name: str) -> FloatArray:
    data = context.data
    if data.score is None or data.counts is not None:
        raise UndefinedError(f"Needs {Need.ROWS.value}.")
    return match_quantiles(data.score, data.attribute(name).codes)


def scores_in(context: Context, name: str, form: Form) -> FloatArray:
    """Each row's score, or the score adjusted for an attribute. Raises `UndefinedError` where there is no such form."""
    assert context.data.score is not None
    if form == "score":
        return context.data.score
    return residual_score(context, name) if form == "residual" else _matched_score(context, name)


def _split(context: Context, name: str, form: Form) -> list[Distribution]:
    grouping = context.data.attribute(name)
    return by_group(scores_in(context, name, form), grouping.codes, len(grouping.labels), context.data.counts)


@once("score", "intersections")
def _split_score(context: Context, name: str) -> list[Distribution]:
    return _split(context, name, "score")


def distributions(context: Context, name: str, form: Form = "score") -> list[Distribution]:
    """Each group's head count at each score."""
    return _split_score(context, name) if form == "score" else _split(context, name, form)


@once("score", "intersections")
def pooled_distribution(context: Context, name: str) -> Distribution:
    """The head count at each score of everyone whose group is known."""
    return Distribution.pooled(distributions(context, name))


@once("score")
def overall_distribution(context: Context) -> Distribution:
    """Of everyone with a score, whether or not their group is known, by the sampling weights if there are any."""
    data = context.data
    assert data.score is not None
    return by_group(data.score, np.zeros(len(data), np.int8), 1, data.design.masses)[0]


@once("score", "intersections")
def weighted_distributions(context: Context, name: str) -> list[Distribution]:
    """Each group's distribution of the score, by the sampling weights if there are any."""
    data, grouping = context.data, context.data.attribute(name)
    if data.design.weights is None:
        return distributions(context, name)
    return by_group(scores_in(context, name, "score"), grouping.codes, len(grouping.labels), data.design.masses)


def drawn_groups(grouping: Attribute, groups: Sequence[Distribution]) -> list[int]:
    """The reference and the largest of the other groups that have scores, in the attribute's order."""
    return grouping.largest(np.array([group.size for group in groups]), MOST_GROUPS_DRAWN).tolist()


def per_group(
    grouping: Attribute, groups: Sequence[Distribution], rows: Mapping[int, Mapping[str, Any]]
) -> dict[str, Any]:
    """Each group's columns, one group under another, with its label and size beside every row."""
    columns: dict[str, list[Any]] = {"group": [], "n": []}
    for code, own in rows.items():
        length = len(next(iter(own.values())))
        repeated = {"group": [grouping.labels[code]] * length, "n": [groups[code].size] * length}
        for name, values in {**repeated, **own}.items():
            columns.setdefault(name, []).extend(values)
    return columns
