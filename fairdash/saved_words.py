"""The sentences of a saved result, which are kept apart from its figures.

Anyone can edit a result, and another version words things otherwise, so its sentences cannot be told from forged ones.
They are taken out when it is opened, and put back only to save it again.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from fairdash.data.checking.questions import OpenQuestion
from fairdash.data.dataset import EVERY_FIGURE, LeftOut
from fairdash.data.summary import InputSummary
from fairdash.figures import Figures
from fairdash.formatting import WITHHELD, plural
from fairdash.metrics.base import Key, Result
from fairdash.metrics.withholding import is_withheld

NOT_CHECKED = "as saved, not checked"
_REASON = "Another version of fairdash saved the reason"
F = TypeVar("F", bound=Figures)


@dataclass(frozen=True, kw_only=True)
class SavedWords:
    """What a reopened result says in its file."""

    are_set_aside: bool
    """Whether another version saved them, so that the audit holds none of them."""
    input: InputSummary
    notes: Mapping[Key, str | None]
    skipped: Mapping[str, str]
    findings: tuple[dict[str, Any], ...]
    limits: tuple[dict[str, Any], ...]
    subjects: dict[str, Any]
    """A key of format 2 that is only written back."""

    def restored(self, figures: F) -> F:
        def noted(rows: tuple[Result, ...]) -> tuple[Result, ...]:
            return tuple(replace(row, note=self.notes.get(row.key, row.note)) for row in rows)

        if not self.are_set_aside:
            return figures
        return replace(
            figures,
            input=self.input,
            results=noted(figures.results),
            supporting=noted(figures.supporting),
            skipped=self.skipped,
        )

    @property
    def sentences(self) -> dict[str, list[str]]:
        """Those worth reading, by kind."""
        source = self.input
        said = {
            "Findings": [f"{str(one.get('kind')).capitalize()}. {one.get('text')}" for one in self.findings],
            "Warnings and open questions": [*(question.text for question in source.questions), *source.warnings],
            "The set-up": [*source.set_up, *source.notes],
            "People left out": [f"{entry.reason}: {entry.people:,}." for entry in source.left_out],
            "Notes on figures": list(dict.fromkeys(filter(None, (*self.notes.values(), *self.skipped.values())))),
        }
        return {kind: sentences for kind, sentences in said.items() if sentences}


def without_words(figures: F) -> F:
    """The same figures, with our own words wherever the file's stood."""
    return replace(
        figures,
        input=_input_without_words(figures.input),
        results=tuple(map(_without_note, figures.results)),
        supporting=tuple(map(_without_note, figures.supporting)),
        skipped=dict.fromkeys(figures.skipped, f"{_REASON}."),
    )


def _without_note(row: Result) -> Result:
    if row.value is not None:
        return replace(row, note=None) if row.note else row
    return replace(row, note=WITHHELD if is_withheld(row) else f"{_REASON}.")


def _input_without_words(source: InputSummary) -> InputSummary:
    where = f"Reopen it on the Report page to read what it says, {NOT_CHECKED}."
    warned = f"This result was saved with {plural(len(source.warnings), 'warning')} about the data. {where}"
    left_out = [
        LeftOut(_REASON, entry.people, EVERY_FIGURE if entry.missing_from == EVERY_FIGURE else "some figures")
        for entry in source.left_out
    ]
    return replace(
        source,
        set_up=(f"Another version of fairdash saved this result, so its findings are drawn afresh. {where}",),
        notes=(),
        warnings=(warned,) if source.warnings else (),
        questions=tuple(map(_question_without_words, source.questions)),
        left_out=tuple(left_out),
        set_aside={"other lines": sum(source.set_aside.values())} if source.set_aside else {},
        system=source.system and "a model or probe",
    )


def _question_without_words(question: OpenQuestion) -> OpenQuestion:
    asked = f"How is “{question.column}” to be read?"
    return replace(question.without_cells(), question=asked, text=asked)
