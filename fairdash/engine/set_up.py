"""A table under a set-up that can be edited, with the figures that follow from it."""

from __future__ import annotations

import copy
import itertools
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from fairdash.audit import Audit
from fairdash.data.dataset import prepare
from fairdash.data.preparing import columns_to_choose_from
from fairdash.data.suggesting.suggestions import suggest_features, suggest_for_subject
from fairdash.data.summary import InputSummary
from fairdash.data.table import Table
from fairdash.engine.background import BackgroundRun
from fairdash.engine.drafts import Draft, files_in, filled, role_columns, with_file_renamed, without_orphans
from fairdash.engine.jobs import Jobs
from fairdash.engine.run import Run, describe_input
from fairdash.errors import InputError
from fairdash.limits import check_limits
from fairdash.metrics import registry
from fairdash.metrics.context import Context
from fairdash.models.base import System
from fairdash.plan import Plan
from fairdash.plan.model import held_as, upload_name, with_uploads


class SetUp:
    def __init__(self) -> None:
        self.generation = 0
        """Rises whenever the set-up is replaced from outside the form, so that the form starts afresh."""
        self._clear()

    def _clear(self) -> None:
        self.table: Table | None = None
        self.files: dict[str, bytes] = {}
        """Further files that the plan may name, such as one to join."""
        self.draft: Draft = {}
        self.plan_error: str | None = None
        self.system: System | None = None
        self.saved: Audit | None = None
        """A reopened result, shown in place of a live audit."""
        self._suggested_features: list[str] | None = None
        self.jobs = Jobs()
        self.generation += 1

    def stop(self) -> None:
        self.jobs.stop()
        if self.system:
            self.system.close()

    def go_on(self) -> None:
        self.jobs.go_on()

    @property
    def context(self) -> Context | None:
        """The whole file under the current set-up, or None while there is no file or the set-up has a fault."""
        return self.context_for(whole_file=True)

    def context_for(self, *, whole_file: bool) -> Context | None:
        job = self.jobs.chosen(whole_file=whole_file)
        return job.context if job and not self.plan_error else None

    @property
    def job(self) -> BackgroundRun | None:
        return self.job_for(whole_file=False)

    def job_for(self, *, whole_file: bool) -> BackgroundRun | None:
        """The measures of the whole file, or of the slice if one is open. The first call computes the quick ones."""
        job = self.jobs.chosen(whole_file=whole_file)
        try:
            return job.begin() if job and not self.plan_error else None
        except InputError as error:
            self.plan_error = str(error)
            return None

    def begin_ahead(self) -> None:
        """While the auditor reads how the file was understood, compute what the first findings will need."""
        if self.context and self.jobs.whole:
            self.jobs.whole.begin_ahead()

    def request(self, metrics: Iterable[str], *, whole_file: bool = False) -> None:
        if job := self.job_for(whole_file=whole_file):
            job.request(metrics)

    def describe(self) -> InputSummary | None:
        """The data under the current set-up, without computing any measure."""
        try:
            return describe_input(self.context) if self.context else None
        except InputError as error:
            self.plan_error = str(error)
            return None

    def audit(self) -> Audit | None:
        """The reopened result, or else the live audit so far."""
        return self.saved or (self.job.audit() if self.job else None)

    def _show_until_recomputed(self, result: Audit) -> None:
        """Figures that were made from other files than these are not shown at all."""
        summary, job = self.describe(), self.jobs.whole
        if summary and job and _hashes(summary) == _hashes(result.input):
            known = {metric.key for metric in registry.METRICS}
            job.begun = BackgroundRun(Run(job.context), known & {*result.computed, *result.unfinished}, saved=result)

    def open_result(self, content: bytes) -> None:
        self.saved = Audit.from_json(content)
        self.generation += 1

    def close_result(self) -> None:
        self.saved = None
        self.generation += 1

    def add_file(self, content: bytes, name: str) -> str:
        """Take a further file. Returns the name for the plan to use, which is its own unless another file has that."""
        in_use = {held_as(named, self.files) for named in files_in(self.draft)}
        path = PurePosixPath(upload_name(name))
        names = itertools.chain([path.name], (f"{path.stem} ({number}){path.suffix}" for number in itertools.count(2)))
        name = next(name for name in names if name not in in_use or self.files[name] == content)
        if self.files.get(name) != content:
            self.replace_file(content, name)
        return name

    def take_named_file(self, named: str, content: bytes, name: str) -> None:
        """Take a file in the place of one that the plan names. The plan then names this one, for the report to."""
        if name == upload_name(named) and name not in self.files:
            self.replace_file(content, name)
        else:
            self.adopt(**with_file_renamed(self.draft, named, self.add_file(content, name)))

    def replace_file(self, content: bytes, name: str) -> None:
        """Hold a further file under exactly this name. No figure that could rest on it is kept."""
        self.files[name] = content
        if name in (held_as(named, self.files) for named in files_in(self.draft)):
            self.jobs.drop_work()
            self._apply(self.draft)

    def set_draft(self, draft: Mapping[str, Any]) -> None:
        """Take the plan's keys as entered. A fault is left in `plan_error`, and the keys are kept."""
        if draft != self.draft:
            self._apply(draft)

    def enter(self, draft: Draft) -> None:
        """Take the set-up form, and whatever follows from a change of subject."""
        is_new_subject = draft.get("wording", {}).get("subject") != self.draft.get("wording", {}).get("subject")
        if is_new_subject and (suggested := suggest_for_subject(self.columns_table(draft), draft)):
            draft = draft | suggested
            self.generation += 1
        self.set_draft(filled(**without_orphans(filled(**draft))))

    def adopt(self, **keys: Any) -> None:
        """As `change_plan`, for keys that have fields of their own, which then start afresh."""
        self.change_plan(**keys)
        self.generation += 1

    def columns_table(self, draft: Draft | None = None) -> Table:
        """The table to choose columns from: the file's own, and those that the set-up joins or derives."""
        assert self.table is not None
        return columns_to_choose_from(self.table, self.draft if draft is None else draft, self.files)

    def features_beside(self, roles: Mapping[str, Any]) -> list[str]:
        """The features to offer once other columns have these roles: suggested afresh until the auditor edits them."""
        features: list[str] = self.draft.get("features", [])
        taken = role_columns(roles)
        if self.table is not None and features == self._suggested_features and taken != role_columns(self.draft):
            features = self._suggested_features = suggest_features(self.columns_table(), dict(roles))
        return [name for name in features if name not in taken]

    def change_plan(self, **keys: Any) -> None:
        """Change top-level keys, given as plain values; an empty one is removed.

        Raises `InputError`, and changes nothing, if they would spoil a set-up that works.
        """
        draft = filled(**self.draft | keys)
        if draft != self.draft:
            self._apply(draft, only_if_sound=self.context is not None)

    def change_report(self, audit: Audit, **settings: Any) -> Audit:
        """Change the report's settings, of the reopened result if there is one. Returns the audit with them."""
        plan = audit.plan.replace(report=audit.plan.report.model_dump() | settings)
        if plan == audit.plan:
            return audit
        if self.saved:
            self.saved = replace(self.saved, plan=plan)
        else:
            self.change_plan(report=plan.to_dict().get("report"))
        return replace(audit, plan=plan)

    def set_system(self, system: System | None, **source: Any) -> None:
        """Reach the audited system another way. `source` is the plan's [model] section."""
        if self.system and self.system is not system:
            self.stop()
        self.system = system
        self._apply(self.draft | {"model": source})

    def _apply(self, draft: Mapping[str, Any], *, only_if_sound: bool = False) -> None:
        keys = copy.deepcopy(dict(draft))
        try:
            if self.table is not None:
                data = prepare(self.table, with_uploads(Plan(**keys), self.files))
                check_limits(data.plan, data)
                # A topic's own refusal would otherwise come later, and close the page on which it can be put right.
                for check in registry.DATA_CHECKS if only_if_sound else ():
                    list(check(data))
                self.jobs.move_to(data, self.system)
        except InputError as error:
            if only_if_sound:
                raise
            self.jobs.stop()
            self.draft, self.plan_error = keys, str(error)
        else:
            self.draft, self.plan_error = keys, None


def _hashes(summary: InputSummary) -> list[str | None]:
    return [summary.sha256, *(file.sha256 for file in summary.further_files)]
