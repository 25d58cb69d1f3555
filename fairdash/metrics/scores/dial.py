"""Moving a score part of the way to an adjusted one, while selecting the same number of people."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from fairdash.arrays import FloatArray, IntArray
from fairdash.data.roles.attributes import Attribute
from fairdash.errors import UndefinedError
from fairdash.metrics.base import Detail
from fairdash.metrics.context import Context, once
from fairdash.metrics.scores.forms import Form, cutoff_rule, distributions, drawn_groups, per_group, scores_in
from fairdash.plan.quantities import score_quantity
from fairdash.stats.inference.counts import divide, large_enough
from fairdash.stats.scores.distributions import Distribution
from fairdash.stats.scores.grids import shared_bins
from fairdash.stats.scores.selection import chance_correct, select_same_number, selects_high

TARGETS: tuple[Form, ...] = ("residual", "quantile_matched")
STEPS = tuple(range(0, 101, 10))
"""How much of the way the score is moved, in per cent."""
DIAL_DETAIL, SELECTED_DETAIL, HISTOGRAMS_DETAIL = "residuals.dial", "residuals.selected", "residuals.histograms"
AS_AUDITED = "audited"


def position(target: str, step: int) -> str:
    """What the tables call a position of the dial. Both targets start from the score."""
    return f"{target} {step}" if step else "score"


def decisions_on(context: Context, scores: FloatArray) -> FloatArray:
    """Each row's chance of a positive decision, with as many as were audited; NaN for a row that is left out.

    Where there are no decisions, the better half is selected.
    """
    decision, rows = context.data.decision, ~np.isnan(scores)
    if decision is None:
        selected, high = rows.sum() / 2, score_quantity(context.plan).high_is_good
    else:
        rows &= decision >= 0
        selected, high = decision[rows].sum(), selects_high(cutoff_rule(context.plan))
    if not rows.any():
        raise UndefinedError("Nobody has both a score and a decision.")
    chances = np.full(len(scores), np.nan)
    chances[rows] = select_same_number(scores[rows], selected, high=high)
    return chances


def count_by_group(attribute: Attribute, chances: FloatArray) -> FloatArray:
    """The expected head count in each group. Rounding removes the trace that the order of the rows leaves."""
    rows = ~np.isnan(chances)
    return np.bincount(attribute.codes[rows], chances[rows], len(attribute.labels)).round(6).astype(float)


def _dialled(context: Context, name: str) -> Iterator[tuple[str, FloatArray]]:
    targets = {target: scores_in(context, name, target) for target in TARGETS}
    score = np.where(np.isnan(targets["residual"]), np.nan, scores_in(context, name, "score"))
    yield position("", 0), score
    for target, adjusted in targets.items():
        for step in STEPS[1:]:
            context.progress(1.0)
            yield position(target, step), (1 - step / 100) * score + step / 100 * adjusted


def _figures(
    context: Context, attribute: Attribute, chances: FloatArray, start: FloatArray, sizes: IntArray
) -> dict[str, Any]:
    """The widest gap between two groups, the accuracy, and how many people are decided otherwise than at the start."""
    rates, outcome = divide(count_by_group(attribute, chances), sizes), context.data.outcome
    counted = np.flatnonzero(large_enough(sizes, context.plan.min_group_size))
    ranked = counted[np.lexsort((sizes[counted], rates[counted]))]
    accuracy = None
    if (
        outcome is not None
        and context.data.decision is not None
        and (rows := ~np.isnan(chances) & (outcome >= 0)).any()
    ):
        accuracy = round(chance_correct(chances[rows], outcome[rows]).mean(), 9)
    return {
        "gap": rates[ranked[-1]] - rates[ranked[0]] if len(ranked) > 1 else None,
        "highest": attribute.labels[ranked[-1]],
        "lowest": attribute.labels[ranked[0]],
        "accuracy": accuracy,
        "changed": round(np.nansum(np.abs(chances - start)), 4),
    }


@once("score", "features", "decision", "outcome")
def dial_tables(context: Context, name: str) -> list[Detail]:
    """At each position: the gap and the accuracy, how many of each group are selected, and each group's histogram."""
    attribute, groups, decision = context.data.attribute(name), distributions(context, name), context.data.decision
    codes, known = drawn_groups(attribute, groups), ~np.isnan(scores_in(context, name, "residual"))
    adjusted = [Distribution.of(scores_in(context, name, target)[known]) for target in TARGETS]
    edges = shared_bins(Distribution.pooled(groups), adjusted)
    bins, cells = len(edges) - 1, attribute.codes[known].astype(np.int64) * (len(edges) - 1)

    start = decisions_on(context, np.where(known, scores_in(context, name, "score"), np.nan))
    if decision is not None:
        start = np.where(np.isnan(start), np.nan, decision)
    sizes = np.bincount(attribute.codes[~np.isnan(start)], minlength=len(groups))
    figures = {AS_AUDITED: _figures(context, attribute, start, start, sizes)}
    selected, histograms = {AS_AUDITED: count_by_group(attribute, start)}, {}
    for place, scores in _dialled(context, name):
        chances = decisions_on(context, scores)
        figures[place] = _figures(context, attribute, chances, start, sizes)
        selected[place] = count_by_group(attribute, chances)
        in_bin = np.bincount(cells + edges[1:-1].searchsorted(scores[known]), minlength=len(groups) * bins)
        histograms[place] = in_bin.reshape(-1, bins)

    by_position = {key: [row[key] for row in figures.values()] for key in figures[AS_AUDITED]}
    decided = {"group": [attribute.labels[code] for code in codes], "n": sizes[codes]}
    shapes = {
        code: {"from": edges[:-1], "to": edges[1:]} | {place: counts[code] for place, counts in histograms.items()}
        for code in codes
    }
    return [
        Detail(DIAL_DETAIL, name, {"position": list(figures)} | by_position),
        Detail(SELECTED_DETAIL, name, decided | {place: counts[codes] for place, counts in selected.items()}),
        Detail(HISTOGRAMS_DETAIL, name, per_group(attribute, groups, shapes)),
    ]
