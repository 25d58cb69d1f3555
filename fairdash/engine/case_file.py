"""One file that holds a whole case: its inputs as they came, its plan and its result. It is opened only in memory."""

from __future__ import annotations

import io
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from pydantic import BaseModel, Field, ValidationError

from fairdash.audit import Audit
from fairdash.data.capacity import MAX_FILE_BYTES, MEGABYTE
from fairdash.data.preparing import files_named
from fairdash.data.reading import read_table
from fairdash.data.samples import SAMPLES
from fairdash.engine.batch import open_context
from fairdash.engine.memory import require_memory_for
from fairdash.errors import InputError
from fairdash.metrics.context import Context
from fairdash.models.base import System
from fairdash.models.loading import system_from_bytes, system_from_object, system_from_probe
from fairdash.plan import Plan
from fairdash.plan.model import held_as, upload_name, with_uploads
from fairdash.plan.parsing import LARGEST_PLAN
from fairdash.result_size import MAX_RESULT_BYTES

CASE_FORMAT = 1
CASE_SUFFIX = ".fairdash"
MAX_CASE_BYTES = MAX_FILE_BYTES
"""For all its parts together, unpacked."""
HOLDS_PERSONAL_DATA = "A case file holds every input file, and so personal data. Keep it as you keep those."

_CONTENTS, _PLAN, _RESULT = "case.json", "plan.toml", "result.json"
_LARGEST_PART = {_CONTENTS: MEGABYTE, _PLAN: LARGEST_PLAN, _RESULT: MAX_RESULT_BYTES}


@dataclass(frozen=True)
class Upload:
    content: bytes = field(repr=False)
    name: str


class _Entry(BaseModel):
    name: str = Field(min_length=1)
    """What the plan and the result call the file."""
    path: str
    """Where it lies in the zip."""


class _Contents(BaseModel):
    format: int
    data: _Entry
    files: list[_Entry] = []
    system: _Entry | None = None
    sample_model: str | None = None
    has_result: bool = True


class _Format(BaseModel):
    format: int


def is_case_file(name: str) -> bool:
    return name.casefold().endswith(CASE_SUFFIX)


def further_files(plan: Plan) -> list[str]:
    """Every file that a plan names, apart from its model or probe."""
    return list(dict.fromkeys([*files_named(plan), *([plan.survey.file] if plan.survey else [])]))


@dataclass(frozen=True)
class CaseFile:
    data: Upload
    plan: Plan
    result: Audit | None = None
    """None where the set-up did not yet fit the files."""
    files: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    system: Upload | None = None
    sample_model: str | None = None
    """The sample whose model is the system. That is part of fairdash, and has no file."""

    @classmethod
    def of(
        cls, data: Upload, plan: Plan, result: Audit | None, uploads: Mapping[str, bytes], system: System | None
    ) -> CaseFile:
        """With those of the uploads that the plan names, and no others."""
        files = {name: uploads[name] for named in further_files(plan) if (name := held_as(named, uploads))}
        if system and system.content and (source := plan.model.file or plan.model.probe):
            return cls(data, plan, result, files, Upload(system.content, upload_name(source)))
        sample = next((key for key, each in SAMPLES.items() if system and each.file_name == data.name), None)
        return cls(data, plan, result, files, sample_model=sample)

    def open_system(self) -> System | None:
        if self.system:
            load = system_from_probe if self.plan.model.probe else system_from_bytes
            return load(self.system.content, self.system.name)
        sample = SAMPLES.get(self.sample_model or "")
        return system_from_object(sample.model) if sample and sample.model else None

    @contextmanager
    def open_context(self) -> Iterator[Context]:
        """The case's table and system under its plan. No path is opened."""
        table = read_table(self.data.content, self.data.name, self.plan.file)
        with open_context(table, with_uploads(self.plan, self.files), self.open_system()) as context:
            yield context

    def to_bytes(self) -> bytes:
        parts = {_PLAN: self.plan.to_toml().encode()}
        if self.result:
            parts[_RESULT] = self.result.to_json().encode()

        def entry(folder: str, file: Upload) -> _Entry:
            path = f"{folder}/{upload_name(file.name)}"
            if path.casefold() in map(str.casefold, parts):
                path = f"{folder}/{len(parts)}/{upload_name(file.name)}"
            parts[path] = file.content
            return _Entry(name=file.name, path=path)

        contents = _Contents(
            format=CASE_FORMAT,
            data=entry("data", self.data),
            files=[entry("files", Upload(content, name)) for name, content in self.files.items()],
            system=entry("system", self.system) if self.system else None,
            sample_model=self.sample_model,
            has_result=self.result is not None,
        )
        parts = {_CONTENTS: contents.model_dump_json(indent=2, exclude_defaults=True).encode()} | parts
        _check_sizes([(path, len(content)) for path, content in parts.items()])
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for path, content in parts.items():
                # With no date, so that one case always gives the same bytes.
                archive.writestr(zipfile.ZipInfo(path), content, zipfile.ZIP_DEFLATED, compresslevel=3)
        return packed.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> CaseFile:
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                return _unpack(archive)
        except InputError:
            raise
        except ValidationError:
            cause = f"{_CONTENTS} does not list its parts as it should"
        # The last three are how zipfile reports encryption, a wild offset and a name that is not text.
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OverflowError, ValueError) as error:
            cause = str(error)
        raise _damaged(cause)


def _damaged(cause: str) -> InputError:
    return InputError(f"This is not a case file saved by fairdash, or it is damaged ({cause}).")


def _check_sizes(sizes: list[tuple[str, int]]) -> None:
    for path, size in sizes:
        if size > _LARGEST_PART.get(path, MAX_CASE_BYTES):
            raise InputError(f"The case's “{path}” has {size / MEGABYTE:,.0f} MB, more than a case file can hold.")
    check_case_size(sum(size for _, size in sizes))


def check_case_size(size: int) -> None:
    if size > MAX_CASE_BYTES:
        raise InputError(f"A case file can hold {MAX_CASE_BYTES // MEGABYTE:,} MB unpacked, and this case has more.")


def _unpack(archive: zipfile.ZipFile) -> CaseFile:
    def size(path: str) -> int:
        try:
            part = archive.getinfo(path)
        except KeyError:
            raise _damaged(f"it has no “{path}”") from None
        # The other methods unpack without bound, whatever size they declare.
        if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise _damaged(f"“{path}” is not packed as in a plain zip")
        return part.file_size

    def read(path: str) -> bytes:
        with archive.open(path) as part:
            return part.read(size(path) + 1)

    _check_sizes([(_CONTENTS, size(_CONTENTS))])
    if (saved_as := _Format.model_validate_json(read(_CONTENTS)).format) != CASE_FORMAT:
        raise InputError(f"This case file has format {saved_as}; this version of fairdash reads format {CASE_FORMAT}.")
    contents = _Contents.model_validate_json(read(_CONTENTS))
    inputs = [entry.path for entry in (contents.data, *contents.files, contents.system) if entry]
    sizes = [(path, size(path)) for path in (_PLAN, *[_RESULT] * contents.has_result, *inputs)]
    _check_sizes(sizes)
    require_memory_for(sum(each for _, each in sizes))
    plan = Plan.from_toml(read(_PLAN))
    result = Audit.from_json(read(_RESULT)) if contents.has_result else None
    if result and result.plan != plan:
        raise _damaged(f"{_PLAN} is not the plan under which its result was made")
    return CaseFile(
        data=Upload(read(contents.data.path), contents.data.name),
        plan=plan,
        result=result,
        files={entry.name: read(entry.path) for entry in contents.files},
        system=Upload(read(contents.system.path), contents.system.name) if contents.system else None,
        sample_model=contents.sample_model,
    )
