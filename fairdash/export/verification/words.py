"""Checking what a saved result says in words: how the file was read, its findings and its limits."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from itertools import zip_longest
from typing import Any

from fairdash.audit import Audit
from fairdash.export.verification.discrepancies import ABSENT, Difference, Discrepancies, differing, written
from fairdash.findings import Finding

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


def has_other_numbers(saved: str, fresh: str) -> bool:
    """Whether two sentences have the same words and other numbers, which no rewording would give."""
    return saved != fresh and _NUMBER.sub("#", saved) == _NUMBER.sub("#", fresh)


def compare_input(saved: Audit, fresh: Audit, found: Discrepancies, *, is_earlier: bool) -> None:
    before, now = _counts(saved, is_earlier), _counts(fresh, is_earlier)
    for name in before | now:
        if before.get(name, ABSENT) != now.get(name, ABSENT):
            found.others.append(differing(name, before.get(name), now.get(name)))
    for kind, part in (("Set-up sentence", "set_up"), ("Warning", "warnings"), ("Note on the file", "notes")):
        said, due = getattr(saved.input, part), getattr(fresh.input, part)
        if is_earlier:
            _compare_earlier_sentences(kind, said, due, found, numbers_must_recur=part == "set_up")
        else:
            found.others += _sentence_differences(kind, said, due)
    if not is_earlier and saved.input.warnings == fresh.input.warnings and saved.input.notes == fresh.input.notes:
        found.others += [
            Difference(
                f"Whom this describes: “{sentence}”", *(str(one.subjects.get(sentence)) for one in (saved, fresh))
            )
            for sentence in {**saved.subjects, **fresh.subjects}
            if saved.subjects.get(sentence) != fresh.subjects.get(sentence)
        ]


def _counts(audit: Audit, is_earlier: bool) -> dict[str, object]:
    summary = audit.input
    counts: dict[str, object] = {"Rows in the file": summary.rows, "People audited": summary.people}
    counts["Attributes"] = [grouping.name for grouping in summary.groupings]
    for grouping in summary.groupings:
        name = grouping.name
        counts[f"Groups of {name}"] = list(grouping.groups)
        counts[f"Reference group of {name}"] = grouping.reference
        counts[f"People of unknown {name}"] = grouping.unknown
        counts[f"Whether {name} is in bands, and what it crosses"] = [grouping.numeric, *grouping.parts]
        sized = zip_longest(grouping.groups, grouping.sizes)
        counts |= {f"People in {name}, {group}": size for group, size in sized}
        if not is_earlier:
            counts[f"Groups of {name} that are no answer"] = list(grouping.non_answers)
    if is_earlier:
        counts["People left out"] = sorted(entry.people for entry in summary.left_out)
        counts["Lines that are not data"] = sum(summary.set_aside.values())
    else:
        counts["People left out"] = [(entry.reason, entry.people, entry.missing_from) for entry in summary.left_out]
        counts["Lines that are not data"] = summary.set_aside
        counts["What was withheld"] = asdict(audit.withheld) if audit.withheld else "nothing"
    return counts


def _sentence_differences(kind: str, saved: Sequence[str], fresh: Sequence[str]) -> list[Difference]:
    invented, dropped = [one for one in saved if one not in fresh], [one for one in fresh if one not in saved]
    pairs = zip_longest(map(written, invented), map(written, dropped), fillvalue=ABSENT)
    return [Difference(kind, *pair) for pair in pairs]


def _compare_earlier_sentences(
    kind: str, saved: Sequence[str], fresh: Sequence[str], found: Discrepancies, *, numbers_must_recur: bool
) -> None:
    """Another version may have worded them otherwise, so the reader is shown both wordings to judge."""
    dropped = [sentence for sentence in fresh if sentence not in saved]
    numbers = set(_NUMBER.findall(" ".join(fresh)))
    for sentence in (sentence for sentence in saved if sentence not in fresh):
        twin = next((other for other in dropped if has_other_numbers(sentence, other)), None)
        if twin or (numbers_must_recur and not numbers.issuperset(_NUMBER.findall(sentence))):
            found.others.append(Difference(kind, written(sentence), written(twin) if twin else ABSENT))
            dropped = [other for other in dropped if other != twin]
        else:
            found.remarks.append(f"{kind} in another version's words, which were not checked: “{sentence}”")
    found.remarks += [f"{kind} that this version gives, and the result lacks: “{sentence}”" for sentence in dropped]


def compare_findings(saved: Audit, found: Discrepancies, *, is_earlier: bool) -> None:
    """The saved findings against those that its own figures give, which are checked in their turn."""
    said, due = saved.findings, replace(saved).findings
    if is_earlier:
        pairs = zip_longest(said, due)
        reworded = [(one, other) for one, other in pairs if one and other and _subject(one) == _subject(other)]
        if len(reworded) == len(said) == len(due):
            texts = [[finding.text for finding in findings] for findings in (said, due)]
            _compare_earlier_sentences("Finding", texts[0], texts[1], found, numbers_must_recur=False)
            return
    for place, (one, other) in enumerate(zip_longest(said, due), 1):
        if _as_saved(one) != _as_saved(other):
            is_text = one is None or other is None or (one.kind, one.text) != (other.kind, other.text)
            words = (
                ABSENT if each is None else _worded(each) if is_text else _described(each) for each in (one, other)
            )
            found.others.append(Difference(f"Finding {place}", *words))


def _as_saved(finding: Finding | None) -> object:
    """A finding saves only the names of its figures, which are checked in their own right."""
    return finding and (replace(finding, rows=()), [row.key for row in finding.rows])


def _subject(finding: Finding) -> object:
    return finding.kind, finding.metric, finding.attribute, finding.group, finding.scope, finding.compared_with


def _worded(finding: Finding) -> str:
    return f"{finding.kind}: “{finding.text}”"


def _described(finding: Finding) -> str:
    return f"about {_subject(finding)} in {finding.section}, from {'; '.join(str(row.key) for row in finding.rows)}"


def compare_limits(saved: Audit, found: Discrepancies, *, is_earlier: bool) -> None:
    """The readings written in the file against those that its own figures give."""
    if saved.saved_limits is None:
        return
    due = replace(saved, details=()).to_dict()["limits"] if saved.plan.limits else []
    stricter = 0
    for place, (said, again) in enumerate(zip_longest(saved.saved_limits, due), 1):
        if is_earlier and said and again and said != again and {**said, "reading": "inconclusive"} == again:
            stricter += 1
        elif said != again:
            found.others.append(Difference(f"Limit {place}", _reading(said), _reading(again)))
    if stricter:
        found.remarks.append(
            f"Readings of limits that this version calls inconclusive, as too little supports them: {stricter:,}."
        )


def _reading(assessment: Mapping[str, Any] | None) -> str:
    if assessment is None:
        return ABSENT
    return ", ".join(f"{key} {value}" for key, value in assessment.items() if value is not None)
