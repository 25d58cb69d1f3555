"""Each edit does what it says and no more, can be undone, and is never passed over when it is refused."""

import io

import pandas as pd
import pytest

from fairdash import Plan
from fairdash.data.samples import lending
from fairdash.engine.case_file import CaseFile

pytestmark = pytest.mark.browser

PEOPLE = lending(400).assign(office=["North", "East", "Test", "West"] * 100)
PLAN = Plan(protected=["age"], positive_is="favourable", score={"column": "score", "cutoff": 0.5}, features=["income"])


@pytest.fixture
def start(visitor, tmp_path):
    def upload(people=PEOPLE, plan=PLAN):
        people.to_csv(tmp_path / "people.csv", index=False)
        (tmp_path / "plan.toml").write_text(plan.to_toml())
        visitor.start(tmp_path / "people.csv", tmp_path / "plan.toml")

    return upload


def saved_case(visitor):
    return CaseFile.from_bytes(visitor.download("Save the case"))


def test_filters_add_up_and_the_reference_list_follows_them(visitor, start):
    ages = [20 + 10 * (row // 4 % 4) if office in ("North", "West") else 90 for row, office in enumerate(PEOPLE.office)]
    start(PEOPLE.assign(age=ages), PLAN.replace(attributes={"age": {"kind": "numeric"}}))
    visitor.click("Rows to keep")
    for office, preview in (("Test", "300 of 400 rows"), ("East", "200 of the 300 rows")):
        visitor.choose("Keep rows by", "office")
        visitor.click("is none of")
        visitor.choose("Values of office", office)
        assert preview in visitor.text()
        visitor.click("Add this filter")
    visitor.go("Attributes")
    assert visitor.text().count("“office” is not “Test” or “East”") == 2

    visitor.main.get_by_role("combobox", name="Reference group for age").click()
    visitor.page.get_by_role("option").first.wait_for()
    offered = visitor.page.get_by_role("option").all_inner_texts()
    visitor.page.get_by_role("option").last.click()
    visitor.settle()
    [grouping] = saved_case(visitor).result.input.groupings
    assert (list(grouping.groups), grouping.reference) == (offered, offered[-1])
    visitor.click("Edit the groups")
    visitor.fill("Bands start at", "33")
    visitor.page.keyboard.press("Escape")
    assert f"“{offered[-1]}” is not among the new groups" in visitor.text()

    for _ in range(3):
        visitor.click("Undo")
    assert "“office” is not “Test” are audited" in visitor.text()
    for _ in range(2):
        visitor.click("Redo")
    assert saved_case(visitor).result.input.groupings[0] == grouping


def test_files_of_one_name_are_all_stacked_and_two_sheets_of_a_workbook_joined(visitor, start, tmp_path):
    start(PEOPLE[:100])
    for year in (1, 2):
        (tmp_path / str(year)).mkdir()
        PEOPLE[100 * year : 100 * year + 100].to_csv(tmp_path / str(year) / "export.csv", index=False)
        visitor.upload("A further file", tmp_path / str(year) / "export.csv")
        visitor.click("Add this file")
    with pd.ExcelWriter(tmp_path / "extra.xlsx") as book:
        for sheet in ("region", "channel"):
            PEOPLE[["applicant_id"]].assign(**{sheet: ["a", "b"] * 200}).to_excel(book, sheet_name=sheet, index=False)
    for sheet in ("region", "channel"):
        visitor.upload("A further file", tmp_path / "extra.xlsx")
        visitor.choose("Its sheet", sheet)
        visitor.click("Add this file")
    with saved_case(visitor).open_context() as context:
        table = context.data.table
    assert table.frame["applicant_id"].nunique() == 300 and {"region", "channel"} <= set(table.columns)


def test_nothing_goes_ahead_without_a_refused_value(visitor, start):
    start(plan=PLAN.replace(protected=["sex"], controls=["income"]))
    downloads = []
    visitor.page.on("download", lambda download: downloads.append(download.suggested_filename))
    visitor.go("Attributes")
    visitor.type("Cutoff", "4,5")
    visitor.click("Save the plan")
    assert "Correct this first. “4,5”" in visitor.text()
    visitor.click("See the findings")
    assert visitor.main.locator("h1").inner_text() == "Attributes"
    visitor.page.get_by_test_id("stSidebarNav").get_by_role("link", name="Compare", exact=True).click()
    visitor.wait_for("What you last entered is not in the set-up")
    assert not visitor.main.locator("h1").count()
    visitor.click("Go on with the earlier value")

    visitor.go("Like with like")
    visitor.click("Higher is better")
    visitor.click("How people are matched")
    visitor.type("Tolerance in income", "5%")
    visitor.click("Download the file review")
    assert "Correct this first. “5%”" in visitor.text() and downloads == []
    visitor.fill("Tolerance in income", "5")

    visitor.go("Breakdown")
    visitor.click("Against a population")
    compare = visitor.main.get_by_role("button", name="Compare", exact=True)
    visitor.fill("Female", "600")
    visitor.type("Male", "many")
    compare.click()
    visitor.wait_for("Give each group a count or a share first")
    visitor.type("Male", "1,400")
    compare.click()
    visitor.wait_for("Remove the population")

    visitor.go("Attributes")
    visitor.click("Limits of your own")
    visitor.choose("Measure to limit", "Impact ratio")
    visitor.fill("At least", "0.9")
    visitor.type("At most", "0.8")
    visitor.click("Add this limit")
    assert "The limit is not added" in visitor.text()
    plan = Plan.from_toml(visitor.download("Save the plan"))
    assert (plan.score.cutoff, plan.limits, plan.file_review.tolerances) == (0.5, (), {"income": 5})
    assert plan.attributes["sex"].population == {"Female": 600, "Male": 1400}


def test_the_probe_follows_the_features_and_cancelling_brings_back_finished_remedies(visitor, start):
    outcome = {"column": "repaid", "positive": ["yes"]}
    plan = PLAN.replace(protected=["sex", "ethnicity"], outcome=outcome, repair={"folds": 2})
    start(PEOPLE.assign(points=1000 * PEOPLE.score), plan)

    def probed_points():
        """They give the score away, so they are left empty unless the system needs them."""
        visitor.go("Individuals")
        return pd.read_csv(io.BytesIO(visitor.download("Download the probe")))["points"]

    assert probed_points().isna().all()
    visitor.go("Attributes")
    visitor.click("What else the system knew")
    visitor.choose("Features", "points")
    assert probed_points().notna().all()

    visitor.go("Alternatives")
    visitor.click("Remedies")
    visitor.click("Train and compare")
    visitor.wait_until_computed()
    finished = saved_case(visitor).result.select("accuracy")
    visitor.click("ethnicity", within=visitor.main)
    visitor.fill("Folds", "20")
    visitor.main.get_by_role("button", name="Train and compare").click()
    visitor.page.locator(".st-key-progress").get_by_role("button", name="Cancel").click()
    visitor.wait_until_computed()
    assert finished and saved_case(visitor).result.select("accuracy") == finished
