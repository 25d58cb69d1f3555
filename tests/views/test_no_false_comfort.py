"""No reassuring sentence, on a page or in an export, is contradicted by a figure of the same audit."""

import io
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest

from fairdash import Plan, run_audit
from fairdash.export.documents.brief import brief_document
from fairdash.export.documents.report import report_document
from fairdash.export.workbook import workbook
from fairdash.metrics import registry
from fairdash.views.gaps import impact, parity
from fairdash.views.like_with_like import strata
from fairdash.views.overview import summary
from fairdash.views.scores import thresholds

HARMS = ["none", "everyone", "rare", "opposite jobs", "one tail", "one mistake", "small group", "job mix"]
QUICK = [metric.key for metric in registry.METRICS if metric.pace == "quick"]
GAPS_IN_POINTS = ("rate_difference", "stratified_difference", "stratum_difference", "tail_difference", "ks")


def harmed_audit(seed):
    """One kind of harm to group B, or none, under a set-up that varies with the seed."""
    generator, harm = np.random.default_rng(seed), HARMS[seed % len(HARMS)]
    size = int(generator.choice([300, 3000, 12_000])) if seed >= len(HARMS) else 12_000
    shares = [0.7, 8 / size, 0.3 - 8 / size] if harm == "small group" else [0.5, 0.3, 0.2]
    group = generator.choice(["A", "B", "C"], size, p=shares)
    in_b = group == "B"
    first_job = generator.random(size) < np.where(in_b & (harm == "job mix"), 0.15, 0.5)
    merit = generator.normal(size=size)
    outcome = merit + generator.normal(size=size) > 0
    penalty = {
        "everyone": generator.uniform(0.1, 0.6),
        "rare": 0.6,
        "small group": 3,
        "opposite jobs": np.where(first_job, 0.8, -0.8),
        "one tail": 2 * (merit < -0.3),
        "one mistake": np.where(outcome, 0.7, -0.7),
    }.get(harm, 0)
    score = (merit - in_b * penalty + (harm == "job mix") * first_job).round(1)
    frame = pd.DataFrame({"group": group, "job": np.where(first_job, "x", "y"), "score": score, "outcome": outcome * 1})
    cutoff, is_adverse = -2.4 if harm == "rare" else 0, generator.random() < 0.5
    plan = Plan(
        protected=["group"],
        positive_is="adverse" if is_adverse else "favourable",
        score={"column": "score", "cutoff": cutoff, "positive_when": "<" if is_adverse else ">="},
        outcome={"column": "outcome", "positive": ["0" if is_adverse else "1"]},
        strata=["job"],
    )
    # Of 300 people, too little could be published for there to be a brief.
    return run_audit(frame, plan, only=QUICK), 10 if harm == "small group" and size > 300 else 0


def clearly_large(row):
    if row.low is None or row.high is None:
        return False
    if row.metric in GAPS_IN_POINTS:
        return row.low > 0.1 or row.high < -0.1
    sides = [(row.low, row.high), (row.extra.get("other_side_low"), row.extra.get("other_side_high"))]
    return row.metric == "rate_ratio" and any(None not in side and (side[0] > 1.25 or side[1] < 0.8) for side in sides)


def any_large_gap(audit):
    return any(map(clearly_large, audit.results))


def any_impact(audit):
    is_under = any(row.extra.get("under_four_fifths") for row in audit.select("impact_ratio"))
    return is_under or any(map(clearly_large, audit.select("rate_ratio", "positive_rate")))


def no_gap_fades(audit):
    rows = [row for row in audit.select("stratified_difference") if row.value is not None]
    return all((row.high if row.extra["pooled"] > 0 else -row.low) > 0.1 for row in rows)


CONTRADICTED_WHEN = {
    r"no large gap": any_large_gap,
    r"No group is under four-fifths": any_impact,
    r"gap fades|Simpson's paradox": no_gap_fades,
    r"the same rate at every cutoff": lambda audit: any(row.value for row in audit.select("ks", "score")),
    r"Every row counts": lambda audit: bool(audit.input.left_out),
    r"is no finding": any_large_gap,
}


def every_text(audit, suppress_below, said):
    pages = [
        *summary.summary(audit),
        *impact.impact_blocks(audit, "group"),
        *(block for measure in parity.RATES_OF for block in parity.measure_blocks(audit, "group", measure)),
        *strata.strata_blocks(audit, "group"),
        *thresholds.summary_blocks(audit, "group"),
    ]
    exported = replace(audit, plan=audit.plan.replace(report={"suppress_below": suppress_below}))
    chapters = [*brief_document(exported).chapters, *report_document(exported).chapters]
    sheets = openpyxl.load_workbook(io.BytesIO(workbook(exported)), read_only=True)
    cells = [str(cell) for sheet in sheets for row in sheet.values for cell in row]
    return "\n".join([said(pages), *(said(chapter.blocks) for chapter in chapters), *cells])


def comforts_given(seeds, said):
    given = Counter()
    for seed in seeds:
        audit, suppress_below = harmed_audit(seed)
        text = every_text(audit, suppress_below, said)
        for comfort, is_contradicted in CONTRADICTED_WHEN.items():
            if line := re.search(f"^.*(?:{comfort}).*$", text, re.MULTILINE | re.IGNORECASE):
                given[comfort] += 1
                assert not is_contradicted(audit), f"Seed {seed}: {line[0]}"
    return given


@pytest.mark.slow
def test_no_reassurance_is_contradicted_by_a_figure(said):
    given = comforts_given(range(16), said)
    assert all(given[comfort] for comfort in list(CONTRADICTED_WHEN)[:3]), "The test must meet each main reassurance."
