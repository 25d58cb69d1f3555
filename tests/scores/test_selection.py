from itertools import permutations

import numpy as np
import pytest

from fairdash.stats.scores.selection import chance_correct, select_same_number


@pytest.mark.parametrize("high", [True, False])
@pytest.mark.parametrize("selected", range(7))
def test_ties_get_the_average_of_every_way_of_breaking_them(selected, high):
    score = np.array([3.0, 1.0, 3.0, np.inf, 3.0, 1.0])
    lotteries = []
    for ticket in permutations(range(6)):
        chosen = np.zeros(6)
        chosen[np.lexsort((ticket, -score if high else score))[:selected]] = 1
        lotteries.append(chosen)
    assert select_same_number(score, selected, high=high) == pytest.approx(np.mean(lotteries, axis=0))


def test_a_fractional_number_of_places_is_filled_exactly():
    assert select_same_number(np.array([1.0, 2.0, 3.0]), 1.25).tolist() == [0, 0.25, 1]


def test_chance_correct_follows_the_outcome():
    assert chance_correct(np.array([1, 0.25, 0.25, 0]), np.array([1, 1, 0, 1])).tolist() == [1, 0.25, 0.75, 0]
