"""The part of the set-up form that turns each protected attribute into groups."""

import itertools

import streamlit as st

from fairdash.data.suggesting.choices import (
    as_offered,
    distinct_values,
    groups_of,
    holds_numbers,
    is_banded,
    parse_bands,
)
from fairdash.data.suggesting.suggestions import suggest_attribute
from fairdash.data.table import Table
from fairdash.engine.kept_rows import groups_in_audit
from fairdash.errors import InputError
from fairdash.formatting import CROSS
from pages._ui.preparing.codes import real_groups_field
from pages._ui.set_up.estimated import estimated_in
from pages._ui.set_up.form import Draft, field_key, filled, keeping, name_values, pick_many, pick_one, pick_values
from pages._ui.shell.session import refuse_value, workspace
from pages._ui.text import literal

_GROUPING = ("kind", "bands", "names", "unknown", "answers")
_MOST_GROUPS_OFFERED = 30


def group_fields(table: Table, draft: Draft) -> Draft:
    estimated = estimated_in(draft)
    recorded = pick_many(
        "Protected attributes",
        [name for name in table.columns if name not in estimated],
        [name for name in draft.get("protected", []) if name not in estimated],
        f"protected beside {estimated}",
        placeholder="Choose columns such as race, sex or age",
    )
    protected = list(recorded)
    for name in estimated:
        protected.insert(draft["protected"].index(name), name)
    attributes = {}
    for name in protected:
        if name in estimated:
            attributes[name] = _estimated_attribute_fields(table, name, draft)
            continue
        is_new = name not in draft.get("protected", [])
        current = suggest_attribute(table, name) if is_new else draft.get("attributes", {}).get(name, {})
        if settings := _attribute_fields(table, name, current, draft):
            attributes[name] = settings
    return {"protected": protected, "attributes": attributes, "intersections": _intersections(protected, draft)}


def primary_fields(table: Table, draft: Draft) -> Draft:
    offered = []
    for name in draft.get("protected", []):
        settings = draft.get("attributes", {}).get(name, {})
        groups = [group for group in _groups(table, name, draft) if group != settings.get("reference")]
        offered += [filled(attribute=name, group=group) for group in (None, *groups[:_MOST_GROUPS_OFFERED])]
    current = [one for one in draft.get("primary", []) if one["attribute"] in draft.get("protected", [])]
    by_label = {f"{one['attribute']}: {one.get('group', 'every group')}": one for one in (*offered, *current)}
    chosen = pick_many(
        "Comparisons that you set out to make",
        list(by_label),
        [label for label, one in by_label.items() if one in current],
        "primary",
        placeholder="None in particular",
        help="Each is a group against the reference. Choose before you look at the figures, as the complaint or the "
        "examination's scope does: the report says that you did.",
    )
    return {"primary": [by_label[label] for label in chosen]}


def _attribute_fields(table: Table, name: str, current: Draft, draft: Draft) -> Draft:
    if name not in table.columns:
        st.caption(literal(f"The groups of {name} are kept, and can be edited once its column is there."))
        return current
    left, right = st.columns([3, 2], vertical_alignment="bottom")
    with right.popover("Edit the groups", width="stretch", wrap=True, key=field_key(f"groups {name}")):
        st.markdown(f"**{literal(f'Groups of {name}')}**")
        settings = _group_settings(table, name, current)
    groups = groups_in_audit(table, draft, name, settings)
    reference = _renamed(current.get("reference"), current.get("names", {}), settings.get("names", {}), groups)
    regrouped = any(settings.get(key) != current.get(key) for key in _GROUPING)
    kept, lost = workspace().kept, field_key(f"lost reference {name}")
    if regrouped and groups and reference and reference not in groups:
        kept[lost], reference = reference, None
    with left:
        reference = pick_one(
            literal(f"Reference group for {name}"),
            groups,
            reference,
            f"reference {name} among {settings}",
            placeholder="The default",
            help="The others are compared with it. By default it is the largest group or, of quartiles, the lowest.",
        )
    if reference:
        kept.pop(lost, None)
    elif lost in kept:
        st.warning(literal(f"“{kept[lost]}” is not among the new groups, so the reference is the default."))
    return keeping(current, **dict.fromkeys(_GROUPING) | settings, reference=reference)


def _estimated_attribute_fields(table: Table, name: str, draft: Draft) -> Draft:
    current, groups = draft["attributes"][name], _groups(table, name, draft)
    reference = current.get("reference")
    label = literal(f"Reference group for estimated {name}")
    known = reference if not groups or reference is None or as_offered([reference], groups)[0] in groups else None
    reference = pick_one(label, groups, known, f"reference {name} among {groups}", placeholder="The largest group")
    return keeping(current, reference=reference)


def _groups(table: Table, name: str, draft: Draft) -> list[str]:
    settings = draft.get("attributes", {}).get(name, {})
    if name in estimated_in(draft):
        return groups_of(table, name, settings, workspace().files)
    return groups_in_audit(table, draft, name, settings)


def _renamed(group: str | None, old_names: Draft, new_names: Draft, groups: list[str]) -> str | None:
    """What a group is called once values have other names."""
    if group is None:
        return None
    value = next((value for value, name in old_names.items() if name == group), group)
    value = as_offered([value], list(new_names))[0]
    return as_offered([new_names.get(value, value)], groups)[0]


def _group_settings(table: Table, name: str, current: Draft) -> Draft:
    values = distinct_values(table, name)
    unknown = pick_values(
        "Values that mean unknown",
        values,
        current.get("unknown", []),
        f"unknown {name}",
        placeholder="Empty cells only",
        accept_new_options=True,
        help="These people are counted, and left out of this attribute's figures only.",
    )
    banded = was_banded = is_banded(table, name, current)
    if holds_numbers(table, name):
        banded = st.toggle("Treat it as a number, in bands", was_banded, key=field_key(f"banded {name}"))
    kind = current.get("kind") if banded == was_banded else "numeric" if banded else "categorical"
    if banded:
        return filled(unknown=unknown, kind=kind, bands=_bands(name, current.get("bands", [])))
    answers = real_groups_field(table, name, current.get("answers", []), unknown)
    return filled(
        unknown=unknown, answers=answers, kind=kind, names=name_values(values, current.get("names", {}), name)
    )


def _bands(name: str, current: list[float]) -> list[float]:
    text = st.text_input(
        "Bands start at",
        ", ".join(f"{edge:.15g}" for edge in current),
        placeholder="Quartiles",
        key=field_key(f"bands {name}"),
        help="25, 45 makes three bands: under 25, 25 to under 45, and 45 and over.",
    )
    try:
        return parse_bands(text)
    except InputError as error:
        refuse_value(str(error))
        return current


def _intersections(protected: list[str], draft: Draft) -> list[list[str]]:
    if len(protected) < 2:
        return []
    current = [parts for parts in draft.get("intersections", []) if set(parts) <= set(protected)]
    possible = [list(parts) for size in range(2, 5) for parts in itertools.combinations(protected[:12], size)]
    unused = [parts for parts in possible if set(parts) not in map(set, current)]
    by_name = {CROSS.join(parts): parts for parts in current + unused}
    chosen = pick_many(
        "Intersections",
        list(by_name),
        [CROSS.join(parts) for parts in current],
        "intersections",
        help="Also audit combinations, such as each race with each sex.",
    )
    return [by_name[name] for name in chosen]
