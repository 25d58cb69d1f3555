import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from benchmarks import designs, harms
from fairdash import Audit, Plan, Result, run_audit
from fairdash.topics import declared
from fairdash.views.contents import SECTIONS


def kinds(audit):
    return [finding.kind for finding in audit.findings]


def with_results(audit, *results):
    return replace(audit, results=audit.results + results)


def by_job(audit_counts, rows, groups="AB", **keys):
    cells = [(group, job) for group in groups for job in ("easy", "hard")]
    table = [(*cell, *counts) for cell, counts in zip(cells, rows, strict=True)]
    return audit_counts(table, ["group", "job"], strata=["job"], **keys)


@pytest.mark.parametrize(
    ("rows", "kind", "words"),
    [
        ([("A", 600, 1000), ("B", 200, 500)], "clear gap", "200 of 500 people against 600 of 1,000, or 0.67 times"),
        ([("A", 600, 1000), ("B", 200, 500)], "clear gap", "about 100 fewer than at equal rates"),
        ([("A", 60_000, 100_000), ("B", 29_000, 50_000)], "clear gap", "clear, but small"),
        ([("A", 9950, 10_000), ("B", 4850, 5000)], "clear gap", "were not selected 6.00 times as often"),
        ([("A", 3000, 5000), ("B", 2990, 5000)], "no large gap", "0.2 points (95% interval −1.7 to 2.1)"),
        ([("A", 0, 5000), ("B", 0, 5000)], "no large gap", "0 of 5,000 people"),
        ([("A", 20, 5000), ("B", 14, 5000)], "too few people to tell", "0.70 times as often"),
        ([("A", 3, 5000), ("B", 0, 4000)], "too few people to tell", "cannot be ruled out"),
        ([("A", 0, 5000), ("B", 3, 4000)], "too few people to tell", "cannot be ruled out"),
        ([("A", 6, 10), ("B", 3, 10)], "too few people to tell", "cannot be ruled out"),
    ],
)
def test_a_gap_is_read_in_points_and_as_a_ratio(audit_counts, rows, kind, words):
    [finding] = audit_counts(rows).findings
    assert (finding.kind, finding.attribute) == (kind, "group")
    assert words in finding.text


def test_the_group_that_is_hurt_comes_first_even_when_it_is_the_reference(audit_counts):
    [finding] = audit_counts([("A", 600, 1000), ("B", 200, 500)], positive_is="adverse").findings
    assert finding.group == "A" and "“A” were flagged more often than those whose group is “B”" in finding.claim


def test_a_gap_between_two_groups_either_side_of_the_reference_is_found(audit_counts):
    first = audit_counts([("A", 200, 400), ("B", 228, 399), ("C", 170, 398)]).findings[0]
    assert (first.kind, first.group, first.compared_with) == ("clear gap", "C", "B")


def test_one_lucky_group_among_many_is_no_gap_unless_it_was_named_beforehand(audit_counts):
    lucky = [("A", 500, 1000), ("B", 37, 100)]
    many = lucky + [(name, 50, 100) for name in "CDEFGHIJ"]
    assert kinds(audit_counts(lucky)) == ["clear gap"]
    assert kinds(audit_counts(many)) == ["too few people to tell"]
    assert kinds(audit_counts(many, primary=[{"attribute": "group", "group": "b"}])) == ["clear gap"]


def test_a_primary_comparison_leads_whatever_it_shows(audit_counts):
    rows = [("A", 500, 1000), ("B", 100, 900), ("C", 18, 40)]
    first, second = audit_counts(rows, primary=[{"attribute": "group", "group": "C"}]).findings
    assert (first.group, first.kind, second.group, second.kind) == ("C", "too few people to tell", "B", "clear gap")


def test_a_lack_of_an_answer_never_leads(audit_counts):
    found = audit_counts([("A", 500, 1000), ("B", 210, 500), ("Prefer not to say", 20, 400)]).findings
    assert [(finding.kind, finding.group) for finding in found] == [
        ("clear gap", "B"),
        ("warning", "Prefer not to say"),
    ]


def test_an_all_clear_names_who_is_left_out_and_a_small_group_can_still_show_a_gap(audit_counts):
    large = [("A", 3000, 5000), ("B", 2990, 5000)]
    small, all_clear = audit_counts([*large, ("C", 1, 4), ("", 3, 9)]).findings
    assert "“C” (4 people) is too small" in small.claim
    assert "among the groups compared" in all_clear.claim and "leaves out “C” and 9 people" in all_clear.figures
    assert kinds(audit_counts([*large, ("C", 0, 25)])) == ["clear gap"]


def crossed(audit_counts, hits):
    cells = [(group, sex) for group in "AB" for sex in "fm"]
    rows = [(*cell, count, 1000) for cell, count in zip(cells, hits, strict=True)]
    return audit_counts(rows, ["group", "sex"], protected=["group", "sex"], intersections=[["group", "sex"]]).findings


def test_an_intersection_is_told_only_when_it_adds_a_fact_and_then_nothing_reassures(audit_counts):
    repeats, cancels = crossed(audit_counts, [600, 600, 400, 400]), crossed(audit_counts, [600, 400, 400, 600])
    assert [(found.attribute, found.kind) for found in repeats] == [("group", "clear gap"), ("sex", "no large gap")]
    assert [(found.attribute, found.kind) for found in cancels] == [("group × sex", "clear gap")]


@pytest.mark.parametrize(
    ("rows", "expected", "words"),
    [
        ([(630, 900), (10, 100), (80, 100), (180, 900)], [("warning", "B"), ("clear gap", "A")], "the gap reverses"),
        ([(7200, 9000), (200, 1000), (800, 1000), (1800, 9000)], [("warning", "B")], "the gap fades within job"),
        ([(72, 90), (4, 15), (11, 15), (18, 89)], [("clear gap", "B")], "That is unresolved"),
        ([(160, 200), (160, 800), (260, 400), (90, 600)], [("clear gap", "B")], "Within job, people whose"),
        ([(400, 500), (150, 500), (300, 500), (100, 499)], [("clear gap", "B")], "Within job, a gap of 15.0 points"),
        ([(300, 500), (100, 500), (95, 500), (295, 499)], [("clear gap", "A"), ("clear gap", "B")], "differs between"),
    ],
)
def test_strata_qualify_a_gap_only_as_far_as_they_can(audit_counts, rows, expected, words):
    found = by_job(audit_counts, rows).findings
    assert [(finding.kind, finding.group) for finding in found[: len(expected)]] == expected
    assert words in found[0].text and "no large gap" not in {finding.kind for finding in found}


def test_each_group_is_judged_apart_within_strata(audit_counts):
    rows = [(7200, 9000), (200, 1000), (800, 1000), (1600, 8000), (540, 900), (10, 100)]
    found = by_job(audit_counts, rows, "ABC").findings
    assert {(finding.group, finding.kind) for finding in found} >= {("B", "warning"), ("C", "clear gap")}


def test_a_gap_cannot_fade_on_the_few_who_had_anyone_to_be_compared_with(audit_counts):
    found = by_job(audit_counts, [(8000, 10_000), (0, 0), (1600, 2000), (500, 5000)]).findings
    assert found[0].kind == "clear gap" and "Of 7,000 people whose group is “B”, that covers the 2,000" in found[0].text
    hidden = by_job(audit_counts, [(8000, 10_000), (0, 0), (1600, 2000), (4000, 5000)]).findings
    assert "5,000 of 7,000 people in “B”" in hidden[0].text


def test_a_planted_subgroup_is_reported_and_a_plain_gap_is_not_repeated(audit_groups):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"group": rng.choice(["A", "B"], 8000), "site": rng.choice(list("pqrs"), 8000)})
    is_b, luck = table["group"] == "B", rng.random(8000)
    planted = audit_groups(table.assign(decision=luck < 0.6 - 0.3 * (is_b & (table["site"] == "q"))), features=["site"])
    [hidden] = [finding for finding in planted.findings if finding.section == "subgroups"]
    assert "Where site is “q”, people whose group is “B” were selected less often" in hidden.claim
    assert kinds(audit_groups(table.assign(decision=luck < 0.6 - 0.2 * is_b), features=["site"])) == ["clear gap"]


def test_only_the_audited_systems_own_answers_are_a_finding_and_they_end_the_all_clear(audit_counts):
    audit = audit_counts([("A", 3000, 5000), ("B", 2990, 5000)])
    stand_in, real, blind = (
        Result(metric, "all_groups", "group", value=value, n=20)
        for metric, value in (("stand_in_risk", 0.2), ("discriminative_risk", 0.2), ("discriminative_risk", 0.0))
    )
    assert with_results(audit, stand_in).findings == with_results(audit, blind).findings == audit.findings
    [finding] = with_results(audit, real).findings
    assert "changes for 20.0% when only group changes" in finding.text


def test_outcomes_for_the_approved_alone_give_no_error_rates(audit_groups):
    table = {"group": list("AAAABBBB") * 20, "decision": [1, 1, 1, 0, 1, 1, 0, 0] * 20}
    table["repaid"] = ["1", "1", "0", "", "1", "0", "", ""] * 20
    audit = audit_groups(table, outcome={"column": "repaid", "positive": [1]})
    for row in audit.select("equal_opportunity") + audit.select("false_positive_rate"):
        assert row.value is None and "only for people who got the positive decision" in row.note
    assert audit.find("predictive_parity", "binarised", "group").value == pytest.approx(2 / 3 - 1 / 2)


def test_groups_that_tie_for_first_place_keep_an_interval(audit_counts):
    rows = audit_counts([("A", 1, 2), ("B", 1, 2)]).select("impact_ratio", "vs_highest")
    assert [(row.value, row.low < 0.8) for row in rows] == [(1, True), (1, True)]


@pytest.mark.parametrize("name", [name for name in harms.HARMS if name != "None"])
def test_no_kind_of_harm_is_called_no_large_gap(name):
    seen = harms.readings(harms.HARMS[name], 12_000, 2, np.random.default_rng(0))
    assert seen == {"clear gap": 2}


@pytest.mark.parametrize("plant", [harms.one_tail, harms.one_error_rate])
def test_a_harm_that_too_few_people_hide_is_not_called_no_large_gap(plant):
    seen = harms.readings(plant, 1_000, 25, np.random.default_rng(0))
    assert seen["too few people to tell"] and not seen["no large gap"]


def test_equal_decisions_give_no_all_clear_while_an_error_rate_could_be_far_apart():
    # Each group has 1,000 of 2,000 flagged, and 10 of the 100 without the outcome: a ratio from about 0.4 to 2.3.
    cells = [(group, *cell) for group in "AB" for cell in [(1, 1, 990), (0, 1, 910), (1, 0, 10), (0, 0, 90)]]
    frame = pd.DataFrame(cells, columns=["group", "flagged", "outcome", "people"])
    roles = {"decision": {"column": "flagged"}, "outcome": {"column": "outcome"}}
    people = frame.loc[frame.index.repeat(frame.pop("people"))]
    [found] = run_audit(
        people, Plan(protected=["group"], positive_is="adverse", **roles), only=["positive_rate"]
    ).findings
    assert found.kind == "too few people to tell" and "10 of 100 people against 10 of 100" in found.text
    assert re.search(r"A large gap is ruled out in the share flagged between people whose [^.]*\.$", found.text)


def test_a_large_fair_system_gets_its_all_clear():
    assert harms.readings(harms.nothing, 30_000, 3, np.random.default_rng(1))["no large gap"] >= 2


@pytest.mark.slow
def test_repeat_rows_give_false_gaps_only_if_the_auditor_says_that_they_are_different_people():
    draw, keys = designs.CASES["200 people, each four times"]
    declared_alarms, coverage = designs.simulate(draw, keys, 20, np.random.default_rng(0))
    assert declared_alarms <= 0.05 and coverage >= 0.9
    assert designs.simulate(draw, {}, 12, np.random.default_rng(0))[0] == 0
    assert designs.simulate(draw, {"confirmed": {"*": ["separate people"]}}, 12, np.random.default_rng(0))[0] > 0.25


def test_findings_are_saved_as_shown_and_drawn_afresh_from_the_figures():
    people = pd.DataFrame({"sex": list("FM") * 200, "hired": [0, 1] * 120 + [1, 0] * 80})
    plan = {"protected": ["sex"], "positive_is": "favourable", "decision": {"column": "hired", "positive": [1]}}
    audit = run_audit(people, plan, only=["impact_ratio"])
    assert {row.metric for row in audit.results} == {"impact_ratio"}
    [saved] = audit.to_dict()["findings"]
    names = {"kind": "clear gap", "metric": "rate_difference", "attribute": "sex", "group": "F", "scope": None}
    assert saved.items() >= (names | {"text": audit.findings[0].text}).items()
    assert Audit.from_json(audit.to_json()).findings == audit.findings
    reworded = Audit.from_json(json.dumps(audit.to_dict() | {"findings": [saved | {"text": "As signed."}]}))
    assert reworded.findings == audit.findings


def test_a_format_1_result_gives_the_findings_that_its_file_gives_today():
    folder = Path(__file__).parents[1] / "fixtures"
    old = Audit.load(folder / "format-1-result.json")
    now = run_audit(folder / "format-1-data.csv", old.plan, only=old.computed)
    assert old.findings and [finding.text for finding in old.findings] == [finding.text for finding in now.findings]


def test_every_check_points_to_a_section():
    assert {check.section for check in declared("findings", "CHECKS")} <= {section.key for section in SECTIONS}


def test_compas_states_the_race_gap_once_with_its_famous_ratio(compas):
    [race] = [finding for finding in compas.findings if finding.columns == {"race"}]
    assert race is compas.findings[0]
    assert race.claim == "African-American people were flagged more often than Caucasian people: 58.8% against 34.8%."
    assert "did not reoffend, 44.8% against 23.5% were flagged, or 1.91 times as often" in race.figures
    assert not compas.input.warnings


def test_berkeley_misleads_when_pooled_and_its_departments_differ(berkeley):
    pooled, department = berkeley.findings
    assert (pooled.kind, pooled.section) == ("warning", "strata") and "fades within Dept" in pooled.claim
    assert "Where Dept is “A”, men were admitted less often" in department.claim and "20.3 points" in department.figures


def test_hmda_hispanic_denials_are_a_possible_gap_and_clear_when_primary(shared, audit_groups):
    keys = {
        "protected": ["derived_ethnicity", "derived_race", "derived_sex", "applicant_age"],
        "positive_is": "adverse",
        "decision": {"column": "action_taken", "positive": [3], "negative": [1, 2]},
        "confirmed": dict.fromkeys(
            ("open-end_line_of_credit", "business_or_commercial_purpose", "derived_dwelling_category"), ("pooled",)
        ),
    }
    found = audit_groups(shared / "hmda-2024.csv", **keys).findings
    [hispanic] = [finding for finding in found if finding.group == "Hispanic or Latino"]
    assert hispanic.kind == "possible gap" and "74 of 191 people against 124 of 463" in hispanic.figures
    primary = [{"attribute": "derived_ethnicity", "group": "Hispanic or Latino"}]
    first = audit_groups(shared / "hmda-2024.csv", primary=primary, **keys).findings[0]
    assert (first.kind, first.group) == ("clear gap", "Hispanic or Latino")
