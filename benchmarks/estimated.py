"""Bias and coverage of each way to estimate a gap from BISG probabilities, and what estimating costs in time.

Everything but the timing is seeded, so the figures in docs/methods/estimated-groups.md can be reproduced exactly.
"""

import argparse
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from benchmarks.costs import timed
from benchmarks.tables import show
from fairdash import Plan, run_audit
from fairdash.data.dataset import Dataset, prepare
from fairdash.data.estimated.census import census_table
from fairdash.data.estimated.groups import estimate_attribute
from fairdash.data.estimated.membership import Membership
from fairdash.data.reading import table_from_frame
from fairdash.data.samples.car_loans import borrowers
from fairdash.metrics.base import Result
from fairdash.metrics.context import Context
from fairdash.metrics.gaps.estimated import METHODS
from fairdash.metrics.registry import metric

RECORDED = {"protected": ["group"], "positive_is": "adverse", "decision": {"column": "denied", "positive": [1]}}
ESTIMATED = RECORDED | {
    "protected": ["race"],
    "attributes": {"race": {"estimate": {"surname": "surname", "zip": "zip"}, "reference": "White"}},
}
GROUP_MEASURES = ["positive_rate", "rate_difference", "rate_ratio", "impact_ratio", "shortfall", "demographic_parity"]
AUDITED = 5000
Given = Literal["names", "probabilities", "probabilities and place"]


def population(rng: np.random.Generator) -> tuple[pd.DataFrame, Dataset]:
    """A marked place holds five times as large a share of all Black people as of all White people."""
    everyone, places = borrowers(200_000, rng), census_table("ZIP code")
    white, black = places.values.T[:2]
    marked = {key.zfill(5) for key in np.array(places.keys.to_pylist())[black > 5 * white]}
    is_black = everyone["group"] == "Black"
    everyone["subprime"] = rng.random(len(everyone)) < 0.15 + 0.45 * is_black
    plan = Plan(**ESTIMATED, strata=["subprime"])
    data = prepare(table_from_frame(everyone.assign(denied=everyone.index % 2), plan.file), plan)
    telling_name = everyone["surname"].isin(["Washington", "Jefferson", "Banks", "Jackson"])
    return everyone.assign(black=is_black, marked=everyone["zip"].isin(marked), telling_name=telling_name), data


def true_gap(people: pd.DataFrame, chance: pd.Series) -> float:
    return chance[people["black"]].mean() - chance[people["group"] == "White"].mean()


def samples(chance: pd.Series, runs: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Who is audited, and which of them are denied."""
    rng = np.random.default_rng(1)
    for _ in range(runs):
        drawn = rng.choice(len(chance), AUDITED, replace=False)
        yield chance.index.to_numpy()[drawn], (rng.random(AUDITED) < chance.to_numpy()[drawn]).astype(np.int8)


def measured(key: str, data: Dataset, chance: pd.Series, runs: int, given: Given = "names") -> list[Result]:
    """One measure's rows for Black people in every sample. The names are looked up once for them all."""
    found = []
    for rows, denied in samples(chance, runs):
        race = estimate_attribute(data.table, data.plan, "race", rows, None)
        if given != "names":
            places = data.table.levels("zip").codes[rows] if given == "probabilities and place" else None
            race = replace(race, membership=Membership(race.membership.probabilities, places=places))
        sample = replace(data, rows=rows, attributes=(race,), decision=denied)
        found += [row for row in metric(key).compute(Context(sample)) if getattr(row, "group", None) == "Black"]
    return found


def summary(rows: list[Result], truth: float) -> list[str]:
    """The bias, the share of intervals that hold the truth, and their mean width."""
    value, low, high = np.array([(row.value, row.low, row.high) for row in rows], float).T
    bias = f"{100 * (value.mean() - truth):+.1f}"
    if np.isnan(low).all():
        return [bias, "", ""]
    return [bias, f"{np.mean((low <= truth) & (truth <= high)):.0%}", f"{100 * np.mean(high - low):.1f}"]


def accuracy(everyone: pd.DataFrame, data: Dataset, runs: int) -> Iterator[list[str]]:
    by_group = 0.2 + 0.2 * everyone["black"]
    by_place = 0.2 + 0.1 * everyone["black"] + 0.15 * everyone["marked"]
    by_name = 0.2 + 0.1 * everyone["black"] + 0.15 * everyone["telling_name"]
    applies = ~everyone["black"] | (everyone.index % 2 == 0)
    both = ("regression", "without_place")
    cases = [
        ("Group alone", by_group, "names", METHODS),
        ("Group and place", by_place, "names", METHODS),
        ("Group and place", by_place, "probabilities and place", both[:1]),
        ("Group and place", by_place, "probabilities", both[:1]),
        ("Group and surname", by_name, "names", both),
        ("Group, half of which never applies", by_group[applies], "names", both[:1]),
    ]
    for name, chance, given, forms in cases:
        found = measured("estimated_gap", data, chance, runs if forms is METHODS else runs // 2, given)
        truth = true_gap(everyone.loc[chance.index], chance)
        for form in forms:
            yield [name, given, f"{100 * truth:.1f}", form, *summary([row for row in found if row.form == form], truth)]


def like_with_like(everyone: pd.DataFrame, data: Dataset, runs: int) -> Iterator[list[str]]:
    """Black people are steered to a product that is refused more often. The figure is of being approved."""
    for planted in (0.0, 0.15):
        chance = 0.1 + 0.3 * everyone["subprime"] + planted * everyone["black"]
        figures = summary(measured("stratified_difference", data, chance, runs), -planted)
        yield ["Group and product", "names", f"{0 - 100 * planted:.1f}", "within strata", *figures]


def never_selected(everyone: pd.DataFrame, runs: int) -> str:
    clear = 0
    for rows, denied in samples(0.7 + 0.3 * everyone["black"], runs):
        audit = run_audit(
            everyone.loc[rows, ["surname", "zip"]].assign(denied=denied), ESTIMATED, only="rate_difference"
        )
        clear += any((finding.kind, finding.group) == ("clear gap", "Black") for finding in audit.findings)
    return f"A group that is never selected, against 30%, is a clear gap in {clear} of {runs} audits."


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
    parser.add_argument("--runs", type=int, default=200, help="for the first two cases; the others have half as many")
    parser.add_argument("--rows", type=int, default=1_000_000, help="for the timing; 0 skips it")
    arguments = parser.parse_args()
    if runs := arguments.runs:
        everyone, data = population(np.random.default_rng(0))
        rows = [*accuracy(everyone, data, runs), *like_with_like(everyone, data, runs // 2)]
        show(["Decisions depend on", "Given", "True gap", "Method", "Bias", "Coverage", "Width"], rows)
        print(never_selected(everyone, runs // 2))
    if arguments.rows:
        timings = cost(arguments.rows, np.random.default_rng(0))
        show(["Rows", "Recorded groups", "From names and ZIP codes", "Ratio"], [timings])


if __name__ == "__main__":
    main()
