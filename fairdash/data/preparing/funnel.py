"""What a plan's stages say of its decision: who passed them all, and who fell on the way."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from fairdash.arrays import IntArray
from fairdash.data.roles.labels import Labels, read_labels
from fairdash.data.table import Table
from fairdash.plan import LabelRole, Plan
from fairdash.plan.breakdown import Stage

EVERY_STAGE = "passed every stage"
"""The name of the column that is made for it."""


def with_overall_decision(plan: Plan) -> Plan:
    if not plan.stages or plan.decision:
        return plan
    first, last = plan.stages[0].counts, plan.stages[-1].counts
    if first and last:
        return plan.replace(decision={"counts": {"positive": last.positive, "total": first.total}})
    if plan.score and plan.score.cutoff is not None:
        return plan
    return plan.replace(decision=LabelRole(column=EVERY_STAGE, positive=("yes",)))


def with_overall_column(table: Table, plan: Plan) -> Table:
    if not (plan.stages and plan.decision and plan.decision.column == EVERY_STAGE):
        return table
    key = (EVERY_STAGE, repr(plan.stages), repr(plan.missing))
    return table.made(key, partial(_add_overall_column, table, plan))


def stage_decisions(table: Table, plan: Plan, stage: Stage) -> IntArray:
    """For every row, whether or not it reached the stage: 1 passed, 0 did not, and -1 has no decision."""
    table.require(stage.column, f"decision at the stage “{stage.name}”")
    decisions = read_labels(table, plan, stage, f"decision at “{stage.name}”").binary
    assert decisions is not None
    return decisions


def overall_decisions(by_stage: Sequence[IntArray]) -> IntArray:
    """1 for those who passed every stage; for the rest, what they got at the first one that they did not pass."""
    overall = by_stage[0]
    for decisions in by_stage[1:]:
        overall = np.where(overall == 1, decisions, overall)
    return overall


def with_earlier_failures(decision: Labels, table: Table, plan: Plan) -> Labels:
    """Whoever did not pass a stage did not get the positive decision, although the file may leave theirs empty."""
    if not plan.stages or plan.stages[0].counts or decision.binary is None:
        return decision
    failed = overall_decisions([stage_decisions(table, plan, stage) for stage in plan.stages]) == 0
    filled = decision.empty & failed
    return replace(decision, binary=np.where(filled, 0, decision.binary), empty=decision.empty & ~filled)


def _add_overall_column(table: Table, plan: Plan) -> Table:
    overall = overall_decisions([stage_decisions(table, plan, stage) for stage in plan.stages])
    cells = pd.Categorical.from_codes(overall + 1, pd.Index(["", "no", "yes"]))
    made = table.followed_by(table.frame.assign(**{EVERY_STAGE: cells}))
    made.share_readings(table)
    made.read_afresh(EVERY_STAGE)
    return made
