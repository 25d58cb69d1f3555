"""Who gets the worst and the best scores, which an average or a cutoff in the middle can hide."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fairdash.arrays import IntArray
from fairdash.data.roles.areas import is_of_areas
from fairdash.errors import UndefinedError
from fairdash.metrics.base import Metric, Need, Question, Result, has_many_scores_behind_decisions
from fairdash.metrics.context import Context, once
from fairdash.metrics.further_keys import FurtherKey
from fairdash.metrics.gaps.amounts import ordered_scores
from fairdash.metrics.gaps.group_rates import all_but_reference, estimate_for, size_keys, why_not_compared
from fairdash.metrics.gaps.rates import group_row
from fairdash.metrics.reproducing import Correction
from fairdash.plan.quantities import score_quantity
from fairdash.stats.gaps.amounts import tail_edge

TAIL, TAIL_OF_AREAS = 0.1, 0.2
_FORMS = {"worst": "Among the worst scores", "best": "Among the best scores"}


class _Tail(NamedTuple):
    inside: IntArray
    """For each row 1 or 0, or -1 where it has no score."""
    edge: float
    share: float


@once("score")
def _tails(context: Context) -> dict[str, _Tail]:
    """Each tail that ties leave near a tenth of the people, or a fifth of the areas."""
    score, (_, ordered, masses) = context.data.score, ordered_scores(context)
    assert score is not None
    if not len(ordered):
        raise UndefinedError("Nobody has a finite score.")
    tail, clusters = TAIL, context.data.design.clusters
    if is_of_areas(context.plan) and clusters is not None:
        priced = ~np.isnan(score)
        ordered, areas = np.unique(score[priced][np.unique(clusters[priced], return_index=True)[1]], return_counts=True)
        tail, masses = TAIL_OF_AREAS, areas.astype(float)
    low, high = np.quantile(ordered, [tail, 1 - tail], weights=masses, method="inverted_cdf")
    if tail == TAIL_OF_AREAS:
        # Counted from the top, so that the dearest fifth of a hundred areas is twenty and not twenty-one.
        high = -np.quantile(-ordered, tail, weights=masses, method="inverted_cdf")
    # The high tail is the low tail of the scores negated.
    ends = [(1, tail_edge(ordered, masses, low, tail)), (-1, tail_edge(-ordered[::-1], masses[::-1], -high, tail))]
    worst_first, tails = ends if score_quantity(context.plan).high_is_good else ends[::-1], {}
    for form, (sign, found) in zip(_FORMS, worst_first, strict=True):
        if found:
            edge, share = found
            tails[form] = _Tail(np.where(np.isnan(score), -1, sign * score <= edge).astype(np.int8), sign * edge, share)
    return tails


def _compute(context: Context) -> Iterator[Result]:
    if not _tails(context):
        raise UndefinedError("So many people share the lowest and the highest score that neither makes a tail.")
    for grouping in context.data.attributes:
        for form, (inside, edge, share) in _tails(context).items():
            rates, reference = estimate_for(context, grouping, inside), grouping.reference
            difference, p = rates.difference(rates.groups, reference), rates.p_against(reference)
            for group in all_but_reference(grouping):
                of_reference = {"other_rate": rates.values[reference], "other_n": rates.sizes[reference]}
                yield group_row("tail_difference", form, grouping, group, difference)(
                    p=p[group],
                    n=rates.sizes[group],
                    note=why_not_compared(context, grouping, "scoring_rate", rates, group, reference),
                    extra=size_keys(context, rates, group) | of_reference | {"edge": edge, "tail_share": share},
                )


def _has_swollen_tail(context: Context) -> bool:
    if context.data.exact_score is None or np.isnan(context.data.exact_score).all():
        return False
    _, ordered, masses = ordered_scores(context)
    edges = np.quantile(ordered, [TAIL, 1 - TAIL], weights=masses, method="inverted_cdf")
    return not set(edges) <= {tail.edge for tail in _tails(context).values()} or len(_tails(context)) < len(_FORMS)


FURTHER_KEYS = (
    FurtherKey("edge", "The score at which a tail ends, itself included"),
    FurtherKey("tail_share", "The share of everyone that a tail holds"),
    FurtherKey("other_rate", "The rate of the group compared with"),
    FurtherKey("other_n", "The people in the group compared with"),
)
METRICS = (
    Metric(
        key="tail_difference",
        title="Difference among the worst and best scores",
        explanation="The share of a group whose score is among everyone's worst, or best, minus the reference "
        "group's share. A tail holds about a tenth of the people, or a fifth of areas; "
        "where ties make that impossible, there is none.",
        source="Newcombe, “Interval estimation for the difference between independent proportions”",
        question=Question.SELECTION,
        needs=(Need.SCORE,),
        better="nearer 0",
        unit="points",
        compute=_compute,
        is_large=has_many_scores_behind_decisions,
        forms=_FORMS,
        honours=("cluster", "weight", "estimated"),
        corrections=(
            Correction(
                format=3,
                why="Ties could swell a tail far beyond a tenth of the people.",
                applies=_has_swollen_tail,
            ),
        ),
    ),
)
