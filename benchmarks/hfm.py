"""Exact HFM beside scikit-learn's brute-force neighbours, at scale, and beside the published approximation."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.costs import in_fresh_process, peak_gb, timed
from benchmarks.real_files import ADULT_CATEGORIES, ADULT_NUMBERS, ADULT_PLAN, real_file
from benchmarks.tables import show
from fairdash import run_audit
from fairdash.arrays import FloatArray, IntArray
from fairdash.plan import HfmSettings
from fairdash.stats.individuals.hfm import Separations, compare_separations, hfm_value, overall_distances, unit_scaled
from fairdash.stats.runtime.warm_up import compile_kernels


@dataclass(frozen=True)
class People:
    numeric: FloatArray
    codes: IntArray
    attributes: list[IntArray]
    outcome: IntArray
    decision: IntArray


def adult() -> People:
    frame = pd.read_csv(real_file("adult-scored.csv"))
    codes = np.column_stack([pd.factorize(frame[name])[0] for name in ADULT_CATEGORIES]).astype(np.int32)
    attributes = [pd.factorize(frame[name])[0] for name in ("race", "sex")]
    labels = (frame["income"] == ">50K").to_numpy(np.int8), (frame["score"] >= 0.5).to_numpy(np.int8)
    return People(frame[ADULT_NUMBERS].to_numpy(float), codes, attributes, *labels)


def adult_like(size: int) -> People:
    """Adult's rows drawn again and made distinct: age and hours blurred, and a tenth of the categories redrawn."""
    source, random = adult(), np.random.default_rng(0)
    rows, donors = random.integers(len(source.outcome), size=(2, size))
    numeric = source.numeric[rows]
    for name in ("age", "hours_per_week"):
        numeric[:, ADULT_NUMBERS.index(name)] += random.normal(0, 2, size)
    codes = np.where(random.random((size, len(ADULT_CATEGORIES))) < 0.1, source.codes[donors], source.codes[rows])
    attributes = [groups[rows] for groups in source.attributes]
    return People(numeric, codes, attributes, source.outcome[rows], source.decision[rows])


def dense(size: int = 30_000, columns: int = 30) -> People:
    random = np.random.default_rng(0)
    groups, outcome, decision = random.integers(2, size=(3, size))
    return People(random.random((size, columns)), np.zeros((size, 0), np.int32), [groups], outcome, decision)


def ours(people: People, method: Any = "exact", seed: int = 0) -> list[Separations]:
    attributes = [(groups, int(np.bincount(groups).argmax())) for groups in people.attributes]
    labels = people.outcome, people.decision
    found = compare_separations(people.numeric, people.codes, attributes, *labels, HfmSettings(method=method), seed)
    return [comparison for comparison in found if comparison]


def brute_force(people: People) -> dict[str, float]:
    """Each group against all the others, under both labels. It is spared the binarised searches that we also run."""
    from sklearn.neighbors import NearestNeighbors

    one_hot = [np.eye(codes.max() + 1)[codes] for codes in people.codes.T]
    distances = {}
    for name, label in (("outcome", people.outcome), ("decision", people.decision)):
        points, found = np.column_stack([label, unit_scaled(people.numeric), *one_hot]), []
        for groups in people.attributes:
            for group in np.unique(groups):
                others = NearestNeighbors(n_neighbors=1, algorithm="brute", n_jobs=-1).fit(points[groups != group])
                found.append(others.kneighbors(points[groups == group])[0])
        distances |= {f"max_{name}": np.concatenate(found).max(), f"mean_{name}": np.concatenate(found).mean()}
    return distances


def beside_brute_force(work: str, people: People, audit: Callable[[], object]) -> list[str]:
    seconds, _ = timed(audit, runs=5)
    peer, expected = timed(lambda: brute_force(people), runs=2)
    for form, distance in overall_distances(ours(people)).items():
        np.testing.assert_allclose(distance, expected[form], rtol=1e-6)
    return [work, f"{seconds:.2f} s", f"scikit-learn, {peer:.2f} s", f"{peer / seconds:.1f}× faster"]


def at_scale(size: int) -> tuple[float, float]:
    """Seconds, and the peak memory in GB of a process that does nothing else."""
    compile_kernels()
    people = adult_like(size)
    return timed(lambda: ours(people), runs=2)[0], peak_gb()


def approximations(people: People) -> Iterator[list[str]]:
    runs = {"Exact": ("exact", 0)} | {f"ExtendDist, seed {seed}": ("approximate", seed) for seed in range(3)}
    for title, (method, seed) in runs.items():
        seconds, found = timed(partial(ours, people, method, seed))
        distances = overall_distances(found)
        figures = [distances["max_outcome"], distances["mean_outcome"]]
        figures += [hfm_value(form, found) for form in ("maximal", "average")]
        yield [title, f"{seconds:.2f}", *(f"{figure:.4f}" for figure in figures)]


def main() -> None:
    (small, _), (large, memory) = (in_fresh_process(at_scale, size) for size in (100_000, 1_000_000))
    compile_kernels()
    frame, numbers = pd.read_csv(real_file("adult-scored.csv")), dense()
    rows = [
        beside_brute_force("Adult, through run_audit", adult(), partial(run_audit, frame, ADULT_PLAN, only=["hfm"])),
        beside_brute_force("30,000 rows of 30 dense numbers", numbers, partial(ours, numbers)),
        ["1,000,000 rows", f"{large:.1f} s, {memory:.2f} GB", f"100,000 rows, {small:.2f} s", f"{large / small:.1f}×"],
    ]
    show(["Exact HFM", "Ours", "Beside", "Ratio"], rows)
    show(["Adult, race and sex", "Seconds", "D_max", "D_mean", "Maximal HFM", "Average HFM"], approximations(adult()))


if __name__ == "__main__":
    main()
