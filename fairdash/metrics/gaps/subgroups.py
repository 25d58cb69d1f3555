"""The worst-treated subgroup of each attribute, found on half of the people and measured on the other half."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fairdash.errors import UndefinedError
from fairdash.formatting import CROSS, join_words
from fairdash.metrics.base import Metric, Need, Question, Result
from fairdash.metrics.context import Context
from fairdash.metrics.further_keys import FurtherKey
from fairdash.metrics.gaps.group_rates import favourable_rows, rates_of
from fairdash.metrics.gaps.parity import with_holm
from fairdash.metrics.gaps.rates import FOR_FINDINGS
from fairdash.metrics.reproducing import Correction
from fairdash.stats.gaps.subgroups import Clause, Factor, Subgroup, bin_numbers, find_subgroups

KEY = "hidden_subgroup"


@dataclass(frozen=True)
class _Named:
    name: str
    column: Factor
    levels: tuple[str, ...]

    def words(self, condition: Clause) -> str:
        relation = {"=": "is “{}”", "<=": "is at most {}", ">": "is above {}"}[condition.relation]
        return f"{self.name} {relation.format(self.levels[condition.level])}"


def _columns(context: Context) -> list[_Named]:
    data = context.data
    named = [
        _Named(attribute.name, Factor(attribute.codes, len(attribute.labels), is_protected=True), attribute.labels)
        for attribute in data.attributes
    ]
    if not context.plan.features:
        return named
    if data.table.repeats is not None:
        raise UndefinedError("Needs each row's features, and this file was counted without being loaded.")
    features = data.features
    for name, values in zip(features.numeric_names, features.numeric.T, strict=True):
        column, edges = bin_numbers(values, data.counts)
        named.append(_Named(name, column, tuple(f"{edge:,.10g}" for edge in edges)))
    for name, codes, levels in zip(features.categorical_names, features.codes.T, features.levels, strict=True):
        named.append(_Named(name, Factor(codes, len(levels)), levels))
    return named


def _compute(context: Context) -> list[Result]:
    data, plan, named = context.data, context.plan, _columns(context)
    if len(named) < 2:
        raise UndefinedError("Needs features, or a second protected attribute, to combine with the first.")
    columns = [entry.column for entry in named]
    found = find_subgroups(
        columns, favourable_rows(context), data.design, plan.min_group_size, plan.seed, context.progress
    )
    nothing = f"No subgroup of {plan.min_group_size} or more people in the half searched did worse than those like it."
    return with_holm(
        [
            _result(context, named, found[start]) if start in found else Result(KEY, attribute=name, note=nothing)
            for start, name in enumerate(plan.protected)
        ]
    )


def _result(context: Context, named: list[_Named], subgroup: Subgroup) -> Result:
    protected = [condition for condition in subgroup.rule if named[condition.column].column.is_protected]
    setting = [condition for condition in subgroup.rule if condition not in protected]
    rates, inside, others = subgroup.held_out, 0, 1
    value, low, high = map(float, rates.difference(others, inside))

    def describe(conditions: list[Clause]) -> str:
        return join_words(named[condition.column].words(condition) for condition in conditions)

    return Result(
        KEY,
        attribute=named[subgroup.rule[0].column].name,
        group=describe(protected + setting),
        value=value,
        low=low,
        high=high,
        p=float(rates.p(inside, others)),
        n=int(rates.sizes[inside]),
        note="The held-out half has nobody to compare." if np.isnan(value) else None,
        extra={
            "count": int(rates.hits[inside]),
            "others_count": int(rates.hits[others]),
            "others_n": int(rates.sizes[others]),
            "rate": rates.values[inside],
            "people": subgroup.people,
            "who": describe(protected),
            "setting": describe(setting),
            "columns": CROSS.join(dict.fromkeys(named[condition.column].name for condition in subgroup.rule)),
            "whole_group_gap": sum(_behind_the_rest(context, condition) for condition in protected),
        },
    )


def _behind_the_rest(context: Context, condition: Clause) -> float:
    rates = rates_of(context, context.data.attributes[condition.column], "favourable_rate")
    own, rest = rates.with_rests().values[[condition.level, condition.level + len(rates)]]
    return max(0.0, float(rest - own))


FURTHER_KEYS = (
    FurtherKey("others_count", "The numerator of those compared with"),
    FurtherKey("others_n", "How many they are"),
    FurtherKey("people", "A subgroup's size in both halves"),
    FurtherKey("who", "Its protected groups"),
    FurtherKey("setting", "The features within which it is compared"),
    FurtherKey("columns", "The columns that its rule names, with × between them"),
    FurtherKey("whole_group_gap", "How far those groups fall behind in the whole file"),
)
METRICS: tuple[Metric, ...] = (
    Metric(
        key=KEY,
        title="Hidden subgroup",
        explanation="How far the favourable rate of the worst-treated combination of attributes and features falls "
        "behind that of others with the same features. It is found on half of the people and measured on the rest.",
        source="Kearns, Neel, Roth and Wu, “Preventing fairness gerrymandering”",
        question=Question.SELECTION,
        needs=(Need.DECISION,),
        better="lower",
        unit="points",
        compute=_compute,
        pace="slow",
        honours=("cluster", "weight"),
        findings_need=FOR_FINDINGS,
        corrections=(
            Correction(
                format=3,
                why="With weights or clusters, the two halves depended on the order of the rows.",
                applies=lambda context: not context.data.design.is_simple,
            ),
        ),
    ),
)
