import os

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score

from benchmarks.protected_share import INTERACTION, WITH_PROXY, WITHOUT_PROXY, simulate
from fairdash.errors import InputError, UndefinedError
from fairdash.progress import CancelledError, ignore_progress
from fairdash.stats.scores.protected_share import people as people_module
from fairdash.stats.scores.protected_share.design import encode
from fairdash.stats.scores.protected_share.estimate import ShareEstimate, explained
from fairdash.stats.scores.protected_share.forest import forest_share
from fairdash.stats.scores.protected_share.linear import LinearSolver, Target, linear_margins
from fairdash.stats.scores.protected_share.measure import r2_prot
from fairdash.stats.scores.protected_share.people import People
from fairdash.stats.scores.protected_share.plausible import plausible_range
from fairdash.stats.scores.protected_share.strength import feature_evidence, proxy_strength, recoverability, strength
from fairdash.stats.scores.protected_share.units import Units


def with_range(estimate, progress=ignore_progress):
    return plausible_range(estimate, estimate.ceiling(), progress)


@pytest.mark.parametrize("case", WITH_PROXY)
def test_known_answers(case):
    population = simulate(case, 20_000, seed=0)
    assert ShareEstimate(population.people()).with_proxies.value == pytest.approx(population.true_share, abs=0.03)


@pytest.mark.parametrize("case", WITHOUT_PROXY)
@pytest.mark.parametrize("rows", [300, 2_000, 20_000])
def test_an_independent_attribute_has_no_proxy(case, rows):
    estimate = ShareEstimate(simulate(case, rows, seed=rows).people())
    assert not estimate.proxy_found
    assert estimate.with_proxies == estimate.direct
    assert estimate.with_proxies.value < 0.02
    # Three hundred people are too few to rule a proxy out.
    assert with_range(estimate).high == pytest.approx(1 if rows == 300 else estimate.direct.high, abs=0.001)


def test_trees_find_a_proxy_that_is_an_interaction():
    population = simulate(INTERACTION, 20_000, seed=0)
    assert ShareEstimate(population.people()).with_proxies.value == pytest.approx(population.true_share, abs=0.06)


def test_the_gate_keeps_only_the_directions_that_exist():
    assert ShareEstimate(simulate("five groups", 5_000, seed=0).people()).directions == 2


def test_the_ladder_matches_its_closed_forms():
    population = simulate("numeric", 20_000, seed=1)
    share = r2_prot(population.score, population.attributes[0], np.column_stack(population.features))
    # The score is 0.8u + 0.4e + v + 0.5w, with variance 2.05 and covariance 0.8 with the attribute.
    assert share.direct == pytest.approx(0.8**2 / 2.05, abs=0.02)
    assert share.ceiling == pytest.approx(1, abs=0.001)
    assert share.low < population.true_share < share.high < share.low + 0.06


def test_the_range_is_no_narrower_than_the_estimate_varies_and_not_much_wider():
    shares = [with_range(ShareEstimate(simulate("two groups", 1_500, seed).people())) for seed in range(100)]
    spread = np.std([share.value for share in shares], ddof=1)
    assert 0.9 < np.mean([share.high - share.low for share in shares]) / (2 * 1.96 * spread) < 2


def test_a_postcode_of_a_thousand_levels_is_found_and_a_meaningless_one_hides_nothing():
    random = np.random.default_rng(0)
    postcode, meaningless = random.integers(1_000, size=(2, 20_000))
    area, merit = random.standard_normal(1_000)[postcode], random.standard_normal(20_000)
    group = (area + random.standard_normal(20_000) > 0).astype(int)
    estimate = ShareEstimate(People(0.6 * area + 0.8 * merit, [group], [postcode, meaningless, merit], 0))
    assert estimate.with_proxies.value == pytest.approx(0.36, abs=0.05)


def test_residuals_keep_the_mean_and_lose_the_protected_part():
    population = simulate("two groups", 5_000, seed=2)
    estimate = ShareEstimate(population.people())
    residuals, (group,) = estimate.residuals(), population.attributes
    assert residuals.mean() == pytest.approx(population.score.mean())
    assert 1 - residuals.var() / population.score.var() == pytest.approx(estimate.with_proxies.value, abs=0.005)
    for protected in (group, sum(population.features[:3]), population.score - residuals):
        assert abs(np.corrcoef(residuals, protected)[0, 1]) < 0.04


def test_without_features_the_residual_takes_out_the_means_of_the_cells():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"a": random.choice(list("xy"), 4_000), "b": random.choice(list("xy"), 4_000)})
    score = pd.Series(3.0 * (frame["a"] == frame["b"]) + random.standard_normal(4_000))
    within = score - score.groupby([frame["a"], frame["b"]]).transform("mean")
    share = r2_prot(score, frame)
    assert share.residuals == pytest.approx(within + score.mean(), abs=0.01)
    assert share.direct == pytest.approx(1 - within.var() / score.var(), abs=0.002)


def test_a_large_file_is_sampled_yet_every_row_gets_a_residual(monkeypatch):
    monkeypatch.setattr(people_module, "MAX_FITTED_ROWS", 3_000)
    population = simulate("proxy only", 120_000, seed=0)
    population.score[5] = np.nan
    # Most of these levels never reach the sample.
    population.features.append(np.arange(120_000) % 50_000)
    people = population.people()
    estimate = ShareEstimate(people)
    residuals, share = estimate.residuals(), with_range(estimate)
    assert (len(people.sample), len(people.rows)) == (3_000, 119_999)
    assert np.flatnonzero(np.isnan(residuals)).tolist() == [5]
    assert share.low < 1 - np.nanvar(residuals) < share.high
    # About twice the estimator's root mean square error on a sample of this size.
    assert share.value == pytest.approx(population.true_share, abs=0.07)


def test_row_order_names_and_cores_change_nothing(monkeypatch):
    population = simulate("five groups", 1_200, seed=3)
    frame = pd.DataFrame(np.column_stack(population.features).round(1)).assign(kind=list("abc") * 400)
    score, groups = pd.Series(population.score.round()), pd.Series(population.attributes[0]).map("g{}".format)
    first = r2_prot(score, groups, frame)
    order = np.random.default_rng(0).permutation(1_200)
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: {0}, raising=False)
    second = r2_prot(score[order], groups[order].map(lambda name: str(9 - int(name[1]))), frame.iloc[order])
    assert first.proxy_found
    assert second == first
    assert second.residuals == pytest.approx(first.residuals[order])


def test_people_alike_in_every_respect_get_the_same_residual():
    population = simulate("curved", 1_500, seed=0)
    twice = [np.tile(column, 2) for column in (population.score, *population.attributes, *population.features)]
    residuals = ShareEstimate(People(twice[0], twice[1:2], twice[2:], 0)).residuals()
    assert np.array_equal(residuals[:1_500], residuals[1_500:])


def multinomial_by_scipy(inputs, classes, new_inputs):
    """With the first class as the baseline, where scikit-learn would penalise its coefficients too."""

    def log_chances(flat, rows):
        coefficients = flat.reshape(-1, classes.max())
        return special.log_softmax(np.pad(coefficients[0] + rows @ coefficients[1:], [(0, 0), (1, 0)]), axis=1)

    def loss(flat):
        own = log_chances(flat, inputs)[np.arange(len(inputs)), classes]
        return (flat[classes.max() :] ** 2).sum() / 2 - own.sum()

    best = optimize.minimize(loss, np.zeros((inputs.shape[1] + 1) * classes.max()), tol=1e-3).x
    return np.exp(log_chances(best, new_inputs)).T[1:]


@pytest.mark.parametrize("classes", [0, 2, 4])
def test_the_linear_solver_reaches_the_optimum(classes):
    random = np.random.default_rng(classes)
    number, level = random.standard_normal(3_000), random.integers(6, size=3_000)
    signal = number + 0.3 * level + random.standard_normal(3_000)
    values = pd.qcut(signal, classes, labels=False) if classes else signal
    design, target = encode([number, level]), Target(values, classes)
    rows = np.arange(2_000)
    coefficients = LinearSolver(design, target).refit(design.linear[rows], target.take(rows))
    expected = target.evaluate(linear_margins(design.linear, coefficients))[1]
    inputs = design.linear.toarray()[:, 1:]
    # Halving the levels' columns gives them the four times greater penalty that they have on log-odds.
    inputs[:, 1:] /= 2 if classes else 1
    if classes > 2:
        theirs = multinomial_by_scipy(inputs[rows], values[rows], inputs)
    elif classes:
        theirs = LogisticRegression(tol=1e-8).fit(inputs[rows], values[rows]).predict_proba(inputs).T[1:]
    else:
        theirs = Ridge().fit(inputs[rows], values[rows]).predict(inputs)[None]
    assert expected == pytest.approx(theirs, abs=0.003)


def test_a_prediction_that_runs_backwards_explains_nothing():
    score = np.arange(100.0)
    assert explained(score, -score, Units.single_rows(100)).value == 0
    assert explained(score, score**2, Units.single_rows(100)).value == pytest.approx(
        np.corrcoef(score, score**2)[0, 1] ** 2
    )


def test_the_second_opinion_is_the_plain_forest_recipe():
    people = simulate("two groups", 2_000, seed=0).people()
    settings = {"min_samples_leaf": 5, "max_samples": 0.5, "oob_score": True}
    proxy = RandomForestClassifier(**settings, random_state=0).fit(np.column_stack(people.features), *people.attributes)
    inputs = np.column_stack([*np.eye(2)[people.attributes[0]].T, proxy.oob_decision_function_[:, 1]])
    fitted = RandomForestRegressor(**settings, random_state=1).fit(inputs, people.score).oob_prediction_
    assert forest_share(people) == pytest.approx(np.corrcoef(people.score, fitted)[0, 1] ** 2, abs=0.025)


def test_the_auc_matches_scikit_learn_with_ties():
    random = np.random.default_rng(0)
    chances = random.multinomial(8, [0.5, 0.3, 0.2], 500) / 8
    groups = np.array([random.choice(3, p=row) for row in chances])
    ours = strength(Target(groups, 3), chances.T[1:], Units.single_rows(500))
    assert ours.value == pytest.approx(roc_auc_score(groups, chances, multi_class="ovr", average="weighted"))
    assert ours.low < ours.value < ours.high < ours.low + 0.1


def test_a_proxy_needs_a_link_to_the_attribute_and_to_the_score():
    random = np.random.default_rng(0)
    proxy, unused, merit, noise = random.standard_normal((4, 6_000))
    group = (proxy + unused + noise > 0).astype(int)
    estimate = ShareEstimate(People(proxy + merit, [group], [proxy, unused, merit], 0))
    evidence = feature_evidence(estimate.people, estimate.searches[0], ignore_progress)
    assert [(each.relied_on, each.acts_as_proxy) for each in evidence] == [(True, True), (True, False), (False, False)]
    assert [each.reliance for each in evidence] == pytest.approx([0.5, 0.5, 0], abs=0.06)
    assert evidence[0].alone.value == pytest.approx(roc_auc_score(group, proxy), abs=0.02)
    assert proxy_strength(estimate.searches[0], estimate.people.units).value == pytest.approx(
        roc_auc_score(group, proxy + unused), abs=0.005
    )


def test_recoverability_sees_what_a_ranking_cannot():
    random = np.random.default_rng(0)
    group, score = random.integers(2, size=4_000), random.integers(10, size=4_000).astype(float)
    assert recoverability(score, group, 0)[0].value == pytest.approx(0.5, abs=0.03)
    assert recoverability(score + 0.01 * group, group, 0)[0].value > 0.99


def test_a_progress_report_can_stop_the_range():
    def stop(share_done):
        raise CancelledError

    with pytest.raises(CancelledError):
        with_range(ShareEstimate(simulate("two groups", 1_000, seed=0).people()), stop)


@pytest.mark.parametrize(
    ("score", "groups", "error", "message"),
    [
        (range(10), list("ab") * 5, UndefinedError, "at least 50"),
        ([1] * 60, list("ab") * 30, UndefinedError, "same score"),
        (range(60), ["a"] * 60, UndefinedError, "same group"),
        (range(60), list("ab"), InputError, "60 scores, but 2 rows"),
        (["high"] * 60, list("ab") * 30, InputError, "must be numbers"),
    ],
)
def test_input_without_an_answer_gets_the_reason(score, groups, error, message):
    with pytest.raises(error, match=message):
        r2_prot(score, groups)
