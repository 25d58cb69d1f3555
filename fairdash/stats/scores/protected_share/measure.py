"""R²_prot for a caller's own arrays."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fairdash.arrays import FloatArray
from fairdash.errors import InputError
from fairdash.stats.scores.distributions import as_scores
from fairdash.stats.scores.protected_share.design import Column
from fairdash.stats.scores.protected_share.estimate import ShareEstimate
from fairdash.stats.scores.protected_share.people import People
from fairdash.stats.scores.protected_share.plausible import plausible_range
from fairdash.stats.scores.protected_share.strength import is_poorly_determined


@dataclass(frozen=True)
class ProtectedShare:
    """Shares of a score's variance. `low` and `high` are a plausible range for `with_proxies`."""

    direct: float
    with_proxies: float
    low: float
    high: float
    ceiling: float
    proxy_found: bool
    """If not, `with_proxies` equals `direct`, and is a lower bound."""
    residuals: FloatArray = field(repr=False, compare=False)
    """The score without its protected part, at the same mean; NaN where the score or an attribute is missing."""
    poorly_determined: bool = False
    """The proxy is weak, or can be neither found nor ruled out: quote the range, and not `with_proxies` alone."""


def _as_columns(table: ArrayLike, name: str, length: int, *, missing_is_a_level: bool) -> list[Column]:
    frame = pd.DataFrame(table)
    if len(frame) != length:
        raise InputError(f"There are {length} scores, but {len(frame)} rows of {name}.")
    return [
        column.to_numpy(float, na_value=np.nan)
        if pd.api.types.is_any_real_numeric_dtype(column)
        else pd.factorize(column, use_na_sentinel=not missing_is_a_level)[0]
        for _, column in frame.items()
    ]


def r2_prot(
    score: ArrayLike, protected: ArrayLike, features: ArrayLike | None = None, *, seed: int = 0
) -> ProtectedShare:
    """The share of a score's variance that protected attributes Z and their proxies among the features X explain.

    R²_prot = Var(E[score | Z, h(X)]) / Var(score), where h(X) = E[Z | X]. Both models are cross-fitted, and a direction
    of h counts only if it predicts Z on held-out rows. Beyond 40,000 rows, they are fitted to a seeded sample.

    Parameters
    ----------
    score : array-like of numbers
    protected, features : array-like or DataFrame
        One column or several. Numbers are used as numbers, and anything else as categories, so pass the codes of three
        or more groups as text or as a pandas Categorical. A row with no score or an unknown attribute is left out.
    seed : int
        For the folds and the sample.

    References
    ----------
    Ahmadi, Ascarza and Israeli, "Protected Heterogeneity: A Variance-Based Framework for Fair Algorithmic
    Personalization".

    Examples
    --------
    A score that never sees the group, but rests for 0.6² = 36% on a feature that gives it away:

    >>> proxy, merit, noise = np.random.default_rng(0).standard_normal((3, 5000))
    >>> share = r2_prot(0.6 * proxy + 0.8 * merit, proxy + noise > 0, np.column_stack([proxy, merit]))
    >>> round(share.direct, 1), share.low < 0.36 < share.high
    (0.1, True)
    """
    scores = as_scores(score)
    attributes = _as_columns(protected, "protected attributes", len(scores), missing_is_a_level=False)
    inputs = [] if features is None else _as_columns(features, "features", len(scores), missing_is_a_level=True)
    estimate = ShareEstimate(People(scores, attributes, inputs, seed))
    ceiling = estimate.ceiling()
    share = plausible_range(estimate, ceiling)
    assert share.low is not None and share.high is not None
    return ProtectedShare(
        direct=estimate.direct.value,
        with_proxies=share.value,
        low=share.low,
        high=share.high,
        ceiling=ceiling.value,
        proxy_found=estimate.proxy_found,
        residuals=estimate.residuals(),
        poorly_determined=is_poorly_determined(estimate),
    )
