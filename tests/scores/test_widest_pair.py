from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from fairdash import Plan, run_audit
from fairdash.stats.scores.distributions import Distribution
from fairdash.stats.scores.matching import match_quantiles
from fairdash.stats.scores.widest_pair import widest_pair


@pytest.mark.parametrize("seed", range(8))
def test_the_widest_pair_is_the_largest_of_scipys(seed):
    random = np.random.default_rng(seed)
    samples = [random.normal(random.random(), 1, random.integers(5, 60)).round(seed % 3) for _ in range(2 + seed)]
    found = widest_pair([Distribution.of(sample) for sample in samples], np.array([len(s) for s in samples]))
    every = [stats.ks_2samp(*pair, method="asymp").statistic for pair in combinations(samples, 2)]
    lower, higher = (
        (samples[group] <= found.between[0]).mean() for group in (found.scoring_lower, found.scoring_higher)
    )
    assert found.ks.value == pytest.approx(max(every)) == lower - higher


def test_equal_groups_seldom_pass_the_chance_level():
    random, sizes = np.random.default_rng(0), np.array([40, 40, 90, 300])
    found = [widest_pair([Distribution.of(random.random(size)) for size in sizes], sizes) for _ in range(200)]
    assert 0 < np.mean([each.ks.value > each.ks.chance for each in found]) <= 0.07


@pytest.mark.parametrize("when", [">=", "<"])
def test_the_worst_cutoff_is_never_under_the_audited_one(when):
    random = np.random.default_rng(0)
    groups = np.repeat(["middle", "low", "high", "tiny"], [400, 150, 150, 5])
    shift = pd.Series(groups).map({"middle": 0, "low": -0.6, "high": 0.6, "tiny": 9})
    frame = pd.DataFrame({"group": groups, "score": random.standard_normal(len(groups)) + shift})
    score = {"column": "score", "cutoff": 0, "positive_when": when}
    audit = run_audit(
        frame, Plan(protected=["group"], positive_is="favourable", score=score), only=["ks", "demographic_parity"]
    )
    ks, parity = (audit.find(key, "max_pairwise", "group") for key in ("ks", "demographic_parity"))
    assert ks.value >= parity.value > max(audit.find("ks", "score", "group", group).value for group in ("low", "high"))
    assert all(ks.extra[key] == parity.extra[key] for key in ("highest", "lowest", "left_out"))
    rates = frame.eval(f"score {when} {ks.extra['cutoff']}").groupby(groups).mean()
    assert rates[ks.extra["highest"]] - rates[ks.extra["lowest"]] == pytest.approx(ks.value)


def test_matched_quantiles_follow_their_definition_in_either_direction():
    random = np.random.default_rng(0)
    groups = random.integers(-1, 3, 200)
    scores = (random.standard_normal(200) + groups).round(1)
    matched = match_quantiles(scores, groups)
    for row in np.flatnonzero(groups >= 0):
        rank = stats.percentileofscore(scores[groups == groups[row]], scores[row], kind="mean") / 100
        ends = [np.quantile(scores[groups == g], [rank - 1e-9, rank + 1e-9], method="inverted_cdf") for g in range(3)]
        assert matched[row] == pytest.approx(np.average(np.mean(ends, axis=1), weights=np.bincount(groups + 1)[1:]))
    assert np.isnan(matched[groups < 0]).all()
    assert match_quantiles(-scores, groups) == pytest.approx(-matched, nan_ok=True)
