"""Inputs beyond the data file: a probe, an ONNX model, each group's reach and a survey."""

import io

import pandas as pd
import pytest

from fairdash import Plan
from tests.individuals.conftest import lending_rule, people  # noqa: F401
from tests.individuals.test_model_files import linear_onnx

pytestmark = pytest.mark.browser
ROLES = {"positive_is": "favourable", "score": {"column": "score", "cutoff": 0.5}, "outcome": {"column": "repaid"}}


@pytest.fixture
def start(visitor, people, tmp_path):  # noqa: F811
    def with_plan(change=lambda rows: rows, **keys):
        change(people).to_csv(tmp_path / "people.csv", index=False)
        (tmp_path / "plan.toml").write_text(Plan(**ROLES | keys).to_toml())
        visitor.start(tmp_path / "people.csv", tmp_path / "plan.toml")
        return visitor

    return with_plan


def test_a_refused_probe_leaves_the_good_one_in_use(start, tmp_path):
    visitor = start(protected="sex")
    visitor.go("Individuals")
    probe = pd.read_csv(io.BytesIO(visitor.download("Download the probe"))).assign(score=lending_rule)
    probe.to_csv(tmp_path / "good.csv", index=False)
    probe[2:].to_csv(tmp_path / "short.csv", index=False)
    visitor.upload("Scored probe", tmp_path / "short.csv")
    assert "2 rows missing" in visitor.text() and "Using the probe" not in visitor.text()
    visitor.upload("Scored probe", tmp_path / "good.csv")
    visitor.wait_for("reproduces the file's scores in all 200 rows")
    visitor.click("Using the probe file “good.csv”")
    visitor.upload("Scored probe", tmp_path / "short.csv")
    visitor.wait_for("“good.csv” is kept")
    assert "reproduces the file's scores in all 200 rows" in visitor.text()


def test_an_onnx_model_is_uploaded(start, people, tmp_path):  # noqa: F811
    def coded(rows):
        return rows.assign(sex=(rows["sex"] == "M").astype(int), score=lambda r: 0.1 * r["sex"] + 0.005 * r["income"])

    (tmp_path / "model.onnx").write_bytes(linear_onnx([0.1, 0.005]))
    visitor = start(coded, protected="sex", features="income")
    visitor.go("Individuals")
    visitor.upload("Model file", tmp_path / "model.onnx")
    visitor.wait_for(f"{people['income'].between(80, 100, inclusive='left').sum()} people of 200")


def test_reach_and_a_survey_are_entered_on_all_measures(start, people, tmp_path):  # noqa: F811
    visitor = start(protected="sex", features=["income", "job"])
    visitor.go("All measures")
    visitor.click("Errors")
    visitor.main.get_by_text("Strategic minimax fairness").first.click()
    visitor.fill("F", "0.2")
    women = people[people["sex"] == "F"]
    visitor.wait_for(f"highest error rate is {((women['score'] + 0.2 >= 0.5) != women['repaid']).mean():.1%}")

    visitor.click("Process")
    form = pd.read_csv(io.BytesIO(visitor.download("Download the blank form")), dtype=str)
    form.iloc[:4, 1:] = "yes"
    form.iloc[0, 1] = "no"
    form.to_csv(tmp_path / "answers.csv", index=False)
    visitor.upload("Completed survey", tmp_path / "answers.csv")
    visitor.wait_for("Knowing nothing of their effects, 75.0%")
    visitor.wait_for("Allowing for which features raise accuracy, 100.0%")
