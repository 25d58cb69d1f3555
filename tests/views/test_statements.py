import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from fairdash import Audit, Plan, run_audit
from fairdash.metrics.base import Question, Result
from fairdash.views.blocks import Grid
from fairdash.views.catalogue import guide
from fairdash.views.catalogue.published import CALIBRATION, ROC
from fairdash.views.gaps.impact import impact_blocks
from fairdash.views.gaps.parity import measure_blocks, overview_blocks
from fairdash.views.gaps.subgroups import SUBGROUPS
from fairdash.views.like_with_like.strata import strata_blocks
from fairdash.views.overview import compare
from fairdash.views.overview.answer import why_no_findings
from fairdash.views.overview.comparisons import picture
from fairdash.views.overview.set_up import SET_UP

THREE_GROUPS = [("A", 600, 1000), ("B", 150, 500), ("C", 280, 400), ("D", 0, 9), (None, 3, 20)]


def test_a_table_with_no_measure_is_explained_and_measures_that_cannot_apply_come_last():
    frame = pd.DataFrame({"group": ["A", "B"] * 20, "hired": [1, 1, 0, 0] * 10})
    plan = Plan(protected=["group"], positive_is="favourable", decision={"column": "hired"})
    [aside] = compare.figures(run_audit(frame, plan, only=["positive_rate"]), ["group"])
    assert aside.title.startswith("No table, since this audit has none of its ")
    audit = run_audit(frame, plan)
    listed = guide.available_first(audit, guide.measures_for(Question.SELECTION))
    is_skipped = [metric.key in audit.skipped for metric in listed]
    assert is_skipped == sorted(is_skipped) and len(set(is_skipped)) == 2


def test_a_cell_says_whom_it_compares_and_whom_it_leaves_out(counted, said):
    text = said(compare.figures(counted(THREE_GROUPS), ["group"]))
    assert re.search(r"40\.0 points \(.*\) C against B; leaves out 1 small group", text)
    assert "A against the rest" in text and "Left out, as their group is unknown | 20 people" in text


@pytest.mark.parametrize("cells", [THREE_GROUPS, [("A", 700, 1000), ("B", 150, 500), ("C", 200, 400)]])
def test_the_widest_pair_has_one_interval_on_every_page(counted, said, cells):
    audit = counted(cells)
    blocks = [
        *compare.figures(audit, ["group"]),
        *measure_blocks(audit, "group", "demographic_parity"),
        *overview_blocks(audit, "group"),
    ]
    widest = audit.find("demographic_parity", "max_pairwise", "group")
    # A named group's difference from the reference is another figure, and is written with its sign.
    intervals = re.findall(r"(?<![−+])40\.0 points \((?:95% interval )?([\d.]+) to ([\d.]+)\)", said(blocks))
    assert len(intervals) >= 3 and set(intervals) == {(f"{100 * widest.low:.1f}", f"{100 * widest.high:.1f}")}


def test_two_groups_have_one_interval_whether_binarised_or_not(counted, said):
    text = said(compare.figures(counted([("A", 52, 100), ("B", 47, 100)]), ["group"]))
    # Newcombe's interval is −8.7 to 18.5, as statsmodels gives it, and a gap without a direction is never below 0.
    assert re.findall(r"5\.0 points \((.*?)\)", text) == ["0.0 to 18.5"] * 2


def test_error_rates_are_titled_by_whom_they_are_among(decided, said):
    innocent = [("A", "", 1, 0, 20), ("A", "", 0, 0, 180), ("B", "", 1, 0, 60), ("B", "", 0, 0, 90)]
    guilty = [("A", "", 1, 1, 80), ("A", "", 0, 1, 20), ("B", "", 1, 1, 40), ("B", "", 0, 1, 10)]
    adverse = said(overview_blocks(decided(innocent + guilty, "adverse"), "group"))
    assert "Group | Share flagged, among those whose “outcome” is not “1”" in adverse
    assert "60 of 150; ratio 4.00" in adverse
    assert re.search(r"Predictive equality.*: Hardt's measure \| 30\.0 points", adverse)
    favourable = said(overview_blocks(decided(innocent + guilty), "group"))
    assert re.search(r"Equal opportunity.*: Hardt's measure \| 0\.0 points", favourable)


def test_a_low_ratio_is_not_played_down_because_the_best_group_is_nearly_always_favoured(counted, said):
    audit = counted([("A", 900, 1000), ("B", 450, 1000), ("C", 1, 4)])
    text = said(impact_blocks(replace(audit, plan=audit.plan.replace(wording={"subject": "risk"})), "group"))
    assert "lowest ratio to it is that of “B” (0.50). Lower still, among few people: “C” (0.28)." in text
    assert "says little" not in text


@pytest.mark.parametrize("positive_is", ["adverse", "favourable"])
def test_four_fifths_does_not_reassure_near_everyone(counted, said, positive_is):
    cells = [("A", 100, 20_000), ("B", 150, 5000)]
    if positive_is == "favourable":
        cells = [(group, size - hits, size) for group, hits, size in cells]
    audit = counted(cells, positive_is)
    text = said(impact_blocks(audit, "group"))
    assert "No group is under" not in text and "the four-fifths rule says little" in text
    assert re.search(r"in “B” is 6\.00 .* times that in “A”", text)
    assert "6.00" in said(measure_blocks(audit, "group", "demographic_parity"))


def test_a_large_even_system_is_told_that_no_group_is_under_four_fifths(counted, said):
    audit = counted([("A", 10_000, 20_000), ("B", 4990, 10_000)])
    assert "No group is under four-fifths" in said(impact_blocks(audit, "group"))


def test_people_with_nobody_to_be_compared_with_are_counted(counted, said):
    audit = counted([("A", 60, 300, "x"), ("B", 10, 40, "x"), ("B", 90, 160, "y")], "adverse", strata=["job"])
    assert "Nobody in their stratum is “A” | 160" in said(SET_UP.blocks(audit))
    text = said(strata_blocks(audit, "group"))
    assert "comparing 40 of 200 people" in text and "cannot speak for them" in text and "Simpson" not in text
    # 25% against 20% are flagged, so both the difference and the odds ratio, (1/3)/(1/4), point upwards.
    assert re.search(r"B \| 30\.0 points \| 5\.0 points .* \| 1\.33", text)


def test_simpsons_paradox_is_named_only_when_the_gap_is_shown_to_fade(counted, said):
    cells = [("A", 48, 80, "x"), ("A", 6, 20, "y"), ("B", 12, 20, "x"), ("B", 24, 80, "y")]
    few, many = (counted([(g, h * n, s * n, job) for g, h, s, job in cells], strata=["job"]) for n in (1, 50))
    assert "Simpson" not in said(strata_blocks(few, "group")) and "Simpson" in said(strata_blocks(many, "group"))


def test_a_subgroup_is_listed_once_and_set_truly_against_its_group(counted, said):
    extra = {"p_holm": 1e-5, "rate": 0.2, "people": 200, "others_n": 300, "whole_group_gap": 0.26}
    found = Result(
        "hidden_subgroup", None, "group", "group is “B” and sex is “F”", 0.37, 0.24, 0.48, 1e-5, 100, None, extra
    )
    audit = counted(THREE_GROUPS)
    audit = replace(audit, results=(*audit.results, found, replace(found, group="sex is “F” and group is “B”")))
    text = said(SUBGROUPS.blocks(audit))
    assert text.count("37.0 points") == 1 and "may be wider than the whole group's gap of 26.0 points" in text


def test_curves_state_the_people_that_they_draw():
    generator = np.random.default_rng(0)
    frame = pd.DataFrame({"group": ["A"] * 300 + ["B"] * 200 + [None] * 100, "score": generator.integers(0, 3, 600)})
    frame["outcome"] = pd.Series(generator.integers(0, 2, 600), dtype="Int64").mask(frame.index < 50)
    roles = {"score": {"column": "score"}, "outcome": {"column": "outcome", "positive": ["1"]}}
    audit = run_audit(frame, Plan(protected=["group"], positive_is="adverse", **roles), only=["auc", "calibration_gap"])
    assert [section.blocks(audit)[0].sample for section in (ROC, CALIBRATION)] == ["450 people"] * 2


def test_an_audit_of_nothing_says_so():
    audit = run_audit(pd.DataFrame({"group": ["A", "B"] * 40}), Plan(protected=["group"], positive_is="adverse"))
    assert not audit.findings and "Nothing has been audited" in why_no_findings(audit)


def test_the_picture_draws_the_levels_that_the_finding_states(counted):
    audit = counted([("A", 300, 1000), ("B", 300, 500)])
    (chart,) = picture(audit, audit.findings)
    assert audit.findings[0].claim.endswith("30.0% against 60.0%.")
    assert (chart.categories, list(chart.series[0].values)) == (["A (reference)", "B"], [0.3, 0.6])


def test_a_result_of_format_1_still_fills_every_view(request):
    audit = Audit.load(request.config.rootpath / "tests/fixtures/format-1-full-result.json")
    name = audit.plan.protected[0]
    for view in (impact_blocks, overview_blocks, strata_blocks):
        assert any(isinstance(block, Grid) for block in view(audit, name))
