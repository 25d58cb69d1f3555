import numpy as np
import pandas as pd
import pytest
from scipy import stats

from fairdash import Plan, run_audit
from fairdash.engine.batch import compute, open_context
from fairdash.views.scores.cutoff_explorer import cutoff_explorer
from fairdash.views.scores.sweep import cutoff_table, sweep_charts
from fairdash.views.scores.thresholds import DISTANCES, summary_blocks
from fairdash.views.scores.total_variation import distance_bars, shaded_difference


@pytest.fixture(scope="module")
def people():
    generator = np.random.default_rng(3)
    frame = pd.DataFrame({"group": ["A"] * 240 + ["B"] * 160, "weight": generator.integers(1, 5, 400)})
    return frame.assign(score=(generator.normal(size=400) - 0.3 * (frame["group"] == "B")).round(1), id=range(400))


def plan(**keys):
    return Plan(
        **{"protected": ["group"], "positive_is": "favourable", "score": {"column": "score", "cutoff": 0}} | keys
    )


def explored(frame, plan, tried=None):
    """The explorer, and what it shows at first."""
    with open_context(frame, plan) as context:
        explorer = cutoff_explorer(compute(context, ["ks"]), context, "group", tried, lambda name: ["A", "B"])
    return explorer, next(stop for stop in explorer.tracks[0].stops if stop.value == explorer.start)


def test_no_cutoff_is_called_audited_when_a_column_of_decisions_is(people, said):
    frame = people.assign(hired=people["id"] % 2)
    by_score = run_audit(frame, plan(), only=["ks"])
    by_column = run_audit(frame, plan(decision={"column": "hired", "positive": ["1"]}), only=["ks"])
    for audit, is_audited in ((by_score, True), (by_column, False)):
        text = said([*summary_blocks(audit, "group"), *sweep_charts(audit, "group", 0)])
        assert ("audited cutoff" in text.lower()) == ("Share hired" in text or "Share selected" in text) == is_audited


def test_meeting_a_cutoff_is_never_told_as_the_recorded_decision(people):
    frame = people.assign(hired=(people["id"] % 5 == 0) * 1)
    keys = {"score": {"column": "score"}, "decision": {"column": "hired", "positive": ["1"]}}
    explorer, first = explored(frame, plan(**keys))
    assert abs((frame["score"] >= first.value).mean() - 0.2) < 0.02
    for stop in explorer.tracks[0].stops[1::9]:
        meeting = (frame["score"] >= stop.value).mean()
        assert stop.sentence.startswith(f"{meeting:.1%} have a score of {stop.label} or more; 20.0% were hired.")


def test_the_share_of_everyone_includes_people_of_unknown_group():
    frame = pd.DataFrame({"group": ["A"] * 40 + ["B"] * 40 + [None] * 20, "score": [1, -1] * 40 + [-1] * 20})
    assert "40.0% were selected" in explored(frame, plan())[1].sentence
    assert "40.0% would be selected" in explored(frame, plan(), 1)[1].sentence


def test_a_typed_cutoff_is_worked_out_from_the_rows(people, said):
    frame = people.assign(paid=(people["id"] % 3 > 0) * 1, met=people["score"] >= 0.234)
    chosen = plan(outcome={"column": "paid", "positive": ["1"]})
    a, b = (rows for _, rows in frame.groupby("group"))
    assert explored(frame, chosen, 0.234)[1].rows[1] == [
        (f"{b['met'].mean():.1%}", f"{b['met'].sum()} of 160"),
        (f"{b['met'].mean() / a['met'].mean():.2f}", ""),
        (f"−{160 * a['met'].mean() - b['met'].sum():.0f}", ""),
        (f"{b[b['paid'] == 0]['met'].mean():.1%}", ""),
        (f"{1 - b[b['paid'] == 1]['met'].mean():.1%}", ""),
    ]
    with open_context(frame, chosen) as context:
        assert f"{a['met'].sum()} of 240" in said(cutoff_table(compute(context, ["ks"]), context, "group", 0.234))


def test_a_score_that_harms_is_read_from_its_own_direction(people):
    price = plan(score={"column": "score", "higher_is": "adverse"})
    ks = run_audit(people, price, only=["ks"]).find("ks", "score", "group", "B")
    assert ks.extra["favoured"] - ks.extra["reference_favoured"] == pytest.approx(ks.value)
    assert "or less" in explored(people, price)[1].sentence


@pytest.mark.parametrize("shape", [np.round, np.negative, lambda scores: np.exp(3 * scores)])
def test_half_the_shaded_area_is_tv(shape):
    random = np.random.default_rng(0)
    scores = shape(np.r_[random.normal(0, 1, 2000), random.normal(0.3, 1.5, 900)])
    audit = run_audit(pd.DataFrame({"group": ["A"] * 2000 + ["B"] * 900, "score": scores}), plan(), only=DISTANCES)
    (chart,), (bars,) = shaded_difference(audit, "group", "B"), distance_bars(audit, "group", "B")
    own, _, shaded = chart.curves
    whole, area = (np.diff(own.x) @ heights[:-1] for heights in (own.y, np.subtract(shaded.high, shaded.low)))
    ks, tv, bound = bars.series[0].values
    assert area / whole / 2 == pytest.approx(tv) and ks <= tv <= bound


@pytest.mark.parametrize("design", [{}, {"weight": "weight"}, {"cluster": "id"}])
def test_the_audited_cutoff_has_the_interval_that_parity_gives_it(people, design):
    audit = run_audit(pd.concat([people, people]), plan(**design), only=["ks", "rate_difference"])
    row = audit.detail("thresholds.sweep", "group").query("group == 'B' and cutoff == 0").iloc[0]
    gap = audit.find("rate_difference", "positive_rate", "group", "B")
    assert (row["gap_low"], row["gap_high"]) == pytest.approx((gap.low, gap.high))


def test_weighted_ks_is_that_of_the_population_but_no_surer_than_its_sample(people):
    ks = run_audit(people, plan(weight="weight"), only=["ks"]).find("ks", "score", "group", "B")
    population = [rows["score"].repeat(rows["weight"]) for _, rows in people.groupby("group")]
    assert ks.value == pytest.approx(stats.ks_2samp(*population).statistic)
    assert ks.extra["reference_favoured"] - ks.extra["favoured"] == pytest.approx(ks.value)
    assert ks.extra["chance"] > 1.36 * (1 / 240 + 1 / 160) ** 0.5


def test_repeating_everyone_adds_nothing_to_ks_once_they_are_clustered(people):
    once = run_audit(people, plan(), only=["ks"]).find("ks", "score", "group", "B")
    repeated = run_audit(pd.concat([people] * 4), plan(cluster="id"), only=["ks"]).find("ks", "score", "group", "B")
    assert (repeated.value, repeated.low, repeated.high) == pytest.approx((once.value, once.low, once.high))
