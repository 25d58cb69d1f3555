"""The gap between groups at every threshold: KS, total variation, mutual information and the bound that it gives."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from fairdash.arrays import FloatArray
from fairdash.data.roles.attributes import Attribute
from fairdash.errors import UndefinedError
from fairdash.formatting import Unit
from fairdash.metrics.base import Detail, Headline, Metric, Need, Question, Result, has_many_rows
from fairdash.metrics.context import Context, once
from fairdash.metrics.further_keys import FurtherKey
from fairdash.metrics.gaps.parity import with_holm
from fairdash.metrics.reproducing import Portion
from fairdash.metrics.scores.forms import (
    FORMS,
    MOST_GROUPS_DRAWN,
    Form,
    cutoff_rule,
    distributions,
    drawn_groups,
    per_group,
    scores_in,
    weighted_distributions,
)
from fairdash.metrics.scores.protected_share import SOURCE, refitted
from fairdash.metrics.scores.sweep import SWEEP_DETAILS, cutoffs_to_sweep, decided, sweep
from fairdash.plan.quantities import score_quantity
from fairdash.stats.inference.by_group import estimate_means
from fairdash.stats.inference.counts import large_enough
from fairdash.stats.scores.distances import ComparedScores, compare, with_weighted_ks
from fairdash.stats.scores.distributions import MAX_EXACT_CUTOFFS, Distribution, by_group, simplest_between
from fairdash.stats.scores.selection import selects_high
from fairdash.stats.scores.widest_pair import widest_pair

ANY_PAIR = "max_pairwise"
BANDS_DETAIL = "thresholds.bands"
_OF_THE_RESIDUAL = Portion(forms=("residual",), tables=(SWEEP_DETAILS["residual"],))

Compared = dict[int, ComparedScores | str]
"""Each group but the reference, with its distances or the reason why it has none."""


def _compare_all(context: Context, name: str, form: Form) -> Compared:
    grouping, groups = context.data.attribute(name), distributions(context, name, form)
    draws = 999 if len(groups) <= MOST_GROUPS_DRAWN else 199
    compared: Compared = {}
    for code, group in enumerate(groups):
        context.progress(code / len(groups) if form == "score" else 1.0)
        if code != grouping.reference:
            try:
                compared[code] = compare(group, groups[grouping.reference], context.plan.seed, draws)
            except UndefinedError as reason:
                compared[code] = str(reason)
    return compared if context.data.design.is_simple else _allowing_for_design(context, grouping, form, compared)


def _effective_sizes(context: Context, grouping: Attribute, form: Form) -> FloatArray:
    """How many independent people each group is worth. Like KS, it goes by ranks and not by the score's scale."""
    scores = scores_in(context, grouping.name, form)
    ranks = np.where(np.isnan(scores), np.nan, np.searchsorted(np.sort(scores), scores))
    return estimate_means(ranks, grouping.codes, len(grouping.labels), context.data.design).effective_sizes


def _allowing_for_design(context: Context, grouping: Attribute, form: Form, compared: Compared) -> Compared:
    scores, reference = scores_in(context, grouping.name, form), grouping.reference
    weighted = by_group(scores, grouping.codes, len(grouping.labels), context.data.design.masses)
    sizes = _effective_sizes(context, grouping, form)
    return {
        code: distances
        if isinstance(distances, str)
        else with_weighted_ks(distances, weighted[code], weighted[reference], (sizes[code], sizes[reference]))
        for code, distances in compared.items()
    }


@once("score", "intersections")
def _score_distances(context: Context, name: str) -> Compared:
    return _compare_all(context, name, "score")


@once("score", "intersections", "features")
def _adjusted_distances(context: Context, name: str, form: Form) -> Compared:
    return _compare_all(context, name, form)


def _cutoff_between(context: Context, neighbours: tuple[float, float], distinct: int) -> float:
    """A cutoff that parts two neighbouring scores under the plan's rule, such as “at least”."""
    below, above = neighbours
    if distinct > MAX_EXACT_CUTOFFS and below < (simplest := simplest_between(below, above)) < above:
        return simplest
    return above if cutoff_rule(context.plan) in (">=", "<") else below


def _favoured(context: Context, name: str, group: int, cutoff: float) -> float:
    """The share of a group on the better side of a cutoff."""
    scores, rule = weighted_distributions(context, name)[group], cutoff_rule(context.plan)
    selected = float(scores.selected(cutoff, rule) / scores.counts.sum())
    return selected if selects_high(rule) == score_quantity(context.plan).high_is_good else 1 - selected


def _results(key: str, context: Context, grouping: Attribute, form: Form) -> list[Result]:
    name = grouping.name
    try:
        compared = _score_distances(context, name) if form == "score" else _adjusted_distances(context, name, form)
    except UndefinedError as reason:
        compared = {code: str(reason) for code in range(len(grouping.labels)) if code != grouping.reference}
    groups, results = distributions(context, name), []
    for code, distances in compared.items():
        row = partial(Result, key, form, name, grouping.labels[code], n=groups[code].size)
        if isinstance(distances, str):
            results.append(row(note=distances))
            continue
        distance = getattr(distances, key)
        smaller = min(groups[code].size, groups[grouping.reference].size)
        extra = {"chance": distance.chance, "small": smaller < context.plan.min_group_size}
        if key == "ks":
            extra["cutoff"] = cutoff = _cutoff_between(context, distances.ks_between, distances.distinct)
            if form == "score":
                extra["favoured"] = _favoured(context, name, code, cutoff)
                extra["reference_favoured"] = _favoured(context, name, grouping.reference, cutoff)
            results.append(row(distance.value, distances.ks_low, distances.ks_high, distance.p, extra=extra))
        else:
            results.append(row(distance.value, p=distance.p, extra=extra | {"bins": distances.bins}))
    return with_holm(results)


def _any_pair(context: Context, grouping: Attribute) -> Result:
    """The widest gap at any cutoff between any two of the groups that count in the widest gap in decisions."""
    groups, name = weighted_distributions(context, grouping.name), grouping.name
    heads = np.array([group.size for group in distributions(context, name)])
    counted = np.flatnonzero(large_enough(heads, context.plan.min_group_size))
    row = partial(Result, "ks", ANY_PAIR, name, n=int(heads.sum()))
    if len(counted) < 2:
        return row(note="Fewer than two groups have scores.")
    sizes = heads if context.data.design.is_simple else _effective_sizes(context, grouping, "score")
    widest = widest_pair([groups[code] for code in counted], sizes[counted])
    ks, low, high = widest.ks, widest.low, widest.high
    pair = [int(counted[widest.scoring_higher]), int(counted[widest.scoring_lower])]
    if len(counted) == 2 and grouping.reference in pair:
        # One gap has one interval and one test, wherever it is shown.
        same = _score_distances(context, name)[sum(pair) - grouping.reference]
        assert not isinstance(same, str)
        ks, low, high = same.ks, same.ks_low, same.ks_high
    highest, lowest = pair if selects_high(cutoff_rule(context.plan)) else pair[::-1]
    distinct = len(Distribution.pooled([groups[code] for code in counted]).values)
    extra: dict[str, float | str] = {
        "chance": ks.chance,
        "highest": grouping.labels[highest],
        "lowest": grouping.labels[lowest],
        "cutoff": _cutoff_between(context, widest.between, distinct),
        "left_out": int(np.count_nonzero(heads)) - len(counted),
    }
    return row(value=ks.value, low=low, high=high, p=ks.p, extra=extra)


def _sweep(context: Context, grouping: Attribute, form: Form) -> Detail:
    groups, compared = distributions(context, grouping.name), _score_distances(context, grouping.name)
    plain = cutoffs_to_sweep(context, grouping.name)
    # Such a cutoff is drawn from its group's own scores, so it is withheld along with that group.
    widest_for = {
        cutoff: grouping.labels[code]
        for code in sorted(drawn_groups(grouping, groups), key=lambda code: groups[code].size)
        if isinstance(distances := compared.get(code), ComparedScores)
        and (cutoff := _cutoff_between(context, distances.ks_between, distances.distinct)) not in plain
    }
    return sweep(context, grouping, form, np.union1d(plain, list(widest_for)), widest_for)


def _bands(context: Context, grouping: Attribute) -> Detail:
    """The very bands on which each group's TV is taken, so that a picture of them adds up to it."""
    groups, compared = distributions(context, grouping.name), _score_distances(context, grouping.name)
    reference, rows = groups[grouping.reference], {}
    for code in drawn_groups(grouping, groups):
        if isinstance(distances := compared.get(code), ComparedScores):
            pair = Distribution.pooled([groups[code], reference])
            first, last = np.transpose(pair.bands_ending_at(distances.band_ends))
            rows[code] = {"first": first, "last": last} | {
                column: np.diff(side.selected(distances.band_ends, "<="), prepend=0) / side.size
                for column, side in (("share", groups[code]), ("reference_share", reference))
            }
    return Detail(BANDS_DETAIL, grouping.name, per_group(grouping, groups, rows))


def _compute(key: str, forms: tuple[Form, ...], context: Context) -> Iterator[Result | Detail]:
    for part, grouping in context.in_turn(context.data.groupings):
        for form in forms:
            results = _results(key, part, grouping, form)
            yield from results
            if not any(result.value is not None for result in results):
                continue
            # Selecting as many people by the residual counts heads, so it has no form for weights or clusters.
            if key == "ks" and (form == "score" or (form == "residual" and context.data.design.is_simple)):
                yield _sweep(part, grouping, form)
            if key == "tv" and form == "score":
                yield _bands(part, grouping)
        if key == "ks" and "score" in forms:
            yield _any_pair(part, grouping)
    if key == "ks":
        yield from decided(context)


def _distance(key: str, title: str, explanation: str, unit: Unit, *headlines: Headline) -> Metric:
    forms = {str(form): text for form, text in FORMS.items()}
    return Metric(
        key=key,
        title=title,
        explanation=explanation,
        source=SOURCE,
        question=Question.SELECTION,
        needs=(Need.SCORE,),
        better="lower",
        unit=unit,
        forms=forms | ({ANY_PAIR: "Widest between two groups"} if key == "ks" else {}),
        headlines=headlines,
        honours=("cluster", "weight") if key == "ks" else (),
        compute=partial(_compute, key, ("score",)),
        # The others' chance levels take a thousand shuffles for each group, and no finding rests on them.
        pace="quick" if key == "ks" else "slow",
        is_large=has_many_rows if key == "ks" else None,
        fitted=_OF_THE_RESIDUAL,
        corrections=refitted(_OF_THE_RESIDUAL),
        refine=partial(_compute, key, ("residual", "quantile_matched")),
    )


FURTHER_KEYS = (
    FurtherKey("cutoff", "The cutoff on the score that the figure is at"),
    FurtherKey("favoured", "The share of the group on the better side of that cutoff"),
    FurtherKey("reference_favoured", "The same share of the reference group"),
    FurtherKey("bins", "How many bands of the score the figure is taken on"),
)

METRICS = (
    _distance(
        "ks",
        "Largest gap at any cutoff (KS)",
        "The widest that the gap between two groups' rates gets, wherever the cutoff is put.",
        "points",
        Headline(ANY_PAIR, "Gap at the worst cutoff (KS)", "The widest gap between any two groups, at any cutoff."),
    ),
    _distance(
        "tv",
        "Largest gap under any rule (TV)",
        "The widest gap that could come from selecting any bands of the score, not only those past one cutoff.",
        "points",
    ),
    _distance(
        "mutual_information",
        "What the score reveals of the group (mutual information)",
        "How much knowing someone's score tells of whether they are in this group or the reference, in nats. "
        "0 is nothing.",
        "number",
    ),
    _distance(
        "tv_bound",
        "Upper bound on the gap",
        "A gap that no rule on those bands of the score can exceed, given how much the score reveals of the group.",
        "points",
    ),
)
