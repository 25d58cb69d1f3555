"""A case outlasts a refresh, a duplicated or closed tab and, in its file, the server."""

import copy
import io
import zipfile

import pandas as pd
import pytest
import xgboost
from pypdf import PdfReader

import app
from fairdash import Plan
from fairdash.data.samples import lending
from tests.browser.driver import Visitor, serve

pytestmark = pytest.mark.browser

TITLES = [title for pages in app.PAGES.values() for title in pages.values()]
FEATURES = ["income", "debt_ratio"]
PLAN = Plan(
    protected=["sex"],
    positive_is="favourable",
    features=FEATURES,
    score={"column": "score", "cutoff": 0.5},
    join=[{"file": "census.csv", "on": ["applicant_id"]}],
)


@pytest.fixture
def folder(tmp_path):
    people = lending(300)
    inputs = pd.get_dummies(people[[*FEATURES, "sex"]])
    model = xgboost.XGBClassifier(n_estimators=3, n_jobs=1).fit(inputs, people["score"] >= 0.5)
    model.save_model(tmp_path / "model.json")
    people["score"] = model.predict_proba(inputs)[:, 1].round(6)
    people[["applicant_id", *FEATURES, "score"]].to_csv(tmp_path / "kestrel.csv", index=False)
    people[["applicant_id", "sex"]].to_csv(tmp_path / "census.csv", index=False)
    (tmp_path / "plan.toml").write_text(PLAN.to_toml())
    return tmp_path


def sidebar(visitor):
    return visitor.page.get_by_test_id("stSidebarUserContent").inner_text().replace("\u2060", "")


def brief(visitor):
    visitor.go("Report")
    visitor.wait_until_computed()
    return [page.extract_text() for page in PdfReader(io.BytesIO(visitor.download("PDF brief"))).pages]


def in_tab(visitor, page):
    other = copy.copy(visitor)
    other.page = page
    page.get_by_test_id("stApp").wait_for()
    other.settle()
    return other


def test_a_case_outlasts_a_refresh_on_every_page_and_then_the_server(visitor, browser, folder):
    visitor.start(folder / "kestrel.csv", folder / "plan.toml")
    visitor.upload("Add census.csv", folder / "census.csv")
    visitor.go("Individuals")
    visitor.upload("Model file", folder / "model.json")
    visitor.go("Report")
    visitor.fill("Note", "For counsel only")
    warnings = []
    visitor.page.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
    for title in TITLES:
        visitor.go(title)
        address = visitor.page.url
        visitor.refresh()
        assert "kestrel.csv · unsaved changes" in sidebar(visitor), title
        assert visitor.page.url == address and "?" not in address
        assert visitor.main.locator("h1").inner_text() == ("fairdash" if title == "Data" else title)
    assert warnings == ["beforeunload"] * len(TITLES)
    before = brief(visitor)
    assert "For counsel only" in " ".join(before)
    case = visitor.download("Save the case")
    visitor.refresh()
    assert "unsaved" not in sidebar(visitor) and len(warnings) == len(TITLES)
    assert zipfile.ZipFile(io.BytesIO(case)).read("system/model.json") == (folder / "model.json").read_bytes()

    (folder / "saved.fairdash").write_bytes(case)
    (folder / "cut short.fairdash").write_bytes(case[:-200])
    (folder / "home").mkdir()
    with serve(folder / "home") as restarted:
        again = Visitor(browser, restarted)
        again.upload("Your data", folder / "saved.fairdash")
        again.upload("Your data", folder / "cut short.fairdash")
        assert "it is damaged" in again.text() and "kestrel.csv" in sidebar(again)
        again.go("Compare")
        again.wait_for("figures are recomputed")
        assert brief(again) == before
        again.close()


def test_a_case_is_in_one_tab_of_one_browser_at_a_time(visitor, browser, server, folder):
    visitor.start(folder / "kestrel.csv", folder / "plan.toml")
    [cookie] = [each for each in visitor.context.cookies() if each["name"] == "fairdash_browser"]
    assert cookie["httpOnly"] and cookie["sameSite"] == "Lax"
    assert "12 hours" in visitor.text()
    visitor.page.goto("about:blank")
    visitor.page.go_back()
    visitor.wait_for("kestrel.csv")

    tab = visitor.context.new_page()
    tab.goto(server.url)
    new_tab = in_tab(visitor, tab)
    stranger = Visitor(browser, server)
    stranger.page.evaluate("name => sessionStorage.fairdashTab = name", visitor.page.evaluate("fairdashTab.id"))
    stranger.refresh()
    assert "kestrel" not in new_tab.page.content() + stranger.page.content()

    # A window that a page opens starts with a copy of its storage, as a duplicated tab does.
    with visitor.context.expect_page() as opened:
        visitor.page.evaluate("void window.open(location.href)")
    duplicate = in_tab(visitor, opened.value)
    visitor.wait_for("now open in another tab")
    assert "kestrel" in sidebar(duplicate) and "kestrel" not in visitor.page.content()
    visitor.click("Use it here")
    duplicate.wait_for("now open in another tab")
    assert "kestrel" in sidebar(visitor)

    visitor.page.close()
    for _ in range(30):
        new_tab.refresh()
        if "closed tab" in new_tab.text():
            break
    stranger.refresh()
    assert "kestrel" not in stranger.page.content()
    stranger.close()
    new_tab.click("Continue it")
    new_tab.refresh()
    assert "kestrel" in sidebar(new_tab)
    new_tab.forget()
    new_tab.refresh()
    assert "kestrel" not in new_tab.page.content()
