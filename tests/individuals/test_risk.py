import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from fairdash.engine.batch import open_context, run_audit
from fairdash.errors import InputError
from fairdash.metrics.individuals.risk import flipped_people
from fairdash.plan import Plan

DR = "discriminative_risk"


def audit_of(source, plan, model=None):
    return run_audit(source, plan, model, only=[DR])


def figures(audit, attribute, metric=DR):
    return [result.value for result in audit.select(metric, attribute=attribute)]


def test_adult_gives_the_reference_values(shared):
    plan = Plan(
        protected=["sex", "race"],
        positive_is="favourable",
        score={"column": "score", "cutoff": 0.5},
        model={"file": str(shared / "adult-model.json")},
    )
    audit = audit_of(shared / "adult-scored.csv", plan)
    assert figures(audit, "sex") == pytest.approx([0.014323, 0.014323, 0.014285], abs=1e-6)
    assert figures(audit, "race") == pytest.approx([0.053611, 0.051099, 0.037548], abs=1e-6)


def test_a_function_gives_what_swapping_by_hand_does(people, plan, rule, by_hand):
    audit = audit_of(people, plan, rule)
    for column in ("sex", "race"):
        assert figures(audit, column)[0] == pytest.approx(by_hand(people, column, lambda rows: rule(rows) >= 0.5))
    assert audit.find(DR, "score_shift", "sex").value == pytest.approx(0.1)
    other_sex = people.assign(sex=people["sex"].map({"F": "M", "M": "F"}))
    flips = [
        (people["race"] != r) & ((rule(other_sex.assign(race=r)) >= 0.5) != (people["score"] >= 0.5)) for r in "ABC"
    ]
    assert figures(audit, None)[0] == pytest.approx(sum(flips).mean() / 2)


def test_moves_accuracy_and_people_behind_the_figure(people, plan, rule):
    after = rule(people.assign(sex=people["sex"].map({"F": "M", "M": "F"})))
    flips = (after >= 0.5) != (people["score"] >= 0.5)
    audit = audit_of(people, plan, rule)
    moves = audit.detail(f"{DR}_moves", "sex").set_index("group")
    women, men = (flips[people["sex"] == sex].sum() for sex in "FM")
    assert moves.loc["F", ["better", "worse"]].tolist() == [women, 0]
    assert moves.loc["M", ["better", "worse"]].tolist() == [0, men]
    accuracy = audit.detail(f"{DR}_accuracy", "sex").iloc[0]
    assert accuracy["before"] == pytest.approx(((people["score"] >= 0.5) == people["repaid"]).mean())
    assert accuracy["after"] == pytest.approx(((after >= 0.5) == people["repaid"]).mean())
    with open_context(people, plan, rule) as context:
        listed = flipped_people(context, "sex").sort_values("Row of data")
    assert listed["Row of data"].tolist() == (np.flatnonzero(flips) + 1).tolist()
    assert listed["Score after"].tolist() == pytest.approx(after[flips].tolist())
    assert (listed["Decision after"] == np.where(listed["Group"] == "F", "favourable", "adverse")).all()


def test_a_number_swaps_to_the_median_of_each_other_band(people, plan, rule):
    plan = plan.replace(protected=["age"], features=["income"], attributes={"age": {"bands": [30, 60, 200]}})
    band = np.digitize(people["age"], [30, 60])
    medians = people.groupby(band)["age"].median()
    distance = sum((band != other) * (people["age"] - medians[other]).abs() for other in range(3)) / 2
    assert figures(audit_of(people, plan, rule), "age")[2] == pytest.approx(0.002 * distance.mean())


def test_row_order_and_group_names_change_nothing(people, plan, rule):
    renamed = plan.replace(attributes={"race": {"names": {"A": "Z", "B": "=1+1"}}})
    first, second = audit_of(people, plan, rule), audit_of(people.sample(frac=1, random_state=0), renamed, rule)
    assert [r.value for r in second.results] == pytest.approx([r.value for r in first.results], abs=1e-12)


def test_a_merged_group_swaps_to_its_commonest_cell(people, plan, rule):
    merged = plan.replace(attributes={"race": {"names": {"B": "Rest", "C": "Rest"}}})
    after = rule(people.assign(race=np.where(people["race"] == "A", "B", "A")))
    assert figures(audit_of(people, merged, rule), "race")[2] == pytest.approx((after - people["score"]).abs().mean())


def test_unknown_groups_and_missing_scores_leave_only_their_own_figures(people, plan, rule):
    people.loc[:9, "race"] = None
    people["score"] = rule(people).mask(people.index >= 195)
    audit = audit_of(people, plan, rule)
    assert [audit.find(DR, "all_groups", name).n for name in ("sex", "race", None)] == [195, 185, 185]


def test_a_blind_system_reads_zero_and_points_to_proxies(people, plan):
    people["score"] = people["income"] / 140
    result = audit_of(people, plan, lambda rows: rows["income"] / 140).find(DR, "all_groups", "sex")
    assert result.value == 0
    assert "proxies" in result.note


def test_a_function_sees_the_callers_dtypes_and_may_write_to_its_frame(people, plan, rule):
    people = people.astype({"sex": "category", "race": object, "age": "Int16"}).set_index(people.index[::-1] * 2)

    def meddling(rows):
        assert rows.dtypes.equals(people.dtypes)
        scores = rule(rows)
        rows["income"] = 0.0
        return scores

    assert figures(audit_of(people, plan, meddling), "sex")[2] == pytest.approx(0.1)


def test_a_pipeline_gets_its_own_columns_from_a_file(people, plan, by_hand, tmp_path):
    columns = ["income", "race", "sex"]
    encode = make_column_transformer((OneHotEncoder(), ["race", "sex"]), remainder="passthrough")
    model = make_pipeline(encode, LogisticRegression(max_iter=500)).fit(people[columns], people["repaid"])
    people["score"] = model.predict_proba(people[columns])[:, 1].round(4)
    people.to_csv(tmp_path / "people.csv", index=False, sep=";", decimal=",")
    expected = by_hand(people, "race", lambda rows: model.predict(rows[columns]))
    assert figures(audit_of(tmp_path / "people.csv", plan, model), "race")[0] == pytest.approx(expected)


def test_a_wrong_model_is_refused_with_examples(people, plan, rule):
    with pytest.raises(InputError, match=r"does not reproduce the file's own scores: 200 of 200 .*row 1 has"):
        audit_of(people, plan, lambda rows: rule(rows) + 0.01)
    with pytest.raises(InputError, match="one answer for each row"):
        audit_of(people, plan, lambda rows: 0.5)
    with pytest.raises(InputError, match="salary"):
        audit_of(people, plan, lambda rows: rows["salary"])
    with pytest.raises(InputError, match="no answer for 1 row"):
        audit_of(people, plan, lambda rows: rule(rows).mask(rows.index == 3))


@pytest.mark.parametrize(
    "answer",
    [lambda s: np.where(s > 0.5, "granted", "refused"), lambda s: s > 0.5, lambda s: s, lambda s: np.c_[1 - s, s]],
    ids=["labels", "truth values", "chances", "two columns"],
)
def test_a_file_of_decisions_alone(people, plan, rule, by_hand, answer):
    people["result"] = np.where(people.pop("score") > 0.5, "granted", "refused")
    plan = plan.replace(score=None, decision={"column": "result", "positive": "granted"})
    audit = audit_of(people, plan, lambda rows: answer(rule(rows)))
    assert figures(audit, "race")[0] == pytest.approx(by_hand(people, "race", lambda rows: rule(rows) > 0.5))


def test_without_a_cutoff_there_is_a_score_shift_and_a_reason(people, plan, rule):
    audit = audit_of(people, plan.replace(score={"column": "score"}), rule)
    assert figures(audit, "sex") == [None, None, pytest.approx(0.1)]
    assert "cutoff" in audit.find(DR, "all_groups", "sex").note


def test_a_cutoff_is_inferred_from_decisions_and_said_to_be(people, plan, rule, by_hand):
    people = people.assign(income=people["income"].round(-1), age=0, score=lambda rows: (1000 * rule(rows)).round())
    people["granted"] = people["score"] > 425
    plan = plan.replace(score={"column": "score"}, decision={"column": "granted"})
    audit = audit_of(people, plan, lambda rows: 1000 * rule(rows))
    assert figures(audit, "sex")[0] == pytest.approx(by_hand(people, "sex", lambda rows: rule(rows) > 0.425))
    assert "between 400 and 450" in audit.detail(f"{DR}_checks")["note"].iloc[-1]


@pytest.mark.parametrize("as_chances", [False, True])
def test_three_classes(people, plan, rule, by_hand, as_chances):
    def tier(rows):
        return pd.cut(rule(rows), [-9, 0.35, 0.6, 9], labels=["low", "mid", "high"]).astype(str)

    people["tier"] = people["truth"] = tier(people)
    roles = {"decision": {"column": "tier", "multiclass": True}, "outcome": {"column": "truth", "multiclass": True}}
    model = (lambda rows: np.column_stack([tier(rows) == t for t in ("mid", "low", "high")])) if as_chances else tier
    audit = audit_of(people, plan.replace(score=None, **roles), model)
    risk = by_hand(people, "race", tier)
    assert figures(audit, "race")[::2] == [pytest.approx(risk), None]
    assert audit.detail(f"{DR}_accuracy", "race").iloc[0].tolist() == pytest.approx([1, 1 - risk, 200])


@pytest.mark.parametrize("rows", [2, 3, 12])
@pytest.mark.parametrize("constant", [True, False])
def test_odd_tables_give_a_value_or_a_reason(people, plan, rule, rows, constant):
    model = (lambda frame: np.full(len(frame), 0.5)) if constant else rule
    frame = people.head(rows).assign(sex=["F", "M", *[None] * (rows - 2)], race=[*[None] * (rows - 2), "A", "B"])
    frame["score"], frame["repaid"] = model(frame), 1
    plan = plan.replace(attributes={"sex": {"influences": ["income"]}}, model={"stand_in": True})
    keys = [DR, "stand_in_risk", "counterfactual_fairness", "proxy_discrimination", "procedural_fairness"]
    audit = run_audit(frame, plan, model, only=keys)
    assert {result.metric for result in audit.results} | set(audit.skipped) == set(keys)
    assert all(result.note if result.value is None else 0 <= result.value < 1.5 for result in audit.results)


def test_the_stand_in_finds_a_planted_use_and_is_marked(plan):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"sex": random.choice(["F", "M"], 1500), "race": random.choice(["A", "B"], 1500)})
    frame["income"] = random.random(1500)
    frame["score"] = frame["income"] + 0.2 * (frame["sex"] == "M")
    plan = plan.replace(features=["income"], outcome=None)
    assert "switched on" in run_audit(frame, plan, only=["stand_in_risk"]).skipped["stand_in_risk"]
    plan = plan.replace(model={"stand_in": True})
    audit = run_audit(frame, plan, only=["stand_in_risk", DR])
    sex, race = (audit.find("stand_in_risk", "all_groups", name) for name in ("sex", "race"))
    assert sex.value == pytest.approx(0.2, abs=0.03)
    assert race.value < 0.01
    assert sex.extra["shuffled"] < sex.value / 2
    assert sex.extra["agreement"] > 0.98
    assert "not the audited system" in sex.note
    assert DR in audit.skipped
    assert run_audit(frame[::-1], plan, only=["stand_in_risk"]).results == audit.results
