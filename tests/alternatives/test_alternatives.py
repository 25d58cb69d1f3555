import io

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from fairdash import Audit, InputError, Plan, run_audit
from fairdash.charts.screen import screen_figure
from fairdash.charts.spec import Chart
from fairdash.data.samples import SAMPLES, lending
from fairdash.engine.batch import compute, open_context
from fairdash.metrics.alternatives.remedies import REMEDIES, REPAIR_METRICS, repaired_table
from fairdash.repair import comparison
from fairdash.repair.api import fairshap
from fairdash.views.alternatives.remedies import REMEDIES_SECTION
from fairdash.views.blocks import Grid, Notice, walk

FEATURES = ["income", "debt_ratio", "purpose"]
PLAN = Plan(
    protected=["sex", "ethnicity"],
    positive_is="favourable",
    features=FEATURES,
    outcome={"column": "repaid", "positive": ["yes"]},
    repair={"attribute": "ethnicity", "folds": 2},
)
GERMAN = Plan(
    protected=["Sex"],
    positive_is="favourable",
    features=["Age", "Job", "Housing", "Saving accounts", "Checking account", "Credit amount", "Duration", "Purpose"],
    outcome={"column": "Risk", "positive": ["good"]},
)
COMPAS = Plan(
    protected=["sex"],
    positive_is="adverse",
    features=["age", "race", "priors_count", "juv_fel_count", "juv_misd_count", "juv_other_count", "c_charge_degree"],
    outcome={"column": "two_year_recid", "positive": ["1"]},
)


@pytest.fixture
def one_split(monkeypatch):
    monkeypatch.setattr(comparison, "MAX_SPLITS", 1)


@pytest.fixture(scope="module")
def repaired(tmp_path_factory):
    """A file as people write it, its audit, and its repaired rows."""
    people = lending(300).astype(str)
    people["income"] = [f"${int(income):,}.00" for income in people.income]
    people.loc[:4, "ethnicity"] = people.loc[5:9, "repaid"] = people.loc[10:14, "debt_ratio"] = ""
    path = tmp_path_factory.mktemp("repair") / "loans.csv"
    people.to_csv(path, index=False)
    with pytest.MonkeyPatch.context() as patch, open_context(path, PLAN) as context:
        patch.setattr(comparison, "MAX_SPLITS", 1)
        return people, compute(context, REPAIR_METRICS), repaired_table(context)


def test_each_figure_has_one_row_for_each_remedy_with_no_score_or_decision(repaired):
    _, audit, _ = repaired
    assert audit.computed == REPAIR_METRICS
    for key in ("accuracy", "score_shift"):
        assert [(row.form, row.attribute, row.n) for row in audit.select(key)] == [
            (remedy, "ethnicity", 290) for remedy in REMEDIES
        ]
        assert all(row.low <= row.value <= row.high for row in audit.select(key))
    altering = [row.form for row in audit.select("cells_changed") if row.extra["alters_test_rows"]]
    assert altering == ["correlation_removed", "disparate_impact_removed"]


def test_the_repaired_file_keeps_its_columns_and_takes_each_edit_from_a_real_look_alike(repaired):
    people, audit, table = repaired
    changed = table.astype(str) != people
    assert list(table.columns) == list(people.columns)
    assert not changed.drop(columns=FEATURES).any(axis=None)
    assert not changed[:10].any(axis=None)
    edits = audit.detail("repair_edits", "ethnicity").set_index("feature").edits
    assert changed[FEATURES].sum().to_dict() == edits.to_dict()
    assert edits.sum() == audit.find("fairshap_edits", "cells", "ethnicity").extra["count"] > 20
    is_reference = people.ethnicity == "Lowland"
    for row in np.flatnonzero(changed.any(axis=1)):
        columns = changed.columns[changed.iloc[row]]
        donors = people[(is_reference != is_reference[row]) & (people.repaid == people.repaid[row])]
        assert (donors[columns] == table.loc[row, columns]).all(axis=1).any()


def test_the_view_says_whose_models_these_are_and_survives_saving(repaired):
    _, audit, _ = repaired
    blocks = list(walk(REMEDIES_SECTION.blocks(Audit.from_json(audit.to_json()))))
    assert isinstance(blocks[0], Notice) and "not the audited system" in blocks[0].text
    table = next(block for block in blocks if isinstance(block, Grid))
    assert [row[1].value for row in table.rows] == [row.value for row in audit.select("accuracy")]
    assert len([screen_figure(block) for block in blocks if isinstance(block, Chart)]) == 3
    assert REMEDIES_SECTION.blocks(audit, ["sex"]) == []


def test_row_order_and_group_names_change_nothing(one_split):
    people = lending(200)
    renamed = people.sample(frac=1, random_state=0).replace({"Lowland": "Z", "Coastal": "A"})
    first, second = (run_audit(each, PLAN, only=REPAIR_METRICS) for each in (people, renamed))
    assert [row.value for row in first.results] == [row.value for row in second.results]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda people: people.assign(repaid=["no"] * 199 + ["yes"]), "5 people with a positive outcome"),
        (lambda people: people.assign(ethnicity=["A"] * 198 + ["B"] * 2), "5 people outside the reference group"),
    ],
)
def test_too_few_people_to_train_on_is_a_reason(change, reason):
    audit = run_audit(change(lending(200)), PLAN, only=REPAIR_METRICS)
    assert all(reason in audit.skipped[key] for key in REPAIR_METRICS)
    assert REMEDIES_SECTION.blocks(audit) == []


def test_constant_features_give_no_edits_and_a_view(one_split):
    people = lending(60).assign(income=1, debt_ratio=np.inf, purpose="Car", repaid=["no"] * 50 + ["yes"] * 10)
    audit = run_audit(people, PLAN, only=REPAIR_METRICS)
    assert audit.find("fairshap_edits", "cells", "ethnicity").value == 0
    assert "nobody in this rate" in audit.find("repair_predictive_parity", "baseline", "ethnicity").note
    assert "edits nothing" in str(REMEDIES_SECTION.blocks(audit))


def test_without_an_outcome_features_or_rows_it_says_what_it_needs():
    sample = SAMPLES["admissions"]
    with open_context(pd.read_csv(io.BytesIO(sample.content())), sample.plan) as context:
        assert "outcome" in compute(context, ["accuracy"]).skipped["accuracy"]
        with pytest.raises(InputError, match=r"outcome.*features.*individual rows"):
            repaired_table(context)


def test_from_python_any_classifier_repairs_a_frame_and_keeps_its_types_and_index(one_split):
    people = lending(300).astype({"purpose": "category"}).set_index("applicant_id")
    sex, repaid = (
        people.sex.mask(people.age > 60),
        (people.repaid == "yes") & ((people.sex == "Male") | (people.age > 35)),
    )
    repair = fairshap(people[FEATURES], sex, repaid, LogisticRegression(), threshold=0.005, folds=2)
    assert repair.features.dtypes.equals(people[FEATURES].dtypes)
    assert repair.edited.equals(repair.features != people[FEATURES])
    assert repair.edited.any(axis=None) and not repair.edited[sex.isna()].any(axis=None)
    assert list(repair.held_out.index) == list(REMEDIES)
    assert repair.held_out.score_shift["baseline"] > 0.1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"groups": [0, 1]}, "20 rows of features, but 2 groups"),
        ({"outcome": ["yes"] * 20}, "only 0 and 1"),
        ({"threshold": -1}, "between 0 and 1"),
        ({"features": pd.DataFrame(index=range(20))}, "one column"),
    ],
)
def test_from_python_bad_input_is_named(arguments, message):
    sound = {"features": np.arange(20), "groups": [0, 1] * 10, "outcome": [0] * 10 + [1] * 10}
    with pytest.raises(InputError, match=message):
        fairshap(**sound | arguments)


@pytest.mark.parametrize(
    ("file", "plan", "most_left"), [("german-credit.csv", GERMAN, 0.5), ("compas.csv", COMPAS, 0.8)]
)
def test_fairshap_cuts_the_score_shift_on_real_files_for_at_most_two_points_of_accuracy(shared, file, plan, most_left):
    audit = run_audit(shared / file, plan, only=["accuracy", "score_shift"])
    shift, accuracy = ({row.form: row.value for row in audit.select(key)} for key in ("score_shift", "accuracy"))
    assert shift["repaired"] <= most_left * shift["baseline"]
    assert accuracy["repaired"] >= accuracy["baseline"] - 0.02


def test_a_repair_never_puts_an_empty_cell_in_place_of_a_value():
    people = lending(300)
    people = people.assign(
        income=people.income.mask(people.age % 3 == 0), purpose=people.purpose.mask(people.age % 2 == 0)
    )
    with open_context(people, PLAN) as context:
        from_the_plan = repaired_table(context)[FEATURES]
    from_python = fairshap(people[FEATURES], people.ethnicity, people.repaid == "yes", folds=None).features
    for table in (from_the_plan, from_python):
        assert not (table.isna() & people[FEATURES].notna()).any(axis=None)
        assert (table.notna() & (table != people[FEATURES])).sum().min() > 0
