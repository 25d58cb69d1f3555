"""R²_prot's gated estimator beside the published forest recipe, on simulated populations and on Adult."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.costs import timed
from benchmarks.real_files import ADULT_PLAN, real_file
from benchmarks.tables import show
from fairdash.arrays import FloatArray
from fairdash.stats.runtime.warm_up import compile_kernels
from fairdash.stats.scores.protected_share.design import Column
from fairdash.stats.scores.protected_share.estimate import Estimate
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


def beside_forests(work: str, ours: float, peer: float) -> list[str]:
    return [work, f"{ours:.2f} s", f"{peer:.2f} s", f"{ours / peer:.1f}× the time"]


def known_answers(repeats: int = 3) -> Iterator[list[str]]:
    ours, forests, our_errors, forest_errors = [], [], [], []
    for seed, case in enumerate(WITH_PROXY * repeats):
        population = simulate(case, 20_000, seed)
        people = population.people()
        seconds, estimate = timed(partial(Estimate, people))
        forest_seconds, forest = timed(partial(forest_share, people))
        ours.append(seconds)
        forests.append(forest_seconds)
        our_errors.append(estimate.with_proxies.value - population.true_share)
        forest_errors.append(forest - population.true_share)
    yield beside_forests(f"20,000 simulated rows, mean of {len(ours)} runs", np.mean(ours), np.mean(forests))
    error, forest_error = rmse(our_errors), rmse(forest_errors)
    yield ["Their root mean square error", f"{error:.3f}", f"{forest_error:.3f}", f"{error / forest_error:.2f} of it"]


def adult() -> Iterator[list[str]]:
    frame = pd.read_csv(real_file("adult-scored.csv"))
    columns = {
        name: column.to_numpy(float) if pd.api.types.is_numeric_dtype(column) else pd.factorize(column)[0]
        for name, column in frame.items()
    }
    features = [columns[name] for name in ADULT_PLAN.features]
    for name in ADULT_PLAN.protected:
        people = People(columns["score"], [columns[name]], features, 0)
        ours, forests = (timed(partial(method, people))[0] for method in (Estimate, forest_share))
        yield beside_forests(f"Adult, {name}", ours, forests)


if __name__ == "__main__":
    compile_kernels()
    show(["R²_prot", "Ours", "Forests", "Ratio"], [*known_answers(), *adult()])
