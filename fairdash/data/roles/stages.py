"""A decision taken in stages, as one dataset for each: those who reached it, and whether they passed."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from fairdash.arrays import IntArray
from fairdash.data.dataset import Dataset
from fairdash.data.narrowing import with_rows
from fairdash.data.preparing.funnel import overall_decisions, stage_decisions
from fairdash.data.roles.counts import CountColumn
from fairdash.errors import InputError
from fairdash.plan.breakdown import Stage


@dataclass(frozen=True, eq=False)
class Reached:
    stage: Stage
    data: Dataset
    skipped: int
    """People who got here without passing every stage before. Rows leave them out; counts cannot."""
    undecided: int
    """People who passed every stage before, and have no decision at this one."""


@dataclass(frozen=True, eq=False)
class Funnel:
    stages: tuple[Reached, ...]
    overall: Dataset
    """Everyone at the first stage, and whether they passed the last."""


def read_funnel(data: Dataset) -> Funnel:
    return _from_counts(data) if data.plan.stages[0].counts else _from_columns(data)


def _deciding(data: Dataset, stage: Stage, decision: IntArray) -> Dataset:
    """The score and the outcome belong to the whole process, and say nothing of one stage."""
    plan = data.plan.model_copy(
        update={"decision": stage, "score": None, "outcome": None, "stages": (), "segments": None}
    )
    return replace(data, plan=plan, decision=decision, score=None, outcome=None, labels={})


def _from_columns(data: Dataset) -> Funnel:
    stages = data.plan.stages
    by_stage = [stage_decisions(data.table, data.plan, stage)[data.rows] for stage in stages]
    has_reached, reached = np.ones(len(data), dtype=bool), []
    for stage, decisions in zip(stages, by_stage, strict=True):
        positions = np.flatnonzero(has_reached)
        here = _deciding(with_rows(data, positions, data.design.take(positions)), stage, decisions[positions])
        skipped, undecided = ~has_reached & (decisions == 1), has_reached & (decisions < 0)
        reached.append(Reached(stage, here, data.people_in(skipped), data.people_in(undecided)))
        has_reached = has_reached & (decisions == 1)
    return Funnel(tuple(reached), _deciding(data, stages[-1], overall_decisions(by_stage)))


def _from_counts(data: Dataset) -> Funnel:
    stages = data.plan.stages
    # Each row of the count table was unfolded into two.
    sources, positions = np.unique(data.rows // 2, return_index=True)
    counted = [_stage_counts(data, stage, sources) for stage in stages]

    def unfolded(stage: Stage, passed: IntArray, total: IntArray) -> Dataset:
        people = np.concatenate([passed, np.maximum(total - passed, 0)])
        twice, decision = np.tile(positions, 2), np.repeat(np.array([1, 0], np.int8), len(positions))
        rows = twice[people > 0]
        design = replace(data.design.take(rows), counts=people[people > 0])
        return _deciding(with_rows(data, rows, design), stage, decision[people > 0])

    reached, expected = [], counted[0][1]
    for stage, (passed, total) in zip(stages, counted, strict=True):
        skipped, undecided = (int(np.maximum(surplus, 0).sum()) for surplus in (total - expected, expected - total))
        reached.append(Reached(stage, unfolded(stage, passed, total), skipped, undecided))
        expected = passed
    return Funnel(tuple(reached), unfolded(stages[-1], counted[-1][0], counted[0][1]))


def _stage_counts(data: Dataset, stage: Stage, sources: IntArray) -> tuple[IntArray, IntArray]:
    """How many passed, and of how many, in these rows of the count table."""
    wide = data.table.before_last_step
    assert stage.counts is not None
    is_audited = np.isin(np.arange(len(wide)), sources)
    passed, total = (CountColumn.read(wide, data.plan, name) for name in (stage.counts.column, stage.counts.total))
    for column in (passed, total):
        column.check(is_audited)
        if (hidden := column.hidden & is_audited).any():
            raise InputError(
                f"The stage “{stage.name}” needs every count, and “{column.name}” is hidden on "
                f"{wide.place(int(hidden.argmax()))}. Leave that row out with a filter, or remove the stage."
            )
    if (too_many := (passed.people > total.people) & is_audited).any():
        raise InputError(
            f"At the stage “{stage.name}”, “{passed.name}” is more than “{total.name}” on "
            f"{wide.place(int(too_many.argmax()))}. Check that the two are not swapped."
        )
    return passed.people[sources], total.people[sources]
