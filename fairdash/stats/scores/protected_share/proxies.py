"""h(X): what the features reveal of the protected attributes, kept only so far as it holds up on held-out people."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import linalg

from fairdash.arrays import FloatArray
from fairdash.stats.scores.protected_share.design import Column, EncodedRows, Standardiser, is_category
from fairdash.stats.scores.protected_share.learner import CrossFit, FittedLearner
from fairdash.stats.scores.protected_share.linear import Target
from fairdash.stats.scores.protected_share.units import Units

POOL_GROUPS_UNDER = 30
MAX_CLASSES = 12
_FEW_VALUES = 64


def attribute_target(attribute: Column) -> Target | None:
    """The attribute as something to predict, with small groups pooled; None if that leaves nothing to tell apart."""
    if not is_category(attribute):
        return Target(Standardiser.of(attribute)(attribute)) if attribute.min() < attribute.max() else None
    sizes = np.bincount(attribute)
    own_class = np.flatnonzero(sizes >= POOL_GROUPS_UNDER)[:MAX_CLASSES]
    classes = np.full(len(sizes), len(own_class))
    classes[own_class] = np.arange(len(own_class))
    count = int(classes[attribute].max()) + 1
    return Target(classes[attribute], count) if count > 1 else None


def _information_root(target: Target) -> FloatArray:
    """Rescales margins so that a step of one size changes the loss alike in every direction.

    Raw log-odds of a small group are mostly noise, yet vary the most, and would come first among the directions.
    """
    if not target.classes:
        return np.ones((1, 1))
    shares = target.class_shares()[1:]
    return linalg.cholesky(np.diag(shares) - np.outer(shares, shares))


def _apply(matrix: FloatArray, margins: FloatArray) -> FloatArray:
    return np.einsum("ij,jn->in", matrix, margins)


def _principal_axes(margins: FloatArray, targets: Sequence[Target]) -> tuple[FloatArray, FloatArray]:
    """Matrices from centred margins to principal directions, widest first, and back again."""
    root = linalg.block_diag(*map(_information_root, targets))
    scaled = _apply(root, margins - margins.mean(axis=1, keepdims=True))
    axes = linalg.eigh(np.einsum("in,jn->ij", scaled, scaled))[1][:, ::-1]
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(len(axes))])
    return axes.T @ root, linalg.solve(root, axes)


@dataclass(frozen=True)
class Guess:
    """One learner's account of one attribute."""

    target: Target
    fit: CrossFit
    has_few_values: bool
    """Then its values are cells of people, which are used as a category, and not as directions."""
    z: float
    """How sure it is that this tells anything at all."""
    noise: float
    """The part of its variance that is due to the luck of the sample, by the jackknife over the folds."""

    @classmethod
    def of(cls, target: Target, fit: CrossFit, design: EncodedRows, units: Units) -> Guess:
        *of_folds, of_everybody = (model.margins(design) for model in fit.models)
        expected = np.array([target.evaluate(margins)[1] for margins in of_folds])
        luck = (len(expected) - 1) * expected.var(axis=0).mean(axis=1).sum()
        variance = expected.mean(axis=0).var(axis=1).sum()
        return cls(
            target=target,
            fit=fit,
            has_few_values=len(np.unique(_signature(of_everybody))) <= _FEW_VALUES,
            z=units.gain_z(target.loss(target.prior()), fit.loss),
            noise=float(luck / variance) if luck < variance else 1.0,
        )


def directions_that_hold(guesses: Sequence[Guess], units: Units, least_z: float) -> int:
    """Of the smooth guesses: the first principal direction, and each in turn that clearly lowers the held-out loss.

    A direction made of noise is still a function of the features, so it would explain the score.
    """
    smooth = [guess for guess in guesses if not guess.has_few_values]
    if not smooth:
        return 0
    held_out, targets = np.vstack([guess.fit.held_out for guess in smooth]), [guess.target for guess in smooth]
    forward, back = _principal_axes(held_out, targets)
    centre = held_out.mean(axis=1, keepdims=True)
    boundaries = np.cumsum([target.width for target in targets])[:-1]

    def loss(kept: int) -> FloatArray:
        margins = centre + _apply(back[:, :kept] @ forward[:kept], held_out - centre)
        parts = zip(targets, np.split(margins, boundaries), strict=True)
        return np.sum([target.loss(part) for target, part in parts], axis=0)

    for kept, (before, after) in enumerate(pairwise(map(loss, range(1, len(held_out) + 1))), start=1):
        if units.gain_z(before, after) <= least_z:
            return kept
    return len(held_out)


def _signature(margins: FloatArray) -> FloatArray:
    """One number for each person, equal only where all their margins are."""
    return _apply(np.sqrt(np.arange(2, len(margins) + 2))[None], margins)[0]


@dataclass(frozen=True)
class Proxy:
    """Turns features into the few columns that carry what they reveal."""

    cells: tuple[tuple[FittedLearner, FloatArray], ...]
    """Each model of few values, with the boundaries between its signatures."""
    smooth: tuple[FittedLearner, ...]
    axes: FloatArray

    @classmethod
    def of(cls, guesses: Sequence[Guess], design: EncodedRows, directions: int) -> Proxy:
        """From the models of everybody, which is safe because they never see the score."""
        cells = []
        for few in (guess.fit.models[-1] for guess in guesses if guess.has_few_values):
            values = np.unique(_signature(few.margins(design)))
            cells.append((few, (values[1:] + values[:-1]) / 2))
        smooth = [guess for guess in guesses if not guess.has_few_values]
        models = tuple(guess.fit.models[-1] for guess in smooth)
        axes: FloatArray = np.ones((1, 1))
        if sum(guess.target.width for guess in smooth) > 1:
            margins = np.vstack([each.margins(design) for each in models])
            axes = _principal_axes(margins, [guess.target for guess in smooth])[0][:directions]
        return cls(tuple(cells), models, axes)

    def __call__(self, design: EncodedRows) -> list[Column]:
        columns: list[Column] = [edges.searchsorted(_signature(model.margins(design))) for model, edges in self.cells]
        if self.smooth:
            columns += list(_apply(self.axes, np.vstack([model.margins(design) for model in self.smooth])))
        return columns
