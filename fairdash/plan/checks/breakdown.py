"""Contradictions in a plan's segments and stages."""

from collections import Counter

from fairdash.errors import InputError
from fairdash.plan.breakdown import STAGE, Segments, Stage
from fairdash.plan.keys import PlanKeys, SectionChecks

_RESERVED_IN_SCOPES = (STAGE, "system")


def _check_segments(segments: Segments, plan: PlanKeys) -> None:
    if not segments.by:
        raise InputError("Breaking the audit down needs a column, such as the job or the date.")
    if segments.same_people and (len(segments.by) > 1 or segments.period):
        raise InputError("With the same people in each segment, break the audit down only by the column of systems.")
    if segments.change_on and not segments.period:
        raise InputError("Comparing before and after a date needs a date column among the segments, and a period.")
    measured = {spec.column: role for role in ("score", "decision") if (spec := getattr(plan, role))}
    for column, times in Counter(segments.by).items():
        if times > 1:
            raise InputError(f"“{column}” is listed twice among the segments.")
        if column in measured:
            raise InputError(f"“{column}” is the {measured[column]}, so the audit cannot be broken down by it.")
        if column in plan.protected:
            raise InputError(
                f"“{column}” is a protected attribute, so each of its segments would hold one group only. "
                "To look at two attributes together, cross them as an intersection."
            )
        if column == plan.cluster:
            raise InputError(
                f"“{column}” is the cluster, so each of its segments would be a single cluster, which gives no "
                "interval. Use it as one or the other."
            )
        if column in _RESERVED_IN_SCOPES:
            raise InputError(
                f"Results use the word “{column}” for a purpose of their own, so it cannot name a segment. "
                "Add a derived column with another name, and break the audit down by that."
            )


def _check_stage(stage: Stage, plan: PlanKeys) -> None:
    if fault := _fault_in_stage(stage, plan):
        raise InputError(f"The stage “{stage.name}” {fault}.")


def _fault_in_stage(stage: Stage, plan: PlanKeys) -> str | None:
    if not stage.name:
        return "needs a name"
    if [stage.name for stage in plan.stages].count(stage.name) > 1:
        return "is listed twice"
    if stage.multiclass or stage.kind:
        return "is passed or not, so it cannot be multiclass or numeric"
    if stage.column in plan.protected:
        return f"is read from “{stage.column}”, which is a protected attribute"
    if any(bool(other.counts) != bool(stage.counts) for other in plan.stages):
        return "must be read as the others are: all from “counts”, or each from a column"
    if stage.counts and (stage.positive or stage.negative or stage.blank or stage.names):
        return "is read from “counts”, so it has no values to list or name"
    has_people_in_rows = plan.count or plan.outcome or (plan.decision and not plan.decision.counts)
    if stage.counts and has_people_in_rows:
        return "is read from “counts”, so the plan cannot also have a decision column, an outcome or a count column"
    return None


CHECKS: SectionChecks = {Segments: _check_segments, Stage: _check_stage}
