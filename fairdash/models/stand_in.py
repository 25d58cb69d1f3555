"""Models of our own, fitted to the file's decisions or scores, for auditors who cannot reach the audited system."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.metrics import r2_score

from fairdash.arrays import FloatArray, IntArray
from fairdash.data.dataset import Dataset
from fairdash.data.roles.attributes import Attribute
from fairdash.errors import UndefinedError
from fairdash.models.answers import recorded_decisions
from fairdash.models.trees import single_precision, train_trees
from fairdash.models.trials import Examination, Trial, plan_trials
from fairdash.progress import Progress, part_of
from fairdash.stats.alternatives.splits import split_people
from fairdash.stats.individuals.swaps import Answers
from fairdash.stats.inference.folds import content_order, deal_folds
from fairdash.stats.runtime.xgboost_library import xgboost

FOLDS = 3
FEWEST_PEOPLE = 30
MOST_PEOPLE = 50_000
_ROUNDS = 100


@dataclass(frozen=True)
class StandIn:
    examination: Examination
    agreement: float
    """The share of held-out decisions that it gets right."""
    guessing: float
    """The same for always answering with the commonest decision."""


def fit_stand_in(data: Dataset, progress: Progress, *, shuffled: bool = False) -> StandIn:
    """Each person is scored by trees that never saw them.

    With `shuffled`, people's attributes are dealt out at random first, so whatever risk is then read is noise.
    """
    decisions = recorded_decisions(data)
    assert decisions is not None
    random = np.random.default_rng(data.plan.seed)
    inputs = _inputs(data)
    # Sorted by content before any draw, so that the order of the file's rows decides nothing.
    ranked = content_order((decisions, *inputs.T), data.design)
    decided = ranked[decisions[ranked] >= 0]
    people = random.permutation(decided)[:MOST_PEOPLE]
    found, classes = np.unique(decisions[people], return_inverse=True)
    if len(people) < FEWEST_PEOPLE or len(found) < 2:
        raise UndefinedError(f"A stand-in needs {FEWEST_PEOPLE} people or more to learn from, not all decided alike.")
    if shuffled:
        dealt = np.arange(len(data))
        dealt[people] = random.permutation(people)
        data = replace(data, attributes=tuple(_dealt(attribute, dealt) for attribute in data.attributes))
        inputs = _inputs(data)
    inputs, folds = inputs[people], deal_folds(people, data.design.clusters, FOLDS)
    if folds.max() < FOLDS - 1:
        raise UndefinedError(f"A stand-in needs decisions from {FOLDS} clusters or more.")
    kinds = _is_category(data)
    boosters = [
        _train(inputs[folds != fold], classes[folds != fold], len(found), kinds, part_of(progress, fold, FOLDS))
        for fold in range(FOLDS)
    ]

    def answers(rows: FloatArray, folds: IntArray) -> Answers:
        chances = np.empty((len(rows), 1 if len(found) == 2 else len(found)))
        for fold in np.unique(folds):
            chances[folds == fold] = boosters[fold].inplace_predict(rows[folds == fold]).reshape(-1, chances.shape[1])
        if len(found) > 2:
            return Answers(None, found[chances.argmax(axis=1)])
        return Answers(chances[:, 0], found[(chances[:, 0] > 0.5).astype(int)])

    def answer(trial: Trial, number: int, targets: IntArray, progress: Progress) -> Answers:
        rows = inputs[trial.members]
        for one, column in zip(trial.destinations, targets.T, strict=True):
            values = one.groups if one.medians is None else one.medians
            rows[:, data.plan.protected.index(one.attribute.name)] = single_precision(values[column])
        return answers(rows, folds[trial.members])

    before = answers(inputs, folds)
    sampled_from = len(decided) if len(decided) > len(people) else None
    examination = Examination(people, plan_trials(data, people), before, answer, sampled_from=sampled_from)
    weights = data.design.take(people).weights
    agreement = float(np.average(before.decisions == decisions[people], weights=weights))
    masses = np.bincount(classes, weights)
    return StandIn(examination, agreement, guessing=masses.max() / masses.sum())


@dataclass(frozen=True, eq=False)
class ScoreStandIn:
    names: list[str]
    inputs: FloatArray
    """Every row of the dataset: its attributes, then its features."""
    is_category: list[bool]
    trained_on: IntArray
    predict: Callable[[FloatArray], FloatArray]
    fit: float
    """R² on the half of the people that it was not trained on."""


def fit_score_stand_in(data: Dataset, progress: Progress) -> ScoreStandIn:
    """It is given the attributes too, or it would put down their direct effect to whatever goes with them."""
    assert data.score is not None
    inputs, scored, is_category = _inputs(data), np.flatnonzero(~np.isnan(data.score)), _is_category(data)
    half = min(0.5, MOST_PEOPLE / max(len(scored), 1) / 2)
    train, test = split_people(scored, [data.score, *inputs.T], data.design, (half, half), data.plan.seed)
    if min(train.counts.sum(), test.counts.sum()) < FEWEST_PEOPLE or not (
        np.ptp(data.score[train.rows]) and np.ptp(data.score[test.rows])
    ):
        raise UndefinedError(f"A stand-in needs some {2 * FEWEST_PEOPLE} people or more, whose scores differ.")
    centre, scale = data.score[train.rows].mean(), np.ptp(data.score[train.rows])
    booster = train_trees(
        inputs[train.rows],
        (data.score[train.rows] - centre) / scale,
        is_category,
        {"max_depth": 4, "eta": 0.2, "min_child_weight": 5},
        rounds=_ROUNDS,
        progress=progress,
        weights=train.design(data.design).masses,
    )

    def predict(rows: FloatArray) -> FloatArray:
        return centre + scale * np.asarray(booster.inplace_predict(rows), float)

    held_out = ((each - centre) / scale for each in (data.score[test.rows], predict(inputs[test.rows])))
    fit = r2_score(*held_out, sample_weight=test.design(data.design).masses)
    names = [*(attribute.name for attribute in data.attributes), *data.features.names]
    return ScoreStandIn(names, inputs, is_category, train.rows, predict, float(fit))


def _inputs(data: Dataset) -> FloatArray:
    attributes = [np.where(a.codes < 0, np.nan, a.codes) if a.numbers is None else a.numbers for a in data.attributes]
    return single_precision(np.column_stack([*attributes, data.features.numeric, data.features.codes]))


def _is_category(data: Dataset) -> list[bool]:
    attributes = [attribute.numbers is None for attribute in data.attributes]
    return attributes + [name in data.features.categorical_names for name in data.features.names]


def _dealt(attribute: Attribute, order: IntArray) -> Attribute:
    numbers = None if attribute.numbers is None else attribute.numbers[order]
    return replace(attribute, codes=attribute.codes[order], numbers=numbers)


def _train(
    rows: FloatArray, classes: IntArray, count: int, is_category: Sequence[bool], progress: Progress
) -> xgboost.Booster:
    goal = {"objective": "binary:logistic"} if count == 2 else {"objective": "multi:softprob", "num_class": count}
    settings = goal | {"max_depth": 5, "eta": 0.2, "base_score": 0.5}
    return train_trees(rows, classes, is_category, settings, rounds=_ROUNDS, progress=progress)
