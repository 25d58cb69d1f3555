"""The command line on a machine that is less than helpful: a full disk, a closed pipe, a library that will not load."""

import errno
import io
import os
import subprocess
import sys

import pytest

from fairdash import Audit, Plan
from fairdash.cli import commands, early_findings, main, outputs
from fairdash.data.samples import lending
from fairdash.engine.run import Run
from fairdash.views.blocks import Bullets, Heading

FLAGS = ["--protected", "ethnicity,sex", "--positive-is", "favourable", "--score", "score", "--cutoff", "0.5"]
AUDIT = ["audit", "people.csv", *FLAGS]
QUICK = [*AUDIT, "--only", "rate_difference,impact_ratio"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lending(500).assign(person=lambda rows: rows.index // 2, mass=lambda rows: 1 + rows.index % 3).to_csv(
        "people.csv", index=False
    )
    return tmp_path


def test_a_failed_write_leaves_the_earlier_file(folder, monkeypatch, capsys):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    (folder / "out.json").write_text("earlier")
    monkeypatch.setattr(outputs.os, "fsync", full)
    assert main([*QUICK, "--json", "out.json"]) == 2
    assert "No space left" in capsys.readouterr().err
    assert (folder / "out.json").read_text() == "earlier"
    assert sorted(path.name for path in folder.iterdir()) == ["out.json", "people.csv"]


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX permissions")
def test_a_private_file_stays_private(folder):
    (folder / "out.json").touch(0o600)
    outputs.write("out.json", b"new")
    assert ((folder / "out.json").stat().st_mode & 0o777, (folder / "out.json").read_text()) == (0o600, "new")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--pdf", "out.pdf", "--font", "absent.ttf"], "absent.ttf"),
        (["--pdf", "out.pdf", "--font", "people.csv"], "not a font"),
        (["--charts", "out.zip", "--chart-width", "5"], "from 100 to 300"),
        (["--brief", "locked/out.pdf"], "Permission denied"),
    ],
)
def test_what_would_fail_afterwards_fails_first(folder, monkeypatch, capsys, flags, words):
    def temporary_file(dir):
        if dir.name == "locked":
            raise PermissionError(errno.EACCES, "Permission denied")
        return io.BytesIO()

    (folder / "locked").mkdir()
    monkeypatch.setattr(outputs.tempfile, "TemporaryFile", temporary_file)
    monkeypatch.setattr(commands, "open_context", lambda *_: pytest.fail("The audit was started."))
    assert main([*AUDIT, *flags]) == 2
    assert words in capsys.readouterr().err


@pytest.mark.slow
def test_a_reader_that_leaves_early_stops_no_file(folder):
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "fairdash", *QUICK, "--pdf", "out.pdf"]
    finished = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, text=True)
    os.close(writing)
    assert (finished.returncode, finished.stderr) == (0, "")
    assert (folder / "out.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("encoding", ["cp1252", "cp437", "ascii"])
def test_a_minus_sign_survives_redirection(monkeypatch, encoding):
    stream = io.TextIOWrapper(io.BytesIO(), encoding)
    monkeypatch.setattr(sys, "stdout", stream)
    main(QUICK)
    text = stream.buffer.getvalue().decode(encoding)
    assert "(-" in text and "\\u" not in text


@pytest.mark.slow
def test_without_xgboost_only_what_needs_it_is_skipped(folder):
    (folder / "xgboost.py").write_text("raise ValueError('XGBoost Library (libxgboost.dylib) could not be loaded.')")
    keys = {"features": ["income", "purpose"], "outcome": {"column": "repaid", "positive": "yes"}}
    plan = Plan(protected="sex", positive_is="favourable", model={"stand_in": True}, **keys)
    (folder / "plan.toml").write_text(plan.to_toml())
    command = [sys.executable, "-m", "fairdash", *AUDIT, "--plan", "plan.toml", "--all", "--json", "out.json"]
    finished = subprocess.run(command, capture_output=True, text=True)
    assert (finished.returncode, finished.stderr) == (0, "")
    audit = Audit.load("out.json")
    assert "brew install libomp" in audit.skipped["stand_in_risk"] and "impact_ratio" in audit.computed
    asked = subprocess.run([*command[:-3], "--only", "stand_in_risk"], capture_output=True, text=True)
    assert "libomp" in asked.stdout


def test_findings_are_printed_before_slow_measures_start_and_only_once(monkeypatch, capsys):
    before_slow, take = [], Run.take

    def watched(run, step, progress):
        if step.metric.pace != "quick":
            before_slow.append(capsys.readouterr().out)
        take(run, step, progress)

    monkeypatch.setattr(Run, "take", watched)
    lending(500).to_csv("people.csv", index=False)
    only = "positive_rate,rate_difference,impact_ratio,stand_in_risk"
    main([*AUDIT, "--features", "income", "--only", only])
    assert before_slow[0].startswith("Findings") and "No large gap" not in before_slow[0]
    first = before_slow[0].splitlines()[2].removeprefix("1. ")
    rest = capsys.readouterr().out
    assert "The data" in rest and first[:80] not in rest


def test_a_finding_that_a_slow_measure_changes_is_printed_again():
    final = [Heading("Findings"), Bullets(["New.", "Kept."])]
    assert early_findings._untold(final, ["Old.", "Kept."]) == [
        Heading("Findings, revised with every measure"),
        final[1],
    ]


def test_flags_reach_the_plan():
    flags = ["--cluster", "person", "--weight", "mass", "--controls", "income,purpose", "--segments", "purpose"]
    assert main([*QUICK, *flags, "--suppress-below", "11", "--json", "out.json"]) == 0
    plan = Audit.load("out.json").plan
    assert (plan.cluster, plan.weight, plan.controls) == ("person", "mass", ("income", "purpose"))
    assert (plan.segments.by, plan.report.suppress_below) == (("purpose",), 11)


@pytest.mark.slow
def test_the_brief_and_word_files_are_written(folder):
    assert main([*QUICK, "--brief", "b.pdf", "--docx", "r.docx", "--brief-docx", "b.docx"]) == 0
    assert [(folder / name).read_bytes()[:2] for name in ("b.pdf", "r.docx", "b.docx")] == [b"%P", b"PK", b"PK"]


def test_verify_finds_a_joined_file_and_no_output_overwrites_it(folder, capsys):
    for name in ("results", "elsewhere"):
        (folder / name).mkdir()
    (folder / "areas.csv").write_text("person,area\n" + "".join(f"{n},{'NS'[n % 2]}\n" for n in range(250)))
    plan = Plan(protected="area", positive_is="favourable", join=[{"file": "areas.csv", "on": "person"}])
    (folder / "plan.toml").write_text(plan.to_toml())
    audit = ["audit", "people.csv", "--plan", "plan.toml", *FLAGS[4:], "--only", "positive_rate", "--json"]
    assert main([*audit, "areas.csv"]) == 2
    assert main([*audit, "results/out.json"]) == 0
    verify = ["verify", "results/out.json", "people.csv"]
    assert main(verify) == 0
    (folder / "areas.csv").rename(folder / "elsewhere" / "areas.csv")
    assert main(verify) == 2 and "--with" in capsys.readouterr().err
    assert main([*verify, "--with", "elsewhere/areas.csv"]) == 0


def test_a_public_result_withholds_small_groups_or_pools_them(folder, capsys):
    lending(500).assign(clan=["Ash"] * 6 + ["Elm"] * 7 + ["Oak"] * 287 + ["Yew"] * 200).to_csv("clans.csv", index=False)
    audit = ["audit", "clans.csv", "--protected", "clan", *FLAGS[2:], "--only", "positive_rate"]
    audit += ["--public-json", "public.json"]

    def sizes():
        return {row.group: row.n for row in Audit.load("public.json").select("positive_rate") if row.n}

    assert main(audit) == 0
    assert sizes() == {"Oak": 287, "Yew": 200} and "--pool" in capsys.readouterr().out
    assert main([*audit, "--suppress-below", "10", "--pool"]) == 0
    assert sizes() == {"Oak": 287, "Yew": 200, "Ash or Elm": 13}
    assert main(["verify", "public.json", "clans.csv"]) == 0
