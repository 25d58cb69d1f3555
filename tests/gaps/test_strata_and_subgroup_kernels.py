import numpy as np
import pytest
from statsmodels.stats.contingency_tables import StratifiedTable
from statsmodels.stats.proportion import confint_proportions_2indep

from fairdash.data.roles.design import Design
from fairdash.errors import UndefinedError
from fairdash.stats.gaps.subgroups import Clause, Factor, bin_numbers, find_subgroups
from fairdash.stats.inference.counts import Tally
from fairdash.stats.like_with_like.strata import compare_within_strata, conditional_gap


def random_strata(seed, shape=(5, 3)):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(30, 200, shape)
    return Tally(rng.binomial(sizes, rng.uniform(0.25, 0.75, shape)), sizes)


@pytest.mark.parametrize("seed", range(5))
def test_mantel_haenszel_and_breslow_day_match_statsmodels(seed):
    hits, sizes = tally = random_strata(seed)
    ours = compare_within_strata(tally, 0)
    for group in (1, 2):
        peer = StratifiedTable(np.array([[hits[:, side], (sizes - hits)[:, side]] for side in (group, 0)]))
        odds_ratio = [part[group] for part in ours.odds_ratio]
        assert odds_ratio == pytest.approx([peer.oddsratio_pooled, *peer.oddsratio_pooled_confint()])
        assert ours.p[group] == pytest.approx(peer.test_null_odds().pvalue, abs=1e-12)
        assert ours.homogeneity_p[group] == pytest.approx(peer.test_equal_odds().pvalue, abs=1e-12)
    assert np.isnan([ours.odds_ratio.value[0], ours.difference.value[0], ours.p[0]]).all()


def test_strata_that_say_nothing_change_no_test():
    tally = random_strata(0, (4, 2))
    padded = Tally(
        np.vstack([tally.hits, [[0, 0], [3, 0], [0, 0]]]), np.vstack([tally.sizes, [[9, 9], [8, 0], [0, 0]]])
    )
    plain, with_padding = compare_within_strata(tally, 0), compare_within_strata(padded, 0)
    assert with_padding.p[1] == pytest.approx(plain.p[1])
    assert with_padding.homogeneity_p[1] == pytest.approx(plain.homogeneity_p[1])
    assert with_padding.compared[1] == plain.compared[1] + 9


@pytest.mark.parametrize(("hits", "sizes", "method"), [([90, 30], [200, 100], "wald"), ([9, 1], [20, 6], "newcomb")])
def test_one_stratum_gives_the_plain_difference(hits, sizes, method):
    found = compare_within_strata(Tally(np.array([hits]), np.array([sizes])), 0).difference
    expected = confint_proportions_2indep(hits[1], sizes[1], hits[0], sizes[0], method=method)
    assert (found.low[1], found.high[1]) == pytest.approx(expected)


def test_conditional_gap_covers_the_truth_and_passes_its_chance_level_rarely():
    rng = np.random.default_rng(0)
    sizes, base = rng.integers(5, 120, (6, 4)), np.linspace(0.2, 0.8, 6)[:, None]
    fair = [conditional_gap(Tally(rng.binomial(sizes, base), sizes), 0, 30, 0)[0] for _ in range(300)]
    assert 0.02 < np.mean([gap.value > gap.chance for gap in fair]) < 0.09
    rates = base - [0, 0, 0.15, 0]
    unfair = [conditional_gap(Tally(rng.binomial(sizes, rates), sizes), 0, 30, 0)[0] for _ in range(200)]
    assert np.mean([gap.low <= 0.15 <= gap.high for gap in unfair]) > 0.92


def test_groups_that_never_share_a_stratum_cannot_be_compared():
    with pytest.raises(UndefinedError, match="No stratum"):
        conditional_gap(Tally(np.array([[3, 0], [0, 2]]), np.array([[9, 0], [0, 9]])), 0, 1, 0)


def people_with_a_planted_subgroup(rows=8000):
    rng = np.random.default_rng(0)
    sex, race, job, hours = (
        rng.integers(0, 2, rows),
        rng.integers(-1, 3, rows),
        rng.integers(0, 4, rows),
        rng.integers(0, 6, rows),
    )
    chance = 0.4 + 0.08 * hours - 0.35 * ((sex == 1) & (job == 2) & (hours <= 2))
    columns = [Factor(sex, 2, True), Factor(race, 3, True), Factor(job, 4), bin_numbers(hours.astype(float), None)[0]]
    return columns, (rng.random(rows) < chance).astype(np.int8)


def test_a_planted_subgroup_is_found_and_measured_on_the_other_half():
    columns, favourable = people_with_a_planted_subgroup()
    found = find_subgroups(columns, favourable, Design(), 30, 0)[0]
    assert found.rule == (Clause(0, "=", 1), Clause(2, "=", 2), Clause(3, "<=", 2))
    assert found.people == ((columns[0].codes == 1) & (columns[2].codes == 2) & (columns[3].codes <= 2)).sum()
    assert found.held_out.sizes[0] == pytest.approx(found.people / 2, rel=0.2)
    assert np.diff(found.held_out.values) == pytest.approx(0.35, abs=0.1)


def test_the_split_ignores_row_order_group_names_and_counts_files():
    columns, favourable = people_with_a_planted_subgroup()
    expected = find_subgroups(columns, favourable, Design(), 30, 0)
    distinct, weights = np.unique([*(column.codes for column in columns), favourable], axis=1, return_counts=True)
    distinct[2] = 3 - distinct[2]
    merged = [
        Factor(codes, c.levels, c.is_protected, c.is_ordered) for codes, c in zip(distinct, columns, strict=False)
    ]
    for start, found in find_subgroups(merged, distinct[-1], Design(weights), 30, 0).items():
        np.testing.assert_array_equal(found.held_out.tally, expected[start].held_out.tally)


def test_numbers_are_binned_as_their_expanded_rows_are():
    rng = np.random.default_rng(0)
    values, weights = np.append(rng.normal(size=60), [np.nan, np.inf]), rng.integers(0, 5, 62)
    (column, edges), (expanded, same_edges) = (
        bin_numbers(values, weights),
        bin_numbers(np.repeat(values, weights), None),
    )
    assert edges.tolist() == same_edges.tolist()
    assert np.repeat(column.codes, weights).tolist() == expanded.codes.tolist()
    assert column.codes[-2] == -1
