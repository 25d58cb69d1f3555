"""Rows of a counts file that add up other rows, found by their arithmetic and so in any language."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairdash.arrays import BoolArray, IntArray
from fairdash.data.columns.values import match_key
from fairdash.data.table import Table
from fairdash.plan import Plan
from fairdash.plan.preparation import Condition

TOTAL_WORDS = frozenset({"total", "totals", "all", "overall", "grand total", "subtotal", "sum"})
_SUMS_BEYOND_CHANCE = 4


@dataclass(frozen=True, eq=False)
class Total:
    column: str
    value: str
    rows: BoolArray
    is_certain: bool
    """False where round or few numbers could add up by chance, as when one group is half of everyone."""


def find_totals(table: Table, plan: Plan, people: IntArray, within: BoolArray) -> list[Total]:
    """Values whose rows hold as many people as the rest of their column, for every group and result."""
    results = [role.column for role in (plan.decision, plan.score, plan.outcome) if role]
    roles = [name for name in dict.fromkeys([*plan.protected, *plan.strata, *results]) if name in table.columns]
    others = [name for name in table.columns if name not in roles and name != plan.count]
    found: list[Total] = []
    for name in (*roles, *others):
        is_chosen_by_hand = name in plan.filter and not isinstance(plan.filter[name], Condition)
        is_a_count = name in others and table.is_numeric(name)
        if is_chosen_by_hand or is_a_count:
            continue
        # A filter may hide a fault that spoils the sums, or some of the rows that they add up.
        for counted in (people * within, people):
            total = _total_in(table, plan, name, [role for role in roles if role != name], counted)
            if total and (total.rows & within).any() and not any((total.rows == seen.rows).all() for seen in found):
                found.append(total)
    return found


def _total_in(table: Table, plan: Plan, name: str, roles: list[str], people: IntArray) -> Total | None:
    codes = table.distinct_texts(name)[0]
    sizes = np.bincount(codes, people)
    parts = np.count_nonzero(sizes) - 1
    if parts < 2 or 2 * sizes.max() != sizes.sum():
        return None
    rows = codes == sizes.argmax()
    cells = pd.Series(people).groupby([table.distinct_texts(role)[0] for role in roles] or np.zeros(len(rows))).ngroup()
    sums = np.bincount(cells, people * rows)
    if not np.array_equal(sums, np.bincount(cells, people * ~rows)):
        return None
    value, sums = table.text(name, int(rows.argmax())), sums[sums > 0]
    is_named = match_key(value) in TOTAL_WORDS
    has_many_sums = len(sums) >= _SUMS_BEYOND_CHANCE and name not in plan.protected
    has_uneven_parts = len(np.unique(sizes[sizes > 0])) > 2
    has_exact_sums = len(np.unique(sums[(sums > 20) & (sums % 5 > 0)])) >= 2
    return Total(name, value, rows, is_named or has_many_sums or (has_uneven_parts and has_exact_sums))
