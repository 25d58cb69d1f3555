"""The catalogue's group measures as functions of plain arrays, for use without a file or a plan.

Decisions and outcomes are 0 or 1, and 1 is the favourable side. A missing value leaves the figures that need it.
`groups` is one label for each person or, where a function says so, a table with a column for each attribute.
"""

from __future__ import annotations

from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fairdash.arrays import FloatArray, IntArray
from fairdash.errors import InputError
from fairdash.stats.catalogue import inequality, worst_case
from fairdash.stats.catalogue.calibration import ScoredPeople, area_under_curve
from fairdash.stats.catalogue.subgroup_errors import Subgroups, gamma_violation, multiaccuracy_violation
from fairdash.stats.gaps.group_measures import GroupRate
from fairdash.stats.gaps.parity import Gap
from fairdash.stats.individuals.profiles import crossed_cells
from fairdash.stats.inference.counts import Counts, as_groups, as_labels, count_people
from fairdash.stats.like_with_like.strata import compare_within_strata


def bounded_group_loss(
    decision: ArrayLike, groups: ArrayLike, outcome: ArrayLike, *, min_group_size: int = 30, seed: int = 0
) -> Gap:
    """The highest error rate of any group, max_g P(D ≠ Y | g). A table of attributes is crossed.

    References
    ----------
    Agarwal, Dudík and Wu, "Fair regression: quantitative definitions and reduction-based algorithms".

    Examples
    --------
    >>> bounded_group_loss([1, 0, 1, 1], list("aabb"), [1, 0, 1, 0]).value
    0.5
    """
    confusion = _confusion(decision, groups, outcome)
    return worst_case.worst_loss(worst_case.error_tally(confusion), min_group_size, seed)


def subgroup_fairness(decision: ArrayLike, groups: ArrayLike, outcome: ArrayLike, *, seed: int = 0) -> Gap:
    """γ = max_g P(g, Y=0) · |P(D=1 | g, Y=0) − P(D=1 | Y=0)|. For false negatives, pass 1 − D and 1 − Y.

    With a table of attributes, g runs over every group and every combination of groups of up to three attributes.

    References
    ----------
    Kearns, Neel, Roth and Wu, "Preventing fairness gerrymandering".

    Examples
    --------
    >>> subgroup_fairness([1, 0, 0, 1], [["F", "a"], ["F", "b"], ["M", "a"], ["M", "b"]], [0, 0, 0, 0]).value
    0.125
    """
    counts, cells = _count(decision, groups, outcome)
    people = int(worst_case.confusion_of(counts, True).sum())
    return gamma_violation(counts.tally("false_positive_rate"), people, Subgroups.of(cells), seed).gap


def multiaccuracy(prediction: ArrayLike, groups: ArrayLike, outcome: ArrayLike, *, seed: int = 0) -> Gap:
    """max_g |E[1(g) · (f − Y)]|, for decisions or probabilities f, over the subgroups of `subgroup_fairness`.

    References
    ----------
    Kim, Ghorbani and Zou, "Multiaccuracy: black-box post-processing for fairness in classification".

    Examples
    --------
    >>> multiaccuracy([0.5, 0.5, 0.75, 0.75], list("aabb"), [1, 0, 0, 0]).value
    0.375
    """
    codes, cells = _cells(groups)
    people = _scored(prediction, outcome, len(codes))
    if not 0 <= people.values[0] <= people.values[-1] <= 1:
        raise InputError("Predictions must be decisions or probabilities, from 0 to 1.")
    return multiaccuracy_violation(*people.errors(codes, len(cells), True), Subgroups.of(cells), seed).gap


def differential_fairness(decision: ArrayLike, groups: ArrayLike, *, min_group_size: int = 30, seed: int = 0) -> Gap:
    """ε = max over d, g, h of ln(p(d | g) / p(d | h)), with p = (count + ½) / (size + 1). A table is crossed.

    References
    ----------
    Foulds, Islam, Keya and Pan, "An intersectional definition of fairness".

    Examples
    --------
    >>> round(differential_fairness([1, 1, 1, 0], list("aabb")).value, 4)
    1.0986
    """
    return worst_case.smoothed_epsilon(_count(decision, groups, None)[0].tally("positive_rate"), min_group_size, seed)


def group_benefit_ratio(decision: ArrayLike, groups: ArrayLike, outcome: ArrayLike) -> dict[object, GroupRate | None]:
    """P(D=1 | g) / P(Y=1 | g) for each group, or None for a group with no favourable outcome.

    References
    ----------
    Ghosh, Genuit and Reagan, "Characterizing intersectional group fairness with worst-case comparisons".

    Examples
    --------
    >>> group_benefit_ratio([1, 0, 1, 1], list("aabb"), [1, 1, 1, 0])["a"].value
    0.5
    """
    codes, labels, _ = as_groups(groups)
    confusion = _confusion(decision, np.where(codes < 0, np.nan, codes), outcome)
    return _by_label(labels, *worst_case.benefit_ratio(confusion), worst_case.benefit_tally(confusion).sizes)


def min_max_ratio(
    decision: ArrayLike,
    groups: ArrayLike,
    outcome: ArrayLike | None = None,
    *,
    of: Literal["favourable_rate", "true_positive_rate", "group_benefit"] = "favourable_rate",
    min_group_size: int = 30,
    seed: int = 0,
) -> Gap:
    """The lowest group's figure over the highest's. A table is crossed. 95% of shuffles stay above `chance`.

    References
    ----------
    Ghosh, Genuit and Reagan, "Characterizing intersectional group fairness with worst-case comparisons".

    Examples
    --------
    >>> min_max_ratio([1, 0, 1, 1], list("aabb")).value
    0.5
    """
    if of not in ("favourable_rate", "true_positive_rate", "group_benefit"):
        raise InputError(f"“{of}” is not one of favourable_rate, true_positive_rate and group_benefit.")
    if outcome is None and of != "favourable_rate":
        raise InputError("This ratio needs the outcome.")
    counts, _ = _count(decision, groups, outcome)
    if of == "group_benefit":
        return worst_case.lowest_over_highest_benefit(worst_case.confusion_of(counts, True), min_group_size, seed)
    tally = counts.tally("positive_rate" if of == "favourable_rate" else of)
    return worst_case.lowest_over_highest_rate(tally, min_group_size, seed)


def generalised_entropy(decision: ArrayLike, outcome: ArrayLike, *, alpha: float = 2) -> float:
    """mean((b/μ)^α − 1) / (α(α − 1)) of the benefits b = D − Y + 1; with α = 1, Theil's mean((b/μ) · ln(b/μ)).

    References
    ----------
    Speicher and others, "A unified approach to quantifying algorithmic unfairness".

    Examples
    --------
    >>> generalised_entropy([1, 0, 1, 0], [1, 0, 0, 1]), round(generalised_entropy([1, 0], [0, 1], alpha=1), 4)
    (0.25, 0.6931)
    """
    size = len(pd.Series(decision))
    counts = count_people(
        np.zeros(size, int), 1, as_labels(decision, "decision", size), as_labels(outcome, "outcome", size)
    )
    people = inequality.benefit_counts(worst_case.confusion_of(counts, True))[0]
    return inequality.entropy_index(people, _positive(alpha), 0)[0]


def between_group_share(decision: ArrayLike, groups: ArrayLike, outcome: ArrayLike, *, alpha: float = 2) -> float:
    """The share of `generalised_entropy` that is left when everyone is given their group's mean benefit.

    References
    ----------
    Speicher and others, "A unified approach to quantifying algorithmic unfairness".

    Examples
    --------
    >>> between_group_share([1, 0, 1, 0], list("abab"), [1, 0, 0, 1])
    0.5
    """
    people = inequality.benefit_counts(_confusion(decision, groups, outcome))
    return inequality.between_group_share(people, _positive(alpha), 0).value


def group_auc(score: ArrayLike, groups: ArrayLike, outcome: ArrayLike) -> dict[object, GroupRate | None]:
    """P(score of Y=1 > score of Y=0) in each group, ties counting half; None for a group that lacks an outcome.

    References
    ----------
    DeLong, DeLong and Clarke-Pearson, "Comparing the areas under two or more correlated receiver operating
    characteristic curves".

    Examples
    --------
    >>> group_auc([1, 2, 3, 3], list("aabb"), [0, 1, 0, 1])["b"].value
    0.5
    """
    codes, labels, _ = as_groups(groups)
    tallies = _scored(score, outcome, len(codes)).by_group(codes, len(labels))
    return {
        label: GroupRate(*area_under_curve(tally), int(tally.sizes.sum()))
        if 0 < tally.hits.sum() < tally.sizes.sum()
        else None
        for label, tally in zip(labels, tallies, strict=True)
    }


def calibration_gap(
    score: ArrayLike, groups: ArrayLike, outcome: ArrayLike, *, reference: object = None
) -> dict[object, GroupRate | None]:
    """P(Y=1 | score, g) − P(Y=1 | score, reference), pooled over narrow bands of score by Mantel-Haenszel weights.

    None for the reference, by default the largest group, and for a group that shares no band with it.

    References
    ----------
    Barocas, Hardt and Narayanan, "Fairness and machine learning".

    Examples
    --------
    >>> calibration_gap([1, 1, 1, 1], list("aabb"), [0, 1, 1, 1], reference="a")["b"].value
    0.5
    """
    codes, labels, reference_code = as_groups(groups, reference)
    people = _scored(score, outcome, len(codes))
    compared = compare_within_strata(people.tally(people.fine_bands(), codes, len(labels)), reference_code)
    return _by_label(labels, *compared.difference, compared.compared)


def _by_label(
    labels: list[object], values: FloatArray, lows: FloatArray, highs: FloatArray, sizes: IntArray
) -> dict[object, GroupRate | None]:
    return {
        label: GroupRate(float(value), float(low), float(high), int(size)) if size else None
        for label, value, low, high, size in zip(labels, values, lows, highs, sizes, strict=True)
    }


def _positive(alpha: float) -> float:
    if not alpha > 0:
        raise InputError("alpha must be above 0, since a benefit can be 0.")
    return alpha


def _cells(groups: ArrayLike) -> tuple[IntArray, IntArray]:
    return crossed_cells([as_groups(column)[0] for _, column in pd.DataFrame(groups).items()])


def _count(decision: ArrayLike, groups: ArrayLike, outcome: ArrayLike | None) -> tuple[Counts, IntArray]:
    codes, cells = _cells(groups)
    outcomes = None if outcome is None else as_labels(outcome, "outcome", len(codes))
    return count_people(codes, len(cells), as_labels(decision, "decision", len(codes)), outcomes), cells


def _confusion(decision: ArrayLike, groups: ArrayLike, outcome: ArrayLike) -> IntArray:
    return worst_case.confusion_of(_count(decision, groups, outcome)[0], True)


def _scored(score: ArrayLike, outcome: ArrayLike, size: int) -> ScoredPeople:
    return ScoredPeople.of(as_numbers(score, "score", size), as_labels(outcome, "outcome", size))


def as_numbers(values: ArrayLike, name: str, length: int) -> FloatArray:
    """A caller's numbers, with NaN for missing."""
    series = pd.Series(values)
    if len(series) != length:
        raise InputError(f"There are {length} people, but {len(series)} values of “{name}”.")
    numbers = pd.to_numeric(series, errors="coerce").to_numpy(float, na_value=np.nan)
    if (np.isnan(numbers) & series.notna().to_numpy()).any():
        raise InputError(f"“{name}” must hold only numbers.")
    return numbers
