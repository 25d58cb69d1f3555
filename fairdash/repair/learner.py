"""Training a fresh copy of a classifier, repeatably."""

from collections.abc import Callable
from typing import Any

from sklearn.base import clone, is_classifier
from sklearn.calibration import CalibratedClassifierCV

from fairdash.arrays import BoolArray, FloatArray
from fairdash.errors import InputError

Predict = Callable[[FloatArray], FloatArray]
"""Encoded rows to each one's probability of a positive outcome."""
Learner = Callable[[FloatArray, BoolArray], Predict]


def learner_for(classifier: Any = None, seed: int = 0) -> Learner:
    """A way to train copies of a scikit-learn classifier, or of XGBoost's default one."""
    if classifier is None:
        from fairdash.stats.runtime.xgboost_library import xgboost

        # One thread: folds run side by side, and the result does not depend on the number of cores.
        classifier = xgboost.XGBClassifier(n_jobs=1)
    if isinstance(classifier, type) or not hasattr(classifier, "__sklearn_tags__") or not is_classifier(classifier):
        raise InputError("The classifier must be a scikit-learn classifier, such as LogisticRegression().")
    template = clone(classifier)
    unseeded = [key for key, value in template.get_params().items() if key.endswith("random_state") and value is None]
    template.set_params(**dict.fromkeys(unseeded, seed))
    if not hasattr(template, "predict_proba"):
        template = CalibratedClassifierCV(template, ensemble=False)

    def learn(encoded: FloatArray, outcome: BoolArray) -> Predict:
        model = clone(template).fit(encoded, outcome.astype(int))
        return lambda rows: model.predict_proba(rows)[:, 1].astype(float)

    return learn
