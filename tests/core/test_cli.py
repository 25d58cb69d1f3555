import json
import subprocess
import sys

import pandas as pd
import pytest

from fairdash import Audit, Plan, run_audit
from fairdash.cli import main
from fairdash.data.samples import lending

FLAGS = ["--protected", "ethnicity,sex", "--positive-is", "favourable", "--score", "score", "--cutoff", "0.5"]
PLAN = Plan(protected=["ethnicity", "sex"], positive_is="favourable", score={"column": "score", "cutoff": 0.5})
QUICK = ["--only", "impact_ratio"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lending(500).to_csv("people.csv", index=False)
    (tmp_path / "plan.toml").write_text(PLAN.to_toml())
    return tmp_path


def test_flags_a_plan_file_and_python_agree(capsys):
    assert main(["audit", "people.csv", *FLAGS, "--json", "flags.json"]) == 0
    assert capsys.readouterr().out.startswith("Findings")
    assert main(["audit", "people.csv", "--plan", "plan.toml", "--json", "plan.json"]) == 0
    assert Audit.load("flags.json") == Audit.load("plan.json") == run_audit("people.csv", "plan.toml")


def test_the_result_is_strict_json_with_unique_rows_of_ten_keys(folder):
    main(["audit", "people.csv", *FLAGS, "--outcome", "repaid", "--outcome-positive", "yes", "--json", "out.json"])
    saved = json.loads((folder / "out.json").read_text(encoding="utf-8"), parse_constant=pytest.fail)
    keys = ["metric", "form", "attribute", "group", "value", "low", "high", "p", "n", "note"]
    assert (saved["format"], saved["input"]["rows"], len(saved["input"]["sha256"])) == (3, 500, 64)
    assert all(list(row)[:10] == keys and (row["value"] is not None or row["note"]) for row in saved["results"])
    assert not pd.DataFrame(saved["results"]).duplicated(keys[:4]).any()


def test_every_output_is_written(folder):
    outputs = {"--pdf": b"%PDF", "--xlsx": b"PK", "--charts": b"PK"}
    flags = [part for flag in outputs for part in (flag, flag[2:])]
    assert main(["audit", "people.csv", *FLAGS, *QUICK, *flags, "--residuals", "residuals.csv"]) == 0
    assert all((folder / flag[2:]).read_bytes().startswith(start) for flag, start in outputs.items())
    assert pd.read_csv("residuals.csv").iloc[:, 0].tolist() == list(range(1, 501))


MET, PASSED = {"metric": "impact_ratio", "min": 0.01}, {"metric": "impact_ratio", "min": 0.95}
INCONCLUSIVE, NEVER_COMPUTED = (
    {"metric": "impact_ratio", "attribute": "sex", "min": 0.85},
    {"metric": "accuracy", "min": 0},
)


@pytest.mark.parametrize(
    ("limits", "status"),
    [([MET], 0), ([MET, PASSED, NEVER_COMPUTED], 1), ([MET, INCONCLUSIVE], 3), ([MET, NEVER_COMPUTED], 3)],
)
def test_check_passes_only_when_every_limit_is_within(folder, limits, status):
    (folder / "plan.toml").write_text(PLAN.replace(limits=limits).to_toml())
    assert main(["audit", "people.csv", "--plan", "plan.toml", "--check", "--only", "unknown"]) == status


def test_verify_says_whether_a_result_stands(capsys):
    main(["audit", "people.csv", *FLAGS, *QUICK, "--json", "out.json"])
    assert main(["verify", "out.json", "people.csv"]) == 0
    lending(500, seed=1).to_csv("people.csv", index=False)
    assert main(["verify", "out.json", "people.csv"]) == 1
    assert "does not stand" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["absent.csv", *FLAGS], "absent.csv"),
        (["people.csv"], "Say what to audit"),
        (["people.csv", *FLAGS, "--score", "scor"], "“score”"),
        (["people.csv", *FLAGS, "--score", "purpose"], "line 2"),
        (["people.csv", *FLAGS, "--only", "k_s"], "Did you mean “ks”"),
        (["people.csv", *FLAGS, "--json", "people.csv"], "write over"),
        (["people.csv", *FLAGS, "--pdf", "absent/out.pdf"], "folder that exists"),
        (["people.csv", *FLAGS, "--model", "plan.toml"], "plan.toml"),
        (["people.csv", *FLAGS, "--check"], "at least one limit"),
    ],
)
def test_bad_input_is_one_line_and_status_2(capsys, arguments, words):
    assert main(["audit", *arguments]) == 2
    out, error = capsys.readouterr()
    assert words in error and error.count("\n") == 1 and not out


def test_a_group_name_cannot_drive_the_terminal(capsys):
    lending(200).replace({"Male": "\x1b[2JMale"}).to_csv("people.csv", index=False)
    main(["audit", "people.csv", *FLAGS, *QUICK])
    out = capsys.readouterr().out
    assert "[2JMale" in out and "\x1b" not in out


@pytest.mark.parametrize(
    ("arguments", "also_spared"),
    [(["--help"], {"pandas", "numpy"}), (["audit", "people.csv", *FLAGS, "--only", "demographic_parity"], set())],
)
def test_light_commands_do_not_import_the_heavy_libraries(arguments, also_spared):
    command = [sys.executable, "-X", "importtime", "-m", "fairdash", *arguments]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    heavy = {"xgboost", "sklearn", "numba", "streamlit", "matplotlib", "plotly", "statsmodels", "fairlearn", "typst"}
    assert "fairdash.cli" in imported and not imported & (heavy | also_spared)
