"""Areas, slopes, the selected beside a random sample, and two systems on the same people."""

import numpy as np
import pandas as pd
import pytest

from fairdash import Plan, run_audit
from fairdash.export.documents.pdf import brief_pdf
from tests.landmarks import pages_of


def areas():
    rng = np.random.default_rng(0)
    share = rng.beta(1, 3, 100).round(2)
    price = (1000 + 800 * share + rng.normal(0, 90, 100)).round(2)
    black = (share * 500).round().astype(int)
    return pd.DataFrame({"b share": share, "w share": 1 - share, "b": black, "w": 500 - black, "price": price})


@pytest.mark.parametrize(("role", "suffix"), [("count", ""), ("weight", " share")])
def test_areas_give_each_groups_mean_and_its_share_in_the_dearest_fifth(role, suffix):
    frame = areas()
    unpivot = {"into": "race", "groups": {"Black": {"n": "b" + suffix}, "White": {"n": "w" + suffix}}}
    keys = {"unpivot": unpivot, role: "n", "score": {"column": "price", "unit": "$"}}
    plan = Plan(protected=["race"], positive_is="adverse", attributes={"race": {"reference": "White"}}, **keys)
    found = run_audit(frame, plan, only=["score_difference", "tail_difference"])
    gap = found.find("score_difference", None, "race", "Black")
    means = [np.average(frame["price"], weights=frame[name]) for name in "bw"]
    assert gap.value == pytest.approx(means[0] - means[1])
    influence = sum(
        sign * frame[name] * (frame["price"] - mean) / frame[name].sum()
        for sign, name, mean in zip((1, -1), "bw", means, strict=True)
    )
    assert (gap.high - gap.low) / 2 == pytest.approx(2 * np.sqrt((influence**2).sum()), rel=0.25)
    dearest = frame.nlargest(20, "price")
    assert f"{dearest['b'].sum() / frame['b'].sum():.1%} of Black" in found.findings[0].text
    assert "dearest fifth of areas" in found.findings[0].text


def test_a_tally_of_scores_is_not_taken_for_areas():
    frame = pd.DataFrame({"decile": range(1, 11), "a": 100, "b": range(50, 150, 10)})
    unpivot = {"into": "group", "groups": {"A": {"n": "a"}, "B": {"n": "b"}}}
    plan = Plan(protected=["group"], positive_is="adverse", unpivot=unpivot, count="n", score={"column": "decile"})
    assert run_audit(frame, plan, only=["mean_score"]).plan.cluster is None


def test_slopes_are_those_of_least_squares_and_the_lowest_band_is_the_reference():
    rng = np.random.default_rng(1)
    age, tenure = rng.normal(40, 9, (2, 403)).round(1)
    score = 0.5 * age + tenure + rng.normal(0, 8, 403)
    frame = pd.DataFrame({"age": age, "tenure": tenure, "score": score, "twice": 2 * age})
    keys = {"protected": ["age"], "positive_is": "adverse", "score": {"column": "score", "cutoff": 60}}
    found = run_audit(frame, Plan(**keys, controls=["tenure"]), only=["slope"])
    terms = np.column_stack([age, tenure, np.ones(403)])
    for form, response in (("score", score), ("decision", score >= 60.0)):
        weights = np.linalg.pinv(terms)
        residuals = response - terms @ weights @ response
        row = found.find("slope", form, "age")
        assert row.value == pytest.approx(weights[0] @ response)
        robust, classical = weights[0] ** 2 @ residuals**2, (weights[0] ** 2).sum() * np.mean(residuals**2)
        assert row.extra["se"] == pytest.approx(np.sqrt(max(robust, classical) * 403 / 400))
    assert found.grouping("age").reference == found.grouping("age").groups[0]
    assert run_audit(frame, Plan(**keys, controls=["twice"]), only=["slope"]).results[0].value is None


def test_the_selected_beside_a_random_sample_give_ratios_and_no_rate():
    cells = {"Model": (300, 100, 600, 100), "Random": (160, 40, 80, 20)}
    kinds = [("A", 0), ("A", 1), ("B", 0), ("B", 1)]
    rows = [(how, *kind, n) for how, ns in cells.items() for kind, n in zip(kinds, ns, strict=True)]
    plan = Plan(
        protected=["group"],
        positive_is="adverse",
        count="n",
        sample={"column": "how", "random": ["Random"]},
        decision={"column": "how", "positive": ["Model"]},
        outcome={"column": "fraud"},
        attributes={"group": {"reference": "A"}},
    )
    found = run_audit(pd.DataFrame(rows, columns=["how", "group", "fraud", "n"]), plan)
    ratios = {row.form: row.value for row in found.select("representation_ratio")}
    assert ratios == pytest.approx({None: 3.5, "false_positive_rate": 4.0, "true_positive_rate": 2.0})
    assert not found.select("positive_rate") and not found.select("false_positive_rate")
    first = found.findings[0]
    assert (first.kind, first.group) == ("clear gap", "B") and "3.50 times as often" in first.text
    assert "4.00 times as often" in first.text and "78.6%" not in " ".join(pages_of(brief_pdf(found)[0]))


@pytest.mark.parametrize(("flagged", "told"), [((500, 350), "fell from 20.0 points"), ((301, 310), "rose from 0.1")])
def test_two_systems_on_the_same_people_are_never_pooled(flagged, told):
    rows = [
        (name, group, n, 1000)
        for name, b in zip(("Old", "New"), flagged, strict=True)
        for group, n in (("A", 300), ("B", b))
    ]
    plan = Plan(
        protected=["group"],
        positive_is="adverse",
        decision={"counts": {"positive": "flagged", "total": "all"}},
        segments={"by": ["model"], "same_people": True},
    )
    found = run_audit(pd.DataFrame(rows, columns=["model", "group", "flagged", "all"]), plan)
    assert found.results and all(row.scope for row in found.results)
    assert told in found.findings[0].text and "under “Old” to" in found.findings[0].text
    assert "of 4,000" not in " ".join(found.input.set_up)
