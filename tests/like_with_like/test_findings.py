"""What is said of amounts, controls and outcomes."""

import re

import numpy as np
import pandas as pd
import pytest

from fairdash import Audit, Plan, run_audit
from fairdash.charts.spec import Bars
from fairdash.data.samples import SAMPLES
from fairdash.data.samples.prices import PLANTED_GAP
from fairdash.views.blocks import Bullets, Grid, walk
from fairdash.views.gaps.amounts import AMOUNTS, AMOUNTS_IN_STRATA
from fairdash.views.like_with_like.controls import CONTROLS
from fairdash.views.like_with_like.outcomes import OUTCOMES

SECTIONS = (AMOUNTS, AMOUNTS_IN_STRATA, CONTROLS, OUTCOMES)
ONLY = [metric for section in SECTIONS for metric in section.metrics]
PAY = {"protected": ["sex"], "positive_is": "favourable", "score": {"column": "pay", "unit": "£"}}


def audit(data, **keys):
    return run_audit(data, Plan(**keys), only=ONLY)


def heads(result):
    return [(finding.kind, finding.metric, finding.group) for finding in result.findings]


def staff(pay, size=1200):
    random = np.random.default_rng(0)
    woman = np.arange(size) % 3 == 0
    people = pd.DataFrame({"sex": np.where(woman, "F", "M"), "woman": woman, "noise": random.normal(0, 500, size)})
    people["senior"] = (random.random(size) < np.where(woman, 0.3, 0.6)).astype(int)
    people["years"] = random.normal(10, np.where(woman, 2, 3))
    people["noise"] -= people.groupby(["woman", "senior"]).noise.transform("mean")
    return people.assign(pay=lambda frame: 30_000 + pay(frame) + frame.noise)


def test_boston_leads_with_the_gap_that_survives(shared):
    result = audit(
        shared / "boston-mortgages.csv",
        protected=["afam"],
        positive_is="adverse",
        decision={"column": "deny", "positive": "yes"},
        columns={"ltv": {"from": "lvrat", "bands": [0.8, 0.9501]}},
        controls=["pirat", "hirat", "chist", "mhist", "phist", "insurance", "selfemp", "ltv"],
    )
    assert heads(result) == [("clear gap", "rate_difference", "yes")]
    said = ("28.3% against 9.3%", "After 8 controls, a gap of 8.4 points remains", "is 1.99")
    assert all(figure in result.findings[0].text for figure in said)


def test_the_professors_gap_is_unresolved_and_rank_is_suspect(shared):
    keys = PAY | {"score": {"column": "salary", "unit": "$"}}
    result = audit(
        shared / "professors-pay.csv", **keys, controls=["rank", "discipline", "yrs.since.phd", "yrs.service"]
    )
    assert heads(result)[0] == ("clear gap", "score_difference", "Female")
    said = (
        "$14,088",
        "After 4 controls, the gap is $4,783 (",
        "unresolved",
        "“rank” accounts for $9,057",
        "may itself carry the bias",
    )
    assert all(phrase in result.findings[0].text for phrase in said)


@pytest.mark.parametrize("cutoff", [None, 18])
def test_the_health_score_leads_with_understated_need(shared, cutoff):
    result = audit(
        shared / "health-risk.csv",
        protected=["race"],
        positive_is="favourable",
        score={"column": "risk_score", "cutoff": cutoff},
        outcome={"column": "chronic_conditions", "kind": "numeric"},
        other_outcomes=[{"column": "cost", "kind": "numeric"}],
    )
    assert heads(result)[0] == ("clear gap", "outcome_at_equal_score", "Black")
    assert "understates" in result.findings[0].claim
    assert re.search(r"average cost is higher by [^.]*, which is no clear difference", result.findings[0].text)


@pytest.mark.parametrize("unit", [None, "points of interest"])
def test_basis_points_planted_in_real_prices_are_found(shared, unit):
    loans = pd.read_csv(shared / "hmda-2024.csv", usecols=["derived_ethnicity", "rate_spread"])
    loans["rate_spread"] += 0.25 * (loans.derived_ethnicity == "Hispanic or Latino")
    score = {"column": "rate_spread", "unit": unit}
    result = audit(loans, protected=["derived_ethnicity"], positive_is="adverse", score=score)
    assert heads(result)[0] == ("clear gap", "score_difference", "Hispanic or Latino")


def test_the_pricing_sample_tells_the_planted_gap_from_the_one_that_credit_explains():
    sample = SAMPLES["pricing"]
    result = run_audit(sample.generate(), sample.plan, only=ONLY)
    assert heads(result)[0] == ("clear gap", "score_difference", "Highland")
    [adjusted] = [one for one in result.findings[0].comparisons if one.held_equal == "controls"]
    assert adjusted.gap.low < PLANTED_GAP < adjusted.gap.high and "remains" in result.findings[0].text
    [river] = [finding for finding in result.findings if finding.group == "River"]
    assert river.kind == "warning" and "fades" in river.claim and "may itself carry the bias" in river.text


@pytest.mark.parametrize("held", ["strata", "controls"])
def test_a_gap_that_grade_accounts_for_fades(held):
    [finding] = audit(staff(lambda people: 9000 * people.senior), **PAY, **{held: ["senior"]}).findings
    assert (finding.kind, finding.group) == ("warning", "F") and "fades" in finding.claim


@pytest.mark.parametrize("held", ["strata", "controls"])
def test_a_gap_hidden_by_grade_is_found(held):
    people = staff(lambda people: -9000 * people.senior - 2700 * people.woman)
    assert ("clear gap", "F") in [(kind, group) for kind, _, group in heads(audit(people, **PAY, **{held: ["senior"]}))]


def test_opposite_gaps_in_two_grades_are_both_told():
    people = staff(lambda people: people.woman * np.where(people.senior, -2100, 900))
    result = audit(people, **PAY, strata=["senior"])
    told = {one.first.group for finding in result.findings for one in finding.comparisons if one.where}
    assert told == {"F", "M"} and "no large gap" not in [finding.kind for finding in result.findings]


def test_a_gap_made_by_a_straight_line_is_not_claimed():
    result = audit(staff(lambda people: 100 * (people.years - 10) ** 2), **PAY, controls=["years"])
    assert result.find("adjusted_difference", "score", "sex", "F").p < 1e-6
    assert "adjusted_difference" not in [metric for _, metric, _ in heads(result)]
    assert "If numbers act through curves, it is £8.38" in result.findings[0].text


def test_a_gap_hidden_by_a_straight_line_prevents_an_all_clear():
    people = staff(lambda people: 100 * (people.years - 10) ** 2 + 500 * people.woman)
    assert ("possible gap", "adjusted_difference", "M") in heads(audit(people, **PAY, controls=["years"]))


def test_controls_that_could_not_be_applied_are_a_warning():
    result = audit(staff(lambda people: 0), **PAY, controls=["woman"])
    assert ("warning", "adjusted_difference", None) in heads(result)


def test_no_gap_is_an_all_clear_that_gives_its_bound():
    [finding] = audit(staff(lambda people: 0, size=6000), **PAY, controls=["years"]).findings
    assert finding.kind == "no large gap" and "95% interval" in finding.text


def test_an_adverse_score_harms_the_group_whose_outcome_it_overstates():
    random = np.random.default_rng(1)
    people = pd.DataFrame(
        {"sex": random.choice(["F", "M"], 6000, p=[0.3, 0.7]), "risk": random.uniform(0.2, 0.9, 6000)}
    )
    people["offended"] = (random.random(6000) < people.risk - 0.15 * (people.sex == "F")).astype(int)
    result = audit(
        people, protected=["sex"], positive_is="adverse", score={"column": "risk"}, outcome={"column": "offended"}
    )
    assert heads(result)[0] == ("clear gap", "outcome_at_equal_score", "F") and "overstates" in result.findings[0].claim


def test_estimated_groups_recover_the_adjusted_gap():
    random = np.random.default_rng(2)
    chance = random.beta(0.5, 1, 8000)
    people = pd.DataFrame({"F": chance, "M": 1 - chance, "years": random.normal(10, 3, 8000)})
    people["pay"] = 30_000 + 400 * people.years - 1000 * (random.random(8000) < chance) + random.normal(0, 500, 8000)
    attributes = {"sex": {"probabilities": {"F": "F", "M": "M"}}}
    row = audit(people, **PAY, controls=["years"], attributes=attributes).find(
        "adjusted_difference", "score", "sex", "F"
    )
    assert row.value == pytest.approx(-1000, abs=3 * row.extra["se"]) and "estimated" in row.note


def test_the_waterfall_runs_from_the_raw_gap_to_the_adjusted_one_in_a_reopened_result():
    people = staff(lambda people: 9000 * people.senior + 200 * people.years - 800 * people.woman).assign(same=1)
    result = Audit.from_json(audit(people, **PAY, controls=["years", "senior", "same"]).to_json())
    blocks = list(walk(CONTROLS.blocks(result)))
    [chart] = [block for block in blocks if isinstance(block, Bars)]
    [series], means = chart.series, people.groupby("sex").pay.mean()
    assert chart.categories == ["Raw gap", "senior *", "years", "After controls"]
    assert series.values[0] == series.starts[1] == pytest.approx(means.F - means.M)
    assert series.starts[-2] + series.values[-2] == pytest.approx(series.values[-1])
    [cautions] = [block for block in blocks if isinstance(block, Bullets)]
    assert [label for label, _ in cautions.parts()] == [
        "A control may be a proxy.",
        "Omitted factors.",
        "Left out as constant.",
    ]
    coefficients = next(block for block in blocks if isinstance(block, Grid) and block.title == "Coefficients")
    assert [row[0] for row in coefficients.rows] == ["sex: “F” against “M”", "Constant", "years", "senior"]
