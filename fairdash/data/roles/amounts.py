"""Scores that are amounts, and outcomes that are numbers."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fairdash.arrays import FloatArray
from fairdash.data.columns.column import read_column
from fairdash.data.dataset import Dataset
from fairdash.data.roles.design import Design
from fairdash.data.roles.labels import read_labels
from fairdash.errors import InputError, UndefinedError
from fairdash.formatting import plural
from fairdash.plan import LabelRole, Plan

_LARGE_IN_DEVIATIONS = 0.2
_LARGE_SHARE_OF_MEAN = 0.05


def score_is_the_result(plan: Plan) -> bool:
    """Whether the score is itself what people get, as a price or pay is, and not only a step to a decision."""
    if plan.score is None:
        return False
    return plan.score.unit is not None or (plan.decision is None and plan.score.cutoff is None)


def large_gap_in(values: FloatArray, design: Design) -> float:
    """The gap from which one in these numbers counts as large, as 10 points does for a rate."""
    known = ~np.isnan(values)
    if not known.any():
        return np.nan
    numbers, masses = values[known], None if design.masses is None else design.masses[known]
    variance = np.average((numbers - np.average(numbers, weights=masses)) ** 2, weights=masses)
    return _LARGE_IN_DEVIATIONS * float(np.sqrt(variance))


def large_gap_in_scores(data: Dataset) -> float:
    """For money and the like, a modest share of the mean is large however widely amounts vary."""
    assert data.score is not None and data.plan.score is not None
    large, known = large_gap_in(data.score, data.design), ~np.isnan(data.score)
    if data.plan.score.unit is None or not known.any() or (data.score <= 0).any():
        return large
    mean = np.average(data.score[known], weights=data.design.take(known).masses)
    return min(large, _LARGE_SHARE_OF_MEAN * float(mean))


def require_positive_scores(data: Dataset) -> None:
    assert data.score is not None
    if not score_is_the_result(data.plan):
        raise UndefinedError("Needs a score that is an amount: give it a unit.")
    if (data.score <= 0).any():
        raise UndefinedError("A gap in per cent needs amounts above 0, and some are 0 or less.")


@dataclass(frozen=True, eq=False)
class Outcome:
    column: str
    values: FloatArray
    """NaN where a row has none; 1 and 0 for a yes-or-no outcome."""
    is_numeric: bool


def outcome_roles(plan: Plan) -> tuple[LabelRole, ...]:
    """Every outcome that has an order, the main one first."""
    roles = ((plan.outcome,) if plan.outcome else ()) + plan.other_outcomes
    return tuple(role for role in roles if role.positive or not role.multiclass)


def read_outcome(data: Dataset, role: LabelRole) -> Outcome:
    """For the rows audited. Text among numbers is an error, since it may hide one."""
    table, column = data.table, read_column(data.table, data.plan, role.column)
    if role.kind != "numeric":
        labels = read_labels(table, data.plan, role, "outcome").binary
        assert labels is not None
        return Outcome(role.column, np.where(labels < 0, np.nan, labels)[data.rows], is_numeric=False)
    if (is_text := column.spans.is_text[data.rows]).any():
        row = int(data.rows[is_text.argmax()])
        raise InputError(
            f"The outcome “{role.column}” is marked as numeric, but holds text: “{table.frame[role.column].iloc[row]}” "
            f"on {table.place(row)} ({plural(int(is_text.sum()), 'row')} in all). Correct the file, list that text "
            "under missing values, or treat the outcome as yes or no."
        )
    values = column.numbers(data.rows)
    if np.isnan(values).all():
        raise InputError(f"The outcome “{role.column}” is marked as numeric, but holds no numbers.")
    return Outcome(role.column, values, is_numeric=True)
