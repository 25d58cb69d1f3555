"""The plan that a command was given, as a file, as flags or both."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from fairdash.errors import InputError
from fairdash.plan import Plan

_SECTION_FLAGS = {
    "score": {"score": "column", "cutoff": "cutoff", "positive_when": "positive_when", "unit": "unit"},
    "decision": {"decision": "column", "positive": "positive", "negative": "negative"},
    "outcome": {
        "outcome": "column",
        "outcome_positive": "positive",
        "outcome_negative": "negative",
        "outcome_kind": "kind",
    },
    "segments": {"segments": "by", "period": "period"},
    "report": {"suppress_below": "suppress_below"},
    "repair": {"attribute": "attribute", "threshold": "threshold"},
}
_FILE_FLAGS = {"model": {"model": "file", "probe": "probe"}, "survey": {"survey": "file"}}
_TOP_FLAGS = (
    *("protected", "features", "categorical", "strata", "controls"),
    *("positive_is", "count", "cluster", "weight", "identifier", "min_group_size", "seed"),
)


def split_list(values: list[str]) -> list[str]:
    return [item.strip() for value in values for item in value.split(",") if item.strip()]


def plan_from(options: Namespace, of_case: Plan | None) -> Plan:
    saved = Plan.load(options.plan) if options.plan else of_case
    given: dict[str, Any] = {
        flag: split_list(value) if isinstance(value, list) and flag not in ("reference", "intersection") else value
        for flag, value in vars(options).items()
        if value is not None
    }
    if not saved and "protected" not in given:
        raise InputError("Say what to audit: give --plan, or --protected with --positive-is and --score or --decision.")
    if not saved and "positive_is" not in given:
        raise InputError("Add --positive-is: is a positive decision favourable or adverse for the person?")
    keys: dict[str, Any] = saved.to_dict() if saved else {}
    keys |= {flag: given[flag] for flag in _TOP_FLAGS if flag in given}
    for section, flags in _SECTION_FLAGS.items():
        if changes := {key: given[flag] for flag, key in flags.items() if flag in given}:
            keys[section] = keys.get(section, {}) | changes
    if "intersection" in given:
        keys["intersections"] = [split_list([parts]) for parts in given["intersection"]]
    for reference in given.get("reference", ()):
        name, equals, group = reference.partition("=")
        if not equals:
            raise InputError(f"--reference takes a column and a group, as in race=White, not “{reference}”.")
        keys.setdefault("attributes", {}).setdefault(name, {})["reference"] = group
    # A path in a plan file is relative to that file, but one typed as a flag is relative to where it was typed.
    for section, flags in _FILE_FLAGS.items():
        if typed := {key: given[flag] for flag, key in flags.items() if flag in given}:
            keys[section] = {key: str(Path(path).absolute()) if saved else path for key, path in typed.items()}
    return saved.replace(**keys) if saved else Plan(**keys)
