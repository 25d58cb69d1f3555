from itertools import product

import numpy as np
import pytest

from fairdash.errors import InputError, UndefinedError
from fairdash.stats.individuals import swaps as swaps_module
from fairdash.stats.individuals.swaps import Answers, Swaps, count_changes, discriminative_risk


def random_case(seed, sizes, people=40):
    random = np.random.default_rng(seed)
    groups = random.integers(0, sizes, (people, len(sizes)))
    scores = random.random((people, *sizes))
    references = tuple(int(random.integers(size)) for size in sizes)

    def answers(targets):
        score = scores[(np.arange(people), *targets.T)]
        return Answers(score, (score > 0.5).astype(int))

    swaps = Swaps(groups, sizes, references)
    return swaps, scores, count_changes(swaps, answers(groups), lambda number, targets, progress: answers(targets))


def person_by_person(swaps, scores):
    figures = []
    for own, score in zip(map(tuple, swaps.groups), scores, strict=True):
        others = [[g for g in range(size) if g != group] for group, size in zip(own, swaps.sizes, strict=True)]
        by_rule = [o if g == r else [r] for g, r, o in zip(own, swaps.references, others, strict=True)]
        flips = [np.mean([(score[t] > 0.5) != (score[own] > 0.5) for t in product(*to)]) for to in (others, by_rule)]
        figures.append([*flips, np.mean([abs(score[t] - score[own]) for t in product(*others)])])
    return np.array(figures).T


@pytest.mark.parametrize("sizes", [(2,), (5,), (2, 2), (3, 4), (4, 2, 3)])
def test_enumeration_matches_a_loop_over_people(sizes):
    swaps, scores, changes = random_case(len(sizes), sizes)
    found = np.array([changes.flipped, changes.flipped_by_reference_rule, changes.shift])
    assert found == pytest.approx(person_by_person(swaps, scores))


def test_sampled_joint_swaps_come_close(monkeypatch):
    monkeypatch.setattr(swaps_module, "MOST_JOINT_SWAPS", 10)
    swaps, scores, changes = random_case(0, (5, 4, 4), people=400)
    assert swaps.sampled
    found = np.array([changes.flipped, changes.flipped_by_reference_rule, changes.shift]).mean(axis=1)
    assert found == pytest.approx(person_by_person(swaps, scores).mean(axis=1), abs=0.015)


def test_moves_and_examples_name_the_swaps_that_flip():
    swaps, scores, changes = random_case(3, (4,))
    expected = np.zeros((2, 4, 4), int)
    for (own,), positive, (example,) in zip(swaps.groups, scores > 0.5, changes.example, strict=True):
        flipping = np.flatnonzero(positive != positive[own])
        expected[int(not positive[own]), own, flipping] += 1
        assert example in (flipping.tolist() or [-1])
    assert np.array_equal(changes.moves, expected)


def test_decisions_may_have_three_classes():
    as_group = {"a": ["low", "mid", "high"], "b": ["low", "high", "high"], "c": ["mid", "high", "high"]}
    risk = discriminative_risk(["a", "b", "c"], as_group, reference="b")
    assert (risk.all_groups, risk.reference_swap) == pytest.approx((1 / 3, 1 / 6))
    assert risk.score_shift is None


def test_an_infinite_score_that_stays_has_not_moved():
    assert discriminative_risk([1, 2], {1: [np.inf, 0], 2: [np.inf, 1]}, cutoff=1).score_shift == 0.5


def test_unusable_arrays_are_refused():
    with pytest.raises(UndefinedError, match="no other group"):
        discriminative_risk(["a"], {"a": [1]})
    with pytest.raises(InputError, match="every group"):
        discriminative_risk(["a", "b"], {"a": [1, 0]})
    with pytest.raises(InputError, match="missing"):
        discriminative_risk(["a", "b"], {"a": [1, np.nan], "b": [1, 0]})
