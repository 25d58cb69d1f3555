"""Errors when people move their scores towards the decision that they want, and the cutoff that limits the worst."""

from __future__ import annotations

import math

import numpy as np

from fairdash.arrays import FloatArray, IntArray

_DIGITS_KEPT = 13


def moved_scores(scores: FloatArray, steps: FloatArray) -> FloatArray:
    """Each score after its step, rounded so that a step which just reaches a cutoff on paper reaches it here.

    >>> moved_scores(np.array([0.7]), np.array([0.1])).tolist()
    [0.8]
    """
    with np.errstate(over="ignore", invalid="ignore"):
        moved = scores + steps
        size = np.abs(moved[np.isfinite(moved)]).max(initial=1.0)
        rounded = moved.round(_DIGITS_KEPT - math.ceil(math.log10(size)))
    return np.where(steps == 0, scores, np.where(np.isfinite(rounded), rounded, moved))


def minimax_cutoff(
    scores: FloatArray, outcomes: IntArray, groups: IntArray, masses: FloatArray, current: float, *, inclusive: bool
) -> float:
    """The cutoff at which the worst group's error rate is least, where scores above it are positive.

    With `inclusive`, so is a score at it. Of cutoffs that do equally well, the one nearest `current` is taken.
    """
    values = np.unique(scores)
    # One more, beyond the last score, gives everyone the same decision.
    gap = max(values[-1] / len(values) - values[0] / len(values), np.spacing(np.abs(values).max()))
    cutoffs = np.concatenate([[current], values, [values[-1] + gap if inclusive else values[0] - gap]])
    worst = np.zeros(len(cutoffs))
    ranked = np.lexsort((scores, groups))
    for rows in np.split(ranked, np.flatnonzero(np.diff(groups[ranked])) + 1):
        negatives = np.searchsorted(scores[rows], cutoffs, "left" if inclusive else "right")
        missed, passed_over = (np.append(0, np.cumsum(masses[rows] * (outcomes[rows] == side))) for side in (1, 0))
        errors = missed[negatives] + passed_over[-1] - passed_over[negatives]
        worst = np.maximum(worst, errors / masses[rows].sum())
    best = cutoffs[worst <= worst.min() + 1e-12]
    return float(best[np.abs(best / 2 - current / 2).argmin()])
