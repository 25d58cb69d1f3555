"""Bias and coverage of each way to estimate a gap from BISG probabilities, and what estimating costs in time.

Everything but the timing is seeded, so the table in docs/methods/estimated-groups.md can be reproduced exactly.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.costs import timed
from benchmarks.tables import show
from fairdash import run_audit
from fairdash.data.estimated.census import census_table
from fairdash.data.samples.car_loans import borrowers
from fairdash.metrics.gaps.estimated import METHODS

RECORDED = {"protected": ["group"], "positive_is": "adverse", "decision": {"column": "denied", "positive": [1]}}
ESTIMATED = RECORDED | {
    "protected": ["race"],
    "attributes": {"race": {"estimate": {"surname": "surname", "zip": "zip"}, "reference": "White"}},
}
GROUP_MEASURES = ["positive_rate", "rate_difference", "rate_ratio", "impact_ratio", "shortfall", "demographic_parity"]


def mostly_black_places() -> set[str]:
    """Those that hold five times as large a share of all Black people as of all White people."""
    places = census_table("ZIP code")
    white, black = places.values.T[:2]
    return {key.zfill(5) for key in np.array(places.keys.to_pylist())[black > 5 * white]}


def accuracy(runs: int, by_group: float, by_place: float, rng: np.random.Generator) -> list[list[str]]:
    everyone, marked = borrowers(400_000, rng), mostly_black_places()
    everyone["chance"] = 0.2 + by_group * (everyone["group"] == "Black") + by_place * everyone["zip"].isin(marked)
    rates = everyone.groupby("group")["chance"].mean()
    truth, found = rates["Black"] - rates["White"], {form: [] for form in METHODS}
    for _ in range(runs):
        people = everyone.sample(5000, random_state=rng)
        people["denied"] = (rng.random(len(people)) < people["chance"]).astype(int)
        audit = run_audit(people, ESTIMATED, only=["estimated_gap"])
        for form, rows in found.items():
            rows.append(audit.find("estimated_gap", form, "race", "Black"))
    return [
        [
            f"{100 * truth:.1f}",
            METHODS[form],
            f"{100 * (np.mean([row.value for row in rows]) - truth):+.1f}",
            "" if form == "weighted" else f"{np.mean([row.low <= truth <= row.high for row in rows]):.0%}",
        ]
        for form, rows in found.items()
    ]


def cost(rows: int, rng: np.random.Generator) -> list[str]:
    """The same file is read each time, and the census tables afresh."""
    people = borrowers(rows, rng).assign(denied=rng.integers(2, size=rows))
    people["surname"] = pd.Series(census_table("surname").keys.to_pylist()).sample(rows, replace=True).str.title().array
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "people.csv"
        people.to_csv(path, index=False)

        def seconds(plan: dict) -> float:
            census_table.cache_clear()
            return timed(lambda: run_audit(path, plan, only=GROUP_MEASURES))[0]

        recorded, estimated = (min(seconds(plan) for _ in range(3)) for plan in (RECORDED, ESTIMATED))
    return [f"{rows:,}", f"{recorded:.2f} s", f"{estimated:.2f} s", f"{estimated / recorded:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    runs, rng = parser.parse_args().runs, np.random.default_rng(0)
    if runs:
        cases = {"Group alone": (0.2, 0.0), "Group and place": (0.1, 0.15)}
        rows = [[name, *row] for name, effects in cases.items() for row in accuracy(runs, *effects, rng)]
        show(["Decisions depend on", "True gap", "Method", "Bias", "Intervals that hold it"], rows)
    show(["Rows", "Recorded groups", "From names and ZIP codes", "Ratio"], [cost(1_000_000, rng)])


if __name__ == "__main__":
    main()
