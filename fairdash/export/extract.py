"""An audit without the attributes and sections that the auditor has left out of its exports."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from typing import Any

from fairdash.audit import Audit
from fairdash.data.checking.questions import Use
from fairdash.errors import InputError
from fairdash.findings import Finding
from fairdash.formatting import CROSS, join_words, plural
from fairdash.metrics.base import Detail, Result
from fairdash.metrics.gaps.rates import FOR_FINDINGS
from fairdash.metrics.like_with_like.amounts_in_strata import FOR_AMOUNT_FINDINGS
from fairdash.metrics.withholding import gist_of
from fairdash.plan import Plan
from fairdash.views.contents import SECTIONS
from fairdash.views.overview.answer import is_found
from fairdash.views.overview.compare import COMPARE
from fairdash.views.overview.readings import LIMITS
from fairdash.views.overview.set_up import SET_UP
from fairdash.views.overview.summary import FINDINGS
from fairdash.views.section import Section

FRONT = (FINDINGS, SET_UP, COMPARE, LIMITS)
"""In every report, ahead of the chosen sections."""
_ALWAYS_KEPT = (*FOR_FINDINGS, *FOR_AMOUNT_FINDINGS)
"""Each group's rate or mean, and its gap, without which the first page has no answer."""
_KEYS_NAMING_ATTRIBUTES = (
    *("protected", "attributes", "intersections", "primary", "limits"),
    *("strategic", "repair", "file_review", "wording", "report"),
)
_REASON_LEFT_OUT = "The reason concerns an attribute that is left out."


@dataclass(frozen=True)
class Extract:
    audit: Audit
    attributes: int = 0
    """How many are left out, like the next two."""
    sections: int = 0
    findings: int = 0

    @property
    def explanation(self) -> str:
        """For the reader, who is told how much is missing, and not what."""
        counts = ((self.attributes, "attribute"), (self.sections, "section"))
        if not (parts := [plural(count, noun) for count, noun in counts if count]):
            return ""
        lost = f", and with that {plural(self.findings, 'finding')} of a gap or a warning" if self.findings else ""
        return f"The auditor left out {join_words(parts)} of the audit{lost}."


def extract(audit: Audit) -> Extract:
    _check_names(audit)
    names, sections = _attributes_left_out(audit), _sections_left_out(audit)
    if not names and not sections:
        return Extract(audit)
    if len(names) == len(audit.input.groupings):
        raise InputError("No attribute is left to report on. Choose at least one, and the parts of any intersection.")
    plan = _plan_without(audit.plan, names, sections)
    needed = {key for section in SECTIONS if section not in sections for key in section.metrics}
    needed |= {*_ALWAYS_KEPT, *(limit.metric for limit in plan.limits)}
    measures = {key for section in sections for key in section.metrics} - needed
    if plan.local_law_144 is None:
        measures.add("local_law_144")
    narrowed = _without(audit, plan, names, measures)
    findings = _findings_kept(audit, narrowed)
    lost = {gist_of(finding) for finding in audit.findings if is_found(finding)} - set(map(gist_of, findings))
    return Extract(replace(narrowed, chosen_findings=findings), len(names), len(sections), len(lost))


def _check_names(audit: Audit) -> None:
    settings = audit.plan.report
    names = [*(one.name for one in audit.input.groupings), *(audit.withheld.attributes if audit.withheld else ())]
    for kind, given, known in (
        ("section", [*(settings.sections or ()), *settings.notes], [one.key for one in (*FRONT, *SECTIONS)]),
        ("attribute", settings.attributes or (), names),
    ):
        if unknown := [name for name in given if name not in known]:
            raise InputError(
                f"The plan asks the report for an unknown {kind}, “{unknown[0]}”. Choose from {join_words(known)}."
            )


def _sections_left_out(audit: Audit) -> list[Section]:
    """Those that have figures, and that the auditor's own list of sections does not name."""
    chosen = audit.plan.report.sections
    computed = [section for section in SECTIONS if set(section.metrics) & set(audit.computed)]
    return [] if chosen is None else [section for section in computed if section.key not in chosen]


def _attributes_left_out(audit: Audit) -> set[str]:
    chosen, law = audit.plan.report.attributes, audit.plan.local_law_144
    if chosen is None:
        return set()
    return {
        grouping.name
        for grouping in audit.input.groupings
        # An intersection gives away each of its parts, and the city's tables need theirs.
        if not set(grouping.parts) <= set(chosen)
        or (grouping.name not in chosen and not (law and set(grouping.parts) == {law.sex, law.race}))
    }


def _plan_without(plan: Plan, names: Collection[str], sections: Iterable[Section]) -> Plan:
    """A plan that gives the figures that are left."""

    def is_about_one(item: Any) -> bool:
        if isinstance(item, list):
            return CROSS.join(map(str, item)) in names or any(map(is_about_one, item))
        return is_about_one(item.get("attribute")) if isinstance(item, dict) else item in names

    def pruned(value: Any) -> Any:
        if isinstance(value, list):
            return [pruned(item) for item in value if not is_about_one(item)]
        if isinstance(value, dict):
            kept = (key for key in value if key not in names and not (key == "attribute" and value[key] in names))
            return {key: pruned(value[key]) for key in kept}
        return value

    keys = {key: pruned(value) if key in _KEYS_NAMING_ATTRIBUTES else value for key, value in plan.to_dict().items()}
    report, unticked = keys.setdefault("report", {}), {section.key for section in sections}
    report["notes"] = {key: note for key, note in report.get("notes", {}).items() if key not in unticked}
    report["exhibits"] = [exhibit for exhibit in report.get("exhibits", ()) if exhibit["section"] not in unticked]
    if (law := plan.local_law_144) and (law.sex in names or law.race in names):
        del keys["local_law_144"]
        keys["limits"] = [limit for limit in keys.get("limits", ()) if limit["metric"] != "local_law_144"]
    return Plan(**keys)


def _mention_of(audit: Audit, names: Collection[str]) -> Callable[[object], bool]:
    """Tells a text that names one of these attributes, or quotes a group that only they have."""
    others = {group for one in audit.input.groupings if one.name not in names for group in one.groups}
    groups = [f"“{group}”" for name in names for group in audit.grouping(name).groups if group not in others]
    pattern = re.compile("|".join([*(rf"(?<!\w){re.escape(name)}(?!\w)" for name in names), *map(re.escape, groups)]))
    return lambda text: bool(names) and isinstance(text, str) and pattern.search(text) is not None


def _without(audit: Audit, plan: Plan, names: Collection[str], measures: Collection[str]) -> Audit:
    source, mentions = audit.input, _mention_of(audit, names)
    groupings = tuple(one for one in source.groupings if one.name not in names)
    labels = {group for one in groupings for group in one.groups}

    def rows(results: Iterable[Result]) -> tuple[Result, ...]:
        # A subgroup that a search found is named by its conditions, which can be on any attribute.
        kept = (row for row in results if row.metric not in measures and row.attribute not in names)
        return tuple(
            replace(row, note=_REASON_LEFT_OUT if row.value is None else None) if mentions(row.note) else row
            for row in kept
            if row.group in labels or not mentions(row.group)
        )

    def is_kept(table: Detail) -> bool:
        cells = {cell for column in table.columns.values() for cell in column if isinstance(cell, str)}
        return table.attribute not in names and not any(map(mentions, cells - labels))

    def unless_mentioning(sentences: Iterable[str]) -> tuple[str, ...]:
        return tuple(sentence for sentence in sentences if not mentions(sentence))

    withheld = audit.withheld and replace(
        audit.withheld,
        groups={name: groups for name, groups in audit.withheld.groups.items() if name not in names},
    )
    return replace(
        audit,
        plan=plan,
        input=replace(
            source,
            groupings=groupings,
            set_up=unless_mentioning(source.set_up),
            notes=unless_mentioning(source.notes),
            warnings=unless_mentioning(source.warnings),
            questions=tuple(one for one in source.questions if not _is_only_about(one.uses, names)),
            left_out=tuple(entry for entry in source.left_out if not mentions(entry.missing_from)),
        ),
        results=rows(audit.results),
        supporting=rows(audit.supporting),
        details=tuple(filter(is_kept, audit.details)),
        computed=tuple(key for key in audit.computed if key not in measures),
        unfinished=tuple(key for key in audit.unfinished if key not in measures),
        skipped={key: _REASON_LEFT_OUT if mentions(why) else why for key, why in audit.skipped.items()},
        withheld=withheld,
        saved_words=None,
    )


def _is_only_about(uses: Collection[Use], names: Collection[str]) -> bool:
    return bool(uses) and all(use.role == "attribute" and use.name in names for use in uses)


def _findings_kept(whole: Audit, narrowed: Audit) -> tuple[Finding, ...]:
    """Those of the whole audit, so that leaving something out makes no gap look clearer and clears no attribute."""
    figures, names = narrowed.with_supporting(), {None, *(one.name for one in narrowed.input.groupings)}
    mentions = _mention_of(whole, {one.name for one in whole.input.groupings} - names)
    retold = {gist_of(finding): finding for finding in narrowed.findings}
    kept = []
    for finding in whole.findings:
        if finding.attribute not in names:
            continue
        if all(figures.find(*row.key) for row in finding.rows) and not mentions(finding.text):
            kept.append(finding)
        elif reworded := retold.get(gist_of(finding)):
            kept.append(reworded)
    return tuple(dict.fromkeys(kept))
