"""The search for a less discriminatory alternative: models that drop some features, and never see a group."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairdash.arrays import FloatArray, IntArray
from fairdash.data.dataset import Dataset
from fairdash.data.roles.features import MISSING_LEVEL, Features
from fairdash.errors import UndefinedError
from fairdash.models.trees import single_precision, train_trees
from fairdash.progress import Progress, ignore_progress, part_of
from fairdash.repair.rows import FEWEST_PEOPLE, MAX_LEVELS
from fairdash.stats.alternatives.gains import DecidedPeople, Disparity, narrowing, promise
from fairdash.stats.alternatives.splits import Split
from fairdash.stats.runtime.xgboost_library import xgboost

DEPTHS = (1, 3, 5)
MOST_DROPPED = 3
_ROUNDS = 60


@dataclass(frozen=True)
class Candidate:
    dropped: frozenset[str]
    depth: int


class Trainer:
    """Trains each candidate once, on one part of the file, to predict the outcome."""

    def __init__(self, data: Dataset, part: Split) -> None:
        assert data.outcome is not None
        is_known = data.outcome[part.rows] >= 0
        self._data, self._part = data, Split(part.rows[is_known], part.counts[is_known])
        self._outcome = data.outcome[self._part.rows]
        if np.bincount(self._outcome, self._part.counts, 2).min() < FEWEST_PEOPLE:
            raise UndefinedError("Too few people have one of the two outcomes to train a model on a part of the file.")
        self._categories = _categories(data.features)
        self._rows = self._inputs(self._part.rows)
        self._models: dict[Candidate, xgboost.Booster] = {}

    def _inputs(self, rows: IntArray) -> FloatArray:
        features, columns = self._data.features.take(rows), []
        for name, levels, codes in zip(features.categorical_names, features.levels, features.codes.T, strict=True):
            numbers = {level: number for number, level in enumerate(self._categories[name])}
            columns.append(np.array([numbers.get(level, np.nan) for level in levels])[codes])
        return single_precision(np.column_stack([features.numeric, *columns]))

    def _kept(self, candidate: Candidate) -> list[str]:
        return [name for name in self._data.features.names if name not in candidate.dropped]

    def _columns(self, inputs: FloatArray, candidate: Candidate) -> FloatArray:
        return inputs[:, [name not in candidate.dropped for name in self._data.features.names]]

    def _model(self, candidate: Candidate, progress: Progress = ignore_progress) -> xgboost.Booster:
        if candidate not in self._models:
            depth = candidate.depth
            self._models[candidate] = train_trees(
                self._columns(self._rows, candidate),
                self._outcome,
                [name in self._categories for name in self._kept(candidate)],
                {"objective": "binary:logistic", "max_depth": depth, "eta": 0.4 / depth**0.5, "min_child_weight": 3},
                rounds=_ROUNDS,
                progress=progress,
                weights=self._part.design(self._data.design).masses,
            )
        return self._models[candidate]

    def scores(self, candidate: Candidate, rows: IntArray, progress: Progress = ignore_progress) -> FloatArray:
        """Each row's chance of the positive outcome."""
        inputs = self._columns(self._inputs(rows), candidate)
        return np.asarray(self._model(candidate, progress).inplace_predict(inputs), float)

    def model_file(self, candidate: Candidate, cutoff: float, share_at_cutoff: float) -> bytes:
        """XGBoost's own JSON, with what else is needed to decide by it among the model's attributes.

        A score above the cutoff gets the positive decision, and so does the given share of those exactly at it.
        """
        model, kept = self._model(candidate).copy(), self._kept(candidate)
        # XGBoost allows none of these signs in a name.
        model.feature_names = [re.sub(r"[\[\]<]", "_", name) for name in kept]
        model.set_attr(cutoff=repr(cutoff), share_at_cutoff=repr(share_at_cutoff))
        model.set_attr(categories=json.dumps([self._categories.get(name, []) for name in kept]))
        return bytes(model.save_raw("json"))


def _categories(features: Features) -> dict[str, list[str]]:
    """The commonest levels, sorted as pandas would number them. Any other counts as missing."""
    named = zip(features.categorical_names, features.levels, strict=True)
    return {name: sorted(set(levels[:MAX_LEVELS]) - {MISSING_LEVEL}) for name, levels in named}


def towards_favourable(data: Dataset, scores: FloatArray) -> FloatArray:
    """Chances of the positive outcome, turned so that the highest get the favourable decision."""
    return scores if data.plan.positive_is == "favourable" else -scores


def search(
    trainer: Trainer,
    data: Dataset,
    rows: IntArray,
    people: DecidedPeople,
    *,
    disparity: Disparity,
    droppable: Sequence[str],
    tolerance: float,
    progress: Progress,
) -> list[Candidate]:
    """Every candidate tried, the most promising first, judged on `people`, who are the dataset's `rows`.

    Features are dropped one at a time: each time the one that narrows the gap most while accuracy stays within the
    tolerance. Each subset on that path is tried at every depth.
    """
    rounds = min(MOST_DROPPED, len(droppable), len(data.features.names) - 1)
    most = len(DEPTHS) + sum(len(droppable) - done + len(DEPTHS) - 1 for done in range(rounds))
    tried: dict[Candidate, FloatArray] = {}

    def decisions(candidate: Candidate) -> FloatArray:
        if candidate not in tried:
            scores = trainer.scores(candidate, rows, part_of(progress, len(tried), most))
            tried[candidate] = people.select_as_many(towards_favourable(data, scores))
        return tried[candidate]

    def progress_made(candidate: Candidate) -> tuple[float, float]:
        chance = decisions(candidate)
        gain = narrowing(people.gain(chance, disparity))
        return min(people.accuracy(chance).value + tolerance, 0), -math.inf if math.isnan(gain) else gain

    unreduced = [Candidate(frozenset(), depth) for depth in DEPTHS]
    latest = max(unreduced, key=lambda candidate: people.accuracy(decisions(candidate)).after)
    for _ in range(rounds):
        steps = [Candidate(latest.dropped | {name}, latest.depth) for name in droppable if name not in latest.dropped]
        latest = max(steps, key=progress_made)
        for depth in DEPTHS:
            decisions(Candidate(latest.dropped, depth))
    return sorted(tried, key=lambda candidate: promise(people, tried[candidate], disparity, tolerance), reverse=True)
