"""What a piece of work costs in time and memory."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from multiprocessing import get_context
from typing import Any, TypeVar

T = TypeVar("T")
_RSS_UNITS_PER_GB = 1e9 if sys.platform == "darwin" else 1e9 / 1024


def timed(work: Callable[[], T], runs: int = 1, clock: Callable[[], float] = time.perf_counter) -> tuple[float, T]:
    """The seconds of the quickest run, and the work's answer."""
    seconds = []
    for _ in range(runs):
        started = clock()
        answer = work()
        seconds.append(clock() - started)
    return min(seconds), answer


def peak_gb() -> float:
    """The most memory that this process has held."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / _RSS_UNITS_PER_GB


def in_fresh_process(work: Callable[..., T], *arguments: Any) -> T:
    """For work that reads `peak_gb`. A child's peak starts from its parent's, so call it from a small parent."""
    with get_context("spawn").Pool(1) as pool:
        return pool.apply(work, arguments)


def command_cost(*arguments: object) -> tuple[float, float]:
    """The seconds and peak GB of `fairdash` with these arguments."""
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "fairdash", *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("The command failed.")
    return time.perf_counter() - started, usage.ru_maxrss / _RSS_UNITS_PER_GB
