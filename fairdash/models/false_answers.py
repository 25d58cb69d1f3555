"""What a returned probe holds that the system cannot have said: codes for failure, and decisions that were pasted."""

from __future__ import annotations

import numpy as np

from fairdash.arrays import BoolArray, FloatArray, IntArray

_NINES = (9, 99, 888, 998, 999, 8888, 9998, 9999, 99999, 999999, 9999999)
_MOST_RANGES_ABOVE = 5
"""A loading on an already high price can take it well above every other."""
_FEWEST_CROSSINGS = 5
"""Where about this many decisions should change, none does less than once in a hundred probes."""


def error_codes(scores: FloatArray, controls: FloatArray) -> BoolArray:
    """The scores that stand for a row that could not be scored.

    A swap can take a score somewhat beyond the controls' range, so a usual code is suspected sooner than others.

    >>> controls = np.linspace(473, 783, 32)
    >>> error_codes(np.array([0.0, 460.0, 800.0, 999.0]), controls).tolist()
    [True, False, False, True]
    """
    low, high = controls.min(), controls.max()
    span = high - low if high > low else max(abs(high), 1.0)
    are_probabilities = low >= 0 and high <= 1
    highest = max(1, high + span) if are_probabilities else high + _MOST_RANGES_ABOVE * span
    is_far = (scores < low - span) | (scores > highest)
    is_negative_code = np.isin(-scores, (1, *_NINES)) & (low >= 0)
    is_usual_code = np.isin(np.abs(scores), (0, *_NINES)) & ((scores < low) | (scores > high))
    others = np.unique(np.concatenate([controls, scores[~(is_far | is_negative_code | is_usual_code)]]))
    # One more step of a coarse scale, or the end of a continuous one, is a real score.
    apart = max(2 * np.diff(others).max(initial=0), span / 10)
    stands_alone = (scores < others[0] - apart) | (scores > others[-1] + apart)
    return is_far | is_negative_code | (is_usual_code & stands_alone)


def pasted_decisions(scores: FloatArray, decisions: IntArray, controls: IntArray) -> BoolArray:
    """The rows that keep their person's own decision, although their score has moved among those of another.

    `controls` gives, for each row, the row of the same person unchanged. Where decisions follow the score only
    loosely, as when some are overridden, a row may rightly stay, and rows count only if no decision changed at all.

    >>> scores, controls = np.array([0.2, 0.8, 0.9, 0.1]), np.array([0, 1, 0, 1])
    >>> pasted_decisions(scores, np.array([0, 1, 0, 0]), controls).tolist()
    [False, False, True, False]
    """
    unchanged = np.unique(controls)
    classes, of_control, sizes = np.unique(decisions[unchanged], return_inverse=True, return_counts=True)
    # The controls' scores are cut into bands, one for each decision, that hold as many people as got it.
    order = np.argsort(np.bincount(of_control, scores[unchanged]) / sizes)
    ranked, ends = np.sort(scores[unchanged]), sizes[order].cumsum()
    lowest, highest = ranked[ends - sizes[order]], np.append(ranked[ends[:-1] - 1], np.inf)
    band = np.searchsorted(highest, scores)
    implied, is_between_bands = classes[order][band], (scores < lowest[band]) & (band > 0)
    stays = decisions == decisions[controls]
    crossed = stays & (implied != implied[controls]) & (implied != decisions) & ~is_between_bands
    follows_exactly = (implied[unchanged] == decisions[unchanged]).all()
    return crossed & bool(follows_exactly or (stays.all() and crossed.sum() >= _FEWEST_CROSSINGS))
