import io
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

from fairdash import Plan, run_audit
from fairdash.charts.spec import Chart
from fairdash.data.checking.questions import OpenQuestion
from fairdash.export.documents.brief import brief_document
from fairdash.export.documents.pdf import brief_pdf, report_pdf
from fairdash.export.documents.report import report_document
from fairdash.views.blocks import Grid
from fairdash.views.overview.answer import is_found

CELLS = [("North", "F", 120, 200), ("North", "M", 180, 300), ("South", "F", 30, 150), ("South", "M", 45, 100)]
DECISION = {"column": "hired", "positive": ["1"]}


def pages(made):
    return [" ".join(page.extract_text().split()) for page in PdfReader(io.BytesIO(made[0])).pages]


def test_the_report_opens_with_the_briefs_first_page(hiring):
    audit = hiring(CELLS)
    assert report_document(audit).chapters[:2] == brief_document(audit).chapters[:2]
    first, *rest = pages(brief_pdf(audit))
    assert all(
        words in first for words in ("The question", "30.0% against 60.0%", "Figure 1", "Covers: the whole file")
    )
    text = " ".join([first, *rest])
    assert all(title in text for title in ("What was tested", "Cautions", "How to reproduce this"))
    assert not re.search("numpy|Seed|Table 1", text)


def test_a_limit_that_is_passed_is_on_the_first_page(hiring):
    limits = [{"metric": "impact_ratio", "attribute": "region", "min": 0.8}]
    front = repr(brief_document(hiring(CELLS, limits=limits)).chapters[:2])
    assert front.count("Beyond the auditor's limit") == 1
    assert "impact ratio for people whose region is South is 0.50, where the limit is at least 0.80" in front


def test_an_open_question_is_on_the_first_page_and_keeps_a_limit_from_being_read(hiring):
    audit = hiring(CELLS, limits=[{"metric": "impact_ratio", "min": 0.8}])
    question = OpenQuestion(column="hired", question="Is 1 a yes?", text="Is 1 a yes? Set it.", evidence="Most are 1.")
    asked = replace(audit, input=replace(audit.input, questions=(question,)))
    assert {one.reading for one in asked.limits} == {"inconclusive"}
    front = repr(brief_document(asked).chapters[:2])
    assert "Is 1 a yes? Most are 1." in front and "Beyond the" not in front and "Clear gap" not in front


def test_the_brief_holds_the_tables_that_local_law_144_requires(hiring):
    audit = hiring(CELLS, local_law_144={"sex": "sex", "race": "region"})
    grids = [block for chapter in brief_document(audit).chapters for block in chapter.blocks if isinstance(block, Grid)]
    assert [grid.columns[-1].label for grid in grids] == ["Statement", *["Impact ratio"] * 3]
    assert ["South × F", "150", "30", "20.0%"] in [row[:4] for row in grids[-1].text()]


def test_what_was_tested_follows_the_figures_and_not_the_plan():
    people = pd.DataFrame({"sex": list("FM") * 100, "job": list("AABB") * 50, "hired": [1, 1, 0, 1, 0] * 40})
    plan = Plan(protected=["sex"], positive_is="favourable", decision=DECISION, strata=["job"])
    for only, is_open in ((["rate_difference"], True), (["stratified_difference"], False)):
        assert ("Whether legitimate factors" in repr(brief_document(run_audit(people, plan, only=only)))) is is_open


def test_swapping_two_audits_reaches_the_report(hiring):
    earlier, later = hiring(CELLS), hiring([*CELLS[:2], ("South", "F", 90, 150), ("South", "M", 60, 100)])

    def compared(audit, other, **order):
        return next(one for one in report_document(audit, None, other, **order).chapters if one.title.startswith("Two"))

    assert compared(earlier, later, other_is_later=True) == compared(later, earlier) != compared(earlier, later)


def test_a_lending_report_cites_no_employment_rule(hiring):
    wording = {"subject": "lending", "names": {"region": "part of town"}}
    lending, general = hiring(CELLS, wording=wording), hiring(CELLS)
    rule = re.compile("four-fifths|employ|local law", re.IGNORECASE)
    text = repr((report_document(lending), brief_document(lending)))
    assert not rule.search(text) and rule.search(repr(report_document(general)))
    assert "chance of being hired differ by “part of town”" in text and "Share hired" in text


def test_two_groups_get_one_table_of_rates_and_no_chart_of_the_same(hiring):
    (parity,) = (c for c in report_document(hiring(CELLS, protected=["sex"])).chapters if c.title.startswith("Parity"))
    assert [type(block) for block in parity.blocks if isinstance(block, Grid | Chart)] == [Grid]


def test_a_warning_about_the_data_is_on_the_first_page(hiring):
    audit = hiring(CELLS)
    warned = replace(audit, input=replace(audit.input, warnings=("The score runs the wrong way.",)))
    assert "runs the wrong way" in repr(brief_document(warned).chapters[:2])


@pytest.mark.slow
@pytest.mark.parametrize("paper", ["a4", "letter"])
def test_the_brief_keeps_to_four_pages_however_much_there_is_to_say(reported, paper):
    generator = np.random.default_rng(0)
    names = [f"characteristic recorded in box {number} of the form" for number in range(24)]
    labels = np.array([f"people who ticked the {place} of the boxes" for place in ("first", "second", "third")])
    codes = generator.integers(0, 3, (4000, len(names)))
    frame = pd.DataFrame(labels[codes], columns=names).assign(hired=(codes[:, :12].sum(axis=1) > 12) * 1)
    audit = run_audit(frame, Plan(protected=names, positive_is="favourable", decision=DECISION), only=["rate_ratio"])
    wordy = tuple(f"Remark {number} goes on. " * 12 for number in range(20))
    audit = replace(audit, input=replace(audit.input, warnings=wordy, set_up=wordy))
    first, *rest = pages(brief_pdf(reported(audit, paper=paper, title="A long title " * 6)))
    assert len(rest) <= 3 and "Figure 1" in first and "whether it is lawful" in first
    promised, further = (
        int(re.search(words, first)[1]) for words in (r"(\d+) further findings f", r"(\d+) findings? more")
    )
    given = len(re.findall(r"\d\. (?:Clear gap|Possible gap|Warning)\.", " ".join([first, *rest])))
    shown = len(brief_document(reported(audit, paper=paper, title="A long title " * 6)).chapters[1].blocks[0].items)
    assert given == shown + promised == sum(map(is_found, audit.findings)) - further
    assert "The full report gives" in " ".join(rest)


@pytest.mark.slow
def test_a_report_on_many_groups_is_a_summary_that_keeps_the_worst_off(reported):
    frame = pd.DataFrame({"branch": np.repeat([f"Branch {number}" for number in range(300)], 40)})
    frame["hired"] = (frame.index % 2) * (frame["branch"] != "Branch 277")
    plan = Plan(protected=["branch"], positive_is="favourable", decision=DECISION)
    audit = run_audit(frame, plan, only=["positive_rate", "rate_difference", "impact_ratio", "favourable_rate"])
    printed = pages(report_pdf(audit))
    text = " ".join(printed)
    assert len(printed) < 20 and "the workbook has the other 250" in text and "0 of 40" in " ".join(printed[2:])
