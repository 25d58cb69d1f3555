"""The set-up form, and panels on other pages."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from fairdash import InputError, Plan
from fairdash.data.samples import lending
from fairdash.metrics import registry
from fairdash.plan.wording import words
from fairdash.views.applicability import pages_that_cannot_apply


@pytest.fixture
def form(space, visit, monkeypatch):
    monkeypatch.setattr(registry, "METRICS", [replace(registry.metric("positive_rate"), findings_need=())])
    people = lending(300).assign(
        second=lambda frame: frame["income"].rank(pct=True).sample(frac=1, random_state=0).array
    )
    space.open_file(people.to_csv(index=False).encode(), "people.csv")
    return visit("attributes")


def field(page, label):
    kinds = (page.selectbox, page.multiselect, page.text_input, page.radio, page.button)
    return next(widget for kind in kinds for widget in kind if widget.label == label)


def enter(page, label, value):
    field(page, label).set_value(value).run()
    assert not page.exception, page.exception[0]


def test_the_reference_follows_its_group_through_any_number_of_names(space, form):
    enter(form, "Reference group for ethnicity", "Highland")
    enter(form, "Values to rename or merge", ["Highland"])
    for name in ("Upland", "Hill", ""):
        enter(form, "Name for Highland", name)
        assert space.context.plan.attributes["ethnicity"].reference == (name or "Highland")


def test_another_systems_score_stops_being_a_feature(space, form):
    assert "second" in space.draft["features"]
    enter(form, "Scores of other systems", ["second"])
    assert "second" not in space.context.plan.features and "income" in space.context.plan.features


def test_keys_without_a_field_survive_an_edit(space, visit, form):
    unseen = {
        "controls": ["debt_ratio", "late_payments"],
        "categorical": ["late_payments"],
        "features": ["income"],
        "segments": {"by": ["purpose"]},
        "filter": {"income": {"from": 1}},
        "attributes": {"sex": {"population": {"Male": 500, "Female": 600}}},
        "outcome": {"column": "repaid", "positive": ["yes"], "names": {"yes": "Repaid"}},
        "hfm": {"method": "approximate"},
    }
    space.adopt(**unseen)
    before = space.context.plan
    enter(visit("attributes"), "Cutoff", "0.7")
    assert space.context.plan == before.replace(score={"column": "score", "cutoff": 0.7})


def test_a_cutoff_that_is_no_number_is_named_and_not_applied(space, form):
    enter(form, "Cutoff", "0,7")
    assert "0,7" in form.error[0].value and space.context.plan.score.cutoff == 0.5


def test_design_words_and_primary_comparisons_reach_the_plan(space, form):
    entries = {
        "What is being audited?": "lending",
        "Sampling weight": "second",
        "Name people in downloads by": "applicant_id",
        "Rows belong together by": "*",
        "Comparisons that you set out to make": ["ethnicity: Highland", "sex: every group"],
        "Columns to give plain names": ["ethnicity"],
        "Plain name for ethnicity": "origin",
    }
    for label, value in entries.items():
        enter(form, label, value)
    plan = space.context.plan
    assert (plan.weight, plan.identifier, plan.cluster) == ("second", "applicant_id", "*")
    assert plan.to_dict()["primary"] == [{"attribute": "ethnicity", "group": "Highland"}, {"attribute": "sex"}]
    assert (words(plan).adverse, words(plan).column("ethnicity × sex")) == ("denied", "origin × sex")
    assert "second" not in plan.features


def test_a_repeating_identifier_is_made_the_cluster_in_one_click(space, visit):
    people = pd.DataFrame({"applicant_id": range(100), "sex": ["F", "M"] * 50, "hired": np.arange(100) % 3 // 2})
    space.open_file(pd.concat([people] * 3).to_csv(index=False).encode(), "repeats.csv")
    page = visit("attributes")
    next(button for button in page.button if "belong together" in button.label).click().run()
    assert space.context.plan.cluster == field(page, "Rows belong together by").value == "applicant_id"
    assert not [button for button in page.button if "belong together" in button.label]


def test_a_panel_applies_a_change_or_says_why_not(space):
    def page():
        from pages._ui.set_up.form import panel, pick_many

        with panel() as keys:
            keys["strata"] = pick_many("Within", ["purpose", "score"], keys.get("strata", []), "strata")

    space.open_file(lending(100).to_csv(index=False).encode(), "people.csv")
    drawn = AppTest.from_function(page, default_timeout=60)
    drawn.session_state["workspace"] = space
    enter(drawn.run(), "Within", ["purpose"])
    enter(drawn, "Within", ["score"])
    assert space.context.plan.strata == ("purpose",) and "cannot also be a stratum" in drawn.error[0].value
    enter(drawn, "Within", [])
    assert "strata" not in space.draft


def test_two_columns_cannot_share_a_plain_name():
    with pytest.raises(InputError, match="both be called"):
        Plan(protected=["sex", "race"], positive_is="adverse", wording={"names": {"race": "sex"}})


def test_pages_that_cannot_apply_are_named_with_what_they_lack(space):
    space.open_sample("admissions")
    marked = pages_that_cannot_apply(space.context)
    assert marked["thresholds"] == "needs a score" and not {"parity", "like_with_like"} & set(marked)
    space.open_sample("lending")
    assert list(pages_that_cannot_apply(space.context)) == ["estimated_groups"]


def test_probabilities_in_the_file_become_an_estimated_attribute_that_the_form_keeps(space, visit, form):
    people = lending(300).drop(columns="ethnicity").assign(pr_white=np.linspace(0.02, 0.98, 300).round(3))
    people = people.assign(pr_black=(1 - people["pr_white"]).round(3), surname=["Lee", "Diaz", "Cole"] * 100)
    space.open_file(people.to_csv(index=False).encode(), "loans.csv")
    page = visit("attributes")
    enter(page, "Reference group for estimated race", "Black")
    plan = space.context.plan
    assert plan.protected == ("race", "sex", "age") and words(plan).column("race × sex") == "estimated race × sex"
    assert plan.to_dict()["attributes"]["race"] == {
        "reference": "Black",
        "probabilities": {"White": "pr_white", "Black": "pr_black"},
    }
    assert not {"pr_white", "pr_black", "surname"} & set(plan.features)
    enter(page, "How", "Do not estimate")
    assert space.context.plan.protected == ("sex", "age")


def test_drawing_a_form_edits_nothing_even_while_a_joined_file_is_awaited(space, visit, form):
    people = lending(300)
    plan = Plan(
        protected=["age", "sex"],
        positive_is="favourable",
        score={"column": "score", "cutoff": 0.5},
        attributes={"age": {"bands": [40], "reference": "under 40"}, "sex": {"names": {"Male": "Men"}}},
        join=[{"file": "census.csv", "on": ["applicant_id"]}],
    )
    space.open_plan(plan.to_toml().encode())
    space.open_file(people[["applicant_id", "score"]].to_csv(index=False).encode(), "scores.csv")
    loaded = space.history.present
    page = visit("attributes").run()
    assert space.history.present is loaded
    enter(page, "Cutoff", "0.6")
    space.add_file(people[["applicant_id", "sex", "age"]].to_csv(index=False).encode(), "census.csv")
    assert space.context.plan == plan.replace(score={"column": "score", "cutoff": 0.6})
