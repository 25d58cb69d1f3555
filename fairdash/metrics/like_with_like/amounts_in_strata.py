"""Scores compared like with like, within the plan's strata."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from fairdash.arrays import IntArray
from fairdash.data.roles.amounts import large_gap_in_scores
from fairdash.data.roles.attributes import Attribute
from fairdash.errors import UndefinedError
from fairdash.metrics.base import Detail, Metric, Need, Question, Result
from fairdash.metrics.context import Context, once
from fairdash.metrics.gaps.group_rates import all_but_reference
from fairdash.metrics.gaps.parity import with_holm
from fairdash.metrics.like_with_like.regressions import (
    Comparable,
    GroupRow,
    comparable,
    group_row,
    left_out_of_strata,
)
from fairdash.stats.inference.estimates import Estimates
from fairdash.stats.like_with_like.regression.fit import Figure
from fairdash.stats.like_with_like.regression.within import (
    StratumGap,
    gap_within_strata,
    gaps_by_stratum,
    homogeneity_p,
)

_KEY = "stratified_score_difference"
FOR_AMOUNT_FINDINGS = ("mean_score", "score_difference")


@once("score", "strata", "intersections")
def _means_by_stratum(context: Context, name: str) -> dict[int, Estimates]:
    data = context.data
    assert data.score is not None and data.strata is not None
    people = comparable(data, data.attribute(name), data.score, is_yes_or_no=False)
    return people.means_by_stratum(data.strata.codes[people.rows])


def _differences(context: Context) -> Iterator[Result | Detail]:
    data, large = context.data, large_gap_in_scores(context.data)
    assert data.score is not None and data.strata is not None
    for grouping in data.groupings:
        people = comparable(data, grouping, data.score, is_yes_or_no=False)
        strata = data.strata.codes[people.rows]
        yield from with_holm([_result(context, people, strata, group, large) for group in people.others])
        yield _table(people, data.strata.labels, _means_by_stratum(context, grouping.name))


def _result(context: Context, people: Comparable, strata: IntArray, group: int, large: float) -> Result:
    everyone = group_row(context.data, people, group)
    context.progress(0)
    try:
        people.require_figures(group, "a score")
        figure, compared = gap_within_strata(people.sample, strata, group)
    except UndefinedError as error:
        return everyone.undefined(_KEY, None, str(error))
    notes = people.notes()
    if left_out := everyone.people - compared:
        notes.append(left_out_of_strata(left_out, everyone.people))
    extra = {
        "total": figure.value * compared,
        "unmatched": left_out / everyone.people,
        "large": large,
        "p_same_in_strata": homogeneity_p(_stratum_gaps(context, people.grouping, group)),
    }
    row = GroupRow(everyone.attribute, everyone.group, compared, compared < context.plan.min_group_size)
    return row.result(_KEY, None, figure, notes, extra)


def _stratum_gaps(context: Context, grouping: Attribute, group: int) -> list[StratumGap]:
    return gaps_by_stratum(_means_by_stratum(context, grouping.name), group, grouping.reference)


def _in_single_strata(context: Context) -> Iterator[Result]:
    """For each group, the stratum in which it is most surely lower, and that in which it is most surely higher."""
    large = large_gap_in_scores(context.data)
    for grouping in context.data.groupings:
        for group in all_but_reference(grouping):
            yield from _surest_strata(context, grouping, group, large)


def _surest_strata(context: Context, grouping: Attribute, group: int, large: float) -> Iterator[Result]:
    assert context.data.strata is not None
    gaps, reference = _stratum_gaps(context, grouping, group), grouping.reference
    if len(gaps) < 2:
        return
    for form, sign in (("lower", -1), ("higher", 1)):
        on_this_side = [each for each in gaps if sign * each.gap > 0]
        if not on_this_side:
            continue
        surest = min(on_this_side, key=lambda each: each.error / abs(each.gap))
        value, low, high = map(float, surest.means.difference(group, reference))
        figure = Figure(value, low, high, float(surest.means.p(group, reference)), surest.error)
        size, other_size = surest.means.sizes[[group, reference]]
        extra = {
            "stratum": context.data.strata.labels[surest.stratum],
            "strata": len(gaps),
            "other_n": other_size,
            "large": large,
            "p_same_in_strata": homogeneity_p(gaps),
        }
        row = GroupRow(grouping.name, grouping.labels[group], size, size < context.plan.min_group_size)
        yield row.result("stratum_score_difference", form, figure, [], extra)


def _table(people: Comparable, labels: Sequence[str], strata: dict[int, Estimates]) -> Detail:
    lines = [
        (labels[stratum], people.grouping.labels[group], *means.interval().take(group), means.sizes[group])
        for stratum, means in strata.items()
        for group in people.groups_drawn
        if means.sizes[group]
    ]
    names = ("stratum", "group", "value", "low", "high", "n")
    columns = {name: [line[place] for line in lines] for place, name in enumerate(names)}
    return Detail("score_strata", people.grouping.name, columns)


_ON_AVERAGE = Metric(
    key=_KEY,
    title="Like-with-like difference in score",
    explanation="A group's average score, price or pay minus the reference group's, taken within each stratum and "
    "averaged.",
    source="Frisch and Waugh, “Partial time regressions as compared with individual trends”",
    question=Question.SELECTION,
    needs=(Need.SCORE, Need.STRATA),
    better="nearer 0",
    unit="amount",
    compute=_differences,
    findings_need=(*FOR_AMOUNT_FINDINGS, "stratum_score_difference"),
    honours=("cluster", "weight", "estimated"),
)
_IN_ONE = Metric(
    key="stratum_score_difference",
    title="Surest difference in score in one stratum",
    explanation="A group's average score, price or pay minus the reference group's, in the stratum where it is most "
    "surely lower, or higher. Being picked from many, it overstates; its p-value does not allow for that.",
    source="Cochran, “The combination of estimates from different experiments”",
    question=Question.SELECTION,
    needs=(Need.SCORE, Need.STRATA),
    better="nearer 0",
    unit="amount",
    compute=_in_single_strata,
    forms={"lower": "Where it is lower", "higher": "Where it is higher"},
    honours=("cluster", "weight", "estimated"),
)
WITHIN_STRATA = (_ON_AVERAGE, _IN_ONE)
