"""What the system did, and what happened afterwards."""

import numpy as np

from tests.common.studies import PEOPLE, Step, recipe


def add_score(study):
    if "score" not in study.plan:
        study.table["score"] = (50 + 10 * study.sign * study.advantage).round(3)
        study.plan["score"] = {"column": "score"}


@recipe(Step.RESULT)
def cutoff(study):
    """A high score is good in either direction, so an adverse decision falls on those below the cutoff."""
    study.drop_decision()
    study.table["score"] = (50 + 10 * study.advantage).round(3)
    study.plan["score"] = {"column": "score", "cutoff": 50, "positive_when": ">=" if study.sign > 0 else "<"}


@recipe(Step.RESULT)
def amount(study):
    """Pay, or a price, and no decision."""
    study.drop_decision()
    study.table["amount"] = (3000 + 400 * study.sign * study.advantage).round()
    study.plan["score"] = {"column": "amount", "unit": "$"}


@recipe(Step.RESULT)
def price(study):
    """A price that harms as it rises, whichever way the decision is stated."""
    study.table["rate"] = study.noisy(7 - 0.5 * study.advantage, 0.3)
    study.plan["score"] = {"column": "rate", "unit": "%", "higher_is": "adverse"}


@recipe(Step.RESULT)
def stages(study):
    reached = study.is_positive | (study.rng.random(PEOPLE) < 0.6)
    study.table["first"] = np.where(reached, "yes", "no")
    study.table["second"] = np.select([study.is_positive, reached], ["yes", "no"], "")
    study.plan["stages"] = [{"name": name.title(), "column": name, "positive": ["yes"]} for name in ("first", "second")]
    if "unit" in study.plan.get("score", {}):
        # Beside a decision, the auditor is asked which way an amount harms.
        study.plan["score"].setdefault("higher_is", study.direction)
    if "result" in study.table:
        study.table["result"] = study.table["result"].where(reached, "")


@recipe(Step.COLUMNS)
def outcome(study):
    study.table["paid"] = np.where(study.noisy(study.merit) > 0, "yes", "no")
    study.plan["outcome"] = {"column": "paid", "positive": ["yes" if study.sign > 0 else "no"]}


@recipe(Step.COLUMNS)
def numeric_outcome(study):
    add_score(study)
    study.table["worth"] = study.noisy(20 + study.sign * study.merit)
    study.plan["outcome"] = {"column": "worth", "kind": "numeric"}


@recipe(Step.COLUMNS)
def other_outcomes(study):
    """One that falls as the score improves."""
    add_score(study)
    study.table["arrears"] = study.noisy(5 - study.merit)
    study.plan["other_outcomes"] = [{"column": "arrears", "kind": "numeric"}]


@recipe(Step.COLUMNS)
def other_scores(study):
    add_score(study)
    study.table["challenger"] = study.noisy(50 + 10 * study.sign * study.merit, 5)
    study.plan["other_scores"] = [{"column": "challenger", "cutoff": 50}]
