import io
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

from fairdash import Audit, InputError, Plan, run_audit
from fairdash.data.samples import SAMPLES
from fairdash.engine.batch import compute, open_context
from fairdash.engine.workspace import Upload
from fairdash.export.documents.pdf import report_pdf
from fairdash.export.verification.verify import verify_upload
from fairdash.export.workbook import workbook
from fairdash.metrics.reproducing import Correction
from fairdash.models.loading import system_from_object
from fairdash.result_size import expected_bytes
from tests.common.checks import audit_of
from tests.common.studies import build

FIXTURES = Path(__file__).parents[1] / "fixtures"
DATA = (FIXTURES / "format-1-data.csv").read_bytes()


@pytest.fixture(scope="module")
def text(quick):
    with open_context(FIXTURES / "format-1-data.csv", FIXTURES / "format-1-plan.toml") as context:
        return compute(context, quick).to_json()


@pytest.fixture
def saved(text):
    return json.loads(text)


def check(saved, data=DATA, system=None):
    return verify_upload(Audit.from_json(json.dumps(saved)), Upload(data, "theirs.csv"), system)


def rate(saved, group="Female"):
    return next(r for r in saved["results"] if (r["metric"], r["group"]) == ("positive_rate", group))


def test_an_untouched_result_stands(saved):
    found = check(saved)
    assert found.stands and not found.differences
    assert found.sentences[0] == "The result stands."


@pytest.mark.parametrize("field", ["value", "low", "high", "n", "count"])
def test_a_changed_figure_is_named(saved, field):
    rate(saved)[field] += 1 if field in ("n", "count") else 1e-4
    found = check(saved)
    assert not found.stands
    assert [difference.figure for difference in found.differences] == [f"positive_rate, sex, Female [{field}]"]
    assert "The file is the same" in found.summary[1]


def test_a_removed_or_invented_figure_is_named(saved):
    rate(saved)["group"] = "Nobody"
    found = {d.figure: (d.saved, d.recomputed) for d in check(saved).differences}
    assert found["positive_rate, sex, Nobody [value]"][1] == found["positive_rate, sex, Female [value]"][0] == "absent"


def test_changed_group_sizes_and_chart_data_are_named(saved):
    saved["input"]["groupings"][0]["sizes"][0] += 1
    next(detail for detail in saved["details"] if "n" in detail["columns"])["columns"]["n"][0] += 1
    found = check(saved)
    assert not found.stands
    assert [difference.figure.split()[0] for difference in found.differences] == ["People", "Chart"]


def test_another_file_is_named_even_when_the_figures_agree(saved):
    found = check(saved, DATA.replace(b"\n", b"\r\n"))
    assert not found.stands and not found.differences
    assert "The file differs" in found.summary[1] and saved["input"]["sha256"] in found.summary[1]


def test_another_library_version_is_named_but_agreeing_figures_stand(saved):
    saved["versions"]["scipy"] = "0.1"
    found = check(saved)
    assert found.stands and "scipy was 0.1 and is" in found.summary[-1]


def test_calling_a_measure_unfinished_does_not_excuse_a_lost_interval(saved):
    rate(saved).update(low=None, high=None)
    assert not check(saved | {"unfinished": ["positive_rate"]}).stands


def test_figures_that_need_an_absent_model_are_not_passed():
    sample = SAMPLES["lending"]
    frame = sample.generate().head(300)
    with open_context(frame, sample.plan, sample.model) as context:
        saved = compute(context, ["positive_rate", "discriminative_risk"]).to_dict()
    data = frame.to_csv(index=False).encode()
    assert check(saved, data, system_from_object(sample.model)).stands
    found = check(saved, data)
    assert not found.stands and "Not checked: discriminative_risk. Needs the audited system" in " ".join(found.summary)


@pytest.mark.slow
@pytest.mark.parametrize("name", SAMPLES)
def test_each_samples_result_stands(name):
    sample = SAMPLES[name]
    frame = sample.generate()
    with open_context(frame, sample.plan) as context:
        found = check(compute(context).to_dict(), frame.to_csv(index=False).encode())
    assert found.stands, found.sentences


def test_a_plan_and_result_saved_in_format_1_still_open_report_and_agree(text):
    old = Audit.load(FIXTURES / "format-1-result.json")
    assert old.plan == Plan.load(FIXTURES / "format-1-plan.toml")
    assert report_pdf(replace(old, plan=old.plan.replace(report={"sections": ["parity"]})))[0].startswith(b"%PDF")
    now = Audit.from_json(text)
    assert old.input.sha256 == now.input.sha256 and len(old.results) > 30
    assert [now.find(*result.key).value for result in old.results] == pytest.approx([r.value for r in old.results])


@pytest.mark.slow
def test_a_format_1_result_with_every_measure_opens_whole_and_exports():
    path = FIXTURES / "format-1-full-result.json"
    saved, audit = json.loads(path.read_text(encoding="utf-8")), Audit.load(path)
    again = json.loads(audit.to_json())
    assert all(again[part] == saved[part] for part in saved)
    assert Plan.from_toml(audit.plan.to_toml()) == audit.plan
    text = " ".join(page.extract_text() for page in PdfReader(io.BytesIO(report_pdf(audit)[0])).pages)
    assert all(words in text for words in ("Seen by counsel.", "FairSHAP", "Local Law 144", "Vehicle", "vendor"))
    assert workbook(audit).startswith(b"PK")


def pinned(number):
    """The result pinned for a format: as saved, as opened and as verified. It must be saved again as it was."""
    path = FIXTURES / f"format-{number}-result.json"
    saved, audit = json.loads(path.read_text(encoding="utf-8")), Audit.load(path)
    again = json.loads(audit.to_json())
    assert all(again[part] == saved[part] for part in saved)
    assert audit.plan == Plan.load(FIXTURES / f"format-{number}-plan.toml")
    return saved, audit, check(saved, (FIXTURES / f"format-{number}-data.csv").read_bytes())


def test_a_plan_and_result_saved_in_format_2_open_whole_and_their_figures_stand():
    saved, audit, found = pinned(2)
    assert found.stands and found.summary[0].startswith("The figures stand.")
    assert audit.saved_words.sentences["Findings"][0].endswith(saved["findings"][0]["text"])
    assert audit.findings[0].group == saved["findings"][0]["group"]


def test_a_plan_and_result_saved_in_format_3_open_whole_and_stand():
    _, audit, found = pinned(3)
    assert found.stands
    text = " ".join(page.extract_text() for page in PdfReader(io.BytesIO(report_pdf(audit)[0])).pages)
    assert "Exhibit 1. Offers" in text and audit.findings[0].group == "South"


def test_an_earlier_result_whose_reference_was_the_largest_quartile_stands(tmp_path):
    people = pd.DataFrame({"age": np.repeat([20, 30, 40, 50, 60], [50, 55, 90, 40, 45]), "hired": [0, 1, 1, 0, 1] * 56})
    plan, data = {"protected": ["age"], "positive_is": "favourable", "decision": {"column": "hired"}}, people.to_csv()
    largest = {"attributes": {"age": {"kind": "numeric", "reference": "40 to under 50"}}}
    (tmp_path / "people.csv").write_bytes(data.encode())
    saved = json.loads(run_audit(tmp_path / "people.csv", plan | largest, only=["rate_difference"]).to_json())
    del saved["plan"]["attributes"]["age"]["reference"]
    assert check(saved | {"format": 2}, data.encode()).stands and not check(saved, data.encode()).stands


def test_a_figure_whose_method_was_corrected_is_named_and_never_passed(saved, monkeypatch):
    correction = Correction(format=3, why="It was wrong.", covers=lambda plan, figure: figure.attribute == "sex")
    monkeypatch.setattr("fairdash.export.verification.figures._OF_EVERY_MEASURE", [correction])
    assert check(saved | {"format": 2}).stands
    rate(saved)["value"] += 1e-3
    found = check(saved | {"format": 2})
    assert not found.stands and found.summary[0].endswith("only in part. Not confirmed: Positive rate.")
    assert "It was wrong." in " ".join(found.summary)
    assert check(saved).summary[0] == "The result does not stand as saved."


def test_figures_for_estimated_groups_in_format_2_are_named_as_made_by_a_method_since_corrected(tmp_path):
    study = build(["probabilities"], "favourable")
    study.protect("sex", study.choice("Female", "Male"))
    path, plan = study.write(tmp_path)
    text = run_audit(path, plan, only=["positive_rate"]).to_json()

    def with_another_rate(group, number):
        saved = json.loads(text) | {"format": number}
        rate(saved, group)["value"] += 0.01
        return check(saved, path.read_bytes())

    found = with_another_rate(study.harmed, 2)
    assert not found.stands and not found.differences
    assert found.summary[0] == "The result could be checked only in part. Not confirmed: Positive rate."
    reason = "Positive rate (1). Their method has since been corrected. Figures for estimated groups charged any effect"
    assert reason in " ".join(found.summary)
    # Neither a recorded group nor today's format has that excuse.
    for found in (with_another_rate("Female", 2), with_another_rate(study.harmed, 3)):
        assert found.summary[0] == "The result does not stand as saved."


def test_an_earlier_format_may_lack_a_whole_key_or_form_and_nothing_less(saved):
    rows = [row for row in saved["results"] if row["metric"] == "rate_difference" and row["form"] == "positive_rate"]
    del rows[0]["se"]
    assert not check(saved | {"format": 2}).stands
    for row in rows[1:]:
        del row["se"]
    saved["results"] = [row for row in saved["results"] if (row["metric"], row["form"]) != ("rate_ratio", "precision")]
    assert check(saved | {"format": 2}).stands
    assert not check(saved | {"versions": saved["versions"] | {"fairdash": "0.1"}}).stands


def test_a_plan_whose_result_could_not_be_opened_is_refused_before_anything_is_computed():
    people = pd.DataFrame({"group": np.arange(24_000) % 240, "job": np.arange(24_000) // 240}).astype(str).radd("No. ")
    people["score"], people["good"] = np.arange(24_000) % 7, np.arange(24_000) % 2
    roles = {"score": {"column": "score", "cutoff": 3}, "outcome": {"column": "good"}, "segments": {"by": ["job"]}}
    with pytest.raises(InputError, match=r"240 groups .* 200 MB at most"):
        run_audit(people, Plan(protected=["group"], positive_is="favourable", **roles))


def test_the_size_that_is_expected_is_no_less_than_what_a_segment_takes(tmp_path):
    audit, context = audit_of(build(["segments", "outcome"], "favourable"), tmp_path)
    scoped = [row for row in audit.to_dict()["results"] if row.get("scope")]
    assert 0.3 < len(json.dumps(scoped)) / expected_bytes(context.data) < 1
