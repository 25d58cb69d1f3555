"""False alarms and coverage with repeat rows, matched sets and sampling weights, where no group is treated differently.

Everything is seeded, so the figures in docs/validation.md can be reproduced exactly.
"""

import argparse
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.simulation import clear_gaps
from benchmarks.tables import show
from fairdash import run_audit

PLAN = {
    "protected": ["group"],
    "positive_is": "adverse",
    "strata": ["job"],
    "decision": {"column": "flagged", "positive": [1]},
    "outcome": {"column": "outcome", "positive": [1]},
    "attributes": {"group": {"reference": "A"}},
}
Draw = Callable[[np.random.Generator], pd.DataFrame]


def people(rng: np.random.Generator, sizes: tuple[int, ...], rate: float) -> pd.DataFrame:
    size = sum(sizes)
    return pd.DataFrame(
        {
            "unit": np.arange(size),
            "group": np.repeat(list("ABCD")[: len(sizes)], sizes),
            "job": rng.choice(["x", "y", "z"], size),
            "flagged": (rng.random(size) < rate).astype(int),
            "outcome": rng.integers(2, size=size),
        }
    )


def repeats(
    rng: np.random.Generator, sizes: tuple[int, ...], rate: float, rows: tuple[int, int], redrawn: float
) -> pd.DataFrame:
    """Each person has several rows, and some of those are decided afresh."""
    table = people(rng, sizes, rate)
    table = table.loc[table.index.repeat(rng.integers(*rows, len(table), endpoint=True))].reset_index(drop=True)
    afresh = (rng.random(len(table)) < rate).astype(int)
    return table.assign(flagged=np.where(rng.random(len(table)) < redrawn, afresh, table["flagged"]))


def weighted(rng: np.random.Generator, sizes: tuple[int, ...], rate: float) -> pd.DataFrame:
    return people(rng, sizes, rate).assign(weight=rng.lognormal(4, 1, sum(sizes)))


def areas(rng: np.random.Generator, count: int) -> pd.DataFrame:
    """A survey in which areas differ both in who lives there and in how often anyone is flagged."""
    table = weighted(rng, (2000, 600, 400), 0)
    homes = {group: rng.dirichlet(np.ones(count)) for group in "ABC"}
    area = np.concatenate([rng.choice(count, len(rows), p=homes[group]) for group, rows in table.groupby("group")])
    return table.assign(unit=area, flagged=(rng.random(len(table)) < rng.beta(3, 20, count)[area]).astype(int))


def pairs(rng: np.random.Generator) -> pd.DataFrame:
    table = people(rng, (200, 200), 0).assign(unit=np.tile(np.arange(200), 2))
    return table.assign(flagged=(rng.random(400) < rng.beta(0.2, 0.5, 200)[table["unit"]]).astype(int))


CLUSTER, WEIGHT = {"cluster": "unit"}, {"weight": "weight"}
CASES: dict[str, tuple[Draw, dict[str, str]]] = {
    "200 people, each four times": (partial(repeats, sizes=(100, 100), rate=0.5, rows=(4, 4), redrawn=0), CLUSTER),
    "15 against 500 with 1 to 8 rows each, 10% flagged": (
        partial(repeats, sizes=(500, 15), rate=0.1, rows=(1, 8), redrawn=0.2),
        CLUSTER,
    ),
    "Groups of 500, 100, 40 and 5 likewise, 2% flagged": (
        partial(repeats, sizes=(500, 100, 40, 5), rate=0.02, rows=(1, 8), redrawn=0.2),
        CLUSTER,
    ),
    "200 matched pairs": (pairs, CLUSTER),
    "600 rows with skewed weights": (partial(weighted, sizes=(300, 300), rate=0.4), WEIGHT),
    "Groups of 600, 60 and 20 likewise, 3% flagged": (partial(weighted, sizes=(600, 60, 20), rate=0.03), WEIGHT),
    "3,000 weighted rows in 31 areas": (partial(areas, count=31), CLUSTER | WEIGHT),
    "The same in 8 areas": (partial(areas, count=8), CLUSTER | WEIGHT),
}


def simulate(draw: Draw, keys: dict[str, str], runs: int, rng: np.random.Generator) -> tuple[float, float]:
    """The share of audits with any clear gap, and of differences whose interval holds the true 0."""
    alarms, covered = 0, []
    for _ in range(runs):
        audit = run_audit(draw(rng), PLAN | keys, only=["rate_difference", "stratified_difference"])
        alarms += bool(clear_gaps(audit))
        rows = audit.select("rate_difference", "positive_rate") + audit.select("stratified_difference")
        covered += [row.low <= 0 <= row.high for row in rows if row.low is not None]
    return alarms / runs, float(np.mean(covered))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=300)
    runs = parser.parse_args().runs
    rows = [
        [name, *(f"{share:.1%}" for share in simulate(draw, keys, runs, rng))]
        for (name, (draw, keys)), rng in zip(CASES.items(), np.random.default_rng(0).spawn(len(CASES)), strict=True)
    ]
    show(["No disparity", "Any clear gap", "Intervals that hold the truth"], rows)


if __name__ == "__main__":
    main()
