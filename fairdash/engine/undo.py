"""Every set-up that a workspace has had, so that any change can be undone."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from fairdash.engine.case_file import Upload
from fairdash.engine.drafts import Draft
from fairdash.engine.jobs import Job
from fairdash.formatting import join_words
from fairdash.models.base import System
from fairdash.plan import FileSettings

MOST_STEPS = 100
MOST_EARLIER_FILES = 2
_KEY_WORDS = {
    "attributes": "the groups",
    "columns": "the new columns",
    "file": "the file settings",
    "join": "the joined files",
    "min_group_size": "the smallest group",
    "missing": "the codes for missing",
    "positive_is": "the direction of the decision",
    "protected": "the protected attributes",
    "repair": "the remedies' settings",
    "stack": "the stacked files",
}


@dataclass(frozen=True, eq=False)
class Snapshot:
    """All that is needed to go back to a set-up. Its table is read again, to spare memory."""

    upload: Upload
    settings: FileSettings
    draft: Draft
    system: System | None = None
    is_sample: bool = False
    files: dict[str, bytes] = field(default_factory=dict)
    earlier_files: dict[str, bytes] = field(default_factory=dict)
    earlier_report: Draft = field(default_factory=dict)
    job: Job | None = None
    """Its figures, which are kept for one step either way."""

    def changes_from(self, other: Snapshot) -> str:
        """In words; empty for the same set-up. A further file that is merely held changes nothing."""
        if self.upload is not other.upload:
            return "the data file"
        keys = [key for key in self.draft | other.draft if self.draft.get(key) != other.draft.get(key)]
        changed = [_KEY_WORDS.get(key, f"the {key.replace('_', ' ')}") for key in keys]
        changed += ["the model"] * (self.system is not other.system and "model" not in keys)
        changed += [f"“{name}”" for name, content in self.files.items() if other.files.get(name, content) != content]
        return "the set-up" if len(changed) > 3 else join_words(changed)


class UndoHistory:
    def __init__(self) -> None:
        self.past: list[Snapshot] = []
        self.present: Snapshot | None = None
        self.future: list[Snapshot] = []

    def record(self, snapshot: Snapshot) -> None:
        if self.present and snapshot.changes_from(self.present):
            self.past.append(self.present)
            self.future.clear()
        self.present = snapshot
        del self.past[:-MOST_STEPS]
        while len({id(each.upload) for each in (*self.past, snapshot)}) > 1 + MOST_EARLIER_FILES:
            del self.past[0]
        for steps in (self.past, self.future):
            for place, each in enumerate(steps, 1):
                same_table = each.upload is snapshot.upload and each.settings == snapshot.settings
                if each.job and not (same_table and place == len(steps)):
                    steps[place - 1] = replace(each, job=None)

    def step(self, *, back: bool) -> None:
        assert self.present is not None
        towards, behind = (self.past, self.future) if back else (self.future, self.past)
        behind.append(self.present)
        self.present = towards.pop()

    def draft_under(self, upload: Upload, settings: FileSettings) -> Draft | None:
        """The latest set-up of a file as it is read with these settings."""
        matching = (each for each in reversed(self.past) if each.upload is upload and each.settings == settings)
        return next((each.draft for each in matching), None)
