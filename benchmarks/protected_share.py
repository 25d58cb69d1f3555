"""R²_prot's gated estimator beside the published forest recipe, in our forests and in scikit-learn's."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from benchmarks.costs import timed
from benchmarks.real_files import ADULT_PLAN, real_file
from benchmarks.tables import show
from fairdash.arrays import FloatArray
from fairdash.stats.runtime.warm_up import compile_kernels
from fairdash.stats.scores.protected_share.design import Column, is_category
from fairdash.stats.scores.protected_share.estimate import ShareEstimate
from fairdash.stats.scores.protected_share.forest import forest_share
from fairdash.stats.scores.protected_share.people import People

WITH_PROXY = ("numeric", "two groups", "proxy only", "curved", "five groups", "two attributes")
WITHOUT_PROXY = ("independent, two groups", "independent, five groups")
INTERACTION = "interaction"


@dataclass(frozen=True)
class Population:
    score: FloatArray
    attributes: list[Column]
    features: list[Column]
    true_share: float

    def people(self) -> People:
        return People(self.score, self.attributes, self.features, seed=0)


def simulate(case: str, rows: int, seed: int) -> Population:
    """Five standard normal features, of which `u`, `v` and `w` are independent standard normal combinations."""
    random = np.random.default_rng(seed)
    x = random.standard_normal((5, rows))
    noise, more_noise = random.standard_normal((2, rows))
    u, v, w = (x[0] + x[1] + x[2]) / np.sqrt(3), (x[0] - x[1]) / np.sqrt(2), x[3]
    two = (u + noise > 0).astype(int)
    number, second_number = 0.6 * u + 0.8 * noise, 0.6 * v + 0.8 * more_noise
    utilities = np.array([np.ones(rows), 0.5 + u, v, -0.5 - u + 0.5 * v, -1 + 0.5 * u - v])
    five = (utilities + random.gumbel(size=(5, rows))).argmax(axis=0)
    cases: dict[str, tuple[FloatArray, list[Column], float]] = {
        "numeric": (0.5 * number + 0.5 * u + v + 0.5 * w, [number], 0.3902),
        "two groups": (two + 0.5 * u + v + 0.5 * w, [two], 0.3849),
        "proxy only": (0.6 * u + 0.8 * v, [two], 0.36),
        "curved": ((u**2 - 1) / np.sqrt(2) + two - 0.5 + v + 0.5 * w, [two], 0.5),
        "five groups": (np.array([0, 0.5, -0.5, 1, -1])[five] + 0.5 * u + 0.3 * v + w, [five], 0.3881),
        "two attributes": (two + 0.5 * second_number + 0.5 * u + 0.5 * v + w, [two, second_number], 0.6127),
        "independent, two groups": (0.6 * u + 0.8 * v, [random.integers(2, size=rows)], 0.0),
        "independent, five groups": (0.6 * u + 0.8 * v, [random.integers(5, size=rows)], 0.0),
        INTERACTION: (0.6 * x[0] * x[1] + 0.8 * w, [(1.5 * x[0] * x[1] + noise > 0).astype(int)], 0.36),
    }
    score, attributes, true_share = cases[case]
    return Population(score, attributes, list(x), true_share)


def rmse(errors: list[float]) -> float:
    return float(np.sqrt(np.mean(np.square(errors))))


def scikit_learn_forests(population: Population) -> float:
    """The second opinion's recipe and settings, with scikit-learn's forests."""
    rows = len(population.score)
    settings = {"min_samples_leaf": 5, "max_samples": min(rows // 2, 10_000), "oob_score": True, "random_state": 0}

    def table(columns: list[Column]) -> FloatArray:
        return np.column_stack([np.eye(each.max() + 1)[each] if is_category(each) else each for each in columns])

    features, columns = table(population.features), [table(population.attributes)]
    for attribute in population.attributes:
        if is_category(attribute):
            columns.append(RandomForestClassifier(**settings).fit(features, attribute).oob_decision_function_[:, 1:])
        else:
            columns.append(RandomForestRegressor(**settings).fit(features, attribute).oob_prediction_)
    explained = RandomForestRegressor(**settings).fit(np.column_stack(columns), population.score).oob_prediction_
    return float(np.corrcoef(population.score, explained)[0, 1] ** 2)


METHODS: dict[str, Callable[[Population], float]] = {
    "Our estimator": lambda population: ShareEstimate(population.people()).with_proxies.value,
    "Our forests": lambda population: forest_share(population.people()),
    "scikit-learn's forests": scikit_learn_forests,
}


def side_by_side(title: str, populations: list[Population]) -> Iterator[list[str]]:
    """CPU seconds on all threads, and each method's error or, where the truth is unknown, its figure."""
    runs = [
        np.array([timed(partial(method, each), clock=time.process_time) for each in populations]).T
        for method in METHODS.values()
    ]
    yield [f"{title}: CPU seconds", *(f"{seconds.mean():.2f}" for seconds, _ in runs)]
    yield ["Against scikit-learn's time", *(f"{seconds.sum() / runs[-1][0].sum():.2f}" for seconds, _ in runs)]
    truth = np.array([each.true_share for each in populations])
    if np.isnan(truth).any():
        yield ["R²_prot", *(f"{shares.mean():.3f}" for _, shares in runs)]
    else:
        yield ["Root mean square error", *(f"{rmse(shares - truth):.3f}" for _, shares in runs)]


def comparisons() -> Iterator[list[str]]:
    simulated = [simulate(case, 20_000, seed) for seed, case in enumerate(WITH_PROXY)]
    yield from side_by_side(f"20,000 simulated rows, mean of {len(simulated)}", simulated)
    columns = {
        name: column.to_numpy(float) if pd.api.types.is_numeric_dtype(column) else pd.factorize(column)[0]
        for name, column in pd.read_csv(real_file("adult-scored.csv")).items()
    }
    features = [columns[name] for name in ADULT_PLAN.features]
    for name in ADULT_PLAN.protected:
        yield from side_by_side(f"Adult, {name}", [Population(columns["score"], [columns[name]], features, np.nan)])


if __name__ == "__main__":
    compile_kernels()
    show(["", *METHODS], comparisons())
