"""What the auditor types, clicks or sets up is never lost, least of all while measures compute."""

import io
import json

import openpyxl
import pytest
from pypdf import PdfReader

from fairdash import Plan
from fairdash.data.samples import lending

pytestmark = pytest.mark.browser

REPORT = {"title": "Spring audit", "attributes": ["sex"], "notes": {"findings": "For counsel"}, "suppress_below": 7}
PLAN = Plan(
    protected=["ethnicity", "sex"],
    positive_is="favourable",
    features=["income", "debt_ratio"],
    score={"column": "score", "cutoff": 0.5},
    outcome={"column": "repaid", "positive": ["yes"]},
    report=REPORT,
)


@pytest.fixture
def case(tmp_path):
    def write(rows=400, plan=PLAN, name="people"):
        lending(rows).to_csv(tmp_path / f"{name}.csv", index=False)
        (tmp_path / f"{name}.toml").write_text(plan.to_toml())
        return tmp_path / f"{name}.csv", tmp_path / f"{name}.toml"

    return write


def saved_plan(visitor):
    return Plan(**json.loads(visitor.download("Saved result"))["plan"])


def is_computing(visitor):
    return bool(visitor.page.locator(".st-key-progress").get_by_role("button", name="Cancel").count())


def test_a_value_typed_just_before_a_click_is_in_the_file_or_kept(visitor, case):
    visitor.start(*case())
    visitor.go("Attributes")
    visitor.type("Cutoff", "0.61")
    assert Plan.from_toml(visitor.download("Save the plan")).score.cutoff == 0.61
    visitor.type("Cutoff", "0.62")
    visitor.go("Report")
    visitor.type("Withhold cells of fewer than this many people", "23")
    pages = PdfReader(io.BytesIO(visitor.download("PDF report"))).pages
    assert "fewer than 23" in " ".join(" ".join(page.extract_text() for page in pages).split())
    visitor.type("Withhold cells of fewer than this many people", "24")
    book = openpyxl.load_workbook(io.BytesIO(visitor.download("Workbook")))
    assert any("fewer than 24" in str(cell) for sheet in book for row in sheet.values for cell in row)
    visitor.type("Note", "Typed last")
    visitor.go("Data")
    visitor.go("Report")
    plan = saved_plan(visitor)
    assert (plan.score.cutoff, plan.report.notes) == (0.62, {"findings": "Typed last"})


def test_settings_downloads_and_links_hold_while_measures_compute(visitor, case):
    visitor.start(*case(60_000, PLAN.replace(repair={"folds": 20})))
    visitor.go("Alternatives")
    visitor.click("Remedies")
    visitor.click("Train and compare")
    for title in ("Compare", "Individuals", "Alternatives"):
        visitor.go("Report")
        assert saved_plan(visitor).report == PLAN.report
        visitor.go(title)
    assert is_computing(visitor), "The work ended too soon for this to test anything."
    visitor.click("Cancel")
    assert "Stopped" in visitor.text()
    visitor.click("Resume")
    assert is_computing(visitor)
    visitor.forget()


def test_a_page_asked_for_just_after_an_answer_is_drawn_in_its_place(visitor):
    """The server takes both in one thread, and must not carry its place in the page from the first to the second."""
    visitor.click("Open the admissions sample")
    for delay in range(0, 60, 3):
        visitor.page.evaluate(
            """([delay, title]) => {
                const keeper = window.fairdashKeeper;
                keeper.ask();
                keeper.edited = false;
                keeper.answered = keeper.asked;
                setTimeout(() => [...document.links].find((link) => link.innerText === title).click(), delay);
            }""",
            [delay, title := ["Parity", "Data"][delay % 2]],
        )
        visitor.wait_for({"Parity": "Share admitted", "Data": "Or try a sample"}[title])
        assert visitor.page.locator("[data-testid=stMainBlockContainer] h1").count() == 1


@pytest.mark.parametrize("width", [1366, 500])
def test_a_question_that_crosses_a_change_of_page_does_not_blank_it(visitor, width):
    visitor.page.set_viewport_size({"width": width, "height": 800})
    for delay in (5, 40, 100):
        visitor.main.get_by_role("button", name="Open the admissions sample").evaluate(
            "(button, delay) => { button.click(); setTimeout(window.fairdashKeeper.ask, delay); }", delay
        )
        visitor.wait_for("Protected attributes side by side")
        assert visitor.main.locator("h1").all_inner_texts() == ["Compare"]
        visitor.page.go_back()
        visitor.wait_for("Or try a sample")


@pytest.mark.parametrize("moment", ["ask(); control.click()", "control.click(); queueMicrotask(ask)"])
def test_a_click_or_value_sent_in_one_message_with_a_question_is_taken(visitor, case, moment):
    def press(name):
        control = visitor.page.get_by_text(name, exact=True).locator("visible=true").first
        control.evaluate(f"control => {{ const {{ ask }} = window.fairdashKeeper; {moment}; }}")
        visitor.settle()

    visitor.start(*case(plan=PLAN.replace(report={"suppress_below": 40})))
    visitor.go("Report")
    visitor.wait_until_computed()
    press("Pool these groups")
    assert "Pool these groups" not in visitor.text()
    visitor.wait_until_computed()
    press("Letter")
    visitor.go("Data")
    visitor.go("Report")
    with visitor.page.expect_download() as started:
        press("Saved result")
    plan = Plan(**json.loads(started.value.path().read_bytes())["plan"])
    assert "ethnicity" in plan.attributes and plan.report.paper == "letter"
    press("Forget this data")
    press("Forget without saving")
    assert "There is nothing to audit yet" in visitor.text()


def test_a_click_is_taken_although_the_next_one_cuts_its_drawing_short(visitor, case):
    visitor.start(*case(plan=PLAN.replace(report={"suppress_below": 40})))
    visitor.go("Report")
    visitor.wait_until_computed()
    visitor.main.get_by_role("button", name="Pool these groups").locator("visible=true").evaluate(
        "(button, paper) => { button.click(); setTimeout(() => paper.click(), 60); }",
        visitor.main.get_by_text("Letter", exact=True).element_handle(),
    )
    visitor.wait_until_computed()
    plan = saved_plan(visitor)
    assert "ethnicity" in plan.attributes and plan.report.paper == "letter"


def test_work_goes_on_after_the_connection_drops_and_a_limit_is_read_when_it_arrives(visitor, case):
    limited = PLAN.replace(limits=[{"metric": "accuracy", "min": 0.01}], repair={"folds": 2})
    visitor.start(*case(plan=limited))
    visitor.page.evaluate(
        """() => {
            const send = WebSocket.prototype.send;
            WebSocket.prototype.send = function (message) { window.socket = this; send.call(this, message); };
        }"""
    )
    visitor.go("Compare")
    visitor.context.set_offline(True)
    visitor.page.evaluate("window.socket.close()")
    visitor.page.wait_for_timeout(3000)
    visitor.context.set_offline(False)
    visitor.wait_until_computed()
    assert "Stopped" not in visitor.text() and "within" in visitor.text().lower()


def test_a_set_up_is_checked_before_it_is_replaced_and_can_be_had_back(visitor, case):
    data, plan = case()
    visitor.start(data, plan)
    visitor.upload("To resume", case(plan=Plan(protected=["religion"], positive_is="adverse"), name="foreign")[1])
    assert "This plan is for another file: people.csv has no “religion”" in visitor.text()
    visitor.click("Discard the plan")
    visitor.upload("Your data", case(plan=Plan(protected=["age"], positive_is="adverse"), name="bare")[1])
    assert "Your plan is loaded for people.csv, with “age” as protected" in visitor.text()
    visitor.click("Undo")
    visitor.go("Attributes")
    assert Plan.from_toml(visitor.download("Save the plan")) == PLAN

    visitor.go("Data")
    visitor.start(case(300, name="next")[0])
    visitor.go("Report")
    assert "The last file's report had its own title “Spring audit”" in visitor.text()
    assert not saved_plan(visitor).report.notes
    visitor.click("Yes, carry them over")
    assert saved_plan(visitor).report == PLAN.report


def test_errors_and_verdicts_go_with_what_they_were_about(visitor, case, tmp_path):
    visitor.start(*case(plan=Plan(protected=["sex"], positive_is="favourable", decision=PLAN.outcome)))
    (tmp_path / "broken.toml").write_text("protected = [")
    visitor.upload("To resume", tmp_path / "broken.toml")
    assert "TOML" in visitor.main.get_by_test_id("stAlertContentError").inner_text()
    visitor.go("Attributes")
    assert not visitor.main.get_by_test_id("stAlertContentError").count()

    visitor.go("Report")
    visitor.wait_until_computed()
    (tmp_path / "result.json").write_bytes(visitor.download("Saved result"))
    (tmp_path / "broken.json").write_text("{")
    visitor.click("Reopen and verify")
    visitor.upload("Saved result", tmp_path / "result.json")
    visitor.click("Verify")
    visitor.wait_for("The result stands.")
    visitor.upload("Saved result", tmp_path / "broken.json")
    assert "The result stands." not in visitor.text()


def test_the_sidebar_marks_pages_that_cannot_apply(visitor):
    visitor.click("Open the admissions sample")
    visitor.wait_for("school")
    visitor.page.get_by_test_id("stSidebarNavViewButton").click()
    link = visitor.page.get_by_test_id("stSidebarNav").get_by_role("link", name="Thresholds", exact=True)
    assert "needs a score" in link.evaluate("link => getComputedStyle(link, '::after').content")
