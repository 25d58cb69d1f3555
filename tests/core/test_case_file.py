"""One file holds a case, opens whole in a workspace and on the command line, and loses nothing if damaged."""

import io
import json
import random
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from fairdash import Audit, InputError, Plan
from fairdash.cli import main
from fairdash.data.samples import lending
from fairdash.engine import case_file, memory
from fairdash.engine.case_file import CaseFile
from fairdash.engine.workspace import Workspace

PEOPLE = lending(300)
PLAN = Plan(
    protected=["sex"],
    positive_is="favourable",
    score={"column": "score", "cutoff": 0.5},
    stack=[{"file": "2023/more.csv"}, {"file": "2024/more.csv"}],
    join=[{"file": "census.csv", "on": ["applicant_id"]}],
    report={"notes": {"findings": "For counsel"}},
)
QUICK = ["--only", "positive_rate"]
WOMEN_APPROVED = (PEOPLE.query("sex == 'Female'").score >= 0.5).mean()


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    for start, name in enumerate(["people.csv", "2023/more.csv", "2024/more.csv"]):
        (folder / name).parent.mkdir(exist_ok=True)
        PEOPLE[["applicant_id", "score"]][start::3].to_csv(folder / name, index=False, lineterminator="\r\n")
    PEOPLE[["applicant_id", "sex"]].to_csv(folder / "census.csv", index=False, encoding="utf-16")
    (folder / "plan.toml").write_text(PLAN.to_toml())
    data, plan, case = (str(folder / name) for name in ("people.csv", "plan.toml", "case.fairdash"))
    assert main(["audit", data, "--plan", plan, *QUICK, "--case", case]) == 0
    return folder


@pytest.fixture
def content(written, tmp_path, monkeypatch):
    """The case, alone in the current folder."""
    monkeypatch.chdir(tmp_path)
    Path("case.fairdash").write_bytes(saved := (written / "case.fairdash").read_bytes())
    return saved


@pytest.fixture
def space():
    opened = Workspace()
    yield opened
    opened.forget()


def women_approved(audit):
    return audit.find("positive_rate", None, "sex", "Female").value


def altered(content, changes, method=zipfile.ZIP_DEFLATED):
    original, packed = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name in original.namelist():
            if (part := changes.get(name, bytes)(original.read(name))) is not None:
                archive.writestr(name, part)
    return packed.getvalue()


def forge(part):
    return part.replace(repr(float(WOMEN_APPROVED)).encode(), b"0.99")


def test_a_case_is_a_plain_zip_of_every_file_as_it_came(written, content):
    archive = zipfile.ZipFile(io.BytesIO(content))
    contents = json.loads(archive.read("case.json"))
    held = {entry["name"]: archive.read(entry["path"]) for entry in (contents["data"], *contents["files"])}
    assert held == {path.relative_to(written).as_posix(): path.read_bytes() for path in written.rglob("*.csv")}
    assert contents["format"] == 1 and Plan.from_toml(archive.read("plan.toml")) == PLAN
    assert women_approved(Audit.from_json(archive.read("result.json"))) == pytest.approx(WOMEN_APPROVED)


def test_it_is_all_that_auditing_and_verifying_need(content, capsys):
    assert main(["verify", "case.fairdash"]) == 0
    assert main(["audit", "case.fairdash", *QUICK, "--case", "again.fairdash"]) == 0
    assert "recomputed from the case's own files" in capsys.readouterr().out
    assert Path("again.fairdash").read_bytes() == content
    assert main(["audit", "case.fairdash", *QUICK, "--cutoff", "0.7", "--json", "higher.json"]) == 0
    assert women_approved(Audit.load("higher.json")) < WOMEN_APPROVED


@pytest.mark.parametrize("changes", [{"result.json": forge}, {"data/people.csv": lambda part: part + b"X1,0.4\r\n"}])
def test_an_altered_figure_or_input_does_not_verify(content, changes):
    Path("altered.fairdash").write_bytes(altered(content, changes))
    assert main(["verify", "altered.fairdash"]) == 1


def test_its_plan_opens_no_path(written, content, capsys):
    case = CaseFile.from_bytes(content)
    plan = PLAN.replace(join=[{"file": str(written / "census.csv"), "on": ["applicant_id"]}])
    files = {name: file for name, file in case.files.items() if name != "census.csv"}
    Path("bare.fairdash").write_bytes(CaseFile(case.data, plan, files=files).to_bytes())
    assert main(["audit", "bare.fairdash", *QUICK]) == 2 and "not uploaded" in capsys.readouterr().err


def test_saved_figures_show_at_once_and_give_way_to_recomputed_ones(content, space):
    space.open_file(altered(content, {"result.json": forge}), "case.fairdash")
    space.change_plan(report={"title": "Reopened"})
    assert women_approved(space.audit()) == 0.99 and space.job.saved and not space.job.run.audit().results
    assert space.audit().plan.report.title == "Reopened"
    space.job.start()
    space.job.wait()
    assert women_approved(space.audit()) == pytest.approx(WOMEN_APPROVED) and not space.job.saved


def test_saved_figures_never_stand_for_other_files_or_another_set_up(content, space):
    space.open_case(altered(content, {"files/census.csv": lambda part: part + "1,Male\n".encode("utf-16-le")}))
    assert space.audit() and not space.job.saved
    space.open_case(content)
    space.change_plan(score={"column": "score", "cutoff": 0.7})
    assert women_approved(space.audit()) < WOMEN_APPROVED and not space.job.saved


def test_the_workspace_saves_what_it_opened_and_knows_when_it_has_changed(content, space):
    space.open_case(content)
    assert space.case().to_bytes() == content and not space.has_unsaved_changes
    space.change_plan(seed=2)
    assert space.has_unsaved_changes
    space.undo()
    assert not space.has_unsaved_changes


def test_a_samples_case_keeps_its_model(space):
    space.open_sample("lending")
    description = space.system.description
    space.open_case(replace(space.case(), result=None).to_bytes())
    assert space.system.description == description


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"case.json": lambda part: None}, "has no “case.json”"),
        ({"case.json": lambda part: b"[]"}, "does not list its parts"),
        ({"case.json": lambda part: b'{"format": 7}'}, "has format 7"),
        ({"result.json": lambda part: None}, "has no “result.json”"),
        ({"files/census.csv": lambda part: None}, "has no “files/census.csv”"),
        ({"plan.toml": lambda part: part.replace(b"0.5", b"0.6")}, "not the plan"),
        ({"plan.toml": lambda part: b" " * 3_000_000}, "more than a case file can hold"),
        ({"data/people.csv": lambda part: b""}, "empty"),
    ],
)
def test_a_damaged_case_gets_a_message_and_loses_nothing(content, space, changes, words):
    space.open_sample("admissions")
    before = space.history.present
    with pytest.raises(InputError, match=words):
        space.open_file(altered(content, changes), "case.fairdash")
    assert space.history.present is before and space.upload is before.upload and space.context


def test_no_changed_or_missing_byte_gives_another_case_or_a_crash(content):
    draw, whole = random.Random(0), CaseFile.from_bytes(content)
    for trial in range(400):
        # The directory is at the end, and is where a zip can go wrong in the most ways.
        place = draw.randrange(len(content) - 500 if trial % 2 else 0, len(content))
        damaged = content[:place] + bytes([draw.randrange(256)]) + content[place + 1 :] * (trial % 10 > 0)
        try:
            assert CaseFile.from_bytes(damaged) == whole
        except InputError as error:
            assert "damaged" in str(error) or "can hold" in str(error) or "memory" in str(error)


def test_limits_hold_for_writing_as_for_opening(content, monkeypatch):
    case = CaseFile.from_bytes(content)
    with pytest.raises(InputError, match="plain zip"):
        CaseFile.from_bytes(altered(content, {}, zipfile.ZIP_BZIP2))
    monkeypatch.setattr(memory, "free_memory", lambda: 10**6)
    with pytest.raises(InputError, match="not enough free memory"):
        CaseFile.from_bytes(content)
    monkeypatch.setattr(case_file, "MAX_CASE_BYTES", 9_000)
    for act in (case.to_bytes, lambda: CaseFile.from_bytes(content)):
        with pytest.raises(InputError, match="can hold"):
            act()


def test_the_pinned_case_of_format_1_opens_whole(space):
    path = Path(__file__).parents[1] / "fixtures" / "format-1-case.fairdash"
    saved = json.loads(zipfile.ZipFile(path).read("result.json"))
    space.open_case(path.read_bytes())
    assert (space.table.name, list(space.files), space.context.data.people) == ("scores.csv", ["census.csv"], 200)
    assert space.system.sha256 == saved["input"]["system_sha256"]
    assert space.context.plan.report.notes == {"findings": "For counsel"}
    figures = [row["value"] for row in saved["results"] if not row.get("skipped")]
    assert figures and [row.value for row in space.audit().results] == figures and space.job.saved
