import json
import math

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from fairdash import InputError, run_audit
from fairdash.stats.individuals.distance_measures import harmonic_fairness
from fairdash.stats.individuals.neighbours.approximate import accele_dist
from fairdash.stats.individuals.neighbours.points import Points
from fairdash.views.blocks import Notice
from fairdash.views.individuals.hfm import HFM

DISTANCES = ("max_outcome", "max_decision", "mean_outcome", "mean_decision")
FEATURES = ["income", "years", "job"]


def people(size=400, seed=0, classes=2):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "race": random.choice(list("abcd"), size, p=[0.5, 0.3, 0.15, 0.05]),
            "sex": random.choice(list("FM"), size),
            "income": random.lognormal(10, 1, size).round(),
            "years": random.integers(5, size=size).astype(float),
            "job": random.choice(list("pqrstu"), size),
            "decision": random.integers(classes, size=size),
            "outcome": random.integers(classes, size=size),
        }
    )


def audited(frame, multiclass=False, **keys):
    label = {"multiclass": True} if multiclass else {"positive": [1]}
    plan = {"protected": ["race", "sex"], "positive_is": "favourable", "features": FEATURES}
    plan |= {role: {"column": role, **label} for role in ("decision", "outcome")}
    return run_audit(frame, plan | keys, only=["hfm", "hfm_distance"])


def brute_force(frame, groups, label):
    numbers = frame[["income", "years"]].fillna(frame[["income", "years"]].median())
    scaled = (numbers - numbers.min()) / (numbers.max() - numbers.min())
    points = np.column_stack(
        [scaled, pd.get_dummies(frame["job"], dummy_na=True), pd.get_dummies(frame[label]) * 0.5**0.5]
    )
    distances = cdist(points, points)
    return np.where(np.equal.outer(groups.to_numpy(object), groups.to_numpy(object)), np.inf, distances).min(axis=1)


@pytest.mark.parametrize("classes", [2, 4])
def test_every_figure_matches_brute_force_with_gaps_in_the_data(classes):
    frame = people(classes=classes)
    for column, rows in {"race": 7, "income": 11, "job": 13, "decision": 37, "outcome": 41}.items():
        frame[column] = frame[column].mask(frame.index % rows == 3)
    audit = audited(frame, multiclass=classes > 2, attributes={"race": {"reference": "b"}})
    expected = {}
    for name, reference in (("race", "b"), ("sex", audit.grouping("sex").reference)):
        kept = frame.dropna(subset=[name, "decision", "outcome"])
        table = audit.detail("hfm_groups", name).set_index("group")
        for label in ("outcome", "decision"):
            each = pd.Series(brute_force(kept, kept[name], label), kept.index)
            assert audit.find("hfm_distance", f"max_{label}", name).extra["row"] == each.idxmax() + 1
            for kind in ("max", "mean"):
                expected[name, f"{kind}_{label}"] = each.agg(kind)
                assert table[f"{kind}_{label}"].to_dict() == pytest.approx(each.groupby(kept[name]).agg(kind).to_dict())
        binarised = [brute_force(kept, kept[name] == reference, label).max() for label in ("decision", "outcome")]
        assert audit.find("hfm", "previous", name).value == pytest.approx(binarised[0] / binarised[1] - 1)
        assert audit.find("hfm", "average", name).n == len(kept)
        assert f"income ({kept['income'].isna().sum()} rows)" in audit.find("hfm", "average", name).note
    for form in DISTANCES:
        expected[None, form] = (np.max if "max" in form else np.mean)([expected["race", form], expected["sex", form]])
    assert {(row.attribute, row.form): row.value for row in audit.select("hfm_distance")} == pytest.approx(expected)
    for name in ("race", "sex", None):
        for form, kind in (("maximal", "max"), ("average", "mean")):
            ratio = expected[name, f"{kind}_decision"] / expected[name, f"{kind}_outcome"]
            assert audit.find("hfm", form, name).value == pytest.approx(math.log10(ratio))
    assert audit.find("hfm", "previous", None) is None


def test_row_order_and_group_names_change_no_digit():
    frame = people(3000)
    changed = frame.sample(frac=1, random_state=1).replace({"race": {"a": "z", "d": "A"}})
    assert [row.value for row in audited(changed).results] == [row.value for row in audited(frame).results]


def test_small_cases(shared):
    for case in json.loads((shared / "small-cases.json").read_text())["hfm"]:
        features = pd.DataFrame(case["features"]).add_prefix("x")
        frame = features.assign(**case["protected"], decision=case["decision"], outcome=case["outcome"])
        references = {name: {"reference": group} for name, group in case["reference"].items()}
        audit = audited(frame, protected=list(references), features=list(features), attributes=references)
        found = {row.form: row.value for row in audit.results if row.attribute is None}
        previous = {row.attribute: row.value for row in audit.select("hfm", "previous")}
        assert previous == pytest.approx(case["expected"].pop("previous")), case["name"]
        assert found == pytest.approx(case["expected"]), case["name"]


def test_adult(shared):
    frame = pd.read_csv(shared / "adult-scored.csv")
    features = list(frame.columns.drop(["race", "sex", "income", "score"]))
    outcome = {"column": "income", "positive": [">50K"]}
    audit = audited(frame, features=features, decision=None, score={"column": "score", "cutoff": 0.5}, outcome=outcome)
    expected = {
        "sex": [0, 0, -0.006058, 2.662414, 2.662414, 0.988996, 0.975297],
        "race": [-0.026176, -0.011519, -0.014565, 2.561145, 2.494106, 0.523326, 0.506066],
    }
    for name, values in expected.items():
        assert [row.value for row in audit.results if row.attribute == name] == pytest.approx(values, abs=1e-6)


@pytest.mark.parametrize(
    ("outcome", "decision", "expected"),
    [([0, 1, 0, 1], [1, 1, 0, 0], (None, None)), ([1, 1, 0, 0], [0, 1, 0, 1], (-1, None)), ([1] * 4, [0] * 4, (0, 0))],
)
def test_zero_distances(outcome, decision, expected):
    found = harmonic_fairness(decision, list("aabb"), outcome, [0, 1, 0, 1])
    assert (found.previous, found.average) == expected


def test_an_attribute_with_one_labelled_group_is_undefined_and_spares_the_other():
    frame = people()
    audit = audited(frame.assign(outcome=frame["outcome"].where(frame["sex"] == "F")))
    assert "Fewer than two groups" in audit.find("hfm", "average", "sex").note
    assert audit.find("hfm", "average", None).value is None
    assert audit.find("hfm", "average", "race").value is not None
    assert HFM.blocks(audit)


def test_a_reference_group_with_no_outcomes_leaves_only_the_previous_variant_undefined():
    frame = people()
    audit = audited(frame.assign(outcome=frame["outcome"].mask(frame["race"] == "a")))
    assert "reference group" in audit.find("hfm", "previous", "race").note
    assert audit.find("hfm", "maximal", "race").value is not None


def test_the_array_function_agrees_with_the_audit_and_checks_its_input():
    frame = people()
    found = harmonic_fairness(frame["decision"], frame[["race", "sex"]], frame["outcome"], frame[FEATURES])
    assert found.average == pytest.approx(audited(frame).find("hfm", "average").value)
    with pytest.raises(InputError, match="400 rows"):
        harmonic_fairness(frame["decision"], frame["sex"], frame["outcome"], frame[FEATURES].head())


@pytest.mark.parametrize("comparisons", [1, 3])
def test_accele_dist_follows_the_published_steps(comparisons):
    random = np.random.default_rng(0)
    numeric, codes, groups = (
        random.random((200, 2)),
        random.integers(3, size=(200, 1)),
        random.integers(7, size=200) // 3,
    )
    direction = random.uniform(-1, 1, 5)
    one_hot = np.column_stack([numeric, np.eye(3)[codes[:, 0]]])
    line, expected = np.argsort(one_hot @ direction), np.empty(200)
    for place, row in enumerate(line):
        sides = [
            [other for other in side if groups[other] != groups[row]] for side in (line[:place][::-1], line[place:])
        ]
        expected[row] = cdist(one_hot[[row]], one_hot[sides[0][:comparisons] + sides[1][:comparisons]]).min()
    np.testing.assert_allclose(accele_dist(Points.of(numeric, codes), groups, direction, comparisons), expected)


def test_approximations_are_seeded_marked_upper_bounds_that_reach_the_exact_answer():
    frame, quick = people(), {"method": "approximate", "repetitions": 3}
    exact, rough = audited(frame), audited(frame, hfm=quick)
    for bound, truth in zip(rough.select("hfm_distance"), exact.select("hfm_distance"), strict=True):
        assert bound.value >= truth.value
        assert "upper bounds" in bound.note
    assert isinstance(HFM.blocks(rough)[0], Notice)
    assert audited(frame, hfm=quick).results == rough.results != audited(frame, hfm=quick, seed=1).results
    thorough = audited(frame, hfm=quick | {"comparisons": 400})
    assert [row.value for row in thorough.results] == pytest.approx([row.value for row in exact.results])
