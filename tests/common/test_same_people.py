"""The same people give the same figures, however their rows are arranged, counted or read."""

from dataclasses import replace

import numpy as np
import pytest

from fairdash.data.beyond_memory import counting
from fairdash.engine.batch import compute, open_context
from fairdash.metrics.base import Need
from fairdash.progress import ignore_progress
from tests.common.checks import audit_of, differences
from tests.common.recipes.rows import count
from tests.common.studies import PEOPLE, build


@pytest.mark.parametrize("design", [("weight",), ("weight", "cluster")], ids="+".join)
def test_the_order_of_rows_changes_no_figure(design, tmp_path):
    study = build([*design, "features", "intersections", "price", "outcome", "strata", "controls"], "adverse")
    audit, shuffled = (audit_of(study, tmp_path, shuffled=shuffled)[0] for shuffled in (False, True))
    assert audit.select("hidden_subgroup") and differences(audit, shuffled) == []


@pytest.mark.slow
def test_nor_any_figure_of_a_slow_measure(tmp_path):
    study = build(["weight", "cluster", "features", "cutoff", "outcome"], "favourable")
    # Many people then look alike, and only their weights and clusters can put them in order.
    study.table = study.table.assign(savings=study.table["savings"].round(), score=study.table["score"].round(-1))
    study.plan["model"] = {"stand_in": True}
    audit, shuffled = (audit_of(study, tmp_path, shuffled=shuffled, only=None)[0] for shuffled in (False, True))
    assert audit.select("stand_in_risk") and differences(audit, shuffled) == []


def _without_rows(audit, counted):
    """Less the figures that a counts file says it cannot give."""
    needing = {(row.metric, row.form) for row in counted.results if Need.ROWS.value in (row.note or "")}
    kept = (row for row in audit.results if row.metric in counted.computed and (row.metric, row.form) not in needing)
    return replace(audit, results=tuple(kept))


@pytest.mark.parametrize(
    "design", [("cluster",), ("probabilities",), ("probabilities", "weight", "cluster")], ids="+".join
)
def test_counts_give_the_figures_of_their_rows(design, tmp_path):
    study = build([*design, "price", "strata", "controls", "outcome"], "favourable")
    study.table = study.table.round({"rate": 0, "experience": 0})
    if "cluster" in design:
        study.table.loc[::3, "branch"] = ""
    rows = audit_of(study, tmp_path)[0]
    count(study)
    counted = audit_of(study, tmp_path)[0]
    assert len(study.table) < PEOPLE
    assert differences(_without_rows(rows, counted), _without_rows(counted, counted)) == []


@pytest.mark.parametrize("branches", ["some blank", "all different"])
def test_duckdb_gives_the_figures_of_a_file_in_memory(branches, tmp_path, monkeypatch):
    pytest.importorskip("duckdb")
    monkeypatch.setattr(counting, "MOST_DISTINCT_NUMBERS", 50)
    study = build(["weight", "cluster", "intersections", "stages", "price"], "favourable")
    if branches == "some blank":
        study.table.loc[::3, "branch"] = ""
    else:
        study.table["branch"] = np.arange(PEOPLE)
    wanted = ["rate_difference", "demographic_parity", "score_difference", "hidden_subgroup", "interaction"]
    path, plan = study.write(tmp_path)
    with open_context(counting.group_in_engine(path, plan, ignore_progress, always=True), plan) as context:
        grouped = compute(context, wanted)
    # Scores that were counted in bands have no median.
    found = differences(audit_of(study, tmp_path, only=wanted)[0], grouped)
    assert grouped.computed and [line for line in found if "median_difference" not in line] == []
