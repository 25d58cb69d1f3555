"""Setting a saved result's figures, tables and head counts against the same ones recomputed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from functools import cache
from itertools import zip_longest

from fairdash.audit import RESULT_FORMAT, Audit
from fairdash.data.dataset import EVERY_FIGURE
from fairdash.data.summary import Grouping
from fairdash.export.verification.discrepancies import ABSENT, Difference, Discrepancies, Excuse, agree, differing
from fairdash.metrics import registry
from fairdash.metrics.alternatives import systems
from fairdash.metrics.base import SYSTEM, Detail, Key, Metric, Result
from fairdash.metrics.context import Context
from fairdash.metrics.reproducing import Correction, Portion
from fairdash.topics import declared

_REFITTED = "They come from fitted models, and the result names other versions of the libraries. Verify it with those."
_LEAST_TOLERANCE = 0.005
_QUESTIONS = "Open questions"
_OF_EVERY_MEASURE: list[Correction] = declared("metrics", "CORRECTIONS")


class Claimed:
    """What a result says of how it was made. That can explain a difference, and can never confirm a figure."""

    def __init__(self, saved: Audit, fresh: Audit, context: Context) -> None:
        def since(corrections: Iterable[Correction]) -> list[Correction]:
            return [one for one in corrections if saved.format < one.format]

        self.is_earlier = saved.format < RESULT_FORMAT
        self._plan = saved.plan
        # Asked only once a figure differs, since the answer may take a model's fit.
        self._applies = cache(lambda correction: correction.applies(context))
        self._libraries_differ = any(
            saved.versions.get(name) != version for name, version in fresh.versions.items() if name != "fairdash"
        )
        self._everywhere = since(_OF_EVERY_MEASURE)
        self._corrections = {
            metric.key: since(metric.corrections) if not metric.lacking(context) else [] for metric in registry.METRICS
        }

    def excuse(self, metric: Metric, figure: Result | Detail, *, is_near: bool = False) -> Excuse | None:
        def holds(portion: Portion) -> bool:
            return portion.has_form(figure.form) if isinstance(figure, Result) else portion.has_table(figure.name)

        is_fitted = metric.fitted is not None and holds(metric.fitted)
        of_systems = self._corrections[systems.KEY] if SYSTEM in (figure.scope or {}) else ()
        for correction in (*self._corrections[metric.key], *of_systems, *self._everywhere):
            if holds(correction.portion) and correction.covers(self._plan, figure) and self._applies(correction):
                is_slight = is_fitted and (is_near or isinstance(figure, Detail))
                return Excuse(f"Their method has since been corrected. {correction.why}", is_slight)
        return Excuse(_REFITTED) if self._libraries_differ and is_fitted else None


def _is_near(saved: Result, fresh: Result | None) -> bool:
    """Within the uncertainty of the recomputed figure. The saved interval is not used, as it may have been widened."""
    if fresh is None or fresh.value is None or saved.value is None or saved.n != fresh.n:
        return False
    tolerance = max([_LEAST_TOLERANCE, *(abs(end - fresh.value) for end in (fresh.low, fresh.high) if end is not None)])
    pairs = ((saved.value, fresh.value), (saved.low, fresh.low), (saved.high, fresh.high))
    return all(abs(one - other) <= tolerance for one, other in pairs if one is not None and other is not None)


def _fields(row: Result) -> dict[str, object]:
    return {name: getattr(row, name) for name in ("value", "low", "high", "p", "n")} | dict(row.extra)


def _kind(row: Result) -> object:
    return row.form, tuple(sorted(row.scope or ()))


def compare_rows(
    metric: Metric, saved: Sequence[Result], fresh: Iterable[Result], claimed: Claimed, found: Discrepancies
) -> None:
    """All of one measure's rows. An earlier format may lack a whole form or key, but never some of one."""
    recomputed = {row.key: row for row in fresh}
    given: dict[object, set[str]] = defaultdict(set)
    for row in saved:
        given[_kind(row)] |= {"value", *(name for name, value in _fields(row).items() if value is not None)}
    for row in saved:
        before = _fields(row)
        now = _fields(recomputed[row.key]) if row.key in recomputed else None
        if now is None:
            differences = [differing(f"{row.key} [value]", row.value, ABSENT)]
        else:
            names = [name for name in before | now if not agree(before.get(name, ABSENT), now.get(name, ABSENT))]
            if claimed.is_earlier:
                # A flag that is not raised says the same as no flag.
                names = [name for name in names if name in now or not (before[name] is None or before[name] is False)]
            if claimed.is_earlier and not given[_kind(row)].issuperset(names):
                found.lacking[metric.title] = None
                names = [name for name in names if name in given[_kind(row)]]
            differences = [
                differing(f"{row.key} [{name}]", before.get(name, ABSENT), now.get(name, ABSENT)) for name in names
            ]
        if differences:
            is_near = _is_near(row, recomputed.get(row.key))
            found.record(differences, metric.title, claimed.excuse(metric, row, is_near=is_near))
    present = {row.key for row in saved}
    for row in (row for key, row in recomputed.items() if key not in present):
        if claimed.is_earlier and saved and _kind(row) not in given:
            found.lacking[metric.title] = None
        else:
            found.record(
                [differing(f"{row.key} [value]", ABSENT, row.value)], metric.title, claimed.excuse(metric, row)
            )


def table_name(detail: Detail) -> str:
    return f"Chart data {Key(detail.name, None, detail.attribute, None, detail.key[2])}"


def table_differences(saved: Detail, fresh: Detail | None, claimed: Claimed) -> list[Difference]:
    """The first difference in a table behind a chart, if it has any."""
    if fresh is None:
        return [Difference(table_name(saved), "present", ABSENT)]
    for column in saved.columns if claimed.is_earlier else {**saved.columns, **fresh.columns}:
        pairs = zip_longest(saved.columns.get(column, ()), fresh.columns.get(column, ()), fillvalue=ABSENT)
        for row, (value, again) in enumerate(pairs, 1):
            if not agree(value, again):
                return [differing(f"{table_name(saved)} [{column}, row {row}]", value, again)]
    return []


def compare_head_counts(saved: Audit, fresh: Audit, claimed: Claimed, found: Discrepancies) -> None:
    before, now = _of_the_file(saved), _of_the_file(fresh)
    if claimed.is_earlier and not saved.input.questions:
        now[_QUESTIONS] = []
    found.differences += _differences(before, now)
    recomputed = {grouping.name: grouping for grouping in fresh.input.groupings}
    for grouping in saved.input.groupings:
        if again := recomputed.get(grouping.name):
            if claimed.is_earlier and set(grouping.non_answers) < set(again.non_answers):
                # Earlier releases knew fewer of them. Any figure that this moves is checked like the rest.
                again = replace(again, non_answers=grouping.non_answers)
            differences = _differences(_of_grouping(grouping, claimed), _of_grouping(again, claimed))
            excuse = claimed.excuse(registry.metric("unknown"), Result("unknown", attribute=grouping.name, value=0))
            found.record(differences, f"The groups of “{grouping.name}”", excuse)


def _differences(saved: dict[str, object], fresh: dict[str, object]) -> list[Difference]:
    pairs = {name: (saved.get(name, ABSENT), fresh.get(name, ABSENT)) for name in saved | fresh}
    return [differing(name, *pair) for name, pair in pairs.items() if pair[0] != pair[1]]


def _of_the_file(audit: Audit) -> dict[str, object]:
    source = audit.input
    left_out = sorted((entry.missing_from == EVERY_FIGURE, entry.people) for entry in source.left_out)
    return {
        "Rows in the file": source.rows,
        "People audited": source.people,
        "Attributes": [grouping.name for grouping in source.groupings],
        "People left out of every figure": sum(people for wholly, people in left_out if wholly),
        "People left out of some figures": [people for wholly, people in left_out if not wholly],
        "Lines that are not data": sum(source.set_aside.values()),
        "What was withheld": asdict(audit.withheld) if audit.withheld else "nothing",
        _QUESTIONS: [(one.column, one.uses, one.stops_figures) for one in source.questions],
    }


def _of_grouping(grouping: Grouping, claimed: Claimed) -> dict[str, object]:
    name = grouping.name
    counts: dict[str, object] = {
        f"Groups of {name}": sorted(grouping.groups) if claimed.is_earlier else list(grouping.groups),
        f"Reference group of {name}": grouping.reference,
        f"People of unknown {name}": grouping.unknown,
        f"Whether {name} is in bands, and what it crosses": [grouping.numeric, *grouping.parts],
        f"Groups of {name} that are no answer": sorted(grouping.non_answers),
    }
    return counts | {f"People in {name}, {group}": size for group, size in zip_longest(grouping.groups, grouping.sizes)}
