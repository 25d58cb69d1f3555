import numpy as np
import pandas as pd
import pytest

from fairdash import Plan, run_audit

PLAN = Plan(protected=["group"], positive_is="favourable", decision={"column": "hired"}, score={"column": "pay"})


def people(group, hired, size, pay):
    return pd.DataFrame({"group": group, "hired": (np.arange(size) < hired).astype(int), "pay": pay})


@pytest.mark.parametrize("unknown", ["", "Prefer not to say"])
def test_the_tipping_gap_among_the_unknown_erases_the_gap_over_everyone(unknown):
    known = pd.concat([people("A", 300, 600, 50), people("B", 80, 200, 44)])
    audit = run_audit(pd.concat([known, people(unknown, 100, 400, 47)]), PLAN, only=["tipping_gap"])
    rate, pay = (audit.find("tipping_gap", form, "group", "B") for form in (None, "score"))
    assert len(audit.results) == 2 and (rate.extra["known"], rate.extra["unknown"]) == (800, 400)
    assert rate.low < rate.value < rate.high
    revealed = [people("A", 60, 300, 40), people("B", round(100 * (0.2 + rate.value)), 100, 40 + pay.value)]
    means = pd.concat([known, *revealed]).groupby("group").mean()
    assert means.loc["A"].to_numpy() == pytest.approx(means.loc["B"].to_numpy())


def test_there_is_none_where_every_group_is_known():
    audit = run_audit(pd.concat([people("A", 30, 60, 50), people("B", 8, 40, 44)]), PLAN, only=["tipping_gap"])
    assert "unknown" in audit.skipped["tipping_gap"]
