"""The measures that compare look-alikes, as functions of plain arrays, for use without a file or a plan.

`features` is a table without the protected attributes. Its numeric columns are scaled to run from 0 to 1, and the
others are categories.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fairdash.arrays import FloatArray, IntArray
from fairdash.errors import InputError, UndefinedError
from fairdash.plan import HfmSettings
from fairdash.stats.catalogue.catalogue_measures import as_numbers
from fairdash.stats.gaps.parity import Gap
from fairdash.stats.individuals.hfm import compare_separations, hfm_value, overall_distances
from fairdash.stats.individuals.look_alikes import find_look_alikes, lipschitz_shares
from fairdash.stats.individuals.profiles import distinct_rows
from fairdash.stats.individuals.treatment import gap_among_identical, gap_ignoring_features
from fairdash.stats.inference.counts import as_groups, as_labels, count_people


@dataclass(frozen=True)
class HarmonicFairness:
    """HFM's three variants, None where undefined, and the distances that the last two compare."""

    previous: float | None
    maximal: float | None
    average: float | None
    max_outcome: float
    max_decision: float
    mean_outcome: float
    mean_decision: float


def harmonic_fairness(
    decision: ArrayLike,
    groups: ArrayLike,
    outcome: ArrayLike,
    features: ArrayLike,
    *,
    reference: object = None,
    method: Literal["exact", "approximate"] = "exact",
    seed: int = 0,
) -> HarmonicFairness:
    """Harmonic fairness via manifolds: whether decisions set groups further apart than outcomes do.

    With δ each person's distance to the nearest person of another group, over the features and a label, `maximal`
    and `average` are log₁₀ of the ratio of max δ and of mean δ, decision over outcome. `previous` is the ratio of
    max δ less 1, for the reference against everyone else.

    Parameters
    ----------
    decision, outcome : array-like
        Labels of any number of classes.
    groups : array-like
        Each person's group, or a table with a column for each attribute, for which `previous` is None.
    reference : optional
        For a single attribute; by default its largest group.
    method : str
        "approximate" takes the authors' upper bounds, from projections drawn with `seed`.

    References
    ----------
    Bian, Luo and Xu, "Approximating discrimination within models when faced with several non-binary sensitive
    attributes".

    Examples
    --------
    >>> harmonic_fairness([1, 1, 1, 0], list("aabb"), [0, 1, 0, 1], [0, 4, 2, 4]).max_outcome
    0.5
    """
    table = pd.DataFrame(groups)
    if method not in ("exact", "approximate") or (reference is not None and table.shape[1] > 1):
        raise InputError('The method is "exact" or "approximate", and a reference goes with a single attribute.')
    attributes = [as_groups(column, reference)[::2] for _, column in table.items()]
    outcomes, decisions = (pd.factorize(pd.Series(label), sort=True)[0] for label in (outcome, decision))
    if not len(outcomes) == len(decisions) == len(table):
        raise InputError("Give one decision, group and outcome for each person.")
    space = _as_features(features, len(table))
    compared = compare_separations(*space, attributes, outcomes, decisions, HfmSettings(method=method), seed)
    found = [comparison for comparison in compared if comparison]
    if len(found) < len(compared):
        raise UndefinedError("Fewer than two groups hold anyone with both a decision and an outcome.")
    previous = hfm_value("previous", found) if len(found) == 1 else None
    return HarmonicFairness(
        previous, hfm_value("maximal", found), hfm_value("average", found), **overall_distances(found)
    )


def lipschitz_violations(treatment: ArrayLike, groups: ArrayLike, features: ArrayLike, *, slope: float = 1) -> float:
    """The share of near pairs with |f(x) − f(x′)| > slope · d(x, x′), for a treatment f in the caller's own units.

    Each person is paired with their nearest look-alikes in other groups, if those are less than 1 away.

    References
    ----------
    Dwork, Hardt, Pitassi, Reingold and Zemel, "Fairness through awareness".

    Examples
    --------
    >>> lipschitz_violations([0.2, 0.9, 0.2, 0.3], list("aabb"), [0, 9, 1, 10])
    0.5
    """
    codes, _, _ = as_groups(groups)
    values, (numeric, categories) = as_numbers(treatment, "treatment", len(codes)), _as_features(features, len(codes))
    rows = (codes >= 0) & np.isfinite(values)
    return lipschitz_shares(find_look_alikes(numeric[rows], categories[rows], codes[rows]), values[rows], [slope])[0][0]


def disparate_treatment(
    decision: ArrayLike, groups: ArrayLike, features: ArrayLike | None = None, *, seed: int = 0
) -> Gap:
    """The average of |P(D=1 | x, g) − P(D=1 | x)| over people who share their features x with another group.

    That figure has a chance level, and NaN for its interval. Without features, it is E|P(D=1 | g) − P(D=1)|.

    References
    ----------
    Zafar, Valera, Gomez Rodriguez and Gummadi, "Fairness beyond disparate treatment and disparate impact".

    Examples
    --------
    >>> decision, groups = [1, 1, 0, 1, 0, 0], list("aaabbb")
    >>> round(disparate_treatment(decision, groups).value, 3), disparate_treatment(decision, groups, decision).value
    (0.167, 0.0)
    """
    codes, labels, _ = as_groups(groups)
    decisions = as_labels(decision, "decision", len(codes))
    if features is None:
        return gap_ignoring_features(count_people(codes, len(labels), decisions).tally("positive_rate"), seed)
    numeric, categories = _as_features(features, len(codes))
    return gap_among_identical(distinct_rows([*numeric.T, *categories.T])[0], codes, decisions, seed)[0]


def _as_features(features: ArrayLike, size: int) -> tuple[FloatArray, IntArray]:
    table = pd.DataFrame(features).infer_objects()
    if len(table) != size or not table.shape[1]:
        raise InputError(f"There are {size} people, so the features need {size} rows, and at least one column.")
    categories = table.select_dtypes(exclude="number").items()
    codes = [pd.factorize(column, sort=True, use_na_sentinel=False)[0] for _, column in categories]
    numeric = table.select_dtypes("number").to_numpy(float, na_value=np.nan)
    return numeric, np.array(codes, np.int32).reshape(-1, size).T
