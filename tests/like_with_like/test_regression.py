"""The adjusted gaps, against statsmodels and against their own definitions."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy.special import expit

import fairdash
from fairdash import Plan

ONLY = ["adjusted_difference", "adjusted_odds_ratio", "adjusted_percent_difference"]
TERMS = "C(group, Treatment('A')) + income + debt + C(region) + C(branch)"
B = "C(group, Treatment('A'))[T.B]"


def applicants(size=1500, seed=0):
    random = np.random.default_rng(seed)
    group = random.choice(["A", "B", "C"], size, p=[0.55, 0.3, 0.15])
    people = pd.DataFrame(
        {
            "group": group,
            "income": random.normal(50_000 - 6000 * (group == "B"), 10_000),
            "debt": random.random(size),
            "region": random.choice(["north", "south", "west"], size),
            "branch": [f"b{code}" for code in random.integers(0, 12, size)],
            "household": random.integers(0, size // 4, size),
            "weight": random.uniform(0.5, 3, size),
        }
    )
    index = (50_000 - people.income) / 10_000 + people.debt + 0.6 * (group == "B") + 0.3 * (people.region == "west")
    people["denied"] = (random.random(size) < expit(index - 1.5)).astype(int)
    people["price"] = 100 + 5 * index + random.normal(0, np.where(group == "B", 6, 3))
    return people


def audit(people, controls=("income", "debt", "region", "branch"), **keys):
    roles = {"decision": {"column": "denied"}, "score": {"column": "price", "unit": "$"}}
    roles = {role: spec for role, spec in roles.items() if spec["column"] in people}
    plan = {"protected": ["group"], "positive_is": "adverse", "attributes": {"group": {"reference": "A"}}}
    return fairdash.run_audit(people, Plan(**plan | roles | keys, controls=controls), only=ONLY)


def gap(result, form, group="B"):
    return result.find("adjusted_difference", form, "group", group)


def table(result, name, form):
    return result.detail(name, "group").query("form == @form")


@pytest.fixture(scope="module")
def people():
    return applicants()


@pytest.fixture(scope="module")
def result(people):
    return audit(people)


def test_least_squares_matches_statsmodels(people, result):
    model = smf.ols(f"price ~ {TERMS}", people)
    classical, robust = model.fit(), model.fit(cov_type="HC1")
    row = gap(result, "score")
    assert row.value == pytest.approx(classical.params[B], rel=1e-9)
    assert row.extra["se"] == pytest.approx(max(classical.bse[B], robust.bse[B]), rel=1e-9)
    assert [row.low, row.high] == pytest.approx(robust.conf_int().loc[B].tolist(), rel=2e-3)
    assert row.extra["total"] == pytest.approx(row.value * (people.group == "B").sum())
    income = table(result, "coefficients", "score").set_index("control").loc["income"]
    expected = [classical.params["income"], classical.bse["income"], robust.bse["income"]]
    assert income[["coefficient", "classical_se", "robust_se"]].tolist() == pytest.approx(expected, rel=1e-8)


def test_the_constant_is_in_the_controls_own_units(people):
    theirs = smf.ols("price ~ C(group) + income + debt", people).fit()
    ours = table(audit(people, ["income", "debt"]), "coefficients", "score").iloc[0]
    assert [ours.coefficient, ours.classical_se] == pytest.approx([theirs.params.iloc[0], theirs.bse.iloc[0]])


def test_per_cent_is_the_gap_on_a_log_scale(people, result):
    theirs = smf.ols(f"np.log(price) ~ {TERMS}", people).fit().params[B]
    assert result.find("adjusted_percent_difference", None, "group", "B").value == pytest.approx(np.expm1(theirs))


def test_the_logit_matches_statsmodels(people, result):
    theirs = smf.logit(f"denied ~ {TERMS}", people).fit(disp=False)
    odds = result.find("adjusted_odds_ratio", None, "group", "B")
    assert odds.value == pytest.approx(np.exp(theirs.params[B]), rel=1e-8)
    assert [odds.low, odds.high] == pytest.approx(np.exp(theirs.conf_int().loc[B]).tolist(), rel=0.01)
    assert table(result, "group_coefficients", "decision").classical_se.iloc[0] == pytest.approx(theirs.bse[B], 1e-5)

    def mean_change(rows, params=theirs.params):
        as_b = theirs.model.exog[rows].copy()
        as_b[:, [name.startswith("C(group") for name in theirs.params.index]] = 0
        return np.mean(expit(as_b @ params + params[B]) - expit(as_b @ params))

    own, row = (people.group == "B").to_numpy(), gap(result, "decision")
    assert row.value == pytest.approx(mean_change(own), rel=1e-7)
    assert row.extra["over_everyone"] == pytest.approx(mean_change(slice(None)), rel=1e-7)
    nudges = np.diag(1e-6 * theirs.bse)
    slopes = np.array([mean_change(own, theirs.params + nudge) - mean_change(own) for nudge in nudges]) / np.diag(
        nudges
    )
    assert row.extra["se"] == pytest.approx(np.sqrt(slopes @ theirs.cov_params() @ slopes), rel=0.02)


@pytest.mark.filterwarnings("ignore:cov_type not fully supported")
def test_weights_and_clusters_match_statsmodels(people):
    result = audit(people, weight="weight", cluster="household")
    clustered = {"cov_type": "cluster", "cov_kwds": {"groups": people.household}}
    amounts = smf.wls(f"price ~ {TERMS}", people, weights=people.weight).fit(**clustered)
    decisions = smf.glm(f"denied ~ {TERMS}", people, family=sm.families.Binomial(), var_weights=people.weight)
    for form, theirs in (("score", amounts), ("decision", decisions.fit(**clustered))):
        ours = table(result, "group_coefficients", form).iloc[0]
        assert [ours.coefficient, ours.robust_se] == pytest.approx([theirs.params[B], theirs.bse[B]], rel=1e-5)
    assert gap(result, "score").extra["se"] == pytest.approx(amounts.bse[B])
    assert gap(result, "score").n == (people.group == "B").sum()


@pytest.mark.parametrize("design", [{}, {"cluster": "household", "weight": "weight"}])
def test_counts_give_what_their_rows_would(people, design):
    counted = people[:500].assign(count=np.random.default_rng(1).integers(1, 5, 500))
    short, long = (
        audit(counted, count="count", **design),
        audit(counted.loc[counted.index.repeat(counted["count"])], **design),
    )
    for ours, theirs in zip(short.results, long.results, strict=True):
        assert [ours.value, ours.low, ours.p, ours.n] == pytest.approx([theirs.value, theirs.low, theirs.p, theirs.n])
        for key in ("se", "curved", "unmatched", "robustness", "strongest_strength"):
            assert ours.extra.get(key, 0) == pytest.approx(theirs.extra.get(key, 0), rel=1e-5)


@pytest.mark.parametrize("form", ["decision", "score"])
def test_the_parts_add_up_in_any_order(people, result, form):
    parts = table(result, "control_accounts", form).query("group == 'B'").set_index("control")
    means = people.groupby("group")[{"decision": "denied", "score": "price"}[form]].mean()
    assert gap(result, form).extra["raw"] == pytest.approx(means.B - means.A)
    assert parts.accounts_for.sum() == pytest.approx(means.B - means.A - gap(result, form).value)
    assert parts.index[parts.predicts_group].tolist() == ["income"]
    turned = table(audit(people, ["branch", "region", "debt", "income"]), "control_accounts", form)
    assert turned.query("group == 'B'").set_index("control").accounts_for.to_dict() == pytest.approx(
        parts.accounts_for.to_dict()
    )


def test_a_part_is_gelbachs(people, result):
    slope, incomes = smf.ols(f"price ~ {TERMS}", people).fit().params["income"], people.groupby("group").income.mean()
    parts = table(result, "control_accounts", "score").query("group == 'B'").set_index("control")
    assert parts.accounts_for["income"] == pytest.approx(slope * (incomes.B - incomes.A))


def test_robustness_follows_cinelli_and_hazlett(people, result):
    def value(f):
        return (np.sqrt(f**4 + 4 * f**2) - f**2) / 2

    full = smf.ols(f"price ~ {TERMS}", people).fit()
    without = smf.ols(f"price ~ {TERMS} - income", people).fit()
    row = gap(result, "score")
    assert row.extra["robustness"] == pytest.approx(value(full.tvalues[B] / np.sqrt(full.df_resid)))
    shift = abs(without.params[B] - full.params[B]) / without.bse[B] / np.sqrt(without.df_resid)
    assert (row.extra["strongest_control"], row.extra["strongest_strength"]) == ("income", pytest.approx(value(shift)))


def test_constant_and_collinear_controls_change_nothing(people, result):
    more = people.assign(same=1, word="x", blank=np.nan, thousands=people.income / 1000, area=people.region + "!")
    found = audit(more, ["income", "debt", "region", "branch", "same", "word", "blank", "thousands", "area"])
    for form in ("decision", "score"):
        assert gap(found, form).value == pytest.approx(gap(result, form).value)
        assert table(found, "control_uses", form).terms.tolist() == [1, 1, 2, 11, 0, 0, 0, 0, 0]


def test_a_missing_control_gets_an_indicator_and_is_counted(people):
    holed = people.assign(income=people.income.mask(people.debt > 0.9))
    theirs = smf.ols("price ~ C(group) + income.fillna(0) + income.isna()", holed).fit().params["C(group)[T.B]"]
    found = audit(holed, ["income"])
    assert gap(found, "score").value == pytest.approx(theirs)
    assert table(found, "control_uses", "score").missing.tolist() == [(people.debt > 0.9).sum()]


@pytest.mark.parametrize(("told", "undefined"), [("B", "B"), ("A", "BC")])
def test_a_control_that_identifies_a_group_leaves_its_gap_undefined(people, told, undefined):
    found = audit(people.assign(tell=(people.group == told).astype(int)), ["income", "tell"])
    for form in ("decision", "score"):
        assert "".join(group for group in "BC" if gap(found, form, group).value is None) == undefined
    assert "exactly" in gap(found, "score").note


def test_a_category_that_settles_the_decision_is_as_if_left_out(people):
    settled = people.assign(denied=people.denied.mask(people.region == "west", 0))
    theirs = smf.logit("denied ~ C(group) + income + C(region)", settled.query("region != 'west'")).fit(disp=False)
    found = audit(settled, ["income", "region"])
    odds = found.find("adjusted_odds_ratio", None, "group", "B")
    assert odds.value == pytest.approx(np.exp(theirs.params["C(group)[T.B]"]), rel=1e-6)
    assert table(found, "control_uses", "decision").settles_some.tolist() == [False, True]


@pytest.mark.parametrize(("settled", "sign"), [("B", -1), ("A", 1)])
def test_a_group_with_one_decision_gets_a_penalised_fit(people, settled, sign):
    found = audit(people.assign(denied=people.denied.mask(people.group == settled, 0)))
    row = gap(found, "decision")
    assert sign * row.low > 0.2 and sign * row.high > 0.2 and row.p < 1e-10 and "penalised" in row.note


def test_controls_that_settle_everything_get_a_reason(people):
    exact = people.assign(denied=(people.income < 45_000).astype(int), price=people.income / 3 + 7 * people.debt)
    found = audit(exact)
    assert "settles everyone's result" in gap(found, "decision").note
    assert (gap(found, "score").value, gap(found, "score").p) == (0, 1)


def test_a_rule_that_uses_the_group_is_found_although_it_separates(people):
    rule = people.income < np.where(people.group == "B", 50_000, 40_000)
    found = audit(people.assign(denied=rule.astype(int)), ["income"])
    assert gap(found, "decision").low > 0.2 and gap(found, "decision").p < 1e-6
    assert gap(found, "decision", "C").p > 0.05


def test_too_many_terms_get_a_reason(people):
    found = audit(people[:60], ["income", "branch"])
    assert "too few to estimate 13 terms" in gap(found, "decision").note
    named = applicants(3000).assign(person=lambda frame: "p" + frame.index.astype(str))
    assert "“person” has 3,000 different values" in gap(audit(named, ["person"]), "score").note
    twice = named.assign(twin=named.person)
    assert "2,500 terms at most, besides the 3,000" in gap(audit(twice, ["person", "twin"]), "score").note


@pytest.mark.slow
def test_a_thousand_levels_match_the_within_estimator():
    people = applicants(6000).drop(columns="denied").query("group != 'C'").assign(b=lambda frame: frame.group == "B")
    within = people[["price", "b"]] - people.groupby("household")[["price", "b"]].transform("mean")
    found = audit(people, ["household"], categorical=["household"])
    assert gap(found, "score").value == pytest.approx(within.price @ within.b / (within.b @ within.b))


@pytest.mark.parametrize("size", [3000, 70_000])
def test_a_curve_that_fakes_a_gap_is_caught(size):
    random = np.random.default_rng(2)
    group = random.choice(["A", "B"], size)
    age = random.normal(0, np.where(group == "B", 1.3, 1))
    people = pd.DataFrame({"group": group, "age": age, "price": age**2 + random.normal(size=size)})
    row = gap(audit(people, ["age"]), "score")
    assert row.low > 0.4 and row.extra["curved_low"] < 0 < row.extra["curved_high"] and row.extra["reading_changes"]


def test_groups_that_barely_overlap_are_marked(people, result):
    apart = audit(people.assign(income=people.income - 25_000 * (people.group == "B")), ["income"])
    assert "barely overlap" in gap(apart, "score").note
    assert gap(result, "score").extra["unmatched"] < 0.1


def test_boston(shared):
    loans = pd.read_csv(shared / "boston-mortgages.csv")
    loans["ltv"] = pd.cut(loans.lvrat, [0, 0.8, 0.9501, 9], right=False).astype(str)
    controls = ["pirat", "hirat", "chist", "mhist", "phist", "insurance", "selfemp", "ltv"]
    plan = Plan(
        protected=["afam"], positive_is="adverse", decision={"column": "deny", "positive": "yes"}, controls=controls
    )
    found = fairdash.run_audit(loans, plan, only=ONLY)
    odds, row = found.select("adjusted_odds_ratio")[0], found.select("adjusted_difference")[0]
    assert (odds.value, odds.extra["se"]) == (pytest.approx(1.990574), pytest.approx(0.182, abs=0.001))
    assert (row.value, row.extra["over_everyone"]) == pytest.approx((0.08376, 0.06017), abs=1e-5)
