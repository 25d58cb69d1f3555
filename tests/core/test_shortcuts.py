"""What is computed a quicker way, against the plain one."""

import numpy as np
import pytest

from fairdash.stats.gaps.parity import widest_gap_limits
from fairdash.stats.inference.counts import Tally
from fairdash.stats.inference.estimates import ExactRates
from fairdash.stats.inference.folds import content_ranks
from fairdash.stats.inference.intervals import magnitude
from fairdash.stats.inference.significance import chance_level, quantile


@pytest.mark.parametrize("rows", [0, 1, 300])
@pytest.mark.parametrize("levels", [(40, 3, 2), (39, 2, 10**9), (3, *[10**9] * 9)])
def test_content_ranks_follow_the_sorted_distinct_rows(rows, levels):
    table = np.random.default_rng(0).integers(0, levels, (rows, len(levels))).astype(float)
    expected = np.unique(table, axis=0, return_inverse=True)[1]
    largest_missing = np.where(table == table.max(axis=0, initial=0), np.nan, table)
    assert content_ranks(largest_missing.T).tolist() == expected.tolist()


@pytest.mark.parametrize("draws", [1, 21, 399, 1999])
def test_quantiles_are_numpys(draws):
    drawn = np.random.default_rng(0).random(draws)
    assert chance_level(drawn) == np.quantile(drawn, 0.95, method="higher")
    assert quantile(drawn, 0.975) == pytest.approx(np.quantile(drawn, 0.975))


def test_the_widest_gap_is_sought_among_every_pair_of_many_groups():
    rates = ExactRates(Tally(np.append(np.full(68, 50), [10, 90]), np.full(70, 100)))
    low = magnitude(rates.difference(68, 69, 0.05 / (70 * 69 / 2), far_tail=True)).low
    assert widest_gap_limits(rates) == pytest.approx((low, magnitude(rates.difference(68, 69)).high))
