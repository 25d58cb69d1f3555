import numpy as np
import pandas as pd
import pytest

from fairdash import Audit, Plan, run_audit
from fairdash.charts.screen import screen_figure
from fairdash.charts.spec import Chart, Scatter
from fairdash.data.samples import lending
from fairdash.metrics.registry import metric
from fairdash.views.alternatives.systems import SYSTEMS, group_by_group
from fairdash.views.alternatives.trade_offs import TRADE_OFFS
from fairdash.views.blocks import Grid, walk

PLAN = Plan(
    protected=["ethnicity"],
    positive_is="favourable",
    score={"column": "score", "cutoff": 0.7},
    outcome={"column": "repaid", "positive": ["yes"]},
)
OTHERS = [{"column": "fair", "cutoff": 0.45, "positive_when": "<"}, {"column": "area_rating", "cutoff": 55}]


@pytest.fixture(scope="module")
def people():
    return lending(1500).assign(fair=lambda people: (people.debt_ratio + 0.1 * people.late_payments).round(6))


def gap_and_accuracy(people, decision):
    return np.ptp(decision.groupby(people.ethnicity).mean()), (decision == (people.repaid == "yes")).mean()


def drawn(section, audit):
    blocks = list(walk(section.blocks(Audit.from_json(audit.to_json()))))
    for block in blocks:
        if isinstance(block, Chart):
            screen_figure(block)
        elif isinstance(block, Grid):
            block.text()
    return blocks


def test_the_better_cutoff_is_what_it_claims_and_no_cutoff_tried_beats_it(people):
    audit = run_audit(people, PLAN, only=["cutoff_trade_off"])
    in_use, better, most_accurate = rows = audit.select("cutoff_trade_off")
    for row in rows:
        expected = gap_and_accuracy(people, people.score >= row.extra["setting"])
        assert (row.value, row.extra["accuracy"]) == pytest.approx(expected)
    curve = audit.detail("cutoff_trade_off", "ethnicity")
    assert in_use.extra["setting"] == 0.7
    assert better.value == curve.gap[curve.accuracy >= in_use.extra["accuracy"]].min() < in_use.value
    assert most_accurate.extra["accuracy"] == curve.accuracy.max()
    assert f"in this file (cutoff {better.extra['setting']:.6g})" in str(drawn(TRADE_OFFS, audit))


def test_a_counts_file_gives_the_same_cutoffs_as_the_expanded_one(people):
    rounded = people.assign(score=people.score.round(2))
    counts = rounded.value_counts(["ethnicity", "score", "repaid"]).reset_index()
    expanded = run_audit(rounded, PLAN, only=["cutoff_trade_off"])
    counted = run_audit(counts, PLAN.replace(count="count"), only=["cutoff_trade_off"])
    assert (counted.results, counted.details) == (expanded.results, expanded.details)


def test_residualisation_starts_at_the_decisions_made_and_keeps_the_share_selected(people):
    audit = run_audit(people, PLAN, only=["residual_trade_off"])
    none, half, full = audit.select("residual_trade_off")
    assert (none.value, none.extra["accuracy"]) == pytest.approx(gap_and_accuracy(people, people.score >= 0.7))
    shares = audit.detail("residual_trade_off", "ethnicity").share_selected
    assert shares.to_numpy() == pytest.approx((people.score >= 0.7).mean())
    assert none.value > half.value > full.value
    assert any(isinstance(block, Scatter) for block in drawn(TRADE_OFFS, audit))


def test_each_system_gets_the_figures_of_an_audit_of_its_own(people):
    audit = run_audit(people, PLAN.replace(other_scores=OTHERS), only=["system_accuracy"])
    assert [row.form for row in audit.select("system_accuracy")] == ["score ≥ 0.7", "fair < 0.45", "area_rating ≥ 55"]
    alone = run_audit(
        people, PLAN.replace(score=OTHERS[0]), only=["demographic_parity", "impact_ratio", "scoring_ratio", "auc"]
    )
    for row in alone.results:
        assert audit.find(*row.key[:4], scope={"system": "fair < 0.45"}).value == row.value
    assert audit.find("system_accuracy", "fair < 0.45").value == pytest.approx(
        gap_and_accuracy(people, people.fair < 0.45)[1]
    )
    frontier, individual = (block for block in drawn(SYSTEMS, audit) if isinstance(block, Scatter))
    for chart in (frontier, individual):
        assert [point.label for point in chart.points if point.highlight] == ["fair < 0.45"]
    assert "Impact ratio" in str(group_by_group(audit, "ethnicity"))


def test_systems_are_compared_on_the_people_that_the_decision_column_keeps(people):
    decided = people.assign(action=np.resize(["granted", "refused", "withdrawn"], len(people)))
    decision = {"column": "action", "positive": ["granted"], "negative": ["refused"]}
    plan = PLAN.replace(score=None, decision=decision, other_scores=[OTHERS[0], {"column": "score"}])
    audit = run_audit(decided, plan, only=["system_accuracy"])
    rows = [(row.form, row.n, row.note) for row in audit.select("system_accuracy")]
    assert rows == [("action", 1000, None), ("fair < 0.45", 1000, None), ("score", None, "Needs a cutoff.")]
    assert "“score” has no accuracy" in str(drawn(SYSTEMS, audit))


def test_with_one_system_it_says_what_to_add(people):
    assert "at least one other system" in run_audit(people, PLAN, only=["system_accuracy"]).skipped["system_accuracy"]


@pytest.mark.parametrize(
    "columns",
    [
        {"score": 0.7},
        {"score": [np.inf, -np.inf, np.nan, 1.0] * 3},
        {"score": [0.1, None] * 6},
        {"repaid": "yes"},
        {"repaid": [None, None, None, "yes"] * 3, "score": [0.1, 0.9, 0.5, None] * 3},
    ],
)
def test_odd_tables_give_a_value_or_a_reason(columns):
    table = pd.DataFrame(
        {"ethnicity": ["A", "B"] * 6, "score": np.linspace(0, 1, 12), "repaid": ["yes", "no", "no"] * 4}
    )
    plan = PLAN.replace(other_scores=[{"column": "score", "cutoff": 0.2}])
    audit = run_audit(table.assign(**columns), plan, only=[*TRADE_OFFS.metrics, *SYSTEMS.metrics])
    assert {*TRADE_OFFS.metrics, *SYSTEMS.metrics} <= set(audit.computed)
    for row in audit.results:
        assert row.note if row.value is None else np.isfinite(row.value)
        assert row.value is None or metric(row.metric).unit_of(row.form) != "share" or 0 <= row.value <= 1
    assert drawn(TRADE_OFFS, audit) and drawn(SYSTEMS, audit)
