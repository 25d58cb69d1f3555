"""A value with one reading is read that way in every role, in its own file, and with no question."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from fairdash import InputError, Plan
from fairdash.data.checking.asking import open_questions
from fairdash.data.columns.column import read_column
from fairdash.data.dataset import prepare
from fairdash.data.profiles import profiles
from fairdash.data.reading import read_table
from fairdash.data.roles.controls import read_control
from fairdash.data.suggesting.direction import direction_after
from fairdash.export.file_review import file_review_workbook
from fairdash.plan.model import with_uploads

BASE = {"protected": ["sex"], "positive_is": "favourable"}


def csv(separator=",", **columns):
    rows = len(next(iter(columns.values())))
    return pd.DataFrame({"sex": np.resize(["F", "M"], rows)} | columns).to_csv(index=False, sep=separator).encode()


def data_of(content, second=b"", **keys):
    plan = with_uploads(Plan(**BASE | keys), {"second.csv": second})
    data = prepare(read_table(content, "first.csv", plan.file), plan)
    assert open_questions(data) == ()
    return data


def cells(data, name):
    return [data.table.text(name, row) for row in data.rows.tolist()]


def test_ranges_in_per_cent_among_bare_numbers_are_on_their_scale():
    content = csv(ratio=["<20%", "30%-<36%", "36", "49", "50%-60%", ">60%"])
    data = data_of(content, columns={"band": {"from": "ratio", "bands": [36, 50]}})
    assert cells(data, "band") == ["under 36"] * 2 + ["36 to under 50"] * 2 + ["50 and over"] * 2
    assert cells(data_of(content, filter={"ratio": {"from": 49}}), "ratio") == ["49", "50%-60%", ">60%"]


@pytest.mark.parametrize(("low", "high"), [(57, 95), (0.57, 0.95)])
def test_a_plan_may_give_a_percentage_either_way(low, high):
    content = csv(ratio=["12%", "56.9%", "57%", "85%", "95%", "120%"])
    assert cells(data_of(content, filter={"ratio": {"from": low, "to": high}}), "ratio") == ["57%", "85%", "95%"]
    assert data_of(content, score={"column": "ratio", "cutoff": low}).decision.tolist() == [0, 0, 1, 1, 1, 1]
    banded = data_of(content, protected=["ratio"], attributes={"ratio": {"bands": [low, high]}})
    assert banded.attributes[0].codes.tolist() == [0, 0, 1, 1, 2, 2]
    derived = data_of(content, columns={"band": {"from": "ratio", "bands": [low, high]}})
    assert cells(derived, "band") == [banded.attributes[0].labels[code] for code in (0, 0, 1, 1, 2, 2)]


def test_top_codes_and_refusals_are_read_alike_in_a_control_a_feature_and_an_attribute():
    content = csv(years=["<1", *map(str, range(1, 25)), *["25+"] * 9, *["Not stated"] * 6])
    expected = [*range(25), *[25] * 9, *[np.nan] * 6]
    data = data_of(content, controls=["years"], features=["years"])
    np.testing.assert_array_equal(read_control(data, "years").values, expected)
    np.testing.assert_array_equal(data.features.numeric[:, 0], expected)
    np.testing.assert_array_equal(data_of(content, protected=["years"]).attributes[0].numbers, expected)


def test_dates_are_held_equal_as_time_and_padded_numbers_are_codes():
    days = pd.date_range("2001-01-01", periods=60, freq="100D").strftime("%d %b %Y")
    data = data_of(csv(since=days, county=[f"{7 * (n % 30):03}" for n in range(60)]), controls=["since", "county"])
    assert np.diff(read_control(data, "since").values) == pytest.approx(100 / 365.25)
    assert len(read_control(data, "county").levels) == 30
    assert len(prepare(data.table, Plan(**BASE | {"protected": ["county"]})).attributes[0].labels) == 30


@pytest.mark.parametrize("text", ["2024-04", "2024/4", "04/2024", "Apr 2024", "2024m4", "2024Q2", "Q2 2024"])
def test_a_month_or_a_quarter_is_its_first_day(text):
    data = data_of(csv(when=[text] * 2))
    assert set(read_column(data.table, data.plan, "when").dates.values.astype(str)) == {"2024-04-01"}


def test_money_and_head_counts_have_thousands_and_not_three_decimals():
    assert data_of(csv(pay=["$48,250", "$51,000"]), score={"column": "pay"}).score.tolist() == [48250, 51000]
    assert data_of(csv(pay=["48.250 €", "51.000 €"]), score={"column": "pay"}).score.tolist() == [48250, 51000]
    assert data_of(csv(pay=["$1.125", "$1.375"]), score={"column": "pay"}).score.tolist() == [1.125, 1.375]
    for people in (["2,400", "1,300"], ["2.400", "1.300"]):
        counts = {"counts": {"positive": "offers", "total": "people"}}
        assert data_of(csv(people=people, offers=[600, 130]), decision=counts).people == 3700


def test_each_stacked_file_is_read_under_its_own_settings():
    first = csv(pay=["1500.5", "1600"], day=["25/01/2024", "03/02/2024"])
    second = csv(";", pay=["1.700", "1.800"], day=["03/02/2024", "04/02/2024"])
    read = {"decimal": ",", "date_order": "month_first"}
    data = data_of(first, second, stack=[{"file": "second.csv", "read": read}], score={"column": "pay"})
    assert data.score.tolist() == [1500.5, 1600, 1700, 1800]
    days = read_column(data.table, data.plan, "day").dates.values
    assert days.astype(str).tolist() == ["2024-01-25", "2024-02-03", "2024-03-02", "2024-04-02"]
    with pytest.raises(InputError, match=r"“second.csv”.*could be 1.700 or 1700"):
        data_of(first, second, stack=[{"file": "second.csv"}], score={"column": "pay"})


def test_a_joined_column_is_read_in_its_own_file_and_days_match_however_they_are_written():
    first = csv(day=["2024-02-03", "2024-02-04", "2024-02-05"])
    second = b"day,left\n2/3/2024,03/04/2025\n2/4/2024,05/06/2025\n2/28/2024,25/06/2025\n"
    data = data_of(first, second, join=[{"file": "second.csv", "on": "day"}])
    days = read_column(data.table, data.plan, "left").dates.values
    assert days.astype(str).tolist() == ["2025-04-03", "2025-06-05", "NaT"]


@pytest.mark.parametrize(("margin", "surplus"), [("", 0), ("Total", 0), ("All", 9)])
def test_the_margins_of_a_cross_table_are_not_people(margin, surplus):
    inner = pd.DataFrame({"sex": list("FFMM"), "race": list("ABAB"), "n": [211, 97, 305, 143], "yes": [60, 21, 99, 31]})
    margins = [inner.groupby(by, as_index=False)[["n", "yes"]].sum() for by in ("sex", "race")]
    table = pd.concat([*(part.assign(n=part["n"] + surplus) for part in margins), inner]).fillna(margin)
    counts = {"counts": {"positive": "yes", "total": "n"}}
    data = data_of(table.to_csv(index=False).encode(), protected=["sex", "race"], decision=counts)
    assert dict(zip(data.attributes[0].labels, data.attributes[0].sizes, strict=True)) == {"M": 448, "F": 308}
    assert sum(entry.people for entry in data.excluded) == 2 * 756 + 4 * surplus


def test_rows_of_no_weight_are_counted_and_left_out():
    data = data_of(csv(w=[0, 2, 3, 1, 0]), weight="w")
    assert (data.rows.tolist(), [(e.reason, e.people) for e in data.excluded]) == ([1, 2, 3], [("The weight is 0", 2)])


def test_long_identifiers_stay_whole_beside_a_null():
    content = io.BytesIO()
    parquet.write_table(pa.table({"id": [2**60 + 1, None, 2**60 + 2]}), content)
    assert read_table(content.getvalue(), "file").texts("id").tolist() == [str(2**60 + 1), "", str(2**60 + 2)]


def test_what_a_sheet_hides_or_has_not_computed_is_counted():
    book, content = openpyxl.Workbook(), io.BytesIO()
    sheet = book.create_sheet("R&D")
    for row in [("sex", "pay"), ("F", 1), ("M", "#REF!"), ("F", "=B2*2"), ("M", 4), ("F", 5)]:
        sheet.append(row)
    sheet.row_dimensions[5].hidden = sheet.row_dimensions[6].hidden = sheet.row_dimensions[9].hidden = True
    book.save(content)
    hidden, errors, formulas = read_table(content.getvalue(), "file").history.warnings
    assert "2 hidden rows, the first being row 5" in hidden
    assert "#REF! (1)" in errors
    assert "1 formula with no computed value" in formulas


def test_a_profile_gives_the_kind_the_range_who_is_missing_and_what_was_assumed():
    years = ["Not stated", "3"] * 5 + [*map(str, range(1, 29)), "30+", "30+"]
    data = data_of(
        csv(years=years, pay=[f"${900 + n}" for n in range(40)]), controls=["years"], score={"column": "pay"}
    )
    pay, sex, years = profiles(data)
    assert (pay.kind, sum(pay.bars), sex.values) == ("Numbers, in $", 40, "“F” (20) and “M” (20)")
    assert years.values.startswith("1 to 30")
    assert (years.missing, years.missing_by_group) == ("5 (12.5%)", ("sex: F 25.0%, M 0.0%",))
    assert ["“30+” (2)" in years.assumed[0], "“Not stated” (5)" in years.assumed[1]] == [True, True]


def test_a_file_review_ranks_and_shows_top_codes_and_asks_which_end_is_better():
    years = [*map(str, range(1, 10))] * 10 + ["<1", "10+", "10+", "<1"]
    content = csv(years=years, lent=[""] * 90 + [0, 1, 0, 1])
    keys = {"controls": ["years"], "decision": {"column": "lent"}, "attributes": {"sex": {"reference": "M"}}}

    def sheets(**more):
        return pd.read_excel(
            io.BytesIO(file_review_workbook(data_of(content, **keys, **more))), None, engine="calamine"
        )

    with pytest.raises(InputError, match="Is a higher or a lower “years” the stronger case"):
        sheets()
    answered = sheets(file_review={"better": {"years": "higher"}})
    assert "Open question" not in set(answered["About"]["Item"])
    assert answered["Cases"]["years"].tolist() == ["10+", "10+", "<1", "<1", "<1"]


@pytest.mark.parametrize(
    ("column", "positive", "direction"),
    [
        ("rejected", ["yes"], "adverse"),
        ("rejected", ["no"], "favourable"),
        ("col_7", ["yes"], None),
        ("hired", ["no"], "adverse"),
        ("hired", ["yes", "pending"], "favourable"),
    ],
)
def test_who_is_harmed_is_guessed_again_or_asked_when_the_decision_changes(column, positive, direction):
    before = {"decision": {"column": "hired", "positive": ["yes"]}, "positive_is": "favourable"}
    assert direction_after(before, {"decision": {"column": column, "positive": positive}}) == direction
