"""Unpivoted rows that are not independent: an area's residents, who share its price, and the people of a pair."""

from __future__ import annotations

import numpy as np

from fairdash.data.columns.column import read_column
from fairdash.data.roles.design import FEWEST_CLUSTERS
from fairdash.data.table import Table
from fairdash.plan import Plan
from fairdash.plan.tables import SOURCE_ROW


def with_source_rows_as_clusters(table: Table, plan: Plan) -> Plan:
    """Unless the plan names a cluster. A million residents of a hundred areas give a hundred prices."""
    if not plan.unpivot or plan.cluster or plan.decision_counts:
        return plan
    source_rows = len(table) // len(plan.unpivot.groups)
    is_of_matched_people = not plan.count and not plan.weight
    has_one_price = _shares_a_score(plan) and not _tallies_scores(table, plan, source_rows)
    if source_rows >= FEWEST_CLUSTERS and (is_of_matched_people or has_one_price):
        return plan.replace(cluster=SOURCE_ROW)
    return plan


def is_of_areas(plan: Plan) -> bool:
    """Whether each cluster is an area, with one price for its residents of every group."""
    return bool(plan.cluster and (plan.count or plan.weight)) and _shares_a_score(plan)


def _shares_a_score(plan: Plan) -> bool:
    return bool(plan.unpivot and plan.score and not _varies_by_group(plan, plan.score.column))


def _varies_by_group(plan: Plan, name: str) -> bool:
    assert plan.unpivot is not None
    varying = set(plan.unpivot.made)
    for derived, column in plan.columns.items():
        if not varying.isdisjoint(column.sources()):
            varying.add(derived)
    return name in varying


def _tallies_scores(table: Table, plan: Plan, source_rows: int) -> bool:
    """A row for each step of a scale, such as deciles 1 to 10, counts people who were each scored alone."""
    assert plan.score is not None
    if plan.score.column not in table.columns or plan.score.unit:
        return False
    steps = np.diff(np.sort(read_column(table, plan, plan.score.column).numbers()[:source_rows]))
    return bool(len(steps) and steps[0] > 0 and np.allclose(steps, steps[0]))
