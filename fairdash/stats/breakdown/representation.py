"""The groups of those who were selected, set against those of a population."""

from __future__ import annotations

import math

import numpy as np
from scipy import special

from fairdash.stats.breakdown.part_gaps import Contrast
from fairdash.stats.inference.counts import divide
from fairdash.stats.inference.estimates import Estimates
from fairdash.stats.inference.intervals import Interval, quotient, wilson
from fairdash.stats.inference.robust import RobustEstimates
from fairdash.stats.inference.significance import fisher_exact


def population_share(size: float, everyone: float, is_sample: bool) -> Interval:
    """A census has no error of its own."""
    share = divide(size, everyone)
    return wilson(size, everyone) if is_sample else Interval(share, share, share)


def representation_ratio(selected: Estimates, size: float, reference_size: float, is_sample: bool) -> Contrast:
    """A group's chance of selection over the reference's, from its share of the two groups' selected people.

    Only the population's proportions are used, since it may be given as shares and a person may be selected twice.
    """
    ratio = quotient(
        _odds(selected.interval().take(0)), _odds(population_share(size, size + reference_size, is_sample))
    )
    people = max(round(_effective_size(selected)), 1)
    hits = round(float(selected.values[0]) * people)
    if is_sample:
        p = float(fisher_exact(hits, people, size, size + reference_size))
    else:
        p = _binomial_p(hits, people, size / (size + reference_size))
    return Contrast(float(ratio.value), float(ratio.low), float(ratio.high), p)


def _odds(share: Interval) -> Interval:
    return Interval(*(divide(end, 1 - end) for end in share))


def _effective_size(share: Estimates) -> float:
    """How many independent, equally weighted people would tell as much, by the more cautious of two counts."""
    if not isinstance(share, RobustEstimates):
        return float(share.sizes[0])
    by_variance = divide(share.values * (1 - share.values), share.robust.variances)
    return float(np.fmin(np.where(by_variance > 0, by_variance, math.nan), share.effective_sizes)[0])


def _binomial_p(hits: int, people: int, chance: float) -> float:
    """Twice the smaller tail."""
    at_most = special.betaincc(hits + 1, people - hits, chance) if hits < people else 1.0
    at_least = special.betainc(hits, people - hits + 1, chance) if hits else 1.0
    return min(1.0, 2 * float(min(at_most, at_least)))
