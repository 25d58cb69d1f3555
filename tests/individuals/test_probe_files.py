import io
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from fairdash.data.dataset import prepare
from fairdash.data.reading import read_path
from fairdash.engine.batch import run_audit
from fairdash.errors import InputError
from fairdash.export.csv import csv_bytes
from fairdash.models import probe as probe_module
from fairdash.models.loading import system_from_probe
from fairdash.models.probe import lay_out_probe

DR = "discriminative_risk"


@pytest.fixture
def path(people, tmp_path):
    people["postcode"] = [f"0{1000 + row}" for row in people.index]
    people["account"] = 1234567890123456 + people.index * 10**11
    people["applied"] = [f"2024-03-{1 + row % 28:02}" for row in people.index]
    people["=remark"] = ["=1+1", "NA", "@x", "-"] * 50
    people.to_csv(tmp_path / "people.csv", index=False)
    return tmp_path / "people.csv"


def sent(path, plan):
    return csv_bytes(lay_out_probe(prepare(read_path(path), plan)).frame())


@pytest.fixture
def scored(path, plan, rule):
    return pd.read_csv(io.BytesIO(sent(path, plan))).assign(score=rule)


def audit_of(path, plan, returned, **how):
    content = returned if isinstance(returned, bytes) else returned.to_csv(index=False, **how).encode()
    return run_audit(path, plan, system_from_probe(content, "back.csv"), only=[DR])


def values(audit):
    return {result.key: result.value for result in audit.results}


def test_a_probe_has_the_original_columns_no_scores_and_no_formulas(people, path, plan):
    probe = pd.read_csv(io.BytesIO(sent(path, plan)), dtype=str, keep_default_na=False)
    assert list(probe.columns) == [*people.columns[:-1], "'=remark", "probe_row"]
    assert len(probe) == 200 * (1 + 1 + 2 + 2)
    assert set(probe["score"]) == {""}
    assert set(probe["'=remark"]) == {"'=1+1", "NA", "'@x", "-"}
    assert len(probe.drop_duplicates(["postcode", "sex", "race"])) == len(probe)


def test_a_round_trip_through_a_spreadsheet_gives_the_models_figures(path, plan, rule, scored):
    scored = scored.sort_values("income").rename(columns={"'=remark": "=remark"}).iloc[:, ::-1]
    scored["applied"] = pd.to_datetime(scored["applied"]).dt.strftime("%d/%m/%Y")
    scored["account"] = scored["account"].map("{:.5E}".format)
    scored["=remark"] = scored["=remark"].str.lstrip("'")
    workbook = io.BytesIO()
    as_text = {"options": {"strings_to_formulas": False}}
    scored.to_excel(workbook, index=False, engine="xlsxwriter", engine_kwargs=as_text)
    expected = pytest.approx(values(run_audit(path, plan, rule, only=[DR])))
    assert values(audit_of(path, plan, workbook.getvalue())) == expected
    audit = audit_of(path, plan, scored, sep=";", decimal=",")
    assert values(audit) == expected
    assert "“applied”" in audit.detail(f"{DR}_checks")["note"][0]


def test_a_probe_outlives_changes_that_do_not_touch_its_rows(path, plan, rule, scored):
    later = plan.replace(
        protected=["race", "sex"],
        features=[],
        score={"column": "score", "cutoff": 0.4},
        attributes={"race": {"reference": "Zed", "names": {"B": "Zed"}}},
    )
    assert values(audit_of(path, later, scored)) == pytest.approx(values(run_audit(path, later, rule, only=[DR])))
    with pytest.raises(InputError, match="another file or set-up"):
        audit_of(path, plan.replace(protected="sex"), scored)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda f: f.drop([4, 9]), r"2 rows missing \(fd\w+_5, fd\w+_10\)"),
        (lambda f: pd.concat([f, f[:1]]), r"1 row repeated \(fd\w+_1\)"),
        (lambda f: f.replace(f["probe_row"][2], "new"), r"1 row missing .* not sent \(line 4\)"),
        (
            lambda f: f.assign(income=f["income"] + (f.index == 7) * 0.001),
            r"“income” in 1 row \(fd\w+_8 on line 9 went",
        ),
        (lambda f: f.assign(sex="M"), r"“sex” in 600 rows .* as “F” and came back as “M”"),
        (lambda f: f.assign(applied=f["applied"].mask(f.index == 0, "2020-01-01")), "“applied” in"),
        (lambda f: f.drop(columns="job"), "no column “job”"),
        (lambda f: f.drop(columns="probe_row"), "no column “probe_row”"),
        (lambda f: f.assign(score=None), "has not been scored"),
        (
            lambda f: f.assign(score=f["score"].mask(f.index == 5)),
            r"no number in “score” for 1 row \(fd\w+_6 on line 7",
        ),
        (lambda f: f.assign(score=f["score"] + 0.01 * (f["postcode"] == 1003)), r"1 of 200 .*control row .* line 5,"),
    ],
)
def test_faults_are_reported_precisely(path, plan, scored, change, message):
    with pytest.raises(InputError, match=message):
        audit_of(path, plan, change(scored))


def test_a_probe_of_decisions_with_a_numeric_attribute(people, plan, rule, tmp_path):
    def decide(rows):
        return np.where(rule(rows) > 0.5, "granted", "refused")

    path = tmp_path / "people.csv"
    people.assign(result=decide).drop(columns="score").to_csv(path, index=False)
    roles = {"score": None, "decision": {"column": "result", "positive": "granted"}}
    plan = plan.replace(protected=["age", "sex"], features=["income"], **roles)
    scored = pd.read_csv(io.BytesIO(sent(path, plan))).assign(result=decide)
    assert values(audit_of(path, plan, scored)) == values(run_audit(path, plan, decide, only=[DR]))


def test_a_large_file_is_sampled_with_an_interval(path, plan, rule, monkeypatch):
    monkeypatch.setattr(probe_module, "MOST_ROWS", 600)
    scored = pd.read_csv(io.BytesIO(sent(path, plan))).assign(score=rule)
    sampled = audit_of(path, plan, scored).find(DR, "all_groups", "race")
    assert (len(scored), sampled.n) == (600, 100)
    assert "sample of 100 of 200 people" in sampled.note
    assert sampled.low < run_audit(path, plan, rule, only=[DR]).find(DR, "all_groups", "race").value < sampled.high


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not on the PATH")
def test_a_round_trip_through_libreoffice_gives_the_models_figures(path, plan, rule, tmp_path):
    probe = pd.read_csv(io.BytesIO(sent(path, plan)), dtype=str, keep_default_na=False)
    probe["score"] = rule(probe.astype({"income": float, "age": int}))
    probe.to_csv(tmp_path / "scored.csv", index=False)
    expected = pytest.approx(values(run_audit(path, plan, rule, only=[DR])))
    office = ["soffice", f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless", "--convert-to"]
    for source, kind in (("scored.csv", "xlsx"), ("saved/scored.xlsx", "csv")):
        subprocess.run([*office, kind, "--outdir", "saved", source], cwd=tmp_path, check=True, capture_output=True)
        assert values(audit_of(path, plan, (tmp_path / "saved" / f"scored.{kind}").read_bytes())) == expected
