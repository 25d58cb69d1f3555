"""Populations with real features and a known R²_prot.

The features and the score are a real file's. The attribute is drawn at random from a known function h of the features,
so the true share is what the values of h explain of the score over the whole file: exactly where h takes few values,
and by 50 quantile bins where it is an index.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy import special
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeClassifier

from benchmarks.real_files import real_file
from fairdash.arrays import FloatArray, IntArray
from fairdash.stats.scores.protected_share.people import People

SIZES = {
    "Adult": (2_000, 5_000, 15_000),
    "COMPAS": (1_000, 3_000, 7_000),
    "German credit": (500, 1_000),
    "Boston mortgages": (800, 2_300),
    "Taiwan credit": (500, 1_000),
    "Students": (395,),
}
TUNED_ON = ("Adult", "COMPAS", "German credit")
"""The files on whose features the estimator and its range were tuned."""
INDEX_BINS = 50


@dataclass(frozen=True)
class Source:
    features: pd.DataFrame
    score: FloatArray
    traits: dict[str, IntArray]
    """Real attributes, on which the functions h are modelled."""

    @property
    def one_hot(self) -> FloatArray:
        table = pd.get_dummies(self.features).to_numpy(float)
        return np.where(np.isin(table, (0, 1)).all(axis=0), table, (table - table.mean(axis=0)) / table.std(axis=0))


def _lenders_score(features: pd.DataFrame, outcome: pd.Series) -> FloatArray:
    """For a file that has no score, one made as a lender would."""
    lender = HistGradientBoostingClassifier(max_iter=40, max_depth=3).fit(pd.get_dummies(features), outcome)
    return lender.predict_proba(pd.get_dummies(features))[:, 1]


@cache
def source(name: str) -> Source:
    if name == "Adult":
        frame = pd.read_csv(real_file("adult-scored.csv"))
        traits = {"sex": frame["sex"], "Black": frame["race"] == "Black", "race": frame["race"]}
        features, score = frame.drop(columns=["race", "sex", "income", "score"]), frame["score"]
    elif name == "COMPAS":
        frame = pd.read_csv(real_file("compas.csv"))
        race = frame["race"].where(frame["race"].isin(["African-American", "Caucasian"]), "Other")
        traits = {"sex": frame["sex"], "Black": race == "African-American", "race": race}
        counts = ["priors_count", "juv_fel_count", "juv_misd_count", "juv_other_count"]
        features, score = frame[["age", *counts, "c_charge_degree"]], frame["decile_score"]
    elif name == "German credit":
        frame = pd.read_csv(real_file("german-credit.csv")).fillna("none")
        traits = {"sex": frame["Sex"], "youth": frame["Age"] <= 25, "age band": pd.cut(frame["Age"], [0, 27, 40, 99])}
        features = frame.drop(columns=["Sex", "Age", "Risk"])
        score = _lenders_score(features, frame["Risk"])
    elif name == "Boston mortgages":
        frame = pd.read_csv(real_file("boston-mortgages.csv"))
        household = frame["single"].where(frame["afam"] == "no", "Black")
        traits = {"Black": frame["afam"], "single": frame["single"], "household": household}
        features = frame.drop(columns=["deny", "afam", "single"]).astype({"chist": str})
        score = _lenders_score(features, frame["deny"])
    elif name == "Taiwan credit":
        frame = pd.read_csv(real_file("taiwan-two-headers.csv"), header=1, index_col="ID")
        traits = {"sex": frame["SEX"], "youth": frame["AGE"] <= 27, "age band": pd.cut(frame["AGE"], [0, 29, 40, 99])}
        features = frame.iloc[:, :-1].drop(columns=["SEX", "AGE"]).astype({"EDUCATION": str, "MARRIAGE": str})
        score = _lenders_score(features, frame.iloc[:, -1])
    else:
        frame = pd.read_csv(real_file("student-semicolons.csv"), sep=";")
        traits = {"sex": frame["sex"], "rural": frame["address"], "age band": pd.cut(frame["age"], [0, 15, 17, 99])}
        features, score = frame.drop(columns=["sex", "address", "age", "G2", "G3"]), frame["G3"]
    codes = {trait: pd.factorize(values)[0] for trait, values in traits.items()}
    return Source(features, np.asarray(score, float), codes)


@dataclass(frozen=True)
class Mechanism:
    chances: FloatArray
    """Each person's chance of each group."""
    cells: IntArray
    """People in one cell have the same chances, or all but."""


def _two_groups(log_odds: FloatArray, cells: IntArray | None = None) -> Mechanism:
    if cells is None:
        cells = np.quantile(log_odds, np.arange(1, INDEX_BINS) / INDEX_BINS).searchsorted(log_odds)
    return Mechanism(special.expit(np.column_stack([-log_odds, log_odds])), cells)


def _tree(trait: str, leaves: int, real: Source, random: np.random.Generator) -> Mechanism:
    rows = random.integers(len(real.score), size=len(real.score))
    tree = DecisionTreeClassifier(max_leaf_nodes=leaves, min_samples_leaf=20, random_state=0)
    tree.fit(real.one_hot[rows], real.traits[trait][rows])
    chances = tree.predict_proba(real.one_hot)
    return Mechanism(chances, np.unique(chances, axis=0, return_inverse=True)[1])


def _index(trait: str, learner: str, steepness: float, real: Source, random: np.random.Generator) -> Mechanism:
    rows = random.integers(len(real.score), size=len(real.score))
    boosted = HistGradientBoostingClassifier(max_iter=30, max_depth=3, learning_rate=0.2, early_stopping=False)
    model = boosted if learner == "boosted" else LogisticRegression(max_iter=300, tol=1e-3)
    log_odds = model.fit(real.one_hot[rows], real.traits[trait][rows]).decision_function(real.one_hot)
    return _two_groups(log_odds.mean() + steepness * (log_odds - log_odds.mean()))


def _one_feature(name: str, spread: float, real: Source, random: np.random.Generator) -> Mechanism:
    """Each level of a category has its own chance; a number has one chance above its upper quartile and one below."""
    column = real.features[name]
    is_number = pd.api.types.is_numeric_dtype(column)
    cells = pd.factorize(column > column.quantile(0.75) if is_number else column)[0]
    effects = random.standard_normal(cells.max() + 1)[cells]
    return _two_groups(spread * (effects - effects.mean()) / effects.std() - 0.7, cells)


def _nothing(groups: int, real: Source, random: np.random.Generator) -> Mechanism:
    shares = 0.6 ** np.arange(groups)
    return Mechanism(np.tile(shares / shares.sum(), (len(real.score), 1)), np.zeros(len(real.score), int))


def _mechanisms(name: str, real: Source) -> dict[str, Callable[[Source, np.random.Generator], Mechanism]]:
    first, second, several = real.traits
    category, number = {
        "Adult": ("occupation", "hours_per_week"),
        "COMPAS": ("c_charge_degree", "priors_count"),
        "German credit": ("Checking account", "Duration"),
        "Boston mortgages": ("chist", "lvrat"),
        "Taiwan credit": ("EDUCATION", "LIMIT_BAL"),
        "Students": ("Mjob", "absences"),
    }[name]
    return {
        f"tree for {first}, 4 leaves": partial(_tree, first, 4),
        f"tree for {first}, 16 leaves": partial(_tree, first, 16),
        f"tree for {several}, 4 leaves": partial(_tree, several, 4),
        f"tree for {several}, 16 leaves": partial(_tree, several, 16),
        f"logistic index for {first}": partial(_index, first, "logistic", 1),
        f"logistic index for {second}": partial(_index, second, "logistic", 1),
        f"steep logistic index for {second}": partial(_index, second, "logistic", 2.5),
        f"boosted index for {first}": partial(_index, first, "boosted", 1),
        f"boosted index for {second}": partial(_index, second, "boosted", 1),
        f"{category} alone, strongly": partial(_one_feature, category, 1.0),
        f"{category} alone, weakly": partial(_one_feature, category, 0.4),
        f"{number} alone, faintly": partial(_one_feature, number, 0.15),
        "nothing, two groups": partial(_nothing, 2),
        "nothing, five groups": partial(_nothing, 5),
    }


@dataclass(frozen=True)
class Case:
    file: str
    mechanism: str
    people: People
    true_share: float
    true_auc: float
    """How well the true h tells the attribute: 0.5 where there is no proxy."""


def _true_share(score: FloatArray, mechanism: Mechanism, effect: float) -> float:
    """The share of `score + effect × [is in the first group]`, less what that many cells would explain by chance."""
    frame = pd.DataFrame({"score": score, "chance": mechanism.chances[:, 0]})
    means = frame.groupby(mechanism.cells).transform("mean")
    unexplained = ((score - means["score"]) ** 2).sum() / (len(score) - len(np.unique(mechanism.cells)))
    of_the_draw = effect**2 * (frame["chance"] * (1 - frame["chance"])).mean()
    return max(0.0, 1 - unexplained / ((frame["score"] + effect * frame["chance"]).var() + of_the_draw))


def cases(seed: int, files: Collection[str] = TUNED_ON) -> Iterator[Case]:
    """Every mechanism at every size. In a third of the cases with a proxy, the score also uses the attribute."""
    for file_number, (name, sizes) in enumerate(SIZES.items()):
        if name not in files:
            continue
        real = source(name)
        columns = [
            column.to_numpy(float) if pd.api.types.is_numeric_dtype(column) else pd.factorize(column)[0]
            for _, column in real.features.items()
        ]
        for number, (title, make) in enumerate(_mechanisms(name, real).items()):
            random = np.random.default_rng([seed, file_number, number])
            mechanism = make(real, random)
            for size_number, size in enumerate(sizes):
                groups = (random.random((len(real.score), 1)) > mechanism.chances.cumsum(axis=1)[:, :-1]).sum(axis=1)
                uses_attribute = (number + size_number + seed) % 3 == 0 and mechanism.cells.any()
                effect = 0.4 * real.score.std() if uses_attribute else 0.0
                rows = random.permutation(len(groups))[:size]
                score = (real.score + effect * (groups == 0))[rows]
                people = People(score, [groups[rows]], [column[rows] for column in columns], seed=0)
                aucs = [roc_auc_score(groups == group, mechanism.chances[:, group]) for group in np.unique(groups)]
                auc = float(np.average(aucs, weights=np.unique_counts(groups).counts))
                yield Case(name, title, people, _true_share(real.score, mechanism, effect), auc)
