"""Do the intervals cover, are false alarms rare, and are real gaps found? Simulated at COMPAS's race × sex sizes.

Everything is seeded, so the figures in docs/validation.md can be reproduced exactly.
"""

import argparse
import itertools
from collections import Counter, defaultdict
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.tables import show
from fairdash import Audit, Plan, run_audit
from fairdash.findings import Finding
from fairdash.stats.gaps.parity import FORMS, binarised_gap, multi_valued_gaps
from fairdash.stats.inference.counts import Tally
from fairdash.stats.inference.intervals import Interval, difference_interval, ratio_interval, wilson
from fairdash.stats.like_with_like.strata import compare_within_strata, conditional_gap

# Six races, A to F, by two sexes, female then male. The reference is race B's men.
SIZES = np.array([652, 3044, 567, 1887, 103, 534, 67, 310, 2, 30, 4, 14])
REFERENCE, MIN_GROUP_SIZE = 3, 30
OTHERS = np.arange(len(SIZES)) != REFERENCE
TRUE_RATES = {
    "No gap": np.full(12, 0.46),
    "Wide gaps": np.array([0.5, 0.6, 0.4, 0.33, 0.16, 0.33, 0.16, 0.22, 0.2, 0.27, 0.7, 0.65]),
    "Rare decision, no gap": np.full(12, 0.03),
}
PLAN = Plan(
    protected=["race", "sex", "age"],
    intersections=[["race", "sex"]],
    features=["priors", "charge", "county"],
    strata=["charge"],
    positive_is="adverse",
    decision={"column": "flagged", "positive": [1]},
    outcome={"column": "reoffended", "positive": [1]},
    attributes={"race": {"reference": "B"}},
)
# With those that they bring, every measure from which a clear gap in decisions can be drawn without the model.
MEASURES = [
    "positive_rate",
    "stratified_difference",
    "hidden_subgroup",
]


def true_gaps(rates: np.ndarray) -> dict[str, float]:
    counted = rates[SIZES >= MIN_GROUP_SIZE]
    from_overall = np.abs(counted - np.average(rates, weights=SIZES))
    pairs = [abs(first - second) for first, second in itertools.combinations(counted, 2)]
    binarised = abs(rates[REFERENCE] - np.average(rates[OTHERS], weights=SIZES[OTHERS]))
    return dict(
        zip(FORMS, [binarised, from_overall.max(), from_overall.mean(), max(pairs), np.mean(pairs)], strict=True)
    )


def covers(interval: Interval, truth: np.ndarray | float) -> np.ndarray:
    """Whether each interval that is defined holds the truth."""
    low, high = np.atleast_1d(interval.low), np.atleast_1d(interval.high)
    return ((low - 1e-12 <= truth) & (truth <= high + 1e-12))[~np.isnan(low)]


def coverage(rates: np.ndarray, runs: int, rng: np.random.Generator) -> dict[str, float]:
    truth, seen = true_gaps(rates), defaultdict(list)
    differences = rates - rates[REFERENCE]
    # The strata's rates lie a fixed step apart in every group, so like-with-like differences are the plain ones.
    by_stratum = np.array([SIZES // 3, SIZES - SIZES // 3])
    stratum_rates = rates + rates.min() * np.array([[-0.5], [0.25]])
    for run in range(runs):
        tally = Tally(rng.binomial(SIZES, rates), SIZES)
        table = (*tally.take(OTHERS), *tally.take(REFERENCE))
        seen["A group's rate"].extend(covers(wilson(*tally), rates))
        seen["Difference from the reference"].extend(covers(difference_interval(*table), differences[OTHERS]))
        seen["Ratio to the reference"].extend(covers(ratio_interval(*table), rates[OTHERS] / rates[REFERENCE]))
        gaps = {"binarised": binarised_gap([tally], REFERENCE, run), **multi_valued_gaps([tally], MIN_GROUP_SIZE, run)}
        for form, gap in gaps.items():
            seen[f"Gap, `{form}`"].extend(covers(gap, truth[form]))
        stratified = Tally(rng.binomial(by_stratum, stratum_rates), by_stratum)
        within = compare_within_strata(stratified, REFERENCE).difference
        seen["Like-with-like difference"].extend(covers(within, differences))
        largest, counted = conditional_gap(stratified, REFERENCE, MIN_GROUP_SIZE, run)
        seen["Conditional statistical parity"].extend(covers(largest, np.abs(differences[counted]).max()))
        seen["(`max_pairwise` within its chance level)"].append(
            gaps["max_pairwise"].value <= gaps["max_pairwise"].chance
        )
    return {figure: float(np.mean(hits)) for figure, hits in seen.items()}


Planted = Callable[[pd.DataFrame], pd.Series | float]


def audit_of(rng: np.random.Generator, planted: Planted, leniency: float = 0.0) -> Audit:
    """A system that looks only at priors and charge, which no group has more of, plus whatever is planted."""
    cell = np.repeat(np.arange(len(SIZES)), SIZES)
    people = pd.DataFrame(
        {
            "race": pd.Categorical.from_codes(cell // 2, list("ABCDEF")),
            "sex": pd.Categorical.from_codes(cell % 2, ["female", "male"]),
            "age": pd.Categorical.from_codes(rng.choice(3, len(cell), p=[0.2, 0.6, 0.2]), ["young", "middle", "old"]),
            "priors": rng.geometric(0.25, len(cell)) - 1,
            "charge": pd.Categorical.from_codes(rng.binomial(1, 0.65, len(cell)), ["minor", "felony"]),
            "county": pd.Categorical.from_codes(rng.integers(0, 4, len(cell)), ["north", "east", "south", "west"]),
        }
    )
    risk = -1 + 0.18 * people["priors"] + 0.4 * (people["charge"] == "felony")
    people["reoffended"] = (rng.random(len(cell)) < expit(risk)).astype(int)
    people["flagged"] = (rng.random(len(cell)) < expit(risk - leniency) + planted(people)).astype(int)
    return run_audit(people, PLAN.replace(seed=int(rng.integers(2**31))), only=MEASURES)


def clear_gaps(audit: Audit) -> list[Finding]:
    """A warning that names a group says that its overall gap is clear but fades, so it counts as one."""
    return [f for f in audit.findings if f.kind == "clear gap" or (f.kind == "warning" and f.group)]


def false_alarms(runs: int, rng: np.random.Generator, leniency: float) -> Counter[str]:
    alarms: Counter[str] = Counter()
    for _ in range(runs):
        audit = audit_of(rng, lambda people: 0.0, leniency)
        adverse = np.array([row.value for row in audit.select("positive_rate", attribute="race × sex")])
        alarms["clear"] += bool(clear_gaps(audit))
        alarms["naive"] += bool((1 - adverse).min() < 0.8 * (1 - adverse).max())
    return alarms


def found(runs: int, rng: np.random.Generator, planted: Planted, section: str, *words: str) -> float:
    def is_it(finding: Finding) -> bool:
        return finding.section == section and all(word in (finding.group or "") for word in words)

    return float(np.mean([any(map(is_it, clear_gaps(audit_of(rng, planted)))) for _ in range(runs)]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000, help="draws per case; a tenth as many for planted gaps")
    runs = parser.parse_args().runs
    streams = iter(np.random.default_rng(0).spawn(20))

    columns = [coverage(rates, runs, next(streams)) for rates in TRUE_RATES.values()]
    show(["95% interval of", *TRUE_RATES], [[name, *(f"{c[name]:.1%}" for c in columns)] for name in columns[0]])

    rows = []
    for system, leniency, audits in (("About half flagged", 0.0, runs), ("About 4% flagged", 3.3, runs // 2)):
        alarms = false_alarms(audits, next(streams), leniency)
        rows.append([system, f"{audits:,}", *(f"{alarms[kind] / audits:.1%}" for kind in ("clear", "naive"))])
    show(["System with no disparity", "Audits", "Any clear gap", "Some race × sex cell under four-fifths"], rows)

    def subgroup(people: pd.DataFrame) -> pd.Series:
        return (people["sex"] == "female") & (people["county"] == "east")

    cases: dict[str, tuple[Planted, tuple[str, ...]]] = {
        "Race A (3,696 people), 6 points": (lambda p: 0.06 * (p["race"] == "A"), ("parity", "A")),
        "Race C (637 people), 10 points": (lambda p: 0.10 * (p["race"] == "C"), ("parity", "C")),
        "Race E (32 people), 20 points": (lambda p: 0.20 * (p["race"] == "E"), ("parity", "E")),
        "Women in one county (about 350), 30 points": (lambda p: 0.3 * subgroup(p), ("subgroups", "female", "east")),
        "Women in one county (about 350), 20 points": (lambda p: 0.2 * subgroup(p), ("subgroups", "female", "east")),
    }
    rows = [
        [name, str(runs // 10), f"{found(runs // 10, next(streams), planted, *signs):.0%}"]
        for name, (planted, signs) in cases.items()
    ]
    show(["Flagged more often", "Audits", "Reported as a clear gap, naming the group"], rows)


if __name__ == "__main__":
    main()
