"""A score with the same distribution in every group, which keeps each group's own order."""

import numpy as np

from fairdash.arrays import FloatArray, IntArray
from fairdash.stats.scores.distributions import by_group


def match_quantiles(scores: FloatArray, groups: IntArray) -> FloatArray:
    """Each person's mid-rank in their group, read off the size-weighted mean of the groups' quantile functions.

    NaN where the score is, or the group is -1. People of one group with one score stay tied.

    >>> match_quantiles(np.array([1.0, 2.0, 5.0, 8.0]), np.array([0, 0, 1, 1])).tolist()
    [3.0, 5.0, 3.0, 5.0]
    """
    matched = np.full(len(scores), np.nan)
    rows = np.flatnonzero((groups >= 0) & ~np.isnan(scores))
    parts = [part for part in by_group(scores, groups, int(groups.max(initial=0)) + 1, None) if part.size]
    if not parts:
        return matched
    # The mean quantile function is a staircase, with a step wherever any group's has one.
    ranks = np.concatenate([np.r_[0, part.counts.cumsum()[:-1]] / part.size for part in parts])
    rises = np.concatenate([np.diff(part.values * (part.size / len(rows)), prepend=0) for part in parts])
    order = np.lexsort((rises, ranks))
    ranks, heights = ranks[order], rises[order].cumsum()

    mid_ranks = np.concatenate([(2 * part.counts.cumsum() - part.counts) / (2 * part.size) for part in parts])
    # Exactly on a step, the middle of it, so that reversing the score's direction only mirrors the result.
    lower, upper = (heights[ranks.searchsorted(mid_ranks, side) - 1] for side in ("left", "right"))
    by_score = rows[np.argsort(scores[rows])]
    in_order = by_score[np.argsort(groups[by_score].astype(np.min_scalar_type(groups.max())), kind="stable")]
    matched[in_order] = np.repeat(lower / 2 + upper / 2, np.concatenate([part.counts for part in parts]))
    return matched
