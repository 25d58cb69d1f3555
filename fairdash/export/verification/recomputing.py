"""Taking a saved result's measures again."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from fairdash.audit import Audit
from fairdash.data.dataset import Dataset, prepare
from fairdash.engine.batch import Watcher, take_steps
from fairdash.engine.run import Run, Step
from fairdash.metrics.base import Detail, Metric, Need, Result
from fairdash.metrics.context import Context
from fairdash.metrics.registry import METRICS
from fairdash.plan import AttributeSettings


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
    attributes = dict(plan.attributes)
    for name, defaults in _earlier_defaults(saved, context.data):
        attributes[name] = attributes.get(name, AttributeSettings()).model_copy(update=defaults)
    if attributes == plan.attributes:
        return context.succeeded_by(replace(context.data, plan=plan), context.system)
    return Context(prepare(context.data.table, plan.replace(attributes=attributes)), context.system)


def _earlier_defaults(saved: Audit, data: Dataset) -> Iterator[tuple[str, dict[str, object]]]:
    """Attributes' settings that went without saying in the release that saved the result."""
    for grouping in saved.input.groupings:
        # Release 1 took a group such as "Not available" for a real one, which could be the reference or the benchmark.
        if saved.format == 1 and not grouping.parts and not grouping.numeric:
            yield grouping.name, {"answers": grouping.groups}
    for attribute in data.attributes:
        settings = data.plan.attributes.get(attribute.name, AttributeSettings())
        if saved.format < 3 and attribute.edges and not settings.bands and settings.reference is None:
            yield attribute.name, {"reference": attribute.labels[attribute.sizes.argmax()]}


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

    def note(step: Step) -> None:
        metric, outputs = step.metric, run.outputs_of(step.metric.key)
        owners.update({output.name: metric for output in outputs if isinstance(output, Detail)})
        if metric.key in saved.unfinished and not saved.withheld:
            steps[metric.key].append([output for output in outputs if isinstance(output, Result)])

    take_steps(run, watcher, after_each=note)
    return Recomputed(run.audit(), steps, owners)
