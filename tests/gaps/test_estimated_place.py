"""Estimated groups where place matters, at the boundary, and beside strata and controls."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from fairdash import InputError, Plan, run_audit
from fairdash.data.estimated.membership import Membership
from fairdash.data.roles.design import Design
from fairdash.stats.inference.by_group import estimate_means
from fairdash.views.gaps.impact import impact_blocks

COLUMNS = {"White": "pr_white", "Black": "pr_black", "Other": "pr_other"}
RACE = {"probabilities": COLUMNS, "reference": "White"}
PLAN = Plan(
    protected=["race"],
    positive_is="adverse",
    decision={"column": "denied", "positive": [1]},
    attributes={"race": RACE | {"place": "area"}},
)
NO_PLACE = PLAN.replace(attributes={"race": RACE})
GAPS = ["positive_rate", "rate_difference", "rate_ratio"]


def residents(size, seed=0):
    """Forty areas with their own mixes, and thirty names. The probabilities are the true ones, given both."""
    rng = np.random.default_rng(seed)
    mixes, names = rng.dirichlet([1.5, 0.7, 0.7], 40), rng.dirichlet(np.full(30, 0.3), 3)
    area = rng.integers(40, size=size)
    group = (rng.random((size, 1)) > mixes[area].cumsum(axis=1)).sum(axis=1)
    name = (rng.random((size, 1)) > names[group].cumsum(axis=1)).sum(axis=1)
    chances = mixes[area] * names.T[name]
    table = pd.DataFrame(chances / chances.sum(axis=1, keepdims=True), columns=list(COLUMNS.values()))
    return table.assign(area=area, share=mixes[area, 1], black=group == 1, white=group == 0, luck=rng.random(size))


def true_gap(table, values):
    return values[table["black"]].mean() - values[table["white"]].mean()


def black(audit, metric="rate_difference", form="positive_rate"):
    return audit.find(metric, form, "race", "Black")


def test_the_mean_is_the_formula_and_its_error_is_the_jackknifes():
    table = residents(400)
    p, q = table[list(COLUMNS.values())].to_numpy(), np.column_stack([table["share"], 1 - table["share"]])
    y = (table["luck"] + 2 * table["share"] + 0.5 * table["black"]).to_numpy()

    def by_formula(rows):
        slopes = sm.OLS(y[rows], np.column_stack([p, q[:, 0]])[rows]).fit().params[:3]
        return slopes + (y[rows] - p[rows] @ slopes) @ p[rows] / p[rows].sum(axis=0)

    means = estimate_means(y, p.argmax(axis=1), 3, Design(), Membership(p, q))
    assert means.values == pytest.approx(by_formula(np.arange(400)))
    left_out = np.array([by_formula(np.delete(np.arange(400), row)) for row in range(400)])
    assert means.standard_error(1, 0) == pytest.approx(np.sqrt(399) * np.std(left_out[:, 1] - left_out[:, 0]), rel=0.04)


def test_an_effect_of_place_is_not_charged_to_the_group():
    table = residents(60_000)
    table["denied"] = (table["luck"] < 0.1 + 0.05 * table["black"] + 0.7 * table["share"]).astype(int)
    truth, audit = true_gap(table, table["denied"]), run_audit(table, PLAN, only=[*GAPS, "estimated_gap"])
    assert black(audit).value == pytest.approx(truth, abs=0.01)
    unaware = run_audit(table, NO_PLACE, only=GAPS)
    assert black(unaware).low > truth and black(audit, "estimated_gap", "without_place").value == black(unaware).value
    assert "cannot be allowed for" in " ".join(unaware.input.warnings)


@pytest.mark.parametrize("seed", range(4))
def test_a_group_that_is_never_selected_is_a_clear_gap(seed):
    table = residents(5000, seed)
    table["denied"] = (table["black"] | (table["luck"] > 0.3)).astype(int)
    audit = run_audit(table, PLAN, only=[*GAPS, "impact_ratio"])
    rate, ratio = (
        black(audit, "positive_rate", None),
        next(r for r in audit.select("impact_ratio") if r.group == "Black"),
    )
    assert rate.low < rate.value <= rate.high <= 1 and rate.high > 0.99 and ratio.high < 0.8
    assert rate.extra["count"] == round(rate.value * rate.n)
    for row in (black(audit), black(audit, "rate_ratio")):
        assert row.low < row.value < row.high and row.p < 1e-6
    assert (audit.findings[0].kind, audit.findings[0].group) == ("clear gap", "Black")


def test_strata_explain_a_gap_that_they_made_and_show_one_that_they_did_not():
    table = residents(20_000)
    table["product"] = np.where(np.random.default_rng(1).random(20_000) < 0.2 + 0.4 * table["black"], "Sub", "Prime")
    for planted in (0, 0.15):
        table["denied"] = (table["luck"] < 0.1 + 0.4 * (table["product"] == "Sub") + planted * table["black"]) * 1
        audit = run_audit(table, PLAN.replace(strata=["product"]))
        within = black(audit, "stratified_difference", None)
        assert black(audit).low > 0.1 and within.low < -planted < within.high and (within.p < 0.05) == bool(planted)
        assert within.extra["pooled"] == pytest.approx(-black(audit).value)
        assert set(audit.detail("strata", "race")["stratum"]) == {"Sub", "Prime"}
        assert (audit.find("conditional_statistical_parity", attribute="race").p < 0.05) == bool(planted)


def test_controls_start_from_the_one_raw_gap_and_give_none_for_a_group_without_it():
    table = residents(3000)
    table["pr_rare"] = np.random.default_rng(1).uniform(0.019, 0.021, 3000)
    table[list(COLUMNS.values())] = table[list(COLUMNS.values())].mul(1 - table["pr_rare"], axis=0)
    table["debt"] = np.random.default_rng(2).normal(size=3000) + table["black"]
    table["denied"] = (table["luck"] < 0.3 + 0.1 * table["debt"] + 0.3 * table["share"]).astype(int)
    race = {"probabilities": COLUMNS | {"Rare": "pr_rare"}, "reference": "White", "place": "area"}
    audit = run_audit(table, PLAN.replace(controls=["debt"], strata=["area"], attributes={"race": race}))
    adjusted, accounts = black(audit, "adjusted_difference", "decision"), audit.detail("control_accounts", "race")
    assert adjusted.extra["raw"] == pytest.approx(black(audit).value)
    explained = accounts.query("group == 'Black'")["accounts_for"].sum()
    assert adjusted.value + explained == pytest.approx(black(audit).value)
    for metric, form in (("adjusted_difference", "decision"), ("stratified_difference", None)):
        rare = audit.find(metric, form, "race", "Rare")
        assert rare.value is None and "too poorly predicted" in rare.note


def test_nothing_reassures_while_a_group_that_is_not_small_has_no_figure():
    table = residents(30_000)
    table["denied"] = (table["luck"] < 0.3).astype(int)

    def reassurances(plan):
        audit = run_audit(table, plan, only=[*GAPS, "impact_ratio"])
        said = str(impact_blocks(audit, "race"))
        return "no large gap" in [finding.kind for finding in audit.findings], "No group is under four-fifths" in said

    assert reassurances(PLAN) == (True, True)
    table[list(COLUMNS.values())] *= 0.98
    table["pr_rare"] = 0.02
    race = {"probabilities": COLUMNS | {"Rare": "pr_rare"}, "place": "area"}
    assert reassurances(PLAN.replace(attributes={"race": race})) == (False, False)


def test_an_areas_shares_are_refused():
    share = np.repeat([0.1, 0.3, 0.7], 40)
    table = pd.DataFrame({"b": share, "w": 1 - share, "price": 500 + 900 * share + np.arange(120) % 5})
    plan = Plan(
        protected=["race"],
        positive_is="adverse",
        score={"column": "price"},
        attributes={"race": {"probabilities": {"White": "w", "Black": "b"}}},
    )
    with pytest.raises(InputError, match=r"beyond any that is possible.*Audit the areas"):
        run_audit(table, plan)
    with pytest.raises(InputError, match="describe areas and not people"):
        run_audit(table.assign(price=np.arange(120) % 7, zip=np.repeat([1, 2, 3], 40)), plan)


@pytest.mark.parametrize("design", [{}, {"cluster": "branch"}, {"weight": "w"}, {"cluster": "branch", "weight": "w"}])
def test_counts_and_the_order_of_rows_change_nothing(design):
    rng, table = np.random.default_rng(3), residents(300)
    table = table.assign(
        n=rng.integers(0, 9, 300),
        branch=np.concatenate([rng.integers(35, size=270), np.arange(40, 50), np.full(20, np.nan)]),
        w=rng.integers(1, 5, 300),
        job=rng.choice(["a", "b", "c"], 300),
        sex=rng.choice(["F", "M"], 300),
        debt=rng.normal(size=300).round(2),
        price=rng.normal(size=300).round(2),
        denied=(table["luck"] < 0.3 + 0.2 * table["black"]).astype(int),
    )
    keys = {"protected": ["race", "sex"], "intersections": [["race", "sex"]], "strata": ["job"], "controls": ["debt"]}
    plan = PLAN.replace(score={"column": "price"}, **keys, **design)
    only = [*GAPS, "mean_score", "score_difference", "stratified_difference", "stratified_score_difference"]
    only += ["adjusted_difference", "conditional_statistical_parity", "demographic_parity", "impact_ratio", "shortfall"]
    counted = run_audit(table, plan.replace(count="n"), only=only)
    expanded = run_audit(table.loc[table.index.repeat(table["n"])].sample(frac=1, random_state=0), plan, only=only)
    assert len(counted.results) == len(expanded.results) > 100
    for row in counted.results:
        found = expanded.find(*row.key)
        figures = np.array([(each.value, each.low, each.high, each.p, each.n) for each in (row, found)], float)
        assert figures[0] == pytest.approx(figures[1], rel=1e-5, abs=1e-8, nan_ok=True), row.key
