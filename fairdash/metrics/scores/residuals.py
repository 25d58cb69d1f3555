"""What taking an attribute's share out of the score would change, for better or worse."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from fairdash.arrays import FloatArray
from fairdash.data.narrowing import ROW_OF_DATA, row_names
from fairdash.errors import InputError, UndefinedError
from fairdash.formatting import format_value
from fairdash.metrics.base import Detail, Metric, Need, Question, Result, for_each_attribute
from fairdash.metrics.context import Context, once
from fairdash.metrics.further_keys import FurtherKey, with_interval
from fairdash.metrics.reproducing import Correction, Portion
from fairdash.metrics.scores.dial import count_by_group, decisions_on, dial_tables
from fairdash.metrics.scores.forms import FORMS, Form, scores_in
from fairdash.metrics.scores.protected_share import (
    SOURCE,
    refitted,
    residual_score,
    rests_on_weak_proxies,
    sampling_note,
)
from fairdash.plan.quantities import decision_quantity
from fairdash.plan.wording import words
from fairdash.stats.inference.intervals import critical_z, wilson
from fairdash.stats.inference.significance import two_sided_p
from fairdash.stats.scores.selection import chance_correct

BEFORE_AND_AFTER: tuple[Form, Form] = ("score", "residual")
EARLIER_HISTOGRAMS = {form: f"residuals.histogram_of_{form}" for form in BEFORE_AND_AFTER}
"""What results of formats 1 and 2 hold in place of the dial's tables."""
_EARLIER_TABLES = (*EARLIER_HISTOGRAMS.values(), *(f"residuals.cumulative_of_{form}" for form in BEFORE_AND_AFTER))
_RECOVERED_FROM: dict[str, str] = {form: FORMS[form] for form in BEFORE_AND_AFTER}
_ACCURACY_OF = {"score": "As audited", "residual": FORMS["residual"]}
CHANGES = {
    "any": "Decision changes",
    "gains": "Gains the favourable decision",
    "loses": "Loses the favourable decision",
}


@once("score", "features")
def _recoverability(context: Context, name: str) -> list[Result]:
    from fairdash.stats.scores.protected_share.strength import recoverability

    codes, clusters, results = context.data.attribute(name).codes, context.data.design.clusters, []
    for form, scores in {form: scores_in(context, name, form) for form in BEFORE_AND_AFTER}.items():
        extra = {"poorly_determined": rests_on_weak_proxies(context, name)} if form == "residual" else {}
        row = partial(Result, "recoverability", form, name, extra=extra)
        try:
            told, people = recoverability(scores, codes, context.plan.seed, clusters)
            results.append(row(None, told.value, told.low, told.high, n=len(people.rows), note=sampling_note(people)))
        except UndefinedError as reason:
            results.append(row(note=str(reason)))
    return results


def _recoverability_and_dial(context: Context, name: str) -> Iterator[Result | Detail]:
    yield from _recoverability(context, name)
    with suppress(UndefinedError):
        yield from dial_tables(context, name)


def _overrides_note(context: Context) -> str | None:
    if context.plan.decision is None:
        return None
    return "Counted against the recorded decisions, so it includes any that did not follow the score and are undone."


def _accuracy(context: Context, name: str) -> Iterator[Result]:
    data, residual = context.data, residual_score(context, name)
    assert data.outcome is not None and data.decision is not None and data.score is not None
    after = decisions_on(context, residual)
    rows = ~np.isnan(after) & (data.outcome >= 0)
    if not rows.any():
        raise UndefinedError("Nobody has a score, a decision and an outcome.")
    by_score = decisions_on(context, np.where(np.isnan(residual), np.nan, data.score))
    right_before, right_by_score, right_after = (
        chance_correct(chances[rows], data.outcome[rows]) for chances in (data.decision.astype(float), by_score, after)
    )
    people = int(rows.sum())
    row = partial(Result, "residual_accuracy", attribute=name, n=people)

    def interval(right: FloatArray) -> dict[str, Any]:
        return {part: float(value) for part, value in wilson(np.sort(right).sum(), people)._asdict().items()}

    # The same people are decided twice, so the change is surer than the two intervals suggest.
    changes = np.sort(right_after - right_before)
    change, error = changes.mean(), changes.std() / np.sqrt(people)
    reach, p = critical_z() * error, float(two_sided_p(change / error)) if error else None
    extra = {"change": change, "change_low": change - reach, "change_high": change + reach}
    yield row("score", **interval(right_before), extra={"by_score_alone": np.sort(right_by_score).mean()})
    yield row("residual", **interval(right_after), p=p, note=_overrides_note(context), extra=extra)


def _changed_decisions(context: Context, name: str) -> Iterator[Result]:
    attribute, audited = context.data.attribute(name), context.data.decision
    assert audited is not None
    towards_positive = decisions_on(context, residual_score(context, name)) - audited
    towards_favourable = towards_positive if decision_quantity(context.plan).high_is_good else -towards_positive
    sizes = np.bincount(attribute.codes[~np.isnan(towards_positive)], minlength=len(attribute.labels))
    gains, losses = (count_by_group(attribute, np.maximum(sign * towards_favourable, 0)) for sign in (1, -1))
    for form, counts in zip(CHANGES, (gains + losses, gains, losses), strict=True):
        groups = zip((None, *attribute.labels), (counts.sum(), *counts), (sizes.sum(), *sizes), strict=True)
        for label, count, size in groups:
            value, low, high = map(float, wilson(min(count, size), size))
            note = _overrides_note(context) if size else "Nobody in this group has a score and a decision."
            extra = {"count": count, "small": size < context.plan.min_group_size}
            yield Result("changed_decisions", form, name, label, value, low, high, n=size, note=note, extra=extra)


def _decision_columns(context: Context, residual: FloatArray, suffix: str) -> dict[str, Any]:
    """1 or 0 for each person. Those tied for the last places have neither, and a note in its place."""
    chances = decisions_on(context, residual)
    is_tied = (chances > 0) & (chances < 1)
    columns: dict[str, Any] = {f"positive_after{suffix}": pd.array(np.where(is_tied, np.nan, chances), "Int8")}
    if is_tied.any():
        share, verb = format_value(chances[is_tied][0], "share"), words(context.plan).positive
        note = f"Tied for the last places: {share} of the {is_tied.sum():,} with this residual would be {verb}"
        columns[f"tie{suffix}"] = pd.Categorical.from_codes(is_tied.astype(int) - 1, pd.Index([note]))
    return columns


def residual_table(context: Context) -> pd.DataFrame:
    """Every audited row by name, with its score, its adjusted scores and the decision that each residual gives.

    Raises `InputError` where no row has a residual.
    """
    data = context.data
    columns: dict[str, Any] = {} if data.table.lines is None else {"line": data.table.lines[data.rows]}
    for attribute in data.attributes:
        columns[f"group_{attribute.name}"] = pd.Categorical.from_codes(attribute.codes, pd.Index(attribute.labels))
    columns["score"] = data.score
    decisions: dict[str, Any] = {}
    if data.decision is not None:
        decisions["positive"] = pd.array(np.where(data.decision < 0, np.nan, data.decision), "Int8")
    reasons = []
    for part, name in context.in_turn([None, *context.plan.protected]):
        suffix = "" if name is None else f"_{name}"
        columns[f"residual{suffix}"] = np.nan
        try:
            columns[f"residual{suffix}"] = residual = residual_score(part, name)
            if name is not None:
                columns[f"quantile_matched{suffix}"] = scores_in(part, name, "quantile_matched")
            if data.decision is not None and (data.decision >= 0).any():
                decisions |= _decision_columns(part, residual, suffix)
        except UndefinedError as reason:
            reasons.append(str(reason))
    if len(reasons) > len(context.plan.protected):
        raise InputError(f"There are no residual scores. {reasons[-1]}")
    names = row_names(data).rename(columns={ROW_OF_DATA: "row"})
    return pd.concat([names, pd.DataFrame(columns | decisions)], axis=1)


_EVERY_GROUP_DRAWN = Correction(
    format=3,
    why="The histograms of residual scores held four groups at most, on axes of their own.",
    portion=Portion(forms=(), tables=_EARLIER_TABLES),
)
_FROM_THE_AUDITED = Correction(
    format=3,
    why="Accuracy started from a ranking by score, and not from the audited decisions.",
    applies=lambda context: context.plan.decision is not None,
)

FURTHER_KEYS = (
    *with_interval("change", "The change in accuracy from the audited decisions"),
    FurtherKey("by_score_alone", "The accuracy of selecting as many people strictly by their score"),
)

METRICS = (
    Metric(
        key="recoverability",
        title="Guessing the group from the score (recoverability)",
        explanation=(
            "How well someone's group can be guessed from their score alone, as an AUC: 0.5 is a coin toss and 1 is "
            "certainty. Residualising a score can make this easier, not harder."
        ),
        source="Hanley and McNeil, “The meaning and use of the area under a receiver operating characteristic curve”",
        question=Question.INFLUENCE,
        needs=(Need.SCORE, Need.ROWS),
        better="lower",
        unit="ratio",
        forms=_RECOVERED_FROM,
        pace="slow",
        honours=("cluster",),
        compute=partial(for_each_attribute, "recoverability", _RECOVERED_FROM, _recoverability_and_dial),
        fitted=Portion(),
        corrections=(*refitted(Portion()), _EVERY_GROUP_DRAWN),
    ),
    Metric(
        key="residual_accuracy",
        title="Accuracy before and after residualising",
        explanation=(
            "The share of decisions that match the outcome, as audited and with the attribute's share taken out of "
            "the score, selecting the same number of people."
        ),
        source=SOURCE,
        question=Question.ALTERNATIVES,
        needs=(Need.SCORE, Need.DECISION, Need.OUTCOME, Need.ROWS),
        better="higher",
        unit="share",
        forms=_ACCURACY_OF,
        pace="slow",
        compute=partial(for_each_attribute, "residual_accuracy", _ACCURACY_OF, _accuracy),
        fitted=Portion(forms=("residual",)),
        corrections=(*refitted(Portion(forms=("residual",))), _FROM_THE_AUDITED),
    ),
    Metric(
        key="changed_decisions",
        title="Decisions changed by residualising",
        explanation=(
            "The share of people who would be decided differently if the attribute's share were taken out of the "
            "score and the same number of people were selected."
        ),
        source=SOURCE,
        question=Question.ALTERNATIVES,
        needs=(Need.SCORE, Need.DECISION, Need.ROWS),
        better=None,
        unit="share",
        forms=CHANGES,
        pace="slow",
        compute=partial(for_each_attribute, "changed_decisions", CHANGES, _changed_decisions),
        fitted=Portion(),
        corrections=refitted(Portion()),
    ),
)
