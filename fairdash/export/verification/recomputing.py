"""Taking a saved result's measures again."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

from fairdash.audit import Audit
from fairdash.data.dataset import prepare
from fairdash.engine.batch import Watcher
from fairdash.engine.run import Run
from fairdash.metrics.base import Detail, Metric, Need, Result
from fairdash.metrics.context import Context
from fairdash.metrics.registry import METRICS
from fairdash.plan import AttributeSettings
from fairdash.progress import ignore_progress


@dataclass(frozen=True)
class Recomputed:
    audit: Audit
    steps: dict[str, list[list[Result]]]
    """For each measure that was saved unfinished, its rows after each of its steps."""
    owners: dict[str, Metric]
    """The measure that gives each table, by the table's name."""


def needing_the_system(keys: Iterable[str]) -> set[str]:
    return {metric.key for metric in METRICS if Need.SYSTEM in metric.needs}.intersection(keys)


def measures_claimed(saved: Audit) -> list[str]:
    behind_a_publication = set(saved.withheld.measures or ()) if saved.withheld else set()
    if saved.withheld and saved.withheld.is_extract:
        # The rest may have needed an attribute that its plan no longer has.
        behind_a_publication &= {row.metric for row in saved.supporting}
    return list(dict.fromkeys([*saved.computed, *(row.metric for row in saved.results), *sorted(behind_a_publication)]))


def as_it_was_set_up(saved: Audit, context: Context) -> Context:
    # Limits change no figure, and this version may refuse one that an earlier version let through.
    plan = context.plan.replace(limits=())
    if saved.format > 1:
        return context.succeeded_by(replace(context.data, plan=plan), context.system)
    # Release 1 took a group such as "Not available" for a real one, which could be the reference or the benchmark.
    attributes = dict(plan.attributes)
    for grouping in saved.input.groupings:
        if not grouping.parts and not grouping.numeric:
            settings = attributes.get(grouping.name, AttributeSettings())
            attributes[grouping.name] = settings.model_copy(update={"answers": grouping.groups})
    return Context(prepare(context.data.table, plan.replace(attributes=attributes)), context.system)


def recompute(saved: Audit, context: Context, watcher: Watcher | None) -> Recomputed:
    """The saved measures afresh, and those said to be impossible, in case they are not."""
    asked = set(measures_claimed(saved))
    asked |= saved.skipped.keys() - needing_the_system(saved.skipped)
    if saved.format > 1 and (saved.unfinished or saved.format < Audit.format):
        # Figures that support a measure can be in before it is, and an earlier format had others.
        asked |= {row.metric for row in saved.supporting}
    run = Run(context, [metric.key for metric in METRICS if metric.key in asked])
    steps: dict[str, list[list[Result]]] = defaultdict(list)
    owners: dict[str, Metric] = {}
    while left := run.steps_left():
        metric = left[0].metric
        run.take(left[0], partial(watcher, metric.title) if watcher else ignore_progress)
        outputs = run.outputs_of(metric.key)
        owners |= {output.name: metric for output in outputs if isinstance(output, Detail)}
        if metric.key in saved.unfinished and not saved.withheld:
            steps[metric.key].append([output for output in outputs if isinstance(output, Result)])
    return Recomputed(run.audit(), steps, owners)
