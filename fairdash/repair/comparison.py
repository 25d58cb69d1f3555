"""The remedies side by side, on the same held-out folds."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.progress import Progress, ignore_progress
from fairdash.repair.learner import Learner
from fairdash.repair.remedies import Fold, try_remedies
from fairdash.repair.rows import Rows
from fairdash.stats.inference.intervals import ALPHA
from fairdash.stats.runtime.threads import map_on_all_cores

HELD_OUT_WANTED = 20_000
MAX_SPLITS = 4
"""A small file is split afresh until enough rows have been held out: one split's luck can outweigh a remedy."""

MAX_ROWS, MAX_ROWS_WHEN_WIDE, WIDE = 50_000, 10_000, 15
"""Past these, a sample is compared. Shapley values cost far more for rows that differ in many columns."""


class FoldMean(NamedTuple):
    """A figure's mean over the folds in which it is defined, their standard deviation, and a 95% interval."""

    mean: float
    deviation: float
    low: float
    high: float
    folds: int


@dataclass(frozen=True)
class RemedyTrials:
    folds: list[Fold]
    folds_per_split: int
    held_out: list[IntArray]
    """Each fold's test rows, as positions among the rows given."""

    @property
    def rows_used(self) -> IntArray:
        return np.concatenate(self.held_out[: self.folds_per_split])

    def decisions(self, remedy: str) -> BoolArray:
        """A held-out decision for each of `rows_used`."""
        return np.concatenate([fold.remedies[remedy].decisions for fold in self.folds[: self.folds_per_split]])

    def by_fold(self, remedy: str, figure: str) -> FloatArray:
        return np.array([fold.remedies[remedy].figures[figure] for fold in self.folds])

    def figure(self, remedy: str, figure: str) -> FoldMean:
        return fold_mean(self.by_fold(remedy, figure), self.folds_per_split)

    def means(self) -> pd.DataFrame:
        """A row for each remedy and a column for each figure."""
        trials = self.folds[0].remedies.items()
        means = {remedy: {name: self.figure(remedy, name).mean for name in trial.figures} for remedy, trial in trials}
        return pd.DataFrame(means).T

    def change(self, remedy: str, figure: str) -> FoldMean:
        """The remedy's figure less the unchanged model's, paired fold by fold."""
        return fold_mean(self.by_fold(remedy, figure) - self.by_fold("baseline", figure), self.folds_per_split)

    def curve(self, figure: str) -> list[FoldMean]:
        """A figure as FairSHAP's edits are applied, largest Shapley value first."""
        steps = np.array([[trial.figures[figure] for trial in fold.curve] for fold in self.folds])
        return [fold_mean(step, self.folds_per_split) for step in steps.T]


def compare_remedies(
    rows: Rows,
    learn: Learner,
    *,
    threshold: float = 0.05,
    folds: int = 5,
    seed: int = 0,
    progress: Progress = ignore_progress,
) -> RemedyTrials:
    """Train every remedy on each fold's training rows, and measure it on the rows held out."""
    random = np.random.default_rng(seed)
    used = rows.content_order()
    limit = MAX_ROWS if len(rows.is_category) <= WIDE else MAX_ROWS_WHEN_WIDE
    if len(used) > limit:
        used = random.choice(used, limit, replace=False)
    rows.take(used).require_enough(folds)
    splits = min(math.ceil(HELD_OUT_WANTED / len(used)), MAX_SPLITS)
    held_out = [test for _ in range(splits) for test in _deal(rows, random.permutation(used), folds)]
    done = np.zeros(len(held_out))

    def run(index: int) -> Fold:
        def report(share: float) -> None:
            done[index] = share
            progress(float(done.mean()))

        train, test = used[~np.isin(used, held_out[index])], held_out[index]
        return try_remedies(rows.take(train), rows.take(test), learn, threshold, seed, report)

    return RemedyTrials(map_on_all_cores(run, range(len(held_out)), ignore_progress), folds, held_out)


def fold_mean(by_fold: FloatArray, folds_per_split: int) -> FoldMean:
    """Folds share training rows, so the interval is widened as in Nadeau and Bengio's corrected resampled t."""
    defined = by_fold[~np.isnan(by_fold)]
    count = len(defined)
    if count < 2:
        return FoldMean(float(defined[0]) if count else math.nan, math.nan, math.nan, math.nan, count)
    mean, deviation = float(defined.mean()), float(defined.std(ddof=1))
    error = deviation * math.sqrt(1 / count + 1 / (folds_per_split - 1))
    reach = float(special.stdtrit(count - 1, 1 - ALPHA / 2)) * error
    return FoldMean(mean, deviation, mean - reach, mean + reach, count)


def _deal(rows: Rows, shuffled: IntArray, folds: int) -> list[IntArray]:
    """Deal like cards, so that every fold gets its share of each outcome in each group, however rare."""
    in_strata = shuffled[np.lexsort((rows.is_reference[shuffled], rows.outcome[shuffled]))]
    return [in_strata[fold::folds] for fold in range(folds)]
