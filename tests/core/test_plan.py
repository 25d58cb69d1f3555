import pytest

from fairdash import InputError, Plan

BASE = {"protected": ["race", "sex"], "positive_is": "adverse", "score": {"column": "risk", "cutoff": 5}}


def test_a_plan_survives_toml_with_awkward_names():
    name = 'płeć "a.b"\n=1+1'
    plan = Plan(
        **BASE | {"protected": [name, "sex"]},
        intersections=[[name, "sex"]],
        attributes={name: {"reference": 1, "names": {"1": "Male"}, "unknown": ["?"]}},
        filter={"year": [2024]},
        limits=[{"metric": "impact_ratio", "min": 0.8}],
    )
    assert Plan.from_toml(plan.to_toml()) == plan
    assert Plan.from_toml(plan.to_toml().encode("utf-8-sig")) == plan
    assert plan.attributes[name].reference == "1" and plan.filter["year"] == ("2024",)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"protcted": ["race"]}, "Did you mean “protected”"),
        ({"score": {"column": "risk", "seed": 1}}, "top-level keys go above"),
        ({"protected": []}, "at least one protected"),
        ({"protected": ["race", "race"]}, "listed twice"),
        ({"protected": ["risk"]}, "cannot also be a protected attribute"),
        ({"features": ["race"]}, "cannot also be a feature"),
        ({"positive_is": "good"}, "favourable"),
        ({"intersections": [["race", "age"]]}, "not a protected attribute"),
        ({"intersections": [["race"]]}, "two or more"),
        ({"attributes": {"race": {"bands": [45, 25]}}}, "must rise"),
        ({"score": {"column": "risk", "cutoff": float("nan")}}, "cutoff"),
        ({"model": {"file": "m.json", "stand_in": True}}, "takes one of"),
        ({"limits": [{"metric": "ks"}]}, "needs a min"),
        ({"local_law_144": {"sex": "sex", "race": "race", "exclude_under_2_percent": True}}, "reason"),
        ({"format": 4}, "format 4"),
    ],
)
def test_a_fault_is_named(keys, words):
    with pytest.raises(InputError, match=words):
        Plan(**BASE | keys)


def test_the_direction_of_a_decision_is_never_assumed():
    with pytest.raises(InputError, match="favourable or adverse"):
        Plan(protected=["race"], score={"column": "risk"})


def test_damaged_and_absent_plan_files_get_a_message(tmp_path):
    with pytest.raises(InputError, match="line 2"):
        Plan.from_toml('protected = ["a"]\npositive_is = adverse')
    with pytest.raises(InputError, match="cannot be opened"):
        Plan.load(tmp_path / "absent.toml")
