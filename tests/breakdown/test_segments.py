import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from fairdash import Audit, InputError, run_audit
from fairdash.metrics import registry
from fairdash.stats.breakdown.part_gaps import CorrelatedEstimates
from fairdash.views.blocks import Grid
from fairdash.views.breakdown.segments import SEGMENTS

REPEATED = [metric.key for metric in registry.METRICS if "segment" in metric.repeated_for]
SHOWN = ["positive_rate", "rate_difference", "rate_ratio", *SEGMENTS.metrics]
BY_JOB = {"segments": {"by": ["job"]}}


def figures(rows):
    return {
        (row.form, row.attribute, row.group): np.array([row.value, row.low, row.high, row.p, row.n], float)
        for row in rows
    }


@pytest.mark.slow
@pytest.mark.parametrize("design", [{}, {"cluster": "person", "weight": "weight"}])
def test_a_segment_has_the_figures_of_an_audit_filtered_to_it(applicants, hiring_plan, design):
    frame = applicants(1500, jobs=("Nurse", "Driver"))
    frame = frame.assign(person=frame.index // 3, weight=1 + frame.index % 4, stayed=frame.index % 2)
    plan = hiring_plan | design | {"score": {"column": "pay", "unit": "$"}, "controls": ["years"]}
    plan |= {"outcome": {"column": "stayed"}, "protected": ["sex", "race"]}
    plan |= {"local_law_144": {"sex": "sex", "race": "race"}}
    whole = run_audit(frame, plan | BY_JOB, only=REPEATED)
    filtered = run_audit(frame, plan | {"filter": {"job": ["Nurse"]}}, only=REPEATED)
    assert {"score_difference", "adjusted_difference", "local_law_144", "equalised_odds"} <= set(filtered.computed)
    for key in filtered.computed:
        found, expected = figures(whole.select(key, scope={"job": "Nurse"})), figures(filtered.select(key))
        assert found.keys() == expected.keys(), key
        # The p-values of gaps over several groups come from random draws, which depend on the groups' order.
        exact = slice(None) if all(group for _, _, group in found) else slice(0, 3)
        for names in expected:
            assert found[names][exact] == pytest.approx(expected[names][exact], rel=1e-6, nan_ok=True), (key, names)


def test_the_callback_gap_holds_in_both_cities(shared):
    plan = {"protected": ["race"], "positive_is": "favourable", "decision": {"column": "received_callback"}}
    plan |= {"cluster": "job_ad_id", "segments": {"by": ["job_city"]}, "attributes": {"race": {"reference": "white"}}}
    audit, frame = run_audit(shared / "callbacks.csv", plan, only=SHOWN), pd.read_csv(shared / "callbacks.csv")
    for city, rows in frame.groupby("job_city"):
        fit = smf.ols("received_callback ~ I(race == 'black')", rows).fit(
            cov_type="cluster", cov_kwds={"groups": rows["job_ad_id"]}
        )
        gap = audit.find("rate_difference", "positive_rate", "race", "black", {"job_city": city})
        assert (gap.value, gap.extra["se"]) == pytest.approx((fit.params.iloc[1], fit.bse.iloc[1]), rel=1e-3)
        assert gap.high < 0
    assert audit.find("rate_gap_spread", "job_city", "race", "black").p > 0.2


def test_berkeleys_departments_differ_and_the_widest_comes_first(shared, said):
    plan = {"protected": ["Gender"], "positive_is": "favourable", "count": "Freq", "segments": {"by": ["Dept"]}}
    plan["decision"] = {"column": "Admit", "positive": ["Admitted"]}
    blocks = SEGMENTS.blocks(run_audit(shared / "berkeley-counts.csv", plan, only=SHOWN))
    grid = next(block for block in blocks if isinstance(block, Grid))
    assert grid.text()[0][2].startswith("20.3 points")
    assert grid.text()[-2][0] == "B"
    assert grid.text()[-2][2].endswith("small")
    assert "The gap differs by Dept for “Female”" in said(blocks)


def test_the_test_of_difference_is_cochrans_q():
    gaps, variances = np.array([0.1, -0.05, 0.2, 0.0]), np.array([0.004, 0.002, 0.01, 0.003])
    q = ((gaps - np.average(gaps, weights=1 / variances)) ** 2 / variances).sum()
    spread = CorrelatedEstimates(gaps, variances).heterogeneity(seed=0)
    assert (spread.widest, spread.p) == pytest.approx((0.25, stats.chi2.sf(q, 3)))


def test_segments_keep_the_whole_files_reference_and_count_every_row(applicants, hiring_plan, said):
    frame = applicants(600)
    frame.loc[frame["job"] == "Nurse", "sex"] = "F"
    frame.loc[:9, "job"], frame.loc[10:19, "job"] = "", " nurse"
    frame.loc[10:19, "sex"] = "F"
    audit = run_audit(frame, hiring_plan | BY_JOB, only=SHOWN)
    sizes = {row.scope["job"]: row.value for row in audit.select("segment_size", scope=...)}
    assert (sorted(sizes), sizes["(missing)"], sum(sizes.values())) == (
        ["(missing)", "Clerk", "Driver", "Nurse"],
        10,
        600,
    )
    assert audit.find("rate_difference", "positive_rate", "sex", "F", {"job": "Nurse"}).value is None
    assert "Nurse | nobody | undefined" in said(SEGMENTS.blocks(audit))
    assert Audit.from_json(audit.to_json()).results == audit.results


def test_estimated_groups_are_estimated_within_each_segment(applicants, hiring_plan):
    frame = applicants().assign(chance=np.random.default_rng(2).beta(0.3, 0.3, 3000))
    frame = frame.assign(rest=1 - frame["chance"])
    origin = {"probabilities": {"X": "chance", "Y": "rest"}, "reference": "Y"}
    plan = hiring_plan | BY_JOB | {"protected": ["origin"], "attributes": {"origin": origin}}
    audit = run_audit(frame, plan, only=SHOWN)
    slopes = {job: np.polyfit(rows["chance"], rows["hired"], 1)[0] for job, rows in frame.groupby("job")}
    found = {row.scope["job"]: row.value for row in audit.select("rate_difference", scope=...) if row.scope}
    assert found == pytest.approx(slopes)
    assert audit.find("rate_gap_spread", "job", "origin", "X").value == pytest.approx(np.ptp([*slopes.values()]))


def test_a_limit_covers_every_segment(applicants, hiring_plan):
    frame = applicants()
    frame.loc[(frame["job"] == "Nurse") & (frame["sex"] == "F"), "hired"] *= frame["years"] % 2
    limit = {"metric": "impact_ratio", "form": "vs_reference", "min": 0.7}
    audit = run_audit(frame, hiring_plan | BY_JOB | {"limits": [limit]}, only=["impact_ratio"])
    assert [each.result.scope for each in audit.limits if each.reading == "beyond"] == [{"job": "Nurse"}]


def test_a_further_measure_is_repeated_on_request(applicants, hiring_plan):
    plan = hiring_plan | {"score": {"column": "pay"}}
    frame, nurses = applicants(600), {"job": "Nurse"}
    assert not run_audit(frame, plan | BY_JOB, only=["ks"]).select("ks", scope=nurses)
    asked = run_audit(frame, plan | {"segments": {"by": ["job"], "also": ["ks"]}}, only=["ks"])
    pay = frame[frame["job"] == "Nurse"].groupby("sex")["pay"].apply(list)
    assert asked.select("ks", scope=nurses)[0].value == pytest.approx(stats.ks_2samp(*pay).statistic)


@pytest.mark.parametrize(
    ("segments", "message"),
    [
        ({"by": []}, "needs a column"),
        ({"by": ["sex"]}, "protected attribute"),
        ({"by": ["hired"]}, "is the decision"),
        ({"by": ["jobs"]}, "no column “jobs”"),
        ({"by": ["pay"]}, "500 segments at most"),
        ({"by": ["applied"]}, "need a period"),
        ({"by": ["job"], "period": "year"}, "need a column of dates"),
        ({"by": ["job"], "change_on": "2024-01-01"}, "needs a date column"),
        ({"by": ["job"], "also": ["nonsense"]}, "“nonsense”"),
    ],
)
def test_segments_that_cannot_be_made_are_refused(applicants, hiring_plan, segments, message):
    with pytest.raises(InputError, match=message):
        run_audit(applicants(600), hiring_plan | {"segments": segments}, only=SHOWN)
