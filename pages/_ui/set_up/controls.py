"""The fields for what is held equal and for further outcomes, which Attributes and Like with like both show."""

import streamlit as st

from fairdash.data.suggesting.choices import distinct_values, holds_numbers
from fairdash.data.suggesting.suggestions import suggest_features, suggest_positive
from fairdash.data.table import Table
from fairdash.engine.drafts import role_columns
from pages._ui.set_up.form import Draft, keeping, pick_many, pick_values
from pages._ui.shell.session import pressed, workspace
from pages._ui.text import literal

_MOST_SUGGESTED = 12


def _free_columns(table: Table, draft: Draft) -> list[str]:
    taken = {*draft.get("protected", ()), draft.get("count"), draft.get("weight"), draft.get("identifier")}
    taken |= {draft.get(role, {}).get("column") for role in ("score", "decision")}
    return [name for name in table.columns if name not in taken]


def control_fields(table: Table, draft: Draft) -> Draft:
    free = _free_columns(table, draft)
    controls = pick_many(
        "Controls",
        free,
        [name for name in draft.get("controls", []) if name in free or name not in table.columns],
        "controls",
        help="Legitimate factors to hold equal: things known before the decision that may properly bear on it.",
        placeholder="Such as income or experience",
    )
    if not controls and (suggested := _suggested_controls(table, draft)):
        st.caption(literal(f"Columns that seem to have been known beforehand: {', '.join(suggested)}."))
        if pressed("Use these as controls"):
            controls = suggested
            workspace().generation += 1
    return {"controls": controls, "categorical": _codes_among(table, draft, controls)}


def _suggested_controls(table: Table, draft: Draft) -> list[str]:
    """Remembered, since finding them takes longer than drawing the rest of the page."""
    kept, roles = workspace().kept, (role_columns(draft), draft.get("cluster"))
    of_table, of_roles, suggested = kept.get("suggested controls", (None, None, []))
    if of_table is not table or of_roles != roles:
        suggested = suggest_features(table, draft)[:_MOST_SUGGESTED]
        kept["suggested controls"] = table, roles, suggested
    return list(suggested)


def _codes_among(table: Table, draft: Draft, controls: list[str]) -> list[str]:
    numbers, marked = [name for name in controls if holds_numbers(table, name)], draft.get("categorical", [])
    in_use = {*controls, *(name for key in ("features", "strata", "protected") for name in draft.get(key, ()))}
    kept = [name for name in marked if name not in numbers and name in in_use]
    codes = [name for name in marked if name in numbers]
    if numbers:
        label = "Of these, numbers that are really codes"
        codes = pick_many(label, numbers, codes, f"control codes {numbers}", help="Each code gets a term of its own.")
    return marked if set(marked) == {*kept, *codes} else [*kept, *codes]


def other_outcome_fields(table: Table, draft: Draft) -> Draft:
    if not draft.get("score"):
        return {}
    main = draft.get("outcome", {}).get("column")
    current = {outcome["column"]: outcome for outcome in draft.get("other_outcomes", ()) if outcome["column"] != main}
    chosen = pick_many(
        literal(f"Outcomes to set beside {main}") if main else "Outcomes: what really happened",
        [name for name in _free_columns(table, draft) if name != main],
        list(current),
        f"outcomes beside {main}",
        help="A number, such as cost, or a yes or no. Higher, or yes, is what a positive decision predicts.",
    )
    return {"other_outcomes": [found for name in chosen if (found := _outcome(table, name, current.get(name, {})))]}


def _outcome(table: Table, name: str, current: Draft) -> Draft | None:
    """None until the auditor has said which values are a yes."""
    values = distinct_values(table, name)
    is_number = holds_numbers(table, name) and not 0 < len(values) <= 2
    if current.get("kind") == "numeric" or (is_number and not current):
        return current or {"column": name, "kind": "numeric"}
    default = current.get("positive", []) if current else suggest_positive(table, name)
    positive = pick_values(literal(f"Values of {name} that are a yes"), values, default, f"other outcome {name}")
    return keeping(current, column=name, positive=positive) if positive else current or None
