"""A misread is seen on Data, holds back the findings, and is answered with one button."""

import numpy as np
import pandas as pd
import pytest

from fairdash import Plan

pytestmark = pytest.mark.browser


def test_a_question_comes_before_the_findings_and_its_answer_goes_into_the_plan(visitor, tmp_path):
    draw = np.random.default_rng(0)
    is_woman = draw.random(900) < 0.5
    approved = draw.random(900) < 0.7 - 0.25 * is_woman
    years = np.where(is_woman & (draw.random(900) < 0.1), 999, draw.integers(0, 30, 900))
    people = {"sex": np.where(is_woman, "Female", "Male"), "approved": approved, "denied": ~approved}
    pd.DataFrame(people | {"<b>years</b>": years}).to_csv(tmp_path / "loans.csv", index=False)
    plan = Plan(protected=["sex"], positive_is="favourable", decision={"column": "approved"}, controls=["<b>years</b>"])
    (tmp_path / "plan.toml").write_text(plan.to_toml())
    visitor.start(tmp_path / "loans.csv", tmp_path / "plan.toml")
    data = visitor.look("columns")
    assert "0 to 999" in data and "<b>years</b>\ncontrol" in data

    visitor.go("Compare")
    asking = visitor.look("question")
    assert "use a code for no value?" in asking and "Clear gap" not in asking
    visitor.click("“999” means no value")
    answered = visitor.look("answered")
    assert "use a code for no value?" not in answered and "Clear gap" in answered

    visitor.go("Attributes")
    visitor.choose("Decision column", "denied")
    assert "is denied, which is adverse" in visitor.look("another-decision")
    saved = Plan.from_toml(visitor.download("Save the plan"))
    assert (saved.missing, saved.positive_is) == ({"<b>years</b>": ("999",)}, "adverse")
