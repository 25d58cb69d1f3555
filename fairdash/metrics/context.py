"""What a measure is given, and how measures share slow work."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Concatenate, ParamSpec, TypeVar

from fairdash.data.dataset import Dataset
from fairdash.models.base import System
from fairdash.plan import Plan
from fairdash.progress import Progress, ignore_progress, part_of

P = ParamSpec("P")
T = TypeVar("T")

HARMLESS = {"limits", "report", "primary", "wording"}
"""Keys of the plan that change no figure. A change to any other key throws work away, unless `once` says otherwise."""

PARTS = {
    "score": ("score",),
    "decision": ("decision", "score", "cutoff"),
    "outcome": ("outcome",),
    "features": ("features",),
    "intersections": ("intersections", "local_law_144"),
    "strata": ("strata", "stratum_names"),
    "controls": ("controls",),
    "other_outcomes": ("other_outcomes",),
    "segments": ("segments",),
    "stages": ("stages",),
    "file_review": ("file_review",),
    "strategic": ("strategic",),
    "survey": ("survey",),
    "model": ("model",),
    "other_scores": ("other_scores",),
    "hfm": ("hfm",),
    "repair": ("repair",),
    "influences": ("influences",),
}
"""The parts of a set-up that a piece of work may leave unread, each with its settings."""
_EVERY_PART = tuple(PARTS)


@dataclass
class _Slot:
    uses: tuple[str, ...]
    lock: threading.Lock = field(default_factory=threading.Lock)
    values: list[Any] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Context:
    data: Dataset
    system: System | None = None
    progress: Progress = ignore_progress
    _slots: dict[tuple[Hashable, ...], _Slot] = field(default_factory=dict, repr=False)
    _fingerprints: dict[tuple[str, ...], Hashable] = field(default_factory=dict, repr=False)

    @property
    def plan(self) -> Plan:
        return self.data.plan

    def reporting_to(self, progress: Progress) -> Context:
        return replace(self, progress=progress)

    def part(self, index: int, parts: int) -> Context:
        """For one of several equal parts of the work, which reports its share of the progress."""
        return self.reporting_to(part_of(self.progress, index, parts))

    def in_turn(self, items: Sequence[T]) -> Iterator[tuple[Context, T]]:
        """Each item with the context for its part of the work."""
        return ((self.part(index, len(items)), item) for index, item in enumerate(items))

    def succeeded_by(self, data: Dataset, system: System | None) -> Context:
        """A context for a changed set-up that keeps only the work that still holds."""
        if data.table is not self.data.table:
            return Context(data, system)
        successor = Context(data, system, _slots=self._slots)
        if successor.fingerprint() == self.fingerprint():
            return successor
        holding = {key: slot for key, slot in list(self._slots.items()) if key[0] == successor.fingerprint(slot.uses)}
        return Context(data, system, _slots=holding)

    def fingerprint(self, uses: tuple[str, ...] = _EVERY_PART) -> Hashable:
        """Equal for two set-ups of one table that differ only harmlessly, or in parts that are not named."""
        if uses not in self._fingerprints:
            optional = {setting for settings in PARTS.values() for setting in settings}
            unread = optional - {setting for part in uses for setting in PARTS[part]}
            settings = {name: value for name, value in _settings(self.plan).items() if name not in unread}
            system = _Identity(self.system if "model" in uses else None)
            self._fingerprints[uses] = (repr(settings), self.data.rows_digest, system)
        return self._fingerprints[uses]


def _settings(plan: Plan) -> dict[str, Any]:
    """The plan's keys, with two that are often changed alone lifted out of their sections."""
    settings = plan.model_dump(exclude=HARMLESS, exclude_defaults=True)
    settings["cutoff"] = settings.get("score", {}).pop("cutoff", None)
    attributes = settings.pop("attributes", {})
    settings["influences"] = {name: keys.pop("influences") for name, keys in attributes.items() if "influences" in keys}
    settings["attributes"] = {name: keys for name, keys in attributes.items() if keys}
    return settings


class _Identity:
    """Compares by identity, and keeps its object alive so that the identity cannot be reused."""

    def __init__(self, target: object) -> None:
        self.target = target

    def __hash__(self) -> int:
        return id(self.target)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Identity) and other.target is self.target


def once(
    *uses: str,
) -> Callable[[Callable[Concatenate[Context, P], T]], Callable[Concatenate[Context, P], T]]:
    """Compute a function of a context and hashable arguments once, for every measure and page that asks.

    The value outlives changes to the parts of the set-up that are not named in `uses`; with none named, it
    depends on them all.
    """
    if unknown := set(uses) - set(PARTS):
        raise ValueError(f"Not parts of a set-up: {sorted(unknown)}")
    parts = uses or _EVERY_PART

    def decorate(function: Callable[Concatenate[Context, P], T]) -> Callable[Concatenate[Context, P], T]:
        @functools.wraps(function)
        def remembered(context: Context, /, *args: P.args, **kwargs: P.kwargs) -> T:
            key = (context.fingerprint(parts), function, args, tuple(kwargs.items()))
            slot = context._slots.setdefault(key, _Slot(parts))
            with slot.lock:
                if not slot.values:
                    slot.values.append(function(context, *args, **kwargs))
            return slot.values[0]

        return remembered

    return decorate
