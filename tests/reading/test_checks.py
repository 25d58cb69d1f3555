import numpy as np
import pandas as pd
import pytest

from fairdash import Plan
from fairdash.data.checking.asking import open_questions
from fairdash.data.checking.checks import check_data
from fairdash.data.dataset import prepare
from fairdash.data.reading import table_from_frame

ROWS = 2000
PLAN = {
    "protected": ["sex", "age"],
    "positive_is": "favourable",
    "features": ["income", "job"],
    "score": {"column": "score", "cutoff": 0.5},
    "outcome": {"column": "repaid"},
}


def people(seed=0):
    draw = np.random.default_rng(seed)
    score = draw.random(ROWS)
    return pd.DataFrame(
        {
            "sex": np.tile(["Female", "Male"], ROWS // 2),
            "age": draw.integers(18, 100, ROWS),
            "income": (score * 50 + draw.uniform(0, 50, ROWS)).round(),
            "job": draw.choice(list("abc"), ROWS),
            "score": score,
            "repaid": (draw.random(ROWS) < score).astype(int),
            "approved": np.where(score >= 0.5, "yes", "no"),
        }
    )


def warnings(frame, **keys):
    data = prepare(table_from_frame(frame), Plan(**PLAN | keys))
    return [*check_data(data), *(question.text for question in open_questions(data))]


def changed(column, rows, value):
    frame = people().astype({column: object})
    frame.loc[rows(frame) if callable(rows) else frame.index < rows, column] = value
    return frame


@pytest.mark.parametrize("seed", range(10))
def test_a_sound_file_draws_no_warning(seed):
    frame = people(seed)
    frame.loc[::51, "sex"] = None
    assert warnings(frame) == []


DECISION = {"decision": {"column": "approved", "positive": ["yes"]}}
CASES = {
    "unknown for many": (changed("sex", 300, ""), {}, "“sex” is unknown for 300 people (15.0%). They"),
    "unknown among the refused": (changed("sex", lambda f: f.score < 0.03, ""), {}, "Of them, 0.0% have a positive"),
    "unknown in one group": (
        changed("age", lambda f: (f.sex == "Female") & (f.index < 200), None),
        {},
        "10.0% of “Female” in “sex”, against 0.0%",
    ),
    "scores missing in one group": (
        changed("score", lambda f: (f.sex == "Male") & (f.index < 200), ""),
        {},
        "The score is missing for 100 people (5.0%). It is so for 10.0% of “Male”",
    ),
    "age 8888": (changed("age", 7, 8888), {}, "“age” use a code for no value? It holds “8888” (7)"),
    "score -1": (changed("score", 3, -999), {"outcome": None}, "“score” use a code for no value? It holds “-999” (3)"),
    "income -1": (changed("income", 1, -1), {}, "“income” use a code for no value? It holds “-1” (1)"),
    "no answer as a group": (changed("sex", 9, "Not provided"), {}, "leading finding: “Not provided” (9)"),
    "a group of totals": (changed("job", 9, "All"), {"strata": ["job"]}, "counted twice"),
    "initials": (changed("sex", 9, "F"), {}, "different groups: “Female” (995) and “F” (9)"),
    "a stray full stop": (changed("approved", 1, "yes."), DECISION, "Besides “no”, it holds “yes.” (1)"),
    "reversed score": (
        people(),
        {"score": {"column": "score", "positive_when": "<"}},
        "score runs against the outcome",
    ),
    "reversed decision": (
        people(),
        {"score": None, "decision": {"column": "approved", "positive": ["no"]}},
        "decision runs against the outcome",
    ),
    "cutoff out of reach": (people(), {"score": {"column": "score", "cutoff": 50}}, "Nobody has a positive decision"),
    "copy of the score": (people().assign(income=lambda f: 900 - 600 * f.score), {}, "“income” alone gives the score"),
    "copy of the decision": (people().assign(job=lambda f: f.approved), {}, "“job” alone gives the decision"),
    "coded decision": (people().assign(income=lambda f: (f.score < 0.5) * 2), {}, "“income” alone gives the decision"),
    "text among numbers": (changed("income", 2, "ca. 40"), {}, "taken as no value: “ca. 40” (2)"),
    "an identifier": (people().assign(job=lambda f: "id" + f.index.astype(str)), {}, "2,000 categories"),
    "hundreds of groups": (people().assign(sex=lambda f: "g" + (f.index % 200).astype(str)), {}, "has 200 groups"),
}


@pytest.mark.parametrize("case", CASES)
def test_each_fault_draws_its_own_warning_or_question_and_no_other(case):
    frame, keys, expected = CASES[case]
    (warning,) = warnings(frame, **keys)
    assert expected in warning
    assert len(warnings(frame.iloc[::-1], **keys)) == 1


def test_a_code_once_marked_draws_no_warning():
    assert warnings(changed("age", 7, 8888), attributes={"age": {"unknown": [8888]}}) == []


def test_counts_are_weighed_as_people():
    frame = pd.DataFrame(
        {"sex": ["F", "M", "", "F", "M", ""], "hired": [1, 1, 1, 0, 0, 0], "n": [40, 40, 0, 40, 40, 40]}
    )
    plan = Plan(protected=["sex"], positive_is="favourable", decision={"column": "hired"}, count="n")
    (warning,) = check_data(prepare(table_from_frame(frame), plan))
    assert "40 people (20.0%). Of them, 0.0% have a positive decision, against 50.0%" in warning


@pytest.mark.parametrize("score", [0.0, 0.5, 1e308, [np.inf, 1, np.nan, -np.inf], [1e308, -1e308]])
def test_odd_scores_do_not_stop_the_check(score):
    found = warnings(people().assign(score=np.resize(score, ROWS), repaid=1))
    assert not any("runs against" in warning or "alone gives" in warning for warning in found)
