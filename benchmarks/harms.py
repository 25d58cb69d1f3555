"""How often each kind of planted harm is found, and how often it is wrongly called "no large gap".

Everything is seeded, so the figures in docs/validation.md can be reproduced exactly.
"""

import argparse
from collections import Counter
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri

from benchmarks.tables import show
from fairdash import run_audit

MEASURES = ["positive_rate", "stratified_difference", "ks", "tail_difference", "outcome_at_equal_score"]
Plant = Callable[[pd.DataFrame, np.random.Generator], None]


def fair_system(rng: np.random.Generator, size: int) -> pd.DataFrame:
    """Two equal groups. The score is the log odds of the outcome, and the higher half or so are flagged."""
    score = rng.normal(size=size)
    return pd.DataFrame(
        {
            "group": pd.Categorical.from_codes(np.arange(size) % 2, ["A", "B"]),
            "job": pd.Categorical.from_codes(rng.integers(2, size=size), ["x", "y"]),
            "score": score,
            "flagged": rng.random(size) < expit(2 * score),
            "outcome": rng.random(size) < expit(score),
        }
    )


def _harmed(people: pd.DataFrame) -> pd.Series:
    return people["group"] == "B"


def nothing(people: pd.DataFrame, rng: np.random.Generator) -> None:
    pass


def rare(people: pd.DataFrame, rng: np.random.Generator) -> None:
    people["flagged"] = rng.random(len(people)) < np.where(_harmed(people), 0.02, 0.01)


def opposite_strata(people: pd.DataFrame, rng: np.random.Generator) -> None:
    people["flagged"] = rng.random(len(people)) < 0.5 + _harmed(people) * np.where(people["job"] == "x", 0.15, -0.15)


def one_tail(people: pd.DataFrame, rng: np.random.Generator) -> None:
    """Of those already on the adverse side, some are moved into the worst tenth: 15% there against 10%."""
    moved = _harmed(people) & people["score"].between(0, ndtri(0.9)) & (rng.random(len(people)) < 0.125)
    people.loc[moved, "score"] = ndtri(rng.uniform(0.9, 1, moved.sum()))
    people["outcome"] = rng.random(len(people)) < expit(people["score"])


def one_error_rate(people: pd.DataFrame, rng: np.random.Generator) -> None:
    """One person in five has a negative outcome, so the overall rates are only 3 points apart."""
    people["outcome"] = rng.random(len(people)) < 0.8
    people["flagged"] = rng.random(len(people)) < np.where(people["outcome"], 0.55, 0.25 + 0.15 * _harmed(people))


def miscalibration(people: pd.DataFrame, rng: np.random.Generator) -> None:
    """At every score the outcome is about 13 points rarer, and decisions ignore the score."""
    people["outcome"] = rng.random(len(people)) < expit(people["score"] - 0.65 * _harmed(people))
    people["flagged"] = rng.random(len(people)) < 0.5


HARMS: dict[str, Plant] = {
    "Rare: 2% flagged against 1%": rare,
    "15 points, opposite in two strata": opposite_strata,
    "One tail: 15% in the worst tenth of scores": one_tail,
    "One error rate: 40% false positives against 25%": one_error_rate,
    "Miscalibration: 13 points at equal score": miscalibration,
    "None": nothing,
}
PLAN = {
    "protected": ["group"],
    "positive_is": "adverse",
    "strata": ["job"],
    "score": {"column": "score"},
    "decision": {"column": "flagged", "positive": [True]},
    "outcome": {"column": "outcome", "positive": [True]},
}


def readings(plant: Plant, size: int, runs: int, rng: np.random.Generator) -> Counter[str]:
    """How many audits lead with each kind of finding, and how many say "no large gap" anywhere."""
    seen: Counter[str] = Counter()
    for _ in range(runs):
        people = fair_system(rng, size)
        plant(people, rng)
        kinds = [finding.kind for finding in run_audit(people, PLAN, only=MEASURES).findings]
        seen.update({kinds[0], *({"no large gap"} & set(kinds))})
    return seen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    runs = parser.parse_args().runs
    kinds, rows = ["clear gap", "possible gap", "too few people to tell", "no large gap"], []
    streams = iter(np.random.default_rng(0).spawn(100))
    for name, plant in HARMS.items():
        for size in (1000, 4000, 20_000):
            seen = readings(plant, size, runs, next(streams))
            rows.append([name, f"{size:,}", *(f"{seen[kind] / runs:.1%}" for kind in kinds)])
    show(["Harm", "People", *map(str.capitalize, kinds)], rows)


if __name__ == "__main__":
    main()
