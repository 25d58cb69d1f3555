import numpy as np
import pandas as pd
import pytest

from fairdash.engine.batch import run_audit
from fairdash.plan import Plan

MOVED = ["counterfactual_fairness", "proxy_discrimination"]


def test_shifted_features_match_the_same_steps_by_hand(people, plan, rule):
    people["income"] += 15 * (people["sex"] == "M")
    people["score"] = rule(people)
    other_sex = people["sex"].map({"F": "M", "M": "F"})
    means = people.groupby("sex")["income"].mean()
    moved = people.assign(income=people["income"] + other_sex.map(means) - people["sex"].map(means))
    audit = run_audit(people, plan.replace(attributes={"sex": {"influences": ["income"]}}), rule, only=MOVED)
    for metric, rows in zip(MOVED, (moved.assign(sex=other_sex), moved), strict=True):
        flips, shift = audit.select(metric, attribute="sex")
        assert flips.value == pytest.approx(((rule(rows) >= 0.5) != (people["score"] >= 0.5)).mean())
        assert shift.value == pytest.approx((rule(rows) - people["score"]).abs().mean())
        assert "Assumes that “sex” causes" in flips.note
        assert "No feature is marked" in audit.find(metric, "all_groups", "race").note


def test_what_is_lacking_is_named(people, plan, rule):
    assert "which features" in run_audit(people, plan, rule, only=MOVED).skipped[MOVED[0]]
    audit = run_audit(people, plan.replace(attributes={"sex": {"influences": ["job"]}}), rule, only=MOVED)
    assert "“job” holds categories" in audit.find(MOVED[0], "all_groups", "sex").note


@pytest.mark.parametrize("bonus", [0, 0.5])
def test_twins_get_the_same_explanation_unless_the_attribute_counts(bonus):
    def model(rows):
        return 2 * rows["x"] + bonus * (rows["sex"] == "F")

    twins = pd.DataFrame({"sex": ["M", "F"] * 80, "x": np.repeat(np.random.default_rng(0).random(80), 2)})
    twins["score"] = model(twins)
    plan = Plan(protected="sex", positive_is="favourable", features="x", score={"column": "score"})
    audit = run_audit(twins, plan, model, only=["procedural_fairness"])
    (result,) = audit.results
    shares = audit.detail("explanations", "sex").set_index("input")
    assert (shares["reference"] - shares["others"]).to_dict() == pytest.approx({"sex": bonus, "x": 0})
    assert (result.p < 0.001 and result.value > result.extra["chance"]) if bonus else (result.value, result.p) == (0, 1)
    assert run_audit(twins[::-1], plan, model, only=["procedural_fairness"]).results == audit.results
