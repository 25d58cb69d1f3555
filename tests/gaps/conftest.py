import pandas as pd
import pytest

from fairdash import run_audit
from fairdash.metrics.gaps import impact, local_law_144, parity, rates, subgroups
from fairdash.metrics.like_with_like import strata

GROUP_METRICS = [
    metric.key for family in (rates, parity, impact, local_law_144, strata, subgroups) for metric in family.METRICS
]


@pytest.fixture(scope="session")
def audit_groups():
    """Run every group measure, by default on the columns "group" and "decision", where 1 is favourable."""

    def run(table, **keys):
        plan = {
            "protected": ["group"],
            "positive_is": "favourable",
            "decision": {"column": "decision", "positive": [1]},
        }
        return run_audit(pd.DataFrame(table) if isinstance(table, dict) else table, plan | keys, only=GROUP_METRICS)

    return run


@pytest.fixture(scope="session")
def audit_counts(audit_groups):
    """The same for rows of (*labels, people with the positive decision, people)."""

    def run(rows, columns=("group",), **keys):
        lines = [
            (*labels, decision, n) for *labels, hits, size in rows for decision, n in ((1, hits), (0, size - hits))
        ]
        return audit_groups(pd.DataFrame(lines, columns=[*columns, "decision", "people"]), count="people", **keys)

    return run


@pytest.fixture(scope="session")
def compas(shared, audit_groups):
    return audit_groups(
        shared / "compas.csv",
        protected=["race", "sex", "age_cat"],
        intersections=[["race", "sex"]],
        positive_is="adverse",
        decision=None,
        score={"column": "decile_score", "cutoff": 5},
        outcome={"column": "two_year_recid", "positive": [1]},
        attributes={"race": {"reference": "Caucasian"}},
    )


@pytest.fixture(scope="session")
def berkeley(shared, audit_groups):
    decision = {"column": "Admit", "positive": ["Admitted"]}
    return audit_groups(
        shared / "berkeley-counts.csv", protected=["Gender"], decision=decision, count="Freq", strata=["Dept"]
    )


@pytest.fixture(scope="session")
def hmda(shared, audit_groups):
    return audit_groups(
        shared / "hmda-2024.csv",
        protected=["derived_race"],
        positive_is="adverse",
        decision={"column": "action_taken", "positive": [3], "negative": [1, 2]},
        strata=["loan_purpose"],
        attributes={"derived_race": {"reference": "White", "unknown": ["Race Not Available"]}},
    )
