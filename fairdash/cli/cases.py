"""A case file given to a command in place of its data and plan, or gathered from the files that a plan names."""

from collections import Counter
from pathlib import Path

from fairdash.cli.outputs import read
from fairdash.engine.case_file import CaseFile, Upload, check_case_size, further_files
from fairdash.errors import InputError
from fairdash.plan import Plan, beside_plan
from fairdash.plan.model import held_as, upload_name


def read_case(path: str) -> CaseFile:
    return CaseFile.from_bytes(_read_within_limit(Path(path), "case file"))


def gather(path: str, plan: Plan, given: CaseFile | None) -> CaseFile:
    """Every input under this plan. What a case's own plan names comes from the case alone, and never from a path."""
    names, system = further_files(plan), plan.model.file or plan.model.probe
    namesakes = Counter(map(upload_name, names))
    files = {}
    for name in names:
        if given is None or name not in further_files(given.plan):
            content = _read_within_limit(beside_plan(plan, name), "file")
        elif held := held_as(name, given.files):
            content = given.files[held]
        else:
            raise InputError(f"The case's plan names “{name}”, which was not uploaded before the case was saved.")
        files[name if namesakes[upload_name(name)] > 1 else upload_name(name)] = content
    data = given.data if given else Upload(_read_within_limit(Path(path), "file"), Path(path).name)
    if given and plan.model == given.plan.model:
        return CaseFile(data, plan, files=files, system=given.system, sample_model=given.sample_model)
    content = _read_within_limit(beside_plan(plan, system), "model or probe") if system else b""
    check_case_size(sum(map(len, [data.content, content, *files.values()])))
    return CaseFile(data, plan, files=files, system=Upload(content, upload_name(system)) if system else None)


def _read_within_limit(path: Path, kind: str) -> bytes:
    if path.is_file():
        check_case_size(path.stat().st_size)
    return read(path, kind)
