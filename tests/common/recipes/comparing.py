"""What is held equal, what is broken down, and what the auditor adds."""

import numpy as np

from tests.common.studies import ATTRIBUTE, PEOPLE, Step, recipe


@recipe(Step.COLUMNS)
def strata(study):
    study.table["product"] = np.digitize(study.noisy(study.merit), [-0.6, 0.6])
    study.plan |= {"strata": ["product"], "stratum_names": {"product": {"0": "Basic", "1": "Plus", "2": "Gold"}}}


@recipe(Step.COLUMNS)
def controls(study):
    study.table["experience"] = study.noisy(10 + study.merit, 0.5).round(1)
    study.table["grade"] = study.choice(1, 2, 3)
    study.plan |= {"controls": ["experience", "grade"], "categorical": ["grade"]}


@recipe(Step.COLUMNS)
def features(study):
    study.table["savings"] = np.where(study.rng.random(PEOPLE) < 0.03, -999, study.noisy(20 + study.merit))
    study.table["housing"] = study.choice("owns", "rents")
    study.plan |= {"features": ["savings", "housing"], "missing": {"savings": [-999]}}
    study.settings()["influences"] = ["savings"]


@recipe(Step.COLUMNS)
def segments(study):
    study.table["office"] = study.choice("Harbour", "Hill", "Market")
    study.plan.setdefault("segments", {"by": []})["by"].append("office")


@recipe(Step.COLUMNS)
def periods(study):
    study.table["day"] = np.datetime64("2024-01-01") + study.rng.integers(0, 366, PEOPLE)
    settings = study.plan.setdefault("segments", {"by": []})
    settings.update(by=[*settings["by"], "day"], period="quarter", change_on="2024-07-01")


@recipe(Step.COLUMNS)
def limits(study):
    study.plan["limits"] = [
        {"metric": "impact_ratio", "form": "vs_highest", "attribute": ATTRIBUTE, "min": 0.8},
        {"metric": "percent_of_reference", "min": -0.05, "max": 0.05},
    ]


@recipe(Step.COLUMNS)
def wording(study):
    positive, negative = ("let in", "turned away")[:: study.sign]
    said = {"subject": "hiring", "positive": positive, "negative": negative, "people": "applicants"}
    study.plan["wording"] = said | {"names": {ATTRIBUTE: "home district"}}
