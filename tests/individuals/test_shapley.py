from itertools import permutations

import numpy as np
import pytest

from fairdash.stats.individuals.shapley import shapley_values


def tangled_game(pairs, columns, seed):
    worth = np.random.default_rng(seed).normal(size=(pairs, columns))
    return lambda pair, members: np.sin((worth[pair] * members).sum(axis=1) + pair)


def by_every_ordering(pair, differs, value):
    shares = np.zeros(len(differs))
    orders = list(permutations(np.flatnonzero(differs)))
    for order in orders:
        members = np.zeros((1, len(differs)), dtype=bool)
        for player in order:
            before = value(np.array([pair]), members)[0]
            members[0, player] = True
            shares[player] += value(np.array([pair]), members)[0] - before
    return shares / len(orders)


def test_exact_values_match_the_average_over_every_ordering():
    differs = np.random.default_rng(0).random((25, 5)) < 0.6
    differs[0], differs[1] = False, True
    value = tangled_game(25, 5, seed=1)
    expected = [by_every_ordering(pair, differs[pair], value) for pair in range(25)]
    assert shapley_values(differs, value) == pytest.approx(np.array(expected), abs=1e-12)


def test_sampled_values_sum_to_the_difference_and_repeat_with_the_seed():
    differs = np.random.default_rng(0).random((30, 40)) < 0.5
    value = tangled_game(30, 40, seed=2)
    shares = shapley_values(differs, value, seed=3)
    pairs = np.arange(30)
    assert shares.sum(axis=1) == pytest.approx(value(pairs, differs) - value(pairs, np.zeros_like(differs)))
    assert not shares[~differs].any()
    assert np.array_equal(shares, shapley_values(differs, value, seed=3))


def test_sampling_is_exact_for_pairwise_interactions():
    worth = np.random.default_rng(0).normal(size=20)
    shares = shapley_values(np.ones((1, 20), dtype=bool), lambda pair, members: (members @ worth) ** 2)
    assert shares[0] == pytest.approx(worth * worth.sum())


def test_progress_rises_to_one():
    seen = []
    differs = np.random.default_rng(0).random((50, 20)) < 0.6
    shapley_values(differs, tangled_game(50, 20, seed=0), progress=seen.append)
    assert seen == sorted(seen)
    assert seen[-1] == pytest.approx(1)
