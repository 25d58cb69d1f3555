import pandas as pd
import pytest

from fairdash import InputError, Plan, run_audit
from fairdash.export.csv import csv_bytes, grid_frame
from fairdash.views.blocks import Grid
from fairdash.views.gaps.local_law_144 import LOCAL_LAW_144

LAW = {"sex": "sex", "race": "race"}
PLAN = {
    "protected": ["sex", "race"],
    "positive_is": "favourable",
    "decision": {"column": "hired"},
    "local_law_144": LAW,
}
SHOWN = ["local_law_144", "segment_size"]


def grids(audit, names=None):
    return {block.title: block for block in LOCAL_LAW_144.blocks(audit, names) if isinstance(block, Grid)}


def test_each_job_has_its_own_tables_and_median(applicants):
    frame = applicants()
    segments = {"by": ["job", "applied"], "period": "year"}
    audit = run_audit(frame, PLAN | {"score": {"column": "pay"}, "segments": segments}, only=SHOWN)
    tables, nurses = grids(audit), frame[frame["job"] == "Nurse"]
    assert len(tables) == 1 + 4 * 2 * 3
    rates = (nurses["pay"] > nurses["pay"].median()).groupby(nurses["sex"]).mean()
    table = tables["Scoring rates by sex (job: Nurse)"]
    assert {row[0]: row[4].value for row in table.rows[:2]} == pytest.approx(dict(rates / rates.max()))
    assert f"Median score of everyone assessed: {nurses['pay'].median():.15g}" in table.rows[-1][0]


def test_each_class_has_its_own_tables(applicants):
    frame = applicants().rename(columns={"job": "tier"})
    audit = run_audit(frame, PLAN | {"decision": {"column": "tier", "multiclass": True}}, only=SHOWN)
    for tier, rates in pd.crosstab(frame["sex"], frame["tier"], normalize="index").items():
        found = {row.group: row.value for row in audit.select("local_law_144", f"class {tier}", "sex")}
        assert found == pytest.approx(dict(rates / rates.max()))
        assert f"Rates of the class “{tier}” by race/ethnicity and sex" in grids(audit)


def test_a_ratio_just_under_four_fifths_does_not_print_as_four_fifths():
    table = pd.DataFrame({"sex": ["M", "F"], "race": ["A", "B"], "hired": [2500, 1999], "people": [5000, 5000]})
    audit = run_audit(table, PLAN | {"decision": {"counts": {"positive": "hired", "total": "people"}}}, only=SHOWN)
    assert {row[0]: row[4][:6] for row in grids(audit)["Selection rates by sex"].text()}["F"] == "0.7996"


def test_a_download_holds_the_unknown_count_the_median_and_the_reason(applicants):
    frame = applicants()
    frame.loc[:9, "race"] = "Native Hawaiian"
    law = LAW | {"exclude_under_2_percent": True, "reason": "Too few for a stable rate"}
    audit = run_audit(frame, PLAN | {"score": {"column": "years"}, "local_law_144": law}, only=SHOWN)
    text = csv_bytes(grid_frame(grids(audit)["Scoring rates by race/ethnicity"])).decode()
    assert f'category unknown",{(frame["race"] == "").sum()},' in text
    assert "Median score of everyone assessed: 4" in text
    assert "Too few for a stable rate" in text


def test_an_attribute_left_out_of_the_report_does_not_print(applicants, said):
    shown = said(LOCAL_LAW_144.blocks(run_audit(applicants(), PLAN, only=SHOWN), ["sex", "race × sex"]))
    assert "Selection rates by sex" in shown
    assert "Black" not in shown
    assert "does not meet the city's rules" in shown


def test_the_summary_states_what_it_was_told_and_what_it_lacks(applicants, said):
    law = LAW | {"audit_date": "2025-01-31", "data_source": "The tracking system", "test_data": False}
    shown = said(LOCAL_LAW_144.blocks(run_audit(applicants(), PLAN | {"local_law_144": law}, only=SHOWN)))
    assert "Date of this bias audit | 2025-01-31\nDate on which the tool was first used | not stated" in shown
    assert "Test data | None was used." in shown
    assert "rules ask for each item marked" in shown


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"local_law_144": LAW | {"test_data": True}}, "why historical data was not used"),
        ({"attributes": {"race": {"probabilities": {"A": "a", "B": "b"}}}}, "“race” is estimated"),
    ],
)
def test_tables_that_could_not_be_published_are_refused(keys, message):
    with pytest.raises(InputError, match=message):
        Plan(**PLAN | keys)
