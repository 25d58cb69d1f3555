"""The grid, slices, people and exhibits, on real files and against counts made here."""

import io

import pandas as pd
import pytest
from pypdf import PdfReader

import app
from fairdash import Plan
from fairdash.data.samples import lending

pytestmark = pytest.mark.browser


def start(visitor, folder, people, **keys):
    people.to_csv(folder / "people.csv", index=False)
    (folder / "plan.toml").write_text(Plan(**keys).to_toml())
    visitor.start(folder / "people.csv", folder / "plan.toml")
    visitor.go("Compare")
    visitor.wait_until_computed()


def pdf_text(content):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(io.BytesIO(content)).pages).split())


def open_menu(visitor, label, beside=""):
    rows = visitor.main.get_by_test_id("stHorizontalBlock").filter(has_text=beside)
    rows.get_by_role("button", name=label).locator("visible=true").first.click()
    visitor.settle()


def close_menu(visitor):
    visitor.main.get_by_role("heading", level=1).click()
    visitor.page.get_by_test_id("stPopoverBody").wait_for(state="hidden")
    visitor.settle()


def test_a_cell_opens_its_groups_a_dot_its_people_and_the_chart_becomes_an_exhibit(visitor, shared, tmp_path):
    people = pd.read_csv(shared / "compas.csv")[["race", "sex", "age_cat", "decile_score"]]
    people.insert(0, "case", [f"{number:06}" for number in range(len(people))])
    keys = {"score": {"column": "decile_score", "cutoff": 5}, "identifier": "case"}
    start(visitor, tmp_path, people, protected=["race", "sex", "age_cat"], positive_is="adverse", **keys)
    flagged = (people["decile_score"] >= 5).groupby(people["age_cat"]).mean()
    widest = f"{100 * (flagged.max() - flagged.min()):.1f} points"

    matrix = visitor.main.locator(".fd-matrix")
    assert matrix.evaluate("table => table.getBoundingClientRect().bottom") < 800
    assert widest in pdf_text(visitor.chart("Protected attributes side by side", "PDF"))
    matrix.get_by_role("row", name="multi-valued").get_by_role("button", name=widest).press("Enter")
    visitor.wait_for("Less than 25 against Greater than 45")
    assert all(f"{rate:.1%}" in visitor.text() for rate in flagged)

    visitor.main.locator(".js-plotly-plot .point").last.click(force=True)
    visitor.wait_for("Download these people")
    listed = pd.read_csv(io.BytesIO(visitor.download("Download these people")), dtype=str)
    (group,) = set(listed["age_cat"])
    assert list(listed["case"]) == list(people.loc[people["age_cat"] == group, "case"])
    assert (listed["Decision"] == "flagged").mean() == pytest.approx(flagged[group])

    open_menu(visitor, "Add to report", beside="by age_cat")
    visitor.fill("Title", "The young are flagged")
    visitor.fill("Note", "See paragraph 12.")
    visitor.click("Greyscale")
    visitor.click("Add as an exhibit")
    close_menu(visitor)
    open_menu(visitor, "Add to report", beside="Protected attributes side by side")
    visitor.click("Add as an exhibit")
    close_menu(visitor)
    visitor.go("Report")
    visitor.click("Exhibits")
    visitor.click("Move down")
    visitor.wait_for("Exhibit 2. The young are flagged")
    visitor.click("Make the report")
    printed = pdf_text(visitor.download("PDF report")).partition("Exhibit 2. The young are flagged")
    assert "Exhibit 1. Protected attributes" in printed[0] and "See paragraph 12." in printed[2]


def test_a_slice_is_drilled_named_in_downloads_set_beside_another_and_made_the_audit(visitor, shared, tmp_path):
    people = pd.read_csv(shared / "callbacks.csv")[["job_city", "job_type", "gender", "race", "received_callback"]]
    keys = {"decision": {"column": "received_callback"}, "segments": {"by": ["job_city"]}}
    start(visitor, tmp_path, people, protected=["race", "job_type"], positive_is="favourable", **keys)
    called = people.groupby(["job_city", "race"])["received_callback"].agg(["sum", "size"])
    counts = {key: f"{row['sum']:,} of {row['size']:,}" for key, row in called.iterrows()}

    visitor.go("Breakdown")
    visitor.click("race", visitor.main)
    visitor.choose("Drill into one job_city", "Boston")
    visitor.go("Parity")
    assert "Exploring" in visitor.text() and counts["Boston", "black"] in visitor.text()
    assert "“job_city” is “Boston”" in visitor.download("CSV").decode()
    assert "“job_city” is “Boston”. This is a slice" in pdf_text(visitor.chart("by race", "PDF"))

    visitor.click("Add a second slice")
    open_menu(visitor, "Second slice")
    visitor.choose("Narrow by", "job_city", close=False)
    visitor.choose("job_city is", "Chicago", close=False)
    close_menu(visitor)
    assert all(count in visitor.text() for count in counts.values())

    visitor.click("Audit this slice")
    visitor.click("job_type", visitor.main)
    open_menu(visitor, "Groups drawn")
    visitor.choose("Groups of job_type", "clerical", "manager", close=False)
    close_menu(visitor)
    assert "Exploring" not in visitor.text() and "Drawn by choice: 2 of 6 groups" in visitor.text()
    visitor.go("Attributes")
    assert Plan.from_toml(visitor.download("Save the plan")).filter == {"job_city": ("Boston",)}


def test_axe_finds_nothing_serious_on_any_page_in_either_theme(visitor, tmp_path):
    axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()
    keys = {"score": {"column": "score", "cutoff": 0.5}, "outcome": {"column": "repaid"}, "features": ["income"]}
    start(visitor, tmp_path, lending(300), protected=["ethnicity"], positive_is="favourable", **keys)
    visitor.page.set_viewport_size({"width": 1024, "height": 800})
    # Colours fade from one theme to the other, and would be measured half way.
    visitor.page.add_style_tag(content="* {transition: none !important}")
    visitor.page.evaluate(axe.axe_script)
    found, themes = [], ["light", "dark"]
    for title in (title for pages in app.PAGES.values() for title in pages.values()):
        visitor.go(title)
        visitor.wait_until_computed()
        for theme in themes:
            visitor.page.emulate_media(color_scheme=theme)
            visitor.page.wait_for_function(
                "theme => getComputedStyle(document.querySelector('.stApp')).colorScheme === theme", arg=theme
            )
            violations = visitor.page.evaluate("axe.run({resultTypes: ['violations']}).then(all => all.violations)")
            serious = [each for each in violations if each["impact"] in ("serious", "critical")]
            found += [(title, theme, each["id"], node["html"][:200]) for each in serious for node in each["nodes"]]
        themes.reverse()
        assert not visitor.page.evaluate(_CUT_SHORT), title
    assert found == []


_CUT_SHORT = """[...document.querySelectorAll('[data-testid=stMain] .stButton button :is(p, div)')]
    .filter(label => label.scrollWidth > label.clientWidth + 1 && label.clientWidth).map(label => label.innerText)"""
