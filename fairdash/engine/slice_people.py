"""The rows behind a group's figures."""

from __future__ import annotations

import numpy as np
import pandas as pd

from fairdash.data.dataset import Dataset
from fairdash.data.narrowing import row_names
from fairdash.engine.slices import conditions_of, sliced
from fairdash.errors import InputError
from fairdash.metrics.base import ScopeNames
from fairdash.plan.wording import words

DECISION, OUTCOME, HEAD_COUNT = "Decision", "Outcome", "Head count"


def people_of(data: Dataset, attribute: str, group: str, part: ScopeNames | None = None) -> pd.DataFrame:
    """A group's rows, in one segment, period or stage if that is named, with what the audit read in each."""
    if data.plan.is_estimated(attribute):
        raise InputError(
            "These groups are estimated. A person's likeliest group is not their group, so none is listed."
        )
    if data.table.repeats is not None:
        raise InputError("This file was too large to load, so its rows were counted and cannot be listed.")
    data = sliced(data, conditions_of(data, part)) if part else data
    plan, said, grouping = data.plan, words(data.plan), data.attribute(attribute)
    chosen = np.flatnonzero(grouping.codes == grouping.labels.index(group))
    columns: dict[str, object] = {}
    if data.counts is not None:
        columns[HEAD_COUNT] = data.counts[chosen]
    for recorded in data.recorded_attributes:
        columns[recorded.name] = np.array([*recorded.labels, ""], object)[recorded.codes[chosen]]
    if data.decision is not None:
        columns[DECISION] = np.array([said.negative, said.positive, ""], object)[data.decision[chosen]]
    if plan.score and data.score is not None:
        columns[plan.score.column] = data.score[chosen]
    if data.outcome is not None:
        outcomes = [f"those {said.without_outcome}", f"those {said.with_outcome}", ""]
        columns[OUTCOME] = np.array(outcomes, object)[data.outcome[chosen]]
    as_written = (*(plan.segments.by if plan.segments else ()), *plan.strata, *plan.controls, plan.weight, plan.cluster)
    for name in as_written:
        if name in data.table.columns and name not in columns:
            codes, texts = data.table.distinct_texts(name)
            columns[name] = texts.take(codes[data.rows[chosen]]).to_pandas()
    named = row_names(data, chosen)
    return pd.concat([named, pd.DataFrame({name: own for name, own in columns.items() if name not in named})], axis=1)
