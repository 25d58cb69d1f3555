"""Each kind of doubt, planted in each role, raises a question; nothing is concluded until it is answered."""

import numpy as np
import pandas as pd
import pytest

from fairdash import Audit, Plan, run_audit
from fairdash.data.checking.asking import open_questions
from fairdash.data.dataset import prepare
from fairdash.data.reading import read_path, read_table, table_from_frame
from fairdash.data.samples import SAMPLES
from fairdash.data.suggesting import hmda
from fairdash.data.suggesting.suggestions import suggest_for_subject, suggest_plan
from fairdash.data.summary import summarise
from fairdash.findings.questions import question_under
from tests.landmarks import LANDMARKS

ROWS = 1600
MEASURES = ["rate_difference", "score_difference", "adjusted_difference", "outcome_at_equal_score"]
BASE = {"protected": ["sex"], "positive_is": "favourable", "decision": {"column": "hired"}}


def people(seed, gap=0.0):
    draw = np.random.default_rng(seed)
    is_woman = draw.random(ROWS) < 0.5
    days = np.datetime64("2023-01-01") + draw.integers(0, 700, ROWS)
    return pd.DataFrame(
        {
            "sex": np.where(is_woman, "Female", "Male"),
            "hired": (draw.random(ROWS) < 0.5 - gap * is_woman).astype(int),
            "merit": draw.normal(size=ROWS).round(3),
            "number": (draw.normal(60, 6, ROWS) - 20 * gap * is_woman).round(1).astype(str),
            "day": days.astype(str),
            "status": np.where(draw.random(ROWS) < 0.5 - gap * is_woman, "Offered", "Rejected"),
        }
    )


def some(cells, value):
    return cells.mask(cells.index % 8 == 0, value)


def as_a_spreadsheet_swaps(cells):
    days = pd.to_datetime(cells)
    return days.dt.strftime("%Y-%d-%m").where(days.dt.day <= 12, days.dt.strftime("%d/%m/%Y"))


DOUBTS = {
    "number": {
        "a code": lambda cells: some(cells, "-999"),
        "two currencies": lambda cells: some("$" + cells, "£" + cells),
        "words": lambda cells: some(cells, "see notes"),
        "two scales": lambda cells: some(cells, (cells.astype(float) * 2080).astype(str)),
    },
    "day": {"a placeholder": lambda cells: some(cells, "9999-12-31"), "swapped": as_a_spreadsheet_swaps},
    "status": {
        "a withdrawal": lambda cells: some(cells, "Zurückgezogen"),
        "marks and blanks": lambda cells: cells.replace("Rejected", ""),
    },
}
OFFERED = {"column": "status", "positive": ["Offered"]}
ROLES = {
    "number": {
        "amount": {"decision": None, "score": {"column": "number", "unit": "$"}},
        "score": {"decision": None, "score": {"column": "number", "cutoff": 60}},
        "control": {"controls": ["number"]},
        "attribute": {"protected": ["number"], "attributes": {"number": {"bands": [60]}}},
        "outcome": {"score": {"column": "merit"}, "outcome": {"column": "number", "kind": "numeric"}},
        "filter": {"filter": {"number": {"to": 10**6}}},
        "banded control": {"columns": {"band": {"from": "number", "bands": [60]}}, "controls": ["band"]},
    },
    "day": {
        "control": {"controls": ["day"]},
        "filter": {"filter": {"day": {"from": "2023-02-01"}}},
        "period": {"segments": {"by": ["day"], "period": "year"}},
    },
    "status": {
        "decision": {"decision": OFFERED},
        "stage": {"decision": None, "stages": [OFFERED | {"name": "Offer"}, {"column": "hired", "name": "Start"}]},
    },
}
REFUSED_OR_SOUND = {("words", "amount"), ("words", "score"), ("words", "outcome"), ("words", "filter")}
PLANTED = [
    (column, doubt, role)
    for column in DOUBTS
    for doubt in DOUBTS[column]
    for role in ROLES[column]
    if (doubt, role) not in REFUSED_OR_SOUND
]


def asked(frame, **keys):
    return open_questions(prepare(table_from_frame(frame), Plan(**BASE | keys)))


@pytest.mark.parametrize(("column", "doubt", "role"), PLANTED)
def test_nothing_is_concluded_from_a_column_in_doubt(column, doubt, role):
    seed = PLANTED.index((column, doubt, role))
    frame, keys = people(seed, gap=0.2 * (seed % 2)), BASE | ROLES[column][role]
    assert asked(frame, **keys) == ()
    frame[column] = DOUBTS[column][doubt](frame[column])
    audit = run_audit(frame, keys, only=MEASURES)
    (question,) = audit.input.questions
    assert question.column == column
    for finding in audit.findings:
        assert finding.kind != "no large gap"
        assert finding.kind == "warning" or not any(question_under(audit, row) for row in finding.rows)
    if role not in ("outcome", "period"):
        assert [finding.claim for finding in audit.findings if finding.kind != "too few people to tell"] in (
            [question.question],
            [],
        )
    for answer in question.answers:
        assert asked(frame, **answer.given_to(keys)) == (), answer.label


def test_an_answer_gives_the_figure_of_the_clean_file_and_is_kept_in_the_result():
    frame, keys = people(0, gap=0.2), BASE | {"controls": ["number"]}
    clean = run_audit(frame.assign(number=some(frame["number"], "")), keys, only=MEASURES)
    coded = frame.assign(number=some(frame["number"], "999"))
    audit = run_audit(coded, keys, only=MEASURES)
    (question,) = Audit.from_json(audit.to_json()).input.questions
    assert question == audit.input.questions[0]
    assert "“999” (200)" in question.text
    assert 'number = ["999"] under [missing]' in question.text
    assert "999" not in repr(question.without_cells())
    assert not question_under(audit, audit.select("rate_difference")[0])
    missing, real = (run_audit(coded, answer.given_to(keys), only=MEASURES) for answer in question.answers)
    assert (missing.results, missing.findings[0].kind) == (clean.results, "clear gap")
    assert real.results == audit.results
    assert "Asked about “number”, the auditor confirmed the reading: “999”." in real.input.set_up


def test_a_doubt_about_one_attribute_or_another_system_leaves_the_rest_alone():
    frame = people(1, gap=0.2).assign(age=lambda rows: some(rows["number"], "999"))
    frame["vendor"] = -frame["hired"] + frame["merit"]
    keys = BASE | {"protected": ["sex", "age"], "score": {"column": "merit"}, "other_scores": [{"column": "vendor"}]}
    audit = run_audit(frame, keys, only=MEASURES)
    assert [question.column for question in audit.input.questions] == ["age", "vendor"]
    assert {found.attribute: found.kind for found in reversed(audit.findings)} == {"sex": "clear gap", "age": "warning"}


def test_where_no_figure_would_mean_anything_there_is_none():
    frame = people(2).assign(household=[f"4.{n // 80:05}E+11" for n in range(ROWS)])
    audit = run_audit(frame, BASE | {"cluster": "household"}, only=MEASURES)
    assert audit.results == ()
    assert [finding.claim for finding in audit.findings] == [
        "Has a spreadsheet rounded the identifiers in “household”?"
    ]


def test_a_price_beside_a_decision_is_asked_which_way_it_harms():
    frame, keys = people(3, gap=0.2), BASE | {"score": {"column": "number", "unit": "%"}}
    (question,) = asked(frame, **keys)
    plans = [Plan(**answer.given_to(keys)) for answer in question.answers]
    assert [plan.high_score_is_favourable for plan in plans] == [False, True]
    assert asked(frame, **plans[0].to_dict()) == ()


def test_a_misspelt_stage_is_mended_by_its_answer():
    frame = people(4).assign(status=lambda rows: some(rows["status"], "Shortlisted"))
    stages = [{"name": "Sift", "column": "status", "positive": ["Shortlist", "Offered"]}, OFFERED | {"name": "Offer"}]
    keys = BASE | {"decision": None, "stages": stages}
    mended = asked(frame, **keys)[0].answers[0].given_to(keys)
    assert mended["stages"][0]["positive"] == ["Shortlisted", "Offered"]
    assert asked(frame, **mended) == ()


@pytest.mark.parametrize(
    "keys", [{"missing": {"sex": ["Witheld", "Other"]}}, {"attributes": {"sex": {"unknown": ["Witheld", "Other"]}}}]
)
def test_a_misspelt_mark_for_no_value_is_mended_by_its_answer(keys):
    frame = people(6).assign(sex=lambda rows: some(rows["sex"], "Withheld"))
    (question,) = asked(frame, **keys)
    assert "It lists “Witheld”, which no row holds. The column has “Withheld” (200)." in question.text
    assert '["Withheld", "Other"]' in question.text
    assert [use.role for use in question.uses] == ["attribute"]
    mended, kept = (answer.given_to(keys) for answer in question.answers)
    assert asked(frame, **mended) == asked(frame, **kept) == ()
    assert prepare(table_from_frame(frame), Plan(**BASE | mended)).attributes[0].sizes.sum() == ROWS - 200


def test_an_unused_entry_in_a_list_of_marks_raises_no_question():
    frame = people(7).assign(
        number=lambda rows: some(rows["number"], "NA"), band=np.resize(["code 19", "code 2"], ROWS)
    )
    missing = {"number": ["N/A", "999"], "band": ["code 99", "Not given"]}
    assert asked(frame, controls=["number", "band"], missing=missing) == ()


def test_people_who_are_alike_by_chance_are_no_copies(shared):
    table = read_path(shared / "adult-scored.csv")
    assert open_questions(prepare(table, Plan(**BASE | {"decision": None}))) == ()


@pytest.mark.parametrize("name", [name for name, landmark in LANDMARKS.items() if "hmda" not in landmark.file])
def test_a_landmark_audit_raises_no_question(shared, name):
    landmark, table = LANDMARKS[name], read_path(shared / LANDMARKS[name].file)
    keys = suggest_plan(table) | {"wording": {"subject": landmark.subject}}
    keys = keys | suggest_for_subject(table, keys) | landmark.plan
    keys["features"] = [column for column in keys.get("features", ()) if column not in keys["protected"]]
    assert open_questions(prepare(table, Plan(**keys))) == ()


@pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
def test_a_sample_raises_no_question(sample):
    assert open_questions(prepare(read_table(sample.content(), sample.file_name), sample.plan)) == ()


def test_a_mortgage_file_is_asked_what_to_pool_and_offered_the_usual_reference(shared):
    table = read_path(shared / "hmda-2024.csv")
    keys = suggest_plan(table)
    questions = open_questions(prepare(table, Plan(**keys)))
    assert [f"marks {rows} rows" in each.text for rows, each in zip((515, 54, 26), questions, strict=True)] == [
        True
    ] * 3
    data = prepare(table, Plan(**keys | hmda.against_non_hispanic_white(table, keys)))
    combined = data.attributes[0]
    denials = data.decision[combined.codes == combined.reference]
    assert (combined.labels[combined.reference], denials.sum(), len(denials)) == ("Non-Hispanic White", 64, 257)
    assert "Joint" not in prepare(table, Plan(**keys)).attribute("derived_sex").labels


def test_the_other_spelling_of_the_mortgage_layout_and_its_own_rules():
    draw = np.random.default_rng(5)
    frame = pd.DataFrame(
        {
            "action_taken": np.resize([1, 3, 7, 8, 1], 300),
            "derived_race": draw.choice(["White", "Asian", "Joint"], 300),
            "derived_ethnicity": "Not Hispanic or Latino",
            "derived_sex": draw.choice(["Male", "Female"], 300),
            "combined_loan_to_value_ratio": draw.uniform(40, 99, 300),
        }
    )
    table = table_from_frame(frame)
    keys = suggest_plan(table)
    assert keys["features"] == ["combined_loan_to_value_ratio"]
    (question,) = summarise(data := prepare(table, Plan(**keys)), []).questions
    assert "“7” in 60 rows" in question.text
    counted = prepare(table, Plan(**question.answers[0].given_to(keys)))
    assert (data.people, counted.people, counted.decision.sum()) == (180, 300, 120)
    assert summarise(data, []).groupings[0].non_answers == ("Joint",)
    elsewhere = table_from_frame(frame.rename(columns={"derived_ethnicity": "origin"}))
    assert summarise(prepare(elsewhere, Plan(**keys)), []).groupings[0].non_answers == ()
