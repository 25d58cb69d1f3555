"""Means, medians and gaps in a score's own unit."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from fairdash import Plan, run_audit

ONLY = ["mean_score", "score_difference", "score_percent_difference", "stratified_score_difference"]


def staff(size=900, seed=0):
    random = np.random.default_rng(seed)
    sex = random.choice(["M", "F", "X"], size, p=[0.6, 0.3, 0.1])
    grade = random.binomial(5, np.where(sex == "F", 0.3, 0.5))
    pay = np.exp(random.normal(10.3 + 0.15 * grade - 0.05 * (sex == "F"), 0.1))
    return pd.DataFrame({"sex": sex, "grade": grade, "pay": pay.round(), "team": random.integers(0, 80, size)})


def audit(people, **keys):
    plan = {"protected": ["sex"], "positive_is": "favourable", "score": {"column": "pay", "unit": "£"}}
    return run_audit(people, Plan(**plan | {"attributes": {"sex": {"reference": "M"}}} | keys), only=ONLY)


def figure(result, metric, group="F"):
    return result.find(metric, None, "sex", group)


def test_means_medians_and_gaps_match_scipy():
    people = staff()
    result, (women, men) = audit(people), (people.pay[people.sex == sex] for sex in "FM")
    mean, gap = figure(result, "mean_score"), figure(result, "score_difference")
    assert (mean.value, mean.extra["median"], mean.n) == (pytest.approx(women.mean()), women.median(), len(women))
    assert (mean.low, mean.high) == pytest.approx(tuple(stats.ttest_1samp(women, 0).confidence_interval()))
    both = [stats.ttest_ind(women, men, equal_var=equal) for equal in (True, False)]
    assert gap.p == pytest.approx(max(test.pvalue for test in both))
    assert gap.low == pytest.approx(min(test.confidence_interval().low for test in both))
    assert gap.extra["total"] == pytest.approx(women.sum() - len(women) * men.mean())
    assert gap.extra["median_difference"] == women.median() - men.median()
    assert figure(result, "score_percent_difference").value == pytest.approx(stats.gmean(women) / stats.gmean(men) - 1)


def test_per_cent_needs_amounts_above_zero():
    people = staff()
    assert "above 0" in audit(people.assign(pay=people.pay - 40_000)).skipped["score_percent_difference"]


def test_counts_give_what_their_rows_would():
    counted = staff(200).assign(count=np.random.default_rng(1).integers(1, 6, 200))
    short = audit(counted, count="count", strata=["grade"])
    long = audit(counted.loc[counted.index.repeat(counted["count"])], strata=["grade"])
    for ours, theirs in zip(short.results, long.results, strict=True):
        assert [ours.value, ours.low, ours.p, ours.n] == pytest.approx([theirs.value, theirs.low, theirs.p, theirs.n])
        assert ours.extra == pytest.approx(theirs.extra)
    pd.testing.assert_frame_equal(short.detail("score_distribution", "sex"), long.detail("score_distribution", "sex"))


def test_each_distribution_holds_its_whole_group():
    people = staff().assign(pay=lambda frame: frame.pay.mask(frame.team == 0))
    drawn = audit(people).detail("score_distribution", "sex").groupby("group")
    assert drawn.n.sum().to_dict() == people.dropna().sex.value_counts().to_dict()
    assert drawn.share.sum().tolist() == pytest.approx([1, 1, 1])


@pytest.mark.parametrize("clustered", [False, True])
def test_within_strata_is_least_squares_with_a_level_for_each(clustered):
    people = staff().assign(weight=lambda frame: 1 + clustered * (frame.team % 3))
    people.loc[people.query("sex == 'F'").index[:7], "grade"] = 9
    pair = people.query("sex != 'X'").groupby("grade").filter(lambda grade: grade.sex.nunique() == 2)
    model = smf.wls("pay ~ I(1 * (sex == 'F')) + C(grade)", pair, weights=pair.weight)
    robust = model.fit(cov_type="cluster", cov_kwds={"groups": pair.team}) if clustered else model.fit(cov_type="HC1")
    design = {"cluster": "team", "weight": "weight"} if clustered else {}
    row = figure(audit(people, strata=["grade"], **design), "stratified_score_difference")
    assert row.value == pytest.approx(robust.params.iloc[-1])
    assert row.extra["se"] == pytest.approx(
        max(robust.bse.iloc[-1], model.fit().bse.iloc[-1]), rel=0.1 * clustered + 1e-6
    )
    assert row.n == (pair.sex == "F").sum() and "7 of" in row.note


def test_strata_that_disagree_are_noticed():
    people = staff().assign(pay=lambda frame: 30_000 + 10 * frame.team)
    turned = people.assign(pay=people.pay + np.where(people.grade < 2, 500, -500) * (people.sex == "F"))
    same, different = (
        figure(audit(each, strata=["grade"]), "stratified_score_difference") for each in (people, turned)
    )
    assert different.extra["p_same_in_strata"] < 1e-6 < 0.05 < same.extra["p_same_in_strata"]


def test_a_fixed_scale_has_exactly_no_gap_within_grade():
    people = staff().assign(pay=lambda frame: 30_000.1 + 1234.7 * frame.grade)
    row = figure(audit(people, strata=["grade"]), "stratified_score_difference")
    assert (row.value, row.p) == (0, 1)


def test_a_group_without_scores_or_shared_strata_is_undefined():
    people = staff().assign(pay=lambda frame: frame.pay.mask(frame.sex == "X"), site=lambda frame: frame.sex == "F")
    result = audit(people, strata=["site"])
    assert figure(result, "score_difference", "X").note == "Nobody in “X” has a score."
    assert "shares no stratum" in figure(result, "stratified_score_difference").note
