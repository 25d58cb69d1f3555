"""The audit again within each job, product, site or period, and whether the gap differs between them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from fairdash.data.columns.values import quote_some
from fairdash.data.dataset import Dataset
from fairdash.data.narrowing import narrow
from fairdash.data.roles.segments import Segmentation, pools_systems, read_segments
from fairdash.errors import InputError, UndefinedError
from fairdash.formatting import Unit, join_words, plural
from fairdash.metrics.base import Metric, Need, Question, Result
from fairdash.metrics.breakdown import stages
from fairdash.metrics.breakdown.part_gaps import FEWEST_IN_A_PART, PartGaps, ready_for
from fairdash.metrics.context import Context, once
from fairdash.metrics.further_keys import FurtherKey
from fairdash.metrics.gaps.parity import with_holm
from fairdash.metrics.like_with_like.responses import Response
from fairdash.metrics.parts import Part, Repetition
from fairdash.plan import Plan
from fairdash.topics import declared

_TOO_FEW = f"Fewer than two segments have {FEWEST_IN_A_PART} people of this group and of the reference."


@once("segments")
def segmentations(context: Context) -> tuple[Segmentation, ...]:
    return read_segments(context.data)


@once()
def segment_parts(context: Context) -> Sequence[Part]:
    """Every segment of every column, as an audit of its own."""
    plan = context.plan.without_populations().model_copy(update={"segments": None})
    return [
        Part(
            {segments.column: label},
            Context(narrow(context.data, rows, plan, f"“{segments.column}” is not “{label}”"), context.system),
        )
        for segments in segmentations(context)
        for label, rows in zip(segments.labels, segments.positions(), strict=True)
    ]


@once()
def gaps_by_segment(context: Context, column: str, name: str, response: Response) -> PartGaps:
    parts = [part.context.data for part in segment_parts(context) if column in part.scope]
    return PartGaps([ready_for(part, response) for part in parts], name, response)


def _is_repeated(metric: Metric, plan: Plan) -> bool:
    return plan.segments is not None and ("segment" in metric.repeated_for or metric.key in plan.segments.also)


def _require_segments(context: Context) -> tuple[Segmentation, ...]:
    if not (found := segmentations(context)):
        raise UndefinedError("Needs a column to break the audit down by, such as the job or the date.")
    return found


def _sizes(context: Context) -> Iterator[Result]:
    for segments in _require_segments(context):
        sizes = np.bincount(segments.codes, context.data.counts).astype(np.int64).tolist()
        incomplete = segments.calendar.is_incomplete.tolist() if segments.calendar else []
        for at, (label, people) in enumerate(zip(segments.labels, sizes, strict=True)):
            extra = {"incomplete": incomplete[at]} if at < len(incomplete) else {}
            yield Result("segment_size", value=people, n=people, extra=extra, scope={segments.column: label})


def _spreads(key: str, response: Response, context: Context) -> Iterator[Result]:
    for segments in _require_segments(context):
        for grouping in context.data.groupings:
            gaps = gaps_by_segment(context, segments.column, grouping.name, response)
            rows = [
                _spread(context.plan, gaps, group, Result(key, segments.column, grouping.name, label, note=_TOO_FEW))
                for group, label in gaps.others
            ]
            yield from with_holm(rows)


def _spread(plan: Plan, gaps: PartGaps, group: int, undefined: Result) -> Result:
    chosen = gaps.with_enough(group, plan.min_group_size)
    if chosen.sum() < 2:
        chosen = gaps.with_enough(group)
    if chosen.sum() < 2:
        return replace(undefined, n=int(gaps.sizes[:, group].sum()))
    widest, chance, p = gaps.of(group, chosen).heterogeneity(plan.seed)
    extra = {"chance": chance, "segments": int(chosen.sum())}
    return replace(undefined, value=widest, p=p, n=int(gaps.sizes[chosen, group].sum()), note=None, extra=extra)


def _read_back(data: Dataset) -> Iterator[str]:
    if settings := data.plan.segments:
        columns = join_words(f"“{column}”" for column in settings.by)
        period = f", with dates taken by {settings.period}" if settings.period else ""
        yield f"The audit is repeated within each value of {columns}{period}."
        if pools_systems(data):
            yield "Each is another system on the same people, who are counted once for each. No figure pools them."


def _check(data: Dataset) -> Iterator[str]:
    asked = data.plan.segments.also if data.plan.segments else ()
    # The funnel's figures already have a scope, that of their stage.
    repeatable = {metric.key for metric in declared("metrics", "METRICS") if metric not in stages.METRICS}
    if unknown := set(asked) - repeatable:
        raise InputError(f"There is no measure {quote_some(sorted(unknown), 'or')} to repeat within segments.")
    for segments in read_segments(data):
        sizes = np.bincount(segments.codes, data.counts)
        if pools_systems(data) and data.count_bounds is None and np.ptp(sizes):
            held = f"from {sizes.min():,.0f} to {sizes.max():,.0f}"
            yield f"The systems in “{segments.column}” should have the same people, but have {held}."
        if segments.calendar and (undated := data.people_in(np.isnat(segments.calendar.days))):
            people = plural(undated, "person", "people")
            yield f"No date can be read in “{segments.column}” for {people}, left out of every period and trend."


def _spread_measure(key: str, response: Response, of: str, need: Need, unit: Unit) -> Metric:
    return Metric(
        key=key,
        title=f"How the gap in {of} differs between segments",
        explanation=f"The widest difference between two segments in a group's gap in {of} from the reference group, "
        "with a test of whether that gap is the same in all of them.",
        source="Cochran, “The combination of estimates from different experiments”",
        question=Question.SELECTION,
        needs=(need,),
        better="lower",
        unit=unit,
        compute=partial(_spreads, key, response),
        honours=("cluster", "weight", "estimated"),
    )


FURTHER_KEYS = (
    FurtherKey("incomplete", "Whether the file covers only part of a period"),
    FurtherKey("segments", "How many segments were compared"),
)
METRICS: tuple[Metric, ...] = (
    Metric(
        key="segment_size",
        title="People in each segment",
        explanation="How many of the people audited are in each job, product, site or period.",
        source="A count",
        question=Question.DATA,
        needs=(),
        better=None,
        unit="people",
        compute=_sizes,
        honours=("cluster", "weight", "estimated"),
    ),
    _spread_measure("rate_gap_spread", "decision", "decisions", Need.DECISION, "points"),
    _spread_measure("score_gap_spread", "score", "scores", Need.MEAN, "amount"),
)
READ_BACK = (_read_back,)
DATA_CHECKS = (_check,)
REPETITIONS = (Repetition(covers=_is_repeated, parts=segment_parts, findings_need=("segment_size",)),)
