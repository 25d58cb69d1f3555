import numpy as np
import pandas as pd
import pytest
from scipy import stats

from fairdash import Plan, run_audit
from fairdash.engine.batch import compute, open_context
from fairdash.views.scores.thresholds import summary_blocks, sweep_blocks, with_cutoff


@pytest.fixture(scope="module")
def people():
    generator = np.random.default_rng(3)
    frame = pd.DataFrame({"group": ["A"] * 240 + ["B"] * 160, "weight": generator.integers(1, 5, 400)})
    return frame.assign(score=(generator.normal(size=400) - 0.3 * (frame["group"] == "B")).round(1), id=range(400))


def plan(**keys):
    return Plan(
        **{"protected": ["group"], "positive_is": "favourable", "score": {"column": "score", "cutoff": 0}} | keys
    )


def test_no_cutoff_is_called_audited_when_a_column_of_decisions_is(people, said):
    frame = people.assign(hired=people["id"] % 2)
    by_score = run_audit(frame, plan(), only=["ks"])
    by_column = run_audit(frame, plan(decision={"column": "hired", "positive": ["1"]}), only=["ks"])
    for audit, mentions in ((by_score, 3), (by_column, 0)):
        text = said([*summary_blocks(audit, "group"), *sweep_blocks(audit, "group", 0)])
        assert text.lower().count("audited cutoff") == mentions


def test_the_share_of_everyone_includes_people_of_unknown_group(said):
    frame = pd.DataFrame({"group": ["A"] * 40 + ["B"] * 40 + [None] * 20, "score": [1, -1] * 40 + [-1] * 20})
    text = said(sweep_blocks(run_audit(frame, plan(), only=["ks"]), "group", 0))
    assert "Of everyone with a score, 40.0% are selected" in text and "unknown: 20 people" in text


def test_a_typed_cutoff_is_worked_out_from_the_rows(people, said):
    with open_context(people, plan()) as context:
        audit = with_cutoff(compute(context, ["ks"]), context, "group", 0.234)
    reached = people[people["score"] >= 0.234]["group"].value_counts()
    text = said(sweep_blocks(audit, "group", 0.234))
    assert f"{reached['A']} of 240" in text and f"{reached['B']} of 160" in text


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
