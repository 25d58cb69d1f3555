"""How rows stand for people: counts, sampling weights and clusters."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.data.columns.cells import is_typed_number
from fairdash.data.columns.column import read_column
from fairdash.data.table import Table
from fairdash.errors import InputError
from fairdash.formatting import plural
from fairdash.plan import Plan
from fairdash.plan.keys import WHOLE_ROW

FEWEST_CLUSTERS = 5
ENOUGH_CLUSTERS = 30
_MOST_ALONE = 5_000_000


@dataclass(frozen=True, eq=False)
class Design:
    """Each array has an entry for every row, and is None where it would say nothing."""

    counts: IntArray | None = None
    """How many identical rows each one stands for."""
    weights: FloatArray | None = None
    """Sampling weights, with a mean of 1 over the people first read. They change estimates, and never head counts."""
    clusters: IntArray | None = None
    """Rows that share a code, from 0 up, are not independent."""

    @property
    def is_simple(self) -> bool:
        """Whether everyone is independent and counts equally, so that the exact tests apply."""
        return self.weights is None and self.clusters is None

    @property
    def masses(self) -> FloatArray | IntArray | None:
        """What each row weighs in an average: its count times its weight."""
        if self.weights is None:
            return self.counts
        return self.weights if self.counts is None else self.weights * self.counts

    def take(self, rows: IntArray | BoolArray) -> Design:
        return Design(
            counts=None if self.counts is None else self.counts[rows],
            weights=None if self.weights is None else self.weights[rows],
            clusters=None if self.clusters is None else self.clusters[rows],
        )


def read_design(table: Table, plan: Plan, rows: IntArray, counts: IntArray | None) -> Design:
    """The design of the rows audited. `counts` has already been narrowed to them."""
    return Design(counts, _read_weights(table, plan, rows, counts), _read_clusters(table, plan, rows, counts))


def _read_weights(table: Table, plan: Plan, rows: IntArray, counts: IntArray | None) -> FloatArray | None:
    if not plan.weight:
        return None
    weights = read_column(table, plan, plan.weight).plain_numbers()[rows]
    wrong = ~np.isfinite(weights) | (weights <= 0)
    if wrong.any():
        row = int(rows[wrong.argmax()])
        text = table.text(plan.weight, row)
        found = f"has “{text}”" if text else "has none"
        raise InputError(
            f"The weight column “{plan.weight}” must hold a positive number for every row audited, but "
            f"{table.place(row)} {found} ({plural(int(wrong.sum()), 'row')} in all). "
            "Correct the file, or leave those rows out with a filter."
        )
    if weights.min() == weights.max():
        return None
    scaled = weights / weights.max()
    return scaled / np.average(scaled, weights=counts)


def _read_clusters(table: Table, plan: Plan, rows: IntArray, counts: IntArray | None) -> IntArray | None:
    if not plan.cluster:
        return None
    codes = same_rows(table, rows) if plan.cluster == WHOLE_ROW else table.levels(plan.cluster).codes[rows]
    codes = codes.astype(np.int64)
    alone = without_cluster(table, plan, rows)
    codes[alone] = codes.max() + 1 + np.arange(np.count_nonzero(alone))
    is_used = np.bincount(codes) > 0
    found = int(is_used.sum())
    if found < FEWEST_CLUSTERS:
        raise InputError(
            f"“{plan.cluster}” puts the rows audited in only {plural(found, 'cluster')}, and too few clusters give no "
            f"honest interval: at least {FEWEST_CLUSTERS} are needed, and {ENOUGH_CLUSTERS} are better. To compare "
            "within each of a few places or jobs, use the column as a stratum instead."
        )
    if found == (len(rows) if counts is None else counts.sum()):
        return None
    return (np.cumsum(is_used) - 1)[codes]


def one_row_each_if_alone(
    table: Table, plan: Plan, rows: IntArray, counts: IntArray | None
) -> tuple[IntArray, IntArray | None]:
    """A row of several people who have no cluster becomes a row for each, since each stands alone."""
    if not plan.cluster or counts is None:
        return rows, counts
    alone = without_cluster(table, plan, rows)
    if (people := int(counts[alone].sum())) > _MOST_ALONE:
        raise InputError(
            f"“{plan.cluster}” is blank for {people:,} people, and at most {_MOST_ALONE:,} can each be a cluster of "
            "their own. Fill it in, or leave those rows out with a filter."
        )
    copies = np.where(alone, counts, 1)
    return np.repeat(rows, copies), np.repeat(counts // copies, copies)


def without_cluster(table: Table, plan: Plan, rows: IntArray) -> BoolArray:
    """Rows whose cluster is blank or marked as missing. Each is taken to stand alone."""
    assert plan.cluster is not None
    if plan.cluster == WHOLE_ROW:
        return np.zeros(len(rows), dtype=bool)
    return read_column(table, plan, plan.cluster).no_value[rows]


def same_rows(table: Table, rows: IntArray) -> IntArray:
    """A code for each row, shared only by rows that are alike in every column."""
    return combinations(_codes_of(table, column)[rows] for column in table.columns)


def cross_cells(table: Table, columns: Iterable[str]) -> IntArray:
    """Each row's cell in a cross table of these columns. With no columns, all rows share one."""
    return combinations([np.zeros(len(table), int), *(_codes_of(table, column) for column in columns)])


def _codes_of(table: Table, column: str) -> IntArray:
    # Typed numbers are alike exactly when their texts are, which are costly to write.
    if is_typed_number(table.frame[column]):
        return pd.factorize(table.frame[column], use_na_sentinel=False)[0]
    return table.distinct_texts(column)[0]


def combinations(columns: Iterable[IntArray]) -> IntArray:
    """A code for each combination of the columns' codes, in order of appearance."""
    codes, possible = np.zeros(1, dtype=np.int64), 1
    for column in columns:
        kinds = int(column.max(initial=0)) + 1
        if possible * kinds > np.iinfo(np.int64).max:
            codes, possible = pd.factorize(codes)[0], len(codes)
        codes, possible = codes * kinds + column, possible * kinds
    return pd.factorize(codes)[0]
