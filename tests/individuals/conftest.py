import numpy as np
import pandas as pd
import pytest

from fairdash.plan import Plan


def lending_rule(rows):
    """Uses sex, race and age directly, so every swap can be worked out by hand."""
    by_race = rows["race"].astype(str).map({"A": 0.0, "B": -0.15, "C": 0.05}).fillna(0)
    return 0.005 * rows["income"] + 0.1 * (rows["sex"] == "M") + by_race + 0.002 * rows["age"]


@pytest.fixture(scope="session")
def rule():
    return lending_rule


@pytest.fixture
def people():
    random = np.random.default_rng(0)
    size = 200
    frame = pd.DataFrame(
        {
            "sex": random.choice(["F", "M"], size),
            "race": random.choice(["A", "B", "C"], size, p=[0.5, 0.3, 0.2]),
            "age": random.integers(18, 80, size),
            "income": random.uniform(20, 120, size).round(3),
            "job": random.choice(["clerk", "cook", "nurse"], size),
        }
    )
    frame["score"] = lending_rule(frame)
    frame["repaid"] = (frame["score"] + random.normal(0, 0.1, size) > 0.5).astype(int)
    return frame


@pytest.fixture
def plan():
    return Plan(
        protected=["sex", "race"],
        positive_is="favourable",
        features=["age", "income", "job"],
        score={"column": "score", "cutoff": 0.5},
        outcome={"column": "repaid", "positive": [1]},
    )


@pytest.fixture(scope="session")
def by_hand():
    def risk(frame, column, decide, values=None):
        """Discriminative risk over every other value, with no help from fairdash."""
        values = sorted(set(frame[column])) if values is None else values
        own = np.asarray(decide(frame))
        changes = sum(np.asarray(decide(frame.assign(**{column: value}))) != own for value in values)
        return changes.mean() / (len(values) - 1)

    return risk
