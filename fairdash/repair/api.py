"""FairSHAP from Python, with any scikit-learn classifier."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fairdash.errors import InputError
from fairdash.repair.rows import Rows
from fairdash.stats.inference.counts import as_groups, as_labels


@dataclass(frozen=True)
class Repair:
    features: pd.DataFrame
    """The features given, with the edits made."""
    edited: pd.DataFrame
    """True for each cell that was edited."""
    held_out: pd.DataFrame | None
    """Mean figures on held-out folds, with a row for the unchanged model and for each remedy."""


def fairshap(
    features: pd.DataFrame | ArrayLike,
    groups: ArrayLike,
    outcome: ArrayLike,
    classifier: Any = None,
    *,
    reference: object = None,
    threshold: float = 0.05,
    folds: int | None = 5,
    seed: int = 0,
) -> Repair:
    """Edit training data so that a classifier trained on it depends less on a protected attribute.

    Each row x is matched to the nearest row q of the other group with the same outcome. With
    v(S) = |p(z) − p(z with the group swapped)|, where z takes x's values on the columns S and q's elsewhere, a cell
    takes q's value wherever its Shapley value in v exceeds the threshold.

    Parameters
    ----------
    features
        The non-protected inputs. Columns of a numeric type are numbers, and all others categories.
    groups, outcome
        Each row's group, and its outcome as 0 or 1. A row that lacks either is returned unchanged.
    classifier
        Any scikit-learn classifier; XGBoost's by default. Copies of it are trained on standardised numbers, one-hot
        categories and the group.
    reference
        The group that is set against everyone else; the largest by default.
    folds
        The number of folds on which to compare FairSHAP with other remedies, or None for no comparison.

    References
    ----------
    Zhu, Bian and You, "FairSHAP: Preprocessing for fairness through attribution-based data augmentation".

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> people = pd.DataFrame({"tenure": [*range(0, 20, 2), *range(1, 21, 2)]})
    >>> sex, promoted = ["F"] * 10 + ["M"] * 10, [0] * 8 + [1] * 2 + [0] * 3 + [1] * 7
    >>> repair = fairshap(people, sex, promoted, DecisionTreeClassifier(), folds=None)
    >>> people.tenure[repair.edited.tenure].tolist(), repair.features.tenure[repair.edited.tenure].tolist()
    ([8, 10, 12, 14, 7, 9, 11, 13, 15], [5, 5, 5, 5, 16, 16, 16, 16, 16])
    """
    from fairdash.repair.comparison import compare_remedies
    from fairdash.repair.fairshap import attribute_all, copy_cells
    from fairdash.repair.learner import learner_for

    frame = pd.DataFrame(features)
    if frame.empty or frame.columns.has_duplicates:
        raise InputError("The features need at least one row and one column, and no two columns of one name.")
    if not 0 <= threshold <= 1 or (folds is not None and folds < 2):
        raise InputError("The threshold must lie between 0 and 1, and there must be at least two folds.")
    codes, _, reference_code = as_groups(groups, reference)
    if len(codes) != len(frame):
        raise InputError(f"There are {len(frame)} rows of features, but {len(codes)} groups.")
    labels = as_labels(outcome, "outcome", len(frame))
    is_category = np.array([not pd.api.types.is_numeric_dtype(kind) for kind in frame.dtypes])
    columns = [
        pd.factorize(column, sort=True)[0] + 1 if category else column.to_numpy(float, na_value=np.nan)
        for (_, column), category in zip(frame.items(), is_category, strict=True)
    ]
    known = np.flatnonzero((codes >= 0) & (labels >= 0))
    values, empty_codes = np.column_stack(columns).astype(float), np.where(is_category, 0, np.nan)
    rows = Rows(values, is_category, codes == reference_code, labels == 1, empty_codes).take(known)
    learn = learner_for(classifier, seed)
    attribution = attribute_all(rows, learn, seed)
    edited = np.zeros(frame.shape, bool)
    edited[known] = attribution.edits(threshold)
    return Repair(
        copy_cells(frame, list(frame.columns), known, attribution.donors, edited[known]),
        pd.DataFrame(edited, frame.index, frame.columns),
        compare_remedies(rows, learn, threshold=threshold, folds=folds, seed=seed).means() if folds else None,
    )
