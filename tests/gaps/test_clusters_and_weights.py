import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

from fairdash import InputError, run_audit
from fairdash.data.estimated.membership import Membership
from fairdash.data.roles.design import Design
from fairdash.stats.inference.by_group import estimate_means, estimate_rates

TWO = np.array([0, 1])


def people(seed=0, size=300, rate=0.4):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "person_id": np.arange(size),
            "group": rng.choice(list("ABC"), size, p=[0.5, 0.3, 0.2]),
            "job": rng.choice(["x", "y", "z"], size),
            "decision": (rng.random(size) < rate).astype(int),
            "w": rng.lognormal(0, 0.8, size),
        }
    )


def repeated(table, times=4):
    return table.loc[table.index.repeat(times)].reset_index(drop=True)


def test_repeating_every_person_changes_no_test_and_narrows_no_interval(audit_groups):
    once = audit_groups(people(), strata=["job"])
    again = audit_groups(repeated(people()), strata=["job"], cluster="person_id")
    compared = [row for row in once.results if row.low is not None and row.metric != "shortfall"]
    assert len({row.metric for row in compared}) >= 9
    for row in compared:
        found = again.find(*row.key)
        assert found.value == pytest.approx(row.value) and found.n == 4 * row.n
        assert found.high - found.low == pytest.approx(row.high - row.low, rel=0.12), row.key
        if row.p is not None:
            assert found.p == pytest.approx(row.p, abs=0.08), row.key
        if row.extra.get("chance"):
            assert found.extra["chance"] == pytest.approx(row.extra["chance"], rel=0.15), row.key


def test_matched_pairs_get_mcnemars_power(audit_groups):
    first = np.repeat([1, 1, 0, 0], [60, 17, 3, 120])
    second = np.repeat([1, 0, 1, 0], [60, 17, 3, 120])
    pairs = {"pair": np.tile(np.arange(200), 2), "group": np.repeat(["A", "B"], 200), "decision": [*first, *second]}
    row = audit_groups(pairs, cluster="pair").find("rate_difference", "positive_rate", "group", "B")
    assert row.p == pytest.approx(stats.binomtest(3, 20).pvalue, rel=0.3)
    assert row.high < 0 and row.n == 200
    assert audit_groups(pairs).find("rate_difference", "positive_rate", "group", "B").p > 0.1


def test_the_standard_error_is_that_of_a_weighted_regression_with_clusters():
    rng = np.random.default_rng(1)
    clusters, groups, weights = rng.integers(0, 60, 900), rng.integers(0, 2, 900), rng.lognormal(size=900)
    values = rng.normal(size=60)[clusters] + 0.3 * groups + rng.normal(size=900)
    ours = estimate_means(values, groups, 2, Design(weights=weights, clusters=clusters))
    fit = sm.WLS(values, sm.add_constant(groups), weights).fit(cov_type="cluster", cov_kwds={"groups": clusters})
    assert ours.difference(1, 0).value == pytest.approx(fit.params[1])
    assert ours.standard_error(1, 0) == pytest.approx(fit.bse[1], rel=1e-3)


@pytest.mark.parametrize("spread", [0.3, 4.0])
def test_amounts_must_pass_both_welchs_test_and_students(spread):
    rng = np.random.default_rng(2)
    small, large = rng.normal(0.5, spread, 12), rng.normal(0, 1, 200)
    ours = estimate_means(np.append(small, large), np.repeat(TWO, [12, 200]), 2, Design())
    tests = [stats.ttest_ind(small, large, equal_var=equal) for equal in (False, True)]
    assert ours.p(0, 1) == pytest.approx(max(test.pvalue for test in tests))
    assert ours.difference(0, 1).low == pytest.approx(min(test.confidence_interval().low for test in tests))


def test_counts_are_the_rows_written_out_and_the_scale_of_weights_is_nothing(audit_groups):
    table = people().assign(people=np.random.default_rng(3).integers(1, 4, 300))
    written_out = table.loc[table.index.repeat(table["people"])].assign(w=lambda rows: 1000 * rows["w"])
    counted, plain = audit_groups(table, weight="w", count="people"), audit_groups(written_out, weight="w")
    for row in counted.select("rate_difference") + counted.select("rate_ratio") + counted.select("positive_rate"):
        found = plain.find(*row.key)
        assert (found.value, found.low, found.high, found.n) == pytest.approx((row.value, row.low, row.high, row.n))


def test_probabilities_of_0_and_1_give_the_recorded_groups_figures():
    table = people()
    groups, hit = pd.factorize(table["group"])[0], table["decision"].to_numpy()
    design = Design(weights=table["w"].to_numpy())
    certain = Membership(np.eye(3)[groups], places=np.arange(len(groups)) % 7)
    recorded, estimated = (estimate_rates(hit, groups, 3, design, member) for member in (None, certain))
    assert estimated.values == pytest.approx(recorded.values)
    assert estimated.standard_error(1, 0) == pytest.approx(recorded.standard_error(1, 0), rel=0.01)


def test_one_person_many_times_is_never_a_clear_gap():
    hit = np.append(np.ones(30, int), np.repeat(np.arange(500) < 10, 2))
    clusters = np.append(np.zeros(30, int), np.repeat(np.arange(1, 501), 2))
    assert estimate_rates(hit, np.repeat(TWO, [30, 1000]), 2, Design(clusters=clusters)).p(0, 1) > 0.01


def test_callbacks_by_advert(shared, audit_groups):
    keys = {"protected": ["race"], "decision": {"column": "received_callback", "positive": [1]}}
    keys["attributes"] = {"race": {"reference": "white"}}
    for cluster, error in (("job_ad_id", 0.00619), (None, 0.00778)):
        [row] = audit_groups(shared / "callbacks.csv", cluster=cluster, **keys).select("rate_difference")
        assert (row.extra["count"], row.n, row.value) == (157, 2435, pytest.approx(-78 / 2435))
        assert row.extra["se"] == pytest.approx(error, abs=1e-5)
        assert (row.high - row.low) / 2 / 1.96 == pytest.approx(error, rel=0.03)


def test_a_health_survey_by_weight_and_area(shared, audit_groups):
    keys = {"protected": ["race"], "decision": {"column": "high_cholesterol", "positive": [1]}}
    audit = audit_groups(shared / "health-survey.csv", weight="weight", cluster="area", **keys)
    rates = {row.group: row.value for row in audit.select("positive_rate")}
    assert [rates[group] for group in ("White", "Black", "Hispanic")] == pytest.approx(
        [0.121649, 0.078640, 0.101492], abs=1e-6
    )
    row = audit.find("rate_difference", "positive_rate", "race", "Black")
    assert row.extra["se"] == pytest.approx(0.00969, rel=0.01)
    assert 0.00969 < (row.high - row.low) / 2 / 1.96 < 0.0125


@pytest.mark.parametrize("weight", ["-1", "", "heavy"])
def test_a_weight_that_is_negative_or_no_number_is_refused_by_row(audit_groups, weight):
    table = people().astype({"w": str})
    table.loc[6, "w"] = weight
    with pytest.raises(InputError, match="positive number for every row audited, but row 7"):
        audit_groups(table, weight="w")


def test_a_row_of_weight_0_is_left_out_and_counted(audit_groups):
    table = people()
    table.loc[6, "w"] = 0
    assert ("The weight is 0", 1) in [
        (out.reason, out.people) for out in audit_groups(table, weight="w").input.left_out
    ]


def test_too_few_clusters_are_refused_and_few_are_warned_of(audit_groups):
    with pytest.raises(InputError, match="only 3 clusters"):
        audit_groups(people(), cluster="job")
    few = audit_groups(people().assign(site=np.arange(300) % 12), cluster="site")
    assert any("only 12 clusters" in warning for warning in few.input.warnings)
    assert any("300 rows form 12 clusters" in sentence for sentence in few.input.set_up)


def test_repeats_are_noticed_and_the_setting_that_is_offered_mends_them(audit_groups):
    def warnings(table, **keys):
        summary = audit_groups(table, **keys).input
        return " ".join([*summary.warnings, *(question.text for question in summary.questions)])

    copies = repeated(people()).drop(columns="person_id")
    assert "1,200 rows hold only 300 different values of “person_id”" in warnings(repeated(people()))
    assert "900 of the 1,200 rows are exact copies" in warnings(copies)
    assert warnings(repeated(people()), cluster="person_id") == warnings(copies, cluster="*") == ""
    assert warnings(people()) == warnings(people()[["group", "job", "decision"]]) == ""
    assert "1,200 rows form 300 clusters" in " ".join(audit_groups(copies, cluster="*").input.set_up)


def test_a_measure_that_ignores_the_design_says_so():
    table = people().assign(outcome=lambda rows: rows["person_id"] % 2)
    roles = {role: {"column": role, "positive": [1]} for role in ("decision", "outcome")}
    plan = {"protected": ["group"], "positive_is": "favourable", "weight": "w"} | roles
    audit = run_audit(table, plan, only=["theil_index", "positive_rate"])
    assert "weights are not applied" in audit.select("theil_index")[0].note
    assert not any(row.note for row in audit.select("positive_rate"))


def test_the_subgroup_search_keeps_a_person_in_one_half(audit_groups):
    audit = audit_groups(repeated(people(size=900), 5), cluster="person_id", features=["job"])
    [row] = audit.select("hidden_subgroup")
    assert row.n % 5 == 0 and row.extra["others_n"] % 5 == 0
