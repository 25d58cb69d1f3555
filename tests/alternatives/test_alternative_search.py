import json

import numpy as np
import pandas as pd
import pytest
import xgboost
from scipy.special import expit

from fairdash import Audit, Plan, run_audit
from fairdash.charts.screen import screen_figure
from fairdash.charts.spec import Scatter
from fairdash.data.roles.design import Design
from fairdash.engine.batch import compute, open_context
from fairdash.metrics.alternatives import search
from fairdash.metrics.base import Result
from fairdash.models.loading import system_from_bytes
from fairdash.progress import CancelledError
from fairdash.stats.alternatives.gains import DecidedPeople, Disparity, HeldOutTest
from fairdash.stats.alternatives.splits import split_people
from fairdash.views.alternatives.search import SEARCH
from fairdash.views.alternatives.trade_offs import TRADE_OFFS

KEY = "alternative_gain"
PLAN = Plan(
    protected=["race"],
    positive_is="favourable",
    features=["skill", "area", "trade"],
    score={"column": "score", "cutoff": 0},
    outcome={"column": "did_well", "positive": ["1"]},
    attributes={"race": {"reference": "White"}},
    wording={"positive": "hired"},
)


def applicants(size=4000, area_matters=0.0, area_counts=1.0):
    """The area marks Black people down and Asian people up."""
    random = np.random.default_rng(0)
    race = pd.Series(random.choice(["White", "Black", "Asian"], size, p=[0.5, 0.3, 0.2]))
    people = pd.DataFrame({"race": race, "skill": random.normal(size=size).round(2)})
    people["area"] = (random.normal(size=size) + race.map({"White": 0, "Black": -1.2, "Asian": 0.8})).round(2)
    people["trade"] = random.choice(["Käse", "brick", "Wood"], size)
    merit = 2 * people.skill + (people.trade == "brick")
    did_well = random.random(size) < expit(merit + area_matters * people.area)
    return people.assign(score=merit + area_counts * people.area, did_well=did_well * 1)


def searched(people, plan=PLAN):
    """Without the remedies, which take longer than the search."""
    with open_context(people, plan) as context:
        return {row.group: row for row in search.METRICS[0].compute(context) if isinstance(row, Result)}


@pytest.fixture(scope="module")
def planted():
    people = applicants()
    with open_context(people, PLAN) as context:
        held_out = search.search_parts(context).confirm
        rows = np.repeat(held_out.rows, held_out.counts)
        return people, rows, compute(context, [KEY]), search.winning_model(context, "race")


def score_with(content, people):
    model = xgboost.Booster(model_file=bytearray(content))
    inputs = people[model.feature_names].copy()
    for name, categories in zip(model.feature_names, json.loads(model.attr("categories")), strict=True):
        inputs[name] = pd.Categorical(inputs[name], categories).codes if categories else inputs[name]
    return (
        pd.Series(model.inplace_predict(inputs.to_numpy(float)), people.index),
        float(model.attr("cutoff")),
        float(model.attr("share_at_cutoff")),
    )


def test_the_downloaded_model_gives_the_figures_of_the_finding(planted):
    people, rows, audit, content = planted
    held_out = people.iloc[rows]
    scores, cutoff, share = score_with(content, held_out)
    chance = (scores > cutoff) + share * (scores == cutoff)
    row = audit.find(KEY, None, "race", "Black")
    for when, hired in (("before", held_out.score >= 0), ("after", chance)):
        rates = hired.groupby(held_out.race).mean()
        assert row.extra[f"ratio_{when}"] == pytest.approx(rates["Black"] / rates["White"])
        assert row.extra[f"accuracy_{when}"] == pytest.approx(1 - (hired - held_out.did_well).abs().mean())
        assert hired.mean() == pytest.approx((held_out.score >= 0).mean())
    rise = (chance - (held_out.score >= 0))[held_out.race == "Black"].mean()
    assert row.extra["people_helped"] == pytest.approx(rise * (people.race == "Black").sum(), abs=0.5)
    (finding,) = (finding for finding in audit.findings if finding.metric == KEY)
    assert (finding.kind, finding.group, finding.compared_with) == ("warning", "Black", "White")
    assert f"about {row.extra['people_helped']} more Black people would have been hired" in finding.claim
    assert "lowers the ratio of Asian people" in finding.figures and "area" not in finding.text


def test_the_downloaded_model_can_be_audited_in_its_turn(planted):
    people, *_, content = planted
    scores, cutoff, _ = score_with(content, people)
    plan = PLAN.replace(score={"column": "score", "cutoff": cutoff})
    audit = run_audit(
        people.assign(score=scores), plan, system_from_bytes(content, "model.json"), only=["discriminative_risk"]
    )
    assert audit.find("discriminative_risk", "score_shift", "race").value == 0


def test_one_chart_holds_every_model_and_remedy_for_every_group(planted):
    audit = planted[2]
    (chart,) = (block for block in SEARCH.blocks(Audit.from_json(audit.to_json())) if isinstance(block, Scatter))
    row = audit.find(KEY, None, "race", "Black")
    for group in ("Black", "Asian"):
        assert sum(point.series == group for point in chart.points) == row.extra["candidates"] + 5
    named = {point.label: point.y for point in chart.points if point.label}
    for label, when in (("The audited system", "before"), ("Confirmed alternative", "after")):
        (point,) = (p for p in chart.points if p.highlight and (p.series, p.y) == ("Black", named[label]))
        assert (point.x, point.y) == pytest.approx((row.extra[f"ratio_{when}"], row.extra[f"accuracy_{when}"]))
    assert {"FairSHAP", "Correlation removal"} < set(named) and screen_figure(chart)


def test_a_proxy_that_accuracy_needs_is_no_finding_unless_the_auditor_will_pay_for_it():
    people = applicants(area_matters=1.5, area_counts=1.5)
    assert not searched(people)["Black"].extra["confirmed"]
    assert searched(people, PLAN.replace(repair={"accuracy_tolerance": 0.2}))["Black"].extra["confirmed"]


def test_the_group_is_named_whichever_way_the_decision_and_the_reference_are_stated():
    people = applicants().query("race != 'Asian'")
    turned = PLAN.replace(
        positive_is="adverse",
        score={"column": "score", "cutoff": 0, "positive_when": "<"},
        outcome={"column": "did_well", "positive": ["0"]},
        attributes={"race": {"reference": "Black"}},
    )
    first, second = (searched(people, plan)["Black"] for plan in (PLAN, turned))
    assert second.extra["confirmed"] and second.extra["compared_with"] == "White"
    assert second.value == pytest.approx(first.value, abs=0.01)


@pytest.mark.parametrize("design", [{}, {"weight": "weight", "cluster": "office"}])
def test_row_order_changes_no_figure(design):
    people = applicants(900).round({"skill": 0, "area": 0}).assign(score=lambda rows: 2 * rows.skill + rows.area)
    people = people.assign(weight=1 + people.index % 3, office=people.index % 200)
    plan, keys = PLAN.replace(**design), ["cutoff_gain", "gap_part"]
    shuffled = people.sample(frac=1, random_state=1)
    first, second = (
        [*searched(each, plan).values(), *run_audit(each, plan, only=keys).results] for each in (people, shuffled)
    )
    assert [row.value for row in first] == pytest.approx([row.value for row in second], abs=1e-9)
    assert None not in [row.value for row in first]


def test_the_search_reports_progress_and_can_be_cancelled():
    def stop_halfway(share):
        if share > 0.5:
            raise CancelledError

    with open_context(applicants(600), PLAN) as context, pytest.raises(CancelledError):
        list(search.METRICS[0].compute(context.reporting_to(stop_halfway)))


def test_outcomes_seen_only_for_the_hired_are_a_reason_not_to_search():
    people = applicants(600)
    audit = run_audit(people.assign(did_well=people.did_well.where(people.score >= 0)), PLAN, only=[KEY, "cutoff_gain"])
    assert all("both sides" in audit.skipped[key] for key in (KEY, "cutoff_gain"))


def test_a_cutoff_is_a_finding_only_where_held_out_people_confirm_it():
    people = applicants(8000, area_matters=1)
    too_strict = run_audit(people, PLAN.replace(score={"column": "score", "cutoff": 1.5}), only=TRADE_OFFS.metrics[:2])
    (finding,) = (finding for finding in too_strict.findings if finding.metric == "cutoff_gain")
    row = finding.rows[0]
    ratios = [(people.score >= cut).groupby(people.race).mean() for cut in (1.5, row.extra["setting"])]
    assert row.low < np.diff([rates["Black"] / rates["White"] for rates in ratios])[0] < row.high
    assert finding.group == "Black" and finding.claim in str(TRADE_OFFS.blocks(too_strict))
    lenient = run_audit(people, PLAN.replace(score={"column": "score", "cutoff": -1.5}), only=TRADE_OFFS.metrics[:2])
    assert "cutoff_gain" not in [finding.metric for finding in lenient.findings]
    assert "No less discriminatory cutoff was confirmed" in str(TRADE_OFFS.blocks(lenient))


def test_a_table_of_counts_is_split_as_its_rows_would_be():
    people = applicants().round({"score": 1})[["race", "score", "did_well"]]
    plan = PLAN.replace(features=[])
    counted = run_audit(people.value_counts().reset_index(), plan.replace(count="count"), only=["cutoff_gain"])
    assert counted.results == run_audit(people, plan, only=["cutoff_gain"]).results


def test_no_cluster_is_in_two_parts():
    clusters = np.arange(600) % 90
    parts = split_people(np.arange(600), [np.arange(600) % 7], Design(clusters=clusters), (0.4, 0.3, 0.3), 0)
    assert sorted(np.concatenate([part.rows for part in parts])) == list(range(600))
    assert sum(len(set(clusters[part.rows])) for part in parts) == 90


def test_standard_errors_match_a_bootstrap_of_clusters():
    random = np.random.default_rng(0)
    clusters = np.arange(1500) // 5
    groups, weights, shared = clusters % 2, random.uniform(0.5, 2, 1500), random.normal(size=300)[clusters]
    before, after, merited = (
        random.normal(size=1500) + shared * k > shift * groups for k, shift in ((1, 1), (-1, 0.3), (1, 0))
    )

    def changes(times):
        mass = weights * times[clusters]
        rates = [np.bincount(groups, mass * each) / np.bincount(groups, mass) for each in (before, after)]
        right = [np.average(each == merited, weights=mass) for each in (before, after)]
        return rates[1][1] / rates[1][0] - rates[0][1] / rates[0][0], right[1] - right[0]

    people = DecidedPeople(groups, 2, before * 1.0, merited * 1, Design(weights=weights, clusters=clusters))
    found = people.gain(after * 1.0, Disparity(1, 0)), people.accuracy(after * 1.0)
    assert [each.value for each in found] == pytest.approx(changes(np.ones(300)))
    spread = np.std([changes(times) for times in random.multinomial(300, np.ones(300) / 300, 1000)], axis=0)
    assert [each.standard_error for each in found] == pytest.approx(spread, rel=0.1)


@pytest.mark.parametrize(("third_group", "confirmed"), [(0.5, True), (0.1, False)])
def test_moving_the_harm_onto_another_group_is_not_confirmed(third_group, confirmed):
    groups, place = np.repeat([0, 1, 2], 500), np.tile(np.arange(500) / 500, 3)
    before, after = (place < np.array(rates)[groups] for rates in ([0.5, 0.2, 0.5], [0.5, 0.5, third_group]))
    test = HeldOutTest(DecidedPeople(groups, 3, before * 1.0, after * 1, Design()), after * 1.0, Disparity(1, 0))
    assert test.confirms(test.gains[1].p, 0.01) is confirmed
