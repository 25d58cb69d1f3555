"""The gap between groups at every threshold: KS, total variation, mutual information and the bound that it gives."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, Literal

import numpy as np

from fairdash.arrays import FloatArray
from fairdash.data.roles.attributes import Attribute
from fairdash.errors import UndefinedError
from fairdash.formatting import Unit
from fairdash.metrics.base import Detail, Headline, Metric, Need, Question, Result
from fairdash.metrics.context import Context, once
from fairdash.metrics.gaps.parity import with_holm
from fairdash.metrics.privacy import Privacy, RestsOn, TableRestsOn
from fairdash.metrics.reproducing import Portion
from fairdash.metrics.scores.protected_share import SOURCE, in_turn, refitted, residual_score
from fairdash.metrics.scores.sweep import cutoffs_to_sweep, sweep_of_residuals, sweep_of_scores
from fairdash.stats.inference.by_group import estimate_means
from fairdash.stats.scores.distributions import (
    MAX_EXACT_CUTOFFS,
    Distribution,
    ScoreDistances,
    by_group,
    compare,
    simplest_between,
    with_weighted_ks,
)

Form = Literal["score", "residual"]
FORMS: dict[str, str] = {"score": "Original score", "residual": "Residualised score"}
SWEEP_DETAILS: dict[Form, str] = {"score": "thresholds.sweep", "residual": "thresholds.residual_sweep"}
MAX_SWEPT_GROUPS = 30
_OF_THE_RESIDUAL = Portion(forms=("residual",), tables=(SWEEP_DETAILS["residual"],))
_SWEEP_RESTS_ON = TableRestsOn(RestsOn.GROUP, groups=("group", "widest_for"))


@once("score", "intersections")
def _score_distributions(context: Context, name: str) -> list[Distribution]:
    assert context.data.score is not None
    return _split(context, name, context.data.score)


def _split(context: Context, name: str, scores: FloatArray) -> list[Distribution]:
    grouping = context.data.attribute(name)
    return by_group(scores, grouping.codes, len(grouping.labels), context.data.counts)


def distributions(context: Context, name: str, form: Form) -> list[Distribution]:
    """Each group's distribution of the score, or of the score residualised on that attribute."""
    if form == "score":
        return _score_distributions(context, name)
    return _split(context, name, residual_score(context, name))


def _compare_all(context: Context, name: str, form: Form) -> dict[int, ScoreDistances | str]:
    """Each group but the reference, with its distances or the reason why it has none."""
    grouping, groups = context.data.attribute(name), distributions(context, name, form)
    draws = 999 if len(groups) <= MAX_SWEPT_GROUPS else 199
    compared: dict[int, ScoreDistances | str] = {}
    for code, group in enumerate(groups):
        context.progress(1.0 if form == "residual" else code / len(groups))
        if code != grouping.reference:
            try:
                compared[code] = compare(group, groups[grouping.reference], context.plan.seed, draws)
            except UndefinedError as reason:
                compared[code] = str(reason)
    return compared if context.data.design.is_simple else _allowing_for_design(context, grouping, form, compared)


def _allowing_for_design(
    context: Context, grouping: Attribute, form: Form, compared: dict[int, ScoreDistances | str]
) -> dict[int, ScoreDistances | str]:
    """KS by the weights, and as sure as it would be for the independent people that each group is worth."""
    scores = context.data.score if form == "score" else residual_score(context, grouping.name)
    assert scores is not None
    design, reference, count = context.data.design, grouping.reference, len(grouping.labels)
    weighted = by_group(scores, grouping.codes, count, design.masses)
    # Like KS itself, ranks do not depend on the scale of the score.
    ranks = np.where(np.isnan(scores), np.nan, np.searchsorted(np.sort(scores), scores))
    worth = estimate_means(ranks, grouping.codes, count, design).effective_sizes
    return {
        code: distances
        if isinstance(distances, str)
        else with_weighted_ks(distances, weighted[code], weighted[reference], (worth[code], worth[reference]))
        for code, distances in compared.items()
    }


@once("score", "intersections")
def _score_distances(context: Context, name: str) -> dict[int, ScoreDistances | str]:
    return _compare_all(context, name, "score")


@once("score", "intersections", "features")
def _residual_distances(context: Context, name: str) -> dict[int, ScoreDistances | str]:
    return _compare_all(context, name, "residual")


def _ks_cutoff(context: Context, distances: ScoreDistances) -> float:
    """A cutoff at which the plan's own rule, such as “at least”, gives the largest gap."""
    assert context.plan.score
    below, above = distances.ks_between
    if distances.distinct > MAX_EXACT_CUTOFFS and below < (simplest := simplest_between(below, above)) < above:
        return simplest
    return above if context.plan.score.positive_when in (">=", "<") else below


@once("score", "intersections")
def _weighted_scores(context: Context, name: str) -> list[Distribution]:
    data, grouping = context.data, context.data.attribute(name)
    if data.design.weights is None:
        return _score_distributions(context, name)
    assert data.score is not None
    return by_group(data.score, grouping.codes, len(grouping.labels), data.design.masses)


def _favoured(context: Context, name: str, group: int, cutoff: float) -> float:
    """The share of a group on the favourable side of a cutoff."""
    assert context.plan.score
    scores = _weighted_scores(context, name)[group]
    positive = float(scores.selected(cutoff, context.plan.score.positive_when) / scores.counts.sum())
    return positive if context.plan.positive_is == "favourable" else 1 - positive


def _results(key: str, context: Context, grouping: Attribute, form: Form) -> list[Result]:
    try:
        compared = (_score_distances if form == "score" else _residual_distances)(context, grouping.name)
    except UndefinedError as reason:
        compared = {code: str(reason) for code in range(len(grouping.labels)) if code != grouping.reference}
    groups = _score_distributions(context, grouping.name)
    results = []
    for code, distances in compared.items():
        row = partial(Result, key, form, grouping.name, grouping.labels[code], n=groups[code].size)
        if isinstance(distances, str):
            results.append(row(note=distances))
            continue
        distance = getattr(distances, key)
        smaller = min(groups[code].size, groups[grouping.reference].size)
        extra = {"chance": distance.chance, "small": smaller < context.plan.min_group_size}
        if key == "ks":
            extra["cutoff"] = cutoff = _ks_cutoff(context, distances)
            if form == "score":
                extra["favoured"] = _favoured(context, grouping.name, code, cutoff)
                extra["reference_favoured"] = _favoured(context, grouping.name, grouping.reference, cutoff)
            results.append(
                row(value=distance.value, low=distances.ks_low, high=distances.ks_high, p=distance.p, extra=extra)
            )
        else:
            results.append(row(value=distance.value, p=distance.p, extra=extra | {"bins": distances.bins}))
    return with_holm(results)


def largest_groups(grouping: Attribute, groups: Sequence[Distribution], most: int) -> list[int]:
    """The reference and the largest of the other groups that have scores, in the attribute's order."""
    scored = [code for code, group in enumerate(groups) if group.size]
    return sorted(sorted(scored, key=lambda code: (code != grouping.reference, -groups[code].size))[:most])


def per_group(grouping: Attribute, groups: Sequence[Distribution], rows: dict[int, dict[str, Any]]) -> dict[str, Any]:
    """Each group's columns, one group under another, with its label and size beside every row."""
    columns: dict[str, list[Any]] = {"group": [], "n": []}
    for code, own in rows.items():
        length = len(next(iter(own.values())))
        for name, values in {
            "group": [grouping.labels[code]] * length,
            "n": [groups[code].size] * length,
            **own,
        }.items():
            columns.setdefault(name, []).extend(values)
    return columns


def _sweep(context: Context, grouping: Attribute, form: Form) -> Detail:
    groups, compared = _score_distributions(context, grouping.name), _score_distances(context, grouping.name)
    plain = cutoffs_to_sweep(context, groups)
    # Such a cutoff is drawn from its group's own scores, so it is withheld along with that group.
    widest_for = {
        cutoff: grouping.labels[code]
        for code in sorted(largest_groups(grouping, groups, MAX_SWEPT_GROUPS), key=lambda code: groups[code].size)
        if isinstance(distances := compared.get(code), ScoreDistances)
        and (cutoff := _ks_cutoff(context, distances)) not in plain
    }
    return _sweep_at(context, grouping, form, np.union1d(plain, list(widest_for)), widest_for)


def _sweep_at(
    context: Context, grouping: Attribute, form: Form, cutoffs: FloatArray, widest_for: Mapping[float, str]
) -> Detail:
    groups = _score_distributions(context, grouping.name)
    swept = largest_groups(grouping, groups, MAX_SWEPT_GROUPS)
    if form == "score":
        rows = sweep_of_scores(context, grouping, groups, swept, cutoffs)
    else:
        residuals = distributions(context, grouping.name, form)
        rows = sweep_of_residuals(context, grouping, groups, residuals, swept, cutoffs)
    shared = {"cutoff": cutoffs, "widest_for": [widest_for.get(cutoff) for cutoff in cutoffs]}
    columns = per_group(grouping, groups, {code: shared | own for code, own in rows.items()})
    return Detail(SWEEP_DETAILS[form], grouping.name, columns)


def sweep_at(context: Context, name: str, form: Form, cutoff: float) -> Detail:
    """The rows that an attribute's sweep would have for one more cutoff."""
    return _sweep_at(context, context.data.attribute(name), form, np.array([cutoff]), {})


def _compute(key: str, form: Form, context: Context) -> Iterator[Result | Detail]:
    for part, grouping in in_turn(context, context.data.groupings):
        results = _results(key, part, grouping, form)
        yield from results
        # Selecting as many people by the residual counts heads, so it has no form for weights or clusters.
        can_be_swept = form == "score" or context.data.design.is_simple
        if key == "ks" and can_be_swept and any(result.value is not None for result in results):
            yield _sweep(part, grouping, form)


def _distance(key: str, title: str, explanation: str, unit: Unit, *headlines: Headline) -> Metric:
    return Metric(
        key=key,
        title=title,
        explanation=explanation,
        source=SOURCE,
        question=Question.SELECTION,
        needs=(Need.SCORE,),
        better="lower",
        unit=unit,
        forms=FORMS,
        headlines=headlines,
        honours=("cluster", "weight") if key == "ks" else (),
        compute=partial(_compute, key, "score"),
        fitted=_OF_THE_RESIDUAL,
        corrections=(refitted(_OF_THE_RESIDUAL),),
        privacy=Privacy(RestsOn.GROUP, own_notes=True, tables=dict.fromkeys(SWEEP_DETAILS.values(), _SWEEP_RESTS_ON)),
        refine=partial(_compute, key, "residual"),
    )


METRICS = (
    _distance(
        "ks",
        "Largest gap at any cutoff (KS)",
        "The widest that the gap between a group's rate and the reference group's gets, wherever the cutoff is put.",
        "points",
        Headline(
            "score",
            "Gap at the worst cutoff (KS)",
            "The widest gap between a group and the reference at any cutoff that could be put on the score.",
        ),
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
