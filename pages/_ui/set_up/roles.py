"""The part of the set-up form that says what the system did, what really happened and what the inputs were."""

import streamlit as st

from fairdash.data.suggesting.choices import distinct_values, holds_numbers
from fairdash.data.suggesting.direction import direction_after, what_is_judged
from fairdash.data.suggesting.suggestions import suggest_cutoff, suggest_label
from fairdash.data.table import Table
from fairdash.engine.drafts import role_columns
from pages._ui.preparing.codes import blank_field, count_fields
from pages._ui.set_up.form import Draft, field_key, keeping, pick_many, pick_one, pick_values, type_number
from pages._ui.shell.session import workspace
from pages._ui.text import literal

_SIDES = {
    ">=": "At or above the cutoff",
    ">": "Above the cutoff",
    "<=": "At or below the cutoff",
    "<": "Below the cutoff",
}
_EFFECTS = {"favourable": "Favourable (approved, hired)", "adverse": "Adverse (flagged, denied)"}
_EFFECTS_OF_AMOUNTS = {"favourable": "Favourable (pay, a credit limit)", "adverse": "Adverse (a price, a premium)"}


def system_fields(table: Table, draft: Draft) -> Draft:
    if "counts" in draft.get("decision", {}) and (decision := _count_fields(table, draft["decision"])):
        return {"decision": decision, "positive_is": _effect_field(draft, {"decision": decision}, _EFFECTS)}
    is_amount = draft.get("wording", {}).get("subject") == "prices"
    current = draft.get("score", {})
    column = pick_one(
        "Price or pay column" if is_amount else "Score column",
        table.columns,
        current.get("column"),
        "score",
        help="The system's number for each person: a score, or an amount such as a price or a salary.",
    )
    score = None
    if column:
        if current.get("column") != column:
            has_decision = st.session_state.get(field_key("decision"), draft.get("decision")) is not None
            current = {} if has_decision or is_amount else _suggested_cutoff(table, column)
        if is_amount or "unit" in current:
            current = keeping(current, unit=_unit_field(column, current))
    with st.expander("A cutoff, or a decision") if is_amount else st.container():
        if column:
            score = _score_fields(column, current, "")
        decision = _label_fields(
            table,
            draft,
            "decision",
            "What was decided, if the file says. It is used in place of the cutoff.",
            "The decision that you want to count, such as denied or hired.",
        )
    effects = _EFFECTS_OF_AMOUNTS if is_amount and not decision else _EFFECTS
    effect = _effect_field(draft, {"score": score, "decision": decision}, effects)
    if score and ("higher_is" in score or (decision and "cutoff" not in score and (is_amount or "unit" in score))):
        score = keeping(score, higher_is=_higher_is_field(score))
    return {"score": score, "decision": decision, "positive_is": effect}


def _higher_is_field(score: Draft) -> str | None:
    effects = list(_EFFECTS_OF_AMOUNTS)
    return st.radio(
        literal(f"For the person, a higher {score['column']} is"),
        effects,
        index=effects.index(score["higher_is"]) if "higher_is" in score else None,
        format_func=_EFFECTS_OF_AMOUNTS.__getitem__,
        horizontal=True,
        key=field_key(f"higher_is {score['column']}"),
    )


def _count_fields(table: Table, current: Draft) -> Draft | None:
    """None once the auditor says that the rows are not counts after all."""
    if not st.checkbox("Each row is a group, with counts of its people", True, key=field_key("is a count table")):
        return None
    return {"counts": count_fields(table, current["counts"], "count table") or current["counts"]}


def _effect_field(draft: Draft, roles: Draft, effects: dict[str, str]) -> str | None:
    """It decides who is harmed, so it is never carried over to another column: it is guessed again, or asked."""
    effect = direction_after(draft, roles)
    return st.radio(
        "For the person, a higher amount is"
        if effects is _EFFECTS_OF_AMOUNTS
        else "For the person, a positive decision is",
        list(effects),
        index=list(effects).index(effect) if effect else None,
        format_func=effects.__getitem__,
        horizontal=True,
        key=field_key(f"positive_is {effects['adverse']} {what_is_judged(roles)}"),
        help="With scores only: is a high score good or bad for the person?",
    )


def _suggested_cutoff(table: Table, column: str) -> Draft:
    return suggest_cutoff(table, column) if column in table.columns else {}


def _unit_field(column: str, current: Draft) -> str:
    placeholder = "Such as $, or points of interest"
    return st.text_input(
        "Unit", current.get("unit", ""), placeholder=placeholder, key=field_key(f"unit {column}")
    ).strip()


def _score_fields(column: str, current: Draft, suffix: str) -> Draft:
    left, right = st.columns(2)
    with left:
        cutoff = type_number(
            f"Cutoff{suffix}",
            current.get("cutoff"),
            f"cutoff {suffix}{column}",
            help="The score at which the decision turns. Without one, only the scores are audited.",
        )
    side = right.selectbox(
        f"Positive when the score is{suffix}",
        list(_SIDES),
        index=list(_SIDES).index(current.get("positive_when", ">=")),
        format_func=_SIDES.__getitem__,
        key=field_key(f"side {suffix}{column}"),
    )
    return keeping(current, column=column, cutoff=cutoff, positive_when=side)


def outcome_fields(table: Table, draft: Draft) -> Draft:
    help_text = "What really happened, if known. It adds error rates, such as people flagged who did not reoffend."
    return {"outcome": _label_fields(table, draft, "outcome", help_text, "What a positive decision predicts.")}


def _label_fields(table: Table, draft: Draft, role: str, about_column: str, about_positive: str) -> Draft | None:
    current = draft.get(role, {})
    column = pick_one(f"{role.capitalize()} column", table.columns, current.get("column"), role, help=about_column)
    if column is None:
        return None
    if current.get("column") != column:
        current = suggest_label(table, column, role)
    could_be_amount = holds_numbers(table, column) and len(table.levels(column).labels) > 2
    if role == "outcome" and (could_be_amount or "kind" in current):
        is_amount = st.checkbox(
            "The outcome is an amount, not a yes or no",
            current.get("kind") == "numeric",
            key=field_key(f"amount {column}"),
            help="Such as a cost, or a number of illnesses. More of it is what a positive decision predicts.",
        )
        if is_amount:
            return keeping(current, column=column, kind="numeric", positive=None, negative=None, multiclass=None)
        current = keeping(current, kind=None)
    values, key = distinct_values(table, column), f"{role} {column}"
    left, right = st.columns(2)
    with left:
        positive = pick_values(
            f"Positive {role}",
            values,
            current.get("positive", []),
            f"{key} +",
            placeholder="Choose",
            help=about_positive,
        )
    with right:
        negative = pick_values(
            f"Negative {role}",
            values,
            current.get("negative", []),
            f"{key} -",
            placeholder="Every other value",
            help="If you choose any, rows with a value that is neither, such as withdrawn, are left out and counted.",
        )
    multiclass = (len(values) > 2 or current.get("multiclass", False)) and st.checkbox(
        f"Also treat each {role} as a class of its own",
        current.get("multiclass", False),
        key=field_key(f"{key} classes"),
        help="For grades such as low, medium and high. The measures on Individuals then use every class.",
    )
    blank = blank_field(table, role, column, current.get("blank"))
    return keeping(
        current, column=column, positive=positive, negative=negative, multiclass=multiclass or None, blank=blank
    )


def feature_fields(table: Table, draft: Draft) -> Draft:
    taken = role_columns(draft)
    features = pick_many(
        "Features",
        [name for name in table.columns if name not in taken],
        workspace().features_beside(draft),
        f"features beside {taken}",
        help="What the system knew of each person, apart from protected attributes. Leave out anything recorded "
        "after the decision. Features are used to find proxies and look-alikes.",
    )
    # Whether a control is a code is asked beside the controls.
    numeric = [name for name in features if holds_numbers(table, name) and name not in draft.get("controls", ())]
    current = draft.get("categorical", [])
    codes = pick_many(
        "Features whose numbers are codes",
        numeric,
        [name for name in current if name in numeric],
        f"categorical among {numeric}",
        help="Such as a loan purpose of 1, 2 or 31, where a larger number is not more of anything.",
    )
    others = [name for name in current if name not in numeric]
    return {"features": features, "categorical": sorted(codes + others, key=[*current, *codes].index)}


def other_score_fields(table: Table, draft: Draft) -> Draft:
    current = {spec["column"]: spec for spec in draft.get("other_scores", [])}
    taken = role_columns(draft | {"other_scores": []})
    columns = pick_many(
        "Scores of other systems",
        [name for name in table.columns if name not in taken],
        list(current),
        "other_scores",
        help="They are compared with the audited score on Alternatives.",
    )
    specs = {name: current.get(name) or _suggested_cutoff(table, name) for name in columns}
    return {"other_scores": [_score_fields(name, spec, literal(f" ({name})")) for name, spec in specs.items()]}
