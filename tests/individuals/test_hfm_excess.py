import threading

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from fairdash import Plan, run_audit
from fairdash.plan import HfmSettings
from fairdash.stats.individuals.hfm import compare_separations
from fairdash.stats.individuals.neighbours.points import Points
from fairdash.stats.individuals.neighbours.relabelled import mean_distances
from fairdash.views.individuals.hfm import excess_reading, is_beyond_chance, leading_excess

PLAN = Plan(
    protected=["group", "coin"],
    positive_is="favourable",
    features=["merit", "area", "job"],
    decision={"column": "hired", "positive": ["yes"]},
    outcome={"column": "did_well", "positive": ["yes"]},
    attributes={"group": {"reference": "A"}, "coin": {"reference": "heads"}},
)


def applicants(rows=700):
    """The groups differ in area, which the system ignores. It marks group B down."""
    random = np.random.default_rng(1)
    merit, area, luck, noise = random.standard_normal((4, rows))
    in_b = area + noise > 0.3
    return pd.DataFrame(
        {
            "group": np.where(in_b, "B", "A"),
            "coin": random.choice(["heads", "tails"], rows),
            "merit": merit.round(1),
            "area": area.round(1),
            "job": random.choice(["clerk", "driver"], rows),
            "hired": np.where(merit - 0.9 * in_b > 0, "yes", "no"),
            "did_well": np.where(merit + luck > 0, "yes", "no"),
        }
    )


@pytest.fixture(scope="module")
def audit():
    return run_audit(applicants(), PLAN, only=["hfm", "hfm_excess"])


def test_mean_distances_are_those_of_brute_force():
    random = np.random.default_rng(0)
    numeric, codes = random.integers(4, size=(90, 2)) / 3, random.integers(3, size=(90, 1))
    labels, groupings = random.integers(3, size=(2, 90)), random.integers(-1, 2, size=(6, 90))
    found = mean_distances(Points.of(numeric, codes), labels, groupings)
    for groups, means in zip(groupings, found, strict=True):
        for label, mean in zip(labels, means, strict=True):
            points = np.column_stack([numeric, np.eye(3)[codes[:, 0]], np.eye(3)[label] / np.sqrt(2)])
            across = cdist(points[groups == 0], points[groups == 1])
            assert mean == pytest.approx(np.r_[across.min(axis=0), across.min(axis=1)].mean())


def test_use_of_the_attribute_is_told_from_a_coin_flip(audit):
    used, coin = leading_excess(audit, "group"), leading_excess(audit, "coin")
    assert is_beyond_chance(used) and 0 < used.low < used.value < used.high
    assert not is_beyond_chance(coin) and coin.low < 0 < coin.high
    for row in (used, coin):
        assert row.value + row.extra["level"] == pytest.approx(audit.find("hfm", "average", row.attribute).value)
    assert "appear to depend on group" in excess_reading(audit, "group")
    assert "inconclusive" in excess_reading(audit, "coin") and "never clear" in excess_reading(audit, "coin")


def test_row_order_names_and_the_side_stated_change_nothing(audit):
    frame = applicants().sample(frac=1, random_state=3).replace({"B": "0"})
    plan = PLAN.replace(positive_is="adverse", decision={"column": "hired", "positive": ["no"]})
    other, row = leading_excess(run_audit(frame, plan, only=["hfm_excess"]), "group"), leading_excess(audit, "group")
    assert (other.value, other.low, other.p) == pytest.approx((row.value, row.low, row.p))


def test_tiny_groups_and_features_of_few_values_give_a_reason():
    frame = applicants().assign(merit=1, area=1)
    frame.loc[:4, "group"] = "C"
    found = run_audit(frame, PLAN, only=["hfm_excess"])
    assert "Needs 10 people" in found.find("hfm_excess", None, "group", "C").note
    assert "twin" in found.find("hfm_excess", None, "group", "B").note


def test_only_the_calling_thread_reports_progress():
    random, threads = np.random.default_rng(0), set()
    groups, outcome, decision = random.integers(3, size=(3, 300))
    features = random.random((300, 2)), np.zeros((300, 0), int)
    compare_separations(
        *features, [(groups, 0)], outcome, decision, HfmSettings(), 0, lambda _: threads.add(threading.get_ident())
    )
    assert threads == {threading.get_ident()}
