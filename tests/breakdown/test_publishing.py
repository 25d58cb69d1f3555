"""What is withheld in one segment must not follow from the others and the whole."""

import itertools

import numpy as np
import pandas as pd
import pytest

from fairdash import run_audit
from fairdash.export.publication.suppression import suppress
from fairdash.metrics import registry
from fairdash.views.breakdown import periods, segments, stages
from fairdash.views.gaps import local_law_144

THRESHOLD = 10
PLAN = {"protected": ["race", "sex"], "positive_is": "favourable", "decision": {"column": "hired"}}
LAW = {"local_law_144": {"sex": "sex", "race": "race"}}
ASKED = [metric.key for metric in registry.METRICS if "segment" in metric.repeated_for]
ASKED += [*segments.SEGMENTS.metrics, *periods.PERIODS.metrics, *stages.STAGES.metrics]


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 4))])
def test_no_small_cell_follows_from_the_published_counts(seed):
    draw = np.random.default_rng(seed)
    cells = pd.DataFrame(itertools.product("WXYZ", "ABC", "FM"), columns=["job", "race", "sex"])
    cells["people"] = np.where(cells["race"] == "A", 60, draw.choice([2, 4, 15, 25, 40, 50], len(cells)))
    cells.loc[(cells["job"] == "W") & (cells["race"] == "C"), "people"] = 3
    cells["hired"] = draw.binomial(cells["people"], 0.5)
    plan = PLAN | LAW | {"segments": {"by": ["job"]}, "decision": {"counts": {"positive": "hired", "total": "people"}}}
    published = suppress(run_audit(cells, plan, only=ASKED), THRESHOLD).audit

    def members(attribute, group, scope):
        wanted = dict(zip(attribute.split(" × "), group.split(" × "), strict=True)) | dict(scope or {})
        return (cells[list(wanted)] == pd.Series(wanted)).all(axis=1).to_numpy(float)

    # Any figure at all about a group in a segment is taken to give away its decisions.
    shown = [row for row in published.results if row.group and (row.value is not None or row.extra.get("count"))]
    known = np.unique([members(*names) for names in {(r.attribute, r.group, r.key.scope) for r in shown}], axis=0)
    assert sum(bool(row.scope) for row in shown) > 20
    small = [
        cell
        for grouping in ("race", "sex", "race × sex")
        for group in cells[grouping.split(" × ")].agg(" × ".join, axis=1).unique()
        for job in "WXYZ"
        if (cell := members(grouping, group, {"job": job})) @ cells["people"] < THRESHOLD
    ]
    assert small
    for cell in small:
        assert np.linalg.matrix_rank(np.vstack([known, cell])) > np.linalg.matrix_rank(known)


def test_a_small_highest_race_leaves_the_counts_and_says_that_the_rule_is_not_met(applicants, said):
    frame = applicants()
    frame.loc[:3, ["race", "hired"]] = "Native Hawaiian", 1
    published = suppress(run_audit(frame, PLAN | LAW, only=ASKED), THRESHOLD).audit
    shown = said(local_law_144.LOCAL_LAW_144.blocks(published))
    white = frame[frame["race"] == "White"]["hired"]
    assert f"White | {len(white):,} | {white.sum():,} | {white.mean():.1%} | withheld" in shown
    assert "these tables do not meet the city's rules" in shown


def test_the_views_draw_over_withheld_figures(applicants, said):
    frame = applicants(900).assign(seen=lambda rows: (rows["years"] > 2).astype(int))
    frame.loc[:3, ["job", "applied"]] = "Pilot", "2022-12-30"
    plan = PLAN | {"segments": {"by": ["job", "applied"], "period": "year", "change_on": "2024-01-01"}}
    plan["stages"] = [{"name": "Sift", "column": "seen"}, {"name": "Offer", "column": "hired"}]
    published = suppress(run_audit(frame, plan, only=ASKED), THRESHOLD).audit
    assert "Pilot" not in said(segments.SEGMENTS.blocks(published))
    assert "2022" not in said(periods.PERIODS.blocks(published))
    assert "Sift" in said(stages.STAGES.blocks(published))
