"""Whatever the table, every measure gives a value or a reason, and neither row order nor names change a figure."""

import re

import numpy as np
import pandas as pd
import pytest

from fairdash import Audit, InputError, Plan, run_audit
from fairdash.export.documents.report import report_document
from fairdash.metrics.registry import METRICS

EVERY_MEASURE = [metric.key for metric in METRICS]
PLAN = Plan(
    protected=["group", "sex"],
    positive_is="favourable",
    features=["skill", "area"],
    intersections=[["group", "sex"]],
    strata=["area"],
    min_group_size=5,
    score={"column": "score", "cutoff": 0.5},
    other_scores=[{"column": "rival", "cutoff": 0.5}],
    outcome={"column": "outcome", "positive": ["1"]},
    attributes={"group": {"reference": "a", "influences": ["skill"]}, "sex": {"reference": "F"}},
    local_law_144={"sex": "sex", "race": "group"},
    repair={"folds": 2},
)
# These learn from random folds or halves, so they are estimates rather than exact figures.
LEARNED = ("r2_prot", "recoverability", "residual", "changed_decisions", "hidden_subgroup", "stand_in_risk")


def model(rows):
    return np.clip(rows["skill"].astype(float).fillna(0) / 10 + 0.1 * (rows["sex"] == "M"), 0, 1).to_numpy()


def people(seed, size=60):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "group": ["a", "b", *random.choice(list("abc"), size - 2)],
            "sex": ["F", "M", *random.choice(["F", "M"], size - 2)],
            "skill": random.integers(0, 10, size),
            "area": random.choice(["north", "south"], size),
            "outcome": [1, 0, *random.integers(0, 2, size - 2)],
            "rival": random.random(size).round(2),
        }
    )
    return frame.assign(score=model(frame))


ODDITIES = {
    "two rows": lambda table: table.head(2),
    "constant scores": lambda table: table.assign(score=0.7, rival=0.1),
    "all ties": lambda table: table.assign(score=0.5, skill=3, area="north"),
    "infinities": lambda table: table.assign(score=np.resize([np.inf, 0.2, -np.inf, 0.9, 0.4], len(table))),
    "huge scores": lambda table: table.assign(score=table["score"] * 1e300, skill=table["skill"] * 1e300),
    "empty cells of an intersection": lambda table: table.assign(sex=np.where(table["group"] == "a", "F", "M")),
    "a group with no scores": lambda table: table.assign(score=table["score"].where(table["group"] != "b")),
    "a reference with no outcomes": lambda table: table.assign(
        outcome=table["outcome"].where(table["group"] != "a").astype("Int64")
    ),
    "one-class outcomes": lambda table: table.assign(outcome=1),
    "no feature values": lambda table: table.assign(skill=table["skill"].where(table.index == 0), area=None),
    "a group of one": lambda table: table.assign(group=["a", "b", *["a"] * (len(table) - 2)]),
}


def assert_sound(audit):
    assert sorted([*audit.computed, *audit.skipped]) == sorted(EVERY_MEASURE)
    assert all(audit.skipped.values())
    for row in audit.results:
        assert row.value is not None or row.note, row
        assert row.p is None or 0 <= row.p <= 1, row
        assert row.low is None or row.high is None or row.low <= row.high + 1e-12, row
    assert Audit.from_json(audit.to_json()) == audit
    assert report_document(audit).chapters


@pytest.mark.parametrize(("seed", "oddity"), list(enumerate(ODDITIES)))
def test_every_measure_gives_a_value_or_a_reason(seed, oddity):
    assert_sound(run_audit(ODDITIES[oddity](people(seed)), PLAN.replace(model={"stand_in": True}), only=EVERY_MEASURE))


@pytest.mark.parametrize("oddity", ["two rows", "empty cells of an intersection", "one-class outcomes"])
def test_the_same_holds_with_a_live_model(oddity):
    table = ODDITIES[oddity](people(1))
    audit = run_audit(table.assign(score=model(table)), PLAN, model, EVERY_MEASURE)
    assert audit.select("discriminative_risk")
    assert_sound(audit)


def test_one_row_is_refused_with_the_reason():
    with pytest.raises(InputError, match="one group"):
        run_audit(people(0).head(1), PLAN)


@pytest.mark.parametrize("seed", range(3))
def test_row_order_and_group_names_change_no_exact_figure(seed):
    exact = [metric.key for metric in METRICS if metric.pace != "on request" and not metric.key.startswith(LEARNED)]
    table, names = people(seed, 150), {"a": "z", "b": "None", "c": "1"}
    shuffled = table.sample(frac=1, random_state=seed).replace({"group": names})
    renamed = PLAN.to_dict()["attributes"] | {"group": {"reference": "z", "influences": ["skill"]}}

    def figures(audit, names):
        def rename(group):
            return re.sub(r"\b[abc]\b", lambda name: names.get(name[0], name[0]), group or "")

        rows = [row for row in audit.results if row.form != "residual"]
        return {(*row.key[:3], rename(row.group), row.key.scope): row.value for row in rows}

    before = figures(run_audit(table, PLAN, model, exact), names)
    after = figures(run_audit(shuffled, PLAN.replace(attributes=renamed), model, exact), {})
    assert len(before) > 300
    assert after == pytest.approx(before, abs=1e-9)
