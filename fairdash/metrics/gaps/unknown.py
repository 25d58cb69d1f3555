"""How different people of unknown group would have to be for a gap to vanish."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from fairdash.arrays import BoolArray
from fairdash.data.dataset import Dataset
from fairdash.data.roles.attributes import Attribute
from fairdash.errors import UndefinedError
from fairdash.metrics.base import Metric, Need, Question, Result
from fairdash.metrics.context import Context
from fairdash.metrics.further_keys import FurtherKey
from fairdash.metrics.gaps.amounts import mean_scores
from fairdash.metrics.gaps.group_rates import all_but_reference, rates_of
from fairdash.stats.inference.estimates import Estimates

KEY = "tipping_gap"
_OUT_OF_REACH = "No two rates are that far apart, so people of unknown group with the same mix could not erase the gap."


def _tipping_gaps(context: Context) -> list[Result]:
    data, rows = context.data, list[Result]()
    for grouping in data.groupings:
        if grouping.sizes.sum() == data.people and not grouping.non_answers:
            continue
        if data.decision is not None:
            rows += _rows(data, grouping, None, rates_of(context, grouping, "positive_rate"), data.decision >= 0)
        if data.score is not None:
            rows += _rows(data, grouping, "score", mean_scores(context, grouping.name), ~np.isnan(data.score))
    if not rows:
        raise UndefinedError("Needs a gap between groups, and some people whose group is unknown.")
    return rows


def _rows(
    data: Dataset, grouping: Attribute, form: str | None, figures: Estimates, has_value: BoolArray
) -> Iterator[Result]:
    """The whole gap averages the two by the people behind each, so it is 0 at −gap × known / unknown."""
    is_unknown = (grouping.codes < 0) | np.isin(grouping.codes, grouping.non_answers)
    known, unknown = has_value & ~is_unknown, has_value & is_unknown
    if not data.people_in(unknown):
        return
    masses = data.row_masses
    gaps = figures.difference(figures.groups, grouping.reference)
    value, high, low = -np.array(gaps) * masses[known].sum() / masses[unknown].sum()
    people = {"known": data.people_in(known), "unknown": data.people_in(unknown)}
    for group in all_but_reference(grouping):
        if group not in grouping.non_answers and not np.isnan(value[group]):
            yield Result(
                metric=KEY,
                form=form,
                attribute=grouping.name,
                group=grouping.labels[group],
                value=value[group],
                low=low[group],
                high=high[group],
                n=figures.sizes[group],
                note=_OUT_OF_REACH if form is None and abs(value[group]) > 1 else None,
                extra={**people, "small": figures.sizes[group] < data.plan.min_group_size},
            )


METRICS = (
    Metric(
        key=KEY,
        title="Tipping point among people of unknown group",
        explanation="The gap from the reference group, among people whose group is unknown, that would erase the gap "
        "among the rest. It takes them to have the same mix of groups.",
        source="A weighted average of two gaps, set to zero",
        question=Question.SELECTION,
        needs=(Need.DECISION_OR_SCORE,),
        better=None,
        unit="points",
        compute=_tipping_gaps,
        forms={"score": "Score"},
        form_units={"score": "amount"},
        honours=("cluster", "weight", "estimated"),
    ),
)
FURTHER_KEYS = (
    FurtherKey("known", "The people with a decision, or a score, whose group is known"),
    FurtherKey("unknown", "Those whose group is unknown, or who gave no answer"),
)
