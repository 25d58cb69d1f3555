"""The comparative file review, against a search of every pair."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from fairdash import InputError, Plan
from fairdash.cli import main
from fairdash.data.dataset import prepare
from fairdash.data.reading import table_from_frame
from fairdash.export.file_review import file_review_workbook
from fairdash.metrics.like_with_like import file_review


@pytest.fixture(scope="module")
def loans():
    random, size = np.random.default_rng(0), 300
    people = pd.DataFrame(
        {
            "loan": [f"{number:04}" for number in range(size)],
            "group": random.choice(["A", "B"], size, p=[0.7, 0.3]),
            "income": random.integers(20, 90, size).astype(float),
            "debt": random.integers(1, 9, size) / 10,
            "product": random.choice(["=fixed", "variable"], size),
        }
    )
    people["rate"] = (5 - people.income / 40 + 3 * people.debt + random.normal(0, 0.7, size)).round(1)
    people["denied"] = (people.rate > 5.3).astype(int)
    return people.assign(income=people.income.mask(random.random(size) < 0.1))


def dataset(people, **keys):
    plan = {"protected": ["group"], "positive_is": "adverse", "identifier": "loan", "decision": {"column": "denied"}}
    review = {"better": {"income": "higher", "debt": "lower"}} | keys.pop("file_review", {})
    plan |= {"controls": ["income", "debt", "product"], "file_review": review}
    return prepare(table_from_frame(people), Plan(**plan | keys))


def sheets(data):
    return pd.read_excel(
        io.BytesIO(file_review_workbook(data)), sheet_name=None, engine="calamine", dtype={"loan": str}
    )


def no_better(people, case, income=0, debt=0):
    incomes = people.income.isna() if np.isnan(case.income) else people.income <= case.income + income
    debts = (people.debt - case.debt).round(6) >= -debt
    return people[(people.group == "A") & incomes & debts & (people["product"] == case.product)]


@pytest.mark.parametrize("tolerances", [{}, {"income": 5, "debt": 0.1}])
def test_every_adverse_case_is_listed_with_the_comparators_that_a_full_search_finds(loans, tolerances):
    book = sheets(dataset(loans, file_review={"tolerances": tolerances}))
    found = {lines.loan.iloc[0]: lines for _, lines in book["Cases"].groupby("Case")}
    cases = loans.query("group == 'B' and denied == 1")
    assert sorted([*found, *book["No comparator"].loan]) == cases.loan.tolist()
    assert len(found) > 5 and len(book["No comparator"]) > 0
    for case in cases.itertuples():
        expected = no_better(loans.query("denied == 0"), case, **tolerances)
        assert (case.loan in found) == (len(expected) > 0)
        if len(expected):
            lines = found[case.loan]
            assert lines["Comparators in all"].iloc[0] == len(expected)
            gaps = (expected[["income", "debt"]] - [case.income, case.debt]) / loans[["income", "debt"]].std(ddof=0)
            distances = (gaps**2).sum(axis=1).set_axis(expected.loan)
            assert distances[lines.loan[1:]].tolist() == pytest.approx(distances.nsmallest(3).tolist())


def test_amounts_are_reviewed_against_those_who_paid_less(loans):
    data = dataset(loans, decision=None, score={"column": "rate"}, file_review={"tolerances": {"rate": 0.5}})
    listed = sheets(data)["Cases"].query("Role == 'Case'").set_index("loan")["Comparators in all"].to_dict()
    expected = {
        case.loan: len(no_better(loans[(case.rate - loans.rate).round(6) > 0.5], case))
        for case in loans.query("group == 'B'").itertuples()
    }
    assert listed == {loan: count for loan, count in expected.items() if count}


def test_the_rules_are_stated_and_the_plan_can_turn_them(loans):
    turned = dataset(loans, file_review={"better": {"income": "lower", "debt": "higher"}})
    about = sheets(turned)["About"].set_index("Item").Value
    assert about["income"] == "Lower is better. A comparator's is no lower than the case's."
    assert about["debt"] == "Higher is better. A comparator's is no higher than the case's."
    denied = len(loans.query("group == 'B' and denied == 1"))
    assert about["group: B against A"].startswith(f"Of {denied} who were denied,")


def test_text_stays_text(loans):
    book = openpyxl.load_workbook(io.BytesIO(file_review_workbook(dataset(loans))))
    assert {cell.data_type for line in book["Cases"] for cell in line if cell.value == "=fixed"} == {"s"}


def test_a_huge_group_is_sampled_and_says_so(loans, monkeypatch):
    monkeypatch.setattr(file_review, "MOST_CASES", 10)
    book = sheets(dataset(loans))
    assert book["Cases"].Case.nunique() + len(book["No comparator"]) == 10
    assert "drawn at random" in book["About"].Value.iloc[-1]


def test_it_needs_controls(loans):
    with pytest.raises(InputError, match="needs controls"):
        file_review_workbook(dataset(loans, controls=[]))


def review_by_command(loans, folder, **keys):
    loans.to_csv(folder / "loans.csv", index=False)
    (folder / "plan.toml").write_text(dataset(loans, **keys).plan.to_toml())
    given = [folder / "loans.csv", "--plan", folder / "plan.toml", "--file-review", folder / "review.xlsx"]
    return main(["audit", *map(str, given), "--only", "positive_rate"])


def test_the_command_waits_to_be_told_which_end_of_each_control_is_better(loans, tmp_path, capsys):
    assert review_by_command(loans, tmp_path, file_review={"better": {"income": "higher"}}) == 2
    printed, problem = capsys.readouterr()
    assert "Is a higher or a lower “debt” the stronger case?" in problem and "[file_review.better]" in problem
    assert "income" not in problem and not printed and not (tmp_path / "review.xlsx").exists()


def test_the_command_writes_the_same_workbook_and_does_not_call_it_suppressed(loans, tmp_path, capsys):
    answers = {"better": {"income": "higher", "debt": "lower"}}
    assert review_by_command(loans, tmp_path, file_review=answers, report={"suppress_below": 100}) == 0
    written = pd.read_excel(tmp_path / "review.xlsx", "Cases", engine="calamine", dtype={"loan": str})
    assert written.loan.tolist() == sheets(dataset(loans))["Cases"].loan.tolist()
    assert "withheld" not in capsys.readouterr().out
