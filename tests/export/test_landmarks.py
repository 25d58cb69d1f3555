import pytest

from fairdash import Audit, Plan, run_audit
from fairdash.engine.drafts import filled
from fairdash.engine.workspace import Upload, Workspace
from fairdash.export.documents.pdf import brief_pdf
from fairdash.export.verification.verify import verify_upload
from fairdash.views.like_with_like.control_cautions import after_controls
from fairdash.views.overview.comparisons import picture
from tests.landmarks import LANDMARKS, LOANS_POOLED, check_first_page, pages_of


def set_up(path, subject, **keys):
    """The guessed plan, with the auditor's answer to the first question and then their other choices."""
    space = Workspace()
    space.open_file(path.read_bytes(), path.name)
    space.enter(space.draft | {"wording": space.draft.get("wording", {}) | {"subject": subject}})
    draft = filled(**space.draft | keys)
    space.forget()
    features = [name for name in draft.get("features", ()) if name not in draft["protected"]]
    return Plan(**draft | {"features": features})


@pytest.mark.slow
@pytest.mark.parametrize("name", LANDMARKS)
def test_the_briefs_first_page_states_the_known_finding_and_the_result_verifies(shared, name):
    landmark = LANDMARKS[name]
    path = shared / landmark.file
    audit = run_audit(path, set_up(path, landmark.subject, **landmark.plan))
    check_first_page(name, pages_of(brief_pdf(audit)[0]))
    found = verify_upload(Audit.from_json(audit.to_json()), Upload(path.read_bytes(), path.name), None)
    assert found.stands, found.sentences


def test_the_odds_ratio_is_of_the_group_that_the_finding_names(shared):
    for reference in ("no", "yes"):
        keys = LANDMARKS["boston"].plan | {"attributes": {"afam": {"reference": reference}}}
        plan = set_up(shared / "boston-mortgages.csv", "lending", **keys)
        first = run_audit(shared / "boston-mortgages.csv", plan, only=["adjusted_difference"]).findings[0]
        assert first.group == "yes" and "is 1.99 (1.39 to 2.8" in first.figures


def test_a_gap_that_fades_is_drawn_fading_although_it_is_also_taken_by_segment(shared):
    keys = {"score": {"column": "decile_score", "cutoff": 5}, "segments": {"by": ["c_charge_degree"]}}
    plan = Plan(protected=["sex"], positive_is="adverse", controls=["priors_count"], **keys)
    audit = run_audit(shared / "compas.csv", plan, only=["rate_difference", "adjusted_difference"])
    assert "fades" in audit.findings[0].claim
    adjusted = after_controls(audit, audit.find("adjusted_difference", "decision", "sex", "Female"))
    assert "there is no clear gap, though on these figures women were flagged more often than men" in adjusted
    assert picture(audit, audit.findings)[0].categories == ["Overall", "With priors_count held equal"]


def test_joint_applications_do_not_lead_a_review_of_denials(shared):
    path = shared / "hmda-2024.csv"
    first = run_audit(
        path, set_up(path, "lending", confirmed=LOANS_POOLED), only=["rate_ratio", "rate_difference"]
    ).findings[0]
    assert (first.attribute, first.group) == ("derived_ethnicity", "Hispanic or Latino")
    assert "74 of 191 people against 124 of 463" in first.text
