"""A model of our own, fitted to the file's decisions, for auditors who cannot reach the audited system."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from fairdash.arrays import FloatArray, IntArray
from fairdash.data.dataset import Dataset
from fairdash.data.roles.attributes import Attribute
from fairdash.errors import UndefinedError
from fairdash.models.answers import recorded_decisions
from fairdash.models.trials import Examination, Trial, plan_trials
from fairdash.progress import Progress, part_of
from fairdash.stats.individuals.swaps import Answers
from fairdash.stats.inference.folds import deal_folds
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
    ranked = np.lexsort((decisions, *inputs.T))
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
    kinds = ["c" if attribute.numbers is None else "q" for attribute in data.attributes]
    kinds += ["q"] * len(data.features.numeric_names) + ["c"] * len(data.features.categorical_names)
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
            rows[:, data.plan.protected.index(one.attribute.name)] = _single_precision(values[column])
        return answers(rows, folds[trial.members])

    before = answers(inputs, folds)
    sampled_from = len(decided) if len(decided) > len(people) else None
    examination = Examination(people, plan_trials(data, people), before, answer, sampled_from=sampled_from)
    weights = data.design.take(people).weights
    agreement = float(np.average(before.decisions == decisions[people], weights=weights))
    masses = np.bincount(classes, weights)
    return StandIn(examination, agreement, guessing=masses.max() / masses.sum())


def _inputs(data: Dataset) -> FloatArray:
    attributes = [np.where(a.codes < 0, np.nan, a.codes) if a.numbers is None else a.numbers for a in data.attributes]
    return _single_precision(np.column_stack([*attributes, data.features.numeric, data.features.codes]))


def _single_precision(values: ArrayLike) -> FloatArray:
    return np.clip(values, -1e38, 1e38).astype(np.float32)


def _dealt(attribute: Attribute, order: IntArray) -> Attribute:
    numbers = None if attribute.numbers is None else attribute.numbers[order]
    return replace(attribute, codes=attribute.codes[order], numbers=numbers)


def _train(
    rows: FloatArray, classes: IntArray, count: int, kinds: Sequence[str], progress: Progress
) -> xgboost.Booster:
    class Report(xgboost.callback.TrainingCallback):
        def after_iteration(self, model: object, epoch: int, evals_log: object) -> bool:
            progress((epoch + 1) / _ROUNDS)
            return False

    goal = {"objective": "binary:logistic"} if count == 2 else {"objective": "multi:softprob", "num_class": count}
    # One thread gives the same trees on every machine, and leaves the other cores to other visitors.
    settings = {"max_depth": 5, "eta": 0.2, "base_score": 0.5, "nthread": 1}
    matrix = xgboost.DMatrix(rows, classes, feature_types=list(kinds), enable_categorical=True, nthread=1)
    return xgboost.train(goal | settings, matrix, _ROUNDS, callbacks=[Report()])
