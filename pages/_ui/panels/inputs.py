"""The part of the Individuals page on the system's inputs: those that carry a gap, and one person's, changed."""

import streamlit as st

from fairdash.audit import Audit
from fairdash.charts.spec import Chart
from fairdash.errors import InputError
from fairdash.formatting import format_value
from fairdash.metrics.context import Context
from fairdash.metrics.individuals.gap_parts import KEY, scoring_model
from fairdash.metrics.individuals.risk import decision_names
from fairdash.metrics.individuals.what_if import ModelInput, Value, first_person, inputs_of, what_if
from fairdash.plan.quantities import score_quantity
from fairdash.plan.wording import words
from fairdash.views.blocks import Aside
from fairdash.views.individuals.gap_parts import group_blocks, groups_split, parts_table
from fairdash.views.section import absences
from pages._ui.evidence import show_blocks
from pages._ui.shell.session import workspace
from pages._ui.text import literal

_FIELDS_IN_A_ROW = 4


def show_gap_parts(audit: Audit) -> None:
    show_blocks(audit, absences(audit, [KEY]), "parts-absent")
    gaps = {
        f"{words(audit.plan).column(name)}: {group}": (name, group)
        for name in audit.plan.protected
        for group in groups_split(audit, name)
    }
    if not gaps:
        return
    name, group = gaps[st.selectbox("Group", list(gaps), width=360) if len(gaps) > 1 else next(iter(gaps))]
    blocks = group_blocks(audit, name, group)
    show_blocks(audit, [block for block in blocks if not isinstance(block, Chart)], "parts")
    charts = [block for block in blocks if isinstance(block, Chart)]
    for place, (column, chart) in enumerate(zip(st.columns(len(charts)) if charts else (), charts, strict=True)):
        with column:
            show_blocks(audit, [chart], f"parts-chart-{place}", share=1 / len(charts))
    if (table := parts_table(audit, name)).rows:
        show_blocks(audit, [Aside("Every group's parts", [table])], "parts-table")


def show_what_if(context: Context) -> None:
    """Call it once the system has passed its check."""
    if scoring_model(context) is None or not st.toggle("Change one person's inputs, and see the score move"):
        return
    plan, generation = context.plan, workspace().generation
    label = literal(plan.identifier or "Row of data")
    person = st.text_input(label, first_person(context), key=f"what if {generation} {label}", width=220)
    try:
        inputs, answer, changes = inputs_of(context, person), st.container(), dict[str, Value]()
        for start in range(0, len(inputs), _FIELDS_IN_A_ROW):
            for column, one in zip(st.columns(_FIELDS_IN_A_ROW), inputs[start:], strict=False):
                with column:
                    value = _field(
                        one, literal(words(plan).column(one.name)), f"what if {generation} {person} {one.name}"
                    )
                changes |= {one.name: value} if value != one.value else {}
        answers = what_if(context, person, changes)
    except InputError as reason:
        st.info(literal(reason))
        return
    assert answers.scores is not None
    unit = score_quantity(plan).unit if plan.score and plan.score.unit else "number"
    said = [format_value(score, unit) for score in answers.scores]
    if answers.decisions is not None:
        said = [
            f"{score}, {name}"
            for score, name in zip(said, decision_names(context.data)[answers.decisions], strict=True)
        ]
    with answer, st.container(horizontal=True):
        st.metric("As they are", literal(said[0]))
        moved = float(answers.scores[1] - answers.scores[0])
        st.metric(
            "With your changes",
            literal(said[1]),
            format_value(moved, unit).replace("−", "-") if moved else None,
            delta_color="off",
        )


def _field(one: ModelInput, label: str, key: str) -> Value:
    if one.options:
        return st.selectbox(label, one.options, None if one.value is None else one.options.index(one.value), key=key)
    if one.value is None or not one.is_whole_number:
        return st.number_input(label, value=None if one.value is None else float(one.value), format="%g", key=key)
    return st.number_input(label, value=int(one.value), key=key)
