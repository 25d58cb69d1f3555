"""A draft is a plan's keys as entered, valid or not. These are the questions that can be asked of one."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from fairdash.data.preparing import files_named
from fairdash.data.preparing.funnel import EVERY_STAGE
from fairdash.data.preparing.further_files import further_table
from fairdash.data.preparing.steps import columns_by_role
from fairdash.data.table import Table
from fairdash.errors import InputError
from fairdash.formatting import join_words
from fairdash.plan import Plan
from fairdash.plan.model import with_uploads

Draft = dict[str, Any]

OF_ONE_CASE = {
    "report": ("title", "system", "date", "notes", "exhibits"),
    "local_law_144": ("audit_date", "data_source", "data_explanation", "test_data", "test_data_reason"),
}
"""The settings, by section, that describe one file, and pass to the next only if the auditor says so."""


def role_columns(draft: Mapping[str, Any]) -> list[str]:
    """The columns that cannot be features, because they have another role."""
    roles = [draft.get(role) or {} for role in ("score", "decision", "outcome")]
    roles += [*draft.get("other_scores", ()), *draft.get("other_outcomes", ()), *draft.get("stages", ())]
    single = [*(role.get("column") for role in roles), *(draft.get(role) for role in ("count", "weight", "identifier"))]
    for settings in draft.get("attributes", {}).values():
        single += settings.get("probabilities", {}).values()
    return [*draft.get("protected", ()), *filter(None, single)]


def files_in(draft: Mapping[str, Any]) -> list[str]:
    """The further files that a draft names, whether or not it is complete."""
    entries = [*draft.get("stack", ()), *draft.get("join", ()), draft.get("survey", {})]
    names = [entry["file"] for entry in entries if "file" in entry]
    with suppress(InputError):
        names += files_named(Plan(**draft))
    return list(dict.fromkeys(names))


def with_file_renamed(keys: Any, old: str, new: str) -> Any:
    """A draft, or any part of one, that names another file."""
    if isinstance(keys, dict):
        return {key: with_file_renamed(value, old, new) for key, value in keys.items()}
    if isinstance(keys, list):
        return [with_file_renamed(value, old, new) for value in keys]
    return new if keys == old else keys


def columns_lacking(plan: Plan, table: Table, uploads: Mapping[str, bytes] | None = None) -> list[str]:
    """What the plan needs of the file as it was read, and neither it nor a file joined to it has."""
    sources = [source for column in plan.columns.values() for source in column.sources()]
    made = [*plan.columns, EVERY_STAGE] if plan.stages else [*plan.columns]
    if plan.unpivot:
        sources += plan.unpivot.sources
        made += [name for name in plan.unpivot.made if name not in plan.unpivot.sources]
    keys = [column for join in plan.join for column in join.on]
    needed = [name for name in dict.fromkeys([*dict(columns_by_role(plan)), *sources]) if name not in (*made, *keys)]
    lacking = [name for name in dict.fromkeys([*keys, *needed]) if table.column_like(name) is None]
    try:
        joined = [further_table(table, with_uploads(plan, uploads or {}), join) for join in plan.join]
    except InputError:
        # A file that is yet to come could hold any column. So this must be the plan's file by what it does hold.
        audited = [role.column for role in (plan.score, plan.decision) if role and role.column in needed]
        holds_enough = set(audited) - set(lacking) or 2 * len(lacking) <= len(needed)
        return [name for name in lacking if not holds_enough or name in plan.join[0].on]
    return [name for name in lacking if not any(other.column_like(name) for other in joined)]


def fits(draft: Mapping[str, Any], table: Table, uploads: Mapping[str, bytes] | None = None) -> bool:
    try:
        return not columns_lacking(Plan(**draft), table, uploads)
    except InputError:
        return False


def with_edits(draft: Draft, shown_before: Draft, shown_now: Draft) -> Draft:
    """The draft with what changed between two readings of a form, and with nothing else that the form shows.

    >>> with_edits({"score": {"cutoff": 1, "unit": "$"}}, {"score": {"cutoff": 1}}, {"score": {"cutoff": 2}})
    {'score': {'cutoff': 2, 'unit': '$'}}
    """
    edited = dict(draft)
    for key in shown_now | shown_before:
        before, now = shown_before.get(key), shown_now.get(key)
        if now == before:
            continue
        if now is None:
            edited.pop(key, None)
        elif all(isinstance(each, dict) for each in (draft.get(key), before, now)):
            edited[key] = with_edits(draft[key], shown_before[key], now)
        else:
            edited[key] = now
    return edited


def split_off_case(draft: Draft) -> tuple[Draft, Draft]:
    """The draft without what it says of one case, and those settings by section."""
    # Answers about one file's cells say nothing of another's.
    general, of_case = draft | {"confirmed": None}, {}
    for section, keys in OF_ONE_CASE.items():
        settings = draft.get(section, {})
        general[section] = {key: value for key, value in settings.items() if key not in keys}
        of_case[section] = filled(**{key: settings.get(key) for key in keys})
    return filled(**general), filled(**of_case)


def with_case(draft: Draft, of_case: Draft) -> Draft:
    """The reverse. Whatever was typed since stands, and tables that were removed since stay removed."""
    sections = [section for section in of_case if section == "report" or section in draft]
    return draft | {section: of_case[section] | draft.get(section, {}) for section in sections}


def case_in_words(of_case: Draft) -> str:
    settings = of_case.get("report", {})
    report = [f"{key} “{value}”" if isinstance(value, str) else key for key, value in settings.items()]
    return join_words([*report, *["Local Law 144 statements"] * ("local_law_144" in of_case)])


def without_columns(draft: Draft, names: Collection[str]) -> Draft:
    """The keys that change when some columns lose their roles, as those that are unpivoted do."""
    keys: Draft = {}
    for key in ("protected", "features", "categorical", "controls", "strata"):
        keys[key] = [name for name in draft.get(key, ()) if name not in names]
    for key in ("attributes", "filter", "missing"):
        keys[key] = {name: setting for name, setting in draft.get(key, {}).items() if name not in names}
    keys["intersections"] = [parts for parts in draft.get("intersections", ()) if set(parts).isdisjoint(names)]
    keys |= {key: None for key in ("count", "weight", "cluster", "identifier") if draft.get(key) in names}
    for key in ("score", "decision", "outcome"):
        role = draft.get(key, {})
        if any(name in names for name in (role.get("column"), *role.get("counts", {}).values())):
            keys[key] = None
    return keys


def without_orphans(draft: Draft) -> Draft:
    """Settings made on other pages go when the column that they name loses its role, or takes another."""
    keys, protected = dict(draft), set(draft.get("protected", ()))
    law = keys.get("local_law_144")
    if law and not {law["sex"], law["race"]} <= protected:
        del keys["local_law_144"]
    if keys.get("repair", {}).get("attribute") not in (None, *protected):
        keys["repair"] = {key: value for key, value in keys["repair"].items() if key != "attribute"}
    if reach := keys.get("strategic", {}).get("reach"):
        keys["strategic"] = keys["strategic"] | {"reach": {name: reach[name] for name in reach if name in protected}}
    keys["primary"] = [comparison for comparison in keys.get("primary", ()) if comparison["attribute"] in protected]
    # A decision may be compared among people of one outcome.
    taken = role_columns(keys | {"outcome": None, "other_scores": (), "other_outcomes": (), "stages": ()})
    keys["controls"] = [column for column in keys.get("controls", ()) if column not in taken]
    listed = {column for key in ("features", "protected", "strata", "controls") for column in keys.get(key, ())}
    keys["categorical"] = [column for column in keys.get("categorical", ()) if column in listed]
    return keys


def filled(**keys: Any) -> Draft:
    """The keys that were given a value."""
    return {key: value for key, value in keys.items() if value is not None and value not in ([], {}, "")}
