import numpy as np
import pandas as pd
import pytest
from scipy import stats

from fairdash import run_audit

PLAN = {
    "protected": ["sex"],
    "positive_is": "favourable",
    "score": {"column": "pay", "unit": "€"},
    "attributes": {"sex": {"reference": "man"}},
}


def staff(seed=0, size=600):
    rng = np.random.default_rng(seed)
    sex = rng.choice(["man", "woman"], size)
    pay = rng.lognormal(10, np.where(sex == "man", 0.7, 0.2)).round()
    return pd.DataFrame({"sex": sex, "pay": pay, "grade": rng.choice(["a", "b"], size), "n": rng.integers(1, 4, size)})


def audit(table, metric="percent_of_reference", **keys):
    return run_audit(table, PLAN | keys, only=[metric])


@pytest.mark.parametrize("form", ["mean", "median"])
def test_it_is_the_regulators_figure_overall_and_in_each_segment(form):
    table = staff()
    result = audit(table, segments={"by": ["grade"]})
    for scope, rows in [(None, table), ({"grade": "b"}, table[table.grade == "b"])]:
        men, women = rows.groupby("sex").pay.agg(form)
        row = result.find("percent_of_reference", form, "sex", "woman", scope)
        assert row.value == pytest.approx((women - men) / men)
        assert (row.extra["level"], row.extra["other_level"]) == pytest.approx((women, men))


@pytest.mark.parametrize("form", ["mean", "median"])
def test_its_interval_is_near_a_bootstraps(form):
    table, average = staff(size=4000), getattr(np, form)
    row = audit(table).find("percent_of_reference", form, "sex", "woman")
    drawn = stats.bootstrap(
        [rows.to_numpy() for _, rows in table.groupby("sex").pay],
        lambda men, women, axis: average(women, axis) / average(men, axis) - 1,
        n_resamples=999,
        method="percentile",
        rng=1,
    )
    assert (row.low, row.high) == pytest.approx(tuple(drawn.confidence_interval), abs=0.012)


def test_copies_in_one_cluster_tell_no_more_than_one_row():
    table = staff().rename_axis("person").reset_index()
    copied = audit(pd.concat([table] * 4), cluster="person")
    for row in audit(table).results:
        same = copied.find(*row.key)
        assert (same.value, same.low, same.high) == pytest.approx((row.value, row.low, row.high), abs=0.005)


def test_counts_give_the_figures_of_their_rows():
    table = staff()
    counted = audit(table, count="n")
    for row in audit(table.loc[table.index.repeat(table.n)]).results:
        same = counted.find(*row.key)
        assert (same.value, same.low, same.high, same.p) == pytest.approx((row.value, row.low, row.high, row.p))


def test_a_reference_of_nothing_gives_no_figure():
    table = staff()
    rows = audit(table.assign(pay=table.pay.where(table.sex == "woman", 0))).results
    assert [(row.value, "is 0" in row.note) for row in rows] == [(None, True)] * 2


def test_a_tail_holds_the_share_that_it_claims():
    pay = np.repeat([1, 2, 3, 4], [70, 250, 300, 380])
    rows = audit(pd.DataFrame({"sex": ["man", "woman"] * 500, "pay": pay}), "tail_difference").results
    assert [(row.form, row.extra["edge"], row.extra["tail_share"]) for row in rows] == [("worst", 1, 0.07)]
