"""What a result saved in format 1 needs before findings can be drawn from it.

It holds each group's counts, but not the ratios and comparisons that findings read. Those counts are a whole counts
file in themselves, so today's measures are simply run on it.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from fairdash.data.dataset import Dataset
from fairdash.data.roles.attributes import Attribute
from fairdash.data.roles.design import Design
from fairdash.data.summary import Grouping
from fairdash.data.table import Table
from fairdash.errors import UndefinedError
from fairdash.figures import Figures
from fairdash.metrics import registry
from fairdash.metrics.base import Result
from fairdash.metrics.context import Context
from fairdash.metrics.gaps.rates import FOR_FINDINGS

# The decision and outcome of each kind of person, with -1 for an outcome that is not known.
_DECISIONS, _OUTCOMES = np.array([[1, 0, 1, 0, 1, 0], [1, 1, 0, 0, -1, -1]], dtype=np.int8)


def supporting_figures(saved: Figures) -> tuple[Result, ...]:
    rebuilt = [row for grouping in saved.input.groupings for row in _of_grouping(saved, grouping)]
    return tuple(row for row in rebuilt if saved.find(*row.key) is None)


def _of_grouping(saved: Figures, grouping: Grouping) -> Iterator[Result]:
    is_adverse = saved.plan.positive_is == "adverse"
    if (positive := _counts(saved, grouping, "positive_rate")) is None:
        favourable = _counts(saved, grouping, "favourable_rate", "impact_ratio")
        positive = favourable[:, ::-1] if favourable is not None and is_adverse else favourable
    if positive is not None:
        with_outcome = [_counts(saved, grouping, rate) for rate in ("true_positive_rate", "false_positive_rate")]
        known = [np.zeros_like(positive) if counts is None else counts for counts in with_outcome]
        has_outcomes = all(counts is not None for counts in with_outcome)
        yield from _measured(saved, grouping, np.hstack([*known, positive - sum(known)]), has_outcomes)
    elif (above := _counts(saved, grouping, "scoring_rate", "scoring_ratio")) is not None:
        as_favourable = replace(saved, plan=saved.plan.replace(positive_is="favourable"))
        for row in _measured(as_favourable, grouping, np.hstack([0 * above, 0 * above, above]), has_outcomes=False):
            if row.metric == "positive_rate":
                yield replace(row, metric="scoring_rate")
            elif row.metric == "gap_to_best":
                yield replace(row, form="scoring_rate")


def _counts(saved: Figures, grouping: Grouping, *metrics: str) -> np.ndarray | None:
    """For each group, its people in and out of a rate's numerator, from the first of the measures that was saved."""
    rows = next((rows for metric in metrics if (rows := saved.select(metric, attribute=grouping.name))), [])
    counts = {
        row.group: (hits, row.n - hits)
        for row in rows
        if row.n and isinstance(hits := row.extra.get("count"), int) and 0 <= hits <= row.n < 2**53
    }
    return np.array([counts.get(group, (0, 0)) for group in grouping.groups], dtype=np.int64) if counts else None


def _measured(saved: Figures, grouping: Grouping, people: np.ndarray, has_outcomes: bool) -> Iterator[Result]:
    groups, kinds = np.nonzero(people > 0)
    reference = grouping.groups.index(grouping.reference)
    data = Dataset(
        table=Table(pd.DataFrame(), saved.input.name),
        plan=saved.plan,
        rows=np.arange(len(groups)),
        design=Design(counts=people[groups, kinds]),
        attributes=(Attribute(grouping.name, grouping.groups, groups, np.array(grouping.sizes), reference),),
        intersections=(),
        score=None,
        decision=_DECISIONS[kinds],
        outcome=_OUTCOMES[kinds] if has_outcomes else None,
        labels={},
        excluded=(),
    )
    context = Context(data)
    for metric in map(registry.metric, FOR_FINDINGS):
        if not metric.lacking(context):
            with suppress(UndefinedError):
                yield from (row for row in metric.compute(context) if isinstance(row, Result))
