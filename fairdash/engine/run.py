"""One set-up's measures: what is done, what is next, and the audit so far."""

from __future__ import annotations

import platform
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from importlib import metadata

from fairdash.audit import Audit
from fairdash.data.checking.checks import check_data
from fairdash.data.checking.questions import why_no_figures
from fairdash.data.summary import InputSummary, summarise
from fairdash.engine.slices import Slice
from fairdash.errors import InputError, UndefinedError
from fairdash.limits import check_limits
from fairdash.metrics import registry
from fairdash.metrics.base import Detail, Metric, Need, Result
from fairdash.metrics.context import Context, once
from fairdash.metrics.gaps.hidden import with_hidden_counts_noted
from fairdash.metrics.head_counts import head_counts
from fairdash.metrics.parts import Repetition, pools_systems_in, repeat
from fairdash.metrics.recorded import as_seen_by
from fairdash.plan.wording import words
from fairdash.progress import Progress, ignore_progress
from fairdash.result_size import check_expected_size

ESTIMATED = "The groups are estimated."
_LIBRARIES = ("fairdash", "numpy", "pandas", "scipy", "scikit-learn", "numba", "fairlearn")


@dataclass(frozen=True)
class Step:
    """A measure's estimate or, to follow it, its refinement or its repetition over parts of the audit."""

    metric: Metric
    refining: bool = False
    repeating: Repetition | None = None

    @property
    def follows_up(self) -> bool:
        return self.refining or self.repeating is not None


@cache
def library_versions() -> dict[str, str]:
    """The versions of everything that a figure can depend on."""
    versions = {"python": platform.python_version()} | {name: metadata.version(name) for name in _LIBRARIES}
    xgboost = [found.version for name in ("xgboost-cpu", "xgboost") for found in metadata.distributions(name=name)]
    return versions | ({"xgboost": xgboost[0]} if xgboost else {})


def describe_input(context: Context) -> InputSummary:
    return _described(context, words(context.plan).positive)


@once()
def _described(context: Context, decision_word: str) -> InputSummary:
    """The word is an argument only so that the read-back follows it, although it changes no figure."""
    data, system = context.data, context.system
    warnings = check_data(data) + [warning for check in registry.DATA_CHECKS for warning in check(data)]
    summary = summarise(data, warnings)
    further = [sentence for read_back in registry.READ_BACK for sentence in read_back(data)]
    summary = replace(summary, set_up=(*summary.set_up, *further))
    return replace(summary, system=system.description, system_sha256=system.sha256) if system else summary


class Run:
    """A measure's steps are taken in turn, but different measures' may overlap, and `audit` may be read meanwhile."""

    def __init__(self, context: Context, only: Iterable[str] | None = None, within: Slice | None = None) -> None:
        check_limits(context.plan, context.data)
        self.context = context
        self._describe(context, within)
        self._restatements = 0
        self._latest: tuple[tuple[int, ...], Audit] | None = None
        self._wanted: set[str] = set()
        self._supporting: set[str] = set()
        self._outputs: dict[str, tuple[Result | Detail, ...]] = {}
        self._followed_up: set[Step] = set()
        self._skipped: dict[str, str] = {}
        self._head_counts = head_counts(context)
        if only is None:
            check_expected_size(context.data)
            only = [metric.key for metric in registry.METRICS if metric.pace != "on request" or metric.lacking(context)]
            only += [limit.metric for limit in context.plan.limits]
        self.want(only)

    def _describe(self, context: Context, within: Slice | None) -> None:
        self._plan, self._slice = context.plan, within.conditions if within else {}
        self._input = within.describe(describe_input(within.whole), context.data) if within else describe_input(context)

    def restate(self, context: Context, within: Slice | None = None) -> None:
        """Adopt a plan that changes no figure, only words, limits or the report's settings."""
        self._describe(context, within)
        self._restatements += 1
        self.want(limit.metric for limit in context.plan.limits)

    def want(self, keys: Iterable[str]) -> None:
        asked = [registry.metric(key) for key in keys]
        for repetition in registry.REPETITIONS:
            if repetition.asked_for_by in [metric.key for metric in asked]:
                asked += [m for m in registry.METRICS if m.pace != "on request" and repetition.covers(m, self._plan)]
        for metric in asked:
            if reason := why_no_figures(self._input.questions) or metric.lacking(self.context):
                self._skipped[metric.key] = reason
            else:
                repeated = [each for each in registry.REPETITIONS if each.covers(metric, self._plan)]
                for_parts = [key for each in repeated for key in each.findings_need]
                needed = map(registry.metric, (*metric.findings_need, *for_parts))
                self._supporting |= {other.key for other in needed if not other.lacking(self.context)}
            self._wanted.add(metric.key)

    def steps_left(self) -> list[Step]:
        """Quick measures, then large and slow ones, each followed by its repetitions; then whatever refines them."""
        needed = self._wanted | self._supporting
        open_metrics = [m for m in registry.METRICS if m.key in needed and m.key not in self._skipped]
        estimates = [Step(metric) for metric in open_metrics if metric.key not in self._outputs]
        repetitions = [
            Step(metric, repeating=repetition)
            for repetition in registry.REPETITIONS
            for metric in open_metrics
            if repetition.covers(metric, self._plan)
        ]
        refinements = [Step(metric, refining=True) for metric in open_metrics if metric.refine]
        steps = sorted(
            estimates + repetitions,
            key=lambda step: (not step.metric.is_quick(self.context), step.metric.pace != "quick"),
        )
        return [step for step in steps + refinements if step not in self._followed_up]

    def take(self, step: Step, progress: Progress = ignore_progress) -> None:
        key = step.metric.key
        try:
            outputs = [self._cautioned(step.metric, output) for output in self._compute(step, progress)]
        except UndefinedError as reason:
            self.give_up(step, reason)
            return
        by_key = {output.key: output for output in outputs}
        if len(by_key) < len(outputs):
            raise ValueError(f"{key} gave two rows with the same names.")
        merged = {output.key: output for output in self._outputs.get(key, ())} | by_key
        self._outputs[key] = tuple(merged.values())
        if step.follows_up:
            self._followed_up.add(step)

    def _compute(self, step: Step, progress: Progress) -> Iterable[Result | Detail]:
        if step.repeating:
            return repeat(step.repeating, step.metric, self.context, progress)
        if pools_systems_in(step.metric, self.context):
            return ()
        compute = step.metric.refine if step.refining and step.metric.refine else step.metric.compute
        return compute(as_seen_by(step.metric, self.context.reporting_to(progress)))

    def _cautioned(self, metric: Metric, output: Result | Detail) -> Result | Detail:
        if isinstance(output, Detail) or output.value is None:
            return output
        is_estimated = self._plan.is_estimated(output.attribute or "")
        if caution := metric.design_caution(self._plan):
            output = replace(output, note=" ".join(filter(None, (output.note, caution))))
        if is_estimated:
            output = replace(output, note=output.note or ESTIMATED, extra={**output.extra, "estimated": True})
        return with_hidden_counts_noted(self.context.data, output)

    def give_up(self, step: Step, reason: InputError | str) -> None:
        """Record why a step has no result. An estimate stands even if what follows it fails."""
        if step.follows_up:
            self._followed_up.add(step)
        else:
            self._skipped[step.metric.key] = str(reason)

    def outputs_of(self, key: str) -> tuple[Result | Detail, ...]:
        return self._outputs.get(key, ())

    def audit(self) -> Audit:
        """The same object until anything changes, so that its findings are drawn once and not for every page."""
        progress = (self._wanted, self._supporting, self._outputs, self._followed_up, self._skipped)
        state, latest = (self._restatements, *map(len, progress)), self._latest
        if latest is None or latest[0] != state:
            latest = self._latest = state, self._assemble()
        return latest[1]

    def _assemble(self) -> Audit:
        unfinished = tuple(dict.fromkeys(step.metric.key for step in self.steps_left()))
        order = [metric.key for metric in registry.METRICS if metric.key in self._wanted]
        unasked = [metric.key for metric in registry.METRICS if metric.key in self._supporting - self._wanted]
        computed = tuple(key for key in order if key in self._outputs)
        outputs = [output for key in computed for output in self._outputs[key]]
        # A model or probe that was refused, or never asked anything, is not the system tested.
        is_tested = any(Need.SYSTEM in registry.metric(key).needs for key in computed)
        return Audit(
            input=self._input if is_tested else replace(self._input, system=None, system_sha256=None),
            plan=self._plan,
            slice=self._slice,
            versions=dict(library_versions()),
            results=tuple(output for output in outputs if isinstance(output, Result)),
            details=tuple({output.key: output for output in outputs if isinstance(output, Detail)}.values()),
            supporting=tuple(row for key in unasked for row in self._outputs.get(key, ()) if isinstance(row, Result)),
            skipped={key: self._skipped[key] for key in order if key in self._skipped},
            computed=computed,
            unfinished=unfinished,
            head_counts=self._head_counts,
        )
