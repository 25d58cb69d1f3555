"""A score with the same distribution in every group, which keeps each group's own order."""

import numpy as np

from fairdash.arrays import FloatArray, IntArray
from fairdash.stats.inference.counts import rows_by_group
from fairdash.stats.scores.distributions import Distribution


def match_quantiles(scores: FloatArray, groups: IntArray) -> FloatArray:
    """Each person's mid-rank in their group, read off the size-weighted mean of the groups' quantile functions.

    NaN where the score is, or the group is -1. People of one group with one score stay tied.

    >>> match_quantiles(np.array([1.0, 2.0, 5.0, 8.0]), np.array([0, 0, 1, 1])).tolist()
    [3.0, 5.0, 3.0, 5.0]
    """
    matched = np.full(len(scores), np.nan)
    known = np.where(np.isnan(scores), -1, groups)
    members = [rows for rows in rows_by_group(known, int(groups.max(initial=0)) + 1) if len(rows)]
    members = [rows[np.argsort(scores[rows])] for rows in members]
    parts, people = [Distribution.of(scores[rows]) for rows in members], sum(map(len, members))
    if not parts:
        return matched
    # The mean quantile function is a staircase, with a step wherever any group's has one.
    ranks = np.concatenate([np.r_[0, part.counts.cumsum()[:-1]] / part.size for part in parts])
    rises = np.concatenate([np.diff(part.values * (part.size / people), prepend=0) for part in parts])
    order = np.lexsort((rises, ranks))
    ranks, heights = ranks[order], rises[order].cumsum()

    mid_ranks = np.concatenate([(2 * part.counts.cumsum() - part.counts) / (2 * part.size) for part in parts])
    # Exactly on a step, the middle of it, so that reversing the score's direction only mirrors the result.
    lower, upper = (heights[ranks.searchsorted(mid_ranks, side) - 1] for side in ("left", "right"))
    matched[np.concatenate(members)] = np.repeat(lower / 2 + upper / 2, np.concatenate([part.counts for part in parts]))
    return matched
