"""What each feature adds to accuracy and to the gap between groups, found by leaving it out of a model of our own."""

from __future__ import annotations

import warnings
from dataclasses import dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.data.dataset import Dataset
from fairdash.data.roles.attributes import Attribute
from fairdash.errors import UndefinedError
from fairdash.progress import Progress
from fairdash.repair.rows import FEWEST_PEOPLE, Encoding, Rows
from fairdash.stats.inference.folds import content_order, deal_folds

FOLDS = 3
MOST_PEOPLE = 20_000


@dataclass(frozen=True, eq=False)
class FeatureEffects:
    """Each array has an entry for each of the plan's features: the figure with them all, less that without it."""

    accuracy: FloatArray
    gaps: dict[str, FloatArray]
    """By attribute. NaN where the reference group, or every other, has nobody."""
    people: int


def feature_effects(data: Dataset, progress: Progress) -> FeatureEffects:
    """Logistic regression of the outcome, each person decided by a fit that never saw them or their cluster."""
    assert data.outcome is not None
    features = data.features
    values = np.column_stack([features.numeric, features.codes])
    # Sorted by content before any draw, so that the order of the file's rows decides nothing.
    ranked = content_order((data.outcome, *(attribute.codes for attribute in data.attributes), *values.T), data.design)
    people = np.random.default_rng(data.plan.seed).permutation(ranked[data.outcome[ranked] >= 0])[:MOST_PEOPLE]
    outcome, folds = data.outcome[people] == 1, deal_folds(people, data.design.clusters, FOLDS)
    trained_on = [outcome[folds != fold] for fold in range(FOLDS)]
    if folds.max(initial=0) < FOLDS - 1 or min(min(side.sum(), (~side).sum()) for side in trained_on) < FEWEST_PEOPLE:
        raise UndefinedError("Too few people have one of the two outcomes to tell what each feature adds.")
    rows = Rows.of(features.take(people), is_reference=np.zeros(len(people), bool), outcome=outcome)
    encoding = Encoding(rows)
    encoded = encoding.encode(rows.values).astype(float)
    weights = np.ones(len(people)) if data.design.weights is None else data.design.weights[people]

    left_out = [-1, *map(features.names.index, data.plan.features)]
    decisions = []
    for number, column in enumerate(left_out):
        progress(number / len(left_out))
        decisions.append(_decide(encoded[:, encoding.source != column], outcome, weights, folds))
    accuracy = np.array([np.average(decided == outcome, weights=weights) for decided in decisions])
    gaps = {
        attribute.name: np.array([_gap(decided, attribute, people, weights) for decided in decisions])
        for attribute in data.attributes
    }
    effects = {name: gap[0] - gap[1:] for name, gap in gaps.items()}
    return FeatureEffects(accuracy=accuracy[0] - accuracy[1:], gaps=effects, people=len(people))


def _decide(encoded: FloatArray, outcome: BoolArray, weights: FloatArray, folds: IntArray) -> BoolArray:
    inputs = encoded if encoded.shape[1] else np.zeros((len(encoded), 1))
    decided = np.empty(len(outcome), bool)
    for fold in range(FOLDS):
        held = folds == fold
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model = LogisticRegression(solver="newton-cholesky").fit(inputs[~held], outcome[~held], weights[~held])
        decided[held] = model.predict(inputs[held])
    return decided


def _gap(decided: BoolArray, attribute: Attribute, people: IntArray, weights: FloatArray) -> float:
    """How far the other groups' positive rates lie from the reference group's, on average over their people."""
    known = attribute.codes[people] >= 0
    groups = attribute.codes[people][known]
    masses, hits = (np.bincount(groups, part[known], len(attribute.labels)) for part in (weights, weights * decided))
    others = (masses > 0) & (np.arange(len(masses)) != attribute.reference)
    if not (masses[attribute.reference] and others.any()):
        return np.nan
    distances = np.abs(hits[others] / masses[others] - hits[attribute.reference] / masses[attribute.reference])
    return float(np.average(distances, weights=masses[others]))
