"""The workspaces that a server holds in memory: each for one tab of one browser, through any number of connections."""

from __future__ import annotations

import math
import os
import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from fairdash.engine.workspace import Workspace
from fairdash.errors import InputError

IDLE_HOURS_SETTING = "FAIRDASH_IDLE_HOURS"
_SECONDS_BEFORE_WORK_STOPS = 10


def idle_hours() -> float:
    """For how long a case is held while no tab is connected to it."""
    given = os.environ.get(IDLE_HOURS_SETTING, "12")
    try:
        hours = float(given)
    except ValueError:
        hours = math.nan
    if not 0 < hours < math.inf:
        raise InputError(f"{IDLE_HOURS_SETTING} must be a number of hours above 0, such as 12, not “{given}”.")
    return hours


@dataclass(eq=False)
class HeldCase:
    browser: str
    tab: str
    connection: str = ""
    """The one that may use it. A duplicated tab has its original's identifier, so only the newest does."""
    space: Workspace = field(default_factory=Workspace)
    in_use: threading.Lock = field(default_factory=threading.Lock)
    """A page may still be drawing for the connection before."""
    left_at: float | None = None
    is_stopped: bool = False


class HeldCases:
    def __init__(self) -> None:
        self._cases: list[HeldCase] = []
        self._lock = threading.RLock()

    def claim(self, browser: str, tab: str, connection: str) -> HeldCase:
        """The tab's case, which is a new and empty one the first time."""
        with self._lock:
            own = (case for case in self._cases if (case.browser, case.tab) == (browser, tab))
            return self.move(next(own, None) or HeldCase(browser, tab), tab, connection)

    def move(self, case: HeldCase, tab: str, connection: str) -> HeldCase:
        """Give a case to a tab of its browser, in place of an empty one."""
        with self._lock:
            self._cases = [other for other in self._cases if other is not case and other.connection != connection]
            case.tab, case.connection, case.left_at = tab, connection, None
            self._cases.append(case)
        return case

    def left_behind(self, browser: str) -> list[HeldCase]:
        """This browser's cases whose tabs are closed."""
        left = [case for case in self._cases if case.browser == browser and case.left_at is not None]
        return [case for case in left if not case.space.is_empty]

    def forget(self, case: HeldCase) -> None:
        with self._lock:
            self._cases = [other for other in self._cases if other is not case]
        case.space.forget()

    def is_held_by(self, connection: str) -> bool:
        return any(case.connection == connection for case in self._cases)

    def sweep(self, is_connected: Callable[[str], bool], now: float) -> bool:
        """Stop the work of cases that nobody is looking at, and forget the idle. Returns whether any was forgotten."""
        with self._lock:
            before = self._cases
            for case in before:
                self._tend(case, is_connected(case.connection), now)
            return len(self._cases) < len(before)

    def _tend(self, case: HeldCase, is_connected: bool, now: float) -> None:
        if is_connected:
            if case.is_stopped:
                case.space.go_on()
            case.left_at, case.is_stopped = None, False
        elif case.left_at is None:
            case.left_at = now
        elif now - case.left_at > 3600 * idle_hours():
            self.forget(case)
        elif now - case.left_at > _SECONDS_BEFORE_WORK_STOPS and not case.is_stopped:
            case.space.stop()
            case.is_stopped = True
