import io

import pytest
from pypdf import PdfReader

import app
from fairdash import Plan
from fairdash.data.samples import lending

pytestmark = pytest.mark.browser

TITLES = [title for pages in app.PAGES.values() for title in pages.values()]


def test_from_an_upload_through_every_page_to_a_chart(visitor, tmp_path):
    people = lending(800).rename(columns={"ethnicity": "origin", "score": "points", "repaid": "paid"})
    people.to_csv(tmp_path / "people.csv", index=False, sep=";", decimal=",")
    visitor.start(tmp_path / "people.csv")
    visitor.click("Next: confirm the columns")
    visitor.choose("Protected attributes", "origin")
    visitor.choose("Score column", "points")
    visitor.choose("Outcome column", "paid")
    visitor.click("Favourable (approved, hired)")
    assert "a score of 0.5 or more in “points” is selected, which is favourable." in visitor.text()
    plan = Plan.from_toml(visitor.download("Save the plan"))
    assert plan.protected == ("sex", "age", "origin") and "points" not in plan.features

    for title in TITLES[2:]:
        visitor.go(title)
        visitor.wait_until_computed()
        assert not visitor.main.get_by_test_id("stAlertContentError").count(), title

    visitor.go("Parity")
    visitor.click("origin")
    rate = (people.loc[people["origin"] == "Highland", "points"] >= 0.5).mean()
    assert f"{rate:.1%}" in visitor.text()
    text = PdfReader(io.BytesIO(visitor.chart("by origin", "PDF"))).pages[0].extract_text()
    assert all(words in text for words in (f"{rate:.1%}", "Highland", "800 people", "Source: people.csv"))
    assert b"<svg" in visitor.chart("by origin", "SVG")
    assert visitor.chart("by origin", "PNG").startswith(b"\x89PNG")


def test_a_sample_shows_findings_in_one_click_and_each_links_to_its_evidence(visitor):
    visitor.click("Open the admissions sample")
    visitor.wait_for("within school")
    visitor.click("Evidence", within=visitor.main)
    visitor.wait_for("Within strata")
    assert "Engineering" in visitor.text()


def test_a_well_named_file_shows_findings_from_the_keyboard(visitor, tmp_path):
    lending(800).to_csv(tmp_path / "people.csv", index=False)
    visitor.start(tmp_path / "people.csv")
    for button, arrival in (
        ("Next: confirm the columns", "Read-back"),
        ("See the findings", "Protected attributes side by side"),
    ):
        visitor.tab_to(button)
        visitor.page.keyboard.press("Enter")
        visitor.wait_for(arrival)
    assert "Clear gap" in visitor.text()


def test_a_deep_link_points_the_way_and_a_page_that_cannot_apply_keeps_its_address(visitor, server):
    visitor.page.goto(f"{server.url}/parity")
    visitor.wait_for("There is nothing to audit yet")
    visitor.click("Go to Data")
    visitor.click("Open the admissions sample")
    visitor.wait_for("Protected attributes side by side")
    menu = visitor.page.get_by_test_id("stSidebarNav")
    assert "Parity" in menu.inner_text() and "Thresholds" not in menu.inner_text()
    visitor.page.goto(f"{server.url}/thresholds")
    visitor.wait_for("Needs a score column")


def test_a_bad_file_keeps_the_good_one_and_its_set_up(visitor, tmp_path):
    lending(200).to_csv(tmp_path / "people.csv", index=False)
    (tmp_path / "ragged.csv").write_text("sex,score\nF,1\nM,2,3\nF,4\nM,5\n")
    visitor.start(tmp_path / "people.csv")
    visitor.start(tmp_path / "ragged.csv")
    assert "line 3" in visitor.text().lower() and "Your set-up is kept" in visitor.text()
    visitor.go("Compare")
    assert "people.csv has 200 rows" in visitor.text()
