"""Sampling weights and clusters in the measures that question a system."""

import pytest

from fairdash import run_audit
from fairdash.views.individuals.risk import RISK

DR, STAND_IN = "discriminative_risk", "stand_in_risk"
ASKING = [DR, "counterfactual_fairness", "proxy_discrimination"]


def test_whole_weights_give_the_figures_of_repeated_rows(people, plan, rule):
    people["weight"] = 1 + 3 * (people["income"] > 80) * (people["sex"] == "F")
    plan = plan.replace(attributes={"sex": {"influences": "income", "reference": "M"}, "race": {"reference": "A"}})
    weighted = run_audit(people, plan.replace(weight="weight"), rule, only=ASKING)
    repeated = run_audit(people.loc[people.index.repeat(people["weight"])], plan, rule, only=ASKING)
    assert [row.value for row in weighted.results] == pytest.approx([row.value for row in repeated.results])
    assert weighted.find(DR, "all_groups", "sex").n == 200
    assert not any("not applied" in (row.note or "") for row in weighted.results)
    assert "with the sampling weights" in RISK.blocks(weighted)[0].items[0]


@pytest.mark.parametrize("form", ["all_groups", "score_shift"])
def test_copies_of_a_person_make_the_interval_no_narrower(people, plan, rule, form):
    copies = people.assign(person=people.index).loc[people.index.repeat(4)]
    once = run_audit(people, plan, rule, only=[DR]).find(DR, form, "race")
    clustered = run_audit(copies, plan.replace(cluster="person"), rule, only=[DR]).find(DR, form, "race")
    assert (clustered.low, clustered.high) == pytest.approx((once.low, once.high), rel=0.02)


def test_a_stand_in_cannot_learn_a_person_from_their_own_copies(people, plan):
    people["coin"] = people.index % 2
    copies = people.assign(person=people.index).loc[people.index.repeat(6)]
    plan = plan.replace(score=None, decision={"column": "coin"}, model={"stand_in": True})

    def agreement(plan):
        return run_audit(copies, plan, only=[STAND_IN]).find(STAND_IN, "all_groups", "sex").extra["agreement"]

    assert agreement(plan) > 0.9 and agreement(plan.replace(cluster="person")) < 0.62
