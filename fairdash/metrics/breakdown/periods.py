"""Whether a gap moves over time: its trend, and its change on a date that the auditor names."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from fairdash.arrays import BoolArray
from fairdash.data.narrowing import rows_where
from fairdash.data.roles.amounts import large_gap_in_scores
from fairdash.data.roles.segments import Calendar
from fairdash.errors import UndefinedError
from fairdash.formatting import Unit
from fairdash.metrics.base import Metric, Need, Question, Result
from fairdash.metrics.breakdown.part_gaps import FEWEST_IN_A_PART, PartGaps, ready_for
from fairdash.metrics.breakdown.segments import gaps_by_segment, segmentations
from fairdash.metrics.context import Context
from fairdash.metrics.further_keys import FurtherKey
from fairdash.metrics.gaps.parity import with_holm
from fairdash.metrics.like_with_like.responses import Response
from fairdash.stats.breakdown.part_gaps import slope_weights

_FEWEST_PERIODS = 3
_SIDES = {"before": "Before the date", "after": "From the date on"}
_ENOUGH = f"{FEWEST_IN_A_PART} people of this group and of the reference"


def _calendar(context: Context) -> tuple[str, Calendar]:
    for segments in segmentations(context):
        if segments.calendar:
            return segments.column, segments.calendar
    raise UndefinedError("Needs a date column among the segments, and a period.")


def _trends(key: str, response: Response, context: Context) -> Iterator[Result]:
    column, calendar = _calendar(context)
    years = calendar.starts.astype("datetime64[M]").astype(np.int64) / 12
    for grouping in context.data.groupings:
        gaps, rows = gaps_by_segment(context, column, grouping.name, response), []
        for group, label in gaps.others:
            chosen = gaps.with_enough(group)
            chosen[len(years) :] = False
            row = partial(Result, key, None, grouping.name, label, n=int(gaps.sizes[chosen, group].sum()))
            if chosen.sum() < _FEWEST_PERIODS:
                rows.append(row(note=f"Fewer than {_FEWEST_PERIODS} periods have {_ENOUGH}."))
                continue
            # Periods count by their sizes. Counting them by their variances would let the gaps choose the weights.
            importance = 1 / (1 / gaps.sizes[chosen, group] + 1 / gaps.sizes[chosen, gaps.reference])
            slope = gaps.of(group, chosen).combined(slope_weights(years[chosen[: len(years)]], importance))
            rows.append(row(**slope._asdict(), extra={"periods": int(chosen.sum())}))
        yield from with_holm(rows)


def _sides(context: Context) -> tuple[list[BoolArray], list[BoolArray]]:
    """The rows before and after the change; then those of each that lie in the period which the change cuts."""
    (column, calendar), settings = _calendar(context), context.plan.segments
    if settings is None or settings.change_on is None:
        raise UndefinedError("Needs the date of a change, such as a new model's launch.")
    change = np.datetime64(settings.change_on)
    sides = [calendar.days < change, calendar.days >= change]
    if not all(side.any() for side in sides):
        raise UndefinedError(
            f"Needs people on both sides of {change}, and “{column}” runs from {np.nanmin(calendar.days)} to "
            f"{np.nanmax(calendar.days)}."
        )
    periods = np.searchsorted(calendar.starts, calendar.days, side="right")
    cut = periods == periods[sides[0]].max()
    return sides, [side & cut for side in sides]


def _changes(key: str, response: Response, context: Context) -> Iterator[Result]:
    sides, cut = _sides(context)
    parts, cut_parts = ([ready_for(rows_where(context.data, rows), response) for rows in both] for both in (sides, cut))
    large = {"large": large_gap_in_scores(ready_for(context.data, response))} if response == "score" else {}
    for grouping in context.data.groupings:
        gaps, changes = PartGaps(parts, grouping.name, response), []
        # Taking whole periods from one side would leave the people of a cut period, so they must not be too few.
        cells = np.concatenate([gaps.sizes, [part.attribute(grouping.name).sizes for part in cut_parts]])
        for group, label in gaps.others:
            both = cells[:, [group, gaps.reference]]
            fewest = int(both.min(where=both > 0, initial=both.max()))
            blank = Result(key, None, grouping.name, label, value=0, extra={"fewest": fewest, **large})
            yield from (_gap_on(gaps, side, group, replace(blank, form=form)) for side, form in enumerate(_SIDES))
            changes.append(_change(gaps, group, replace(blank, form="change")))
        yield from with_holm(changes)


def _gap_on(gaps: PartGaps, side: int, group: int, row: Result) -> Result:
    estimates = gaps.estimates[side]
    value, low, high = map(float, estimates.difference(group, gaps.reference))
    note = "This group or the reference has nobody on this side of the date." if np.isnan(value) else None
    p, extra = float(estimates.p(group, gaps.reference)), dict(row.extra)
    extra |= {"reference_value": estimates.values[gaps.reference], "small": gaps.is_small(side, group)}
    return replace(row, value=value, low=low, high=high, p=p, n=int(estimates.sizes[group]), note=note, extra=extra)


def _change(gaps: PartGaps, group: int, row: Result) -> Result:
    row, chosen = replace(row, n=int(gaps.sizes[:, group].sum())), gaps.with_enough(group)
    if not chosen.all():
        return replace(row, value=None, note=f"Needs {_ENOUGH} on each side of the date.")
    return replace(row, **gaps.of(group, chosen).combined(np.array([-1.0, 1.0]))._asdict())


def _measures(prefix: str, response: Response, of: str, need: Need, unit: Unit) -> tuple[Metric, Metric]:
    measure = partial(
        Metric,
        question=Question.SELECTION,
        needs=(need,),
        better=None,
        unit=unit,
        honours=("cluster", "weight", "estimated"),
    )
    trend, change = f"{prefix}_gap_trend", f"{prefix}_gap_change"
    return (
        measure(
            key=trend,
            title=f"Trend of the gap in {of}",
            explanation=f"How much a group's gap in {of} from the reference group moves in a year, along a straight "
            "line through the periods.",
            source="Weighted least squares",
            compute=partial(_trends, trend, response),
        ),
        measure(
            key=change,
            title=f"Gap in {of}, before and after",
            explanation=f"A group's gap in {of} from the reference group before a date and from it on. Anything "
            "else that changed at about that time shows in it too.",
            source="A difference in differences",
            compute=partial(_changes, change, response),
            forms=_SIDES | {"change": "After less before"},
        ),
    )


FURTHER_KEYS = (
    FurtherKey("periods", "How many periods a trend rests on"),
    FurtherKey("fewest", "The fewest people of either group on one side of a change"),
    FurtherKey("reference_value", "The reference group's rate or mean"),
)
METRICS: tuple[Metric, ...] = (
    *_measures("rate", "decision", "decisions", Need.DECISION, "points"),
    *_measures("score", "score", "scores", Need.MEAN, "amount"),
)
