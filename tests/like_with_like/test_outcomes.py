"""Outcome at equal score, and who would be selected by each outcome."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from fairdash import InputError, Plan, run_audit
from fairdash.metrics.like_with_like import outcomes

ONLY = ["outcome_at_equal_score", "selected_by_outcome"]


def patients(size=6000, seed=0):
    """The score is skewed, higher for B, right about cost, and short by 0.5 conditions and 10 points for B."""
    random = np.random.default_rng(seed)
    group = random.choice(["A", "B"], size, p=[0.7, 0.3])
    level = random.normal(0.5 * (group == "B"))
    return pd.DataFrame(
        {
            "group": group,
            "score": np.exp(level),
            "conditions": 3 + level + 0.5 * (group == "B") + random.normal(size=size),
            "cost": 100 * level**2 + random.normal(0, 50, size),
            "admitted": np.where(random.random(size) < 0.8 * expit(level) + 0.1 * (group == "B"), "yes", "no"),
        }
    )


def audit(people, **keys):
    plan = {
        "protected": ["group"],
        "positive_is": "favourable",
        "score": {"column": "score", "cutoff": 3},
        "outcome": {"column": "conditions", "kind": "numeric"},
        "other_outcomes": [{"column": "cost", "kind": "numeric"}, {"column": "admitted", "positive": "yes"}],
    }
    return run_audit(people, Plan(**plan | keys), only=ONLY)


def gap(result, outcome):
    return result.find("outcome_at_equal_score", outcome, "group", "B")


def test_planted_gaps_are_recovered_side_by_side():
    result = audit(patients())
    for outcome, truth, reach in (("conditions", 0.5, 0.07), ("cost", 0, 4), ("admitted", 0.1, 0.03)):
        row = gap(result, outcome)
        assert row.value == pytest.approx(truth, abs=3 * row.extra["se"]) and row.high - row.low < 2 * reach


def test_with_few_scores_each_is_held_exactly():
    people = patients().assign(score=lambda frame: frame.score.clip(upper=5).round(), b=lambda f: f.group == "B")
    within = people[["conditions", "b"]] - people.groupby("score")[["conditions", "b"]].transform("mean")
    assert gap(audit(people), "conditions").value == pytest.approx(within.conditions @ within.b / (within.b @ within.b))


def test_counting_a_large_file_in_narrow_bands_changes_nothing_that_is_shown(monkeypatch):
    people = patients(12_000)
    singly = gap(audit(people), "admitted")
    monkeypatch.setattr(outcomes, "_MOST_ROWS_FITTED_SINGLY", 100)
    counted = gap(audit(people), "admitted")
    assert [counted.value, counted.low, counted.n] == pytest.approx([singly.value, singly.low, singly.n], abs=1e-4)


def test_the_curve_gives_each_bands_mean():
    people = patients()
    top = audit(people).detail("outcome_curves", "group").query("outcome == 'cost' and group == 'B'").iloc[-1]
    expected = people.nlargest(120, "score").query("group == 'B'").cost
    assert (top["rank"], top.value, top.n) == pytest.approx((0.99, expected.mean(), len(expected)))


def test_ranking_by_an_outcome_selects_as_many():
    people = patients()
    result, selected = audit(people), people.query("score >= 3")
    row, top = (
        result.find("selected_by_outcome", "conditions", "group", "B"),
        people.nlargest(len(selected), "conditions"),
    )
    assert row.value * row.n == pytest.approx((top.group == "B").sum())
    assert row.extra["make_up"] == pytest.approx((top.group == "B").mean())
    assert row.extra["make_up_as_it_is"] == pytest.approx((selected.group == "B").mean())
    tied = result.find("selected_by_outcome", "admitted", "group", "B")
    assert tied.extra["make_up"] == pytest.approx((people.query("admitted == 'yes'").group == "B").mean())


def test_missing_outcomes_are_counted_and_text_is_refused():
    people = patients(500).astype({"cost": object})
    people.loc[:9, "cost"] = None
    assert any("“cost” has no value for 10 people" in warning for warning in audit(people).input.warnings)
    people.loc[20, "cost"] = "a great deal"
    with pytest.raises(InputError, match="“cost” is marked as numeric, but holds text: “a great deal”"):
        audit(people)


def test_outcomes_known_only_for_the_selected_rank_nobody():
    people = patients().assign(conditions=lambda frame: frame.conditions.where(frame.score >= 3))
    result = audit(people, other_outcomes=[])
    assert "same decision" in result.skipped["selected_by_outcome"]
    assert gap(result, "conditions").value == pytest.approx(0.5, abs=0.18)


def test_the_health_score(shared):
    plan = Plan(
        protected=["race"],
        positive_is="favourable",
        score={"column": "risk_score"},
        outcome={"column": "chronic_conditions", "kind": "numeric"},
        other_outcomes=[{"column": "cost", "kind": "numeric"}],
    )
    conditions, cost = run_audit(shared / "health-risk.csv", plan, only=ONLY).select("outcome_at_equal_score")
    assert [conditions.value, conditions.low, conditions.high] == pytest.approx([0.60, 0.52, 0.69], abs=0.01)
    assert [cost.value, cost.low, cost.high] == pytest.approx([177, -806, 1160], abs=40)
