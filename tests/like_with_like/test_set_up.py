"""What may be a control or an outcome."""

import numpy as np
import pandas as pd
import pytest

from fairdash import InputError, Plan, run_audit
from fairdash.data.reading import read_path
from fairdash.data.suggesting.suggestions import suggest_features

AFTERWARDS = {"purchaser_type", "hoepa_status", "interest_rate", "rate_spread", "discount_points", "lender_credits"}


@pytest.mark.parametrize("positive", [[], ["3"]])
def test_nothing_recorded_after_a_loan_is_decided_is_suggested(shared, positive):
    keys = {"protected": ["derived_race"], "decision": {"column": "action_taken", "positive": positive}}
    suggested = set(suggest_features(read_path(shared / "hmda-2024.csv"), keys))
    assert not suggested & AFTERWARDS and {"income", "loan_amount", "debt_to_income_ratio"} <= suggested


def test_a_control_filled_in_afterwards_is_warned_of():
    random = np.random.default_rng(0)
    hired = random.integers(0, 2, 400)
    people = pd.DataFrame({"sex": random.choice(["F", "M"], 400), "hired": hired, "years": random.integers(0, 9, 400)})
    people["office"] = np.where(hired, random.choice(["Leeds", "York"], 400), "")
    plan = Plan(protected=["sex"], positive_is="favourable", decision={"column": "hired"}, controls=["years", "office"])
    [warning] = [text for text in run_audit(people, plan, only=[]).input.warnings if "after the decision" in text]
    assert "“office”" in warning and "years" not in warning


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"decision": {"column": "d", "kind": "numeric"}}, "use it as the score"),
        ({"outcome": {"column": "y", "kind": "numeric", "positive": "1"}}, "no positive or negative values"),
        ({"outcome": {"column": "y"}, "other_outcomes": [{"column": "y"}]}, "listed twice"),
        ({"other_outcomes": [{"column": "sex"}]}, "another role"),
        ({"other_outcomes": [{"column": "s", "kind": "numeric"}]}, "another role"),
    ],
)
def test_outcomes_that_cannot_be_right_are_refused(keys, message):
    with pytest.raises(InputError, match=message):
        Plan(protected=["sex"], positive_is="adverse", score={"column": "s"}, **keys)
