"""Whether people who are alike are treated alike, and how unevenly mistakes help and harm them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from fairdash.errors import UndefinedError
from fairdash.formatting import format_value, join_words
from fairdash.metrics.base import Metric, Need, Question, Result
from fairdash.metrics.catalogue.scopes import Combination, confusion_in, counts_in, figures, in_every_scope
from fairdash.metrics.context import Context, once
from fairdash.metrics.individuals.look_alikes import look_alikes_among
from fairdash.progress import part_of
from fairdash.stats.catalogue.inequality import benefit_counts, between_group_share, entropy_index
from fairdash.stats.catalogue.worst_case import confusion_of
from fairdash.stats.individuals.hfm import unit_scaled
from fairdash.stats.individuals.look_alikes import lipschitz_shares
from fairdash.stats.individuals.profiles import distinct_rows
from fairdash.stats.individuals.treatment import gap_among_identical, gap_ignoring_features
from fairdash.stats.inference.counts import count_people

SLOPES = (1, 2, 5, 10)
"""The Lipschitz constants tried. The first gives the reported figure."""

_ALPHAS = {"theil_index": 1, "generalised_entropy": 2}
_SPEICHER = "Speicher and others, “A unified approach to quantifying algorithmic unfairness”"
_LABELLED = (Need.DECISION, Need.OUTCOME, Need.BOTH_SIDES)


def _entropy(key: str, context: Context) -> Iterator[Result]:
    data = context.data
    assert data.decision is not None
    everyone = count_people(np.zeros(len(data), np.int8), 1, data.decision, data.outcome, data.counts)
    people = benefit_counts(confusion_of(everyone, context.plan.positive_is == "favourable"))[0]
    try:
        yield Result(key, None, None, None, *entropy_index(people, _ALPHAS[key], context.plan.seed), n=people.sum())
    except UndefinedError as reason:
        yield Result(key, n=people.sum(), note=str(reason))


def _between_group_share(context: Context) -> Iterator[Result]:
    def measure(alpha: int, scope: Combination) -> Result:
        people = benefit_counts(confusion_in(context, scope))
        return figures(between_group_share(people, alpha, context.plan.seed), int(people.sum()))

    for form, alpha in _ALPHAS.items():
        yield from in_every_scope(context, "between_group_share", form, partial(measure, alpha))


@once("decision", "features", "intersections")
def _among_identical(context: Context) -> list[Result]:
    data, key, form = context.data, "disparate_treatment", "identical_features"
    if reason := next((need.value for need in (Need.FEATURES, Need.ROWS) if not need.is_met(context)), None):
        return [Result(key, form, grouping.name, note=f"Needs {reason}.") for grouping in data.groupings]
    profiles, _ = distinct_rows([*data.features.numeric.T, *data.features.codes.T])

    def measure(scope: Combination) -> Result:
        assert data.decision is not None
        step = part_of(context.progress, data.groupings.index(scope.grouping), len(data.groupings))
        return figures(*gap_among_identical(profiles, scope.grouping.codes, data.decision, context.plan.seed, step))

    return list(in_every_scope(context, key, form, measure, together=False))


def _disparate_treatment(context: Context) -> Iterator[Result]:
    def measure(scope: Combination) -> Result:
        tally = counts_in(context, scope).tally("positive_rate")
        return figures(gap_ignoring_features(tally, context.plan.seed), int(tally.sizes.sum()))

    yield from _among_identical(context)
    yield from in_every_scope(context, "disparate_treatment", "ignoring_features", measure, together=False)


@once("score", "decision", "features")
def _lipschitz(context: Context) -> list[Result]:
    data = context.data
    treatments = {}
    if data.score is not None:
        treatments["score"] = np.where(np.isnan(data.score), np.nan, unit_scaled(data.score[:, None])[:, 0])
    if data.decision is not None:
        treatments["decision"] = np.where(data.decision < 0, np.nan, data.decision)
    if not treatments:
        raise UndefinedError("Needs a score, or a decision with a positive and a negative side.")
    found: list[Result] = []
    for part, attribute in context.in_turn(data.attributes):
        for form, treatment in treatments.items():
            rows = (attribute.codes >= 0) & ~np.isnan(treatment)
            try:
                shares, people = lipschitz_shares(
                    look_alikes_among(part, attribute.name, rows), treatment[rows], SLOPES
                )
            except UndefinedError as reason:
                found.append(Result("lipschitz", form, attribute.name, note=str(reason)))
                continue
            laxer = dict(zip(SLOPES[1:], shares[1:], strict=True))
            words = join_words(f"{format_value(share, 'share')} at {slope}" for slope, share in laxer.items())
            note, extra = f"With a laxer slope: {words}.", {f"slope_{slope}": share for slope, share in laxer.items()}
            found.append(Result("lipschitz", form, attribute.name, value=shares[0], n=people, note=note, extra=extra))
    return found


def _index(key: str, title: str, explanation: str) -> Metric:
    return Metric(
        key=key,
        title=title,
        explanation=explanation,
        source=_SPEICHER,
        question=Question.INDIVIDUALS,
        needs=_LABELLED,
        better="lower",
        unit="number",
        compute=partial(_entropy, key),
    )


METRICS = (
    Metric(
        key="disparate_treatment",
        title="Disparate treatment",
        explanation="How far knowing a person's group moves their chance of a positive decision, on average. Among "
        "people with identical features, a gap beyond chance points to this attribute, another protected one, or an "
        "input missing from the file. This statistic is not the legal test of the same name.",
        source="Zafar, Valera, Gomez Rodriguez and Gummadi, “Fairness beyond disparate treatment and disparate "
        "impact”; Bian and others, “Algorithmic fairness: not a purely technical but socio-technical property”",
        question=Question.INDIVIDUALS,
        needs=(Need.DECISION,),
        better="lower",
        unit="points",
        compute=_disparate_treatment,
        forms={"identical_features": "Among people with identical features", "ignoring_features": "Ignoring features"},
        pace="slow",
    ),
    Metric(
        key="lipschitz",
        title="Look-alikes treated differently (Lipschitz condition)",
        explanation="Pairs each person with their nearest look-alikes in other groups, and gives the share of near "
        "pairs whose treatment differs by more than their features do. Any input that is not a feature raises it.",
        source="Dwork, Hardt, Pitassi, Reingold and Zemel, “Fairness through awareness”",
        question=Question.INDIVIDUALS,
        needs=(Need.FEATURES, Need.ROWS),
        better="lower",
        unit="share",
        compute=_lipschitz,
        forms={"score": "Scores", "decision": "Decisions"},
        pace="slow",
    ),
    _index(
        "theil_index",
        "Inequality of benefit (Theil index)",
        "How unevenly mistakes fall on individuals, whatever their group. A wrongly unfavourable decision counts as a "
        "benefit of 0, a right one as 1 and a wrongly favourable one as 2. The index is 0 when all are equal.",
    ),
    _index(
        "generalised_entropy",
        "Inequality of benefit (generalised entropy, α = 2)",
        "Like the Theil index, but giving more weight to people who were wrongly favoured. It is 0 when all are equal.",
    ),
    Metric(
        key="between_group_share",
        title="Share of inequality between groups",
        explanation="How much of the inequality of benefit lies between groups and not among people of one group. "
        "It is usually small even where gaps are wide, so read it against its chance level.",
        source=_SPEICHER,
        question=Question.INDIVIDUALS,
        needs=_LABELLED,
        better="lower",
        unit="share",
        compute=_between_group_share,
        pace="slow",
        forms={"theil_index": "Of the Theil index", "generalised_entropy": "Of generalised entropy"},
    ),
)
