"""Several systems' scores in one file, each put through every measure that applies, on the rows that they share."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from fairdash.arrays import BoolArray
from fairdash.data.dataset import Dataset
from fairdash.data.narrowing import narrow
from fairdash.data.roles.labels import apply_cutoff, read_scores
from fairdash.errors import UndefinedError
from fairdash.metrics.base import SYSTEM, Detail, Metric, Need, Question, Result
from fairdash.metrics.breakdown import periods, segments
from fairdash.metrics.context import PARTS, Context, once
from fairdash.metrics.further_keys import FurtherKey
from fairdash.metrics.parts import Part, Repetition
from fairdash.metrics.reproducing import Correction
from fairdash.plan import Plan, ScoreRole
from fairdash.stats.inference.intervals import wilson

KEY = "system_accuracy"
FORMAT_1_TABLE = "system_figures"
_ABOUT_A_SYSTEM = {Need.SCORE, Need.MEDIAN, Need.DECISION, Need.DECISION_CLASSES}
_OF_SCORE_OR_DECISION = ("multiaccuracy", "lipschitz")
_SIGNS = {">=": "≥", ">": ">", "<=": "≤", "<": "<"}
_NOT_SHARED = "Not every system has a result"
_READ_BY_ANOTHER_SYSTEM = [part for part in PARTS if part not in ("score", "decision", "other_scores")]


def _name(role: ScoreRole) -> str:
    return role.column if role.cutoff is None else f"{role.column} {_SIGNS[role.positive_when]} {role.cutoff:.15g}"


def systems_of(plan: Plan) -> dict[str, ScoreRole | None]:
    """Each system by its name in a scope, the audited one first and as None. Empty where it stands alone."""
    systems: dict[str, ScoreRole | None] = {}
    if plan.decision:
        systems[plan.decision.column] = None
    elif plan.score:
        systems[_name(plan.score)] = None
    for role in plan.other_scores:
        systems.setdefault(_name(role), role)
    return systems if plan.other_scores else {}


@once(*_READ_BY_ANOTHER_SYSTEM)
def _with_score(context: Context, role: ScoreRole) -> Dataset:
    """The same people. Preparing the table afresh would bring back the rows that the decision column excludes."""
    data = context.data
    if role.column in data.table.coarsened:
        raise UndefinedError("Comparing systems needs each person's scores, and this file was read as grouped counts.")
    plan = data.plan.model_copy(update={"score": role, "decision": None})
    score = read_scores(data.table, plan, role, data.rows)
    decision = None if role.cutoff is None else apply_cutoff(score, role)
    labels = {role: read for role, read in data.labels.items() if role != "decision"}
    finite = np.where(np.isfinite(score), score, np.nan)
    return replace(data, plan=plan, score=finite, decision=decision, labels=labels)


def _has_a_result(data: Dataset) -> BoolArray:
    if data.decision is not None:
        return data.decision >= 0
    return np.ones(len(data), bool) if data.score is None else ~np.isnan(data.score)


@once()
def _shared_rows(context: Context) -> BoolArray:
    systems = [_with_score(context, role) if role else context.data for role in systems_of(context.plan).values()]
    return np.logical_and.reduce([_has_a_result(data) for data in systems])


def _on_rows(data: Dataset, shared: BoolArray) -> Context:
    plan = data.plan.model_copy(update={"other_scores": (), "segments": None, "stages": ()})
    return Context(narrow(data, np.flatnonzero(shared), plan, _NOT_SHARED))


@once(*_READ_BY_ANOTHER_SYSTEM)
def _other_system(context: Context, role: ScoreRole, packed_rows: bytes) -> Context:
    """Kept apart from the audited system's settings, so that a new cutoff does not repeat the others' slow work."""
    shared = np.unpackbits(np.frombuffer(packed_rows, np.uint8)).astype(bool)
    return _on_rows(_with_score(context, role), shared)


@once()
def _parts(context: Context) -> Sequence[Part]:
    if not context.plan.other_scores:
        raise UndefinedError("Needs the score column of at least one other system.")
    shared = _shared_rows(context)
    if not shared.any():
        raise UndefinedError("Nobody has a result from every system, so they cannot be compared on the same people.")
    audited = context if shared.all() else _on_rows(context.data, shared)
    return [
        Part({SYSTEM: name}, _other_system(context, role, np.packbits(shared).tobytes()) if role else audited)
        for name, role in systems_of(context.plan).items()
    ]


def is_repeated_for_systems(metric: Metric, plan: Plan) -> bool:
    """Every measure that reads a system's score or decision from the file, and describes the file as a whole."""
    reads_a_system = bool(_ABOUT_A_SYSTEM.intersection(metric.needs)) or metric.key in _OF_SCORE_OR_DECISION
    is_across_parts = metric in (*segments.METRICS, *periods.METRICS)
    is_excepted = Need.SYSTEM in metric.needs or metric.question is Question.ALTERNATIVES or is_across_parts
    return bool(plan.other_scores) and reads_a_system and not is_excepted


def _accuracy(data: Dataset) -> Result:
    if data.decision is None or data.outcome is None:
        return Result(KEY, note="Needs a cutoff." if data.decision is None else "Needs an outcome.")
    judged = data.outcome >= 0
    if not (people := data.people_in(judged)):
        return Result(KEY, note="Nobody has both a decision and an outcome.")
    value, low, high = map(float, wilson(data.people_in(judged & (data.decision == data.outcome)), people))
    return Result(KEY, value=value, low=low, high=high, n=people)


def _accuracies(context: Context) -> Iterator[Result]:
    parts, systems = _parts(context), systems_of(context.plan)
    left_out = context.data.people_in(~_shared_rows(context))
    for part in parts:
        name = part.scope[SYSTEM]
        extra = {"audited": systems[name] is None, "not_shared": left_out}
        yield replace(_accuracy(part.context.data), form=name, extra=extra)


def _some_rows_are_not_shared(context: Context) -> bool:
    return bool(context.plan.other_scores) and not _shared_rows(context).all()


def figures_of_format_1(details: Iterable[Detail]) -> Iterator[Result]:
    """The other systems' figures, which a result of format 1 holds in a table and not as scoped rows."""
    for detail in details:
        if detail.name != FORMAT_1_TABLE:
            continue
        rows = [dict(zip(detail.columns, row, strict=True)) for row in zip(*detail.columns.values(), strict=True)]
        # The table does not say which group a ratio is against, but the highest group's own ratio is 1.
        highest = {(row["system"], row["metric"]): row["group"] for row in rows if _is_highest(row)}
        for row in rows:
            against = highest.get((row["system"], row["metric"]), "")
            yield Result(
                **{name: row[name] for name in ("metric", "form", "group", "value", "low", "high", "n")},
                attribute=detail.attribute,
                note="Undefined for this system." if row["value"] is None else None,
                extra={"compared_with": against} if row["form"] == "vs_highest" else {},
                scope={SYSTEM: row["system"]},
            )


def _is_highest(row: dict[str, object]) -> bool:
    return row["form"] == "vs_highest" and row["value"] == 1 and row["low"] is None


FURTHER_KEYS = (
    FurtherKey("audited", "Whether the system is the one under audit"),
    FurtherKey("not_shared", "The people who lack a result from some system, and so are left out"),
)
REPETITIONS = (Repetition(covers=is_repeated_for_systems, parts=_parts, asked_for_by=KEY),)

METRICS: tuple[Metric, ...] = (
    Metric(
        key=KEY,
        title="Several systems compared",
        explanation="The share of people whose outcome each system in the file predicts rightly, "
        "set beside every other measure of that system.",
        source="Bian, “Why we need new fairness metrics and how to use them”",
        question=Question.ALTERNATIVES,
        needs=(),
        better="higher",
        unit="share",
        compute=_accuracies,
        pace="slow",
        corrections=(
            Correction(
                format=2,
                why="Each system was measured on its own rows, and they are now compared on the rows that they share.",
                applies=_some_rows_are_not_shared,
            ),
        ),
    ),
)
