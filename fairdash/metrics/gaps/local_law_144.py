"""The impact ratios that New York City asks a bias audit to publish."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from fairdash.arrays import IntArray
from fairdash.data.roles.attributes import Attribute
from fairdash.errors import UndefinedError
from fairdash.metrics.base import Metric, Question, Result
from fairdash.metrics.context import Context
from fairdash.metrics.further_keys import FurtherKey
from fairdash.metrics.gaps.group_rates import (
    GroupRate,
    benchmarks_among,
    estimate_for,
    favourable_rows,
    median_split,
    size_keys,
)
from fairdash.metrics.gaps.impact import NEW_YORK, ratios_against
from fairdash.metrics.reproducing import Correction
from fairdash.plan.local_law_144 import LocalLaw144

CLASS_FORM = "class "
"""What stands before the name of a class, in the form of its rows."""


@dataclass(frozen=True, eq=False)
class _Counted:
    """What one set of three tables counts."""

    form: str
    rate: GroupRate
    hit: IntArray
    """For each row 1 or 0, or -1 for one that was not assessed."""
    median: float | None = None


def _what_to_count(context: Context) -> Iterator[_Counted]:
    data = context.data
    if data.decision is not None:
        yield _Counted("selection", "favourable_rate", favourable_rows(context))
    if classes := data.classes("decision"):
        for code, label in enumerate(classes.labels):
            is_in_class = np.where(classes.codes < 0, -1, classes.codes == code).astype(np.int8)
            yield _Counted(CLASS_FORM + label, "positive_rate", is_in_class)
    if data.score is not None and data.has_median and not np.isnan(data.score).all():
        yield _Counted("scoring", "scoring_rate", *median_split(context))


def _by_head(context: Context) -> Context:
    """The rules count people, so each rate must equal the two counts that are published beside it."""
    data = context.data
    return context if data.design.weights is None else Context(replace(data, design=replace(data.design, weights=None)))


def _local_law_144(context: Context) -> Iterator[Result]:
    context = _by_head(context)
    data, law = context.data, context.plan.local_law_144
    if law is None:
        raise UndefinedError("Needs to be told which attributes are sex and race/ethnicity.")
    if not (to_count := list(_what_to_count(context))):
        raise UndefinedError("Needs a decision column, or scores to take the median of.")
    crossed = next(grouping for grouping in data.intersections if set(grouping.parts) == {law.sex, law.race})
    for counted in to_count:
        for grouping in (data.attribute(law.sex), data.attribute(law.race), crossed):
            yield from _table(context, law, counted, grouping)


def _table(context: Context, law: LocalLaw144, counted: _Counted, grouping: Attribute) -> Iterator[Result]:
    rates, assessed = estimate_for(context, grouping, counted.hit), context.data.people_in(counted.hit >= 0)
    excluded = (rates.sizes > 0) & (50 * rates.sizes < assessed) & law.exclude_under_2_percent
    # The rules know no minimum group size: any category that is not excluded can be the highest.
    kept = rates.merged(np.where(excluded, -1, rates.groups), len(rates))
    highest = kept.highest(benchmarks_among(grouping, kept.is_defined))
    shared: dict[str, float] = {"unknown": assessed - int(rates.sizes.sum())}
    if counted.median is not None:
        shared["median"] = counted.median
    rows = ratios_against(context, "local_law_144", counted.form, grouping, counted.rate, kept, highest)
    for group, row in enumerate(rows):
        own = {**size_keys(context, rates, group), "rate": rates.values[group], "excluded": bool(excluded[group])}
        note = "Excluded by the auditor as under 2% of the data." if excluded[group] else row.note
        yield replace(row, n=int(rates.sizes[group]), note=note, extra={**row.extra, **own, **shared})


FURTHER_KEYS = (
    FurtherKey("rate", "The group's own rate"),
    FurtherKey("excluded", "Whether the auditor excluded the category as under 2%"),
    FurtherKey("unknown", "The people assessed whose category is unknown"),
)
METRICS: tuple[Metric, ...] = (
    Metric(
        key="local_law_144",
        title="Local Law 144 impact ratio",
        explanation="The impact ratios that New York City asks a bias audit to publish: by sex, by race/ethnicity "
        "and by both, each against the highest category.",
        source=NEW_YORK,
        question=Question.SELECTION,
        needs=(),
        better="nearer 1",
        unit="ratio",
        compute=_local_law_144,
        honours=("cluster", "estimated"),
        corrections=(
            Correction(
                format=3,
                why="The rates were weighted, where the rules count people.",
                applies=lambda context: context.data.design.weights is not None,
            ),
        ),
        repeated_for=("segment",),
        forms={"selection": "Of selection rates", "scoring": "Of scoring rates"},
    ),
)
