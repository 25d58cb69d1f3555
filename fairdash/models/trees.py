"""Boosted trees of our own, for stand-ins and for the search for an alternative."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from fairdash.arrays import FloatArray
from fairdash.progress import Progress
from fairdash.stats.runtime.xgboost_library import xgboost


def single_precision(values: ArrayLike) -> FloatArray:
    return np.clip(values, -1e38, 1e38).astype(np.float32)


def train_trees(
    rows: FloatArray,
    labels: ArrayLike,
    is_category: Sequence[bool],
    settings: Mapping[str, object],
    *,
    rounds: int,
    progress: Progress,
    weights: ArrayLike | None = None,
) -> xgboost.Booster:
    class Report(xgboost.callback.TrainingCallback):
        def after_iteration(self, model: object, epoch: int, evals_log: object) -> bool:
            progress((epoch + 1) / rounds)
            return False

    kinds = ["c" if each else "q" for each in is_category]
    # One thread gives the same trees on every machine, and leaves the other cores to other visitors.
    matrix = xgboost.DMatrix(rows, labels, weight=weights, feature_types=kinds, enable_categorical=True, nthread=1)
    return xgboost.train({**settings, "nthread": 1}, matrix, rounds, callbacks=[Report()], verbose_eval=False)
