"""Questions about which way a score or an amount harms, and which outcome a decision predicts."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from fairdash.arrays import FloatArray, IntArray
from fairdash.data.checking.questions import Answer, OpenQuestion, Use, ask, in_a_plan, in_list, in_section
from fairdash.data.checking.uses import role_of_score
from fairdash.data.columns.values import people_by_code, quote_some
from fairdash.data.dataset import Dataset
from fairdash.data.roles.labels import read_scores
from fairdash.formatting import format_value
from fairdash.plan import Plan, ScoreRole

STANDARD_ERRORS = 3.0
"""A difference within this many is put down to chance, so that sound files raise no doubt."""
_OPPOSITE = {">=": "<", ">": "<=", "<=": ">", "<": ">="}


def questions_about_directions(data: Dataset) -> Iterator[OpenQuestion]:
    yield from _direction_of_amount(data)
    yield from _decision_against_outcome(data)
    plan = data.plan
    if plan.score and data.exact_score is not None:
        use = Use(role_of_score(data), plan.score.column)
        yield from _direction_of_score(data, plan.score, data.exact_score, use, partial(in_section, "score"))
    for index, role in enumerate(plan.other_scores):
        if role.column not in data.table.coarsened:
            scores = read_scores(data.table, plan, role, data.rows)
            changed = partial(in_list, plan, "other_scores", index)
            yield from _direction_of_score(data, role, scores, Use("other score", role.column), changed)


def _direction_of_amount(data: Dataset) -> Iterator[OpenQuestion]:
    """Beside a decision, `positive_is` speaks of the decision, and says nothing of a price."""
    plan, role = data.plan, data.plan.score
    if role and _is_amount_beside_decision(plan) and not role.higher_is:
        question = f"Is a higher “{role.column}” better or worse for the person?"
        evidence = "The set-up says which decision is favourable, but not which way this amount harms."
        yield OpenQuestion(
            column=role.column,
            question=question,
            evidence=evidence,
            text=f'{question} {evidence} Write higher_is = "adverse" or "favourable" under [score].',
            answers=(
                Answer("Worse, as a price is", {"score": {"higher_is": "adverse"}}),
                Answer("Better, as pay is", {"score": {"higher_is": "favourable"}}),
            ),
            uses=(Use("score", role.column),),
        )


def _is_amount_beside_decision(plan: Plan) -> bool:
    role = plan.score
    return bool(role and plan.decision and role.cutoff is None and (role.unit or plan.wording.subject == "prices"))


def _direction_of_score(
    data: Dataset, role: ScoreRole, scores: FloatArray, use: Use, changed: Callable[..., dict[str, Any]]
) -> list[OpenQuestion]:
    plan, is_audited = data.plan, role is data.plan.score
    if is_audited and (role.higher_is or _is_amount_beside_decision(plan)):
        return []
    high_is_positive, scores = role.positive_when in (">=", ">"), np.where(np.isfinite(scores), scores, np.nan)
    decision = data.decision if plan.decision or not is_audited else None
    what, means = "outcome", _means_by_label(data, scores, data.outcome)
    if not means:
        what, means = "decision", _means_by_label(data, scores, decision)
    if not means or (means[1] > means[0]) == high_is_positive:
        return []
    side, other = ("high", "low") if high_is_positive else ("low", "high")
    turned = _OPPOSITE[role.positive_when]
    return ask(
        plan,
        role.column,
        f"Which way does “{role.column}” run?",
        f"The score runs against the {what}: it averages {format_value(means[1])} for people with a positive "
        f"{what} and {format_value(means[0])} for the others, yet a {side} score is set as positive.",
        setting=f'If a {other} one is, write positive_when = "{turned}" beside its column. Or correct which '
        f"{what} is positive.",
        answers=[Answer(f"A {other} score is positive", changed(positive_when=turned))],
        as_read=f"A {side} score is positive",
        points=[f"{side} is positive"],
        uses=[use, Use("outcome", plan.outcome.column)] if is_audited and plan.outcome else [use],
    )


def _decision_against_outcome(data: Dataset) -> list[OpenQuestion]:
    plan = data.plan
    if not plan.outcome or data.decision is None or data.outcome is None:
        return []
    if not plan.decision and data.exact_score is not None:
        return []
    means = _means_by_label(data, np.where(data.outcome < 0, np.nan, data.outcome), data.decision)
    if not means or means[1] >= means[0]:
        return []
    name, labels = plan.outcome.column, data.labels["outcome"]
    turned = {"positive": list(labels.negative), "negative": list(labels.positive), "blank": None}
    return ask(
        plan,
        name,
        f"Is the positive value of “{name}” the one that a positive decision predicts?",
        f"The decision runs against the outcome: {format_value(means[1], 'share')} of people with a positive decision "
        f"have {quote_some(labels.positive, 'or')}, and {format_value(means[0], 'share')} of the others.",
        setting=f"If not, write {in_a_plan('positive', labels.negative)} under [outcome], or correct the decision's.",
        answers=[Answer(f"It predicts {quote_some(labels.negative, 'or', most=3)}", {"outcome": turned})],
        as_read=f"It predicts {quote_some(labels.positive, 'or', most=3)}",
        points=[f"predicts {value}" for value in labels.positive[:1]],
        uses=[Use("outcome", name)],
    )


def _means_by_label(data: Dataset, values: FloatArray, labels: IntArray | None) -> tuple[float, float] | None:
    """The mean among negatives and among positives, if they clearly differ."""
    if labels is None:
        return None
    codes, values = np.where(np.isnan(values), -1, labels), np.nan_to_num(values)
    scale = float(np.abs(values).max()) or 1.0
    weighted = values / scale if data.counts is None else values / scale * data.counts
    people = people_by_code(codes, 2, data.counts)
    if not people.all():
        return None
    sums, squares = (np.bincount(codes + 1, terms, 3)[1:] for terms in (weighted, weighted * (values / scale)))
    means, variance = sums / people, squares.sum() / people.sum() - (sums.sum() / people.sum()) ** 2
    if variance < 1e-12 or (means[1] - means[0]) ** 2 <= STANDARD_ERRORS**2 * variance * (1 / people).sum():
        return None
    return float(means[0] * scale), float(means[1] * scale)
