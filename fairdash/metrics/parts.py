"""Measures taken again for parts of an audit: a segment, a stage, another system."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from fairdash.data.roles.segments import pools_systems
from fairdash.errors import UndefinedError
from fairdash.metrics.base import Detail, Metric, Result, ScopeNames
from fairdash.metrics.context import Context
from fairdash.metrics.recorded import as_seen_by
from fairdash.plan import Plan
from fairdash.progress import Progress, part_of


@dataclass(frozen=True)
class Part:
    scope: ScopeNames
    context: Context


@dataclass(frozen=True)
class Repetition:
    covers: Callable[[Metric, Plan], bool]
    """Whether the plan asks for this measure to be repeated."""
    parts: Callable[[Context], Sequence[Part]]
    """Mark it `@once`, so that the parts share their slow work between measures."""
    keeps_details: bool = False
    """Whether the tables behind charts are kept for each part, as well as the figures."""
    asked_for_by: str | None = None
    """A measure that stands for the whole comparison: asking for it asks for every measure covered."""
    findings_need: tuple[str, ...] = ()
    """Quick measures without which no finding can be drawn from the parts."""


def pools_systems_in(metric: Metric, context: Context) -> bool:
    """Whether a measure's figures for all the rows would mix several systems. Raises if it then has no others."""
    segments = context.plan.segments
    if not segments or metric.key == "segment_size" or not pools_systems(context.data):
        return False
    if "segment" not in metric.repeated_for and metric.key not in segments.also:
        raise UndefinedError(
            f"Each “{segments.by[0]}” is another system on the same people, and they are never pooled. To take this "
            "for one of them, narrow the audit to it."
        )
    return True


def repeat(repetition: Repetition, metric: Metric, context: Context, progress: Progress) -> Iterator[Result | Detail]:
    """The measure's rows for each part in which it can be taken, each with that part's scope."""
    with suppress(UndefinedError):
        parts = repetition.parts(context)
        for index, part in enumerate(parts):
            if metric.lacking(part.context):
                continue
            watched = part.context.reporting_to(part_of(progress, index, len(parts)))
            watched.progress(0)
            with suppress(UndefinedError):
                for output in list(metric.compute(as_seen_by(metric, watched))):
                    if isinstance(output, Result):
                        yield output.in_scope(part.scope)
                    elif repetition.keeps_details:
                        yield replace(output, scope=part.scope)
