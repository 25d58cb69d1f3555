"""One visitor's files, set-up, system and results. Nothing here is shared, written to disk or read from a path."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from fairdash.data.columns.values import quote_some
from fairdash.data.dataset import prepare
from fairdash.data.reading import read_table
from fairdash.data.samples import SAMPLES
from fairdash.data.suggesting import hmda
from fairdash.data.suggesting.suggestions import suggest_plan
from fairdash.data.table import Table
from fairdash.engine.case_file import CaseFile, Upload, is_case_file
from fairdash.engine.drafts import Draft, columns_lacking, files_in, filled, fits, split_off_case, with_case
from fairdash.engine.jobs import Jobs
from fairdash.engine.set_up import SetUp
from fairdash.engine.undo import Snapshot, UndoHistory
from fairdash.errors import InputError
from fairdash.models.loading import system_from_object
from fairdash.plan import FileSettings, Plan
from fairdash.plan.model import held_as, upload_name, with_uploads

__all__ = ["Upload", "Workspace"]


class Workspace(SetUp):
    """Takes files, plans and cases in any order. Every change of set-up can be undone."""

    def _clear(self) -> None:
        super()._clear()
        self.upload: Upload | None = None
        """The latest file. If it could not be read, `table` is still the one before."""
        self.settings = FileSettings()
        self.file_error: str | None = None
        self.is_sample = False
        self.kept: dict[str, Any] = {}
        """Whatever else a page holds for the visitor, so that it goes with this file and no further."""
        self.notice: str | None = None
        """What the last file or plan did to the set-up."""
        self.waiting_plan: Plan | None = None
        """A plan that came before its file."""
        self.earlier_report: Draft = {}
        """The last file's title, date and notes, until the auditor says whether they belong to this one."""
        self.earlier_files: dict[str, bytes] = {}
        """The last file's further files, likewise."""
        self.case_file: CaseFile | None = None
        """The one that this file came from, as it was opened."""
        self.history = UndoHistory()
        self._read: tuple[Upload, FileSettings] | None = None
        self._last_saved: Snapshot | None = None
        self._displaced: tuple[Snapshot | None, Sequence[str]] | None = None

    def forget(self) -> None:
        """Stop all work and drop everything held."""
        self.stop()
        self.files.clear()
        self.kept.clear()
        self._clear()

    @property
    def is_empty(self) -> bool:
        return not (self.upload or self.saved or self.waiting_plan)

    def open_file(self, content: bytes, name: str) -> None:
        """Take a data file, keeping the set-up if it fits; or a plan or a case. A data file's fault is `file_error`."""
        if is_case_file(name):
            self.open_case(content)
        elif name.casefold().endswith(".toml"):
            self.open_plan(content)
        elif self._read and self._read[0] == Upload(content, name):
            (self.upload, self.settings), self.file_error, self.saved = self._read, None, None
            self.notice = f"{name} is already open, and your set-up is unchanged."
        elif self._read and name != self._read[0].name and name in map(upload_name, self.missing_files()):
            self.add_file(content, name)
            self.notice = f"{name} is added to {self._read[0].name}, as your plan says."
        else:
            self.upload = Upload(content, name)
            expected = self.waiting_plan.to_dict() if self.waiting_plan else self.draft
            settings = FileSettings(**expected.get("file", {}))
            table = None if settings == FileSettings() else self._table_with(settings)
            if table is not None and fits(expected, table):
                self._take(table)
            else:
                self.read_with(FileSettings())

    def read_with(self, settings: FileSettings) -> None:
        """Read the latest file again with other overrides."""
        if (table := self._table_with(settings)) is not None:
            self._take(table)

    def _table_with(self, settings: FileSettings) -> Table | None:
        self.settings = settings
        try:
            return read_table(self.upload.content, self.upload.name, settings) if self.upload else None
        except InputError as error:
            self.file_error = str(error)
            return None

    def _take(self, table: Table) -> None:
        assert self.upload is not None
        if self.table is None or self._snapshot().upload is not self.upload:
            self._set_up_new_file(table, Snapshot(self.upload, self.settings, {}))
            return
        draft: Draft | None = self.draft
        if table.columns != self.table.columns and not fits(self.draft, table, self.files):
            draft = self.history.draft_under(self.upload, self.settings)
        self._begin(table, replace(self._snapshot(), settings=self.settings, draft=draft or self._suggest(table)))
        self.notice = None if draft else "The columns are different now. Your set-up returns if you change this back."

    def _set_up_new_file(self, table: Table, fresh: Snapshot) -> None:
        """The last file's further files describe other people, unless the auditor says that they do not."""
        has_work, waiting = self.table is not None and not self.is_sample, self.waiting_plan
        same_columns = self.table is not None and self.table.columns == table.columns
        earlier_files = self.earlier_files | self.files
        if waiting and not columns_lacking(waiting, table):
            self.waiting_plan = None
            self._load(table, replace(fresh, draft=waiting.to_dict(), earlier_files=earlier_files))
            self.notice = f"{table.name} is set up by your plan."
        elif has_work and (same_columns or fits(self.draft, table, self.files)):
            # A question left unanswered for the last file still stands for this one.
            draft, of_case = split_off_case(with_case(self.draft, self.earlier_report))
            kept = replace(fresh, draft=draft, system=self.system, earlier_files=earlier_files, earlier_report=of_case)
            self._begin(table, kept)
            self.notice = f"{table.name} has the columns of the last file, so your set-up is kept."
        else:
            self._load(table, replace(fresh, draft=self._suggest(table)))
            afresh = [f"{table.name} has other columns than the last file, so it starts afresh."] * has_work
            self.notice = " ".join([*afresh, *[hmda.NOTICE] * hmda.is_hmda(table)]) or None

    def _suggest(self, table: Table) -> Draft:
        draft = suggest_plan(table)
        self._suggested_features = draft.get("features", [])
        return draft

    def _snapshot(self) -> Snapshot:
        assert self._read is not None
        earlier = dict(self.earlier_files), self.earlier_report
        return Snapshot(*self._read, self.draft, self.system, self.is_sample, dict(self.files), *earlier)

    def _apply(self, draft: Mapping[str, Any], *, only_if_sound: bool = False) -> None:
        """A change may hold new file settings, as an answer about dates does. The file is then read again."""
        settings = FileSettings(**draft.get("file", {}))
        if self._read and settings != self._read[1]:
            before, (upload, _) = self._snapshot(), self._read
            table = read_table(upload.content, upload.name, settings)
            if only_if_sound:
                prepare(table, with_uploads(Plan(**draft), self.files))
            self._begin(table, replace(before, settings=settings, draft=dict(draft)))
            return
        super()._apply(draft, only_if_sound=only_if_sound)
        if self._read:
            self.history.record(replace(self._snapshot(), job=self.jobs.whole))

    def _begin(self, table: Table, snapshot: Snapshot) -> None:
        """Replace the set-up from outside the form."""
        if table is not self.table:
            self.stop()
            self.jobs = Jobs()
        elif snapshot.system is not self.system or snapshot.files != self.files:
            self.stop()
            self.jobs.drop_work()
        if snapshot.job:
            self.jobs.stop()
            self.jobs.whole = snapshot.job
        if not self._read or snapshot.upload is not self._read[0]:
            self.kept.clear()
            self.case_file = self._last_saved = None
        self.upload, self.settings = self._read = snapshot.upload, snapshot.settings
        self.table, self.system, self.is_sample = table, snapshot.system, snapshot.is_sample
        self.files, self.earlier_files = dict(snapshot.files), dict(snapshot.earlier_files)
        self.file_error, self.saved, self.earlier_report = None, None, snapshot.earlier_report
        self.generation += 1
        self._apply(filled(**snapshot.draft | {"file": snapshot.settings.model_dump(exclude_none=True)}))

    def _load(self, table: Table, snapshot: Snapshot) -> None:
        """Begin a set-up that holds nothing but what the auditor has in files."""
        self._begin(table, snapshot)
        self._last_saved = self._snapshot()

    def open_sample(self, key: str) -> None:
        sample, replaced = SAMPLES[key], None if self.is_sample else self.table
        upload = Upload(sample.content(), sample.file_name)
        system = system_from_object(sample.model) if sample.model else None
        snapshot = Snapshot(upload, FileSettings(), sample.plan.to_dict(), system, is_sample=True)
        self._load(read_table(upload.content, upload.name), snapshot)
        self.notice = None if replaced is None else f"The sample has replaced {replaced.name} and its set-up."

    def open_plan(self, content: bytes) -> None:
        """Take a saved plan, before or after its file. One for another file changes nothing, and waits for that."""
        self.waiting_plan, self.notice = Plan.from_toml(content), None
        if self.upload is None:
            return
        unchanged = self.settings, self.file_error
        is_read = self.waiting_plan.file == self.settings and not self.file_error
        table = self.table if is_read else self._table_with(self.waiting_plan.file)
        if table is not None and not columns_lacking(self.waiting_plan, table, self.files):
            self._use_plan(table)
        else:
            self.settings, self.file_error = unchanged

    def use_waiting_plan(self) -> None:
        """Apply a plan although it names columns that the file lacks, for the auditor to mend in the form."""
        if self.waiting_plan and self._read and self.table is not None:
            self.upload, self.settings = self._read
            self._use_plan(self.table)

    def _use_plan(self, table: Table) -> None:
        assert self.waiting_plan is not None and self.upload is not None
        plan, self.waiting_plan = self.waiting_plan, None
        snapshot = Snapshot(self.upload, self.settings, plan.to_dict(), earlier_files=self.earlier_files | self.files)
        if self._read and self.upload is self._read[0]:
            same_source = plan.model.model_dump(exclude_defaults=True) == self.draft.get("model", {})
            system = self.system if same_source else None
            snapshot = replace(snapshot, system=system, is_sample=self.is_sample, files=self.files)
        self._load(table, snapshot)
        self.notice = f"Your plan is loaded for {table.name}, with {quote_some(plan.protected)} as protected."

    def drop_waiting_plan(self) -> None:
        self.waiting_plan = None

    def open_case(self, content: bytes) -> None:
        """Take a case file, whose figures are shown until they have been recomputed. A damaged one changes nothing."""
        case = CaseFile.from_bytes(content)
        table = read_table(case.data.content, case.data.name, case.plan.file)
        snapshot = Snapshot(case.data, case.plan.file, case.plan.to_dict(), case.open_system(), files=dict(case.files))
        self._load(table, replace(snapshot, is_sample=case.sample_model is not None))
        self.case_file, self.waiting_plan, self._suggested_features = case, None, None
        self.notice = f"The case is open, with {quote_some([case.data.name, *case.files])}."
        if case.result:
            self._show_until_recomputed(case.result)

    def case(self) -> CaseFile:
        """Everything in use, with the whole file's figures so far."""
        if self._read is None:
            raise InputError("There is no case to save until a data file has been read.")
        try:
            plan = Plan(**self.draft)
        except InputError as error:
            raise InputError(f"The case can be saved once its set-up is complete. {error}") from None
        job = self.job_for(whole_file=True)
        return CaseFile.of(self._read[0], plan, job.audit() if job else None, self.files, self.system)

    def mark_saved(self) -> None:
        self._last_saved = self._snapshot()

    @property
    def has_unsaved_changes(self) -> bool:
        """Whether there is work that is in none of the auditor's files."""
        return bool(self._read and (not self._last_saved or self._snapshot().changes_from(self._last_saved)))

    def undo(self) -> None:
        self._step(self.history.past, back=True)

    def redo(self) -> None:
        self._step(self.history.future, back=False)

    def _step(self, steps: list[Snapshot], *, back: bool) -> None:
        if not steps:
            return
        target, present = steps[-1], self._snapshot()
        is_read = target.upload is present.upload and target.settings == present.settings
        table = self.table if is_read else read_table(target.upload.content, target.upload.name, target.settings)
        assert table is not None
        self.history.step(back=back)
        self._begin(table, target)
        self.notice = None if target.upload is present.upload else f"Your set-up of {table.name} is back."

    def request_under(self, metrics: Sequence[str], **keys: Any) -> None:
        """Change the plan in order to compute these measures. See `restore_displaced_figures`."""
        audit, before = self.audit(), self.draft
        self.change_plan(**keys)
        self.request(metrics)
        displaces = audit and self.draft != before and set(metrics) & set(audit.computed)
        self._displaced = (self.history.present, metrics) if displaces else None

    def restore_displaced_figures(self) -> bool:
        """On cancelling: undo a change that was made only for measures that will now not be computed."""
        if not (self._displaced and self._displaced[0] is self.history.present and self.job):
            return False
        if is_unfinished := bool(self.job.steps_left(self._displaced[1])):
            self.undo()
        self._displaced = None
        return is_unfinished

    def dismiss_notice(self) -> None:
        self.notice = None

    def missing_files(self) -> list[str]:
        return [name for name in files_in(self.draft) if held_as(name, self.files) is None]

    def use_earlier_file(self, name: str) -> None:
        if held := held_as(name, self.earlier_files):
            self.replace_file(self.earlier_files.pop(held), held)

    def settle_earlier_report(self, keep: bool) -> None:
        earlier, self.earlier_report = self.earlier_report, {}
        self.generation += 1
        self._apply(with_case(self.draft, earlier) if keep else self.draft)
