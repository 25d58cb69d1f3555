import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from fairdash import Plan, run_audit
from fairdash.views.breakdown.periods import PERIODS

SHOWN = ["positive_rate", "rate_difference", "rate_ratio", "segment_size", "mean_score", "score_difference"]
SHOWN += PERIODS.metrics


def by(period, **more):
    return {"segments": {"by": ["applied"], "period": period, **more}}


def periods(audit):
    return {row.scope["applied"]: row for row in audit.select("segment_size", scope=...)}


@pytest.mark.parametrize(("period", "code"), [("month", "M"), ("quarter", "Q"), ("year", "Y")])
def test_periods_are_those_of_the_calendar(applicants, hiring_plan, period, code):
    frame = applicants()
    expected = pd.to_datetime(frame["applied"]).dt.to_period(code).astype(str).str.replace("Q", "-Q").value_counts()
    found = periods(run_audit(frame, hiring_plan | by(period), only=["segment_size"]))
    assert [(label, row.value) for label, row in found.items()] == sorted(expected.items())


@pytest.mark.parametrize(
    ("days", "incomplete"),
    [
        (pd.bdate_range("2021-01-04", "2021-12-31"), []),
        (pd.date_range("2021-01-20", "2021-11-15"), ["2021-Q1", "2021-Q4"]),
        (pd.date_range("2021-01-01", "2021-12-01", freq="MS"), []),
        (pd.date_range("2021-02-01", "2021-11-01", freq="MS"), ["2021-Q1", "2021-Q4"]),
    ],
)
def test_a_period_that_the_file_covers_in_part_is_marked(applicants, hiring_plan, days, incomplete):
    frame = applicants(800).assign(applied=np.resize(days, 800))
    found = periods(run_audit(frame, hiring_plan | by("quarter"), only=["segment_size"]))
    assert [label for label, row in found.items() if row.extra["incomplete"]] == incomplete


def test_rows_without_a_date_are_counted_and_stay_out_of_the_trend(applicants, hiring_plan):
    frame = applicants()
    frame.loc[:39, "applied"] = ["", "unknown"] * 20
    audit = run_audit(frame, hiring_plan | by("quarter"), only=SHOWN)
    assert periods(audit)["(no date)"].value == 40
    assert any("No date can be read in “applied” for 40 people" in warning for warning in audit.input.warnings)
    without = run_audit(frame[40:], hiring_plan | by("quarter"), only=SHOWN)
    assert audit.select("rate_gap_trend") == without.select("rate_gap_trend")


def test_a_gap_that_grows_evenly_has_that_slope(hiring_plan):
    rows = [
        (f"{2019 + year}-06-01", sex, 500 - 30 * year * (sex == "F"), 1000) for year in (0, 1, 2, 4) for sex in "MF"
    ]
    plan = hiring_plan | by("year") | {"decision": {"counts": {"positive": "hired", "total": "people"}}}
    audit = run_audit(pd.DataFrame(rows, columns=["applied", "sex", "hired", "people"]), plan, only=SHOWN)
    trend = audit.find("rate_gap_trend", None, "sex", "F")
    assert trend.value == pytest.approx(-0.03)
    assert trend.high - trend.value == pytest.approx(1.96 * np.sqrt(0.25 * 2 / 1000 / 8.75), rel=0.02)


@pytest.mark.parametrize("cluster", [None, "person"])
def test_the_change_is_a_difference_in_differences(applicants, hiring_plan, cluster, said):
    draw, frame = np.random.default_rng(1), applicants(4000).assign(person=np.arange(4000) // 4)
    frame["sex"] = np.where(frame["person"] % 5 < 2, "F", "M")
    frame["after"] = frame["applied"] >= "2024-02-10"
    frame["pay"] = draw.normal(100, 8, 1000).repeat(4) + draw.normal(0, 4, 4000)
    frame["pay"] -= 3 * (frame["after"] & (frame["sex"] == "F"))
    plan = hiring_plan | by("quarter", change_on="2024-02-10") | {"cluster": cluster}
    audit = run_audit(frame, plan | {"decision": None, "score": {"column": "pay"}}, only=SHOWN)
    errors = {"cov_type": "cluster", "cov_kwds": {"groups": frame["person"]}} if cluster else {"cov_type": "HC1"}
    fit = smf.ols("pay ~ I(sex == 'F') * after", frame).fit(**errors)
    before, after, change = (audit.find("score_gap_change", form, "sex", "F") for form in ("before", "after", "change"))
    assert (before.value, change.value) == pytest.approx(fit.params.iloc[[1, 3]].tolist())
    assert after.value == pytest.approx(before.value + change.value)
    assert 0.99 < (change.high - change.value) / (1.96 * fit.bse.iloc[3]) < 1.15
    assert "A change at that date need not be caused by" in said(PERIODS.blocks(audit))


def test_a_date_outside_the_file_is_explained(applicants, hiring_plan, said):
    audit = run_audit(applicants(), hiring_plan | by("year", change_on="2030-01-01"), only=SHOWN)
    shown = said(PERIODS.blocks(audit))
    assert "Needs people on both sides of 2030-01-01, and “applied” runs from 2023-01-01 to 2024-12-31." in shown
    assert "Fewer than 3 periods" in shown


def test_a_date_survives_saving_the_plan(hiring_plan):
    plan = Plan(**hiring_plan | by("year", change_on="2024-07-01"))
    assert Plan.from_toml(plan.to_toml().replace('"2024-07-01"', "2024-07-01")) == plan
