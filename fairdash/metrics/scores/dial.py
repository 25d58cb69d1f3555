"""Moving a score part of the way to an adjusted one, while selecting the same number of people."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.data.roles.attributes import Attribute
from fairdash.errors import UndefinedError
from fairdash.metrics.base import Detail
from fairdash.metrics.context import Context, once
from fairdash.metrics.scores.forms import (
    Form,
    cutoff_rule,
    distributions,
    drawn_groups,
    per_group,
    pooled_distribution,
    scores_in,
)
from fairdash.plan.quantities import score_quantity
from fairdash.stats.inference.counts import divide, large_enough
from fairdash.stats.scores.distributions import Distribution
from fairdash.stats.scores.grids import shared_bins
from fairdash.stats.scores.selection import select_same_number, selects_high

TARGETS: tuple[Form, ...] = ("residual", "quantile_matched")
STEPS = tuple(range(0, 101, 10))
"""How much of the way the score is moved, in per cent."""
DIAL_DETAIL, SELECTED_DETAIL, HISTOGRAMS_DETAIL = "residuals.dial", "residuals.selected", "residuals.histograms"
AS_AUDITED = "audited"


def position(target: str, step: int) -> str:
    """What the tables call a position of the dial. Both targets start from the score."""
    return f"{target} {step}" if step else "score"


def _selection(context: Context, is_scored: BoolArray) -> tuple[BoolArray, Callable[[FloatArray], FloatArray]]:
    """The rows that are decided again, and their chances of a positive decision given their scores."""
    decision, rows = context.data.decision, is_scored
    if decision is None:
        selected, high = rows.sum() / 2, score_quantity(context.plan).high_is_good
    else:
        rows = rows & (decision >= 0)
        selected, high = decision[rows].sum(), selects_high(cutoff_rule(context.plan))
    if not rows.any():
        raise UndefinedError("Nobody has both a score and a decision.")
    return rows, lambda scores: select_same_number(scores, selected, high=high)


def decisions_on(context: Context, scores: FloatArray) -> FloatArray:
    """Each row's chance of a positive decision, with as many as were audited; NaN for a row that is left out.

    Where there are no decisions, the better half is selected.
    """
    (rows, select), chances = _selection(context, ~np.isnan(scores)), np.full(len(scores), np.nan)
    chances[rows] = select(scores[rows])
    return chances


def count_by_group(attribute: Attribute, chances: FloatArray) -> FloatArray:
    """The expected head count in each group. Rounding removes the trace that the order of the rows leaves."""
    rows = ~np.isnan(chances)
    return np.bincount(attribute.codes[rows], chances[rows], len(attribute.labels)).round(6).astype(float)


def _dialled(context: Context, name: str, rows: IntArray) -> Iterator[tuple[str, FloatArray]]:
    score = scores_in(context, name, "score")[rows]
    yield position("", 0), score
    for target in TARGETS:
        adjusted = scores_in(context, name, target)[rows]
        for step in STEPS[1:]:
            context.progress(1.0)
            yield position(target, step), (1 - step / 100) * score + step / 100 * adjusted


class _Decided:
    """The people who are decided again, with what every position of the dial reads of them."""

    def __init__(self, context: Context, attribute: Attribute, rows: IntArray, by_score: FloatArray) -> None:
        data, self._labels, self._codes = context.data, attribute.labels, attribute.codes[rows].astype(np.intp)
        self.start = by_score if data.decision is None else data.decision[rows].astype(float)
        self.sizes = np.bincount(self._codes, minlength=len(attribute.labels))
        self._counted = np.flatnonzero(large_enough(self.sizes, context.plan.min_group_size))
        outcome = np.full(len(rows), -1) if data.outcome is None or data.decision is None else data.outcome[rows]
        self._with_outcome, self._negatives = int((outcome >= 0).sum()), int((outcome == 0).sum())
        self._gain_if_selected = (outcome == 1).astype(float) - (outcome == 0)

    def read(self, chances: FloatArray) -> tuple[FloatArray, dict[str, Any]]:
        """How many of each group are selected; then the widest gap, the accuracy, and how many decisions changed."""
        selected = np.bincount(self._codes, chances, len(self.sizes)).round(6).astype(float)
        rates, counted = divide(selected, self.sizes), self._counted
        ranked = counted[np.lexsort((self.sizes[counted], rates[counted]))]
        right = self._negatives + chances @ self._gain_if_selected
        return selected, {
            "gap": rates[ranked[-1]] - rates[ranked[0]] if len(ranked) > 1 else None,
            "highest": self._labels[ranked[-1]],
            "lowest": self._labels[ranked[0]],
            "accuracy": round(right / self._with_outcome, 9) if self._with_outcome else None,
            "changed": round(np.abs(chances - self.start).sum(), 4),
        }


def _histogram(scores: FloatArray, edges: FloatArray) -> IntArray:
    """Each bin holds its upper edge, and the outermost hold whatever lies beyond."""
    return np.diff(np.sort(scores).searchsorted(edges[1:-1], "right"), prepend=0, append=len(scores))


@once("score", "features", "decision", "outcome")
def dial_tables(context: Context, name: str) -> list[Detail]:
    """At each position: the gap and the accuracy, how many of each group are selected, and each group's histogram."""
    attribute, groups = context.data.attribute(name), distributions(context, name)
    codes, known = drawn_groups(attribute, groups), ~np.isnan(scores_in(context, name, "residual"))
    adjusted = [Distribution.of(scores_in(context, name, target)[known]) for target in TARGETS]
    edges, rows = shared_bins(pooled_distribution(context, name), adjusted), np.flatnonzero(known)
    members = {code: np.flatnonzero(attribute.codes[rows] == code) for code in codes}
    is_decided, select = _selection(context, known)
    chosen = slice(None) if is_decided[rows].all() else is_decided[rows]
    people = _Decided(context, attribute, rows[chosen], select(scores_in(context, name, "score")[is_decided]))

    selected, figures, histograms = {}, {}, {}
    selected[AS_AUDITED], figures[AS_AUDITED] = people.read(people.start)
    for place, scores in _dialled(context, name, rows):
        selected[place], figures[place] = people.read(select(scores[chosen]))
        histograms[place] = {code: _histogram(scores[own], edges) for code, own in members.items()}

    by_position = {key: [row[key] for row in figures.values()] for key in figures[AS_AUDITED]}
    decided = {"group": [attribute.labels[code] for code in codes], "n": people.sizes[codes]}
    shapes = {
        code: {"from": edges[:-1], "to": edges[1:]} | {place: counts[code] for place, counts in histograms.items()}
        for code in codes
    }
    return [
        Detail(DIAL_DETAIL, name, {"position": list(figures)} | by_position),
        Detail(SELECTED_DETAIL, name, decided | {place: counts[codes] for place, counts in selected.items()}),
        Detail(HISTOGRAMS_DETAIL, name, per_group(attribute, groups, shapes)),
    ]
