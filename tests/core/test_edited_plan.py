"""After any edit, an open workspace shows what a fresh audit of the edited plan would."""

import copy

import numpy as np
import pytest

from fairdash import Plan, run_audit
from fairdash.data.reading import read_table
from fairdash.data.roles.survey import blank_form
from fairdash.data.samples import lending
from fairdash.engine.workspace import Workspace
from fairdash.metrics import registry
from fairdash.metrics.context import HARMLESS, PARTS
from fairdash.plan.model import with_uploads

ROWS = 160
random = np.random.default_rng(0)
PEOPLE = lending(ROWS).assign(
    ethnicity=random.choice(["A", "B"], ROWS),
    site=random.choice(["North", "South"], ROWS),
    channel=random.choice(["Web", "Branch"], ROWS),
    approved=random.choice(["yes", "no"], ROWS),
    screened=random.choice(["yes", "no"], ROWS, p=[0.8, 0.2]),
    second=random.random(ROWS).round(3),
    cost=random.normal(9, 2, ROWS).round(2),
    household=np.arange(ROWS) // 2,
    people=random.integers(1, 4, ROWS),
)
FEATURES = ["income", "debt_ratio", "late_payments"]
BASE = Plan(
    protected=["sex", "ethnicity"],
    positive_is="favourable",
    features=FEATURES,
    score={"column": "score", "cutoff": 0.5},
    outcome={"column": "repaid", "positive": ["yes"]},
    strata=["site"],
    controls=["income"],
    other_outcomes=[{"column": "cost", "kind": "numeric"}],
    other_scores=[{"column": "second", "cutoff": 0.5}],
    strategic={"reach": {"sex": {"Male": 0.1}}},
    survey={"file": "survey.csv"},
    repair={"folds": 2},
    min_group_size=10,
)


def csv(frame):
    return frame.to_csv(index=False).encode()


def survey(answers):
    form = blank_form(BASE).head(20)
    return csv(form.assign(**{question: random.choice(answers, 20) for question in form.columns[1:]}))


FILES = {
    "survey.csv": survey(["yes", "no"]),
    "second-survey.csv": survey(["yes", "yes", "no"]),
    "more.csv": csv(PEOPLE.head(30).assign(applicant_id=lambda frame: frame["applicant_id"].astype(str) + "b")),
    "regions.csv": csv(PEOPLE[["applicant_id"]].assign(region=random.choice(["East", "West"], ROWS))),
}
EDITS = [
    ("format", 2),
    ("protected", ["sex"]),
    ("positive_is", "adverse"),
    ("features", FEATURES[:2]),
    ("categorical", ["late_payments"]),
    ("intersections", [["sex", "ethnicity"]]),
    ("strata", ["channel"]),
    ("stratum_names", {"site": {"North": "Upper"}}),
    ("controls", ["debt_ratio"]),
    ("count", "people"),
    ("cluster", "household"),
    ("weight", "people"),
    ("identifier", "applicant_id"),
    ("min_group_size", 78),
    ("seed", 1),
    ("score", {"column": "score", "cutoff": 0.6}),
    ("score", {"column": "score", "cutoff": 0.5, "positive_when": "<", "unit": "points"}),
    ("decision", {"column": "approved", "positive": ["yes"]}),
    ("outcome", {"column": "repaid", "positive": ["no"]}),
    ("other_outcomes", [{"column": "screened", "positive": ["yes"]}]),
    ("other_scores", [{"column": "second", "cutoff": 0.3}]),
    ("attributes", {"ethnicity": {"names": {"A": "Z"}, "reference": "B"}}),
    ("attributes", {"sex": {"influences": ["income"]}}),
    ("primary", [{"attribute": "sex"}]),
    ("segments", {"by": ["channel"]}),
    ("stages", [{"name": name, "column": name, "positive": ["yes"]} for name in ("screened", "approved")]),
    ("stack", [{"file": "more.csv"}]),
    ("join", [{"file": "regions.csv", "on": ["applicant_id"]}]),
    ("columns", {"band": {"from": "income", "bands": [float(PEOPLE["income"].median())]}}),
    ("filter", {"channel": ["Web"]}),
    ("unpivot", {"into": "round", "groups": {"First": {"mark": "people"}, "Second": {"mark": "household"}}}),
    ("sample", {"column": "channel", "random": ["Web"]}),
    ("confirmed", {"income": ["99999"]}),
    ("missing", {"late_payments": ["1"]}),
    ("model", {"stand_in": True}),
    ("file", {"delimiter": ","}),
    ("limits", [{"metric": "impact_ratio", "min": 0.9}]),
    ("local_law_144", {"sex": "sex", "race": "ethnicity"}),
    ("hfm", {"method": "approximate", "repetitions": 2}),
    ("repair", {"folds": 2, "attribute": "ethnicity"}),
    ("file_review", {"tolerances": {"income": 5000}}),
    ("strategic", {"reach": {"sex": {"Female": 0.2}}}),
    ("survey", {"file": "second-survey.csv"}),
    ("wording", {"subject": "lending", "names": {"ethnicity": "origin"}}),
    ("report", {"title": "Edited"}),
]
# A change to any other key throws all work away, which a few measures are enough to show.
WORK_MAY_OUTLIVE = {"attributes", *HARMLESS, *(setting for settings in PARTS.values() for setting in settings)}
FEW = {"positive_rate", "unknown", *registry.metric("positive_rate").findings_need}
FEW |= {needed for key in FEW for needed in registry.metric(key).findings_need}


def test_every_field_of_the_plan_has_an_edit():
    assert {key for key, _ in EDITS} == set(Plan.model_fields)


def finished(space):
    assert space.job, space.plan_error
    space.job.start()
    space.job.wait()
    assert not space.job.faults
    return space.audit()


@pytest.fixture(scope="module")
def computed():
    space = Workspace()
    space.open_file(csv(PEOPLE), "people.csv")
    for name, content in FILES.items():
        space.add_file(content, name)
    space.set_draft(BASE.to_dict())
    finished(space)
    return space


@pytest.mark.slow
@pytest.mark.parametrize(("key", "value"), EDITS, ids=[key for key, _ in EDITS])
def test_an_edit_leaves_nothing_stale(computed, key, value, monkeypatch):
    if key not in WORK_MAY_OUTLIVE and value != BASE.to_dict().get(key):
        monkeypatch.setattr(registry, "metric", {metric.key: metric for metric in registry.METRICS}.__getitem__)
        monkeypatch.setattr(registry, "METRICS", [metric for metric in registry.METRICS if metric.key in FEW])
    space = copy.copy(computed)
    space.jobs = copy.copy(computed.jobs)
    space.change_plan(**{key: value})
    shown = finished(space)
    fresh = run_audit(read_table(csv(PEOPLE), "people.csv"), with_uploads(BASE.replace(**{key: value}), dict(FILES)))
    for part in ("plan", "input", "skipped", "results", "details", "findings"):
        assert getattr(shown, part) == getattr(fresh, part), part
