"""Making an audit fit to publish, before anything is drawn from it."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from fairdash.audit import Audit
from fairdash.data.summary import Grouping, InputSummary
from fairdash.export.publication import short_list
from fairdash.export.publication.cells import Cells, Tabulation, publishable_cells
from fairdash.findings import Finding
from fairdash.formatting import CROSS, WITHHELD
from fairdash.metrics import registry
from fairdash.metrics.base import Result
from fairdash.metrics.withholding import Withholding, gist_of, stand_in_sizes
from fairdash.plan.breakdown import STAGE
from fairdash.views.overview.answer import is_found
from fairdash.views.withholding import explain_withholding

NOT_PUBLISHED = "Not in a publication, as it could describe a few people."
_NOT_COMPUTED = "This plan and file cannot give it."
_UNDEFINED = "It cannot be calculated for these people."


@dataclass(frozen=True)
class Suppressed:
    audit: Audit
    """Fit to publish, as a report or as a saved result."""
    lost: tuple[Finding, ...] = ()
    """The findings that it no longer gives. They are for the auditor's eyes only."""

    @property
    def explanation(self) -> str:
        """What was withheld and why, for the reader. Empty when suppression is off."""
        return explain_withholding(self.audit)


def suppress(audit: Audit, threshold: int) -> Suppressed:
    """Only the figures of the short list, and of those only what gives away the result of no fewer than `threshold`."""
    if audit.withheld:
        audit.withheld.require_at_least(threshold)
        return Suppressed(audit)
    if threshold < 2:
        return Suppressed(audit)
    cells = publishable_cells(audit, threshold)
    shown = {one.name: cells.get(Tabulation("group", one.name), {}) for one in audit.input.groupings}
    hidden = {name: set(audit.grouping(name).groups) - set(groups) for name, groups in shown.items() if groups}
    groupings = _with_stand_in_sizes([one for one in audit.input.groupings if one.name in hidden], hidden)
    publisher = _Publisher(audit, cells, threshold, groupings)
    results, supporting = publisher.published(audit.results), publisher.published(audit.supporting)
    kept = {row.metric for row in results}
    withholding = Withholding(
        below=threshold,
        groups={name: tuple(sorted(groups)) for name, groups in hidden.items()},
        attributes=tuple(name for name in shown if name not in hidden),
        warnings=len(audit.input.warnings),
        measures=tuple(sorted({*audit.computed, *(row.metric for row in audit.supporting)})),
        knows_overlaps=audit.head_counts is not None,
    )
    published = Audit(
        format=audit.format,
        input=_without_sentences(audit.input, groupings),
        plan=audit.plan,
        versions=audit.versions,
        results=results,
        supporting=supporting,
        computed=tuple(key for key in audit.computed if key in kept),
        skipped=dict.fromkeys(audit.skipped, _NOT_COMPUTED)
        | {key: NOT_PUBLISHED for key in audit.computed if key not in kept},
        unfinished=audit.unfinished,
        withheld=withholding,
        slice=audit.slice,
    )
    agreed = set(map(gist_of, audit.findings)) & set(map(gist_of, published.findings))
    lost = tuple(finding for finding in audit.findings if gist_of(finding) not in agreed)
    against = sum(map(is_found, lost))
    withholding = replace(withholding, findings=against, agreed=tuple(sorted(agreed, key=str)))
    return Suppressed(replace(published, withheld=withholding), lost)


def _without_sentences(source: InputSummary, groupings: Sequence[Grouping]) -> InputSummary:
    """Sentences about the data quote totals and cells, from which published sums could be subtracted."""
    questions = tuple(question.without_cells() for question in source.questions)
    return replace(source, groupings=tuple(groupings), set_up=(), notes=(), warnings=(), questions=questions)


@dataclass(frozen=True)
class _Publisher:
    audit: Audit
    cells: Cells
    threshold: int
    groupings: Sequence[Grouping]

    def published(self, rows: Sequence[Result]) -> tuple[Result, ...]:
        tables: dict[object, list[Result]] = defaultdict(list)
        for row in rows:
            tables[row.metric, row.form, row.attribute, row.key.scope].append(row)
        return tuple(row for table in tables.values() for row in self._of_one_table(table))

    def _of_one_table(self, rows: list[Result]) -> list[Result]:
        first, plan = rows[0], self.audit.plan
        if first.metric in short_list.SIZES:
            sizes = filter(self._is_publishable_size, rows)
            return [replace(row, note=None, extra=_extra_among(row, ("incomplete",))) for row in sizes]
        grouping = next((one for one in self.groupings if one.name == first.attribute), None)
        if grouping is None or short_list.basis_of(first) is None:
            return []
        groups = self._groups_allowed(first)
        # The order of the rows would tell the order of the withheld groups' sizes.
        places = {group: place for place, group in enumerate((None, *grouping.groups))}
        ordered = sorted((row for row in rows if row.group in places), key=lambda row: places[row.group])
        published = [self._row(row, grouping, groups) for row in ordered]
        # A table of blanks says nothing, unless it keeps a limit from being read as met or holds a place on Compare.
        is_looked_for = any(limit.metric == first.metric for limit in plan.limits) or (
            registry.metric(first.metric).headlines and not first.scope
        )
        return published if is_looked_for or any(row.n or row.value is not None for row in published) else []

    def _is_publishable_size(self, row: Result) -> bool:
        if row.metric == "unknown":
            return not row.scope and any(one.name == row.attribute for one in self.groupings)
        if row.metric == "stage_size":
            return any(table.basis == "stages" for table in self.cells)
        return row.value is not None and any(table.segment == row.key.scope for table in self.cells)

    def _groups_allowed(self, row: Result) -> Mapping[str, set[int]]:
        basis, name, scope = short_list.basis_of(row), str(row.attribute), row.key.scope
        assert basis is not None
        # The city's tables count people, and a weighted rate less an unweighted one can single some out.
        if row.metric == "local_law_144" and self.audit.plan.weight:
            return {}
        if [kind for kind, _ in scope] == [STAGE] and basis in ("group", "stages"):
            return self.cells.get(Tabulation("stages", name), {})
        if row.metric not in short_list.ACROSS_SEGMENTS:
            return self.cells.get(Tabulation(basis, name, scope), {})
        segments = self.audit.head_counts.segments.get(str(row.form)) if self.audit.head_counts else None
        labels = segments.labels if segments and not scope else ()
        tables = [self.cells.get(Tabulation("group", name, ((str(row.form), label),)), {}) for label in labels]
        return {group: set() for group in (tables[0] if tables else ()) if all(group in table for table in tables)}

    def _row(self, row: Result, grouping: Grouping, allowed: Mapping[str, set[int]]) -> Result:
        blank = Result(
            row.metric, row.form, row.attribute, row.group, note=WITHHELD, extra={"withheld": True}, scope=row.scope
        )
        is_whole = all(group in allowed for group in grouping.groups)
        if not (self._is_as_counted(row, allowed) if row.group else is_whole):
            return blank
        keys = [key for key in short_list.OWN_KEYS if key != "count" or not self.audit.plan.weight]
        other = row.extra.get("compared_with") or grouping.reference
        if row.metric not in short_list.UNCOMPARED and other not in allowed:
            return replace(blank, n=row.n, extra=_extra_among(row, keys) | {"withheld": True})
        keys += short_list.KEYS_OF_BOTH
        if is_whole:
            keys += short_list.KEYS_OF_EVERY_GROUP
        extra = _extra_among(row, keys)
        if row.group is None:
            # It allows for the tests of the other attributes, which may be withheld.
            extra.pop("p_holm", None)
        if large := row.number("large"):
            # It comes from the spread of everyone's scores, of which the withheld people's would follow.
            extra["large"] = float(f"{large:.2g}")
        caution = registry.metric(row.metric).design_caution(self.audit.plan)
        return replace(row, note=_UNDEFINED if row.value is None else caution, extra=extra)

    def _is_as_counted(self, row: Result, allowed: Mapping[str, set[int]]) -> bool:
        """Whether it rests on just the people whose sums were found safe, and on enough clusters of them."""
        sizes = allowed.get(str(row.group))
        if sizes is None or 0 < (row.number("clusters") or 0) < self.threshold:
            return False
        is_of_several_cells = short_list.basis_of(row) in ("strata", "stages") or not sizes
        return is_of_several_cells or not row.n or row.n in sizes


def _extra_among(row: Result, keys: Sequence[str]) -> dict[str, int | float | str | bool | None]:
    return {key: value for key, value in row.extra.items() if key in keys}


def _with_stand_in_sizes(groupings: Sequence[Grouping], hidden: Mapping[str, set[str]]) -> list[Grouping]:
    """The groupings with withheld groups given equal sizes, and put in alphabetical order rather than that of size."""
    ordered: dict[str, tuple[str, ...]] = {}
    for grouping in sorted(groupings, key=lambda grouping: len(grouping.parts)):
        if grouping.parts:
            groups = tuple(map(CROSS.join, itertools.product(*(ordered[part] for part in grouping.parts))))
        elif grouping.numeric:
            groups = grouping.groups
        else:
            shown = [group for group in grouping.groups if group not in hidden[grouping.name]]
            groups = (*shown, *sorted(hidden[grouping.name]))
        ordered[grouping.name] = groups
    return [with_sizes_withheld(grouping, ordered[grouping.name], hidden[grouping.name]) for grouping in groupings]


def with_sizes_withheld(grouping: Grouping, order: tuple[str, ...], hidden: Collection[str]) -> Grouping:
    sizes = dict(zip(grouping.groups, grouping.sizes, strict=True))
    known = [None if group in hidden else sizes[group] for group in order]
    return replace(grouping, groups=order, sizes=stand_in_sizes(known, sum(grouping.sizes)))
