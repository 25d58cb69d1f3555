"""Where the file holds only those selected: each group against the population that they were drawn from."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from fairdash.arrays import BoolArray
from fairdash.data.columns.values import quote_some
from fairdash.data.dataset import Dataset
from fairdash.data.narrowing import rows_where
from fairdash.data.roles.populations import Population, read_populations
from fairdash.errors import InputError, UndefinedError
from fairdash.metrics.base import Metric, Need, Question, Result
from fairdash.metrics.context import Context
from fairdash.metrics.further_keys import FurtherKey
from fairdash.metrics.gaps.parity import with_holm
from fairdash.metrics.reproducing import Correction
from fairdash.plan.quantities import decision_quantity, presence_quantity
from fairdash.stats.breakdown.representation import population_share, representation_ratio
from fairdash.stats.inference.by_group import estimate_rates
from fairdash.stats.inference.estimates import Estimates
from fairdash.stats.inference.intervals import subtract

_UNLISTED = "The population does not list this group."
_OUTCOME_OF = {"false_positive_rate": 0, "true_positive_rate": 1}


def _populations(data: Dataset) -> list[Population]:
    populations = read_populations(data)
    if not populations:
        raise UndefinedError("Needs the size of each group in the population that the file's people were drawn from.")
    recorded = [population for population in populations if population.attribute.membership is None]
    if not recorded:
        raise UndefinedError("Needs recorded groups: estimated ones lean towards the population that they came from.")
    return recorded


def _share_of(data: Dataset, population: Population, group: int, among: BoolArray) -> Estimates:
    """The group's share of the file's people who are in the groups marked."""
    codes = population.attribute.codes
    is_counted = (codes >= 0) & among[codes]
    return estimate_rates((codes == group).astype(np.int8), np.where(is_counted, 0, -1), 1, data.design)


def _selected(population: Population, group: int) -> int:
    sizes = population.attribute.sizes
    return int(sizes[group]) if group < len(sizes) else 0


def _shares(context: Context) -> Iterator[Result]:
    for population in _populations(context.data):
        is_listed = ~np.isnan(population.sizes)
        for group, label in enumerate(population.labels):
            row = partial(Result, "selected_share", None, population.attribute.name, label)
            if not is_listed[group]:
                yield row(n=_selected(population, group), note=_UNLISTED)
                continue
            value, low, high = map(float, _share_of(context.data, population, group, is_listed).interval().take(0))
            extra = {
                "population_share": population.sizes[group] / np.nansum(population.sizes),
                "share_of_file": np.average(population.attribute.codes == group, weights=context.data.design.masses),
            }
            yield row(value=value, low=low, high=high, n=_selected(population, group), extra=extra)


def _excesses(context: Context) -> Iterator[Result]:
    for population in _populations(context.data):
        is_listed, everyone = ~np.isnan(population.sizes), float(np.nansum(population.sizes))
        for group, label in enumerate(population.labels):
            row = partial(Result, "excess_selected", None, population.attribute.name, label)
            if not is_listed[group]:
                yield row(n=_selected(population, group), note=_UNLISTED)
                continue
            share = _share_of(context.data, population, group, is_listed)
            expected = population_share(population.sizes[group], everyone, population.is_sample)
            value, low, high = (float(end * share.sizes[0]) for end in subtract(share.interval().take(0), expected))
            yield row(value=value, low=low, high=high, n=_selected(population, group))


def _ratio(key: str, data: Dataset, population: Population, group: int) -> Result:
    attribute, size, selected = population.attribute, population.sizes[group], _selected(population, group)
    row = partial(Result, key, None, attribute.name, population.labels[group], n=selected)
    if not size > 0:
        return row(note=_UNLISTED if np.isnan(size) else "The population has nobody in this group.")
    both = np.isin(np.arange(len(population.labels)), (group, attribute.reference))
    share = _share_of(data, population, group, both)
    if not share.sizes[0]:
        return row(note="Nobody in this group or the reference was selected.")
    ratio = representation_ratio(share, size, population.sizes[attribute.reference], population.is_sample)
    is_small = bool(population.is_sample and size < data.plan.min_group_size)
    extra = {"small": is_small} | ({"sampled": int(size)} if data.plan.sample else {})
    note = "Nobody in the reference group was selected." if np.isnan(ratio.value) else None
    return row(note=note, value=ratio.value, low=ratio.low, high=ratio.high, p=ratio.p, extra=extra)


def _ratios(key: str, data: Dataset, populations: list[Population]) -> Iterator[Result]:
    for population in populations:
        others = [group for group in range(len(population.labels)) if group != population.attribute.reference]
        yield from with_holm([_ratio(key, data, population, group) for group in others])


def _representation(context: Context) -> Iterator[Result]:
    """Within each outcome, the chance of being selected is an error rate, of which a sample gives only ratios."""
    data, key = context.data, "representation_ratio"
    yield from _ratios(key, data, _populations(data))
    if not data.plan.sample or data.outcome is None:
        return
    for form, outcome in _OUTCOME_OF.items():
        selected = rows_where(data, data.outcome == outcome)
        with suppress(InputError):
            yield from (replace(row, form=form) for row in _ratios(key, selected, read_populations(selected, outcome)))


def _ratios_of_decided(context: Context) -> Iterator[Result]:
    data = context.data
    assert data.decision is not None
    # Where there is no population, the reason is given before any rows are copied.
    _populations(data)
    positive = rows_where(data, data.decision == 1)
    return _ratios("decision_representation", positive, _populations(positive))


def _read_back(data: Dataset) -> Iterator[str]:
    plan = data.plan
    is_the_decision = presence_quantity(plan) == decision_quantity(plan)
    if plan.sample:
        yield (
            f"Rows where “{plan.sample.column}” is {quote_some(plan.sample.random, 'or')} are a random sample of "
            f"everyone, and the rest were selected. That gives ratios between groups, and no group's own rate."
        )
    for population in read_populations(data):
        source = "a sample of the population" if population.is_sample else "the population"
        compared = f"compared by “{population.attribute.name}” with {source}"
        if is_the_decision:
            yield f"Everyone in the file counts as selected, which is {plan.positive_is}, and is {compared}."
        else:
            yield f"Who is in the file is {compared}. That is a question apart from what happened to them."
        if population.totals:
            yield f"In that population, {quote_some(population.totals)} is taken as a total, and not as a group."


def _mismatches(data: Dataset) -> Iterator[str]:
    for population in read_populations(data):
        name = population.attribute.name
        if population.unlisted:
            groups = quote_some(population.unlisted)
            yield f"The population of “{name}” does not list {groups}, who are left out of the comparison."
        if population.never_selected:
            groups = quote_some(population.never_selected, "or")
            yield f"Nobody in the file has {groups} as “{name}”, though the population does."


_measure = partial(
    Metric,
    source="Customary in jury, hiring and police-stop cases, as in Castaneda v. Partida",
    question=Question.SELECTION,
    needs=(),
    honours=("cluster", "weight", "estimated"),
    corrections=(
        Correction(
            format=3,
            why="A population's total was taken for one of its groups.",
            applies=lambda context: any(population.totals for population in read_populations(context.data)),
        ),
    ),
)

FURTHER_KEYS = (
    FurtherKey("sampled", "The group's people in the file's random sample"),
    FurtherKey("population_share", "The group's share of the population"),
    FurtherKey("share_of_file", "Its share of everyone in the file, those of unknown or unlisted group included"),
)
METRICS: tuple[Metric, ...] = (
    _measure(
        key="representation_ratio",
        title="Representation ratio",
        explanation="A group's chance of being in the file, given its size in the population, over the reference "
        "group's. It is only as apt as that population.",
        better="nearer 1",
        unit="ratio",
        compute=_representation,
        forms={"false_positive_rate": "False positive rate", "true_positive_rate": "True positive rate"},
        findings_need=("selected_share", "excess_selected", "decision_representation"),
    ),
    _measure(
        key="decision_representation",
        title="Representation ratio of the positive decision",
        explanation="A group's chance of both being in the file and getting the positive decision, given its size in "
        "the population, over the reference group's.",
        needs=(Need.DECISION,),
        better="nearer 1",
        unit="ratio",
        compute=_ratios_of_decided,
    ),
    _measure(
        key="selected_share",
        title="Share of those selected",
        explanation="A group's share of the file's people whose group the population lists, to be read beside its "
        "share of the population.",
        better=None,
        unit="share",
        compute=_shares,
    ),
    _measure(
        key="excess_selected",
        title="People in excess",
        explanation="How many more of a group are in the file than its share of the population would give. "
        "It is negative where there are fewer.",
        better="nearer 0",
        unit="people",
        compute=_excesses,
    ),
)
READ_BACK = (_read_back,)
DATA_CHECKS = (_mismatches,)
