"""The rows of a file that are a random sample of everyone, read as the population of those who were selected."""

from __future__ import annotations

from collections import Counter

import numpy as np

from fairdash.data.dataset import Dataset, prepare
from fairdash.errors import InputError


def sample_sizes(data: Dataset, outcome: int | None = None) -> dict[str, dict[str, float]]:
    """For each attribute, how many of the sample are in each group; or how many of those with one outcome."""
    sample = _read_sample(data)
    among = np.ones(len(sample), bool) if outcome is None else np.asarray(sample.outcome == outcome)
    sizes = {}
    for selected, sampled in zip(data.attributes, sample.attributes, strict=True):
        people = sample.people_by_group(sampled, among)
        found = Counter(dict(zip(sampled.labels, people.tolist(), strict=True)))
        sizes[selected.name] = {label: float(found[label]) for label in (*selected.labels, *sampled.labels)}
    return sizes


def _read_sample(data: Dataset) -> Dataset:
    """In the bands of the selected. It has no reference, decision or clusters of its own."""
    plan = data.plan
    assert plan.sample is not None
    attributes = {}
    for attribute in data.attributes:
        settings = plan.attribute_settings(attribute.name)
        grouped_as = {"bands": settings.bands or attribute.edges} if attribute.edges else {"kind": "categorical"}
        attributes[attribute.name] = settings.model_copy(update={"reference": None, **grouped_as})
    chosen = {"filter": {**plan.filter, plan.sample.column: plan.sample.random}, "attributes": attributes}
    unset = {"sample": None, "cluster": None, "score": None, "stages": ()}
    decision = plan.decision if plan.decision_counts else None
    try:
        return prepare(data.table, plan.model_copy(update=chosen | unset | {"decision": decision}))
    except InputError as error:
        raise InputError(f"In the random sample: {error}") from None
