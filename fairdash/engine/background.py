"""A run whose slow steps are taken on a thread of their own, with progress and cancel."""

from __future__ import annotations

import threading
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from fairdash.audit import Audit
from fairdash.engine.memory import return_memory
from fairdash.engine.run import Run, Step
from fairdash.errors import InputError
from fairdash.progress import CancelledError


@dataclass(frozen=True)
class Activity:
    title: str
    share_done: float
    steps_left: int


class BackgroundRun:
    """Wherever a method takes the keys of measures, None means all of them."""

    def __init__(self, run: Run, requested: Iterable[str] = (), saved: Audit | None = None) -> None:
        self.run = run
        self.saved = saved
        """A case file's figures, which stand in for the run's own until it has them all."""
        self.faults: dict[str, Exception] = {}
        """Bugs met along the way, kept for the page that needs the measure to raise."""
        self._requested = set(requested)
        self._cancelled: set[str] = set()
        self._stopped = False
        self._preferred: tuple[str, ...] = ()
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._current: tuple[Step, float] | None = None
        run.want(self._requested)
        for step in [] if saved else run.steps_left():
            if step.metric.is_quick(run.context) and not step.follows_up:
                self._take(step)

    def audit(self) -> Audit:
        """The figures so far. Saved ones are never mixed with recomputed ones."""
        so_far = self.run.audit()
        if self.saved and not set(so_far.unfinished) & set(self.saved.computed):
            self.saved = None
        return replace(self.saved, plan=so_far.plan) if self.saved else so_far

    def start(self, first: Iterable[str] = ()) -> None:
        """Work through whatever is left and not cancelled, beginning with the measures named."""
        with self._lock:
            self._stopped = False
            self._preferred = tuple(first) or self._preferred
            if self._thread is None and self._steps_to_take():
                self._thread = threading.Thread(
                    target=_work_then_let_go, args=([self],), name="fairdash measures", daemon=True
                )
                self._thread.start()

    def stop(self) -> None:
        """Take no more steps until the next `start`."""
        self._stopped = True

    def request(self, keys: Iterable[str]) -> None:
        """Add measures that are computed only on request, and take them next."""
        keys = tuple(keys)
        self.run.want(keys)
        self.resume(keys)
        self._requested.update(keys)

    def cancel(self, keys: Collection[str] | None = None) -> None:
        """Leave these measures unfinished until they are resumed. The others go on."""
        self._cancelled |= {step.metric.key for step in self.steps_left(keys)}

    def resume(self, keys: Collection[str] | None = None) -> None:
        self._cancelled = set() if keys is None else self._cancelled - set(keys)
        self.start(keys or ())

    def still_requested(self) -> set[str]:
        """What the auditor asked for and has not cancelled, and so expects of a changed set-up too."""
        return self._requested - self._cancelled

    def wait(self, seconds: float | None = None) -> None:
        if thread := self._thread:
            thread.join(seconds)

    def steps_left(self, keys: Collection[str] | None = None) -> list[Step]:
        return [step for step in self.run.steps_left() if keys is None or step.metric.key in keys]

    def activity(self, keys: Collection[str] | None = None) -> Activity | None:
        """What is being computed while these measures are awaited, or None when they are done or cancelled."""
        steps = self._steps_to_take(keys)
        if not steps:
            return None
        step, share_done = self._current or (steps[0], 0.0)
        stage = ": finishing" if step.refining else ": part by part" if step.repeating else ""
        return Activity(step.metric.title + stage, share_done, len({step, *steps}))

    def _steps_to_take(self, keys: Collection[str] | None = None) -> list[Step]:
        return [step for step in self.steps_left(keys) if step.metric.key not in self._cancelled]

    def _work(self) -> None:
        while True:
            with self._lock:
                steps = self._steps_to_take()
                if self._stopped or not steps:
                    self._thread = self._current = None
                    return
            self._take(min(steps, key=lambda step: (step.refining, step.metric.key not in self._preferred)))

    def _take(self, step: Step) -> None:
        def report(share_done: float) -> None:
            if self._stopped or step.metric.key in self._cancelled:
                raise CancelledError
            self._current = (step, min(max(share_done, 0.0), 1.0))

        try:
            report(0.0)
            self.run.take(step, report)
        except CancelledError:
            pass
        except InputError as error:
            # Stopping closes the model's process, so a step that then fails is only unfinished.
            if not self._stopped:
                self.run.give_up(step, error)
        except Exception as fault:  # noqa: BLE001 - a thread has no caller, so the page raises it instead
            self.faults[step.metric.key] = fault
            self.run.give_up(step, "Not computed, because of a fault in fairdash.")


def _work_then_let_go(only_job: list[BackgroundRun]) -> None:
    """A step can outlast the visitor's forgetting, and is then the last to hold their data."""
    job = only_job.pop()
    job._work()
    if job._stopped:
        del job
        return_memory()
