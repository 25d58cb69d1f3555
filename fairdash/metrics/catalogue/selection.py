"""Worst-case comparisons of how often groups get each decision."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from fairdash.metrics.base import Metric, Need, Question, Result
from fairdash.metrics.catalogue.scopes import Combination, confusion_in, counts_in, in_every_scope, over_large_groups
from fairdash.metrics.context import Context
from fairdash.stats.catalogue.worst_case import (
    benefit_tally,
    lowest_over_highest_benefit,
    lowest_over_highest_rate,
    smoothed_epsilon,
)
from fairdash.stats.inference.counts import Rate

GHOSH = "Ghosh, Genuit and Reagan, “Characterizing intersectional group fairness with worst-case comparisons”"


def _differential_fairness(context: Context) -> list[Result]:
    def measure(scope: Combination) -> Result:
        tally = counts_in(context, scope).tally("positive_rate")
        gap = smoothed_epsilon(tally, context.plan.min_group_size, context.plan.seed)
        return over_large_groups(context, scope, tally, gap)

    return in_every_scope(context, "differential_fairness", None, measure)


def _min_max_ratio(context: Context) -> Iterator[Result]:
    plan = context.plan

    def of_rate(rate: Rate, scope: Combination) -> Result:
        tally = counts_in(context, scope).tally(rate)
        return over_large_groups(context, scope, tally, lowest_over_highest_rate(tally, plan.min_group_size, plan.seed))

    def of_benefit(scope: Combination) -> Result:
        confusion = confusion_in(context, scope)
        gap = lowest_over_highest_benefit(confusion, plan.min_group_size, plan.seed)
        return over_large_groups(context, scope, benefit_tally(confusion), gap)

    favourable: Rate = "positive_rate" if plan.positive_is == "favourable" else "negative_rate"
    yield from in_every_scope(context, "min_max_ratio", "favourable_rate", partial(of_rate, favourable))
    if context.data.outcome is not None:
        yield from in_every_scope(
            context, "min_max_ratio", "true_positive_rate", partial(of_rate, "true_positive_rate")
        )
        yield from in_every_scope(context, "min_max_ratio", "group_benefit", of_benefit)


METRICS = (
    Metric(
        key="differential_fairness",
        title="Differential fairness (ε)",
        explanation="How many times likelier one group is than another to get either decision, at worst, as a natural "
        "logarithm: 0 is equal chances, 0.22 is 1.25 times and 0.69 is twice as likely.",
        source="Foulds, Islam, Keya and Pan, “An intersectional definition of fairness”",
        question=Question.SELECTION,
        needs=(Need.DECISION,),
        better="lower",
        unit="number",
        compute=_differential_fairness,
        pace="slow",
    ),
    Metric(
        key="min_max_ratio",
        title="Worst-case min-max ratio",
        explanation="The lowest group's figure divided by the highest group's. At 1 every group is alike.",
        source=GHOSH,
        question=Question.SELECTION,
        needs=(Need.DECISION,),
        better="higher",
        unit="ratio",
        compute=_min_max_ratio,
        pace="slow",
        forms={
            "favourable_rate": "Favourable rate",
            "true_positive_rate": "True positive rate",
            "group_benefit": "Group benefit ratio",
        },
    ),
)
