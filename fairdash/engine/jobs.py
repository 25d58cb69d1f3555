"""The measures of one set-up: for the whole file, and for the segment that the pages are opened on."""

from __future__ import annotations

from fairdash.data.dataset import Dataset
from fairdash.engine.background import BackgroundRun
from fairdash.engine.run import Run
from fairdash.errors import InputError
from fairdash.metrics.base import ScopeNames
from fairdash.metrics.breakdown.segments import segment_context
from fairdash.metrics.context import Context
from fairdash.models.base import System


class Job:
    """A context, and its measures once a page has asked for them."""

    def __init__(self, context: Context, earlier: Job | None = None) -> None:
        self.context = context
        self.begun: BackgroundRun | None = None
        self._requested: set[str] = set()
        if earlier is None:
            return
        same_table = earlier.context.data.table is context.data.table
        if earlier.begun and same_table and earlier.context.fingerprint() == context.fingerprint():
            self.begun = earlier.begun
            self.begun.run.restate(context)
        else:
            earlier.stop()
            self._requested = earlier.requested()

    def requested(self) -> set[str]:
        return self.begun.still_requested() if self.begun else self._requested

    def drop_work(self) -> None:
        """Keep only what was asked for."""
        self.stop()
        self._requested, self.begun = self.requested(), None
        self.context = Context(self.context.data, self.context.system)

    def begin(self) -> BackgroundRun:
        """The first call computes the quick measures."""
        if self.begun is None:
            self.begun = BackgroundRun(Run(self.context), self._requested)
        return self.begun

    def stop(self) -> None:
        if self.begun:
            self.begun.stop()

    def succeeded_by(self, data: Dataset, system: System | None) -> Job:
        return Job(self.context.succeeded_by(data, system), self)


class Jobs:
    def __init__(self) -> None:
        self.whole: Job | None = None
        self.scope: ScopeNames | None = None
        self.segment: Job | None = None

    def chosen(self, *, whole_file: bool) -> Job | None:
        return self.whole if whole_file else self.segment or self.whole

    def move_to(self, data: Dataset, system: System | None) -> None:
        """Take a changed set-up, keeping the work that still holds and the segment if it still exists."""
        self.whole = self.whole.succeeded_by(data, system) if self.whole else Job(Context(data, system))
        try:
            self.open_on(self.scope)
        except InputError:
            self.open_on(None)

    def open_on(self, scope: ScopeNames | None) -> None:
        if scope and self.whole and self.whole.context.plan.segments:
            self.segment, self.scope = Job(segment_context(self.whole.context, scope), self.segment), dict(scope)
        elif self.segment:
            self.segment.stop()
            self.segment = self.scope = None

    def stop(self) -> None:
        for job in filter(None, (self.whole, self.segment)):
            job.stop()

    def drop_work(self) -> None:
        for job in filter(None, (self.whole, self.segment)):
            job.drop_work()

    def go_on(self) -> None:
        for job in (self.whole, self.segment):
            if job and job.begun:
                job.begun.start()
