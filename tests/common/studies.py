"""Seeded plans with their files, in which one known group is harmed, for any combination of a plan's features.

    study = build(["weight", "stages"], "adverse")
    path, plan = study.write(folder)

A feature is a function marked `@recipe`, in any module of `recipes/`.
"""

import itertools
import pkgutil
import zlib
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd

from fairdash import Plan

ATTRIBUTE = "district"
DIRECTIONS = ("favourable", "adverse")
PEOPLE = 900
SHARES = np.array([0.42, 0.33, 0.25])
HARM = 1.3
_NAMES = {False: ("North", "South", "West"), True: ("Zeta", "Joint", "Alpha")}
_RECIPES = {}


class Step(IntEnum):
    """When a recipe runs."""

    PEOPLE = 0
    RESULT = 1
    COLUMNS = 2
    GROUPS = 3
    ROWS = 4
    FILES = 5


@dataclass
class Study:
    direction: str
    names: tuple[str, ...]
    """The reference, the harmed group, and one that is treated like the reference."""
    group: np.ndarray
    merit: np.ndarray
    advantage: np.ndarray
    """Merit, luck and the planted harm. Whoever is above 0 gets the better result."""
    table: pd.DataFrame
    plan: dict
    files: dict[str, pd.DataFrame] = field(default_factory=dict)
    rng: np.random.Generator | None = None

    @property
    def reference(self):
        return self.names[0]

    @property
    def harmed(self):
        return self.names[1]

    @property
    def sign(self):
        """Turns something that is good for a person into something that leans to the positive decision."""
        return 1 if self.direction == "favourable" else -1

    @property
    def is_positive(self):
        return self.sign * self.advantage > 0

    def choice(self, *values):
        """A column that has nothing to do with anyone's group or result."""
        return self.rng.choice(values, PEOPLE)

    def noisy(self, values, spread=1.0):
        return (values + self.rng.normal(0, spread, PEOPLE)).round(2)

    def settings(self, attribute=ATTRIBUTE):
        return self.plan["attributes"].setdefault(attribute, {})

    def protect(self, name, values):
        if name not in self.plan["protected"]:
            self.table[name] = values
            self.plan["protected"].append(name)

    def drop_decision(self):
        self.plan.pop("decision", None)
        self.table = self.table.drop(columns="result", errors="ignore")

    def write(self, folder, *, shuffled=False):
        """The path of the data, and the plan, whose further files lie beside it."""
        folder.mkdir(parents=True, exist_ok=True)
        for name, rows in {"data.csv": self.table, **self.files}.items():
            (rows.sample(frac=1, random_state=1) if shuffled else rows).to_csv(folder / name, index=False)
        (folder / "plan.toml").write_text(Plan(**self.plan).to_toml(), encoding="utf-8")
        return folder / "data.csv", Plan.load(folder / "plan.toml")


def recipe(step):
    def register(function):
        _RECIPES[function.__name__] = (step, function)
        return function

    return register


@cache
def features():
    for module in pkgutil.iter_modules([str(Path(__file__).parent / "recipes")]):
        import_module(f"tests.common.recipes.{module.name}")
    return tuple(sorted(_RECIPES))


def pairs():
    return list(itertools.combinations(features(), 2))


def some_pairs(count, seed=0):
    """Chosen by a hash of their names, so that a new feature leaves most of the choice as it was."""
    return sorted(pairs(), key=lambda pair: zlib.crc32(repr((seed, pair)).encode()))[:count]


def _place(entry):
    """Within a step, recipes run as they are written, whichever of their modules was imported first."""
    _, (_, function) = entry
    return function.__module__, function.__code__.co_firstlineno


def build(wanted, direction, *, seed=0, renamed=False):
    """The same people, with the same results, in either direction and under either set of names."""
    assert set(wanted) <= set(features())
    rng, names = np.random.default_rng(seed), _NAMES[renamed]
    group, merit = rng.choice(len(SHARES), PEOPLE, p=SHARES), rng.normal(size=PEOPLE)
    study = Study(
        direction=direction,
        names=names,
        group=group,
        merit=merit,
        advantage=0.4 + 0.7 * merit + rng.normal(0, 0.7, PEOPLE) - HARM * (group == 1),
        table=pd.DataFrame({ATTRIBUTE: np.array(names)[group]}),
        plan={"protected": [ATTRIBUTE], "positive_is": direction, "attributes": {ATTRIBUTE: {"reference": names[0]}}},
    )
    for step in Step:
        if step is Step.RESULT:
            study.table["result"] = np.where(study.advantage > 0, "granted", "refused")
            study.plan["decision"] = {"column": "result", "positive": ["granted" if study.sign > 0 else "refused"]}
        for name, (own_step, function) in sorted(_RECIPES.items(), key=_place):
            if name in wanted and own_step is step:
                study.rng = np.random.default_rng([seed, zlib.crc32(name.encode())])
                function(study)
    return study
