"""One visitor's files, set-up, system and results. Nothing here is shared, written to disk or read from a path."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

from fairdash.data.columns.values import quote_some
from fairdash.data.reading import read_table
from fairdash.data.samples import SAMPLES
from fairdash.data.suggesting import hmda
from fairdash.data.suggesting.suggestions import suggest_plan
from fairdash.data.table import Table
from fairdash.engine.drafts import Draft, columns_lacking, filled, fits, split_off_case, with_case
from fairdash.engine.jobs import Jobs
from fairdash.engine.set_up import SetUp
from fairdash.errors import InputError
from fairdash.models.base import System
from fairdash.models.loading import system_from_object
from fairdash.plan import FileSettings, Plan


@dataclass(frozen=True)
class Upload:
    content: bytes
    name: str


@dataclass(frozen=True)
class _Case:
    """All that is needed to go back to an earlier set-up. Its table is read again, to spare memory."""

    upload: Upload | None
    settings: FileSettings
    draft: Draft
    system: System | None = None
    is_sample: bool = False
    files: dict[str, bytes] = field(default_factory=dict)
    earlier_report: Draft = field(default_factory=dict)


class Workspace(SetUp):
    """Takes files and plans in any order. None replaces a set-up without saying so and leaving a way back."""

    def _clear(self) -> None:
        super()._clear()
        self.upload: Upload | None = None
        """The latest file. If it could not be read, `table` is still the one before."""
        self.settings = FileSettings()
        self.file_error: str | None = None
        self.is_sample = False
        self.kept: dict[str, Any] = {}
        """Whatever else a page holds for the visitor, so that it goes with this file and no further."""
        self.news: str | None = None
        """What the last file or plan did to the set-up."""
        self.waiting_plan: Plan | None = None
        """A plan that came before its file."""
        self.earlier_report: Draft = {}
        """The last file's title, date and notes, until the auditor says whether they belong to this one."""
        self._read: tuple[Upload | None, FileSettings] = (None, FileSettings())
        self._undone: _Case | None = None
        self._drafts_by_columns: dict[tuple[str, ...], Draft] = {}

    def forget(self) -> None:
        """Stop all work and drop everything held."""
        self.stop()
        self.files.clear()
        self.kept.clear()
        self._clear()

    def open_file(self, content: bytes, name: str) -> None:
        """Take a new data file, keeping the set-up if it fits. A fault is left in `file_error`."""
        if name.casefold().endswith(".toml"):
            self.open_plan(content)
        elif self._read[0] == Upload(content, name):
            (self.upload, self.settings), self.file_error, self.saved = self._read, None, None
            self.news = f"{name} is already open, and your set-up is unchanged."
        else:
            self.upload = Upload(content, name)
            expected = self.waiting_plan.to_dict() if self.waiting_plan else self.draft
            settings = FileSettings(**expected.get("file", {}))
            if (
                settings != FileSettings()
                and (table := self._table_with(settings)) is not None
                and fits(expected, table)
            ):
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
        before = self._case()
        if before.upload is not self.upload:
            self._set_up_new_file(table, before)
            return
        assert self.table is not None
        self._drafts_by_columns[tuple(self.table.columns)] = self.draft
        draft = self._drafts_by_columns.get(tuple(table.columns), self.draft if fits(self.draft, table) else None)
        self.news = None if draft else "The columns are different now. Your set-up returns if you change this back."
        self._begin(table, replace(before, settings=self.settings, draft=draft or self._suggest(table)))

    def _set_up_new_file(self, table: Table, before: _Case) -> None:
        fresh, waiting = _Case(self.upload, self.settings, {}), self.waiting_plan
        has_work = self.table is not None and not self.is_sample
        same_columns = self.table is not None and self.table.columns == table.columns
        if waiting and not columns_lacking(waiting, table):
            case, self.waiting_plan = replace(fresh, draft=waiting.to_dict(), files=before.files), None
            self.news = f"{table.name} is set up by your plan."
        elif has_work and (same_columns or fits(self.draft, table)):
            # A question left unanswered for the last file still stands for this one.
            draft, of_case = split_off_case(with_case(self.draft, self.earlier_report))
            case = replace(fresh, draft=draft, system=self.system, files=before.files, earlier_report=of_case)
            beside = f", with {quote_some(list(self.files))}" if self.files else ""
            self.news = f"{table.name} has the columns of the last file, so your set-up is kept{beside}."
        else:
            case = replace(fresh, draft=self._suggest(table))
            self.news = f"{table.name} has other columns than the last file, so it starts afresh." if has_work else None
            if hmda.is_hmda(table):
                self.news = f"{self.news or ''} {hmda.NEWS}".strip()
        self._undone, self._drafts_by_columns = before if has_work else None, {}
        self._begin(table, case)

    def _suggest(self, table: Table) -> Draft:
        draft = suggest_plan(table)
        self._suggested_features = draft.get("features", [])
        return draft

    def _case(self) -> _Case:
        return _Case(*self._read, self.draft, self.system, self.is_sample, dict(self.files), self.earlier_report)

    def _begin(self, table: Table, case: _Case) -> None:
        """Replace the set-up from outside the form."""
        if table is not self.table or case.system is not self.system:
            self.stop()
            self._jobs = Jobs()
        if case.upload is not self._read[0]:
            self.kept.clear()
        self.upload, self.settings = self._read = case.upload, case.settings
        self.table, self.system, self.is_sample, self.files = table, case.system, case.is_sample, dict(case.files)
        self.file_error, self.saved, self.earlier_report = None, None, case.earlier_report
        self.generation += 1
        self._apply(filled(**case.draft | {"file": case.settings.model_dump(exclude_none=True)}))

    def open_sample(self, key: str) -> None:
        sample = SAMPLES[key]
        if self.table is not None and not self.is_sample:
            self._undone, self.news = self._case(), f"The sample has replaced {self.table.name} and its set-up."
        upload = Upload(sample.content(), sample.file_name)
        system = system_from_object(sample.model) if sample.model else None
        case = _Case(upload, FileSettings(), sample.plan.to_dict(), system, is_sample=True)
        self._begin(read_table(upload.content, upload.name), case)

    def open_plan(self, content: bytes) -> None:
        """Take a saved plan, before or after its file. One for another file changes nothing, and waits for that."""
        self.waiting_plan, self.news = Plan.from_toml(content), None
        if self.upload is None:
            return
        unchanged = self.settings, self.file_error
        is_read = self.waiting_plan.file == self.settings and not self.file_error
        table = self.table if is_read else self._table_with(self.waiting_plan.file)
        if table is not None and not columns_lacking(self.waiting_plan, table):
            self._use_plan(table)
        else:
            self.settings, self.file_error = unchanged

    def use_waiting_plan(self) -> None:
        """Apply a plan although it names columns that the file lacks, for the auditor to mend in the form."""
        if self.waiting_plan and self.table is not None:
            self.upload, self.settings = self._read
            self._use_plan(self.table)

    def _use_plan(self, table: Table) -> None:
        assert self.waiting_plan is not None
        plan, before = self.waiting_plan, self._case()
        same_source = plan.model.model_dump(exclude_defaults=True) == self.draft.get("model", {})
        system = self.system if same_source and self.upload is before.upload else None
        self.waiting_plan, self._undone = None, before if before.upload else None
        self.news = f"Your plan is loaded for {table.name}, with {quote_some(plan.protected)} as protected."
        case = replace(before, upload=self.upload, settings=self.settings, system=system, earlier_report={})
        self._begin(table, replace(case, draft=plan.to_dict()))

    def drop_waiting_plan(self) -> None:
        self.waiting_plan = None

    @property
    def can_undo(self) -> bool:
        return self._undone is not None

    def undo(self) -> None:
        """Go back to the set-up before the last file or plan. This can itself be undone."""
        if (case := self._undone) is None or case.upload is None:
            return
        self._undone = self._case()
        is_read = self.table is not None and (case.upload, case.settings) == self._read
        table = self.table if is_read else read_table(case.upload.content, case.upload.name, case.settings)
        assert table is not None
        self.news, self._drafts_by_columns = f"Your earlier set-up of {table.name} is back.", {}
        self._begin(table, case)

    def dismiss_news(self) -> None:
        self.news = self._undone = None

    def settle_earlier_report(self, keep: bool) -> None:
        earlier, self.earlier_report = self.earlier_report, {}
        if keep:
            self.generation += 1
            self._apply(with_case(self.draft, earlier))
