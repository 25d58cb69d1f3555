"""The learners behind every figure, cross-fitted: linear models, boosted trees on top of them, and a pruned tree."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from fairdash.arrays import FloatArray, IntArray
from fairdash.progress import Progress, ignore_progress
from fairdash.stats.runtime.threads import map_on_all_cores
from fairdash.stats.scores.protected_share.design import EncodedRows
from fairdash.stats.scores.protected_share.linear import LinearSolver, Target, linear_margins
from fairdash.stats.scores.protected_share.trees import Booster, Boosting, Tree, best_category, pruned_tree
from fairdash.stats.scores.protected_share.units import FOLDS, Units

TREES_EARN_AT_Z = 2.0
_ROUNDS_PER_CHECK = 10
_WORTHWHILE_GAIN = 1e-3
"""Boosting ends once ten rounds remove less than this share of the loss that knowing nothing would have."""


@dataclass(frozen=True)
class FittedLearner:
    coefficients: FloatArray
    trees: tuple[Tree, ...] = ()

    def margins(self, design: EncodedRows) -> FloatArray:
        margins = linear_margins(design.linear, self.coefficients)
        for tree in self.trees:
            tree.add_to(margins, design)
        return margins


@dataclass(frozen=True)
class CrossFit:
    """A model for each fold, fitted without it, and last, where it was asked for, one of everybody."""

    models: tuple[FittedLearner, ...]
    held_out: FloatArray
    """Each person's margins from the model that did not see them."""
    loss: FloatArray


class Learner:
    """Fits one target from one design. Each fit keeps to one thread, so no result depends on the number of cores."""

    def __init__(
        self, design: EncodedRows, target: Target, units: Units, folds: int = FOLDS, *, and_everybody: bool = True
    ) -> None:
        self.design, self.target, self.units = design, target, units
        self._folds = units.folds(folds)
        left_out = [*self._folds, slice(0, 0)] if and_everybody else self._folds
        self._training = [np.delete(np.arange(len(design)), fold) for fold in left_out]
        self._solver = LinearSolver(design, target)

    def _cross_fit(self, models: Sequence[FittedLearner], margins: Sequence[FloatArray] | None = None) -> CrossFit:
        if margins is None:
            parts = [model.margins(self.design.take(fold)) for model, fold in zip(models, self._folds, strict=False)]
        else:
            parts = [each[:, fold] for each, fold in zip(margins, self._folds, strict=False)]
        held_out = np.hstack(parts)
        return CrossFit(tuple(models), held_out, self.target.loss(held_out))

    def linear(self) -> CrossFit:
        def fit(rows: IntArray) -> FittedLearner:
            if len(rows) == len(self.design):
                return FittedLearner(self._solver.coefficients)
            return FittedLearner(self._solver.refit(self.design.linear[rows], self.target.take(rows)))

        return self._cross_fit(map_on_all_cores(fit, self._training, ignore_progress))

    def one_category(self) -> CrossFit:
        fit = partial(best_category, self.design, self.target)
        return self._of_trees(map_on_all_cores(fit, self._training, ignore_progress))

    def one_tree(self) -> CrossFit:
        fit = partial(pruned_tree, self.design, self.target)
        return self._of_trees(map_on_all_cores(fit, self._training, ignore_progress))

    def _of_trees(self, trees: Sequence[Tree]) -> CrossFit:
        return self._cross_fit([FittedLearner(np.zeros_like(self._solver.coefficients), (tree,)) for tree in trees])

    def boosted(self, linear: CrossFit, settings: Boosting, progress: Progress) -> CrossFit:
        """Boost all folds in step until the held-out loss stops falling. Without a clear gain, gives `linear` back."""
        boosters = [
            Booster(self.design, self.target, rows, model.margins(self.design), settings)
            for model, rows in zip(linear.models, self._training, strict=True)
        ]
        worthwhile = _WORTHWHILE_GAIN * self.target.loss(self.target.prior()).mean()
        best = linear
        for rounds in range(0, settings.most_rounds, _ROUNDS_PER_CHECK):
            progress(rounds / settings.most_rounds)
            map_on_all_cores(lambda booster: booster.grow(_ROUNDS_PER_CHECK), boosters, ignore_progress)
            models = [
                FittedLearner(model.coefficients, tuple(booster.trees))
                for model, booster in zip(linear.models, boosters, strict=True)
            ]
            latest = self._cross_fit(models, [booster.margins for booster in boosters])
            gain = best.loss.mean() - latest.loss.mean()
            best = latest if gain > 0 else best
            if gain < worthwhile:
                break
        return best if self.units.gain_z(linear.loss, best.loss) > TREES_EARN_AT_Z else linear
