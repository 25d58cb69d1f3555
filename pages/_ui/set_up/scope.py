"""The part of the set-up form that chooses rows, strata, limits and methods."""

import math
from typing import Any

import streamlit as st

from fairdash.data.suggesting.choices import distinct_values, holds_numbers
from fairdash.data.suggesting.hmda import code_names
from fairdash.data.table import Table
from fairdash.engine.kept_rows import filter_words
from fairdash.engine.workspace import Workspace
from fairdash.errors import InputError
from fairdash.formatting import CROSS, display_scale
from fairdash.metrics import registry
from fairdash.plan import Limit, Plan
from fairdash.plan.keys import WHOLE_ROW
from fairdash.views.overview.readings import name_limit
from pages._ui.set_up.form import (
    Draft,
    field_key,
    filled,
    keeping,
    name_values,
    pick_many,
    pick_one,
    pick_values,
    type_number,
)
from pages._ui.shell.session import pressed, visit, workspace
from pages._ui.text import literal


def stratum_fields(table: Table, draft: Draft) -> Draft:
    strata = pick_many(
        "Compare like with like within",
        table.columns,
        draft.get("strata", []),
        "strata",
        help="A legitimate factor, such as the job or the loan purpose, that might explain a gap.",
    )
    names = {}
    for name in strata:
        with st.popover(literal(f"Name the values of {name}"), key=field_key(f"stratum {name}")):
            is_new = name not in draft.get("strata", [])
            current = code_names(table, name) if is_new else draft.get("stratum_names", {}).get(name, {})
            if given := name_values(distinct_values(table, name), current, f"stratum {name}"):
                names[name] = given
    return {"strata": strata, "stratum_names": names}


def filter_fields(table: Table, draft: Draft) -> Draft:
    filters = dict(draft.get("filter", {}))
    for name, entry in list(filters.items()):
        if isinstance(entry, dict):
            with st.container(horizontal=True, vertical_alignment="center"):
                if pressed("Remove", key=field_key(f"remove filter {name}")):
                    del filters[name]
                st.text(f"Only rows where {filter_words(name, entry)} are audited.")
    label, each = "Audit only some rows, by", "Keep rows where {} is"
    return {"filter": _values_by_column(table, {"filter": filters}, "filter", label, each)}


def design_fields(table: Table, draft: Draft) -> Draft:
    fields = {
        "count": (
            "Count column",
            "None: each row is one person",
            "For a table in which each row stands for a number of people.",
        ),
        "cluster": (
            "Rows belong together by",
            "None: rows are independent",
            "The column that rows share when they are one person's applications, a matched pair, or one advert's "
            "replies. Without it, such rows would make a gap look surer than it is.",
        ),
        "weight": (
            "Sampling weight",
            "None: every row counts equally",
            "For a sample in which some people were more likely to be drawn. Rates then describe the population, "
            "while their certainty still rests on the rows that you have.",
        ),
        "identifier": (
            "Name people in downloads by",
            "Their row number",
            "Such as a loan or application number, so that you can pull their files.",
        ),
    }
    shown_as = {column: column for column in (*table.columns, *filter(None, map(draft.get, fields)))}
    shown_as[WHOLE_ROW] = "Being exact copies"
    return {
        key: pick_one(
            label,
            [*table.columns, WHOLE_ROW] if key == "cluster" else table.columns,
            draft.get(key),
            key,
            format_func=shown_as.__getitem__,
            placeholder=placeholder,
            help=explanation,
        )
        for key, (label, placeholder, explanation) in fields.items()
    }


def _values_by_column(table: Table, draft: Draft, key: str, label: str, each: str, **settings: Any) -> Draft:
    current = {name: values for name, values in draft.get(key, {}).items() if isinstance(values, list)}
    ranges = {name: values for name, values in draft.get(key, {}).items() if name not in current}
    columns = [name for name in table.columns if name not in ranges]
    chosen = {
        name: pick_values(
            literal(each.format(name)),
            distinct_values(table, name),
            current.get(name, []),
            f"{key} {name}",
            placeholder="Choose or type values",
            accept_new_options=True,
        )
        for name in pick_many(label, columns, list(current), key, **settings)
    }
    return ranges | {name: values for name, values in chosen.items() if values}


def method_fields(table: Table, draft: Draft) -> Draft:
    missing = _values_by_column(
        table,
        draft,
        "missing",
        "Columns with a code for missing",
        "Missing values in {}",
        help="Such as an income of 9999 that means not given.",
    )
    left, right = st.columns(2)
    defaults = {key: draft.get(key, Plan.model_fields[key].default) for key in ("min_group_size", "seed")}
    smallest = left.number_input(
        "Smallest group that sets a gap",
        0,
        value=defaults["min_group_size"],
        key=field_key("min_group_size"),
        help="Smaller groups keep their own figures, but do not set the largest or average gap.",
    )
    seed = right.number_input(
        "Random seed",
        0,
        2**31 - 1,
        defaults["seed"],
        key=field_key("seed"),
        help="The same seed gives the same figures.",
    )
    return {"missing": missing, "min_group_size": smallest, "seed": seed}


def influence_fields(table: Table, draft: Draft) -> Draft:
    features = draft.get("features", [])
    numeric = [name for name in features if holds_numbers(table, name)]
    marked = {}
    for name in draft.get("protected", []):
        settings = draft.get("attributes", {}).get(name, {})
        influences = pick_many(
            literal(f"Features that {name} influences"),
            numeric,
            [feature for feature in settings.get("influences", []) if feature in features],
            f"influences {name}",
            help="Your own assumption. With a model, it gives the counterfactual and proxy measures on All measures.",
        )
        marked[name] = keeping(settings, influences=influences)
    return {"attributes": filled(**marked)}


def limit_fields(table: Table, draft: Draft) -> Draft:
    st.caption("Set a bound on any measure. Compare then reads each figure as within, beyond or inconclusive.")
    limits = list(draft.get("limits", []))
    for index, limit in enumerate(limits):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(name_limit(Limit(**limit)), width="stretch")
            others = limits[:index] + limits[index + 1 :]
            st.button("Remove", key=f"remove limit {index}", on_click=_set_limits, args=(workspace(), others))
    # A limit in per cent means the plain per cent of the reference, and not the geometric one.
    by_title = {metric.title: metric for metric in registry.METRICS if metric.key != "score_percent_difference"}
    if title := pick_one("Measure to limit", list(by_title), None, "limit metric", placeholder="Choose"):
        metric = by_title[title]
        forms = {words: form for form, words in metric.forms.items()}
        form = forms[st.selectbox("Form", list(forms), key=f"limit form {title}")] if forms else None
        names = draft.get("protected", []) + [CROSS.join(parts) for parts in draft.get("intersections", [])]
        attribute = pick_one("For", names, None, "limit attribute", placeholder="Every attribute")
        unit = metric.unit_of(form)
        suffix = {"share": " (%)", "points": " (points)"}.get(str(unit), "")
        bounds = {}
        for column, end, words in zip(st.columns(2), ("min", "max"), ("At least", "At most"), strict=True):
            with column:
                bounds[end] = type_number(words + suffix, None, f"limit {end} {title}")
        scaled = {end: bound / display_scale(unit) for end, bound in bounds.items() if bound is not None}
        limit = filled(metric=metric.key, form=form, attribute=attribute) | scaled
        # Never disabled, since the click that follows typing a bound comes before the page knows of the bound.
        if pressed("Add this limit") and limit not in limits and not visit().refused_values:
            _add_limit(limits, limit)
    return {"limits": limits}


def _add_limit(limits: list[Draft], limit: Draft) -> None:
    if "min" not in limit and "max" not in limit:
        st.error("Give a bound first.")
    elif limit.get("min", -math.inf) > limit.get("max", math.inf):
        st.error("The limit is not added: “At least” is above “At most”, so no figure could be within it.")
    else:
        try:
            workspace().change_plan(limits=[*limits, limit])
        except InputError as error:
            st.error(literal(f"The limit is not added. {error}"))
        else:
            st.rerun()


def _set_limits(space: Workspace, limits: list[Draft]) -> None:
    space.set_draft(filled(**space.draft | {"limits": limits}))
