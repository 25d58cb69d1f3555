"""For each pair of attributes, whether one's gap depends on the other, and the combination that stands out."""

from __future__ import annotations

import itertools
from collections import defaultdict

import numpy as np

from fairdash.arrays import IntArray
from fairdash.data.capacity import MAX_INTERSECTION_CELLS
from fairdash.data.dataset import Dataset
from fairdash.data.roles.amounts import large_gap_in_scores, score_is_the_result
from fairdash.data.roles.attributes import Attribute
from fairdash.data.roles.moments import with_true_moments
from fairdash.errors import UndefinedError
from fairdash.metrics.base import Detail, Metric, Need, Question, Result
from fairdash.metrics.context import Context
from fairdash.metrics.further_keys import FurtherKey
from fairdash.metrics.gaps.parity import with_holm
from fairdash.stats.gaps.interactions import find_interaction
from fairdash.stats.inference.by_group import estimate_means, estimate_rates

KEY = "interaction"
CELLS = "interaction_cells"
_CELL_COLUMNS = ("form", "second_attribute", "group", "second_group", "value", "low", "high", "n")
_FEWEST_IN_A_CELL = 5


def _answers(attribute: Attribute) -> IntArray:
    return np.where(np.isin(attribute.codes, attribute.non_answers), -1, attribute.codes).astype(np.intp)


def _crossed(
    data: Dataset, form: str, first: Attribute, second: Attribute
) -> tuple[Result, list[tuple[object, ...]]] | None:
    """The combination that stands out, and a line for each that was tested."""
    columns, is_rate = len(second.labels), form == "positive_rate"
    if (count := len(first.labels) * columns) > MAX_INTERSECTION_CELLS:
        return None
    down, across = _answers(first), _answers(second)
    codes = np.where((down < 0) | (across < 0), -1, down * columns + across)
    if is_rate:
        assert data.decision is not None
        cells = estimate_rates(data.decision, codes, count, data.design)
    else:
        assert data.score is not None
        cells = estimate_means(data.score, codes, count, data.design)
    found = find_interaction(cells, columns, max(data.plan.min_group_size, _FEWEST_IN_A_CELL), is_rate=is_rate)
    if found is None:
        return None
    pair = cells.merged((cells.groups != found.cell).astype(int), 2)
    value, low, high = map(float, pair.difference(0, 1))
    own, other = first.labels[found.cell // columns], second.labels[found.cell % columns]
    counts = {"count": pair.hits[0], "others_count": pair.hits[1]} if is_rate else {"large": large_gap_in_scores(data)}
    row = Result(
        KEY,
        form,
        first.name,
        f"{first.name} is “{own}” and {second.name} is “{other}”",
        value=value,
        low=low,
        high=high,
        p=min(1.0, float(pair.p(0, 1)) * len(found.tested)),
        n=pair.sizes[0],
        extra={
            "first_group": own,
            "second_attribute": second.name,
            "second_group": other,
            "level": pair.values[0],
            "other_level": pair.values[1],
            "others_n": pair.sizes[1],
            "interaction_p": found.p,
            "rest_p": found.rest_p,
            **counts,
        },
    )
    figures = np.array(cells.interval()).T
    return row, [
        (form, second.name, first.labels[at // columns], second.labels[at % columns], *figures[at], cells.sizes[at])
        for at in sorted(found.tested)
    ]


def _compute(context: Context) -> list[Result | Detail]:
    if len(context.data.attributes) < 2:
        raise UndefinedError("Needs a second protected attribute whose groups were recorded.")
    compared = {"positive_rate": context.data} if context.data.decision is not None else {}
    if score_is_the_result(context.plan):
        compared["mean_score"] = with_true_moments(context.data)
    rows, lines = [], defaultdict[str, list[tuple[object, ...]]](list)
    for form, data in compared.items():
        for first, second in itertools.combinations(data.attributes, 2):
            if crossed := _crossed(data, form, first, second):
                rows.append(crossed[0])
                lines[first.name] += crossed[1]
    if not rows:
        raise UndefinedError(f"Too few combinations of two attributes have {context.plan.min_group_size} people.")
    tables = {name: dict(zip(_CELL_COLUMNS, zip(*own, strict=True), strict=True)) for name, own in lines.items()}
    return [*with_holm(rows), *(Detail(CELLS, name, columns) for name, columns in tables.items())]


FURTHER_KEYS = (
    FurtherKey("first_group", "A combination's group of the figure's own attribute"),
    FurtherKey("second_attribute", "The attribute that it is crossed with"),
    FurtherKey("second_group", "The combination's group of that attribute"),
    FurtherKey("interaction_p", "The p-value that one attribute's gaps are the same in every group of the other"),
    FurtherKey("rest_p", "The p-value that all the other combinations fare alike"),
)
METRICS = (
    Metric(
        key=KEY,
        title="Combination that stands out",
        explanation="For two attributes, the combination that lies furthest from everyone else, with a test of whether "
        "one attribute's gap depends on the other. Its p-value allows for the choice, and its interval does not.",
        source="Grizzle, Starmer and Koch, “Analysis of categorical data by linear models”",
        question=Question.SELECTION,
        needs=(Need.DECISION_OR_SCORE,),
        better="nearer 0",
        unit="points",
        compute=_compute,
        forms={"positive_rate": "In decisions", "mean_score": "In mean score"},
        form_units={"mean_score": "amount"},
        honours=("cluster", "weight"),
    ),
)
