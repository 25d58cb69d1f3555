"""Whatever is altered in a saved result, verify refuses it or names what is gone; honest results stand."""

import copy
import io
import json
import random
from pathlib import Path

import openpyxl
import pytest

from fairdash import Audit, InputError, Plan
from fairdash.data.dataset import prepare
from fairdash.data.reading import read_table
from fairdash.engine.batch import compute
from fairdash.engine.run import Run
from fairdash.engine.workspace import Upload
from fairdash.export.documents.brief import brief_document
from fairdash.export.documents.report import report_document
from fairdash.export.publication.publishing import publishable_result
from fairdash.export.verification.verify import verify, verify_upload
from fairdash.export.workbook import workbook
from fairdash.metrics.context import Context
from fairdash.plan.model import with_uploads
from fairdash.views.overview.compare import COMPARE

FIXTURES = Path(__file__).parents[1] / "fixtures"
ONLY = ["unknown", "favourable_rate", "impact_ratio", "auc", "stratified_difference"]
PLAN = {
    "protected": ["region"],
    "positive_is": "favourable",
    "score": {"column": "score", "cutoff": 0.5},
    "outcome": {"column": "good", "positive": ["1"]},
    "filter": {"site": ["Dock", "Mill"], "job": ["Cook", "Nurse"]},
    "join": [{"file": "outcomes.csv", "on": "id"}],
    "limits": [{"metric": "impact_ratio", "form": "vs_reference", "group": "South", "min": 0.8}],
}


class Case:
    def __init__(self, people):
        people = people.assign(id=range(len(people)), region=people.region.mask(people.index % 7 == 0, ""))
        self.data = (people[["id", "region", "job", "site", "score", "years"]].to_csv(index=False) + "\n").encode()
        self.data = b"Applicants in 2024\n" + self.data
        self.files = {"outcomes.csv": people[["id", "good"]].to_csv(index=False).encode()}

    def context(self, **keys):
        plan = with_uploads(Plan(**(PLAN | keys)), self.files)
        return Context(prepare(read_table(self.data, "people.csv", plan.file), plan))

    def saved(self, only=ONLY, **keys):
        return json.loads(compute(self.context(**keys), only).to_json())

    def check(self, saved, files=None):
        return verify_upload(
            Audit.from_json(json.dumps(saved)), Upload(self.data, "people.csv"), None, files=files or self.files
        )


@pytest.fixture(scope="module")
def case(people):
    return Case(people)


@pytest.fixture(scope="module")
def honest(case):
    return case.saved()


@pytest.fixture
def saved(honest):
    return copy.deepcopy(honest)


def places(value, path=()):
    """Every key of the result, going into the second item of each list, or its only one."""
    if isinstance(value, list) and value:
        items = [(min(1, len(value) - 1), value[min(1, len(value) - 1)])]
    else:
        items = value.items() if isinstance(value, dict) else []
    for key, inner in items:
        yield (*path, key)
        yield from places(inner, (*path, key))


def alterations(honest):
    last = ("results", len(honest["results"]) - 1)
    for path in [*places(honest), last, (*last, "note")]:
        for how in ("changed", "removed"):
            altered = holder = copy.deepcopy(honest)
            for key in path[:-1]:
                holder = holder[key]
            value = holder[path[-1]]
            if how == "removed" and value not in ([], {}, None, False, 0):
                del holder[path[-1]]
            elif how == "changed" and not isinstance(value, list | dict):
                holder[path[-1]] = (
                    not value
                    if isinstance(value, bool)
                    else f"{value}1"
                    if isinstance(value, str)
                    else (value or 0) + 1
                )
            else:
                continue
            yield ".".join(str(key) for key in path), how, altered


@pytest.mark.slow
def test_each_part_altered_in_turn_is_refused_or_named(case, honest):
    assert all(honest[part] for part in ("findings", "limits", "details", "supporting"))
    assert all(honest["input"][part] for part in ("warnings", "notes", "left_out", "set_aside", "further_files"))
    untouched = case.check(honest)
    refused, named, unnoticed = set(), set(), set()
    for path, how, altered in alterations(honest):
        try:
            found = case.check(altered)
        except InputError:
            refused.add(path)
            continue
        (refused if not found.stands else named if found.summary != untouched.summary else unnoticed).add((path, how))
    assert len(refused) > 150
    assert {path.split(".")[0] if path.startswith("versions") else path for path, _ in named} <= {
        "versions",
        "input.sha256",
        "input.name",
        "input.system",
        "input.system_sha256",
    }
    # Each of these leaves a true result: the same figures, and nothing else that a reader is shown.
    assert {path for path, _ in unnoticed} == {
        *("plan.format", "plan.min_group_size", "plan.outcome.positive", "plan.outcome.positive.0"),  # The defaults.
        "computed",  # It is rebuilt from the rows.
        "input.grouped",
        f"results.{len(honest['results']) - 1}",  # Why a measure that the plan cannot give is not there.
    }


def test_an_honest_result_of_some_measures_stands_and_the_others_are_named(case, saved):
    found = case.check(saved)
    assert found.stands and found.summary[0] == "The result stands."
    absent = next(sentence for sentence in found.summary if sentence.startswith("Not in the result"))
    assert "Demographic parity" in absent and "Impact ratio" not in absent


FORGED = "Forged: everyone was treated alike."


def _alter_a_figure(saved, draw):
    rows = [row for row in (*saved["results"], *saved["supporting"]) if row["value"] is not None]
    row = draw.choice(rows)
    key = draw.choice([key for key, value in row.items() if type(value) in (int, float)])
    row[key] += 1 if isinstance(row[key], int) else draw.choice([0.003, -0.2])
    if draw.random() < 0.3:
        row["withheld"] = True


def _blank_a_figure(saved, draw):
    row = draw.choice([row for row in saved["results"] if row["value"] is not None])
    row.update(value=None, low=None, high=None, p=None, note="withheld", withheld=True)


def _remove_a_groups_figure(saved, draw):
    saved["results"].remove(draw.choice([row for row in saved["results"] if row["group"] == "South"]))


def _alter_a_chart(saved, draw):
    draw.choice([table for table in saved["details"] if "n" in table["columns"]])["columns"]["n"][0] += 1


def _alter_a_size(saved, draw):
    saved["input"]["groupings"][0]["sizes"][draw.randrange(3)] += 1


def _reverse_a_finding(saved, draw):
    draw.choice(saved["findings"]).update(text=FORGED, claim=FORGED, kind="no large gap")


def _forge_a_sentence(saved, draw):
    saved["input"][draw.choice(["set_up", "warnings", "notes"])].append(FORGED)


def _forge_a_reason(saved, draw):
    holder, key = draw.choice([(draw.choice(saved["results"]), "note"), (saved["input"]["left_out"][0], "reason")])
    holder[key] = FORGED


def _alter_a_reading(saved, draw):
    saved["limits"][0]["reading"] = FORGED


def _claim_another_version(saved, draw):
    saved["versions"][draw.choice(["fairdash", "fairdash", "numpy"])] = "2.0.1"


def _claim_an_earlier_format(saved, draw):
    saved["format"] = 2


def _choose_other_contents(saved, draw):
    saved["plan"]["report"] = draw.choice([{"attributes": ["region"]}, {"sections": ["parity"]}])


OF_FIGURES = {_alter_a_figure, _blank_a_figure, _remove_a_groups_figure, _alter_a_chart, _alter_a_size}
OF_WORDS = {_reverse_a_finding, _forge_a_sentence, _forge_a_reason, _alter_a_reading}
OF_CLAIMS = {_claim_another_version, _claim_an_earlier_format, _choose_other_contents}


def everything_exported(audit):
    sheets = openpyxl.load_workbook(io.BytesIO(workbook(audit)), read_only=True)
    cells = [cell for sheet in sheets for row in sheet.values for cell in row]
    return repr((brief_document(audit), report_document(audit), COMPARE.blocks(audit), audit.findings, cells))


@pytest.mark.parametrize("seeds", [range(24), pytest.param(range(24, 120), marks=pytest.mark.slow)])
def test_up_to_three_alterations_never_get_a_false_verdict_or_a_forged_sentence_printed(case, honest, seeds):
    context, verdicts = case.context(), set()
    for seed in seeds:
        draw, saved = random.Random(seed), copy.deepcopy(honest)
        # A claim to be another version is what used to buy leniency, so it is drawn more often.
        pool = sorted([*OF_FIGURES, *OF_WORDS, *OF_WORDS, *OF_CLAIMS, *OF_CLAIMS], key=lambda alter: alter.__name__)
        chosen = list(dict.fromkeys(draw.sample(pool, draw.choice([1, 2, 3, 3]))))
        for alter in chosen:
            alter(saved, draw)
        audit = Audit.from_json(json.dumps(saved))
        found = verify(audit, context)
        is_another_versions = saved["format"] == 2 or saved["versions"]["fairdash"] != honest["versions"]["fairdash"]
        if OF_FIGURES.intersection(chosen) or (OF_WORDS.intersection(chosen) and not is_another_versions):
            due = "The result does not stand as saved"
        else:
            due = "The figures stand" if OF_WORDS.intersection(chosen) or saved["format"] == 2 else "The result stands"
        assert (found.summary[0].split(".")[0], found.stands) == (due, "not" not in due), (seed, found.sentences)
        assert FORGED not in repr(audit.findings), seed
        if found.stands and OF_WORDS.intersection(chosen):
            assert FORGED not in everything_exported(audit) + repr(found.sentences), seed
        verdicts.add(due)
    assert len(verdicts) > 1


def test_a_deleted_group_is_refused_even_where_its_measures_are_called_unfinished(case, saved):
    for part in ("results", "supporting"):
        saved[part] = [row for row in saved[part] if row["group"] != "South"]
    saved["unfinished"] = [row["metric"] for row in saved["results"] + saved["supporting"] if not row.get("skipped")]
    found = case.check(saved)
    assert not found.stands
    assert "favourable_rate, region, South [value]" in [one.figure for one in found.differences]


def test_a_removed_measure_is_named(case, saved):
    saved["results"] = [row for row in saved["results"] if row["metric"] != "auc"]
    assert not case.check(saved).stands
    saved["computed"].remove("auc")
    saved["details"] = [table for table in saved["details"] if table["name"] != "roc_curve"]
    assert "How well the score ranks" in " ".join(case.check(saved).summary)
    saved["results"].append({"metric": "auc", "note": "Needs an outcome column.", "skipped": True})
    assert not case.check(saved).stands


def test_a_result_saved_after_any_step_stands(case):
    run = Run(case.context(segments={"by": ["job"]}), ["favourable_rate", "auc"])
    while steps := run.steps_left():
        found = case.check(run.audit().to_dict())
        assert found.stands and any(sentence.startswith("Unfinished") for sentence in found.summary), found.sentences
        run.take(steps[0])


def test_another_joined_file_is_named_and_no_path_is_opened(case, saved, tmp_path):
    found = case.check(saved, {"outcomes.csv": case.files["outcomes.csv"] + b"\n"})
    assert not found.stands and any(sentence.startswith("“outcomes.csv” differs") for sentence in found.summary)
    (tmp_path / "here.csv").write_bytes(case.files["outcomes.csv"])
    saved["plan"]["join"][0]["file"] = str(tmp_path / "here.csv")
    with pytest.raises(InputError, match="has not been uploaded"):
        case.check(saved)


def test_a_publishable_result_stands_until_more_is_withheld_than_the_rule_asks(case):
    saved = json.loads(publishable_result(compute(case.context(report={"suppress_below": 10}), ONLY)).to_json())
    assert case.check(saved).stands
    row = next(row for row in saved["results"] if (row["metric"], row["group"]) == ("favourable_rate", "South"))
    row.update(value=None, low=None, high=None, n=None, count=None, note="withheld", withheld=True)
    assert not case.check(saved).stands


@pytest.mark.slow
def test_a_fitted_figure_that_moved_with_the_libraries_is_named_and_not_passed(case):
    honest = case.saved(["r2_prot", "auc"], features=["years"])

    def check(metric, by, xgboost="9.9"):
        saved = copy.deepcopy(honest)
        saved["versions"]["xgboost"] = xgboost
        row = next(row for row in saved["results"] if row["metric"] == metric and row["form"] in (None, "ceiling"))
        row["value"] += by
        return case.check(saved)

    found = check("r2_prot", 0.003)
    assert not found.stands and "only in part. Not confirmed" in found.summary[0] and not found.differences
    assert check("r2_prot", 0.003, honest["versions"]["xgboost"]).differences
    assert check("auc", 0.003).differences


def test_a_publication_of_release_2_opens_and_its_figures_are_checked():
    def check(saved):
        data = Upload((FIXTURES / "format-2-data.csv").read_bytes(), "a.csv")
        return verify_upload(Audit.from_json(json.dumps(saved)), data, None)

    saved = json.loads(Path(__file__).with_name("release-2-publication.json").read_text(encoding="utf-8"))
    audit = Audit.from_json(json.dumps(saved))
    assert json.loads(audit.to_json()) == saved and "fewer than 40 people are withheld" in everything_exported(audit)
    assert check(saved).summary[0].startswith("The figures stand.")
    next(row for row in saved["results"] if row.get("withheld"))["value"] = 0.5
    assert not check(saved).stands


def test_a_result_of_release_1_stands_until_it_is_altered():
    def check(saved):
        return verify_upload(
            Audit.from_json(json.dumps(saved)), Upload((FIXTURES / "format-1-data.csv").read_bytes(), "a.csv"), None
        )

    honest = json.loads(Path(__file__).with_name("release-1-result.json").read_text(encoding="utf-8"))
    assert check(honest).summary[0].startswith("The figures stand.")
    assert not check(honest | {"results": [row for row in honest["results"] if row["group"] != "Female"]}).stands
    assert not check(honest | {"input": honest["input"] | {"people": 201}}).stands


@pytest.mark.parametrize("damage", ["short column", "too large"])
def test_a_damaged_or_oversized_result_gets_a_message(saved, damage, monkeypatch):
    if damage == "short column":
        saved["details"][0]["columns"]["n"].pop()
    else:
        monkeypatch.setattr("fairdash.result_size.MAX_RESULT_BYTES", 1000)
    with pytest.raises(InputError, match="differ in length" if damage == "short column" else "too large"):
        Audit.from_json(json.dumps(saved))
