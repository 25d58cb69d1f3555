"""Controls, outcomes and a file review, set up with no formula."""

import io

import pandas as pd
import pytest

from fairdash import Plan

pytestmark = pytest.mark.browser


def open_page(visitor, data, folder, **keys):
    (folder / "plan.toml").write_text(Plan(**keys).to_toml(), encoding="utf-8")
    visitor.start(data, folder / "plan.toml")
    visitor.go("Like with like")


def test_a_pay_audit(visitor, shared, tmp_path):
    keys = {"protected": ["sex"], "positive_is": "favourable", "score": {"column": "salary"}}
    open_page(visitor, shared / "professors-pay.csv", tmp_path, **keys)
    visitor.fill("Unit of salary, if it is an amount", "$")
    visitor.choose("Controls", "rank", "discipline", "yrs.since.phd", "yrs.service")
    page = visitor.look("pay")
    assert "−$14,088" in page and "−$4,783" in page and "The groups clearly differ in “rank”" in page
    for _ in ("yrs.since.phd", "yrs.service"):
        visitor.click("Higher is better")
    book = pd.read_excel(io.BytesIO(visitor.download("Download the file review")), "Cases", engine="calamine")
    assert set(book.query("Role == 'Case'").Group) == {"Female"}


def test_a_lending_audit(visitor, shared, tmp_path):
    keys = {"protected": ["afam"], "positive_is": "adverse", "decision": {"column": "deny", "positive": ["yes"]}}
    keys |= {"columns": {"ltv": {"from": "lvrat", "bands": [0.8, 0.9501]}}, "wording": {"subject": "lending"}}
    controls = ["pirat", "hirat", "chist", "mhist", "phist", "insurance", "selfemp"]
    keys["file_review"] = {"better": dict.fromkeys(controls[:4], "lower")}
    open_page(visitor, shared / "boston-mortgages.csv", tmp_path, **keys, controls=controls)
    visitor.click("What to hold equal")
    visitor.choose("Controls", "ltv")
    visitor.main.get_by_text("The regression in full").click()
    visitor.main.get_by_text("How people are matched").click()
    visitor.fill("Tolerance in pirat", "0.02")
    assert "1.99" in visitor.look("lending")
    about = pd.read_excel(io.BytesIO(visitor.download("Download the file review")), "About", engine="calamine")
    assert "at most 0.02 lower" in about.set_index("Item").Value["pirat"]


def test_outcomes_side_by_side(visitor, shared, tmp_path):
    keys = {"protected": ["race"], "positive_is": "favourable", "score": {"column": "risk_score"}}
    open_page(visitor, shared / "health-risk.csv", tmp_path, **keys)
    visitor.choose("Outcomes: what really happened", "chronic_conditions", "cost")
    assert "Ranked by chronic_conditions" in visitor.look("outcomes")
    visitor.go("Compare")
    assert "so the score understates it" in visitor.text()
