"""A whole audit in one call."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from fairdash.audit import Audit
from fairdash.data.beyond_memory.counting import group_in_engine
from fairdash.data.dataset import prepare
from fairdash.data.preparing import needs_whole_file
from fairdash.data.reading import read_path, table_from_frame
from fairdash.data.table import Table
from fairdash.engine.run import Run, Step
from fairdash.errors import InputError
from fairdash.metrics.base import has_many_rows
from fairdash.metrics.context import Context
from fairdash.models.base import System
from fairdash.models.loading import system_from_bytes, system_from_object, system_from_probe
from fairdash.plan import Plan
from fairdash.plan.model import is_awaited, named_file
from fairdash.progress import Progress, ignore_progress
from fairdash.stats.runtime.warm_up import warm_up

PlanLike = Plan | Mapping[str, Any] | str | PathLike[str]
Watcher = Callable[[str, float], None]
"""Told the title of the work in hand and the share of it done."""


def run_audit(frame_or_path: Any, plan: PlanLike, model: Any = None, only: Iterable[str] | None = None) -> Audit:
    """Audit a table under a plan.

    Parameters
    ----------
    frame_or_path
        A pandas or Spark DataFrame, or the path of a data file.
    plan
        A `Plan`, a dictionary of its keys, or the path of a plan file.
    model
        The audited system: any object with `predict_proba`, or any function of a DataFrame.
    only
        The keys of the measures to compute. By default, all but those computed on request.

    Raises
    ------
    InputError
        If the data, plan or model cannot be used.

    Examples
    --------
    >>> people = pd.DataFrame({"sex": list("FFMM"), "hired": ["yes", "no", "yes", "yes"]})
    >>> plan = Plan(protected=["sex"], positive_is="favourable", decision={"column": "hired", "positive": ["yes"]})
    >>> run_audit(people, plan).find("impact_ratio", "vs_highest", "sex", "F").value
    0.5
    """
    with open_context(frame_or_path, plan, model) as context:
        return compute(context, [only] if isinstance(only, str) else only)


def compute(context: Context, only: Iterable[str] | None = None, watcher: Watcher | None = None) -> Audit:
    run = Run(context, only)
    take_steps(run, watcher)
    return run.audit()


def take_steps(
    run: Run, watcher: Watcher | None, *, quick_only: bool = False, after_each: Callable[[Step], None] | None = None
) -> None:
    """On a large file two measures go at once, since each spends much of its time on one core, sorting."""

    def take(step: Step) -> None:
        run.take(step, partial(watcher, step.metric.title) if watcher else ignore_progress)
        if after_each:
            after_each(step)

    context = run.context
    # A model answers one question at a time.
    may_overlap = not quick_only and has_many_rows(context) and context.system is None
    while steps := run.steps_left():
        first = steps[0]
        if quick_only and (not first.metric.is_quick(context) or first.refining):
            return
        alike = [step for step in steps if step.refining == first.refining and _can_overlap(step)]
        if may_overlap and first in alike and any(step.metric.pace == "slow" for step in alike):
            # Two threads that import one library at once can deadlock.
            warm_up()
            with ThreadPoolExecutor(2) as pool:
                list(pool.map(take, alike))
        else:
            take(first)


def _can_overlap(step: Step) -> bool:
    return not step.repeating and step.metric.pace != "on request"


def as_plan(plan: PlanLike) -> Plan:
    if isinstance(plan, Plan):
        return plan
    return Plan(**plan) if isinstance(plan, Mapping) else Plan.load(plan)


@contextmanager
def open_context(source: Any, plan: PlanLike, model: Any = None) -> Iterator[Context]:
    """Read the data and reach the system that the plan names, releasing the system afterwards."""
    plan = as_plan(plan)
    data = prepare(open_table(source, plan), plan)
    system = _open_system(plan) if model is None else system_from_object(model)
    try:
        yield Context(data, system)
    finally:
        if system:
            system.close()


def open_table(source: Any, plan: Plan, progress: Progress = ignore_progress) -> Table:
    if isinstance(source, Table):
        return source
    if isinstance(source, pd.DataFrame):
        return table_from_frame(source, plan.file)
    if isinstance(source, str | PathLike) and needs_whole_file(plan):
        return read_path(source, plan.file)
    if (grouped := group_in_engine(source, plan, progress)) is not None:
        return grouped
    if isinstance(source, str | PathLike):
        return read_path(source, plan.file)
    raise InputError(f"The data must be a DataFrame or the path of a file, not {type(source).__name__}.")


def _open_system(plan: Plan) -> System | None:
    name = plan.model.file or plan.model.probe
    if not name or is_awaited(plan, name):
        return None
    content = named_file(plan, name, "model" if plan.model.file else "probe")
    return (system_from_bytes if plan.model.file else system_from_probe)(content, Path(name).name)
