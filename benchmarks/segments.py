"""Fifty segments: what they cost, how often they raise a false alarm, and whether a gap in one is found."""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.costs import timed
from fairdash import Plan, run_audit
from fairdash.metrics import registry

SEGMENTS = 50
MOST_TIMES_AS_LONG = 3
MOST_FALSE_ALARMS = 0.05
MOST_POSSIBLE_GAPS = 0.3
PLANTED_IN = "job 7"
GROUP_MEASURES = [metric.key for metric in registry.METRICS if "segment" in metric.repeated_for] + ["rate_gap_spread"]
PLAN = Plan(
    protected=["race", "sex"],
    positive_is="favourable",
    decision={"column": "hired"},
    attributes={"race": {"reference": "A"}, "sex": {"reference": "male"}},
)
BY_JOB = PLAN.replace(segments={"by": ["job"]})


def applicants(rows: int, seed: int, *, planted: bool = False, repeats: int = 1) -> pd.DataFrame:
    """Jobs differ in size and in their rate, from 5% to 60%. A person's chance is the same in all their rows."""
    rng = np.random.default_rng(seed)
    shares, rates = np.linspace(3, 0.2, SEGMENTS), np.resize([0.05, 0.2, 0.6, 0.1, 0.4], SEGMENTS)
    job, person = rng.choice(SEGMENTS, rows, p=shares / shares.sum()), np.arange(rows) // repeats
    frame = pd.DataFrame(
        {
            "person": person,
            "job": np.char.add("job ", job.astype(str)),
            "applied": (np.datetime64("2022-01-01") + rng.integers(0, 730, rows)).astype(str),
            "race": rng.choice(list("ABCDE"), rows, p=[0.5, 0.25, 0.15, 0.07, 0.03])[person],
            "sex": rng.choice(["male", "female"], rows)[person],
        }
    )
    chance = rates[job] * (rng.choice([0.4, 1.6], rows)[person] if repeats > 1 else 1)
    if planted:
        chance = np.where((frame["job"] == PLANTED_IN) & (frame["sex"] == "female"), chance / 2, chance)
    return frame.assign(hired=(rng.random(rows) < chance).astype(int))


def cost(rows: int) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "applicants.csv")
        applicants(rows, seed=0).to_csv(path, index=False)

        def seconds(plan: Plan) -> float:
            return timed(lambda: run_audit(path, plan, only=GROUP_MEASURES).findings, clock=time.process_time)[0]

        whole, segmented = np.min([[seconds(PLAN), seconds(BY_JOB)] for _ in range(3)], axis=0)
    print(f"{rows:,} rows: {whole:.2f} s of CPU whole, {segmented:.2f} s in segments: {segmented / whole:.1f} times")
    return bool(segmented <= MOST_TIMES_AS_LONG * whole)


def false_alarms(audits: int, rows: int, name: str, plan: Plan, repeats: int = 1) -> bool:
    tests = [
        ("rate_gap_spread", "job"),
        ("rate_gap_spread", "applied"),
        ("rate_gap_trend", None),
        ("rate_gap_change", "change"),
    ]
    clear, possible, p = 0, 0, {test: [] for test in tests}
    for seed in range(audits):
        audit = run_audit(applicants(rows, seed, repeats=repeats), plan, only=["rate_difference", *dict(tests)])
        kinds = {finding.kind for finding in audit.findings}
        clear, possible = clear + ("clear gap" in kinds), possible + ("possible gap" in kinds)
        for test in tests:
            p[test] += [row.p for row in audit.select(*test) if row.p is not None]
    print(f"No disparity, {name}: a clear gap in {clear} of {audits} audits, and a possible one in {possible}")
    for (key, form), values in p.items():
        if values:
            print(f"  {key} {form or ''}: p < 0.05 in {np.mean(np.array(values) < 0.05):.1%} of {len(values)} tests")
    return clear <= MOST_FALSE_ALARMS * audits


def possible_gaps(audits: int) -> bool:
    """The share of fair systems that show one must not grow with the number of segments."""
    plan = BY_JOB.replace(
        protected=["sex"], attributes={}, decision={"counts": {"positive": "hired", "total": "people"}}
    )
    shares = []
    for segments in (2, 50, 500):
        cells = pd.MultiIndex.from_product([range(segments), ["male", "female"]], names=["job", "sex"]).to_frame()
        rng, rates, shown = np.random.default_rng(segments), np.resize([0.1, 0.3, 0.6], segments).repeat(2), 0
        for _ in range(audits):
            table = cells.assign(people=100, hired=rng.binomial(100, rates))
            shown += any(f.kind == "possible gap" for f in run_audit(table, plan, only=["rate_difference"]).findings)
        print(f"No disparity, {segments} segments: a possible gap in {shown} of {audits} audits")
        shares.append(shown / audits)
    return max(shares) <= MOST_POSSIBLE_GAPS


def planted_gaps(audits: int, rows: int) -> bool:
    named = 0
    for seed in range(audits):
        findings = run_audit(applicants(rows, seed, planted=True), BY_JOB, only=["rate_difference"]).findings
        named += any((f.kind, f.group) == ("clear gap", "female") and f"“{PLANTED_IN}”" in f.text for f in findings)
    print(f"Women's rate halved in one job: a clear gap names it in {named} of {audits} audits")
    return named >= 0.9 * audits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000, help="for the cost")
    parser.add_argument("--audits", type=int, default=100)
    arguments = parser.parse_args()
    passed = [cost(arguments.rows)]
    if audits := arguments.audits:
        monthly = {"by": ["job", "applied"], "period": "month", "change_on": "2023-03-15"}
        passed += [
            false_alarms(audits, 10_000, "50 jobs", BY_JOB),
            false_alarms(
                audits // 5,
                10_000,
                "with months, and 4 rows a person",
                PLAN.replace(segments=monthly, cluster="person"),
                4,
            ),
            possible_gaps(audits),
            planted_gaps(audits // 5, 10_000),
        ]
    raise SystemExit(not all(passed))


if __name__ == "__main__":
    main()
