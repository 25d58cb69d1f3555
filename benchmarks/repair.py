"""FairSHAP and the other remedies on real files: time and memory, the table of figures, and other seeds.

python -m benchmarks.repair [table | seeds]
"""

import sys
from functools import partial
from pathlib import Path

import pandas as pd
from sklearn.model_selection import KFold, cross_val_score
from xgboost import XGBClassifier

from benchmarks.costs import peak_gb, timed
from benchmarks.real_files import real_file
from benchmarks.tables import show
from fairdash import Audit, Plan, run_audit
from fairdash.formatting import format_value
from fairdash.metrics.alternatives.remedies import REMEDIES, REPAIR_METRICS

SEEDS = 10

GERMAN = ["Age", "Job", "Housing", "Saving accounts", "Checking account", "Credit amount", "Duration", "Purpose"]
RECORD = ["priors_count", "juv_fel_count", "juv_misd_count", "juv_other_count", "c_charge_degree"]
ADULT = ["age", "workclass", "education", "education_num", "marital_status", "occupation", "relationship"]
ADULT += ["capital_gain", "capital_loss", "hours_per_week", "native_country"]


def case(file: str, attribute: str, reference: str, features: list[str], outcome: str, yes: str) -> tuple[Path, Plan]:
    return real_file(file), Plan(
        protected=[attribute],
        positive_is="adverse" if file == "compas.csv" else "favourable",
        features=features,
        outcome={"column": outcome, "positive": [yes]},
        attributes={attribute: {"reference": reference}},
    )


CASES = {
    "German credit, sex": case("german-credit.csv", "Sex", "male", GERMAN, "Risk", "good"),
    "COMPAS, sex": case("compas.csv", "sex", "Male", [*RECORD, "age", "race"], "two_year_recid", "1"),
    "COMPAS, race": case("compas.csv", "race", "Caucasian", [*RECORD, "age", "sex"], "two_year_recid", "1"),
    "Adult, sex": case("adult-scored.csv", "sex", "Male", [*ADULT, "race"], "income", ">50K"),
    "Adult, race": case("adult-scored.csv", "race", "White", [*ADULT, "sex"], "income", ">50K"),
    "COMPAS, sex, record only": case("compas.csv", "sex", "Male", RECORD, "two_year_recid", "1"),
}


def plain_cross_validation(path: Path, plan: Plan) -> None:
    """The least that anyone would do: five folds of one unchanged model."""
    assert plan.outcome
    people = pd.read_csv(path)
    inputs = pd.get_dummies(people[[*plan.features, *plan.protected]]).to_numpy(float)
    outcome = people[plan.outcome.column].astype(str).isin(plan.outcome.positive)
    cross_val_score(XGBClassifier(), inputs, outcome, cv=KFold(5, shuffle=True, random_state=0))


def speed() -> None:
    # The neighbour search is compiled on first use, which is not what is being timed.
    run_audit(*CASES["German credit, sex"], only=["fairshap_edits"])
    rows = []
    for name in ("German credit, sex", "COMPAS, sex", "Adult, sex"):
        ours, _ = timed(partial(run_audit, *CASES[name], only=REPAIR_METRICS))
        peer, _ = timed(partial(plain_cross_validation, *CASES[name]))
        rows.append([name, f"{ours:.1f} s, {peak_gb():.2f} GB", f"{peer:.1f} s", f"{ours / peer:.0f}× the time"])
    show(["File", "Every remedy", "One XGBoost model, five folds", "Ratio"], rows)


def table() -> None:
    keys, rows = [key for key in REPAIR_METRICS if key not in ("repair_widest_gap", "fairshap_edits")], []
    for name in list(CASES)[:-1]:
        audit = run_audit(*CASES[name], only=keys)
        for remedy, title in REMEDIES.items():
            figures = [audit.select(key, remedy)[0] for key in keys]
            rows.append([name, title, *(f"{format_value(f.value)} ± {f.extra['deviation']:.3f}" for f in figures)])
    show(["File", "Remedy", *keys], rows)


def _fairshap_effect(audit: Audit) -> tuple[float, float]:
    shift, accuracy = ({f.form: f.value or 0.0 for f in audit.select(key)} for key in ("score_shift", "accuracy"))
    return 100 * (1 - shift["repaired"] / shift["baseline"]), 100 * (accuracy["repaired"] - accuracy["baseline"])


def seeds() -> None:
    rows = []
    for name in ("German credit, sex", "COMPAS, sex", "COMPAS, sex, record only"):
        path, plan = CASES[name]
        audits = (run_audit(path, plan.replace(seed=seed), only=["accuracy", "score_shift"]) for seed in range(SEEDS))
        falls, changes = zip(*map(_fairshap_effect, audits), strict=True)
        rows.append([name, f"{min(falls):.0f}% to {max(falls):.0f}%", f"{min(changes):+.1f} to {max(changes):+.1f}"])
    show(["File", f"Fall in score shift, seeds 0 to {SEEDS - 1}", "Change in accuracy, points"], rows)


if __name__ == "__main__":
    {"speed": speed, "table": table, "seeds": seeds}[sys.argv[1] if sys.argv[1:] else "speed"]()
