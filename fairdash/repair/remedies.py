"""Every remedy, trained on one set of rows and measured on another."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from fairdash.arrays import BoolArray, FloatArray
from fairdash.progress import Progress
from fairdash.repair.fairshap import attribute
from fairdash.repair.learner import Learner
from fairdash.repair.removers import Transform, correlation_remover, disparate_impact_remover
from fairdash.repair.rows import Encoding, Rows
from fairdash.stats.inference.counts import Rate, count_people

CURVE_SHARES = (0.25, 0.5, 0.75)
"""The parts of FairSHAP's edits that are tried between none and all."""

_GAPS: dict[str, Rate] = {
    "demographic_parity": "positive_rate",
    "equal_opportunity": "true_positive_rate",
    "predictive_parity": "precision",
}


@dataclass(frozen=True)
class Performance:
    """One model's figures, NaN where undefined, and its scores for the held-out rows."""

    figures: dict[str, float]
    scores: FloatArray

    @property
    def decisions(self) -> BoolArray:
        return self.scores >= 0.5


@dataclass(frozen=True)
class Fold:
    remedies: dict[str, Performance]
    curve: list[Performance]
    """FairSHAP with none of its edits, each of `CURVE_SHARES`, and all."""


def try_remedies(
    train: Rows,
    test: Rows,
    learn: Learner,
    threshold: float,
    seed: int,
    progress: Progress,
    curve_shares: Sequence[float] = CURVE_SHARES,
) -> Fold:
    encoding = Encoding(train)
    encoded, held_out = encoding.encode(train.values), encoding.encode(test.values)

    def measure(score: Callable[[BoolArray], FloatArray], altered: FloatArray) -> Performance:
        as_they_are, swapped = score(test.is_reference), score(~test.is_reference)
        figures = _behaviour(as_they_are, swapped, test) | _damage(encoded, altered, encoding, train.is_category)
        return Performance(figures, as_they_are)

    def trained_on(rows: FloatArray, transform: Transform, done: float) -> Performance:
        progress(done)
        altered = transform(rows, train.is_reference)
        predict = learn(altered, train.outcome)
        # The swap comes before the transform: a remedy that reads a person's group is part of the system.
        return measure(lambda group: predict(transform(held_out, group)), altered[:, : encoded.shape[1]])

    progress(0)
    unchanged = learn(_with_group(encoded, train.is_reference), train.outcome)
    curve = [measure(lambda group: unchanged(_with_group(held_out, group)), encoded)]
    attribution = attribute(train, encoding, unchanged, seed, lambda done: progress(0.05 + 0.5 * done))
    for share in (*curve_shares, 1.0):
        repaired = attribution.apply(train.values, attribution.edits(threshold, share))
        curve.append(trained_on(encoding.encode(repaired), _with_group, 0.5 + 0.25 * share))
    remedies = {
        "baseline": curve[0],
        "repaired": curve[-1],
        "attribute_dropped": trained_on(encoded, lambda rows, group: rows, 0.8),
        "correlation_removed": trained_on(encoded, correlation_remover(encoded, train.is_reference), 0.85),
        "disparate_impact_removed": trained_on(
            encoded, disparate_impact_remover(encoded, train.is_reference, encoding.numeric_width), 0.95
        ),
    }
    progress(1)
    return Fold(remedies, curve)


def _with_group(encoded: FloatArray, is_reference: BoolArray) -> FloatArray:
    return np.column_stack([encoded, is_reference])


def _behaviour(score: FloatArray, swapped: FloatArray, test: Rows) -> dict[str, float]:
    decision = score >= 0.5
    counts = count_people(test.is_reference.astype(int), 2, decision.astype(int), test.outcome.astype(int))
    return {
        "accuracy": float(np.mean(decision == test.outcome)),
        "decision_flips": float(np.mean(decision != (swapped >= 0.5))),
        "score_shift": float(np.mean(np.abs(score - swapped))),
    } | {gap: float(np.ptp(counts.tally(rate).rates)) for gap, rate in _GAPS.items()}


def _damage(before: FloatArray, after: FloatArray, encoding: Encoding, is_category: BoolArray) -> dict[str, float]:
    """How much of the training data a remedy altered, counted in the file's columns and not in encoded ones."""
    columns = len(is_category)
    moved = np.abs(after - before) > 1e-6
    changed = sum(moved[:, encoding.source == column].any(axis=1).sum() for column in range(columns))
    # Between samples of one size, the Wasserstein distance is the mean gap between their sorted values.
    distances = np.abs(np.sort(after, axis=0) - np.sort(before, axis=0)).mean(axis=0, dtype=float)
    # Moving a person from one level to another alters two encoded columns.
    by_column = np.bincount(encoding.source, distances, columns) / np.where(is_category, 2, 1)
    return {"data_fidelity": float(by_column.mean()), "cells_changed": float(changed / (len(before) * columns))}
