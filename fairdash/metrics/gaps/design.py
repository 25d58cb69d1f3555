"""What the auditor is told about clusters and weights."""

from collections.abc import Iterator

import numpy as np

from fairdash.data.dataset import Dataset
from fairdash.data.roles.design import ENOUGH_CLUSTERS, without_cluster
from fairdash.formatting import plural
from fairdash.plan.keys import WHOLE_ROW


def _cluster_count(data: Dataset) -> int:
    return data.people if data.design.clusters is None else int(np.count_nonzero(np.bincount(data.design.clusters)))


def _read_back(data: Dataset) -> Iterator[str]:
    plan, weights = data.plan, data.design.weights
    if plan.cluster:
        alike = "are exact copies" if plan.cluster == WHOLE_ROW else f"share a value of “{plan.cluster}”"
        are_counted = plan.unpivot and plan.count
        members = plural(data.people, "person", "people") if are_counted else plural(data.people, "row")
        yield (
            f"Rows that {alike} are not independent: {members} form {plural(_cluster_count(data), 'cluster')}, and "
            f"intervals allow for that.{'' if are_counted else ' Counts are of rows.'}"
        )
    if plan.weight and weights is None:
        yield f"Every weight in “{plan.weight}” is the same, so they change nothing."
    elif weights is not None:
        masses = data.row_masses
        worth = masses.sum() ** 2 / (masses * weights).sum()
        yield (
            f"Rates and averages are weighted by “{plan.weight}”. Counts are of the {plural(data.people, 'row')} in "
            f"the file, which tell about as much as {worth:,.0f} would if they counted equally."
        )


def _warnings(data: Dataset) -> Iterator[str]:
    if not data.plan.cluster:
        return
    if data.design.clusters is not None and (clusters := _cluster_count(data)) < ENOUGH_CLUSTERS:
        yield (
            f"“{data.plan.cluster}” makes only {clusters} clusters. With fewer than {ENOUGH_CLUSTERS}, intervals are "
            "wide and only approximate."
        )
    if alone := data.people_in(without_cluster(data.table, data.plan, data.rows)):
        yield f"“{data.plan.cluster}” has no value in {plural(alone, 'row')}, each taken as a cluster of its own."


READ_BACK = (_read_back,)
DATA_CHECKS = (_warnings,)
