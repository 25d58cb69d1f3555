"""How often R²_prot's plausible range holds a known answer on real features, and how wide it is."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.known_shares import SIZES, TUNED_ON, Case, cases
from benchmarks.protected_share import rmse
from benchmarks.tables import show
from fairdash.stats.scores.protected_share.estimate import ShareEstimate
from fairdash.stats.scores.protected_share.forest import forest_share
from fairdash.stats.scores.protected_share.plausible import plausible_range
from fairdash.stats.scores.protected_share.strength import WEAK_BELOW, is_poorly_determined

PUBLISHED_SEEDS = [7, 8, 9, 10, 11, 12]
"""The estimator and its range were tuned on other seeds."""


def measure(case: Case, with_forests: bool) -> dict[str, object]:
    estimate = ShareEstimate(case.people)
    share = plausible_range(estimate, estimate.ceiling())
    return {
        "file": case.file,
        "mechanism": case.mechanism,
        "rows": len(case.people.score),
        "truth": case.true_share,
        "true_auc": case.true_auc,
        "value": share.value,
        "low": share.low,
        "high": share.high,
        "forests": forest_share(case.people) if with_forests else np.nan,
        "found": estimate.proxy_found,
        "poor": is_poorly_determined(estimate),
    }


def summarise(runs: pd.DataFrame) -> None:
    is_null = runs["mechanism"].str.startswith("nothing")
    real, null = runs[~is_null], runs[is_null]
    strong = real["true_auc"] >= WEAK_BELOW["auc"]
    parts = {
        "All with a proxy": real,
        "Shown as a figure: a proxy found, and not weak": real[real["found"] & ~real["poor"]],
        "Called poorly determined": real[real["poor"]],
        "Proxy missed": real[~real["found"] & ~real["poor"]],
        "True AUC of 0.65 or more": real[strong],
        "The same, 3,000 people or more": real[strong & (real["rows"] >= 3_000)],
        "The same, fewer": real[strong & (real["rows"] < 3_000)],
        "True AUC under 0.65": real[~strong],
        **dict(iter(real.groupby("file"))),
        "No proxy exists": null,
    }
    rows = []
    for title, part in parts.items():
        if len(part):
            holds = part["truth"].between(part["low"] - 1e-9, part["high"]).mean()
            width = (part["high"] - part["low"]).median()
            errors = (rmse(part[column] - part["truth"]) for column in ("value", "forests"))
            rows.append([title, len(part), f"{holds:.1%}", f"{width:.3f}", *(f"{error:.3f}" for error in errors)])
    show(["Cases", "Count", "Range holds the truth", "Median width", "RMSE", "Forests' RMSE"], rows)
    print(f"False proxies: {null['found'].sum()} of {len(null)}. Largest null figure: {null['value'].max():.3f}.")
    print(f"Null cases whose range was left open: {null['poor'].sum()}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=PUBLISHED_SEEDS)
    parser.add_argument("--no-forests", action="store_true", help="leave out the second opinion, for speed")
    parser.add_argument("--save", type=Path, help="a CSV file for every case's figures")
    parser.add_argument("--tuned", action="store_true", help="use the files that it was tuned on, and not the others")
    options = parser.parse_args()
    files = [name for name in SIZES if (name in TUNED_ON) == options.tuned]
    every_case = (case for seed in options.seeds for case in cases(seed, files))
    runs = pd.DataFrame(measure(case, not options.no_forests) for case in every_case)
    if options.save:
        runs.to_csv(options.save, index=False)
    summarise(runs)


if __name__ == "__main__":
    main()
