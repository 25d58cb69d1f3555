"""The record of a comparison, and the sentences that are made from it."""

import re

import numpy as np
import pandas as pd
import pytest

from fairdash import Plan, run_audit
from fairdash.comparisons import comparison_of
from fairdash.findings.sentences import claim
from fairdash.plan.groups import people_in


def counted(rows, columns=("group",), only=("rate_difference",), **keys):
    plan = {
        "protected": ["group"],
        "positive_is": "favourable",
        "decision": {"counts": {"positive": "hired", "total": "people"}},
    }
    return run_audit(pd.DataFrame(rows, columns=[*columns, "hired", "people"]), plan | keys, only=only)


@pytest.mark.parametrize("seed", range(12))
def test_every_claim_agrees_with_the_counts_whichever_way_it_is_turned(seed):
    draw = np.random.default_rng(seed)
    sizes = dict(zip("ABC", draw.integers(40, 400, 3).tolist(), strict=True))
    hits = {group: int(draw.integers(1, size)) for group, size in sizes.items()}
    positive_is = ("favourable", "adverse")[seed % 2]
    audit = counted([(group, hits[group], sizes[group]) for group in sizes], positive_is=positive_is)
    for row in audit.select("rate_difference"):
        comparison = comparison_of(audit, row)
        for told in (comparison, comparison.turned()):
            first, second = (hits[group] / sizes[group] for group in told.groups)
            assert told.gap.value == pytest.approx(first - second) and told.ratio.value == pytest.approx(first / second)
            assert told.gap.low < told.gap.value < told.gap.high and told.ratio.low < told.ratio.value < told.ratio.high
            assert (told.harm.value > 0) == ((first < second) == (positive_is == "favourable"))
            often = "more" if first > second else "less"
            assert re.search(f"“{told.groups[0]}” were .* {often} often than .*“{told.groups[1]}”", claim(audit, told))


@pytest.mark.parametrize(
    ("attribute", "group", "noun", "expected"),
    [
        ("sex", "F", "", "women"),
        ("Gender", "Male", "applicants", "male applicants"),
        ("derived_race", "Black or African American", "", "Black or African American people"),
        ("race", "Other", "", "people whose race is Other"),
        ("ethnicity", "Not Hispanic", "", "people whose ethnicity is Not Hispanic"),
        ("Victim", "White", "cases", "cases whose victim is White"),
        ("victim_race", "White", "", "people whose victim_race is White"),
        ("race", "Black", "stops", "stops whose race is Black"),
        ("age", "25 - 45", "", "people aged 25 - 45"),
        ("sex", "2", "", "people whose sex is “2”"),
    ],
)
def test_a_group_is_named_naturally_only_where_that_is_safe(attribute, group, noun, expected):
    plan = Plan(protected=[attribute], positive_is="adverse", wording={"people": noun})
    assert people_in(plan, attribute, group) == expected


def test_every_other_clear_gap_is_named_with_its_direction():
    rows = [("A", 1000, 2000), *((group, 300, 1000) for group in "BCDE"), ("F", 700, 1000)]
    first = counted(rows).findings[0]
    assert "People whose group is “E” were hired less often than people whose group is “A”." in first.text
    assert "People whose group is “F” were hired more often than people whose group is “A”." in first.text


def test_a_group_called_joint_ranks_like_any_other():
    rows = [(group, sex, 2500 - 1000 * (group == "Joint"), 5000) for group in ("Single", "Joint") for sex in "FM"]
    found = counted(rows, ("group", "sex"), protected=["sex", "group"]).findings
    assert [(finding.kind, finding.group) for finding in found] == [("clear gap", "Joint"), ("no large gap", None)]


def test_a_gap_that_differs_by_segment_says_how():
    rows = [("A", "X", 600, 1000), ("B", "X", 400, 1000), ("A", "Y", 600, 1000), ("B", "Y", 550, 1000)]
    [found] = counted(
        rows, ("group", "job"), only=["rate_difference", "rate_gap_spread"], segments={"by": ["job"]}
    ).findings
    assert "from 20.0 points where job is “X” (40.0% against 60.0%, or 0.67 times as often) to 5.0 points" in found.text


def test_a_decision_leads_a_population_and_being_in_the_file_has_its_own_words():
    population = {"group": {"population": {"Female": 50, "Male": 50}}}
    rows = [("Female", 100, 1000), ("Male", 250, 500)]
    hired, applied = counted(rows, only=["rate_difference", "representation_ratio"], attributes=population).findings
    assert hired.group == "Female" and "were hired less often" in hired.claim
    assert "hired" not in applied.claim and "Female were in the file more often" in applied.claim
    assert applied.group is None


def test_one_favoured_combination_leads_and_blocks_both_all_clears():
    rows = [(group, sex, 300 if (group, sex) == ("A", "M") else 100, 1000) for group in "AB" for sex in "FM"]
    found = counted(
        rows, ("group", "sex"), only=["rate_difference", "interaction"], protected=["group", "sex"]
    ).findings
    assert found[0].claim == "Men whose group is “A” were hired more often than everyone else: 30.0% against 10.0%."
    assert "30.0% against 10.0% among men, and 10.0% against 10.0% among women" in found[0].figures
    assert "The gap by group depends on sex" in found[0].figures and found[0].columns >= {"group", "sex"}


def test_a_gap_after_controls_is_not_clear_where_the_groups_do_not_overlap():
    draw = np.random.default_rng(0)
    is_b = np.arange(3000) % 3 == 0
    years = draw.normal(np.where(is_b, 4, 12), 1.2)
    people = pd.DataFrame({"group": np.where(is_b, "B", "A"), "years": years})
    people["pay"] = 30_000 + 100 * years - 3000 * is_b + draw.normal(0, 300, 3000)
    plan = Plan(protected=["group"], positive_is="favourable", score={"column": "pay", "unit": "$"}, controls=["years"])
    [found] = run_audit(people, plan, only=["adjusted_difference"]).findings
    assert found.metric == "score_difference" and "The controls cannot settle it" in found.text
    assert "remains" not in found.text


def test_pay_is_lower_by_a_share_of_the_other_groups():
    people = pd.DataFrame({"sex": ["F", "M"] * 200, "pay": np.tile([14_000, 20_000, 16_000, 30_000], 100)})
    plan = Plan(protected=["sex"], positive_is="favourable", score={"column": "pay", "unit": "$"})
    found = run_audit(people, plan.replace(attributes={"sex": {"reference": "M"}}), only=["score_difference"]).findings
    assert found[0].claim == "Average pay was 40.0% lower for women than for men: $15,000 against $25,000."


def test_no_all_clear_while_a_large_group_has_no_figure():
    people = pd.DataFrame({"group": ["A", "B"] * 6000 + ["C"] * 200, "hired": ["1", "1", "0", "0"] * 3000 + [""] * 200})
    plan = Plan(protected=["group"], positive_is="favourable", decision={"column": "hired"})
    [found] = run_audit(people, plan, only=["rate_difference"]).findings
    assert found.kind == "too few people to tell" and "“C” could not be compared" in found.claim


def test_a_clear_gap_says_what_the_unknown_would_have_to_be_like():
    [found] = counted([("A", 600, 1000), ("B", 250, 500), ("", 500, 1000)]).findings
    # 10 points among 1,500 are offset by 15 among 1,000.
    assert "1,000 of 2,500 people is unknown" in found.text and "a gap of 15.0 points the other way" in found.text


@pytest.mark.parametrize("segments", [2, 60])
def test_fair_segments_seldom_show_a_possible_gap(segments):
    def shows_one(seed):
        draw = np.random.default_rng(seed)
        rows = [(group, job, draw.binomial(100, 0.3), 100) for job in range(segments) for group in "AB"]
        found = counted(rows, ("group", "job"), segments={"by": ["job"]}).findings
        return any(finding.kind == "possible gap" for finding in found)

    assert sum(map(shows_one, range(8))) <= 3
