import numpy as np
import pytest
from fairlearn.metrics import MetricFrame, selection_rate, true_positive_rate
from scipy import stats
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import accuracy_score, precision_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fairdash.errors import UndefinedError
from fairdash.progress import CancelledError, ignore_progress
from fairdash.repair import comparison
from fairdash.repair.comparison import compare_remedies, fold_mean
from fairdash.repair.fairshap import attribute
from fairdash.repair.learner import learner_for
from fairdash.repair.remedies import try_remedies
from fairdash.repair.removers import correlation_remover, disparate_impact_remover
from fairdash.repair.rows import Encoding, Rows

LOGISTIC = learner_for(LogisticRegression())


@pytest.fixture(autouse=True)
def one_split(monkeypatch):
    monkeypatch.setattr(comparison, "MAX_SPLITS", 1)


def people(seed, size=300):
    random = np.random.default_rng(seed)
    is_reference = random.random(size) < 0.6
    values = np.column_stack([random.normal(size=size) + is_reference, random.integers(0, 3, size)])
    outcome = values[:, 0] + (values[:, 1] == 1) + 1.5 * is_reference + random.logistic(size=size) > 1.5
    return Rows(values, np.array([False, True]), is_reference, outcome)


def test_the_unchanged_models_figures_match_a_direct_calculation():
    train, test = people(0), people(1)
    figures = try_remedies(train, test, LOGISTIC, 0.05, 0, ignore_progress).remedies["baseline"].figures

    def design(rows, group):
        number = (rows.values[:, 0] - train.values[:, 0].mean()) / train.values[:, 0].std()
        return np.column_stack([number, np.eye(3)[rows.values[:, 1].astype(int)], group])

    model = LogisticRegression().fit(design(train, train.is_reference), train.outcome)
    score, swapped = (
        model.predict_proba(design(test, group))[:, 1] for group in (test.is_reference, ~test.is_reference)
    )
    rates = {
        "demographic_parity": selection_rate,
        "equal_opportunity": true_positive_rate,
        "predictive_parity": precision_score,
    }
    gaps = MetricFrame(metrics=rates, y_true=test.outcome, y_pred=score >= 0.5, sensitive_features=test.is_reference)
    expected = dict(gaps.difference()) | {
        "accuracy": accuracy_score(test.outcome, score >= 0.5),
        "decision_flips": np.mean((score >= 0.5) != (swapped >= 0.5)),
        "score_shift": np.abs(score - swapped).mean(),
        "data_fidelity": 0,
        "cells_changed": 0,
    }
    assert figures == pytest.approx(expected, abs=1e-4)


def test_damage_to_the_data_is_the_wasserstein_distance_and_the_share_of_cells():
    train = people(2)
    learn = learner_for()
    fold = try_remedies(train, people(3), learn, 0.02, 0, ignore_progress)
    encoding = Encoding(train)
    attribution = attribute(train, encoding, learn(encoding.encode(train.values, train.is_reference), train.outcome))
    before, after = train.values, attribution.apply(train.values, attribution.edits(0.02))
    number = stats.wasserstein_distance(before[:, 0], after[:, 0]) / before[:, 0].std()
    category = sum(abs((before[:, 1] == level).mean() - (after[:, 1] == level).mean()) for level in range(3)) / 2
    changed = before != after
    assert changed.any(axis=0).all()
    assert fold.remedies["repaired"].figures["data_fidelity"] == pytest.approx((number + category) / 2, abs=1e-6)
    assert fold.remedies["repaired"].figures["cells_changed"] == pytest.approx(changed.mean())


def test_a_model_without_the_attribute_has_no_shift_but_one_whose_inputs_are_adjusted_by_group_has():
    result = compare_remedies(people(4), LOGISTIC)
    assert result.figure("attribute_dropped", "score_shift").mean == 0
    assert result.figure("attribute_dropped", "demographic_parity").mean > 0.1
    for remedy in ("correlation_removed", "disparate_impact_removed"):
        assert result.figure(remedy, "score_shift").mean > 0.05
        assert result.change(remedy, "demographic_parity").high < 0


def test_correlation_removal_equalises_the_groups_means():
    rows = people(5)
    encoded = Encoding(rows).encode(rows.values)
    removed = correlation_remover(encoded, rows.is_reference)(encoded, rows.is_reference)
    for side in (rows.is_reference, ~rows.is_reference):
        np.testing.assert_allclose(removed[side], encoded[side] - encoded[side].mean(0) + encoded.mean(0), atol=1e-5)


def test_disparate_impact_removal_meets_half_way_rank_for_rank_and_leaves_categories():
    encoded = np.array([[1, 0], [2, 1], [3, 0], [30, 1], [10, 1], [20, 0]], dtype=np.float32)
    is_reference = np.arange(6) < 3
    transform = disparate_impact_remover(encoded, is_reference, numeric_width=1)
    assert transform(encoded, is_reference).T.tolist() == [[5.5, 11, 16.5, 16.5, 5.5, 11], [0, 1, 0, 1, 1, 0]]
    assert transform(np.array([[-9.0, 0], [99, 0]]), np.array([True, False]))[:, 0].tolist() == [5.5, 16.5]


def test_each_split_holds_out_every_row_once_and_spreads_rare_people_over_the_folds(monkeypatch):
    monkeypatch.setattr(comparison, "MAX_SPLITS", 2)
    rows = people(6, size=100)
    rows.outcome[:] = np.arange(100) < 5
    result = compare_remedies(rows, LOGISTIC)
    assert np.bincount(np.concatenate(result.held_out)).tolist() == [2] * 100
    assert [rows.outcome[test].sum() for test in result.held_out] == [1] * 10
    assert set(result.held_out[0]) != set(result.held_out[5])
    assert result.figure("baseline", "predictive_parity").folds == 0


def test_held_out_rows_do_not_leak_into_training():
    rows = people(7)
    rows.outcome[:] = np.random.default_rng(0).random(len(rows)) < 0.5
    result = compare_remedies(rows, learner_for(), folds=3)
    assert all(result.figure(remedy, "accuracy").mean < 0.6 for remedy in result.folds[0].remedies)


def test_the_curve_runs_from_the_unchanged_model_to_the_repaired_one():
    result = compare_remedies(people(8), learner_for(), folds=2)
    shifts, cells = result.curve("score_shift"), [step.mean for step in result.curve("cells_changed")]
    assert (shifts[0], shifts[-1]) == (
        result.figure("baseline", "score_shift"),
        result.figure("repaired", "score_shift"),
    )
    assert cells == pytest.approx(np.linspace(0, cells[-1], 5), abs=0.004)
    assert cells[-1] > 0.02


@pytest.mark.parametrize(
    "classifier", [RidgeClassifier(), make_pipeline(StandardScaler(), RandomForestClassifier(n_estimators=3))]
)
def test_any_classifier_gives_the_same_figures_in_any_row_order(classifier):
    rows = people(9, size=150)
    rows.values[::9, 0] = np.nan
    shuffled = rows.take(np.random.default_rng(0).permutation(len(rows)))
    first, second = (compare_remedies(each, learner_for(classifier), folds=2) for each in (rows, shuffled))
    assert first.figure("baseline", "accuracy").mean > 0.6
    for remedy in first.folds[0].remedies:
        assert first.by_fold(remedy, "score_shift").tolist() == second.by_fold(remedy, "score_shift").tolist()


def test_a_large_file_is_sampled(monkeypatch):
    monkeypatch.setattr(comparison, "MAX_ROWS", 100)
    assert len(set(compare_remedies(people(10), LOGISTIC, folds=2).rows_used)) == 100


def test_too_few_people_is_a_reason():
    rows = people(11)
    rows.is_reference[:] = np.arange(len(rows)) >= 3
    with pytest.raises(UndefinedError, match="5 people outside the reference group, and the file has 3"):
        compare_remedies(rows, LOGISTIC)


def test_progress_reaches_one_and_can_cancel():
    reports = []
    compare_remedies(people(12), LOGISTIC, progress=reports.append)
    assert max(reports) == 1

    def cancel(share):
        if share > 0.3:
            raise CancelledError

    with pytest.raises(CancelledError):
        compare_remedies(people(12), LOGISTIC, progress=cancel)


def test_the_interval_is_the_t_interval_widened_for_overlapping_training_sets():
    values = np.array([0.70, 0.74, 0.71, 0.77, 0.73])
    error = stats.sem(values) * np.sqrt(1 + 5 / 4)
    result = fold_mean(np.append(values, np.nan), folds_per_split=5)
    assert (result.low, result.high) == pytest.approx(stats.t.interval(0.95, 4, values.mean(), error))
    assert result.folds == 5
