import pytest

from fairdash import Audit, Plan, run_audit
from fairdash.engine.workspace import Upload
from fairdash.export.documents.pdf import brief_pdf
from fairdash.export.verification.verify import verify_upload
from tests.landmarks import pages_of
from tests.tables.landmarks import PUBLISHED, check_first_page, plan_of


@pytest.mark.slow
@pytest.mark.parametrize("name", PUBLISHED)
def test_the_briefs_first_page_states_the_finding_from_the_file_as_it_stands(shared, name):
    path = shared / PUBLISHED[name].file
    audit = run_audit(path, Plan(**plan_of(name)))
    assert not audit.input.questions
    check_first_page(name, pages_of(brief_pdf(audit)[0]))
    found = verify_upload(Audit.from_json(audit.to_json()), Upload(path.read_bytes(), path.name), None)
    assert found.stands, found.sentences


def test_the_slope_of_soda_prices_is_the_textbooks(shared):
    audit = run_audit(shared / PUBLISHED["soda"].file, Plan(**plan_of("soda")), only=["slope"])
    assert audit.find("slope", "score", "prpblck").value == pytest.approx(0.1258, abs=5e-5)


def test_the_welfare_tables_blocks_of_zeros_are_asked_about(shared):
    keys = plan_of("welfare") | {"filter": {"Dataset": ["TrainingTest"], "Feature": ["IsNederlands"]}}
    audit = run_audit(shared / PUBLISHED["welfare"].file, Plan(**keys), only=["rate_difference"])
    assert ["withheld" in question.question for question in audit.input.questions] == [True]
    assert {finding.kind for finding in audit.findings} == {"warning"}
