"""Rows of a counts file that add up other rows, found by their arithmetic and so in any language."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fairdash.arrays import BoolArray, IntArray
from fairdash.data.columns.filters import is_filtered_by_list
from fairdash.data.columns.values import match_key, rows_holding
from fairdash.data.roles.design import cross_cells
from fairdash.data.table import Table
from fairdash.plan import Plan

TOTAL_WORDS = frozenset({"total", "totals", "all", "overall", "grand total", "subtotal", "sum"})
_SUMS_BEYOND_CHANCE = 4
_NEARLY = 0.15
"""A published total may be rounded, or hold people who are in none of its parts."""


@dataclass(frozen=True, eq=False)
class Total:
    column: str
    value: str
    rows: BoolArray
    is_certain: bool
    """False where round or few numbers could add up by chance, as when one group is half of everyone."""


def find_totals(table: Table, plan: Plan, people: IntArray, within: BoolArray) -> list[Total]:
    """Values whose rows hold as many people as the rest of their column, for every group and result."""
    named = dict.fromkeys([*plan.protected, *plan.strata, *plan.result_columns])
    roles = [name for name in named if name in table.columns]
    others = [name for name in table.columns if name not in roles and name != plan.count]
    found: list[Total] = []
    for name in (*roles, *others):
        is_a_count = name in others and table.is_numeric(name)
        if is_filtered_by_list(plan, name) or is_a_count:
            continue
        # A filter may hide a fault that spoils the sums, or some of the rows that they add up.
        for counted in (people * within, people):
            total = _total_in(table, plan, name, [role for role in roles if role != name], counted)
            if total and (total.rows & within).any() and not any((total.rows == seen.rows).all() for seen in found):
                found.append(total)
    return found


def find_margins(table: Table, plan: Plan, people: IntArray) -> BoolArray:
    """The margins of a cross table: rows that say "Total", or nothing, under some columns, and add up the rest."""
    by = [name for name in plan.grouping_columns if name in table.columns]
    margins = np.zeros(len(table), bool)
    if not (free := [name for name in by if not is_filtered_by_list(plan, name)]):
        return margins
    named, blank = (
        np.column_stack([rows_holding(table, name, words) for name in free]) for words in (sorted(TOTAL_WORDS), [""])
    )
    summed = named | blank
    inner = people * ~summed.any(axis=1)
    for pattern in np.unique(summed[summed.any(axis=1) & (people > 0)], axis=0):
        rows, over = (summed == pattern).all(axis=1), set(np.compress(pattern, free))
        cells = cross_cells(table, [name for name in (*by, *plan.result_columns) if name not in over])
        sums, parts = np.bincount(cells, people * rows), np.bincount(cells, inner)
        if named[rows].any(axis=1).all():
            adds_up = abs(sums.sum() - parts[sums > 0].sum()) <= _NEARLY * sums.sum()
        else:
            adds_up = np.array_equal(sums, parts) and len(np.unique(sums[sums > 0])) >= 2 and len(by) > 1
        margins |= rows & adds_up
    return margins


def _total_in(table: Table, plan: Plan, name: str, roles: list[str], people: IntArray) -> Total | None:
    codes = table.distinct_texts(name)[0]
    sizes = np.bincount(codes, people)
    parts = np.count_nonzero(sizes) - 1
    if parts < 2 or 2 * sizes.max() != sizes.sum():
        return None
    rows = codes == sizes.argmax()
    cells = cross_cells(table, roles)
    sums = np.bincount(cells, people * rows)
    if not np.array_equal(sums, np.bincount(cells, people * ~rows)):
        return None
    value, sums = table.text(name, int(rows.argmax())), sums[sums > 0]
    is_named = match_key(value) in TOTAL_WORDS
    has_many_sums = len(sums) >= _SUMS_BEYOND_CHANCE and name not in plan.protected
    has_uneven_parts = len(np.unique(sizes[sizes > 0])) > 2
    has_exact_sums = len(np.unique(sums[(sums > 20) & (sums % 5 > 0)])) >= 2
    return Total(name, value, rows, is_named or has_many_sums or (has_uneven_parts and has_exact_sums))
