import numpy as np
import pandas as pd
import pytest
from scipy import stats

from fairdash import run_audit
from fairdash.data.roles.design import Design
from fairdash.stats.gaps.interactions import find_interaction
from fairdash.stats.inference.by_group import estimate_means, estimate_rates


def test_class_helps_only_men_at_law_firms(shared):
    plan = {
        "protected": ["class", "gender"],
        "positive_is": "favourable",
        "decision": {"column": "outcome", "positive": ["interview"]},
    }
    (row,) = run_audit(shared / "law-firm-callbacks.csv", plan, only=["interaction"]).results
    extra = row.extra
    assert (extra["first_group"], extra["second_group"]) == ("high", "male")
    assert (extra["count"], row.n, extra["others_count"], extra["others_n"]) == (13, 80, 9, 236)
    assert row.p == pytest.approx(4 * stats.fisher_exact([[13, 67], [9, 227]]).pvalue)
    assert extra["interaction_p"] < 0.01 < 0.2 < extra["rest_p"]


def test_it_agrees_with_a_two_way_analysis_of_variance():
    rng = np.random.default_rng(0)
    cell = np.arange(6000) % 6
    pay = 5 * (cell // 3) + cell % 3 + 0.15 * (cell == 4) + rng.normal(size=6000)
    means = pd.Series(pay).groupby(cell).mean().to_numpy().reshape(2, 3)
    left = means - means.mean(axis=0) - means.mean(axis=1, keepdims=True) + means.mean()
    f = 1000 * (left**2).sum() / 2 / pd.Series(pay).groupby(cell).var().mean()
    found = find_interaction(estimate_means(pay, cell, 6, Design()), 3, 30, is_rate=False)
    assert np.log(found.p) == pytest.approx(np.log(stats.f.sf(f, 2, 5994)), rel=0.06)


def test_gaps_that_only_add_up_raise_few_alarms_under_clusters_and_weights():
    rng, alarms = np.random.default_rng(1), 0
    for _ in range(60):
        clusters = np.arange(1200) // 10
        cell = rng.integers(4, size=120)[clusters]
        chance = 0.3 + 0.1 * (cell // 2) + 0.15 * (cell % 2) + rng.uniform(-0.3, 0.3, 120)[clusters]
        design = Design(weights=rng.lognormal(0, 0.7, 1200), clusters=clusters)
        rates = estimate_rates((rng.random(1200) < chance).astype(int), cell, 4, design)
        alarms += find_interaction(rates, 2, 30, is_rate=True).p < 0.05
    assert alarms <= 6
