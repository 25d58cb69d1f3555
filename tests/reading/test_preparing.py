"""Joins, stacks, derived columns and filters, against pandas and plain Python."""

import datetime
import hashlib

import numpy as np
import pandas as pd
import pytest

from fairdash import Audit, InputError, Plan, run_audit
from fairdash.data.checking.checks import check_data
from fairdash.data.dataset import prepare
from fairdash.data.preparing import prepare_table
from fairdash.data.preparing.trying import tried, what_becomes_what
from fairdash.data.reading import read_table
from fairdash.engine.kept_rows import groups_in_audit
from fairdash.engine.workspace import Upload
from fairdash.export.verification.verify import verify_upload
from fairdash.plan.model import with_uploads

BASE = {"protected": ["sex"], "positive_is": "favourable", "decision": {"column": "hired"}}
JOIN = [{"file": "people.csv", "on": "id"}]
DECISIONS = "id,hired\n1,1\n2,0\n3,1\n4,1\n"


def table_of(text):
    return read_table(text.encode(), "first.csv")


def plan_of(files=(), **keys):
    return with_uploads(Plan(**BASE | keys), {name: text.encode() for name, text in dict(files).items()})


def prepared(text, files=(), **keys):
    return prepare_table(table_of(text), plan_of(files, **keys))


def derived(text, **column):
    table = prepared(text, columns={"new": column})
    return list(table.frame["new"]), " ".join(table.history.warnings)


@pytest.mark.parametrize("seed", range(4))
def test_a_join_on_two_columns_is_a_left_merge(seed):
    random = np.random.default_rng(seed)
    left = pd.DataFrame({"id": random.integers(0, 30, 80), "year": random.integers(1, 4, 80), "hired": 1})
    right = pd.DataFrame({"id": random.integers(5, 40, 70), "year": random.integers(1, 4, 70)}).drop_duplicates()
    right["sex"] = random.choice(["F", "M"], len(right))
    files = {"people.csv": right.to_csv(index=False)}
    table = prepared(left.to_csv(index=False), files, join=[{"file": "people.csv", "on": ["id", "year"]}])
    expected = left.merge(right, how="left")["sex"]
    assert list(table.frame["sex"]) == list(expected.fillna(""))
    (step,) = table.history.steps.values()
    assert f"{expected.notna().sum()} of 80 rows found a match" in step


def test_a_repeated_identifier_adds_no_rows_and_a_disagreement_is_left_empty():
    people = "id,sex,town\n1,F,A\n1,F,B\n2,,C\n2,M,C\n3,M,D\n9,F,E\n"
    table = prepared(DECISIONS, {"people.csv": people}, join=JOIN)
    assert list(table.frame["sex"]) == ["F", "M", "M", ""]
    assert list(table.frame["town"]) == ["", "C", "D", ""]
    assert tuple(table.history.steps.values()) == (
        "“people.csv” is joined on “id”: 3 of 4 rows found a match, and the other 1 stay in the audit with its columns "
        "empty. 1 row in it matched nobody. It repeats 2 identifiers, which adds no rows.",
    )
    assert "disagree: on “town” for 1 identifier" in table.history.warnings[0]


def test_identifiers_match_without_leading_zeros_only_where_nothing_else_could():
    first = "id,hired\n007,1\n08,0\n008,1\n,1\nab,0\n"
    table = prepared(first, {"people.csv": "id,sex\n7,F\n8,M\n,M\nAB,F\n"}, join=JOIN)
    assert list(table.frame["sex"]) == ["F", "", "", "", "F"]
    assert "2 identifiers matched only once" in table.notes[-1]


def test_a_joined_file_keeps_its_own_decimal_mark_and_its_own_name_for_the_identifier():
    people = "nr;sex;pay;hired\n1;F;1.234;x\n2;M;7,5;y\n"
    table = prepared(DECISIONS, {"people.csv": people}, join=[JOIN[0] | {"on_in_file": "nr"}])
    assert table.numbers("pay").values[:2].tolist() == [1234, 7.5]
    assert table.columns == ["id", "hired", "sex", "pay", "hired (people.csv)"]


def test_a_join_that_cannot_work_says_why():
    with pytest.raises(InputError, match=r"No row of “people.csv” matches on “id”. The first file has “1”"):
        prepared(DECISIONS, {"people.csv": "id,sex\nx1,F\nx2,M\n"}, join=JOIN)
    with pytest.raises(InputError, match=r"In “people.csv”: The file has no column “id”"):
        prepared(DECISIONS, {"people.csv": "person,sex\n1,F\n2,M\n"}, join=JOIN)
    with pytest.raises(InputError, match="has not been uploaded"):
        prepared(DECISIONS, join=[{"file": __file__, "on": "id"}])


def test_stacked_files_follow_one_another_and_a_fault_is_placed_in_its_own_file():
    files = {"later.csv": "HIRED,sex\n0,M\n1,F\n"}
    table = prepared("sex,hired\nF,1\nM,1\n", files, stack=[{"file": "later.csv"}])
    assert list(table.frame["hired"]) == ["1", "1", "0", "1"]
    assert list(table.frame["source file"]) == ["first.csv"] * 2 + ["later.csv"] * 2
    assert table.place(3) == "line 3 of “later.csv”"
    with pytest.raises(InputError, match="lacks “town” and adds “sex”"):
        prepared("town,hired\nA,1\nB,1\n", files, stack=[{"file": "later.csv"}])
    with pytest.raises(InputError, match="count everyone twice"):
        prepared(files["later.csv"], files, stack=[{"file": "later.csv"}])


def test_a_result_records_each_file_and_is_saved_again_unchanged(tmp_path):
    people = b"id,sex\n1,F\n2,F\n3,M\n4,M\n"
    (tmp_path / "first.csv").write_text(DECISIONS)
    (tmp_path / "people.csv").write_bytes(people)
    (tmp_path / "plan.toml").write_text(Plan(**BASE, join=JOIN).to_toml())
    audit = run_audit(tmp_path / "first.csv", tmp_path / "plan.toml", only=["positive_rate"])
    assert audit.find("positive_rate", None, "sex", "F").value == 0.5
    assert [(f.name, f.sha256) for f in audit.input.further_files] == [
        ("people.csv", hashlib.sha256(people).hexdigest())
    ]
    assert Audit.from_json(audit.to_json()).input == audit.input


def test_the_prepared_table_is_reused_until_its_settings_or_files_change():
    table, files = table_of(DECISIONS), {"people.csv": "id,sex,age\n1,F,20\n2,F,30\n3,M,40\n4,M,50\n"}
    keys = {"join": JOIN, "columns": {"band": {"from": "age", "bands": [35]}}}
    first = prepare(table, plan_of(files, **keys))
    assert prepare(table, plan_of(files, **keys, min_group_size=2)).table is first.table
    assert prepare(first.table, first.plan).table is first.table
    rebanded = prepare(table, plan_of(files, **keys | {"columns": {"band": {"from": "age", "bands": [25]}}}))
    assert list(rebanded.table.frame["band"]).count("under 25") == 1
    changed = prepare(table, plan_of({"people.csv": files["people.csv"].replace("2,F", "2,M")}, **keys))
    assert changed.attributes[0].sizes.tolist() == [3, 1]


def test_bands_take_ranges_that_fit_and_show_the_rest():
    text = "id,age\n" + "".join(
        f"1,{age}\n" for age in ("24", "25", "25-44", "65+", "under 25", "40-49", "old", "n/a", "")
    )
    cells, warnings = derived(text, **{"from": "age", "bands": [25, 45]})
    assert cells == ["under 25", "25 to under 45", "25 to under 45", "45 and over", "under 25", "", "", "", ""]
    assert "is not a number: “n/a” (1) and “old” (1)" in warnings
    assert "across the edge of a band: “40-49” (1)" in warnings


def test_age_is_counted_as_a_person_counts_it():
    random = np.random.default_rng(0)
    born = [datetime.date(1960, 1, 1) + datetime.timedelta(int(days)) for days in random.integers(0, 15_000, 300)]
    applied = [day.replace(year=2024) + datetime.timedelta(int(random.integers(-2, 3))) for day in born]
    text = "born,applied\n" + "".join(f"{b:%d/%m/%Y},{a}\n" for b, a in zip(born, applied, strict=True))
    expected = [a.year - b.year - ((a.month, a.day) < (b.month, b.day)) for b, a in zip(born, applied, strict=True)]
    assert derived(text, years_between=["born", "applied"]) == (list(map(str, expected)), "")


def test_age_at_a_fixed_date_reads_short_years_as_past_and_shows_what_it_cannot_use():
    text = "id,born\n1,25/12/55\n2,13/01/01\n3,soon\n4,01/01/1800\n"
    cells, warnings = derived(text, years_between=["born", datetime.date(2024, 6, 30)])
    assert cells == ["68", "23", "", ""]
    assert "not a date: “soon” (1)" in warnings
    assert "more than 120 years: “01/01/1800” (1)" in warnings


def test_the_first_rule_that_a_row_meets_decides():
    text = "race,hispanic\nWhite,yes\nWhite,no\nBlack,refused\nBlack,yes\n"
    rules = [
        {"when": {"hispanic": "YES"}, "then": "Hispanic"},
        {"when": {"hispanic": {"exclude": ["no", "nah"]}}, "then": ""},
    ]
    cells, warnings = derived(text, **{"from": "race", "rules": rules})
    assert cells == ["Hispanic", "White", "", "Hispanic"]
    assert "names “nah”, which no row of “hispanic” holds" in warnings


def test_several_answers_are_the_same_in_any_order():
    text = "id,race\n1,White;Black\n2,black; White\n3,White;White\n4,\n5,3;White\n"
    column = {"from": "race", "separator": ";", "names": {3: "Black"}}
    assert derived(text, **column)[0] == ["Black + White", "Black + White", "White", "", "Black + White"]
    assert derived(text, **column, several="Two or more")[0][1:3] == ["Two or more", "White"]


def test_a_range_includes_both_ends_and_counts_what_it_cannot_place():
    days = ["2023-12-31", "2024-01-01", "2024-06-30 23:59", "2024-07-01", "pending", "2024-03-01"]
    text = "sex,hired,applied,n\n" + "".join(f"{'FM'[i % 2]},1,{day},{i}\n" for i, day in enumerate(days))
    plan = Plan.from_toml(
        Plan(**BASE).to_toml() + "[filter]\napplied = { from = 2024-01-01, to = 2024-06-30 }\nn = { exclude = [5] }\n"
    )
    data = prepare(table_of(text), plan)
    assert data.rows.tolist() == [1, 2]
    assert [entry.people for entry in data.excluded] == [1, 2, 1]
    assert data.warnings == ("The filter leaves out rows where “applied” is not a date: “pending” (1).",)
    assert Plan.from_toml(plan.to_toml()).filter == plan.filter
    assert prepare(table_of(text), plan_of(filter={"n": {"from": 4}})).rows.tolist() == [4, 5]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"filter": {"n": {"from": 5, "to": 1}}}, "runs backwards"),
        ({"filter": {"n": {"from": "3/4/2024"}}}, "a date written as 2024-06-30"),
        ({"filter": {"n": {"from": 1, "to": "2024-01-01"}}}, "both be dates"),
        ({"filter": {"n": {"form": 1}}}, "^The plan has an unknown key “form”"),
        ({"columns": {"x": {"bands": [1]}}}, "“x” must say what it is made from"),
        ({"columns": {"x": {"from": "n", "bands": [2, 1]}}}, "bands that rise"),
        ({"decision": {"column": "a", "counts": {"positive": "b", "total": "c"}}}, "not from both"),
    ],
)
def test_a_setting_that_cannot_be_right_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        plan_of(**keys)


def test_a_name_in_another_letter_case_matches_where_only_one_could():
    data = prepare(table_of("SEX,Hired\nF,1\nM,0\n"), plan_of())
    assert data.decision.tolist() == [1, 0]
    assert "The plan's “sex” is taken to be the file's “SEX”." in data.table.notes
    with pytest.raises(InputError, match="no column “sex”"):
        prepare(table_of("SEX,Sex,hired\nF,F,1\nM,M,0\n"), plan_of())


def test_non_hispanic_white_applicants_in_hmda(shared):
    rules = [
        {"when": {"derived_ethnicity": "Hispanic or Latino"}, "then": "Hispanic"},
        {
            "when": {"derived_ethnicity": "Not Hispanic or Latino", "derived_race": "White"},
            "then": "Non-Hispanic White",
        },
    ]
    plan = {
        "protected": ["group"],
        "positive_is": "adverse",
        "columns": {"group": {"from": "derived_race", "rules": rules}},
        "decision": {"column": "action_taken", "names": {3: "Denied"}, "positive": "Denied", "negative": [1, 2]},
    }
    audit = run_audit(shared / "hmda-2024.csv", plan, only=["positive_rate"])
    rates = [audit.find("positive_rate", None, "group", group) for group in ("Non-Hispanic White", "Hispanic")]
    assert [(round(rate.value * rate.n), rate.n) for rate in rates] == [(64, 257), (74, 191)]


def test_stacked_files_that_overlap_draw_a_warning():
    def extract(numbers):
        return "id,sex,hired\n" + "".join(f"{n},{'FM'[n % 2]},1\n" for n in numbers)

    stack = [{"file": "later.csv"}]
    overlapping = prepared(extract(range(40)), {"later.csv": extract(range(33, 70))}, stack=stack)
    assert "an exact copy of 7 rows" in overlapping.history.warnings[0]
    assert not prepared(extract(range(40)), {"later.csv": extract(range(40, 70))}, stack=stack).history.warnings


def test_the_unmatched_are_compared_with_the_rest():
    first = "id,hired\n" + "".join(f"{n},{int(n < 50)}\n" for n in range(140))
    people = "id,sex\n" + "".join(f"{n},{'FM'[n % 2]}\n" for n in range(100))
    warnings = check_data(prepare(table_of(first), plan_of({"people.csv": people}, join=JOIN)))
    assert warnings[0] == (
        "“people.csv” has no row for 40 people (28.6%). Of them, 0.0% have a positive decision, against 50.0% "
        "of the rest."
    )


def test_each_join_of_one_file_is_compared_with_the_rest():
    first = "id,partner,hired\n" + "".join(f"{n},{n % 100},{int(n < 50)}\n" for n in range(140))
    people = "id,sex\n" + "".join(f"{n},{'FM'[n % 2]}\n" for n in range(100))
    joins = [*JOIN, {"file": "people.csv", "on": "partner", "on_in_file": "id"}]
    warnings = check_data(prepare(table_of(first), plan_of({"people.csv": people}, join=joins)))
    assert warnings[0].startswith("“people.csv” has no row for 40 people (28.6%).")


def test_a_preview_shows_every_result_of_a_derived_column():
    table = table_of("id,n\n" + "".join(f"{row},{row // 2}\n" for row in range(60)) + "60,99\n61,soon\n")
    after = tried(table, {"columns": {"band": {"from": "n", "bands": [50]}}}, {})
    assert set(what_becomes_what(table, after, ["n"], "band")["→ band"]) == {"under 50", "50 and over", ""}


def test_verifying_compares_each_further_file_and_opens_no_path(tmp_path):
    people = "id,sex,note\n1,F,a\n2,F,a\n3,M,a\n4,M,a\n"
    (tmp_path / "people.csv").write_text(people)
    plan = Plan(**BASE, join=[{"file": str(tmp_path / "people.csv"), "on": "id"}])
    saved, data = run_audit(table_of(DECISIONS), plan, only=["positive_rate"]), Upload(DECISIONS.encode(), "first.csv")
    assert verify_upload(saved, data, None, files={"people.csv": people.encode()}).stands
    assert not verify_upload(saved, data, None, files={"people.csv": people.replace("M,a", "M,b").encode()}).stands
    with pytest.raises(InputError, match="has not been uploaded"):
        verify_upload(saved, data, None)


def test_the_groups_on_offer_follow_the_filter_and_the_column_that_it_reads():
    table = table_of("race,age,hired\nA,20,1\nB,30,0\nC,40,1\nD,50,0\n")

    def offered(edge, **draft):
        draft["columns"] = {"band": {"from": "age", "rules": [{"when": {"age": {"to": edge}}, "then": "young"}]}}
        return sorted(groups_in_audit(tried(table, draft, {}), draft, "race", {}))

    young = {"band": ["young"]}
    assert offered(35) == ["A", "B", "C", "D"]
    assert offered(35, filter=young) == ["A", "B"]
    assert offered(45, filter=young) == ["A", "B", "C"]
