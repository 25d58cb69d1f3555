import numpy as np
import pandas as pd
import pytest

from fairdash import Plan, run_audit
from fairdash.engine.batch import compute, open_context
from fairdash.metrics.scores.residuals import residual_table
from fairdash.stats.scores.distributions import Distribution
from fairdash.stats.scores.grids import shared_bins, slider_stops
from fairdash.views.scores.dial import Dial
from fairdash.views.scores.residuals import RESIDUALS, cautions, residual_blocks

PLAN = Plan(
    protected=["group"],
    positive_is="favourable",
    score={"column": "score", "cutoff": 0.5},
    outcome={"column": "repaid", "positive": [1]},
)
RECORDED = PLAN.replace(score={"column": "score"}, decision={"column": "approved", "positive": [1]})


def borrowers(rows=900):
    random = np.random.default_rng(0)
    group = random.integers(6, size=rows)
    score = random.normal(0.2 * group, 1 + 0.1 * group)
    approved = (score >= 0.5) ^ (random.random(rows) < 0.2)
    repaid = score + random.standard_normal(rows) > 0.5
    names = np.array(list("ABCDEF"))[group]
    return pd.DataFrame({"group": names, "score": score, "approved": approved * 1, "repaid": repaid * 1})


def dialled(frame, plan):
    with open_context(frame, plan) as context:
        audit = compute(context, RESIDUALS.metrics)
        return audit, Dial.of(audit, "group"), residual_table(context)


@pytest.mark.parametrize("target", ["residual", "quantile_matched"])
def test_the_dial_is_borne_out_by_the_download(target):
    frame = borrowers()
    _, dial, table = dialled(frame, PLAN)
    before = frame["score"] >= 0.5
    for step in (30, 70):
        moved = (1 - step / 100) * table["score"] + step / 100 * table[f"{target}_group"]
        after = moved.rank(ascending=False) <= before.sum()
        rates, figures = after.groupby(frame["group"]).mean(), dial.figures.loc[f"{target} {step}"]
        assert figures["gap"] == pytest.approx(rates.max() - rates.min())
        assert (figures["highest"], figures["lowest"]) == (rates.idxmax(), rates.idxmin())
        assert figures["accuracy"] == pytest.approx((after == frame["repaid"]).mean())
        assert figures["changed"] == (after != before).sum()
        first, second, _ = dial.charts(target, step, "Cumulative")
        assert (first.x, first.y) == (second.x, second.y) and len(second.curves) == 6
        for curve in second.curves:
            own = moved[frame["group"] == curve.name[0]]
            assert curve.y[1:-1] == pytest.approx([(own <= edge).mean() for edge in curve.x[1:-1]])
    assert dial.figures.loc["quantile_matched 100", "gap"] < 0.01


def test_row_order_moves_nothing_along_the_dial():
    frame = borrowers().round({"score": 0})
    first, second = (dialled(rows, PLAN)[1] for rows in (frame, frame.sample(frac=1, random_state=1)))
    assert first.figures.equals(second.figures) and first.selected.equals(second.selected)


def test_accuracy_starts_from_the_decisions_that_were_made():
    frame = borrowers()
    audit, dial, _ = dialled(frame, RECORDED)
    made = (frame["approved"] == frame["repaid"]).mean()
    by_score = ((frame["score"].rank(ascending=False) <= frame["approved"].sum()) == frame["repaid"]).mean()
    assert audit.find("residual_accuracy", "score", "group").value == pytest.approx(made)
    assert f"accuracy from {made:.1%} to {by_score:.1%}" in dial.sentence("residual", 0)
    (notice,) = cautions(audit, "group")
    assert f"are {made:.1%} accurate" in notice.text and f"would give {by_score:.1%}" in notice.text


def test_a_score_on_which_low_is_good_selects_from_the_bottom():
    frame = borrowers()
    mirrored = RECORDED.replace(score={"column": "score", "higher_is": "adverse"})
    first, second = dialled(frame, RECORDED)[1], dialled(frame.assign(score=-frame["score"]), mirrored)[1]
    assert second.figures["accuracy"].tolist() == pytest.approx(first.figures["accuracy"].tolist())


def test_people_tied_for_the_last_places_get_a_note_and_no_fraction():
    frame = borrowers().round({"score": 0})
    table = dialled(frame, RECORDED)[2]
    tied = table[table["tie_group"].notna()]
    places = frame["approved"].sum() - table["positive_after_group"].sum()
    assert set(table["positive_after_group"].dropna()) == {0, 1} and tied["positive_after_group"].isna().all()
    assert f"{places / len(tied):.1%} of the {len(tied)} with this residual" in tied["tie_group"].iloc[0]


def test_a_poorly_determined_share_is_said_beside_the_residual():
    frame = borrowers(300).assign(noise=np.random.default_rng(1).random(300))
    audit = run_audit(frame, PLAN.replace(features=["noise"]), only=["recoverability"])
    assert any("poorly determined" in getattr(block, "text", "") for block in residual_blocks(audit, "group"))


@pytest.mark.parametrize("scores", [np.linspace(0, 1, 3000), np.arange(300.0, 851).repeat(9), np.arange(1.0, 11)])
def test_stops_and_bins_are_round_and_even(scores):
    stops, edges = slider_stops(Distribution.of(scores)), shared_bins(Distribution.of(scores), [])
    assert len(stops) <= 202 and np.ptp(np.diff(stops)) < 1e-9 and all(len(f"{stop:.15g}") <= 5 for stop in stops)
    assert np.ptp(np.histogram(scores, edges)[0][1:-1]) <= 1
