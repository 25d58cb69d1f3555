"""What a row stands for, and how the files make one table."""

import numpy as np

from tests.common.studies import HARM, PEOPLE, Step, recipe


@recipe(Step.PEOPLE)
def row_filter(study):
    """In the rows that it leaves out, the harm falls on the reference group."""
    is_outside = study.rng.random(PEOPLE) < 0.2
    study.advantage = study.advantage + is_outside * HARM * np.array([-1, 1, 0])[study.group]
    study.table["round"] = np.where(is_outside, "pilot", "main")
    study.plan["filter"] = {"round": ["main"]}


@recipe(Step.COLUMNS)
def weight(study):
    study.table["weight"] = study.choice(0.5, 1.0, 2.5)
    study.plan["weight"] = "weight"


@recipe(Step.COLUMNS)
def cluster(study):
    study.table["branch"] = [f"branch {number}" for number in study.rng.integers(60, size=PEOPLE)]
    study.plan["cluster"] = "branch"


@recipe(Step.COLUMNS)
def derived_columns(study):
    study.table["years"] = study.rng.integers(0, 30, PEOPLE)
    study.plan["columns"] = {"seniority": {"from": "years", "bands": [10]}}
    study.plan["strata"] = [*study.plan.get("strata", []), "seniority"]


@recipe(Step.ROWS)
def count(study):
    study.table = study.table.groupby(list(study.table), sort=False).size().reset_index(name="people")
    study.plan["count"] = "people"


@recipe(Step.ROWS)
def count_table(study):
    """Where there is a decision column, a row for each kind of person, with how many got the positive decision."""
    if "result" not in study.table or "count" in study.plan:
        return
    kinds = study.table.drop(columns="result")
    is_positive = study.table["result"].isin(study.plan["decision"]["positive"])
    study.table = is_positive.groupby([kinds[name] for name in kinds]).agg(chosen="sum", total="size").reset_index()
    study.plan["decision"] = {"counts": {"positive": "chosen", "total": "total"}}


@recipe(Step.FILES)
def join(study):
    moved = study.table.columns[0]
    study.table.insert(0, "case", [f"case {number}" for number in range(len(study.table))])
    study.files["joined.csv"], study.table = study.table[["case", moved]], study.table.drop(columns=moved)
    study.plan |= {"join": [{"file": "joined.csv", "on": ["case"]}], "identifier": "case"}


@recipe(Step.FILES)
def stack(study):
    half = len(study.table) // 2
    study.table, study.files["stacked.csv"] = study.table[:half], study.table[half:]
    study.plan["stack"] = [{"file": "stacked.csv"}]
