import hashlib
import json

import numpy as np
import pandas as pd
import pytest

from fairdash import Plan, run_audit
from fairdash.cli import main
from fairdash.data.roles.survey import blank_form
from fairdash.engine.workspace import Workspace
from fairdash.metrics.catalogue.survey import ACCURACY, APRIORI, DISPARITY
from fairdash.views.catalogue.survey import SURVEY

KEYS = [APRIORI, ACCURACY, DISPARITY]
PLAN = Plan(
    protected="sex",
    positive_is="favourable",
    features=["skill", "area", "shoe"],
    decision={"column": "hired"},
    outcome={"column": "good"},
    survey={"file": "survey.csv"},
)
# For each feature: is it fair outright, if more accurate, and if it widens the gap?
ANSWERS = [
    "YYY YYY YYY",  # accepts everything
    "YYN YYN YYN",  # minds any wider gap, which area brings
    "NYN YYY YYY",  # accepts skill only for its accuracy
    "YYY YYY NYN",  # would accept shoe if it helped, which it does not
    "YYN YYY YYN",  # would mind skill or shoe widening the gap, which neither does
    "YYY NNN YYY",  # never accepts area
    "YYY YY- YYY",  # skipped a question about the gap
    "--- --- ---",  # an unused row
]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    """Skill and area each lead to success. Area goes with sex, skill is the same in both, and shoe says nothing."""
    monkeypatch.chdir(tmp_path)
    cells = [
        {"sex": sex, "skill": skill, "area": area, "shoe": shoe, "good": int(skill == "high" and area == "north")}
        for sex, areas in (("F", ["north", "south", "south"]), ("M", ["north", "north", "south"]))
        for area in areas
        for skill in ("high", "high", "low")
        for shoe in ("left", "right")
    ]
    people = pd.DataFrame(cells * 20)
    people.assign(hired=people["good"]).to_csv("people.csv", index=False)
    form = blank_form(PLAN)[: len(ANSWERS)].copy()
    words = {"Y": "Yes", "N": " no", "-": ""}
    form.iloc[:, 1:] = np.array([[words[letter] for letter in row.replace(" ", "")] for row in ANSWERS])
    form.to_csv("survey.csv", index=False, sep=";")


def test_a_survey_worked_by_hand(tmp_path):
    """With every feature the gap is 2/9. It is 0 without area, and without skill 1/3 or thereabouts, so not wider."""
    audit = run_audit("people.csv", PLAN, only=KEYS)
    apriori, accuracy, disparity = audit.find(APRIORI), audit.find(ACCURACY), audit.find(DISPARITY, None, "sex")
    assert [(row.value * row.n, row.n) for row in (apriori, accuracy, disparity)] == [(4, 7), (5, 7), (2, 6)]
    assert disparity.note == "Left out, for a missing answer: 1 respondent."
    gaps = audit.detail(f"{DISPARITY}_features", "sex")["effect"]
    assert gaps.tolist() == pytest.approx([2 / 9 - 1 / 3, 2 / 9, 0], abs=0.02)
    sentences, source, _ = SURVEY.blocks(audit)
    assert sentences.items[0].startswith("Knowing nothing of their effects, 57.1% (25.0% to 84.2%) of 7 respondents")
    assert hashlib.sha256((tmp_path / "survey.csv").read_bytes()).hexdigest() in source.text


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda text: text.replace("Yes", "maybe", 1), "“maybe” on line 2, under “Is it fair to use skill?”"),
        (lambda text: text.replace("use area?", "use it?"), "lacks questions about “area”"),
        (lambda text: blank_form(PLAN).to_csv(index=False), "no answers yet"),
        (lambda text: "", "cannot be read"),
    ],
)
def test_a_faulty_survey_is_named(tmp_path, change, words):
    path = tmp_path / "survey.csv"
    path.write_text(change(path.read_text()))
    assert words in run_audit("people.csv", PLAN, only=KEYS).skipped[APRIORI]


def test_without_a_survey_each_says_what_to_add():
    skipped = run_audit("people.csv", PLAN.replace(survey=None), only=KEYS).skipped
    assert all("Needs a survey" in skipped[key] for key in KEYS)


def test_an_uploaded_plan_opens_no_path(tmp_path):
    space = Workspace()
    space.open_file((tmp_path / "people.csv").read_bytes(), "people.csv")
    space.open_plan(PLAN.replace(survey={"file": str(tmp_path / "survey.csv")}).to_toml().encode())
    assert "has not been uploaded" in space.audit().skipped[APRIORI]
    space.add_file((tmp_path / "survey.csv").read_bytes(), "survey.csv")
    assert space.audit().find(APRIORI).n == 7
    space.forget()


def test_the_commands_write_the_form_and_notice_another_survey(tmp_path, capsys):
    (tmp_path / "plan.toml").write_text(PLAN.to_toml())
    given = ["people.csv", "--plan", "plan.toml"]
    assert main(["survey", *given, "--out", "survey.csv"]) == 2
    assert main(["survey", *given, "--out", "form.csv"]) == 0
    assert pd.read_csv("form.csv").shape == (100, 10)
    assert main(["audit", *given, "--survey", "form.csv"]) == 2
    assert main(["audit", *given, "--only", APRIORI, "--json", "out.json"]) == 0
    assert main(["verify", "out.json", "people.csv"]) == 0
    digest = hashlib.sha256((tmp_path / "survey.csv").read_bytes()).hexdigest()
    used = json.loads((tmp_path / "out.json").read_bytes())["input"]["further_files"]
    assert used == [{"name": "survey.csv", "sha256": digest, "rows": len(ANSWERS), "use": "survey"}]
    (tmp_path / "survey.csv").write_text((tmp_path / "survey.csv").read_text().replace("Yes", "yes"))
    assert main(["verify", "out.json", "people.csv"]) == 1
    assert "“survey.csv” differs" in capsys.readouterr().out
