"""Who gets the worst and the best scores, which an average or a cutoff in the middle can hide."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from fairdash.arrays import IntArray
from fairdash.errors import UndefinedError
from fairdash.metrics.base import Metric, Need, Question, Result
from fairdash.metrics.context import Context, once
from fairdash.metrics.gaps.group_rates import all_but_reference, estimate_for, size_keys, why_not_compared
from fairdash.metrics.gaps.rates import group_row
from fairdash.metrics.privacy import Privacy, RestsOn

TAIL = 0.1
_FORMS = {"worst": "Among the worst tenth", "best": "Among the best tenth"}


@once("score")
def _tails(context: Context) -> dict[str, tuple[IntArray, float]]:
    """Who is in each tail (1, 0, or -1 with no score), and the score at which it ends. Ties are never split."""
    data = context.data
    assert data.score is not None
    known, masses = ~np.isnan(data.score), data.design.masses
    if not known.any():
        raise UndefinedError("Nobody has a finite score.")
    weights = None if masses is None else masses[known]
    low, high = np.quantile(data.score[known], [TAIL, 1 - TAIL], weights=weights, method="inverted_cdf")
    ends = [(data.score <= low, low), (data.score >= high, high)]
    worst_first = ends if data.high_score_is_favourable else ends[::-1]
    return {
        form: (np.where(known, inside, -1).astype(np.int8), float(edge))
        for form, (inside, edge) in zip(_FORMS, worst_first, strict=True)
    }


def _compute(context: Context) -> Iterator[Result]:
    for grouping in context.data.attributes:
        for form, (inside, edge) in _tails(context).items():
            rates, reference = estimate_for(context, grouping, inside), grouping.reference
            difference, p = rates.difference(rates.groups, reference), rates.p_against(reference)
            for group in all_but_reference(grouping):
                of_reference = {"other_rate": rates.values[reference], "other_n": rates.sizes[reference]}
                yield group_row("tail_difference", form, grouping, group, difference)(
                    p=p[group],
                    n=rates.sizes[group],
                    note=why_not_compared(context, grouping, "scoring_rate", rates, group, reference),
                    extra=size_keys(context, rates, group) | of_reference | {"edge": edge},
                )


METRICS = (
    Metric(
        key="tail_difference",
        title="Difference among the worst and best scores",
        explanation="The share of a group whose score is among everyone's worst tenth, or best tenth, minus the "
        "reference group's share.",
        source="Newcombe, “Interval estimation for the difference between independent proportions”",
        question=Question.SELECTION,
        needs=(Need.SCORE,),
        better="nearer 0",
        unit="points",
        compute=_compute,
        forms=_FORMS,
        honours=("cluster", "weight", "estimated"),
        privacy=Privacy(
            RestsOn.GROUP, own_notes=True, people=("clusters", "other_n"), further={"edge": RestsOn.EVERYONE}
        ),
    ),
)
