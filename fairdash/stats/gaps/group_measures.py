"""The group measures as functions of plain arrays, for use without a file or a plan."""

from __future__ import annotations

from dataclasses import dataclass
from typing import get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fairdash.errors import InputError, UndefinedError
from fairdash.stats.gaps.parity import FORMS, RATES_OF, Form, Gap, Measure, binarised_gap, multi_valued_gaps
from fairdash.stats.inference.counts import Counts, Rate, as_groups, as_labels, count_people
from fairdash.stats.inference.intervals import ratio_interval, wilson
from fairdash.stats.inference.significance import fisher_exact
from fairdash.stats.like_with_like.strata import compare_within_strata, tally_by_stratum


@dataclass(frozen=True)
class GroupRate:
    """A rate with its 95% interval, and the number of people in its denominator."""

    value: float
    low: float
    high: float
    n: int


@dataclass(frozen=True)
class Ratio:
    """One group against another, with a 95% interval and a two-sided p-value."""

    value: float
    low: float
    high: float
    p: float


def group_rates(
    decision: ArrayLike, groups: ArrayLike, outcome: ArrayLike | None = None, *, rate: Rate = "positive_rate"
) -> dict[object, GroupRate | None]:
    """Each group's rate with Wilson's interval, or None for a group with nobody in the rate's denominator.

    Parameters
    ----------
    decision, outcome : array-like of 0 and 1
        A missing value leaves the rates that need it.
    groups : array-like
        Each person's group. A missing value is an unknown group.
    rate : str
        "positive_rate" P(D=1), "negative_rate" P(D=0), "true_positive_rate" P(D=1|Y=1), "false_positive_rate"
        P(D=1|Y=0), "false_negative_rate" P(D=0|Y=1) or "precision" P(Y=1|D=1).

    References
    ----------
    Wilson, "Probable inference, the law of succession, and statistical inference".

    Examples
    --------
    >>> rates = group_rates([0] * 5 + [1] * 5, ["A"] * 5 + ["B"] * 5)
    >>> rates["A"].value, round(rates["A"].high, 3)
    (0.0, 0.434)
    """
    _require_choice(rate, get_args(Rate))
    counts, labels, _ = _count(decision, groups, outcome, None, (rate,))
    tally = counts.tally(rate)
    return {
        label: GroupRate(float(value), float(low), float(high), int(size)) if size else None
        for label, value, low, high, size in zip(labels, *wilson(*tally), tally.sizes, strict=True)
    }


def parity_gap(
    decision: ArrayLike,
    groups: ArrayLike,
    outcome: ArrayLike | None = None,
    *,
    measure: Measure = "demographic_parity",
    form: Form = "max_pairwise",
    reference: object = None,
    min_group_size: int = 30,
    seed: int = 0,
) -> Gap:
    """How far groups' rates lie apart. Raises `InputError`, with the reason, where the gap is undefined.

    Parameters
    ----------
    decision, groups, outcome : array-like
        As for `group_rates`.
    measure : str
        "demographic_parity" (positive rate), "equal_opportunity" (true positive rate), "predictive_equality" (false
        positive rate), "predictive_parity" (precision) or "equalised_odds" (the larger of the second and third).
    form : str
        "binarised" is |r_reference − r_everyone else|. "max_vs_overall" and "mean_vs_overall" are over |r_j − r|,
        with r the pooled rate. "max_pairwise" and "mean_pairwise" are over |r_j − r_k|.
    reference : optional
        The reference group of the binarised form; by default the largest.
    min_group_size : int
        Groups with a smaller denominator are left out of maxima and means, unless fewer than two would remain.
    seed : int
        For the shuffles behind the chance level.

    References
    ----------
    Bian, "Why we need new fairness metrics".

    Examples
    --------
    >>> decision, groups = [1, 0, 1, 0, 1, 1, 1, 0, 1, 0, 0, 0], list("aaaabbbbcccc")
    >>> parity_gap(decision, groups, form="binarised", reference="a").value, parity_gap(decision, groups).value
    (0.0, 0.5)
    """
    _require_choice(measure, tuple(RATES_OF))
    _require_choice(form, FORMS)
    counts, _, reference_code = _count(decision, groups, outcome, reference, RATES_OF[measure])
    tallies = [counts.tally(rate) for rate in RATES_OF[measure]]
    if form == "binarised":
        return binarised_gap(tallies, reference_code, seed)
    return multi_valued_gaps(tallies, min_group_size, seed)[form]


def impact_ratio(favourable: ArrayLike, groups: ArrayLike, *, group: object, reference: object) -> Ratio:
    """P(favourable | group) / P(favourable | reference), with Koopman's interval and Fisher's p-value.

    Raises `InputError` where the reference group has no favourable decision.

    References
    ----------
    Koopman, "Confidence intervals for the ratio of two binomial proportions".

    Examples
    --------
    >>> impact_ratio([1, 1, 1, 0], ["A", "A", "B", "B"], group="B", reference="A").value
    0.5
    """
    counts, labels, reference_code = _count(favourable, groups, None, reference, ())
    _require_choice(group, tuple(labels))
    tally = counts.tally("positive_rate")
    table = (*tally.take(labels.index(group)), *tally.take(reference_code))
    ratio = ratio_interval(*table)
    if np.isnan(ratio.value):
        raise UndefinedError("The ratio needs a decision in the group, and a favourable one in the reference group.")
    return Ratio(*map(float, (*ratio, fisher_exact(*table))))


def stratified_odds_ratio(
    favourable: ArrayLike, groups: ArrayLike, strata: ArrayLike, *, group: object, reference: object
) -> Ratio:
    """A group's odds of the favourable decision over the reference group's, comparing like with like.

    With a of n favoured in the group and c of m in the reference, in each stratum, the ratio is
    Σ a(m − c)/(n + m) over Σ c(n − a)/(n + m). Raises `InputError` where either sum is zero.

    References
    ----------
    Mantel and Haenszel, "Statistical aspects of the analysis of data from retrospective studies of disease".

    Examples
    --------
    >>> favourable, groups = [1, 1, 0, 1, 0, 1, 0, 1, 0, 0, 1, 0], list("AAABBAABBBAB")
    >>> round(stratified_odds_ratio(favourable, groups, [1] * 5 + [2] * 7, group="B", reference="A").value, 2)
    0.27
    """
    codes, labels, reference_code = as_groups(groups, reference)
    _require_choice(group, tuple(labels))
    stratum_codes, names = pd.factorize(pd.Series(strata))
    if len(stratum_codes) != len(codes):
        raise InputError(f"There are {len(codes)} people, but {len(stratum_codes)} values of “strata”.")
    hit = as_labels(favourable, "favourable", len(codes))
    tally = tally_by_stratum(codes, len(labels), stratum_codes, len(names), hit, None)
    compared = compare_within_strata(tally, reference_code)
    figures = [float(part[labels.index(group)]) for part in (*compared.odds_ratio, compared.p)]
    if np.isnan(figures).any():
        raise UndefinedError("Within strata the two groups' decisions never differ, or differ in one direction only.")
    return Ratio(*figures)


def _require_choice(given: object, choices: tuple[object, ...]) -> None:
    if given not in choices:
        raise InputError(f"“{given}” is not one of {', '.join(map(str, choices[:20]))}.")


def _count(
    decision: ArrayLike, groups: ArrayLike, outcome: ArrayLike | None, reference: object, rates: tuple[Rate, ...]
) -> tuple[Counts, list[object], int]:
    if outcome is None and set(rates) - {"positive_rate", "negative_rate"}:
        raise InputError("This measure needs the outcome.")
    codes, labels, reference_code = as_groups(groups, reference)
    outcomes = None if outcome is None else as_labels(outcome, "outcome", len(codes))
    counts = count_people(codes, len(labels), as_labels(decision, "decision", len(codes)), outcomes)
    return counts, labels, reference_code
