"""Who is compared with whom."""

import numpy as np

from tests.common.studies import ATTRIBUTE, PEOPLE, SHARES, Step, recipe


@recipe(Step.COLUMNS)
def intersections(study):
    study.protect("sex", study.choice("female", "male"))
    study.plan["intersections"] = [[ATTRIBUTE, "sex"]]


@recipe(Step.COLUMNS)
def bands(study):
    study.protect("age", study.rng.integers(18, 70, PEOPLE))
    study.settings("age").update(kind="numeric", bands=[30, 50])


@recipe(Step.COLUMNS)
def local_law_144(study):
    study.protect("sex", study.choice("female", "male"))
    study.plan["local_law_144"] = {"sex": "sex", "race": ATTRIBUTE}


@recipe(Step.COLUMNS)
def population(study):
    """The harmed group is in the file more often than its size would give, which is no favour to it."""
    study.settings()["population"] = dict(zip(study.names, (4600, 2700, 2700), strict=True))


@recipe(Step.COLUMNS)
def primary(study):
    study.plan["primary"] = [{"attribute": ATTRIBUTE, "group": study.harmed}]


@recipe(Step.GROUPS)
def codes(study):
    """Groups are recorded as numbers, and some are not known."""
    study.table[ATTRIBUTE] = np.where(study.rng.random(PEOPLE) < 0.05, 9, study.group + 1)
    study.settings().update(names=dict(zip("123", study.names, strict=True)), unknown=["9"])


@recipe(Step.GROUPS)
def probabilities(study):
    """Each person's chance of each group, from a clue that is usually right."""
    likelihoods = np.full((3, 3), 0.05) + 0.85 * np.eye(3)
    clues = (study.rng.random((PEOPLE, 1)) > likelihoods[study.group].cumsum(axis=1)).sum(axis=1)
    chances = likelihoods[clues] * SHARES
    columns = ["chance 1", "chance 2", "chance 3"]
    study.table[columns] = (chances / chances.sum(axis=1, keepdims=True)).round(6)
    study.table = study.table.drop(columns=ATTRIBUTE)
    settings = study.settings()
    settings.pop("names", None), settings.pop("unknown", None)
    settings["probabilities"] = dict(zip(study.names, columns, strict=True))
