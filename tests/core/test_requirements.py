"""A plain install lacks the development tools, so the product must need none of them."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from fairdash.engine.run import library_versions

ROOT = Path(__file__).parents[2]


def names(requirements):
    return {canonicalize_name(Requirement(line).name) for line in requirements if not line.startswith("#")}


REQUIRED = names((ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines())


def imported_packages():
    for path in [ROOT / "app.py", *(ROOT / "fairdash").rglob("*.py"), *(ROOT / "pages").rglob("*.py")]:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def test_every_library_whose_version_is_recorded_is_required():
    assert set(library_versions()) - REQUIRED == {"python", "fairdash"}


def test_every_imported_library_is_required_or_an_extra():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["optional-dependencies"]
    declared = REQUIRED.union(*map(names, extras.values()))
    providers = packages_distributions()
    outside = set(imported_packages()) - sys.stdlib_module_names - {"fairdash", "pages"}
    assert [package for package in outside if not names(providers[package]) & declared] == []


def test_everything_required_is_pinned_to_a_version_that_is_allowed_and_to_no_address():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    pins = [Requirement(line) for line in project["tool"]["uv"]["constraint-dependencies"]]
    assert all(pin.url is None and [each.operator for each in pin.specifier] == ["=="] for pin in pins)
    lines = (ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines() + project["dependency-groups"]["dev"]
    for needed in (Requirement(line) for line in lines if not line.startswith("#")):
        versions = [each.version for pin in pins if pin.name == needed.name for each in pin.specifier]
        assert versions and all(version in needed.specifier for version in versions), needed
