"""Stages, populations, periods and the city's tables, each beside another feature."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from fairdash import run_audit
from fairdash.charts.spec import Dots, Lines
from fairdash.errors import InputError
from fairdash.views.alternatives.systems import SYSTEMS
from fairdash.views.blocks import Bullets, Grid, Notice, walk
from fairdash.views.breakdown.periods import period_blocks
from fairdash.views.breakdown.populations import population_blocks
from fairdash.views.breakdown.segments import segment_blocks
from fairdash.views.breakdown.stages import stage_blocks
from fairdash.views.gaps.local_law_144 import LOCAL_LAW_144
from fairdash.views.like_with_like.outcomes import outcome_blocks
from fairdash.views.overview.changes import change_blocks

HIRING = {"protected": ["sex"], "positive_is": "favourable", "decision": {"column": "hired", "positive": ["yes"]}}


def rows(columns, *kinds):
    """Each kind is its cells, then how many people have them."""
    return pd.DataFrame([kind[:-1] for kind in kinds for _ in range(kind[-1])], columns=columns.split())


def of_kind(blocks, kind):
    return [block for block in walk(blocks) if isinstance(block, kind)]


def stops(table, population, only, **keys):
    plan = {"protected": ["area"], "positive_is": "adverse", "attributes": {"area": {"population": population}}}
    return run_audit(table, plan | keys, only=only)


def test_whoever_failed_a_stage_was_not_hired():
    table = rows(
        "sex test hired",
        *[("f", "fail", "", 60), ("f", "pass", "no", 20), ("f", "pass", "yes", 20), ("f", "pass", "", 5)],
        *[("m", "fail", "", 20), ("m", "pass", "no", 45), ("m", "pass", "yes", 45)],
    )
    stages = [{"name": "Test", "column": "test", "positive": ["pass"]}, {"name": "Offer", **HIRING["decision"]}]
    audit = run_audit(table, HIRING | {"stages": stages}, only=["positive_rate", "funnel_ratio", "rate_ratio"])
    assert [(row.extra["count"], row.n) for row in audit.select("positive_rate")] == [(45, 110), (20, 100)]
    assert any("80 people who did not pass a stage" in sentence for sentence in audit.input.set_up)
    [chart] = of_kind(stage_blocks(audit, "sex"), Dots)
    assert "“f”" in chart.caption and "“m”" in chart.caption


@pytest.mark.parametrize("total", ["Total", "All residents"])
def test_a_populations_total_is_no_group(total):
    audit = stops(rows("area", ("east", 90), ("west", 30)), {"east": 75, "west": 25, total: 100}, ["selected_share"])
    shares = {row.group: row.extra["population_share"] for row in audit.results}
    assert shares == {"east": 0.75, "west": 0.25}


def test_half_a_population_that_is_absent_from_the_file_is_not_guessed_at():
    table, population = rows("area", ("east", 90), ("west", 30)), {"east": 30, "west": 20, "south": 50}
    with pytest.raises(InputError, match="equals the sum of the other groups"):
        stops(table, population, [])
    vouched = {"area": {"population": population, "answers": ["south"]}}
    audit = stops(table, population, ["representation_ratio"], attributes=vouched)
    assert audit.find("representation_ratio", None, "area", "south").value == 0


def test_being_in_the_file_and_the_decision_are_told_apart():
    table = rows("area searched", ("east", 1, 20), ("east", 0, 180), ("west", 1, 30), ("west", 0, 70), ("", 0, 100))
    only = ["representation_ratio", "decision_representation", "selected_share"]
    audit = stops(table, {"east": 90, "west": 10}, only, decision={"column": "searched"})
    ratios = [audit.find(key, None, "area", "west").value for key in only[:2]]
    assert ratios == pytest.approx([(100 / 10) / (200 / 90), (30 / 10) / (20 / 90)])
    [grid] = of_kind(population_blocks(audit, "area"), Grid)
    assert grid.columns[1].label == "Share of those compared" and "25.0% of the file" in grid.text()[1][1]


def test_a_line_breaks_at_a_quarter_with_no_rows():
    days = ("2023-02-10", "2023-05-10", "2024-02-10")
    table = rows("day sex hired", *[(day, sex, hired, 10) for day in days for sex in "fm" for hired in ("yes", "no")])
    audit = run_audit(table, HIRING | {"segments": {"by": ["day"], "period": "quarter"}}, only=["rate_difference"])
    [chart] = of_kind(period_blocks(audit.with_supporting(), "sex"), Lines)
    assert list(chart.curves[0].y) == [0, 0, None, 0]
    assert list(chart.x.names.items())[-1] == (2024.125, "2024-Q1")


def test_segments_open_with_their_picture_and_give_pay_in_per_cent():
    pay = {("clerk", "m"): 100, ("clerk", "f"): 90, ("chief", "m"): 200, ("chief", "f"): 150}
    table = rows("job sex pay", *[(*cell, mean + step, 20) for cell, mean in pay.items() for step in (-5, 0, 5)])
    plan = {"protected": ["sex"], "positive_is": "favourable", "score": {"column": "pay", "unit": "$"}}
    plan |= {"segments": {"by": ["job"]}, "attributes": {"sex": {"reference": "m"}}}
    only = ["mean_score", "score_difference", "percent_of_reference", "segment_size"]
    blocks = segment_blocks(run_audit(table, plan, only=only), "sex")
    assert dict(zip(blocks[0].categories, blocks[0].series[0].values, strict=True)) == pytest.approx(
        {"chief": -50, "clerk": -10, "Overall": -30}
    )
    assert [line[2].value for line in of_kind(blocks, Grid)[1].rows] == pytest.approx([-0.25, -0.1, -0.2])


def test_the_citys_rates_equal_their_counts_and_say_whom_they_cover():
    rng = np.random.default_rng(0)
    choices = {"sex": ["f", "m"], "race": ["a", "b"], "hired": ["yes", "no"], "w": [1, 7], "site": ["x", "y"]}
    table = pd.DataFrame({name: rng.choice(values, 400) for name, values in choices.items()})
    keys = {"protected": ["sex", "race"], "weight": "w", "filter": {"site": ["x"]}}
    audit = run_audit(table, HIRING | keys | {"local_law_144": {"sex": "sex", "race": "race"}}, only=["local_law_144"])
    assert all(row.extra["rate"] == pytest.approx(row.extra["count"] / row.n) for row in audit.results)
    assert all("“site” is “x”" in grid.caption for grid in of_kind(LOCAL_LAW_144.blocks(audit), Grid)[1:])


def test_each_outcome_has_its_own_direction_of_harm():
    rng = np.random.default_rng(0)
    score = rng.normal(size=400)
    table = pd.DataFrame({"sex": ["f", "m"] * 200, "score": score})
    table = table.assign(sales=score + rng.normal(size=400), lapses=rng.normal(size=400) - score)
    outcomes = [{"column": name, "kind": "numeric"} for name in ("sales", "lapses")]
    plan = {"protected": ["sex"], "positive_is": "favourable", "score": {"column": "score"}, "other_outcomes": outcomes}
    audit = run_audit(table, plan, only=["outcome_at_equal_score"])
    [grid] = of_kind(outcome_blocks(audit, "sex"), Grid)
    assert "Above 0 in sales" in grid.caption and "Below 0 in lapses" in grid.caption


def test_unfinished_figures_of_several_systems_say_so():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"sex": ["f", "m"] * 100, "a": rng.random(200), "b": rng.random(200), "y": [0, 0, 1, 1] * 50})
    plan = {"protected": ["sex"], "positive_is": "favourable", "outcome": {"column": "y"}}
    plan |= {"score": {"column": "a", "cutoff": 0.5}, "other_scores": [{"column": "b", "cutoff": 0.5}]}
    audit = run_audit(table, plan, only=["system_accuracy"])
    kept = tuple(row for row in audit.results if row.metric != "theil_index")
    blocks = SYSTEMS.blocks(replace(audit, results=kept, unfinished=("theil_index", "equal_opportunity")))
    line = of_kind(blocks, Grid)[0].text()[0]
    assert line[-1] == "not finished" and line[3].endswith("not finished") and "finished" not in line[2]
    assert any("not finished" in notice.text for notice in of_kind(blocks, Notice))


def test_two_audits_rank_points_and_score_units_on_one_scale():
    def audit(shift, share):
        grade = np.repeat(list("abcdefgh"), 2000)
        score = np.tile(np.linspace(0, 1000, 2000), 8) + shift * (grade != "a")
        hired = np.tile(np.arange(2000) / 2000, 8) < np.where(grade == "h", share, 0.5)
        table = pd.DataFrame({"grade": grade, "score": score, "hired": np.where(hired, "yes", "no")})
        plan = HIRING | {"protected": ["grade"], "score": {"column": "score"}}
        return run_audit(table, plan, only=["favourable_rate", "score_difference"])

    listed = of_kind(change_blocks(audit(0, 0.5), audit(40, 0.28)), Bullets)[1].items
    assert "for h" in listed[0] and "22.0 points" in listed[0]
