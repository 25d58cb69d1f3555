"""A column that is the sum, difference, product or ratio of other columns and numbers."""

from __future__ import annotations

from functools import reduce
from typing import NamedTuple

import numpy as np
import pandas as pd

from fairdash.arrays import FloatArray
from fairdash.data.columns.column import read_column
from fairdash.data.columns.values import tally
from fairdash.data.roles.counts import CountColumn
from fairdash.data.table import Table
from fairdash.errors import InputError
from fairdash.formatting import plural
from fairdash.plan import Plan
from fairdash.plan.preparation import DerivedColumn

_OPERATIONS = {
    "sum": (np.add, "plus"),
    "difference": (np.subtract, "less"),
    "product": (np.multiply, "times"),
    "ratio": (np.divide, "divided by"),
}
_DIGITS = 13


class Calculated(NamedTuple):
    cells: pd.Series
    how: str
    warnings: list[str]


def is_head_count(plan: Plan, name: str) -> bool:
    """Whether a column counts people, so that 1,234 in its sources is thousands."""
    counts = [role.counts for role in (plan.decision, *plan.stages) if role and role.counts]
    return name == plan.count or any(name in (each.positive, each.total) for each in counts)


def calculate(table: Table, plan: Plan, name: str, column: DerivedColumn) -> Calculated:
    """Empty wherever a term has no number: a gap in the file is never taken for 0."""
    ((operation, terms),) = column.arithmetic.items()
    apply, word = _OPERATIONS[operation]
    adds_counts = operation in ("sum", "difference") and is_head_count(plan, name)
    warnings: list[str] = []

    def numbers(source: str) -> FloatArray:
        read = read_column(table, plan, source)
        values = read.plain_numbers(counts=adds_counts)
        if np.isnan(values).all():
            raise InputError(f"“{source}” holds no numbers, so “{name}” cannot be worked out from it.")
        if (unread := np.isnan(values) & ~read.no_value).any():
            warnings.append(f"“{name}” has no number where “{source}” has none: {tally(table, source, unread)}.")
        return values

    operands = [numbers(term) if isinstance(term, str) else np.full(len(table), term) for term in terms]
    with np.errstate(all="ignore"):
        values = reduce(apply, operands)
        size = np.max(np.abs(operands), axis=0) if operation in ("sum", "difference") else np.abs(values)
        values = _without_binary_residue(values, size)
    if operation == "ratio" and (by_zero := operands[1] == 0).any():
        warnings.append(
            f"“{name}” is left empty in {plural(int(by_zero.sum()), 'row')} where it would divide by zero, as "
            f"“{terms[1]}” is 0, first on {table.place(int(by_zero.argmax()))}."
        )
    cells = pd.Series(np.where(np.isfinite(values), values, np.nan))
    if adds_counts and cells.hasnans:
        cells = _with_hidden_counts(table, plan, column, cells)
    how = f" {word} ".join(f"“{term}”" if isinstance(term, str) else f"{term:,.15g}" for term in terms)
    return Calculated(cells, how, warnings)


def _without_binary_residue(values: FloatArray, size: FloatArray) -> FloatArray:
    """So that 0.07 times 100 is a whole number, and 0.3 less 0.1 meets a cutoff of 0.2."""
    scale = 10.0 ** np.clip(_DIGITS - np.ceil(np.log10(size)), 0, 22)
    return np.where(size > 1e-9, np.round(values * scale) / scale, values) + 0.0


def _with_hidden_counts(table: Table, plan: Plan, column: DerivedColumn, cells: pd.Series) -> pd.Series:
    """Counts of which one is hidden add up to a range, which is written as a table would write it."""
    terms = column.sum or column.difference
    read = [CountColumn.read(table, plan, term) if isinstance(term, str) else term for term in terms]
    ends = [np.array([one.fewest, one.most] if isinstance(one, CountColumn) else [[one], [one]]) for one in read]
    if column.difference:
        ends[1:] = [-both[::-1] for both in ends[1:]]
    fewest, most = np.maximum(reduce(np.add, ends), 0)
    is_wrong = np.any([term.wrong for term in read if isinstance(term, CountColumn)], axis=0)
    texts = cells.map("{:.0f}".format, na_action="ignore").fillna("").astype("str")
    for row in np.flatnonzero(cells.isna() & ~is_wrong).tolist():
        texts[row] = f"{fewest[row]:.0f}-{most[row]:.0f}" if np.isfinite(most[row]) else f"{fewest[row]:.0f}+"
    return texts
