"""The settings on Like with like: what is held equal, what really happened, and how files are matched."""

from functools import partial

import streamlit as st

from fairdash.data.checking.questions import Answer
from fairdash.data.dataset import Dataset
from fairdash.data.roles.controls import read_control
from fairdash.export.file_review import file_review_workbook
from fairdash.metrics.like_with_like.file_review import (
    NEEDS_RECORDED_GROUPS,
    MatchingRule,
    reviews_amounts,
    rules_for,
    why_no_review,
)
from fairdash.plan.wording import words
from pages._ui.download import download, named_for, page_scope
from pages._ui.questions import give
from pages._ui.set_up.controls import control_fields, other_outcome_fields
from pages._ui.set_up.form import Draft, field_key, keeping, panel, type_number
from pages._ui.shell.session import pressed, workspace
from pages._ui.text import literal

_ENDS = ("higher", "lower")
_WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def show_settings() -> None:
    table = workspace().columns_table()
    with panel("like with like") as keys:
        keys |= control_fields(table, keys)
        if keys.get("score"):
            _unit_field(keys)
        keys |= other_outcome_fields(table, keys)


def _unit_field(keys: Draft) -> None:
    score = keys["score"]
    unit = st.text_input(
        literal(f"Unit of {score['column']}, if it is an amount"),
        score.get("unit", ""),
        placeholder="$, or points of interest",
        key=field_key("like with like unit"),
    )
    keys["score"] = keeping(score, unit=unit.strip())


def show_file_review(data: Dataset, attribute: str) -> None:
    is_recorded = any(grouping.name == attribute for grouping in data.groupings)
    if reason := why_no_review(data) if is_recorded else NEEDS_RECORDED_GROUPS:
        st.info(reason)
        return
    plan, grouping = data.plan, data.attribute(attribute)
    said, reference = words(plan), grouping.labels[grouping.reference]
    who, fared = (
        ("", "fared better") if reviews_amounts(data) else (f" who was {said.adverse}", f"were {said.favourable}")
    )
    named = (
        f"by {plan.identifier}" if plan.identifier else "by row number; choose an identifier on Attributes to name them"
    )
    st.text(
        f"A workbook of each person in a group{who}, beside people in “{reference}” who were no better on any control "
        f"but {fared}. People are listed {named}."
    )
    rules = rules_for(data, [read_control(data, name) for name in plan.controls])
    if unanswered := [rule for rule in rules if rule.is_inferred]:
        _ask_which_end_is_better(unanswered)
        return
    with st.expander("How people are matched"):
        _matching_fields(data, rules)
    groups = [label for label, size in zip(grouping.labels, grouping.sizes, strict=True) if size and label != reference]
    group = st.selectbox("Group to review", groups, key=field_key(f"review {attribute}"))
    scope = page_scope()
    workbook = partial(file_review_workbook, data, attribute, group, scope=scope)
    download("Download the file review", workbook, named_for(scope, "file-review.xlsx"), _WORKBOOK)


def _ask_which_end_is_better(rules: list[MatchingRule]) -> None:
    st.warning("First say which end of each control is the stronger case. That decides who counts as no better.")
    for rule in rules:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(literal(rule.question), width="stretch")
            ends = [end for end in _ENDS if pressed(f"{end.capitalize()} is better", key=f"{end} {rule.control}")]
        if ends:
            give(Answer(ends[0], {"file_review": {"better": {rule.control: ends[0]}}}))


def _matching_fields(data: Dataset, rules: list[MatchingRule]) -> None:
    st.caption("Categories and strata must be the same. A tolerance lets a comparator be that much better.")
    with panel("file review") as keys:
        settings = keys.get("file_review", {})
        tolerances, better = dict(settings.get("tolerances", {})), dict(settings.get("better", {}))

        def tolerance_field(label: str, name: str) -> None:
            tolerance = type_number(literal(label), tolerances.pop(name, None), f"tolerance {name}", placeholder="0")
            tolerances.update({} if tolerance is None else {name: tolerance})

        for rule in rules:
            left, right = st.columns(2)
            key = field_key(f"better {rule.control} {rule.better}")
            end = left.radio(
                literal(f"Better {rule.control} is"), _ENDS, _ENDS.index(rule.better), horizontal=True, key=key
            )
            if end != rule.better:
                better[rule.control] = end
            with right:
                tolerance_field(f"Tolerance in {rule.control}", rule.control)
        if data.plan.score and reviews_amounts(data):
            tolerance_field(f"Difference in {data.plan.score.column} too small to review", data.plan.score.column)
        keys["file_review"] = keeping(settings, tolerances=tolerances, better=better)
