"""The measures of one set-up: for the whole audit, and for the slices that the pages are opened on."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass

from fairdash.data.dataset import Dataset
from fairdash.engine.background import Activity, BackgroundRun
from fairdash.engine.run import Run, Step
from fairdash.engine.slices import Slice, conditions_of, sliced, stage_of
from fairdash.errors import InputError
from fairdash.metrics.base import ScopeNames
from fairdash.metrics.context import Context
from fairdash.models.base import System
from fairdash.scope import Conditions


class Job:
    """A context, and its measures once a page has asked for them."""

    def __init__(self, context: Context, earlier: Job | None = None, within: Slice | None = None) -> None:
        self.context, self.within = context, within
        self.begun: BackgroundRun | None = None
        self._requested: set[str] = set()
        self._ahead: Future[BackgroundRun] | None = None
        if earlier is None:
            return
        same_table = earlier.context.data.table is context.data.table
        if earlier.begun and same_table and earlier.context.fingerprint() == context.fingerprint():
            self.begun = earlier.begun
            self.begun.run.restate(context, within)
        else:
            earlier.stop()
            self._requested = earlier.requested()

    def requested(self) -> set[str]:
        return self.begun.still_requested() if self.begun else self._requested

    def drop_work(self) -> None:
        """Keep only what was asked for."""
        self.stop()
        self._requested, self.begun, self._ahead = self.requested(), None, None
        self.context = Context(self.context.data, self.context.system)

    def begin(self) -> BackgroundRun:
        """The first call computes the quick measures."""
        if self.begun is None:
            self.begun = self._ahead.result() if self._ahead else self._with_quick_measures()
        return self.begun

    def begin_ahead(self) -> None:
        """Compute the quick measures on another thread, so that the first page to ask need not wait for them."""
        if self.begun is None and self._ahead is None:
            thread = ThreadPoolExecutor(1, "fairdash measures")
            self._ahead = thread.submit(self._with_quick_measures)
            thread.shutdown(wait=False)

    def _with_quick_measures(self) -> BackgroundRun:
        return BackgroundRun(Run(self.context, within=self.within), self._requested)

    def stop(self) -> None:
        """Quick measures cannot be interrupted. They are waited for, so that no thread holds forgotten data."""
        if self._ahead:
            wait([self._ahead])
        if self.begun:
            self.begun.stop()

    def succeeded_by(self, data: Dataset, system: System | None) -> Job:
        return Job(self.context.succeeded_by(data, system), self)


@dataclass(frozen=True)
class RunsOnShow:
    """The runs that one page waits for, as if they were one."""

    runs: Sequence[BackgroundRun]

    def steps_left(self, keys: Collection[str] | None = None) -> list[tuple[int, Step]]:
        return [(position, step) for position, run in enumerate(self.runs) for step in run.steps_left(keys)]

    def activity(self, keys: Collection[str] | None = None) -> Activity | None:
        return next(filter(None, (run.activity(keys) for run in self.runs)), None)

    def cancel(self, keys: Collection[str] | None = None) -> None:
        for run in self.runs:
            run.cancel(keys)

    def resume(self, keys: Collection[str] | None = None) -> None:
        for run in self.runs:
            run.resume(keys)


class Jobs:
    def __init__(self) -> None:
        self.whole: Job | None = None
        self.slices: tuple[Conditions, ...] = ({},)
        """The one slice on show, or two side by side. One without conditions is the whole audit."""
        self.revision = 0
        """Rises whenever the slices are replaced from outside their fields, so that those start afresh."""
        self._sliced: dict[int, Job] = {}

    def chosen(self, *, whole_file: bool) -> Job | None:
        return self.whole if whole_file else self._sliced.get(0, self.whole)

    def of_slices(self) -> list[Job]:
        return [self._sliced.get(at, self.whole) for at in range(len(self.slices))] if self.whole else []

    def on_show(self, *, whole_file: bool) -> RunsOnShow | None:
        jobs = [self.whole] if whole_file else self.of_slices()
        runs = [job.begun for job in jobs if job and job.begun]
        return RunsOnShow(runs) if runs else None

    def move_to(self, data: Dataset, system: System | None) -> None:
        """Take a changed set-up, keeping the work that still holds and the slices if they still hold anyone."""
        self.whole = self.whole.succeeded_by(data, system) if self.whole else Job(Context(data, system))
        try:
            self.narrow_to(self.slices)
        except InputError:
            self.open_on({})

    def open_on(self, *slices: Conditions) -> None:
        """As `narrow_to`, for a change that was not made in the slices' own fields."""
        self.narrow_to(slices)
        self.revision += 1

    def narrow_to(self, slices: Sequence[Conditions]) -> None:
        """Raises `InputError`, and changes nothing, if one of them holds nobody."""
        if self.whole is None:
            return
        whole, earlier = self.whole.context, self._sliced
        datasets = {at: sliced(whole.data, conditions) for at, conditions in enumerate(slices) if conditions}
        self.slices, self._sliced = tuple(slices), {}
        for at, data in datasets.items():
            # The audited system makes the whole decision, and not that of one stage.
            system, before = None if stage_of(whole.plan, slices[at]) else whole.system, earlier.pop(at, None)
            context = before.context.succeeded_by(data, system) if before else Context(data, system)
            self._sliced[at] = Job(context, before, Slice(slices[at], whole))
        for closed in earlier.values():
            closed.stop()

    def drill_into(self, part: ScopeNames) -> None:
        """Narrow the first slice further, to one of its segments, periods or stages."""
        if job := self.chosen(whole_file=False):
            self.open_on({**self.slices[0], **conditions_of(job.context.data, part)}, *self.slices[1:])

    def _every_job(self) -> list[Job]:
        return [self.whole, *self._sliced.values()] if self.whole else []

    def stop(self) -> None:
        for job in self._every_job():
            job.stop()

    def drop_work(self) -> None:
        for job in self._every_job():
            job.drop_work()

    def go_on(self) -> None:
        for job in self._every_job():
            if job.begun:
                job.begun.start()
