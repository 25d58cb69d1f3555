"""What is withheld cannot be had by subtraction, and no conclusion changes in silence."""

import io
import json
import re
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from fairdash import Audit, InputError, Plan, Result, run_audit
from fairdash.data.dataset import prepare
from fairdash.engine.batch import open_table
from fairdash.export.documents.brief import brief_document
from fairdash.export.documents.first_page import first_page
from fairdash.export.documents.report import report_document
from fairdash.export.documents.selection import select, unprinted_notes
from fairdash.export.publication.publishing import before_publishing, publishable_result
from fairdash.export.publication.suppression import suppress
from fairdash.export.verification.verify import verify
from fairdash.export.workbook import workbook
from fairdash.metrics.base import Detail
from fairdash.metrics.context import Context
from fairdash.metrics.registry import metric
from fairdash.metrics.withholding import is_withheld
from fairdash.views.alternatives.systems import SYSTEMS
from fairdash.views.overview.set_up import SET_UP

FULL_FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1-full-result.json"
HIRING = [("White", "A", 540, 900), ("Black", "A", 290, 500), ("Hispanic", "A", 90, 301), ("Samoan", "A", 3, 6)]


def frame(cells):
    rows = [(race, job, int(n < hired), "FM"[n % 2]) for race, job, hired, size in cells for n in range(size)]
    return pd.DataFrame(rows, columns=["race", "job", "hired", "sex"])


def audited(people, only=("impact_ratio", "favourable_rate"), **keys):
    roles = {"protected": ["race"], "decision": {"column": "hired"}, "report": {"suppress_below": 10}}
    return run_audit(people, Plan(positive_is="favourable", **(roles | keys)), only=only)


@pytest.fixture(scope="module")
def hiring():
    return audited(frame(HIRING))


def test_a_finding_that_goes_with_the_small_cells_is_owned_up_to_and_nothing_reassures(hiring):
    cost, published = before_publishing(hiring), publishable_result(hiring)
    assert any(line.startswith("Clear gap") and "Hispanic" in line for line in cost.lost)
    assert "1 finding is withheld" in cost.explanation
    assert "1 finding is withheld" in repr(first_page(select(hiring)).answer)
    assert "no large gap" not in {finding.kind for finding in published.findings}
    assert "Hispanic" not in repr(published.findings)
    book = openpyxl.load_workbook(io.BytesIO(workbook(hiring)))
    assert "1 finding is withheld" in book["Findings"]["E2"].value


def test_pooling_keeps_the_finding(hiring):
    pooling = before_publishing(hiring).pooling
    assert pooling.groups == {"race": ("Hispanic", "Samoan")}
    pooled = run_audit(frame(HIRING), pooling.plan, only=["impact_ratio"])
    assert before_publishing(pooled).lost == ()
    published = publishable_result(pooled)
    assert published.find("impact_ratio", "vs_highest", "race", "Hispanic or Samoan").value == pytest.approx(
        93 / 307 / 0.6
    )
    assert (published.findings[0].kind, published.findings[0].group) == ("clear gap", "Hispanic or Samoan")


def test_pooling_takes_only_small_groups_where_they_are_enough_and_follows_the_auditors_names():
    people = frame([*HIRING, ("T", "A", 2, 5)])
    pooling = before_publishing(audited(people, attributes={"race": {"names": {"T": "Tongan"}}})).pooling
    assert run_audit(people, pooling.plan, only=[]).grouping("race").groups[2:] == ("Hispanic", "Samoan or Tongan")


def test_a_result_for_publication_holds_no_withheld_size_and_reopens_as_it_was(hiring):
    text = publishable_result(hiring).to_json()
    assert json.loads(text)["input"]["groupings"][0]["sizes"] == [900, 500, None, None]
    reopened = Audit.from_json(text)
    assert reopened.to_json() == text
    assert "153" not in repr(SET_UP.blocks(reopened)) and "307" in repr(SET_UP.blocks(reopened))
    with pytest.raises(InputError, match="Start from the full result"):
        suppress(reopened, 20)


def test_whatever_is_not_on_the_short_list_is_left_out(hiring):
    strange = replace(
        hiring,
        input=replace(hiring.input, warnings=("One applicant earns 91,000.",)),
        results=(*hiring.results, Result("new_measure", None, "race", "White", 0.5, n=900)),
        details=(Detail("new_table", "race", {"who": ["Samoan"], "mean": [91000]}),),
    )
    published = suppress(strange, 10)
    assert published.audit.find("new_measure", None, "race", "White") is None
    assert published.audit.details == published.audit.input.warnings == ()
    assert "1 warning about the data are withheld" in published.explanation


def test_a_result_for_publication_has_a_threshold_by_default():
    published = publishable_result(audited(frame(HIRING), report={}))
    assert published.withheld.below == published.plan.report.suppress_below == 10
    assert is_withheld(published.find("favourable_rate", None, "race", "Samoan"))


def test_a_saved_result_can_publish_only_its_first_attribute_and_that_verifies():
    people = frame(HIRING)
    audit = audited(people, protected=["race", "sex"])
    assert [one.name for one in publishable_result(audit).input.groupings] == ["race", "sex"]
    published = publishable_result(Audit.from_json(audit.to_json()))
    assert published.withheld.groups == {"race": ("Hispanic", "Samoan")} and published.withheld.attributes == ("sex",)
    assert verified(published, people).summary[0] == "The result stands."


def verified(published, people):
    reopened = Audit.from_json(published.to_json())
    return verify(reopened, Context(prepare(open_table(people, reopened.plan), reopened.plan)))


def test_a_gap_that_is_withheld_with_the_controls_is_never_turned_into_an_all_clear():
    cells = [
        ("White", "A", 800, 1000),
        ("White", "B", 1200, 3000),
        ("Black", "A", 1800, 3000),
        ("Black", "B", 200, 1000),
    ]
    only = ["rate_difference", "adjusted_difference"]
    assert [one.kind for one in audited(frame(cells), only[:1]).findings] == ["no large gap"]
    published = suppress(audited(frame(cells), only, controls=["job"]), 10)
    assert published.audit.findings == () and published.lost[0].group == "Black"
    assert "the gaps here do not allow for them" in published.explanation


@pytest.mark.parametrize("threshold", [0, 10])
def test_an_attribute_or_section_that_is_left_out_is_in_no_export(threshold):
    people = frame(HIRING).rename(columns={"race": "ancestry"})
    people["hired"] *= ~((people.sex == "F") & (people.ancestry == "Black"))
    people["tenure"] = people.index % 7
    report = {"attributes": ["sex"], "sections": ["parity", "subgroups"], "notes": {"controls": "Seen by counsel."}}
    only = ["impact_ratio", "demographic_parity", "hidden_subgroup", "adjusted_difference"]
    keys = {"protected": ["ancestry", "sex"], "intersections": [["ancestry", "sex"]], "controls": ["tenure"]}
    keys |= {"attributes": {"ancestry": {"reference": "White"}}, "report": report | {"suppress_below": threshold}}
    audit = audited(people, only, limits=[{"metric": "impact_ratio", "attribute": "ancestry", "min": 0.8}], **keys)
    assert "Black" in audit.find("hidden_subgroup", None, "sex", audit.select("hidden_subgroup")[1].group).group
    published = publishable_result(audit)
    sheets = [list(sheet.values) for sheet in openpyxl.load_workbook(io.BytesIO(workbook(audit)))]
    for text in map(repr, (brief_document(audit), report_document(audit), sheets, published.to_json())):
        assert not re.findall("ancestry|Black|White|Hispanic|adjusted_diff|Seen by counsel|After .{,12}control", text)
        assert "omen" in text or "female" in text.lower()
    assert "The auditor left out 2 attributes" in repr(first_page(select(audit)).answer)
    assert "is not printed" in unprinted_notes(audit)
    found = verified(published, people)
    assert found.summary[0] == "The result stands.", found.differences


def test_the_local_law_144_tables_keep_their_rates_and_say_that_they_fall_short():
    cells = [*HIRING[:3], ("Asian", "A", 20, 44), ("Samoan", "A", 6, 6)]
    keys = {"protected": ["race", "sex"], "local_law_144": {"sex": "sex", "race": "race"}}
    published = suppress(audited(frame(cells), ["local_law_144"], **keys), 10)
    row = published.audit.find("local_law_144", "selection", "race", "Hispanic")
    assert (row.value, row.n, row.extra["count"], row.extra.get("compared_with")) == (None, 301, 90, None)
    assert "lack figures that the city's rules require" in published.explanation


@pytest.mark.parametrize("keys", [{}, {"weight": "w"}])
def test_a_small_segment_of_a_group_takes_another_with_it_in_every_measure(keys):
    sizes = {"White": (200, 150, 100), "Black": (80, 60, 4), "Asian": (70, 50, 40)}
    people = frame(
        [(race, job, size // 2, size) for race in sizes for job, size in zip("ABC", sizes[race], strict=True)]
    )
    people = people.assign(w=1 + people.index % 3, pay=1000 + people.index)
    only = ["favourable_rate", "mean_score", "score_difference", "shortfall"]
    audit = audited(people, only, segments={"by": ["job"]}, score={"column": "pay", "unit": "$"}, **keys)
    published = publishable_result(audit).with_supporting()
    scoped = [row for row in published.results if row.scope and row.group in ("Black", "Asian")]
    assert {"favourable_rate", "mean_score"} <= {row.metric for row in scoped}
    assert {(row.group, row.scope["job"]) for row in scoped if row.n} == {("Black", "A"), *product(["Asian"], "ABC")}
    assert published.find("mean_score", None, "race", "Black").value is not None


def test_a_stage_that_few_reach_takes_the_groups_other_stages_with_it():
    people = frame([("White", "A", 200, 400), ("Black", "A", 100, 300), ("Asian", "A", 50, 100), ("Other", "A", 4, 60)])
    people["offered"] = people.hired * (people.index % 2)
    stages = [
        {"name": "Seen", "column": "hired", "positive": ["1"]},
        {"name": "Offer", "column": "offered", "positive": ["1"]},
    ]
    published = publishable_result(audited(people, decision={"column": "offered"}, stages=stages))
    staged = [row for row in published.select("favourable_rate", scope=...) if row.scope]
    assert len(staged) == 8 and {row.group for row in staged if not is_withheld(row)} == {"White", "Black"}


def test_the_workbook_holds_findings_and_parts_under_plain_headings():
    cells = [(race, job, hired, 200) for race, hired in (("White", 120), ("Black", 60)) for job in "AB"]
    audit = audited(frame(cells), segments={"by": ["job"]})
    sheets = {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(io.BytesIO(workbook(audit)))}
    assert [row[4] for row in sheets["Findings"][1:]] == [finding.text for finding in audit.findings] != []
    headings = {heading for rows in sheets.values() for heading in rows[0]}
    assert "P-value adjusted for several tests (p_holm)" in headings
    assert all(heading[0].isupper() and "_" not in heading.split("(")[0] for heading in headings)
    rows = [row for rows in sheets.values() if rows[0][:2] == ("Measure", "Variant") for row in rows[1:]]
    assert len(rows) == len(audit.results)
    assert ("Favourable rate", None, "race", "Black", "job: B", 0.3) in [row[:6] for row in rows]


def test_systems_are_compared_on_the_rows_that_they_share():
    random = np.random.default_rng(0)
    people = pd.DataFrame({"race": random.choice(["A", "B"], 600), "score": random.random(600)})
    people["good"] = (random.random(600) < people.score).astype(int)
    people["copy"] = people.score.where(abs(people.score - 0.5) > 0.3)
    keys = {"decision": None, "score": {"column": "score", "cutoff": 0.5}, "outcome": {"column": "good"}}
    audit = audited(people, ["demographic_parity"], other_scores=[{"column": "copy", "cutoff": 0.5}], **keys)
    accuracies = list(metric("system_accuracy").compute(Context(prepare(open_table(people, audit.plan), audit.plan))))
    shared = people.dropna()
    assert {(row.value, row.n) for row in accuracies} == {(((shared.score >= 0.5) == shared.good).mean(), len(shared))}
    gaps = [row.value for row in audit.select("demographic_parity", "binarised", scope=...) if row.scope]
    assert gaps == pytest.approx([np.ptp((shared.score >= 0.5).groupby(shared.race).mean())] * 2)
    shown = SYSTEMS.blocks(replace(audit, results=(*audit.results, *accuracies)))
    assert f"compared on the {len(shared)} people who have a result from every one" in shown[0].text


def test_the_systems_of_a_format_1_result_are_shown_and_never_published():
    audit = Audit.load(FULL_FORMAT_1)
    assert "The systems side by side" in repr(SYSTEMS.blocks(audit))
    published = Audit.from_json(publishable_result(audit).to_json())
    assert published.select("positive_rate") and not published.details and not SYSTEMS.blocks(published)
