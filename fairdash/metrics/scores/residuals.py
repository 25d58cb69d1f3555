"""What taking an attribute's share out of the score would change, for better or worse."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from fairdash.arrays import FloatArray
from fairdash.data.roles.attributes import Attribute
from fairdash.errors import InputError, UndefinedError
from fairdash.metrics.base import Compute, Detail, Metric, Need, Question, Result
from fairdash.metrics.context import Context, once
from fairdash.metrics.privacy import BY_GROUP, Privacy, RestsOn
from fairdash.metrics.reproducing import Portion
from fairdash.metrics.scores.forms import Form, distributions, drawn_groups, per_group
from fairdash.metrics.scores.protected_share import SOURCE, in_turn, refitted, residual_score, sampling_note
from fairdash.stats.inference.intervals import critical_z, wilson
from fairdash.stats.inference.significance import two_sided_p
from fairdash.stats.scores.distributions import Distribution, histogram_bins, telling_cutoffs
from fairdash.stats.scores.selection import chance_correct, select_same_number, selects_high

FORMS = {"score": "Original score", "residual": "Residualised score"}
HISTOGRAM_DETAILS = {form: f"residuals.histogram_of_{form}" for form in FORMS}
CUMULATIVE_DETAILS = {form: f"residuals.cumulative_of_{form}" for form in FORMS}
CHANGES = {
    "any": "Decision changes",
    "gains": "Gains the favourable decision",
    "loses": "Loses the favourable decision",
}
MAX_DRAWN_GROUPS = 4
_BOTH_FORMS: tuple[Form, ...] = ("score", "residual")


def _shapes(context: Context, attribute: Attribute, form: Form) -> Iterator[Detail]:
    groups = distributions(context, attribute.name, form)
    everyone, drawn = Distribution.pooled(groups), drawn_groups(attribute, groups)
    centres, edges = histogram_bins(everyone)
    scores = telling_cutoffs(everyone)
    histograms, cumulative = {}, {}
    for code in drawn:
        group = groups[code]
        in_bin = np.diff(group.selected(edges, "<="), prepend=0, append=group.size)
        histograms[code] = {"score": centres, "share": in_bin / group.size}
        cumulative[code] = {"score": scores, "share": group.selected(scores, "<=") / group.size}
    yield Detail(HISTOGRAM_DETAILS[form], attribute.name, per_group(attribute, groups, histograms))
    yield Detail(CUMULATIVE_DETAILS[form], attribute.name, per_group(attribute, groups, cumulative))


@once("score", "features")
def _recoverability_and_shapes(context: Context, name: str) -> list[Result | Detail]:
    from fairdash.stats.scores.protected_share.strength import recoverability

    attribute, score = context.data.attribute(name), context.data.score
    assert score is not None
    outputs: list[Result | Detail] = []
    for form, scores in zip(_BOTH_FORMS, (score, residual_score(context, name)), strict=True):
        outputs += _shapes(context, attribute, form)
        row = partial(Result, "recoverability", form, name)
        try:
            told, people = recoverability(scores, attribute.codes, context.plan.seed, context.data.design.clusters)
            outputs.append(row(None, told.value, told.low, told.high, n=len(people.rows), note=sampling_note(people)))
        except UndefinedError as reason:
            outputs.append(row(note=str(reason)))
    return outputs


def _decisions(context: Context, attribute: str | None) -> tuple[FloatArray, FloatArray]:
    """Each row's chance of a positive decision on the score and on the residual; NaN for a row left out.

    Both select as many people as the audited decisions did.
    """
    data, residual = context.data, residual_score(context, attribute)
    assert data.score is not None and data.decision is not None and data.plan.score
    rows = ~np.isnan(residual) & (data.decision >= 0)
    if not rows.any():
        raise UndefinedError("Nobody has both a score and a decision.")
    selected, high = int(data.decision[rows].sum()), selects_high(data.plan.score.positive_when)
    before, after = np.full((2, len(data)), np.nan)
    before[rows] = select_same_number(data.score[rows], selected, high=high)
    after[rows] = select_same_number(residual[rows], selected, high=high)
    return before, after


def _ranking_note(context: Context) -> str | None:
    if context.plan.decision is None:
        return None
    return "Ranks people by score and selects as many as the recorded decisions did, which may be other people."


def _overrides_note(context: Context) -> str | None:
    if context.plan.decision is None:
        return None
    return "Counted against the recorded decisions, so it includes any that did not follow the score and are undone."


def _accuracy(context: Context, name: str) -> Iterator[Result]:
    outcome = context.data.outcome
    assert outcome is not None
    before, after = _decisions(context, name)
    rows = ~np.isnan(before) & (outcome >= 0)
    if not rows.any():
        raise UndefinedError("Nobody has a score, a decision and an outcome.")
    people = int(rows.sum())
    right_before, right_after = (chance_correct(chance[rows], outcome[rows]) for chance in (before, after))
    row = partial(Result, "residual_accuracy", attribute=name, n=people, note=_ranking_note(context))

    def interval(right: FloatArray) -> dict[str, Any]:
        return {part: float(value) for part, value in wilson(np.sort(right).sum(), people)._asdict().items()}

    # The same people are decided twice, so the change is surer than the two intervals suggest.
    changes = np.sort(right_after - right_before)
    change, error = changes.mean(), changes.std() / np.sqrt(people)
    reach = critical_z() * error
    extra = {"change": change, "change_low": change - reach, "change_high": change + reach}
    yield row("score", **interval(right_before))
    yield row("residual", **interval(right_after), p=float(two_sided_p(change / error)) if error else None, extra=extra)


def _changed_decisions(context: Context, name: str) -> Iterator[Result]:
    attribute = context.data.attribute(name)
    audited, after = context.data.decision, _decisions(context, name)[1]
    assert audited is not None
    rows = np.flatnonzero(~np.isnan(after))
    towards_favourable = (after - audited)[rows] * (1 if context.plan.positive_is == "favourable" else -1)
    codes = attribute.codes[rows]
    sizes = np.bincount(codes, minlength=len(attribute.labels))
    # Rounding removes the trace that the order of the rows leaves in a sum of fractions.
    gains, losses = (
        np.bincount(codes, np.maximum(sign * towards_favourable, 0), len(sizes)).round(6) for sign in (1, -1)
    )
    for form, counts in zip(CHANGES, (gains + losses, gains, losses), strict=True):
        groups = zip((None, *attribute.labels), (counts.sum(), *counts), (sizes.sum(), *sizes), strict=True)
        for label, count, size in groups:
            value, low, high = map(float, wilson(min(count, size), size))
            note = _overrides_note(context) if size else "Nobody in this group has a score and a decision."
            extra = {"count": count, "small": size < context.plan.min_group_size}
            yield Result("changed_decisions", form, name, label, value, low, high, n=size, note=note, extra=extra)


def _for_each_attribute(key: str, forms: dict[str, str], rows: Callable[[Context, str], Any]) -> Compute:
    def compute(context: Context) -> Iterator[Result | Detail]:
        for part, name in in_turn(context, context.plan.protected):
            try:
                yield from rows(part, name)
            except UndefinedError as reason:
                yield from (Result(key, form, name, note=str(reason)) for form in forms)

    return compute


def residual_table(context: Context) -> pd.DataFrame:
    """Every audited row with its number in the file, its score, and its residual for each attribute and for all.

    Raises `InputError` where no row has a residual.
    """
    data = context.data
    columns: dict[str, Any] = {"row": data.row_numbers}
    if data.table.lines is not None:
        columns["line"] = data.table.lines[data.rows]
    for attribute in data.attributes:
        columns[f"group_{attribute.name}"] = pd.Categorical.from_codes(attribute.codes, pd.Index(attribute.labels))
    columns["score"] = data.score
    decisions = {} if data.decision is None else {"positive": np.where(data.decision < 0, np.nan, data.decision)}
    reasons = []
    for part, name in in_turn(context, [None, *context.plan.protected]):
        suffix = "" if name is None else f"_{name}"
        columns[f"residual{suffix}"] = np.nan
        try:
            columns[f"residual{suffix}"] = residual_score(part, name)
            if data.decision is not None and (data.decision >= 0).any():
                decisions[f"positive_after{suffix}"] = _decisions(part, name)[1]
        except UndefinedError as reason:
            reasons.append(str(reason))
    if len(reasons) > len(context.plan.protected):
        raise InputError(f"There are no residual scores. {reasons[-1]}")
    return pd.DataFrame(columns | decisions)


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
        forms=FORMS,
        pace="slow",
        honours=("cluster",),
        compute=_for_each_attribute("recoverability", FORMS, _recoverability_and_shapes),
        fitted=Portion(),
        corrections=(refitted(Portion()),),
        privacy=Privacy(
            RestsOn.EVERYONE,
            own_notes=True,
            tables=dict.fromkeys([*HISTOGRAM_DETAILS.values(), *CUMULATIVE_DETAILS.values()], BY_GROUP),
        ),
    ),
    Metric(
        key="residual_accuracy",
        title="Accuracy before and after residualising",
        explanation=(
            "The share of decisions that match the outcome, on the score and on the score with the attribute's share "
            "taken out, selecting the same number of people each time."
        ),
        source=SOURCE,
        question=Question.ALTERNATIVES,
        needs=(Need.SCORE, Need.DECISION, Need.OUTCOME, Need.ROWS),
        better="higher",
        unit="share",
        forms=FORMS,
        pace="slow",
        compute=_for_each_attribute("residual_accuracy", FORMS, _accuracy),
        fitted=Portion(forms=("residual",)),
        corrections=(refitted(Portion(forms=("residual",))),),
        privacy=Privacy(RestsOn.EVERYONE, own_notes=True),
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
        compute=_for_each_attribute("changed_decisions", CHANGES, _changed_decisions),
        fitted=Portion(),
        corrections=(refitted(Portion()),),
        privacy=Privacy(RestsOn.GROUP, no_group=RestsOn.EVERYONE, own_notes=True),
    ),
)
