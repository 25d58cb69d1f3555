"""A count table's rates: how finely they are written, and where they disagree with its counts."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from fairdash.arrays import FloatArray, IntArray
from fairdash.data.dataset import Dataset
from fairdash.data.roles.counts import CountColumn, shares_in
from fairdash.data.table import Table
from fairdash.errors import InputError
from fairdash.formatting import format_value, plural

_MOST_DECIMALS = 8
_MOST_COLUMNS_EXAMINED = 60
_FEWEST_AGREEING = 2


def rounding_of_rates(data: Dataset) -> Iterator[str]:
    """For the read-back, where counts are worked out from rates."""
    counts = data.plan.decision_counts
    if not counts or counts.positive:
        return
    wide, rows = data.table.before_last_step, data.rows // 2
    shares, is_per_cent = shares_in(wide, data.plan, counts.column)
    largest = CountColumn.read(wide, data.plan, counts.total).people[rows].max()
    error = int(_step(shares[rows]) / 2 * largest + 0.5)
    scale = "per cent" if is_per_cent or wide.has_percentages(counts.column) else "a share of 1"
    reading = f"“{counts.column}” is read as {scale}, and each count is rounded to the nearest person."
    if error:
        reading += f" The rates are themselves rounded, so a count may be out by {plural(error, 'person', 'people')}."
    yield reading


def disagreements(data: Dataset) -> Iterator[str]:
    """Of the column that the plan calls the rate or, failing one, of any that is mostly the counts' own rate."""
    if not (counts := data.plan.decision_counts):
        return
    plan, wide = data.plan, data.table.before_last_step
    total = CountColumn.read(wide, plan, counts.total).people
    rows = np.unique(data.rows // 2)
    rows = rows[total[rows] > 0]
    others = [name for name in wide.columns[:_MOST_COLUMNS_EXAMINED] if name not in (counts.column, counts.total)]
    for other in [counts.rate] if counts.positive and counts.rate else filter(wide.is_numeric, others):
        part, rate = (counts.positive, other) if counts.positive else (other, counts.column)
        try:
            people, shares = CountColumn.read(wide, plan, part), shares_in(wide, plan, rate)[0]
        except InputError:
            continue
        known = rows[~(people.hidden | people.wrong | np.isnan(shares))[rows]]
        # A whole step, since some tables cut a rate short and do not round it.
        differs = np.abs(people.people[known] / total[known] - shares[known]) > _step(shares[known]) + 1e-9
        agreeing = np.unique(people.people[known[~differs]])
        is_its_rate = other == counts.rate or (len(agreeing) >= _FEWEST_AGREEING and differs.mean() < 0.5)
        if is_its_rate and differs.any():
            yield _disagreement(wide, people, total, rate, known[differs].tolist(), used=counts.column)


def _disagreement(wide: Table, part: CountColumn, total: IntArray, rate: str, rows: list[int], used: str) -> str:
    examples = "; ".join(
        f"on {wide.place(row)}, {part.people[row]:,} of {total[row]:,} is "
        f"{format_value(part.people[row] / total[row], 'share')}, against “{wide.text(rate, row)}”"
        for row in rows[:3]
    )
    return f"“{part.name}” and “{rate}” disagree in {plural(len(rows), 'row')}: {examples}. The audit uses “{used}”."


def _step(shares: FloatArray) -> float:
    """The last decimal place that the rates use, which is a whole per cent at the coarsest."""
    shares = shares[~np.isnan(shares)]
    places = (p for p in range(2, _MOST_DECIMALS) if np.allclose(shares, shares.round(p), rtol=0, atol=1e-12))
    return 10.0 ** -next(places, _MOST_DECIMALS)
