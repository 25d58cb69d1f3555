"""Measures that put further questions to a live model: counterfactuals, proxies and explanations."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.data.columns.values import quote_some
from fairdash.data.roles.attributes import Attribute
from fairdash.errors import UndefinedError
from fairdash.metrics.base import Detail, Metric, Need, Question, Result, for_each_attribute
from fairdash.metrics.context import Context, once
from fairdash.metrics.individuals.risk import (
    FORMS,
    KEPT_IN_STEP,
    NO_SCORE,
    SYSTEM_PARTS,
    checked_model,
    measure_trial,
    risk_results,
)
from fairdash.models.trials import CheckedModel, Trial
from fairdash.plan import AttributeSettings
from fairdash.progress import Progress, part_of
from fairdash.stats.individuals.additive import GroupEffect
from fairdash.stats.individuals.explanations import explanation_gap
from fairdash.stats.individuals.shapley import shapley_values
from fairdash.stats.individuals.swaps import Answers

PAIRS_EACH_WAY = 50
_EXACT_INPUTS = 10
_CAUSAL_FORMS = {form: FORMS[form] for form in ("all_groups", "score_shift")}


def _influenced(context: Context, name: str) -> tuple[str, ...]:
    return context.plan.attributes.get(name, AttributeSettings()).influences


def _moved_by_its_influences(metric: str, context: Context, name: str) -> list[Result | Detail]:
    return _moved_by(context, metric, name, _influenced(context, name))


def _moved_features(metric: str, context: Context) -> Iterator[Result | Detail]:
    names = context.plan.protected
    if not any(_influenced(context, name) for name in names):
        raise UndefinedError("Needs your view of which features each attribute influences: mark them on Attributes.")
    return for_each_attribute(metric, _CAUSAL_FORMS, partial(_moved_by_its_influences, metric), context)


@once(*SYSTEM_PARTS)
def _moved_by(context: Context, metric: str, name: str, influenced: tuple[str, ...]) -> list[Result | Detail]:
    if not influenced:
        raise UndefinedError(f"No feature is marked as influenced by “{name}”.")
    data, model = context.data, checked_model(context)
    inputs, numeric = model.scorer.inputs, data.features.numeric_names
    if coded := [f for f in influenced if f not in numeric or (f in inputs and inputs[f].dtype.kind not in "iuf")]:
        raise UndefinedError(f"Only numbers can be shifted, and {quote_some(coded)} holds categories. Unmark it.")
    examination = model.examination()
    trial = next(trial for trial in examination.trials if trial.name == name)
    (one,) = trial.destinations
    groups = one.number(one.attribute.codes)
    values = {feature: data.features.numeric[:, numeric.index(feature)] for feature in influenced}
    known = groups >= 0
    weights = data.design.take(known).weights
    effects = {f: GroupEffect.fit(values[f][known], groups[known], len(one.groups), weights) for f in influenced}
    people, rows = model.people[trial.members], model.rows(trial.members)

    def answer(trial: Trial, swap: int, targets: IntArray, progress: Progress) -> Answers:
        changed = model.swapped_cells(trial, targets) if metric == "counterfactual_fairness" else {}
        for feature in filter(inputs.__contains__, influenced):
            moved = effects[feature].move(values[feature][people], groups[people], targets[:, 0])
            changed[feature] = _like(rows[feature], moved)
        return model.answer_with(trial, changed, progress)

    changes = measure_trial(replace(examination, answer=answer), trial, None, context.progress)
    assumption = (
        f"Assumes that “{name}” causes the whole difference between group averages in {quote_some(influenced)}."
    )
    results = [
        result if result.value is None else replace(result, note=assumption)
        for result in risk_results(metric, data, examination, trial, changes)
        if result.form in _CAUSAL_FORMS
    ]
    order = np.argsort(one.groups)
    means = {
        "feature": np.repeat(influenced, len(order)),
        "group": np.tile(np.array(one.labels, object)[order], len(influenced)),
        "n": np.tile(one.attribute.sizes[one.groups[order]], len(influenced)),
        "mean": np.concatenate([effects[feature].means[order] for feature in influenced]),
    }
    return [*results, Detail("influenced_means", name, means)]


def _like(own: pd.Series, moved: FloatArray) -> Any:
    """In the column's own type. A cell that counts as missing, such as a code of 8888, is left as it is."""
    values = pd.Series(np.where(np.isnan(moved), own.to_numpy(float, na_value=np.nan), moved))
    if own.dtype.kind != "f":
        # A shift can take a count below zero or a small integer type past its range.
        limits = np.iinfo(getattr(own.dtype, "numpy_dtype", own.dtype))
        values = values.clip(limits.min, limits.max)
    return values.astype(own.dtype).array


def _procedural_fairness(context: Context) -> Iterator[Result | Detail]:
    if checked_model(context).before.scores is None:
        raise UndefinedError(f"{NO_SCORE} Explanations need a score to share out among the inputs.")
    return for_each_attribute("procedural_fairness", [None], _explained, context)


@once(*SYSTEM_PARTS)
def _explained(context: Context, name: str) -> list[Result | Detail]:
    model, attribute, plan = checked_model(context), context.data.attribute(name), context.plan
    ranked = _in_order_of_content(model)
    pairs = _matched_pairs(model, attribute, ranked, part_of(context.progress, 0, 2))
    players = [column for column in model.scorer.inputs.columns if column in plan.features + plan.protected]
    if not players:
        raise UndefinedError("The model reads none of the columns that are marked as features or attributes.")
    shares = _attributions(model, pairs.ravel(), ranked, players, part_of(context.progress, 1, 2))
    reference, others = shares.reshape(2, pairs.shape[1], len(players))
    gap = explanation_gap(reference, others, seed=plan.seed)
    note = f"From {len(others)} randomly chosen matched pairs: “{attribute.labels[attribute.reference]}” and the rest."
    if len(players) > _EXACT_INPUTS:
        note += " Shapley values are sampled."
    return [
        Result(
            "procedural_fairness",
            None,
            name,
            None,
            gap.mmd,
            p=gap.p,
            n=len(others),
            note=note,
            extra={"chance": gap.chance},
        ),
        Detail(
            "explanations", name, {"input": players, "reference": reference.mean(axis=0), "others": others.mean(axis=0)}
        ),
    ]


def _in_order_of_content(model: CheckedModel) -> IntArray:
    """Draws and ties follow this order, so that the order of the file's rows decides nothing."""
    features, people = model.data.features.take(model.people), model.people
    groups = [(one.codes if one.numbers is None else one.numbers)[people] for one in model.data.attributes]
    return np.lexsort((*groups, *features.codes.T, *features.numeric.T))


def _matched_pairs(model: CheckedModel, attribute: Attribute, ranked: IntArray, progress: Progress) -> IntArray:
    """(2, pairs): people of the reference group above their nearest match outside it, drawn from both sides."""
    from fairdash.stats.individuals.hfm import unit_scaled
    from fairdash.stats.individuals.neighbours import nearest_in_other_group

    codes, features = attribute.codes[model.people[ranked]], model.data.features.take(model.people[ranked])
    sides = np.where(codes < 0, -1, codes != attribute.reference)
    if not ((sides == 0).any() and (sides == 1).any()):
        raise UndefinedError("Only one side of the comparison has people with a score.")
    nearest = nearest_in_other_group(unit_scaled(features.numeric), features.codes, sides, progress=progress)[1]
    random = np.random.default_rng(model.data.plan.seed)
    inside, outside = (random.permutation(np.flatnonzero(sides == side))[:PAIRS_EACH_WAY] for side in (0, 1))
    return ranked[np.hstack([[inside, nearest[inside]], [nearest[outside], outside]])]


def _attributions(
    model: CheckedModel, members: IntArray, ranked: IntArray, players: list[str], progress: Progress
) -> FloatArray:
    """Each member's score, less that of a typical person, shared out among the players."""
    own, everyone = model.rows(members), model.rows(ranked)
    choices = {
        column: pd.concat([own[column], everyone[column].take([_typical(everyone[column])])]) for column in players
    }

    def score(people: IntArray, present: BoolArray) -> FloatArray:
        rows = own.take(people).reset_index(drop=True)
        for column, kept in zip(players, present.T, strict=True):
            rows[column] = choices[column].take(np.where(kept, people, len(own))).reset_index(drop=True)
        scores = model.answer(rows, lambda share: progress(0)).scores
        assert scores is not None
        return np.where(np.isfinite(scores), scores, np.nan)

    # Every input plays for everyone, so that all are explained by the same orderings and sampling adds no difference.
    plays = np.ones((len(members), len(players)), bool)
    return shapley_values(plays, score, seed=model.data.plan.seed, exact_up_to=_EXACT_INPUTS, progress=progress)


def _typical(column: pd.Series) -> int:
    """A row that holds the median, or the commonest category."""
    known = np.flatnonzero(column.notna())
    if not known.size:
        return 0
    if column.dtype.kind in "iuf":
        return int(known[np.argsort(column.to_numpy()[known])[(len(known) - 1) // 2]])
    codes = pd.factorize(column)[0][known]
    return int(known[np.argmax(codes == np.bincount(codes).argmax())])


METRICS: tuple[Metric, ...] = (
    Metric(
        key="counterfactual_fairness",
        title="Counterfactual fairness",
        explanation=(
            "The share of people whose decision changes in another group, when the features that you say the attribute "
            "influences shift by the difference between the groups' averages. It is only as sound as that assumption."
        ),
        source="Kusner, Loftus, Russell and Silva, “Counterfactual Fairness”",
        question=Question.INFLUENCE,
        needs=(Need.SYSTEM, Need.FEATURES, Need.ROWS),
        better="lower",
        unit="share",
        forms=_CAUSAL_FORMS,
        compute=partial(_moved_features, "counterfactual_fairness"),
        honours=("cluster", "weight"),
        corrections=(KEPT_IN_STEP,),
        pace="slow",
    ),
    Metric(
        key="proxy_discrimination",
        title="Proxy discrimination",
        explanation=(
            "The share of people whose decision changes when only the features that you say the attribute influences "
            "shift to another group's level, the attribute itself staying as it is."
        ),
        source="Kilbertus and others, “Avoiding Discrimination through Causal Reasoning”",
        question=Question.INFLUENCE,
        needs=(Need.SYSTEM, Need.FEATURES, Need.ROWS),
        better="lower",
        unit="share",
        forms=_CAUSAL_FORMS,
        compute=partial(_moved_features, "proxy_discrimination"),
        honours=("cluster", "weight"),
        pace="slow",
    ),
    Metric(
        key="procedural_fairness",
        title="Procedural fairness by explanations",
        explanation=(
            "Do matched people get their scores for the same reasons? Each score is shared out among the inputs, and "
            "the reference group's shares are compared with those of look-alikes outside it. 0 means the same reasons."
        ),
        source="Wang, Huang and Yao, “Procedural Fairness in Machine Learning”",
        question=Question.PROCESS,
        needs=(Need.SYSTEM, Need.FEATURES, Need.ROWS),
        better="lower",
        unit="number",
        compute=_procedural_fairness,
        pace="on request",
    ),
)
