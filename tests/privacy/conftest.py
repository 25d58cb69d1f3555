"""One invented hiring file with many kinds of input."""

import numpy as np
import pandas as pd
import pytest

from fairdash import Plan, run_audit
from fairdash.metrics.registry import METRICS

REGIONS = {"North": 230, "South": 150, "West": 90, "East": 11, "Isle": 7}


def applicants():
    random = np.random.default_rng(5)
    region = np.repeat(list(REGIONS), list(REGIONS.values()))
    size = len(region)
    people = pd.DataFrame({"region": region, "sex": random.choice(["F", "M"], size)})
    people["job"] = random.choice(["Cook", "Driver", "Nurse"], size)
    people["site"] = random.choice(["Dock", "Mill"], size)
    people["applied"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 366, size), "D")
    people["years"] = (random.gamma(4, 2, size) + 2 * (region == "North")).round(3)
    people["test"] = random.normal(50, 10, size).round(3)
    people["score"] = scored(people)
    people["rival"] = (people["score"] + random.normal(0, 0.1, size)).clip(0, 1).round(6)
    people["good"] = (random.random(size) < 0.2 + 0.6 * people["score"]).astype(int)
    people["sales"] = (100 * people["score"] + random.normal(0, 20, size)).round(2)
    people["reached"] = np.select([people["score"] >= 0.5, people["score"] >= 0.25], ["Hired", "Seen"], "Applied")
    people["applied"] = people["applied"].dt.strftime("%Y-%m-%d")
    return people


def scored(people):
    index = (people["years"].astype(float) - 9) / 4 + (people["test"].astype(float) - 50) / 10
    return (1 / (1 + np.exp(0.9 * (people["region"] == "South") - index))).round(6)


KEYS = {
    "protected": ["region", "sex"],
    "positive_is": "favourable",
    "features": ["years", "test"],
    "strata": ["site"],
    "controls": ["years"],
    "score": {"column": "score", "cutoff": 0.5},
    "outcome": {"column": "good", "positive": ["1"]},
    "other_outcomes": [{"column": "sales", "kind": "numeric"}],
    "other_scores": [{"column": "rival", "cutoff": 0.5}],
    "attributes": {"region": {"influences": ["years"]}},
    "local_law_144": {"sex": "sex", "race": "region"},
    "segments": {"by": ["job"]},
    "stages": [
        {"name": "Interview", "column": "reached", "positive": ["Seen", "Hired"]},
        {"name": "Offer", "column": "reached", "positive": ["Hired"]},
    ],
    "repair": {"folds": 2},
    "limits": [{"metric": "impact_ratio", "form": "vs_reference", "min": 0.8}],
    "report": {"suppress_below": 10, "date": "2025-01-31"},
}


@pytest.fixture(scope="session")
def people():
    return applicants()


FEW_KEYS = {"protected": ["region"], "positive_is": "favourable", "report": KEYS["report"]}
PLANS = {
    "decisions": KEYS,
    "amounts": FEW_KEYS
    | {
        "score": {"column": "pay", "unit": "$", "cutoff": 1400},
        "strata": ["site"],
        "controls": ["years"],
        "weight": "weight",
        "segments": {"by": ["applied"], "period": "quarter", "change_on": "2024-07-01"},
    },
}


@pytest.fixture(scope="session")
def audit_of():
    """Audit a frame like `people` under one of the plans, with the measures that fit no model."""

    def audit(frame, name):
        frame = frame.assign(pay=1000 + 900 * frame.score, weight=1 + frame.index % 3)
        only = [metric.key for metric in METRICS if metric.pace == "quick" and not metric.fitted]
        return run_audit(frame, Plan(**PLANS[name]), only=only)

    return audit
