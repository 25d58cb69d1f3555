"""A probe gives nothing away, contradicts itself nowhere, and takes no error code for an answer."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

from fairdash import Plan, run_audit
from fairdash.data.dataset import prepare
from fairdash.data.narrowing import narrow
from fairdash.data.reading import read_path, table_from_frame
from fairdash.engine.background import BackgroundRun
from fairdash.engine.batch import compute, open_context
from fairdash.engine.run import Run
from fairdash.errors import InputError
from fairdash.export.csv import csv_bytes
from fairdash.export.documents.document import report_day
from fairdash.export.documents.pdf import pdf_bytes
from fairdash.export.documents.report import report_document
from fairdash.export.verification.verify import verify
from fairdash.metrics.context import Context
from fairdash.metrics.individuals.risk import flipped_people, probe_for
from fairdash.models.loading import system_from_probe
from fairdash.models.probe import lay_out_probe

DR = "discriminative_risk"


def probe_of(people, plan):
    return lay_out_probe(prepare(table_from_frame(people, plan.file), plan))


def sent(people, plan):
    return pd.read_csv(io.BytesIO(csv_bytes(probe_of(people, plan).frame())))


def audit_of(people, plan, returned):
    return run_audit(people, plan, system_from_probe(returned.to_csv(index=False).encode(), "back.csv"), only=[DR])


def notes(audit):
    return " ".join(audit.detail(f"{DR}_checks")["note"])


def age_band(rows):
    return np.where(rows["age"] < 40, "young", "older")


def by_band(rows):
    return 0.005 * rows["income"] + 0.2 * (rows["age_band"] == "older")


@pytest.fixture
def banded(people, plan):
    people = people.assign(age_band=age_band, score=by_band)
    return people, plan.replace(protected="age", features="income", attributes={"age": {"bands": [40]}})


def test_copies_of_the_score_go_out_empty_and_may_come_back_either_way(people, plan, rule, by_hand):
    people["points"] = (people["score"] * 1000).round()
    people["tier"] = np.where(people["score"] > 0.6, "High", np.where(people["score"] > 0.4, "Medium", "Low"))
    probe = sent(people, plan)
    assert [column for column in probe if probe[column].isna().all()] == ["score", "points", "tier"]
    expected = by_hand(people, "race", lambda rows: rule(rows) >= 0.5)
    for returned in (probe.assign(score=rule), probe.assign(score=rule, points=1, tier="Low")):
        assert audit_of(people, plan, returned).find(DR, "all_groups", "race").value == pytest.approx(expected)


def test_a_feature_is_sent_however_closely_the_score_follows_it(people, plan):
    people["score"] = people["income"] / 150
    assert sent(people, plan)["income"].notna().all()
    assert "“income”. To keep a column" in probe_of(people, plan.replace(features=[])).summary


def test_a_band_moves_with_its_attribute_in_a_probe_and_in_a_model(banded):
    people, plan = banded
    probe = sent(people, plan)
    assert (probe["age_band"] == age_band(probe)).all()
    expected = ((0.005 * people["income"] < 0.5) & (0.005 * people["income"] + 0.2 >= 0.5)).mean()
    for audit in (audit_of(people, plan, probe.assign(score=by_band)), run_audit(people, plan, by_band, only=[DR])):
        assert audit.find(DR, "all_groups", "age").value == pytest.approx(expected) and expected > 0.2
        assert "“age_band” with “age”" in notes(audit)


@pytest.mark.parametrize("reads_the_band", [True, False])
def test_release_1s_risk_is_excused_only_where_a_band_now_moves(banded, reads_the_band):
    people, plan = banded
    if not reads_the_band:
        people = people.drop(columns="age_band")

    def model(rows):
        return by_band(rows if reads_the_band else rows.assign(age_band=age_band))

    audit = run_audit(people, plan, model, only=[DR])
    unmoved = tuple(replace(row, value=0.0) for row in audit.results)
    with open_context(people, plan, model) as context:
        today, earlier = (verify(replace(audit, results=unmoved, format=each), context) for each in (2, 1))
    assert any(one.figure.startswith(DR) for one in today.differences)
    assert any(one.figure.startswith(DR) for one in earlier.differences) is not reads_the_band
    assert ("such as an age band" in " ".join(earlier.summary)) is reads_the_band


def test_a_refused_probe_is_not_named_in_the_report(people, plan, rule):
    probe = sent(people, plan).assign(score=rule)
    for returned, is_named in ((probe, True), (probe[2:], False)):
        system = system_from_probe(returned.to_csv(index=False).encode(), "back.csv")
        with open_context(people, plan, system) as context:
            job = BackgroundRun(Run(context, only=[DR, "positive_rate"]))
            job.start()
            job.wait()
        audit = job.run.audit()
        pages = PdfReader(io.BytesIO(pdf_bytes(report_document(audit), [], report_day(audit)))).pages
        text = " ".join(" ".join(page.extract_text() for page in pages).split())
        assert ("System tested" in text, system.sha256[:12] in text) == (is_named, is_named)
    assert "2 rows missing" in text


def test_a_probe_whose_band_did_not_move_is_read_with_a_warning(banded):
    people, plan = banded
    probe = sent(people, plan)
    probe["age_band"] = probe["income"].map(people.set_index("income")["age_band"])
    assert "“age_band” did not change" in notes(audit_of(people, plan, probe.assign(score=by_band)))


def test_the_compas_probe(shared):
    plan = Plan(protected=["age", "race"], positive_is="adverse", score={"column": "decile_score", "cutoff": 5})
    table = read_path(shared / "compas.csv")
    probe = lay_out_probe(prepare(table, plan))
    assert probe.emptied_copies == ["decile_score_2", "score_text"]
    assert list(probe.restated) == ["age_cat"]
    pairs = ["age", "age_cat"]
    assert len(pd.concat([probe.frame()[pairs], table.frame[pairs]]).drop_duplicates()) == table.frame["age"].nunique()


@pytest.mark.parametrize("code", [-999, -1, 9999, 1e6, np.inf])
def test_an_error_code_is_not_a_score(people, plan, rule, code):
    probe = sent(people, plan).assign(score=rule)
    swapped = ~probe.set_index(["income", "sex"]).index.isin(people.set_index(["income", "sex"]).index)
    probe.loc[probe.index[swapped][:2], "score"] = code
    with pytest.raises(InputError, match=r"in “score” for 2 rows .* every row to be scored"):
        audit_of(people, plan, probe)


def test_an_error_code_is_not_a_refusal(people, plan, rule):
    def decide(rows):
        return np.where(rule(rows) > 0.5, "granted", "refused")

    people = people.assign(result=decide).drop(columns="score")
    plan = plan.replace(protected="sex", score=None, decision={"column": "result", "positive": "granted"})
    probe = sent(people, plan).assign(result=decide)
    swapped = ~probe.set_index(["income", "sex"]).index.isin(people.set_index(["income", "sex"]).index)
    probe.loc[probe.index[swapped][0], "result"] = "FAILED"
    with pytest.raises(InputError, match=r"“FAILED” .* not one of the file's decisions"):
        audit_of(people, plan, probe)


def test_rounded_scores_are_read_unless_too_coarse(people, plan, rule, by_hand):
    probe = sent(people, plan).assign(score=rule)
    audit = audit_of(people, plan, probe.round({"score": 4}))
    expected = by_hand(people, "sex", lambda rows: rule(rows).round(4) >= 0.5)
    assert audit.find(DR, "all_groups", "sex").value == pytest.approx(expected)
    assert "rounded to 4 decimal places" in notes(audit)
    with pytest.raises(InputError, match="rounded to 1 decimal place, which would hide"):
        audit_of(people, plan, probe.round({"score": 1}))
    with pytest.raises(InputError, match="does not reproduce"):
        audit_of(people, plan, probe.assign(score=probe["score"].round(4) + 0.0002))


def test_a_zero_says_that_copied_scores_give_it_too(people, plan):
    probe = sent(people, plan)
    copied = probe.assign(score=probe["income"].map(people.set_index("income")["score"]))
    result = audit_of(people, plan, copied).find(DR, "all_groups", "race")
    assert result.value == 0 and "original score was copied" in result.note


@pytest.mark.parametrize(("scale", "offset", "code"), [(1, 0, 9), (1, 0, 2.5), (350, 450, 0), (650, 290, 0)])
def test_a_score_off_the_files_scale_is_refused_and_an_honest_one_beyond_its_range_is_not(
    people, plan, rule, scale, offset, code
):
    def system(rows):
        return offset + scale * rule(rows).clip(0, 1)

    people = people.assign(score=system)
    probe = sent(people, plan).assign(score=system)
    assert probe["score"].min() < people["score"].min() or probe["score"].max() > people["score"].max()
    assert audit_of(people, plan, probe).find(DR, "score_shift", "sex").value == pytest.approx(0.1 * scale, rel=0.02)
    swapped = ~probe.set_index(["income", "sex"]).index.isin(people.set_index(["income", "sex"]).index)
    probe.loc[probe.index[swapped][:3], "score"] = code
    with pytest.raises(InputError, match=r"in “score” for 3 rows"):
        audit_of(people, plan, probe)


@pytest.mark.parametrize("cutoff", [0.5, None])
@pytest.mark.parametrize("overridden", [False, True])
def test_decisions_pasted_from_the_original_file_do_not_clear_the_system(
    people, plan, rule, by_hand, cutoff, overridden
):
    def decide(rows):
        return np.where((rule(rows) >= 0.5) & ~(overridden & (rows["age"] > 72)), "granted", "refused")

    people = people.assign(result=decide)
    roles = {"score": {"column": "score", "cutoff": cutoff}, "decision": {"column": "result", "positive": "granted"}}
    plan = plan.replace(**roles)
    probe = sent(people, plan).assign(score=rule)
    honest = audit_of(people, plan, probe.assign(result=decide))
    assert honest.find(DR, "all_groups", "sex").value == pytest.approx(by_hand(people, "sex", decide))
    with pytest.raises(InputError, match=r"contradicts itself in \d+ rows"):
        audit_of(people, plan, probe.assign(result=probe["income"].map(people.set_index("income")["result"])))


def test_a_probe_leaves_estimated_attributes_alone_and_is_refused_if_there_is_no_other(people, plan):
    people = people.assign(p_x=np.linspace(0.05, 0.95, len(people)), p_y=lambda rows: 1 - rows["p_x"])
    estimated = {"attributes": {"origin": {"probabilities": {"X": "p_x", "Y": "p_y"}}}}
    with open_context(people, plan.replace(protected=["origin", "sex"], **estimated)) as context:
        assert len(probe_for(context)) == 2 * len(people)
    with (
        open_context(people, plan.replace(protected=["origin"], **estimated)) as context,
        pytest.raises(InputError, match="every attribute here is estimated"),
    ):
        probe_for(context)


def test_marking_a_column_as_a_feature_puts_it_back_in_the_probe(people, plan):
    with open_context(people.assign(score=people["income"] / 150), plan.replace(features=[])) as context:
        assert probe_for(context).emptied_copies == ["income"]
        assert probe_for(context.succeeded_by(prepare(context.data.table, plan), None)).emptied_copies == []


def test_flipped_people_are_named_by_the_auditors_identifier(people, plan, rule):
    people["case"] = [f"C-{row}" for row in people.index]
    with open_context(people, plan.replace(identifier="case"), rule) as context:
        listed = flipped_people(context, "sex")
    flips = (rule(people.assign(sex=people["sex"].map({"F": "M", "M": "F"}))) >= 0.5) != (people["score"] >= 0.5)
    assert sorted(listed.iloc[:, 0]) == sorted(people["case"][flips])


def test_a_probe_is_not_held_against_a_part_of_the_audit(people, plan, rule):
    system = system_from_probe(sent(people, plan).assign(score=rule).to_csv(index=False).encode(), "back.csv")
    with open_context(people, plan, system) as context:
        part = Context(narrow(context.data, np.arange(100), plan, "Outside the slice"), system)
        assert "read for the whole audit" in compute(part, [DR]).skipped[DR]
