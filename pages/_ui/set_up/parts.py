"""The set-up form: its parts in order, and which of them each subject shows unfolded."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import streamlit as st

from fairdash.data.table import Table
from fairdash.plan.subject import Subject
from fairdash.plan.wording import SUBJECTS
from pages._ui.set_up.breakdown import kept_populations, segment_fields, stage_fields
from pages._ui.set_up.controls import control_fields, other_outcome_fields
from pages._ui.set_up.estimated import estimate_fields
from pages._ui.set_up.form import Draft, filled
from pages._ui.set_up.groups import group_fields, primary_fields
from pages._ui.set_up.others import removal_fields
from pages._ui.set_up.roles import feature_fields, other_score_fields, outcome_fields, system_fields
from pages._ui.set_up.scope import (
    design_fields,
    filter_fields,
    influence_fields,
    limit_fields,
    method_fields,
    stratum_fields,
)
from pages._ui.set_up.wording import subject_fields, word_fields

Fields = Callable[[Table, Draft], Draft]
"""Draws fields from the keys as entered so far, and returns the top-level keys that they set."""


@dataclass(frozen=True)
class FormPart:
    title: str
    fields: Sequence[Fields]
    unfolded_for: Collection[Subject] = ()


PARTS = (
    FormPart("What is being audited?", [subject_fields], SUBJECTS),
    FormPart("Who is protected", [estimate_fields, group_fields, primary_fields], SUBJECTS),
    FormPart("What the system did", [system_fields], SUBJECTS),
    FormPart("What really happened", [outcome_fields, other_outcome_fields], ["risk", "other"]),
    FormPart("What to hold equal", [control_fields, stratum_fields], ["hiring", "lending", "prices", "other"]),
    FormPart("Which rows", [filter_fields]),
    FormPart("Jobs, products, dates and stages", [segment_fields, stage_fields, kept_populations]),
    FormPart("Counts, repeat rows, weights and identifiers", [design_fields]),
    FormPart("Other systems' scores", [other_score_fields]),
    FormPart("What else the system knew", [feature_fields], ["risk"]),
    FormPart("Plain words and names", [word_fields]),
    FormPart("Limits of your own", [limit_fields]),
    FormPart("More settings", [method_fields, influence_fields, removal_fields]),
)


def show_form(table: Table, draft: Draft) -> Draft:
    """Returns the draft with every field's value. A key that has no field stays as it was."""
    unfolded, folded = st.container(), st.container(gap="xsmall")
    for part in PARTS:
        if draft.get("wording", {}).get("subject", "other") in part.unfolded_for:
            place = unfolded.container()
            place.subheader(part.title, anchor=False)
        else:
            place = folded.expander(part.title, expanded=filter_fields in part.fields and "filter" in draft)
        with place:
            for fields in part.fields:
                draft = filled(**draft | fields(table, draft))
    return draft
