"""Harmonic fairness via manifolds (HFM), and the distances that it compares."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import get_args

import numpy as np

from fairdash.arrays import IntArray
from fairdash.data.dataset import Dataset
from fairdash.errors import UndefinedError
from fairdash.formatting import join_words, plural
from fairdash.metrics.base import Detail, Headline, Metric, Need, Question, Result
from fairdash.metrics.context import Context, once
from fairdash.metrics.further_keys import FurtherKey
from fairdash.metrics.gaps.parity import with_holm
from fairdash.metrics.reproducing import Portion
from fairdash.plan import Plan
from fairdash.stats.individuals.hfm import (
    Separations,
    Variant,
    compare_separations,
    hfm_value,
    overall_distances,
    why_undefined,
)

_NO_GROUPS = "Fewer than two groups hold anyone with both a decision and an outcome."
MOST_GROUPS_TESTED = 12
_ROLES = ("outcome", "decision")
_DISTANCES = {
    "max_outcome": "Largest, with outcomes",
    "max_decision": "Largest, with decisions",
    "mean_outcome": "Average, with outcomes",
    "mean_decision": "Average, with decisions",
}


def _label(data: Dataset, role: str) -> IntArray:
    classes = data.classes(role)
    return getattr(data, role) if classes is None else classes.codes


@once("decision", "outcome", "features", "hfm")
def _comparisons(context: Context) -> list[Separations | None]:
    data, plan = context.data, context.plan
    attributes = [(attribute.codes, attribute.reference) for attribute in data.attributes]
    labels = _label(data, "outcome"), _label(data, "decision")
    features = data.features
    return compare_separations(
        features.numeric, features.codes, attributes, *labels, plan.hfm, plan.seed, context.progress
    )


def _scopes(context: Context) -> Iterator[tuple[str | None, list[Separations], int | None, str]]:
    """Each attribute and then all together: its comparisons, or none if any is undefined; its people; its note."""
    data, comparisons = context.data, _comparisons(context)
    labelled = (_label(data, "outcome") >= 0) & (_label(data, "decision") >= 0)
    known = np.array([attribute.codes >= 0 for attribute in data.attributes])
    missing = data.features.missing()
    scopes: list[tuple[str | None, Sequence[int]]] = [(each.name, [at]) for at, each in enumerate(data.attributes)]
    for name, positions in [*scopes, (None, range(len(scopes)))]:
        found = [comparison for position in positions if (comparison := comparisons[position])]
        if len(found) < len(positions):
            yield name, [], None, _NO_GROUPS if name else "It is undefined for one of the attributes."
            continue
        used = labelled & known[list(positions)].any(axis=0)
        notes = []
        if context.plan.hfm.method == "approximate":
            notes.append("Approximate: the distances are upper bounds, and even HFM's sign can change with the seed.")
        gaps = [f"{feature} ({plural(n, 'row')})" for feature, rows in missing.items() if (n := (rows & used).sum())]
        if gaps:
            notes.append(f"Missing in {join_words(gaps)}: a number takes the median, a category is a level of its own.")
        yield name, found, int(used.sum()), " ".join(notes)


def _hfm(context: Context) -> Iterator[Result]:
    extra = {"method": context.plan.hfm.method}
    for name, found, people, note in _scopes(context):
        for variant in get_args(Variant):
            if name is not None or variant != "previous":
                value = hfm_value(variant, found) if found else None
                said = why_undefined(variant, found) if found and value is None else note
                yield Result("hfm", variant, name, value=value, n=people, note=said or None, extra=extra)


def _distances(context: Context) -> Iterator[Result | Detail]:
    data = context.data
    for name, found, people, note in _scopes(context):
        values = overall_distances(found) if found else {}
        for form in _DISTANCES:
            extra: dict[str, str | float] = {"method": context.plan.hfm.method}
            if name is not None and found and form.startswith("max"):
                separation = getattr(found[0], form.removeprefix("max_"))
                extra |= {"row": data.row_numbers[separation.furthest_row], "count": separation.furthest_count}
            yield Result("hfm_distance", form, name, value=values.get(form), n=people, note=note or None, extra=extra)
        if name is not None and found:
            outcome, decision = found[0].outcome, found[0].decision
            present = np.flatnonzero(outcome.group_sizes)
            columns = [outcome.group_largest, decision.group_largest, outcome.group_means, decision.group_means]
            yield Detail(
                "hfm_groups",
                name,
                {"group": [data.attribute(name).labels[code] for code in present], "n": outcome.group_sizes[present]}
                | {form: column[present] for form, column in zip(_DISTANCES, columns, strict=True)},
            )


@once("decision", "outcome", "features")
def _excesses(context: Context) -> list[Result]:
    from fairdash.stats.individuals.hfm_excess import LabelledPeople

    data, plan, results = context.data, context.plan, []
    people = LabelledPeople(data.features.numeric, data.features.codes, *(_label(data, role) for role in _ROLES))
    for index, attribute in enumerate(data.attributes):
        members = [people.members(attribute.codes, code) for code in range(len(attribute.labels))]
        reference, rows = members[attribute.reference], []
        others = [code for code in range(len(members)) if code != attribute.reference]
        tested = sorted(others, key=lambda code: -len(members[code]))[:MOST_GROUPS_TESTED]
        for place, code in enumerate(others):
            context.progress((index + place / len(others)) / len(data.attributes))
            row = partial(Result, "hfm_excess", None, attribute.name, attribute.labels[code], n=len(members[code]))
            try:
                if code not in tested:
                    raise UndefinedError(f"Only the {MOST_GROUPS_TESTED} largest groups are tested.")
                found = people.excess(members[code], reference, plan.seed)
            except UndefinedError as reason:
                rows.append(row(note=str(reason)))
                continue
            sizes = len(members[code]), len(reference)
            note = f"From a seeded sample of {found.people:,} people." if found.people < sum(sizes) else None
            extra = {"chance": found.chance, "level": found.level, "small": min(sizes) < plan.min_group_size}
            rows.append(row(found.value, found.low, found.high, found.p, note=note, extra=extra))
        results += with_holm(rows)
    return results


def _settings(plan: Plan) -> Iterator[tuple[str, str]]:
    settings = plan.hfm
    if settings.method == "exact":
        yield "HFM distances", "Exact"
        return
    comparisons = "the usual number of" if settings.comparisons is None else f"{settings.comparisons:,}"
    yield "HFM distances", f"Approximate: {plural(settings.repetitions, 'repetition')}, with {comparisons} comparisons"


_NEEDS = (Need.DECISION_CLASSES, Need.OUTCOME_CLASSES, Need.FEATURES, Need.ROWS)
_SOURCE = (
    "Bian and Luo, “Does machine bring in extra bias in learning?”; Bian, Luo and Xu, “Approximating discrimination "
    "within models when faced with several non-binary sensitive attributes”"
)

FURTHER_KEYS = (
    FurtherKey("method", "Whether HFM's distances are `exact` or `approximate`"),
    FurtherKey("row", "The row of the person furthest from any look-alike"),
    FurtherKey("level", "The average HFM of a pair of groups whose decisions follow the features alone"),
)

METRICS = (
    Metric(
        key="hfm",
        title="Added distance between groups (HFM)",
        explanation="Whether decisions set people further from their nearest look-alikes in other groups than real "
        "outcomes do. Above 0, the system adds distance between the groups; below 0, it takes some away.",
        source=_SOURCE,
        question=Question.INDIVIDUALS,
        needs=_NEEDS,
        better="lower",
        unit="number",
        compute=_hfm,
        forms={
            "previous": "Furthest person, reference against the rest",
            "maximal": "Furthest person",
            "average": "Average person",
        },
        pace="slow",
        honours=("cluster",),
        settings=_settings,
    ),
    Metric(
        key="hfm_excess",
        headlines=(
            Headline(
                None,
                "HFM beyond the features",
                "Past the chance level, decisions depend on the group beyond the listed features. It clears nothing.",
            ),
        ),
        title="HFM beyond the features",
        explanation="The average HFM of a group and the reference, less what it would be if decisions followed the "
        "listed features alone. It cannot see proxies or bias in the outcomes, so a low figure clears nothing.",
        source=f"{_SOURCE}. The no-disparity level is ours",
        question=Question.INDIVIDUALS,
        needs=_NEEDS,
        better="lower",
        unit="number",
        compute=_excesses,
        pace="slow",
        fitted=Portion(),
    ),
    Metric(
        key="hfm_distance",
        title="Distances behind HFM",
        explanation="How far people are from their nearest look-alike in another group, counting their features and "
        "either the real outcome or the decision. 0 is an exact twin; a different outcome or decision alone gives 1.",
        source=_SOURCE,
        question=Question.INDIVIDUALS,
        needs=_NEEDS,
        better=None,
        unit="number",
        compute=_distances,
        forms=_DISTANCES,
        pace="slow",
        honours=("cluster",),
        settings=_settings,
    ),
)
