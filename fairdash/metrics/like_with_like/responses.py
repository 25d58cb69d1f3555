"""What a gap is measured in: each row's decision or score as a number, and each group's mean of it."""

from __future__ import annotations

from typing import Literal

import numpy as np

from fairdash.arrays import FloatArray, IntArray
from fairdash.data.dataset import Dataset
from fairdash.data.roles.attributes import Attribute
from fairdash.stats.inference.by_group import estimate_means, estimate_rates
from fairdash.stats.inference.estimates import Estimates

Response = Literal["decision", "score", "log_score"]


def responses_in(data: Dataset) -> list[Response]:
    columns: dict[Response, object] = {"decision": data.decision, "score": data.score}
    return [response for response, values in columns.items() if values is not None]


def as_numbers(labels: IntArray) -> FloatArray:
    """1 and 0, with NaN for a row that has neither."""
    return np.where(labels < 0, np.nan, labels)


def response_values(data: Dataset, response: Response) -> FloatArray:
    """NaN where a row has none."""
    if response == "decision":
        assert data.decision is not None
        return as_numbers(data.decision)
    assert data.score is not None
    return data.score if response == "score" else np.log(data.score)


def response_by_group(data: Dataset, response: Response, grouping: Attribute) -> Estimates:
    """Each group's positive rate or mean, whether the groups are recorded or estimated."""
    groups = (grouping.codes, len(grouping.labels), data.design, grouping.membership)
    if response == "decision":
        assert data.decision is not None
        return estimate_rates(data.decision, *groups)
    return estimate_means(response_values(data, response), *groups)
