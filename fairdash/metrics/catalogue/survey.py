"""The three feature-based measures: how many of those surveyed accept every feature that the system uses."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from fairdash.arrays import BoolArray
from fairdash.data.roles.survey import Asked, SurveyAnswers, read_survey
from fairdash.errors import InputError, UndefinedError
from fairdash.formatting import plural
from fairdash.metrics.base import Detail, Metric, Need, Question, Result
from fairdash.metrics.context import Context, once
from fairdash.metrics.individuals.risk import REDEALT
from fairdash.metrics.reproducing import Portion
from fairdash.stats.inference.intervals import wilson

if TYPE_CHECKING:
    from fairdash.repair.feature_effects import FeatureEffects

APRIORI, ACCURACY, DISPARITY = "feature_apriori_fairness", "feature_accuracy_fairness", "feature_disparity_fairness"
LEAST_EFFECT = 0.005
"""A feature counts as raising accuracy, or widening a gap, when it adds more than half a point."""


@once("features", "survey")
def _survey(context: Context) -> SurveyAnswers:
    if context.plan.survey is None:
        raise UndefinedError("Needs a survey of people's views on each feature. The blank form is on All measures.")
    try:
        return read_survey(context.plan)
    except InputError as error:  # A faulty survey must not hold up the rest of the audit.
        raise UndefinedError(str(error)) from None


@once("features", "outcome")
def _effects(context: Context) -> FeatureEffects:
    from fairdash.repair.feature_effects import feature_effects

    return feature_effects(context.data, context.progress)


def _apriori(context: Context) -> Iterator[Result | Detail]:
    yield from _acceptance(context, APRIORI, None, _survey(context).answers["apriori"] == 1, "apriori")


def _accuracy(context: Context) -> Iterator[Result | Detail]:
    """Someone who accepts a feature outright accepts it; if it raises accuracy, so does someone who would then."""
    answers, added = _survey(context).answers, _effects(context).accuracy
    accepts = (answers["apriori"] == 1) | ((added > LEAST_EFFECT) & (answers["accuracy"] == 1))
    yield from _acceptance(context, ACCURACY, None, accepts, "accuracy", added.tolist())


def _disparity(context: Context) -> Iterator[Result | Detail]:
    """A feature that widens the gap is accepted only by those who would even then; any other, on either answer."""
    answers, gaps = _survey(context).answers, _effects(context).gaps
    for attribute in context.data.attributes:
        name, added = attribute.name, gaps[attribute.name]
        if attribute.membership is not None or np.isnan(added).any():
            yield Result(metric=DISPARITY, attribute=name, note="Needs people of two recorded groups, with outcomes.")
            continue
        accepts = (answers["disparity"] == 1) | ((added <= LEAST_EFFECT) & (answers["apriori"] == 1))
        yield from _acceptance(context, DISPARITY, name, accepts, "disparity", added.tolist())


def _acceptance(
    context: Context,
    metric: str,
    attribute: str | None,
    accepts: BoolArray,
    asked: Asked,
    effects: list[float] | None = None,
) -> Iterator[Result | Detail]:
    """The share who accept every feature, among those who answered all that this measure reads."""
    survey, features = _survey(context), context.plan.features
    complete = ((survey.answers["apriori"] >= 0) & (survey.answers[asked] >= 0)).all(axis=1)
    people, incomplete = int(complete.sum()), int((~complete).sum())
    if not people:
        yield Result(metric=metric, attribute=attribute, note="No respondent answered every question that this needs.")
        return
    share = wilson(accepts[complete].all(axis=1).sum(), people)
    yield Result(
        metric=metric,
        attribute=attribute,
        value=float(share.value),
        low=float(share.low),
        high=float(share.high),
        n=people,
        note=f"Left out, for a missing answer: {plural(incomplete, 'respondent')}." if incomplete else None,
    )
    columns = {"feature": features, "accepted": accepts[complete].mean(axis=0), "n": [people] * len(features)}
    yield Detail(f"{metric}_features", attribute, columns | ({} if effects is None else {"effect": effects}))


_feature_measure = partial(
    Metric,
    source="Grgić-Hlača, Zafar, Gummadi and Weller, “Beyond Distributive Fairness in Algorithmic Decision Making”",
    question=Question.PROCESS,
    better="higher",
    unit="share",
    honours=("cluster", "weight"),
)

METRICS = (
    _feature_measure(
        key=APRIORI,
        title="Feature-apriori fairness",
        explanation="The share of those surveyed who accept the use of every feature, knowing nothing of its effect.",
        needs=(Need.FEATURES,),
        compute=_apriori,
    ),
    _feature_measure(
        key=ACCURACY,
        title="Feature-accuracy fairness",
        explanation=(
            "The share of those surveyed who accept every feature, counting those who accept one only if it makes "
            "decisions more accurate, where it does."
        ),
        needs=(Need.FEATURES, Need.OUTCOME, Need.ROWS),
        compute=_accuracy,
        pace="slow",
        fitted=Portion(),
        corrections=(REDEALT,),
    ),
    _feature_measure(
        key=DISPARITY,
        title="Feature-disparity fairness",
        explanation=(
            "The share of those surveyed who accept every feature, once those that widen the gap between groups are "
            "judged as such."
        ),
        needs=(Need.FEATURES, Need.OUTCOME, Need.ROWS),
        compute=_disparity,
        pace="slow",
        fitted=Portion(),
        corrections=(REDEALT,),
    ),
)
