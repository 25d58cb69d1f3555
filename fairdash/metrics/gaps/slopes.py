"""How the result changes along a numeric attribute, which uses the evidence that bands throw away."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from fairdash.arrays import FloatArray
from fairdash.data.dataset import Dataset
from fairdash.data.roles.attributes import Attribute
from fairdash.data.roles.controls import Control, read_control
from fairdash.errors import UndefinedError
from fairdash.metrics.base import Metric, Need, Question, Result, has_many_rows
from fairdash.metrics.context import Context
from fairdash.metrics.further_keys import FurtherKey
from fairdash.metrics.like_with_like.adjusting import ABSORBING
from fairdash.stats.gaps.slopes import fit_slope


def _slopes(context: Context) -> Iterator[Result]:
    data = context.data
    numeric = [one for one in data.attributes if one.numbers is not None and one.name not in data.table.coarsened]
    if not numeric:
        raise UndefinedError("Needs a protected attribute that is a number, such as age or an area's minority share.")
    decision = None if data.decision is None else np.where(data.decision < 0, np.nan, data.decision)
    for attribute in numeric:
        for form, response in (("decision", decision), ("score", data.exact_score)):
            try:
                yield from [] if response is None else [_slope(data, attribute, form, response)]
            except UndefinedError as reason:
                yield Result("slope", form, attribute.name, note=str(reason))


def _slope(data: Dataset, attribute: Attribute, form: str, response: FloatArray) -> Result:
    assert attribute.numbers is not None
    rows = np.flatnonzero(np.isfinite(attribute.numbers) & np.isfinite(response))
    if not len(rows):
        raise UndefinedError(f"Nobody has both a {form} and a number in “{attribute.name}”.")
    numbers, bands, design = attribute.numbers[rows], attribute.codes[rows], data.design.take(rows)
    controls = [read_control(data, name).take(rows) for name in data.plan.controls]
    slope = fit_slope(response[rows], Control(attribute.name, numbers), controls, design)
    masses = data.row_masses[rows]
    lowest, highest = (np.average(numbers, weights=masses * (bands == band)) for band in (bands.min(), bands.max()))
    is_share = bool(numbers.min() >= 0 and numbers.max() <= 1)
    return Result(
        "slope",
        form,
        attribute.name,
        value=slope.value,
        low=slope.low,
        high=slope.high,
        p=slope.p,
        n=data.row_counts[rows].sum(),
        extra={"se": slope.se, "span": float(highest - lowest), "of_share": is_share},
    )


FURTHER_KEYS = (
    FurtherKey("span", "How far apart the means of a numeric attribute's lowest and highest bands are"),
    FurtherKey("of_share", "Whether a numeric attribute lies between 0 and 1"),
)
METRICS = (
    Metric(
        key="slope",
        title="Slope along a numeric attribute",
        explanation="The change in the decision rate or the average score for one unit more of the attribute, along "
        "a straight line, with any controls held equal. It can miss a harm that falls on the middle, or on both ends.",
        source="Least squares, with White's standard errors, clustered where the rows are",
        question=Question.SELECTION,
        needs=(Need.DECISION_OR_SCORE,),
        better="nearer 0",
        unit="amount",
        compute=_slopes,
        is_large=has_many_rows,
        corrections=(ABSORBING,),
        forms={"decision": "Decision", "score": "Score"},
        form_units={"decision": "points"},
        honours=("cluster", "weight"),
    ),
)
