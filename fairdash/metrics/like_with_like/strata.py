"""Groups compared like with like, within the plan's strata."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Literal

import numpy as np

from fairdash.data.roles.attributes import Attribute
from fairdash.errors import UndefinedError
from fairdash.metrics.base import Detail, Metric, Need, Question, Result
from fairdash.metrics.context import Context
from fairdash.metrics.further_keys import FurtherKey
from fairdash.metrics.gaps.group_rates import all_but_reference, rates_of, why_no_rate
from fairdash.metrics.gaps.parity import gap_result, small_groups_note, with_holm
from fairdash.metrics.gaps.rates import FOR_FINDINGS, group_row
from fairdash.metrics.like_with_like.regressions import largest_strata, left_out_of_strata
from fairdash.metrics.like_with_like.within_strata import WithinStrata, within_strata
from fairdash.metrics.sizes import rate_scale
from fairdash.stats.inference.counts import Tally
from fairdash.stats.inference.intervals import ALPHA, Interval
from fairdash.stats.like_with_like.strata import NO_SHARED_STRATUM, Stratified

FEWEST_COMPARED = 0.5
"""Unless this share of a group has someone to be compared with, the strata cannot speak for the group."""
# The normal curve flatters tiny strata, so the most extreme few by it are tested exactly.
_STRATA_TESTED_EXACTLY = 10
_MANTEL_HAENSZEL = (
    "Mantel and Haenszel, “Statistical aspects of the analysis of data from retrospective studies of disease”"
)


def _row(context: Context, metric: str, grouping: Attribute, group: int, figure: Interval, **keys: object) -> Result:
    within = within_strata(context, grouping.name)
    stratified = within.stratified
    compared, decided = int(stratified.compared[group]), int(within.decided[group])
    notes = []
    if group in within.reasons:
        notes.append(within.reasons[group])
    elif not decided:
        notes.append(why_no_rate(grouping, group, "favourable_rate"))
    elif not compared:
        notes.append(NO_SHARED_STRATUM)
    elif np.isnan(stratified.p[group]):
        notes.append("Within each stratum, everyone in the two groups had the same decision.")
    elif np.isnan(figure.low[group]):
        notes.append("Wherever decisions differ they favour the same group, so the odds ratio has no finite range.")
    elif stratified.is_sparse[group]:
        notes.append("There are too few people for the p-value to be relied on.")
    if 0 < compared < decided:
        notes.append(left_out_of_strata(decided - compared, decided))
    extra = {"small": compared < context.plan.min_group_size, "sparse": stratified.is_sparse[group], **keys}
    row = group_row(metric, None, grouping, group, figure)
    return row(p=stratified.p[group], n=compared, note=" ".join(notes) or None, extra=extra)


def _odds_ratios(context: Context) -> Iterator[Result]:
    for grouping in context.data.groupings:
        stratified = within_strata(context, grouping.name).stratified
        ratio, same_p = stratified.odds_ratio, stratified.homogeneity_p
        yield from with_holm(
            [
                _row(context, "stratified_odds_ratio", grouping, group, ratio, p_breslow_day=same_p[group])
                for group in all_but_reference(grouping)
            ]
        )


def _differences(context: Context) -> Iterator[Result | Detail]:
    for grouping in context.data.groupings:
        within, pooled = within_strata(context, grouping.name), rates_of(context, grouping, "favourable_rate")
        stratified = within.stratified
        pooled_gap, pooled_p = pooled.values - pooled.values[grouping.reference], pooled.p_against(grouping.reference)
        rows = []
        for group in all_but_reference(grouping):
            speaks_for_group = stratified.compared[group] >= FEWEST_COMPARED * pooled.sizes[group]
            is_sound = speaks_for_group and not stratified.is_sparse[group]
            keys = {
                "pooled": pooled_gap[group],
                "pooling": _pooling_effect(pooled_gap[group], pooled_p[group], stratified, group) if is_sound else None,
                "decided": pooled.sizes[group],
                "other_rate": stratified.other_rate[group],
                "se": stratified.standard_error[group],
                "p_breslow_day": stratified.homogeneity_p[group],
            }
            rows.append(_row(context, "stratified_difference", grouping, group, stratified.difference, **keys))
        yield from with_holm(rows)
        yield _table_of_strata(grouping, within)


def _pooling_effect(
    pooled: float, pooled_p: float, stratified: Stratified, group: int
) -> Literal["reverses", "invents", "hides"] | None:
    """What ignoring the strata does to a difference, where it changes what a reader would conclude."""
    (value, low, high), within_p = stratified.difference.take(group), stratified.p[group]
    if np.isnan([value, within_p]).any() or low <= pooled <= high:
        return None
    if pooled_p >= ALPHA:
        return "hides" if within_p < ALPHA else None
    most_that_remains = rate_scale(float(high if pooled > 0 else low), stratified.other_rate[group]) * np.sign(pooled)
    if most_that_remains > 1:
        return None
    if pooled * value < 0:
        return "reverses"
    return "invents" if within_p >= ALPHA and abs(value) < abs(pooled) else None


def _table_of_strata(grouping: Attribute, within: WithinStrata) -> Detail:
    kept = largest_strata(within.sizes.sum(axis=1))
    places, groups = np.nonzero(within.sizes[kept])
    cells = kept[places] * len(grouping.labels) + groups
    rate, low, high = within.cells.interval().take(cells)
    return Detail(
        "strata",
        grouping.name,
        {
            "stratum": [within.labels[stratum] for stratum in kept[places]],
            "group": [grouping.labels[group] for group in groups],
            "count": within.cells.hits[cells],
            "n": within.cells.sizes[cells],
            "rate": rate,
            "low": low,
            "high": high,
        },
    )


def _extreme_strata(context: Context) -> Iterator[Result]:
    for grouping in context.data.attributes:
        for group in all_but_reference(grouping):
            yield _extreme_stratum(context, grouping, group, "behind")
            yield _extreme_stratum(context, grouping, group, "ahead")


def _extreme_stratum(context: Context, grouping: Attribute, group: int, form: Literal["behind", "ahead"]) -> Result:
    within, groups = within_strata(context, grouping.name), len(grouping.labels)
    row = partial(Result, "stratum_difference", form, grouping.name, grouping.labels[group])
    has_rate = within.cells.is_defined.reshape(within.sizes.shape) & (within.sizes > 0)
    shared = np.flatnonzero(has_rate[:, [group, grouping.reference]].all(axis=1))
    cells, own, other = within.cells, shared * groups + group, shared * groups + grouping.reference
    z = cells.z(own, other) * (1 if form == "ahead" else -1)
    if len(shared) < 2 or not (z > 0).any():
        reason = f"The group is {form} in no stratum." if len(shared) > 1 else "Fewer than two strata hold both groups."
        return row(note=reason)
    likeliest = np.argsort(-z)[: min(_STRATA_TESTED_EXACTLY, np.count_nonzero(z > 0))]
    p = cells.p(own[likeliest], other[likeliest])
    place = likeliest[p.argmin()]
    value, low, high = map(float, cells.difference(own[place], other[place]))
    size, other_size = cells.sizes[own[place]], cells.sizes[other[place]]
    extra = {
        "stratum": within.labels[shared[place]],
        "strata": len(shared),
        "other_rate": cells.values[other[place]],
        "other_n": other_size,
        "p_breslow_day": within.stratified.homogeneity_p[group],
        "small": min(size, other_size) < context.plan.min_group_size,
    }
    return row(value=value, low=low, high=high, p=p.min(), n=size, extra=extra)


def _conditional_parity(context: Context) -> list[Result]:
    plan, key, rows = context.plan, "conditional_statistical_parity", []
    for grouping in context.data.groupings:
        within = within_strata(context, grouping.name)
        try:
            gap, counted = within.widest_gap(plan.min_group_size, plan.seed)
        except UndefinedError as reason:
            rows.append(Result(key, attribute=grouping.name, note=str(reason)))
            continue
        sizes = within.stratified.compared.copy()
        sizes[grouping.reference], counted[grouping.reference] = within.decided[grouping.reference], True
        note = small_groups_note(grouping, Tally(sizes, sizes), counted, plan.min_group_size)
        rows.append(gap_result(key, None, grouping.name, gap, int(sizes.sum()), note))
    return with_holm(rows)


_measure = partial(
    Metric,
    question=Question.SELECTION,
    needs=(Need.DECISION, Need.STRATA),
    honours=("cluster", "weight", "estimated"),
)

METRICS: tuple[Metric, ...] = (
    _measure(
        key="conditional_statistical_parity",
        title="Conditional statistical parity",
        explanation="The largest gap in favourable rate between any group and the reference group that remains when "
        "people are compared only within the same stratum.",
        source="Corbett-Davies, Pierson, Feller, Goel and Huq, “Algorithmic decision making and the cost of fairness”",
        better="lower",
        unit="points",
        compute=_conditional_parity,
    ),
    _measure(
        key="stratified_difference",
        title="Like-with-like difference",
        explanation="A group's favourable rate minus the reference group's, taken within each stratum and averaged.",
        source=_MANTEL_HAENSZEL,
        better="nearer 0",
        unit="points",
        compute=_differences,
        findings_need=(*FOR_FINDINGS, "stratum_difference"),
    ),
    _measure(
        key="stratified_odds_ratio",
        title="Like-with-like odds ratio",
        explanation="A group's odds of the favourable decision over the reference group's, within strata. "
        "Under 1, the group does worse.",
        source=_MANTEL_HAENSZEL,
        better="nearer 1",
        unit="ratio",
        compute=_odds_ratios,
        honours=("cluster", "weight"),
    ),
    _measure(
        key="stratum_difference",
        title="Difference in a single stratum",
        explanation="A group's favourable rate minus the reference group's, in the strata where it is most surely "
        "behind and ahead. They are picked after seeing the data, so luck alone makes some such gap.",
        source="Breslow and Day, “Statistical methods in cancer research”",
        better="nearer 0",
        unit="points",
        compute=_extreme_strata,
        forms={"behind": "Furthest behind", "ahead": "Furthest ahead"},
    ),
)
FURTHER_KEYS = (
    FurtherKey("sparse", "Whether there are too few people for the p-value to be relied on"),
    FurtherKey("pooled", "The difference with the strata ignored"),
    FurtherKey("pooling", "Whether ignoring the strata “reverses”, “invents” or “hides” the difference"),
    FurtherKey("decided", "The group's people with a decision, whether or not they could be compared"),
    FurtherKey("other_rate", "The reference group's favourable rate in the same strata"),
    FurtherKey("other_n", "The reference group's people in the stratum"),
    FurtherKey("stratum", "The stratum picked"),
    FurtherKey("strata", "How many it was picked from"),
    FurtherKey("p_breslow_day", "The test that the gap is the same in every stratum; Cochran's for estimated groups"),
    FurtherKey("p_same_in_strata", "Cochran's test that the gap in an amount is the same in every stratum"),
)
