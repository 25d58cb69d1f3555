"""The auditor's own limits, read against each figure's interval."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from fairdash.data.columns.values import match_key, quote_some
from fairdash.data.dataset import Dataset
from fairdash.data.roles.segments import read_segments
from fairdash.errors import InputError, UndefinedError
from fairdash.metrics.alternatives.systems import systems_of
from fairdash.metrics.base import SYSTEM, Metric, Result, ScopeNames
from fairdash.metrics.context import Context
from fairdash.metrics.registry import REPETITIONS, metric
from fairdash.plan import Limit, Plan
from fairdash.plan.breakdown import STAGE

Reading = Literal["within", "beyond", "inconclusive"]
# A figure that equals its limit is within it, even where floating point lands a hair to one side.
_ROUNDING = 1e-12
_FEWEST = 10
"""Nothing is within a limit on fewer people, whatever the plan calls a small group."""


@dataclass(frozen=True)
class Assessment:
    limit: Limit
    result: Result | None
    """None where the limit matches no figure."""
    reading: Reading
    why: str | None = None
    """Why it is inconclusive, where its place against the limit does not show that."""


def check_limits(plan: Plan, data: Dataset) -> None:
    """Refuse a limit that could never match a figure, since it would pass unnoticed."""
    groups = {grouping.name: grouping.labels for grouping in data.groupings}
    for limit in plan.limits:
        measure = metric(limit.metric)
        of_attributes = [name for name in groups if _agrees(limit.attribute, name)]
        _require_known(limit, "form", limit.form, list(measure.forms))
        _require_known(limit, "attribute", limit.attribute, list(groups))
        _require_known(limit, "group", limit.group, [label for name in of_attributes for label in groups[name]])
        for name, value in (limit.scope or {}).items():
            parts = _parts_of(plan, data)
            _require_known(limit, "kind of part", name, list(parts))
            _require_known(limit, "part", value, next(parts[kind] for kind in parts if _agrees(name, kind)))
        if limit.group or limit.scope or limit.attribute not in (None, *plan.protected):
            _require_such_a_figure(limit, measure, data)


def _require_known(limit: Limit, kind: str, given: str | None, known: Sequence[str]) -> None:
    if given is not None and not any(_agrees(given, name) for name in known):
        choices = f"Choose from {quote_some(known)}." if known else "It has none."
        raise InputError(f"The limit on “{limit.metric}” names an unknown {kind}, “{given}”. {choices}")


def _parts_of(plan: Plan, data: Dataset) -> dict[str, Sequence[str]]:
    parts: dict[str, Sequence[str]] = {segments.column: segments.labels for segments in read_segments(data)}
    parts |= {STAGE: [stage.name for stage in plan.stages], SYSTEM: list(systems_of(plan))}
    return {kind: names for kind, names in parts.items() if names}


def _require_such_a_figure(limit: Limit, measure: Metric, data: Dataset) -> None:
    """A quick measure is simply tried. A limit that matches no figure of a slow one is later read as inconclusive."""
    context, rows = Context(data), None
    if measure.lacking(context):
        return
    if measure.pace == "quick":
        with suppress(UndefinedError):
            rows = [output for output in measure.compute(context) if isinstance(output, Result)]
    if rows is not None and not any(_names_agree(limit, row) for row in rows):
        raise InputError(
            f"The limit on “{limit.metric}” can match no figure, as that measure has none for "
            f"“{limit.group or limit.attribute}”."
        )
    if limit.scope and not any(_is_in_scope(limit, row.scope) for row in rows or ()):
        covering = (repetition for repetition in REPETITIONS if repetition.covers(measure, data.plan))
        with suppress(UndefinedError):
            if not any(_is_in_scope(limit, part.scope) for one in covering for part in one.parts(context)):
                raise InputError(
                    f"The limit on “{limit.metric}” can match no figure, as that measure is not taken for "
                    f"{quote_some(list(limit.scope.values()))}."
                )


def read_against(limit: Limit, result: Result, *, has_intervals: bool = False) -> Reading:
    """Within or beyond only when the whole interval is. `has_intervals` says that others of its kind have one."""
    return "inconclusive" if _why_inconclusive(limit, result, has_intervals) else _position(limit, result)


def _why_inconclusive(limit: Limit, result: Result, has_intervals: bool) -> str | None:
    """Why a figure that lies to one side of a limit is still not read so."""
    position = _position(limit, result)
    if position == "inconclusive":
        return None
    if result.extra.get("guessed"):
        return "hidden counts"
    lacks_interval = result.low == result.high
    is_against_itself = result.group is not None and result.extra.get("compared_with") == result.group
    was_not_testable = "p_holm" in result.extra and result.p is None
    is_few = result.n is not None and result.n < _FEWEST
    if (is_few and (position == "within" or lacks_interval)) or (lacks_interval and result.extra.get("small")):
        return "too few people"
    if lacks_interval and not is_against_itself and (has_intervals or was_not_testable or result.low is not None):
        return "no interval"
    return "within chance" if position == "beyond" and _is_within_chance(result) else None


def _position(limit: Limit, result: Result) -> Reading:
    if result.value is None:
        return "inconclusive"
    low, high = result.value, result.value
    if result.low is not None or result.high is not None:
        low = -math.inf if result.low is None else result.low
        high = math.inf if result.high is None else result.high
    floor = -math.inf if limit.min is None else limit.min - _ROUNDING
    ceiling = math.inf if limit.max is None else limit.max + _ROUNDING
    if low > ceiling or high < floor:
        return "beyond"
    return "within" if floor <= low and high <= ceiling else "inconclusive"


def _is_within_chance(result: Result) -> bool:
    """A gap's chance level is the most that luck commonly gives, and a ratio's the least."""
    chance = result.extra.get("chance")
    if not isinstance(chance, int | float) or result.value is None:
        return False
    if metric(result.metric).better in ("higher", "nearer 1"):
        return chance <= result.value < 1
    return abs(result.value) <= chance


def assess(limits: Iterable[Limit], results: Sequence[Result], unfinished: Sequence[str] = ()) -> list[Assessment]:
    assessments = []
    for limit in limits:
        own = [result for result in results if result.metric == limit.metric]
        matched = [result for result in own if _matches(limit, result)]
        if not matched or limit.metric in unfinished:
            assessments.append(Assessment(limit, None, "inconclusive"))
            continue
        with_intervals = {result.form for result in own if result.low != result.high}
        for result in matched:
            has_intervals = result.form in with_intervals
            reading = read_against(limit, result, has_intervals=has_intervals)
            assessments.append(Assessment(limit, result, reading, _why_inconclusive(limit, result, has_intervals)))
    return assessments


def _matches(limit: Limit, result: Result) -> bool:
    return _is_in_scope(limit, result.scope) and _agrees(limit.form, result.form) and _names_agree(limit, result)


def _names_agree(limit: Limit, result: Result) -> bool:
    return _agrees(limit.attribute, result.attribute) and _agrees(limit.group, result.group)


def _is_in_scope(limit: Limit, scope: ScopeNames | None) -> bool:
    if limit.scope is None:
        return SYSTEM not in (scope or {})
    wanted, found = (
        {match_key(kind): match_key(name) for kind, name in one.items()} for one in (limit.scope, scope or {})
    )
    return wanted == found


def _agrees(wanted: str | None, found: str | None) -> bool:
    """A name that a limit leaves out agrees with any."""
    return wanted is None or (found is not None and match_key(wanted) == match_key(found))
