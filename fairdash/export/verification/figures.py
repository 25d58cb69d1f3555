"""Setting a saved result's figures and tables against the same ones recomputed."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from fairdash.export.verification.discrepancies import ABSENT, Difference, Discrepancies, agree, differing, written
from fairdash.export.verification.words import has_other_numbers
from fairdash.metrics.alternatives import systems
from fairdash.metrics.base import SYSTEM, Detail, Key, Metric, Result
from fairdash.metrics.context import Context
from fairdash.metrics.privacy import is_withheld
from fairdash.metrics.registry import METRICS
from fairdash.metrics.reproducing import Correction

_LEAST_ROOM = 0.005
_ROOM_WITHOUT_AN_INTERVAL = 0.05
"""For a fitted figure with no interval: a share of the figure, or of 1 where the figure is smaller."""


@dataclass(frozen=True)
class Allowances:
    """Why an honest result might not be reproduced exactly."""

    is_earlier: bool
    """It was saved by another version of fairdash, which may have had other words, rows and further keys."""
    libraries_differ: bool
    corrections: Mapping[str, Sequence[Correction]]

    @classmethod
    def of(cls, saved_format: int, context: Context, *, is_earlier: bool, libraries_differ: bool) -> Allowances:
        corrections = {
            metric.key: [one for one in metric.corrections if saved_format < one.format and one.applies(context)]
            for metric in METRICS
        }
        return cls(is_earlier, libraries_differ, corrections)

    def correction_of(self, result: Result) -> Correction | None:
        of_systems = self.corrections[systems.KEY] if SYSTEM in (result.scope or {}) else ()
        own = [one for one in self.corrections.get(result.metric, ()) if one.portion.has_form(result.form)]
        return max([*of_systems, *own], key=lambda one: one.moves_far, default=None)

    def may_refit(self, metric: Metric, form: str | None) -> bool:
        return self.libraries_differ and metric.fitted is not None and metric.fitted.has_form(form)

    def may_move(self, table: str) -> bool:
        for metric in owners_of(table):
            is_refitted = self.libraries_differ and metric.fitted is not None and metric.fitted.has_table(table)
            if is_refitted or any(one.portion.has_table(table) for one in self.corrections[metric.key]):
                return True
        return False


def owners_of(table: str) -> list[Metric]:
    return [metric for metric in METRICS if metric.privacy and table in metric.privacy.tables]


def compare_rows(
    metric: Metric, saved: Sequence[Result], fresh: Iterable[Result], allowed: Allowances, found: Discrepancies
) -> None:
    """All of one measure's rows."""
    recomputed = {row.key: row for row in fresh}
    for row in saved:
        _compare_row(metric, row, recomputed.get(row.key), allowed, found)
    present, kinds = {row.key for row in saved}, {_kind(row.key) for row in saved}
    for key, row in recomputed.items():
        if key in present or allowed.correction_of(row):
            continue
        if allowed.is_earlier and saved and _kind(key) not in kinds:
            if not key.scope:
                found.lacking[f"{metric.title}: {metric.forms.get(key.form or '', key.form)}"] = None
        else:
            found.figures.append(Difference(f"{key} [value]", ABSENT, written(row.value)))


def _kind(key: Key) -> object:
    return key.form, key.scope


def _fields(result: Result) -> dict[str, object]:
    return {name: getattr(result, name) for name in ("value", "low", "high", "p", "n", "note")} | dict(result.extra)


def _compare_row(
    metric: Metric, saved: Result, fresh: Result | None, allowed: Allowances, found: Discrepancies
) -> None:
    correction = allowed.correction_of(saved)
    if fresh is None:
        if correction and correction.moves_far:
            found.superseded[correction.why] += 1
        else:
            found.figures.append(Difference(f"{saved.key} [value]", written(saved.value), ABSENT))
        return
    before, now = _fields(saved), _fields(fresh)
    names = [name for name in before | now if not agree(before.get(name, ABSENT), now.get(name, ABSENT))]
    if allowed.is_earlier:
        names = _beyond_the_versions(saved, fresh, names, found)
    if not names:
        return
    if correction and correction.moves_far:
        found.superseded[correction.why] += 1
        return
    if correction or allowed.may_refit(metric, saved.form):
        # A corrected interval is meant to differ. The other keys describe the fit, and have no uncertainty to go by.
        judged = ("value", "n") if correction else ("value", "low", "high", "n")
        names = [name for name in names if name in judged and not _is_near(name, before[name], fresh)]
        if not names and correction:
            found.corrected[correction.why] += 1
        elif not names:
            found.fitted.append(0.0 if saved.value is None or fresh.value is None else abs(saved.value - fresh.value))
    found.figures += [differing(f"{saved.key} [{name}]", before.get(name), now.get(name)) for name in names]


def _beyond_the_versions(saved: Result, fresh: Result, names: list[str], found: Discrepancies) -> list[str]:
    """The differing fields that another version's wording, or its other keys, would not explain."""
    before, now = _fields(saved), _fields(fresh)
    if is_withheld(saved) != is_withheld(fresh):
        found.unchecked_details += 1
        return []
    remaining = []
    for name in names:
        if name == "value" or (name == "note" and has_other_numbers(saved.note or "", fresh.note or "")):
            remaining.append(name)
        elif name == "note" or name not in now:
            found.unchecked_details += before[name] is not None
        elif before.get(name) is not None:
            remaining.append(name)
        elif name in ("low", "high") and SYSTEM not in (saved.scope or {}):
            found.lacking["intervals for some figures"] = None
    return remaining


def _is_near(name: str, saved: object, fresh: Result) -> bool:
    """Within the uncertainty of the recomputed figure. The saved interval is not used, as it may have been widened."""
    recomputed = getattr(fresh, name)
    if name == "n" or not isinstance(saved, int | float) or recomputed is None or fresh.value is None:
        return False
    if fresh.low is None or fresh.high is None:
        room = max(_ROOM_WITHOUT_AN_INTERVAL * max(1.0, abs(fresh.value)), float(fresh.extra.get("chance") or 0))
    else:
        room = max(fresh.value - fresh.low, fresh.high - fresh.value, _LEAST_ROOM)
    return bool(abs(saved - recomputed) <= room)


def compare_table(saved: Detail, fresh: Detail | None, allowed: Allowances, found: Discrepancies) -> None:
    """Record the first difference in a table behind a chart."""
    name = table_name(saved)
    first = Difference(name, "present", ABSENT) if fresh is None else _first_difference(saved, fresh, allowed)
    if first and allowed.may_move(saved.name):
        found.unchecked_details += 1
    elif first:
        found.others.append(first)


def table_name(detail: Detail) -> str:
    return f"Chart data {Key(detail.name, None, detail.attribute, None, detail.key[2])}"


def _first_difference(saved: Detail, fresh: Detail, allowed: Allowances) -> Difference | None:
    columns = saved.columns if allowed.is_earlier else {**saved.columns, **fresh.columns}
    for column in columns:
        pairs = zip_longest(saved.columns.get(column, ()), fresh.columns.get(column, ()), fillvalue=ABSENT)
        for row, (value, again) in enumerate(pairs, 1):
            if not agree(value, again):
                return differing(f"{table_name(saved)} [{column}, row {row}]", value, again)
    return None
