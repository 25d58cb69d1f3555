"""Segments, stages and a population, each set up on the Breakdown page."""

import pytest

from fairdash import Plan

pytestmark = pytest.mark.browser


def start(visitor, tmp_path, data, **keys):
    (tmp_path / "plan.toml").write_text(Plan(**keys).to_toml())
    visitor.start(data, tmp_path / "plan.toml")
    visitor.go("Breakdown")


def test_a_chosen_city_opens_the_other_pages(visitor, shared, tmp_path):
    plan = {"protected": ["race"], "positive_is": "favourable", "decision": {"column": "received_callback"}}
    start(visitor, tmp_path, shared / "callbacks.csv", **plan, attributes={"race": {"reference": "white"}})
    visitor.choose("Repeat the audit for each", "job_city")
    visitor.wait_for("The gap does not clearly differ by job_city")
    visitor.wait_until_computed()
    assert "84 of 1,083" in visitor.text()
    visitor.choose("Drill into one job_city", "Boston")
    visitor.go("Adverse impact")
    visitor.wait_for("job_city: Boston")
    visitor.wait_until_computed()
    assert "1,083" in visitor.text()


def test_stages_are_entered_from_a_count_table(visitor, shared, tmp_path):
    decision = {"counts": {"positive": "checked", "total": "students"}}
    start(
        visitor, tmp_path, shared / "grant-checks.csv", protected=["origin"], positive_is="adverse", decision=decision
    )
    visitor.click("Stages")
    visitor.fill("Number of stages", "2")
    for stage, columns in enumerate([("students", "high_risk"), ("high_risk", "high_risk_checked")], start=1):
        visitor.choose(f"Stage {stage}: how many reached it", columns[0])
        visitor.choose(f"Stage {stage}: how many passed", columns[1])
    visitor.wait_for("5.51")
    visitor.wait_until_computed()
    assert "1.98" in visitor.text()


def test_a_population_is_uploaded_corrected_and_applied(visitor, tmp_path):
    (tmp_path / "stops.csv").write_text(
        "id,origin\n" + "".join(f"{n},{'Dutch' if n < 120 else 'Foreign'}\n" for n in range(200))
    )
    (tmp_path / "census.csv").write_text("origin,people\nDutch,0\nForeign,2000\n")
    start(visitor, tmp_path, tmp_path / "stops.csv", protected=["origin"], positive_is="adverse")
    visitor.click("Against a population")
    visitor.upload("Upload two columns", tmp_path / "census.csv")
    visitor.click("Compare", visitor.main)
    visitor.wait_for("nobody in the reference group")
    visitor.fill("Dutch", "8000")
    visitor.click("Compare", visitor.main)
    visitor.wait_for("only as apt as the benchmark")
    visitor.wait_until_computed()
    assert "2.67" in visitor.text()
