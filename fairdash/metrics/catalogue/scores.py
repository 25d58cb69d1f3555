"""Whether a score ranks equally well, and means the same, in every group."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd

from fairdash.arrays import IntArray
from fairdash.data.roles.attributes import Attribute
from fairdash.errors import UndefinedError
from fairdash.metrics.base import Detail, Metric, Need, Question, Result, has_many_rows
from fairdash.metrics.context import Context, once
from fairdash.stats.catalogue.calibration import ScoredPeople, area_under_curve, roc_points
from fairdash.stats.inference.counts import Tally, large_enough
from fairdash.stats.inference.intervals import wilson
from fairdash.stats.inference.significance import holm
from fairdash.stats.like_with_like.strata import compare_within_strata

MOST_CURVES = 6
BANDS_DRAWN = 10


@once("score", "outcome")
def scored_people(context: Context) -> ScoredPeople:
    data = context.data
    assert data.score is not None and data.outcome is not None
    return ScoredPeople.of(data.score, data.outcome, data.counts)


def _drawn(grouping: Attribute, sizes: IntArray, least: int) -> list[int]:
    """The groups that get a curve: the reference and the largest others, small ones only if there are no more."""
    return grouping.largest(sizes * large_enough(sizes, least), MOST_CURVES).tolist()


def _table(name: str, grouping: Attribute, parts: list[pd.DataFrame]) -> Iterator[Detail]:
    if parts:
        yield Detail(name, grouping.name, dict(pd.concat(parts).items()))


def _auc(context: Context) -> Iterator[Result | Detail]:
    plan, people = context.plan, scored_people(context)
    assert plan.score is not None
    towards_positive = 1 if plan.score.positive_when.startswith(">") else -1
    for grouping in context.data.groupings:
        tallies = [
            Tally(hits[::towards_positive], sizes[::towards_positive])
            for hits, sizes in people.by_group(grouping.codes, len(grouping.labels))
        ]
        sizes = np.zeros(len(tallies), np.int64)
        for group, (label, tally) in enumerate(zip(grouping.labels, tallies, strict=True)):
            size = int(tally.sizes.sum())
            try:
                area = area_under_curve(tally)
            except UndefinedError as reason:
                yield Result("auc", None, grouping.name, label, n=size, note=str(reason))
                continue
            sizes[group] = size
            yield Result("auc", None, grouping.name, label, *area, n=size, extra={"small": size < plan.min_group_size})
        curves = []
        for group in _drawn(grouping, sizes, plan.min_group_size):
            false, true = roc_points(tallies[group])
            curves.append(
                pd.DataFrame({"group": grouping.labels[group], "n": sizes[group], "false": false, "true": true})
            )
        yield from _table("roc_curve", grouping, curves)


def _calibration(context: Context) -> Iterator[Result | Detail]:
    people, least = scored_people(context), context.plan.min_group_size
    fine, coarse = people.fine_bands(), people.bands(BANDS_DRAWN)
    scores = people.mean_scores(coarse)
    for grouping in context.data.groupings:
        compared = compare_within_strata(people.tally(fine, grouping.codes, len(grouping.labels)), grouping.reference)
        rows = zip(grouping.labels, *compared.difference, compared.p, holm(compared.p), compared.compared, strict=True)
        for group, (label, value, low, high, p, adjusted, size) in enumerate(rows):
            if group != grouping.reference:
                note = None if size else "Nobody in this group has a score close to one in the reference group."
                extra = {"p_holm": adjusted, "small": size < least}
                yield Result("calibration_gap", None, grouping.name, label, value, low, high, p, size, note, extra)
        tally = people.tally(coarse, grouping.codes, len(grouping.labels))
        curves = []
        for group in _drawn(grouping, tally.sizes.sum(axis=0), least):
            hits, sizes = tally.take(group)
            rate, low, high = wilson(hits, sizes)
            curve = {
                "group": grouping.labels[group],
                "n": sizes,
                "score": scores,
                "rate": rate,
                "low": low,
                "high": high,
            }
            curves.append(pd.DataFrame(curve)[sizes > 0])
        yield from _table("calibration_curve", grouping, curves)


METRICS = (
    Metric(
        key="auc",
        title="How well the score ranks (area under the ROC curve)",
        explanation="The chance that, of two people in a group with different outcomes, the score puts them in the "
        "right order. 0.5 is a coin toss and 1 is perfect.",
        source="DeLong, DeLong and Clarke-Pearson, “Comparing the areas under two or more correlated receiver "
        "operating characteristic curves”",
        question=Question.ERRORS,
        needs=(Need.SCORE, Need.OUTCOME),
        better="higher",
        unit="number",
        compute=_auc,
        is_large=has_many_rows,
    ),
    Metric(
        key="calibration_gap",
        title="Outcomes at the same score (calibration gap)",
        explanation="How much more often the outcome was positive in a group than for people of the reference group "
        "with the same score. At 0, a score means the same for both.",
        source="Barocas, Hardt and Narayanan, “Fairness and machine learning”",
        question=Question.MEANING,
        needs=(Need.SCORE, Need.OUTCOME),
        better="nearer 0",
        unit="points",
        compute=_calibration,
        is_large=has_many_rows,
    ),
)
