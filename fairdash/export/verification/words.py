"""Whether a saved result's words are, letter for letter, those that this version gives."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from fairdash.audit import Audit, saved_assessment, saved_finding
from fairdash.export.verification.discrepancies import ABSENT, Difference, differing
from fairdash.metrics.base import Need
from fairdash.metrics.registry import METRICS


def word_differences(saved: Audit, fresh: Audit) -> list[Difference]:
    return [
        differing(name, one, other)
        for name, said, due in _sentences(saved, fresh)
        for one, other in zip_longest(said, due, fillvalue=ABSENT)
        if one != other
    ]


def _sentences(saved: Audit, fresh: Audit) -> Iterator[tuple[str, Sequence[object], Sequence[object]]]:
    before, now = saved.input, fresh.input
    yield "Set-up sentence", before.set_up, now.set_up
    yield "Warning", before.warnings, now.warnings
    yield "Note on the file", before.notes, now.notes
    yield "Open question", before.questions, now.questions
    yield "People left out", before.left_out, now.left_out
    yield "Lines that are not data", list(before.set_aside), list(now.set_aside)
    recomputed = fresh.with_supporting()
    for row in (*saved.results, *saved.supporting):
        if (again := recomputed.find(*row.key)) and row.note != again.note and row.metric not in saved.unfinished:
            yield f"{row.key} [note]", [row.note], [again.note]
    yield from _reasons_for_absence(saved, fresh)
    if saved.saved_words:
        # These follow from the result's own figures, which are checked in their turn.
        findings = list(map(saved_finding, saved.findings))
        said, due = ([one.get("text") for one in some] for some in (saved.saved_words.findings, findings))
        yield ("Finding", saved.saved_words.findings, findings) if said == due else ("Finding", said, due)
        yield "Reading of a limit", saved.saved_words.limits, list(map(saved_assessment, saved.limits))


def _reasons_for_absence(saved: Audit, fresh: Audit) -> Iterator[tuple[str, Sequence[object], Sequence[object]]]:
    metrics = {metric.key: metric for metric in METRICS}
    for key, reason in saved.skipped.items():
        # Why a model was refused, or a library was missing, cannot be found out again here.
        needs_the_system = key in metrics and Need.SYSTEM in metrics[key].needs
        lacked_a_library = key in fresh.computed and saved.versions.keys() < fresh.versions.keys()
        if key in saved.computed or not (needs_the_system or lacked_a_library):
            title = metrics[key].title if key in metrics else key
            yield f"Why {title} was not computed", [reason], [fresh.skipped.get(key, ABSENT)]
