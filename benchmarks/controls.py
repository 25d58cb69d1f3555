"""Gaps after controls: speed against statsmodels and pyfixest, and false alarms where there is no gap.

python -m benchmarks.controls [speed | large | level] [RUNS]
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec

import numpy as np
import pandas as pd
from scipy.special import expit
from threadpoolctl import threadpool_limits

from benchmarks.costs import in_fresh_process, peak_gb, timed
from benchmarks.tables import show
from fairdash import Plan, run_audit
from fairdash.findings.judging import judge

ROWS, CONTROLS = 1_000_000, 30
MEASURES = ["adjusted_difference", "adjusted_odds_ratio"]
DENIED = {"decision": {"column": "denied"}}
LARGE = {
    "300 numbers; 30": ((20_000, 300, 2), (20_000, 30, 2)),
    "1,000 groups; 100": ((50_000, 2, 1000), (50_000, 2, 100)),
}


def applications(categorical: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    is_b = random.random(ROWS) < 0.2
    columns, log_odds = {}, 0.4 * is_b - 2
    for index in range(CONTROLS):
        values = random.normal(0.1 * is_b)
        columns[f"x{index}"] = values = np.digitize(values, [-0.7, 0, 0.7]) if index < categorical else values
        log_odds += 0.15 * (-1) ** index * values
    return pd.DataFrame(columns | {"group": is_b.astype(int), "denied": (random.random(ROWS) < expit(log_odds)) * 1})


def cost(side: str, categorical: int) -> tuple[float, float, float]:
    """CPU seconds, the process's peak in GB with its data, and the odds ratio. Ours starts from the raw table.

    Both get one thread, since threads that wait for each other on a busy machine would count against statsmodels.
    """
    threadpool_limits(1)
    people, names = applications(categorical), [f"x{index}" for index in range(CONTROLS)]
    if side == "ours":
        roles = {"decision": {"column": "denied"}, "controls": names, "categorical": names[:categorical]}
        plan = Plan(protected=["group"], positive_is="adverse", **roles)
        run_audit(people[:2000], plan, only=MEASURES)
        seconds, audit = timed(lambda: run_audit(people, plan, only=MEASURES), clock=time.process_time)
        odds = audit.select("adjusted_odds_ratio")[0].value
    else:
        import statsmodels.api as sm

        terms = pd.get_dummies(people[["group", *names]], columns=names[:categorical], drop_first=True, dtype=float)
        terms = sm.add_constant(terms).to_numpy(float)
        seconds, fit = timed(lambda: sm.Logit(people["denied"].to_numpy(), terms).fit(disp=0), clock=time.process_time)
        odds = np.exp(fit.params[1])
    return seconds, peak_gb(), odds


def speed(_: int) -> None:
    rows = []
    for label, categorical in (("30 numbers", 0), ("20 numbers, 10 of four categories", 10)):
        ours, theirs = (in_fresh_process(cost, side, categorical) for side in ("ours", "theirs"))
        sides = [f"{seconds:.1f} s, {peak:.1f} GB" for seconds, peak, _ in (ours, theirs)]
        rows.append([label, *sides, f"{ours[0] / theirs[0]:.2f}", f"{ours[2]:.6f}, {theirs[2]:.6f}"])
    show(["Controls", "Ours", "One statsmodels logit", "Ratio", "Odds ratios"], rows)


def counties(rows: int, numbers: int, groups: int, levels: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    people = pd.DataFrame({f"x{index}": random.normal(size=rows) for index in range(numbers)})
    county, group = random.integers(levels, size=rows), random.integers(groups, size=rows)
    index = people["x0"] + 0.3 * (group == 1) + random.normal(0, 0.5, levels)[county] + random.logistic(size=rows)
    return people.assign(county=county, group=np.char.add("g", group.astype(str)), price=index, denied=(index > 0) * 1)


def adjusted(people: pd.DataFrame, response: str) -> tuple[float, float]:
    """CPU seconds, and the coefficient of group 1."""
    role, form = ({"score": {"column": "price"}}, "score") if response == "price" else (DENIED, "decision")
    roles = role | {"controls": [*people.filter(regex="^x"), "county"], "categorical": ["county"]}
    plan = Plan(protected=["group"], positive_is="adverse", attributes={"group": {"reference": "g0"}}, **roles)
    seconds, audit = timed(lambda: run_audit(people, plan, only=MEASURES), clock=time.process_time)
    lines = audit.detail("group_coefficients", "group")
    return seconds, lines[(lines["form"] == form) & (lines["group"] == "g1")]["coefficient"].item()


def by_pyfixest(people: pd.DataFrame, response: str) -> tuple[float, float]:
    import pyfixest

    fit = pyfixest.feols if response == "price" else partial(pyfixest.feglm, family="logit")
    formula = f"{response} ~ group + x0 + x1 + x2 | county"
    fit(formula, people[people["county"] < 20], vcov="hetero")
    seconds, model = timed(lambda: fit(formula, people, vcov="hetero"), clock=time.process_time)
    return seconds, model.coef()["group[T.g1]"]


def large(_: int) -> None:
    """Each is set beside pyfixest, where that is installed, or beside a tenth of the controls or groups."""
    threadpool_limits(1)
    adjusted(counties(2000, 3, 2, 20), "denied")
    people, rows = counties(500_000, 3, 2, 5000), []
    for response in ("price", "denied"):
        ours = adjusted(people, response)
        theirs = by_pyfixest(people, response) if find_spec("pyfixest") else (np.nan, np.nan)
        rows.append([f"5,000 levels, {response}; pyfixest", ours[0], theirs[0], f"{ours[1]:.6f}, {theirs[1]:.6f}"])
    for label, sizes in LARGE.items():
        rows.append([label, *(adjusted(counties(*size, levels=1), "denied")[0] for size in sizes), ""])
    cells = (
        [label, f"{ours:.1f} s", f"{other:.1f} s", f"{ours / other:.2f}", same] for label, ours, other, same in rows
    )
    show(["Work; beside", "Ours", "Beside", "Ratio", "Coefficients"], cells)


Case = Callable[[np.random.Generator], tuple[pd.DataFrame, dict]]
AMOUNT = {"score": {"column": "y", "unit": "$"}, "controls": ["x", "z"]}
DECISION = {"decision": {"column": "y"}, "controls": ["x", "z"]}


def people_of(random: np.random.Generator, size: int, others: int, shift: float, spread: float = 1) -> pd.DataFrame:
    is_b = np.arange(size + others) < size
    x = random.normal(shift * is_b, np.where(is_b, spread, 1))
    return pd.DataFrame({"group": np.where(is_b, "B", "A"), "x": x, "z": random.normal(size=len(x))})


def skewed(size: int) -> Case:
    def case(random: np.random.Generator) -> tuple[pd.DataFrame, dict]:
        people = people_of(random, size, 1000, shift=0)
        return people.assign(y=np.exp(0.3 * people.x + random.normal(size=len(people)))), AMOUNT

    return case


def rare(size: int, rate: float) -> Case:
    def case(random: np.random.Generator) -> tuple[pd.DataFrame, dict]:
        people = people_of(random, size, 2000, shift=0.3)
        chances = expit(np.log(rate) + 0.7 * people.x)
        return people.assign(y=(random.random(len(people)) < chances) * 1), DECISION

    return case


def curved_amount(random: np.random.Generator) -> tuple[pd.DataFrame, dict]:
    people = people_of(random, 400, 1600, shift=0.5, spread=1.3)
    return people.assign(y=10 + people.x**2 + random.lognormal(0, 0.7, len(people))), AMOUNT


def curved_decision(random: np.random.Generator) -> tuple[pd.DataFrame, dict]:
    people = people_of(random, 400, 1600, shift=-0.8)
    denied = random.random(len(people)) < expit(-1.5 - 1.5 * people.x)
    return people.assign(y=denied * 1, x=np.exp(people.x)), DECISION


def clustered(random: np.random.Generator) -> tuple[pd.DataFrame, dict]:
    people = people_of(random, 20, 400, shift=0.3).assign(person=np.arange(420), w=random.lognormal(0, 0.5, 420))
    people = people.assign(own=random.normal(0, 1.5, 420)).loc[np.repeat(np.arange(420), 4)]
    denied = random.random(len(people)) < expit(-2.5 + 0.7 * people.x + people.own)
    return people.assign(y=denied * 1), DECISION | {"cluster": "person", "weight": "w"}


def right_score(is_numeric: bool) -> Case:
    def case(random: np.random.Generator) -> tuple[pd.DataFrame, dict]:
        people = people_of(random, 400, 1600, shift=0.6)
        numbers = np.exp(0.6 * people.x + random.normal(0, 0.7, len(people)))
        outcome = {"column": "y", "kind": "numeric"} if is_numeric else {"column": "y"}
        people = people.assign(y=numbers if is_numeric else (numbers > 2) * 1, x=np.exp(1.5 * people.x))
        return people, {"score": {"column": "x", "cutoff": 2}, "outcome": outcome}

    return case


CASES: dict[str, Case] = {
    "Log-normal amounts, 10 against 1,000": skewed(10),
    "Log-normal amounts, 30 against 1,000": skewed(30),
    "Decision rate 2%, 40 against 2,000": rare(40, 0.02),
    "Decision rate 10%, 15 against 2,000": rare(15, 0.1),
    "Amount rises with a control's square": curved_amount,
    "Decision follows a control's logarithm": curved_decision,
    "20 people of 4 rows against 400, weighted": clustered,
    "Skewed score, right about a numeric outcome": right_score(is_numeric=True),
    "Skewed score, right about a yes-or-no outcome": right_score(is_numeric=False),
}


def level(runs: int) -> None:
    rows = []
    for label, case in CASES.items():
        random, seen = np.random.default_rng(1), []
        for _ in range(runs):
            people, keys = case(random)
            metric = "outcome_at_equal_score" if "outcome" in keys else "adjusted_difference"
            audit = run_audit(people, Plan(protected=["group"], positive_is="adverse", **keys), only=[metric])
            [row] = audit.select(metric)
            p, curved = (1 if value is None else value for value in (row.p, row.extra.get("p_curved", row.p)))
            # A clear gap after controls is usually told within the raw gap's finding, so the comparison is asked.
            judged = judge(audit.with_supporting())["group"].judged
            is_clear = any(one.is_clear and one.row.metric == metric for one in judged)
            seen.append((p < 0.05, p < 0.01, curved < 0.05, is_clear))
        rows.append([label, *(f"{share:.1%}" for share in np.mean(seen, axis=0))])
    show(["No true gap", "p < 0.05", "p < 0.01", "With curves, p < 0.05", "False clear gap"], rows)


if __name__ == "__main__":
    parts = {"speed": speed, "large": large, "level": level}
    for part in sys.argv[1:2] or parts:
        parts[part](int(sys.argv[2]) if len(sys.argv) > 2 else 300)
