"""A validated plan, its saved form, and the files that it names."""

from __future__ import annotations

from collections.abc import Mapping
from os import PathLike
from pathlib import Path, PureWindowsPath
from typing import Any, Self

import tomli_w
from pydantic import ValidationError, model_validator

from fairdash.errors import InputError
from fairdash.plan.checks import check_plan
from fairdash.plan.keys import PLAN_FORMAT, PlanKeys
from fairdash.plan.messages import PlanError
from fairdash.plan.parsing import LARGEST_PLAN, read_keys


class Plan(PlanKeys):
    """What to audit and how. Raises `InputError` for an unknown key or a value that cannot be right.

    >>> Plan(protected=["sex"], positive_is="adverse", score={"column": "risk", "cutoff": 5}).score.cutoff
    5.0
    """

    _folder: Path = Path()
    _uploads: Mapping[str, bytes] | None = None

    def __init__(self, /, **keys: Any) -> None:
        if isinstance(keys.get("format"), int):
            if not 1 <= keys["format"] <= PLAN_FORMAT:
                raise InputError(
                    f"This plan has format {keys['format']}, and this version of fairdash reads formats 1 to "
                    f"{PLAN_FORMAT}."
                )
            # Later formats only add keys, so an earlier plan needs nothing but the new number.
            keys["format"] = PLAN_FORMAT
        try:
            super().__init__(**keys)
        except ValidationError as error:
            raise PlanError(error.errors()) from None

    @model_validator(mode="after")
    def _check(self) -> Self:
        check_plan(self)
        return self

    @classmethod
    def from_toml(cls, text: str | bytes) -> Plan:
        """Read a plan from TOML text. No path that it names is opened."""
        try:
            return cls(**read_keys(text))
        except PlanError as error:
            raise error.for_a_file() from None

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Plan:
        """Read a plan file. A model or probe that it names is found relative to it."""
        try:
            with Path(path).open("rb") as file:
                plan = cls.from_toml(file.read(LARGEST_PLAN + 1))
        except OSError as error:
            raise InputError(f"The plan “{path}” cannot be opened: {error.strerror}.") from None
        return in_folder(plan, Path(path).absolute().parent)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Plan) and self.to_dict() == other.to_dict()

    def to_dict(self) -> dict[str, Any]:
        """The keys that differ from their defaults, and those on which every figure depends."""
        always = {"format": self.format, "min_group_size": self.min_group_size, "seed": self.seed}
        return always | self.model_dump(mode="json", exclude_defaults=True)

    def to_toml(self) -> str:
        return tomli_w.dumps(self.to_dict())

    def replace(self, **keys: Any) -> Plan:
        """A validated copy with the given top-level keys changed."""
        changed = Plan(**(dict(self) | keys))
        changed._folder, changed._uploads = self._folder, self._uploads
        return changed


def in_folder(plan: Plan, folder: Path) -> Plan:
    """The same plan, with the files that it names found relative to a folder."""
    placed = plan.model_copy()
    placed._folder = folder
    return placed


def beside_plan(plan: Plan, name: str) -> Path:
    """Where a file that the plan names lies."""
    return plan._folder / name


def with_uploads(plan: Plan, uploads: Mapping[str, bytes]) -> Plan:
    """The same plan, with the files that it names taken from these, by name, and never from a path."""
    supplied = plan.model_copy()
    supplied._uploads = uploads
    return supplied


def upload_name(name: str) -> str:
    """The name under which a browser hands over a file that a plan names: without its folders."""
    return PureWindowsPath(name).name


def held_as(name: str, uploads: Mapping[str, bytes]) -> str | None:
    """Which upload is the file that a plan names. A case file keeps the folders where two files need them."""
    return next((form for form in (name, upload_name(name)) if form in uploads), None)


def is_awaited(plan: Plan, name: str) -> bool:
    """Whether a file that the plan names can only be uploaded, and has not been."""
    return plan._uploads is not None and held_as(name, plan._uploads) is None


def named_file(plan: Plan, name: str, kind: str) -> bytes:
    """The content of a file that the plan names, such as the "survey" or the "joined" file."""
    if plan._uploads is not None:
        if (held := held_as(name, plan._uploads)) is None:
            raise InputError(f"The plan names the {kind} file “{name}”, which has not been uploaded.")
        return plan._uploads[held]
    try:
        return beside_plan(plan, name).read_bytes()
    except OSError as error:
        raise InputError(f"The {kind} file “{name}” cannot be opened: {error.strerror}.") from None
