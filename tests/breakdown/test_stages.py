import math

import numpy as np
import pandas as pd
import pytest

from fairdash import InputError, Plan, run_audit
from fairdash.views.breakdown.stages import STAGES

SHOWN = ["positive_rate", "rate_difference", "rate_ratio", *STAGES.metrics]
GRANT_STAGES = [
    {"name": "High risk", "counts": {"positive": "high_risk", "total": "students"}},
    {"name": "Checked", "counts": {"positive": "high_risk_checked", "total": "high_risk"}},
]
BY_SEX = {"protected": ["sex"], "positive_is": "favourable", "attributes": {"sex": {"reference": "M"}}}
TWO_STAGES = BY_SEX | {"stages": [{"name": "Screen", "column": "screened"}, {"name": "Offer", "column": "offered"}]}


def funnel(**people):
    """Keys are a sex and then y, n or _ (blank) for each of two stages."""
    cells = {"y": "yes", "n": "no", "_": ""}
    rows = [(key[0], cells[key[1]], cells[key[2]]) for key, count in people.items() for _ in range(count)]
    return pd.DataFrame(rows, columns=["sex", "screened", "offered"])


ORDERLY = {"Myy": 400, "Myn": 400, "Mn_": 200, "Fyy": 50, "Fyn": 350, "Fn_": 600}


def ratio(audit, stage, attribute="sex", group="F"):
    return audit.find("rate_ratio", "positive_rate", attribute, group, stage and {"stage": stage}).value


@pytest.mark.parametrize("decision", [None, {"counts": {"positive": "checked", "total": "students"}}])
def test_the_grant_checks_multiply_by_stage(shared, decision):
    plan = {"protected": ["origin"], "positive_is": "adverse", "stages": GRANT_STAGES, "decision": decision}
    audit, names = run_audit(shared / "grant-checks.csv", plan, only=SHOWN), ("origin", "Outside Europe")
    first, second = (ratio(audit, stage["name"], *names) for stage in GRANT_STAGES)
    assert (round(first, 2), round(second, 2)) == (1.98, 5.51)
    assert audit.find("funnel_ratio", None, *names).value == pytest.approx(first * second)
    assert ratio(audit, None, *names) == pytest.approx(6.22 if decision else first * second, abs=0.005)
    part = audit.find("stage_part", None, *names, {"stage": "Checked"})
    assert part.value == pytest.approx(math.log(second) / math.log(first * second))
    assert part.n == 15_400
    told = audit.findings[0].text
    assert "1.98 at “High risk” and 5.51 at “Checked”" in told and "“Checked” accounts for 71.4%" in told
    assert any("3,180 people have the positive decision and 2,400" in text for text in audit.input.warnings) == bool(
        decision
    )


def test_each_stage_is_among_those_who_reached_it(said):
    audit = run_audit(funnel(**ORDERLY), TWO_STAGES, only=SHOWN)
    assert [ratio(audit, stage) for stage in ("Screen", "Offer", None)] == pytest.approx([0.5, 0.25, 0.125])
    assert [row.value for row in audit.select("stage_part", scope=...)] == pytest.approx([1 / 3, 2 / 3])
    assert not audit.input.warnings
    assert "F | Offer | 12.5%" in said(STAGES.blocks(audit))
    assert run_audit(funnel(**ORDERLY), audit.plan, only=SHOWN).results == audit.results


def test_the_interval_of_a_part_is_that_of_resampling():
    draw = np.random.default_rng(0)
    men, women = (draw.multinomial(1000, shares, 4000) for shares in ([0.4, 0.4, 0.2], [0.05, 0.35, 0.6]))
    parts = np.log(women[:, :2].sum(axis=1) / men[:, :2].sum(axis=1)) / np.log(women[:, 0] / men[:, 0])
    part = run_audit(funnel(**ORDERLY), TWO_STAGES, only=SHOWN).select("stage_part", scope={"stage": "Screen"})[0]
    assert (part.low, part.high) == pytest.approx(np.quantile(parts, [0.025, 0.975]), abs=0.01)


def test_people_out_of_order_are_counted_and_reported(said):
    audit = run_audit(funnel(**ORDERLY, Mny=7, Fy_=3), TWO_STAGES, only=SHOWN)
    offer = audit.find("stage_size", scope={"stage": "Offer"})
    assert (offer.value, offer.extra) == (1203, {"skipped": 7, "undecided": 3})
    assert ratio(audit, "Offer") == pytest.approx(0.25)
    for text in (" ".join(audit.input.warnings), said(STAGES.blocks(audit))):
        assert "7 people passed “Offer” without passing every stage before it" in text
        assert "3 people reached “Offer” and have no decision there" in text


def test_a_decision_that_runs_against_the_stages_is_refused():
    plan = TWO_STAGES | {"decision": {"column": "screened", "positive": ["no"]}, "positive_is": "adverse"}
    with pytest.raises(InputError, match="Nobody who passed every stage has the positive decision"):
        run_audit(funnel(**ORDERLY), plan, only=SHOWN)


def test_stages_that_cancel_have_no_parts():
    audit = run_audit(funnel(Myy=200, Myn=600, Mn_=200, Fyy=200, Fyn=200, Fn_=600), TWO_STAGES, only=SHOWN)
    assert [ratio(audit, stage) for stage in ("Screen", "Offer")] == pytest.approx([0.5, 2])
    assert {row.note for row in audit.select("stage_part", scope=...)} == {
        "There is no clear overall gap to share out."
    }


def test_a_stage_that_nobody_reaches_is_undefined(said):
    audit = run_audit(funnel(Mnn=40, Fnn=40), TWO_STAGES, only=SHOWN)
    assert ratio(audit, "Offer") is None
    assert "Nobody is in this group" in said(STAGES.blocks(audit))


def test_counts_that_do_not_follow_on_are_reported():
    table = pd.DataFrame({"sex": ["M", "F"], "all": [100, 100], "kept": [50, 40], "seen": [55, 40], "won": [9, 8]})
    stages = [
        {"name": "Sift", "counts": {"positive": "kept", "total": "all"}},
        {"name": "Panel", "counts": {"positive": "won", "total": "seen"}},
    ]
    audit = run_audit(table, BY_SEX | {"stages": stages}, only=SHOWN)
    assert any("“Panel” counts 5 people more than passed the stage before" in text for text in audit.input.warnings)
    with pytest.raises(InputError, match="“won” is more than “seen”"):
        run_audit(table.assign(seen=[5, 40]), BY_SEX | {"stages": stages}, only=SHOWN)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"stages": [{"name": "A", "column": "x"}] * 2}, "listed twice"),
        ({"stages": [{"name": "A", "column": "sex"}]}, "protected"),
        ({"stages": [{"name": "A", "column": "x"}, GRANT_STAGES[0]]}, "read as the others are"),
        ({"stages": GRANT_STAGES, "decision": {"column": "x"}}, "cannot also have a decision column"),
    ],
)
def test_stages_that_contradict_the_plan_are_refused(keys, message):
    with pytest.raises(InputError, match=message):
        Plan(**BY_SEX | keys)
