"""What has been released stays. Add a line to public-surface.txt for anything new; never remove or change one."""

import dataclasses
import inspect
import re
from pathlib import Path

import app
import fairdash
from fairdash import Audit, Plan, Result, measures
from fairdash.cli.arguments import build_parser
from fairdash.metrics.registry import METRICS
from fairdash.plan.section import PlanSection

RELEASED = Path(__file__).parents[1] / "fixtures" / "public-surface.txt"
AUDIT_FIELDS = ["results", "findings", "skipped", "limits", "plan", "versions", "input"]
METHODS = {
    Plan: ["load", "from_toml", "replace", "to_toml", "to_dict"],
    Audit: ["find", "select", "to_frame", "to_json", "to_dict", "from_json", "load"],
}


def flags_by_command():
    parser = build_parser()
    commands = {"": parser} | parser._subparsers._group_actions[0].choices
    return {name: [flag for flag in each._option_string_actions if flag != "-h"] for name, each in commands.items()}


def arguments(function):
    for position, argument in enumerate(inspect.signature(function).parameters.values()):
        place = position if argument.kind is argument.POSITIONAL_OR_KEYWORD else "keyword"
        yield f"{place}:{argument.name}" + ("" if argument.default is argument.empty else f"={argument.default!r}")


def returned_fields(function):
    for name in re.findall(r"[A-Z]\w+", inspect.signature(function).return_annotation):
        if dataclasses.is_dataclass(kind := function.__globals__.get(name)):
            yield from (f".{field.name}" for field in dataclasses.fields(kind))
            yield from (f".{name}" for name, member in vars(kind).items() if isinstance(member, property))


def surface():
    """Each public thing, with its arguments, fields, flags or forms."""
    found = {
        "fairdash": fairdash.__all__,
        "run_audit": arguments(fairdash.run_audit),
        "Result": [field.name for field in dataclasses.fields(Result)],
        "Audit": [name for name in AUDIT_FIELDS if name in members(Audit)],
        "pages": [script for pages in app.PAGES.values() for script in pages],
    }
    for kind, names in METHODS.items():
        found |= {f"{kind.__name__}.{name}": arguments(getattr(kind, name)) for name in names}
    for name in measures.__all__:
        found[f"measures.{name}"] = [*arguments(getattr(measures, name)), *returned_fields(getattr(measures, name))]
    found |= {f"command.{name}": flags for name, flags in flags_by_command().items()}
    found |= {
        f"plan.{section.__name__.removesuffix('Keys')}": section.model_fields
        for section in PlanSection.__subclasses__()
    }
    found |= {f"metric.{metric.key}": metric.forms for metric in METRICS}
    return {name: list(parts) for name, parts in found.items()}


def members(kind):
    return [*dir(kind), *kind.__dataclass_fields__]


def released():
    return {name: parts for name, *parts in map(str.split, RELEASED.read_text(encoding="utf-8").splitlines())}


def test_nothing_released_has_gone_or_changed():
    now = surface()
    assert [name for name in released() if name not in now] == []
    assert [(name, part) for name, parts in released().items() for part in parts if part not in now[name]] == []


def test_nothing_is_public_by_accident():
    before = released()
    assert [
        (name, part) for name, parts in surface().items() for part in parts if part not in before.get(name, ())
    ] == []
