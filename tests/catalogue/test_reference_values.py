"""Each measure against a calculation that shares none of its code."""

import itertools

import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import MetricFrame, demographic_parity_ratio, true_positive_rate_ratio
from scipy.spatial.distance import cdist
from sklearn.metrics import roc_auc_score, roc_curve, zero_one_loss
from statsmodels.stats.contingency_tables import StratifiedTable

from fairdash import InputError, run_audit
from fairdash.metrics.catalogue import published as catalogue
from fairdash.stats.catalogue import catalogue_measures as public
from fairdash.stats.individuals.distance_measures import disparate_treatment, lipschitz_violations

KEYS = [metric.key for metric in catalogue.METRICS]
PLAN = {
    "protected": ["race", "sex"],
    "positive_is": "favourable",
    "features": ["years", "job"],
    "score": {"column": "score", "cutoff": 0.5},
    "outcome": {"column": "y", "positive": [1]},
}


@pytest.fixture(scope="module")
def frame():
    random, size = np.random.default_rng(0), 1500
    race, sex = random.choice(list("abc"), size, p=[0.6, 0.25, 0.15]), random.choice(list("FM"), size, p=[0.4, 0.6])
    years = random.integers(6, size=size)
    chance = 0.2 + 0.1 * years + 0.1 * (race == "a")
    lean = 0.25 * ((race == "b") == (sex == "F")) - 0.12
    score = (chance + lean + random.normal(0, 0.1, size)).clip(0, 1).round(1)
    columns = {"race": race, "sex": sex, "years": years, "job": random.choice(list("pq"), size), "score": score}
    return pd.DataFrame(columns).assign(y=(random.random(size) < chance).astype(int), d=(score >= 0.5).astype(int))


@pytest.fixture(scope="module")
def audit(frame):
    return run_audit(frame, PLAN, only=KEYS)


@pytest.fixture(params=["race", None], ids=["race", "together"])
def scope(request):
    return request.param, ["race"] if request.param else ["race", "sex"]


def subgroups(frame, columns):
    for size in (1, 2):
        for chosen in itertools.combinations(columns, size):
            yield from (members for _, members in frame.groupby(list(chosen)))


def by_group(audit, key):
    return {row.group: row.value for row in audit.select(key, attribute="race") if row.group}


def test_bounded_group_loss(frame, audit, scope):
    name, columns = scope
    losses = MetricFrame(metrics=zero_one_loss, y_true=frame.y, y_pred=frame.d, sensitive_features=frame[columns])
    assert audit.find("bounded_group_loss", None, name).value == pytest.approx(losses.group_max())
    assert public.bounded_group_loss(frame.d, frame[columns], frame.y).value == pytest.approx(losses.group_max())
    if name:
        assert by_group(audit, "bounded_group_loss") == pytest.approx(losses.by_group.to_dict())


@pytest.mark.parametrize(("form", "outcome"), [("false_positive", 0), ("false_negative", 1)])
def test_subgroup_fairness(frame, audit, scope, form, outcome):
    name, columns = scope
    at_risk = frame[frame.y == outcome]
    gamma = max(len(g) / len(frame) * abs(g.d.mean() - at_risk.d.mean()) for g in subgroups(at_risk, columns))
    assert audit.find("subgroup_fairness", form, name).value == pytest.approx(gamma)
    assert public.subgroup_fairness(frame.d ^ outcome, frame[columns], frame.y ^ outcome).value == pytest.approx(gamma)


@pytest.mark.parametrize(("form", "column"), [("decision", "d"), ("score", "score")])
def test_multiaccuracy(frame, audit, scope, form, column):
    name, columns = scope
    worst = max(abs((g[column] - g.y).sum()) / len(frame) for g in subgroups(frame, columns))
    assert audit.find("multiaccuracy", form, name).value == pytest.approx(worst)
    assert public.multiaccuracy(frame[column], frame[columns], frame.y).value == pytest.approx(worst)


def test_differential_fairness(frame, audit, scope):
    name, columns = scope
    chances = [(g.d.sum() + 0.5) / (len(g) + 1) for _, g in frame.groupby(columns)]
    epsilon = max(np.log(max(p / q, (1 - p) / (1 - q))) for p, q in itertools.permutations(chances, 2))
    assert audit.find("differential_fairness", None, name).value == pytest.approx(epsilon)
    assert public.differential_fairness(frame.d, frame[columns]).value == pytest.approx(epsilon)


def test_group_benefit_and_min_max_ratios(frame, audit, scope):
    name, columns = scope
    benefit = frame.groupby(columns).d.sum() / frame.groupby(columns).y.sum()
    expected = {
        "favourable_rate": demographic_parity_ratio(frame.y, frame.d, sensitive_features=frame[columns]),
        "true_positive_rate": true_positive_rate_ratio(frame.y, frame.d, sensitive_features=frame[columns]),
        "group_benefit": benefit.min() / benefit.max(),
    }
    for form, value in expected.items():
        assert audit.find("min_max_ratio", form, name).value == pytest.approx(value)
        assert public.min_max_ratio(frame.d, frame[columns], frame.y, of=form).value == pytest.approx(value)
    if name:
        assert by_group(audit, "group_benefit_ratio") == pytest.approx(benefit.to_dict())
        assert public.group_benefit_ratio(frame.d, frame.race, frame.y)["c"].value == pytest.approx(benefit["c"])


def theil(benefit):
    return sum(b * np.log(b) for b in benefit / benefit.mean() if b) / len(benefit)


def half_squared_variation(benefit):
    return benefit.var(ddof=0) / benefit.mean() ** 2 / 2


@pytest.mark.parametrize(
    ("key", "alpha", "index"), [("theil_index", 1, theil), ("generalised_entropy", 2, half_squared_variation)]
)
def test_entropy_indices_and_their_decomposition(frame, audit, scope, key, alpha, index):
    name, columns = scope
    benefit = frame.d - frame.y + 1
    assert audit.find(key).value == pytest.approx(index(benefit))
    assert public.generalised_entropy(frame.d, frame.y, alpha=alpha) == pytest.approx(index(benefit))
    parts = [part for _, part in benefit.groupby([frame[column] for column in columns])]
    within = sum(len(part) / len(frame) * (part.mean() / benefit.mean()) ** alpha * index(part) for part in parts)
    assert audit.find("between_group_share", key, name).value == pytest.approx(1 - within / index(benefit))


def test_disparate_treatment(frame, audit):
    overall = (frame.groupby("race").d.transform("mean") - frame.d.mean()).abs().mean()
    assert audit.find("disparate_treatment", "ignoring_features", "race").value == pytest.approx(overall)
    few = frame.head(40)
    shared = few[few.groupby(["years", "job"]).race.transform("nunique") > 1]
    given = [shared.groupby(["years", "job", *more]).d.transform("mean") for more in ([], ["race"])]
    found = run_audit(few, PLAN, only=["disparate_treatment"]).find("disparate_treatment", "identical_features", "race")
    assert (found.value, found.n) == pytest.approx(((given[1] - given[0]).abs().mean(), len(shared)))
    assert len(shared) < len(few)


def test_a_system_that_sees_only_the_features_shows_no_disparate_treatment(frame):
    blind = disparate_treatment(frame.years > 2, frame.race, frame[["years", "job"]])
    assert (blind.value, blind.p) == (0, 1)
    assert disparate_treatment(frame.years + (frame.race == "a") > 2, frame.race, frame[["years", "job"]]).p < 0.01


def test_lipschitz_violations_match_a_count_of_pairs(frame):
    # Some rows are twins and the rest have one nearest profile, so no tie between profiles arises.
    random = np.random.default_rng(1)
    few = frame.head(200).assign(years=random.random(120)[random.integers(120, size=200)])
    few.loc[:4, "job"] = list("vwxyz")
    points = np.column_stack([few.years / np.ptp(few.years), pd.get_dummies(few.job)])
    distances = np.where(np.equal.outer(*[few.race.to_numpy(object)] * 2), np.inf, cdist(points, points))
    paired = (distances == distances.min(axis=1, keepdims=True)) & (distances < 1)
    near, audit = paired.any(axis=1), run_audit(few, PLAN, only=["lipschitz"])
    for form, treatment in (("score", few.score / np.ptp(few.score)), ("decision", few.d)):
        gaps = np.abs(np.subtract.outer(*[treatment.to_numpy()] * 2))
        shares = [
            np.mean((paired & (gaps > slope * distances)).sum(1)[near] / paired.sum(1)[near]) for slope in (1, 10)
        ]
        found = audit.find("lipschitz", form, "race")
        assert (found.value, found.n) == pytest.approx((shares[0], 195))
        assert audit.find("lipschitz", form, "race").extra["slope_10"] == pytest.approx(shares[1])
        assert lipschitz_violations(treatment, few.race, few[["years", "job"]], slope=10) == pytest.approx(shares[1])


def test_roc_curves_and_areas_match_scikit_learn(frame, audit):
    assert by_group(audit, "auc") == pytest.approx(
        {race: roc_auc_score(g.y, g.score) for race, g in frame.groupby("race")}
    )
    group, drawn = frame[frame.race == "b"], audit.detail("roc_curve", "race").query("group == 'b'")
    np.testing.assert_allclose(drawn[["false", "true"]].T, roc_curve(group.y, group.score, drop_intermediate=False)[:2])


def test_a_long_roc_curve_is_thinned_without_changing_its_shape(frame):
    noisy = frame.assign(score=frame.score + np.random.default_rng(0).normal(0, 0.01, len(frame)))
    audit = run_audit(noisy, PLAN, only=["auc"])
    drawn = audit.detail("roc_curve", "race").query("group == 'a'")
    assert len(drawn) <= 120
    assert np.trapezoid(drawn["true"], drawn["false"]) == pytest.approx(by_group(audit, "auc")["a"], abs=0.003)


def test_calibration(frame, audit):
    pair = frame[frame.race != "c"]
    tables = [
        pd.crosstab(g.race, g.y).reindex(index=["b", "a"], columns=[1, 0], fill_value=0)
        for _, g in pair.groupby("score")
    ]
    tables = [table.to_numpy() for table in tables if table.sum(axis=1).all()]
    weights = [table.sum(axis=1).prod() / table.sum() for table in tables]
    expected = np.average([-np.diff(table[:, 0] / table.sum(axis=1))[0] for table in tables], weights=weights)
    found = audit.find("calibration_gap", None, "race", "b")
    assert found.value == pytest.approx(expected)
    assert found.p == pytest.approx(StratifiedTable(tables).test_null_odds().pvalue)
    assert public.calibration_gap(frame.score, frame.race, frame.y)["b"].value == pytest.approx(expected)
    deciles = frame.assign(score=frame.score.clip(lower=0.1))
    drawn = run_audit(deciles, PLAN, only=["calibration_gap"]).detail("calibration_curve", "race").query("group == 'b'")
    rates = deciles[deciles.race == "b"].groupby("score").y.mean()
    np.testing.assert_allclose(drawn[["score", "rate"]].T, [rates.index, rates])


def test_naming_the_other_side_positive_changes_no_measure_of_benefit(frame, audit):
    mirrored = {
        "positive_is": "adverse",
        "score": {"column": "score", "cutoff": 0.5, "positive_when": "<"},
        "outcome": {"column": "y", "positive": [0]},
    }
    keys = ["theil_index", "between_group_share", "group_benefit_ratio", "auc", "multiaccuracy", "bounded_group_loss"]
    flipped = run_audit(frame, PLAN | mirrored, only=keys)
    assert [row.value for row in flipped.results] == pytest.approx(
        [audit.find(*row.key).value for row in flipped.results]
    )


def test_counts_give_the_figures_of_the_rows_they_stand_for(frame, audit):
    counted = frame.groupby(["race", "sex", "score", "y"]).size().reset_index(name="people")
    found = run_audit(counted, PLAN | {"count": "people", "features": []}, only=KEYS)
    assert list(found.skipped) == ["lipschitz"]
    for row in found.results:
        if row.form != "identical_features":
            full = audit.find(*row.key)
            assert (row.value, row.low, row.high, row.p, row.n) == pytest.approx(
                (full.value, full.low, full.high, full.p, full.n)
            )


def test_small_groups_are_left_out_of_extremes_and_named(frame):
    tiny = pd.concat([frame, frame.head(3).assign(race="tiny", score=0.0, y=1)])
    keys = ["bounded_group_loss", "differential_fairness", "min_max_ratio"]
    with_tiny, without = run_audit(tiny, PLAN, only=keys), run_audit(frame, PLAN, only=keys)
    for row in without.results:
        if row.attribute == "race" and row.group is None:
            assert with_tiny.find(*row.key).value == row.value
            assert "“tiny”" in with_tiny.find(*row.key).note


def test_compas_benefit_and_error_rates_follow_from_propublicas_table(shared):
    plan = PLAN | {"positive_is": "adverse", "features": [], "score": {"column": "decile_score", "cutoff": 5}}
    plan["outcome"] = {"column": "two_year_recid", "positive": [1]}
    audit = run_audit(shared / "compas.csv", plan, only=["group_benefit_ratio", "bounded_group_loss"])
    assert by_group(audit, "group_benefit_ratio")["African-American"] == pytest.approx((990 + 532) / (990 + 805))
    assert by_group(audit, "bounded_group_loss")["Caucasian"] == pytest.approx((349 + 461) / 2454)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: public.multiaccuracy([1, 7], ["a", "b"], [0, 1]), "from 0 to 1"),
        (lambda: public.group_auc([1, "high"], ["a", "b"], [0, 1]), "only numbers"),
        (lambda: public.bounded_group_loss([1], ["a", "b"], [0, 1]), "2 people"),
        (lambda: public.min_max_ratio([0, 0], ["a", "b"]), "zero in every group"),
        (lambda: public.min_max_ratio([0, 1], ["a", "b"], of="group_benefit"), "needs the outcome"),
        (lambda: public.generalised_entropy([0, 1], [1, 1], alpha=0), "above 0"),
        (lambda: public.differential_fairness([0, 1], ["a", "a"]), "two groups"),
    ],
)
def test_the_array_functions_explain_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()
