"""Bias and coverage of each way to estimate a gap from BISG probabilities, and what estimating costs in time.

Everything but the timing is seeded, so the table in docs/methods/estimated-groups.md can be reproduced exactly.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.costs import timed
from benchmarks.tables import show
from fairdash import Plan, run_audit
from fairdash.audit import Audit
from fairdash.data.dataset import prepare
from fairdash.data.estimated.census import GROUPS, census_table
from fairdash.data.reading import table_from_frame
from fairdash.data.samples.car_loans import borrowers
from fairdash.metrics.base import Result
from fairdash.metrics.gaps.estimated import METHODS

RECORDED = {"protected": ["group"], "positive_is": "adverse", "decision": {"column": "denied", "positive": [1]}}
ESTIMATED = RECORDED | {
    "protected": ["race"],
    "attributes": {"race": {"estimate": {"surname": "surname", "zip": "zip"}, "reference": "White"}},
}
GROUP_MEASURES = ["positive_rate", "rate_difference", "rate_ratio", "impact_ratio", "shortfall", "demographic_parity"]
SUPPLIED = {"probabilities": {group: f"p {group}" for group in GROUPS.values()}, "reference": "White"}
BY_PROBABILITIES = ESTIMATED | {"attributes": {"race": SUPPLIED}}
BY_PROBABILITIES_AND_PLACE = ESTIMATED | {"attributes": {"race": SUPPLIED | {"place": "zip"}}}
AUDITED = 5000


def population(rng: np.random.Generator) -> pd.DataFrame:
    """A marked place holds five times as large a share of all Black people as of all White people."""
    everyone, places = borrowers(400_000, rng), census_table("ZIP code")
    white, black = places.values.T[:2]
    marked = {key.zfill(5) for key in np.array(places.keys.to_pylist())[black > 5 * white]}
    plan = Plan(**ESTIMATED)
    data = prepare(table_from_frame(everyone.assign(denied=1), plan.file), plan)
    everyone[list(SUPPLIED["probabilities"].values())] = data.attributes[0].membership.probabilities
    is_black = everyone["group"] == "Black"
    return everyone.assign(
        black=is_black,
        marked=everyone["zip"].isin(marked),
        telling_name=everyone["surname"].isin(["Washington", "Jefferson", "Banks", "Jackson"]),
        subprime=rng.random(len(everyone)) < 0.15 + 0.45 * is_black,
    )


def true_gap(people: pd.DataFrame, chance: pd.Series) -> float:
    return chance[people["black"]].mean() - chance[people["group"] == "White"].mean()


def audits(people: pd.DataFrame, chance: pd.Series, plan: dict, only: list[str], runs: int) -> Iterator[Audit]:
    rng, supplied = np.random.default_rng(1), plan["attributes"]["race"].get("probabilities", {})
    people = people[["surname", "zip", "subprime", *supplied.values()]]
    for _ in range(runs):
        drawn = rng.choice(len(people), AUDITED, replace=False)
        denied = (rng.random(AUDITED) < chance.to_numpy()[drawn]).astype(int)
        yield run_audit(people.iloc[drawn].assign(denied=denied), plan, only=only)


def summary(rows: list[Result], truth: float) -> list[str]:
    """The bias, the share of intervals that hold the truth, and their mean width."""
    value, low, high = np.array([(row.value, row.low, row.high) for row in rows], float).T
    bias = f"{100 * (value.mean() - truth):+.1f}"
    if np.isnan(low).all():
        return [bias, "", ""]
    return [bias, f"{np.mean((low <= truth) & (truth <= high)):.0%}", f"{100 * np.mean(high - low):.1f}"]


def accuracy(everyone: pd.DataFrame, runs: int) -> Iterator[list[str]]:
    by_group = 0.2 + 0.2 * everyone["black"]
    by_place = 0.2 + 0.1 * everyone["black"] + 0.15 * everyone["marked"]
    by_name = 0.2 + 0.1 * everyone["black"] + 0.15 * everyone["telling_name"]
    applies = ~everyone["black"] | (everyone.index % 2 == 0)
    both = ("regression", "without_place")
    cases = [
        ("Group alone", everyone, by_group, ESTIMATED, METHODS),
        ("Group and place", everyone, by_place, ESTIMATED, METHODS),
        ("Group and place; probabilities with `place`", everyone, by_place, BY_PROBABILITIES_AND_PLACE, both[:1]),
        ("Group and place; probabilities alone", everyone, by_place, BY_PROBABILITIES, both[:1]),
        ("Group and surname", everyone, by_name, ESTIMATED, both),
        ("Group alone; half of it never applies", everyone[applies], by_group[applies], ESTIMATED, both[:1]),
    ]
    for name, people, chance, plan, forms in cases:
        found = list(audits(people, chance, plan, ["estimated_gap"], runs if forms is METHODS else runs // 2))
        truth = true_gap(people, chance)
        for form in forms:
            rows = [audit.find("estimated_gap", form, "race", "Black") for audit in found]
            yield [name, f"{100 * truth:.1f}", METHODS[form], *summary(rows, truth)]


def like_with_like(everyone: pd.DataFrame, runs: int) -> Iterator[list[str]]:
    """Black people are steered to a product that is refused more often, and which is the stratum."""
    for planted in (0.0, 0.15):
        chance = 0.1 + 0.3 * everyone["subprime"] + planted * everyone["black"]
        found = audits(everyone, chance, ESTIMATED | {"strata": ["subprime"]}, ["stratified_difference"], runs)
        rows = [audit.find("stratified_difference", None, "race", "Black") for audit in found]
        bias, *rest = summary(rows, -planted)
        yield ["Group and product", f"{100 * planted:.1f}", "Within strata", f"{-float(bias):+.1f}", *rest]


def never_selected(everyone: pd.DataFrame, runs: int) -> str:
    found = audits(everyone, 0.7 + 0.3 * everyone["black"], ESTIMATED, ["rate_difference"], runs)
    clear = sum(any((one.kind, one.group) == ("clear gap", "Black") for one in audit.findings) for audit in found)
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
        everyone = population(np.random.default_rng(0))
        rows = [*accuracy(everyone, runs), *like_with_like(everyone, runs // 2)]
        show(["Decisions depend on", "True gap", "Method", "Bias", "Coverage", "Width"], rows)
        print(never_selected(everyone, runs // 2))
    if arguments.rows:
        timings = cost(arguments.rows, np.random.default_rng(0))
        show(["Rows", "Recorded groups", "From names and ZIP codes", "Ratio"], [timings])


if __name__ == "__main__":
    main()
