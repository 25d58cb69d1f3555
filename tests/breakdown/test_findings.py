import numpy as np
import pandas as pd
import pytest

from fairdash import run_audit
from fairdash.data.samples import SAMPLES

ASKED = ["rate_difference", "rate_gap_spread", "rate_gap_trend", "rate_gap_change", "stage_part", "funnel_ratio"]
COUNTED = {
    "protected": ["group"],
    "positive_is": "favourable",
    "decision": {"counts": {"positive": "hired", "total": "people"}},
    "attributes": {"group": {"reference": "A"}},
}
BY_JOB = COUNTED | {"segments": {"by": ["job"]}}


def findings_of(rows, plan=BY_JOB, column="job", only=ASKED):
    return run_audit(pd.DataFrame(rows, columns=[column, "group", "hired", "people"]), plan, only=only).findings


def of_kind(findings, kind):
    return [finding for finding in findings if finding.kind == kind]


def places(findings):
    """Each group with a clear gap, beside each part of the file in which its story shows one."""
    told = [(f.group, one) for f in of_kind(findings, "clear gap") for one in f.comparisons]
    return {(group, *one.scope.part.values()) for group, one in told if one.harm.low > 0}


def fifty_jobs(seed, halved_in=None):
    draw, rates = np.random.default_rng(seed), np.resize([0.1, 0.3, 0.6], 50)
    return [
        (f"job {job}", group, draw.binomial(200, rate / (1 + (job == halved_in and group == "B"))), 200)
        for job, rate in enumerate(rates)
        for group in "AB"
    ]


def test_a_gap_in_one_of_fifty_segments_is_found_and_named():
    (found,) = [finding for finding in of_kind(findings_of(fifty_jobs(0, halved_in=8)), "clear gap") if finding.scope]
    assert (found.group, found.scope) == ("B", {"job": "job 8"})
    assert found.claim.startswith("Where job is “job 8”, people whose group is “B” were hired less often than")
    assert "also clear" not in found.text


@pytest.mark.slow
def test_fifty_fair_segments_seldom_give_a_clear_gap():
    assert sum(bool(of_kind(findings_of(fifty_jobs(seed)), "clear gap")) for seed in range(10)) <= 1


def test_gaps_that_cancel_between_segments_give_no_all_clear():
    rows = [("X", "A", 3000, 5000), ("X", "B", 1000, 5000), ("Y", "A", 1000, 5000), ("Y", "B", 3000, 5000)]
    findings = findings_of(rows)
    assert {(f.group, f.scope["job"]) for f in of_kind(findings, "clear gap")} == {("B", "X"), ("A", "Y")}
    assert len(findings) == 2
    assert "from 40.0 points where job is “Y” to 40.0 points the other way where job is “X”" in findings[-1].text
    assert not of_kind(findings, "no large gap")


def test_a_gap_in_a_segment_without_the_reference_group_is_found():
    rows = [("X", group, 20_000, 50_000) for group in "ABC"] + [("Y", "B", 160, 200), ("Y", "C", 40, 200)]
    (found,) = of_kind(findings_of(rows), "clear gap")
    assert (found.group, found.compared_with, found.scope) == ("C", "B", {"job": "Y"})


def test_a_large_fair_file_in_segments_gets_its_all_clear():
    (found,) = findings_of([(job, group, 4000, 10_000) for job in "XYZ" for group in "AB"])
    assert found.kind == "no large gap"


def test_a_segment_is_not_singled_out_for_a_gap_that_is_everywhere():
    [found] = findings_of([(job, group, 400 - 150 * (group == "B"), 1000) for job in "XY" for group in "AB"])
    assert found.scope is None
    assert found.text.endswith("The gap in the share hired runs the same way in each job: “X” and “Y”.")


def with_outcomes(hired, did_well):
    """Both by job and group: how many of 1,000 were hired, and how many in ten of those did well."""
    rows = [
        (*cell, decision, outcome, round(2 * people * (in_ten if outcome else 10 - in_ten)))
        for cell, of_1000 in hired.items()
        for decision, people, in_ten in ((1, of_1000, did_well[cell]), (0, 1000 - of_1000, 5))
        for outcome in (0, 1)
    ]
    frame = pd.DataFrame(rows, columns=["job", "group", "hired", "did_well", "people"])
    plan = BY_JOB | {"decision": {"column": "hired"}, "outcome": {"column": "did_well"}, "count": "people"}
    return run_audit(frame, plan, only=ASKED).findings


def test_a_story_of_errors_never_passes_the_decisions_figures_off_as_its_own():
    hired = {("X", "A"): 600, ("X", "B"): 560, ("Y", "A"): 400, ("Y", "B"): 440}
    story, _, warning = with_outcomes(hired, {cell: 9 if "B" in cell else 6 for cell in hired})
    assert story.claim.startswith("Among those whose “did_well” is not “1”, people whose group is “B”")
    assert "the share hired among those whose “did_well” is not “1” runs the same way in each job" in story.figures
    assert "differs by" not in story.figures
    assert warning.claim.startswith("The gap in the share hired between") and "differs by job" in warning.claim


def test_a_story_of_scores_is_finished_before_it_turns_to_the_decision():
    people = pd.DataFrame({"sex": ["F", "M"] * 1000, "hired": [0, 0, 1, 1] * 500, "score": np.arange(2000) % 7.0})
    people["score"] -= 2 * (people["sex"] == "F")
    plan = {"protected": ["sex"], "positive_is": "favourable", "decision": {"column": "hired"}}
    story = run_audit(people, plan | {"score": {"column": "score"}}, only=["score_difference", *ASKED]).findings[0]
    assert story.text.endswith("The medians are 1.00 and 3.00. Overall, the share hired is 50.0% against 50.0%.")


def test_a_gap_in_errors_that_lies_in_one_segment_is_not_called_even():
    hired = {("X", "A"): 500, ("X", "B"): 500, ("Y", "A"): 500, ("Y", "B"): 500}
    story, _ = with_outcomes(hired, {("X", "A"): 6, ("X", "B"): 9, ("Y", "A"): 6, ("Y", "B"): 6.02})
    assert story.figures.endswith("is not “1” is clear in “X”.") and "same way" not in story.figures


def test_a_column_that_is_both_stratum_and_segment_repeats_no_sentence():
    rows = [("X", "A", 500, 1000), ("X", "B", 300, 1000), ("Y", "A", 300, 1000), ("Y", "B", 500, 1000)]
    story = findings_of(rows, BY_JOB | {"strata": ["job"]}, only=[*ASKED, "stratum_difference"])[0]
    assert "differs between strata" in story.figures and story.text.count(story.claim) == 1


def test_a_range_that_ends_in_a_small_segment_says_so():
    rows = [("X", "A", 600, 1000), ("X", "B", 300, 1000), ("Y", "A", 100, 1000), ("Y", "B", 18, 20)]
    text = findings_of(rows)[0].text
    assert "(30.0% against 60.0%, or 0.50 times as often) to 80.0 points the other way" in text
    assert "where job is “Y” (among few people)." in text


def test_a_gap_in_amounts_is_found_in_its_segment(applicants):
    frame = applicants()
    frame.loc[(frame["job"] == "Nurse") & (frame["sex"] == "F"), "pay"] *= 0.85
    plan = {"protected": ["sex"], "positive_is": "favourable", "score": {"column": "pay", "unit": "$"}}
    findings = run_audit(frame, plan | {"segments": {"by": ["job"]}}, only=["score_difference"]).findings
    assert ("F", "Nurse") in places(findings) and "“Nurse”" in findings[0].text


def by_year(gaps):
    return [
        (f"{2020 + at}-06-01", group, 1000 - gap * (group == "B"), 2000)
        for at, gap in enumerate(gaps)
        for group in "AB"
    ]


@pytest.mark.parametrize(
    ("positive_is", "ground"), [("favourable", "losing ground to"), ("adverse", "gaining ground on")]
)
def test_a_trend_is_told_in_the_right_direction(positive_is, ground):
    plan = COUNTED | {"segments": {"by": ["day"], "period": "year"}, "positive_is": positive_is}
    (story,) = findings_of(by_year([0, 100, 200, 300]), plan, "day")
    worse, better = "BA" if positive_is == "favourable" else "AB"
    assert f"“{worse}” are losing ground to those whose group is “{better}”, by 5.0 points a year" in story.figures
    (trend,) = of_kind(findings_of(by_year([-60, -20, 20, 60]), plan, "day"), "warning")
    assert trend.claim == f"People whose group is “B” are {ground} those whose group is “A” over time."


def test_a_change_on_the_named_date_is_told_with_both_gaps():
    plan = COUNTED | {"segments": {"by": ["day"], "period": "year", "change_on": "2022-01-01"}}
    text = findings_of(by_year([0, 0, 400, 400]), plan, "day")[0].text
    assert (
        "The gap in the share hired was 0.0 points before 2022-01-01, and 20.0 points from then on (p < 0.001)." in text
    )


@pytest.mark.parametrize(("positive_is", "worse"), [("adverse", "B"), ("favourable", "A")])
def test_who_fares_worse_against_a_population_follows_what_selection_means(positive_is, worse):
    plan = {
        "protected": ["group"],
        "positive_is": positive_is,
        "attributes": {"group": {"population": {"A": 8, "B": 2}}},
    }
    (found,) = run_audit(
        pd.DataFrame({"group": ["A"] * 120 + ["B"] * 80}), plan, only=["representation_ratio"]
    ).findings
    assert (found.kind, found.group) == ("clear gap", worse)
    assert found.claim.endswith(f"{'2.67' if worse == 'B' else '0.38'} times as often.")
    assert "“B” make up 40.0% of the file and 20.0% of the population: about 40 more" in found.text
    assert found.text.endswith("This is only as apt as the population given.")


@pytest.mark.slow
def test_the_recruitment_sample_shows_what_was_planted_in_it():
    sample = SAMPLES["recruitment"]
    audit = run_audit(sample.generate(), sample.plan, only=ASKED)
    planted = {("Female", "Driver"), ("Female", "Interview"), ("Black or African American", "Screening")}
    assert planted <= places(audit.findings)
    assert audit.find("rate_gap_change", "change", "race", "Black or African American").high < 0
    assert not audit.input.warnings
