"""Models that we train on the file, with and without each remedy. None of them is the audited system."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from fairdash.arrays import IntArray
from fairdash.errors import UndefinedError
from fairdash.formatting import Unit
from fairdash.metrics.base import Detail, Metric, Need, Question, Result
from fairdash.metrics.context import Context, once
from fairdash.metrics.further_keys import FurtherKey, with_interval
from fairdash.metrics.gaps.parity import gap_result, small_groups_note
from fairdash.metrics.reproducing import Correction, Portion
from fairdash.plan import Plan
from fairdash.repair.rows import Rows
from fairdash.stats.gaps.parity import multi_valued_gaps
from fairdash.stats.inference.counts import count_people

if TYPE_CHECKING:
    from fairdash.repair.comparison import RemedyTrials
    from fairdash.repair.fairshap import Attribution

REMEDIES = {
    "baseline": "Unchanged model",
    "repaired": "FairSHAP",
    "attribute_dropped": "Attribute dropped",
    "correlation_removed": "Correlation removal",
    "disparate_impact_removed": "Disparate impact removal",
}
ALTER_TEST_ROWS = ("correlation_removed", "disparate_impact_removed")
"""The remedies that must adjust each new person's inputs, according to their group, before deciding."""

_NEEDS = (Need.OUTCOME, Need.FEATURES, Need.ROWS)
_FAIRSHAP = "Zhu, Bian and You, “FairSHAP: Preprocessing for fairness through attribution-based data augmentation”"


def repaired_attribute(plan: Plan) -> str:
    return plan.repair.attribute or plan.protected[0]


def _training_rows(context: Context, name: str) -> tuple[Rows, IntArray]:
    """The people with a known group and outcome, and their positions in the dataset."""
    data, attribute = context.data, context.data.attribute(name)
    assert data.outcome is not None
    known = np.flatnonzero((attribute.codes >= 0) & (data.outcome >= 0))
    return Rows.of(data.features, attribute.codes == attribute.reference, data.outcome == 1).take(known), known


def _comparison(context: Context) -> RemedyTrials:
    settings = context.plan.repair
    return _compared(context, repaired_attribute(context.plan), settings.threshold, settings.folds)


# The settings are arguments, so that training for another attribute throws no finished models away.
@once("outcome", "features")
def _compared(context: Context, name: str, threshold: float, folds: int) -> RemedyTrials:
    from fairdash.repair.comparison import compare_remedies
    from fairdash.repair.learner import learner_for

    rows, seed = _training_rows(context, name)[0], context.plan.seed
    learn = learner_for(seed=seed)
    return compare_remedies(rows, learn, threshold=threshold, folds=folds, seed=seed, progress=context.progress)


@once("outcome", "features")
def _attribution(context: Context, name: str) -> Attribution:
    from fairdash.repair.fairshap import attribute_all
    from fairdash.repair.learner import learner_for

    seed = context.plan.seed
    return attribute_all(_training_rows(context, name)[0], learner_for(seed=seed), seed, context.progress)


def repaired_table(context: Context) -> pd.DataFrame:
    """The file's rows and columns, with each cell that FairSHAP edits replaced by its look-alike's own text."""
    from fairdash.repair.fairshap import copy_cells

    if lacking := _EDITS.lacking(context):
        raise UndefinedError(lacking)
    data, name = context.data, repaired_attribute(context.plan)
    attribution = _attribution(context, name)
    rows, edited = data.rows[_training_rows(context, name)[1]], attribution.edits(context.plan.repair.threshold)
    return copy_cells(data.table.frame, data.features.names, rows, attribution.donors, edited)


def _held_out_figure(key: str, figure: str, context: Context) -> Iterator[Result | Detail]:
    comparison, name = _comparison(context), repaired_attribute(context.plan)
    used, known, folds = len(comparison.rows_used), len(_training_rows(context, name)[1]), len(comparison.folds)
    sampled = f"From a random sample of {used:,} of {known:,} people. " if used < known else ""
    for remedy in REMEDIES:
        spread, change = comparison.figure(remedy, figure), comparison.change(remedy, figure)
        lacking = f"Undefined in {folds - spread.folds} of {folds} folds, where a group had nobody in this rate."
        extra = {"deviation": spread.deviation, "folds": spread.folds}
        if remedy != "baseline":
            extra |= {"change": change.mean, "change_low": change.low, "change_high": change.high}
        if key == "cells_changed":
            extra["alters_test_rows"] = remedy in ALTER_TEST_ROWS
        low, high = np.clip([spread.low, spread.high], 0, None if key == "data_fidelity" else 1)
        note = (sampled + (lacking if spread.folds < folds else "")).strip() or None
        yield Result(key, remedy, name, None, spread.mean, low, high, n=used, note=note, extra=extra)
    if key == "score_shift":
        shifts, columns = comparison.curve("score_shift"), len(context.plan.features)
        cells = used * (1 - 1 / comparison.folds_per_split) * columns
        curve = {
            "edits": [round(step.mean * cells) for step in comparison.curve("cells_changed")],
            "score_shift": [step.mean for step in shifts],
            "deviation": [step.deviation for step in shifts],
            "decision_flips": [step.mean for step in comparison.curve("decision_flips")],
        }
        yield Detail("repair_curve", name, curve)


def _widest_gaps(context: Context) -> Iterator[Result]:
    comparison, plan = _comparison(context), context.plan
    attribute = context.data.attribute(repaired_attribute(plan))
    groups = attribute.codes[_training_rows(context, attribute.name)[1][comparison.rows_used]]
    for remedy in REMEDIES:
        decisions = comparison.decisions(remedy).astype(np.int8)
        tally = count_people(groups, len(attribute.labels), decisions).tally("positive_rate")
        gap = multi_valued_gaps([tally], plan.min_group_size, plan.seed)["max_pairwise"]
        note = small_groups_note(attribute, tally, tally.large_enough(plan.min_group_size), plan.min_group_size)
        yield gap_result("repair_widest_gap", remedy, attribute.name, gap, len(groups), note)


def _edits(context: Context) -> Iterator[Result | Detail]:
    name, features = repaired_attribute(context.plan), context.data.features
    attribution = _attribution(context, name)
    rows, edited = _training_rows(context, name)[0], attribution.edits(context.plan.repair.threshold)
    people = edited.any(axis=1)
    for form, chosen in (("cells", edited), ("people", people)):
        yield Result("fairshap_edits", form, name, value=chosen.mean(), n=len(rows), extra={"count": chosen.sum()})
    moves = pd.DataFrame(np.abs(attribution.apply(rows.values, edited) - rows.values)).where(edited & ~rows.is_category)
    by_feature = {
        "feature": features.names,
        "edits": edited.sum(axis=0),
        "is_category": rows.is_category,
        "mean_move": moves.mean(),
    }
    yield Detail("repair_edits", name, by_feature)


def _no_empty_cells(portion: Portion) -> Correction:
    return Correction(
        format=3,
        why="FairSHAP could replace a value with its look-alike's empty cell, and now copies only real values.",
        portion=portion,
        applies=lambda context: bool(context.data.features.missing()),
    )


def _held_out(key: str, title: str, explanation: str, unit: Unit, better: Literal["lower", "higher"]) -> Metric:
    return Metric(
        key=key,
        title=f"Trained models: {title}",
        explanation=f"{explanation} Measured on models trained on this file, not on the audited system.",
        source=_FAIRSHAP,
        question=Question.ALTERNATIVES,
        needs=_NEEDS,
        better=better,
        unit=unit,
        compute=_widest_gaps
        if key == "repair_widest_gap"
        else partial(_held_out_figure, key, key.removeprefix("repair_")),
        forms=REMEDIES,
        corrections=(_no_empty_cells(Portion(forms=("repaired",))),),
        fitted=Portion(),
        pace="on request",
    )


_EDITS = Metric(
    key="fairshap_edits",
    title="FairSHAP's edits to the file",
    explanation="How much of the file FairSHAP edits to make the repaired training data.",
    source=_FAIRSHAP,
    question=Question.ALTERNATIVES,
    needs=_NEEDS,
    better="lower",
    unit="share",
    compute=_edits,
    corrections=(_no_empty_cells(Portion()),),
    fitted=Portion(),
    forms={"cells": "Feature cells edited", "people": "People with an edit"},
    pace="on request",
)

METRICS: tuple[Metric, ...] = (
    _held_out(
        "accuracy", "accuracy", "The share of held-out people whose outcome is predicted rightly.", "share", "higher"
    ),
    _held_out(
        "score_shift",
        "score shift",
        "How far the predicted chance of a positive outcome moves, on average, when only a person's group changes.",
        "points",
        "lower",
    ),
    _held_out(
        "repair_decision_flips",
        "decisions flipped (DR)",
        "The share of people whose decision changes when only their group changes.",
        "share",
        "lower",
    ),
    _held_out(
        "repair_demographic_parity",
        "demographic parity",
        "The gap between the reference group and everyone else in how often they get the positive decision.",
        "points",
        "lower",
    ),
    _held_out(
        "repair_equal_opportunity",
        "equal opportunity",
        "The gap between the reference group and everyone else in the true positive rate.",
        "points",
        "lower",
    ),
    _held_out(
        "repair_predictive_parity",
        "predictive parity",
        "The gap between the reference group and everyone else in how often a positive decision is right.",
        "points",
        "lower",
    ),
    _held_out(
        "repair_widest_gap",
        "widest gap between two groups",
        "The highest group's rate of positive decisions less the lowest group's.",
        "points",
        "lower",
    ),
    _held_out(
        "data_fidelity",
        "distortion of the data (data fidelity)",
        "How far a remedy moves the distribution of a training column, on average; 0 is not at all.",
        "number",
        "lower",
    ),
    _held_out("cells_changed", "cells changed", "The share of training cells that a remedy alters.", "share", "lower"),
    _EDITS,
)

FURTHER_KEYS = (
    FurtherKey("deviation", "The standard deviation over folds"),
    FurtherKey("folds", "How many folds the figure is defined in"),
    *with_interval("change", "The figure less the unchanged model's"),
    FurtherKey("alters_test_rows", "Whether the remedy must adjust each new person's inputs by their group"),
)

REPAIR_METRICS = tuple(metric.key for metric in METRICS)
