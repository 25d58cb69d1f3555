"""Disparate treatment as a table can show it: does knowing the group change the chance of a positive decision?"""

from __future__ import annotations

import math

import numpy as np

from fairdash.arrays import FloatArray, IntArray
from fairdash.errors import UndefinedError
from fairdash.progress import Progress, ignore_progress
from fairdash.stats.gaps.parity import Gap
from fairdash.stats.individuals.profiles import distinct_rows
from fairdash.stats.inference.counts import Tally, count_people
from fairdash.stats.inference.intervals import ALPHA, difference_interval, magnitude
from fairdash.stats.inference.significance import chance_level, draws_for, shuffle_p, shuffled_hits

_SHUFFLES = 399
_DRAWS_AT_ONCE = 500_000
_NONE_IDENTICAL = "No two people of different groups have a decision and identical features."


def gap_ignoring_features(tally: Tally, seed: int) -> Gap:
    """The average over people of |P(decision | group) − P(decision)|."""
    tally = tally.take(np.lexsort(tally))
    tally = tally.take(tally.sizes > 0)
    groups, people, positives = len(tally.sizes), tally.sizes.sum(), int(tally.hits.sum())
    if groups < 2:
        raise UndefinedError("Fewer than two groups hold anyone with a decision.")
    shares = tally.sizes / people

    def gap(hits: IntArray) -> FloatArray:
        return np.abs(hits - shares * positives).sum(axis=-1) / people

    # Each group's term is a multiple of its difference from the rest, and these limits hold for all at once.
    terms = magnitude(difference_interval(*tally, *tally.rest(), ALPHA if groups == 2 else ALPHA / groups))
    low, high = (float((shares * (1 - shares) * limit).sum()) for limit in (terms.low, terms.high))
    shuffled = gap(shuffled_hits(positives, tally.sizes, draws_for(groups), np.random.default_rng(seed)))
    value = float(gap(tally.hits))
    return Gap(value, low, high, shuffle_p(value, shuffled), chance_level(shuffled))


def gap_among_identical(
    profiles: IntArray, groups: IntArray, decision: IntArray, seed: int, progress: Progress = ignore_progress
) -> tuple[Gap, int]:
    """The average of |P(decision | profile, group) − P(decision | profile)|, and the people it is taken over.

    Those are the people who share their profile with someone of another group. Profiles are small, so chance alone
    gives a large value: the gap has a chance level and no interval.
    """
    shared = np.bincount(profiles)[profiles] > 1
    if not shared.any():
        raise UndefinedError(_NONE_IDENTICAL)
    profiles, groups, decision = profiles[shared], groups[shared], decision[shared]
    cells, examples = distinct_rows([profiles, groups])
    tally = count_people(np.where(groups < 0, -1, cells), len(examples), decision).tally("positive_rate")
    profiles = profiles[examples]
    order = np.lexsort((*tally, profiles))
    order = order[tally.sizes[order] > 0]
    order = order[np.bincount(profiles[order])[profiles[order]] > 1]
    if not len(order):
        raise UndefinedError(_NONE_IDENTICAL)
    people = int(tally.sizes[order].sum())
    # Where everyone in a profile has the same decision, no shuffle can make a gap.
    hits, sizes = (np.bincount(profiles[order], part[order]).astype(np.int64) for part in tally)
    order = order[((hits > 0) & (hits < sizes))[profiles[order]]]
    varied, profiles = np.unique(profiles[order], return_inverse=True)
    tally, totals = tally.take(order), Tally(hits[varied], sizes[varied])
    expected = tally.sizes * totals.rates[profiles]
    value = float(np.abs(tally.hits - expected).sum() / people)
    shuffled = _shuffled_excess(tally.sizes, profiles, totals, expected, seed, progress) / people
    return Gap(value, math.nan, math.nan, shuffle_p(value, shuffled), chance_level(shuffled)), people


def _shuffled_excess(
    sizes: IntArray, profiles: IntArray, totals: Tally, expected: FloatArray, seed: int, progress: Progress
) -> FloatArray:
    """Each profile deals its decisions out to its groups, one group at a turn."""
    random, excess = np.random.default_rng(seed), np.zeros(_SHUFFLES)
    turns = np.arange(len(profiles)) - np.searchsorted(profiles, profiles)
    by_turn = np.split(np.argsort(turns, kind="stable"), np.cumsum(np.bincount(turns))[:-1])
    batches = np.array_split(excess, min(_SHUFFLES, 1 + _SHUFFLES * len(profiles) // _DRAWS_AT_ONCE))
    for done, batch in enumerate(batches, 1):
        yes, no = (np.tile(part, (len(batch), 1)) for part in (totals.hits, totals.sizes - totals.hits))
        for cells in by_turn:
            within = profiles[cells]
            dealt = random.hypergeometric(yes[:, within], no[:, within], sizes[cells])
            yes[:, within] -= dealt
            no[:, within] -= sizes[cells] - dealt
            batch += np.abs(dealt - expected[cells]).sum(axis=1)
        progress(done / len(batches))
    return excess
