"""Four rates with intervals for three attributes and an intersection, beside Fairlearn's MetricFrame without them."""

import argparse
import time

import numpy as np
import pandas as pd
from fairlearn.metrics import MetricFrame, false_positive_rate, selection_rate, true_positive_rate
from sklearn.metrics import precision_score

from benchmarks.costs import timed
from benchmarks.tables import show
from fairdash import Plan, run_audit

PEERS = {
    "positive_rate": selection_rate,
    "true_positive_rate": true_positive_rate,
    "false_positive_rate": false_positive_rate,
    "precision": precision_score,
}
PLAN = Plan(
    protected=["race", "sex", "age"],
    intersections=[["race", "sex"]],
    positive_is="adverse",
    decision={"column": "decision", "positive": [1]},
    outcome={"column": "outcome", "positive": [1]},
)


def people(rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    outcome = rng.integers(0, 2, rows)
    return pd.DataFrame(
        {
            "race": rng.choice([f"race {letter}" for letter in "ABCDEF"], rows, p=[0.5, 0.3, 0.1, 0.05, 0.03, 0.02]),
            "sex": rng.choice(["female", "male"], rows),
            "age": rng.choice(["young", "middle", "old"], rows),
            "decision": (rng.random(rows) < 0.3 + 0.4 * outcome).astype(int),
            "outcome": outcome,
        }
    )


def fairlearn_rates(frame: pd.DataFrame, plan: Plan) -> dict[str, pd.DataFrame]:
    return {
        " × ".join(columns): MetricFrame(
            metrics=PEERS, y_true=frame["outcome"], y_pred=frame["decision"], sensitive_features=frame[list(columns)]
        ).by_group
        for columns in (*([name] for name in plan.protected), *plan.intersections)
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    frame = people(parser.parse_args().rows)
    run_audit(frame.head(1000), PLAN, only=PEERS)
    ours, audit = timed(lambda: run_audit(frame, PLAN, only=PEERS), clock=time.process_time)
    peer, by_group = timed(lambda: fairlearn_rates(frame, PLAN), clock=time.process_time)
    for result in audit.results:
        group = tuple(result.group.split(" × ")) if " × " in result.group else result.group
        assert np.isclose(result.value, by_group[result.attribute].loc[group, result.metric]), result
    row = [f"{len(frame):,}", f"{ours:.2f} s", f"{peer:.1f} s", f"{peer / ours:.0f}× faster"]
    show(["Rows", "Ours", "Fairlearn", "Ratio"], [row])


if __name__ == "__main__":
    main()
