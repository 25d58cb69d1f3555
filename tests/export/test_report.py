import io
import re
import tomllib
import zipfile
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pypdf import PdfReader

from fairdash import Audit, InputError, Plan, run_audit
from fairdash.charts.spec import Chart
from fairdash.data.samples import SAMPLES
from fairdash.engine.batch import compute, open_context
from fairdash.export.archive import charts_zip
from fairdash.export.documents.appendices import plan_text
from fairdash.export.documents.pdf import report_pdf
from fairdash.export.documents.report import report_document
from fairdash.export.workbook import workbook
from fairdash.views.blocks import walk

CELLS = [("North", "F", 120, 200), ("North", "M", 180, 300), ("South", "F", 30, 150), ("South", "M", 45, 100)]
AWKWARD = ["=1+1", "#panic()", "$5-$9 <b>", "<r>&</r>", "http://a.invalid", "Zażółć gęślą jaźń, " * 4 + "żółw"]


@pytest.fixture(scope="module")
def audit(hiring):
    return hiring(CELLS, seed=4321)


def pages(audit):
    return [" ".join(page.extract_text().split()) for page in PdfReader(io.BytesIO(report_pdf(audit)[0])).pages]


def sheets(audit):
    return {sheet.title: list(sheet.iter_rows()) for sheet in openpyxl.load_workbook(io.BytesIO(workbook(audit)))}


def titles(audit):
    return [chapter.title for chapter in report_document(audit).chapters]


def test_the_pdf_holds_the_audits_numbers_and_what_is_needed_to_repeat_it(audit, reported):
    settings = {"title": "Hiring", "auditor": "A. Nowak", "system": "Screener", "date": "2024-03-01"}
    audit = replace(audit, input=replace(audit.input, sha256="ab12" * 16))
    summary, *rest = pages(reported(audit, **settings, notes={"parity": "Asked of the vendor."}))
    assert all(words in summary for words in ("Hiring", "A. Nowak", "Screener", "1 March 2024"))
    assert all(words in summary for words in ("750 people", "60.0%", "30.0%", "30.0 points", "Figure 1."))
    body = " ".join(rest)
    for words in ("300 of 500", "75 of 250", "0.50", "Figure 2.", "Table 2.", "Asked of the vendor.", "Limitations"):
        assert words in body
    assert all(words in body for words in ("ab12" * 16, "seed = 4321", f"numpy {np.__version__}"))


def test_published_compas_counts_reach_the_pdf(shared):
    plan = Plan(
        protected=["race"],
        positive_is="adverse",
        score={"column": "decile_score", "cutoff": 5},
        outcome={"column": "two_year_recid", "positive": ["1"]},
    )
    text = " ".join(pages(run_audit(shared / "compas.csv", plan, only=["false_positive_rate", "false_negative_rate"])))
    assert all(counts in text for counts in ("805 of 1,795", "349 of 1,488", "532 of 1,901", "461 of 966"))


def test_the_summary_keeps_to_one_page_and_loses_no_finding(reported):
    generator = np.random.default_rng(0)
    names = [f"characteristic recorded in box {number} of the form" for number in range(16)]
    frame = pd.DataFrame(generator.integers(0, 2, (6000, 16)), columns=names)
    frame["hired"] = (frame.sum(axis=1) > 8).astype(int)
    plan = Plan(protected=names, positive_is="favourable", decision={"column": "hired", "positive": ["1"]})
    audit = run_audit(frame, plan, only=["positive_rate", "rate_difference", "demographic_parity"])
    summary, *rest = pages(reported(audit, paper="letter", sections=[], notes={"findings": "A remark. " * 40}))
    assert rest[0].startswith("Contents") and "further findings" in summary
    assert (
        " ".join([summary, *rest]).count("Clear gap.") == sum(one.kind == "clear gap" for one in audit.findings) >= 16
    )


def test_sections_and_attributes_are_chosen_and_the_choice_is_disclosed(audit, reported):
    chosen = reported(audit, sections=["parity"], attributes=["sex"])
    assert "Adverse impact" in titles(audit) and "Adverse impact" not in titles(chosen)
    text = repr(report_document(chosen))
    assert "South" not in text
    assert "The auditor left out 1 attribute and" in text and not re.search("region|Adverse impact", text)
    assert "South" not in {cell.value for rows in sheets(chosen).values() for row in rows for cell in row}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"sections": ["parrity"]}, "unknown section, “parrity”"),
        ({"notes": {"nowhere": "Lost"}}, "unknown section, “nowhere”"),
        ({"attributes": ["age"]}, "unknown attribute, “age”"),
        ({"attributes": []}, "Choose at least one"),
        ({"suppress_below": 10_000}, "No attribute is left"),
    ],
)
def test_settings_that_cannot_be_met_are_explained(audit, reported, settings, cause):
    with pytest.raises(InputError, match=cause):
        report_pdf(reported(audit, **settings))


def test_an_unfinished_audit_says_so_in_its_summary(audit):
    assert "Not finished" in repr(report_document(replace(audit, unfinished=("hfm",))).chapters[:2])
    assert "Not finished" not in repr(report_document(audit))


def test_a_reopened_result_gives_the_same_report(audit):
    assert report_document(Audit.from_json(audit.to_json())) == report_document(audit)


def test_the_printed_plan_can_be_run(audit):
    plan = audit.plan.replace(intersections=[["region", "sex"]], attributes={"region": {"unknown": ["a,\n ]", "["]}})
    assert Plan(**tomllib.loads(plan_text(replace(audit, plan=plan)))) == plan


def test_individuals_appear_only_when_asked_for(reported):
    sample = SAMPLES["lending"]
    with open_context(sample.generate().head(400), sample.plan, sample.model) as context:
        audit = compute(context, ["discriminative_risk", "hfm", "hfm_distance"])

        def printed(**settings):
            return repr(report_document(reported(audit, **settings), context))

        asked = printed(include_people=True)
        assert "People whose decision changes with sex" in asked and "Row " in asked
        for text in (printed(), printed(include_people=True, suppress_below=5)):
            assert "People whose decision changes with" not in text and "Row " not in text
    assert "Row of the file (row)" not in {cell.value for rows in sheets(audit).values() for cell in rows[0]}


def test_the_workbook_holds_every_figure_once_as_a_number(audit):
    families = [rows for rows in sheets(audit).values() if [c.value for c in rows[0][:2]] == ["Measure", "Variant"]]
    rows = [[cell.value for cell in row] for rows in families for row in rows[1:]]
    assert len(families) > 1 and len(rows) == len(audit.results)
    assert {(*row[12:14], *row[2:4]): row[5] for row in rows} == pytest.approx(
        {r.key[:4]: r.value for r in audit.results}
    )


def test_awkward_names_stay_text_in_the_workbook_and_the_pdf(hiring, reported):
    audit = reported(hiring([(name, "FM"[n % 2], 10 + n, 40) for n, name in enumerate(AWKWARD)]), title="=2+2")
    cells = [cell for rows in sheets(audit).values() for row in rows for cell in row]
    assert {*AWKWARD, "=2+2"} <= {cell.value for cell in cells}
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)
    text = "".join(pages(audit)).replace(" ", "")
    assert all(name.replace(" ", "") in text for name in AWKWARD)


def test_the_zip_holds_every_chart_at_the_chosen_width(hiring):
    audit = hiring([*CELLS, ("East", "F", 40, 90)], strata=["sex"], protected=["region"])
    charts = [b for chapter in report_document(audit).chapters for b in walk(chapter.blocks) if isinstance(b, Chart)]
    archive = zipfile.ZipFile(io.BytesIO(charts_zip(audit, "pdf", 127)))
    assert len(set(archive.namelist())) == len(charts) > 1
    for name in archive.namelist():
        assert round(PdfReader(io.BytesIO(archive.read(name))).pages[0].mediabox.width) == 360
    with pytest.raises(InputError, match="mm wide"):
        charts_zip(audit, "pdf", 5)
