from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.tree import DecisionTreeRegressor

from benchmarks.known_shares import cases
from fairdash import Plan, run_audit
from fairdash.audit import Audit
from fairdash.engine.batch import open_context
from fairdash.metrics.scores.residuals import residual_table
from fairdash.stats.scores.protected_share.design import encode
from fairdash.stats.scores.protected_share.estimate import ShareEstimate
from fairdash.stats.scores.protected_share.forest import forest_share
from fairdash.stats.scores.protected_share.people import People
from fairdash.stats.scores.protected_share.plausible import plausible_range
from fairdash.stats.scores.protected_share.trees import Grower, leaves_of
from fairdash.stats.scores.protected_share.units import Units
from fairdash.views.blocks import Bullets, Grid, Notice, Paragraph, walk
from fairdash.views.scores.protected_share import PROTECTED_SHARE, without_proxies

PLAN = Plan(protected=["group"], positive_is="favourable", features=["area", "merit"], score={"column": "score"})


def applicants(rows, strength):
    area, merit, noise = np.random.default_rng(0).standard_normal((3, rows))
    group = np.where(strength * area + noise > 0, "A", "B")
    return pd.DataFrame({"group": group, "area": area, "merit": merit, "score": 0.6 * area + 0.8 * merit})


def audited(frame, plan=PLAN):
    audit = run_audit(frame, plan, only=["r2_prot"])
    return audit, audit.find("r2_prot", "with_proxies", "group")


def words(audit):
    blocks = list(walk(PROTECTED_SHARE.blocks(audit)))
    texts = [block.text for block in blocks if isinstance(block, Paragraph | Notice)]
    texts += [block.caption for block in blocks if hasattr(block, "caption")]
    texts += [item for block in blocks if isinstance(block, Bullets) for item in block.texts()]
    texts += [str(block.text()) for block in blocks if isinstance(block, Grid)]
    return " ".join(texts + [finding.text for finding in audit.findings if finding.metric == "r2_prot"])


@pytest.mark.parametrize("depth", [1, 4])
def test_a_tree_is_the_one_that_scikit_learn_grows(depth):
    random = np.random.default_rng(depth)
    number, level = random.integers(40, size=900).astype(float), random.integers(5, size=900)
    values = random.standard_normal((900, 2)) + np.column_stack([np.sin(number / 6), level == 3])
    weights = random.uniform(1, 2, 900)
    design = encode([number, level])
    amounts = np.column_stack([np.ones(900), values]) * weights[:, None]
    nodes, totals = Grower(design, 2, depth, least_weight=20).grow(amounts, np.arange(900))
    inputs = np.column_stack([number, np.eye(5)[level]])
    theirs = DecisionTreeRegressor(max_depth=depth, min_weight_fraction_leaf=20 / weights.sum())
    ours = (totals[:, 1:] / totals[:, :1])[leaves_of(design, nodes)]
    assert ours == pytest.approx(theirs.fit(inputs, values, weights).predict(inputs))


@pytest.mark.parametrize("kind", ["a step in a number", "a category"])
def test_a_proxy_of_few_values_is_not_blurred_by_the_other_features(kind):
    random = np.random.default_rng(0)
    hours, merit = random.standard_normal((2, 6_000))
    job = random.integers(10, size=6_000)
    cells = job if kind == "a category" else (hours > 0.5).astype(int)
    group = (np.linspace(-0.6, 0.6, cells.max() + 1)[cells] + random.standard_normal(6_000) > 0).astype(int)
    score = pd.Series(hours + merit + random.standard_normal(10)[job])
    truth = score.groupby(cells).transform("mean").var() / score.var()
    estimate = ShareEstimate(People(score.to_numpy(), [group], [hours, merit, job], 0))
    assert estimate.with_proxies.value == pytest.approx(truth, abs=0.015)


@pytest.mark.slow
def test_the_range_holds_known_answers_on_real_features(shared):
    held, widths = [], []
    for case in cases(7):
        if len(case.people.score) == 3_000:
            estimate = ShareEstimate(case.people)
            share = plausible_range(estimate, estimate.ceiling())
            held.append(share.low - 1e-9 <= case.true_share <= share.high)
            widths += [share.high - share.low] if case.true_auc >= 0.65 else []
            assert case.true_share > 0.001 or share.value < 0.005
    assert sum(held) >= len(held) - 2 > 10
    assert np.median(widths) < 0.15


def test_a_strong_proxy_gets_a_figure_and_a_plausible_range():
    audit, row = audited(applicants(2_000, strength=1))
    assert row.low < 0.36 < row.high < row.low + 0.15
    assert words(audit).count(f"plausible range {row.low:.1%} to {row.high:.1%}") == 2
    assert "poorly" not in words(audit)


def test_a_weak_proxy_is_called_poorly_determined_and_its_figure_is_not_quoted():
    audit, row = audited(applicants(3_000, strength=0.25))
    assert row.extra["proxy_found"] and row.extra["poorly_determined"]
    assert "the share is poorly determined (plausible range" in words(audit)
    assert "explains a poorly determined share" in words(audit)


def test_too_few_people_leave_the_range_open_and_enough_close_it():
    few, many = (audited(applicants(rows, strength=0)) for rows in (200, 2_000))
    assert few[1].high > 0.99 and "neither found nor ruled out" in words(few[0])
    assert many[1].high < 0.01 and "No proxy for it was identified" in words(many[0])


@pytest.mark.parametrize("rows", [30, 56])
def test_no_proxy_is_said_to_be_absent_where_none_was_looked_for(rows):
    audit, row = audited(applicants(rows, strength=1).assign(group=["A", "B"] * (rows // 2)))
    said = f"{words(audit)} {without_proxies(audit, 'group').text} {row.note}"
    assert "identified" not in said
    assert ("No search for proxies" if rows < 50 else "too small to search") in said


def test_a_format_1_interval_is_not_called_a_plausible_range():
    audit = Audit.from_json((Path(__file__).parents[1] / "fixtures" / "format-1-full-result.json").read_text())
    assert "plausible" not in words(audit)
    assert "interval for the share with proxies is too narrow" in words(audit)


def test_one_mistyped_score_is_warned_of():
    frame = applicants(500, strength=1)
    frame.loc[7, "score"] = 742
    assert any("A few values of “score”" in warning for warning in audited(frame)[0].input.warnings)


def repeated_people():
    """Each person has eight rows, and a group that nothing predicts unless the person is recognised."""
    frame = applicants(200, strength=0).assign(person=range(200))
    return frame.loc[frame.index.repeat(8)]


def test_a_cluster_stays_in_one_fold_so_that_recognising_people_is_no_proxy():
    frame = repeated_people()
    ignoring, (audit, allowing) = audited(frame)[1], audited(frame, PLAN.replace(cluster="person"))
    assert ignoring.extra["proxy_found"] and not allowing.extra["proxy_found"]
    assert allowing.extra["poorly_determined"]
    assert "Clusters" not in allowing.note
    shuffled = audited(frame.sample(frac=1, random_state=0), PLAN.replace(cluster="person"))[0]
    assert shuffled.select("r2_prot") == audit.select("r2_prot")


def test_the_forests_leave_whole_clusters_out_of_the_bag():
    frame = repeated_people()
    columns = frame["score"].to_numpy(), [pd.factorize(frame["group"])[0]], [frame["area"].to_numpy()], 0
    assert forest_share(People(*columns, frame["person"].to_numpy())) < 0.1 < forest_share(People(*columns))


def test_the_standard_error_over_clusters_matches_statsmodels():
    random = np.random.default_rng(0)
    clusters = np.sort(np.concatenate([np.arange(30), random.integers(30, size=400)]))
    values = random.standard_normal(30)[clusters] + random.standard_normal(430)
    theirs = sm.OLS(values, np.ones(430)).fit(cov_type="cluster", cov_kwds={"groups": clusters}, use_t=True)
    assert Units(clusters).margin(values) == pytest.approx(np.ptp(theirs.conf_int()) / 2)


def test_weights_are_declared_not_to_be_applied():
    frame = applicants(200, strength=1).assign(weight=[1, 2] * 100)
    assert "weights are not applied" in audited(frame, PLAN.replace(weight="weight"))[1].note


def test_sharing_a_search_between_attributes_changes_no_figure():
    frame = applicants(1_000, strength=1)
    attributes = [pd.factorize(frame["group"])[0], (frame["merit"] + frame["area"][::-1].to_numpy()).to_numpy()]
    features, searched = [frame["area"].to_numpy(), frame["merit"].to_numpy()], {}
    alone = [
        ShareEstimate(People(frame["score"].to_numpy(), [each], features, 0), searched=searched) for each in attributes
    ]
    together = People(frame["score"].to_numpy(), attributes, features, 0)
    assert ShareEstimate(together, searched=searched).with_proxies == ShareEstimate(together).with_proxies
    assert len(searched) == len(alone)


def test_overridden_decisions_are_counted_alike_on_the_page_and_in_the_download():
    frame = applicants(400, strength=1)
    frame["decision"] = ((frame["score"] > 0) ^ (frame.index % 10 == 0)).astype(int)
    plan = PLAN.replace(decision={"column": "decision", "positive": [1]})
    changed = run_audit(frame, plan, only=["changed_decisions"]).find("changed_decisions", "any", "group")
    with open_context(frame, plan) as context:
        table = residual_table(context)
    assert table["positive"].tolist() == frame["decision"].tolist()
    assert changed.extra["count"] == (table["positive"] != table["positive_after_group"]).sum()
