"""No value is dropped, taken as unknown or counted as negative unseen."""

import numpy as np
import pandas as pd
import pytest

from fairdash import InputError, Plan
from fairdash.data.checking.asking import open_questions
from fairdash.data.checking.checks import check_data
from fairdash.data.columns.non_answers import looks_like_no_answer, non_answers_among
from fairdash.data.dataset import prepare
from fairdash.data.reading import table_from_frame
from fairdash.data.summary import read_back, summarise

BASE = {"protected": ["group"], "positive_is": "favourable", "decision": {"column": "result"}}


def rows(*cells, columns=("group", "result")):
    """Each cell is a row's values followed by how many such rows there are."""
    return pd.DataFrame([cell[:-1] for cell in cells for _ in range(cell[-1])], columns=list(columns), dtype="str")


def data_of(frame, **keys):
    return prepare(table_from_frame(frame), Plan(**BASE | keys))


def rates(data):
    groups = data.attributes[0]
    decided = [data.decision[(groups.codes == code) & (data.decision >= 0)] for code in range(len(groups.labels))]
    return {label: values.mean() for label, values in zip(groups.labels, decided, strict=True)}


def said(data):
    return " ".join([*check_data(data), *(question.text for question in open_questions(data))])


NO_ANSWERS = """Declined|Decline to state|Declined to self-identify|Refused|Prefer not to say|I do not wish to answer
|I don’t wish to disclose|Choose not to disclose|Not stated|NOT_SPECIFIED|Not reported|Did not respond|No answer
|No response|Non-response|Undisclosed|Unspecified|Unknown|Unreported|Don't know|Not known|Unable to determine|Missing
|Withheld|N/A|NULL|(blank)|-|.|?|**|-99|999|Race Not Available|Information not provided by applicant|Keine Angabe
|Onbekend|Non renseigné|Sin respuesta"""
REAL = """Not Hispanic or Latino|Non-binary|None|NA|No|Other|No disability|Not a veteran|No religion|Unmarried
|Never married|Non-White|Unitarian|United States|Norway|Two or more races
|I do not identify as disabled|Unemployed|9|+"""


def test_no_answer_is_told_from_a_real_group():
    assert [text for text in NO_ANSWERS.split("|") if not looks_like_no_answer(text.strip())] == []
    assert [text for text in REAL.split("|") if looks_like_no_answer(text.strip())] == []


@pytest.mark.parametrize(
    ("labels", "found"),
    [
        (["1", "2", "99"], [2]),
        (["1", "2", "-1"], [2]),
        (["-1", "1"], []),
        (["100", "888", "500"], []),
        (["F", "M", "U"], [2]),
    ],
)
def test_a_code_is_judged_by_its_company(labels, found):
    assert non_answers_among(labels) == found


def test_those_who_gave_no_answer_are_not_the_reference_unless_vouched_for():
    frame = rows(("Withheld", "1", 50), ("A", "1", 30), ("B", "0", 20))
    data = data_of(frame)
    (grouping,) = summarise(data, []).groupings
    assert (grouping.reference, grouping.non_answers) == ("A", ("Withheld",))
    assert "“Withheld” (50)" in said(data)
    vouched = data_of(frame, attributes={"group": {"answers": ["withheld"]}})
    assert (vouched.attributes[0].reference, vouched.attributes[0].non_answers, said(vouched)) == (0, (), "")


def test_a_refusal_in_any_language_is_found_where_it_is_no_gender_and_recurs():
    cells = [("F", "A", "1", 9), ("M", "B", "0", 8), ("Ei vastausta", "Ei vastausta", "1", 20)]
    frame = rows(*cells, columns=("sex", "group", "result"))
    data = data_of(frame, protected=["sex", "group"], intersections=[["sex", "group"]])
    assert [grouping.labels[grouping.reference] for grouping in data.groupings] == ["F", "A", "F × A"]
    assert "compared like any other group: “Ei vastausta” (20)" in said(data_of(frame, protected=["sex"]))


def test_local_law_144_counts_them_as_unknown():
    frame = rows(("F", "A", "1", 9), ("M", "B", "0", 8), ("Refused", "A", "1", 5), columns=("sex", "group", "result"))
    data = data_of(frame, protected=["sex", "group"], local_law_144={"sex": "sex", "race": "group"})
    assert data.attributes[0].labels == ("F", "M")
    assert "In “sex”, this is taken as unknown: “Refused” (5)." in said(data)


@pytest.mark.parametrize("mark", [".", "-1", "99", "-", "unknown"])
def test_a_mark_beside_yes_and_no_is_no_decision_and_is_shown(mark):
    frame = rows(("A", "1", 5), ("A", "0", 5), ("A", mark, 7), ("B", "1", 5), ("B", "0", 5))
    data = data_of(frame, decision={"column": "result", "positive": [1]})
    assert rates(data) == {"A": 0.5, "B": 0.5}
    assert f"taken as no decision: “{mark}” (7)" in said(data)
    assert rates(data_of(frame, decision={"column": "result", "positive": [1], "negative": [0, mark]}))["A"] == 5 / 17


def test_minus_one_beside_one_alone_is_a_decision():
    frame = rows(("A", "1", 1), ("A", "-1", 3), ("B", "1", 2))
    assert rates(data_of(frame, decision={"column": "result", "positive": [1]})) == {"A": 0.25, "B": 1}


def test_a_weight_that_is_listed_as_missing_weighs_nobody():
    cells = [("A", "1", "1", 2), ("A", "0", "999", 1), ("B", "1", "3", 2)]
    frame, keys = rows(*cells, columns=("group", "result", "w")), {"weight": "w", "missing": {"w": ["999"]}}
    with pytest.raises(InputError, match=r"must hold a positive number .* row 3 has “999” \(1 row in all\)"):
        data_of(frame, **keys)
    weights = data_of(frame, filter={"w": {"exclude": ["999"]}}, **keys).design.weights
    assert weights.tolist() == pytest.approx([0.5, 0.5, 1.5, 1.5])


def test_a_misspelt_value_is_named():
    frame = rows(("A", "Hired", 4), ("A", "Promoted", 3), ("B", "Rejected", 6), ("Anon", "Hired", 1))
    keys = {
        "decision": {"column": "result", "positive": ["Hired", "Promotd"]},
        "attributes": {"group": {"names": {"Annon": "Anonymous"}}},
    }
    warnings = said(data_of(frame, **keys))
    assert "lists “Promotd”, which no row holds. The column has “Promoted” (3)" in warnings
    assert "lists “Annon” for “group”, which no row holds. Did you mean “Anon”?" in warnings


@pytest.mark.parametrize("marks", [["x"] * 8, [f"2024-05-{day:02}" for day in range(1, 9)]])
def test_one_setting_makes_a_blank_mean_no(marks):
    frame = pd.DataFrame({"group": list("A" * 10 + "B" * 10), "result": [*marks[:2], *[""] * 12, *marks[2:]]})
    data = data_of(frame, decision={"column": "result", "blank": "negative"})
    assert (rates(data), said(data)) == ({"A": 0.2, "B": 0.6}, "")
    assert rates(data_of(frame, decision={"column": "result", "blank": "positive"})) == {"A": 0.8, "B": 0.4}
    with pytest.raises(InputError, match='blank = "negative"'):
        data_of(frame)


def test_decisions_are_listed_and_read_back_by_the_names_of_their_codes():
    decision = {"column": "result", "names": {3: "Denied", 4: "Lent"}, "positive": "Lent"}
    data = data_of(rows(("A", "3", 1), ("A", "4", 1), ("B", "4", 2)), decision=decision)
    assert rates(data) == {"A": 0.5, "B": 1}
    assert "“Lent” in “result” is selected, which is favourable; one with “Denied” is not" in read_back(data)[0]


def test_a_top_coded_age_is_in_the_top_band_and_other_text_is_shown():
    frame = rows(*[(str(age), "1", 2) for age in range(20, 70)], ("70+", "0", 30), ("ca. 40", "0", 1))
    data = data_of(frame, attributes={"group": {"bands": [60]}})
    assert rates(data) == {"under 60": 1, "60 and over": 20 / 50}
    assert "taken as unknown: “ca. 40” (1)" in said(data)
    assert data_of(frame).attributes[0].numbers is not None


def test_age_ranges_are_banded():
    frame = rows(("<25", "1", 2), ("25-34", "0", 2), ("35-44", "1", 1), (">74", "0", 3))
    assert rates(data_of(frame, attributes={"group": {"bands": [35]}})) == {"under 35": 0.5, "35 and over": 0.25}


def test_quartiles_are_read_back_and_scattered_codes_raise_a_question():
    ages, codes = (rows(*[(str(20 + step * n), str(n % 2), 6) for n in range(30)]) for step in (1, 16))
    assert "cut at its quartiles" in read_back(data_of(ages))[-1]
    assert said(data_of(ages)) == ""
    assert "30 whole numbers look like codes" in said(data_of(codes))


def offices(label):
    counts = {"East": [12, 30, 17, 22], "West": [9, 41, 20, 35]}
    counts[label] = list(np.add(*counts.values()))
    cells = [("A", 1), ("A", 0), ("B", 1), ("B", 0)]
    records = [(office, *cell, n) for office in counts for cell, n in zip(cells, counts[office], strict=True)]
    return pd.DataFrame(records, columns=["office", "group", "result", "n"])


@pytest.mark.parametrize("label", ["Total", "Yhteensä", "合計", ""])
def test_rows_that_add_up_the_others_are_totals_in_any_language(label):
    data = data_of(offices(label), count="n")
    assert (data.people, data.excluded[0].people) == (186, 186)
    assert "left out as totals" in said(data)
    assert data_of(offices(label), count="n", filter={"office": {"exclude": "East"}}).people == 105
    assert data_of(offices(label), count="n", filter={"office": ["East", "West", label]}).people == 372


def test_a_total_row_of_a_count_table_is_left_out_but_round_numbers_only_raise_a_question():
    keys = {"decision": {"counts": {"positive": "offers", "total": "applied"}}}
    exact = pd.DataFrame({"group": ["A", "B", "Razem"], "applied": [131, 87, 218], "offers": [40, 12, 52]})
    assert data_of(exact, **keys).attributes[0].labels == ("A", "B")
    by_chance = data_of(exact.assign(applied=[100, 100, 200], offers=[30, 20, 50]), **keys)
    assert by_chance.people == 400
    assert "“Razem” (200), which equals the sum" in said(by_chance)


def scored(scores, cutoff=0.5):
    frame = pd.DataFrame({"group": np.resize(["A", "B"], len(scores)), "score": scores})
    return data_of(frame, decision=None, score={"column": "score", "cutoff": cutoff})


def test_one_mistyped_score_is_named_but_a_long_tail_is_not():
    random = np.random.default_rng(0)
    warnings = said(scored([*random.random(999), 61.3]))
    assert "A few values of “score” make up 97." in warnings
    assert "“61.3” (1), first on row 1000" in warnings
    assert said(scored(random.lognormal(0, 0.8, 5000))) == ""


def test_a_score_that_misses_the_cutoff_by_a_rounding_error_meets_it():
    assert scored([0.7 + 0.1, 0.7999999, 0.8, 0.1], 0.8).decision.tolist() == [1, 0, 1, 0]


def test_scores_that_cannot_be_used_are_shown():
    data = scored(["0.2", "0.9", "Exempt", "1.7e308", "-1.7e308", ""])
    assert data.decision.tolist() == [0, 1, -1, 1, 0, -1]
    assert "no usable score: “-1.7e308” (1), “1.7e308” (1) and “Exempt” (1)" in said(data)


def test_one_word_in_two_encodings_looks_alike():
    frame = rows(("Métis", "1", 2), ("Métis".encode().decode("cp1252"), "0", 2), ("Inuit", "1", 2))
    assert "different groups: “MÃ©tis” (2) and “Métis” (2)" in said(data_of(frame))


def test_the_read_back_claims_only_the_comparisons_that_are_made():
    frame = rows(("A", "1", "x", 2), ("B", "0", "y", 2), columns=("group", "result", "job"))
    assert "none holds two groups" in read_back(data_of(frame, strata=["job"]))[-1]
    uncut = data_of(frame, strata=["job"], decision=None, score={"column": "result"})
    assert "Like is compared" not in " ".join(read_back(uncut))
    assert read_back(data_of(frame.assign(job="x"), strata=["job"]))[-1] == "Like is compared with like within “job”."


def test_the_read_back_tells_rows_from_people():
    frame = pd.DataFrame(
        {"group": list("AB" * 6), "result": [1, 0, 0] * 4, "id": np.arange(12) // 2, "w": [4, 1, 1] * 4}
    )
    assert "4 of 12 rows (33.3%) are selected" in read_back(data_of(frame, cluster="id"))[1]
    assert "4 of 12 rows (33.3%, or 66.7% once weighted)" in read_back(data_of(frame, weight="w"))[1]
