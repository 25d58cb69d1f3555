"""How groups were estimated, in words, and the signs that the estimate cannot be used."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from fairdash.arrays import FloatArray
from fairdash.data.columns.values import quote_some
from fairdash.data.dataset import Dataset
from fairdash.data.estimated.groups import estimation_of
from fairdash.data.estimated.membership import Membership
from fairdash.data.estimated.suggestions import suggest_place, suggest_probabilities
from fairdash.data.roles.attributes import Attribute
from fairdash.errors import InputError
from fairdash.formatting import format_value
from fairdash.metrics.context import Context
from fairdash.metrics.like_with_like.responses import (
    response_values,
    responses_in,
)
from fairdash.metrics.recorded import why_refused
from fairdash.stats.inference.by_group import estimate_means

_FEWEST_NEIGHBOURS = 20
_SURELY = 3.3
"""Standard errors: one chance in a thousand."""
_FAR = 0.15
"""As a share of the range of the values."""
_USUAL_BOUNDARY = 0.05
"""Where this share of people have the lowest or highest value, a whole group may well have it."""
_AUDIT_THE_AREAS = (
    "An area's shares say nothing of who in it got what. Audit the areas instead: make a group's share a numeric "
    "attribute, or unpivot each area's residents by group, count them and cluster by the area. With only shares, "
    "unpivot those and use them as the weight."
)


def estimated_attributes(data: Dataset) -> list[tuple[Attribute, Membership]]:
    return [(attribute, attribute.membership) for attribute in data.attributes if attribute.membership is not None]


def _tallied(data: Dataset, name: str, *, faults: bool) -> list[str]:
    estimation = estimation_of(data.table, data.plan, name)
    probabilities, unrecorded = estimation.probabilities, estimation.recorded[data.rows] < 0
    everyone = data.people_in(unrecorded)
    counted = [
        (words, data.people_in(rows[data.rows] & unrecorded))
        for words, rows in (probabilities.faults if faults else probabilities.tallies)
    ]
    return [f"{people:,} ({format_value(people / everyone, 'share')}) {words}" for words, people in counted if people]


def read_back(data: Dataset) -> Iterator[str]:
    for name in filter(data.plan.is_estimated, data.plan.protected):
        estimation = estimation_of(data.table, data.plan, name)
        yield f"The groups of “{name}” are estimated from {estimation.probabilities.source}."
        if recorded := data.people_in(estimation.recorded[data.rows] >= 0):
            yield f"For {recorded:,} people the group is recorded, and is used in place of the estimate."
        if tallies := _tallied(data, name, faults=False):
            yield f"Of those estimated, {'; '.join(tallies)}."


def check(data: Dataset) -> Iterator[str]:
    plan = data.plan
    for attribute, membership in estimated_attributes(data):
        name = attribute.name
        _refuse_area_shares(data, attribute, membership)
        yield f"Every figure for “{name}” is estimated, head counts included. {_assumption(data, name)}"
        if refused := _refused(data, name):
            yield f"For “{name}”, these need recorded groups and are not measured: {'; '.join(refused)}."
        yield from _impossible_means(data, attribute, membership)
        if faults := _tallied(data, name, faults=True):
            yield f"Of the people whose “{name}” is to be estimated, {'; '.join(faults)}."
        if unestimated := estimation_of(data.table, plan, name).unestimated:
            yield (
                f"The estimate of “{name}” does not know the recorded {quote_some(unestimated)}, which therefore hold "
                "only the people so recorded. If one is an estimated group by another name, give it that name under "
                "“Values to rename or merge” (“names” in the plan)."
            )
    banded = [attribute.name for attribute in data.attributes if attribute.numbers is not None]
    if banded and (probabilities := set(suggest_probabilities(data.table).values()).intersection(banded)):
        yield (
            f"{quote_some(sorted(probabilities))} looks like a probability of group, and is cut into bands, which "
            "hides most of any gap. If it is each person's own, estimate the groups from it instead. If it is an "
            "area's share, the figures compare areas, and not their residents."
        )


def _refused(data: Dataset, name: str) -> list[str]:
    """The measures that would lead a comparison or give a finding, were the groups recorded."""
    # The registry is made of this module's topic among others.
    from fairdash.metrics.registry import METRICS

    context = Context(data)
    leading = [metric for metric in METRICS if metric.headlines or metric.findings_need]
    possible = [metric for metric in leading if all(need.is_met(context) for need in metric.needs)]
    return [metric.title for metric in possible if why_refused(metric, data.plan, name)]


def _assumption(data: Dataset, name: str) -> str:
    settings = data.plan.attributes[name]
    if settings.place or settings.estimate:
        has_place = settings.place or (settings.estimate and (settings.estimate.zip or settings.estimate.tract))
        allowed = " An effect of place is allowed for." if has_place else ""
        return f"That assumes that names bear on the result only through the group.{allowed}"
    place = suggest_place(data.table)
    return (
        "If the probabilities draw on where people live, and place bears on the result, that cannot be allowed for: a "
        "gap may be out by more than its interval shows. To allow for it, name the column of places (“place” in the "
        f"plan){f', which may be “{place}”' if place else ''}."
    )


def _refuse_area_shares(data: Dataset, attribute: Attribute, membership: Membership) -> None:
    settings = data.plan.attributes[attribute.name]
    column = settings.place or suggest_place(data.table)
    if not settings.probabilities or not column or attribute.name in data.table.columns:
        return
    known = attribute.codes >= 0
    probabilities, places = membership.probabilities[known], data.table.levels(column).codes[data.rows][known]
    distinct, first, place_of = np.unique(places, return_index=True, return_inverse=True)
    has_neighbours = data.people_in(known) - len(distinct) >= _FEWEST_NEIGHBOURS
    is_uncertain = ((probabilities > 0) & (probabilities < 1)).any()
    if (
        is_uncertain
        and (has_neighbours or settings.place)
        and np.allclose(probabilities, probabilities[first][place_of])
    ):
        raise InputError(
            f"No two people in one “{column}” differ in {quote_some(settings.probabilities.values())}, so these "
            f"describe areas and not people. {_AUDIT_THE_AREAS}"
        )


def _impossible_means(data: Dataset, attribute: Attribute, membership: Membership) -> Iterator[str]:
    """A group's mean surely beyond every value in the file shows that the assumption has failed."""
    for response in responses_in(data):
        what, values = "rate" if response == "decision" else "average", response_values(data, response)
        seen = values[~np.isnan(values) & (attribute.codes >= 0)]
        if not len(seen):
            continue
        means = estimate_means(values, attribute.codes, len(attribute.labels), data.design, membership)
        assert means.overshoots is not None
        beyond = np.abs(means.overshoots) - _SURELY * np.sqrt(means.robust.variances)
        for group in np.flatnonzero(beyond > 1e-6 * np.ptp(seen)):
            found = (
                f"The estimated {what} of “{attribute.labels[group]}” lies beyond any that is possible in this file, "
                f"so the probabilities of “{attribute.name}” do not fit these people."
            )
            is_rough = beyond[group] < _FAR * np.ptp(seen) and _is_usual(means.values[group], values, data)
            if data.plan.attributes[attribute.name].probabilities and not (is_rough or membership.knows_place):
                raise InputError(
                    f"{found} That happens when they are an area's shares. {_AUDIT_THE_AREAS} If they are each "
                    "person's own, name the column of places (“place” in the plan)."
                )
            yield f"{found} It is put at that limit, and its gap may be overstated."


def _is_usual(value: float, values: FloatArray, data: Dataset) -> bool:
    return data.people_in(values == value) >= _USUAL_BOUNDARY * data.people_in(~np.isnan(values))
