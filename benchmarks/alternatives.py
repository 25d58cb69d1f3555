"""The search for an alternative: false claims, planted alternatives found, and Adult beside Fairlearn's reduction.

python -m benchmarks.alternatives [claims [ROWS] | cutoffs [ROWS] | adult | parts]
"""

import json
import sys
import time
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from fairlearn.reductions import DemographicParity, ExponentiatedGradient
from scipy.special import expit
from xgboost import Booster, XGBClassifier

from benchmarks.real_files import ADULT_CATEGORIES, ADULT_PLAN, real_file
from benchmarks.tables import show
from fairdash import Plan, run_audit
from fairdash.engine.batch import open_context
from fairdash.metrics.alternatives import search
from fairdash.metrics.alternatives.gains import decided_people
from fairdash.metrics.base import Result
from fairdash.metrics.context import Context

FEATURES = ["skill", "record", "area", "noise"]
PLAN = Plan(
    protected=["group"],
    positive_is="favourable",
    features=FEATURES,
    score={"column": "score", "cutoff": 0},
    outcome={"column": "outcome", "positive": ["1"]},
    attributes={"group": {"reference": "A"}},
)
WORLDS = {
    "Every feature differs by group and is needed": ({"skill": 0.5, "record": 0.5, "area": 0.5}, 1.0, 1.0),
    "Dropping the proxy costs about the tolerance": ({"area": 1.0}, 0.35, 0.35),
    "Planted: the system leans on a proxy that predicts nothing": ({"area": 1.0}, 0.0, 0.6),
}
"""How far group B lies below A in each feature; the weight of `area` in the outcome; and its weight in the score."""
RUNS = {1000: 100, 5000: 100, 30_000: 15}
POPULATION = 200_000


def world(name: str, size: int, seed: int) -> pd.DataFrame:
    shifts, in_outcome, in_score = WORLDS[name]
    random = np.random.default_rng(seed)
    is_b = random.random(size) < 0.35
    people = pd.DataFrame({feature: random.normal(size=size) - shifts.get(feature, 0) * is_b for feature in FEATURES})
    merit = 1.5 * people.skill + people.record
    outcome = random.random(size) < expit(merit + in_outcome * people.area)
    return people.assign(group=np.where(is_b, "B", "A"), score=merit + in_score * people.area, outcome=outcome * 1)


def _is_true(population: pd.DataFrame, selected: pd.Series) -> bool:
    """Whether, among everyone, these decisions have a higher ratio and an accuracy within the tolerance."""
    ratios, accuracies = [], []
    for decisions in (population.score >= 0, selected):
        rates = decisions.groupby(population.group).mean()
        ratios.append(rates["B"] / rates["A"])
        accuracies.append((decisions == population.outcome).mean())
    return bool(ratios[1] > ratios[0] and accuracies[1] >= accuracies[0] - PLAN.repair.accuracy_tolerance)


def _searched(context: Context) -> Result:
    """Without the remedies that are drawn beside it."""
    return next(row for row in search.METRICS[0].compute(context) if isinstance(row, Result))


def _claim_of_the_search(people: pd.DataFrame, population: pd.DataFrame) -> pd.Series | None:
    with open_context(people, PLAN) as context:
        if not _searched(context).extra.get("confirmed"):
            return None
        model = Booster(model_file=bytearray(search.winning_model(context, "group")))
    scores = pd.Series(model.inplace_predict(population[model.feature_names]))
    return scores > scores.quantile((population.score < 0).mean())


def _claim_of_a_cutoff(people: pd.DataFrame, population: pd.DataFrame) -> pd.Series | None:
    (row,) = run_audit(people, PLAN, only=["cutoff_gain"]).results
    return population.score >= row.extra["setting"] if row.extra.get("confirmed") else None


def _tally(claim: Callable[[pd.DataFrame, pd.DataFrame], pd.Series | None]) -> Iterator[list[object]]:
    for size in map(int, sys.argv[2:] or RUNS):
        runs = RUNS.get(size, 10)
        for name in WORLDS:
            population = world(name, POPULATION, 10**6)
            claims = (claim(world(name, size, seed), population) for seed in range(runs))
            truths = [_is_true(population, selected) for selected in claims if selected is not None]
            yield [name, f"{size:,}", runs, truths.count(False), truths.count(True)]


def claims() -> None:
    show(["World", "Rows", "Audits", "False claims", "True claims"], _tally(_claim_of_the_search))


def cutoffs() -> None:
    show(["World", "Rows", "Audits", "False claims", "True claims"], _tally(_claim_of_a_cutoff))


def adult() -> None:
    """Fairlearn trains on the rows that the search trains and chooses on, and both are measured on the rest."""
    path, rows = real_file("adult-scored.csv"), []
    people = pd.read_csv(path).astype(dict.fromkeys(ADULT_CATEGORIES, "category"))
    inputs, outcome = pd.get_dummies(people[list(ADULT_PLAN.features)], dtype=np.float32), people.income == ">50K"
    with open_context(path, ADULT_PLAN.replace(protected=["sex"])) as context:
        started = time.process_time()
        found = _searched(context)
        seconds, parts = time.process_time() - started, search.search_parts(context)
        held_out = decided_people(context.data, context.data.attribute("sex"), parts.confirm)
        dropped = set(ADULT_PLAN.features) - set(
            json.loads(search.winning_model(context, "sex"))["learner"]["feature_names"]
        )
    figures = found.extra
    rows.append(
        ["The audited system", figures["ratio_before"], figures["accuracy_before"], figures["favoured_before"], 0]
    )
    ours = f"Our search (confirmed: {figures['confirmed']}; without {', '.join(sorted(dropped))})"
    rows.append([ours, figures["ratio_after"], figures["accuracy_after"], figures["favoured_after"], seconds])
    known = parts.train.joined(parts.choose)
    train = np.repeat(known.rows, known.counts)
    for bound in (0.01, 0.08):
        trees = XGBClassifier(n_estimators=60, max_depth=5, learning_rate=0.18, n_jobs=1)
        reduction = ExponentiatedGradient(trees, DemographicParity(difference_bound=bound))
        started = time.process_time()
        reduction.fit(
            inputs.to_numpy()[train], outcome.to_numpy()[train] * 1, sensitive_features=people.sex.to_numpy()[train]
        )
        seconds = time.process_time() - started
        chance = reduction._pmf_predict(inputs.to_numpy()[parts.confirm.rows])[:, 1]
        ratio, selected = held_out.ratios(chance, 0)[1], np.average(chance, weights=held_out.masses)
        rows.append(
            [f"ExponentiatedGradient, bound {bound}", ratio, held_out.accuracy(chance).after, selected, seconds]
        )
    shown = (
        [name, f"{ratio:.2f}", f"{right:.1%}", f"{share:.1%}", f"{cpu:.1f}"] for name, ratio, right, share, cpu in rows
    )
    show(["Adult, women against men", "Impact ratio", "Accuracy", "Selected", "CPU seconds"], shown)


def parts() -> None:
    """Planted parts of about −3, −2 and −2.5, the last from the attribute itself."""

    def system(people: pd.DataFrame) -> pd.Series:
        return 6 * people.skill + 2 * people.area + people.record - 2.5 * (people.group == "B")

    worst = {"The model": 0.0, "A stand-in": 0.0}
    for seed in range(5):
        people = world(next(iter(WORLDS)), 10_000, seed)
        people = people.assign(area=people.area - 0.5 * (people.group == "B"), score=system)
        gaps = people.groupby("group")[FEATURES].mean().diff().iloc[1]
        planted = {**(gaps * [6, 1, 2, 0]).to_dict(), "attribute": -2.5}
        for name, model in zip(worst, (system, None), strict=True):
            found = {row.form: row.value for row in run_audit(people, PLAN, model, only=["gap_part"]).results}
            worst[name] = max(worst[name], *(abs(found[form] - part) for form, part in planted.items()))
    show(["Scored by", "Worst error in a part, over five files of 10,000"], [[k, f"{v:.2f}"] for k, v in worst.items()])


if __name__ == "__main__":
    {"claims": claims, "cutoffs": cutoffs, "adult": adult, "parts": parts}[sys.argv[1] if sys.argv[1:] else "claims"]()
