"""Every measure. Pages, the terminal and every export are drawn from these lists."""

import difflib
from collections.abc import Callable, Iterable

from fairdash.data.dataset import Dataset
from fairdash.errors import InputError
from fairdash.metrics.base import Metric
from fairdash.metrics.further_keys import COMMON_KEYS
from fairdash.metrics.parts import Repetition
from fairdash.topics import declared

METRICS: list[Metric] = declared("metrics", "METRICS")
REPETITIONS: list[Repetition] = declared("metrics", "REPETITIONS")
READ_BACK: list[Callable[[Dataset], Iterable[str]]] = declared("metrics", "READ_BACK")
"""Each gives sentences that say how a topic's settings were understood."""
DATA_CHECKS: list[Callable[[Dataset], Iterable[str]]] = declared("metrics", "DATA_CHECKS")
"""Each gives warnings about the data, or raises `InputError`, before any figure is computed."""
FURTHER_KEYS: dict[str, str] = {key.name: key.meaning for key in (*COMMON_KEYS, *declared("metrics", "FURTHER_KEYS"))}
"""Every key that a figure may have beyond its ten, with what it means."""


def metric(key: str) -> Metric:
    for entry in METRICS:
        if entry.key == key:
            return entry
    close = difflib.get_close_matches(key, [entry.key for entry in METRICS], n=1)
    hint = f"Did you mean “{close[0]}”?" if close else "`fairdash measures` lists them."
    raise InputError(f"There is no measure “{key}”. {hint}")
