"""A decision taken in stages: the group measures at each, and each stage's part in the overall gap."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from fairdash.data.dataset import Dataset
from fairdash.data.preparing.funnel import EVERY_STAGE
from fairdash.data.roles.labels import read_labels
from fairdash.data.roles.stages import Funnel, read_funnel
from fairdash.errors import InputError, UndefinedError
from fairdash.formatting import join_words, plural
from fairdash.metrics.base import Metric, Question, Result
from fairdash.metrics.context import Context, once
from fairdash.metrics.further_keys import FurtherKey
from fairdash.metrics.gaps.group_rates import all_but_reference, rates_of, size_keys, why_not_compared
from fairdash.metrics.gaps.rates import group_row
from fairdash.metrics.parts import Part, Repetition
from fairdash.metrics.reproducing import Correction
from fairdash.plan import Plan
from fairdash.plan.breakdown import STAGE
from fairdash.plan.wording import words
from fairdash.stats.breakdown.part_gaps import shares_of_ratio


@once()
def _funnel(context: Context) -> Funnel:
    if not context.plan.stages:
        raise UndefinedError("Needs the stages of the decision, in order.")
    return read_funnel(context.data)


@once()
def _stage_parts(context: Context) -> Sequence[Part]:
    return [Part({STAGE: reached.stage.name}, Context(reached.data)) for reached in _funnel(context).stages]


def _sizes(context: Context) -> Iterator[Result]:
    for reached in _funnel(context).stages:
        people, extra = reached.data.people, {"skipped": reached.skipped, "undecided": reached.undecided}
        yield Result("stage_size", value=people, n=people, extra=extra, scope={STAGE: reached.stage.name})


@once()
def _overall_ratios(context: Context) -> list[Result]:
    overall, rows = Context(_funnel(context).overall), []
    for grouping in overall.data.groupings:
        rates, reference = rates_of(overall, grouping, "positive_rate"), grouping.reference
        ratio, p = rates.ratio(rates.groups, reference), rates.p_against(reference)
        for group in all_but_reference(grouping):
            note = why_not_compared(overall, grouping, "positive_rate", rates, group, reference)
            if not note and np.isnan(ratio.value[group]):
                note = "Nobody in the reference group passed every stage."
            row = group_row("funnel_ratio", None, grouping, group, ratio)
            rows.append(row(p=p[group], n=rates.sizes[group], note=note, extra=size_keys(overall, rates, group)))
    return rows


def _why_no_parts(overall: Result, ratios: Sequence[float]) -> str | None:
    if overall.low is None or overall.high is None or not all(ratio > 0 for ratio in ratios):
        return "At some stage, nobody of this group or of the reference passed."
    if overall.low <= 1 <= overall.high or np.isclose(np.prod(ratios), 1):
        return "There is no clear overall gap to share out."
    return None


def _parts(context: Context) -> Iterator[Result]:
    stages = _stage_parts(context)
    overall = {(row.attribute, row.group): row for row in _overall_ratios(context)}
    for grouping in context.data.groupings:
        rates = [rates_of(stage.context, grouping, "positive_rate") for stage in stages]
        ratios = np.array([each.ratio(each.groups, grouping.reference) for each in rates])
        for group in all_but_reference(grouping):
            label, (values, lows, highs) = grouping.labels[group], ratios[:, :, group].T
            note = _why_no_parts(overall[grouping.name, label], values)
            shares, margins = np.full((2, len(stages)), np.nan) if note else shares_of_ratio(values, lows, highs)
            for stage, each, share, margin in zip(stages, rates, shares, margins, strict=True):
                row = Result("stage_part", None, grouping.name, label, value=share, note=note, scope=stage.scope)
                yield replace(row, low=share - margin, high=share + margin, n=each.sizes[group])


def _is_repeated(metric: Metric, plan: Plan) -> bool:
    return bool(plan.stages) and "stage" in metric.repeated_for


def _read_back(data: Dataset) -> Iterator[str]:
    plan = data.plan
    if plan.stages:
        names = join_words((f"“{stage.name}”" for stage in plan.stages), "and then")
        yield f"The stages are {names}, each among those who passed the ones before. To pass is {plan.positive_is}."
    if plan.stages and plan.decision and plan.decision.column == EVERY_STAGE:
        yield f"The column “{EVERY_STAGE}” is made from those stages."
    if filled := _left_empty_after_failing(data):
        yield (
            f"{plural(filled, 'person', 'people')} who did not pass a stage and have no decision count as "
            f"{words(plan).negative}."
        )


def _left_empty_after_failing(data: Dataset) -> int:
    role = data.plan.decision
    if not (data.plan.stages and role) or data.decision is None:
        return 0
    return data.people_in(read_labels(data.table, data.plan, role, "decision").empty[data.rows] & (data.decision == 0))


def irregularities(name: str, skipped: int, undecided: int, is_counted: bool) -> Iterator[str]:
    """Who does not fit the order of the stages, in words."""
    if skipped:
        people = plural(skipped, "person", "people")
        yield (
            f"“{name}” counts {people} more than passed the stage before, so the stages' ratios do not multiply to "
            "the overall one."
            if is_counted
            else f"{people} passed “{name}” without passing every stage before it, and so are left out of that stage."
        )
    if undecided:
        hint = "" if is_counted else " If an empty cell means “did not pass”, say so in the stage's settings."
        yield (
            f"{plural(undecided, 'person', 'people')} reached “{name}” and have no decision there. They are left out "
            f"from then on, so the stages' ratios need not multiply to the overall one.{hint}"
        )


def _check(data: Dataset) -> Iterator[str]:
    if not data.plan.stages:
        return
    funnel = read_funnel(data)
    for reached in funnel.stages:
        stage = reached.stage
        yield from irregularities(stage.name, reached.skipped, reached.undecided, bool(stage.counts))
    yield from _against_the_decision(data, funnel.overall)


def _against_the_decision(data: Dataset, overall: Dataset) -> Iterator[str]:
    if data.decision is None or overall.decision is None:
        return
    positives, passed = data.people_in(data.decision == 1), overall.people_in(overall.decision == 1)
    has_same_rows = not data.plan.stages[0].counts
    if has_same_rows and positives and passed and not (data.decision[overall.decision == 1] == 1).any():
        raise InputError(
            f"Nobody who passed every stage has the positive decision, yet both are taken to be "
            f"{data.plan.positive_is}. Make the positive decision the one that the stages lead to."
        )
    if positives != passed:
        yield (
            f"{plural(positives, 'person has', 'people have')} the positive decision and {passed:,} passed every "
            "stage, so the ratio over all stages is not the decision's own."
        )


_measure = partial(
    Metric,
    source="Uniform Guidelines on Employee Selection Procedures, 29 CFR 1607.4(C)",
    question=Question.SELECTION,
    needs=(),
    honours=("cluster", "weight", "estimated"),
)

FURTHER_KEYS = (
    FurtherKey("skipped", "People who passed a stage without passing those before it"),
    FurtherKey("undecided", "People who reached it and have no decision there"),
)
METRICS: tuple[Metric, ...] = (
    _measure(
        key="stage_size",
        title="People at each stage",
        explanation="How many people reached a stage, having passed all those before it.",
        source="A count",
        question=Question.DATA,
        better=None,
        unit="people",
        compute=_sizes,
    ),
    _measure(
        key="funnel_ratio",
        title="Ratio over all stages",
        explanation="A group's chance of passing every stage, over the reference group's.",
        better="nearer 1",
        unit="ratio",
        compute=_overall_ratios,
    ),
    _measure(
        key="stage_part",
        title="A stage's part in the overall ratio",
        explanation="The stages' ratios multiply to the overall one, so their logarithms share it out. "
        "A stage that works against the others has a negative part.",
        better=None,
        unit="share",
        compute=_parts,
    ),
)
REPETITIONS = (Repetition(covers=_is_repeated, parts=_stage_parts),)
READ_BACK = (_read_back,)
DATA_CHECKS = (_check,)
CORRECTIONS = (
    Correction(
        format=3,
        why="People who failed a stage and had no decision were left out, and now count as not getting it.",
        applies=lambda context: _left_empty_after_failing(context.data) > 0,
    ),
)
