"""Large regressions: a control of very many levels is absorbed, and the work is left for the background."""

from unittest.mock import ANY

import numpy as np
import pytest
import statsmodels.formula.api as smf

from fairdash import Plan, run_audit
from fairdash.engine.background import BackgroundRun
from fairdash.engine.batch import open_context
from fairdash.engine.run import Run
from fairdash.metrics.like_with_like import adjusting
from fairdash.stats.like_with_like.regression import matrix
from tests.like_with_like.test_regression import B, applicants, audit, gap, table

CONTROLS = ["income", "debt", "branch", "county"]


@pytest.fixture(scope="module")
def people():
    people, random = applicants(), np.random.default_rng(1)
    county = random.integers(0, 30, len(people)) + 10 * (people.group == "B")
    return people.assign(
        county="c" + county.astype(str),
        price=people.price + county,
        wealth=np.sqrt(county),
        age=random.integers(20, 70, len(people)),
        count=random.integers(1, 4, len(people)),
        **{f"pr_{name}": 0.7 * (people.group == name) + 0.1 for name in "ABC"},
    )


@pytest.fixture
def absorb_sooner(monkeypatch):
    return lambda: monkeypatch.setattr(matrix, "MOST_TERMS", 35)


def nearly(line, keys):
    near = {key: pytest.approx(value, rel=1e-4) if isinstance(value, float) else value for key, value in line.items()}
    # For estimated groups, an absorbed control's strength is from least squares on the probabilities.
    return near | {key: ANY for key in line if "attributes" in keys and key.endswith("strength")}


def test_absorbed_levels_match_statsmodels_with_dummies(people, absorb_sooner):
    absorb_sooner()
    found, terms = audit(people, CONTROLS), "C(group, Treatment('A')) + income + debt + C(branch) + C(county)"
    mixed = people[people.groupby("county").denied.transform("nunique") == 2]
    amounts, logit = smf.ols(f"price ~ {terms}", people), smf.logit(f"denied ~ {terms}", mixed).fit(disp=False)
    expected = [amounts.fit().params[B], amounts.fit().bse[B], amounts.fit(cov_type="HC1").bse[B]]
    assert "county" not in set(table(found, "coefficients", "score").control)
    ours = table(found, "group_coefficients", "score").iloc[0]
    assert [ours.coefficient, ours.classical_se, ours.robust_se] == pytest.approx(expected, rel=1e-8)
    ours = table(found, "group_coefficients", "decision").iloc[0]
    assert [ours.coefficient, ours.classical_se] == pytest.approx([logit.params[B], logit.bse[B]], rel=1e-5)


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"cluster": "household", "weight": "weight"},
        {"count": "count"},
        {"attributes": {"group": {"probabilities": {name: f"pr_{name}" for name in "ABC"}, "reference": "A"}}},
    ],
)
def test_absorbing_changes_no_figure(people, absorb_sooner, keys):
    people = people.drop(columns="group") if "attributes" in keys else people
    expected = audit(people, CONTROLS, **keys)
    absorb_sooner()
    found = audit(people, CONTROLS, **keys)
    for ours, row in zip(found.results, expected.results, strict=True):
        figures = [{"value": each.value, "low": each.low, "p": each.p, **each.extra} for each in (ours, row)]
        assert row.value is not None and ours.note == row.note
        assert figures[0] == nearly(figures[1], keys)
    for name in ("control_accounts", "control_uses", "group_coefficients"):
        ours, theirs = (each.detail(name, "group").to_dict("records") for each in (found, expected))
        assert ours == [nearly(line, keys) for line in theirs]


def test_what_the_levels_fix_is_left_out(people, absorb_sooner):
    absorb_sooner()
    found = audit(people, [*CONTROLS, "wealth"])
    assert table(found, "control_uses", "score").set_index("control").redundant_terms["wealth"] == 1
    assert gap(found, "decision").value == pytest.approx(gap(audit(people, CONTROLS), "decision").value)
    apart = people.assign(county=people.county + (people.group == "B").astype(str))
    assert "tell this group from the reference exactly" in gap(audit(apart, ["county"]), "score").note


def test_a_level_with_one_decision_is_as_if_left_out(people, absorb_sooner):
    absorb_sooner()
    is_settled = people.county.isin(["c12", "c13"])
    settled = audit(people.assign(denied=people.denied.mask(is_settled, people.county == "c12") * 1), CONTROLS)
    odds = [each.select("adjusted_odds_ratio")[0].value for each in (settled, audit(people[~is_settled], CONTROLS))]
    assert odds[0] == pytest.approx(odds[1])
    assert table(settled, "control_uses", "decision").set_index("control").settles_some["county"]


def test_a_slope_is_taken_within_absorbed_levels(people, absorb_sooner):
    absorb_sooner()
    plan = Plan(protected=["age"], positive_is="adverse", score={"column": "price"}, controls=["county"])
    [slope] = run_audit(people, plan, only=["slope"]).select("slope")
    assert slope.value == pytest.approx(smf.ols("price ~ age + C(county)", people).fit().params["age"])


def test_a_large_regression_waits_and_no_all_clear_comes_before_it(monkeypatch):
    """The groups are paid alike, although B has more of what earns pay."""
    people, random = applicants(6000).query("group != 'C'")[["group"]], np.random.default_rng(2)
    people = people.assign(price=random.normal(100, 10, len(people)))
    people = people.assign(skill=people.price + 8 * (people.group == "B") + random.normal(0, 3, len(people)))
    plan = Plan(
        protected=["group"], positive_is="favourable", score={"column": "price", "unit": "$", "higher_is": "favourable"}
    )
    only = ["score_difference", "adjusted_difference"]

    def first_kinds(controls):
        with open_context(people, plan.replace(controls=controls)) as context:
            so_far = BackgroundRun(Run(context, only)).audit()
        return {finding.kind for finding in so_far.findings}, so_far.unfinished

    assert "no large gap" in first_kinds([])[0]
    kinds, unfinished = first_kinds(["skill"])
    assert "clear gap" in kinds and not unfinished
    monkeypatch.setattr(adjusting, "_MOST_QUICK_PRODUCTS", 0)
    kinds, unfinished = first_kinds(["skill"])
    assert "no large gap" not in kinds and "adjusted_difference" in unfinished
