"""Odd tables, and whether the intervals and p-values mean what they say."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from fairdash import Audit, run_audit
from fairdash.metrics.catalogue import published as catalogue
from fairdash.metrics.individuals import hfm
from fairdash.stats.catalogue import inequality, worst_case
from fairdash.stats.catalogue.calibration import area_under_curve
from fairdash.stats.catalogue.subgroup_errors import Subgroups, gamma_violation, multiaccuracy_violation
from fairdash.stats.individuals.treatment import gap_among_identical, gap_ignoring_features
from fairdash.stats.inference.counts import Tally
from fairdash.views.blocks import Grid, walk
from fairdash.views.catalogue import guide
from fairdash.views.contents import SECTIONS

METRICS = (*hfm.METRICS, *catalogue.METRICS)
KEYS = [metric.key for metric in METRICS]
PLAN = {
    "protected": ["race", "sex"],
    "intersections": [["race", "sex"]],
    "positive_is": "adverse",
    "features": ["x", "job"],
    "score": {"column": "score", "cutoff": 0.5},
    "outcome": {"column": "y", "positive": [1]},
    "attributes": {"sex": {"reference": "F"}, "race": {"reference": "kept"}},
}


def odd_table(seed):
    random = np.random.default_rng(seed)
    size = random.choice([2, 3, 8, 120])

    def column(*choices):
        return random.choice(np.array(choices[random.integers(len(choices))], object), size)

    frame = pd.DataFrame(
        {
            "race": column(["kept", "b", "c"], ["kept", "b", None]),
            "sex": column(["F", "M"], ["F", "M", None]),
            "x": column([1.0], [0.0, 1.0, 2.0], [0.0, 1e308, -1e308, np.inf, np.nan], random.random(50)),
            "job": column(["p"], ["p", "q", None]),
            "score": column([0.2], [0.9], [0.1, 0.9], [0.1, 7, np.inf, -np.inf, np.nan], random.random(50)),
            "y": column([0], [1], [0, 1], [0, 1, None]),
        }
    )
    frame.loc[:1, ["race", "sex"]] = [["kept", "F"], ["b", "M"]]
    frame.loc[0, ["x", "score", "y"]] = [1.0, 0.9, 1]
    return frame.infer_objects()


@pytest.mark.parametrize("seed", range(16))
def test_odd_tables_give_a_value_or_a_reason_whatever_the_order_and_names(seed):
    frame = odd_table(seed)
    audit = run_audit(frame, PLAN, only=KEYS)
    assert {*audit.computed, *audit.skipped} == set(KEYS)
    for row in audit.results:
        assert row.value is not None or row.note
        if row.value is not None:
            assert row.low is None or row.low <= row.value + 1e-12, row
            assert row.high is None or row.value <= row.high + 1e-12, row

    changed = frame.sample(frac=1, random_state=seed).replace({"race": {"b": "zz"}})
    again = run_audit(changed, PLAN, only=KEYS)
    values = {(*row.key[:3], row.group and row.group.replace("zz", "b")): row.value for row in again.results}
    assert values == {row.key: row.value for row in audit.results}

    saved = Audit.from_json(audit.to_json())
    blocks = [block for section in SECTIONS for block in section.blocks(saved)]
    blocks += [block for metric in METRICS for block in guide.entry(saved, metric, "race")]
    assert not any(
        "nan" in cell for block in walk(blocks) if isinstance(block, Grid) for row in block.text() for cell in row
    )


def test_too_many_combinations_leave_only_the_figure_for_all_together_undefined():
    rows = np.arange(6400)
    frame = pd.DataFrame({"a": rows % 80, "b": rows // 80, "d": rows % 3 == 0})
    plan = {"protected": ["a", "b"], "categorical": ["a", "b"], "positive_is": "adverse"}
    audit = run_audit(frame, plan | {"decision": {"column": "d", "positive": [True]}}, only=["differential_fairness"])
    assert "6,400 combinations" in audit.find("differential_fairness").note
    assert audit.find("differential_fairness", None, "a").value is not None


SIZES = np.array([600, 200, 60])
SUBGROUPS = Subgroups.of(np.arange(3)[:, None])
ALIKE = np.tile([[0.35, 0.15], [0.15, 0.35]], (3, 1, 1))
UNLIKE = np.array([[[0.3, 0.1], [0.2, 0.4]], [[0.4, 0.25], [0.1, 0.25]], [[0.3, 0.3], [0.1, 0.3]]])


def selected(confusion):
    return Tally(confusion[:, 1].sum(axis=1), confusion.sum(axis=(1, 2)))


def multiaccuracy(confusion):
    over, under = confusion[:, 1, 0] * 1.0, confusion[:, 0, 1] * 1.0
    return multiaccuracy_violation(over - under, over + under, confusion.sum(), SUBGROUPS, 0).gap


GAPS = {
    "loss": lambda table: worst_case.worst_loss(worst_case.error_tally(table), 1, 0),
    "epsilon": lambda table: worst_case.smoothed_epsilon(selected(table), 1, 0),
    "rate ratio": lambda table: worst_case.lowest_over_highest_rate(selected(table), 1, 0),
    "benefit ratio": lambda table: worst_case.lowest_over_highest_benefit(table, 1, 0),
    "gamma": lambda t: gamma_violation(Tally(t[:, 1, 0], t[:, :, 0].sum(axis=1)), t.sum(), SUBGROUPS, 0).gap,
    "multiaccuracy": multiaccuracy,
    "treatment": lambda table: gap_ignoring_features(selected(table), 0),
}


def samples(shares, count=150):
    return np.random.default_rng(0).multinomial(SIZES, shares.reshape(3, 4), (count, 3)).reshape(count, 3, 2, 2)


def population(shares):
    return (shares * SIZES[:, None, None] * 1e5).round().astype(int)


@pytest.mark.parametrize("measure", GAPS.values(), ids=GAPS)
def test_intervals_cover_and_p_values_hold_their_level(measure):
    for shares in (UNLIKE, ALIKE):
        truth, found = measure(population(shares)).value, [measure(table) for table in samples(shares)]
        assert np.mean([gap.low - 1e-6 <= truth <= gap.high + 1e-6 for gap in found]) >= 0.91
    assert 0.005 < np.mean([gap.p <= 0.05 for gap in found]) < 0.1


def test_the_benefit_ratio_and_theil_intervals_cover():
    truth, (_, low, high) = (
        worst_case.benefit_ratio(population(UNLIKE)).value,
        worst_case.benefit_ratio(samples(UNLIKE, 4000)),
    )
    assert ((low <= truth) & (truth <= high)).mean(axis=0) == pytest.approx([0.95] * 3, abs=0.015)
    index, *found = (
        inequality.entropy_index(inequality.benefit_counts(table).sum(axis=0), 1, 0)
        for table in [population(UNLIKE), *samples(UNLIKE, 100)]
    )
    assert np.mean([low <= index[0] <= high for _, low, high in found]) >= 0.9


def test_the_auc_interval_covers():
    random, covered = np.random.default_rng(0), []
    for _ in range(1000):
        outcome = np.arange(120) < 40
        order = np.argsort(random.normal(size=120) + outcome)
        _, low, high = area_under_curve(Tally(outcome[order].astype(int), np.ones(120, int)))
        covered.append(low <= stats.norm.cdf(0.5**0.5) <= high)
    assert np.mean(covered) == pytest.approx(0.95, abs=0.02)


def test_the_chance_level_among_identical_people_is_that_of_real_shuffles():
    random = np.random.default_rng(0)
    profiles, groups, decision = np.arange(300) // 10, random.integers(3, size=300), random.integers(2, size=300)
    frame = pd.DataFrame({"profile": profiles, "group": groups})
    expected = np.repeat(decision.reshape(30, 10).mean(axis=1), 10)
    cells = frame.groupby(["profile", "group"]).ngroup().to_numpy()
    shuffles = [random.permuted(decision.reshape(30, 10), axis=1).ravel() for _ in range(2000)]
    gaps = [np.abs(np.bincount(cells, shuffled - expected)).sum() / 300 for shuffled in shuffles]
    assert gap_among_identical(profiles, groups, decision, 0)[0].chance == pytest.approx(
        np.quantile(gaps, 0.95), rel=0.04
    )
