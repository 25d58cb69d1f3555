import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xgboost
from pypdf import PdfReader

from fairdash import Plan, run_audit
from fairdash.engine.case_file import CaseFile, Upload

pytestmark = pytest.mark.browser

FIXTURES = Path(__file__).parents[1] / "fixtures"
DATA, PLAN, RESULT = (FIXTURES / f"format-1-{name}" for name in ("data.csv", "plan.toml", "result.json"))


def pdf_text(visitor):
    return " ".join(page.extract_text() for page in PdfReader(io.BytesIO(visitor.download("PDF report"))).pages)


def test_the_report_follows_the_form_and_can_hold_a_comparison(visitor):
    visitor.start(DATA, PLAN)
    visitor.go("Report")
    visitor.wait_until_computed()
    visitor.fill("Auditor", "#panic() $5-$9")
    visitor.fill("Note", "Seen by counsel.")
    visitor.main.get_by_text("Parity between groups", exact=True).first.click()
    visitor.settle()
    visitor.click("Two audits")
    visitor.upload("The other audit", RESULT)
    assert "none changed by more than chance" in visitor.text()
    visitor.click("Include this comparison in the report")
    visitor.click("Make the report")
    text = pdf_text(visitor)
    assert all(words in text for words in ("#panic() $5-$9", "Seen by counsel.", "Two audits side by side"))
    assert "The auditor left out 1 section" in " ".join(text.split()) and "Parity between groups" not in text
    assert "xl/workbook.xml" in zipfile.ZipFile(io.BytesIO(visitor.download("Workbook"))).namelist()
    assert zipfile.ZipFile(io.BytesIO(visitor.download("All charts"))).namelist()[0].endswith(".pdf")
    assert json.loads(visitor.download("Saved result"))["plan"]["report"]["auditor"] == "#panic() $5-$9"


def test_a_saved_result_opens_without_data_and_is_verified(visitor, tmp_path):
    saved = json.loads(RESULT.read_text(encoding="utf-8"))
    saved["results"][0]["value"] = 0.123456
    altered = tmp_path / "altered.json"
    altered.write_text(json.dumps(saved))
    visitor.go("Report")
    visitor.upload("Saved result", altered)
    assert "Its own sentences, as saved, not checked" in visitor.text()
    visitor.upload("The data file", DATA)
    visitor.click("Verify")
    visitor.wait_for("The result does not stand")
    assert "The file is the same" in visitor.text() and "0.123456" in visitor.text()
    visitor.click("Make the report")
    visitor.fill("Title", "Second reading")
    assert "Second reading" in pdf_text(visitor)


def test_a_result_with_features_a_model_and_a_join_is_verified_from_uploads_and_from_its_case(visitor, tmp_path):
    draw, size = np.random.default_rng(0), 300
    people = pd.DataFrame({"id": range(size), "older": draw.integers(0, 2, size), "years": draw.integers(0, 20, size)})
    repaid = (people.years + 4 * people.older + draw.normal(0, 3, size) > 11).astype(int)
    model = xgboost.XGBClassifier(n_estimators=5, max_depth=2, n_jobs=1).fit(people[["older", "years"]], repaid)
    model.save_model(tmp_path / "model.json")
    people.assign(score=model.predict_proba(people[["older", "years"]])[:, 1]).to_csv(
        tmp_path / "loans.csv", index=False
    )
    people[["id"]].assign(repaid=repaid).to_csv(tmp_path / "outcomes.csv", index=False)
    roles = {"score": {"column": "score", "cutoff": 0.5}, "outcome": {"column": "repaid"}, "features": ["years"]}
    files = {"join": [{"file": "outcomes.csv", "on": "id"}], "model": {"file": "model.json"}}
    plan = Plan(protected=["older"], positive_is="favourable", **roles, **files)
    (tmp_path / "plan.toml").write_text(plan.to_toml())
    audit = run_audit(
        tmp_path / "loans.csv", tmp_path / "plan.toml", only=["positive_rate", "hfm", "discriminative_risk"]
    )
    assert {"hfm", "discriminative_risk"} <= set(audit.computed)
    (tmp_path / "result.json").write_text(audit.to_json(), encoding="utf-8")

    visitor.go("Report")
    visitor.upload("Saved result", tmp_path / "result.json")
    for label, name in (
        ("The data file", "loans.csv"),
        ("The model or", "model.json"),
        ("The further", "outcomes.csv"),
    ):
        visitor.upload(label, tmp_path / name)
    visitor.click("Verify")
    visitor.wait_for("The result stands.")
    assert "“outcomes.csv” is the same" in visitor.text()

    data, system, joined = (
        Upload((tmp_path / name).read_bytes(), name) for name in ("loans.csv", "model.json", "outcomes.csv")
    )
    case = CaseFile(data=data, plan=plan, result=audit, files={joined.name: joined.content}, system=system)
    (tmp_path / "loans.fairdash").write_bytes(case.to_bytes())
    visitor.click("Close this result")
    visitor.upload("Open a case file", tmp_path / "loans.fairdash")
    visitor.wait_until_computed()
    visitor.click("Exhibits")
    visitor.wait_for("There are no exhibits yet")
    visitor.click("Reopen and verify")
    visitor.click("Verify the case")
    visitor.wait_for("The result stands.")
