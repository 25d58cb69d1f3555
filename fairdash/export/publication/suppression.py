"""Withholding small cells from an audit before anything is drawn from it, for publication."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from fairdash.audit import Audit
from fairdash.data.roles.attributes import CROSS
from fairdash.data.summary import Grouping
from fairdash.export.publication.disclosure import Disclosure
from fairdash.findings import Finding
from fairdash.formatting import WITHHELD, plural
from fairdash.metrics.alternatives.systems import FORMAT_1_TABLE, figures_of_format_1
from fairdash.metrics.base import Detail, Metric, Result, scope_key
from fairdash.metrics.privacy import RestsOn, Withholding, is_withheld, stand_in_sizes
from fairdash.metrics.registry import METRICS
from fairdash.views.alternatives.systems import with_other_systems
from fairdash.views.withholding import explain_withholding

_ADJUSTED_P = "p_holm"
_SAYS_NOTHING_AGAINST = ("no large gap", "too few people to tell")


@dataclass(frozen=True)
class Suppressed:
    audit: Audit
    """Fit to publish, as a report or as a saved result."""
    lost: tuple[Finding, ...] = ()
    """The findings that it no longer gives. They are for the auditor's eyes only."""

    @property
    def groups(self) -> Mapping[str, set[str]]:
        """Each attribute's withheld groups. Their sizes in the audit are stand-ins that keep only their total."""
        return {name: set(groups) for name, groups in self.audit.withheld.groups.items()} if self.audit.withheld else {}

    @property
    def explanation(self) -> str:
        """What was withheld and why, for the reader. Empty when suppression is off."""
        return explain_withholding(self.audit)


def suppress(audit: Audit, threshold: int) -> Suppressed:
    """Blank every figure that rests on fewer than `threshold` people, and those from which one could be worked out.

    A measure, table or warning that does not say whom it rests on is withheld too.
    """
    if audit.withheld:
        audit.withheld.require_at_least(threshold)
        return Suppressed(audit)
    if threshold < 2:
        return Suppressed(audit)
    every_figure = with_other_systems(audit.with_supporting())
    disclosure = Disclosure(every_figure, threshold)
    hidden = {grouping.name: disclosure.withheld_groups(grouping.name) for grouping in audit.input.groupings}
    removed = [grouping.name for grouping in audit.input.groupings if grouping.reference in hidden[grouping.name]]
    groupings = [grouping for grouping in _levelled(audit.input.groupings, hidden) if grouping.name not in removed]

    def published_rows(rows: Sequence[Result]) -> tuple[Result, ...]:
        remaining = _with_every_pick([row for row in rows if row.attribute not in removed], hidden)
        return tuple(_in_order_of_groups(_published_results(audit, disclosure, remaining), groupings))

    def is_publishable(sentence: str) -> bool:
        subject = audit.subjects.get(sentence)
        if subject is None or disclosure.is_few(subject.people):
            return False
        return not any(disclosure.withholds_from(name) for name in subject.attributes)

    warnings, notes = (tuple(filter(is_publishable, said)) for said in (audit.input.warnings, audit.input.notes))
    withholding = Withholding(
        below=threshold,
        groups={grouping.name: tuple(sorted(hidden[grouping.name])) for grouping in groupings},
        attributes=tuple(removed),
        warnings=len(audit.input.warnings) - len(warnings),
    )
    published = replace(
        audit,
        input=replace(audit.input, groupings=tuple(groupings), warnings=warnings, notes=notes),
        results=published_rows(audit.results),
        supporting=published_rows(audit.supporting),
        details=tuple(_published_details(disclosure, [one for one in audit.details if one.attribute not in removed])),
        subjects={sentence: audit.subjects[sentence] for sentence in (*warnings, *notes)},
        withheld=withholding,
    )
    lost = _lost_findings(audit, published)
    against = sum(finding.kind not in _SAYS_NOTHING_AGAINST for finding in lost)
    return Suppressed(replace(published, withheld=replace(withholding, findings=against)), lost)


def _lost_findings(audit: Audit, published: Audit) -> tuple[Finding, ...]:
    def claim(finding: Finding) -> object:
        return finding.kind, finding.metric, finding.attribute, finding.group, scope_key(finding.scope)

    kept = set(map(claim, published.findings))
    # Drawn afresh, so that a reopened result's saved words are not set against today's.
    return tuple(finding for finding in replace(audit).findings if claim(finding) not in kept)


def _with_every_pick(results: Sequence[Result], hidden: Mapping[str, set[str]]) -> list[Result]:
    """Whether a withheld group has a row for, say, the stratum where it is behind would itself tell: all get one."""
    forms = {metric.key: metric.forms for metric in METRICS if metric.privacy and metric.privacy.quotes}
    kept = [row for row in results if row.metric not in forms or row.group not in hidden.get(row.attribute or "", ())]
    picked = {(row.metric, row.attribute, row.key.scope) for row in results if row.metric in forms and row.attribute}
    return kept + [
        Result(metric, form, attribute, group, note=WITHHELD, scope=dict(scope) or None)
        for metric, attribute, scope in sorted(picked)
        for form in forms[metric]
        for group in sorted(hidden[attribute])
    ]


def _published_results(audit: Audit, disclosure: Disclosure, results: Sequence[Result]) -> list[Result]:
    metrics = {metric.key: metric for metric in METRICS}
    labels = {(grouping.name, group) for grouping in audit.input.groupings for group in grouping.groups}
    # Which further keys a row has can tell of its figure, so a withheld row has those of all its kind.
    keys: dict[tuple[str, str | None], set[str]] = defaultdict(set)
    for result in results:
        keys[result.metric, result.form].update(result.extra)

    def published(result: Result) -> Result:
        metric = metrics.get(result.metric)
        blank = Result(
            metric=result.metric,
            form=result.form,
            attribute=result.attribute,
            # Any other name, such as a subgroup's, was found in the data.
            group=result.group if (result.attribute, result.group) in labels else None,
            note=WITHHELD,
            extra=dict.fromkeys(sorted(keys[result.metric, result.form])) | {"withheld": True},
            scope=result.scope,
        )
        if metric is None or metric.privacy is None:
            return blank
        rests_on = metric.privacy.of(result)
        if disclosure.allows(result, rests_on):
            further = {key: None for key, on in metric.privacy.further.items() if not disclosure.allows(result, on)}
            extra = {key: further.get(key, value) for key, value in result.extra.items()}
            return replace(result, note=_published_note(audit, disclosure, metric, result), extra=extra)
        if metric.privacy.own_keys and disclosure.allows(result, rests_on, alone=True):
            own = {key: result.extra[key] for key in metric.privacy.own_keys if key in result.extra}
            return replace(blank, n=result.n, extra={**blank.extra, **own})
        return blank

    rows = list({row.key: row for row in map(published, results)}.values())
    broken = {_tested_together(row) for row in rows if is_withheld(row)}
    return [
        replace(row, extra={**row.extra, _ADJUSTED_P: None})
        if _ADJUSTED_P in row.extra and _tested_together(row) in broken
        else row
        for row in rows
    ]


def _tested_together(result: Result) -> object:
    """An adjusted p-value can be a multiple of another test's: of the attribute's groups, or else of the attributes."""
    return result.metric, result.form, result.key.scope, result.attribute if result.group else None


def _published_note(audit: Audit, disclosure: Disclosure, metric: Metric, result: Result) -> str | None:
    """A note that may speak of other groups gives way to one that is the same whatever they hold."""
    assert metric.privacy is not None
    if metric.privacy.own_notes or disclosure.allows(result, RestsOn.EACH_GROUP):
        return result.note
    if result.value is None:
        return "The reason is withheld, as it may describe a withheld group."
    small = (
        f"Groups with fewer than {plural(audit.plan.min_group_size, 'person', 'people')} in this figure are left out."
    )
    notes = [small if metric.privacy.of(result) is RestsOn.LARGE_GROUPS else None, metric.design_caution(audit.plan)]
    return " ".join(filter(None, notes)) or None


def _published_details(disclosure: Disclosure, details: Iterable[Detail]) -> Iterator[Detail]:
    for detail in details:
        if detail.name == FORMAT_1_TABLE:
            keep = [disclosure.allows_whole(row) for row in figures_of_format_1([detail])]
        else:
            keep = disclosure.rows_allowed(detail) or []
        if any(keep):
            columns = {name: itertools.compress(values, keep) for name, values in detail.columns.items()}
            yield replace(detail, columns=columns)


def _levelled(groupings: Sequence[Grouping], hidden: Mapping[str, set[str]]) -> Iterator[Grouping]:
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
    for grouping in groupings:
        sizes = dict(zip(grouping.groups, grouping.sizes, strict=True))
        groups = ordered[grouping.name]
        known = [None if group in hidden[grouping.name] else sizes[group] for group in groups]
        yield replace(grouping, groups=groups, sizes=stand_in_sizes(known, sum(grouping.sizes)))


def _in_order_of_groups(results: Sequence[Result], groupings: Iterable[Grouping]) -> list[Result]:
    """Each measure's rows for an attribute's groups change places, to follow the published order of the groups."""
    rank = {(grouping.name, group): at for grouping in groupings for at, group in enumerate(grouping.groups)}
    places: dict[object, list[int]] = defaultdict(list)
    for at, result in enumerate(results):
        if (result.attribute, result.group) in rank:
            places[result.metric, result.form, result.attribute, result.key.scope].append(at)
    ordered = list(results)
    for some in places.values():
        rows = sorted((results[at] for at in some), key=lambda row: rank[str(row.attribute), str(row.group)])
        for at, row in zip(some, rows, strict=True):
            ordered[at] = row
    return ordered
