import numpy as np
import pandas as pd
import pytest

from fairdash import Audit, InputError, Plan, run_audit
from fairdash.charts.screen import screen_figure
from fairdash.charts.spec import Bars
from fairdash.engine.batch import open_context
from fairdash.metrics.individuals.what_if import inputs_of, what_if
from fairdash.stats.individuals.gap_parts import gap_parts
from fairdash.views.individuals.gap_parts import GAP_PARTS

PLAN = Plan(
    protected=["sex"],
    positive_is="favourable",
    features=["years", "hours", "site"],
    score={"column": "pay", "unit": "$"},
    attributes={"sex": {"reference": "M"}},
)


def pay(rows):
    return 3 * rows["years"] + 2 * rows["hours"] + 4 * (rows["site"] == "Port") - 2.5 * (rows["sex"] == "F")


@pytest.fixture(scope="module")
def staff():
    random = np.random.default_rng(0)
    is_woman = random.random(5000) < 0.4
    frame = pd.DataFrame({"sex": np.where(is_woman, "F", "M"), "years": random.normal(10 - is_woman)})
    frame["hours"] = random.normal(size=5000)
    frame["site"] = np.where(random.random(5000) < np.where(is_woman, 0.2, 0.7), "Port", "Town")
    return frame.assign(pay=pay, weight=np.where(frame.hours * is_woman > 0, 3, 1))


def gap(staff, values, weights=1):
    means = (values * weights).groupby(staff.sex).sum() / (weights + 0 * values).groupby(staff.sex).sum()
    return means["F"] - means["M"]


@pytest.mark.parametrize(("model", "error"), [(pay, 0.06), (None, 0.25)])
@pytest.mark.parametrize("weight", [None, "weight"])
def test_planted_parts_are_recovered_and_sum_to_the_gap(staff, model, error, weight):
    audit, weights = (
        run_audit(staff, PLAN.replace(weight=weight), model, only=["gap_part"]),
        staff[weight] if weight else 1,
    )
    terms = {"years": 3 * staff.years, "hours": 2 * staff.hours, "site": 4 * (staff.site == "Port")}
    planted = {name: gap(staff, term, weights) for name, term in terms.items()} | {"attribute": -2.5, "remainder": 0}
    rows = {row.form: row for row in audit.results}
    assert {form: row.value for form, row in rows.items()} == pytest.approx(planted, abs=error)
    assert sum(row.value for row in rows.values()) == pytest.approx(gap(staff, staff.pay, weights))
    assert [rows[name].extra["proxy_auc"] for name in terms] == pytest.approx([0.76, 0.5, 0.75], abs=0.03)
    assert rows["years"].extra.get("stand_in_r2", 1) > 0.97 and ("stand_in_r2" in rows["years"].extra) is (not model)


def test_an_interaction_is_shared_as_shapley_values_share_it():
    table = np.array([[1.0, 1.0], [3.0, 5.0]])
    parts = gap_parts(lambda rows: table[rows, [0, 1]].prod(axis=1), np.zeros(4000, int), np.ones(4000, int), 2, 0)
    assert parts == pytest.approx([-2 * (1 + 5) / 2, -4 * (1 + 3) / 2], abs=0.15)


def test_an_input_that_the_plan_does_not_list_still_gets_its_part(staff):
    audit = run_audit(staff, PLAN.replace(features=["hours"]), pay, only=["gap_part"])
    assert {row.form for row in audit.results} == {"attribute", "years", "hours", "site", "remainder"}


def test_the_waterfall_ends_at_the_gap_and_joins_inputs_that_overlap(staff):
    plan = PLAN.replace(features=[*PLAN.features, "months"])
    audit = run_audit(staff.assign(months=(12 * staff.years).round()), plan, only=["gap_part"])
    sentence, waterfall, *_ = GAP_PARTS.blocks(Audit.from_json(audit.to_json()))
    assert isinstance(waterfall, Bars) and screen_figure(waterfall)
    (series,) = waterfall.series
    assert waterfall.categories[:2] == ["years with months", "sex, or inputs not in the file"]
    assert series.values[0] == pytest.approx(gap(staff, 3 * staff.years), abs=0.25)
    assert series.starts[-2] + series.values[-2] == pytest.approx(series.values[-1]) == gap(staff, staff.pay)
    assert (
        f"${-gap(staff, staff.pay):.2f} lower for women than for men" in sentence.text and "stand-in" in sentence.text
    )


def test_a_stand_in_that_fits_poorly_splits_nothing(staff):
    noisy = staff.assign(pay=staff.pay + np.random.default_rng(1).normal(0, 10, len(staff)))
    audit = run_audit(noisy, PLAN, only=["gap_part"])
    assert {row.form: row.value for row in audit.results if row.value is not None} == pytest.approx(
        {"remainder": gap(noisy, noisy.pay)}
    )
    assert "too poorly" in str(GAP_PARTS.blocks(audit)) and "Bars" not in str(GAP_PARTS.blocks(audit))


def test_one_persons_score_moves_as_the_model_says(staff):
    named = staff.assign(badge=[f"B{row}" for row in staff.index])
    with open_context(named, PLAN.replace(identifier="badge"), pay) as context:
        inputs = {one.name: one for one in inputs_of(context, " B7")}
        assert {name: one.value for name, one in inputs.items()} == staff.loc[7, ["sex", *PLAN.features]].to_dict()
        assert inputs["site"].options == ("Port", "Town")
        changes = {"years": 20.5, "site": "Port", "sex": "F"}
        assert what_if(context, "B7", changes).scores == pytest.approx([staff.pay[7], pay(staff.assign(**changes))[7]])
        with pytest.raises(InputError, match="“B-1” as their badge"):
            inputs_of(context, "B-1")
