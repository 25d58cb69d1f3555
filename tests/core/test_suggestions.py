import numpy as np
import pandas as pd
import pytest

from fairdash import run_audit
from fairdash.data.reading import read_path, read_table
from fairdash.data.samples import SAMPLES
from fairdash.data.suggesting.suggestions import (
    recorded_afterwards,
    suggest_features,
    suggest_for_subject,
    suggest_plan,
)


def test_a_well_named_file_needs_no_choices():
    sample = SAMPLES["lending"]
    keys = suggest_plan(read_table(sample.content(), sample.file_name))
    assert keys["protected"] == ["ethnicity", "sex", "age"]
    assert keys["score"] == {"column": "score", "cutoff": 0.5}
    assert keys["outcome"] == {"column": "repaid", "positive": ["yes"]}
    assert keys["positive_is"] == "favourable"
    assert keys["features"] == list(sample.plan.features)


@pytest.mark.parametrize(
    "restate",
    [
        lambda people: people["score"] * 1000,
        lambda people: (people["score"] > 0.6).map({True: "High", False: "Low"}),
        lambda people: people["repaid"].map({"yes": "A", "no": "B"}),
        lambda people: people.index + 1,
    ],
)
def test_a_column_that_restates_another_or_numbers_the_rows_is_no_feature(restate):
    people = SAMPLES["lending"].generate().head(600)
    table = read_table(people.assign(extra=restate(people)).to_csv(index=False).encode(), "people.csv")
    features = suggest_plan(table)["features"]
    assert "income" in features and "extra" not in features


def test_the_direction_is_left_open_when_no_name_tells_it():
    keys = suggest_plan(read_table(b"sex,score\nF,10\nM,20\nF,30\n", "people.csv"))
    assert "positive_is" not in keys and keys["score"] == {"column": "score"}


def test_codes_are_not_taken_for_quantities_or_groups(shared):
    keys = suggest_plan(read_path(shared / "hmda-2024.csv"))
    assert keys["attributes"]["applicant_age"] == {"unknown": ["8888"]}
    assert "loan_purpose" in keys["categorical"] and "loan_amount" not in keys["categorical"]


def test_compas_features_hold_nothing_that_restates_the_score(shared):
    table = read_path(shared / "compas.csv")
    keys = suggest_plan(table)
    assert (keys["protected"], keys["score"]["column"]) == (["race", "sex", "age"], "decile_score")
    features = suggest_features(table, keys | {"outcome": {"column": "two_year_recid"}})
    assert "priors_count" in features
    assert not [name for name in features if name in ("id", "age_cat", "is_recid", "score_text") or "decile" in name]


def test_nothing_recorded_after_the_decision_is_suggested():
    random = np.random.default_rng(1)
    approved = random.random(400) < 0.6
    people = pd.DataFrame(
        {
            "sex": random.choice(["F", "M"], 400),
            "approved": np.where(approved, "yes", "no"),
            "income": random.normal(50, 9, 400).round(1),
            "defaults": np.where(approved, 0, random.integers(0, 4, 400)),
            "margin": np.where(approved & (random.random(400) < 0.8), random.random(400).round(3), np.nan),
            "drawn": np.where(approved & (random.random(400) < 0.8), random.integers(1, 99, 400), 0),
            "servicer": np.where(approved, random.choice(["A", "B", "C", "N/A"], 400), "N/A"),
            "Closing date band": random.choice(["early", "late"], 400),
        }
    )
    table = read_table(people.to_csv(index=False).encode(), "loans.csv")
    keys = suggest_plan(table)
    assert recorded_afterwards(table, keys) == ["margin", "drawn", "servicer", "Closing date band"]
    assert keys["features"] == ["income", "defaults"]


def test_the_hmda_layout_needs_no_choices_for_denials_or_prices(shared):
    table = read_path(shared / "hmda-2024.csv")
    keys = suggest_plan(table)
    audit = run_audit(table, keys, only=["positive_rate"])
    race = audit.input.groupings[0]
    assert (audit.input.people, race.reference, race.unknown) == (1239, "White", 603)
    assert audit.find("positive_rate", None, "derived_race", "White").value == pytest.approx(109 / 410)
    after = {"purchaser_type", "interest_rate", "rate_spread", "hoepa_status", "denial_reason-1"}
    assert after <= set(recorded_afterwards(table, keys)) and not after & set(keys["features"])

    keys["wording"]["subject"] = "prices"
    priced = keys | suggest_for_subject(table, keys)
    assert (priced["score"]["column"], priced["decision"]) == ("rate_spread", None)
    made = (pd.read_csv(shared / "hmda-2024.csv")["action_taken"] == 1).sum()
    assert run_audit(table, priced, only=["unknown"]).input.people == made
    assert suggest_for_subject(table, keys | {"score": {"column": "interest_rate"}}) == {}


def test_the_subject_finds_pay_and_never_replaces_a_choice():
    table = read_table(b"sex,grade,Base salary\nF,1,100\nM,2,200\nF,1,150\n", "staff.csv")
    keys = suggest_plan(table) | {"wording": {"subject": "prices"}}
    suggested = suggest_for_subject(table, keys)
    assert (suggested["score"], suggested["positive_is"]) == ({"column": "Base salary"}, "favourable")
    assert "Base salary" not in suggested["features"]
    assert suggest_for_subject(table, keys | {"score": {"column": "grade"}}) == {}
